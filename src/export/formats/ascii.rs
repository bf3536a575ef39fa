//! Esri ASCII grids.

use std::io::{self, Write};

use glam::IVec2;

use super::spec::{FormatSpec, Writer, starts_with_text};
use crate::export::raster::Raster;
use crate::storage::atomic::Sink;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "ASCII grid",
    extensions: &["asc"],
    is_header: Some(|head| starts_with_text(head, "ncols") || starts_with_text(head, "nrows")),
    writer: Writer::Heightmap { holds_codes: false, write },
};

fn write(raster: &Raster<'_>, out: &mut Sink<'_>) -> io::Result<()> {
    let [x, xx, xy, y, yx, yy] = raster.transform();
    let IVec2 { x: columns, y: rows } = raster.rect.size();
    let dx = xx.hypot(yx);
    let dy = xy.hypot(yy);
    let cell = if (dx / dy - 1.0).abs() < 1e-9 { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    writeln!(out, "ncols {columns}\nnrows {rows}\nxllcorner {x}\nyllcorner {}\n{cell}", y - dy * f64::from(rows))?;
    for strip in raster.floats() {
        for heights in strip?.chunks(columns as usize) {
            // A height always has a decimal point, or GDAL takes a grid that starts level for one of integers.
            heights.iter().try_for_each(|height| write!(out, " {height:?}"))?;
            writeln!(out)?;
        }
    }
    Ok(())
}
