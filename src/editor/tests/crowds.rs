//! Worlds with more plants than are drawn one by one.

use glam::ivec2;
use serde_json::json;

use super::{run, try_run, with_terrain};
use crate::editor::Editor;
use crate::grid::{AreaKey, SampleRect, TileKey};
use crate::terrain::scatter::{Instance, MAX_INSTANCES};

/// A world of 2 x 2 areas, with this many rocks in the first and a single pine in the one east of it.
fn crowded(rocks: usize) -> Editor {
    let mut editor = with_terrain(1024.0, 64.0);
    run(&mut editor, json!({"op": "split", "on": true}));
    for model in ["rock", "pine"] {
        run(&mut editor, json!({"op": "set_species", "model": model, "tint": 0.5}));
    }
    let mut level = editor.level().clone();
    let terrain = level.terrain_mut(level.find_terrain(None).unwrap().0).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut instance = |z| Instance { x: rng.u16(..), z, size: 1000, turn: rng.u8(..), lean: 0 };
    for tile in TileKey::covering(AreaKey([0, 0]).cells()) {
        let rows = (0..rocks / 64).map(|index| (index * 65_536 / (rocks / 64)) as u16);
        terrain.scatter.edit(tile, "rock", |all| all.extend(rows.map(&mut instance)));
    }
    terrain.scatter.add([(TileKey(ivec2(12, 3)), "pine", instance(9))]);
    Editor::new(level)
}

#[test]
fn from_afar_a_crowd_is_merged_into_wider_clumps_and_a_lone_tree_stays() {
    let editor = crowded(576_000);
    let terrain = editor.level().find_terrain(None).unwrap().2;
    for level in [3, 6] {
        let batches = terrain.planted_at_level(SampleRect { min: ivec2(0, 0), max: ivec2(1024, 512) }, level, None);
        let [rocks, pines] = ["rock", "pine"].map(|model| &batches.iter().find(|it| it.0.model == model).unwrap().1);
        let side = f64::from(1 << level);
        assert_eq!(rocks.len() as f64, (512.0 / side).powi(2));
        assert!(rocks.iter().all(|rock| f64::from(rock.spread) > 0.5 * side));
        assert!(pines.len() == 1 && pines[0].spread == 1.0);
    }
}

#[test]
fn the_limit_on_instances_is_each_areas_and_not_the_worlds() {
    let mut editor = crowded(MAX_INSTANCES - 64);
    let dab = |at: f64| json!({"op": "scatter", "models": ["pine"], "points": [[at, at]], "radius": 40, "spacing": 0});
    run(&mut editor, dab(200.0));
    assert!(editor.level().find_terrain(None).unwrap().2.scatter.count() > MAX_INSTANCES);
    assert!(try_run(&mut editor, dab(-200.0)).unwrap_err().to_string().contains("one area holds at most"));
}

#[test]
fn resampling_keeps_the_instances_at_the_last_edge() {
    let mut editor = with_terrain(64.0, 64.0);
    run(&mut editor, json!({"op": "scatter", "models": ["rock"], "points": [[0, 0]], "radius": 1, "density": 900}));
    run(&mut editor, json!({"op": "set_instance", "at": [0, 0], "to": [31.999, 31.999]}));
    run(&mut editor, json!({"op": "resample", "spacing": 8}));
    assert_eq!(run(&mut editor, json!({"op": "scattered"}))["instances"], 1);
}
