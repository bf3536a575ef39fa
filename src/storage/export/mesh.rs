//! The ground as one mesh in its own frame, and OBJ.

use std::io::{self, Write};

use glam::{DVec2, IVec2, Vec3, dvec3};

use super::Subject;
use crate::level::model::{Model, Part, Vertex};
use crate::terrain::progress::Progress;
use crate::terrain::simplify;

/// The UVs run from 0 at the north-west to 1 at the south-east. The colours are the paint's.
pub(crate) fn build(subject: &Subject, error_m: Option<f64>, progress: &Progress) -> Result<Model, String> {
    let (survey, size) = (&subject.survey, subject.survey.heights.size);
    let triangles = simplify::triangles(&survey.heights, &survey.paint, error_m, progress)?;
    let slot = |sample: IVec2| (sample.y * size.x + sample.x) as usize;
    let mut numbers = vec![u32::MAX; survey.heights.samples.len()];
    triangles.as_flattened().iter().for_each(|&sample| numbers[slot(sample)] = 0);

    let mut part = Part::default();
    for sample in survey.heights.rect().squares(1) {
        if sample.x == 0 {
            progress.report("Meshing", sample.y as usize, size.y as usize)?;
        }
        if numbers[slot(sample)] == 0 {
            numbers[slot(sample)] = part.vertices.len() as u32;
            let (at, gradient) = (
                subject.first_at + sample.as_dvec2() * survey.spacing_m,
                survey.heights.gradient(sample, DVec2::splat(survey.spacing_m)),
            );
            part.vertices.push(Vertex {
                position: Vec3::new(at.x as f32, survey.heights.at(sample), at.y as f32),
                normal: dvec3(0.0 - gradient.x, 1.0, 0.0 - gradient.y).normalize().as_vec3(),
                uv: (sample.as_vec2() / (size - 1).as_vec2()).into(),
                colour: subject.palette.colour(survey.paint.at(sample), subject.material.base_colour.into()).into(),
            });
        }
    }
    part.indices = triangles.as_flattened().iter().map(|&sample| numbers[slot(sample)]).collect();
    Ok(Model::new(vec![part]))
}

/// With colours after the positions, in sRGB, as Blender and MeshLab read them.
pub(crate) fn write_obj(model: &Model, progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    let Part { vertices, indices, .. } = &model.parts[0];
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
