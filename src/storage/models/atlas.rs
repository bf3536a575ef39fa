//! Bakes a model's colours into one picture, for an engine that knows one texture and no vertex colours.
//!
//! The picture is a grid of square cells. A textured part has a cell to itself. The last cell is a palette, in
//! which each other triangle points at the swatch of its mean colour.

use std::collections::{BTreeMap, HashMap};

use glam::{UVec2, Vec2, Vec3, uvec2};
use image::{Rgb, RgbImage, imageops};

use crate::assets::material::Material;
use crate::assets::model::{Model, Part, Texture, Vertex};

/// The engine scales a larger texture down to this.
pub(super) const MAX_SIDE: u32 = 2048;
const LEAST_CELL: u32 = 256;
/// One JPEG block, so that no colour bleeds into the next.
const SWATCH: u32 = 8;
const SWATCHES_ACROSS: u32 = LEAST_CELL / SWATCH;
/// Further textured parts get a swatch.
const MAX_TEXTURED: usize = (MAX_SIDE / LEAST_CELL).pow(2) as usize - 1;
/// Pixels around a part's texture, for filtering to read.
const GUTTER: f32 = 4.0;

/// A part's triangles, with each vertex's place in the picture.
pub(super) struct Mapped {
    pub vertices: Vec<Vertex>,
    pub atlas_uvs: Vec<Vec2>,
    pub indices: Vec<u32>,
}

pub(super) struct Atlas {
    pub picture: RgbImage,
    /// One for each of the model's parts.
    pub parts: Vec<Mapped>,
}

// libm gives the same bits on every machine, and so one model gives one file.
fn to_linear(byte: u8) -> f32 {
    let share = f32::from(byte) / 255.0;
    if share <= 0.04045 { share / 12.92 } else { libm::powf((share + 0.055) / 1.055, 2.4) }
}

fn to_srgb(linear: f32) -> u8 {
    let share = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (share * 255.0).round() as u8
}

/// The sRGB mean of the pixels that are not cut out.
fn mean_pixel(texture: &Texture, alpha_cutoff: f32) -> [u8; 3] {
    let (mut sums, mut count) = ([0_u64; 3], 0);
    for pixel in texture.pixels.iter().filter(|pixel| f32::from(pixel[3]) >= alpha_cutoff * 255.0) {
        sums = [0, 1, 2].map(|channel| sums[channel] + u64::from(pixel[channel]));
        count += 1;
    }
    sums.map(|sum| (sum / count.max(1)) as u8)
}

/// A JPEG has no alpha. What was cut out takes the colour of the rest, and not the black that often hides there.
pub(crate) fn opaque(texture: &Texture, alpha_cutoff: f32) -> RgbImage {
    let [width, height] = texture.size;
    let fill = mean_pixel(texture, alpha_cutoff);
    RgbImage::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha] = texture.pixels[(y * width + x) as usize];
        Rgb(if f32::from(alpha) < alpha_cutoff * 255.0 { fill } else { [red, green, blue] })
    })
}

fn base_colour(part: &Part) -> Vec3 {
    part.material.map_or(Vec3::ONE, |material| material.base_colour)
}

fn mean_vertex_colour(part: &Part) -> Vec3 {
    let sum: glam::DVec3 = part.vertices.iter().map(|vertex| vertex.colour.as_dvec3()).sum();
    (sum / part.vertices.len() as f64).as_vec3()
}

/// Fills the cell at `corner` with as much of a repeating texture as the part uses. Returns each vertex's pixel.
fn bake_texture(picture: &mut RgbImage, corner: UVec2, side: u32, part: &Part, texture: &Texture) -> Vec<Vec2> {
    let uvs = || part.vertices.iter().map(|vertex| Vec2::from(vertex.uv).clamp(Vec2::splat(-1e6), Vec2::splat(1e6)));
    let low = uvs().fold(Vec2::MAX, Vec2::min);
    let span = (uvs().fold(Vec2::MIN, Vec2::max) - low).max(Vec2::splat(1e-6));
    let pixels_per_uv = (side as f32 - 2.0 * GUTTER) / span;

    let size = pixels_per_uv.ceil().as_uvec2().clamp(UVec2::ONE, texture.size.into());
    let source = imageops::thumbnail(&opaque(texture, part.alpha_cutoff), size.x, size.y);
    let tint = (base_colour(part) * mean_vertex_colour(part)).to_array();
    let tinted = tint.map(|factor| Vec::from_iter((0..=u8::MAX).map(|byte| to_srgb(to_linear(byte) * factor))));
    for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
        let uv = (low + (uvec2(x, y).as_vec2() + 0.5 - GUTTER) / pixels_per_uv).rem_euclid(Vec2::ONE);
        let Rgb(texel) = imageops::sample_bilinear(&source, uv.x, uv.y).unwrap_or(Rgb([255; 3]));
        let pixel = [0, 1, 2].map(|channel| tinted[channel][usize::from(texel[channel])]);
        picture.put_pixel(corner.x + x, corner.y + y, Rgb(pixel));
    }
    uvs().map(|uv| corner.as_vec2() + GUTTER + (uv - low) * pixels_per_uv).collect()
}

/// The sRGB colour of each triangle. With `is_plain`, all have the part's mean.
fn triangle_colours(part: &Part, is_plain: bool) -> Vec<[u8; 3]> {
    let texel = part.texture.as_ref().map_or([255; 3], |texture| mean_pixel(texture, part.alpha_cutoff));
    let tint = base_colour(part) * Vec3::from(texel.map(to_linear));
    let shown = |colour: Vec3| (tint * colour).to_array().map(to_srgb);
    if is_plain {
        return vec![shown(mean_vertex_colour(part)); part.indices.len() / 3];
    }
    let mean = |corners: &[u32; 3]| corners.iter().map(|&it| part.vertices[it as usize].colour).sum::<Vec3>() / 3.0;
    part.indices.as_chunks().0.iter().map(|corners| shown(mean(corners))).collect()
}

/// Paints the swatches, merging like colours until they fit. Returns each colour's pixel.
fn bake_palette(picture: &mut RgbImage, corner: UVec2, colours: &[Vec<[u8; 3]>]) -> HashMap<[u8; 3], UVec2> {
    let distinct: std::collections::HashSet<_> = colours.iter().flatten().copied().collect();
    let mut bins: BTreeMap<[u8; 3], Vec<[u8; 3]>> = BTreeMap::new();
    for dropped_bits in 0..8 {
        bins.clear();
        for &colour in &distinct {
            bins.entry(colour.map(|channel| channel >> dropped_bits)).or_default().push(colour);
        }
        if bins.len() <= SWATCHES_ACROSS.pow(2) as usize {
            break;
        }
    }
    let mut places = HashMap::new();
    for (index, members) in (0..).zip(bins.into_values()) {
        let sum = |channel: usize| members.iter().map(|colour| usize::from(colour[channel])).sum::<usize>();
        let mean = Rgb([0, 1, 2].map(|channel| (sum(channel) / members.len()) as u8));
        let at = corner + uvec2(index % SWATCHES_ACROSS, index / SWATCHES_ACROSS) * SWATCH;
        imageops::replace(picture, &RgbImage::from_pixel(SWATCH, SWATCH, mean), at.x.into(), at.y.into());
        places.extend(members.into_iter().map(|colour| (colour, at + SWATCH / 2)));
    }
    places
}

/// A vertex is repeated for each swatch that its triangles use.
fn on_swatches(part: &Part, swatches: impl Iterator<Item = UVec2>) -> Mapped {
    let mut mapped = Mapped { vertices: Vec::new(), atlas_uvs: Vec::new(), indices: Vec::new() };
    let mut copies = HashMap::new();
    for (corners, swatch) in part.indices.chunks(3).zip(swatches) {
        for &corner in corners {
            let copy = copies.entry((corner, swatch)).or_insert_with(|| {
                mapped.vertices.push(part.vertices[corner as usize]);
                mapped.atlas_uvs.push(swatch.as_vec2());
                mapped.vertices.len() as u32 - 1
            });
            mapped.indices.push(*copy);
        }
    }
    mapped
}

/// Repeated vertices never take the model past `max_vertices`.
pub(super) fn bake(model: &Model, max_vertices: usize) -> Atlas {
    let textures = model.parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.texture.as_deref()?)));
    let textures: Vec<_> = textures.take(MAX_TEXTURED).collect();
    let cells = textures.len() as u32 + u32::from(textures.len() < model.parts.len());
    let columns = f64::from(cells).sqrt().ceil() as u32;
    let largest = textures.iter().flat_map(|(_, texture)| texture.size).fold(LEAST_CELL, u32::max);
    let side = largest.min(MAX_SIDE / columns) / SWATCH * SWATCH;
    let corner_of = |cell: usize| uvec2(cell as u32 % columns, cell as u32 / columns) * side;
    let size = uvec2(columns, cells.div_ceil(columns)) * side;
    let mut picture = RgbImage::from_pixel(size.x, size.y, Rgb([128; 3]));

    let most_vertices: usize = model.parts.iter().map(|part| part.indices.len().max(part.vertices.len())).sum();
    let cell_of = |index: usize| textures.iter().position(|(part, _)| *part == index);
    let colours_of = |(index, part)| match cell_of(index) {
        Some(_) => Vec::new(),
        None => triangle_colours(part, most_vertices > max_vertices),
    };
    let colours: Vec<_> = model.parts.iter().enumerate().map(colours_of).collect();
    let swatches = bake_palette(&mut picture, corner_of(textures.len()), &colours);

    let mut parts = Vec::new();
    for (index, part) in model.parts.iter().enumerate() {
        let mut mapped = match cell_of(index) {
            Some(cell) => Mapped {
                atlas_uvs: bake_texture(&mut picture, corner_of(cell), side, part, textures[cell].1),
                vertices: part.vertices.clone(),
                indices: part.indices.clone(),
            },
            None => on_swatches(part, colours[index].iter().map(|colour| swatches[colour])),
        };
        for uv in &mut mapped.atlas_uvs {
            *uv /= size.as_vec2();
        }
        parts.push(mapped);
    }
    Atlas { picture, parts }
}

/// A part that looks much the same with no vertex colours. They go into swatches, or tint the texture that it has.
pub(crate) fn without_vertex_colours(part: &Part) -> Part {
    let material = part.material.unwrap_or(Material::NEUTRAL);
    let white = |vertex: &Vertex| Vertex { colour: Vec3::ONE, ..*vertex };
    if part.texture.is_some() || part.vertices.iter().all(|vertex| vertex.colour == Vec3::ONE) {
        let material = Material { base_colour: material.base_colour * mean_vertex_colour(part), ..material };
        return Part { vertices: part.vertices.iter().map(white).collect(), material: Some(material), ..part.clone() };
    }
    let Atlas { picture, mut parts } = bake(&Model::new(vec![part.clone()]), usize::MAX);
    let Mapped { vertices, atlas_uvs, indices } = parts.remove(0);
    Part {
        vertices: vertices
            .iter()
            .zip(atlas_uvs)
            .map(|(vertex, uv)| Vertex { uv: uv.into(), ..white(vertex) })
            .collect(),
        indices,
        material: Some(Material { base_colour: Vec3::ONE, ..material }),
        texture: Some(Texture::from(image::DynamicImage::from(picture)).into()),
        opacity: part.opacity,
        ..Part::default()
    }
}
