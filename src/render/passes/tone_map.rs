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
        let layout = setup.compiler.gpu.layout("scene light", &[bindings::PICTURE; 2]);
        let spec =
            PipelineSpec { layouts: vec![layout.clone()], ..PipelineSpec::new(shader_file!("tone_map"), Phase::Post) };
        Self { layout, pipelines: setup.compiler.pipelines(spec) }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let mirrored = frame.targets.mirrored.as_ref().filter(|_| frame.draws.has(Phase::Mirror));
        let lights = [&frame.targets.light, mirrored.unwrap_or(&frame.targets.light)];
        let group = frame.gpu.group("scene light", &self.layout, lights.map(wgpu::BindingResource::TextureView).into());
        frame.draws.add(&mut self.pipelines, &[("MIRRORS", mirrored.is_some())], Draw::whole_screen(vec![group]));
    }
}
