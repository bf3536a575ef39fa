//! One shader's pipelines, each without the parts that a frame does not use. A software renderer
//! runs both sides of every branch, so a part is free only when it is compiled out.

use std::collections::HashMap;

use super::gpu::{Gpu, Pass};

/// The overrides of `frame.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    pub sea: bool,
    pub casters: bool,
    pub detail: bool,
    pub textures: bool,
    pub reference: bool,
    /// The aids that start off: contours, dots, chunk and LOD marks, and the wireframe.
    pub marks: bool,
    pub decals: bool,
}

pub(crate) struct Variants {
    files: Vec<&'static str>,
    pass: Pass,
    shader: Option<wgpu::ShaderModule>,
    layouts: Vec<wgpu::BindGroupLayout>,
    streams: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
    built: HashMap<Features, wgpu::RenderPipeline>,
}

impl Variants {
    pub(crate) fn new(
        files: &[&'static str],
        pass: Pass,
        layouts: &[&wgpu::BindGroupLayout],
        streams: &[Option<wgpu::VertexBufferLayout<'static>>],
    ) -> Self {
        let layouts = layouts.iter().copied().cloned().collect();
        Self { files: files.to_vec(), pass, shader: None, layouts, streams: streams.to_vec(), built: HashMap::new() }
    }

    /// Compiles it on first use.
    pub(crate) fn with(&mut self, gpu: &Gpu, features: Features) -> &wgpu::RenderPipeline {
        self.built.entry(features).or_insert_with(|| {
            let constants = [
                ("HAS_SEA", features.sea),
                ("HAS_CASTERS", features.casters),
                ("HAS_DETAIL", features.detail),
                ("HAS_TEXTURES", features.textures),
                ("HAS_REFERENCE", features.reference),
                ("HAS_MARKS", features.marks),
                ("HAS_DECALS", features.decals),
            ];
            let layouts: Vec<_> = self.layouts.iter().map(Some).collect();
            let constants = constants.map(|(name, on)| (name, f64::from(on)));
            gpu.pipeline(
                self.shader.get_or_insert_with(|| gpu.shader(&self.files)),
                self.pass,
                &layouts,
                &self.streams,
                &constants,
            )
        })
    }
}
