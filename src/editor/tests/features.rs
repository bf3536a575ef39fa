use glam::{dvec2, ivec2};

use super::*;
use crate::terrain::Terrain;
use crate::terrain::tests::{bits, rough, shaped};

pub(super) fn on(terrain: Terrain) -> Editor {
    let mut level = with_terrain(terrain.layout.size_m.x, 32.0).level().clone();
    let id = level.find_terrain(None).unwrap().0;
    *level.terrain_mut(id).unwrap() = terrain;
    Editor::new(level)
}

pub(super) fn ground(editor: &Editor) -> &Terrain {
    editor.level().find_terrain(None).unwrap().2
}

pub(super) fn height(editor: &Editor, x: f64, z: f64) -> f64 {
    ground(editor).height_at(dvec2(x, z)).unwrap()
}

pub(super) fn hills() -> Editor {
    on(rough(&mut Rng::with_seed(1), DVec2::splat(160.0), 1.0, 32.0))
}

pub(super) fn reopened(editor: &Editor) -> Editor {
    Editor::new(level_file::parse(std::str::from_utf8(&bytes(editor.level())).unwrap()).unwrap())
}

fn stored(editor: &Editor) -> Value {
    serde_json::from_slice::<Value>(&bytes(editor.level())).unwrap()
}

fn component(file: &mut Value) -> &mut Value {
    &mut file["entities"][2]["components"][1]
}

fn road() -> Value {
    json!({"op": "add_feature", "id": "road", "kind": "road", "points": [[-60, 2, 0], [0, 8, 0], [60, 14, 0]], "width": 8, "blend": 6})
}

fn random_feature(rng: &mut Rng, id: &str) -> Value {
    let kind = rng.choice(["road", "river", "pad", "stamp", "noise"]).unwrap();
    let points: Vec<_> = (0..if kind == "stamp" { 1 } else { 3 })
        .map(|_| [rng.f64() * 200.0 - 100.0, rng.f64() * 200.0 - 100.0])
        .collect();
    json!({"op": "add_feature", "id": id, "kind": kind, "points": points, "class": rng.u8(..)})
}

#[test]
fn a_roads_bed_is_level_across_at_the_splines_height_and_blends_into_the_ground() {
    let (before, mut editor) = (hills(), hills());
    run(&mut editor, road());
    for (x, z) in (-60..=60).flat_map(|x| (-12..=12).map(move |z| (f64::from(x), f64::from(z)))) {
        let (new, old, bed) = (height(&editor, x, z), height(&before, x, z), 8.0 + x / 10.0);
        match z.abs() {
            ..=4.0 => assert!((new - bed).abs() < 1e-5, "{new} at {x}, {z}"),
            10.0.. => assert_eq!(new, old),
            _ => assert!(x.abs() > 48.0 || (new - bed).abs() <= (old - bed).abs() + 0.05, "{new} at {x}, {z}"),
        }
        assert_eq!(ground(&editor).class_at(dvec2(x, z)), Some(if z.abs() <= 4.0 { 5 } else { 0 }));
    }
    let listed = &run(&mut editor, json!({"op": "features"}))["features"][0];
    assert!(
        (listed["grade"].as_f64().unwrap() - 0.1).abs() < 1e-5
            && (listed["length"].as_f64().unwrap() - 120.0).abs() < 1e-9
    );
}

#[test]
fn a_bent_road_passes_through_its_points_and_has_one_grade_once_evened() {
    let (mut editor, points) =
        (hills(), [[-60.0, 0.0, -50.0], [-20.0, 9.0, 30.0], [30.0, 1.0, -20.0], [60.0, 6.0, 50.0]]);
    run(&mut editor, json!({"op": "add_feature", "id": "a", "kind": "road", "points": points}));
    points.iter().for_each(|[x, y, z]| assert!((height(&editor, *x, *z) - y).abs() < 1e-5));
    run(&mut editor, json!({"op": "even_grade", "id": "a"}));
    let listed = &run(&mut editor, json!({"op": "features"}))["features"][0];
    // It is measured on the samples, which cut the corners of a bend.
    assert!((listed["grade"].as_f64().unwrap() - 6.0 / listed["length"].as_f64().unwrap()).abs() < 3e-3, "{listed}");
}

#[test]
fn a_rivers_bed_only_runs_downhill_whichever_way_it_was_drawn() {
    let points = [[-70, 12, 0], [-30, 3, 0], [10, 9, 0], [70, -2, 0]];
    for points in [points.to_vec(), points.into_iter().rev().collect()] {
        let mut editor = hills();
        run(&mut editor, json!({"op": "add_feature", "id": "a", "kind": "river", "points": points, "depth": 2}));
        let bed: Vec<_> = (-70..=70).map(|x| height(&editor, x.into(), 0.0)).collect();
        assert!(bed.is_sorted_by(|above, below| below <= above), "{bed:?}");
        assert_eq!([bed[0], bed[80], bed[140]], [10.0, 1.0, -4.0]);
    }
}

#[test]
fn a_pad_is_level_inside_its_outline_alone_even_where_that_bends_inward() {
    let (before, mut editor) = (hills(), hills());
    let corner = [[-40, -40], [40, -40], [40, 0], [0, 0], [0, 40], [-40, 40]];
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "a", "kind": "pad", "points": corner, "height": 3.25, "blend": 5}),
    );
    for (x, z) in [(-40.0, -40.0), (39.0, -1.0), (-1.0, 39.0), (0.0, 0.0)] {
        assert_eq!(height(&editor, x, z), 3.25);
    }
    assert_eq!(height(&editor, 20.0, 20.0), height(&before, 20.0, 20.0));
}

#[test]
fn turning_features_off_or_deleting_them_gives_the_ground_back_bit_for_bit_after_a_reload() {
    let (mut rng, mut editor) =
        (Rng::with_seed(2), on(shaped(DVec2::splat(160.0), 1.0, 32.0, |at| -(at.x * 0.3).sin().max(0.0))));
    let (plain, untouched) = (bytes(editor.level()), bits(ground(&editor)));
    let ids = ["a", "b", "c", "d", "e", "f"];
    ids.iter().for_each(|id| drop(run(&mut editor, random_feature(&mut rng, id))));
    let shaped = bits(ground(&editor));
    assert_ne!(shaped, untouched);
    for (enabled, expected) in [(false, &untouched), (true, &shaped)] {
        ids.iter().for_each(|id| drop(run(&mut editor, json!({"op": "set_feature", "id": id, "enabled": enabled}))));
        editor = reopened(&editor);
        assert!(bits(ground(&editor)) == *expected && !ground(&editor).stack.as_ref().unwrap().overruled);
    }
    ids.iter().for_each(|id| drop(run(&mut editor, json!({"op": "delete_feature", "id": id}))));
    assert!(bytes(editor.level()) == plain);
}

#[test]
fn any_edits_leave_the_ground_that_its_layers_give_and_a_file_that_reopens_the_same() {
    check(6, runs_of(24, seed), |seeds| {
        let mut editor = hills();
        run(&mut editor, road());
        for (step, seed) in seeds.into_iter().enumerate() {
            let mut rng = Rng::with_seed(seed);
            let features = editor.level().placed_terrains()[0].0.extension().features.clone();
            let some = &features[rng.usize(..features.len())];
            let command = match rng.u8(..11) {
                8.. => soft_paint_or_hole(&mut rng),
                0 | 1 => random_feature(&mut rng, &step.to_string()),
                2 => {
                    json!({"op": "set_feature", "id": some.id, "index": rng.usize(..features.len()), "enabled": rng.bool()})
                }
                3 if some.enabled && !some.has_bridge() && features.len() > 1 => {
                    json!({"op": "bake_feature", "id": some.id})
                }
                _ => json!({
                    "op": "stroke", "tool": rng.choice(["sculpt", "smooth", "paint", "noise"]), "class": 3, "radius": 25,
                    "points": [[rng.i8(-80..80), 0], [0, rng.i8(-80..80)]], "layer": rng.choice(["sculpt", "base"]),
                }),
            };
            let before = ground(&editor).clone();
            run(&mut editor, command.clone());
            if command["op"] == "bake_feature" {
                assert!(bits(ground(&editor)).0 == bits(&before).0, "{command}");
                // Where shoulders overlap, their weights may be rounded anew.
                let [old, new] = [&before, ground(&editor)].map(|it| it.mixes(it.layout.rect()).samples);
                for (old, new) in old.into_iter().zip(new) {
                    assert!(
                        old.shares().all(|(class, share)| (new.share(class) - share).abs() < 0.002),
                        "{old:?} {new:?}"
                    );
                    assert!(!old.is_hard() || old == new);
                }
            }
            let (terrain, features) = (ground(&editor), &editor.level().placed_terrains()[0].0.extension().features);
            let afresh = terrain.with_layers(terrain.stack.as_ref().unwrap().layers.clone(), features);
            assert!(bits(&afresh) == bits(terrain), "{command}");
        }
        let again = reopened(&editor);
        assert!(ground(&again).has_content_of(ground(&editor)) && bytes(again.level()) == bytes(editor.level()));
    });
}

#[test]
fn a_brush_works_over_the_features_or_beneath_them_by_choice() {
    for (layer, on_road, without_road) in [("sculpt", 10.0, 2.0), ("base", 8.0, 2.0)] {
        let mut editor = with_terrain(160.0, 32.0);
        run(&mut editor, road());
        run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "strength": 2, "layer": layer}));
        run(&mut editor, json!({"op": "stroke", "tool": "paint", "points": [[0, 0]], "class": 2, "layer": layer}));
        assert_eq!(height(&editor, 0.0, 0.0), on_road);
        assert_eq!(ground(&editor).class_at(DVec2::ZERO), Some(if layer == "base" { 5 } else { 2 }));
        run(&mut editor, json!({"op": "merge_sculpt"}));
        assert_eq!(height(&editor, 0.0, 0.0), 8.0);
        run(&mut editor, json!({"op": "delete_feature", "id": "road"}));
        assert_eq!((height(&editor, 0.0, 0.0), ground(&editor).class_at(DVec2::ZERO)), (without_road, Some(2)));
    }
}

#[test]
fn the_later_feature_wins_and_moving_one_leaves_distant_tiles_shared() {
    let mut editor = with_terrain(512.0, 32.0);
    run(&mut editor, road());
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "pad", "kind": "pad", "points": [[-9, -9], [9, -9], [0, 9]], "height": 1}),
    );
    assert_eq!(height(&editor, 0.0, 0.0), 1.0);
    let before = ground(&editor).clone();
    run(&mut editor, json!({"op": "set_feature", "id": "pad", "index": 0}));
    assert_eq!(height(&editor, 0.0, 0.0), 8.0);
    let shared = |at| std::sync::Arc::ptr_eq(&before.heights.tile(at), &ground(&editor).heights.tile(at));
    assert_eq!(crate::grid::TileKey::covering(before.layout.rect()).filter(|&key| !shared(key)).count(), 4);
}

#[test]
fn heights_that_another_program_changed_win_and_the_user_is_told() {
    let (mut editor, mut other, folder) = (hills(), hills(), tempfile::tempdir().unwrap());
    for editor in [&mut editor, &mut other] {
        run(editor, road());
    }
    for at in [[0, 0], [-70, -70]] {
        run(&mut other, json!({"op": "stroke", "tool": "sculpt", "points": [at], "strength": 3}));
    }
    let (mut file, path) = (stored(&editor), folder.path().join("a.jarviglevel"));
    let places = Places { current: folder.path().to_owned(), user: None };
    let open = |file: &Value| fs::write(&path, file.to_string()).map(|()| places.open(&path).unwrap()).unwrap();
    assert_eq!(open(&file).warnings, [""; 0]);

    component(&mut file)["heights"] = component(&mut stored(&other))["heights"].clone();
    let mut opened = open(&file);
    assert!(opened.warnings[0].contains("changed by another program"));
    assert!(bits(ground(&opened.editor)) == bits(ground(&other)));
    for enabled in [false, true] {
        run(&mut opened.editor, json!({"op": "set_feature", "id": "road", "enabled": enabled}));
    }
    assert!(bits(ground(&opened.editor)) == bits(ground(&other)));
    assert_eq!(open(&stored(&opened.editor)).warnings, [""; 0]);
}

#[test]
fn a_damaged_record_is_refused_with_its_place() {
    let mut editor = hills();
    run(&mut editor, road());
    let cases = [
        ("/version", json!(2), "landwright > version: is 2, and this Landwright reads 1"),
        ("/features/0/width", json!(-1), "feature \"road\" > width: must be from 0.01"),
        ("/features/0/points/1", json!("x"), "feature \"road\" > points[1]: expected [x, y, z]"),
        ("/layers/base/1,1", json!("AAAA"), "layers > base > tile 1,1: is damaged"),
        ("/layers/base", json!({"9,9": ""}), "tile 9,9: is not the column and row of a tile"),
    ];
    for (place, value, message) in cases {
        let mut file = stored(&editor);
        *component(&mut file)["landwright"].pointer_mut(place).unwrap() = value;
        let said = level_file::parse(&file.to_string()).err().unwrap().to_string();
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn a_bad_feature_command_says_what_is_wrong_and_changes_nothing() {
    let mut editor = hills();
    run(&mut editor, road());
    let (before, set) =
        (editor.level().clone(), |key: &str, value| json!({"op": "set_feature", "id": "road", key: value}));
    let cases = [
        (road(), "another feature has this id"),
        (json!({"op": "set_feature", "id": "lane"}), "there is no feature \"lane\"; the terrain has \"road\""),
        (set("depth", json!(1)), "depth: unknown field; a Road has"),
        (set("points", json!([[0, 0, 0]])), "takes from 2 to 1000, not 1"),
        (set("points", json!([[0, 0, 0], [0, 5, 0]])), "points 1 and 2 stand at the same X and Z"),
        (set("points", json!([[0, 0], [1e30, 0]])), "points: must be from"),
        (set("enabled", json!("no")), "enabled: invalid type"),
        (set("index", json!(1)), "index: must be a whole number from 0 to 0"),
        (set("kind", json!("pad")), "kind: cannot be changed"),
    ];
    for (command, message) in cases {
        let said = try_run(&mut editor, command).unwrap_err().to_string();
        assert!(said.contains(message) && editor.level().is_clone_of(&before), "{said}");
    }
}

#[test]
fn features_stay_on_their_ground_and_editable_through_crop_resample_and_resize() {
    let changes = [
        (json!({"op": "crop", "min": [-16, -32], "max": [80, 32]}), dvec2(-32.0, 0.0), 1.0),
        (json!({"op": "resample", "spacing": 0.5}), DVec2::ZERO, 1.0),
        (json!({"op": "resize", "width": 320, "height_scale": 3}), DVec2::ZERO, 3.0),
        (
            json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": {"width_m": 96}}),
            DVec2::ZERO,
            1.0,
        ),
    ];
    for (change, middle, scale) in changes {
        let mut editor = on(shaped(DVec2::splat(160.0), 1.0, 32.0, |_| 1.0));
        run(&mut editor, road());
        run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "strength": 2}));
        run(&mut editor, change.clone());
        assert_eq!(height(&editor, middle.x, middle.y), 10.0 * scale, "{change}");
        run(&mut editor, json!({"op": "delete_feature", "id": "road"}));
        assert_eq!(height(&editor, middle.x, middle.y), 3.0 * scale, "{change}");
    }
}

#[test]
fn a_released_stack_opens_whole() {
    let mut editor =
        Editor::new(crate::storage::tests::open_file(Path::new("tests/fixtures/stack-v1.jarviglevel")).unwrap());
    let (entity, terrain) = (editor.level().placed_terrains()[0].0.clone(), ground(&editor).clone());
    let record = entity.extension();
    assert_eq!((record.features.len(), record.palette.name(9), record.water.unwrap().level), (5, "moss", 0.5));
    assert!(
        !terrain.stack.as_ref().unwrap().overruled
            && terrain.maps.get(crate::terrain::channels::FLOW).unwrap().get(ivec2(8, 8)) > 0
    );
    assert!(
        record.natural.is_some()
            && record.auto_paint.is_some()
            && entity.stored_features()[3]["relief"].get("samples").is_some()
    );
    // The pad is at 4 m, and a dab of 1 m lies on it.
    assert_eq!(height(&editor, 5.0, 5.0), 5.0);
    run(&mut editor, json!({"op": "set_feature", "id": "pad", "height": 6}));
    assert_eq!(height(&editor, 5.0, 5.0), 7.0);
}

#[test]
fn erosion_spares_a_road_unless_told_otherwise() {
    let mut editor = with_terrain(128.0, 32.0);
    run(&mut editor, json!({"op": "generate", "kind": "mountains"}));
    run(&mut editor, json!({"op": "add_feature", "id": "r", "kind": "road", "points": [[-40, 9, 0], [40, 9, 0]]}));
    run(&mut editor, json!({"op": "erode", "kind": "hydraulic"}));
    assert_eq!([height(&editor, 0.0, -2.0), height(&editor, 30.0, 2.0)], [9.0; 2]);
    run(&mut editor, json!({"op": "erode", "kind": "hydraulic", "layer": "sculpt"}));
    assert_ne!([height(&editor, 0.0, -2.0), height(&editor, 30.0, 2.0)], [9.0; 2]);
}

#[test]
fn erosion_wears_down_a_sculpted_hill_and_leaves_the_river_beside_it() {
    let mut editor = with_terrain(128.0, 32.0);
    run(&mut editor, json!({"op": "add_feature", "id": "r", "kind": "river", "points": [[-60, 0, 0], [60, -1, 0]]}));
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 16]], "radius": 12, "strength": 40}));
    let heights = |editor: &Editor| [0.0, 16.0].map(|z| height(editor, 0.0, z));
    let [bed, top] = heights(&editor);
    run(&mut editor, json!({"op": "erode", "kind": "thermal", "talus": 0.1, "steps": 300}));
    assert!(heights(&editor)[0] == bed && heights(&editor)[1] < top - 5.0, "{:?}", heights(&editor));
}
