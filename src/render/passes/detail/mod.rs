//! Einstein detail: patches of relief that are laid over the ground near the eye.

mod store;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, dvec3};
use uuid::Uuid;

use crate::meshing::detail::patch::{PatchVertex, patch_indices};
use crate::meshing::detail::relief::Relief;
use crate::meshing::detail::select::{DetailView, PatchKey, Shown};
use crate::meshing::lod::Node;
use crate::render::gpu::background::Background;
use crate::render::gpu::bindings;
use crate::render::gpu::draw_list::{Draw, Geometry};
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_instance, per_vertex};
use crate::render::gpu::shaders::shader_file;
use crate::render::ground::TerrainDraw;
use crate::render::pass::{Frame, Pass, Setup};
use crate::space::Bounds;
use store::PatchStore;

pub(super) struct Detail {
    pipelines: Pipelines,
    layout: wgpu::BindGroupLayout,
    background: Background,
    terrains: BTreeMap<Uuid, TerrainDetail>,
    /// By the quads along a patch.
    indices: BTreeMap<i32, wgpu::Buffer>,
}

struct TerrainDetail {
    relief: Arc<Relief>,
    /// That of the chunks when `relief` was taken.
    revision: u64,
    store: PatchStore,
}

/// The finest chunk under a patch.
fn node_of(terrain: &TerrainDraw<'_>, key: PatchKey) -> Node {
    let at = (key.corner() / f64::from(terrain.shown.layout.mesh_quads())).floor().as_ivec2();
    Node { level: 0, at: at.into() }
}

/// The lowest and the highest of the drawn ground under a patch.
fn ground_under(terrain: &TerrainDraw<'_>, key: PatchKey) -> Option<[f32; 2]> {
    let seedbed = terrain.chunks.get(&node_of(terrain, key))?.seedbed.as_ref()?;
    seedbed.height_range(key.corner(), key.cells())
}

impl Pass for Detail {
    fn new(setup: &Setup<'_>) -> Self {
        const VERTEX: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Unorm16x2, 1 => Sint8x4, 2 => Uint8x4];
        const DISTANCES: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![3 => Float32x4];
        let whole = bindings::sampled(wgpu::TextureSampleType::Uint);
        let layout = setup.compiler.gpu.layout("detail patch", &[whole, whole, whole, whole, bindings::UNIFORM]);
        let mut spec =
            setup.ground.chunk_spec(shader_file!("terrain"), Phase::Opaque, per_vertex::<PatchVertex>(VERTEX));
        spec.layouts[2] = layout.clone();
        spec.buffers.push(per_instance::<[f32; 4]>(DISTANCES));
        Self {
            pipelines: setup.compiler.pipelines(PipelineSpec { fixed_defs: &["NO_CASTER", "HATS"], ..spec }),
            layout,
            background: setup.compiler.background.clone(),
            terrains: BTreeMap::new(),
            indices: BTreeMap::new(),
        }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let mut before = std::mem::take(&mut self.terrains);
        for terrain in frame.terrains {
            let instance = terrain.shown.instance;
            let Some(settings) = instance.entity.einstein().filter(|_| terrain.parts.detail) else { continue };
            let Ok((_, ground)) = frame.scene.level().terrain_entity(instance.entity.id) else { continue };
            if ground.is_flattened || !ground.layout.same_meshes(&terrain.shown.layout) {
                continue;
            }
            let materials = instance.materials();
            let take = || Arc::new(Relief { terrain: ground.clone(), settings, materials: materials.clone() });
            let known =
                before.remove(&instance.entity.id).filter(|it| it.relief.terrain.layout.same_meshes(&ground.layout));
            let revision = terrain.revision;
            let mut detail =
                known.unwrap_or_else(|| TerrainDetail { relief: take(), revision, store: PatchStore::default() });
            if detail.revision != revision
                || detail.relief.settings != settings
                || !detail.relief.has_materials(&materials)
            {
                detail.relief = take();
                detail.revision = revision;
            }
            self.add(frame, terrain, &mut detail);
            frame.counts.detail_bytes += detail.store.bytes();
            self.terrains.insert(instance.entity.id, detail);
        }
    }
}

impl Detail {
    fn add(
        &mut self,
        frame: &mut Frame<'_>,
        terrain: &TerrainDraw<'_>,
        TerrainDetail { relief, store, .. }: &mut TerrainDetail,
    ) {
        let eye = terrain.shown.eye;
        let quads = frame.view.options.quality.budget().detail_quads;
        let Some(view) = DetailView::new(relief, eye, frame.view.pixels_per_radian().round(), quads) else { return };
        let wanted = view.wanted(&|key| ground_under(terrain, key));
        let keys = Vec::from_iter(wanted.iter().map(|(key, _)| *key));
        frame.counts.patches_made += store.update(frame.gpu, &self.background, relief, view.quads, &keys);

        // It ends before the first chunk that is coarser than the samples.
        let coarse = terrain.chunks.values().filter(|chunk| chunk.level > 0);
        let limit_m =
            coarse.map(|it| eye.max(it.bounds.min).min(it.bounds.max).distance(eye)).fold(view.reach_m(), f64::min);
        let mut shown = view.shown(&wanted, |key| store.has(key), limit_m);
        shown.retain(|it| {
            let [min, max] = it.key.corners_m(&terrain.shown.layout);
            let [low, high] = ground_under(terrain, it.key).unwrap_or_default().map(f64::from);
            let room_m = relief.settings.displacement_m;
            let bounds = Bounds { min: dvec3(min.x, low, min.y) - room_m, max: dvec3(max.x, high, max.y) + room_m };
            store.patch(it.key).is_some() && frame.frustum.sees(bounds.placed(terrain.shown.pose, DVec3::ONE))
        });
        // Until its shader is there, the plain ground shows.
        let defs = frame.ground_defs(terrain);
        if self.pipelines.get(&defs).is_none() || shown.is_empty() {
            return;
        }
        let chunks =
            terrain.chunk_instances(frame.gpu, shown.iter().map(|it| &terrain.chunks[&node_of(terrain, it.key)]));
        let distances = Vec::from_iter(shown.iter().map(|it| it.distances_m));
        let distances = frame.gpu.buffer("detail distances", wgpu::BufferUsages::VERTEX, &distances);
        for (index, Shown { key, quarters, .. }) in (0..).zip(shown) {
            let node = node_of(terrain, key);
            let (Some(patch), Some(seedbed)) = (store.patch(key), &terrain.chunks[&node].seedbed) else { continue };
            let paint = &terrain.paints[&node];
            let group =
                patch.group(frame.gpu, &self.layout, [&paint.texture, &paint.roads, seedbed.texture(frame.gpu)]);
            let new = || frame.gpu.buffer("detail indices", wgpu::BufferUsages::INDEX, &patch_indices(patch.quads));
            let indices = self.indices.entry(patch.quads).or_insert_with(new);
            let mut first = 0;
            for run in quarters.chunk_by(|a, b| a == b) {
                let count = (run.len() as i32 * patch.quads * patch.quads * 6 / 4) as u32;
                if run[0] {
                    frame.counts.detail_triangles += count as usize / 3;
                    let draw = Draw {
                        groups: vec![terrain.ground_group.clone(), terrain.shadow_group.clone(), group.clone()],
                        buffers: vec![patch.vertices.clone(), chunks.clone(), distances.clone()],
                        instances: index..index + 1,
                        ..Draw::new(Geometry::SomeIndices(indices.clone(), first..first + count))
                    };
                    frame.draws.add(&mut self.pipelines, &defs, draw);
                }
                first += count;
            }
        }
    }
}
