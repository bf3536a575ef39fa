//! Edits that are worked out on a clone of the level, so that any thread can do it.

use std::sync::Arc;

use uuid::Uuid;

use super::ops::apply::{Report, Resources, apply};
use super::ops::edit::Edit;
use super::ops::transaction::EditError;
use crate::jobs::Progress;
use crate::level::Level;
use crate::scene::SceneCache;
use crate::storage::library::AssetLibrary;

pub(crate) struct EditJob {
    pub(super) before: Level,
    pub(super) edits: Vec<Edit>,
    /// The UUIDs for the entities that a script's edit adds.
    pub(super) ids: Option<Vec<Uuid>>,
    pub(super) assets: Arc<AssetLibrary>,
    pub(super) scenes: Arc<SceneCache>,
    pub(super) defers: bool,
}

/// A finished [`EditJob`], for the editor to show or to commit.
pub(crate) struct Applied {
    pub(super) before: Level,
    pub after: Level,
    pub(super) edits: Vec<Edit>,
    pub(super) report: Report,
    pub(super) warnings: Vec<String>,
}

impl EditJob {
    /// The same job, which leaves a stack underived if that would be slow. A `Deriving` follows.
    pub(crate) fn deferring(self) -> Self {
        Self { defers: true, ..self }
    }

    pub(crate) fn run(self, progress: &Progress) -> Result<Applied, EditError> {
        let resources = Resources { assets: &self.assets, scenes: &self.scenes, progress, defers: self.defers };
        let mut after = self.before.clone();
        let mut report = Report::default();
        let mut warnings = Vec::new();
        for edit in &self.edits {
            let (own, more) = apply(&mut after, edit, self.ids.as_deref(), resources)?;
            report = own;
            warnings.extend(more);
        }
        Ok(Applied { before: self.before, after, edits: self.edits, report, warnings })
    }
}
