//! Headerless heightmaps of 16-bit codes, little-endian.

use std::io;

use super::spec::{FormatSpec, Writer};
use crate::export::raster::Raster;
use crate::storage::atomic::Sink;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "RAW, 16-bit",
    extensions: &["r16", "raw"],
    is_header: None,
    writer: Writer::Heightmap { holds_codes: true, write },
};

fn write(raster: &Raster<'_>, out: &mut Sink<'_>) -> io::Result<()> {
    raster.write_bytes(|strip, at| raster.code(strip, at).to_le_bytes(), out)
}
