//! The name that tells one export from the others in an engine's project.

use super::error::Result;
use super::job::Job;
use super::names::stem;

/// It follows from the level and from the end of the folder's path, which is the same on any machine.
///
/// The first export settles it, so renaming the level or moving the folder does not change it.
pub(super) fn identity(job: &Job<'_>) -> Result<String> {
    job.output.unit("identity", 0, |_| {
        let path = job.output.path.canonicalize()?;
        let names = Vec::from_iter(path.iter().map(|name| name.to_string_lossy()));
        let first = names.iter().rposition(|name| name == "Assets").unwrap_or(names.len().saturating_sub(2));
        let level = job.contents.scene.level();
        Ok(stem(level.name(), (level.header()["level_uuid"].text(), level.name(), &names[first..])))
    })
}
