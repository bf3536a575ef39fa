//! Bind group 0, which holds what all shaders know of a frame: the camera, the sky, the lights and their shadows.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec4, vec4};

use super::atmosphere::Atmosphere;
use super::grain;
use super::lighting::{Lighting, MAX_LIGHTS};
use super::shadows::{MAX_VIEWS, ShadowView, Shadows};
use super::sky_light::SkyLight;
use crate::level::components::{LightKind, Sky};
use crate::render::gpu::background::{Background, Deferred};
use crate::render::gpu::targets::ShadowMaps;
use crate::render::gpu::{Gpu, bindings};
use crate::render::ground::{TerrainDraw, pattern_phase};
use crate::render::quality::Quality;
use crate::render::view::View;

/// `ShadowView` in `lib/frame.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ShadowUniform {
    clip_from_offset: Mat4,
    sizes: Vec4,
}

/// `Frame` in `lib/frame.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FrameUniform {
    clip_from_offset: Mat4,
    world_from_view: Mat4,
    view: Vec4,
    wind: Vec4,
    plants: Vec4,
    counts: [u32; 4],
    atmosphere: Atmosphere,
    lights: [[Vec4; 4]; MAX_LIGHTS],
    shadows: [ShadowUniform; MAX_VIEWS],
}

impl FrameUniform {
    /// The frame as the casters of one view are drawn with it.
    fn for_casters(&self, view: &ShadowView) -> Self {
        let reach = if view.has_plant_meshes { self.plants.x } else { 0.0 };
        Self {
            clip_from_offset: view.clip_from_offset.as_mat4(),
            plants: Vec4::from((reach, view.toward_light.as_vec3())),
            ..*self
        }
    }
}

pub(crate) struct FrameBinding {
    pub layout: wgpu::BindGroupLayout,
    /// That of the shadow phase, which has the uniform alone.
    pub caster_layout: wgpu::BindGroupLayout,
    /// It waits for the generated textures.
    pub group: Deferred<wgpu::BindGroup>,
    /// One for each shadow map.
    pub caster_groups: Vec<wgpu::BindGroup>,
    pub shadow_maps: ShadowMaps,
    sky_light: SkyLight,
    uniform: wgpu::Buffer,
    caster_uniforms: Vec<wgpu::Buffer>,
}

fn frame_group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    uniform: &wgpu::Buffer,
    [shadow_maps, sky]: &[wgpu::TextureView; 2],
) -> wgpu::BindGroup {
    let shadow_sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("shadow comparison"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::GreaterEqual),
        ..Default::default()
    });
    SkyLight::prepare();
    let grain = grain::upload(gpu);
    let tiling = gpu.tiling_sampler();
    let resources = vec![
        uniform.as_entire_binding(),
        wgpu::BindingResource::TextureView(shadow_maps),
        wgpu::BindingResource::Sampler(&shadow_sampler),
        wgpu::BindingResource::TextureView(&grain),
        wgpu::BindingResource::Sampler(&tiling),
        wgpu::BindingResource::TextureView(sky),
    ];
    gpu.group("frame", layout, resources)
}

impl FrameBinding {
    pub(crate) fn new(gpu: &Gpu, background: &Background, quality: Quality) -> Self {
        let new_uniform = || {
            gpu.buffer("frame", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST, &[FrameUniform::zeroed()])
        };
        let budget = quality.budget();
        let views = budget.cascades_m.len() + usize::from(budget.is_fine);
        let shadow_maps = ShadowMaps::new(gpu, budget.shadow_texels, views as u32);
        let comparing = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let layout = gpu.layout(
            "frame",
            &[
                bindings::UNIFORM,
                bindings::DEPTH_LAYERS,
                comparing,
                bindings::LAYERS,
                bindings::FILTERING,
                bindings::PICTURE,
            ],
        );
        let uniform = new_uniform();
        let sky_light = SkyLight::new(gpu);
        let group = {
            let gpu = gpu.clone();
            let layout = layout.clone();
            let uniform = uniform.clone();
            let textures = [shadow_maps.all.clone(), sky_light.texture.clone()];
            background.start(move || frame_group(&gpu, &layout, &uniform, &textures))
        };
        let caster_layout = gpu.layout("casters' frame", &[bindings::UNIFORM]);
        let caster_uniforms = Vec::from_iter((0..views).map(|_| new_uniform()));
        let bind =
            |uniform: &wgpu::Buffer| gpu.group("casters' frame", &caster_layout, vec![uniform.as_entire_binding()]);
        let caster_groups = caster_uniforms.iter().map(bind).collect();
        Self { layout, caster_layout, group, caster_groups, shadow_maps, sky_light, uniform, caster_uniforms }
    }

    /// `plant_reach` is as in `Frame.plants`.
    pub(crate) fn write(
        &mut self,
        gpu: &Gpu,
        view: &View,
        (sky, terrains): (Sky, &[TerrainDraw<'_>]),
        lighting: &Lighting,
        shadows: &Shadows,
        plant_reach: f64,
    ) {
        self.sky_light.follow_sun(gpu, lighting.sun().map_or(1.0, |(toward, _)| toward.y));
        let camera = view.camera;
        let size = view.size.as_vec2();
        let top_down_m = if camera.top_down { camera.distance_m as f32 } else { 0.0 };
        let phase = pattern_phase(camera.eye);
        let mut uniform = FrameUniform {
            clip_from_offset: camera.clip_from_offset((size.x / size.y).into()).as_mat4(),
            world_from_view: Mat4::from_quat(camera.rotation().as_quat()),
            view: vec4(size.x, size.y, view.pixels_per_point, top_down_m),
            wind: vec4(
                (view.time_s.unwrap_or_default() % 3600.0) as f32,
                view.time_s.is_some().into(),
                phase.x,
                phase.z,
            ),
            plants: Vec4::X * plant_reach as f32,
            counts: [lighting.lights.len() as u32, shadows.cascades as u32, view.is_lit().into(), 0],
            atmosphere: Atmosphere::new(sky, &self.sky_light, terrains, view, lighting),
            ..Zeroable::zeroed()
        };
        for (index, (slot, (light, pose))) in uniform.lights.iter_mut().zip(&lighting.lights).enumerate() {
            let [inner, outer] = light.cone_radians.map(f32::cos);
            let steepness = 1.0 / (inner - outer).max(1e-4);
            *slot = [
                (pose.position - camera.eye).as_vec3().extend(light.range_m),
                (pose.rotation * DVec3::NEG_Z).as_vec3().extend((light.kind == LightKind::Directional).into()),
                light.power.extend((index == 0 && lighting.shadow_rotation.is_some()).into()),
                if light.kind == LightKind::Spot { vec4(steepness, -outer * steepness, 0.0, 0.0) } else { Vec4::Y },
            ];
        }
        for (slot, view) in uniform.shadows.iter_mut().zip(&shadows.views) {
            let sizes = vec4(view.texel_m as f32, view.last_depth as f32, 0.0, 0.0);
            *slot = ShadowUniform { clip_from_offset: view.clip_from_offset.as_mat4(), sizes };
        }
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        for (buffer, view) in self.caster_uniforms.iter().zip(&shadows.views) {
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform.for_casters(view)));
        }
    }
}
