//! The textures that the phases draw into, and the running of a draw list into them.

use glam::UVec2;
use wgpu::{StoreOp, TextureUsages, TextureView};

use super::device::{Gpu, GpuError, texture_descriptor};
use super::draw_list::DrawList;
use super::phase::{DEPTH_FORMAT, DISPLAY_FORMAT, LIGHT_FORMAT, Phase, SCENE_SAMPLES, SHADOW_FORMAT};
use crate::assets::model::Texture;

/// The usage of a texture that one phase draws into and a later one reads.
const HANDED_ON: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

pub(crate) fn shadow_atlas(gpu: &Gpu, side: u32) -> TextureView {
    gpu.texture(&texture_descriptor("shadow atlas", UVec2::splat(side), SHADOW_FORMAT, HANDED_ON))
}

/// The targets that have the size of the picture.
pub(crate) struct Targets {
    pub size: UVec2,
    /// The linear light that the scene phases drew, with one sample to a pixel.
    pub light: TextureView,
    /// The marks that the scene phases drew. It is current only if the draw list has surface marks.
    pub marks: TextureView,
    /// The finished picture, in sRGB.
    pub picture: TextureView,
    light_samples: TextureView,
    mark_samples: TextureView,
    depth_samples: TextureView,
}

fn cleared<'a>(
    view: &'a TextureView,
    resolve_target: Option<&'a TextureView>,
    store: StoreOp,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
}

/// Clears to the far plane, which is 0.
fn cleared_depth(view: &TextureView, store: StoreOp) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

impl Targets {
    pub(crate) fn new(gpu: &Gpu, size: UVec2) -> Self {
        let single = |label, format, usage| gpu.texture(&texture_descriptor(label, size, format, usage));
        let multisampled = |label, format| {
            let descriptor = texture_descriptor(label, size, format, TextureUsages::RENDER_ATTACHMENT);
            gpu.texture(&wgpu::TextureDescriptor { sample_count: SCENE_SAMPLES, ..descriptor })
        };
        Self {
            size,
            light: single("scene light", LIGHT_FORMAT, HANDED_ON),
            marks: single("surface marks", DISPLAY_FORMAT, HANDED_ON),
            picture: single("picture", DISPLAY_FORMAT, HANDED_ON | TextureUsages::COPY_SRC),
            light_samples: multisampled("scene light samples", LIGHT_FORMAT),
            mark_samples: multisampled("surface mark samples", DISPLAY_FORMAT),
            depth_samples: multisampled("scene depth samples", DEPTH_FORMAT),
        }
    }

    /// Submits the phases in their order. Those with the same targets share a render pass.
    pub(crate) fn run(&self, gpu: &Gpu, draws: &DrawList, frame_group: &wgpu::BindGroup, shadow_atlas: &TextureView) {
        let mut encoder = gpu.encoder("frame");
        if draws.has_any(Phase::Shadow) {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadows"),
                depth_stencil_attachment: cleared_depth(shadow_atlas, StoreOp::Store),
                ..Default::default()
            });
            draws.record(Phase::Shadow, &mut pass);
        }
        let scene = wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[
                cleared(&self.light_samples, Some(&self.light), StoreOp::Discard),
                cleared(&self.mark_samples, draws.has_surface_marks.then_some(&self.marks), StoreOp::Discard),
            ],
            depth_stencil_attachment: cleared_depth(&self.depth_samples, StoreOp::Discard),
            ..Default::default()
        };
        let picture = wgpu::RenderPassDescriptor {
            label: Some("picture"),
            color_attachments: &[cleared(&self.picture, None, StoreOp::Store)],
            ..Default::default()
        };
        let passes: [(_, &[Phase]); 2] =
            [(scene, &[Phase::Opaque, Phase::CutOut, Phase::Water]), (picture, &[Phase::Post, Phase::Overlay])];
        for (descriptor, phases) in passes {
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_bind_group(0, frame_group, &[]);
            for &phase in phases {
                draws.record(phase, &mut pass);
            }
        }
        gpu.queue.submit([encoder.finish()]);
    }

    /// Waits for the picture, and returns its pixels.
    pub(crate) fn read(&self, gpu: &Gpu) -> Result<Texture, GpuError> {
        let failed = |error: &dyn std::fmt::Display| GpuError::Readback(error.to_string());
        let row_bytes = (self.size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture readback"),
            size: u64::from(row_bytes) * u64::from(self.size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let texture = self.picture.texture();
        let mut encoder = gpu.encoder("picture readback");
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // If mapping fails, so does getting the range.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| failed(&error))?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
        let rows = bytes.chunks(row_bytes as usize).flat_map(|row| &row.as_chunks().0[..self.size.x as usize]);
        Ok(Texture { size: self.size.to_array(), pixels: rows.copied().collect() })
    }
}
