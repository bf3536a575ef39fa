//! The paint classes: which one the brush paints, and its name and look.

use egui::{Color32, Sense, Stroke, Ui, vec2};

use crate::app::actions::{Action, PictureUse};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::{Paints, choice_row, optional_length};
use crate::app::widgets::{number_row, rounded, row, text_field};
use crate::editor::ops::arguments::Colour;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::paint::SetClass;
use crate::terrain::palette::Finish;

const FINISHES: [(Finish, &str); 7] = [
    (Finish::Plain, "Plain"),
    (Finish::Grass, "Grass"),
    (Finish::Dirt, "Dirt"),
    (Finish::Rock, "Rock"),
    (Finish::Sand, "Sand"),
    (Finish::Snow, "Snow"),
    (Finish::Road, "Road"),
];

pub(super) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let paints = Paints::of(context);
    let terrain = context.terrain().map(|id| id.to_string());
    let edit = |class| SetClass { terrain: terrain.clone(), class, ..Default::default() };
    ui.horizontal_wrapped(|ui| {
        swatches(ui, &paints, &mut context.settings.own.paint_class);
        let free = (0..=u8::MAX).find(|&class| paints.0.listed().all(|listed| listed != class));
        let add = ui.add_enabled(free.is_some(), egui::Button::new("+")).accessible_name("Add a class");
        let add = add.on_hover_text("Adds a class to the palette.").on_disabled_hover_text("All 256 are in use");
        if let Some(class) = free.filter(|_| add.clicked()) {
            context.run(Edit::SetClass(SetClass { name: Some("new".into()), ..edit(class) }));
            context.settings.own.paint_class = class;
        }
    });
    row(ui, "Class", "The number that each painted sample stores, 0 to 255.", |ui| {
        ui.add(egui::DragValue::new(&mut context.settings.own.paint_class).speed(0.1)).accessible_name("Class");
    });

    let class = context.settings.own.paint_class;
    let name = row(ui, "Class name", "Shown in lists, and used for exported masks.", |ui| {
        ui.push_id(class, |ui| text_field(ui, "Class name", paints.0.name(class))).inner
    });
    if name.is_some() {
        context.run(Edit::SetClass(SetClass { name, ..edit(class) }));
    }
    row(ui, "Colour", "Class 0 has the terrain's base colour.", |ui| {
        let mut colour = paints.linear(class);
        ui.spacing_mut().interact_size.x = 84.0;
        if ui.color_edit_button_rgb(&mut colour).accessible_name("Class colour").changed() {
            let color =
                Some(Colour::Linear(colour.map(|share| (f64::from(share.clamp(0.0, 1.0)) * 1e4).round() / 1e4)));
            context.edit_field(ui, ui.scope_id(), vec![Edit::SetClass(SetClass { color, ..edit(class) })]);
        }
    });
    const CLIFFS: &str = "Ground of this class breaks into rock where two samples differ by more than this.";
    let stored = paints.0.entry(class).and_then(|entry| entry.cliff_step).map(f64::from);
    let usual = context.ground().map_or(1.0, |(.., terrain)| terrain.layout.spacing_m) * 1.5;
    let step = optional_length(ui, ["Cliffs", "Cliff step", CLIFFS], stored, || usual, 0.001);
    if step != stored {
        let edit = Edit::SetClass(SetClass { cliff_step: Some(step.map(rounded)), ..edit(class) });
        context.edit_field(ui, ui.scope_id().with("cliffs"), vec![edit]);
    }
    let texture = paints.0.texture(class);
    if texture.is_none() {
        let mut finish = paints.0.finish(class);
        choice_row(ui, "Detail", "The grain that is drawn over the colour.", &mut finish, &FINISHES);
        if finish != paints.0.finish(class) {
            context.run(Edit::SetClass(SetClass { finish: Some(finish), ..edit(class) }));
        }
    }
    row(ui, "Texture", texture.map_or("A picture that repeats over this class.", |(name, _)| name), |ui| {
        text_button(ui, context, Action::ChoosePicture(PictureUse::Texture), 0.0);
        if texture.is_some() && ui.button("Remove").on_hover_text("Goes back to the colour.").clicked() {
            context.run(Edit::SetClass(SetClass { texture: Some(None), ..edit(class) }));
        }
    });
    if let Some(stored) = texture.map(|(_, size)| f64::from(size)) {
        let mut size = stored;
        number_row(ui, "Texture size", "The ground that one repeat covers.", &mut size, 0.01..=1e5, " m");
        if size != stored {
            let edit = Edit::SetClass(SetClass { texture_size: Some(size), ..edit(class) });
            context.edit_field(ui, ui.scope_id().with("size"), vec![edit]);
        }
    }
}

fn swatches(ui: &mut Ui, paints: &Paints, chosen: &mut u8) {
    ui.spacing_mut().item_spacing.x = 4.0;
    for class in paints.0.listed() {
        let (rect, response) = ui.allocate_exact_size(vec2(27.0, 22.0), Sense::click());
        let label = paints.0.label(class);
        let edge = if class == *chosen { Stroke::new(2.0, Color32::WHITE) } else { Stroke::new(1.0, Color32::BLACK) };
        ui.painter().rect(rect, 4.0, paints.swatch(class), edge, egui::StrokeKind::Middle);
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, class == *chosen, &label));
        if response.on_hover_text(&label).clicked() {
            *chosen = class;
        }
    }
}
