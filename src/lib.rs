//! Landwright is a terrain and level editor. As a library it opens a `jarvig.level`, changes it with
//! the commands that scripts use, answers queries and saves it.
//!
//! ```
//! # fn main() -> Result<(), landwright::Error> {
//! let mut level = landwright::Document::new("Hill")?;
//! level.apply(r#"{"op": "add_terrain"}"#)?;
//! level.apply(r#"{"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "strength": 3}"#)?;
//! assert_eq!(level.height_at(0.0, 0.0), Some(3.0));
//! # Ok(())
//! # }
//! ```

mod app;
mod assets;
mod cli;
mod document;
mod editor;
mod export;
mod grid;
mod jobs;
mod level;
mod meshing;
#[cfg(test)]
mod property_test;
mod render;
mod scene;
mod space;
mod storage;
mod terrain;
mod tools;

pub use crate::document::{Document, Error};

/// Does what the process's arguments ask: opens the editor, or runs a headless command.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
