//! What one paint class looks like.

use std::sync::Arc;

use glam::Vec3;

use super::finishes;
use super::model::Texture;
use super::texture_set::{LazySet, TextureSet};
use crate::terrain::palette::{Finish, MapKind, Palette};

/// The metres that one repeat of an imported set covers, unless its class says.
const USUAL_SIZE_M: f32 = 4.0;

#[derive(Clone)]
pub(crate) struct GroundMaterial {
    /// The set for ground that faces up, and the one for steep faces. A plain class has none.
    pub sets: Option<[Arc<LazySet>; 2]>,
    /// Whether `sets` are the class's own, and not those of its finish.
    pub is_imported: bool,
    /// Whether its own colour map takes the place of `plain_colour`.
    has_colour_map: bool,
    pub finish: Finish,
    /// The palette's colour for the class. All colours are linear.
    pub plain_colour: Vec3,
    pub tint: Vec3,
    pub size_m: f32,
    /// Clockwise from above.
    pub turn_deg: f32,
    /// It multiplies the set's roughness.
    pub roughness: f32,
    pub sharpness: f32,
    /// Whether its set repeats as it is drawn, with nothing done to hide that.
    pub is_regular: bool,
    /// What its class says of its cover: the grass, the flowers, the pebbles and the grass's height.
    own_cover: [Option<f32>; 4],
}

/// What grows and lies on a class near the eye. The amounts are from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Cover {
    pub grass: f32,
    pub flowers: f32,
    pub pebbles: f32,
    pub grass_height_m: f32,
}

pub(crate) const GRASS_HEIGHTS_M: std::ops::RangeInclusive<f64> = 0.02..=2.0;

impl GroundMaterial {
    /// `own` is the class's own set, if it has one.
    pub(crate) fn new(palette: &Palette, class: u8, base_colour: Vec3, own: Option<Arc<LazySet>>) -> Self {
        let entry = palette.entry(class).cloned().unwrap_or_default();
        let finish = palette.finish(class);
        let (size_m, sharpness) = match finish {
            _ if own.is_some() => (USUAL_SIZE_M, 0.6),
            Finish::Plain => (USUAL_SIZE_M, 0.0),
            Finish::Grass => (3.9, 0.5),
            Finish::Rock => (7.3, 0.7),
            Finish::Dirt | Finish::Sand | Finish::Snow | Finish::Road => (2.7, 0.5),
        };
        Self {
            is_imported: own.is_some(),
            has_colour_map: own.is_some() && palette.maps(class).contains_key(&MapKind::Color),
            sets: own.map(|set| [set.clone(), set]).or_else(|| finishes::sets_of(finish)),
            finish,
            plain_colour: palette.colour(class, base_colour.into()).into(),
            tint: entry.tint.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE),
            size_m: entry.texture_size.unwrap_or(size_m).clamp(1e-3, 1e6),
            turn_deg: entry.turn.unwrap_or(0.0).clamp(-360.0, 360.0),
            roughness: entry.roughness.unwrap_or(1.0).clamp(0.0, 2.0),
            sharpness: entry.sharpness.unwrap_or(sharpness).clamp(0.0, 1.0),
            is_regular: entry.regular.unwrap_or(entry.texture.is_some()),
            own_cover: [entry.grass, entry.flowers, entry.pebbles, entry.grass_height],
        }
    }

    fn colour_of(&self, set: impl FnOnce(&LazySet) -> Option<&TextureSet>) -> Vec3 {
        let own = self.sets.as_ref().filter(|_| self.has_colour_map).and_then(|[top, _]| set(top));
        own.map_or(self.plain_colour, |set| set.mean) * self.tint
    }

    /// Its mean colour. This may have to read its set.
    pub(crate) fn colour(&self) -> Vec3 {
        self.colour_of(LazySet::get)
    }

    /// The same without waiting. Until its set has been read, the palette's colour stands in.
    pub(crate) fn known_colour(&self) -> Vec3 {
        self.colour_of(LazySet::get_if_ready)
    }

    /// The mean colour that it is drawn in. Light bounces between blades before it leaves, so the built-in grass is
    /// darker and richer than its colour, as a lawn is than one leaf.
    pub(crate) fn drawn_colour(&self) -> Vec3 {
        if self.is_imported || self.finish != Finish::Grass {
            return self.known_colour();
        }
        let peak = self.plain_colour.max_element().max(1e-6);
        let hue = (self.plain_colour / peak).max(Vec3::splat(0.6));
        self.plain_colour * hue.powf(1.7) / (1.0 + 3.0 * peak) * self.tint
    }

    /// The sets whose heights give it Einstein detail, and its share of the largest displacement. A road has none.
    pub(crate) fn relief(&self) -> Option<([Arc<LazySet>; 2], f64)> {
        let share = match self.finish {
            Finish::Road => return None,
            _ if self.is_imported => 1.0,
            Finish::Plain | Finish::Dirt | Finish::Rock => 1.0,
            Finish::Grass | Finish::Sand | Finish::Snow => 0.4,
        };
        Some((self.sets.clone().or_else(|| finishes::sets_of(Finish::Dirt))?, share))
    }

    /// Whether it runs one way, as the ripples of sand do, and any set that its class has turned.
    pub(crate) fn has_direction(&self) -> bool {
        self.sets.is_some() && (self.turn_deg != 0.0 || self.finish == Finish::Sand && !self.is_imported)
    }

    pub(crate) fn has_relief_of(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            let sets = it.sets.as_ref().map(|[top, _]| Arc::as_ptr(top));
            (sets, it.finish, it.size_m, it.turn_deg, it.is_regular)
        };
        parts(self) == parts(other)
    }

    pub(crate) fn is_green(&self) -> bool {
        let colour = self.drawn_colour();
        colour.y > 1.05 * colour.x && colour.y > 1.3 * colour.z
    }

    /// Unless its class says, grass grows on the built-in grass, and on a set of its own that is green.
    pub(crate) fn cover(&self) -> Cover {
        let usual = match self.finish {
            _ if self.is_regular => [0.0; 3],
            _ if self.is_imported && self.is_green() => [1.0, 0.2, 0.0],
            _ if self.is_imported => [0.0; 3],
            Finish::Grass => [1.0, 0.2, 0.0],
            Finish::Dirt => [0.02, 0.0, 0.6],
            Finish::Rock => [0.0, 0.0, 0.3],
            Finish::Sand => [0.0, 0.0, 0.04],
            Finish::Plain | Finish::Snow | Finish::Road => [0.0; 3],
        };
        let [grass, flowers, pebbles] =
            [0, 1, 2].map(|kind| self.own_cover[kind].unwrap_or(usual[kind]).clamp(0.0, 1.0));
        let height =
            self.own_cover[3].unwrap_or(0.3).clamp(*GRASS_HEIGHTS_M.start() as f32, *GRASS_HEIGHTS_M.end() as f32);
        Cover { grass, flowers, pebbles, grass_height_m: height }
    }

    /// It is `None` for a plain class, and until the set has been read.
    pub(crate) fn thumbnail(&self) -> Option<Texture> {
        Some(self.sets.as_ref()?[0].get_if_ready()?.thumbnail(self.drawn_colour()))
    }
}
