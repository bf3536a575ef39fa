//! Where the player starts, and a place for that in a level that names none.

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::samples::{Cell, Samples};
use crate::grid::SampleRect;
use crate::level::placement::heading;
use crate::scene::{Scene, Tag};
use crate::space::{Bounds, Pose};
use crate::terrain::Terrain;

/// The most rise over run that a start is made up on.
const STEEPEST: f64 = 0.6;
/// Half of the box that the player needs free.
const ROOM_M: DVec3 = DVec3::new(0.5, 0.9, 0.5);
/// The ground is searched in squares of this many cells a side.
const SEARCHED_SIDE: i32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StartKind {
    Own,
    /// It is made up, on the dry and walkable ground nearest the middle.
    Found,
    /// It is made up, and there is no such ground.
    Anywhere,
}

/// Where the player's feet are, in the scene frame.
pub(super) fn start_of(scene: &Scene) -> (Pose, StartKind) {
    let own = scene.tagged(Tag::PlayerStart).next().map(|it| Pose { rotation: heading(it.pose.rotation), ..it.pose });
    match (own, scene.level().placed_terrains().first()) {
        (Some(own), Some(&(_, frame, terrain))) => (lifted(own, frame, terrain), StartKind::Own),
        (Some(own), None) => (own, StartKind::Own),
        (None, Some(&(_, frame, terrain))) => made_up(scene, frame, terrain, terrain.layout.cells),
        (None, None) => (Pose::default(), StartKind::Anywhere),
    }
}

/// Ground that was sculpted over a player start lifts it, unless that is in a cave.
fn lifted(start: Pose, frame: Pose, terrain: &Terrain) -> Pose {
    let at = frame.to_local(start.position);
    let near = terrain.layout.samples_between(at.xz(), at.xz()).grown(64).within(terrain.layout.cells);
    let may_be_in_cave = near.count() > 0 && terrain.holes_in(near).is_some();
    match terrain.drawn_height_at(at.xz()).filter(|&height| height > at.y && !may_be_in_cave) {
        Some(height) => Pose { position: frame.to_outer(at.with_y(height)), ..start },
        None => start,
    }
}

/// A start within these cells. `frame` is the terrain's in the scene.
pub(super) fn made_up(scene: &Scene, frame: Pose, terrain: &Terrain, cells: SampleRect) -> (Pose, StartKind) {
    let middle = (cells.min + cells.max) / 2;
    let distance = |sample: IVec2| i64::from(sample.x - middle.x).pow(2) + i64::from(sample.y - middle.y).pow(2);
    let mut squares = Vec::new();
    for area in terrain.areas_in(cells).into_iter().map(|key| terrain.cells_in(key).within(cells)) {
        let square = |at: IVec2| SampleRect { min: at * SEARCHED_SIDE, max: (at + 1) * SEARCHED_SIDE }.within(area);
        squares.extend(area.squares(SEARCHED_SIDE).map(square).filter(|square| square.count() > 0));
    }
    squares.sort_by_key(|square| distance(square.nearest(middle)));
    let mut best: Option<(i64, DVec3)> = None;
    for square in squares {
        if best.is_some_and(|(least, _)| least <= distance(square.nearest(middle))) {
            break;
        }
        let mut places = walkable(terrain, square);
        places.sort_by_key(|&(sample, _)| distance(sample));
        let plants = Vec::from_iter(terrain.planted(square).into_iter().flat_map(|(_, all)| all).map(|it| it.at.xz()));
        let is_free = |feet: DVec3| {
            plants.iter().all(|plant| plant.distance(feet.xz()) > 2.0 * ROOM_M.x)
                && !meets_prop(scene, frame.to_outer(feet))
        };
        let nearer = |(sample, _): &(IVec2, DVec3)| best.is_none_or(|(least, _)| distance(*sample) < least);
        let found = places.into_iter().take_while(nearer).find(|&(_, feet)| is_free(feet));
        best = found.map(|(sample, feet)| (distance(sample), feet)).or(best);
    }
    let (feet, kind) = match best {
        Some((_, feet)) => (feet, StartKind::Found),
        None => {
            let at = terrain.nearest_ground(terrain.layout.position(middle));
            (DVec3::new(at.x, terrain.drawn_height_at(at).unwrap_or_default(), at.y), StartKind::Anywhere)
        }
    };
    (Pose { position: frame.to_outer(feet), ..Pose::default() }, kind)
}

/// The samples that are dry, gentle and clear of holes, cliffs and edges, each with its place in the terrain.
fn walkable(terrain: &Terrain, square: SampleRect) -> Vec<(IVec2, DVec3)> {
    let samples = Samples::read(terrain, square);
    let water = terrain.water_over(square, true);
    let is_walkable = |&sample: &IVec2| {
        SampleRect { min: sample - 2, max: sample + 2 }.squares(1).all(|cell| samples.cell(cell) == Cell::Plain)
            && f64::from(samples.rise(sample).length()) <= STEEPEST * terrain.layout.spacing_m
            && water.get(square.index_of(sample)).is_none_or(|water| water.depth <= 0.0)
    };
    let place = |sample| DVec3::ZERO.with_xz(terrain.layout.position(sample)).with_y(samples.height(sample).into());
    square.squares(1).filter(is_walkable).map(|sample| (sample, place(sample))).collect()
}

fn meets_prop(scene: &Scene, feet: DVec3) -> bool {
    let room = Bounds::around(feet + DVec3::Y * ROOM_M.y, ROOM_M);
    let meets = |bounds: Bounds| bounds.min.cmplt(room.max).all() && bounds.max.cmpgt(room.min).all();
    scene.meeting(meets).any(|instance| instance.body.is_some())
}
