use glam::ivec2;

use super::*;
use crate::grid::Grid;
use crate::storage::tests::transfer::png;

impl Window {
    pub(super) fn until_shown(&mut self, words: &str) {
        self.wait_for(words, |window| window.harness.query_all_by_label_contains(words).next().is_some());
    }
}

#[test]
fn a_dropped_heightmap_is_previewed_imported_cropped_exported_and_undone() {
    let mut window = Window::new();
    let (file, size) = (window.home.path().join("ramp.png"), ivec2(86, 40));
    std::fs::write(
        &file,
        png(size, png::ColorType::Grayscale, png::BitDepth::Eight, &Grid::from_fn(size, |at| at.x as u8 * 3).samples),
    )
    .unwrap();
    window.drop_file(&file);
    window.until_shown("86 x 40 samples 1 m apart, 85 m x 39 m, heights 0 m to 256 m");
    assert!(!window.context().editor.is_unsaved());
    window.click("Range");
    window.click("Range 2");
    window.frame([Event::Text("51".into())]);
    window.until_shown("heights 0 m to 51 m");
    window.click("Import");
    assert_eq!((window.terrain().height_range(), window.context().editor.level().terrains().len()), ([0.0, 51.0], 1));

    window.app().context.request(actions::Action::Reshape);
    window.settle();
    window.click("East X");
    window.enter("-44");
    assert_eq!(window.terrain().height_range(), [0.0, 12.0]);

    window.key(Modifiers::COMMAND, Key::E);
    window.click("Choose file…");
    window.enter("out");
    window.until_shown("21 x 40 samples over");
    window.click("Close");
    assert_eq!(image::image_dimensions(window.home.path().join("out.png")).unwrap(), (21, 40));
    // Masks leave out.png alone, and would replace only each other.
    for outcome in ["Export more", "out_0_grass.png already exists"] {
        window.key(Modifiers::COMMAND, Key::E);
        ["Content", "A mask for each class", "Choose file…"].into_iter().for_each(|label| window.click(label));
        window.enter("out");
        window.until_shown(outcome);
        window.click(if outcome == "Export more" { "Close" } else { "Replace" });
    }
    window.until_shown("Export more");
    window.click("Close");
    (0..2).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    assert!(!window.context().editor.is_unsaved());
}

#[test]
fn a_dropped_folder_of_tiles_or_one_of_them_makes_one_terrain() {
    for dropped in ["tiles", "tiles/land_x1_y0.png"] {
        let mut window = Window::new();
        std::fs::create_dir(window.home.path().join("tiles")).unwrap();
        for column in 0..2 {
            let codes = Grid::from_fn(ivec2(33, 33), |at| (((column * 32 + at.x) * 100) as u16).to_be_bytes());
            let tile = png(codes.size, png::ColorType::Grayscale, png::BitDepth::Sixteen, codes.samples.as_flattened());
            std::fs::write(window.home.path().join(format!("tiles/land_x{column}_y0.png")), tile).unwrap();
        }
        window.drop_file(&window.home.path().join(dropped));
        window.until_shown("2 tiles as 65 x 33 samples");
        window.click("Import");
        assert_eq!(window.terrain().height_range().map(f32::round), [0.0, 25.0]);
    }
}

#[test]
fn a_dropped_folder_of_models_comes_in_at_likely_sizes_which_can_be_changed_later() {
    let mut window = Window::new();
    let pack = window.home.path().join("pack");
    std::fs::create_dir_all(pack.join("FBX")).unwrap();
    for (name, height) in [("fern.obj", 1), ("tree.obj", 741)] {
        std::fs::write(pack.join(name), format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")).unwrap();
    }
    std::fs::write(pack.join("FBX/tree.fbx"), "").unwrap();
    let heights = |window: &mut Window| {
        let models = crate::editor::tests::run(&mut window.app().context.editor, serde_json::json!({"op": "models"}));
        let height = |model: &serde_json::Value| (model["max"][1].as_f64().unwrap() * 100.0).round() / 100.0;
        Vec::from_iter(models["models"].as_array().unwrap().iter().map(height))
    };
    for (button, expected) in [("Cancel", vec![]), ("Import", vec![1.0, 7.41])] {
        window.drop_file(&pack);
        window.until_shown("tree: 7.41 m tall, from centimetres");
        window.click(button);
        window.settle();
        assert_eq!(heights(&mut window), expected);
    }
    window.click("Settings of tree");
    window.until_shown("likely in centimetres");
    window.click("Unit: in");
    window.click("Apply");
    window.settle();
    assert_eq!(heights(&mut window), [1.0, 18.82]);
    // An undo does not take back the unit that it was imported with.
    for _ in 0..2 {
        window.key(Modifiers::COMMAND, Key::Z);
        assert_eq!(heights(&mut window), [1.0, 7.41]);
    }
}

#[test]
fn tiles_and_models_in_one_folder_and_a_later_drop_all_get_their_dialogs() {
    let mut window = Window::new();
    let both = window.home.path().join("both");
    std::fs::create_dir_all(both.join("ground")).unwrap();
    std::fs::write(both.join("ground/hill.asc"), "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 9\n1 2\n3 4\n")
        .unwrap();
    let later = window.home.path().join("later.obj");
    // The second lies along Z from its origin.
    std::fs::write(both.join("fern.obj"), "v 0 0 0\nv 1 0 0\nv 0 3 0\nf 1 2 3\n").unwrap();
    std::fs::write(&later, "v 0 -1 0\nv 1 1 0\nv 0 0 5\nf 1 2 3\n").unwrap();
    window.drop_file(&both);
    window.drop_file(&later);
    for shown in ["2 x 2 samples", "3 m tall", "5 m tall"] {
        window.until_shown(shown);
        window.click("Import");
    }
    assert_eq!((window.terrain().height_range(), window.context().editor.assets.imported().len()), ([1.0, 4.0], 2));
}

#[test]
fn a_project_is_exported_from_its_dialog_and_then_on_each_save() {
    let home = tempfile::tempdir().unwrap();
    let (level, manifest) = (home.path().join("a.jarviglevel"), home.path().join("a-godot/.landwright-export.json"));
    let mut document = crate::Document::new("a").unwrap();
    document.apply(r#"{"op": "add_terrain", "size": [64, 64]}"#).unwrap();
    document.apply(r#"{"op": "set_class", "class": 0, "finish": "plain"}"#).unwrap();
    std::fs::create_dir(home.path().join("Saved")).unwrap();
    document.save(&level).unwrap();
    let mut window = Window::start(home, Some("a.jarviglevel"));
    window.app().context.request(actions::Action::ExportProject);
    window.settle();
    window.click("On each save");
    window.click("Export");
    window.until_shown("Next: open project.godot");
    window.click("Close");
    let first = std::fs::read(&manifest).unwrap();

    window.stroke();
    window.key(Modifiers::COMMAND, Key::S);
    window.wait_for("the export", |window| window.last_log().starts_with("Exported for Godot"));
    assert_ne!(std::fs::read(&manifest).unwrap(), first);
    let remembered = window.context().settings.export_of(window.context().editor.level()).unwrap();
    assert!(remembered.on_save && remembered.folder.ends_with("a-godot"));
}
