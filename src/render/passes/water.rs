//! Rivers, and in Flat View all water. The sea has no mesh: the shaders of what lies under it draw it.

use crate::meshing::chunk::WaterVertex;
use crate::render::gpu::draw_list::Geometry;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_vertex};
use crate::render::gpu::shaders::shader_file;
use crate::render::ground::Chunk;
use crate::render::pass::{Frame, Pass, Setup};

const ADD: wgpu::BlendComponent =
    wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };

pub(super) struct Water {
    /// Covers both the light and the marks of the bed.
    surface: Pipelines,
    /// Adds the water's own marks. One draw cannot do both, since covering and marking each need the marks' alpha.
    marks: Pipelines,
}

pub(super) fn vertex_layout() -> wgpu::VertexBufferLayout<'static> {
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Uint8x4];
    per_vertex::<WaterVertex>(ATTRIBUTES)
}

pub(super) fn water_of(chunk: &Chunk) -> Vec<(wgpu::Buffer, Geometry)> {
    let mesh = chunk.water.clone();
    Vec::from_iter(mesh.map(|[vertices, indices]| (vertices, Geometry::Indexed(indices, wgpu::IndexFormat::Uint16))))
}

impl Pass for Water {
    fn new(setup: &Setup<'_>) -> Self {
        let surface = setup.ground.chunk_spec(shader_file!("water"), Phase::Water, vertex_layout());
        let blend = Some(wgpu::BlendState { color: ADD, alpha: ADD });
        let marks = PipelineSpec { fixed_defs: &["MARKS_ONLY"], blend, ..surface.clone() };
        Self { surface: setup.compiler.pipelines(surface), marks: setup.compiler.pipelines(marks) }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        for terrain in frame.terrains {
            let parts = terrain.parts;
            let surface = terrain.chunk_draws(frame.gpu, &frame.frustum, water_of);
            frame.add_chunks(&mut self.surface, &[("DETAIL", parts.detail)], surface);
            if parts.aids {
                let defs = [("EXTRA_AIDS", parts.extra_aids), ("REFERENCE", parts.image)];
                for draw in terrain.chunk_draws(frame.gpu, &frame.frustum, water_of) {
                    frame.draws.add(&mut self.marks, &defs, draw);
                }
            }
        }
    }
}
