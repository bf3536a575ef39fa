//! Dragging a feature, or one of its points.

use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};
use uuid::Uuid;

use crate::app::context::{EditorContext, OnRefusal};
use crate::app::task::Task;
use crate::app::tools::Drag;
use crate::app::tools::feature_marks::Grip;
use crate::app::tools::pointer::{Pointer, aim, on_ground};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::FeatureRef;
use crate::level::Level;
use crate::terrain::stack::features::{Centreline, Feature, SettingValue};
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
        let mut points = feature.points.clone();
        let point = match grip {
            Grip::Point(point) => Some(point),
            Grip::After(point) => {
                // On the centreline itself, wherever that is drawn.
                let Centreline { line, marks } = &feature.centreline;
                let at = marks.get(point..point + 2).map_or(held, |span| line[span[0].midpoint(span[1])]);
                points.insert(point + 1, (at * 100.0).round() / 100.0);
                Some(point + 1)
            }
            Grip::Whole => None,
        };
        context.feature_point = point;
        let off = Edit::SetFeature(FeatureRef::new(terrain, &feature.id).set().enabled(false));
        let job = context.editor.job(vec![off]).ok()?;
        let ground_task = Some(Task::spawn(context.edits.ctx(), move |progress| Ok(job.run(progress)?.after)));
        // A click between two points makes one there.
        let is_stale = matches!(grip, Grip::After(_));
        Some(Self { terrain, ground: None, ground_task, feature, points, index, point, held, lifts, is_stale })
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
        let mut points = self.points.clone();
        let beneath = |at| terrain.height_beneath(self.index, terrain.nearest_ground(at));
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
