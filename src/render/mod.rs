//! Draws a described [`View`] into a texture. It owns every GPU object, and knows no egui.
//!
//! A frame is the sun's shadow tiles, then one multisampled pass: props, scatter, ground, rivers, sky and lines.
//! Haze and the sea have no geometry: each shader lays them over its own fragments.
//! Depth is reversed, and the eye is subtracted in f64 before anything is narrowed to f32.

mod aids;
mod atmosphere;
mod chunk;
mod decals;
mod frame;
pub(crate) mod gpu;
mod grain;
mod helpers;
pub(crate) mod icons;
mod mips;
mod noise;
mod paint;
pub(crate) mod passes;
mod shadows;
pub(crate) mod terrain_shadow;
#[cfg(test)]
pub(crate) mod tests;
mod variants;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};
use uuid::Uuid;

use crate::assets::model::Texture;
use crate::editor::settings::{Settings, Workspace};
use crate::level::Level;
use crate::meshing::worker::{Batch, LodView};
use crate::scene::{Filter, Scene};
use crate::tools::camera::Camera;
use gpu::{Gpu, GpuError, Targets};
use passes::terrain::{self, SubMesh};
use passes::{lines, props, scatter};
use variants::{Features, Variants};

/// Where the brush is, in a terrain's local X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cursor {
    pub terrain: Uuid,
    pub at: DVec2,
    pub lowering: bool,
}

/// A picture over a terrain in Land, in place of its reference image.
#[derive(Clone, Debug)]
pub(crate) struct Tint {
    pub picture: Arc<Texture>,
    /// In the terrain's own metres.
    pub corners: [DVec2; 2],
}

impl PartialEq for Tint {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.picture, &other.picture)
    }
}

/// All that a picture depends on besides the level. Equal views of one level look the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub camera: Camera,
    pub size: UVec2,
    pub pixels_per_point: f32,
    pub settings: Settings,
    pub cursor: Option<Cursor>,
    pub selection: BTreeSet<Uuid>,
    pub tints: BTreeMap<Uuid, Tint>,
    /// Play shows the whole level, and none of the editor's marks.
    pub playing: bool,
    /// The next click adds something, so the reference image shows in Level too.
    pub placing: bool,
}

impl View {
    pub(crate) fn new(camera: Camera, size: UVec2, settings: Settings) -> Self {
        Self {
            camera,
            size,
            pixels_per_point: 1.0,
            settings,
            cursor: None,
            selection: BTreeSet::new(),
            tints: BTreeMap::new(),
            playing: false,
            placing: false,
        }
    }

    pub(crate) fn lod_view(&self) -> LodView {
        let (camera, own) = (self.camera, &self.settings.own);
        let pixels_per_radian = f64::from(self.size.y) * camera.distance_m / camera.view_height_at(camera.pivot());
        LodView {
            eye: camera.eye,
            pixels_per_radian: pixels_per_radian.round(),
            error_px: own.level_of_detail.then_some(own.lod_error_px),
            brush: self.cursor.map(|cursor| (cursor.terrain, cursor.at, self.settings.radius)),
        }
    }

    fn filter(&self) -> Filter {
        if self.playing { Filter::ALL } else { self.settings.filter() }
    }

    fn shows_scatter(&self) -> bool {
        self.land().is_none_or(|land| land.own.show_scatter)
    }

    fn metres_per_point_at(&self, point: glam::DVec3) -> f64 {
        self.camera.view_height_at(point) / f64::from(self.size.y as f32 / self.pixels_per_point)
    }

    /// Land's switches count in Land alone, so that none of them leaks into another workspace.
    fn land(&self) -> Option<&Settings> {
        (self.settings.mode == Workspace::Land && !self.playing).then_some(&self.settings)
    }
}

/// What the passes of one frame share.
struct FrameContext<'a> {
    view: &'a View,
    scene: &'a Scene,
    draws: &'a [terrain::TerrainDraw<'a>],
    frustum: frame::Frustum,
    features: Features,
}

/// What the last frame drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub chunks: usize,
    /// Of the ground, its cliffs and its rivers.
    pub triangles: usize,
    pub ground_bytes: usize,
    pub prop_draws: usize,
    pub casters: usize,
    pub scattered: usize,
    pub scatter_triangles: usize,
    pub scatter_draws: usize,
    pub ground_draws: usize,
    /// Of terrain shadow, worked out and uploaded again.
    pub shadow_samples: usize,
}

pub(crate) struct Renderer {
    gpu: Gpu,
    frame: frame::FrameBinding,
    ground: terrain::TerrainRenderer,
    props: props::Props,
    scatter: scatter::ScatterPass,
    sky: Variants,
    lines: lines::LinePass,
    targets: Targets,
    lost: Arc<OnceLock<String>>,
    pub counts: Counts,
}

impl Renderer {
    pub(crate) fn new(gpu: Gpu) -> Self {
        let lost = Arc::<OnceLock<String>>::default();
        let noted = lost.clone();
        gpu.device.set_device_lost_callback(move |_, cause| drop(noted.set(cause)));
        let frame = frame::FrameBinding::new(&gpu);
        let sky = gpu::wgsl!("light", "air", "sea", "sky");
        let relief_layout = terrain_shadow::layout(&gpu);
        let ground = terrain::TerrainRenderer::new(&gpu, &frame.layout, &relief_layout);
        let props = props::Props::new(&gpu, &frame.layout, &relief_layout);
        Self {
            scatter: scatter::ScatterPass::new([&frame.layout, &props.layout, &relief_layout, &ground.draw_layout]),
            ground,
            props,
            sky: Variants::new(sky, gpu::Pass::Solid, &[&frame.layout], &[]),
            lines: lines::LinePass::new(&gpu, &frame.layout),
            targets: Targets::new(&gpu, UVec2::ONE),
            counts: Counts::default(),
            lost,
            frame,
            gpu,
        }
    }

    /// What the driver said, once it has taken the device away.
    pub(crate) fn lost_device(&self) -> Option<&String> {
        self.lost.get()
    }

    pub(crate) fn destroy_device(&self) {
        self.gpu.device.destroy();
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
    }

    /// Swaps a batch of chunks in together, and frees the buffers that they replace.
    pub(crate) fn install(&mut self, batch: Batch) {
        self.ground.install(&self.gpu, batch);
    }

    /// The view stays the same object until the size changes.
    pub(crate) fn draw(&mut self, level: &Level, scene: &Scene, view: &View) -> &wgpu::TextureView {
        let gpu = &self.gpu;
        if self.targets.size != view.size {
            self.targets = Targets::new(gpu, view.size);
        }
        let lighting = frame::Lighting::new(scene, view);
        let shadows = shadows::Shadows::new(scene, view, lighting.shadow_rotation);
        let draws = self.ground.draws(level, view);
        let atmosphere = atmosphere::Atmosphere::new(level.sky(), &draws, view, &lighting);
        self.frame.write(gpu, level, view, &lighting, &shadows, atmosphere);
        let shadow_samples = self.ground.prepare(gpu, &draws, scene, view, lighting.shadow_rotation);
        let features =
            Features { sea: atmosphere.has_sea(), casters: !shadows.casters.is_empty(), ..Features::default() };
        let context = FrameContext { view, scene, draws: &draws, frustum: frame::Frustum::new(view), features };

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.props.draw_shadows(gpu, &mut encoder, &self.frame.shadow_atlas, &shadows);
        let mut pass = self.targets.begin(&mut encoder);
        pass.set_bind_group(0, &self.frame.group, &[]);
        pass.set_bind_group(2, self.ground.nearest_relief(&draws), &[]);
        self.counts = Counts {
            prop_draws: self.props.draw(gpu, &mut pass, scene, view, &context.frustum, features),
            casters: shadows.casters.len(),
            shadow_samples,
            ground_bytes: self.ground.bytes(),
            ..self.scatter.draw(gpu, &mut pass, &self.ground, &mut self.props, &context)
        };
        let drawn = [SubMesh::Plain, SubMesh::Cliffs, SubMesh::Water]
            .map(|submesh| self.ground.draw(gpu, &mut pass, &context, submesh));
        (self.counts.chunks, self.counts.triangles) = (drawn[0][0], drawn.iter().map(|[_, triangles]| triangles).sum());
        self.counts.ground_draws = drawn.iter().map(|[draws, _]| draws).sum();
        // A lake does not go on beyond its terrain.
        let sea = atmosphere::sea_of(&draws, view).is_some_and(|(draw, _)| draw.has_coast);
        pass.set_pipeline(self.sky.with(gpu, Features { sea, ..Features::default() }));
        pass.draw(0..3, 0..1);
        self.lines.draw(gpu, &mut pass, &helpers::lines(level, scene, view));
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        &self.targets.picture
    }

    /// The last picture's pixels.
    pub(crate) fn read(&self) -> Result<Texture, GpuError> {
        self.targets.read(&self.gpu)
    }
}
