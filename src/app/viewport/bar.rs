//! The buttons in the viewport's corner: what is shown, the grid, the overlays and the views.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{PopupCloseBehavior, Rect, Ui, vec2};

use crate::app::actions::{Action, Switch};
use crate::app::context::EditorContext;
use crate::app::controls::{checkbox, text_button};
use crate::app::theme;
use crate::app::widgets::{hint, number_row, text_field};
use crate::editor::settings::Workspace;
use crate::level::Role;
use crate::scene::Tag;

/// A button whose list stays open while things in it are changed.
fn menu(ui: &mut Ui, title: &str, help: &str, body: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .style(egui::style::StyleModifier::default());
    MenuButton::new(title).config(config).ui(ui, body).0.on_hover_text(help);
}

fn ticks(ui: &mut Ui, context: &EditorContext, switches: &[Switch]) {
    switches.iter().for_each(|&switch| checkbox(ui, context, switch));
}

fn grid(ui: &mut Ui, context: &mut EditorContext) {
    ticks(ui, context, &[Switch::Overlay, Switch::WorldUnits, Switch::Snap, Switch::Contours]);
    let settings = &mut context.settings;
    number_row(ui, "Minor spacing", "Between the thin lines. Snap uses it.", &mut settings.minor, 0.01..=1e4, " m");
    number_row(ui, "Major spacing", "Between the strong lines.", &mut settings.major, 0.01..=1e5, " m");
    number_row(
        ui,
        "Contour every",
        "The height between two contour lines.",
        &mut settings.own.contour_m,
        0.01..=1e4,
        " m",
    );
}

fn views(ui: &mut Ui, context: &mut EditorContext) {
    ui.set_width(230.0);
    let mut removed = None;
    for (index, bookmark) in context.view.bookmarks.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                if ui.button("Go").accessible_name(format!("Go to {}", bookmark.name)).clicked() {
                    context.camera = bookmark.camera;
                    ui.close();
                }
                if ui
                    .button("×")
                    .accessible_name(format!("Remove {}", bookmark.name))
                    .on_hover_text("Removes this bookmark.")
                    .clicked()
                {
                    removed = Some(index);
                }
                if let Some(name) = text_field(ui, "Bookmark name", &bookmark.name) {
                    bookmark.name = name;
                }
            });
        });
    }
    removed.map(|index| context.view.bookmarks.remove(index));
    text_button(ui, context, Action::AddBookmark, 0.0);
    let scene = context.editor.scene();
    let cameras = Vec::from_iter(scene.tagged(Tag::Meshless).filter(|it| it.entity.role == Role::Camera).take(20));
    if !cameras.is_empty() {
        hint(ui, "Look through");
    }
    for camera in cameras {
        if ui.button(&camera.entity.name).accessible_name(format!("Look through {}", camera.entity.name)).clicked() {
            context.request(Action::LookThrough(Some(camera.entity.id)));
            ui.close();
        }
    }
}

/// Says what is out of sight, and brings it back on a click.
fn notices(ui: &mut Ui, context: &EditorContext) {
    let mut notice = |words: &str, help: &str, action| {
        if ui.button(egui::RichText::new(words).color(theme::WARNING)).on_hover_text(help).clicked() {
            context.request(action);
        }
    };
    let has_props = || context.editor.level().entities().any(|it| it.role == Role::Prop);
    if context.settings.mode == Workspace::Land && !context.filter().props && has_props() {
        notice(
            "Props are hidden",
            "Land hides meshes and blocks at first. A click shows them.",
            Action::Toggle(Switch::Props),
        );
    }
    if !context.view.hidden.is_empty() {
        let words = if context.view.hidden.all_but.is_empty() { "Some things are hidden" } else { "Isolated" };
        notice(words, "A click shows everything.", Action::ShowAll);
    }
}

/// Returns the bottom of the buttons.
pub(super) fn show(ctx: &egui::Context, context: &mut EditorContext, viewport: Rect) -> f32 {
    let area = egui::Area::new(egui::Id::unique("viewport bar")).order(egui::Order::Middle).fade_in(false);
    let shown = area.fixed_pos(viewport.min + vec2(8.0, 8.0)).constrain_to(viewport).show(ctx, |ui| {
        ui.set_max_width((viewport.width() - 100.0).max(120.0));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            let in_land = context.settings.mode == Workspace::Land;
            menu(ui, "Show", "What the view shows.", |ui| {
                ticks(ui, context, if in_land { &Switch::VISIBILITY } else { &[] });
                ticks(ui, context, &[Switch::GroundDetail, Switch::GroundCover, Switch::Wind]);
            });
            if in_land {
                menu(ui, "Grid", "The grid, snapping and contour lines.", |ui| grid(ui, context));
                menu(ui, "Overlays", "Debug overlays on the ground.", |ui| ticks(ui, context, &Switch::DEBUG));
            }
            menu(ui, "Views", "Bookmarks, and the level's cameras.", |ui| views(ui, context));
            notices(ui, context);
        });
    });
    shown.response.rect.bottom()
}
