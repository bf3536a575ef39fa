//! Selecting entities with a click or a box.

use std::collections::BTreeSet;

use egui::{Color32, Rect, Stroke};
use uuid::Uuid;

use crate::app::context::EditorContext;
use crate::app::theme;
use crate::app::tools::Drag;
use crate::app::tools::overlay::Overlay;
use crate::app::tools::pointer::Pointer;
use crate::editor::settings::Workspace;
use crate::level::Role;
use crate::level::joint::JointKind;
use crate::scene::SceneInstance;
use crate::scene::Tag;

const ICON_REACH_POINTS: f64 = 14.0;
const JOINT_REACH_POINTS: f64 = 7.0;

/// Ends a click or a box.
pub(super) fn select(context: &mut EditorContext, pointer: &Pointer) {
    let level = context.editor.level();
    let picked =
        if pointer.has_moved { in_box(context, pointer) } else { clicked(context, pointer).into_iter().collect() };
    // A group is open while something in it is selected, and a double click opens a selected one.
    let mut open = BTreeSet::from_iter(context.selected().flat_map(|it| level.groups_around(it)).map(|group| group.id));
    if pointer.is_double && !pointer.has_moved && !pointer.modifiers.any() {
        open.extend(&context.selection);
    }
    // Outside Character a rig is one thing, and so is a group that is not open.
    let whole = |id| {
        let Some(entity) = level.entity(id).filter(|_| context.settings.mode != Workspace::Character) else {
            return id;
        };
        let closed = level.groups_around(entity).filter(|it| !open.contains(&it.id) || it.block().is_some());
        closed.last().unwrap_or_else(|| level.rig_root(entity)).id
    };
    // A click beside things is meant to let go of them, and not to put the gizmo on all the land.
    let lets_go = context.settings.mode == Workspace::Level && context.selected().any(|it| it.role != Role::Terrain);
    let is_free =
        |id: &Uuid| level.entity(*id).is_some_and(|it| !(context.is_locked(it) || lets_go && it.role == Role::Terrain));
    let picked: BTreeSet<_> = picked.into_iter().filter(is_free).map(whole).collect();
    context.selection = if !pointer.modifiers.shift && !pointer.modifiers.command {
        picked
    } else if pointer.has_moved {
        &context.selection | &picked
    } else {
        &context.selection ^ &picked
    };
}

fn clicked(context: &EditorContext, pointer: &Pointer) -> Option<Uuid> {
    // A click goes through what is locked.
    let mut unseen = context.view.hidden.clone();
    unseen.these.extend(&context.view.locked);
    let scene = context.editor.scene().without(&unseen.into());
    let level = context.editor.level();
    let in_rigs = context.settings.mode == Workspace::Character;
    let marker = |instance: &SceneInstance| {
        let reach = match &instance.entity.joint {
            Some(joint) if in_rigs => {
                (joint.kind != JointKind::Fixed || instance.body.is_none()).then_some(JOINT_REACH_POINTS)
            }
            _ => (instance.body.is_none() && instance.entity.role != Role::Terrain).then_some(ICON_REACH_POINTS),
        }?;
        let gap = context.camera.project(instance.pose.position, pointer.screen.size)?.distance(pointer.at);
        (gap < reach).then_some((gap, instance.entity.id))
    };
    let marked = scene.tagged(Tag::Meshless).chain(scene.tagged(Tag::Jointed));
    let marked = marked.filter(|instance| context.filter().shows(instance.entity.role));
    if let Some((_, id)) = marked.filter_map(marker).min_by(|a, b| a.0.total_cmp(&b.0)) {
        return Some(id);
    }
    let entity = level.entity(scene.ray(pointer.ray(), context.filter())?.entity)?;
    // A limb that is fixed stands for the joint that moves it.
    let mover =
        level.carriers(entity).find(|link| link.joint.as_ref().is_none_or(|joint| joint.kind != JointKind::Fixed));
    Some(mover.filter(|link| in_rigs && link.joint.is_some()).map_or(entity.id, |link| link.id))
}

/// The entities whose centre is in the box. A terrain never counts, or it would be in most boxes.
fn in_box(context: &EditorContext, pointer: &Pointer) -> Vec<Uuid> {
    let (from, to) = (pointer.pressed_at, pointer.at);
    let inside = |instance: &&SceneInstance| {
        let centre = context.camera.project(instance.bounds().centre(), pointer.screen.size);
        instance.entity.role != Role::Terrain
            && !instance.entity.is_group()
            && centre.is_some_and(|at| at.cmpge(from.min(to)).all() && at.cmple(from.max(to)).all())
    };
    context.scene().shown(context.filter()).filter(inside).map(|instance| instance.entity.id).collect()
}

/// A click, or a box once the pointer has moved.
pub(super) struct SelectDrag;

impl Drag for SelectDrag {
    fn release(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        select(context, pointer);
    }

    fn paint(&self, _: &EditorContext, overlay: &Overlay<'_>) {
        if let Some(pointer) = overlay.pointer.filter(|pointer| pointer.has_moved) {
            let area = Rect::from_two_pos(overlay.in_window(pointer.pressed_at), overlay.in_window(pointer.at));
            let edge = Stroke::new(1.0, Color32::WHITE);
            overlay.painter.rect(area, 0.0, theme::ACCENT.gamma_multiply(0.25), edge, egui::StrokeKind::Inside);
        }
    }
}
