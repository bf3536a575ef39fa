//! What surrounds the open level: its project, its journal, recovery, and the check for the engine.

pub(crate) mod check;
pub(crate) mod exporting;
pub(crate) mod journal;
pub(crate) mod project;
pub(crate) mod recovery;
