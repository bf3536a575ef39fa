//! The checks that every edit, query and dab passes through.
//!
//! Work fails if it needed an area that cannot be read, or if it panics. No op handles either itself.

use std::sync::Arc;

use crate::grid::paging::guarded;
use crate::jobs::Stopped;
use crate::level::{Fault, Level};
use crate::terrain::stream::access::AccessLog;

/// Why an edit or a query failed. It has then changed nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    /// What was asked is wrong.
    #[error(transparent)]
    Refused(#[from] Fault),
    /// An area that it needs cannot be read.
    #[error("some of its ground is unreadable: {0}")]
    Unreadable(String),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<EditError> for Fault {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Refused(fault) => fault,
            other => Self::new(other.to_string()),
        }
    }
}

/// Runs `work`, and returns its result with its warnings. After a failure the level may be half changed.
pub(crate) fn run<T>(
    level: &mut Level,
    work: impl FnOnce(&mut Level) -> Result<T, Fault>,
) -> Result<(T, Vec<String>), EditError> {
    let mut logs = Vec::new();
    for (id, terrain) in level.terrains_mut() {
        let log = Arc::new(AccessLog::default());
        terrain.log = Some(log.clone());
        // The work may replace the terrain with one that has no store.
        logs.push((id, log, terrain.store().cloned()));
    }
    let result = guarded(|| work(level));
    for (_, terrain) in level.terrains_mut() {
        terrain.log = None;
    }

    let mut warnings = Vec::new();
    for (id, log, store) in logs {
        for key in log.areas() {
            let on_disk = store.as_ref().and_then(|store| store.trouble(key));
            if let Some(trouble) = on_disk.or_else(|| level.terrains().get(&id)?.trouble(key)) {
                return Err(EditError::Unreadable(trouble.to_string()));
            }
        }
        warnings.extend(log.warnings());
    }
    Ok((result??, warnings))
}
