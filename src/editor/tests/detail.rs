//! The lookup of Einstein detail, as a script meets it.

use std::collections::BTreeSet;

use super::live_stack::terrain;
use super::paths::{land, path};
use super::*;

fn setting(fields: Value) -> Value {
    json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": fields})
}

fn ask(editor: &mut Editor, at: [f64; 2], level: u32) -> Value {
    run(editor, json!({"op": "detail", "at": at, "level": level}))
}

/// The displacements along 4 m from a place.
fn profile(editor: &mut Editor, [x, z]: [f64; 2], level: u32) -> Vec<f64> {
    (0..100).map(|step| ask(editor, [x + f64::from(step) * 0.04, z], level)["displacement"].as_f64().unwrap()).collect()
}

fn is_smooth(editor: &mut Editor, from: [f64; 2]) -> bool {
    profile(editor, from, 2).iter().all(|&it| it == 0.0)
}

fn rock(height: impl Fn(DVec2) -> f64 + Sync) -> Editor {
    let mut editor = land(128.0, height);
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 2, "points": [[0, 0]], "radius": 50}));
    run(&mut editor, setting(json!({"einstein": true})));
    editor
}

#[test]
fn it_answers_only_while_it_is_on_and_changes_no_sample() {
    let mut editor = with_terrain(64.0, 64.0);
    let nothing = json!({"displacement": null, "tile": null, "mirrored": null});
    assert_eq!(ask(&mut editor, [1.0, 1.0], 0), nothing);
    let before = editor.level().clone();
    run(&mut editor, setting(json!({"einstein": true})));
    assert!(terrain(editor.level()).is_clone_of(terrain(&before)));
    assert!(!is_smooth(&mut editor, [0.0, 0.0]));
    assert_eq!(ask(&mut editor, [33.0, 0.0], 0), nothing);
    run(&mut editor, json!({"op": "undo"}));
    assert_eq!(ask(&mut editor, [1.0, 1.0], 0), nothing);
}

#[test]
fn the_order_of_asking_does_not_matter_and_the_bits_are_those_of_any_machine() {
    let places = Vec::from_iter((0..200).map(|step| [f64::from(step) * 0.17 - 17.0, f64::from(step % 7)]));
    let [mut first, mut second] = [rock(|_| 0.0), rock(|_| 0.0)];
    let forward = Vec::from_iter(places.iter().map(|&at| ask(&mut first, at, 3)));
    let backward = Vec::from_iter(places.iter().rev().map(|&at| ask(&mut second, at, 3)));
    assert!(forward.iter().eq(backward.iter().rev()));
    // Recorded on x86-64 Linux. It changes only with the tiling, the lookup or the built-in rock.
    assert_eq!(xxhash_rust::xxh3::xxh3_64(json!(forward).to_string().as_bytes()), 6_115_614_274_813_037_912);
}

#[test]
fn each_level_adds_finer_relief() {
    let mut editor = rock(|_| 0.0);
    let roughness = [0, 1, 2, 3].map(|level| {
        profile(&mut editor, [0.0, 0.0], level).array_windows().map(|[a, b, c]| (a - 2.0 * b + c).abs()).sum::<f64>()
    });
    assert!(roughness.array_windows().all(|[coarse, fine]| fine > coarse), "{roughness:?}");
}

#[test]
fn the_fields_mean_what_they_say() {
    let mut editor = rock(|_| 0.0);
    let usual = profile(&mut editor, [0.0, 0.0], 2);
    assert!(usual.iter().all(|it| (0.0..=0.05).contains(it)) && usual.iter().any(|&it| it > 0.02));
    run(&mut editor, setting(json!({"einstein_displacement_m": 0.2})));
    assert!(profile(&mut editor, [0.0, 0.0], 2).iter().zip(&usual).all(|(new, old)| (new - 4.0 * old).abs() < 1e-6));
    run(&mut editor, setting(json!({"einstein_displacement_m": 0.05, "einstein_seed": 2})));
    assert_ne!(profile(&mut editor, [0.0, 0.0], 2), usual);

    for (density, side_m) in [(1.0, 20.0), (4.0, 10.0)] {
        run(&mut editor, setting(json!({"einstein_density": density})));
        let places = (0..3600).map(|index| [index % 60, index / 60].map(|step| f64::from(step) / 60.0 * side_m));
        let tiles = BTreeSet::from_iter(places.map(|at| ask(&mut editor, at, 0)["tile"].to_string()));
        // 800 fill it, and those on its border count whole.
        assert!((800..900).contains(&tiles.len()), "{}", tiles.len());
    }

    for (class, on_rock, elsewhere) in [(0, true, true), (2, true, false), (3, false, false)] {
        run(&mut editor, setting(json!({"einstein_surface_class": class})));
        assert_eq!([[0.0, 0.0], [55.0, 55.0]].map(|at| !is_smooth(&mut editor, at)), [on_rock, elsewhere]);
    }
}

#[test]
fn dominant_axis_projects_steep_ground_from_the_side() {
    let mut editor = rock(|at| 2.0 * at.y);
    assert!(is_smooth(&mut editor, [0.0, 0.0]));
    run(&mut editor, setting(json!({"cliff": "Dominant Axis"})));
    assert!(!is_smooth(&mut editor, [0.0, 0.0]));
    assert!(ask(&mut editor, [0.0, 0.0], 0)["tile"].as_str().unwrap().starts_with("xy:"));
}

#[test]
fn roads_pads_and_the_rims_of_holes_stay_smooth_whatever_their_paint() {
    let mut editor = rock(|_| 0.0);
    run(&mut editor, path("road", "road", json!([[-20, 0], [20, 0]]), json!({"class": 2})));
    run(&mut editor, path("pad", "pad", json!([[-1, 15], [9, 15], [9, 25], [-1, 25]]), json!({})));
    run(&mut editor, json!({"op": "stroke", "tool": "hole", "points": [[2, -20]], "radius": 5}));
    assert_eq!([2.9, 20.0, -20.0, 4.0].map(|z| is_smooth(&mut editor, [0.0, z])), [true, true, true, false]);
}

#[test]
fn a_value_out_of_range_is_refused_by_its_name() {
    let mut editor = rock(|_| 0.0);
    for (key, value) in [
        ("einstein_density", 0.0),
        ("einstein_density", 1e4),
        ("einstein_displacement_m", -0.1),
        ("einstein_displacement_m", 50.0),
        ("einstein_error_px", -1.0),
        ("einstein_distance_m", 1e6),
        ("einstein_surface_class", 256.0),
    ] {
        assert!(try_run(&mut editor, setting(json!({key: value}))).err().unwrap().to_string().contains(key), "{key}");
    }
    assert!(
        try_run(&mut editor, json!({"op": "detail", "at": [0, 0], "level": 16}))
            .err()
            .unwrap()
            .to_string()
            .contains("level")
    );
}
