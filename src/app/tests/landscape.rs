use glam::{DVec2, DVec3};
use serde_json::json;

use super::*;
use crate::editor::tests::run;
use crate::terrain::tests::bits;

impl Window {
    pub(super) fn features(&self) -> &[crate::terrain::stack::features::Feature] {
        &self.context().ground().unwrap().1.features
    }

    /// Where a place in the scene shows in the window.
    pub(super) fn showing(&self, point: DVec3) -> Pos2 {
        let rect = self.harness.state().viewport.rect;
        let pixel =
            self.context().camera.project(point, DVec2::new(rect.width().into(), rect.height().into())).unwrap();
        rect.min + vec2(pixel.x as f32, pixel.y as f32)
    }

    pub(super) fn preview(&mut self) {
        self.until(|app| app.context.edits.is_idle() && app.context.editor.has_gesture());
    }

    pub(super) fn hill(&mut self) {
        let stamp = json!({"op": "stroke", "tool": "stamp", "points": [[0, 0]], "radius": 28, "height": 12});
        run(&mut self.app().context.editor, stamp);
        self.settle();
    }
}

#[test]
fn a_road_is_drawn_by_clicks_and_the_ground_follows_its_dragged_point() {
    let mut window = Window::new();
    window.hill();
    let plain = bits(window.terrain());
    window.click("Road");
    for x in [-24.0, 0.0, 24.0] {
        window.click_at(window.showing(DVec3::new(x, 0.0, 27.0)));
    }
    window.key(Modifiers::NONE, Key::Enter);
    assert_eq!((window.features()[0].points.len(), window.context().tool()), (3, ToolKind::Select));

    let (from, target) = (window.showing(window.features()[0].points[1]), DVec2::new(0.0, 10.0));
    let to = window.showing(DVec3::new(target.x, window.terrain().height_at(target).unwrap(), target.y));
    window.frame([Event::PointerMoved(from), left(from, true), Event::PointerMoved(to)]);
    assert_eq!(window.terrain().class_at(target), Some(5));
    window.frame([left(to, false)]);
    assert_eq!(
        (window.terrain().class_at(DVec2::new(0.0, 27.0)), window.context().editor.undo_label()),
        (Some(0), Some("Edit Feature"))
    );

    window.key(Modifiers::NONE, Key::Delete);
    assert_eq!(window.features()[0].points.len(), 2);
    window.click("Road 1 is on");
    assert!(bits(window.terrain()) == plain);
    window.click("Delete Feature");
    assert!(window.terrain().stack.is_none());
}

#[test]
fn work_is_previewed_until_it_is_applied_as_one_step_or_given_up() {
    let mut window = Window::new();
    for (action, step) in
        [("Generate…", "Add Landform"), ("Erosion…", "Add Erosion"), ("Auto-Paint…", "Add Paint Rules")]
    {
        let before = window.context().editor.level().clone();
        for give_up in [Key::Escape, Key::Num1] {
            window.click(action);
            window.preview();
            assert!(bits(window.terrain()) != bits(before.find_terrain(None).unwrap().2), "{action}");
            window.key(Modifiers::NONE, give_up);
            assert!(window.context().editor.level().is_clone_of(&before) && !window.context().is_previewing());
        }
        window.click(action);
        window.click("Apply");
        window.until(|app| !app.context.is_previewing() && app.context.editor.level().is_derived());
        assert_eq!(window.context().editor.history().undo_label(), Some(step));
    }
}

#[test]
fn the_ruler_reads_the_ground_and_set_height_picks_from_it() {
    let mut window = Window::new();
    window.hill();
    let (top, foot) = (window.showing(DVec3::Y * 12.0), window.showing(DVec3::new(20.0, 0.0, 28.0)));
    window.key(Modifiers::NONE, Key::U);
    window.drag(PointerButton::Primary, Modifiers::NONE, foot, top);
    let App { viewport, context, .. } = window.app();
    let tool: &dyn std::any::Any = viewport.tools.active(context);
    let [from, to] = tool.downcast_ref::<crate::app::tools::ruler::Ruler>().unwrap().ends.get().unwrap();
    assert!((to - from).distance(DVec3::new(-20.0, 12.0, -28.0)) < 0.2, "{from} {to}");

    window.key(Modifiers::NONE, Key::Num5);
    window.drag(PointerButton::Primary, Modifiers::COMMAND, top, top);
    assert_eq!(window.context().editor.undo_label(), Some("Stamp"));
    window.click_at(foot);
    assert!((window.terrain().height_at(DVec2::new(20.0, 28.0)).unwrap() - 12.0).abs() < 0.1);
}

#[test]
fn each_further_brush_is_one_step_under_its_own_name() {
    let mut window = Window::new();
    window.hill();
    for (key, name) in
        [(Key::Num6, "Ramp"), (Key::Num7, "Terrace"), (Key::Num8, "Noise"), (Key::Num9, "Stamp"), (Key::Num0, "Erode")]
    {
        let before = bits(window.terrain());
        window.key(Modifiers::NONE, key);
        window.stroke();
        assert_eq!(window.context().editor.history().undo_label(), Some(name));
        window.key(Modifiers::COMMAND, Key::Z);
        assert!(bits(window.terrain()) == before, "{name}");
    }
}

#[test]
fn the_sample_is_offered_on_the_first_start_and_opens() {
    let mut window = Window::start(tempfile::tempdir().unwrap(), None);
    window.settle();
    window.click("Open Sample");
    window.until(|app| app.context.ground().unwrap().2.stack.is_some());
    let kinds: Vec<_> = window.features().iter().map(|feature| feature.kind.name()).collect();
    assert!(["Landform", "Erosion", "Biome", "Road", "River"].iter().all(|kind| kinds.contains(kind)));
    assert!(!window.context().editor.is_unsaved() && !window.app().shows_start);
}

#[test]
fn a_slow_edit_leaves_the_window_drawing_and_can_be_cancelled() {
    let mut window = Window::new();
    window.hill();
    let before = window.context().editor.level().clone();
    let slow = json!({"op": "erode", "kind": "thermal", "steps": 10_000, "talus": 0});
    window.app().context.edits.patience = std::time::Duration::ZERO;
    window.app().context.run(crate::editor::tests::edit(json!({"op": "resample", "spacing": 0.25})));
    window.app().context.run(crate::editor::tests::edit(slow));
    window.until_shown("Erode…");

    window.click("Cancel");
    assert_eq!(window.last_log(), "Erode was cancelled");
    assert_eq!(window.context().editor.undo_label(), Some("Resample"));
    window.key(Modifiers::COMMAND, Key::Z);
    assert!(window.context().editor.level().is_clone_of(&before));
}
