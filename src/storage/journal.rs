//! A journal's file: marks that tie it to a level's file, and a patch for each finished edit.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::frames::{self, Frame, Kind};
use super::patch::{self, Applying};
use super::{FileError, atomic};
use crate::level::{Fault, Level};

const NAME: &str = "landwright.journal";

/// Says that the edits after it apply to this file, if the file has this identity. Without a file, they begin from
/// nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub file: Option<PathBuf>,
    pub identity: String,
    pub name: String,
}

pub(crate) enum Entry<'a> {
    Mark(&'a Mark),
    /// The level before, the level after, and the step's name.
    Edit(&'a Level, &'a Level, &'a str),
}

impl Entry<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match *self {
            // JSON cannot hold a path that is not Unicode.
            Self::Mark(mark) => {
                let file = mark.file.as_ref().map(|path| path.to_string_lossy().as_ref().into());
                frames::write(out, Kind::Mark, &serde_json::to_vec(&Mark { file, ..mark.clone() })?)
            }
            Self::Edit(from, to, label) => {
                patch::write_change(from, to, Default::default(), out)?;
                frames::write(out, Kind::End, label.as_bytes())
            }
        }
    }
}

pub(crate) struct JournalFile {
    path: PathBuf,
    /// The number of bytes that are whole and on disk.
    pub length: u64,
}

impl JournalFile {
    /// Replaces any that is there, in one move.
    pub(crate) fn create(path: &Path, entries: &[Entry<'_>]) -> Result<Self, FileError> {
        atomic::write(path, |out| {
            writeln!(out, "{NAME} 1")?;
            entries.iter().try_for_each(|entry| entry.write(out))
        })?;
        Ok(Self {
            path: path.to_owned(),
            length: path.metadata().map_err(|error| atomic::not_written(path, error))?.len(),
        })
    }

    /// It is on disk when this returns. What a failure left is cut off by the next call.
    pub(crate) fn append(&mut self, entry: &Entry<'_>) -> Result<(), FileError> {
        let append = || {
            let mut file = File::options().write(true).open(&self.path)?;
            file.set_len(self.length)?;
            file.seek(SeekFrom::End(0))?;
            let mut out = BufWriter::new(file);
            entry.write(&mut out)?;
            let mut file = out.into_inner()?;
            file.sync_data()?;
            file.stream_position()
        };
        self.length = append().map_err(|error| atomic::not_written(&self.path, error))?;
        Ok(())
    }
}

fn frames_of(path: &Path) -> Result<impl Iterator<Item = Frame>, FileError> {
    let mut source =
        BufReader::new(File::open(path).map_err(|error| FileError::new(path, format!("cannot be read: {error}")))?);
    frames::check_start(&mut source, NAME).map_err(|cause| FileError::new(path, cause))?;
    Ok(std::iter::from_fn(move || Frame::read(&mut source)))
}

/// What a journal holds, up to any torn end.
pub(crate) struct Contents {
    pub marks: Vec<Mark>,
    /// The name of the last edit, if there is one.
    pub last_edit: Option<String>,
}

pub(crate) fn read_contents(path: &Path) -> Result<Contents, FileError> {
    let mut contents = Contents { marks: Vec::new(), last_edit: None };
    for frame in frames_of(path)? {
        match frame.kind {
            Kind::Mark => {
                contents.marks.extend(frame.contents().ok().and_then(|text| serde_json::from_slice(&text).ok()))
            }
            Kind::End => {
                contents.last_edit = frame.contents().ok().map(|label| super::text::decode_lossy(&label).into_owned())
            }
            Kind::Head | Kind::Tiles => {}
        }
    }
    Ok(contents)
}

/// Applies the edits after one of its marks. A torn last one is dropped.
pub(crate) fn replay(path: &Path, mark: usize, mut level: Level) -> Result<Level, FileError> {
    let mut marks = 0;
    let mut applying: Option<Applying> = None;
    let mut take = |frame: Frame| {
        match frame.kind {
            Kind::Mark => marks += 1,
            _ if marks <= mark => {}
            Kind::Head => applying = Some(Applying::begin(&level, &frame, |_, _| Ok(()))?),
            Kind::Tiles => {
                if let Some(change) = &mut applying {
                    change.take_tiles(&frame)?;
                }
            }
            Kind::End => {
                if let Some(change) = applying.take() {
                    level = change.finish(&level)?;
                }
            }
        }
        Ok::<_, Fault>(())
    };
    for frame in frames_of(path)? {
        take(frame).map_err(|fault| FileError::new(path, fault))?;
    }
    level.derive_and_settle().map_err(|fault| FileError::new(path, fault))?;
    Ok(level)
}
