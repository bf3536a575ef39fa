//! Drawing blocks, grouping them, and putting things out of the way.

use glam::{DVec3, dvec3};
use serde_json::json;

use super::*;
use crate::editor::tests::run;
use crate::tools::camera::Camera;

impl Window {
    fn size_of(&self, name: &str) -> DVec3 {
        self.context().editor.level().find(name).unwrap().transform.scale
    }

    /// Three walls and one with a doorway, around 6 m by 4 m, with no number typed.
    pub(super) fn draw_room(&mut self, middle: DVec3) {
        self.app().context.camera = Camera::looking(middle + dvec3(0.5, 14.0, 5.0), middle);
        self.command("box");
        let corners = [(-3.0, 2.0), (-3.0, -2.0), (3.0, -2.0), (3.0, 2.0)].map(|(x, z)| middle + dvec3(x, 0.0, z));
        for &[from, to] in corners.array_windows() {
            self.drag_between(from, to);
        }
        self.command("doorway");
        self.drag_between(corners[3], corners[0]);
        self.key(Modifiers::NONE, Key::Escape);
    }
}

#[test]
fn a_box_is_drawn_on_the_ground_and_on_a_face_and_stretched_by_its_dots() {
    let mut window = Window::new();
    window.app().context.camera = Camera::looking(dvec3(9.0, 11.0, 12.0), DVec3::ZERO);
    window.command("box");
    window.drag_between(dvec3(-2.1, 0.0, -1.1), dvec3(1.9, 0.0, 2.1));
    assert_eq!((window.pose_of("Box").position, window.size_of("Box")), (dvec3(0.0, 1.5, 0.5), dvec3(4.0, 3.0, 3.0)));
    window.drag_between(dvec3(-1.0, 1.0, 2.0), dvec3(1.0, 2.0, 2.0));
    assert_eq!(
        (window.pose_of("Box 2").position, window.size_of("Box 2")),
        (dvec3(0.0, 1.5, 2.5), dvec3(2.0, 1.0, 1.0))
    );

    window.key(Modifiers::NONE, Key::Escape);
    window.select("Box");
    window.drag_between(dvec3(2.0, 1.5, 0.5), dvec3(4.9, 1.5, 0.5));
    assert_eq!((window.pose_of("Box").position, window.size_of("Box")), (dvec3(1.5, 1.5, 0.5), dvec3(7.0, 3.0, 3.0)));
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.size_of("Box").x, 4.0);
}

#[test]
fn a_click_takes_the_group_and_a_double_click_goes_inside() {
    let mut window = Window::dressed();
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-150.0, -150.0), window.at(300.0, 150.0));
    window.key(Modifiers::COMMAND, Key::G);
    window.key(Modifiers::NONE, Key::Escape);
    let sphere = window.on_screen(dvec3(4.0, 0.5, 0.0));
    window.click_at(sphere);
    assert_eq!(window.selected(), ["Group"]);
    window.click_at(sphere);
    assert_eq!(window.selected(), ["Sphere"]);
    window.click_at(window.on_screen(DVec3::Y * 0.5));
    assert_eq!(window.selected(), ["Cube"]);
}

#[test]
fn what_is_hidden_or_locked_is_not_picked_and_comes_back_so_with_the_camera() {
    let mut window = Window::dressed();
    let plain = window.picture();
    window.click("Hide Sphere");
    window.click("Lock Cube");
    assert!(crate::render::tests::differing(&plain, &window.picture()).len() > 500);
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-150.0, -150.0), window.at(300.0, 150.0));
    assert!(window.selected().is_empty());
    window.key(Modifiers::COMMAND, Key::B);
    window.save_as("yard");
    assert_eq!(window.context().editor.history().steps().0.len(), 2);

    window.app().context.camera.eye.x += 5.0;
    let (view, camera) = (window.context().view.clone(), window.context().camera);
    let mut window = window.restart("yard.jarviglevel");
    let restored = &window.context().view;
    assert!(window.context().camera == camera && restored.hidden == view.hidden && restored.locked == view.locked);
    window.click("Views");
    window.click("Go to View 1");
    assert_eq!(window.context().camera.eye.x, camera.eye.x - 5.0);
}

#[test]
fn one_number_goes_to_every_selected_transform() {
    let mut window = Window::dressed();
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-150.0, -150.0), window.at(300.0, 150.0));
    window.click("Position Z");
    window.enter("-3");
    window.click("Uniform scale");
    window.enter("2");
    assert_eq!(
        ["Cube", "Sphere"].map(|name| window.pose_of(name).position.to_array()),
        [[0.0, 0.5, -3.0], [4.0, 0.5, -3.0]]
    );
    assert_eq!(window.size_of("Sphere"), DVec3::splat(2.0));
}

#[test]
fn what_a_click_would_add_shows_under_the_pointer() {
    let mut window = Window::dressed();
    window.command("house");
    window.frame([Event::PointerMoved(window.at(0.0, 0.0))]);
    window.until(|app| app.viewport.counts().prop_draws == 3);
    assert_eq!(window.context().editor.level().entities().len(), 5);
}

#[test]
fn a_new_group_follows_the_ground_and_a_save_leaves_an_undone_prefab_update_undone() {
    let mut window = Window::dressed();
    window.save_as("huts");
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-150.0, -150.0), window.at(300.0, 150.0));
    window.key(Modifiers::COMMAND, Key::G);
    let group = |window: &Window| window.context().editor.level().find("Group").unwrap().clone();
    assert!(group(&window).placement().is_some());
    window.click("Save as Prefab");
    let first = group(&window).prefab().cloned();
    run(&mut window.app().context.editor, json!({"op": "place", "entity": "Cube", "position": [0, 3, 0]}));
    window.select("Group");
    window.command("save as prefab");
    assert!(first.is_some() && group(&window).prefab() != first.as_ref());
    window.key(Modifiers::COMMAND, Key::Z);
    window.key(Modifiers::COMMAND, Key::S);
    assert!(group(&window).prefab() == first.as_ref());
}

#[test]
fn a_wall_and_a_doorway_run_at_any_angle() {
    let mut window = Window::new();
    window.app().context.camera = Camera::looking(dvec3(0.5, 16.0, 6.0), DVec3::ZERO);
    for (name, modifiers, x) in [("Box", Modifiers::SHIFT, -6.0), ("Doorway", Modifiers::NONE, 1.0)] {
        let ends = [dvec3(x, 0.0, 2.0), dvec3(x + 4.0, 0.0, -1.0)];
        window.command(&name.to_lowercase());
        window.drag(PointerButton::Primary, modifiers, window.on_screen(ends[0]), window.on_screen(ends[1]));
        assert_eq!(window.size_of(name), dvec3(5.0, 3.0, 0.25));
        for (end, x) in ends.into_iter().zip([-2.5, 2.5]) {
            assert!(window.pose_of(name).to_outer(dvec3(x, -1.5, -0.125)).distance(end) < 2e-3, "{name}");
        }
    }
}

#[test]
fn a_click_on_the_ground_lets_go_before_it_takes_the_terrain_which_can_be_locked() {
    let mut window = Window::dressed();
    window.select("Cube");
    window.click_at(window.on_screen(dvec3(-4.0, 0.0, -4.0)));
    assert!(window.selected().is_empty());
    window.click_at(window.on_screen(dvec3(3.0, 0.0, -5.0)));
    assert_eq!(window.selected(), ["Terrain"]);
    window.key(Modifiers::NONE, Key::Escape);
    window.click("Lock Terrain");
    window.click_at(window.on_screen(dvec3(-4.0, 0.0, -4.0)));
    assert!(window.selected().is_empty());
}
