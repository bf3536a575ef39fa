//! The tiling itself, and how patches meet.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use glam::{DVec2, I64Vec2, dvec2, dvec3, i64vec2};
use serde_json::json;

use super::hats::{Hat, HatMap, Kite, from_axial, to_axial, visit_hats};
use super::relief::Relief;
use super::select::{DetailView, MAX_PATCHES, PatchKey};
use crate::editor::queries::relief_of;
use crate::editor::tests::{run, with_terrain};
use crate::terrain::stack::features::distance_outside;

fn hats_near(seed: u32, centre: I64Vec2, radius: i64) -> Vec<Hat> {
    let mut all = Vec::new();
    visit_hats(seed, centre, radius, &mut |hat| all.push(hat));
    all
}

/// A kite's corners in sixths of a hexagon, counter-clockwise.
fn corners(Kite { hexagon, sixth }: Kite) -> [[i64; 2]; 4] {
    let turned = |at: I64Vec2| (0..sixth).fold(at, |at, _| i64vec2(-at.y, at.x + at.y));
    [[0, 0], [3, 0], [2, 2], [0, 3]].map(|at| (turned(at.into()) + I64Vec2::from(hexagon) * 6).to_array())
}

/// The edges of a hat's kites that no two of them share, in order.
fn outline(hat: Hat) -> Vec<DVec2> {
    let edges = hat.kites().map(corners).into_iter().flat_map(|all| (0..4).map(move |it| (all[it], all[(it + 1) % 4])));
    let edges = BTreeSet::from_iter(edges);
    let next = BTreeMap::from_iter(edges.iter().filter(|(from, to)| !edges.contains(&(*to, *from))).copied());
    let ring = std::iter::successors(next.keys().next(), |at| next.get(*at)).take(next.len());
    ring.map(|&at| from_axial(I64Vec2::from(at).as_dvec2() / 6.0)).collect()
}

#[test]
fn any_point_is_in_exactly_one_hat_and_the_map_names_it() {
    let mut rng = Rng::with_seed(21);
    for turn in 0..3000 {
        let (seed, reach) = (rng.u32(..), [30.0, 1.5e6, 2e9][turn % 3]);
        let at = (dvec2(rng.f64(), rng.f64()) * 2.0 - 1.0) * reach;
        let holds = |hat: &Hat| {
            let corners = Vec::from_iter(outline(*hat).into_iter().map(|it| dvec3(it.x - at.x, 0.0, it.y - at.y)));
            distance_outside(&corners, DVec2::ZERO) < 0.0
        };
        let holding = Vec::from_iter(hats_near(seed, to_axial(at).as_i64vec2(), 3).into_iter().filter(holds));
        assert_eq!(holding, [HatMap::new(seed, at, at).at(to_axial(at)).0], "at {at} with seed {seed}");
    }
}

#[test]
fn every_tile_is_the_hat_or_its_mirror_image() {
    // The hat's thirteen inner angles, from the paper's figure, with the straight one in its long side.
    const ANGLES: [i64; 14] = [120, 270, 120, 90, 240, 90, 240, 90, 120, 180, 120, 270, 120, 90];
    for hat in hats_near(7, i64vec2(1_500_000, -40), 12) {
        let ring = outline(hat);
        let side = |index: usize| ring[(index + 1) % ring.len()] - ring[index % ring.len()];
        let angle = |index| 180 - side(index).angle_to(side(index + 1)).to_degrees().round() as i64;
        let mut angles = Vec::from_iter((0..ring.len()).map(angle));
        if hat.is_mirrored {
            angles.reverse();
        }
        assert!(angles.repeat(2).windows(14).any(|it| it == ANGLES), "{hat}: {angles:?}");
        let long = (0..14).filter(|&index| (side(index).length() - 0.5).abs() < 1e-6).count();
        let short = (0..14).filter(|&index| (side(index).length() - 0.5 / 3_f64.sqrt()).abs() < 1e-6).count();
        assert_eq!((long, short), (6, 8));
    }
}

#[test]
fn one_hat_in_one_plus_phi_to_the_fourth_is_mirrored() {
    let all = hats_near(1, I64Vec2::ZERO, 200);
    let share = all.iter().filter(|hat| hat.is_mirrored).count() as f64 / all.len() as f64;
    let phi = (1.0 + 5_f64.sqrt()) / 2.0;
    assert!(all.len() > 50_000 && (share * (1.0 + phi.powi(4)) - 1.0).abs() < 0.01, "{share}");
}

#[test]
fn no_move_lays_the_tiling_on_itself() {
    let map = HatMap::new(1, DVec2::splat(-80.0), DVec2::splat(80.0));
    let kind = |at: DVec2| Some(map.at(at + 0.1).0).map(|hat| (hat.turn, hat.is_mirrored));
    let square =
        |reach: i32| (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |y| dvec2(x.into(), y.into())));
    for by in square(20).filter(|by| *by != DVec2::ZERO) {
        assert!(square(28).any(|at| kind(at) != kind(at + by)), "{by}");
    }
}

/// A rocky hill. For Dominant Axis it is steep enough to use every plane.
fn hill(projection: &str) -> Relief {
    let height_m = if projection == "Dominant Axis" { 12 } else { 2 };
    let mut editor = with_terrain(128.0, 64.0);
    for line in [
        json!({"op": "stroke", "tool": "sculpt", "points": [[3, 3]], "radius": 12, "strength": height_m}),
        json!({"op": "stroke", "tool": "paint", "class": 2, "points": [[0, 0]], "radius": 5}),
        json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": {"einstein": true, "cliff": projection}}),
    ] {
        run(&mut editor, line);
    }
    relief_of(editor.level(), &editor.assets, editor.level().find_terrain(None).unwrap().0).unwrap()
}

#[test]
fn the_surface_has_no_step_between_hats_classes_planes_or_chunks() {
    let relief = hill("Dominant Axis");
    let at = |share: f64| relief.at(dvec2(-6.0, -2.0) + dvec2(9.0, 2.4) * share, 0).unwrap();
    let shares = Vec::from_iter((0..=600).map(|step| f64::from(step) / 600.0));
    assert!(BTreeSet::from_iter(shares.iter().map(|&it| at(it).tile())).len() > 12);
    assert!(BTreeSet::from_iter(shares.iter().map(|&it| at(it).plane)).len() > 1);
    let change = |[from, to]: [f64; 2]| (at(from).displacement_m - at(to).displacement_m).abs();
    for &ends in shares.array_windows() {
        // Halving toward the larger change closes in on a step, which would not shrink.
        let halved = |[from, to]: [f64; 2], _| {
            let halves = [[from, from.midpoint(to)], [from.midpoint(to), to]];
            halves[usize::from(change(halves[1]) > change(halves[0]))]
        };
        assert!(change((0..12).fold(ends, halved)) < 1e-4, "{ends:?}");
    }
}

#[test]
fn patches_have_the_lookups_relief_and_meet_their_neighbours_and_their_parents() {
    for projection in ["Horizontal XZ", "Dominant Axis"] {
        let relief = hill(projection);
        let rises = |level, at| {
            let patch = relief.patch(PatchKey { level, at }, 32).unwrap();
            move |x: usize, z: usize| patch.vertices[z * 33 + x].rises
        };
        // The first two are in different chunks.
        let (west, east, child) = (rises(2, [15, 16]), rises(2, [16, 16]), rises(1, [32, 32]));
        for z in 0..=32 {
            assert_eq!(west(32, z), east(0, z));
            let looked_up = relief.at(dvec2(3.0, z as f64 / 8.0), 0).unwrap().displacement_m;
            assert!((f64::from(east(24, z)[0]) / 65535.0 * 0.05 - looked_up).abs() < 1e-6);
            let parent = east(16, z / 2)[0].midpoint(east(16, z.div_ceil(2))[0]);
            assert!(child(32, z)[1].abs_diff(parent) <= 1);
        }
    }
}

#[test]
fn the_patches_of_any_view_cover_the_ground_once_within_the_budget() {
    let (mut rng, mut relief) = (Rng::with_seed(4), hill("Horizontal XZ"));
    let layout = relief.terrain.layout;
    for _ in 0..40 {
        relief.settings.distance_m = [2.0, 8.0, 30.0][rng.usize(..3)];
        let eye = dvec3(40.0 * rng.f64(), 0.05 + rng.f64(), -7.0 * rng.f64());
        let view = DetailView::new(&relief, eye, 620.0, 64).unwrap();
        let wanted = view.wanted(&|_| Some([0.0; 2]));
        assert!(wanted.len() <= MAX_PATCHES, "{}", wanted.len());
        let shown = view.shown(&wanted, |_| true, f64::MAX);
        for _ in 0..50 {
            let at = dvec2(eye.x, eye.z) + DVec2::from_angle(7.0 * rng.f64()) * rng.f64() * 0.8 * view.reach_m();
            let covering = shown.iter().filter(|it| {
                let [min, max] = it.key.corners_m(&layout);
                let quarter = ((at - min) / (max - min) * 2.0).floor();
                at.cmpge(min).all() && at.cmplt(max).all() && it.quarters[(quarter.x + 2.0 * quarter.y) as usize]
            });
            assert_eq!(covering.count(), 1);
        }
    }
    // 5 cm is under a pixel from 31 m on.
    relief.settings.distance_m = 500.0;
    assert!(DetailView::new(&relief, dvec3(0.0, 32.0, 0.0), 620.0, 64).unwrap().reach_m() <= 31.0);
}
