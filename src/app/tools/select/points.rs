//! Dragging a feature, or one of its points.

use crate::app::tools::draw_feature::snapped;
use crate::terrain::network::Land;
use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};
use uuid::Uuid;

use crate::app::context::{EditorContext, OnRefusal};
use crate::app::task::Task;
use crate::app::tools::Drag;
use crate::app::tools::feature_marks::Grip;
use crate::app::tools::pointer::{Pointer, aim, on_ground};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::FeatureRef;
use crate::level::Level;
use crate::terrain::stack::features::{Centreline, Feature, SettingValue, Station};
use crate::tools::gizmo::Screen;

pub(super) struct PointDrag {
    terrain: Uuid,
    /// The level without this feature, on whose ground the pointer is traced. It is there once the task has ended.
    ground: Option<Level>,
    ground_task: Option<Task<Level>>,
    /// As it was at the press.
    feature: Feature,
    /// Its points at the press, with any new one among them.
    points: Vec<DVec3>,
    stations: Vec<Station>,
    index: usize,
    /// `None` moves them all.
    point: Option<usize>,
    held: DVec3,
    /// Shift was down at the press, so the drag is up and down.
    lifts: bool,
    /// Whether the level has yet to show the pointer's last place.
    is_stale: bool,
}

impl PointDrag {
    /// Takes hold of the chosen feature by a grip, which is at `held`.
    pub(super) fn begin(context: &mut EditorContext, grip: Grip, held: DVec3, lifts: bool) -> Option<Self> {
        let terrain = context.terrain()?;
        let (index, feature) = context.chosen_feature().map(|(index, feature)| (index, feature.clone()))?;
        if feature.locked {
            context.log.warn(format!("{:?} is locked", feature.id));
            return None;
        }
        let (mut points, mut stations) = (feature.points.clone(), feature.stations());
        let point = match grip {
            Grip::Point(point) => Some(point),
            Grip::After(point) => {
                // On the centreline itself, wherever that is drawn.
                let Centreline { line, marks, .. } = &feature.centreline;
                let at = marks.get(point..point + 2).map_or(held, |span| line[span[0].midpoint(span[1])]);
                points.insert(point + 1, (at * 100.0).round() / 100.0);
                let follows = |_| Some(at.y - Land::beneath(context.ground()?.2, index).at(at.xz()));
                let above = stations[point].above.and_then(follows).map(|above| (above * 100.0).round() / 100.0);
                stations.insert(point + 1, Station { above, ..stations[point] });
                Some(point + 1)
            }
            Grip::Whole => None,
        };
        context.feature_point = point;
        let off = Edit::SetFeature(FeatureRef::new(terrain, &feature.id).set().enabled(false));
        let job = context.editor.job(vec![off]).ok()?.deferring();
        let ground_task = Some(Task::spawn(context.edits.ctx(), move |progress| Ok(job.run(progress)?.after)));
        // A click between two points makes one there.
        let is_stale = matches!(grip, Grip::After(_));
        Some(Self {
            terrain,
            ground: None,
            ground_task,
            feature,
            points,
            stations,
            index,
            point,
            held,
            lifts,
            is_stale,
        })
    }

    /// The edit that brings the feature to the pointer.
    fn edit(&self, context: &EditorContext, pointer: &Pointer) -> Option<Edit> {
        let ground = self.ground.as_ref()?;
        let (entity, terrain) = ground.terrain_entity(self.terrain).ok()?;
        let pose = ground.pose(entity);
        let Screen { camera, size } = pointer.screen;
        let moved = if pointer.has_moved { pointer.at - pointer.pressed_at } else { DVec2::ZERO };
        let mut across = DVec2::ZERO;
        let mut up = 0.0;
        if self.lifts {
            up = -moved.y * camera.view_height_at(pose.to_outer(self.held)) / size.y;
        } else if moved != DVec2::ZERO {
            let foot = camera.project(pose.to_outer(on_ground(terrain, self.held.xz())), size)?;
            let hit = ground.ray_on_terrain(self.terrain, camera.ray(foot + moved, size))?;
            across = aim(ground, &context.settings, hit) - self.held.xz();
        }
        let (mut points, mut stations) = (self.points.clone(), self.stations.clone());
        let mut land = Land::beneath(terrain, self.index);
        let last = points.len().checked_sub(1)?;
        for index in (0..=last).filter(|&index| self.point.is_none_or(|it| it == index)) {
            let point = points[index];
            let is_end = self.point.is_some() && (index == 0 || index == last) && !self.feature.centreline.is_closed;
            let at = point.xz() + across;
            let on_other =
                snapped(terrain.features(), self.feature.kind, None, at).filter(|_| is_end && across != DVec2::ZERO);
            // It keeps its height over the ground.
            let free = DVec3::new(at.x, point.y + land.at(at) - land.at(point.xz()) + up, at.y);
            points[index] = (on_other.unwrap_or(free) * 100.0).round() / 100.0;
            let above = stations[index].above.map(|above| if on_other.is_some() { 0.0 } else { above + up });
            stations[index].above = above.map(|above| (above * 1e3).round() / 1e3);
        }
        let mut edit = FeatureRef::new(self.terrain, &self.feature.id).set();
        if self.lifts && !self.feature.kind.is_path() {
            for mut setting in self.feature.params.settings() {
                if let SettingValue::Height(height) = &mut setting.value {
                    height.0 = ((height.0 + up) * 100.0).round() / 100.0;
                    edit = edit.setting(setting.key, setting.value);
                }
            }
        } else if self.feature.kind.is_path() {
            edit = edit.points(points).stations(&stations);
        } else {
            edit = edit.points(points);
        }
        Some(Edit::SetFeature(edit))
    }

    /// Shows the feature at the pointer, once the ground without it is known. It waits at most `patience` for that.
    fn show(&mut self, context: &mut EditorContext, pointer: &Pointer, patience: Duration) {
        if !self.is_stale {
            return;
        }
        if let Some(result) = self.ground_task.as_ref().and_then(|task| task.finished_within(patience)) {
            self.ground_task = None;
            self.ground = result.ok().map(|level| context.editor.as_drawn(&level).into_owned());
        }
        if let Some(edit) = self.edit(context, pointer) {
            self.is_stale = false;
            // Where the feature cannot be, as on its own neighbour, the last picture stays.
            context.preview(vec![edit], OnRefusal::Ignore);
        }
    }
}

impl Drag for PointDrag {
    fn move_to(&mut self, _: &mut EditorContext, pointer: &Pointer) {
        self.is_stale |= pointer.has_moved;
    }

    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.show(context, pointer, context.edits.patience);
    }

    fn release(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.show(context, pointer, Duration::MAX);
        self.end(context);
    }
}
