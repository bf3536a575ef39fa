//! A tile's paint and decals as one picture, on a mesh just over the engine's own ground, which has one colour.

use std::sync::OnceLock;

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::assets::material::Material;
use crate::assets::model::{Part, Sampling, Texture, Vertex, Wrap};
use crate::assets::resample::{to_linear, to_srgb};
use crate::export::project::layer::Layer;
use crate::export::project::samples::Cell;
use crate::export::project::surface::Mottling;
use crate::export::project::tile::Tile;
use crate::grid::array::{CORNERS, bilinear};

const LIFT_M: f32 = 0.03;

/// A layer's colours, with the height in W, at about the size that they have in a skin.
struct Swatch {
    side: i64,
    texels: Vec<Vec4>,
    right: DVec2,
}

impl Swatch {
    fn new(layer: &Layer, pixels_per_m: f64) -> Self {
        let side = (f64::from(layer.material.size_m) * pixels_per_m).round().clamp(1.0, 512.0) as u32;
        let maps = layer.maps(false, Some(side));
        let texel = |(colour, height): (&[u8; 4], &[u8; 4])| {
            Vec3::from([0, 1, 2].map(|it| to_linear(colour[it]))).extend(f32::from(height[0]) / 255.0)
        };
        Self {
            side: side.into(),
            texels: maps.colour.pixels.iter().zip(&maps.height.pixels).map(texel).collect(),
            right: layer.right(),
        }
    }

    fn at(&self, place: DVec2) -> Vec4 {
        let [x, y] = [self.right, self.right.perp()]
            .map(|axis| ((axis.dot(place) * self.side as f64).floor() as i64).rem_euclid(self.side));
        self.texels[(y * self.side + x) as usize]
    }
}

/// Paints the skins of one terrain.
pub(super) struct Painter {
    pixels_per_cell: i32,
    swatches: Vec<OnceLock<Swatch>>,
}

impl Painter {
    pub(super) fn new(pixels_per_cell: i32) -> Self {
        Self { pixels_per_cell, swatches: (0..256).map(|_| OnceLock::new()).collect() }
    }

    fn picture(&self, tile: &Tile<'_>) -> Texture {
        let (ground, count) = (tile.ground, self.pixels_per_cell);
        let layout = &ground.terrain.layout;
        let size = tile.cells.size() * count;
        let mottling = Mottling::new(layout.spacing_m);
        let corners = tile.cells.corners();
        let tones = Vec::from_iter(corners.squares(1).map(|sample| mottling.at(layout.position(sample))));
        let decals = Vec::from_iter(ground.decals_on(tile.cells));
        let mut pixels = vec![[0; 4]; (size.x * size.y) as usize];
        for cell in tile.cells.squares(1) {
            let mixes = CORNERS.map(|step| tile.samples.mix(cell + step));
            let mut classes = Vec::from_iter(mixes.iter().flat_map(|mix| mix.shares()).map(|(class, _)| class));
            classes.sort_unstable();
            classes.dedup();
            let layers = Vec::from_iter(classes.into_iter().map(|class| {
                let layer = ground.layer(class);
                let swatch = self.swatches[usize::from(class)]
                    .get_or_init(|| Swatch::new(layer, f64::from(count) / layout.spacing_m));
                (swatch, Vec4::from(mixes.map(|mix| mix.share(class))), &layer.material)
            }));
            let tones = Vec4::from(CORNERS.map(|step| tones[corners.index_of(cell + step)]));
            let decals = Vec::from_iter(decals.iter().filter(|decal| decal.rect.holds(cell)));
            for pixel in (0..count * count).map(|index| IVec2::new(index % count, index / count)) {
                let across = (pixel.as_dvec2() + 0.5) / f64::from(count);
                let place = layout.position(cell) + across * layout.spacing_m;
                let nearness = Vec4::from(bilinear(across).map(|share| share as f32));
                let mut sum = Vec4::ZERO;
                for (swatch, shares, material) in &layers {
                    let texel = swatch.at(place);
                    // Of two materials the higher shows.
                    let weight = (shares.dot(nearness) * (1.0 + 3.0 * material.sharpness * texel.w)).powi(3) + 1e-9;
                    let tone = if material.is_regular { 1.0 } else { tones.dot(nearness) };
                    sum += (texel.truncate() * tone).extend(1.0) * weight;
                }
                let colour = decals.iter().fold(sum.truncate() / sum.w, |colour, decal| decal.laid_on(colour, place));
                let at = (cell - tile.cells.min) * count + pixel;
                pixels[(at.y * size.x + at.x) as usize] =
                    [to_srgb(colour.x), to_srgb(colour.y), to_srgb(colour.z), u8::MAX];
            }
        }
        Texture { size: size.as_uvec2().into(), pixels }
    }

    /// It leaves out holes and cliffs.
    pub(super) fn skin(&self, tile: &Tile<'_>) -> Part {
        let corners = tile.cells.corners();
        let size_m = (tile.cells.size().as_dvec2() * tile.ground.spacing_m()).as_vec2();
        let vertex = |sample: IVec2| {
            let position = tile.position(sample) + Vec3::Y * LIFT_M;
            let uv: Vec2 = position.xz() / size_m;
            Vertex { position, normal: tile.normal(sample), uv: uv.into(), colour: Vec3::ONE }
        };
        let plain = tile.cells.squares(1).filter(|&cell| tile.samples.cell(cell) == Cell::Plain);
        Part {
            vertices: corners.squares(1).map(vertex).collect(),
            indices: plain
                .flat_map(|cell| [0, 3, 1, 0, 2, 3].map(|it| corners.index_of(cell + CORNERS[it]) as u32))
                .collect(),
            material: Some(Material { base_colour: Vec3::ONE, metallic: 0.0, roughness: 0.92, emissive: Vec3::ZERO }),
            texture: Some(self.picture(tile).into()),
            sampling: Sampling { wraps: [Wrap::Clamp; 2], is_nearest: false },
            ..Part::default()
        }
    }
}
