//! What holds for any network of roads and rivers.

use glam::Vec3Swizzles;

use super::live_stack::terrain;
use super::paths::{land, path};
use super::*;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind};

/// More of a rise than this between two places half a metre apart, beyond the road's own grade, is a step.
const STEP_M: f64 = 0.15;

fn hills() -> Editor {
    land(192.0, |at| 20.0 + 0.04 * at.x + 2.5 * (at.x / 31.0).sin() * (at.y / 43.0).cos())
}

/// A path from one side to the other with a bend in it. Some have heights of their own.
fn any_path(rng: &mut Rng) -> Value {
    let across = DVec2::from_angle(rng.f64() * std::f64::consts::TAU);
    let lift = rng.choice([None, None, Some(-1.0), Some(1.5), Some(7.0)]).unwrap();
    let shift = rng.f64() * 60.0 - 30.0;
    let points = [-75.0, 0.0, 75.0].map(|along| {
        let at = (across * along + across.perp() * (shift + rng.f64() * 30.0 - 15.0)).round();
        lift.map_or(json!(at), |lift| json!([at.x, 20.0 + 0.04 * at.x + lift, at.y]))
    });
    let kind = rng.choice(["road", "road", "river"]).unwrap();
    path(&format!("{kind} {}", rng.u32(..)), kind, json!(points), json!({"width": rng.u8(5..9)}))
}

fn built(lines: &[Value]) -> Terrain {
    let mut editor = hills();
    lines.iter().for_each(|line| drop(run(&mut editor, line.clone())));
    terrain(editor.level()).clone()
}

/// Places half a metre apart along a path, each with its piece.
fn along(path: &Feature) -> Vec<(usize, DVec3)> {
    let on = &path.centreline;
    let places = (0..(2.0 * on.length_m()) as usize).map(|step| on.piece_at(step as f64 / 2.0));
    places.map(|(piece, share)| (piece, on.line[piece].lerp(on.line[piece + 1], share))).collect()
}

fn check_road(ground: &Terrain, road: &Feature) {
    let on = &road.centreline;
    let own_grade = road.with_fit(Default::default()).centreline.steepest();
    let is_deck =
        |piece: usize| (piece.saturating_sub(1)..(piece + 2).min(on.line.len())).any(|it| on.sections[it].is_open);
    let surface = |&(piece, at): &(usize, DVec3)| if is_deck(piece) { Some(at.y) } else { ground.height_at(at.xz()) };
    for [from, to] in along(road).array_windows() {
        let Some((low, high)) = surface(from).zip(surface(to)) else { continue };
        assert!((high - low).abs() < STEP_M + own_grade / 2.0, "{} steps by {:.2} at {}", road.id, high - low, to.1);
        assert!(ground.water_at(to.1.xz()).is_none_or(|water| water < high), "{} is flooded at {}", road.id, to.1);
    }
}

fn check_river(ground: &Terrain, river: &Feature) {
    let mut places = along(river);
    if river.points[0].y < river.points[2].y {
        places.reverse();
    }
    let mut lowest = f64::MAX;
    for (piece, at) in places.into_iter().filter(|(_, at)| ground.layout.contains(at.xz())) {
        let Some(water) = ground.water_at(at.xz()) else { panic!("{} is dammed at {at}", river.id) };
        assert!(water < lowest + 0.01, "{} climbs by {:.2} at {at}", river.id, water - lowest);
        lowest = lowest.min(water);
        for side in [-0.5, 0.5] {
            let bank = at.xz() + river.centreline.right_at(piece) * side * river.params.width_m();
            let Some(height) = ground.water_at(bank).or(ground.height_at(bank)) else { continue };
            assert!(height > water - 0.2, "{} hangs {:.2} over its bank at {at}", river.id, water - height);
        }
    }
}

#[test]
fn a_random_network_has_no_step_no_climbing_water_and_no_dam() {
    check(40, runs_of(6, any_path), |lines| {
        let ground = built(&lines);
        for path in ground.features() {
            if path.kind == FeatureKind::Road { check_road(&ground, path) } else { check_river(&ground, path) }
        }
    });
}

#[test]
fn the_beds_of_a_random_network_do_not_depend_on_its_order() {
    check(12, runs_of(5, any_path), |lines| {
        let [forward, backward] = [built(&lines), built(&Vec::from_iter(lines.iter().rev().cloned()))];
        for (one, other) in forward.features().iter().zip(backward.features().iter().rev()) {
            for (own, theirs) in one.centreline.line.iter().zip(&other.centreline.line) {
                assert!((own.y - theirs.y).abs() < 0.01, "{} at {own} and {theirs}", one.id);
            }
        }
    });
}
