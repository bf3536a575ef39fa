//! An entity's components, as the engine's schema lists their fields.

use super::fields;
use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::widgets::rounded;
use crate::app::widgets::{hint, number_row};
use crate::editor::ops::edit::Edit;
use crate::level::components::LightKind;
use crate::level::schema::{Component, FieldSpec};
use crate::level::{Entity, Json, Role};
use egui::Ui;
use serde_json::json;
use serde_json::{Map, Value};
use std::sync::Arc;

fn is_for_engine(known: &Component, field: &FieldSpec) -> bool {
    known.name.ends_with("Light") && !field.required && field.key != "cast_shadows"
}

/// What matters only to those who know the engine.
pub(super) fn advanced(ui: &mut Ui, context: &EditorContext, entity: &Entity) {
    let known = entity.components().iter().filter_map(|json| Component::named(json["type"].text()?));
    for known in known.filter(|_| !entity.is_group()) {
        component_fields(ui, context, entity, known, |field| is_for_engine(known, field));
        let json = entity.component(known.name).unwrap_or(&Json::Null);
        for field in known.fields {
            if let Some(value) = fields::show_source(ui, field, json) {
                context.edit_field(
                    ui,
                    ui.scope_id().with(field.key),
                    field_edits(context, entity, known, field.key, value),
                );
            }
        }
    }
    if entity.joint.is_none() && !entity.is_group() {
        text_button(ui, context, Action::AddJoint, 0.0);
    }
    text_button(ui, context, Action::ToTopLevel, 0.0);
}

pub(super) fn component(ui: &mut Ui, context: &EditorContext, entity: &Entity, known: &Component) {
    let light = entity.light.map(|light| light.kind);

    let applies = |field: &FieldSpec| match field.key {
        "scale" => entity.role != Role::Terrain,
        "range_m" => light != Some(LightKind::Directional),
        "inner_radians" | "outer_radians" => light == Some(LightKind::Spot),
        "visible" => !entity.is_group(),
        "mesh" => entity.block().is_none(),
        _ => !is_for_engine(known, field),
    };
    let upright = entity.placement().filter(|it| known.name == "Transform" && it.rotation.is_some());
    let upright = upright.and_then(|_| crate::editor::ops::following::stood_upright(entity).ok());
    component_fields(ui, context, upright.as_ref().unwrap_or(entity), known, applies);
    if known.name == "Transform" && entity.joint.is_some() && !is_rig_root(context, entity) {
        hint(ui, "The joint limits these. To move the part itself, change its rest position.");
    }
    if known.name == "Transform" && (entity.solid.is_some() || entity.decal().is_some()) {
        uniform_scale(ui, context, entity, known);
    }
    if known.name == "Camera" {
        ui.horizontal_wrapped(|ui| {
            text_button(ui, context, Action::LookThrough(None), 0.0);
            text_button(ui, context, Action::CameraToView, 0.0);
        });
        let mut startup = context.editor.level().startup_camera() == Some(entity.id);
        if ui
            .checkbox(&mut startup, "Startup camera")
            .on_hover_text("The engine starts the level with this one.")
            .changed()
        {
            context.request_edit(Edit::SetStartupCamera { entity: startup.then(|| entity.id.to_string()) });
        }
    }
}

fn uniform_scale(ui: &mut Ui, context: &EditorContext, entity: &Entity, known: &Component) {
    let old = rounded(entity.transform.scale.max_element());
    let mut new = old;
    // A block's scale is its size.
    let (label, unit) = if entity.block().is_some() { ("Longest side", " m") } else { ("Uniform scale", "") };
    number_row(ui, label, "The largest of the three. The others keep in proportion.", &mut new, 1e-3..=1e6, unit);
    if new != old {
        let scaled = |it: &Arc<Entity>| {
            let scale = it.transform.scale / it.transform.scale.max_element() * new;
            let fields = one_field("scale", json!(scale.map(|it| (it * 1e6).round().max(100.0) / 1e6)));
            Edit::Set { entity: it.id.to_string(), component: known.name.to_owned(), fields }
        };
        let all = context.editor.level().movers(&context.selection);
        let scalable = all.iter().filter(|it| (it.solid.is_some() || it.decal().is_some()) && !context.is_locked(it));
        context.edit_field(ui, ui.scope_id().with("uniform"), scalable.map(scaled).collect());
    }
}

/// Another entity's value of a Transform's field, with those of its three numbers that changed from `old` to `new`.
fn with_changed(key: &str, [own, old]: [&Entity; 2], new: &Value) -> Option<Value> {
    let numbers = |value: Value| match key {
        "rotation" => {
            let (y, x, z) =
                serde_json::from_value::<glam::DQuat>(value).ok()?.normalize().to_euler(glam::EulerRot::YXZ);
            Some(glam::dvec3(x, y, z))
        }
        _ => serde_json::from_value(value).ok(),
    };
    let [own, old] = [own, old].map(|it| numbers(it.component("Transform")?[key].to_value()));
    let new = numbers(new.clone())?;
    let mixed = glam::DVec3::select((new - old?).abs().cmpgt(glam::DVec3::splat(1e-7)), new, own?);
    Some(if key == "rotation" {
        json!(glam::DQuat::from_euler(glam::EulerRot::YXZ, mixed.y, mixed.x, mixed.z))
    } else {
        json!(mixed)
    })
}

pub(super) fn one_field(key: &str, value: Value) -> Map<String, Value> {
    Map::from_iter([(key.to_owned(), value)])
}

/// The fields of one component that `wanted` picks.
pub(super) fn component_fields(
    ui: &mut Ui,
    context: &EditorContext,
    entity: &Entity,
    known: &Component,
    wanted: impl Fn(&FieldSpec) -> bool,
) {
    let json = entity.component(known.name).unwrap_or(&Json::Null);
    for field in known.fields.iter().filter(|field| wanted(field)) {
        if let Some(value) = fields::show(ui, field, json) {
            context.edit_field(
                ui,
                ui.scope_id().with(field.key),
                field_edits(context, entity, known, field.key, value),
            );
        }
    }
}

fn field_edits(context: &EditorContext, entity: &Entity, known: &Component, key: &str, value: Value) -> Vec<Edit> {
    let set = |entity: &Entity| Edit::Set {
        entity: entity.id.to_string(),
        component: known.name.to_owned(),
        fields: one_field(key, value.clone()),
    };
    match known.name {
        // A rig's root is moved as a whole, where its joint would hold it still.
        "Transform" if key != "scale" && is_rig_root(context, entity) => {
            let frame = context.editor.level().frame_of(entity);
            let position = serde_json::from_value(value.clone()).ok().map(|local| frame.to_outer(local));
            let rotation = serde_json::from_value(value).ok().map(|local: glam::DQuat| frame.rotation * local);
            vec![Edit::Place { entity: entity.id.to_string(), position, rotation }]
        }
        "Transform" => {
            // While a number is dragged, each step is made from the level as it was before.
            let level = context.editor.settled_level();
            let old = level.entity(entity.id).map_or(entity, AsRef::as_ref);
            let others = level.movers(&context.selection).into_iter();
            let others = others.filter(|it| {
                it.id != entity.id && it.joint.is_none() && it.role != Role::Terrain && !context.is_locked(it)
            });
            let edits = others.filter_map(|other| {
                let fields = one_field(key, with_changed(key, [&other, old], &value)?);
                Some(Edit::Set { entity: other.id.to_string(), component: known.name.to_owned(), fields })
            });
            [set(entity)].into_iter().chain(edits).collect()
        }
        "Joint" => vec![set(entity)],
        name => {
            // A mesh's own fields differ from shape to shape.
            let takes = |theirs: &Json| {
                key != "mesh"
                    || value.get("name").is_some()
                    || entity.component(name).is_some_and(|own| own[key]["name"] == theirs[key]["name"])
            };
            let others = context
                .selected()
                .map(AsRef::as_ref)
                .filter(|other| other.id != entity.id && other.component(name).is_some_and(takes));
            std::iter::once(entity).chain(others).map(set).collect()
        }
    }
}

fn is_rig_root(context: &EditorContext, entity: &Entity) -> bool {
    entity.joint.is_some() && context.editor.level().carriers(entity).nth(1).is_none_or(|above| above.joint.is_none())
}
