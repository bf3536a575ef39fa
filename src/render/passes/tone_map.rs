//! Tone mapping, which turns the scene's linear light into the picture's colours.

use crate::render::gpu::bindings;
use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines};
use crate::render::gpu::shaders::shader_file;
use crate::render::pass::{Frame, Pass, Setup};

pub(super) struct ToneMap {
    layout: wgpu::BindGroupLayout,
    pipelines: Pipelines,
}

impl Pass for ToneMap {
    fn new(setup: &Setup<'_>) -> Self {
        let layout = setup.compiler.gpu.layout("scene light", &[bindings::PICTURE]);
        let spec =
            PipelineSpec { layouts: vec![layout.clone()], ..PipelineSpec::new(shader_file!("tone_map"), Phase::Post) };
        Self { layout, pipelines: setup.compiler.pipelines(spec) }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let light = wgpu::BindingResource::TextureView(&frame.targets.light);
        let group = frame.gpu.group("scene light", &self.layout, vec![light]);
        frame.draws.add(&mut self.pipelines, &[], Draw::whole_screen(vec![group]));
    }
}
