//! The tool that adds something where the next click is.

use crate::app::task::Task;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::spawn::{Spawn, spawn};
use crate::level::Role;
use crate::scene::SceneInstance;
use egui::CursorIcon;
use glam::{DVec3, Vec3Swizzles};

use super::Tool;
use super::overlay::Overlay;
use super::pointer::{Pointer, snapped_on_ground};
use super::{Drag, Hints};
use crate::app::actions::{Action, Addition};
use crate::app::context::EditorContext;
use crate::assets::builtin::BuiltinModel;
use crate::editor::settings::Workspace;
use crate::level::placement::Placer;
use crate::scene::Filter;
use crate::scene::Tag;
use crate::space::{Pose, Ray};
use crate::terrain::Terrain;

pub(super) struct PlaceTool {
    addition: Addition,
    /// Its parts as they would stand on the origin, or the job that reads them.
    parts: Option<Result<Vec<SceneInstance>, Task<Vec<SceneInstance>>>>,
}

impl PlaceTool {
    pub(super) fn new(addition: Addition) -> Self {
        Self { addition, parts: None }
    }
}

impl Tool for PlaceTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        if !pointer.modifiers.shift {
            context.put_down_tool();
        }
        add_at(context, self.addition, pointer);
        None
    }

    fn hints(&self, context: &EditorContext, _: &Overlay<'_>) -> Hints {
        let model = if let Addition::Model(id) = self.addition { context.editor.assets.asset(id) } else { None };
        let name = model.as_ref().map_or(self.addition.label().trim_end_matches('…'), |asset| &asset.name);
        Hints::until_escape(&format!("Click to place: {name}. Shift + click places several; Escape stops"))
    }

    fn ghost(&mut self, context: &EditorContext, pointer: &Pointer) -> Option<Vec<SceneInstance>> {
        if self.parts.is_none() {
            let (edit, assets) = (spawn_of(context, self.addition, DVec3::ZERO, None)?, context.editor.assets.clone());
            let mut level = context.editor.level().clone();
            self.parts = Some(Err(Task::spawn(context.edits.ctx(), move |_| {
                let id = spawn(&mut level, &assets, &edit)?;
                let parts = level.with_descendants([id]).into_iter().filter(|it| it.role != Role::Light);
                Ok(parts.map(|it| SceneInstance::new(it.clone(), level.pose(&it), &assets)).collect())
            })));
        }
        if let Some(Err(task)) = &self.parts {
            self.parts = Some(Ok(task.finished()?.unwrap_or_default()));
        }
        let at = aimed_place(context, pointer);
        Some(self.parts.as_ref()?.as_ref().ok()?.iter().map(|part| part.moved(at)).collect())
    }

    fn paint(&self, _: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
    }
}

/// Where something would stand: on a terrain or the top of a prop, shown or not, or else on the plane at height 0.
pub(crate) fn standing_place(context: &EditorContext, pointer: &Pointer) -> DVec3 {
    let ray = pointer.ray();
    let pivot = context.camera.pivot();
    // Character looks nearly level, at a figure, so the ground that counts is the ground beside that.
    let beside = context.settings.mode == Workspace::Character && context.scene().tagged(Tag::Jointed).next().is_some();
    let ray = if beside {
        Ray { from: pivot + context.camera.rotation() * DVec3::X * 1.2 + DVec3::Y * 50.0, direction: DVec3::NEG_Y }
    } else {
        ray
    };
    let hit = context
        .scene()
        .along(ray, Filter { characters: false, ..Filter::ALL })
        .filter_map(|instance| instance.ray_on_top(ray))
        .chain(context.editor.drawn().ray_on_ground(ray).map(|hit| hit.distance))
        .reduce(f64::min);
    let to_plane = Some(-ray.from.y / ray.direction.y)
        .filter(|&distance| distance > 0.0 && ray.at(distance).distance(pivot) < 4.0 * context.camera.distance_m);
    ray.at(hit.or(to_plane).unwrap_or_else(|| (pivot - ray.from).dot(ray.direction)))
}

fn aimed_place(context: &EditorContext, pointer: &Pointer) -> DVec3 {
    let at = standing_place(context, pointer);
    if context.settings.own.gizmo_snap { snapped_on_ground(context, at) } else { at }
}

fn spawn_of(context: &EditorContext, addition: Addition, at: DVec3, placer: Option<Placer>) -> Option<Spawn> {
    let mut spawn = addition.spawn(at, context.camera.heading(), placer)?;
    if let Addition::Prefab(index) = addition {
        spawn.prefab = context.prefabs.all.get(index).map(|(file, _)| file.clone());
    }
    Some(spawn)
}

pub(crate) fn add_at(context: &mut EditorContext, addition: Addition, pointer: &Pointer) {
    let at = aimed_place(context, pointer);
    let on_ground = context.editor.drawn().ground_under(at).is_some_and(|ground| ground.distance(at) < 1e-3);
    // At a cliff's edge, a building's lowest corner would be at the foot.
    let is_smooth = |(frame, terrain): (Pose, &Terrain)| {
        let local = frame.to_local(at).xz();
        terrain.broken_cells(terrain.layout.samples_between(local - 5.0, local + 5.0)).is_empty()
    };
    let sinks = matches!(addition, Addition::BuiltinModel(BuiltinModel::House) | Addition::Prefab(_))
        && context.editor.level().terrain_under(at).is_some_and(is_smooth);
    let placer = on_ground.then_some(if sinks { Placer::Base } else { Placer::Surface });
    match spawn_of(context, addition, context.stored_place(at), placer) {
        Some(spawn) => context.run(Edit::Spawn(spawn)),
        None => context.request(Action::CreateTerrainAt(at)),
    }
}
