//! The scatter as a CSV of transforms, in the terrain's own frame.

use std::io::{self, Write};

use super::spec::{FormatSpec, Writer, starts_with_text};
use crate::export::subject::Subject;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "CSV of the scatter",
    extensions: &["csv"],
    is_header: Some(|head| starts_with_text(head, "model,x,y,z,")),
    writer: Writer::Table(write),
};

/// Quotes a text, and keeps a spreadsheet from running it as a formula.
fn text_cell(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn write(subject: &Subject, out: &mut dyn Write) -> io::Result<String> {
    write!(out, "model,x,y,z,qx,qy,qz,qw,scale\r\n")?;
    let mut count = 0;
    let areas = subject.terrain.scatter.areas_in(subject.cells()).map(|key| key.cells().within(subject.cells()));
    for (species, batch) in areas.flat_map(|cells| subject.terrain.planted(cells)) {
        let name = text_cell(&species.name);
        for planted in &batch {
            let [x, y, z] = (planted.at + subject.offset).to_array();
            let [qx, qy, qz, qw] = planted.rotation.to_array();
            write!(out, "{name},{x:.4},{y:.4},{z:.4},{qx:.6},{qy:.6},{qz:.6},{qw:.6},{}\r\n", planted.size)?;
        }
        count += batch.len();
    }
    Ok(format!("{count} scattered instances"))
}

#[test]
fn a_name_stays_text() {
    assert_eq!(["=1+1", "oak, \"old\""].map(text_cell), ["\"'=1+1\"", "\"oak, \"\"old\"\"\""]);
}
