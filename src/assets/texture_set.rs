//! A texture set as it is drawn: five maps, packed into two square pictures.

use super::height_mips::HeightMips;
use std::sync::OnceLock;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, vec2, vec3};

use super::model::Texture;
use super::resample::{Encoding, to_linear, to_srgb};
use crate::terrain::palette::MapKind;

/// The most pixels along a side that are drawn.
pub(crate) const MAX_DRAWN_SIDE: u32 = 1024;
pub(crate) const THUMBNAIL_SIDE: u32 = 64;
/// What a set without a roughness map has, in 255ths.
const USUAL_ROUGHNESS: u8 = 230;

pub(crate) struct TextureSet {
    /// The sRGB colour, with the height in alpha as [`height_byte`] has it.
    pub colour: Texture,
    /// The normal's X and Y, with Y up, and then the roughness and the occlusion.
    pub surface: Texture,
    /// The mean colour, in linear light.
    pub mean: Vec3,
    /// A lit picture of it, in linear light.
    thumbnail: Vec<Vec3>,
    heights: OnceLock<HeightMips>,
}

/// Heights are kept in deviations from their mean, so that any two sets blend evenly. Three either way fill a byte.
pub(super) fn height_byte(deviations: f32) -> u8 {
    (128.0 + deviations * 42.5) as u8
}

/// The X and Y of the normal of a surface that rises so much to the right and down the picture.
pub(super) fn normal_bytes(slope: Vec2) -> [u8; 2] {
    let normal = vec3(-slope.x, slope.y, 1.0).normalize();
    [normal.x, normal.y].map(|part| (128.0 + 127.5 * part) as u8)
}

fn normal_of([right, up, ..]: [u8; 4]) -> Vec3 {
    let flat = vec2(right.into(), up.into()) / 127.5 - 1.0;
    flat.extend((1.0 - flat.length_squared()).max(0.0).sqrt())
}

fn linear([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::from([red, green, blue].map(to_linear))
}

fn srgb(colour: Vec3) -> [u8; 4] {
    [to_srgb(colour.x), to_srgb(colour.y), to_srgb(colour.z), 255]
}

impl TextureSet {
    pub(super) fn new(colour: Texture, surface: Texture) -> Self {
        let sum: glam::DVec3 = colour.pixels.iter().map(|&pixel| linear(pixel).as_dvec3()).sum();
        // Twice as large as it is shown, so that its middle shows the grain.
        let small = colour.squared(2 * THUMBNAIL_SIDE, [1; 2], Encoding::Srgb);
        let bumps = surface.squared(2 * THUMBNAIL_SIDE, [1; 2], Encoding::Linear);
        let lit = |index: u32| {
            let at = (index / THUMBNAIL_SIDE * 2 * THUMBNAIL_SIDE + index % THUMBNAIL_SIDE) as usize;
            linear(small.pixels[at]) * (0.3 + 1.1 * normal_of(bumps.pixels[at]).dot(vec3(-0.5, 0.55, 0.67)).max(0.0))
        };
        let thumbnail = (0..THUMBNAIL_SIDE * THUMBNAIL_SIDE).map(lit).collect();
        Self {
            mean: (sum / colour.pixels.len() as f64).as_vec3(),
            colour,
            surface,
            thumbnail,
            heights: OnceLock::new(),
        }
    }

    pub(crate) fn heights(&self) -> &HeightMips {
        self.heights.get_or_init(|| HeightMips::new(&self.colour))
    }

    /// Packs maps of one square size. A grey map has its value in red, and the normal's green points up.
    ///
    /// What is missing is made up: the height from the shading, and the normal from the height.
    pub(crate) fn from_maps(side: u32, map: impl Fn(MapKind) -> Option<Texture>) -> Self {
        let count = (side * side) as usize;
        let [colour, normal, roughness, height, occlusion] = MapKind::ALL.map(|kind| map(kind).map(|map| map.pixels));
        let colour = colour.unwrap_or_else(|| vec![[188; 4]; count]);
        let grey = |map: &Option<Vec<[u8; 4]>>, at: usize, usual: u8| map.as_ref().map_or(usual, |map| map[at][0]);
        let shading = |at: usize| f32::from(colour[at][1]) * f32::from(grey(&occlusion, at, 255)) / 255.0;
        let heights: Vec<f32> =
            (0..count).map(|at| height.as_ref().map_or_else(|| shading(at), |map| map[at][0].into())).collect();
        let mean = (heights.iter().map(|&it| f64::from(it)).sum::<f64>() / count as f64) as f32;
        let variance = heights.iter().map(|&it| f64::from((it - mean) * (it - mean))).sum::<f64>() / count as f64;
        let deviations = |at: usize| (heights[at] - mean) / (variance as f32).sqrt().max(1.0);
        let side_px = side as usize;
        let bump = |at: usize| {
            let beside = |right: usize, down: usize| {
                deviations((at / side_px + down) % side_px * side_px + (at + right) % side_px)
            };
            let rise = vec2(beside(1, 0) - beside(side_px - 1, 0), beside(0, 1) - beside(0, side_px - 1));
            // One deviation is taken to be a 250th of the picture's side.
            normal_bytes(if height.is_some() { rise * side as f32 / 500.0 } else { Vec2::ZERO })
        };
        let surface = |at: usize| {
            let [right, up] = normal.as_ref().map_or_else(|| bump(at), |map| [map[at][0], map[at][1]]);
            [right, up, grey(&roughness, at, USUAL_ROUGHNESS), grey(&occlusion, at, 255)]
        };
        let with_height =
            |(at, &[red, green, blue, _]): (usize, &[u8; 4])| [red, green, blue, height_byte(deviations(at))];
        Self::new(
            Texture { size: [side; 2], pixels: colour.iter().enumerate().map(with_height).collect() },
            Texture { size: [side; 2], pixels: (0..count).map(surface).collect() },
        )
    }

    /// One map as a picture of its own. The colours are scaled so that their mean is `mean`.
    pub(crate) fn map(&self, kind: MapKind, mean: Vec3) -> Texture {
        let grey = |value: u8| [value, value, value, 255];
        let pixel = |(&colour, &surface): (&[u8; 4], &[u8; 4])| match kind {
            MapKind::Color => srgb(linear(colour) * self.gain(mean)),
            MapKind::Normal => [surface[0], surface[1], (128.0 + 127.0 * normal_of(surface).z) as u8, 255],
            MapKind::Roughness => grey(surface[2]),
            MapKind::Height => grey(colour[3]),
            MapKind::Occlusion => grey(surface[3]),
        };
        Texture {
            size: self.colour.size,
            pixels: self.colour.pixels.iter().zip(&self.surface.pixels).map(pixel).collect(),
        }
    }

    fn gain(&self, mean: Vec3) -> Vec3 {
        mean / self.mean.max(Vec3::splat(1e-4))
    }

    /// A small lit picture of it, whose mean colour is about `mean`.
    pub(crate) fn thumbnail(&self, mean: Vec3) -> Texture {
        let pixels = self.thumbnail.iter().map(|&colour| srgb(colour * self.gain(mean))).collect();
        Texture { size: [THUMBNAIL_SIDE; 2], pixels }
    }
}

/// A set that is read or generated when it is first needed.
pub(crate) struct LazySet(LazyLock<Option<TextureSet>, Box<dyn FnOnce() -> Option<TextureSet> + Send>>);

impl LazySet {
    pub(crate) fn new(make: impl FnOnce() -> Option<TextureSet> + Send + 'static) -> Arc<Self> {
        Arc::new(Self(LazyLock::new(Box::new(make))))
    }

    /// It may take long. It is `None` if the set cannot be read.
    pub(crate) fn get(&self) -> Option<&TextureSet> {
        self.0.as_ref()
    }

    /// It never waits.
    pub(crate) fn get_if_ready(&self) -> Option<&TextureSet> {
        LazyLock::get(&self.0)?.as_ref()
    }
}
