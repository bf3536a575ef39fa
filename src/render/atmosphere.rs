//! The colours of the sky, the depth of the haze and the place of the sea, for one frame.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, Vec3, Vec4, vec3, vec4};

use super::View;
use super::frame::Lighting;
use super::passes::terrain::TerrainDraw;
use crate::level::components::Sky;
use crate::level::extension::Water;

/// Every pattern in metres repeats a whole number of times in this, so the eye's place can wrap.
const PATTERN_M: f64 = 4096.0;

pub(crate) fn pattern_phase(local: DVec3) -> Vec3 {
    local.rem_euclid(DVec3::splat(PATTERN_M)).as_vec3()
}

/// `air.wgsl` and `sea.wgsl` read it; `frame.wgsl` names the parts.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Atmosphere {
    sea_from_world: Mat4,
    sea: Vec4,
    toward_sun: Vec4,
    sunlight: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    glow: Vec4,
    haze: Vec4,
}

/// 1 for a sun on the horizon, and 0 from 30 degrees up.
fn lowness(sine: f32) -> f32 {
    (1.0 - sine.abs() * 2.0).max(0.0).powi(2)
}

/// What the air leaves of the sun's light.
pub(crate) fn sunlight_tint(toward_sun: DVec3) -> Vec3 {
    Vec3::ONE.lerp(vec3(1.15, 0.66, 0.3), lowness(toward_sun.y as f32))
}

impl Atmosphere {
    /// `sites` are nearest first.
    pub(crate) fn new(sky: Sky, draws: &[TerrainDraw<'_>], view: &View, lighting: &Lighting) -> Self {
        let (toward_sun, sunlight) = lighting.sun().unwrap_or((Vec3::Y, Vec3::ZERO));
        let (low, day) = (lowness(toward_sun.y), (1.0 + toward_sun.y * 5.0).clamp(0.06, 1.0));
        // Brighter than the light that it gives, which at the usual intensity would read as night.
        let peak = sky.upper.max_element().max(1e-6);
        let (hue, bright) = (sky.upper / peak, peak * day * (0.03 + 0.9 * (1.0 - (-7.0 * sky.intensity).exp())));
        let horizon = (hue.powf(1.5) * vec3(1.0, 1.14, 1.15)).lerp(hue * vec3(1.0, 0.62, 0.5), low);
        let glow = sunlight / sunlight.max_element().max(2.5) * vec3(1.0, 1.0 - 0.2 * low, 1.0 - 0.45 * low);

        let mut atmosphere = Self {
            toward_sun: toward_sun.extend(low),
            sunlight: (sunlight * (1.0 + toward_sun.y * 20.0).clamp(0.0, 1.0)).extend(0.0),
            zenith: (hue.powf(5.0 - 1.5 * low) * vec3(0.7, 1.0, 1.0) * bright * (0.58 - 0.32 * low)).extend(0.0),
            horizon: (horizon * bright).extend(0.0),
            glow: (glow * day * day).extend(0.0),
            haze: haze(draws, view),
            ..Zeroable::zeroed()
        };
        if let Some((draw, water)) = sea_of(draws, view) {
            let eye = draw.pose.to_local(view.camera.eye);
            let phase = pattern_phase(eye);
            atmosphere.sea_from_world = Mat4::from_quat(draw.pose.rotation.inverse().as_quat());
            // Coarse ground has no gentle beaches, so its water is clearer.
            let clarity = draw.layout.spacing_m.max(1.0).sqrt() as f32;
            atmosphere.zenith.w = if draw.has_coast { 1.0 } else { 0.1 };
            atmosphere.sea = vec4(phase.x, (eye.y - water.level) as f32, phase.z, clarity);
        }
        atmosphere
    }

    pub(crate) fn has_sea(&self) -> bool {
        self.sea.w > 0.0
    }
}

/// The nearest water level. In Flat View the chunks lay it on the plane instead.
pub(crate) fn sea_of<'a>(draws: &'a [TerrainDraw<'a>], view: &View) -> Option<(&'a TerrainDraw<'a>, Water)> {
    draws.iter().find_map(|draw| Some((draw, draw.entity.extension().water?))).filter(|_| !view.settings.is_flat())
}

/// It thins out with the size of the ground, so that a valley and a country both show depth and both stay visible.
fn haze(draws: &[TerrainDraw<'_>], view: &View) -> Vec4 {
    let wanted = !view.camera.top_down && view.land().is_none_or(|land| land.show_lighting);
    let width_m = draws.iter().map(|draw| draw.layout.extent_m().max_element()).fold(0.0, f64::max);
    let floor = |draw: &TerrainDraw<'_>| {
        let lowest = draw
            .entity
            .extension()
            .water
            .filter(|_| !view.settings.is_flat())
            .map_or(draw.lowest_m, |water| water.level);
        draw.pose.to_outer(DVec3::Y * lowest).y
    };
    let floor = draws.iter().map(floor).reduce(f64::min).unwrap_or(view.camera.eye.y);
    let (reach_m, layer_m) = (2000.0 + 3.5 * width_m, 200.0 + 0.15 * width_m);
    let density = if wanted { view.settings.own.haze / reach_m } else { 0.0 };
    vec4(density as f32, (1.0 / layer_m) as f32, ((view.camera.eye.y - floor) / layer_m) as f32, 0.0)
}
