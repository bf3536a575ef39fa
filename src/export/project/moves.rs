//! Moves files and makes folders, and takes all of that back unless it is told to keep it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::storage::atomic;

enum Step {
    MadeFolder(PathBuf),
    Moved { from: PathBuf, to: PathBuf },
}

#[derive(Default)]
pub(super) struct Moves(Vec<Step>);

impl Moves {
    /// With the folders above it.
    pub(super) fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir());
        for folder in Vec::from_iter(missing).into_iter().rev() {
            // A path with `..` in it names some folders twice.
            if !folder.is_dir() {
                fs::create_dir(folder)?;
                self.0.push(Step::MadeFolder(folder.into()));
            }
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.make_folder(atomic::folder_of(to))?;
        atomic::rename(from, to)?;
        self.0.push(Step::Moved { from: from.into(), to: to.into() });
        Ok(())
    }

    pub(super) fn keep(&mut self) {
        self.0.clear();
    }
}

impl Drop for Moves {
    fn drop(&mut self) {
        for step in self.0.drain(..).rev() {
            // The error that led here is the one to tell.
            match step {
                Step::MadeFolder(folder) => fs::remove_dir(folder).ok(),
                Step::Moved { from, to } => atomic::rename(&to, &from).ok(),
            };
        }
    }
}
