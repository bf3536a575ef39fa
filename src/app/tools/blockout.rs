//! The tool that draws a block: a drag gives its outline, on the ground or on a face of another.

use egui::{Align2, CursorIcon, Ui, vec2};
use glam::{DQuat, DVec3, Vec3Swizzles};

use super::overlay::{CHOSEN, Overlay, caption};
use super::place::standing_place;
use super::pointer::Pointer;
use super::snapping::{box_size, corner_near, on_grid};
use super::tool::{Drag, Hints, Tool};
use crate::app::context::EditorContext;
use crate::app::widgets::{hint, number_row, section};
use crate::editor::ops::arguments::Place;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::spawn::Spawn;
use crate::level::extras::Block;
use crate::space::{Bounds, Pose};

/// An outline that is only a line is this thick, which makes a wall.
const WALL_M: f64 = 0.25;

pub(super) struct BlockTool {
    block: Block,
    height_m: f64,
    /// How far one stands out of a wall.
    depth_m: f64,
}

impl BlockTool {
    pub(super) fn new(block: Block) -> Self {
        Self { block, height_m: block.usual_size().y, depth_m: 1.0 }
    }
}

/// The plane that is drawn on.
#[derive(Clone, Copy)]
struct Face {
    /// It has the axes of the box that the face belongs to, and its grid starts at that box's corner.
    frame: Pose,
    /// The way that it faces, as one of the frame's axes or its opposite.
    normal: DVec3,
    /// Where the pointer is on it, in the frame.
    at: DVec3,
    is_ground: bool,
}

impl Face {
    fn under(context: &EditorContext, pointer: &Pointer) -> Self {
        let (scene, ray) = (context.scene(), pointer.ray());
        let on_box = scene.ray(ray, context.filter()).and_then(|hit| {
            let instance =
                scene.instance(hit.entity).filter(|it| it.entity.block().is_none_or(|it| it == Block::Box))?;
            let half = box_size(&instance.entity)? / 2.0;
            let at = instance.pose.to_local(ray.at(hit.distance));
            let axis = (at.abs() - half).max_position();
            // An upright box on the world's axes shares the world's grid.
            let is_square = instance.pose.rotation.abs_diff_eq(DQuat::IDENTITY, 1e-9);
            let frame = if is_square {
                Pose::default()
            } else {
                instance.pose.carry(Pose { position: -half, ..Pose::default() })
            };
            let normal = DVec3::AXES[axis] * at[axis].signum();
            Some(Self { frame, normal, at: frame.to_local(ray.at(hit.distance)), is_ground: false })
        });
        let on_ground =
            || Self { frame: Pose::default(), normal: DVec3::Y, at: standing_place(context, pointer), is_ground: true };
        let face = on_box.unwrap_or_else(on_ground);
        match corner_near(context, pointer, None) {
            // From a corner it is drawn level, so that the next wall stands as the last one does.
            Some(corner) => Self { normal: DVec3::Y, at: face.frame.to_local(corner), is_ground: false, ..face },
            None => Self { at: face.snapped(context, pointer, face.at), ..face },
        }
    }

    /// A place in the frame, on the plane and on its grid.
    fn snapped(self, context: &EditorContext, pointer: &Pointer, at: DVec3) -> DVec3 {
        let corner = corner_near(context, pointer, None).map(|corner| self.frame.to_local(corner));
        let across = corner.unwrap_or(at.map(|metres| on_grid(context, pointer, metres)));
        DVec3::select(self.normal.cmpeq(DVec3::ZERO), across, self.at)
    }
}

#[derive(Clone, Copy)]
struct Drawing {
    block: Block,
    face: Face,
    /// How far it stands out of the face.
    out_m: f64,
    /// The far corner, in the face's frame.
    to: DVec3,
    /// The drag is a wall's line, and not an outline's diagonal.
    is_wall: bool,
}

impl Drawing {
    /// A wall at an angle gets a frame whose X runs along it.
    fn squared(self) -> Self {
        let (at, drag) = (self.face.at, self.to - self.face.at);
        if !self.is_wall || drag.xz().abs().min_element() < 1e-6 {
            return self;
        }
        let along = Pose { position: at.with_y(0.0), rotation: DQuat::from_rotation_y((-drag.z).atan2(drag.x)) };
        let face = Face { frame: self.face.frame.carry(along), at: DVec3::Y * at.y, ..self.face };
        Self { face, to: face.at.with_x(drag.length()), ..self }
    }

    /// In the face's frame.
    fn bounds(&self, context: &EditorContext) -> Bounds {
        let Face { at, normal, .. } = self.face;
        let to = self.to + normal * self.out_m;
        let mut bounds = Bounds { min: at.min(to), max: at.max(to) };
        if self.to == at {
            // A click gives the usual size.
            let half = DVec3::select(normal.cmpeq(DVec3::ZERO), self.block.usual_size() / 2.0, DVec3::ZERO);
            bounds = Bounds { min: bounds.min - half, max: bounds.max + half };
        }
        bounds.max =
            DVec3::select((bounds.max - bounds.min).cmplt(DVec3::splat(1e-6)), bounds.min + WALL_M, bounds.max);
        if self.face.is_ground && matches!(self.block, Block::Box | Block::Cylinder) {
            // On a slope it reaches down to the ground all round.
            let level = context.editor.drawn();
            let ground_under = |at| level.ground_under(self.face.frame.to_outer(at));
            let feet = bounds.corners().into_iter().filter_map(ground_under);
            let is_on_terrain = ground_under(at).is_some_and(|ground| (ground.y - at.y).abs() < 1.0);
            bounds.min.y = feet.filter(|_| is_on_terrain).fold(bounds.min.y, |lowest, foot| lowest.min(foot.y));
        }
        Bounds { min: (bounds.min * 1e3).round() / 1e3, max: (bounds.max * 1e3).round() / 1e3 }
    }

    fn spawn(&self, context: &EditorContext) -> Spawn {
        let bounds = self.bounds(context);
        let (size, drag) = (bounds.max - bounds.min, (self.to - self.face.at).xz());
        let is_along_x = drag.x.abs() > drag.y.abs();
        // Quarter turns to the left. Stairs and a wedge rise the way of the drag, and a wall runs along it.
        let quarters = match self.block {
            Block::Stairs | Block::Wedge if is_along_x => {
                if drag.x < 0.0 {
                    1
                } else {
                    3
                }
            }
            Block::Stairs | Block::Wedge if drag.y > 0.0 => 2,
            Block::Doorway if size.z > size.x => 1,
            _ => 0,
        };
        Spawn {
            block: Some(self.block),
            at: Some(Place::Scene(context.stored_place(self.face.frame.to_outer(bounds.centre())))),
            rotation: Some(
                self.face.frame.rotation * DQuat::from_rotation_y(f64::from(quarters) * std::f64::consts::FRAC_PI_2),
            ),
            scale: Some(
                if quarters % 2 == 1 { size.zyx() } else { size }.map(|metres| (metres * 1e3).round().max(1.0) / 1e3),
            ),
            ..Spawn::default()
        }
    }
}

impl Drag for Drawing {
    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        let ray = self.face.frame.ray_to_local(pointer.ray());
        let distance = (self.face.at - ray.from).dot(self.face.normal) / ray.direction.dot(self.face.normal);
        if pointer.has_moved && (0.0..1e5).contains(&distance) {
            self.to = self.face.snapped(context, pointer, ray.at(distance));
        }
        let is_line = self.block == Block::Doorway || self.block == Block::Box && pointer.modifiers.shift;
        self.is_wall = is_line && self.face.normal == DVec3::Y;
    }

    fn release(&mut self, context: &mut EditorContext, _: &Pointer) {
        context.run(Edit::Spawn(self.squared().spawn(context)));
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        let squared = self.squared();
        let (bounds, pen) = (squared.bounds(context), overlay.pen(squared.face.frame));
        let corners = bounds.corners();
        for (from, to) in corners.iter().flat_map(|from| corners.iter().map(move |to| (*from, *to))) {
            if to.cmpgt(from).bitmask().count_ones() == 1 && to.cmpge(from).all() {
                pen.line(&[from, to], 1.5, CHOSEN);
            }
        }
        if let Some(pointer) = overlay.pointer {
            let size = bounds.max - bounds.min;
            let words = format!("{:.2} × {:.2} m, {:.2} m high", size.x, size.z, size.y);
            caption(overlay.painter, Align2::LEFT_TOP, overlay.in_window(pointer.at) + vec2(22.0, 16.0), words);
        }
    }
}

impl Tool for BlockTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let face = Face::under(context, pointer);
        let out_m = if face.normal == DVec3::Y { self.height_m } else { self.depth_m };
        Some(Box::new(Drawing { block: self.block, face, out_m, to: face.at, is_wall: false }))
    }

    fn options(&mut self, ui: &mut Ui, _: &mut EditorContext) {
        section(ui, self.block.name(), true, |ui| {
            number_row(
                ui,
                "Height",
                "Of one that is drawn on the ground, or on a top.",
                &mut self.height_m,
                0.01..=1e4,
                " m",
            );
            number_row(ui, "Depth", "Of one that is drawn on a side.", &mut self.depth_m, 0.01..=1e4, " m");
            hint(ui, "Corners snap to the move step, and to the corners of other blocks. Ctrl turns that off.");
        });
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape(match self.block {
            Block::Box => "Drag its outline    Shift + drag: a wall at any angle    After Escape, its dots stretch it",
            Block::Stairs | Block::Wedge => "Drag its outline, from the low end to the high one",
            Block::Cylinder => "Drag its outline",
            Block::Doorway => "Drag along the wall",
        })
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
        if let Some(pointer) = overlay.pointer.filter(|_| !overlay.is_dragging) {
            let face = Face::under(context, &pointer);
            overlay.pen(face.frame).dot(face.at, 4.0, CHOSEN);
        }
    }
}
