//! Uploads pictures with their mips, which keep them from shimmering in the distance.
//!
//! For any but a tiny picture this is slow, so callers do it in the background.

use glam::{UVec2, Vec2, Vec4, vec2};
use rayon::prelude::*;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureViewDimension};

use super::device::{Gpu, texture_descriptor};
use crate::assets::model::Texture;

/// The pixels of a picture and then of each of its mips. A pixel of a mip is the mean of four in the one before.
pub(crate) fn chain(texture: &Texture) -> Vec<[u8; 4]> {
    let mut pixels = texture.pixels.clone();
    let mut size = UVec2::from(texture.size);
    let mut start = 0;
    while size.min_element() > 1 {
        let half = size / 2;
        let width = size.x as usize;
        let next_start = pixels.len();
        for at in (0..half.y as usize).flat_map(|y| (0..half.x as usize).map(move |x| start + 2 * (y * width + x))) {
            let [a, b, c, d] = [pixels[at], pixels[at + 1], pixels[at + width], pixels[at + width + 1]];
            // Ties go each way in turn, or the small copies would drift.
            let round = 1 + (pixels.len() % 2) as u16;
            let mean =
                |i: usize| ((u16::from(a[i]) + u16::from(b[i]) + u16::from(c[i]) + u16::from(d[i]) + round) / 4) as u8;
            pixels.push([mean(0), mean(1), mean(2), mean(3)]);
        }
        size = half;
        start = next_start;
    }
    pixels
}

pub(crate) fn upload_picture(gpu: &Gpu, label: &str, texture: &Texture) -> wgpu::TextureView {
    if UVec2::from(texture.size).max_element() > gpu.max_texture_side() {
        return upload_picture(gpu, label, &squared(texture, gpu.max_texture_side().min(4096)));
    }
    upload(gpu, label, texture.size.into(), TextureFormat::Rgba8UnormSrgb, &[chain(texture)], TextureViewDimension::D2)
}

/// Uploads an array with a layer for each [`chain`].
///
/// OpenGL infers the kind of a texture from its layers, so a spare one is added to a single layer or a multiple of six.
pub(crate) fn upload_layers(
    gpu: &Gpu,
    label: &str,
    side: u32,
    format: TextureFormat,
    chains: &[Vec<[u8; 4]>],
) -> wgpu::TextureView {
    let spare = (chains.len() == 1 || chains.len().is_multiple_of(6)).then(|| &chains[0]);
    let chains: Vec<_> = chains.iter().chain(spare).map(Vec::as_slice).collect();
    upload(gpu, label, UVec2::splat(side), format, &chains, TextureViewDimension::D2Array)
}

fn upload(
    gpu: &Gpu,
    label: &str,
    size: UVec2,
    format: TextureFormat,
    chains: &[impl std::borrow::Borrow<[[u8; 4]]>],
    dimension: TextureViewDimension,
) -> wgpu::TextureView {
    let mut descriptor = texture_descriptor(label, size, format, wgpu::TextureUsages::TEXTURE_BINDING);
    descriptor.mip_level_count = size.min_element().ilog2() + 1;
    descriptor.size.depth_or_array_layers = chains.len() as u32;
    let pixels = chains.concat();
    let order = wgpu::util::TextureDataOrder::LayerMajor;
    gpu.device.create_texture_with_data(&gpu.queue, &descriptor, order, pixels.as_flattened()).create_view(
        &wgpu::TextureViewDescriptor { label: Some(label), dimension: Some(dimension), ..Default::default() },
    )
}

/// Stretches a picture to a square. It samples across the edges, so a picture that tiled still does.
pub(crate) fn squared(source: &Texture, side: u32) -> Texture {
    let [width, height] = source.size.map(|side| side as usize);
    let step = vec2(width as f32, height as f32) / side as f32;
    let texel = |x: usize, y: usize| Vec4::from(source.pixels[y % height * width + x % width].map(f32::from));
    let between = |at: Vec2| {
        let at = at - 0.5 + vec2(width as f32, height as f32);
        let x = at.x as usize;
        let y = at.y as usize;
        let share = at.fract();
        texel(x, y).lerp(texel(x + 1, y), share.x).lerp(texel(x, y + 1).lerp(texel(x + 1, y + 1), share.x), share.y)
    };
    // Each probe covers two texels a side, and a picture has at most four to one of ours.
    let probes: &[Vec2] = if step.max_element() > 2.0 {
        &[vec2(0.25, 0.25), vec2(0.75, 0.25), vec2(0.25, 0.75), vec2(0.75, 0.75)]
    } else {
        &[vec2(0.5, 0.5)]
    };
    let pixel = |index: u32| {
        let corner = vec2((index % side) as f32, (index / side) as f32);
        let sum: Vec4 = probes.iter().map(|&probe| between((corner + probe) * step)).sum();
        (sum / probes.len() as f32 + 0.5).to_array().map(|channel| channel as u8)
    };
    Texture { size: [side; 2], pixels: (0..side * side).into_par_iter().map(pixel).collect() }
}
