//! The backdrop: the sky, and the sea beyond the terrain. It fills what no surface covers.

use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines};
use crate::render::gpu::shaders::shader_file;
use crate::render::pass::{Frame, Pass, Setup};

pub(super) struct Sky(Pipelines);

impl Pass for Sky {
    fn new(setup: &Setup<'_>) -> Self {
        Self(setup.compiler.pipelines(PipelineSpec::new(shader_file!("sky"), Phase::Opaque)))
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        // A lake does not go on beyond its terrain.
        let has_sea = frame.sea.is_some_and(|sea| sea.terrain.has_coast);
        frame.draws.add(&mut self.0, &[("SEA", has_sea)], Draw::whole_screen(Vec::new()));
    }
}
