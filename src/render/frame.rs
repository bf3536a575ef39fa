//! What all shaders know of a frame: the camera, the sky and the lights.

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4, Vec4Swizzles, vec4};

use super::atmosphere::{self, Atmosphere};
use super::gpu::{self, Gpu};
use super::shadows::{self, Shadows};
use super::{View, grain};
use crate::editor::settings::Workspace;
use crate::level::Level;
use crate::level::components::{Light, LightKind};
use crate::scene::Scene;
use crate::space::{Bounds, Pose};

const MAX_LIGHTS: usize = 32;
/// The brightest sun that is shown as it is. Under a brighter one the exposure comes down.
const BRIGHTEST_LUX: f32 = 6.0;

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
    casters: [[Vec4; 2]; shadows::MAX_CASTERS],
}

/// The lights of one frame, the strongest sun first and then the nearest.
pub(crate) struct Lighting {
    lights: Vec<(Light, Pose)>,
    /// The turn of the first light, if it casts shadows.
    pub shadow_rotation: Option<DQuat>,
}

impl Lighting {
    pub(crate) fn new(scene: &Scene, view: &View) -> Self {
        if view.land().is_some_and(|land| !land.show_lighting) {
            return Self { lights: Vec::new(), shadow_rotation: None };
        }
        let authored = || scene.instances().filter_map(|instance| Some((instance.entity.light?, instance.pose)));
        let mut lights: Vec<_> = authored().filter(|(light, _)| light.enabled).collect();
        let is_sun = |(light, pose): &(Light, Pose)| {
            light.kind == LightKind::Directional
                && light.power.max_element() > 0.5
                && (pose.rotation * DVec3::Z).y > 0.05
        };
        // Level shows the lighting as authored. The other workspaces need enough light to work by.
        if authored().next().is_none()
            || view.settings.mode != Workspace::Level && !view.playing && !lights.iter().any(is_sun)
        {
            lights.push(work_light());
        }
        let order = |(light, pose): &(Light, Pose)| match light.kind {
            LightKind::Directional => -f64::from(light.power.element_sum()),
            _ => pose.position.distance_squared(view.camera.eye),
        };
        lights.sort_by(|a, b| order(a).total_cmp(&order(b)));
        lights.truncate(MAX_LIGHTS);
        if let Some((sun, pose)) = lights.first_mut().filter(|(light, _)| light.kind == LightKind::Directional) {
            sun.power *= atmosphere::sunlight_tint(pose.rotation * DVec3::Z);
        }
        let sun = lights.first().filter(|(light, _)| light.kind == LightKind::Directional && light.casts_shadows);
        Self { shadow_rotation: sun.map(|(_, pose)| pose.rotation), lights }
    }

    /// The way to the strongest sun, and its light after exposure.
    pub(crate) fn sun(&self) -> Option<(Vec3, Vec3)> {
        let (light, pose) = self.lights.first().filter(|(light, _)| light.kind == LightKind::Directional)?;
        Some(((pose.rotation * DVec3::Z).as_vec3(), light.power * self.exposure()))
    }

    fn exposure(&self) -> f32 {
        let suns = self.lights.iter().filter(|(light, _)| light.kind == LightKind::Directional);
        BRIGHTEST_LUX / suns.map(|(light, _)| light.power.max_element()).sum::<f32>().max(BRIGHTEST_LUX)
    }
}

fn work_light() -> (Light, Pose) {
    let (kind, power) = (LightKind::Directional, Vec3::new(2.5, 2.4, 2.25));
    let light = Light { kind, enabled: true, power, range_m: 0.0, cone_radians: [0.0; 2], casts_shadows: true };
    (light, Pose { position: DVec3::ZERO, rotation: DQuat::from_rotation_y(-1.1) * DQuat::from_rotation_x(-0.65) })
}

pub(crate) struct FrameBinding {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
    pub shadow_atlas: wgpu::TextureView,
    uniform: wgpu::Buffer,
}

impl FrameBinding {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let uniform = gpu.buffer(wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST, &[FrameUniform::zeroed()]);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let shadow_atlas = gpu.texture(UVec2::splat(shadows::TILE_TEXELS * 4), gpu::SHADOW_FORMAT, 1, usage);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let comparing = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let layout = gpu.layout(&[
            gpu::UNIFORM,
            gpu::sampled(wgpu::TextureSampleType::Depth),
            comparing,
            gpu::LAYERS,
            gpu::FILTERING,
        ]);
        let (grain, tiling) = (grain::upload(gpu), gpu.tiling_sampler());
        let resources = vec![
            uniform.as_entire_binding(),
            wgpu::BindingResource::TextureView(&shadow_atlas),
            wgpu::BindingResource::Sampler(&sampler),
            wgpu::BindingResource::TextureView(&grain),
            wgpu::BindingResource::Sampler(&tiling),
        ];
        let group = gpu.group(&layout, resources);
        Self { layout, group, shadow_atlas, uniform }
    }

    pub(crate) fn write(
        &self,
        gpu: &Gpu,
        level: &Level,
        view: &View,
        lighting: &Lighting,
        shadows: &Shadows<'_>,
        atmosphere: Atmosphere,
    ) {
        let (camera, size, sky) = (view.camera, view.size.as_vec2(), level.sky());
        let lit = view.land().is_none_or(|land| land.show_lighting);
        let mut uniform = FrameUniform {
            clip_from_offset: camera.clip_from_offset((size.x / size.y).into()).as_mat4(),
            world_from_view: Mat4::from_quat(camera.rotation().as_quat()),
            sun_from_world: Mat4::from_quat(shadows.sun_from_world.as_quat()),
            upper: sky.upper.extend(sky.intensity),
            lower: sky.lower.extend(lighting.exposure()),
            view: vec4(
                size.x,
                size.y,
                view.pixels_per_point,
                if camera.top_down { camera.distance_m as f32 } else { 0.0 },
            ),
            counts: [lighting.lights.len() as u32, shadows.casters.len() as u32, lit.into(), 0],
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
                caster.in_sun.min.as_vec3().extend(size.x.max(size.y) / shadows::TILE_TEXELS as f32),
                size.recip().extend(0.0),
            ];
        }
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
    }
}

/// The four sides of the view. In perspective they also shut out what is behind the eye.
pub(crate) struct Frustum {
    eye: DVec3,
    planes: [DVec4; 4],
}

impl Frustum {
    pub(crate) fn new(view: &View) -> Self {
        let clip = view.camera.clip_from_offset(f64::from(view.size.x) / f64::from(view.size.y));
        let [x, y, w] = [0, 1, 3].map(|row| clip.row(row));
        Self { eye: view.camera.eye, planes: [w + x, w - x, w + y, w - y] }
    }

    pub(crate) fn sees(&self, bounds: Bounds) -> bool {
        let centre = (bounds.centre() - self.eye).extend(1.0);
        self.planes.iter().all(|plane| plane.dot(centre) + plane.xyz().abs().dot(bounds.half()) >= 0.0)
    }
}
