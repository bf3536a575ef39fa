//! The pictures of the built-in plants: bark and stone from noise, and sprays painted leaf by leaf.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec2, vec3};

use super::{Dice, around};
use crate::assets::model::Texture;
use crate::assets::noise_field::{self, clouds};
use crate::assets::resample::to_srgb;

type Picture = LazyLock<Arc<Texture>>;

pub(super) static PINE_BARK: Picture = LazyLock::new(|| furrowed(1, [9, 5], vec3(0.17, 0.105, 0.068)));
pub(super) static TIMBER: Picture = LazyLock::new(|| furrowed(2, [12, 3], vec3(0.34, 0.28, 0.215)));
pub(super) static OAK_BARK: Picture = LazyLock::new(|| furrowed(2, [12, 3], vec3(0.15, 0.12, 0.09)));
pub(super) static BIRCH_BARK: Picture = LazyLock::new(birch_bark);
pub(super) static STONE: Picture = LazyLock::new(stone);
pub(super) static NEEDLES: Picture = LazyLock::new(needles);
pub(super) static OAK_LEAVES: Picture = LazyLock::new(|| spray(3, vec3(0.115, 0.19, 0.036), [0.135, 0.04], 7));
pub(super) static BIRCH_LEAVES: Picture = LazyLock::new(|| spray(4, vec3(0.2, 0.29, 0.05), [0.095, 0.033], 8));
pub(super) static BUSH_LEAVES: Picture = LazyLock::new(|| spray(5, vec3(0.09, 0.17, 0.042), [0.17, 0.045], 5));
pub(super) static BLADES: Picture = LazyLock::new(blades);

const SIDE: i32 = 256;
const TWIG: Vec3 = vec3(0.07, 0.05, 0.03);

fn pixel(colour: Vec3, alpha: u8) -> [u8; 4] {
    let [red, green, blue] = colour.to_array().map(to_srgb);
    [red, green, blue, alpha]
}

fn opaque(colour: impl Fn(usize) -> Vec3) -> Arc<Texture> {
    let pixels = (0..noise_field::SIDE.pow(2)).map(|index| pixel(colour(index), 255)).collect();
    Arc::new(Texture { size: [noise_field::SIDE as u32; 2], pixels })
}

/// Plates of bark, with furrows between them.
fn furrowed(seed: u32, plates: [usize; 2], colour: Vec3) -> Arc<Texture> {
    let [ridges, grain, damp] =
        [clouds(seed, plates, 3, 0.45), clouds(seed + 9, [64, 24], 3, 0.7), clouds(seed + 19, [3, 3], 3, 0.5)];
    opaque(|index| {
        let plate = (ridges[index].abs() * 2.2).min(1.0);
        let lichen = (damp[index] + 0.4 * grain[index] - 1.0).clamp(0.0, 0.5);
        colour.lerp(vec3(0.2, 0.23, 0.16), lichen) * (0.28 + 0.8 * plate) * (1.0 + 0.16 * grain[index])
    })
}

fn birch_bark() -> Arc<Texture> {
    let [dashes, scars, tone] = [clouds(31, [8, 96], 2, 0.5), clouds(32, [3, 9], 4, 0.65), clouds(33, [4, 12], 4, 0.6)];
    opaque(|index| {
        let dark = ((dashes[index] - 1.3) * 2.0).max((scars[index] - 1.0) * 3.0).clamp(0.0, 1.0);
        (vec3(0.6, 0.58, 0.52) * (1.0 + 0.12 * tone[index])).lerp(vec3(0.035, 0.03, 0.027), dark)
    })
}

fn stone() -> Arc<Texture> {
    let [tone, grit, cracks, growth] = [
        clouds(41, [4, 7], 6, 0.7),
        clouds(42, [128, 128], 2, 0.8),
        clouds(43, [2, 3], 5, 0.55),
        clouds(44, [9, 9], 5, 0.7),
    ];
    opaque(|index| {
        let bare = vec3(0.23, 0.215, 0.195) * (1.0 + vec3(0.19, 0.18, 0.16) * tone[index] + 0.1 * grit[index]);
        let crack = (0.55 + cracks[index].abs() * 14.0).min(1.0);
        bare.lerp(vec3(0.3, 0.32, 0.21), ((growth[index] - 0.9) * 2.0).clamp(0.0, 0.7)) * crack
    })
}

/// A square from 0 to 1, with Y up.
struct Canvas(Vec<[u8; 4]>);

/// A heading, turned clockwise from straight up.
fn heading(turns: f32) -> Vec2 {
    around(turns).xz()
}

impl Canvas {
    /// What stays clear has the colour of the rest, so that it leaves no dark rim in any program.
    fn new(colour: Vec3) -> Self {
        Self(vec![pixel(colour, 0); (SIDE * SIDE) as usize])
    }

    /// `shape` is given the share of the length and the distance to the side, and says what is there.
    fn paint(&mut self, base: Vec2, reach: Vec2, half_width: f32, shape: impl Fn(f32, f32) -> Option<Vec3>) {
        let texel = |at: Vec2| (at * SIDE as f32).as_ivec2().clamp(IVec2::ONE, IVec2::splat(SIDE - 2));
        let [first, last] = [texel(base.min(base + reach) - half_width), texel(base.max(base + reach) + half_width)];
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| ivec2(x, y))) {
            let offset = (at.as_vec2() + 0.5) / SIDE as f32 - base;
            let along = offset.dot(reach) / reach.length_squared();
            let aside = reach.normalize().perp_dot(offset) / half_width;
            if let Some(colour) = shape(along, aside).filter(|_| (0.0..=1.0).contains(&along)) {
                self.0[((SIDE - 1 - at.y) * SIDE + at.x) as usize] = pixel(colour, 255);
            }
        }
    }

    fn line(&mut self, base: Vec2, reach: Vec2, half_width: f32, colours: [Vec3; 2]) {
        self.paint(base, reach, half_width, |along, aside| {
            (aside.abs() <= 1.0).then(|| colours[0].lerp(colours[1], along))
        });
    }

    /// One half of it is darker, as if it were folded along its rib.
    fn leaf(&mut self, base: Vec2, reach: Vec2, half_width: f32, colour: Vec3) {
        self.paint(base, reach, half_width, |along, aside| {
            let width = 2.6 * along.max(0.0).sqrt() * (1.0 - along);
            let shade = if aside.abs() < 0.07 { 1.25 } else { 0.95 + 0.1 * aside.signum() + 0.15 * along };
            (aside.abs() < width).then_some(colour * shade)
        });
    }

    fn finish(self) -> Arc<Texture> {
        Arc::new(Texture { size: [SIDE as u32; 2], pixels: self.0 })
    }
}

/// A forked twig, with `count` leaves of this length and half width on each fork.
fn spray(seed: u32, colour: Vec3, [length, half_width]: [f32; 2], count: usize) -> Arc<Texture> {
    let dice = &mut Dice::new(seed);
    let mut canvas = Canvas::new(colour);
    let forks = [
        (0.0, 0.0, 1.0),
        (0.12, -0.15, 0.47),
        (0.18, 0.15, 0.47),
        (0.36, -0.11, 0.53),
        (0.42, 0.11, 0.53),
        (0.56, -0.06, 0.4),
    ];
    for (up, turn, span) in forks {
        let (base, reach) = (vec2(0.5, up), heading(turn) * (span - length));
        canvas.line(base, reach, 0.0045, [TWIG; 2]);
        let leaves = count * if up == 0.0 { 2 } else { 1 };
        for leaf in 0..=leaves {
            let side = if leaf == leaves { 0.0 } else { [-1.0, 1.0][leaf % 2] };
            let pointing = heading(turn + side * dice.between(0.09, 0.22));
            let size = dice.between(0.8, 1.1);
            let along = 0.25 + 0.75 * leaf as f32 / leaves as f32;
            canvas.leaf(base + reach * along, pointing * length * size, half_width * size, colour * dice.tint(0.22));
        }
    }
    canvas.finish()
}

/// A conifer's branch, whose shoots are paler at their tips.
fn needles() -> Arc<Texture> {
    const OLD: Vec3 = vec3(0.04, 0.085, 0.036);
    const NEW: Vec3 = vec3(0.105, 0.175, 0.055);
    fn shoot(canvas: &mut Canvas, dice: &mut Dice, base: Vec2, turn: f32, length: f32) {
        let tint = dice.tint(0.2);
        canvas.line(base, heading(turn) * length, 0.006, [OLD * 0.6, OLD * tint]);
        let count = (length * 190.0) as usize;
        for needle in 0..count {
            let along = needle as f32 / count as f32;
            let colour = OLD.lerp(NEW, along * along) * tint * dice.between(0.8, 1.2);
            let pointing = heading(turn + dice.between(0.05, 0.17) * [-1.0, 1.0][needle % 2]);
            canvas.line(base + heading(turn) * length * along, pointing * 0.036, 0.003, [colour * 0.8, colour * 1.2]);
        }
    }
    let dice = &mut Dice::new(6);
    let mut canvas = Canvas::new(OLD.midpoint(NEW));
    canvas.line(vec2(0.5, 0.0), Vec2::Y * 0.8, 0.009, [TWIG; 2]);
    for index in 0..22 {
        let along = 0.1 + 0.78 * index as f32 / 22.0;
        let side = [-1.0, 1.0][index % 2];
        let length = (0.98 - along).min(0.25 + along).min(0.56) * dice.between(0.72, 0.95);
        let (base, turn) = (vec2(0.5, along), side * dice.between(0.135, 0.17));
        for (fork, share) in [0.3, 0.45, 0.62].into_iter().enumerate() {
            shoot(
                &mut canvas,
                dice,
                base + heading(turn) * length * share,
                turn + [-0.1, 0.1][fork % 2],
                length * 0.27,
            );
        }
        shoot(&mut canvas, dice, base, turn, length);
    }
    shoot(&mut canvas, dice, vec2(0.5, 0.55), 0.0, 0.41);
    canvas.finish()
}

/// Long grass, with some of it dry.
fn blades() -> Arc<Texture> {
    const GREEN: Vec3 = vec3(0.15, 0.23, 0.05);
    const STRAW: Vec3 = vec3(0.42, 0.38, 0.16);
    let dice = &mut Dice::new(7);
    let mut canvas = Canvas::new(GREEN);
    for _ in 0..42 {
        let lean = dice.between(-1.0, 1.0);
        let step = dice.between(0.55, 1.0) / 10.0;
        let tip = GREEN.lerp(STRAW, dice.between(-0.3, 0.9).max(0.0)) * dice.tint(0.2);
        let mut at = vec2(0.5 + 0.13 * lean, 0.0);
        for piece in 0..10 {
            let along = piece as f32 / 10.0;
            let reach = heading(lean * (0.015 + 0.11 * along * along)) * step;
            let colours = [along, along + 0.1].map(|along| (GREEN * 0.6).lerp(tip, along));
            canvas.line(at, reach * 1.1, 0.009 * (1.15 - along), colours);
            at += reach;
        }
    }
    canvas.finish()
}
