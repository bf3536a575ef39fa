//! What every export format provides.

use std::io::{self, Write};

use crate::assets::model::Model;
use crate::export::raster::Raster;
use crate::export::subject::Subject;
use crate::jobs::Progress;
use crate::storage::atomic::Sink;

type HeaderTest = fn(&[u8]) -> bool;

pub(crate) struct FormatSpec {
    /// What the export dialog calls it.
    pub label: &'static str,
    /// The extensions that choose it, the usual one first.
    pub extensions: &'static [&'static str],
    /// Tells a file of this format by its first bytes, so that an export may replace it. `None` if it has no header.
    /// For a mesh or a table it need know only the files that we write.
    pub(in crate::export) is_header: Option<HeaderTest>,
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

/// Whether a file starts with this text, in any case and after any white space.
pub(super) fn starts_with_text(head: &[u8], text: &str) -> bool {
    head.trim_ascii_start().get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()))
}
