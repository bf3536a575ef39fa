//! The land in the water. It is taken from the picture itself, so what is out of view is mirrored as sky.

use wgpu::BindingResource::TextureView;

use super::water::{vertex_layout, water_of};
use crate::render::gpu::bindings;
use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines};
use crate::render::gpu::shaders::shader_file;
use crate::render::pass::{Frame, Pass, Setup};

/// Among a chunk's bind groups, the scene takes the place of the terrain's shadow.
const SCENE_SLOT: usize = 1;

pub(super) struct Mirror {
    layout: wgpu::BindGroupLayout,
    sea: Pipelines,
    rivers: Pipelines,
}

impl Pass for Mirror {
    fn new(setup: &Setup<'_>) -> Self {
        let layout = setup.compiler.gpu.layout("drawn scene", &[bindings::PICTURE, bindings::DEPTH_SAMPLES]);
        let sea =
            PipelineSpec { layouts: vec![layout.clone()], ..PipelineSpec::new(shader_file!("mirror"), Phase::Mirror) };
        let mut rivers = setup.ground.chunk_spec(shader_file!("mirror"), Phase::Mirror, vertex_layout());
        rivers.layouts[SCENE_SLOT] = layout.clone();
        rivers.fixed_defs = &["RIVERS"];
        Self { layout, sea: setup.compiler.pipelines(sea), rivers: setup.compiler.pipelines(rivers) }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        if frame.targets.mirrored.is_none() || frame.view.camera.top_down {
            return;
        }
        let textures = vec![TextureView(&frame.targets.light), TextureView(&frame.targets.depth)];
        let scene = frame.gpu.group("drawn scene", &self.layout, textures);
        if frame.sea.is_some() {
            frame.draws.add(&mut self.sea, &[], Draw::whole_screen(vec![scene.clone()]));
        }
        for terrain in frame.terrains {
            for mut draw in terrain.chunk_draws(frame.gpu, &frame.frustum, water_of) {
                draw.groups[SCENE_SLOT] = scene.clone();
                frame.draws.add(&mut self.rivers, &[], draw);
            }
        }
    }
}
