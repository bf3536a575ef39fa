//! What surrounds the open level: its project, settings, journal and recovery.

pub(crate) mod brush_settings;
pub(crate) mod check;
pub(crate) mod journal;
pub(crate) mod project;
pub(crate) mod recovery;
pub(crate) mod settings;
