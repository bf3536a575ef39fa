//! The sky of a frame: its picture on the GPU, and the light that it gives.

use std::sync::LazyLock;

use exr::prelude::f16;
use glam::{IVec2, UVec2, Vec3, vec3};

use super::scattering::{SIDE, SkyView};
use crate::grid::SampleRect;
use crate::render::gpu::Gpu;

/// The sine of the sun's elevation at which a level's sun and sky light are just as it gives them.
pub(super) const USUAL_SINE: f32 = 0.6;
/// The eye makes up for this power of the sky's dimming, until that has reached `NIGHT`.
const ADAPTATION: f32 = 0.72;
const NIGHT: f32 = 0.002;
/// What the sky gives with no sun, as a share of the usual.
const STARLIGHT: Vec3 = vec3(0.008, 0.014, 0.03);

static USUAL: LazyLock<Vec3> = LazyLock::new(|| SkyView::new(USUAL_SINE).mean);

/// It is worked out again only when the sun rises or sinks.
pub(super) struct SkyLight {
    pub texture: wgpu::TextureView,
    /// That of the sun's elevation.
    sine: Option<f32>,
    pub aureole: Vec3,
    /// The mean light from above, and what a wall that faces the sun gets besides. Both are shares of the usual mean.
    pub mean: Vec3,
    pub sunward: Vec3,
}

impl SkyLight {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let texture = gpu.writable_texture("sky view", UVec2::splat(SIDE as u32), wgpu::TextureFormat::Rgba16Float);
        Self { texture, sine: None, aureole: Vec3::ONE, mean: Vec3::ONE, sunward: Vec3::ZERO }
    }

    /// Works out the tables that every sky needs. It takes a while.
    pub(super) fn prepare() {
        LazyLock::force(&USUAL);
    }

    pub(super) fn follow_sun(&mut self, gpu: &Gpu, sine: f32) {
        if self.sine.replace(sine) == Some(sine) {
            return;
        }
        let view = SkyView::new(sine);
        let gain = (view.mean.y / USUAL.y).max(NIGHT).powf(-ADAPTATION);
        let texels = view.texels.iter().map(|texel| texel * gain / USUAL.z + STARLIGHT.extend(0.0));
        let texels = Vec::from_iter(texels.map(|texel| texel.to_array().map(|it| f16::from_f32(it).to_bits())));
        gpu.write_texels(&self.texture, SampleRect { min: IVec2::ZERO, max: IVec2::splat(SIDE) }, &texels, SIDE);
        self.aureole = view.aureole;
        self.mean = view.mean * gain / *USUAL;
        self.sunward = view.sunward * gain / *USUAL;
    }
}
