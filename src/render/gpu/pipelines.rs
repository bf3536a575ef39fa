//! One shader's pipelines: a variant for each set of shader defs that a frame has asked for.
//!
//! A software renderer runs both sides of every branch, so a part of a shader is free only when it is compiled out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::background::{Background, Deferred};
use super::device::Gpu;
use super::phase::Phase;
use super::shaders::ShaderFile;

/// Shader defs, each with whether it is set.
///
/// A def only adds to what a shader shows, so a variant with fewer of them can stand in while another is compiled.
pub(crate) type Defs<'a> = &'a [(&'static str, bool)];

/// What all the variants of a pipeline share.
#[derive(Clone)]
pub(crate) struct PipelineSpec {
    pub shader: ShaderFile,
    pub phase: Phase,
    /// The shader defs that every variant has.
    pub fixed_defs: &'static [&'static str],
    /// The layouts of the bind groups from 1 on. Group 0 is the frame's.
    pub layouts: Vec<wgpu::BindGroupLayout>,
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    pub topology: wgpu::PrimitiveTopology,
    pub blend: Option<wgpu::BlendState>,
    /// Whether its fragments may cover only part of a pixel, as `covering` in `lib/targets.wgsl` has them.
    pub has_coverage: bool,
    /// Whether the marks of the surfaces behind it still show.
    pub keeps_marks: bool,
}

impl PipelineSpec {
    /// A list of triangles with no buffer and no bind group of its own, blended as is usual in the phase.
    pub(crate) fn new(shader: ShaderFile, phase: Phase) -> Self {
        Self {
            shader,
            phase,
            fixed_defs: &[],
            layouts: Vec::new(),
            buffers: Vec::new(),
            topology: wgpu::PrimitiveTopology::TriangleList,
            blend: phase.blend(),
            has_coverage: false,
            keeps_marks: false,
        }
    }

    /// The same triangles as casters of shadows. The shader is given the def `SHADOW`.
    pub(crate) fn casting(&self) -> Self {
        Self { phase: Phase::Shadow, ..self.clone() }
    }

    fn compile(&self, compiler: &Compiler, defs: &[&str]) -> wgpu::RenderPipeline {
        let Compiler { gpu, quality, .. } = compiler;
        let is_shadow = self.phase == Phase::Shadow;
        let samples = if self.phase.is_scene() { quality.samples } else { 1 };
        let implied = [("SHADOW", is_shadow), ("MULTISAMPLED", samples > 1), ("FINE", quality.is_fine)];
        let mut defs = [self.fixed_defs, defs].concat();
        defs.extend(implied.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)));
        let label = format!("{} [{}]", self.shader.name, defs.join(" "));
        let module = &self.shader.compile(gpu, &label, &defs);
        let frame_layout = Some(if is_shadow { &compiler.caster_layout } else { &compiler.frame_layout });
        let layouts: Vec<_> = std::iter::once(frame_layout).chain(self.layouts.iter().map(Some)).collect();
        let layout =
            wgpu::PipelineLayoutDescriptor { label: Some(&label), bind_group_layouts: &layouts, immediate_size: 0 };
        let buffers: Vec<_> = self.buffers.iter().cloned().map(Some).collect();
        let target = |(index, &format)| {
            let write_mask =
                if index == 1 && self.keeps_marks { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
            Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask })
        };
        let targets: Vec<_> = self.phase.colour_formats().iter().enumerate().map(target).collect();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: self.phase.depth(),
            multisample: wgpu::MultisampleState {
                count: samples,
                alpha_to_coverage_enabled: self.has_coverage && samples > 1,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// The layout of a buffer that holds a `T` for each vertex.
pub(crate) fn per_vertex<T>(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    }
}

/// The layout of a buffer that holds a `T` for each instance.
pub(crate) fn per_instance<T>(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout { step_mode: wgpu::VertexStepMode::Instance, ..per_vertex::<T>(attributes) }
}

/// What all of a renderer's pipelines are compiled for.
#[derive(Clone, Copy)]
pub(crate) struct PipelineQuality {
    /// The samples to a pixel in the scene phases. With several, their shaders are given the def `MULTISAMPLED`.
    pub samples: u32,
    /// Whether all shaders are given the def `FINE`.
    pub is_fine: bool,
}

/// What it takes to compile a pipeline.
#[derive(Clone)]
pub(crate) struct Compiler {
    pub gpu: Gpu,
    pub background: Background,
    pub frame_layout: wgpu::BindGroupLayout,
    pub caster_layout: wgpu::BindGroupLayout,
    pub quality: PipelineQuality,
}

impl Compiler {
    /// Compiles nothing until a variant is asked for.
    pub(crate) fn pipelines(&self, spec: PipelineSpec) -> Pipelines {
        Pipelines { compiler: self.clone(), spec: Arc::new(spec), variants: BTreeMap::new() }
    }
}

pub(crate) struct Pipelines {
    compiler: Compiler,
    spec: Arc<PipelineSpec>,
    /// By the defs that are set.
    variants: BTreeMap<Vec<&'static str>, Deferred<wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub(super) fn phase(&self) -> Phase {
        self.spec.phase
    }

    /// The variant with these defs. While that is being compiled, it gives the fullest variant that has only some of them.
    pub(crate) fn get(&mut self, defs: Defs<'_>) -> Option<wgpu::RenderPipeline> {
        let wanted: Vec<_> = defs.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| *name).collect();
        let variant = self.variants.entry(wanted.clone()).or_insert_with_key(|defs| {
            let compiler = self.compiler.clone();
            let spec = self.spec.clone();
            let defs = defs.clone();
            self.compiler.background.start(move || spec.compile(&compiler, &defs))
        });
        if let Some(pipeline) = variant.get() {
            return Some(pipeline.clone());
        }
        let simpler = self.variants.iter_mut().filter(|(defs, _)| defs.iter().all(|name| wanted.contains(name)));
        let ready = simpler.filter_map(|(defs, variant)| Some((defs.len(), variant.get()?)));
        ready.max_by_key(|(count, _)| *count).map(|(_, pipeline)| pipeline.clone())
    }
}
