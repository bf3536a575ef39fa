//! The device, and the plumbing that the passes share.

use glam::UVec2;
use wgpu::util::DeviceExt;

use crate::assets::model::Texture;
use crate::grid::SampleRect;

/// The largest side of a picture that is drawn.
pub(crate) const MAX_SIDE: u32 = 8192;
pub(crate) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

pub(crate) const ADAPTER_ADVICE: &str = "Landwright needs a Vulkan, Metal, DirectX 12 or OpenGL driver. Update your graphics \
    driver; on Debian or Ubuntu, `sudo apt-get install libvulkan1 mesa-vulkan-drivers` gives one that needs no GPU.";

/// The texts of these files of `assets/shaders`.
macro_rules! wgsl {
    ($($name:literal),+) => { &[$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shaders/", $name, ".wgsl"))),+][..] };
}
pub(crate) use wgsl;

#[derive(Debug, thiserror::Error)]
pub(crate) enum GpuError {
    #[error("no graphics adapter could be used ({0}).\n{ADAPTER_ADVICE}")]
    NoAdapter(String),
    #[error("the graphics adapter draws pictures of at most {0} pixels a side")]
    TooLarge(u32),
    #[error("the picture could not be read back from the graphics adapter: {0}")]
    Readback(String),
}

#[derive(Clone)]
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    Solid,
    /// Blended, and hidden by what is solid.
    Glaze,
    /// Blended strips over everything.
    Overlay,
    /// Depth only, from the entry points named `shadow_`.
    Shadow,
}

/// The renderer needs no more than WebGL 2 has. Textures may be as large as the adapter allows, for large screens.
pub(crate) fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

impl Gpu {
    /// A device that needs no display.
    pub(crate) fn headless() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|_| GpuError::NoAdapter("none was found".into()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))
            .map_err(|error| GpuError::NoAdapter(error.to_string()))?;
        Ok(Self { device, queue })
    }

    pub(crate) fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(crate) fn check_picture_size(&self, size: UVec2) -> Result<(), GpuError> {
        let limit = self.max_texture_side();
        if size.max_element() > limit { Err(GpuError::TooLarge(limit)) } else { Ok(()) }
    }

    pub(crate) fn items_per_buffer<T>(&self) -> usize {
        usize::try_from(self.device.limits().max_buffer_size).unwrap_or(usize::MAX) / size_of::<T>()
    }

    /// The same, in whole triangles.
    pub(crate) fn triangle_corners_per_buffer<T>(&self) -> usize {
        self.items_per_buffer::<T>() / 3 * 3
    }

    /// Compiles the files of one shader, after the declarations that all share.
    pub(crate) fn shader(&self, files: &[&str]) -> wgpu::ShaderModule {
        let source = [wgsl!("frame"), files].concat().concat();
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub(crate) fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub(crate) fn texture(
        &self,
        size: UVec2,
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor { sample_count: samples, ..texture_descriptor(size, format, usage) };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Overwrites a rectangle of a texture from rows that start `stride` texels apart.
    pub(crate) fn write_texels<T: bytemuck::Pod>(
        &self,
        texture: &wgpu::TextureView,
        rect: SampleRect,
        texels: &[T],
        stride: i32,
    ) {
        let (origin, size) = (rect.min.as_uvec2(), rect.size().as_uvec2());
        let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 };
        let bytes_per_row = Some(stride as u32 * size_of::<T>() as u32);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..texture.texture().as_image_copy() },
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
    }

    /// Repeats, and blends between texels and between mips.
    pub(crate) fn tiling_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    /// Bindings are numbered in order, from 0.
    pub(crate) fn layout(&self, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub(crate) fn group(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: Vec<wgpu::BindingResource<'_>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(crate) fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        pass: Pass,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
        constants: &[(&str, f64)],
    ) -> wgpu::RenderPipeline {
        let (shadow, overlay) = (pass == Pass::Shadow, pass == Pass::Overlay);
        let [vertex, fragment] = if shadow { ["shadow_vertex", "shadow_fragment"] } else { ["vertex", "fragment"] };
        let blend = (overlay || pass == Pass::Glaze).then_some(wgpu::BlendState::ALPHA_BLENDING);
        let colour =
            [Some(wgpu::ColorTargetState { format: COLOUR_FORMAT, blend, write_mask: wgpu::ColorWrites::ALL })];
        let topology =
            if overlay { wgpu::PrimitiveTopology::TriangleStrip } else { wgpu::PrimitiveTopology::TriangleList };
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: options.clone(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: options,
                targets: if shadow { &[] } else { &colour },
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: if shadow { SHADOW_FORMAT } else { DEPTH_FORMAT },
                depth_write_enabled: Some(blend.is_none()),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: if shadow { 1 } else { SAMPLES }, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub(crate) const UNIFORM: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

pub(crate) const FILTERING: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(crate) const PICTURE: wgpu::BindingType = sampled(wgpu::TextureSampleType::Float { filterable: true });
pub(crate) const LAYERS: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2Array,
    multisampled: false,
};
/// For a texture that is written piece by piece.
pub(crate) const WRITTEN: wgpu::TextureUsages =
    wgpu::TextureUsages::TEXTURE_BINDING.union(wgpu::TextureUsages::COPY_DST);

pub(crate) const fn sampled(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

pub(crate) fn texture_descriptor(
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn stream<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// Clears to the far plane, which is 0.
pub(crate) fn cleared_depth(
    view: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

pub(crate) struct Targets {
    pub size: UVec2,
    pub picture: wgpu::TextureView,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Targets {
    pub(crate) fn new(gpu: &Gpu, size: UVec2) -> Self {
        use wgpu::TextureUsages as Usage;
        Self {
            size,
            picture: gpu.texture(
                size,
                COLOUR_FORMAT,
                1,
                Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
            ),
            colour: gpu.texture(size, COLOUR_FORMAT, SAMPLES, Usage::RENDER_ATTACHMENT),
            depth: gpu.texture(size, DEPTH_FORMAT, SAMPLES, Usage::RENDER_ATTACHMENT),
        }
    }

    pub(crate) fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colour,
                depth_slice: None,
                resolve_target: Some(&self.picture),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard },
            })],
            depth_stencil_attachment: cleared_depth(&self.depth, wgpu::StoreOp::Discard),
            ..Default::default()
        })
    }

    pub(crate) fn read(&self, gpu: &Gpu) -> Result<Texture, GpuError> {
        let failed = |error: &dyn std::fmt::Display| GpuError::Readback(error.to_string());
        let row_bytes = (self.size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes) * u64::from(self.size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let (texture, mut encoder) = (self.picture.texture(), gpu.device.create_command_encoder(&Default::default()));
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
