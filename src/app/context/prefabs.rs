//! The project's prefabs, as the window saves and offers them.

use crate::storage::FileError;
use std::path::PathBuf;

use super::EditorContext;
use crate::app::task::Task;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::prefabs::{UpdatePrefab, outdated};
use crate::editor::queries::Query;
use crate::storage::prefab::{self, EXTENSION, Prefab};

type Reading = Result<Prefab, FileError>;

#[derive(Default)]
pub(crate) struct Prefabs {
    pub folder: PathBuf,
    /// Each one's file, and its contents. The list only grows, so an index stays good.
    pub all: Vec<(PathBuf, std::sync::Arc<Prefab>)>,
    reading: Option<Task<Vec<(PathBuf, Reading)>>>,
}

impl EditorContext {
    /// Reads the prefabs of a folder in the background. Copies of an older version are then brought up to date.
    pub(crate) fn read_prefabs(&mut self, folder: PathBuf) {
        if folder != self.prefabs.folder {
            self.prefabs = Prefabs { folder: folder.clone(), ..Prefabs::default() };
        }
        let read = |file: PathBuf| (file.clone(), Prefab::read(&file));
        self.prefabs.reading =
            Some(Task::spawn(self.edits.ctx(), move |_| Ok(prefab::list(&folder).into_iter().map(read).collect())));
    }

    pub(crate) fn poll_prefabs(&mut self) {
        if !self.edits.is_idle() || self.editor.has_gesture() {
            return;
        }
        let Some(read) = self.prefabs.reading.as_ref().and_then(Task::finished) else { return };
        self.prefabs.reading = None;
        for (file, prefab) in read.unwrap_or_default() {
            let Ok(prefab) = prefab.map_err(|error| self.log.warn(error)) else { continue };
            let count = outdated(self.editor.level(), &prefab).len();
            if count > 0 {
                self.log
                    .tell(format!("The prefab {:?} has changed, so its copies here follow: {count}", prefab.link.name));
                self.run(Edit::UpdatePrefab(UpdatePrefab { file: file.clone(), source: None }));
            }
            match self.prefabs.all.iter_mut().find(|(known, _)| *known == file) {
                Some((_, known)) => *known = prefab.into(),
                None => self.prefabs.all.push((file, prefab.into())),
            }
        }
    }

    /// Saves the selected group under its own name, or a copy under its prefab's.
    pub(crate) fn save_prefab(&mut self) {
        self.finish_edits();
        let Some(group) = self.selected().next().cloned() else { return };
        let name = group.prefab().map_or(&group.name, |link| &link.name);
        let stem = name.replace(|letter: char| letter.is_control() || "/\\:*?\"<>|.".contains(letter), "_");
        let file = self.prefabs.folder.join(format!("{stem}.{EXTENSION}"));
        if group.prefab().is_none() && file.exists() {
            return self.log.error(format!("The project has a prefab {name:?} already. Rename this group first"));
        }
        let entity = group.id.to_string();
        if let Err(error) = self.editor.ask(&Query::SavePrefab { entity: entity.clone(), file: file.clone() }) {
            return self.log.error(error);
        }
        self.run_then(Edit::UpdatePrefab(UpdatePrefab { file: file.clone(), source: Some(entity) }), move |context| {
            context
                .log
                .tell(format!("Saved {}. It is in the Browser, and Undo does not change that file", file.display()));
            context.read_prefabs(context.prefabs.folder.clone());
        });
    }
}
