//! What each kind of entry does, and that hand work outlives any change beneath it.

use glam::{DVec2, dvec2};
use serde_json::{Value, json};

use super::features::{ground, height};
use super::{run, try_run, with_terrain};
use crate::editor::Editor;
use crate::storage::recipe::Builtin;

fn with(op: &str, id: &str, mut fields: Value) -> Value {
    fields["op"] = json!(op);
    fields["id"] = json!(id);
    fields
}

fn add(editor: &mut Editor, kind: &str, mut fields: Value) {
    fields["kind"] = json!(kind);
    run(editor, with("add_feature", kind, fields));
}

fn set(editor: &mut Editor, id: &str, fields: Value) {
    run(editor, with("set_feature", id, fields));
}

fn refusal(editor: &mut Editor, line: Value) -> String {
    try_run(editor, line).unwrap_err().to_string()
}

fn class(editor: &Editor, x: f64, z: f64) -> u8 {
    ground(editor).class_at(dvec2(x, z)).unwrap()
}

fn plants(editor: &Editor) -> Vec<DVec2> {
    let terrain = ground(editor);
    let plots = terrain.scatter.plots(terrain.layout.cells);
    plots
        .flat_map(|plot| Vec::from_iter(plot.instances.iter().map(|it| it.place(&terrain.layout, plot.tile))))
        .collect()
}

fn rules() -> Value {
    json!([{"class": 1, "flow": [0.45, null]}, {"class": 2, "slope": [25, null], "fade": {"slope": 5}}])
}

fn hills() -> Editor {
    let mut editor = with_terrain(128.0, 64.0);
    add(&mut editor, "landform", json!({"seed": 2, "size": 90, "height": 16}));
    editor
}

#[test]
fn a_landform_erosion_and_rules_give_what_their_ops_give() {
    let [mut entries, mut ops] = [(); 2].map(|()| with_terrain(128.0, 64.0));
    add(&mut entries, "landform", json!({"shape": "mountains", "seed": 3}));
    run(&mut ops, json!({"op": "generate", "kind": "mountains", "seed": 3}));
    assert_eq!(ground(&entries).changes_since(ground(&ops)), []);
    add(&mut entries, "erosion", json!({"method": "hydraulic", "strength": 1.5}));
    add(&mut entries, "paint_rules", json!({"rules": rules(), "ragged": 0.3}));
    run(&mut ops, json!({"op": "erode", "kind": "hydraulic", "strength": 1.5}));
    run(&mut ops, json!({"op": "auto_paint", "rules": rules(), "ragged": 0.3}));
    let all = ground(&ops).layout.rect();
    let [new, old] = [&entries, &ops].map(|it| ground(it).heights.read(all));
    assert!(new.iter().zip(old).all(|(new, old)| (new - old).abs() < 1e-5));
    assert_eq!(ground(&entries).paint.read(all), ground(&ops).paint.read(all));
    assert!([0, 1, 2].iter().all(|class| ground(&ops).paint.read(all).contains(class)));
}

#[test]
fn hand_work_outlives_a_new_seed_strength_and_snow_line() {
    let mut editor = hills();
    add(&mut editor, "erosion", json!({}));
    add(&mut editor, "paint_rules", json!({"rules": [{"class": 1}]}));
    add(&mut editor, "biome", json!({"models": ["pine", "oak"], "density": 8}));
    let bare = editor.level().clone();
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[30, 30]], "radius": 12, "strength": 6}));
    // The path has the class that the rules give already.
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 1, "points": [[-50, 0], [50, 0]], "radius": 2}));
    run(&mut editor, json!({"op": "scatter", "erase": true, "points": [[-30, -30]], "radius": 15}));
    let moved = plants(&editor)[0];
    run(&mut editor, json!({"op": "set_instance", "at": moved, "to": [-30, -30]}));
    let in_glade = |editor: &Editor| {
        Vec::from_iter(plants(editor).into_iter().filter(|at| at.distance(dvec2(-30.0, -30.0)) < 14.9))
    };

    set(&mut editor, "erosion", json!({"strength": 2}));
    assert!(!plants(&editor).contains(&moved));
    let mut untouched = Editor::new(bare);
    set(&mut untouched, "erosion", json!({"strength": 2}));
    for editor in [&mut editor, &mut untouched] {
        set(editor, "landform", json!({"seed": 8}));
        set(editor, "paint_rules", json!({"rules": [{"class": 4}]}));
        set(editor, "biome", json!({"seed": 5, "models": ["birch"]}));
    }
    assert!((height(&editor, 30.0, 30.0) - height(&untouched, 30.0, 30.0) - 6.0).abs() < 1e-4);
    assert_eq!([class(&editor, 10.0, 0.0), class(&editor, 10.0, 5.0)], [1, 4]);
    assert!(in_glade(&editor) == [dvec2(-30.0, -30.0)] && in_glade(&untouched).len() > 20);
    run(&mut editor, json!({"op": "scatter", "restore": true, "points": [[-30, -30]], "radius": 16}));
    assert_eq!(in_glade(&editor).len(), in_glade(&untouched).len() + 1);
}

#[test]
fn rock_and_trees_follow_a_stroke_before_it_ends() {
    let mut editor = with_terrain(128.0, 64.0);
    add(&mut editor, "paint_rules", json!({"rules": [{"class": 2, "slope": [30, null]}]}));
    add(&mut editor, "biome", json!({"models": ["pine"], "density": 20, "spacing": 1, "only": {"class": 0}}));
    let on_flank = |editor: &Editor| plants(editor).iter().filter(|at| (6.0..14.0).contains(&at.length())).count();
    assert!(class(&editor, 10.0, 0.0) == 0 && on_flank(&editor) > 30);
    let line = json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": 20});
    let super::Edit::Stroke(stroke) = super::edit(line) else { unreachable!() };
    editor.begin_stroke(super::Workspace::Land, super::BrushEdit::Stroke(stroke)).unwrap();
    editor.follow_stroke();
    assert_eq!((class(&editor, 10.0, 0.0), on_flank(&editor)), (2, 0));
}

#[test]
fn layers_keep_their_own_strokes_and_can_be_faded_hidden_soloed_locked_and_duplicated() {
    let mut editor = hills();
    let land = height(&editor, 0.0, 0.0);
    run(&mut editor, json!({"op": "add_feature", "id": "Mound", "kind": "sculpt"}));
    run(&mut editor, json!({"op": "add_feature", "id": "Path", "kind": "paint"}));
    let dab =
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 9, "strength": 4, "layer": "Mound"});
    run(&mut editor, dab.clone());
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[0, 0]], "layer": "Path"}));
    run(&mut editor, json!({"op": "auto_paint", "rules": [{"class": 2}]}));
    assert_eq!([class(&editor, 0.0, 0.0), class(&editor, 20.0, 0.0)], [3, 2]);
    let steps = [
        (json!({"opacity": 0.5}), land + 2.0),
        (json!({"enabled": false}), land),
        (json!({"enabled": true, "opacity": 1, "solo": true}), 4.0),
        (json!({"solo": false, "locked": true}), land + 4.0),
    ];
    for (fields, wanted) in steps {
        set(&mut editor, "Mound", fields);
        assert!((height(&editor, 0.0, 0.0) - wanted).abs() < 1e-4);
    }
    for line in
        [dab, json!({"op": "delete_feature", "id": "Mound"}), with("set_feature", "Mound", json!({"opacity": 0.1}))]
    {
        assert!(refusal(&mut editor, line).contains("\"Mound\" is locked"));
    }
    run(&mut editor, json!({"op": "duplicate_feature", "id": "Mound"}));
    set(&mut editor, "Mound 2", json!({"name": "Again"}));
    assert!((height(&editor, 0.0, 0.0) - land - 8.0).abs() < 1e-4);
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "paint", "mode": "erase", "class": 3, "points": [[0, 0]], "layer": "Path"}),
    );
    assert_eq!(class(&editor, 0.0, 0.0), 2);
}

#[test]
fn baking_any_entry_keeps_the_ground_the_paint_and_the_plants() {
    let mut editor = hills();
    add(&mut editor, "erosion", json!({}));
    add(&mut editor, "paint_rules", json!({"rules": rules()}));
    add(&mut editor, "biome", json!({"models": ["pine"], "only": {"class": 0}}));
    add(&mut editor, "road", json!({"points": [[-50, 0], [50, 10]]}));
    let (before, grown) = (ground(&editor).clone(), plants(&editor).len());
    for id in ["erosion", "biome", "landform", "paint_rules", "road"] {
        run(&mut editor, json!({"op": "bake_feature", "id": id}));
        assert_eq!(ground(&editor).engine_changes_since(&before), [], "{id}");
        assert_eq!(plants(&editor).len(), grown, "{id}");
    }
    assert!(ground(&editor).stack.is_none() && grown > 50);
}

/// The share that a sculpt layer of 1 m has under a mask, on a cone with a road at its foot and the sea around it.
fn shares_under(mask: Value, places: &[[f64; 2]]) -> Vec<f64> {
    let mut editor = with_terrain(128.0, 64.0);
    let cone = json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 50, "strength": 25, "falloff": "linear"});
    run(&mut editor, cone);
    run(&mut editor, json!({"op": "set_water", "level": 2.6}));
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "paint", "class": 3, "opacity": 0.4, "points": [[20, 0]], "radius": 9}),
    );
    let before = Vec::from_iter(places.iter().map(|&[x, z]| height(&editor, x, z)));
    run(&mut editor, json!({"op": "add_feature", "id": "Lift", "kind": "sculpt"}));
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 1e5, "strength": 1, "layer": "Lift"}),
    );
    add(&mut editor, "road", json!({"points": [[-60, 60], [60, 60]], "width": 2, "blend": 0}));
    set(&mut editor, "Lift", mask);
    places.iter().zip(before).map(|(&[x, z], old)| ((height(&editor, x, z) - old) * 100.0).round() / 100.0).collect()
}

#[test]
fn each_part_of_a_mask_picks_the_ground_that_it_names() {
    let only = |only: Value| json!({"only": only});
    let cases = [
        (
            only(json!({"height": [15, null], "fade": {"height": 2}})),
            vec![[10.0, 0.0], [20.0, 0.0], [30.0, 0.0]],
            vec![1.0, 0.5, 0.0],
        ),
        (only(json!({"slope": [20, 30]})), vec![[30.0, 0.0], [58.0, 0.0]], vec![1.0, 0.0]),
        (
            only(json!({"aspect": [-45, 45]})),
            vec![[0.0, -30.0], [30.0, 0.0], [0.0, 30.0], [60.0, -60.0]],
            vec![1.0, 0.0, 0.0, 0.0],
        ),
        (only(json!({"aspect": [45, 135]})), vec![[30.0, 0.0], [-30.0, 0.0]], vec![1.0, 0.0]),
        (only(json!({"curvature": [20, null]})), vec![[0.0, 0.0], [30.0, 0.0]], vec![1.0, 0.0]),
        (only(json!({"curvature": [null, -5]})), vec![[50.0, 0.0], [0.0, 0.0]], vec![1.0, 0.0]),
        (only(json!({"class": 3, "weight": [0.3, null]})), vec![[20.0, 0.0], [26.0, 0.0]], vec![1.0, 0.0]),
        (only(json!({"road": [null, 10]})), vec![[0.0, 50.0], [0.0, 48.0]], vec![1.0, 0.0]),
        (only(json!({"water": [5.5, null]})), vec![[39.0, 0.0], [40.0, 0.0], [0.0, 0.0]], vec![1.0, 0.0, 1.0]),
        (
            json!({"points": [[0, 0], [40, 0], [40, 40], [0, 40]], "blend": 10}),
            vec![[20.0, 20.0], [5.0, 20.0], [-1.0, 20.0]],
            vec![1.0, 0.5, 0.0],
        ),
    ];
    for (mask, places, wanted) in cases {
        assert_eq!(shares_under(mask.clone(), &places), wanted, "{mask}");
    }
}

#[test]
fn a_mask_can_be_a_picture_and_painted_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mask.png");
    image::GrayImage::from_fn(8, 8, |x, y| [if x < 4 && y < 4 { 255 } else { 51 }].into()).save(&file).unwrap();
    assert_eq!(
        shares_under(json!({"picture": file}), &[[-40.0, -40.0], [40.0, -40.0], [-40.0, 40.0]]),
        [1.0, 0.2, 0.2]
    );

    let mut editor = with_terrain(128.0, 64.0);
    add(&mut editor, "paint_rules", json!({"rules": [{"class": 4}]}));
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "paint", "layer": "paint_rules", "mask": true, "points": [[0, 0]]}),
    );
    assert_eq!([class(&editor, 0.0, 0.0), class(&editor, 20.0, 0.0)], [4, 0]);
    set(&mut editor, "paint_rules", json!({"painted": "out"}));
    assert_eq!([class(&editor, 0.0, 0.0), class(&editor, 20.0, 0.0)], [0, 4]);
}

#[test]
fn a_biome_keeps_its_spacing_and_its_clearings_and_stays_out_of_props() {
    let mut editor = with_terrain(256.0, 64.0);
    add(&mut editor, "biome", json!({"models": ["pine", "oak"], "density": 3, "spacing": 3}));
    let all = plants(&editor);
    assert!(all.iter().enumerate().all(|(index, a)| all[..index].iter().all(|b| a.distance(*b) >= 3.0)));
    let mut filled = with_terrain(256.0, 64.0);
    run(&mut filled, json!({"op": "scatter", "models": ["pine", "oak"], "density": 3, "spacing": 3}));
    assert!((all.len() as f64 / plants(&filled).len() as f64 - 1.0).abs() < 0.08);
    assert_eq!(run(&mut editor, json!({"op": "scattered"}))["instances"], all.len());

    set(&mut editor, "biome", json!({"clearings": 0.5, "cluster_size": 12}));
    assert!((0.35..0.65).contains(&(plants(&editor).len() as f64 / all.len() as f64)));
    set(&mut editor, "biome", json!({"clearings": 0}));
    run(
        &mut editor,
        json!({"op": "spawn", "name": "Barn", "mesh": "cube", "at": [0, 0], "scale": [30, 5, 30], "placement": "base"}),
    );
    assert!(plants(&editor).iter().all(|at| at.abs().max_element() >= 15.0));
    run(&mut editor, json!({"op": "delete", "entity": "Barn"}));
    assert_eq!(plants(&editor), all);
    run(&mut editor, json!({"op": "scatter", "erase": true}));
    assert!(plants(&editor).is_empty() && ground(&editor).features().is_empty());
}

#[test]
fn a_copy_has_the_ground_the_paint_and_the_plants_of_its_source_turned() {
    let mut editor = with_terrain(128.0, 64.0);
    // All of it is north of the source's centre, and so east of the copy's.
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[-30, -8]], "radius": 5, "strength": 3}));
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[-30, -8]], "radius": 2}));
    run(&mut editor, json!({"op": "scatter", "models": ["oak"], "points": [[-30, -8]], "radius": 5, "density": 30}));
    let source = plants(&editor);
    add(&mut editor, "copy", json!({"from": [-30, 0], "radius": 20, "points": [[30, 10]], "rotation": 90}));
    assert!((height(&editor, 38.0, 10.0) - 3.0).abs() < 1e-4 && height(&editor, 30.0, 2.0) == 0.0);
    assert_eq!([class(&editor, 38.0, 10.0), class(&editor, 30.0, 2.0)], [3, 0]);
    let turned = |at: &DVec2| dvec2(30.0, 10.0) + (at - dvec2(-30.0, 0.0)).perp();
    assert!(
        source.len() > 3 && source.iter().all(|at| plants(&editor).iter().any(|it| it.distance(turned(at)) < 0.01))
    );
}

#[test]
fn a_recipe_makes_the_same_land_in_another_level() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("land.lwrecipe");
    for recipe in Builtin::ALL {
        let [mut first, mut second] = [(); 2].map(|()| with_terrain(64.0, 64.0));
        run(&mut first, json!({"op": "add_recipe", "name": recipe.name}));
        run(&mut first, json!({"op": "save_recipe", "file": file}));
        run(&mut second, json!({"op": "add_recipe", "file": file}));
        assert!(
            ground(&first).features().len() > 4 && ground(&first).has_content_of(ground(&second)),
            "{}",
            recipe.name
        );
    }
    let mut editor = hills();
    std::fs::write(&file, "notes").unwrap();
    assert!(refusal(&mut editor, json!({"op": "save_recipe", "file": file})).contains("is not a recipe"));
}

#[test]
fn sparing_paint_lifts_only_hand_work_over_new_rules() {
    let mut editor = with_terrain(64.0, 64.0);
    run(&mut editor, json!({"op": "auto_paint", "rules": [{"class": 1}]}));
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[0, 0]]}));
    add(&mut editor, "paint_rules", json!({"rules": [{"class": 4}], "spare_paint": true}));
    assert_eq!([class(&editor, 0.0, 0.0), class(&editor, 20.0, 0.0)], [3, 4]);
}

#[test]
fn a_crop_leaves_land_paint_and_plants_where_they_were() {
    let mut editor = hills();
    add(&mut editor, "paint_rules", json!({"rules": [{"class": 6, "patches": 0.5}]}));
    add(&mut editor, "biome", json!({"models": ["pine"], "only": {"class": 6}, "clusters": 0.5}));
    let old = Editor::new(editor.level().clone());
    run(&mut editor, json!({"op": "crop", "min": [0, 0], "max": [64, 64]}));
    for x in (1..63).map(f64::from) {
        assert!((height(&editor, x - 32.0, 0.0) - height(&old, x, 32.0)).abs() < 1e-4);
        assert_eq!(class(&editor, x - 32.0, 0.0), class(&old, x, 32.0));
    }
    assert_eq!(plants(&editor).len(), plants(&old).iter().filter(|at| at.min_element() >= 0.0).count());
}

#[test]
fn a_river_keeps_its_flow_across_the_blocks_of_a_world() {
    let mut editor = Editor::new(crate::level::Level::new("Long").unwrap());
    run(&mut editor, json!({"op": "add_terrain", "size": [64, 2560]}));
    let trough = json!({"op": "add_feature", "id": "Trough", "kind": "river", "width": 62, "depth": 12, "blend": 3,
        "points": [[0, 200, -1300], [0, 20, 1300]]});
    run(&mut editor, trough);
    add(
        &mut editor,
        "pad",
        json!({"points": [[-40, -1300], [-29, -1300], [-29, 1300], [-40, 1300]], "height": 210, "blend": 0}),
    );
    set(&mut editor, "pad", json!({"name": "West"}));
    add(
        &mut editor,
        "pad",
        json!({"points": [[40, -1300], [29, -1300], [29, 1300], [40, 1300]], "height": 210, "blend": 0}),
    );
    add(&mut editor, "erosion", json!({"strength": 0.2}));
    let flow = ground(&editor).flow(ground(&editor).layout.rect());
    let river = |z: i32| (0..65).map(|x| flow.at([x, z].into())).max().unwrap();
    // The more ground lies upstream, the more flows, though a block ends at 1024.
    let flows = [400, 900, 1100, 1300].map(river);
    assert!(flows.is_sorted_by(|a, b| a < b), "{flows:?}");
}

#[test]
fn a_bad_entry_is_refused_by_its_field() {
    let mut editor = hills();
    let new = |kind: &str, mut fields: Value| {
        fields["kind"] = json!(kind);
        with("add_feature", "new", fields)
    };
    let stroke = |layer: &str| json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "layer": layer});
    let cases = [
        (new("landform", json!({"shape": "moon"})), "shape: unknown variant `moon`"),
        (new("landform", json!({"opacity": 2})), "opacity: must be from 0 to 1"),
        (new("landform", json!({"points": [[0, 0], [9, 9]]})), "points: a Landform takes from 3"),
        (new("erosion", json!({"strength": 9})), "strength: must be from 0 to 4"),
        (new("erosion", json!({"depth": 9})), "depth: unknown field"),
        (new("paint_rules", json!({})), "rules: takes from 1"),
        (new("biome", json!({"models": ["palm"]})), "models"),
        (new("biome", json!({"models": ["pine"], "only": {"weight": [0.5, 1]}})), "only > weight: needs a class"),
        (new("biome", json!({"models": ["pine"], "only": {"slop": [0, 1]}})), "unknown field `slop`"),
        (new("copy", json!({"points": [[0, 0]]})), "from: is missing"),
        (stroke("landform"), "layer: must be `sculpt`, `base`, or the id of a sculpt or paint layer"),
        (json!({"op": "add_recipe", "name": "moon"}), "there are alpine_valley"),
    ];
    for (line, wanted) in cases {
        let message = refusal(&mut editor, line);
        assert!(message.contains(wanted), "{message:?} lacks {wanted:?}");
    }
    let dense = new("biome", json!({"models": ["grass"], "density": 5000, "spacing": 0}));
    assert!(refusal(&mut with_terrain(512.0, 64.0), dense).contains("the limit is 4000000"));
}

#[test]
fn a_biome_makes_way_for_a_block_wherever_that_is() {
    let mut editor = with_terrain(64.0, 64.0);
    add(&mut editor, "biome", json!({"models": ["pine"], "density": 20, "spacing": 0, "clusters": 0, "clearings": 0}));
    let wood = plants(&editor);
    let within = |editor: &Editor, x: f64| {
        plants(editor).iter().filter(|at| (**at - dvec2(x, 0.0)).abs().cmplt(dvec2(8.0, 5.0)).all()).count()
    };
    assert!(within(&editor, -15.0) > 5 && within(&editor, 15.0) > 5);
    run(&mut editor, json!({"op": "spawn", "name": "Hall", "block": "box", "at": [-15, 1.5, 0], "scale": [16, 3, 10]}));
    assert!(within(&editor, -15.0) == 0 && within(&editor, 15.0) > 5);
    run(
        &mut editor,
        json!({"op": "set", "entity": "Hall", "component": "Transform", "fields": {"translation": [15, 1.5, 0]}}),
    );
    assert!(within(&editor, -15.0) > 5 && within(&editor, 15.0) == 0);
    run(&mut editor, json!({"op": "delete", "entity": "Hall"}));
    assert_eq!(plants(&editor), wood);
}
