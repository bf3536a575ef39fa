//! Selecting in the viewport, and adding things where the pointer is.

use std::collections::BTreeSet;

use egui::{Pos2, Ui};
use glam::{DVec3, Vec3Swizzles};
use uuid::Uuid;

use super::Viewport;
use crate::app::adding::Addition;
use crate::app::desk::Desk;
use crate::editor::settings::Workspace;
use crate::editor::stage::{Actor, Filter};
use crate::level::joint::JointKind;
use crate::level::placement::Placer;
use crate::level::stock::Stock;
use crate::level::{Pose, Role};
use crate::terrain::Terrain;

const ICON_REACH_POINTS: f64 = 14.0;
const JOINT_REACH_POINTS: f64 = 7.0;

impl Viewport {
    pub(super) fn surface_at(&self, desk: &Desk, place: Pos2, filter: Filter) -> Option<DVec3> {
        let ray = self.ray(desk, place);
        desk.stage().ray(&desk.editor.drawn(), filter, ray).map(|hit| ray.at(hit.distance))
    }

    pub(crate) fn surface_under_pointer(&self, desk: &Desk) -> Option<DVec3> {
        self.surface_at(desk, self.pointer?, desk.filter())
    }

    /// Where something would stand: on a terrain or the top of a prop, shown or not, or else on the plane at height 0.
    pub(super) fn standing_place(&self, desk: &Desk, place: Pos2) -> DVec3 {
        let (ray, pivot) = (self.ray(desk, place), desk.camera.pivot());
        // Character looks nearly level, at a figure, so the ground that counts is the ground beside that.
        let beside = desk.settings.mode == Workspace::Character && desk.stage().shown(desk.filter()).next().is_some();
        let ray = if beside {
            crate::level::Ray {
                from: pivot + desk.camera.rotation() * DVec3::X * 1.2 + DVec3::Y * 50.0,
                direction: DVec3::NEG_Y,
            }
        } else {
            ray
        };
        let hit = desk
            .stage()
            .shown(Filter { characters: false, ..Filter::ALL })
            .filter_map(|actor| actor.ray_on_top(ray))
            .chain(desk.editor.drawn().ray_on_ground(ray).map(|hit| hit.distance))
            .reduce(f64::min);
        let to_plane = Some(-ray.from.y / ray.direction.y)
            .filter(|&distance| distance > 0.0 && ray.at(distance).distance(pivot) < 4.0 * desk.camera.distance_m);
        ray.at(hit.or(to_plane).unwrap_or_else(|| (pivot - ray.from).dot(ray.direction)))
    }

    pub(crate) fn add_at(&mut self, desk: &mut Desk, addition: Addition, place: Pos2) {
        let mut at = self.standing_place(desk, place);
        if desk.settings.own.gizmo_snap {
            at = super::gizmo::snapped_on_ground(desk, at);
        }
        let on_ground = desk.editor.drawn().ground_under(at).is_some_and(|ground| ground.distance(at) < 1e-3);
        // At a cliff's edge, a building's lowest corner would be at the foot.
        let is_smooth = |(frame, terrain): (Pose, &Terrain)| {
            let local = frame.to_local(at).xz();
            terrain.broken_cells(terrain.layout.samples_between(local - 5.0, local + 5.0)).is_empty()
        };
        let sinks =
            addition == Addition::Stock(Stock::House) && desk.editor.level().terrain_under(at).is_some_and(is_smooth);
        let placer = on_ground.then_some(if sinks { Placer::Base } else { Placer::Surface });
        match addition.command(desk.stored_place(at), desk.camera.heading(), placer) {
            Some(command) => drop(desk.run(&command)),
            None => self.wants_terrain_at = Some(at),
        }
    }

    /// A model dragged in from the asset panel.
    pub(super) fn take_dropped_model(&mut self, ui: &Ui, desk: &mut Desk) {
        let released = ui.input(|input| input.pointer.latest_pos().filter(|_| input.pointer.any_released()));
        if let Some(place) = released.filter(|&place| self.rect.contains(place))
            && let Some(addition) = egui::DragAndDrop::take_payload::<Addition>(ui.ctx())
        {
            self.add_at(desk, *addition, place);
            ui.ctx().request_repaint();
        }
    }

    /// Ends a click or a box at `place`.
    pub(super) fn select(&self, desk: &mut Desk, place: Pos2) {
        let level = desk.editor.level();
        let picked =
            if self.has_moved { self.in_box(desk, place) } else { self.clicked(desk, place).into_iter().collect() };
        // Outside Character a rig is one thing.
        let whole = |id| {
            level
                .entity(id)
                .filter(|_| desk.settings.mode != Workspace::Character)
                .map_or(id, |it| level.rig_root(it).id)
        };
        let picked: BTreeSet<_> = picked.into_iter().map(whole).collect();
        desk.selection = match self.modifiers.shift || self.modifiers.command {
            false => picked,
            true if self.has_moved => &desk.selection | &picked,
            true => &desk.selection ^ &picked,
        };
    }

    fn clicked(&self, desk: &Desk, place: Pos2) -> Option<Uuid> {
        let (stage, level, in_rigs) = (desk.stage(), desk.editor.level(), desk.settings.mode == Workspace::Character);
        let marker = |actor: &Actor| {
            let reach = match &actor.entity.joint {
                Some(joint) if in_rigs => {
                    (joint.kind != JointKind::Fixed || actor.body.is_none()).then_some(JOINT_REACH_POINTS)
                }
                _ => (actor.body.is_none() && actor.entity.role != Role::Terrain).then_some(ICON_REACH_POINTS),
            }?;
            let gap = desk.camera.project(actor.pose.position, self.size())?.distance(self.inside(place));
            (gap < reach).then_some((gap, actor.entity.id))
        };
        if let Some((_, id)) = stage.shown(desk.filter()).filter_map(marker).min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(id);
        }
        let entity = level.entity(stage.ray(&desk.editor.drawn(), desk.filter(), self.ray(desk, place))?.entity)?;
        // A limb that is fixed stands for the joint that moves it.
        let mover =
            level.carriers(entity).find(|link| link.joint.as_ref().is_none_or(|joint| joint.kind != JointKind::Fixed));
        Some(mover.filter(|link| in_rigs && link.joint.is_some()).map_or(entity.id, |link| link.id))
    }

    /// What has its centre in the box. A terrain never does, or it would be in most boxes.
    fn in_box(&self, desk: &Desk, place: Pos2) -> Vec<Uuid> {
        let (from, to) = (self.inside(self.pressed_at), self.inside(place));
        let inside = |actor: &&Actor| {
            let centre = desk
                .camera
                .project(actor.body.as_ref().map_or(actor.pose.position, |body| body.bounds.centre()), self.size());
            actor.entity.role != Role::Terrain
                && centre.is_some_and(|at| at.cmpge(from.min(to)).all() && at.cmple(from.max(to)).all())
        };
        desk.stage().shown(desk.filter()).filter(inside).map(|actor| actor.entity.id).collect()
    }
}
