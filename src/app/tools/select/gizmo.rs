//! The gizmo on the selection, and the edits that a drag of it makes.

use std::sync::Arc;

use egui::{Align2, Color32, Shape, Stroke, vec2};
use glam::{DQuat, DVec2, DVec3};

use super::picking::select;
use crate::app::context::{EditorContext, OnRefusal};
use crate::app::theme;
use crate::app::tools::Drag;
use crate::app::tools::overlay::{Overlay, caption};
use crate::app::tools::pointer::{Pointer, rise, snapped_on_ground};
use crate::editor::ops::edit::Edit;
use crate::editor::settings::Workspace;
use crate::level::joint::JointKind;
use crate::level::{Entity, Role};
use crate::space::{Pose, Ray};
use crate::tools::gizmo::{Change, Gizmo, GizmoDrag, GizmoMode, Handle, Screen};

/// The joint that the gizmo poses, in Character. A rig's fixed root is moved about instead.
fn posed_joint(context: &EditorContext) -> Option<&Arc<Entity>> {
    let entity = context
        .selected()
        .find(|entity| entity.joint.is_some())
        .filter(|_| context.settings.mode == Workspace::Character)?;
    let is_fixed_root =
        entity.joint.as_ref()?.kind == JointKind::Fixed && context.editor.level().rig_root(entity).id == entity.id;
    (!is_fixed_root).then_some(entity)
}

fn gizmo(context: &EditorContext) -> Option<Gizmo> {
    let level = context.editor.level();
    let own = &context.settings.own;
    if let Some(entity) = posed_joint(context) {
        let joint = entity.joint.as_ref()?;
        let pose = level.pose(entity);
        let axis = level.frame_of(entity).carry(joint.rest).rotation * joint.axis;
        let [across, third] = joint.cross_axes();
        let (mode, axes) = match joint.kind {
            JointKind::Fixed => return None,
            JointKind::Prismatic => (GizmoMode::Move, vec![axis]),
            JointKind::Hinge => (GizmoMode::Rotate, vec![axis]),
            JointKind::Universal => (GizmoMode::Rotate, vec![axis, pose.rotation * joint.secondary_axis]),
            JointKind::Ball => (GizmoMode::Rotate, [across, joint.axis, third].map(|axis| pose.rotation * axis).into()),
        };
        return Some(Gizmo { mode, origin: pose.position, axes });
    }
    let movers = movers(context);
    let mode = if context.settings.mode == Workspace::Level { own.gizmo } else { GizmoMode::Move };
    let first = movers.first().filter(|_| mode != GizmoMode::Scale || movers.iter().any(|entity| scales(entity)))?;
    let rotation =
        if own.gizmo_local || mode == GizmoMode::Scale { context.drawn_pose(first).rotation } else { DQuat::IDENTITY };
    let origin = movers.iter().map(|entity| context.drawn_pose(entity).position).sum::<DVec3>() / movers.len() as f64;
    Some(Gizmo { mode, origin, axes: DVec3::AXES.map(|axis| rotation * axis).into() })
}

fn movers(context: &EditorContext) -> Vec<Arc<Entity>> {
    let mut movers = if context.settings.mode == Workspace::Land {
        Vec::new()
    } else {
        context.editor.level().movers(&context.selection)
    };
    movers.retain(|entity| {
        context.filter().shows(entity.role) && !context.is_locked(entity) && !context.is_hidden(entity)
    });
    movers
}

/// Scale sizes an entity's own mesh or decal, so it means nothing without one.
fn scales(entity: &Entity) -> bool {
    (entity.solid.is_some() || entity.decal().is_some()) && entity.role != Role::Terrain
}

/// A drag of the gizmo, which moves, turns or scales entities, or poses a joint.
pub(super) struct EntityDrag {
    drag: GizmoDrag,
    /// The entities as they were, with their poses in the scene frame.
    subjects: Vec<(Arc<Entity>, Pose)>,
    posing: bool,
    /// Whether the level has yet to show the pointer's last place.
    is_stale: bool,
    start: DVec2,
    change: Option<Change>,
}

impl EntityDrag {
    pub(super) fn begin(context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<Self> {
        let gizmo = gizmo(context)?;
        let joint = posed_joint(context);
        let handle = gizmo.handle_at(screen, pointer)?;
        let entities = joint.map_or_else(|| movers(context), |joint| vec![joint.clone()]);
        let subjects =
            entities.into_iter().map(|entity| (entity.clone(), context.editor.level().pose(&entity))).collect();
        Some(Self {
            drag: GizmoDrag::new(gizmo, handle, pointer),
            subjects,
            posing: joint.is_some(),
            is_stale: false,
            start: pointer,
            change: None,
        })
    }

    /// The centre handle follows the pointer over the ground, where there is ground to follow.
    fn over_ground(&self, context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<Change> {
        let level = context.editor.as_drawn(context.editor.settled_level());
        let origin = self.drag.gizmo.origin;
        let applies =
            (self.drag.gizmo.mode, self.drag.handle) == (GizmoMode::Move, Handle::Centre) && context.filter().terrain;
        let under =
            level.ray_on_ground(Ray { from: origin + DVec3::Y * 1e4, direction: DVec3::NEG_Y }).filter(|_| applies)?;
        if self.subjects.iter().any(|(entity, _)| entity.role == Role::Terrain) {
            return None;
        }
        // As if the ground were lifted to the handle's height over it.
        let ray = screen.camera.ray(pointer + screen.camera.project(origin, screen.size)? - self.start, screen.size);
        let to = level.ray_on_ground(Ray { from: ray.from - (origin - under.point), ..ray })?.point;
        Some(Change::Move(
            if context.settings.own.gizmo_snap { snapped_on_ground(context, to) } else { to } - under.point,
        ))
    }

    fn edit(&self, context: &EditorContext, change: Change, (entity, pose): &(Arc<Entity>, Pose)) -> Option<Edit> {
        let level = context.editor.settled_level();
        let id = entity.id.to_string();
        // In Flat View the gizmo is drawn elsewhere.
        let origin = self.subjects.iter().map(|(_, pose)| pose.position).sum::<DVec3>() / self.subjects.len() as f64;
        let joint = entity.joint.as_ref().filter(|_| self.posing);
        Some(match (change, joint, self.drag.handle) {
            (Change::Turn { axis, radians }, Some(joint), _) if joint.kind == JointKind::Ball => {
                let rotation =
                    level.frame_of(entity).rotation.inverse() * DQuat::from_axis_angle(axis, radians) * pose.rotation;
                Edit::Transform { entity: id, translation: None, rotation: Some(rotation), scale: None }
            }
            // By its numbers, so that a drag far past a limit stays there rather than coming round.
            (_, Some(joint), Handle::Axis(index)) => {
                let mut values = joint.values(entity.transform.pose);
                values[index] += match change {
                    Change::Turn { radians, .. } => radians,
                    Change::Move(offset) | Change::Scale(offset) => offset.dot(self.drag.gizmo.axes[index]),
                };
                Edit::Pose { entity: id, values }
            }
            (Change::Move(offset), _, handle) => {
                let mut position = pose.position + offset;
                if handle == Handle::Centre
                    && (self.subjects.len() > 1 || context.editor.is_flat())
                    && entity.role != Role::Terrain
                {
                    // Each keeps its own height over the ground.
                    position.y = pose.position.y + rise(level, pose.position, position);
                }
                Edit::Place { entity: id, position: Some(position), rotation: None }
            }
            (Change::Turn { axis, radians }, ..) => {
                let turn = DQuat::from_axis_angle(axis, radians);
                Edit::Place {
                    entity: id,
                    position: Some(origin + turn * (pose.position - origin)),
                    rotation: Some(turn * pose.rotation),
                }
            }
            (Change::Scale(factors), ..) => {
                let scale = ((entity.transform.scale * factors * 1e4).round() / 1e4)
                    .clamp(DVec3::splat(1e-4), DVec3::splat(1e6));
                Edit::Transform {
                    entity: id,
                    translation: None,
                    rotation: None,
                    scale: Some(scale).filter(|_| scales(entity)),
                }
            }
        })
    }
}

impl Drag for EntityDrag {
    fn move_to(&mut self, _: &mut EditorContext, pointer: &Pointer) {
        self.is_stale = pointer.at != self.start || self.change.is_some();
    }

    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let own = &context.settings.own;
        let step = own.gizmo_snap.then_some(match self.drag.gizmo.mode {
            GizmoMode::Move => own.move_step_m,
            GizmoMode::Rotate => own.turn_step_deg.to_radians(),
            GizmoMode::Scale => own.scale_step,
        });
        let over_ground = self.over_ground(context, pointer.screen, pointer.at);
        let Some(change) = over_ground.or_else(|| self.drag.change(pointer.screen, pointer.at, step)) else { return };
        self.change = Some(change);
        let edits = self.subjects.iter().filter_map(|subject| self.edit(context, change, subject)).collect();
        context.preview(edits, OnRefusal::Warn);
    }

    fn release(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        if !pointer.has_moved && (context.settings.mode == Workspace::Character || pointer.is_double) {
            // The gizmo covers a joint's limbs and a group's members, so a click on those goes through it.
            self.cancel(context);
            select(context, pointer);
        } else {
            self.end(context);
        }
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_gizmo(context, overlay, Some(self.drag.handle));
        let change = self.change.filter(|_| context.settings.mode == Workspace::Level);
        let Some((change, pointer)) = change.zip(overlay.pointer) else { return };
        let words = match change {
            Change::Move(offset) => format!("{:.2} m", offset.length()),
            Change::Turn { radians, .. } => format!("{:.1}°", radians.to_degrees()),
            Change::Scale(factors) if factors.max_element() > 1.0 => format!("x {:.2}", factors.max_element()),
            Change::Scale(factors) => format!("x {:.2}", factors.min_element()),
        };
        caption(overlay.painter, Align2::LEFT_TOP, overlay.in_window(pointer.at) + vec2(22.0, 16.0), words);
    }
}

/// Paints only the `held` handle if there is one, and otherwise all of them, with the one under the pointer lit.
pub(super) fn paint_gizmo(context: &EditorContext, overlay: &Overlay<'_>, held: Option<Handle>) {
    let Some(gizmo) = gizmo(context) else { return };
    let Overlay { painter, screen, .. } = *overlay;
    let hovering = overlay.pointer.filter(|_| !overlay.is_dragging);
    let lit = held.or_else(|| gizmo.handle_at(screen, hovering?.at));
    for (handle, line) in gizmo.handles(screen) {
        if held.is_some_and(|held| held != handle) {
            continue;
        }
        let line: Vec<_> = line.iter().map(|point| overlay.in_window(*point)).collect();
        let colour = match handle {
            _ if lit == Some(handle) => Color32::from_rgb(255, 240, 120),
            Handle::Axis(index) | Handle::Plane(index) => theme::AXES[index],
            Handle::Centre => Color32::WHITE,
        };
        let tip = line[1];
        let along = (line[1] - line[0]).normalized();
        match (handle, gizmo.mode) {
            (Handle::Centre, _) => painter.circle(tip, 6.0, colour.gamma_multiply(0.35), Stroke::new(1.5, colour)),
            (Handle::Plane(_), _) => painter.add(Shape::convex_polygon(
                line[..4].into(),
                colour.gamma_multiply(0.4),
                Stroke::new(1.0, colour),
            )),
            (_, mode) => {
                painter.line(line.clone(), Stroke::new(4.5, Color32::from_black_alpha(90)));
                let head = vec![
                    tip + along * 8.0,
                    tip - along * 6.0 + along.rot90() * 5.5,
                    tip - along * 6.0 - along.rot90() * 5.5,
                ];
                painter.add(match mode {
                    GizmoMode::Move => Shape::convex_polygon(head, colour, Stroke::NONE),
                    GizmoMode::Scale => {
                        Shape::rect_filled(egui::Rect::from_center_size(tip, vec2(10.0, 10.0)), 1.0, colour)
                    }
                    GizmoMode::Rotate => Shape::Noop,
                });
                painter.line(line, Stroke::new(2.5, colour))
            }
        };
    }
}
