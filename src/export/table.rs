//! The scatter as a CSV of transforms, in the terrain's own frame.

use std::path::Path;

use super::Subject;
use crate::storage::FileError;
use crate::storage::atomic::Staged;

/// Quoted, and kept from being run as a formula by a spreadsheet.
fn text_cell(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// With what the file holds, in words.
pub(super) fn stage(subject: &Subject, path: &Path) -> Result<(Staged, String), FileError> {
    let batches = subject.terrain.planted(subject.cells());
    let staged = Staged::new(path, |out| {
        write!(out, "model,x,y,z,qx,qy,qz,qw,scale\r\n")?;
        for (species, batch) in &batches {
            let name = text_cell(&species.name);
            for planted in batch {
                let ([x, y, z], [qx, qy, qz, qw]) =
                    ((planted.at + subject.offset).to_array(), planted.rotation.to_array());
                write!(out, "{name},{x:.4},{y:.4},{z:.4},{qx:.6},{qy:.6},{qz:.6},{qw:.6},{}\r\n", planted.size)?;
            }
        }
        Ok(())
    })?;
    Ok((staged, format!("{} scattered instances", batches.iter().map(|(_, batch)| batch.len()).sum::<usize>())))
}

#[test]
fn a_name_stays_text() {
    assert_eq!(["=1+1", "oak, \"old\""].map(text_cell), ["\"'=1+1\"", "\"oak, \"\"old\"\"\""]);
}
