//! A picture of each model that can be scattered, to choose some of them.

use std::sync::Arc;

use egui::{TextureHandle, Ui};
use glam::Mat3;

use super::tiles::{self, Tile};
use crate::app::context::EditorContext;
use crate::assets::builtin::BuiltinModel;
use crate::assets::raster;
use crate::storage::library::{AssetLibrary, is_same_model};

/// Each model as the terrain's species name it, with the name that is shown.
pub(super) fn models(context: &EditorContext) -> Vec<(String, String)> {
    let mut all: Vec<_> =
        BuiltinModel::ALL.map(|builtin| (builtin.name().to_lowercase(), builtin.name().to_owned())).into();
    let imported = context.editor.assets.imported().into_iter().map(|asset| (asset.id.to_string(), asset.name.clone()));
    let scattered = context
        .ground()
        .into_iter()
        .flat_map(|(_, extension, _)| &extension.scatter)
        .map(|it| (it.model.clone(), it.name.clone()));
    for model in imported.chain(scattered) {
        all.extend(Some(model).filter(|new| all.iter().all(|old| old.0 != new.0 && !is_same_model(&old.0, &new.0))));
    }
    all
}

pub(super) fn show(ui: &mut Ui, context: &EditorContext, chosen: &mut Vec<String>) {
    let all = models(context);
    // The brush's settings may be from another level.
    chosen.retain(|model| all.iter().any(|(known, _)| known == model || is_same_model(known, model)));
    tiles::show(ui, &all, |ui, (model, name), side| {
        let picture = thumbnail(ui, &context.editor.assets, model);
        let help = format!("{name}: a click adds it to the mix, or takes it out.");
        let tile = Tile { name: name.clone(), help: &help, picture, backdrop: egui::Color32::from_rgb(96, 110, 124) };
        let is_it = |other: &String| other == model || is_same_model(other, model);
        let is_chosen = chosen.iter().any(is_it);
        if tile.show(ui, &format!("Scatter {name}"), side, is_chosen).clicked() {
            if is_chosen {
                chosen.retain(|other| !is_it(other))
            } else {
                chosen.push(model.clone())
            }
            chosen.sort();
        }
    });
}

pub(crate) fn thumbnail(ui: &Ui, assets: &Arc<AssetLibrary>, model: &str) -> Option<TextureHandle> {
    let (assets, name) = (assets.clone(), model.to_owned());
    let draw = move || Some(raster::portrait(assets.scattered(&name)?.first()?, Mat3::from_rotation_x(0.2), 96));
    tiles::drawn_once(ui, ("species thumbnail", model), draw)
}
