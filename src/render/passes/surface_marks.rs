//! Lays the marks on surfaces, such as the grid and the selection's tint, over the picture.
//!
//! The scene phases draw those into a target of their own. So they follow the surfaces exactly and are hidden by what
//! is nearer, yet no step of the post phase changes them.

use crate::render::gpu::bindings;
use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines};
use crate::render::gpu::shaders::shader_file;
use crate::render::pass::{Frame, Pass, Setup};

pub(super) struct SurfaceMarks {
    layout: wgpu::BindGroupLayout,
    pipelines: Pipelines,
}

impl Pass for SurfaceMarks {
    fn new(setup: &Setup<'_>) -> Self {
        let layout = setup.compiler.gpu.layout("surface marks", &[bindings::PICTURE]);
        let spec = PipelineSpec {
            layouts: vec![layout.clone()],
            ..PipelineSpec::new(shader_file!("surface_marks"), Phase::Overlay)
        };
        Self { layout, pipelines: setup.compiler.pipelines(spec) }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        if !frame.draws.has_surface_marks {
            return;
        }
        let marks = wgpu::BindingResource::TextureView(&frame.targets.marks);
        let group = frame.gpu.group("surface marks", &self.layout, vec![marks]);
        frame.draws.add(&mut self.pipelines, &[], Draw::whole_screen(vec![group]));
    }
}
