//! The textures that the phases draw into, and the running of a draw list into them.

use glam::UVec2;
use wgpu::{StoreOp, TextureUsages, TextureView};

use super::device::{Gpu, GpuError, bytes_of, texture_descriptor};
use super::draw_list::DrawList;
use super::phase::{DEPTH_FORMAT, DISPLAY_FORMAT, LIGHT_FORMAT, Phase};
use crate::assets::model::Texture;

/// The usage of a texture that one phase draws into and a later one reads.
const HANDED_ON: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// A layer for each view from a light.
pub(crate) struct ShadowMaps {
    pub all: TextureView,
    layers: Vec<TextureView>,
}

impl ShadowMaps {
    pub(crate) fn new(gpu: &Gpu, side: u32, count: u32) -> Self {
        let mut descriptor = texture_descriptor("shadow maps", UVec2::splat(side), DEPTH_FORMAT, HANDED_ON);
        descriptor.size.depth_or_array_layers = count;
        let all = gpu.texture(&descriptor);
        let layer = |base_array_layer| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { layers: (0..count).map(layer).collect(), all }
    }

    /// Draws the shadow phase into the first layers, one for each of `groups`.
    pub(crate) fn run(&self, encoder: &mut wgpu::CommandEncoder, draws: &DrawList, groups: &[wgpu::BindGroup]) {
        for (index, (layer, group)) in self.layers.iter().zip(groups).enumerate() {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadows"),
                depth_stencil_attachment: cleared_depth(layer, StoreOp::Store),
                ..Default::default()
            });
            pass.set_bind_group(0, group, &[]);
            draws.record(Phase::Shadow, index, &mut pass);
        }
    }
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
    /// What the mirror phase drew. There is no such phase without it.
    pub mirrored: Option<TextureView>,
    /// The samples of the light and the marks, if a pixel has several.
    samples: Option<[TextureView; 2]>,
    pub depth: TextureView,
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
    pub(crate) fn new(gpu: &Gpu, size: UVec2, sample_count: u32) -> Self {
        let single = |label, format, usage| gpu.texture(&texture_descriptor(label, size, format, usage));
        // Mirroring reads the samples of the depth, which OpenGL does not allow.
        let has_mirrors = sample_count > 1 && gpu.device.adapter_info().backend != wgpu::Backend::Gl;
        let multisampled = |label, format| {
            let is_read = has_mirrors && format == DEPTH_FORMAT;
            let usage = if is_read { HANDED_ON } else { TextureUsages::RENDER_ATTACHMENT };
            let descriptor = texture_descriptor(label, size, format, usage);
            gpu.texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
        };
        Self {
            size,
            light: single("scene light", LIGHT_FORMAT, HANDED_ON),
            marks: single("surface marks", DISPLAY_FORMAT, HANDED_ON),
            picture: single("picture", DISPLAY_FORMAT, HANDED_ON | TextureUsages::COPY_SRC),
            mirrored: has_mirrors.then(|| single("mirrored light", LIGHT_FORMAT, HANDED_ON)),
            samples: (sample_count > 1)
                .then(|| [LIGHT_FORMAT, DISPLAY_FORMAT].map(|format| multisampled("scene samples", format))),
            depth: multisampled("scene depth", DEPTH_FORMAT),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let own = [&self.light, &self.marks, &self.picture, &self.depth];
        own.into_iter().chain(self.samples.iter().flatten()).chain(&self.mirrored).map(bytes_of).sum()
    }

    /// Records the phases after that of shadows, in their order. Those with the same targets share a render pass.
    pub(crate) fn run(&self, encoder: &mut wgpu::CommandEncoder, draws: &DrawList, frame_group: &wgpu::BindGroup) {
        let colours = match &self.samples {
            Some([light, marks]) => [
                cleared(light, Some(&self.light), StoreOp::Discard),
                cleared(marks, draws.has_surface_marks.then_some(&self.marks), StoreOp::Discard),
            ],
            None => [&self.light, &self.marks].map(|target| cleared(target, None, StoreOp::Store)),
        };
        let mirrored = self.mirrored.as_ref().filter(|_| draws.has(Phase::Mirror));
        let mirrored = mirrored.map(|target| [cleared(target, None, StoreOp::Store)]);
        let mirror = mirrored.as_ref().map(|colours| wgpu::RenderPassDescriptor {
            label: Some("mirror"),
            color_attachments: colours,
            ..Default::default()
        });
        let scene = wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &colours,
            depth_stencil_attachment: cleared_depth(
                &self.depth,
                if mirror.is_some() { StoreOp::Store } else { StoreOp::Discard },
            ),
            ..Default::default()
        };
        let picture = wgpu::RenderPassDescriptor {
            label: Some("picture"),
            color_attachments: &[cleared(&self.picture, None, StoreOp::Store)],
            ..Default::default()
        };
        let passes: [(_, &[Phase]); 3] = [
            (Some(scene), &[Phase::Opaque, Phase::Water]),
            (mirror, &[Phase::Mirror]),
            (Some(picture), &[Phase::Post, Phase::Overlay]),
        ];
        for (descriptor, phases) in passes.into_iter().filter_map(|(pass, phases)| Some((pass?, phases))) {
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_bind_group(0, frame_group, &[]);
            for &phase in phases {
                draws.record(phase, 0, &mut pass);
            }
        }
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
