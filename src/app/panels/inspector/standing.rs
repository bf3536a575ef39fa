//! The sections for how an entity follows the ground, and for a decal.

use egui::Ui;

use crate::app::actions::{Action, PictureUse};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::{choice_row, choices};
use crate::app::widgets::{hint, number_row, rounded, row, section, slider_row};
use crate::editor::ops::arguments::{Colour, Several};
use crate::editor::ops::decals::SetDecal;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::following::{SetPlacement, refusal};
use crate::level::Entity;
use crate::level::placement::{InWater, Placer};

const PLACERS: [(Option<Placer>, &str, &str); 6] = [
    (None, "Free", "It stays where it is when the ground changes."),
    (Some(Placer::Surface), "Surface", "At the height of the ground under its origin."),
    (Some(Placer::Incline), "Incline", "Tilted to the slope under its origin."),
    (Some(Placer::Base), "Base", "At the lowest point of its outline, so that no corner hangs in the air."),
    (Some(Placer::Line), "Line", "Pitched along its length, as a wall or a log."),
    (Some(Placer::Plane), "Plane", "Tilted to fit the ground under its outline."),
];

/// A change goes to all that is selected and can take it.
pub(super) fn placement(ui: &mut Ui, context: &EditorContext, entity: &Entity) {
    let level = context.editor.level();
    if level.terrains().is_empty() || refusal(level, entity).is_some() {
        return;
    }
    let stored = entity.placement().copied();
    let able = context.selected().filter(|it| refusal(level, it).is_none());
    let unchanged = SetPlacement { entity: Several::of(able.map(|it| &it.id)), kind: None, offset: None, water: None };
    section(ui, "On the ground", true, |ui| {
        let mut kind = stored.map(|placement| placement.kind);
        choice_row(ui, "Placer", "How it follows the ground.", &mut kind, &PLACERS.map(|(kind, name, _)| (kind, name)));
        PLACERS.iter().filter(|(listed, ..)| *listed == kind).for_each(|(.., help)| hint(ui, help));
        if kind != stored.map(|placement| placement.kind) {
            context.request_edit(Edit::SetPlacement(SetPlacement { kind: Some(kind), ..unchanged.clone() }));
        }
        let Some(stored) = stored else { return };
        let mut offset = stored.offset;
        let mut water = stored.water;
        number_row(ui, "Offset", "From the ground up to its origin.", &mut offset, -1e8..=1e8, " m");
        let waters =
            [(InWater::Bottom, "Bottom", "It stands on the bed."), (InWater::Surface, "Surface", "It floats.")];
        choices(ui, "In water", "What it stands on in the sea, a lake or a river.", &mut water, &waters);
        if (offset, water) != (stored.offset, stored.water) {
            let offset = Some(offset).filter(|&it| it != stored.offset);
            let water = Some(water).filter(|&it| it != stored.water);
            context.edit_field(
                ui,
                ui.scope_id().with("offset"),
                vec![Edit::SetPlacement(SetPlacement { offset, water, ..unchanged })],
            );
        }
    });
}

pub(super) fn decal(ui: &mut Ui, context: &EditorContext, entity: &Entity) {
    let Some(stored) = entity.decal() else { return };
    let unchanged = SetDecal { entity: entity.id.to_string(), ..Default::default() };
    section(ui, "Decal", true, |ui| {
        let mut new = stored.clone();
        let mut colour = stored.color.as_vec3().to_array();
        row(ui, "Colour", "It tints the image, if there is one.", |ui| {
            ui.spacing_mut().interact_size.x = 84.0;
            if ui.color_edit_button_rgb(&mut colour).accessible_name("Decal colour").changed() {
                new.color = colour.map(|share| rounded(share.clamp(0.0, 1.0).into())).into();
            }
        });
        slider_row(ui, "Opacity", "How much of the ground it hides.", &mut new.opacity, 0.0..=1.0, "");
        let shapes = [(false, "Rectangle", "With a sharp edge."), (true, "Round", "With a soft edge.")];
        choices(ui, "Shape", "Its scale in X and Z is its size in metres.", &mut new.round, &shapes);
        row(ui, "Image", stored.picture.as_deref().unwrap_or("A picture in place of the plain colour."), |ui| {
            text_button(ui, context, Action::ChoosePicture(PictureUse::Decal), 0.0);
            if stored.picture.is_some() && ui.button("Remove").on_hover_text("Goes back to the colour.").clicked() {
                context.request_edit(Edit::SetDecal(SetDecal { image: Some(None), ..unchanged.clone() }));
            }
        });
        if new != *stored {
            let color = Some(Colour::Linear(new.color.into()));
            let opacity = Some(new.opacity);
            let round = Some(new.round);
            context.edit_field(
                ui,
                ui.scope_id().with("decal"),
                vec![Edit::SetDecal(SetDecal { color, opacity, round, ..unchanged })],
            );
        }
    });
}
