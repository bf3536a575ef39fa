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
