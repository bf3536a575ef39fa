//! The light of the clear sky, from what air, aerosols and ozone do to the sun's.
//!
//! The method and the Earth's figures are those of Hillaire, "A Scalable and Production Ready Sky and Atmosphere
//! Rendering Technique" (2020). Lengths are in kilometres, and the sun gives an illuminance of 1.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{IVec2, Vec2, Vec3, Vec4, ivec2, vec2, vec3};

const GROUND: f32 = 6360.0;
const AIR_DEPTH: f32 = 100.0;
const EYE: Vec3 = vec3(0.0, GROUND + 0.2, 0.0);
const GROUND_ALBEDO: f32 = 0.15;

/// What a kilometre scatters or absorbs, where each is densest.
const AIR_SCATTERS: Vec3 = vec3(0.005_802, 0.013_558, 0.0331);
const AEROSOLS_SCATTER: f32 = 0.003_996;
const AEROSOLS_ABSORB: f32 = 0.000_444;
const OZONE_ABSORBS: Vec3 = vec3(0.000_65, 0.001_881, 0.000_085);

/// The texels of a [`SkyView`] along each side.
pub(super) const SIDE: i32 = 32;

/// The sun's light that reaches a place.
static SUNLIGHT: LazyLock<Table> = LazyLock::new(|| Table::new(ivec2(96, 32), transmittance));
/// The light there that has been scattered more than once, which comes from all sides alike.
static RESCATTERED: LazyLock<Table> = LazyLock::new(|| Table::new(ivec2(48, 8), rescattered));

/// The air at one place, for a kilometre.
struct Medium {
    air: Vec3,
    aerosols: f32,
    extinction: Vec3,
}

impl Medium {
    fn at(place: Vec3) -> Self {
        let height = (place.length() - GROUND).max(0.0);
        let air = AIR_SCATTERS * (-height / 8.0).exp();
        let dust = (-height / 1.2).exp();
        let ozone = OZONE_ABSORBS * (1.0 - (height - 25.0).abs() / 15.0).max(0.0);
        Self {
            air,
            aerosols: AEROSOLS_SCATTER * dust,
            extinction: air + (AEROSOLS_SCATTER + AEROSOLS_ABSORB) * dust + ozone,
        }
    }
}

/// A colour for each elevation of the sun and each height. It is finest near the horizon and the ground.
struct Table {
    size: IVec2,
    colours: Vec<Vec3>,
}

impl Table {
    /// `colour` is given a place and the way to the sun.
    fn new(size: IVec2, colour: fn(Vec3, Vec3) -> Vec3) -> Self {
        let entry = |index: i32| {
            let at = ivec2(index % size.x, index / size.x).as_vec2() / (size - 1).as_vec2();
            let side = 2.0 * at.x - 1.0;
            colour(Vec3::Y * (GROUND + 0.01 + at.y * at.y * (AIR_DEPTH - 1.0)), rising(side * side.abs()))
        };
        Self { size, colours: (0..size.element_product()).map(entry).collect() }
    }

    fn at(&self, place: Vec3, sun: Vec3) -> Vec3 {
        let radius = place.length();
        let sine = place.dot(sun) / radius;
        let at = vec2(0.5 + 0.5 * sine.abs().sqrt().copysign(sine), ((radius - GROUND).max(0.0) / AIR_DEPTH).sqrt());
        let at = at.clamp(Vec2::ZERO, Vec2::splat(0.9999)) * (self.size - 1).as_vec2();
        let first = (at.y as i32 * self.size.x + at.x as i32) as usize;
        let row = |first: usize| self.colours[first].lerp(self.colours[first + 1], at.x.fract());
        row(first).lerp(row(first + self.size.x as usize), at.y.fract())
    }
}

/// The direction toward +X whose elevation has this sine.
fn rising(sine: f32) -> Vec3 {
    vec3((1.0 - sine * sine).max(0.0).sqrt(), sine, 0.0)
}

/// How far a ray goes through the air, and whether it ends on the ground.
fn path(from: Vec3, way: Vec3) -> (f32, bool) {
    let (along, radius) = (from.dot(way), from.length());
    let half_chord = |sphere: f32| (along * along + (sphere - radius) * (sphere + radius)).sqrt();
    let to_ground = -along - half_chord(GROUND);
    // A miss gives no number.
    if to_ground >= 0.0 { (to_ground, true) } else { (half_chord(GROUND + AIR_DEPTH) - along, false) }
}

/// Calls `visit` with places along a ray, their air, and how many kilometres each counts for at the ray's start.
/// Returns the share of light that passes all of it.
fn march(from: Vec3, way: Vec3, steps: u8, mut visit: impl FnMut(Vec3, &Medium, Vec3)) -> Vec3 {
    let (length, _) = path(from, way);
    let mut passed = Vec3::ONE;
    for step in 0..steps {
        // The steps are shortest at the start, where the air is thickest.
        let [near, far] = [step, step + 1].map(|step| length * (f32::from(step) / f32::from(steps)).powi(2));
        let place = from + way * (near + far) / 2.0;
        let medium = Medium::at(place);
        let through = (-medium.extinction * (far - near)).exp();
        visit(place, &medium, passed * (1.0 - through) / medium.extinction);
        passed *= through;
    }
    passed
}

fn transmittance(place: Vec3, sun: Vec3) -> Vec3 {
    if path(place, sun).1 { Vec3::ZERO } else { march(place, sun, 32, |_, _, _| {}) }
}

/// Each order of scattering passes on the same share to the next, so they sum as a geometric series.
fn rescattered(from: Vec3, sun: Vec3) -> Vec3 {
    const WAYS: u8 = 32;
    let [mut second_order, mut passed_on] = [Vec3::ZERO; 2];
    for index in (0..WAYS).map(f32::from) {
        // By the golden angle.
        let way = rising(1.0 - (2.0 * index + 1.0) / f32::from(WAYS)).rotate_y(2.4 * index);
        let passed = march(from, way, 12, |place, medium, weight| {
            let scattered = (medium.air + medium.aerosols) * weight;
            second_order += scattered * SUNLIGHT.at(place, sun) / (4.0 * PI);
            passed_on += scattered;
        });
        if let (length, true) = path(from, way) {
            let ground = from + way * length;
            second_order +=
                passed * SUNLIGHT.at(ground, sun) * ground.normalize().dot(sun).max(0.0) * GROUND_ALBEDO / PI;
        }
    }
    second_order / (f32::from(WAYS) - passed_on)
}

/// The share of the sun's light that reaches this height. `sine` is that of its elevation.
pub(super) fn sunlight_at(height_km: f32, sine: f32) -> Vec3 {
    transmittance(Vec3::Y * (GROUND + height_km), rising(sine))
}

/// The sky as it is seen from the ground, for one elevation of the sun.
pub(super) struct SkyView {
    /// Row by row. A column is the sine of half the angle from the sun's bearing, and a row the root of the elevation's sine.
    /// W is the brightness of the aureole before its phase function, which is too sharp for these texels.
    pub texels: Vec<Vec4>,
    /// The aureole's colour.
    pub aureole: Vec3,
    /// The mean light from above, and how much more of it a wall gets that faces the sun.
    pub mean: Vec3,
    pub sunward: Vec3,
}

impl SkyView {
    /// `sine` is that of the sun's elevation.
    pub(super) fn new(sine: f32) -> Self {
        let sun = rising(sine);
        let mut view = Self { texels: Vec::new(), aureole: Vec3::splat(1e-12), mean: Vec3::ZERO, sunward: Vec3::ZERO };
        let mut weights = 0.0;
        for index in 0..SIDE * SIDE {
            let at = ivec2(index % SIDE, index / SIDE).as_vec2() / (SIDE - 1) as f32;
            let way = rising(at.y * at.y).rotate_y(2.0 * at.x.asin());
            let phase = 3.0 / (16.0 * PI) * (1.0 + way.dot(sun).powi(2));
            let [mut light, mut aureole] = [Vec3::ZERO; 2];
            march(EYE, way, 16, |place, medium, weight| {
                let sunlight = SUNLIGHT.at(place, sun);
                let again = RESCATTERED.at(place, sun) * (medium.air + medium.aerosols);
                light += weight * (sunlight * medium.air * phase + again);
                aureole += weight * sunlight * medium.aerosols;
            });
            view.texels.push(light.extend(aureole.max_element()));
            view.aureole += aureole;
            // The texel's solid angle.
            let [west, east] = [-0.5, 0.5].map(|side| (at.x + side / (SIDE - 1) as f32).clamp(0.0, 1.0).asin());
            let weight = at.y * (east - west);
            // The aureole as one wide glow, by Henyey and Greenstein's phase function.
            light += aureole * 3.0 * 0.75 / (4.0 * PI * (1.25 - way.dot(sun)).powf(1.5));
            view.mean += light * weight;
            view.sunward += light * way.x * weight;
            weights += weight;
        }
        Self {
            aureole: view.aureole / view.aureole.max_element(),
            mean: view.mean / weights,
            sunward: view.sunward / weights,
            ..view
        }
    }
}

#[test]
fn noon_is_blue_and_palest_at_the_horizon_and_dusk_is_red_toward_the_sun() {
    let [noon, dusk, night] = [0.9, 0.03, -0.3].map(SkyView::new);
    let redness = |view: &SkyView, column: i32, row: i32| {
        let texel = view.texels[(row * SIDE + column) as usize];
        texel.x / texel.z
    };
    assert!(redness(&noon, 16, SIDE - 1) < 0.3 && redness(&noon, 16, 2) > 0.6);
    assert!(redness(&dusk, 0, 4) > 3.0 && redness(&dusk, 0, SIDE - 1) < 0.7);
    assert!(dusk.sunward.x > 0.0 && dusk.mean.y < 0.5 * noon.mean.y && night.mean.y < 1e-3 * noon.mean.y);
    // Straight up, by the integrals of the three layers.
    let depth = AIR_SCATTERS * 8.0 + (AEROSOLS_SCATTER + AEROSOLS_ABSORB) * 1.2 + OZONE_ABSORBS * 15.0;
    assert!(sunlight_at(0.0, 1.0).abs_diff_eq((-depth).exp(), 0.005));
}
