//! Draws each shadow caster into its tile of the atlas.

use glam::{DMat4, UVec2, Vec4, uvec2};

use crate::render::frame::{TILE_TEXELS, TILES_ACROSS};
use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_instance};
use crate::render::gpu::shaders::shader_file;
use crate::render::models;
use crate::render::pass::{Frame, Pass, Setup};

/// The rows of the matrix from a model to its tile.
type Instance = [Vec4; 3];

pub(super) struct PropShadows(Pipelines);

impl Pass for PropShadows {
    fn new(setup: &Setup<'_>) -> Self {
        const INSTANCE: &[wgpu::VertexAttribute] =
            &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4];
        Self(setup.compiler.pipelines(PipelineSpec {
            layouts: vec![setup.material.clone()],
            buffers: vec![models::vertex_layout(), per_instance::<Instance>(INSTANCE)],
            ..PipelineSpec::new(shader_file!("prop_shadows"), Phase::Shadow)
        }))
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let casters = &frame.shadows.casters;
        frame.counts.casters = casters.len();
        if casters.is_empty() {
            return;
        }
        let bodies =
            || (0_u32..).zip(casters).flat_map(|(tile, caster)| caster.bodies.iter().map(move |body| (tile, body)));
        let rows = |matrix: DMat4| [0, 1, 2].map(|row| matrix.row(row).as_vec4());
        let instances: Vec<Instance> = bodies().map(|(_, &(_, matrix))| rows(matrix.into())).collect();
        let instances = frame.gpu.buffer("shadow caster instances", wgpu::BufferUsages::VERTEX, &instances);
        for (index, (tile, (body, _))) in (0..).zip(bodies()) {
            let corner = uvec2(tile % TILES_ACROSS, tile / TILES_ACROSS) * TILE_TEXELS;
            let viewport = Some([corner, UVec2::splat(TILE_TEXELS)]);
            for part in frame.models.parts(&body.model) {
                frame.draws.add(&mut self.0, &[], Draw { viewport, ..part.draw(&[], &instances, index..index + 1) });
            }
        }
    }
}
