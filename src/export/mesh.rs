//! The ground and its cliffs as one mesh in its own frame, and OBJ.

use std::collections::HashSet;
use std::io::{self, Write};

use glam::{DVec2, IVec2, dvec3};

use super::Subject;
use crate::assets::model::{Model, Part, Vertex};
use crate::grid::{Grid, SampleRect};
use crate::jobs::Progress;
use crate::meshing::simplify;
use crate::terrain::palette::ROCK;
use crate::terrain::query::cliffs::{self, Corner, FINE, Face};

const MAX_CELLS: usize = 4096 * 4096;

/// The UVs run from 0 at the north-west to 1 at the south-east. The colours are the paint's.
pub(crate) fn build(subject: &Subject, error_m: Option<f64>, progress: &Progress) -> Result<Model, String> {
    let (terrain, size, origin) = (&subject.terrain, subject.heightfield.heights.size, subject.cells().min);
    if subject.cells().count() > MAX_CELLS {
        return Err(format!(
            "a mesh holds at most 4096 x 4096 quads, and this is {} x {}; crop or resample it first",
            size.x - 1,
            size.y - 1
        ));
    }
    let (heights, mut kept) = (subject.heightfield.heights.grid(), subject.heightfield.paint.grid().map(u16::from));
    let slot = |sample: IVec2| (sample.y * size.x + sample.x) as usize;
    // Simplifying keeps the borders of paint, so a class of its own keeps each corner of a cliff or a gap.
    let gaps = (!terrain.is_solid(subject.cells()))
        .then(|| subject.cells().squares(1).filter(|&cell| !terrain.has_cell(cell)));
    let split: Vec<_> =
        terrain.broken_cells(subject.cells()).into_iter().filter(|&cell| terrain.has_cell(cell)).collect();
    let left_out: HashSet<_> =
        split.iter().copied().chain(gaps.into_iter().flatten()).map(|cell| cell - origin).collect();
    for corner in left_out.iter().flat_map(|&cell| SampleRect { min: cell, max: cell + 2 }.squares(1)) {
        kept.samples[slot(corner)] = 256 + (corner.x % 2 + corner.y % 2 * 2) as u16;
    }
    let mut triangles = simplify::triangles(&heights, &kept, error_m, progress)?;
    triangles.retain(|[a, b, c]| !left_out.contains(&a.min(*b).min(*c)));
    let mut numbers = vec![u32::MAX; heights.samples.len()];
    triangles.as_flattened().iter().for_each(|&sample| numbers[slot(sample)] = 0);
    let mut part = Part::default();
    for sample in heights.rect().squares(1) {
        if sample.x == 0 {
            progress.report("Meshing", sample.y as usize, size.y as usize)?;
        }
        if numbers[slot(sample)] == 0 {
            numbers[slot(sample)] = part.vertices.len() as u32;
            let corner = Corner { at: (origin + sample) * FINE, height: heights.at(sample), home: origin + sample };
            part.vertices.push(ground_vertex(subject, &heights, corner));
        }
    }
    part.indices = triangles.as_flattened().iter().map(|&sample| numbers[slot(sample)]).collect();
    let first = part.vertices.len() as u32;
    part.vertices.extend(
        split
            .iter()
            .flat_map(|&cell| subject.terrain.cliff_faces(cell))
            .flat_map(|face| cliff_vertices(subject, &heights, &face)),
    );
    part.indices.extend(first..part.vertices.len() as u32);
    Ok(Model::new(vec![part]))
}

fn ground_vertex(subject: &Subject, heights: &Grid<f32>, corner: Corner) -> Vertex {
    let (heightfield, terrain) = (&subject.heightfield, &subject.terrain);
    let gradient = match terrain.surface.has_cliffs() {
        true => terrain.drawn_gradient(corner.home).as_dvec2(),
        false => heights.gradient(corner.home - subject.cells().min, DVec2::splat(heightfield.spacing_m)),
    };
    Vertex {
        position: (corner.place(&terrain.layout) + subject.offset).as_vec3(),
        normal: dvec3(0.0 - gradient.x, 1.0, 0.0 - gradient.y).normalize().as_vec3(),
        uv: ((corner.at - subject.cells().min * FINE).as_vec2() / FINE as f32 / subject.cells().size().as_vec2())
            .into(),
        colour: subject.palette.colour(terrain.paint.get(corner.home), subject.material.base_colour.into()).into(),
    }
}

/// On rock the UVs count repeats of its texture, along the face and down the real drop.
fn cliff_vertices(subject: &Subject, heights: &Grid<f32>, face: &Face) -> [Vertex; 3] {
    let (normal, repeat_m) =
        (face.normal(&subject.terrain.layout).as_vec3(), subject.palette.texture(ROCK).map_or(4.0, |it| it.1));
    face.corners.map(|corner| ground_vertex(subject, heights, corner)).map(|vertex| match face.part {
        cliffs::Part::Ground => vertex,
        cliffs::Part::Lip => Vertex { normal, ..vertex },
        cliffs::Part::Rock => {
            let along = if normal.x.abs() > normal.z.abs() { vertex.position.z } else { vertex.position.x };
            let uv = [along / repeat_m, -vertex.position.y / repeat_m];
            Vertex { normal, uv, colour: subject.palette.colour(ROCK, [0.0; 3]).into(), ..vertex }
        }
    })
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
