//! What every export format provides.

use std::io::{self, Write};

use crate::assets::model::Model;
use crate::export::raster::Raster;
use crate::export::subject::Subject;
use crate::jobs::Progress;
use crate::storage::atomic::Sink;

pub(crate) struct FormatSpec {
    /// What the export dialog calls it.
    pub label: &'static str,
    /// The extensions that choose it, the usual one first.
    pub extensions: &'static [&'static str],
    pub(in crate::export) writer: Writer,
}

/// What a format holds, which decides the options that apply to it, and the function that writes it.
#[derive(Clone, Copy)]
pub(in crate::export) enum Writer {
    /// A heightmap. With `holds_codes` its samples are whole numbers over a range of heights, and otherwise floats.
    Heightmap { holds_codes: bool, write: fn(&Raster<'_>, &mut Sink<'_>) -> io::Result<()> },
    /// The ground's mesh. With `holds_models` it also holds the scatter, and the props if they are asked for.
    Mesh { holds_models: bool, write: fn(&Subject, Model, &Progress, &mut dyn Write) -> io::Result<()> },
    /// One file that takes no option and has no sidecar. The function returns what the file holds, in words.
    Table(fn(&Subject, &mut dyn Write) -> io::Result<String>),
}
