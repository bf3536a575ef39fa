//! The window's part in streaming: the memory budget, the areas that are in memory, and the state of each area.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use egui::Color32;
use uuid::Uuid;

use super::EditorContext;
use crate::app::theme;
use crate::grid::{AreaKey, paging};
use crate::terrain::Terrain;
use crate::terrain::stream::resident::ResidentSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AreaState {
    Stored,
    Resident,
    Loading,
    Unsaved,
    Damaged,
}

impl AreaState {
    pub(crate) const ALL: [Self; 5] = [Self::Resident, Self::Loading, Self::Unsaved, Self::Stored, Self::Damaged];

    pub(crate) fn name(self) -> &'static str {
        ["on disk", "resident", "loading", "unsaved", "missing or damaged"][self as usize]
    }

    pub(crate) fn colour(self) -> Color32 {
        let [stored, resident, loading] =
            [[190; 3], [110, 235, 130], [90, 190, 255]].map(|[r, g, b]| Color32::from_rgb(r, g, b));
        [stored, resident, loading, Color32::from_rgb(255, 170, 50), theme::ERROR][self as usize]
    }
}

impl EditorContext {
    pub(crate) fn keep_to_memory_budget(&mut self) {
        paging::set_budget_mb(self.memory_flag.unwrap_or(self.settings.own.memory_mb));
        if let Some(failure) = paging::take_failure() {
            self.log.warn(failure);
        }
    }

    /// Names any area that has turned out to be unreadable.
    pub(crate) fn take_resident_sets(&mut self, resident_sets: BTreeMap<Uuid, Arc<ResidentSet>>) {
        for (id, resident) in &resident_sets {
            let known = self.editor.resident_sets.as_ref().and_then(|resident_sets| resident_sets.get(id));
            let found = resident.troubles.iter().filter(|it| known.is_some_and(|known| !known.troubles.contains(it)));
            found.for_each(|trouble| self.log.warn(trouble));
        }
        self.editor.resident_sets = Some(resident_sets);
    }

    /// The current terrain, in a copy that never waits for the disk.
    pub(crate) fn resident_ground(&self) -> Option<Terrain> {
        self.editor.drawn().terrains().get(&self.terrain()?).cloned()
    }

    pub(crate) fn height_range(&self) -> [f64; 2] {
        self.resident_ground().map_or([0.0; 2], |terrain| terrain.height_range()).map(f64::from)
    }

    /// Tells the state of each area of a drawn terrain, without reading any.
    pub(crate) fn area_states<'a>(&self, id: Uuid, terrain: &'a Terrain) -> impl Fn(AreaKey) -> AreaState + use<'a> {
        let saved = self.editor.saved_level().terrains().get(&id);
        let saved = saved.filter(|saved| saved.is_streamed() && saved.layout.same_grid(&terrain.layout));
        let unsaved = saved.map(|saved| terrain.areas_written_since(saved));
        let eye = self
            .editor
            .level()
            .entity(id)
            .map(|it| self.editor.level().pose(it).to_local(self.camera.eye))
            .unwrap_or_default();
        let under_eye = terrain.layout.to_grid(terrain.layout.clamp(glam::dvec2(eye.x, eye.z))).floor().as_ivec2();
        let wanted: BTreeSet<_> = AreaKey::of(under_eye).around(1).collect();
        move |key| {
            let is_held = terrain.resident.as_ref().is_some_and(|resident| resident.holds(key));
            match () {
                _ if terrain.trouble(key).is_some() => AreaState::Damaged,
                _ if wanted.contains(&key) && !is_held => AreaState::Loading,
                _ if unsaved.as_ref().is_none_or(|unsaved| unsaved.contains(&key)) => AreaState::Unsaved,
                _ if is_held || terrain.store().is_some_and(|it| it.has_file(key) && it.is_resident(key)) => {
                    AreaState::Resident
                }
                _ => AreaState::Stored,
            }
        }
    }
}
