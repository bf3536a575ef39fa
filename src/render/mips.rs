//! Uploads pictures with their smaller copies, against shimmer in the distance.

use glam::UVec2;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureViewDimension};

use super::gpu::{self, Gpu};
use crate::level::model::Texture;

/// The pixels, then each smaller copy, whose pixels are each a mean of four.
pub(super) fn chain(texture: &Texture) -> Vec<[u8; 4]> {
    let (mut pixels, mut size, mut start) = (texture.pixels.clone(), UVec2::from(texture.size), 0);
    while size.min_element() > 1 {
        let (half, width, next_start) = (size / 2, size.x as usize, pixels.len());
        for at in (0..half.y as usize).flat_map(|y| (0..half.x as usize).map(move |x| start + 2 * (y * width + x))) {
            let [a, b, c, d] = [pixels[at], pixels[at + 1], pixels[at + width], pixels[at + width + 1]];
            // Ties go each way in turn, or the small copies would drift.
            let round = 1 + (pixels.len() % 2) as u16;
            let mean =
                |i: usize| ((u16::from(a[i]) + u16::from(b[i]) + u16::from(c[i]) + u16::from(d[i]) + round) / 4) as u8;
            pixels.push([mean(0), mean(1), mean(2), mean(3)]);
        }
        (size, start) = (half, next_start);
    }
    pixels
}

pub(super) fn upload_picture(gpu: &Gpu, texture: &Texture) -> wgpu::TextureView {
    upload(gpu, texture.size.into(), TextureFormat::Rgba8UnormSrgb, &[chain(texture)], TextureViewDimension::D2)
}

/// OpenGL tells an array by its count, so there must be at least two layers, and no multiple of six.
pub(super) fn upload_layers(gpu: &Gpu, side: u32, format: TextureFormat, chains: &[Vec<[u8; 4]>]) -> wgpu::TextureView {
    let spare = (chains.len() == 1 || chains.len().is_multiple_of(6)).then(|| &chains[0]);
    let chains: Vec<_> = chains.iter().chain(spare).map(Vec::as_slice).collect();
    upload(gpu, UVec2::splat(side), format, &chains, TextureViewDimension::D2Array)
}

fn upload(
    gpu: &Gpu,
    size: UVec2,
    format: TextureFormat,
    chains: &[impl std::borrow::Borrow<[[u8; 4]]>],
    dimension: TextureViewDimension,
) -> wgpu::TextureView {
    let mut descriptor = gpu::texture_descriptor(size, format, wgpu::TextureUsages::TEXTURE_BINDING);
    descriptor.mip_level_count = size.min_element().ilog2() + 1;
    descriptor.size.depth_or_array_layers = chains.len() as u32;
    let (pixels, order) = (chains.concat(), wgpu::util::TextureDataOrder::LayerMajor);
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, order, pixels.as_flattened())
        .create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
