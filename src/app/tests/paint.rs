//! Soft paint, the shelf, texture sets and holes in the window.

use glam::DVec2;

use super::*;
use crate::storage::texture_sets::tests::write_set;

impl Window {
    fn share(&self, class: u8, x: f64, z: f64) -> f32 {
        self.terrain().mix_at(DVec2::new(x, z)).unwrap().share(class)
    }
}

#[test]
fn paint_is_soft_until_told_otherwise_and_picks_from_the_ground() {
    let mut window = Window::new();
    window.key(Modifiers::NONE, Key::Num4);
    window.click("3 sand");
    let centre = window.on_ground(0.0, 0.0);
    window.click_at(centre);
    assert!((0.2..0.5).contains(&window.share(3, 0.0, 0.0)));
    window.click("Edge: Hard");
    window.click_at(centre);
    assert_eq!(window.share(3, 2.0, 0.0), 1.0);

    window.click("1 dirt");
    window.drag(PointerButton::Primary, Modifiers::COMMAND, centre, centre);
    assert_eq!((window.context().settings.own.paint_class, window.share(3, 0.0, 0.0)), (3, 1.0));
}

#[test]
fn a_pens_pressure_drives_the_brush() {
    let [light, heavy] = [0.25, 1.0].map(|force| {
        let mut window = Window::new();
        let pos = window.on_ground(0.0, 0.0);
        let touch = |phase| Event::Touch {
            device_id: egui::TouchDeviceId(0),
            id: egui::TouchId(0),
            phase,
            pos,
            force: Some(force),
        };
        window.frame([touch(egui::TouchPhase::Start), Event::PointerMoved(pos), left(pos, true)]);
        window.frame([touch(egui::TouchPhase::End), left(pos, false)]);
        window.terrain().height_range()[1]
    });
    assert!(light > 0.0 && (heavy / light - 4.0).abs() < 0.01, "{light} and {heavy}");
}

#[test]
fn a_dropped_set_is_shown_given_to_a_class_painted_with_and_undone() {
    let mut window = Window::new();
    let red = |window: &mut Window| window.picture().iter().filter(|it| it[0] / 2 > it[1]).count();
    // The X of the axes is red too.
    let at_first = red(&mut window);
    let folder = write_set(window.home.path());
    window.drop_file(&folder);
    window.until_shown("NormalDX.png");
    assert!(!window.context().editor.is_unsaved());
    window.click("Use it");
    assert_eq!(window.context().settings.own.paint_class, 8);
    window.click("Edge: Hard");
    window.stroke();
    assert!(red(&mut window) > at_first + 1000);
    window.click("Remove the colour map");
    assert_eq!(window.context().editor.undo_label(), Some("Edit Palette"));
    (0..2).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    assert!(red(&mut window) < at_first + 100);
}

#[test]
fn a_dropped_splat_map_is_imported_by_its_dialog() {
    let mut window = Window::new();
    let file = window.home.path().join("Splatmap 0.png");
    image::RgbImage::from_fn(9, 9, |x, _| {
        image::Rgb([255 * u8::from(x < 4), 255 * u8::from(x > 4), 255 * u8::from(x == 4)])
    })
    .save(&file)
    .unwrap();
    window.drop_file(&file);
    window.until_shown("Blue");
    window.click("Paint it");
    assert_eq!([window.share(0, -20.0, 0.0), window.share(1, 20.0, 0.0), window.share(2, 4.0, 0.0)], [1.0, 1.0, 0.5]);
}

#[test]
fn the_hole_brush_closes_what_it_opened() {
    let mut window = Window::new();
    window.key(Modifiers::NONE, Key::O);
    let centre = window.on_ground(0.0, 0.0);
    window.click_at(centre);
    assert_eq!(window.terrain().is_hole_at(DVec2::ZERO), Some(true));
    window.drag(PointerButton::Primary, Modifiers::SHIFT, centre, centre);
    assert_eq!(window.terrain().is_hole_at(DVec2::ZERO), Some(false));
}
