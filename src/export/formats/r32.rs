//! Headerless heightmaps of 32-bit floats, little-endian.

use std::io;

use super::spec::{FormatSpec, Writer};
use crate::export::raster::Raster;
use crate::storage::atomic::Sink;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "RAW, float",
    extensions: &["r32"],
    is_header: None,
    writer: Writer::Heightmap { holds_codes: false, write },
};

fn write(raster: &Raster<'_>, out: &mut Sink<'_>) -> io::Result<()> {
    raster.write_bytes(|strip, at| raster.float(strip, at).to_le_bytes(), out)
}
