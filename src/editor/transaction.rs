//! The checks that every command, preview and dab passes through.
//!
//! Work fails if it needed an area that cannot be read, or if it panics. No op handles either itself.

use std::sync::Arc;

use crate::grid::paging::guarded;
use crate::level::{Fault, Level};
use crate::terrain::stream::access::AccessLog;

pub(crate) enum Failure {
    /// The command itself is wrong.
    Refused(Fault),
    /// The ground that it needs cannot be read.
    Unreachable(Fault),
}

impl From<Failure> for Fault {
    fn from((Failure::Refused(fault) | Failure::Unreachable(fault)): Failure) -> Self {
        fault
    }
}

/// Runs `work`, and returns its result with its warnings. After a failure the level may be half changed.
pub(crate) fn run<T>(
    level: &mut Level,
    work: impl FnOnce(&mut Level) -> Result<T, Fault>,
) -> Result<(T, Vec<String>), Failure> {
    let mut logs = Vec::new();
    for (id, terrain) in level.terrains_mut() {
        let log = Arc::new(AccessLog::default());
        terrain.log = Some(log.clone());
        // The work may replace the terrain with one that has no shelf.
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
                return Err(Failure::Unreachable(Fault::new(format!("some of its ground is unreadable: {trouble}"))));
            }
        }
        warnings.extend(log.warnings());
    }
    match result {
        Ok(Ok(value)) => Ok((value, warnings)),
        Ok(Err(fault)) => Err(Failure::Refused(fault)),
        Err(cause) => Err(Failure::Unreachable(Fault::new(cause))),
    }
}
