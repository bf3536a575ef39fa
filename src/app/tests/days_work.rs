//! Whole jobs, done in the window from start to end. The third, merging branches, is in `tests/binary/git.rs`.

use glam::{DVec3, dvec2, dvec3, ivec2};
use serde_json::json;

use super::*;
use crate::editor::tests::run;
use crate::grid::Grid;
use crate::tools::camera::Camera;

impl Window {
    fn ground_at(&self, x: f64, z: f64) -> DVec3 {
        dvec3(x, self.terrain().height_at(dvec2(x, z)).unwrap(), z)
    }

    pub(super) fn look_down_on(&mut self, x: f64, z: f64, from_m: f64) {
        let at = self.ground_at(x, z);
        self.app().context.camera = Camera::looking(at + dvec3(0.0, from_m, 0.2 * from_m), at);
        self.settle();
    }

    fn click_ground(&mut self, x: f64, z: f64) {
        self.click_at(self.on_screen(self.ground_at(x, z)));
        self.until(|app| app.context.edits.is_idle());
    }

    fn export_project(&mut self, target: &str, next: &str) {
        self.command("export project");
        self.click("For");
        self.click(target);
        self.click("Export");
        self.until_shown(next);
        self.click("Close");
    }

    /// Plain ground is quick on a software renderer.
    fn with_quick_pictures(mut self) -> Self {
        self.app().context.settings.own.ground_detail = false;
        self.app().context.settings.own.show_scatter = false;
        self
    }
}

#[test]
fn a_recipe_becomes_a_valley_with_a_lake_a_bridge_a_cave_and_a_hamlet_in_godot() {
    let mut window = Window::new().with_quick_pictures();
    window.save_as("valley");
    window.click("World");
    for side in ["Width", "Depth"] {
        window.click(side);
        window.enter("128");
    }
    window.drag_from_browser("Rolling Farmland", window.at(0.0, 0.0));
    window.until(|app| app.context.edits.is_idle());
    window.look_down_on(0.0, 0.0, 130.0);

    (window.app().context.settings.radius, window.app().context.settings.strength) = (14.0, 6.0);
    window.command("sculpt");
    let hollow = window.on_screen(window.ground_at(-35.0, -35.0));
    window.drag(PointerButton::Primary, Modifiers::SHIFT, hollow, hollow);
    window.command("lake");
    window.click_ground(-35.0, -35.0);
    assert!(window.terrain().water_at(dvec2(-35.0, -35.0)).is_some());
    for (tool, points) in [("river", [(-10.0, -50.0), (-10.0, 50.0)]), ("road", [(-45.0, 20.0), (45.0, 20.0)])] {
        window.command(tool);
        points.into_iter().for_each(|(x, z)| window.click_ground(x, z));
        window.key(Modifiers::NONE, Key::Enter);
    }
    assert!(window.terrain().features().iter().any(|it| it.has_bridge()));
    window.app().context.settings.radius = 3.0;
    window.command("hole");
    window.click_ground(40.0, -40.0);
    assert_eq!(window.terrain().is_hole_at(dvec2(40.0, -40.0)), Some(true));

    window.draw_room(window.ground_at(25.0, 0.0));
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-250.0, -190.0), window.at(250.0, 190.0));
    window.key(Modifiers::COMMAND, Key::G);
    window.click("Name");
    window.enter("Hut");
    window.click("Save as Prefab");
    window.look_down_on(25.0, -10.0, 50.0);
    window.drag_from_browser("Hut", window.on_screen(window.ground_at(25.0, -18.0)));
    assert_eq!(window.context().editor.level().entities().filter(|it| it.prefab().is_some()).count(), 2);

    window.click("World");
    window.click("Sun height");
    window.enter("3");
    window.key(Modifiers::COMMAND, Key::S);
    window.export_project("Godot", "Next: open project.godot");
    let scene = std::fs::read_to_string(window.home.path().join("valley-godot/landwright/exported.tscn")).unwrap();
    assert!(scene.contains("Doorway part 3"), "{scene}");
}

#[test]
fn elevation_tiles_become_a_streamed_world_that_is_walked_across_a_border_and_goes_to_unreal() {
    let mut window = Window::new().with_quick_pictures();
    let tiles = window.home.path().join("tiles");
    std::fs::create_dir(&tiles).unwrap();
    for tile in 0..2 {
        let heights = Grid::from_fn(ivec2(321, 65), |at| 100.0 + 0.05 * (320 * tile + at.x) as f32);
        let rows = heights.samples.chunks(321).map(|row| Vec::from_iter(row.iter().map(f32::to_string)).join(" "));
        let header =
            format!("ncols 321\nnrows 65\nxllcenter {}\nyllcenter 5000000\ncellsize 1\n", 400_000 + 320 * tile);
        std::fs::write(tiles.join(format!("part{tile}.asc")), header + &Vec::from_iter(rows).join("\n")).unwrap();
    }
    window.drop_file(&tiles);
    window.until_shown("641");
    window.click("Import");
    window.until(|app| !app.is_modal() && app.context.editor.is_unsaved());
    window.command("store in areas");
    window.save_as("world");
    let mut window = window.restart("world.jarviglevel");
    assert_eq!(window.terrain().all_areas().len(), 2);

    // The border is 512 quads from the west edge.
    let border = window.terrain().layout.position(ivec2(512, 0)).x;
    window.look_down_on(border, 0.0, 40.0);
    window.drag_from_browser("Pine", window.on_screen(window.ground_at(border, 12.0)));
    let walk = json!({"op": "play", "from": [border - 6.0, 0.0], "walk": [1, 0], "seconds": 4});
    let end = run(&mut window.app().context.editor, walk);
    assert!(end["grounded"] == true && (end["position"][0].as_f64().unwrap() - border - 6.0).abs() < 0.1, "{end}");
    window.export_project("Unreal", "build_level.py");
    assert!(window.home.path().join("world-unreal/build_level.py").is_file());
}
