//! Chooses the lights of a frame.

use glam::{DQuat, DVec3, Vec3};

use super::scattering::sunlight_at;
use super::sky_light::USUAL_SINE;
use crate::level::components::{Light, LightKind};
use crate::render::view::{LightingMode, View};
use crate::scene::{Scene, Tag};
use crate::space::Pose;

pub(super) const MAX_LIGHTS: usize = 32;
/// The brightest sun that is shown as it is. Under a brighter one the exposure comes down.
const BRIGHTEST_LUX: f32 = 6.0;

/// What the air leaves of the sun's light, against what it leaves of a high sun's. The eye makes up for most of the dimming.
fn sunlight_tint(toward_sun: DVec3) -> Vec3 {
    let sine = (toward_sun.y.abs() as f32).clamp(0.02, USUAL_SINE);
    let left = sunlight_at(1.5, sine) / sunlight_at(1.5, USUAL_SINE);
    // It is gone by 3° under the horizon.
    left * left.y.powf(-0.6) * (1.0 + toward_sun.y as f32 * 20.0).clamp(0.0, 1.0)
}

/// The lights of one frame, the strongest sun first and then the nearest.
pub(crate) struct Lighting {
    pub(super) lights: Vec<(Light, Pose)>,
    /// The rotation of the first light, if it casts shadows.
    pub shadow_rotation: Option<DQuat>,
}

impl Lighting {
    pub(crate) fn new(scene: &Scene, view: &View) -> Self {
        if !view.is_lit() {
            return Self { lights: Vec::new(), shadow_rotation: None };
        }
        let authored = || scene.tagged(Tag::Light).filter_map(|instance| Some((instance.entity.light?, instance.pose)));
        let mut lights: Vec<_> = authored().filter(|(light, _)| light.enabled).collect();
        let is_sun = |(light, pose): &(Light, Pose)| {
            light.kind == LightKind::Directional
                && light.power.max_element() > 0.5
                && (pose.rotation * DVec3::Z).y > 0.05
        };
        if authored().next().is_none() || view.options.lighting == LightingMode::ForWork && !lights.iter().any(is_sun) {
            lights.push(work_light());
        }
        let order = |(light, pose): &(Light, Pose)| match light.kind {
            LightKind::Directional => -f64::from(light.power.element_sum()),
            _ => pose.position.distance_squared(view.camera.eye),
        };
        lights.sort_by(|a, b| order(a).total_cmp(&order(b)));
        lights.truncate(MAX_LIGHTS);
        if let Some((sun, pose)) = lights.first_mut().filter(|(light, _)| light.kind == LightKind::Directional) {
            sun.power *= sunlight_tint(pose.rotation * DVec3::Z);
        }
        let sun = lights.first().filter(|(light, _)| light.kind == LightKind::Directional && light.casts_shadows);
        Self { shadow_rotation: sun.map(|(_, pose)| pose.rotation), lights }
    }

    /// The way to the strongest sun, and its light after exposure.
    pub(crate) fn sun(&self) -> Option<(Vec3, Vec3)> {
        let (light, pose) = self.lights.first().filter(|(light, _)| light.kind == LightKind::Directional)?;
        Some(((pose.rotation * DVec3::Z).as_vec3(), light.power * self.exposure()))
    }

    /// The factor by which all light is scaled.
    pub(super) fn exposure(&self) -> f32 {
        let suns = self.lights.iter().filter(|(light, _)| light.kind == LightKind::Directional);
        BRIGHTEST_LUX / suns.map(|(light, _)| light.power.max_element()).sum::<f32>().max(BRIGHTEST_LUX)
    }
}

fn work_light() -> (Light, Pose) {
    let kind = LightKind::Directional;
    let power = Vec3::new(2.5, 2.4, 2.25);
    let light = Light { kind, enabled: true, power, range_m: 0.0, cone_radians: [0.0; 2], casts_shadows: true };
    (light, Pose { position: DVec3::ZERO, rotation: DQuat::from_rotation_y(-1.1) * DQuat::from_rotation_x(-0.65) })
}
