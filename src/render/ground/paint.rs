//! What each paint class looks like: its colour and finish, or its texture.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::pictures::Uploaded;
use super::shown::ShownTerrain;
use crate::assets::model::Texture;
use crate::terrain::palette::Finish;

/// The most class textures that one terrain shows. Further classes keep their colour and finish.
const MAX_TEXTURES: usize = 16;
/// The kind of a class with the first texture. The finishes come before it.
const FIRST_TEXTURE: usize = 16;

/// A class that is drawn with a picture.
pub(super) struct TexturedClass<'a> {
    class: u8,
    pub picture: &'a Arc<Texture>,
    repeat_m: f32,
}

/// In the order of their layers.
pub(super) fn textured_classes<'a>(terrain: &ShownTerrain<'a>) -> Vec<TexturedClass<'a>> {
    let textured = |class| {
        let (name, repeat_m) = terrain.instance.entity.extension().palette.texture(class)?;
        Some(TexturedClass { class, picture: terrain.instance.picture(name)?, repeat_m })
    };
    (0..=u8::MAX).filter_map(textured).take(MAX_TEXTURES).collect()
}

/// `Paint` in `lib/ground.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct PaintUniform {
    textures: [Vec4; MAX_TEXTURES],
    palette: [Vec4; 256],
}

impl PaintUniform {
    /// A class whose picture is not yet in its layer keeps its colour and finish.
    pub(super) fn new(
        terrain: &ShownTerrain<'_>,
        base_colour: Vec3,
        textured: &[TexturedClass<'_>],
        layers: &Uploaded,
    ) -> Self {
        let palette = &terrain.instance.entity.extension().palette;
        let look = |class: usize| {
            let colour = Vec3::from(palette.colour(class as u8, base_colour.into()));
            match palette.finish(class as u8) {
                Finish::Plain => colour.extend(0.0),
                Finish::Grass => among_blades(colour).extend(1.0),
                Finish::Dirt => colour.extend(2.0),
                Finish::Rock => colour.extend(3.0),
                Finish::Sand => colour.extend(4.0),
                Finish::Snow => colour.extend(5.0),
                Finish::Road => colour.extend(6.0),
            }
        };
        let linear = |byte: u8| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        let mut uniform = Self { palette: std::array::from_fn(look), ..Zeroable::zeroed() };
        for (layer, (textured, uploaded)) in textured.iter().zip(&layers.sources).enumerate() {
            if Arc::ptr_eq(textured.picture, uploaded) {
                let per_metre = 1.0 / f64::from(textured.repeat_m.max(1e-3));
                let mean = Vec4::from(layers.means[layer].map(linear));
                uniform.textures[layer] = (terrain.eye * per_metre).fract_gl().extend(per_metre).as_vec4();
                uniform.palette[usize::from(textured.class)] = mean.with_w((FIRST_TEXTURE + layer) as f32);
            }
        }
        uniform
    }
}

/// Light bounces between blades before it leaves, so a lawn is darker and richer than one leaf.
fn among_blades(colour: Vec3) -> Vec3 {
    let peak = colour.max_element().max(1e-6);
    let hue = (colour / peak).max(Vec3::splat(0.6));
    colour * hue.powf(1.7) / (1.0 + 3.0 * peak)
}
