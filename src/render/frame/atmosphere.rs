//! The colours of the sky, the depth of the haze and the place of the sea, for one frame.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec3, Vec4, vec3, vec4};

use super::lighting::Lighting;
use super::scattering::sunlight_at;
use super::sky_light::SkyLight;
use crate::level::components::Sky;
use crate::render::ground::{ShownTerrain, TerrainDraw, pattern_phase};
use crate::render::view::View;

/// A new level's sky colour, which stands for the Earth's own sky. Another colour tints that.
const USUAL_SKY: Vec3 = vec3(0.55, 0.68, 0.86);
/// The share of a level's sky light that is left at night, so that it can still be worked on.
const LEAST_LIGHT: Vec3 = vec3(0.4, 0.45, 0.6);
const CLOUDS_KM: f32 = 3.0;

/// A part of `Frame` in `lib/frame.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Atmosphere {
    upper: Vec4,
    lower: Vec4,
    sunward: Vec4,
    sea_from_world: Mat4,
    sea: Vec4,
    toward_sun: Vec4,
    sunlight: Vec4,
    sky_tint: Vec4,
    aureole: Vec4,
    cloud_light: Vec4,
    haze: Vec4,
}

impl Atmosphere {
    /// `terrains` are nearest first.
    pub(super) fn new(
        sky: Sky,
        light: &SkyLight,
        terrains: &[TerrainDraw<'_>],
        view: &View,
        lighting: &Lighting,
    ) -> Self {
        let (toward_sun, sunlight) = lighting.sun().unwrap_or((Vec3::Y, Vec3::ZERO));
        // The sky is drawn brighter than the light that it gives, which at the usual intensity would read as night.
        let tint = sky.upper / USUAL_SKY * (0.03 + 0.9 * (1.0 - (-7.0 * sky.intensity).exp()));
        let above = sky.upper * sky.intensity * lighting.exposure();
        // With the sun low, the eye is used to the shade, and to some of its colour.
        let lowness = (1.0 - 2.0 * toward_sun.y).clamp(0.0, 1.0).powi(2);
        let in_shade = ((light.mean * light.mean.z).powf(0.5) * (1.25 + lowness)).max(LEAST_LIGHT);
        let bounced = sunlight * toward_sun.y.max(0.0) / PI * (sky.intensity * 5.0).min(1.0);
        let brightest = sunlight.max_element().max(1e-6);
        let cloud_light = sunlight_at(CLOUDS_KM, toward_sun.y) * (brightest * 10.0).min(1.0) * tint.max_element();

        let mut atmosphere = Self {
            upper: (above * in_shade).extend(0.0),
            lower: (sky.lower * (sky.intensity * lighting.exposure() + bounced)).extend(lighting.exposure()),
            sunward: (above * light.sunward).extend(0.0),
            toward_sun: toward_sun.extend(0.0),
            sunlight: sunlight.extend(0.0),
            sky_tint: tint.extend(0.0),
            aureole: (light.aureole * (brightest * 10.0).min(1.0)).extend(0.0),
            cloud_light: cloud_light.extend(0.0),
            haze: haze(terrains, view),
            ..Zeroable::zeroed()
        };
        if let Some(Sea { terrain, level_m }) = Sea::of(terrains, view) {
            let phase = pattern_phase(terrain.eye);
            atmosphere.sea_from_world = Mat4::from_quat(terrain.pose.rotation.inverse().as_quat());
            // Coarse ground has no gentle beaches, so its water is clearer.
            let clarity = terrain.layout.spacing_m.max(1.0).sqrt() as f32;
            atmosphere.sunlight.w = if terrain.has_coast { 1.0 } else { 0.1 };
            atmosphere.sea = vec4(phase.x, (terrain.eye.y - level_m) as f32, phase.z, clarity);
        }
        atmosphere
    }
}

/// The water level of a terrain, in that terrain's frame.
#[derive(Clone, Copy)]
pub(crate) struct Sea<'a> {
    pub terrain: &'a ShownTerrain<'a>,
    level_m: f64,
}

impl<'a> Sea<'a> {
    /// The sea that a frame shows: that of the nearest terrain that has one.
    pub(crate) fn of(terrains: &'a [TerrainDraw<'a>], view: &View) -> Option<Self> {
        terrains.iter().find_map(|draw| Self::on(&draw.shown, view))
    }

    fn on(terrain: &'a ShownTerrain<'a>, view: &View) -> Option<Self> {
        let water = terrain.instance.entity.extension().water.filter(|_| view.options.sea)?;
        Some(Self { terrain, level_m: water.level })
    }
}

/// The haze thins out with the size of the ground, so that a valley and a country both show depth and both stay visible.
fn haze(terrains: &[TerrainDraw<'_>], view: &View) -> Vec4 {
    let shown = || terrains.iter().map(|draw| &draw.shown);
    let width_m = shown().map(|terrain| terrain.layout.extent_m().max_element()).fold(0.0, f64::max);
    let floor_of = |terrain: &ShownTerrain<'_>| {
        let lowest_m = Sea::on(terrain, view).map_or(terrain.lowest_m, |sea| sea.level_m);
        terrain.pose.to_outer(DVec3::Y * lowest_m).y
    };
    let floor = shown().map(floor_of).reduce(f64::min).unwrap_or(view.camera.eye.y);
    let reach_m = 2000.0 + 3.5 * width_m;
    let layer_m = 200.0 + 0.15 * width_m;
    let nearest = shown().next().and_then(|terrain| terrain.instance.entity.extension().haze);
    let haze = nearest.unwrap_or(1.0).clamp(0.0, 10.0) * view.options.haze;
    let density = if view.is_lit() && !view.camera.top_down { haze / reach_m } else { 0.0 };
    vec4(density as f32, (1.0 / layer_m) as f32, ((view.camera.eye.y - floor) / layer_m) as f32, 0.0)
}
