//! The shelf of materials: a thumbnail and a name for each class.

use std::sync::Arc;

use egui::{TextureHandle, Ui};
use glam::Vec3;

use crate::app::actions::{Action, PictureUse};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::Paints;
use crate::app::tools::tiles::{self, Tile};
use crate::app::widgets::load_picture;
use crate::assets::ground_material::GroundMaterial;
use crate::assets::texture_set::LazySet;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::palette::SetClass;

/// A class's thumbnail, which egui's memory keeps for as long as its set and its colour stay.
pub(crate) fn thumbnail(ui: &Ui, class: u8, material: &GroundMaterial) -> Option<TextureHandle> {
    let id = egui::Id::unique(("thumbnail", class));
    let [set, _] = material.sets.as_ref()?;
    let colour = material.drawn_colour();
    let kept = ui.data(|data| data.get_temp::<(Arc<LazySet>, Vec3, TextureHandle)>(id));
    if let Some((.., picture)) = kept.filter(|kept| Arc::ptr_eq(&kept.0, set) && kept.1 == colour) {
        return Some(picture);
    }
    let picture = load_picture(ui.ctx(), &material.thumbnail()?);
    ui.data_mut(|data| data.insert_temp(id, (set.clone(), colour, picture.clone())));
    Some(picture)
}

pub(super) fn show(ui: &mut Ui, context: &mut EditorContext, paints: &Paints) {
    let chosen = &mut context.settings.own.paint_class;
    let classes: Vec<_> = paints.palette.listed().collect();
    tiles::show(ui, &classes, |ui, &class, side| {
        let picture = paints.materials.get(usize::from(class)).and_then(|material| thumbnail(ui, class, material));
        let label = paints.palette.label(class);
        let tile = Tile { name: paints.name(class), help: &label, picture, backdrop: paints.swatch(class) };
        if tile.show(ui, &label, side, class == *chosen).clicked() {
            *chosen = class;
        }
    });
    ui.horizontal(|ui| {
        text_button(ui, context, Action::ChoosePicture(PictureUse::Material), 0.0);
        let free = paints.palette.first_free();
        let add = ui.add_enabled(free.is_some(), egui::Button::new("Add a class"));
        let add = add.on_hover_text("Adds a plain class to the palette.").on_disabled_hover_text("All 256 are in use");
        if let Some(class) = free.filter(|_| add.clicked()) {
            let terrain = context.terrain().map(|id| id.to_string());
            context.run(Edit::SetClass(SetClass { terrain, class, name: Some("new".into()), ..Default::default() }));
            context.settings.own.paint_class = class;
        }
    });
}
