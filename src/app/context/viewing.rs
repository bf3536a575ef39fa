//! What is hidden, isolated and locked, the bookmarks, and the camera's place when a level is opened again.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::EditorContext;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::strokes::{DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M};
use crate::editor::settings::{Bookmark, LevelView};
use crate::level::Entity;
use crate::tools::camera::Camera;

/// The least share of the view's height that the first brush is wide.
const FIRST_BRUSH_SHARE: f64 = 0.08;

/// Takes them all out if they are all in, and otherwise puts them all in.
fn toggle(set: &mut BTreeSet<Uuid>, ids: &BTreeSet<Uuid>) {
    *set = if ids.is_subset(set) { &*set - ids } else { &*set | ids };
}

impl EditorContext {
    fn view_key(&self) -> String {
        self.editor.level().header()["level_uuid"].text().unwrap_or_default().to_owned()
    }

    /// Puts the view into the settings. Only a level that has a file can be opened again.
    pub(crate) fn store_view(&mut self) {
        let camera = Some(self.camera_outside_character.unwrap_or(self.camera))
            .filter(|_| !self.wants_framing && !self.editor.is_flat());
        self.settings.own.views.insert(self.view_key(), LevelView { camera, ..self.view.clone() });
    }

    pub(crate) fn restore_view(&mut self) {
        self.view = self.settings.own.views.get(&self.view_key()).cloned().unwrap_or_default();
        let is_sound = |it: &Camera| it.eye.abs().max_element() < 1e13 && (0.01..1e10).contains(&it.distance_m);
        self.view.bookmarks.retain(|it| is_sound(&it.camera));
        let is_shown = self.settings.mode != crate::editor::settings::Workspace::Character && !self.editor.is_flat();
        if let Some(camera) = self.view.camera.filter(|it| is_sound(it) && is_shown) {
            self.camera = camera;
            self.wants_framing = false;
        }
    }

    pub(crate) fn is_locked(&self, entity: &Arc<Entity>) -> bool {
        !self.view.locked.is_empty() && self.editor.level().lineage(entity).any(|it| self.view.locked.contains(&it.id))
    }

    pub(crate) fn is_hidden(&self, entity: &Arc<Entity>) -> bool {
        self.view.hidden.has(self.editor.level(), entity)
    }

    pub(crate) fn toggle_hidden(&mut self, ids: &BTreeSet<Uuid>) {
        toggle(&mut self.view.hidden.these, ids);
        // A command should never act on what cannot be seen.
        self.selection = self.selected().filter(|it| !self.is_hidden(it)).map(|it| it.id).collect();
    }

    pub(crate) fn toggle_locked(&mut self, ids: &BTreeSet<Uuid>) {
        toggle(&mut self.view.locked, ids);
    }

    pub(crate) fn toggle_isolation(&mut self) {
        let all_but = &mut self.view.hidden.all_but;
        *all_but = if all_but.is_empty() { self.selection.clone() } else { BTreeSet::new() };
    }

    pub(crate) fn add_bookmark(&mut self) {
        let mut names = (1..).map(|number| format!("View {number}"));
        let name = names.find(|name| self.view.bookmarks.iter().all(|it| it.name != *name)).unwrap_or_default();
        self.log.tell(format!("{name} is kept under Views"));
        self.view.bookmarks.push(Bookmark { name, camera: self.camera });
    }

    pub(crate) fn selected_camera(&self) -> Option<&Arc<Entity>> {
        self.selected().find(|entity| entity.component("Camera").is_some())
    }

    pub(crate) fn look_through(&mut self, id: Uuid) {
        if let Some(pose) = self.editor.level().entity(id).map(|camera| self.drawn_pose(camera)) {
            self.camera = Camera::looking(pose.position, pose.position + pose.rotation * DVec3::NEG_Z * 10.0);
        }
    }

    pub(crate) fn camera_to_view(&self) -> Option<Edit> {
        let entity = self.selected_camera()?.id.to_string();
        Some(Edit::Place {
            entity,
            position: Some(self.stored_place(self.camera.eye)),
            rotation: Some(self.camera.rotation()),
        })
    }

    /// A brush that has never been sized would be a speck on a whole terrain, and a stroke of it would not show.
    pub(crate) fn fit_first_brush(&mut self) {
        let ahead = self.editor.drawn().ray_on_ground(self.camera.ray(DVec2::splat(0.5), DVec2::ONE));
        let is_unsized = [self.settings.radius, self.settings.strength] == self.settings.own.fitted_brush;
        let Some(ground) = ahead.filter(|_| is_unsized) else { return };
        let wanted_m = FIRST_BRUSH_SHARE * self.camera.view_height_at(ground.point) / 2.0;
        let factor = (wanted_m / DEFAULT_RADIUS_M).round().clamp(1.0, 32.0);
        self.settings.own.fitted_brush =
            [DEFAULT_RADIUS_M * factor, (DEFAULT_STRENGTH_M * factor.sqrt() * 100.0).round() / 100.0];
        [self.settings.radius, self.settings.strength] = self.settings.own.fitted_brush;
    }
}
