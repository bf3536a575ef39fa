//! A chunk's ground as ground cover and Einstein detail need it. Only the chunks near the eye ever put it on the GPU.

use crate::terrain::query::surface::on_triangles;
use glam::DVec2;
use std::cell::OnceCell;

use glam::{IVec2, Vec2};

use crate::grid::SampleRect;
use crate::meshing::chunk::{ChunkMesh, ChunkVertex};
use crate::render::gpu::Gpu;

/// The bit of a texel's fourth word that says that its cell has no plain ground. `cover.wgsl` describes the rest.
const IS_BARE: u32 = 1 << 31;

pub(crate) struct Seedbed {
    rect: SampleRect,
    vertices: Vec<ChunkVertex>,
    bare: Vec<IVec2>,
    /// One for each vertex, or none.
    water_depths: Vec<f32>,
    texture: OnceCell<wgpu::TextureView>,
}

impl Seedbed {
    pub(super) fn new(ChunkMesh { rect, vertices, extras, .. }: ChunkMesh) -> Self {
        let water_depths = extras.water.iter().map(|vertex| vertex.depth).collect();
        Self { rect, vertices, bare: extras.split, water_depths, texture: OnceCell::new() }
    }

    /// The height of the sample nearest to a place, in the chunk's own cells.
    pub(crate) fn height_near(&self, place: Vec2) -> f32 {
        let sample = place.round().as_ivec2().clamp(IVec2::ZERO, self.rect.size() - 1);
        self.vertices[self.rect.index_of(self.rect.min + sample)].height
    }

    /// The lowest and the highest ground of a square, unless that is off the chunk. It is given in the terrain's samples,
    /// and lies either on whole cells or within one.
    pub(crate) fn height_range(&self, corner: DVec2, cells: f64) -> Option<[f32; 2]> {
        let first = corner.floor().as_ivec2();
        if !self.rect.holds(first + 1) {
            return None;
        }
        let height = |sample| self.vertices[self.rect.index_of(sample)].height;
        let range = |[low, high]: [f32; 2], height: f32| [low.min(height), high.max(height)];
        if cells >= 1.0 {
            let samples = SampleRect { min: first, max: first + cells as i32 + 1 }.within(self.rect);
            return Some(samples.squares(1).map(height).fold([f32::MAX, f32::MIN], range));
        }
        let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        let cell = steps.map(|step| f64::from(height(first + step)));
        let heights = steps.map(|step| on_triangles(cell, corner.fract_gl() + step.as_dvec2() * cells) as f32);
        Some(heights.into_iter().fold([f32::MAX, f32::MIN], range))
    }

    pub(crate) fn texture(&self, gpu: &Gpu) -> &wgpu::TextureView {
        self.texture.get_or_init(|| {
            let mut texels = self.vertices.clone();
            for (index, texel) in texels.iter_mut().enumerate() {
                let depth_m = self.water_depths.get(index).copied().unwrap_or(f32::MIN);
                texel.packed = texel.packed & 0x00ff_0000 | u32::from((depth_m * 1000.0 + 32768.0) as u16);
            }
            for &cell in &self.bare {
                texels[self.rect.index_of(cell)].packed |= IS_BARE;
            }
            let size = self.rect.size();
            let texture = gpu.writable_texture("seedbed", size.as_uvec2(), wgpu::TextureFormat::Rgba32Uint);
            gpu.write_texels(&texture, SampleRect { min: IVec2::ZERO, max: size }, &texels, size.x);
            texture
        })
    }
}
