use std::f64::consts::TAU;

use glam::{DVec2, IVec2, ivec2};

use super::{ErosionGrids, Hydraulic, Thermal, drainage, weather};
use crate::grid::Grid;
use crate::jobs::Progress;

fn rubble(size: IVec2) -> Grid<f32> {
    let mut random = fastrand::Rng::with_seed(5);
    Grid { size, samples: (0..size.element_product()).map(|_| random.f32() * 8.0).collect() }
}

/// In the middle of a plain at height 0, with a slope of 0.5.
fn cone(side: i32, radius: f32) -> Grid<f32> {
    Grid::from_fn(IVec2::splat(side), |at| (radius - (at - side / 2).as_vec2().length()).max(0.0) * 0.5)
}

fn places<T>(grid: &Grid<T>) -> impl Iterator<Item = IVec2> + use<T> {
    let size = grid.size;
    (0..size.y).flat_map(move |z| (0..size.x).map(move |x| ivec2(x, z)))
}

fn bits(grid: &Grid<f32>) -> Vec<u32> {
    grid.samples.iter().map(|height| height.to_bits()).collect()
}

fn sum(grid: &Grid<f32>) -> f64 {
    grid.samples.iter().copied().map(f64::from).sum()
}

fn farthest(a: &Grid<f32>, b: &Grid<f32>) -> f32 {
    a.samples.iter().zip(&b.samples).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn slid(thermal: Thermal, mut heights: Grid<f32>) -> Grid<f32> {
    thermal.run(&mut heights, &Progress::default()).unwrap();
    heights
}

fn washed(hydraulic: Hydraulic, mut heights: Grid<f32>) -> (Grid<f32>, ErosionGrids) {
    let erosion_maps = hydraulic.run(&mut heights, 1.0, &Progress::default()).unwrap();
    (heights, erosion_maps)
}

#[test]
fn thermal_matches_a_naive_exchange_between_pairs() {
    let start = rubble(ivec2(37, 131));
    let mut expected = start.clone();
    for _ in 0..4 {
        let before = expected.clone();
        for (from, step) in places(&start).flat_map(|at| [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|s| (at, s))) {
            let to = from + step;
            let excess = before.at(from) - before.at(from + step) - 0.7;
            if excess > 0.0 {
                expected.samples[(from.y * 37 + from.x) as usize] -= excess * 0.9 / 4.0;
                expected.samples[(to.y * 37 + to.x) as usize] += excess * 0.9 / 4.0;
            }
        }
    }
    assert!(farthest(&slid(Thermal { talus: 0.7, rate: 0.9, steps: 4 }, start), &expected) < 1e-5);
}

#[test]
fn thermal_keeps_the_sum_and_passes_nothing_over_the_border() {
    let corner = Grid { size: ivec2(2, 2), samples: vec![9.0, 0.0, 0.0, 0.0] };
    assert_eq!(slid(Thermal { talus: 1.0, rate: 0.5, steps: 1 }, corner).samples, [7.0, 1.0, 1.0, 0.0]);
    let start = rubble(ivec2(70, 129));
    assert!((sum(&slid(Thermal::default(), start.clone())) - sum(&start)).abs() < 0.01);
}

#[test]
fn level_ground_keeps_its_bits_and_leaves_the_erosion_maps_empty() {
    for height in [-0.0, 1234.567] {
        let level = Grid::from_fn(ivec2(40, 33), |_| height);
        let (after, erosion_maps) = washed(Hydraulic::default(), level.clone());
        for after in [after, slid(Thermal::default(), level.clone()), weather(&level, 1.0, 1)] {
            assert_eq!(bits(&after), bits(&level));
        }
        assert!(erosion_maps.flow.samples.iter().chain(&erosion_maps.deposit.samples).all(|&trace| trace == 0));
    }
}

#[test]
fn no_strength_changes_nothing() {
    let start = rubble(ivec2(20, 20));
    assert_eq!(washed(Hydraulic { strength: 0.0, ..Hydraulic::default() }, start.clone()).0, start);
}

#[test]
fn the_bits_follow_the_seed_and_not_the_threads() {
    let run = |threads, seed| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let hydraulic = Hydraulic { seed, channel_m: Some(12.0), ..Hydraulic::default() };
            let (heights, erosion_maps) = washed(hydraulic, slid(Thermal::default(), rubble(ivec2(33, 70))));
            (bits(&weather(&heights, 1.0, seed)), erosion_maps)
        })
    };
    let alone = run(1, 7);
    assert!(alone == run(2, 7) && alone == run(3, 7));
    assert!(alone.0 != run(2, 8).0);
}

#[test]
fn water_cuts_a_hill_and_lays_fans_at_its_foot_without_pits_or_spikes() {
    let start = cone(97, 36.0);
    let (after, erosion_maps) = washed(Hydraulic::default(), start.clone());
    let change = |at| after.at(at) - start.at(at);
    assert!(places(&start).any(|at| change(at) < -1.0));
    assert!(places(&start).any(|at| start.at(at) == 0.0 && change(at) > 0.1 && erosion_maps.deposit.at(at) >= 128));
    assert!(places(&start).any(|at| change(at) < 0.0 && erosion_maps.flow.at(at) >= 128));
    assert!(after.range()[1] > 16.0 && sum(&after) > 0.7 * sum(&start), "the hill still stands");
    for at in places(&start).filter(|&at| at != IVec2::splat(48)) {
        let near = || (0..9).filter(|&way| way != 4).map(|way| after.at(at + ivec2(way % 3, way / 3) - 1));
        assert!(near().any(|near| near <= after.at(at)), "a pit at {at}");
        assert!(near().any(|near| near >= after.at(at)), "a spike at {at}");
    }
}

#[test]
fn a_cone_is_cut_no_deeper_along_the_axes_or_the_diagonals() {
    let start = cone(81, 40.0);
    // Along the axes, between, and along the diagonals.
    let mut cuts = [DVec2::ZERO; 3];
    for seed in 0..4 {
        let after = washed(Hydraulic { seed, ..Hydraulic::default() }, start.clone()).0;
        for at in places(&start).filter(|&at| (4.0..15.0).contains(&start.at(at))) {
            let eighths = ((at - 40).as_dvec2().to_angle() / TAU * 8.0).rem_euclid(2.0);
            cuts[(eighths.min(2.0 - eighths) * 2.999) as usize] +=
                DVec2::new((start.at(at) - after.at(at)).into(), 1.0);
        }
    }
    let [axes, between, diagonals] = cuts.map(|cut| cut.x / cut.y);
    assert!([axes, diagonals].iter().all(|cut| (0.8..1.25).contains(&(cut / between))), "{cuts:?}");
}

#[test]
fn the_same_hill_erodes_alike_at_any_scale_and_height() {
    let small = cone(49, 20.0);
    let hydraulic = Hydraulic::default();
    let mut large = Grid::from_fn(small.size, |at| small.at(at) * 30.0 + 4000.0);
    hydraulic.run(&mut large, 30.0, &Progress::default()).unwrap();
    let shrunk = Grid::from_fn(small.size, |at| (large.at(at) - 4000.0) / 30.0);
    assert!(farthest(&washed(hydraulic, small).0, &shrunk) < 0.1);
}

#[test]
fn a_sheer_mesa_keeps_its_top_and_leaves_no_wall_at_its_old_edge() {
    let start = Grid::from_fn(IVec2::splat(97), |at| if (at - 48).length_squared() < 900 { 20.0 } else { 0.0 });
    let after = washed(Hydraulic { channel_m: Some(24.0), ..Hydraulic::default() }, start).0;
    assert_eq!(after.at(IVec2::splat(48)), 20.0);
    for at in places(&after) {
        let outward = (at - 48).as_vec2().normalize_or_zero().round().as_ivec2();
        assert!(after.at(at + outward) - after.at(at) < 3.0, "a wall at {at}");
    }
}

#[test]
fn nothing_is_cut_below_the_sea() {
    let start = cone(65, 32.0);
    let (after, erosion_maps) =
        washed(Hydraulic { sea_level: Some(5.0), strength: 4.0, ..Hydraulic::default() }, start.clone());
    assert!(places(&start).all(|at| after.at(at) >= start.at(at).min(5.0)));
    assert!(places(&start).all(|at| after.at(at) >= 5.0 || erosion_maps.flow.at(at) == 0));
}

#[test]
fn tiny_and_thin_grids_stay_within_their_range() {
    let fierce = Hydraulic { strength: 4.0, deposit: 4.0, channel_m: Some(1e9), ..Hydraulic::default() };
    for size in [ivec2(2, 2), ivec2(3, 2), ivec2(2, 400), ivec2(400, 3), ivec2(18, 19)] {
        let start = rubble(size);
        let (after, erosion_maps) = washed(fierce, start.clone());
        assert_eq!([erosion_maps.flow.size, erosion_maps.deposit.size], [size; 2]);
        for after in [after, weather(&start, 0.01, 1), slid(Thermal::default(), start)] {
            assert!(after.size == size && after.samples.iter().all(|height| (0.0..=8.0).contains(height)));
        }
    }
}

#[test]
fn a_cancelled_run_stops_and_leaves_the_ground() {
    let progress = Progress::default();
    let mut heights = cone(33, 12.0);
    progress.cancel();
    assert!(Thermal { talus: 0.0, ..Thermal::default() }.run(&mut heights, &progress).is_err());
    assert!(Hydraulic::default().run(&mut heights, 1.0, &progress).is_err());
    assert_eq!(heights, cone(33, 12.0));
}

#[test]
fn a_bad_setting_is_named() {
    let thermal = Thermal::default();
    let hydraulic = Hydraulic::default();
    for (field, result) in [
        ("talus", Thermal { talus: f32::NAN, ..thermal }.check()),
        ("rate", Thermal { rate: 1.5, ..thermal }.check()),
        ("steps", Thermal { steps: u32::MAX, ..thermal }.check()),
        ("strength", Hydraulic { strength: -1.0, ..hydraulic }.check()),
        ("deposit", Hydraulic { deposit: 5.0, ..hydraulic }.check()),
        ("channel_m", Hydraulic { channel_m: Some(0.0), ..hydraulic }.check()),
        ("sea_level", Hydraulic { sea_level: Some(f32::INFINITY), ..hydraulic }.check()),
    ] {
        assert!(result.unwrap_err().to_string().starts_with(field));
    }
}

#[test]
fn flow_gathers_on_a_valley_floor_and_carries_on_past_a_hollow() {
    let hollow = |at: IVec2| if at == ivec2(32, 40) { 5.0 } else { 0.0 };
    let flow = drainage(&Grid::from_fn(ivec2(65, 65), |at| (at.x - 32).abs() as f32 - at.y as f32 * 0.2 - hollow(at)));
    assert!(flow.at(ivec2(32, 20)) >= 128 && flow.at(ivec2(10, 20)) < 128);
    assert!(flow.at(ivec2(32, 46)) > flow.at(ivec2(32, 34)));
}

#[test]
fn a_dab_wears_a_little_and_more_dabs_wear_more() {
    let start = cone(49, 24.0);
    let once = weather(&start, 1.0, 0);
    let often = (1..10).fold(once.clone(), |patch, seed| weather(&patch, 1.0, seed));
    assert!((0.01..0.5).contains(&farthest(&once, &start)));
    assert!(farthest(&often, &start) > 4.0 * farthest(&once, &start));
}
