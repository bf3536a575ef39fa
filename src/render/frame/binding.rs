//! Bind group 0, which holds what all shaders know of a frame: the camera, the sky, the lights and their shadows.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec4, vec4};

use super::atmosphere::Atmosphere;
use super::casters::{self, Shadows};
use super::grain;
use super::lighting::{Lighting, MAX_LIGHTS};
use crate::level::components::{LightKind, Sky};
use crate::render::gpu::background::{Background, Deferred};
use crate::render::gpu::{Gpu, bindings, targets};
use crate::render::view::View;

/// `Frame` in `lib/frame.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FrameUniform {
    clip_from_offset: Mat4,
    world_from_view: Mat4,
    sun_from_world: Mat4,
    upper: Vec4,
    lower: Vec4,
    view: Vec4,
    counts: [u32; 4],
    atmosphere: Atmosphere,
    lights: [[Vec4; 4]; MAX_LIGHTS],
    casters: [[Vec4; 2]; casters::MAX_CASTERS],
}

pub(crate) struct FrameBinding {
    pub layout: wgpu::BindGroupLayout,
    /// It waits for the generated textures.
    pub group: Deferred<wgpu::BindGroup>,
    pub shadow_atlas: wgpu::TextureView,
    uniform: wgpu::Buffer,
}

fn frame_group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    uniform: &wgpu::Buffer,
    shadow_atlas: &wgpu::TextureView,
) -> wgpu::BindGroup {
    let shadow_sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("shadow comparison"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::GreaterEqual),
        ..Default::default()
    });
    let grain = grain::upload(gpu);
    let tiling = gpu.tiling_sampler();
    let resources = vec![
        uniform.as_entire_binding(),
        wgpu::BindingResource::TextureView(shadow_atlas),
        wgpu::BindingResource::Sampler(&shadow_sampler),
        wgpu::BindingResource::TextureView(&grain),
        wgpu::BindingResource::Sampler(&tiling),
    ];
    gpu.group("frame", layout, resources)
}

impl FrameBinding {
    pub(crate) fn new(gpu: &Gpu, background: &Background) -> Self {
        let uniform =
            gpu.buffer("frame", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST, &[FrameUniform::zeroed()]);
        let shadow_atlas = targets::shadow_atlas(gpu, casters::TILE_TEXELS * casters::TILES_ACROSS);
        let comparing = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let depth = bindings::sampled(wgpu::TextureSampleType::Depth);
        let layout = gpu.layout("frame", &[bindings::UNIFORM, depth, comparing, bindings::LAYERS, bindings::FILTERING]);
        let group = {
            let gpu = gpu.clone();
            let layout = layout.clone();
            let uniform = uniform.clone();
            let shadow_atlas = shadow_atlas.clone();
            background.start(move || frame_group(&gpu, &layout, &uniform, &shadow_atlas))
        };
        Self { layout, group, shadow_atlas, uniform }
    }

    pub(crate) fn write(
        &self,
        gpu: &Gpu,
        sky: Sky,
        view: &View,
        lighting: &Lighting,
        shadows: &Shadows<'_>,
        atmosphere: Atmosphere,
    ) {
        let camera = view.camera;
        let size = view.size.as_vec2();
        let top_down_m = if camera.top_down { camera.distance_m as f32 } else { 0.0 };
        let mut uniform = FrameUniform {
            clip_from_offset: camera.clip_from_offset((size.x / size.y).into()).as_mat4(),
            world_from_view: Mat4::from_quat(camera.rotation().as_quat()),
            sun_from_world: Mat4::from_quat(shadows.sun_from_world.as_quat()),
            upper: sky.upper.extend(sky.intensity),
            lower: sky.lower.extend(lighting.exposure()),
            view: vec4(size.x, size.y, view.pixels_per_point, top_down_m),
            counts: [lighting.lights.len() as u32, shadows.casters.len() as u32, view.is_lit().into(), 0],
            atmosphere,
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
        for (slot, caster) in uniform.casters.iter_mut().zip(&shadows.casters) {
            let size = (caster.in_sun.max - caster.in_sun.min).as_vec3();
            *slot = [
                caster.in_sun.min.as_vec3().extend(size.x.max(size.y) / casters::TILE_TEXELS as f32),
                size.recip().extend(0.0),
            ];
        }
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
    }
}
