//! A bridge's mesh: a deck between stone kerbs, on abutments and piers, with a timber rail along each side.

use glam::{DVec2, DVec3, FloatExt, Vec3, Vec3Swizzles};

use super::placed::Placed;
use crate::assets::model::Part;
use crate::assets::{masonry, timber};
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, Piece};

const DECK_M: f64 = 0.45;
/// The deck lies this far over the road where the two overlap.
const PROUD_M: f64 = 0.04;
const KERB_M: f64 = 0.4;
const POSTS_APART_M: f64 = 2.0;
const PIERS_APART_M: f64 = 12.0;
/// A longer bridge has its posts further apart.
const MOST_POSTS: f64 = 4000.0;
/// The mean colour of the picture of stone.
const STONE: f32 = 0.22;
const TIMBER: Vec3 = Vec3::new(0.66, 0.58, 0.5);

/// The bridge at one place along it.
#[derive(Clone, Copy)]
struct Frame {
    centre: DVec3,
    /// One metre to the right, on the deck.
    right: DVec3,
    half_m: f64,
}

impl Frame {
    /// `out_m` is from the edge on one `side`, which is -1 for the left and 1 for the right.
    fn at(self, side: f64, out_m: f64, up_m: f64) -> DVec3 {
        self.centre + self.right * side * (self.half_m + out_m) + DVec3::Y * up_m
    }
}

struct Bridge<'a> {
    terrain: &'a Terrain,
    origin: DVec3,
    stone: Part,
    wood: Part,
}

/// The bridge between two distances along a road. `colour` is that of the road's class.
pub(super) fn build(terrain: &Terrain, road: &Feature, [from_m, to_m]: [f64; 2], colour: Option<Vec3>) -> Placed {
    let on = &road.centreline;
    let frame = |along_m: f64| {
        let (piece, share) = on.piece_at(along_m);
        let section = on.sections[piece].toward(on.sections[piece + 1], share);
        let right = on.right_at(piece).lerp(on.right_at(piece + 1), share).normalize_or(DVec2::X);
        let centre = on.line[piece].lerp(on.line[piece + 1], share);
        Frame { centre, right: DVec3::ZERO.with_xz(right).with_y(section.bank), half_m: section.half_width_m }
    };
    // It reaches back to the last whole cell of the road, and takes on what was sculpted there.
    let overlap_m = (1.5 * terrain.layout.spacing_m).min(12.0);
    let ends = [(from_m - overlap_m).max(0.0), (to_m + overlap_m).min(on.length_m())];
    let lifts = [0, 1].map(|end| {
        let at = frame(ends[end]).centre;
        let is_on_road = ends[end] != [from_m, to_m][end] || terrain.is_flattened;
        terrain.drawn_height_at(at.xz()).filter(|_| is_on_road).map_or(0.0, |ground| ground - at.y)
    });
    let count = ((ends[1] - ends[0]) / POSTS_APART_M).ceil().clamp(1.0, MOST_POSTS) as usize;
    let frames = Vec::from_iter((0..=count).map(|step| {
        let share = step as f64 / count as f64;
        let own = frame(ends[0].lerp(ends[1], share));
        let flat = terrain.drawn_height_at(own.centre.xz()).filter(|_| terrain.is_flattened);
        let height = flat.unwrap_or(own.centre.y + lifts[0].lerp(lifts[1], share));
        Frame { centre: own.centre.with_y(height + PROUD_M), ..own }
    }));

    let mut bridge = Bridge { terrain, origin: frames[0].centre, stone: masonry(), wood: timber() };
    let places = frames.iter().map(|it| it.centre.xz());
    let [min, max] = places.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)]);
    let rect: SampleRect = terrain.layout.samples_between(min - road.reach_m(), max + road.reach_m());
    let roads = terrain.pieces_near(FeatureKind::Road, rect);
    for &[from, to] in frames.array_windows() {
        let deck = |it: Frame| {
            [(-1.0, -DECK_M), (-1.0, 0.0), (1.0, 0.0), (1.0, -DECK_M)].map(|(side, up)| it.at(side, 0.0, up))
        };
        let [from_end, to_end] = [from, to].map(|it| bridge.local(deck(it)));
        bridge.stone.beam(from_end, to_end, colour.map_or(Vec3::ONE, |colour| colour / STONE));
        for side in [-1.0, 1.0] {
            // A road that joins it on the bridge needs a way in.
            let edge = from.at(side, KERB_M, 0.0).midpoint(to.at(side, KERB_M, 0.0));
            let is_joined = |it: &Piece<'_>| {
                Some(it.beside(edge.xz()))
                    .is_some_and(|(outside, height)| outside < 0.0 && (height - edge.y).abs() < 1.0)
            };
            if !roads.iter().any(is_joined) {
                bridge.parapet([from, to], side);
            }
        }
    }
    let spans = ((ends[1] - ends[0]) / PIERS_APART_M).round().clamp(1.0, count as f64) as usize;
    for step in (0..=spans).map(|span| span * count / spans) {
        let is_on_road = |it: &Piece<'_>| {
            let (outside, height) = it.beside(frames[step].centre.xz());
            outside < frames[step].half_m + 1.0 && height < frames[step].centre.y - 1.5
        };
        if step == 0 || step == count {
            bridge.support(
                frames[step],
                if step == 0 { [0.0, overlap_m + 0.6] } else { [-overlap_m - 0.6, 0.0] },
                KERB_M,
            );
        } else if !roads.iter().any(is_on_road) {
            bridge.support(frames[step], [-0.55, 0.55], -0.3_f64.min(frames[step].half_m / 2.0));
        }
    }
    Placed::of_parts(vec![bridge.stone, bridge.wood], bridge.origin)
}

impl Bridge<'_> {
    fn local(&self, corners: [DVec3; 4]) -> [Vec3; 4] {
        corners.map(|at| (at - self.origin).as_vec3())
    }

    /// The kerb and the rail of one side, between two posts.
    fn parapet(&mut self, frames: [Frame; 2], side: f64) {
        let ends = |[inner, outer]: [f64; 2], [low, high]: [f64; 2]| {
            let [left, right] = if side > 0.0 { [inner, outer] } else { [outer, inner] };
            frames.map(|it| {
                self.local(
                    [(left, low), (left, high), (right, high), (right, low)].map(|(out, up)| it.at(side, out, up)),
                )
            })
        };
        let kerb = ends([0.0, KERB_M], [-DECK_M - 0.15, 0.22]);
        let rails = [[0.42, 0.52], [0.74, 0.84], [1.08, 1.2]].map(|heights| ends([0.14, 0.22], heights));
        self.stone.beam(kerb[0], kerb[1], Vec3::ONE);
        rails.into_iter().for_each(|[from, to]| self.wood.beam(from, to, TIMBER));
        for frame in frames {
            let [foot, top] = [0.2, 1.28].map(|up| (frame.at(side, 0.27, up) - self.origin).as_vec3());
            self.wood.column(foot, top, [Vec3::splat(0.075); 2], TIMBER * 0.85);
        }
    }

    /// A block from the deck down into the ground. `along` is how far it reaches to each side of the frame.
    fn support(&mut self, frame: Frame, [back, ahead]: [f64; 2], out_m: f64) {
        let forward = DVec3::ZERO.with_xz(-frame.right.xz().perp());
        let corners = [(-1.0, back), (1.0, back), (1.0, ahead), (-1.0, ahead)];
        let top = corners.map(|(side, along)| frame.at(side, out_m, -DECK_M + 0.1) + forward * along);
        let grounds = top
            .iter()
            .chain([&frame.centre])
            .filter_map(|at| self.terrain.drawn_height_at(self.terrain.layout.clamp(at.xz())));
        let Some(lowest) = grounds.reduce(f64::min).filter(|&lowest| lowest < frame.centre.y - DECK_M) else { return };
        let middle = top.iter().sum::<DVec3>() / 4.0;
        // It is wider at its foot.
        let foot = top.map(|at| (at + (at - middle).normalize_or_zero() * 0.06 * (at.y - lowest)).with_y(lowest - 0.8));
        self.stone.beam(self.local(foot), self.local(top), Vec3::ONE);
    }
}
