//! Record Script: keeps each finished step as the lines of a script that makes it again.
//!
//! Undo takes a step out of the recording, so the script holds only what stayed. A step that is no edit, such as
//! a merge or an undo to before the recording began, becomes a patch beside the script.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::ops::edit::Edit;
use super::script;
use crate::level::Level;
use crate::storage::atomic::Staged;
use crate::storage::library::AssetLibrary;
use crate::storage::{FileError, patch, text};

pub(crate) const EXTENSION: &str = "jsonl";

type Line = Map<String, Value>;

/// Cheap to clone, so that a copy of the recording can be written on another thread.
#[derive(Clone)]
enum Step {
    /// A step of the history, made of these edits.
    Edits(Arc<[Line]>),
    /// The level got this name from its first save, which undo does not take back.
    Name(String),
    /// The levels before and after a change that no edit made.
    Whole(Arc<[Level; 2]>),
}

#[derive(Clone, Default)]
pub(crate) struct Recording {
    steps: Vec<Step>,
    /// The steps that redo would bring back, the next one last.
    undone: Vec<Step>,
    /// Whether the steps have changed since [`Self::take_changed`] last gave them.
    is_changed: bool,
}

/// Puts names in place of UUIDs where that means the same, so that the script reads well and suits other levels.
/// A model that is only in memory is named by the file that it came from.
fn spell_out(key: &str, value: &mut Value, level: &Level, assets: &AssetLibrary) {
    if let Value::Array(items) = value {
        return items.iter_mut().for_each(|item| spell_out(key, item, level, assets));
    }
    let Some(id) = value.as_str().and_then(|text| Uuid::try_parse(text).ok()) else { return };
    let spelled = match key {
        "terrain" | "entity" | "parent" | "replace" => level
            .entity(id)
            .map(|entity| entity.name.clone())
            .filter(|name| level.find(name).is_ok_and(|found| found.id == id)),
        "model" | "models" => assets.imported_from(id),
        _ => None,
    };
    if let Some(spelled) = spelled {
        *value = spelled.into();
    }
}

/// Refuses a file that is there already and is not a script.
pub(crate) fn check_replaceable(path: &Path) -> Result<(), FileError> {
    if path.exists() {
        let not_a_script =
            |fault| FileError::new(path, format!("is not a script, so it will not be replaced: {fault}"));
        script::parse(&text::read(path, script::MAX_SCRIPT_BYTES)?).map_err(not_a_script)?;
    }
    Ok(())
}

impl Recording {
    pub(super) fn add_edits(&mut self, edits: &[Edit], before: &Level, after: &Level, assets: &AssetLibrary) {
        let added = after.added_since(before);
        let lines: Option<Vec<_>> = edits.iter().map(script::fields_of).collect();
        // Which of several edits added an entity is not known here.
        let Some(mut lines) = lines.filter(|lines| lines.len() == 1 || !lines.is_empty() && added.is_empty()) else {
            return self.add_whole(before, after);
        };
        for (key, value) in lines.iter_mut().flatten() {
            spell_out(key, value, before, assets);
        }
        if !added.is_empty() {
            lines[0].insert("ids".into(), json!(added));
        }
        self.push(Step::Edits(lines.into()));
        self.undone.clear();
    }

    pub(super) fn add_name(&mut self, name: &str) {
        self.push(Step::Name(name.to_owned()));
    }

    fn add_whole(&mut self, before: &Level, after: &Level) {
        self.push(Step::Whole([before.clone(), after.clone()].into()));
        self.undone.clear();
    }

    pub(super) fn undo(&mut self, before: &Level, after: &Level) {
        self.is_changed = true;
        match self.steps.pop_if(|step| matches!(step, Step::Edits(_))) {
            Some(step) => self.undone.push(step),
            None => self.add_whole(before, after),
        }
    }

    pub(super) fn redo(&mut self, before: &Level, after: &Level) {
        match self.undone.pop() {
            Some(step) => self.push(step),
            None => self.add_whole(before, after),
        }
    }

    fn push(&mut self, step: Step) {
        self.steps.push(step);
        self.is_changed = true;
    }

    /// A copy to write, if the steps have changed since the last one.
    pub(crate) fn take_changed(&mut self) -> Option<Self> {
        std::mem::take(&mut self.is_changed).then(|| self.clone())
    }

    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Writes the script, and beside it any patches. Nothing is replaced until all of them are whole.
    pub(crate) fn write(&self, path: &Path) -> Result<(), FileError> {
        check_replaceable(path)?;
        let mut lines = Vec::new();
        let mut files = Vec::new();
        for step in &self.steps {
            match step {
                Step::Edits(edits) => lines.extend(edits.iter().cloned().map(Value::Object)),
                Step::Name(name) => lines.push(json!({"op": "rename", "name": name})),
                Step::Whole(levels) => {
                    let file = path.with_extension(format!("{}.patch", files.len() + 1));
                    files.push(patch::stage(&levels[0], &levels[1], &file)?);
                    lines.push(json!({"op": "patch", "file": file.to_string_lossy()}));
                }
            }
        }
        files.push(Staged::new(path, |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))?);
        files.into_iter().try_for_each(Staged::commit)
    }
}
