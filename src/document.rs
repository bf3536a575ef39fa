//! The library's public face. What is here is promised for good, so it names no inner type.

use std::path::Path;

use crate::editor::session::project::Places;
use crate::editor::{Editor, Outcome, script};
use crate::level::Level;
use crate::terrain::Terrain;

/// Why something was refused. It prints as the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn refused(cause: impl ToString) -> Error {
    Error(cause.to_string())
}

/// An open level with its undo history.
pub struct Document {
    editor: Editor,
}

impl Document {
    /// A level with world settings and a sun, and no terrain yet.
    pub fn new(name: &str) -> Result<Self, Error> {
        Ok(Self { editor: Editor::new(Level::new(name).map_err(refused)?) })
    }

    /// Reads a `.jarviglevel`, or the startup level of a `.jarvigproject`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { editor: Places::of_process().open(path.as_ref()).map_err(refused)?.editor })
    }

    /// Runs one line of a script. A query returns its answer, as JSON. A failure changes nothing.
    pub fn apply(&mut self, command: &str) -> Result<Option<String>, Error> {
        match self.editor.apply(&script::parse_line(command).map_err(refused)?).map_err(refused)? {
            Outcome::Answer(answer) => Ok(Some(answer.to_string())),
            Outcome::Done(_) | Outcome::Idle(_) => Ok(None),
        }
    }

    /// What the commands since the last call did that may not be expected, such as clamping heights.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.editor.take_warnings()
    }

    fn first_terrain(&self) -> Option<&Terrain> {
        self.editor.level().find_terrain(None).ok().map(|(.., terrain)| terrain)
    }

    /// The first terrain's bilinear height at a place in its own metres, or `None` outside it and in an unreadable area.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        self.first_terrain()?.height_at(glam::dvec2(x, z))
    }

    /// How far the first terrain's Einstein detail stands out of the ground at a place, in metres. Level 0 is the
    /// coarsest. It is `None` while the detail is off, and wherever [`Self::height_at`] is.
    pub fn detail_displacement(&self, x: f64, z: f64, level: u32) -> Option<f32> {
        let (id, ..) = self.editor.level().find_terrain(None).ok()?;
        let relief = crate::editor::queries::relief_of(self.editor.level(), &self.editor.assets, id)?;
        Some(relief.at(glam::dvec2(x, z), level)?.displacement_m as f32)
    }

    /// Writes the level atomically, and keeps the file that it replaces in `Saved/Backup` if it can.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Places::of_process()
            .save_level(self.editor.level(), &self.editor.assets, path.as_ref())
            .map(drop)
            .map_err(refused)
    }
}
