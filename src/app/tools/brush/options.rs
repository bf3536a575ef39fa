//! The settings of a brush.

use egui::Ui;

use super::{instance, material, paint, scatter, species, tip};
use crate::app::actions::{Action, PictureUse};
use crate::app::context::{EditorContext, RADIUS_RANGE_M};
use crate::app::controls::text_button;
use crate::app::forms::{Paints, choices, height_bounds, layer_row, seed_row, shape_row, soft_span_row};
use crate::app::widgets::{hint, number_field, row, section, slider_row};
use crate::editor::ops::strokes::{MAX_SMOOTH_WIDTH, MAX_TIERS};
use crate::terrain::generate::paint_rules::Span;
use crate::tools::brush::Falloff;
use crate::tools::stroke::{BrushKind, Mirror};

/// `is_picking` says that the next click picks Set Height's height, or Paint's class.
pub(crate) fn show_options(ui: &mut Ui, context: &mut EditorContext, kind: BrushKind, is_picking: &mut bool) {
    section(ui, "Brush", true, |ui| rows(ui, context, kind, is_picking));
    if kind == BrushKind::Paint && context.targets.mask.is_none() {
        section(ui, "Material", true, |ui| material::show(ui, context));
    } else if kind == BrushKind::Scatter && !context.selects_instances {
        species::show(ui, context);
    }
}

fn rows(ui: &mut Ui, context: &mut EditorContext, kind: BrushKind, is_picking: &mut bool) {
    use BrushKind::*;

    if kind == Scatter {
        let modes = [
            ((false, false), "Brush", "Plants and erases many."),
            ((true, false), "Single", "Selects one, to move or delete."),
            ((false, true), "Regrow", "Lets the biomes grow again where their plants were erased."),
        ];
        let mut mode = (context.selects_instances, context.restores_plants);
        choices(ui, "Mode", "What a click does.", &mut mode, &modes);
        (context.selects_instances, context.restores_plants) = mode;
        if context.selects_instances {
            return instance::show(ui, context);
        }
    }
    let settings = &mut context.settings;
    slider_row(ui, "Radius", "The wheel over the ground changes it too.", &mut settings.radius, RADIUS_RANGE_M, " m");
    match kind {
        Sculpt | Noise => {
            slider_row(ui, "Strength", "Metres at the centre of one dab.", &mut settings.strength, 0.0..=100.0, " m")
        }
        Paint | Stamp | Cliff | Scatter | Hole => {}
        _ => {
            let help = "The share of the way that one dab goes at its centre.";
            slider_row(ui, "Flow", help, &mut settings.own.flow, 0.0..=1.0, "")
        }
    }
    let own = &mut settings.own.brush;
    match kind {
        Smooth => {
            let help = "How many samples each way are averaged. A wide one costs no more.";
            slider_row(ui, "Samples wide", help, &mut own.smooth_width, 1.0..=MAX_SMOOTH_WIDTH.into(), "");
            own.smooth_width = own.smooth_width.round();
        }
        Terrace => slider_row(ui, "Step", "The rise from one terrace to the next.", &mut own.step_m, 0.01..=1e3, " m"),
        Noise => {
            slider_row(ui, "Bump size", "The width of the largest bumps.", &mut own.size_m, 0.1..=1e4, " m");
            seed_row(ui, &mut own.seed);
        }
        SetHeight => set_height(ui, &mut own.height_m, is_picking),
        Stamp => stamp(ui, context),
        Paint => paint::show(ui, context, is_picking),
        Hole => hint(ui, "It opens whole cells. With Shift it closes them. JARVIG still shows ground there."),
        Cliff => cliff(ui, context),
        Scatter => scatter::show(ui, context),
        _ => {}
    }
    let own = &context.settings.own.brush;
    if !(matches!(kind, Stamp | Cliff | Scatter | Hole) || kind == Paint && own.hard) && own.tip.is_none() {
        let falloffs = [(Falloff::Smooth, "Smooth", "A rounded bell."), (Falloff::Linear, "Linear", "A cone.")];
        choices(ui, "Falloff", "How a dab weakens toward its rim.", &mut context.settings.falloff, &falloffs);
    }
    let mirrors = [
        (Mirror::None, "Off", "One stroke."),
        (Mirror::X, "X", "Also at -X: east and west match."),
        (Mirror::Z, "Z", "Also at -Z: north and south match."),
        (Mirror::Xz, "Both", "All four quarters match."),
    ];
    choices(
        ui,
        "Mirror",
        "Repeats the stroke about the terrain's centre.",
        &mut context.settings.own.brush.mirror,
        &mirrors,
    );
    if !matches!(kind, Scatter | Hole) {
        layer_row(ui, context, kind);
    }
    let title = if context.settings.own.brush.tip.is_none() { "Tip and pen" } else { "Tip and pen (picture)" };
    egui::CollapsingHeader::new(title).id_salt("tip").show_unindented(ui, |ui| tip::show(ui, context));
    let title = if context.settings.own.brush.only.is_open() { "Limits" } else { "Limits (on)" };
    egui::CollapsingHeader::new(title).id_salt("limits").show_unindented(ui, |ui| limits(ui, context));
}

fn cliff(ui: &mut Ui, context: &mut EditorContext) {
    let paints = Paints::of(context);
    let own = &mut context.settings.own.brush;
    slider_row(ui, "Cliff height", "Plateaus lie at whole multiples of this.", &mut own.cliff_m, 0.1..=1e3, " m");
    let mut tiers = own.tiers.into();
    slider_row(ui, "Tiers", "How many plateaus one stroke stacks.", &mut tiers, 1.0..=MAX_TIERS.into(), "");
    own.tiers = tiers.round() as u8;
    row(ui, "Rim class", "Painted along the edge, and given a cliff step if it needs one.", |ui| {
        paints.list(ui, "Rim class", Some("Its own"), &mut own.rim_class)
    });
    hint(ui, "It goes up from where the drag begins. With Shift it digs.");
}

fn set_height(ui: &mut Ui, height_m: &mut f64, is_picking: &mut bool) {
    const HELP: &str = "What the ground is set to, in the terrain's own metres.";
    row(ui, "Height", HELP, |ui| {
        let field = number_field(height_m, -1e6..=1e6).suffix(" m");
        ui.add(field.min_size(egui::vec2(84.0, 0.0))).accessible_name("Height to set").on_hover_text(HELP);

        let pick = ui.add(egui::Button::new("Pick").selected(*is_picking));
        if pick.on_hover_text("Takes the height from the next click on the ground. Ctrl + click does too.").clicked() {
            *is_picking ^= true;
        }
    });
}

fn stamp(ui: &mut Ui, context: &mut EditorContext) {
    let radius = context.settings.radius;
    let own = &mut context.settings.own.brush;
    let mut height = own.stamp_rise * radius;
    slider_row(ui, "Height", "At its peak. It grows with the radius.", &mut height, 0.0..=1e4, " m");
    if height != own.stamp_rise * radius {
        own.stamp_rise = height / radius;
    }
    slider_row(
        ui,
        "Rotation",
        "Clockwise from above. Shift + wheel turns it too.",
        &mut own.rotation_deg,
        -180.0..=180.0,
        "°",
    );
    let mut form = Some(own.stamp).filter(|_| context.stamp_image.is_none());
    let file = context.stamp_image.as_ref().and_then(|(path, _)| path.file_name()).map(|name| name.to_string_lossy());
    shape_row(ui, &mut form, file.as_deref());
    if let Some(form) = form {
        own.stamp = form;
        context.stamp_image = None;
    }
    row(ui, "", "", |ui| text_button(ui, context, Action::ChoosePicture(PictureUse::StampBrush), 0.0));
    hint(ui, "Click to press it in. With Shift it digs.");
}

fn limits(ui: &mut Ui, context: &mut EditorContext) {
    let paints = Paints::of(context);
    let heights = height_bounds(context);
    let only = &mut context.settings.own.brush.only;
    let gentle = Span([Some(0.0), Some(30.0)]);
    soft_span_row(
        ui,
        ["Only on slopes", "Of this steepness, as the stroke finds them.", "°"],
        (&mut only.slope, &mut only.fade.slope),
        gentle,
        0.0..=90.0,
    );
    let all = Span([Some(*heights.start()), Some(*heights.end())]);
    soft_span_row(
        ui,
        ["Only at heights", "As the stroke finds them.", " m"],
        (&mut only.height, &mut only.fade.height),
        all,
        heights,
    );
    row(ui, "Only on class", "Ground that is painted with this class.", |ui| {
        paints.list(ui, "Only on class", Some("Any"), &mut only.class)
    });
}
