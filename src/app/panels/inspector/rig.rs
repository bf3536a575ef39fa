//! Character's section of the inspector, and the Joint component's.

use egui::Ui;

use super::component_fields;
use super::switches;
use crate::app::actions::{Action, Switch};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::widgets::{hint, number_row, rounded, section, slider_row};
use crate::editor::ops::edit::Edit;
use crate::level::Entity;
use crate::level::joint::JointKind;
use crate::level::schema::{Component, FieldSpec};

pub(crate) fn sections(ui: &mut Ui, context: &mut EditorContext) {
    section(ui, "Helpers", true, |ui| {
        switches(ui, context, &[Switch::Joints, Switch::AllJoints, Switch::Limits, Switch::Snap]);
        number_row(
            ui,
            "Turn step",
            "Snap turns by this much.",
            &mut context.settings.own.turn_step_deg,
            0.1..=180.0,
            "°",
        );
    });
}

fn buttons(ui: &mut Ui, context: &EditorContext, pair: [Action; 2]) {
    let width = ui.available_width() / 2.0 - 6.0;
    ui.horizontal(|ui| pair.into_iter().for_each(|action| text_button(ui, context, action, width)));
}

pub(crate) fn joint(ui: &mut Ui, context: &EditorContext, entity: &Entity) {
    let (Some(joint), Some(known)) = (&entity.joint, Component::named("Joint")) else { return };
    section(ui, "Pose", true, |ui| {
        let mut values = joint.values(entity.transform.pose);
        let (per_unit, unit) =
            if joint.kind == JointKind::Prismatic { (1.0, " m") } else { (1_f64.to_degrees(), "°") };
        for (index, freedom) in joint.freedoms.iter().enumerate() {
            let shown = rounded(values[index] * per_unit);
            let [low, high] = freedom.range.map(|end| end * per_unit);
            let mut value = shown;
            slider_row(
                ui,
                freedom.name,
                "From the rest pose, within the joint's limits.",
                &mut value,
                low..=high,
                unit,
            );
            if rounded(value) != shown {
                values[index] = value / per_unit;
                context.edit_field(
                    ui,
                    ui.scope_id().with(index),
                    vec![Edit::Pose { entity: entity.id.to_string(), values: values.clone() }],
                );
            }
        }
        if joint.freedoms.is_empty() {
            hint(ui, "A fixed joint stays at its rest pose, and moves with its parent.");
        }
        buttons(ui, context, [Action::ReturnToRest, Action::SetRest]);
        buttons(ui, context, [Action::MirrorPose, Action::MirrorToOtherSide]);
    });
    let applies = |field: &FieldSpec| match field.key.split('_').next() {
        _ if field.key == "secondary_axis" => matches!(joint.kind, JointKind::Ball | JointKind::Universal),
        Some("hinge") => joint.kind == JointKind::Hinge,
        Some("swing" | "twist") => joint.kind == JointKind::Ball,
        Some("primary" | "secondary") => joint.kind == JointKind::Universal,
        Some("linear") => joint.kind == JointKind::Prismatic,
        Some("axis") => joint.kind != JointKind::Fixed,
        _ => true,
    };
    section(ui, "Joint", true, |ui| {
        component_fields(ui, context, entity, known, applies);
        text_button(ui, context, Action::RemoveJoint, 0.0);
    });
}
