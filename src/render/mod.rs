//! Draws a [`Scene`] as a [`View`] describes it. It owns every GPU object, and knows neither the editor nor egui.
//!
//! A frame is made in three steps:
//!
//! 1. What all passes share is worked out: the lights and the views from them (`frame`), and the terrains (`ground`).
//! 2. Each of the `passes` adds draws for its kind of thing to a list. Every draw belongs to a phase.
//! 3. The list is run phase by phase: shadow, opaque, water, mirror, post and overlay.
//!
//! Opaque and water draw linear light into a half-float target, which the post phase tone maps
//! once, with what the water mirrors laid over it. The overlay phase adds the editor's marks. Haze and the sea have no geometry: each shader lays them over its
//! own fragments. Depth is reversed, and the eye is subtracted in f64 before anything is narrowed to f32.

mod frame;
mod frustum;
pub(crate) mod gpu;
mod ground;
pub(crate) mod icons;
mod impostors;
mod model_materials;
mod models;
mod pass;
mod passes;
mod quality;
#[cfg(test)]
pub(crate) mod tests;
mod view;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use glam::DVec3;

pub(crate) use pass::Counts;
pub(crate) use quality::Quality;
pub(crate) use view::{BrushRing, Cursor, GroundAids, JointMarkers, LightingMode, Markers, Tint, View, ViewOptions};

use crate::assets::model::Texture;
use crate::meshing::worker::Batch;
use crate::scene::Scene;
use frame::{FrameBinding, Lighting, Sea, Shadows};
use frustum::Frustum;
use gpu::background::Background;
use gpu::draw_list::DrawList;
use gpu::pipelines::{Compiler, PipelineQuality};
use gpu::targets::Targets;
use gpu::{Gpu, GpuError};
use ground::GroundStore;
use models::ModelStore;
use pass::{Frame, Pass, Setup};
use quality::Budget;

/// What is made anew for another quality.
struct Rig {
    quality: Quality,
    binding: FrameBinding,
    passes: Vec<Box<dyn Pass>>,
    targets: Targets,
}

impl Rig {
    fn new(gpu: &Gpu, background: &Background, ground: &GroundStore, models: &ModelStore, view: &View) -> Self {
        let quality = view.options.quality;
        let &Budget { samples, is_fine, .. } = quality.budget();
        let binding = FrameBinding::new(gpu, background, quality);
        let compiler = Compiler {
            gpu: gpu.clone(),
            background: background.clone(),
            frame_layout: binding.layout.clone(),
            caster_layout: binding.caster_layout.clone(),
            quality: PipelineQuality { samples, is_fine },
        };
        let passes = passes::all(&Setup { compiler, ground: &ground.layouts, models });
        Self { quality, binding, passes, targets: Targets::new(gpu, view.size, samples) }
    }
}

pub(crate) struct Renderer {
    gpu: Gpu,
    background: Background,
    ground: GroundStore,
    models: ModelStore,
    /// That of the last view.
    rig: Option<Rig>,
    /// How many background jobs had ended when the last frame was begun.
    jobs_seen: u64,
    lost: Arc<OnceLock<String>>,
    /// What the last picture drew.
    pub counts: Counts,
}

impl Renderer {
    /// A renderer that waits for its pipelines and pictures, so that every frame is final.
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self::with_background(gpu, Background::default())
    }

    /// A renderer that never waits. It prepares pipelines and pictures in jobs, and draws with what it has meanwhile.
    ///
    /// `wake` is called from a job's thread when there is more to draw with.
    pub(crate) fn interactive(gpu: Gpu, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self::with_background(gpu, Background::with_jobs(wake))
    }

    fn with_background(gpu: Gpu, background: Background) -> Self {
        let lost = Arc::<OnceLock<String>>::default();
        let noted = lost.clone();
        gpu.device.set_device_lost_callback(move |_, cause| drop(noted.set(cause)));

        let ground = GroundStore::new(&gpu, &background);
        let models = ModelStore::new(&gpu, &background);
        Self { gpu, background, ground, models, rig: None, jobs_seen: 0, lost, counts: Counts::default() }
    }

    /// What the driver said, once it has taken the device away.
    pub(crate) fn lost_device(&self) -> Option<&String> {
        self.lost.get()
    }

    pub(crate) fn destroy_device(&self) {
        self.gpu.device.destroy();
        self.wait();
    }

    /// Swaps a batch of chunks in together, and frees the buffers that they replace.
    pub(crate) fn install(&mut self, batch: Batch) {
        self.ground.install(batch);
    }

    /// Whether a job has ended since the last frame, so that the same view may now look better.
    pub(crate) fn has_more_to_show(&self) -> bool {
        self.background.jobs_ended() != self.jobs_seen
    }

    /// Whether the last frame had everything that it asked for.
    pub(crate) fn is_settled(&self) -> bool {
        self.background.jobs_started() == self.jobs_seen
    }

    /// Draws a picture, and returns its texture, which stays the same object until the size changes.
    ///
    /// An interactive renderer returns `None` while something in view has no pipeline at all. The texture that it last
    /// returned then keeps its picture.
    pub(crate) fn draw(&mut self, scene: &Scene, view: &View) -> Option<&wgpu::TextureView> {
        let Self { gpu, background, ground, models, .. } = self;
        self.jobs_seen = background.jobs_ended();
        self.rig.take_if(|rig| rig.quality != view.options.quality);
        let Rig { binding, passes, targets, .. } =
            self.rig.get_or_insert_with(|| Rig::new(gpu, background, ground, models, view));
        let budget = view.options.quality.budget();
        if targets.size != view.size {
            *targets = Targets::new(gpu, view.size, budget.samples);
        }
        models.free_unused();

        let sky = scene.level().sky();
        let lighting = Lighting::new(scene, view);
        let no_shadow = ground.no_shadow.clone();
        let terrains = ground.prepare(scene, view, lighting.shadow_rotation.map(|rotation| rotation * DVec3::Z));
        let shadows = Shadows::new(scene, &terrains, view, lighting.shadow_rotation, budget.shadow_texels);
        let mut frame = Frame {
            gpu,
            scene,
            view,
            frustum: Frustum::new(view),
            terrains: &terrains,
            terrain_shadow: terrains.first().map_or(&no_shadow, |nearest| nearest.shadow_group),
            sea: Sea::of(&terrains, view),
            shadows: &shadows,
            targets,
            models,
            plant_reach: 0.0,
            draws: DrawList::default(),
            counts: Counts::default(),
        };
        for pass in passes {
            pass.prepare(&mut frame);
        }
        let Frame { draws, counts, plant_reach, .. } = frame;
        let frame_group = &binding.group.get().filter(|_| !draws.lacks_pipeline)?.clone();
        binding.write(gpu, view, (sky, &terrains), &lighting, &shadows, plant_reach);
        let mut encoder = gpu.encoder("frame");
        binding.shadow_maps.run(&mut encoder, &draws, &binding.caster_groups[..shadows.views.len()]);
        targets.run(&mut encoder, &draws, frame_group);
        gpu.queue.submit([encoder.finish()]);

        let [all_draws, all_triangles] = draws.totals();
        let ground_bytes = ground.bytes();
        let all_bytes = counts.detail_bytes
            + ground_bytes
            + ground.shared_bytes()
            + models.bytes()
            + targets.bytes()
            + gpu::bytes_of(&binding.shadow_maps.all);
        self.counts = Counts {
            shadow_samples: ground.shadow_samples,
            ground_bytes,
            all_draws,
            all_triangles,
            all_bytes,
            ..counts
        };
        Some(&targets.picture)
    }

    pub(crate) fn adapter(&self) -> wgpu::AdapterInfo {
        self.gpu.device.adapter_info()
    }

    /// Draws a picture and waits for the GPU. Returns how long that took.
    pub(crate) fn time(&mut self, scene: &Scene, view: &View) -> Duration {
        let began = Instant::now();
        self.draw(scene, view);
        self.wait();
        began.elapsed()
    }

    /// Waits until the GPU has drawn all that it was given.
    pub(crate) fn wait(&self) {
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
    }

    /// The last picture's pixels.
    pub(crate) fn read(&self) -> Result<Texture, GpuError> {
        self.rig.as_ref().ok_or_else(|| GpuError::Readback("none has been drawn".into()))?.targets.read(&self.gpu)
    }
}

impl Drop for Renderer {
    /// A driver may crash if the process ends while a job is inside it.
    fn drop(&mut self) {
        self.background.wait_until_idle();
    }
}
