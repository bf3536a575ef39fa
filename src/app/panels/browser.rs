//! One place for all that can be put into a level: materials, models, blocks, prefabs, stamps and recipes.

use egui::{Color32, TextureHandle, Ui};

use super::thumbnails;
use crate::app::actions::{Action, Addition, PictureUse};
use crate::app::context::EditorContext;
use crate::app::controls::menu_item;
use crate::app::forms::Paints;
use crate::app::theme;
use crate::app::tools::browsed::Browsed;
use crate::app::tools::tiles::{self, Tile};
use crate::app::tools::{brush, model_tiles};
use crate::app::widgets::{hint, paint_icon};
use crate::assets::builtin::BuiltinModel;
use crate::level::extras::Block;
use crate::storage::recipe::Builtin;
use crate::terrain::stack::stamp::Form;

const KINDS: [&str; 6] = ["Prefabs", "Models", "Blocks", "Materials", "Stamps", "Recipes"];

#[derive(Default)]
pub(crate) struct Browser {
    search: String,
    /// One of [`KINDS`], or all.
    kind: Option<&'static str>,
}

/// All of one of [`KINDS`], each with its name.
fn items(context: &EditorContext, paints: &Paints, kind: &str) -> Vec<(Browsed, String)> {
    let thing = |addition, name: &str| (Browsed::Thing(addition), name.to_owned());
    match kind {
        "Prefabs" => context
            .prefabs
            .all
            .iter()
            .enumerate()
            .map(|(index, (_, it))| thing(Addition::Prefab(index), &it.link.name))
            .collect(),
        "Models" => {
            let imported =
                context.editor.assets.imported().into_iter().map(|it| thing(Addition::Model(it.id), &it.name));
            imported.chain(BuiltinModel::ALL.map(|it| thing(Addition::BuiltinModel(it), it.name()))).collect()
        }
        "Blocks" => Block::ALL.map(|it| thing(Addition::Block(it), it.name())).into(),
        _ if context.terrain().is_none() => Vec::new(),
        "Materials" => paints.palette.listed().map(|class| (Browsed::Material(class), paints.name(class))).collect(),
        "Stamps" => Form::ALL.map(|(form, name)| (Browsed::Stamp(form), name.to_owned())).into(),
        _ => Builtin::ALL.iter().map(|it| (Browsed::Recipe(it), it.title.to_owned())).collect(),
    }
}

fn picture(ui: &Ui, context: &EditorContext, paints: &Paints, item: Browsed) -> Option<TextureHandle> {
    let assets = &context.editor.assets;
    match item {
        Browsed::Material(class) => brush::shelf::thumbnail(ui, class, paints.materials.get(usize::from(class))?),
        Browsed::Thing(Addition::Model(id)) => model_tiles::thumbnail(ui, assets, &id.to_string()),
        Browsed::Thing(Addition::BuiltinModel(it)) => model_tiles::thumbnail(ui, assets, &it.name().to_lowercase()),
        Browsed::Thing(Addition::Prefab(index)) => {
            thumbnails::of_prefab(ui, assets, &context.prefabs.all.get(index)?.1)
        }
        Browsed::Thing(_) => None,
        Browsed::Stamp(form) => thumbnails::of_stamp(ui, form),
        Browsed::Recipe(recipe) => thumbnails::of_recipe(ui, recipe),
    }
}

impl Browser {
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let kinds = egui::ComboBox::from_id_salt("kinds")
                .width(60.0)
                .selected_text(self.kind.unwrap_or("All"))
                .show_ui(ui, |ui| {
                    for kind in [None].into_iter().chain(KINDS.map(Some)) {
                        ui.selectable_value(&mut self.kind, kind, kind.unwrap_or("All"));
                    }
                    ui.separator();
                    menu_item(ui, context, Action::ImportModel);
                    menu_item(ui, context, Action::ChoosePicture(PictureUse::Material));
                });
            kinds.response.accessible_name("Kind of thing");
            let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY);
            ui.add(search).accessible_name("Search the browser");
        });
        let paints = Paints::of(context);
        let search = self.search.trim().to_lowercase();
        let kinds = KINDS.into_iter().filter(|&kind| self.kind.is_none_or(|chosen| chosen == kind));
        let mut all = Vec::from_iter(kinds.flat_map(|kind| items(context, &paints, kind)));
        all.retain(|(_, name)| name.to_lowercase().contains(&search));
        if all.is_empty() {
            hint(
                ui,
                if search.is_empty() {
                    "None yet. Select a group, and choose Save as Prefab."
                } else {
                    "No name holds that."
                },
            );
        }
        tiles::show_within(ui, &all, Some(ui.available_height().max(0.0)), |ui, &(item, ref name), side| {
            let backdrop = if let Browsed::Material(class) = item {
                paints.swatch(class)
            } else {
                Color32::from_rgb(96, 110, 124)
            };
            let help = format!("{name}\n{}", item.help());
            let tile = Tile { name: name.clone(), help: &help, picture: picture(ui, context, &paints, item), backdrop };
            let tile = tile.show(ui, &format!("Browse {name}"), side, item.is_in_hand(context));
            if let Browsed::Thing(addition @ Addition::Block(_)) = item {
                paint_icon(
                    ui.painter(),
                    addition.icon(),
                    tile.rect.min + egui::Vec2::splat(side / 2.0),
                    side * 0.6,
                    theme::TEXT,
                );
            }
            if let Browsed::Thing(Addition::Model(id)) = item {
                let corner =
                    egui::Rect::from_min_size(tile.rect.right_top() + egui::vec2(-22.0, 2.0), egui::vec2(20.0, 14.0));
                let button =
                    ui.place(corner, egui::Button::new("…").small()).accessible_name(format!("Settings of {name}"));
                if button.on_hover_text("Its scale, up axis, pivot and sink.").clicked() {
                    context.request(Action::ModelSettings(id));
                }
            }
            tile.dnd_set_drag_payload(item);
            if tile.clicked() {
                item.click(context, tile.double_clicked());
            }
        });
    }
}
