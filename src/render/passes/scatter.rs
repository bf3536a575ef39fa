//! Draws scatter: one instanced call for each model of each chunk that is in view and large enough to see.

use glam::DVec3;
use wgpu::VertexStepMode;

use super::props::{self, Props};
use super::terrain::{TerrainDraw, TerrainRenderer};
use crate::assets::model::{Model, Vertex};
use crate::render::chunk::{InstanceBatch, ScatterInstance};
use crate::render::gpu::{self, Gpu, Pass};
use crate::render::variants::{Features, Variants};
use crate::render::{Counts, FrameContext};
use crate::space::Bounds;

/// An instance that is smaller on the screen is not drawn.
const LEAST_POINTS: f64 = 1.5;
/// One that is smaller has its simpler mesh.
const NEARBY_POINTS: f64 = 45.0;
/// For a frame. The nearest chunks get them.
const MAX_TRIANGLES: usize = 8_000_000;

pub(crate) struct ScatterPass {
    pipelines: Variants,
}

impl ScatterPass {
    /// The layouts are the frame's, a material's, the relief's and a site's.
    pub(crate) fn new(layouts: [&wgpu::BindGroupLayout; 4]) -> Self {
        const INSTANCE: &[wgpu::VertexAttribute] =
            &wgpu::vertex_attr_array![4 => Sint32x2, 5 => Float32x4, 6 => Float32x4, 7 => Float32x2];
        let streams = [
            gpu::stream::<Vertex>(VertexStepMode::Vertex, props::CORNER),
            gpu::stream::<ScatterInstance>(VertexStepMode::Instance, INSTANCE),
        ];
        let files = gpu::wgsl!("light", "air", "relief", "site", "part", "scatter");
        Self { pipelines: Variants::new(files, Pass::Solid, &layouts, &streams) }
    }

    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        ground: &TerrainRenderer,
        props: &mut Props,
        scene: &FrameContext<'_>,
    ) -> Counts {
        let (view, mut triangles_left, mut drawn) = (scene.view, MAX_TRIANGLES, Counts::default());
        for &TerrainDraw { entity, pose, .. } in scene.draws.iter().filter(|_| view.shows_scatter()) {
            let Some(instance) = scene.scene.instance(entity.id) else {
                continue;
            };
            let placed = ground.batches(pass, entity.id).map(|batch| (batch.bounds.placed(pose, DVec3::ONE), batch));
            let points = |(bounds, batch): (Bounds, &'_ InstanceBatch)| {
                let nearest = view.camera.eye.max(bounds.min).min(bounds.max);
                let ahead = view.camera.eye + view.camera.forward() * nearest.distance(view.camera.eye);
                batch.extent_m / view.metres_per_point_at(ahead)
            };
            let mut seen: Vec<_> = placed.filter(|it| scene.frustum.sees(it.0)).map(|it| (points(it), it.1)).collect();
            seen.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (points, batch) in seen.into_iter().take_while(|(points, _)| *points >= LEAST_POINTS) {
                let Some([nearby, afar]) = instance.scattered(&batch.model).map(|mesh| &mesh.models) else { continue };
                let cost = |model: &Model| model.triangle_count() * batch.count as usize;
                let model = if points >= NEARBY_POINTS && cost(nearby) < triangles_left / 4 { nearby } else { afar };
                // The first is drawn whatever it costs, so that a heavy model does not vanish.
                if cost(model) > triangles_left && drawn.scattered > 0 {
                    continue;
                }
                triangles_left = triangles_left.saturating_sub(cost(model));
                let textures = model.parts.iter().any(|part| part.texture.is_some());
                pass.set_pipeline(self.pipelines.with(gpu, Features { textures, sea: false, ..scene.features }));
                pass.set_vertex_buffer(1, batch.instances.slice(..));
                props.draw_model(gpu, pass, model, 0..batch.count);
                drawn.scattered += batch.count as usize;
                drawn.scatter_triangles += cost(model);
                drawn.scatter_draws += model.parts.len();
            }
        }
        drawn
    }
}
