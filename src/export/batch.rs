//! The files of one export. They appear together, and take the place of the masks or tiles of the last one.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::formats::Format;
use super::target;
use crate::jobs::Progress;
use crate::storage::FileError;
use crate::storage::atomic::{Sink, Staged, folder_of};
use crate::storage::heightmap::Report;
use crate::storage::heightmap::sidecar::{self, Member, SetKind, Sidecar};

/// Refuses a file that the level's project needs.
pub(crate) type CheckUnused<'a> = &'a dyn Fn(&Path) -> Result<(), FileError>;

pub(super) struct Batch<'a> {
    /// The name that the user gave. The files of a set add a suffix to it.
    path: &'a Path,
    format: Format,
    set: Option<SetKind>,
    check_unused: CheckUnused<'a>,
    progress: &'a Progress,
    files: HashSet<PathBuf>,
    staged: Vec<Staged>,
}

/// Adds a suffix before the extension: `hill.png` and `_rock` give `hill_rock.png`.
pub(super) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("{suffix}.{}", path.extension().unwrap_or_default().to_string_lossy()));
    path.with_file_name(name)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn checksum(mut file: &File) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    file.rewind()?;
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(format!("{:016x}", hasher.digest())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

impl<'a> Batch<'a> {
    pub(super) fn new(
        path: &'a Path,
        format: Format,
        set: Option<SetKind>,
        check_unused: CheckUnused<'a>,
        progress: &'a Progress,
    ) -> Self {
        Self { path, format, set, check_unused, progress, files: HashSet::new(), staged: Vec::new() }
    }

    pub(super) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Writes a file, and the `.json` that describes it.
    pub(super) fn add(
        &mut self,
        suffix: &str,
        sidecar: &Sidecar,
        contents: impl FnOnce(&mut Sink<'_>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let path = suffixed(self.path, suffix);
        self.progress.report("Writing", 0, 1).map_err(|cause| FileError::new(&path, cause))?;
        (self.check_unused)(&path)?;
        target::check_file(&path, self.format)?;
        target::check_sidecar(&path)?;
        if let Some(prj) =
            sidecar.georeference.as_ref().filter(|_| self.format == Format::Ascii).and_then(|it| it.prj())
        {
            self.add_prj(&path, prj)?;
        }
        let mut sidecar = sidecar.clone();
        self.staged.push(Staged::seekable(&path, |out| {
            contents(out)?;
            if let Some(kind) = self.set {
                out.flush()?;
                let checksum = checksum(out.get_ref())?;
                sidecar.set = Some(Member { kind, name: file_name(self.path), file: file_name(&path), checksum });
            }
            Ok(())
        })?);
        self.staged.push(Staged::new(&sidecar::path_for(&path), |out| {
            crate::storage::json::write(&serde_json::to_value(sidecar)?.into(), out)
        })?);
        self.files.insert(path);
        Ok(())
    }

    /// Writes the `.prj` of an ASCII grid. One that is there without such a grid belongs to another file, and stays.
    fn add_prj(&mut self, grid: &Path, text: &str) -> Result<(), FileError> {
        let path = grid.with_extension("prj");
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        } else if path.symlink_metadata().is_ok_and(|old| !old.is_file() || !target::has_our_sidecar(grid)) {
            return Err(FileError::new(&path, "describes another file, so it was not replaced; choose another name"));
        }
        self.staged.push(Staged::new(&path, |out| out.write_all(text.as_bytes()))?);
        Ok(())
    }

    /// Puts the files in place, and then removes the outdated ones.
    pub(super) fn commit(mut self, report: &mut Report) -> Result<(), FileError> {
        for staged in std::mem::take(&mut self.staged) {
            staged.commit()?;
        }
        let mut removed = Vec::new();
        for (path, member) in self.outdated() {
            let is_unchanged =
                |member: Member| File::open(&path).and_then(|it| checksum(&it)).is_ok_and(|it| it == member.checksum);
            if !member.is_none_or(is_unchanged) || (self.check_unused)(&path).is_err() {
                report
                    .warnings
                    .push(format!("{} is outdated, and was kept because it is in use or was edited", file_name(&path)));
                continue;
            }
            match fs::remove_file(&path).and_then(|()| fs::remove_file(sidecar::path_for(&path))) {
                Ok(()) => removed.push(file_name(&path)),
                Err(error) => {
                    report.warnings.push(format!("{} is outdated, and could not be removed: {error}", file_name(&path)))
                }
            }
        }
        match &removed[..] {
            [] => {}
            [only] => report.notes.push(format!("removed the outdated {only}")),
            [first, rest @ ..] => report.notes.push(format!("removed the outdated {first} and {} more", rest.len())),
        }
        Ok(())
    }

    /// What an earlier export of this name and kind wrote, and this one did not.
    fn outdated(&self) -> Vec<(PathBuf, Option<Member>)> {
        let Some(kind) = self.set else { return Vec::new() };
        let name = file_name(self.path);
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let end = &name[stem.len()..];
        let mut outdated = Vec::new();
        for entry in fs::read_dir(folder_of(self.path)).into_iter().flatten().flatten() {
            let path = self.path.with_file_name(entry.file_name());
            let file = file_name(&path);
            // Terrain3D's regions west of the origin have a minus in place of the underscore.
            let rest = file.strip_prefix(&*stem).and_then(|rest| rest.strip_prefix(['_', '-']));
            let Some(suffix) = rest.and_then(|rest| rest.strip_suffix(end)) else { continue };
            // Where names ignore case, a new file may have kept an old one's spelling.
            let is_respelt =
                |new: &PathBuf| file_name(new).eq_ignore_ascii_case(&file) && target::is_same_file(new, &path);
            if self.files.contains(&path) || self.files.iter().any(is_respelt) || !path.is_file() {
                continue;
            }
            let Ok(Some(sidecar)) = Sidecar::beside(&path) else { continue };
            let is_ours = match &sidecar.set {
                Some(member) => member.kind == kind && member.name == name && member.file == file,
                None => {
                    !sidecar.single && file.as_bytes()[stem.len()] == b'_' && kind_by_name(suffix, &path) == Some(kind)
                }
            };
            if is_ours {
                outdated.push((path, sidecar.set));
            }
        }
        outdated.sort_by(|a, b| a.0.cmp(&b.0));
        outdated
    }
}

/// The kind of set that a file belongs to by its suffix, for a sidecar that does not name one.
/// The suffixes look like `2_rock`, `x0_z1` or `2_rock_x0_z1`.
fn kind_by_name(suffix: &str, path: &Path) -> Option<SetKind> {
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    let is_index = |word: &str, axis: char| word.strip_prefix(axis).is_some_and(is_number);
    match suffix.split('_').collect::<Vec<_>>()[..] {
        [x, z] if is_index(x, 'x') && is_index(z, 'z') => Some(SetKind::Tiles),
        // A second number would make it a mask of the export `NAME_2`.
        [class, ref rest @ ..] if is_number(class) && !rest.iter().any(|word| is_number(word)) => {
            target::is_grey_png(path, 8).then_some(SetKind::Masks)
        }
        _ => None,
    }
}
