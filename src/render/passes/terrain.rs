//! The ground and its cliffs, with their paint, decals and editing aids.

use crate::meshing::chunk::{ChunkVertex, CliffVertex};
use crate::render::gpu::draw_list::{Draw, Geometry};
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_vertex};
use crate::render::gpu::shaders::shader_file;
use crate::render::ground::Chunk;
use crate::render::pass::{Frame, Pass, Setup};

pub(super) struct Terrain {
    ground: Pipelines,
    cliffs: Pipelines,
    /// The ground has a shadow of its own, which knows nothing of overhangs and lips.
    cliff_casters: Pipelines,
}

fn cliffs_of(chunk: &Chunk) -> Vec<(wgpu::Buffer, Geometry)> {
    let count = |vertices: &wgpu::Buffer| (vertices.size() / size_of::<CliffVertex>() as u64) as u32;
    chunk.cliffs.iter().map(|vertices| (vertices.clone(), Geometry::Vertices(count(vertices)))).collect()
}

impl Pass for Terrain {
    fn new(setup: &Setup<'_>) -> Self {
        const GROUND: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint8x4];
        const CLIFF: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Sint32x2, 2 => Uint8x4];
        let spec = |vertices| setup.ground.chunk_spec(shader_file!("terrain"), Phase::Opaque, vertices);
        let cliffs = PipelineSpec { fixed_defs: &["CLIFFS"], ..spec(per_vertex::<CliffVertex>(CLIFF)) };
        let ground = PipelineSpec { fixed_defs: &["NO_CASTER"], ..spec(per_vertex::<ChunkVertex>(GROUND)) };
        Self {
            ground: setup.compiler.pipelines(ground),
            cliff_casters: setup.compiler.pipelines(cliffs.casting()),
            cliffs: setup.compiler.pipelines(cliffs),
        }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        for terrain in frame.terrains {
            let parts = terrain.parts;
            let defs = frame.ground_defs(terrain);
            frame.draws.has_surface_marks |= parts.aids;

            let ground = terrain.chunk_draws(frame.gpu, &frame.frustum, |chunk| {
                vec![(chunk.vertices.clone(), terrain.ground_geometry(chunk))]
            });
            frame.counts.chunks += ground.len();
            frame.add_chunks(&mut self.ground, &defs, ground);
            let cliffs = terrain.chunk_draws(frame.gpu, &frame.frustum, cliffs_of);
            frame.add_chunks(&mut self.cliffs, &defs, cliffs);
            for (layer, view) in
                frame.shadows.views[..frame.shadows.cascades].iter().enumerate().filter(|_| parts.detail)
            {
                for draw in terrain.chunk_draws(frame.gpu, &view.frustum, cliffs_of) {
                    frame.draws.add(&mut self.cliff_casters, &[], Draw { layer, ..draw });
                }
            }
        }
    }
}
