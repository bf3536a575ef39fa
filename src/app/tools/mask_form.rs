//! The form for an entry's mask.

use egui::Ui;

use super::setting_rows;
use crate::app::actions::{Action, PictureUse, ToolKind};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::{Paints, height_bounds, seed_row, soft_span_row};
use crate::app::widgets::{row, slider_row, tick_row};
use crate::editor::ops::edit::Edit;
use crate::terrain::generate::conditions::{Conditions, Measure};
use crate::terrain::generate::paint_rules::Span;
use crate::terrain::stack::features::{Feature, Point, SettingValue};

/// Returns the settings that should change.
pub(super) fn show(ui: &mut Ui, context: &mut EditorContext, entry: &Feature) -> Vec<(&'static str, SettingValue)> {
    tick_row(ui, "Show mask", "Tints the ground red where the entry does not work.", &mut context.shows_mask);
    if entry.locked {
        ui.disable();
    }
    let context = &*context;
    let Some(named) = context.feature_ref() else { return Vec::new() };
    let settings = entry.mask.settings();
    let rows = |ui: &mut Ui, key: &str| {
        setting_rows::show(ui, context, &Vec::from_iter(settings.iter().filter(|it| it.key == key).cloned()))
    };
    let mut changes = Vec::new();
    if entry.kind.may_be_everywhere() {
        row(ui, "Where", "All of the terrain, or a polygon.", |ui| {
            if entry.points.is_empty() {
                text_button(ui, context, Action::Take(ToolKind::Outline), 0.0);
            } else if ui.button("Remove Polygon").on_hover_text("It then works everywhere.").clicked() {
                context.request_edit(Edit::SetFeature(named.clone().set().points::<Point>([])));
            }
        });
    }
    if !entry.points.is_empty() {
        changes.extend(rows(ui, "blend"));
    }
    changes.extend(rows(ui, "painted"));
    row(ui, "", "", |ui| text_button(ui, context, Action::PaintMask, 0.0));
    row(ui, "Picture", "The entry works where it is bright.", |ui| {
        text_button(ui, context, Action::ChoosePicture(PictureUse::Mask), 0.0);
        if entry.mask.picture.is_some() && ui.button("Remove").accessible_name("Remove picture").clicked() {
            context.request_edit(Edit::SetFeature(named.clone().set().picture(None)));
        }
    });
    let mut only = entry.mask.only.clone();
    ui.push_id("only", |ui| conditions(ui, context, &mut only));
    changes.extend((only != entry.mask.only).then(|| ("only", only.into())));
    changes
}

fn conditions(ui: &mut Ui, context: &EditorContext, only: &mut Conditions) {
    let heights = height_bounds(context);
    let middle = heights.start().midpoint(*heights.end()).round();
    let [from, up_to] = [|least| Span([Some(least), None]), |most| Span([None, Some(most)])];
    row(ui, "On class", "Ground that is painted with this class.", |ui| {
        Paints::of(context).list(ui, "On class", Some("Any"), &mut only.class)
    });
    for measure in Measure::ALL {
        let (words, usual, bounds) = match measure {
            Measure::Height => (["At heights", "In the terrain's own metres.", " m"], up_to(middle), heights.clone()),
            Measure::Slope => (["On slopes", "0 is level.", "°"], up_to(30.0), 0.0..=90.0),
            Measure::Curvature => {
                (["Curvature", "Over 0 on a ridge, under 0 in a hollow.", "%"], from(2.0), -30.0..=30.0)
            }
            Measure::Aspect => {
                let words = ["Facing", "Clockwise from north. -45 to 45 is a north face.", "°"];
                (words, Span([Some(-60.0), Some(60.0)]), -180.0..=360.0)
            }
            Measure::Flow => (["With flow", "0 on a crest, 1 in a main river.", ""], from(0.5), 0.0..=1.0),
            Measure::Deposit => (["With deposit", "Where hydraulic erosion left sediment.", ""], from(0.3), 0.0..=1.0),
            Measure::Weight if only.class.is_none() => {
                *only.range_mut(measure).0 = Span::default();
                continue;
            }
            Measure::Weight => (["Its weight", "The share that the class has.", ""], from(0.5), 0.0..=1.0),
            Measure::Noise => {
                (["Noise", "Patches: 0 to 0.3 is about that much of the ground.", ""], up_to(0.5), 0.0..=1.0)
            }
            Measure::Field => (["Fields", "Some of the fields of a patchwork.", ""], up_to(0.3), 0.0..=1.0),
            Measure::Hedge => {
                (["From a hedge", "The distance from the edge of a field.", " m"], up_to(2.0), 0.0..=30.0)
            }
            Measure::Road => (["From a road", "The distance from the edge of any road.", " m"], from(6.0), 0.0..=60.0),
            Measure::Water => {
                (["From water", "The distance from a river, a lake or the sea.", " m"], up_to(20.0), 0.0..=60.0)
            }
        };
        let (span, fade) = only.range_mut(measure);
        soft_span_row(ui, words, (span, fade), usual, bounds);
    }
    if [Measure::Noise, Measure::Field, Measure::Hedge].into_iter().any(|measure| only.uses(measure)) {
        let old = only.size.unwrap_or(Conditions::USUAL_SIZE_M);
        let mut size = old;
        slider_row(ui, "Pattern size", "The width of a patch or a field.", &mut size, 1.0..=1e4, " m");
        if size != old {
            only.size = Some(size);
        }
        seed_row(ui, &mut only.seed);
    }
}
