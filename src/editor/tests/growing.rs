use serde_json::json;

use super::{run, try_run, with_terrain};
use crate::editor::Editor;

fn height(editor: &mut Editor, x: f64, z: f64) -> Option<f64> {
    run(editor, json!({"op": "probe", "at": [x, z]}))["height"].as_f64()
}

#[test]
fn a_new_area_continues_the_natural_base_and_undo_takes_it_away() {
    let generate = json!({"op": "generate", "kind": "hills", "seed": 4, "size": 300, "height": 40});
    let [mut grown, mut wide] = [512.0, 1536.0].map(|size_m| with_terrain(size_m, 64.0));
    for editor in [&mut grown, &mut wide] {
        run(editor, generate.clone());
    }
    assert_eq!(height(&mut grown, -300.0, 7.0), None);
    run(&mut grown, json!({"op": "add_area", "area": [-1, 0]}));
    for x in [-768.0, -300.0, -257.0, -256.0, 100.0] {
        assert_eq!(height(&mut grown, x, 7.0).unwrap(), height(&mut wide, x, 7.0).unwrap());
    }
    assert_eq!(height(&mut grown, -300.0, 257.0), None);
    assert!(
        try_run(&mut grown, json!({"op": "add_area", "area": [-1, 0]})).unwrap_err().to_string().contains("already")
    );
    run(&mut grown, json!({"op": "remove_area", "area": [-1, 0]}));
    assert_eq!(height(&mut grown, -300.0, 7.0), None);
    (0..2).for_each(|_| drop(run(&mut grown, json!({"op": "undo"}))));
    assert_eq!(height(&mut grown, -300.0, 7.0), None);
}

#[test]
fn a_new_area_blends_from_its_neighbours_edge_and_completes_one_that_falls_short() {
    let mut editor = with_terrain(128.0, 64.0);
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[64, 0]], "radius": 40, "strength": 20}));
    run(&mut editor, json!({"op": "add_area", "area": [1, 0]}));
    let along: Vec<_> = (60..900).map(|x| height(&mut editor, x.into(), 0.0).unwrap()).collect();
    assert!(along[4] == 20.0 && along[800] < 3.0 && along.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.6));
}

#[test]
fn sculpting_a_thousand_kilometres_away_gives_the_same_bits() {
    let mut editor = with_terrain(512.0, 64.0);
    run(&mut editor, json!({"op": "add_area", "area": [-1954, 1954]}));
    let away = 1954.0 * 512.0;
    for (x, z) in [(0.0, 0.0), (-away, away)] {
        let points = [[x + 0.25, z - 3.5], [x + 20.25, z + 9.0]];
        run(
            &mut editor,
            json!({"op": "stroke", "tool": "sculpt", "points": [points[0]], "radius": 17.3, "strength": 3}),
        );
        run(&mut editor, json!({"op": "stroke", "tool": "smooth", "points": [points[1]], "radius": 20}));
    }
    for x in -20_i32..40 {
        let [near, far] = [0.0, away].map(|by| height(&mut editor, f64::from(x) - by, 1.0 + by).unwrap());
        assert!(near == far && (near > 0.0 || x.abs() > 12));
    }
    let hit = run(&mut editor, json!({"op": "ray", "from": [-away, 50, away], "dir": [0, -1, 0]}));
    assert_eq!(hit["local"][1].as_f64(), height(&mut editor, 0.0, 0.0));
}

#[test]
fn thermal_erosion_by_blocks_gives_the_bits_of_the_whole() {
    let mut editor = Editor::new(crate::level::Level::new("Long").unwrap());
    run(&mut editor, json!({"op": "add_terrain", "size": [2560, 64]}));
    run(&mut editor, json!({"op": "generate", "kind": "mountains", "size": 200, "height": 200}));
    let heights = |editor: &Editor| {
        editor.level().heightfield(editor.level().find_terrain(None).unwrap().0).unwrap().heights.grid()
    };
    let mut whole = heights(&editor);
    crate::terrain::generate::erosion::Thermal { steps: 150, ..Default::default() }
        .run(&mut whole, &Default::default())
        .unwrap();
    assert!(whole != heights(&editor));
    run(&mut editor, json!({"op": "erode", "kind": "thermal", "steps": 150}));
    assert!(whole == heights(&editor));
}
