use glam::{DVec3, dvec2, dvec3};
use serde_json::json;

use super::*;
use crate::editor::tests::{bytes, run};
use crate::space::Pose;
use crate::tools::camera::Camera;

impl Window {
    /// In Level, close to a cube at the origin and a sphere to its east.
    pub(super) fn dressed() -> Self {
        let mut window = Self::new();
        let context = &mut window.app().context;
        for (mesh, x) in [("cube", 0), ("sphere", 4)] {
            run(&mut context.editor, json!({"op": "spawn", "mesh": mesh, "at": [x, 0], "stand": true}));
        }
        context.camera = Camera::looking(dvec3(3.0, 7.0, 9.0), DVec3::ZERO);
        window.key(Modifiers::COMMAND, Key::Num2);
        window
    }

    pub(super) fn on_screen(&self, point: DVec3) -> Pos2 {
        let rect = self.harness.state().viewport.rect;
        let inside = self.context().camera.project(point, dvec2(rect.width().into(), rect.height().into())).unwrap();
        rect.min + vec2(inside.x as f32, inside.y as f32)
    }

    pub(super) fn pose_of(&self, name: &str) -> Pose {
        let level = self.context().editor.level();
        level.pose(level.find(name).unwrap())
    }

    pub(super) fn selected(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.context().selected().map(|entity| entity.name.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// The length of a gizmo's handle at a point, in metres.
    fn handle_m(&self, at: DVec3) -> f64 {
        self.context().camera.view_height_at(at) / f64::from(self.harness.state().viewport.rect.height()) * 86.0
    }

    pub(super) fn drag_between(&mut self, from: DVec3, to: DVec3) {
        self.drag(PointerButton::Primary, Modifiers::NONE, self.on_screen(from), self.on_screen(to));
    }
}

#[test]
fn a_click_and_a_box_select_and_the_picture_shows_it() {
    let mut window = Window::dressed();
    let plain = window.picture();
    window.click_at(window.on_screen(dvec3(4.0, 0.5, 0.0)));
    assert_eq!(window.selected(), ["Sphere"]);
    assert!(crate::render::tests::differing(&plain, &window.picture()).len() > 500);
    window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-150.0, -150.0), window.at(300.0, 150.0));
    assert_eq!(window.selected(), ["Cube", "Sphere"]);
    window.key(Modifiers::NONE, Key::Delete);
    assert_eq!((window.context().editor.level().entities().len(), window.selected().len()), (3, 0));
}

#[test]
fn the_gizmos_move_turn_and_scale_with_snapping_one_step_a_drag() {
    let mut window = Window::dressed();
    let before = bytes(window.context().editor.level());
    window.select("Cube");
    window.key(Modifiers::NONE, Key::X);
    let (centre, moved) = (DVec3::Y * 0.5, dvec3(-2.0, 0.5, 0.0));
    let grip = centre + DVec3::X * window.handle_m(centre) * 0.8;
    window.drag_between(grip, grip - DVec3::X * 2.1);
    assert_eq!(window.pose_of("Cube").position, moved);

    window.key(Modifiers::NONE, Key::R);
    let arm = DVec3::Y * window.handle_m(moved) * 0.7;
    window.drag_between(moved + arm, moved + arm * 2.02);
    assert_eq!(window.context().selected().next().unwrap().transform.scale, dvec3(1.0, 2.0, 1.0));

    window.key(Modifiers::NONE, Key::E);
    let spoke =
        |degrees: f64| moved + glam::DQuat::from_rotation_y(degrees.to_radians()) * DVec3::Z * window.handle_m(moved);
    window.drag_between(spoke(40.0), spoke(72.0));
    assert!(window.pose_of("Cube").rotation.abs_diff_eq(glam::DQuat::from_rotation_y(30_f64.to_radians()), 1e-9));

    (0..3).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    assert!(bytes(window.context().editor.level()) == before);
}

#[test]
fn the_outliner_renames_regroups_by_drag_and_searches() {
    let mut window = Window::dressed();
    window.select("Sphere");
    window.key(Modifiers::NONE, Key::F2);
    window.enter("Ball");
    let [from, to] = ["Ball", "Cube"].map(|name| window.harness.get_all_by_label(name).last().unwrap().rect().center());
    for event in [
        Event::PointerMoved(from),
        left(from, true),
        Event::PointerMoved(to - vec2(9.0, 0.0)),
        Event::PointerMoved(to),
        left(to, false),
    ] {
        window.frame([event]);
    }
    let level = window.context().editor.level();
    assert_eq!(level.find("Ball").unwrap().parent, Some(level.find("Cube").unwrap().id));

    window.click("Search");
    window.enter("BAL");
    assert!(window.harness.query_by_label("Sun").is_none() && window.harness.query_by_label("Ball").is_some());
}

#[test]
fn things_are_added_and_pasted_where_the_pointer_is() {
    let mut window = Window::dressed();
    window.click("Point Light");
    window.click_at(window.on_screen(dvec3(-3.0, 0.0, 2.0)));
    assert!(window.pose_of("Point Light").position.distance(dvec3(-3.0, 2.0, 2.0)) < 0.002);

    let place = window.on_screen(dvec3(1.0, 0.0, 4.0));
    window.drag(PointerButton::Secondary, Modifiers::NONE, place, place);
    window.click("Player Start");
    assert!(window.pose_of("Player Start").position.distance(dvec3(1.0, 0.0, 4.0)) < 0.002);

    window.click_at(window.on_screen(DVec3::Y * 0.5));
    window.frame([Event::Copy]);
    let [egui::OutputCommand::CopyText(copied)] = &window.harness.output().platform_output.commands.clone()[..] else {
        panic!("no copy")
    };
    window.frame([Event::PointerMoved(window.on_screen(dvec3(-4.0, 0.0, -2.0))), Event::Paste(copied.clone())]);
    assert!(window.pose_of("Cube 2").position.distance(dvec3(-4.0, 0.5, -2.0)) < 0.002);
}

#[test]
fn a_dropped_model_is_placed_saved_and_found_again() {
    let (mut window, source) = (Window::dressed(), tempfile::tempdir().unwrap());
    window.drop_file(&crate::storage::tests::models::write_sign(source.path()));
    window.until_shown("2 triangles");
    window.click("Import");
    window.until(|app| matches!(app.context.tool(), ToolKind::Place(_)));
    window.click_at(window.at(-90.0, 40.0));
    window.save_as("signs");
    drop(source);
    let mut window = window.restart("signs.jarviglevel");
    let sign = |window: &Window| window.context().scene().instances().last().unwrap().body.clone().unwrap();
    assert_eq!((sign(&window).stand_in, sign(&window).model.triangle_count()), (false, 2));

    let model = std::sync::Arc::downgrade(&sign(&window).model);
    crate::editor::tests::run(&mut window.app().context.editor, serde_json::json!({"op": "delete", "entity": "sign"}));
    window.settle();
    assert_eq!(model.strong_count(), 0);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(sign(&window).model.triangle_count(), 2);
}

#[test]
fn an_elbow_is_bent_to_its_limit_by_gizmo_and_by_number() {
    let mut window = Window::new();
    window.key(Modifiers::COMMAND, Key::Num3);
    window.click("Add Character");
    let elbow = window.pose_of("Elbow.L");
    window.app().context.camera = Camera::looking(elbow.to_outer(DVec3::NEG_X * 2.0), elbow.position);
    window.click_at(window.on_screen(window.pose_of("Forearm.L").position));
    assert_eq!(window.selected(), ["Elbow.L"]);
    let degrees =
        |window: &Window| window.pose_of("Elbow.L").rotation.angle_between(elbow.rotation).to_degrees().round();

    let ring: Vec<_> = (0..8)
        .map(|step| {
            glam::DQuat::from_rotation_x(f64::from(step) * 0.6) * DVec3::NEG_Y * window.handle_m(elbow.position)
        })
        .collect();
    let ring: Vec<_> = ring.into_iter().map(|spoke| window.on_screen(elbow.to_outer(spoke))).collect();
    window.frame([Event::PointerMoved(ring[0]), left(ring[0], true)]);
    ring.iter().for_each(|&place| window.frame([Event::PointerMoved(place)]));
    window.frame([left(ring[7], false)]);
    assert_eq!(degrees(&window), 145.0);
    assert!(window.pose_of("Hand.L").position.y > elbow.position.y + 0.2);

    window.click("Angle");
    window.enter("30");
    assert_eq!(degrees(&window), 30.0);
}

#[test]
fn play_walks_refuses_the_brush_and_leaves_everything_as_it_was() {
    let mut window = Window::new();
    let (before, camera, pictured) =
        (window.context().editor.level().clone(), window.context().camera, window.picture());
    window.key(Modifiers::NONE, Key::F5);
    window.frame([key_event(Key::W, true, Modifiers::NONE)]);
    (0..30).for_each(|_| window.frame([]));
    assert!((window.app().viewport.player().unwrap().feet.length() - 1.5).abs() < 0.03);
    window.stroke();
    assert!(window.last_log().starts_with("The brush does not work in Play"));

    window.key(Modifiers::NONE, Key::Escape);
    assert!(window.context().editor.level().is_clone_of(&before) && window.context().editor.undo_label().is_none());
    window.time += 60.0;
    window.frame([Event::PointerGone]);
    assert!(window.context().camera == camera && window.picture() == pictured);
}
