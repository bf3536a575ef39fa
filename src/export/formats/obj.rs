//! The ground's mesh as Wavefront OBJ. Its sRGB colours follow the positions, where Blender and MeshLab read them.

use std::io::{self, Write};

use super::spec::{FormatSpec, Writer, starts_with_text};
use crate::assets::model::{Model, Part, Vertex};
use crate::export::subject::Subject;
use crate::jobs::Progress;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "OBJ mesh",
    extensions: &["obj"],
    is_header: Some(|head| starts_with_text(head, "o terrain\n")),
    writer: Writer::Mesh { holds_models: false, write },
};

fn write(_: &Subject, ground: Model, progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    let Part { vertices, indices, .. } = &ground.parts[0];
    let report = |stage, done: usize, of| {
        if done.is_multiple_of(4096) { progress.report(stage, done, of).map_err(io::Error::other) } else { Ok(()) }
    };
    let srgb = |linear: f32| {
        if linear < 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.min(1.0).powf(1.0 / 2.4) - 0.055 }
    };
    writeln!(out, "o terrain")?;
    for (done, Vertex { position: at, normal, uv: [u, v], colour }) in vertices.iter().enumerate() {
        report("Writing vertices", done, vertices.len())?;
        let [red, green, blue] = colour.to_array().map(srgb);
        writeln!(out, "v {} {} {} {red:.3} {green:.3} {blue:.3}", at.x, at.y, at.z)?;
        // OBJ counts V from the bottom of a picture.
        writeln!(out, "vt {u} {}\nvn {:.5} {:.5} {:.5}", 1.0 - v, normal.x, normal.y, normal.z)?;
    }
    for (done, corners) in indices.as_chunks::<3>().0.iter().enumerate() {
        report("Writing faces", done, indices.len() / 3)?;
        let [a, b, c] = corners.map(|index| index + 1);
        writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(())
}
