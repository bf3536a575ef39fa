//! The sample island, which is a script like any other.

use super::{Editor, script};
use crate::level::{Fault, Level, TerrainPlan};

const SCRIPT: &str = include_str!("../../assets/island.jsonl");

/// It counts as unchanged, and has nothing to undo.
pub(crate) fn island() -> Result<Editor, Fault> {
    let mut editor = Editor::new(Level::with_terrain(super::UNTITLED, TerrainPlan::default())?);
    for (line, command) in script::parse(SCRIPT)? {
        editor.apply(&command).map_err(|fault| script::on_line(line, &fault))?;
    }
    Ok(Editor::new(editor.level))
}
