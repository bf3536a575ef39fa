//! The gizmo on the selection, and the commands that a drag of it makes.

use std::sync::Arc;

use egui::{Color32, Painter, Shape, Stroke, vec2};
use glam::{DQuat, DVec2, DVec3};

use super::{Drag, Viewport};
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::editor::ops::command::Command;
use crate::editor::settings::Workspace;
use crate::level::joint::JointKind;
use crate::level::{Entity, Level, Role};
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
    let (level, own) = (context.editor.level(), &context.settings.own);
    if let Some(entity) = posed_joint(context) {
        let (joint, pose) = (entity.joint.as_ref()?, level.pose(entity));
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
    movers.retain(|entity| context.filter().shows(entity.role));
    movers
}

/// Scale sizes an entity's own mesh or decal, so it means nothing without one.
fn scales(entity: &Entity) -> bool {
    (entity.solid.is_some() || entity.decal().is_some()) && entity.role != Role::Terrain
}

/// The nearest crossing of the move grid, as high over the ground as `at` is.
pub(crate) fn snapped_on_ground(context: &EditorContext, at: DVec3) -> DVec3 {
    let (step, level) = (context.settings.own.move_step_m, &context.editor.as_drawn(context.editor.settled_level()));
    let to = ((at / step).round() * step).with_y(at.y);
    to + DVec3::Y * rise(level, at, to)
}

/// How much higher the ground is under `to` than under `from`.
fn rise(level: &Level, from: DVec3, to: DVec3) -> f64 {
    let ground = |at: DVec3| {
        level.ray_on_ground(Ray { from: at + DVec3::Y * 1e4, direction: DVec3::NEG_Y }).map(|hit| hit.local.y)
    };
    ground(to).zip(ground(from)).map_or(0.0, |(to, from)| to - from)
}

pub(crate) struct Handling {
    drag: GizmoDrag,
    /// The entities as they were, with their poses in the scene frame.
    subjects: Vec<(Arc<Entity>, Pose)>,
    posing: bool,
    /// The pointer, until it has been acted on. Only its last place in a frame counts.
    pointer: Option<DVec2>,
    start: DVec2,
    pub change: Option<Change>,
}

impl Handling {
    pub(crate) fn begin(context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<Self> {
        let (gizmo, joint) = (gizmo(context)?, posed_joint(context));
        let handle = gizmo.handle_at(screen, pointer)?;
        let entities = joint.map_or_else(|| movers(context), |joint| vec![joint.clone()]);
        let subjects =
            entities.into_iter().map(|entity| (entity.clone(), context.editor.level().pose(&entity))).collect();
        Some(Self {
            drag: GizmoDrag::new(gizmo, handle, pointer),
            subjects,
            posing: joint.is_some(),
            pointer: None,
            start: pointer,
            change: None,
        })
    }

    pub(crate) fn move_to(&mut self, pointer: DVec2) {
        self.pointer = Some(pointer).filter(|&pointer| pointer != self.start || self.change.is_some());
    }

    /// The centre handle follows the pointer over the ground, where there is ground to follow.
    fn over_ground(&self, context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<Change> {
        let (level, origin) = (context.editor.as_drawn(context.editor.settled_level()), self.drag.gizmo.origin);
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

    fn command(
        &self,
        context: &EditorContext,
        change: Change,
        (entity, pose): &(Arc<Entity>, Pose),
    ) -> Option<Command> {
        let (level, id) = (context.editor.settled_level(), entity.id.to_string());
        // In Flat View the gizmo is drawn elsewhere.
        let origin = self.subjects.iter().map(|(_, pose)| pose.position).sum::<DVec3>() / self.subjects.len() as f64;
        let joint = entity.joint.as_ref().filter(|_| self.posing);
        Some(match (change, joint, self.drag.handle) {
            (Change::Turn { axis, radians }, Some(joint), _) if joint.kind == JointKind::Ball => {
                let rotation =
                    level.frame_of(entity).rotation.inverse() * DQuat::from_axis_angle(axis, radians) * pose.rotation;
                Command::Transform { entity: id, translation: None, rotation: Some(rotation), scale: None }
            }
            // By its numbers, so that a drag far past a limit stays there rather than coming round.
            (_, Some(joint), Handle::Axis(index)) => {
                let mut values = joint.values(entity.transform.pose);
                values[index] += match change {
                    Change::Turn { radians, .. } => radians,
                    Change::Move(offset) | Change::Scale(offset) => offset.dot(self.drag.gizmo.axes[index]),
                };
                Command::Pose { entity: id, values }
            }
            (Change::Move(offset), _, handle) => {
                let mut position = pose.position + offset;
                if handle == Handle::Centre
                    && (self.subjects.len() > 1 || context.editor.is_flat)
                    && entity.role != Role::Terrain
                {
                    // Each keeps its own height over the ground.
                    position.y = pose.position.y + rise(level, pose.position, position);
                }
                Command::Place { entity: id, position: Some(position), rotation: None }
            }
            (Change::Turn { axis, radians }, ..) => {
                let turn = DQuat::from_axis_angle(axis, radians);
                Command::Place {
                    entity: id,
                    position: Some(origin + turn * (pose.position - origin)),
                    rotation: Some(turn * pose.rotation),
                }
            }
            (Change::Scale(factors), ..) => {
                let scale = ((entity.transform.scale * factors * 1e4).round() / 1e4)
                    .clamp(DVec3::splat(1e-4), DVec3::splat(1e6));
                Command::Transform {
                    entity: id,
                    translation: None,
                    rotation: None,
                    scale: Some(scale).filter(|_| scales(entity)),
                }
            }
        })
    }
}

impl Viewport {
    pub(super) fn show_gizmo_drag(&mut self, context: &mut EditorContext) {
        let screen = self.screen(context);
        let Some((_, Drag::Gizmo(handling))) = &mut self.drag else { return };
        let Some(pointer) = handling.pointer.take() else { return };
        let own = &context.settings.own;
        let step = [own.move_step_m, own.turn_step_deg.to_radians(), own.scale_step][handling.drag.gizmo.mode as usize];
        let step = own.gizmo_snap.then_some(step);
        let Some(change) =
            handling.over_ground(context, screen, pointer).or_else(|| handling.drag.change(screen, pointer, step))
        else {
            return;
        };
        handling.change = Some(change);
        let commands: Vec<_> =
            handling.subjects.iter().filter_map(|subject| handling.command(context, change, subject)).collect();
        context.editor.preview(&commands).unwrap_or_else(|fault| context.log.warn(fault));
    }

    pub(super) fn paint_gizmo(&self, painter: &Painter, context: &EditorContext) {
        let Some(gizmo) = gizmo(context).filter(|_| context.placing.is_none()) else { return };
        let screen = self.screen(context);
        let lit = match &self.drag {
            Some((_, Drag::Gizmo(handling))) => Some(handling.drag.handle),
            Some(_) => None,
            None => self.pointer.and_then(|pointer| gizmo.handle_at(screen, self.inside(pointer))),
        };
        for (handle, line) in gizmo.handles(screen) {
            let line: Vec<_> = line.iter().map(|point| self.rect.min + vec2(point.x as f32, point.y as f32)).collect();
            let colour = match handle {
                _ if lit == Some(handle) => Color32::from_rgb(255, 240, 120),
                Handle::Axis(index) | Handle::Plane(index) => theme::AXES[index],
                Handle::Centre => Color32::WHITE,
            };
            let (tip, along) = (line[1], (line[1] - line[0]).normalized());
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
}
