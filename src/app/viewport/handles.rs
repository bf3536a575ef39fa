//! The points of features in the viewport: where they are, and dragging them.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};
use uuid::Uuid;

use super::brush::aim;
use crate::app::context::EditorContext;
use crate::editor::ops::command::Command;
use crate::editor::ops::features::FeatureRef;
use crate::level::Level;
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Centreline, Feature, Outline, SettingValue, nearest_on};
use crate::tools::gizmo::Screen;

/// How near, in points, the pointer must be to take hold.
const REACH: f64 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grip {
    Point(usize),
    /// Between this point and the next. Dragging it makes a point there.
    After(usize),
    Whole,
}

/// A feature as the viewport marks it, in the terrain's own metres.
pub(super) struct Marks {
    /// Its course, outline or rim.
    pub line: Vec<DVec3>,
    pub grips: Vec<(Grip, DVec3)>,
}

pub(super) fn on_ground(terrain: &Terrain, at: DVec2) -> DVec3 {
    DVec3::new(at.x, terrain.drawn_height_at(terrain.layout.clamp(at)).unwrap_or_default(), at.y)
}

/// A closed line through `corners` that lies on the ground.
pub(super) fn draped(terrain: &Terrain, corners: &[DVec2]) -> Vec<DVec3> {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let steps = (128 / corners.len().max(1)).max(1) as u32;
    let along =
        sides.flat_map(|(from, to)| (0..steps).map(move |step| from.lerp(*to, f64::from(step) / f64::from(steps))));
    along.chain(corners.first().copied()).map(|at| on_ground(terrain, at)).collect()
}

pub(super) fn ring(centre: DVec2, radius: f64) -> Vec<DVec2> {
    (0..48).map(|step| centre + DVec2::from_angle(f64::from(step) / 48.0 * std::f64::consts::TAU) * radius).collect()
}

impl Marks {
    pub(super) fn of(feature: &Feature, terrain: &Terrain) -> Self {
        let plan: Vec<_> = feature.points.iter().map(|point| point.xz()).collect();
        let place = |at| on_ground(terrain, at);
        let (line, points, between): (_, Vec<_>, Vec<_>) = match feature.kind.outline() {
            Outline::Path => {
                let drawn = |&at: &DVec3| if terrain.is_flattened { place(at.xz()) } else { at };
                let (line, marks): (Vec<_>, _) =
                    (feature.centreline.line.iter().map(drawn).collect(), &feature.centreline.marks);
                let between = marks.windows(2).map(|span| line[(span[0] + span[1]) / 2]).collect();
                (line.clone(), marks.iter().map(|&mark| line[mark]).collect(), between)
            }
            Outline::Circle => (draped(terrain, &ring(plan[0], feature.reach_m())), vec![place(plan[0])], Vec::new()),
            Outline::Polygon => {
                let between = plan.iter().zip(plan.iter().cycle().skip(1)).map(|(from, to)| place(from.midpoint(*to)));
                (draped(terrain, &plan), plan.iter().copied().map(place).collect(), between.collect())
            }
        };
        let points = points.into_iter().enumerate().map(|(index, at)| (Grip::Point(index), at));
        let between = between.into_iter().enumerate().map(|(index, at)| (Grip::After(index), at));
        Self { line, grips: points.chain(between).collect() }
    }

    /// What the pointer is over, and how far from it. Only the chosen feature shows its grips.
    fn under(&self, pose: Pose, screen: Screen, pointer: DVec2, is_chosen: bool) -> Option<(f64, Grip, DVec3)> {
        let Screen { camera, size } = screen;
        let grip = |&(grip, at): &(Grip, DVec3)| {
            let gap = camera.project(pose.to_outer(at), size)?.distance(pointer);
            // A point wins over the mark beside it.
            (gap < REACH).then_some((gap - if matches!(grip, Grip::Point(_)) { 3.0 } else { 2.0 } * REACH, grip, at))
        };
        let piece = |piece: &[DVec3]| {
            let [from, to] = camera.project_segment(pose.to_outer(piece[0]), pose.to_outer(piece[1]), size)?;
            let (share, gap) = nearest_on(from, to, pointer);
            (gap < REACH).then(|| (gap, Grip::Whole, piece[0].lerp(piece[1], share)))
        };
        let grips = self.grips.iter().filter(|_| is_chosen).filter_map(grip);
        grips.chain(self.line.windows(2).filter_map(piece)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The feature under the pointer, the part of it, and where that is.
pub(super) fn grip_at(context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<(&Feature, Grip, DVec3)> {
    let ((id, record, _), drawn) = (context.ground()?, context.editor.drawn());
    let terrain = drawn.terrains().get(&id)?;
    let pose = context.editor.level().pose(context.editor.level().entity(id)?);
    let under = |feature: &Feature| {
        Marks::of(feature, terrain).under(pose, screen, pointer, context.land.feature.as_ref() == Some(&feature.id))
    };
    let (feature, (_, grip, at)) = record
        .features
        .iter()
        .filter_map(|feature| Some((feature, under(feature)?)))
        .min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    Some((feature, grip, at))
}

pub(super) struct PointDrag {
    terrain: Uuid,
    /// The level without this feature, on whose ground the pointer is traced.
    ground: Level,
    /// As it was at the press.
    feature: Feature,
    /// Its points at the press, with any new one among them.
    points: Vec<DVec3>,
    index: usize,
    /// `None` moves them all.
    point: Option<usize>,
    held: DVec3,
    pressed_at: DVec2,
    /// Shift was down at the press, so the drag is up and down.
    lifts: bool,
    pub pointer: Option<DVec2>,
}

impl PointDrag {
    /// Chooses the feature under the pointer. One that was chosen already is taken hold of.
    pub(super) fn begin(
        context: &mut EditorContext,
        screen: Screen,
        pointer: DVec2,
        lifts: bool,
    ) -> Option<Option<Self>> {
        let (feature, grip, held) = grip_at(context, screen, pointer).map(|(it, grip, at)| (it.clone(), grip, at))?;
        let chosen = context.chosen_feature().filter(|(_, chosen)| chosen.id == feature.id).map(|(index, _)| index);
        context.choose_feature(&feature.id);
        let (Some(index), Some(terrain)) = (chosen, context.terrain()) else { return Some(None) };
        let mut points = feature.points.clone();
        let point = match grip {
            Grip::Point(point) => Some(point),
            Grip::After(point) => {
                // On the course itself, wherever that is drawn.
                let Centreline { line, marks } = &feature.centreline;
                let at = marks.get(point..point + 2).map_or(held, |span| line[span[0].midpoint(span[1])]);
                points.insert(point + 1, (at * 100.0).round() / 100.0);
                Some(point + 1)
            }
            Grip::Whole => None,
        };
        context.land.point = point;
        let off = Command::SetFeature(FeatureRef::new(terrain, &feature.id).set().enabled(false));
        let ground =
            context.editor.as_drawn(&context.editor.preview_job(off).run(&Default::default()).ok()?.after).into_owned();
        // A click between two points makes one there.
        let moved = matches!(grip, Grip::After(_)).then_some(pointer);
        Some(Some(Self {
            terrain,
            ground,
            feature,
            points,
            index,
            point,
            held,
            pressed_at: pointer,
            lifts,
            pointer: moved,
        }))
    }

    /// Once a frame, however often the pointer moved.
    pub(super) fn show(&mut self, context: &mut EditorContext, screen: Screen) -> Option<()> {
        let (moved, (entity, terrain)) =
            (self.pointer.take()? - self.pressed_at, self.ground.terrain_entity(self.terrain).ok()?);
        let (pose, Screen { camera, size }) = (self.ground.pose(entity), screen);
        let (mut across, mut up) = (DVec2::ZERO, 0.0);
        if self.lifts {
            up = -moved.y * camera.view_height_at(pose.to_outer(self.held)) / size.y;
        } else if moved != DVec2::ZERO {
            let foot = camera.project(pose.to_outer(on_ground(terrain, self.held.xz())), size)?;
            let hit = self.ground.ray_on_terrain(self.terrain, camera.ray(foot + moved, size))?;
            across = aim(&self.ground, &context.settings, hit) - self.held.xz();
        }
        let (mut points, beneath) =
            (self.points.clone(), |at| terrain.height_beneath(self.index, terrain.nearest_ground(at)));
        for (_, point) in points.iter_mut().enumerate().filter(|(index, _)| self.point.is_none_or(|it| it == *index)) {
            // It keeps its height over the ground.
            let at = dvec2(point.x, point.z) + across;
            let new = DVec3::new(at.x, point.y + beneath(at) - beneath(point.xz()) + up, at.y);
            *point = (new * 100.0).round() / 100.0;
        }
        let mut edit = FeatureRef::new(self.terrain, &self.feature.id).set();
        if self.lifts && !self.feature.kind.is_path() {
            for mut setting in self.feature.params.settings() {
                if let SettingValue::Height(height) = &mut setting.value {
                    height.0 = ((height.0 + up) * 100.0).round() / 100.0;
                    edit = edit.setting(setting.key, setting.value);
                }
            }
        } else {
            edit = edit.points(points);
        }
        // Where the feature cannot be, as on its own neighbour, the last picture stays.
        context.editor.preview(&[Command::SetFeature(edit)]).ok()
    }
}
