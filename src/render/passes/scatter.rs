//! Scattered models. Those near the eye are gathered for each frame and drawn as meshes.
//!
//! All are drawn as impostors, from their chunks' own buffers, and the shader leaves out the near ones. So a far
//! plant costs the UI thread nothing.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::plant_detail::{self, FADE, LEVELS};
use crate::assets::model::Model;
use crate::meshing::chunk::batch::{InstanceBatch, ScatterInstance};
use crate::render::frame::ShadowView;
use crate::render::frustum::Frustum;
use crate::render::gpu::draw_list::{Draw, Geometry};
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_instance};
use crate::render::gpu::shaders::shader_file;
use crate::render::ground::TerrainDraw;
use crate::render::models;
use crate::render::pass::{Frame, Pass, Setup};
use crate::space::Bounds;

/// A plant that is fewer pixels or texels across than this covers none.
const LEAST_PX: f64 = 0.4;
/// Under this many pixels, an impostor shows only its nearest view.
const BLENDED_PX: f64 = 20.0;
/// Under this many, the shapes of a species look alike, and one draw serves them all.
const ALIKE_PX: f64 = 7.0;

fn instance_layout() -> wgpu::VertexBufferLayout<'static> {
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![4 => Sint32x2, 5 => Float32x4, 6 => Float32x4, 7 => Float32x3];
    per_instance::<ScatterInstance>(ATTRIBUTES)
}

/// The instances of one shape in one chunk.
struct Stand<'a> {
    terrain: &'a TerrainDraw<'a>,
    batch: &'a InstanceBatch,
    buffer: &'a wgpu::Buffer,
    model: &'a Arc<Model>,
    range: Range<u32>,
    /// In the scene frame.
    bounds: Bounds,
    distance_m: f64,
    /// That of its largest instance.
    extent_m: f64,
}

/// Nearest first, so that hidden plants are not shaded.
fn stands<'a>(frame: &Frame<'a>) -> Vec<Stand<'a>> {
    let mut stands = Vec::new();
    for terrain in frame.terrains {
        for (batch, buffer) in terrain.chunks.values().flat_map(|chunk| &chunk.batches) {
            let Some(mesh) = terrain.shown.instance.scattered(&batch.model) else { continue };
            let bounds = batch.bounds.placed(terrain.shown.pose, DVec3::ONE);
            let distance_m = frame.view.detail_distance_to(bounds);
            for (shape, model) in mesh.models.iter().enumerate() {
                let range = batch.range_of(shape, mesh.models.len());
                let extent_m = model.extent() * batch.largest;
                stands.extend((!range.is_empty()).then_some(Stand {
                    terrain,
                    batch,
                    buffer,
                    model,
                    range,
                    bounds,
                    distance_m,
                    extent_m,
                }));
            }
        }
    }
    stands.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    stands
}

/// A plant that may be near enough for a mesh.
struct Near {
    instance: ScatterInstance,
    /// In the scene frame.
    bounds: Bounds,
    /// In its extents.
    distance: f64,
}

/// The near plants of one shape on one terrain, the nearest first.
struct NearPlants<'a> {
    terrain: &'a TerrainDraw<'a>,
    model: &'a Arc<Model>,
    plants: Vec<Near>,
}

fn near_plants<'a>(stands: &[Stand<'a>], frame: &Frame<'_>, reach: f64) -> Vec<NearPlants<'a>> {
    let mut all: Vec<NearPlants<'a>> = Vec::new();
    for &Stand { terrain, batch, model, ref range, .. } in
        stands.iter().filter(|it| it.distance_m < reach * it.extent_m)
    {
        let known = all.iter().position(|it| std::ptr::eq(it.terrain, terrain) && Arc::ptr_eq(it.model, model));
        let index = known.unwrap_or(all.len());
        all.extend(known.is_none().then(|| NearPlants { terrain, model, plants: Vec::new() }));
        for &instance in batch.instances.get(range.start as usize..range.end as usize).unwrap_or_default() {
            let centre = terrain.shown.pose.to_outer(instance.place_of(&terrain.shown.layout, model.bounds.centre()));
            let size = f64::from(instance.size);
            let distance = frame.view.detail_distance(centre - frame.view.camera.eye) / (size * model.extent());
            if distance < reach {
                let bounds = Bounds::around(centre, DVec3::splat(size * model.bounds.half().length()));
                all[index].plants.push(Near { instance, bounds, distance });
            }
        }
    }
    for near in &mut all {
        near.plants.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    }
    all
}

/// A view that plants are drawn into.
#[derive(Clone, Copy)]
enum Target<'a> {
    Picture,
    Shadow(usize, &'a ShadowView),
}

/// The plants of one shape that one view shows at one level of detail.
struct MeshRun<'a> {
    near: &'a NearPlants<'a>,
    target: Target<'a>,
    level: usize,
    /// Among the frame's near instances.
    range: Range<u32>,
}

/// The runs of all views, and the instances that they share one buffer for.
fn mesh_runs<'a>(
    frame: &Frame<'_>,
    all: &'a [NearPlants<'a>],
    targets: &[Target<'a>],
) -> (Vec<MeshRun<'a>>, Vec<ScatterInstance>) {
    let (mut runs, mut instances) = (Vec::new(), Vec::new());
    for &target in targets {
        let frustum: &Frustum = match target {
            Target::Picture => &frame.frustum,
            Target::Shadow(_, view) if view.has_plant_meshes => &view.frustum,
            Target::Shadow(..) => continue,
        };
        for (near, level) in all.iter().flat_map(|near| (0..LEVELS).map(move |level| (near, level))) {
            let start = instances.len() as u32;
            instances.extend(near.plants.iter().filter_map(|plant| {
                let mut instance = plant.instance;
                instance.coverage = plant_detail::coverage(level, plant.distance / frame.plant_reach);
                (instance.coverage > 0.0 && frustum.sees(plant.bounds)).then_some(instance)
            }));
            let range = start..instances.len() as u32;
            runs.extend((!range.is_empty()).then_some(MeshRun { near, target, level, range }));
        }
    }
    (runs, instances)
}

pub(super) struct Scatter {
    meshes: Pipelines,
    mesh_casters: Pipelines,
    impostors: Pipelines,
    impostor_casters: Pipelines,
    quad: wgpu::Buffer,
}

impl Scatter {
    fn add_meshes(&mut self, frame: &mut Frame<'_>, run: MeshRun<'_>, buffer: &wgpu::Buffer) {
        let MeshRun { near, target, level, range } = run;
        let model = frame.models.at_level(near.model, level);
        let casters = frame.casters_def();
        for part in frame.models.parts(&model) {
            let draw = part.draw(&[near.terrain.shadow_group, near.terrain.placement_group], buffer, range.clone());
            let cut_out = part.material.cut_out_def();
            if let Target::Shadow(layer, _) = target {
                frame.draws.add(&mut self.mesh_casters, &[cut_out], Draw { layer, ..draw });
            } else {
                frame.counts.scatter_triangles += draw.geometry.corner_count() as usize / 3 * range.len();
                frame.counts.scatter_draws += 1;
                let defs = [&[casters, ("LEAVES", cut_out.1)][..], &part.material.defs()].concat();
                frame.draws.add(&mut self.meshes, &defs, draw);
            }
        }
    }

    fn add_impostors(&mut self, frame: &mut Frame<'_>, stand: &Stand<'_>, target: Target<'_>) {
        let (frustum, pixel_m) = match target {
            Target::Picture => (&frame.frustum, stand.distance_m / frame.view.pixels_per_radian()),
            Target::Shadow(_, view) => (&view.frustum, view.texel_m),
        };
        if stand.extent_m * stand.batch.widest.sqrt() < LEAST_PX * pixel_m || !frustum.sees(stand.bounds) {
            return;
        }
        let range = match stand.range.start {
            _ if stand.extent_m >= ALIKE_PX * pixel_m => stand.range.clone(),
            0 => stand.batch.range_of(0, 1),
            _ => return,
        };
        let Some(group) = frame.models.impostor(stand.model) else { return };
        let draw = Draw {
            groups: vec![group, stand.terrain.shadow_group.clone(), stand.terrain.placement_group.clone()],
            buffers: vec![stand.buffer.clone()],
            instances: range.clone(),
            ..Draw::new(Geometry::Indexed(self.quad.clone(), wgpu::IndexFormat::Uint16))
        };
        if let Target::Shadow(layer, _) = target {
            return frame.draws.add(&mut self.impostor_casters, &[], Draw { layer, ..draw });
        }
        let is_blended = frame.view.options.quality.budget().is_fine && stand.extent_m > BLENDED_PX * pixel_m;
        frame.draws.add(&mut self.impostors, &[frame.casters_def(), ("LEAVES", true), ("BLENDED", is_blended)], draw);
        frame.counts.scattered += range.len();
        frame.counts.scatter_triangles += 2 * range.len();
        frame.counts.scatter_draws += 1;
    }
}

impl Pass for Scatter {
    fn new(setup: &Setup<'_>) -> Self {
        let spec = |shader, own: &wgpu::BindGroupLayout, buffers| PipelineSpec {
            layouts: vec![own.clone(), setup.ground.shadow.clone(), setup.ground.placement.clone()],
            buffers,
            has_coverage: true,
            ..PipelineSpec::new(shader, Phase::Opaque)
        };
        let meshes = spec(
            shader_file!("scatter"),
            &setup.models.materials.layout,
            vec![models::vertex_layout(), instance_layout()],
        );
        let impostors = spec(shader_file!("impostors"), &setup.models.impostor_layout, vec![instance_layout()]);
        let [mesh_casters, impostor_casters, meshes, impostors] =
            [meshes.casting(), impostors.casting(), meshes, impostors].map(|spec| setup.compiler.pipelines(spec));
        let quad = setup.compiler.gpu.buffer("quad", wgpu::BufferUsages::INDEX, &[0_u16, 1, 3, 0, 3, 2]);
        Self { meshes, mesh_casters, impostors, impostor_casters, quad }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        if !frame.view.options.scatter {
            return;
        }
        let budget = frame.view.options.quality.budget();
        let usual_reach = plant_detail::usual_reach(frame.view.pixels_per_radian()) / budget.coarseness;
        let stands = stands(frame);
        let near = near_plants(&stands, frame, usual_reach * (1.0 + FADE));
        let mut costs = Vec::new();
        for NearPlants { model, plants, .. } in near.iter().filter(|near| !near.plants.is_empty()) {
            let levels = std::array::from_fn(|level| frame.models.at_level(model, level).triangle_count());
            costs.extend(plants.iter().map(|plant| (plant.distance, levels)));
        }
        frame.plant_reach = plant_detail::affordable_reach(&costs, usual_reach, budget.plant_triangles);

        let shadows = frame.shadows.views.iter().enumerate().map(|(layer, view)| Target::Shadow(layer, view));
        let targets = Vec::from_iter(std::iter::once(Target::Picture).chain(shadows));
        let (runs, instances) = mesh_runs(frame, &near, &targets);
        let buffer = frame.gpu.buffer("near plants", wgpu::BufferUsages::VERTEX, &instances);
        for run in runs {
            self.add_meshes(frame, run, &buffer);
        }
        for (&target, stand) in targets.iter().flat_map(|target| stands.iter().map(move |stand| (target, stand))) {
            self.add_impostors(frame, stand, target);
        }
    }
}
