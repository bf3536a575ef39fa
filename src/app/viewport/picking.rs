//! Selecting in the viewport, and adding things where the pointer is.

use std::collections::BTreeSet;

use egui::{Pos2, Ui};
use glam::{DVec3, Vec3Swizzles};
use uuid::Uuid;

use super::Viewport;
use crate::app::adding::Addition;
use crate::app::context::EditorContext;
use crate::assets::builtin::BuiltinModel;
use crate::editor::settings::Workspace;
use crate::level::Role;
use crate::level::joint::JointKind;
use crate::level::placement::Placer;
use crate::scene::{Filter, SceneInstance};
use crate::space::Pose;
use crate::terrain::Terrain;

const ICON_REACH_POINTS: f64 = 14.0;
const JOINT_REACH_POINTS: f64 = 7.0;

impl Viewport {
    pub(super) fn surface_at(&self, context: &EditorContext, place: Pos2, filter: Filter) -> Option<DVec3> {
        let ray = self.ray(context, place);
        context.scene().ray(&context.editor.drawn(), filter, ray).map(|hit| ray.at(hit.distance))
    }

    pub(crate) fn surface_under_pointer(&self, context: &EditorContext) -> Option<DVec3> {
        self.surface_at(context, self.pointer?, context.filter())
    }

    /// Where something would stand: on a terrain or the top of a prop, shown or not, or else on the plane at height 0.
    pub(super) fn standing_place(&self, context: &EditorContext, place: Pos2) -> DVec3 {
        let (ray, pivot) = (self.ray(context, place), context.camera.pivot());
        // Character looks nearly level, at a figure, so the ground that counts is the ground beside that.
        let beside =
            context.settings.mode == Workspace::Character && context.scene().shown(context.filter()).next().is_some();
        let ray = if beside {
            crate::space::Ray {
                from: pivot + context.camera.rotation() * DVec3::X * 1.2 + DVec3::Y * 50.0,
                direction: DVec3::NEG_Y,
            }
        } else {
            ray
        };
        let hit = context
            .scene()
            .shown(Filter { characters: false, ..Filter::ALL })
            .filter_map(|instance| instance.ray_on_top(ray))
            .chain(context.editor.drawn().ray_on_ground(ray).map(|hit| hit.distance))
            .reduce(f64::min);
        let to_plane = Some(-ray.from.y / ray.direction.y)
            .filter(|&distance| distance > 0.0 && ray.at(distance).distance(pivot) < 4.0 * context.camera.distance_m);
        ray.at(hit.or(to_plane).unwrap_or_else(|| (pivot - ray.from).dot(ray.direction)))
    }

    pub(crate) fn add_at(&mut self, context: &mut EditorContext, addition: Addition, place: Pos2) {
        let mut at = self.standing_place(context, place);
        if context.settings.own.gizmo_snap {
            at = super::gizmo::snapped_on_ground(context, at);
        }
        let on_ground = context.editor.drawn().ground_under(at).is_some_and(|ground| ground.distance(at) < 1e-3);
        // At a cliff's edge, a building's lowest corner would be at the foot.
        let is_smooth = |(frame, terrain): (Pose, &Terrain)| {
            let local = frame.to_local(at).xz();
            terrain.broken_cells(terrain.layout.samples_between(local - 5.0, local + 5.0)).is_empty()
        };
        let sinks = addition == Addition::BuiltinModel(BuiltinModel::House)
            && context.editor.level().terrain_under(at).is_some_and(is_smooth);
        let placer = on_ground.then_some(if sinks { Placer::Base } else { Placer::Surface });
        match addition.command(context.stored_place(at), context.camera.heading(), placer) {
            Some(command) => drop(context.run(&command)),
            None => self.wants_terrain_at = Some(at),
        }
    }

    /// A model dragged in from the asset panel.
    pub(super) fn take_dropped_model(&mut self, ui: &Ui, context: &mut EditorContext) {
        let released = ui.input(|input| input.pointer.latest_pos().filter(|_| input.pointer.any_released()));
        if let Some(place) = released.filter(|&place| self.rect.contains(place))
            && let Some(addition) = egui::DragAndDrop::take_payload::<Addition>(ui.ctx())
        {
            self.add_at(context, *addition, place);
            ui.ctx().request_repaint();
        }
    }

    /// Ends a click or a box at `place`.
    pub(super) fn select(&self, context: &mut EditorContext, place: Pos2) {
        let level = context.editor.level();
        let picked = if self.has_moved {
            self.in_box(context, place)
        } else {
            self.clicked(context, place).into_iter().collect()
        };
        // Outside Character a rig is one thing.
        let whole = |id| {
            level
                .entity(id)
                .filter(|_| context.settings.mode != Workspace::Character)
                .map_or(id, |it| level.rig_root(it).id)
        };
        let picked: BTreeSet<_> = picked.into_iter().map(whole).collect();
        context.selection = match self.modifiers.shift || self.modifiers.command {
            false => picked,
            true if self.has_moved => &context.selection | &picked,
            true => &context.selection ^ &picked,
        };
    }

    fn clicked(&self, context: &EditorContext, place: Pos2) -> Option<Uuid> {
        let (scene, level, in_rigs) =
            (context.scene(), context.editor.level(), context.settings.mode == Workspace::Character);
        let marker = |instance: &SceneInstance| {
            let reach = match &instance.entity.joint {
                Some(joint) if in_rigs => {
                    (joint.kind != JointKind::Fixed || instance.body.is_none()).then_some(JOINT_REACH_POINTS)
                }
                _ => (instance.body.is_none() && instance.entity.role != Role::Terrain).then_some(ICON_REACH_POINTS),
            }?;
            let gap = context.camera.project(instance.pose.position, self.size())?.distance(self.inside(place));
            (gap < reach).then_some((gap, instance.entity.id))
        };
        if let Some((_, id)) = scene.shown(context.filter()).filter_map(marker).min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(id);
        }
        let entity =
            level.entity(scene.ray(&context.editor.drawn(), context.filter(), self.ray(context, place))?.entity)?;
        // A limb that is fixed stands for the joint that moves it.
        let mover =
            level.carriers(entity).find(|link| link.joint.as_ref().is_none_or(|joint| joint.kind != JointKind::Fixed));
        Some(mover.filter(|link| in_rigs && link.joint.is_some()).map_or(entity.id, |link| link.id))
    }

    /// What has its centre in the box. A terrain never does, or it would be in most boxes.
    fn in_box(&self, context: &EditorContext, place: Pos2) -> Vec<Uuid> {
        let (from, to) = (self.inside(self.pressed_at), self.inside(place));
        let inside = |instance: &&SceneInstance| {
            let centre = context.camera.project(
                instance.body.as_ref().map_or(instance.pose.position, |body| body.bounds.centre()),
                self.size(),
            );
            instance.entity.role != Role::Terrain
                && centre.is_some_and(|at| at.cmpge(from.min(to)).all() && at.cmple(from.max(to)).all())
        };
        context.scene().shown(context.filter()).filter(inside).map(|instance| instance.entity.id).collect()
    }
}
