//! What each paint class looks like: its colour and finish, or its texture.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::gpu::Gpu;
use super::mips;
use crate::assets::model::Texture;
use crate::scene::SceneInstance;
use crate::terrain::palette::Finish;

/// For each terrain. Classes past it keep their colour and finish.
pub(crate) const MAX_TEXTURES: usize = 16;
const TEXTURE_SIDE: u32 = 1024;
/// The kind of a class with the first texture. The finishes come before it.
const FIRST_TEXTURE: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PaintUniform {
    textures: [Vec4; MAX_TEXTURES],
    palette: [Vec4; 256],
}

/// The class textures of one terrain.
pub(crate) struct Paint {
    sources: Vec<Arc<Texture>>,
    /// Linear.
    means: Vec<Vec3>,
    pub layers: wgpu::TextureView,
}

impl Paint {
    pub(crate) fn new(gpu: &Gpu, sources: Vec<Arc<Texture>>) -> Self {
        let (side, chains) = match sources.is_empty() {
            true => (1, vec![vec![[255; 4]]]),
            false => (
                TEXTURE_SIDE,
                sources.par_iter().map(|source| mips::chain(&mips::squared(source, TEXTURE_SIDE))).collect(),
            ),
        };
        let linear = |byte: u8| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        let means = chains.iter().filter_map(|chain| chain.last()).map(|mean| Vec4::from(mean.map(linear)).truncate());
        let layers = mips::upload_layers(gpu, side, wgpu::TextureFormat::Rgba8UnormSrgb, &chains);
        Self { means: means.collect(), sources, layers }
    }

    pub(crate) fn has_textures(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Uploads the textures again if they are others. `eye` is terrain-local.
    pub(crate) fn update(&mut self, gpu: &Gpu, terrain: &SceneInstance, base_colour: Vec3, eye: DVec3) -> PaintUniform {
        let palette = &terrain.entity.extension().palette;
        let texture =
            |class| palette.texture(class).and_then(|(name, size_m)| Some((class, terrain.picture(name)?, size_m)));
        let textured: Vec<_> = (0..=u8::MAX).filter_map(texture).take(MAX_TEXTURES).collect();
        let sources = textured.iter().map(|(_, source, _)| *source);
        if !sources.clone().map(Arc::as_ptr).eq(self.sources.iter().map(Arc::as_ptr)) {
            *self = Self::new(gpu, sources.cloned().collect());
        }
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
        let mut uniform = PaintUniform { palette: std::array::from_fn(look), ..Zeroable::zeroed() };
        for (layer, &(class, _, size_m)) in textured.iter().enumerate() {
            let per_metre = 1.0 / f64::from(size_m.max(1e-3));
            uniform.textures[layer] = (eye * per_metre).fract_gl().extend(per_metre).as_vec4();
            uniform.palette[usize::from(class)] = self.means[layer].extend((FIRST_TEXTURE + layer) as f32);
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
