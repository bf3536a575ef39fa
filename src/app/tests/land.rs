use super::*;
use crate::editor::settings::Tool;
use crate::render::tests::differing;
use crate::terrain::tests::bits;

#[test]
fn it_starts_in_land_with_sculpt_and_then_draws_nothing_while_idle() {
    let mut window = Window::start(tempfile::tempdir().unwrap(), None);
    window.settle();
    let settings = &window.context().settings;
    assert_eq!(
        (settings.mode, settings.tool, window.terrain().layout.samples().x),
        (Workspace::Land, Tool::Sculpt, 513)
    );
    assert_eq!(
        (window.app().title.clone(), window.app().viewport.counts().chunks > 0),
        ("Untitled - Landwright".into(), true)
    );

    let drawn = window.app().viewport.pictures_drawn();
    (0..20).for_each(|_| window.frame([]));
    assert_eq!(window.app().viewport.pictures_drawn(), drawn);
    assert_eq!(
        window.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay,
        std::time::Duration::MAX
    );
}

#[test]
fn each_brush_changes_the_picture_and_undo_brings_it_back() {
    let mut window = Window::new();
    let away = [Event::PointerGone];
    let mut pictures = vec![window.picture()];
    for key in [Key::Num1, Key::Num2, Key::Num3, Key::Num4] {
        window.key(Modifiers::NONE, key);
        window.stroke();
        window.frame(away.clone());
        pictures.push(window.picture());
    }
    assert_eq!(window.app().title, "Untitled* - Landwright");
    // The words under the picture name the tool.
    let top = |picture: &[[u8; 4]]| picture[..picture.len() * 3 / 4].to_vec();
    while let [.., before, after] = &pictures[..] {
        assert!(differing(&top(before), &top(after)).len() > 20, "step {}", pictures.len());
        window.key(Modifiers::COMMAND, Key::Z);
        assert_eq!(differing(&top(before), &top(&window.picture())), [0; 0]);
        pictures.pop();
    }
    assert_eq!(window.app().title, "Untitled - Landwright");
}

#[test]
fn shift_lowers_escape_cancels_and_losing_focus_ends_the_stroke() {
    let mut window = Window::new();
    let (centre, aside) = (window.at(0.0, 0.0), window.at(90.0, 0.0));
    window.drag(PointerButton::Primary, Modifiers::SHIFT, centre, centre);
    let hollow = bits(window.terrain());
    assert_eq!(window.terrain().height_range(), [-0.35, 0.0]);

    window.frame([left(centre, true), Event::PointerMoved(aside)]);
    assert!(bits(window.terrain()) != hollow);
    window.frame([key_event(Key::Escape, true, Modifiers::NONE), Event::PointerMoved(centre), left(centre, false)]);
    assert!(bits(window.terrain()) == hollow);

    window.frame([left(centre, true), Event::WindowFocused(false), Event::PointerMoved(aside)]);
    (0..40).for_each(|_| window.frame([]));
    // The one dab about fills the hollow. Any more would raise a hill.
    assert!(window.terrain().height_range().iter().all(|height| height.abs() < 0.1));
}

#[test]
fn a_gesture_gives_the_same_ground_at_30_and_at_240_frames_a_second() {
    let grounds = [30_usize, 240].map(|rate| {
        let mut window = Window::new();
        // A hidden picture keeps the 240 frames quick. The brush needs no pixels.
        window.harness.set_size(vec2(800.0, 300.0));
        window.settle();
        window.frame_s = 1.0 / rate as f64;
        // The mouse reports 240 times a second: it moves for 0.2 s, then rests for 0.5 s.
        let places: Vec<_> =
            (0..=48).map(|step| window.at(step as f32 - 24.0, (step as f32 * 0.2).sin() * 9.0)).collect();
        window.frame([Event::PointerMoved(places[0]), left(places[0], true)]);
        places[1..].chunks(240 / rate).for_each(|moves| window.frame(moves.iter().copied().map(Event::PointerMoved)));
        let moved = window.terrain().height_range()[1];
        (1..rate / 2).for_each(|_| window.frame([]));
        window.frame([left(places[48], false)]);
        assert!(window.terrain().height_range()[1] > moved + 0.5);
        bits(window.terrain())
    });
    assert!(grounds[0] == grounds[1]);
}

#[test]
fn snap_puts_a_dab_on_the_minor_grid() {
    let mut window = Window::new();
    window.app().context.settings.minor = 8.0;
    window.key(Modifiers::NONE, Key::X);
    window.click_at(window.at(13.0, 7.0));
    assert_eq!(window.terrain().height_at(glam::DVec2::ZERO), Some(0.35_f32.into()));
}

#[test]
fn the_brush_refuses_outside_land_and_says_so() {
    let mut window = Window::new();
    window.click("Level");
    window.key(Modifiers::NONE, Key::Num2);
    assert_eq!(window.last_log(), "Smooth works only in the Land workspace");
    window.stroke();
    assert!(!window.context().editor.is_unsaved());
}

#[test]
fn the_wheel_sizes_the_brush_on_the_ground_sets_the_speed_off_it_and_dollies_with_alt() {
    let mut window = Window::new();
    let mut turn = |place: Pos2, modifiers| {
        let before = (window.context().settings.clone(), window.context().camera);
        let (unit, phase, source) =
            (egui::MouseWheelUnit::Line, egui::TouchPhase::Move, egui::MouseWheelSource::Unknown);
        window.frame([
            Event::PointerMoved(place),
            Event::MouseWheel { unit, delta: vec2(0.0, 1.0), phase, source, modifiers },
        ]);
        let EditorContext { settings, camera, .. } = window.context();
        [
            settings.radius > before.0.radius,
            settings.own.fly_speed > before.0.own.fly_speed,
            camera.eye.y < before.1.eye.y,
        ]
    };
    let (ground, sky) = (egui::pos2(585.0, 340.0), egui::pos2(230.0, 175.0));
    assert_eq!(turn(ground, Modifiers::NONE), [true, false, false]);
    assert_eq!(turn(sky, Modifiers::NONE), [false, true, false]);
    assert_eq!(turn(ground, Modifiers::ALT), [false, false, true]);
    assert_eq!(turn(ground, Modifiers::CTRL), [false, false, true]);
}

#[test]
fn keys_fly_only_while_looking_and_never_while_typing() {
    let mut window = Window::new();
    let look = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Secondary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let flown = |window: &mut Window, events: Vec<Event>| {
        window.frame(events);
        let from = window.context().camera.eye;
        (0..2).for_each(|_| window.frame([]));
        (window.context().camera.eye.distance(from) * 1e3).round() / 1e3
    };
    let (centre, [w, up]) =
        (window.at(0.0, 0.0), [Key::W, Key::ArrowUp].map(|key| key_event(key, true, Modifiers::NONE)));
    assert_eq!(flown(&mut window, vec![w.clone()]), 0.0);
    assert_eq!(flown(&mut window, vec![look(centre, true)]), 1.0);
    assert_eq!(flown(&mut window, vec![Event::ModifiersChanged(Modifiers::SHIFT)]), 4.0);
    assert_eq!(flown(&mut window, vec![Event::WindowFocused(false), look(centre, false)]), 0.0);
    window.click("Radius");
    assert_eq!(flown(&mut window, vec![w, up, key_event(Key::F, true, Modifiers::NONE)]), 0.0);
}

#[test]
fn orbit_and_pan_have_bindings_with_no_alt_and_no_middle_button() {
    let mut window = Window::new();
    let (start, from, to) = (window.context().camera, window.at(0.0, 0.0), window.at(50.0, 20.0));
    for (button, modifiers, key) in
        [(PointerButton::Primary, Modifiers::ALT, Key::C), (PointerButton::Middle, Modifiers::NONE, Key::Space)]
    {
        window.drag(button, modifiers, from, to);
        let usual = std::mem::replace(&mut window.app().context.camera, start);
        window.frame([key_event(key, true, Modifiers::NONE)]);
        window.drag(PointerButton::Primary, Modifiers::NONE, from, to);
        window.frame([key_event(key, false, Modifiers::NONE)]);
        assert!(usual != start && usual == std::mem::replace(&mut window.app().context.camera, start));
    }
    assert!(!window.context().editor.is_unsaved());
}

#[test]
fn the_inspector_edits_a_stored_field_as_one_step() {
    let mut window = Window::new();
    window.click("World");
    window.click("Height max");
    window.enter("12,5");
    assert_eq!((window.terrain().limits[1], window.context().editor.undo_label()), (12.5, Some("Edit Terrain")));
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.terrain().limits[1], window.context().editor.undo_label()), (256.0, None));
}

#[test]
fn create_terrain_explains_a_misfit_and_builds_its_chunks_at_once() {
    let mut window = Window::new();
    window.click("Create Terrain…");
    window.click("Width");
    window.enter("100");
    window.harness.get_by_label_contains("try a chunk of 4 m");
    window.click("Width");
    window.enter("64");
    assert_eq!(window.context().editor.level().terrains().len(), 2);
}

#[test]
fn the_manual_lists_every_shortcut() {
    let manual = include_str!("../../../docs/controls.md");
    for spec in actions::Action::with_shortcuts().iter().map(actions::Action::spec) {
        assert!(!spec.shortcuts.is_empty() && manual.contains(spec.label.trim_end_matches('…')), "{}", spec.label);
    }
    let mut window = Window::new();
    window.key(Modifiers::NONE, Key::F1);
    window.harness.get_by_label("Ctrl+Shift+Z, Ctrl+Y");
}

#[test]
fn a_stroke_that_is_clamped_says_so_once() {
    let mut window = Window::new();
    let limit =
        serde_json::json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": {"height_max": 0.01}});
    crate::editor::tests::run(&mut window.app().context.editor, limit);
    window.stroke();
    window.settle();
    assert!(window.last_log().starts_with("heights were clamped"), "{}", window.last_log());
    assert_eq!(window.terrain().height_range()[1], 0.01);
}
