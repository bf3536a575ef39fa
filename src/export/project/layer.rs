//! One paint class as an export writes it. Its pictures are made only when they are needed.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};

use super::mesh::{Digests, Mesh};
use super::names::{digest, slug};
use crate::assets::cover_patch;
use crate::assets::ground_material::GroundMaterial;
use crate::assets::material::Material;
use crate::assets::model::{Map, Maps, Part, Texture};
use crate::assets::resample::Encoding;
use crate::assets::texture_set::TextureSet;
use crate::export::look::Look;
use crate::export::pictures::{Picture, Pictures};
use crate::terrain::palette::{MapKind, Palette};

/// How many patches of cover stand on a square metre.
pub(super) const COVER_PER_M2: f64 = 3.0;

/// How a mesh of ground gets its colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Colouring {
    /// From the texture of each triangle's class.
    Textures,
    /// From its vertices, so that classes blend. The textures are grey, and add only the grain.
    Vertices,
}

/// The pictures of a set, in the colour and the roughness that it is drawn with.
pub(super) struct LayerMaps {
    pub colour: Texture,
    /// Green points up.
    pub normal: Texture,
    pub roughness: Texture,
    pub height: Texture,
    pub occlusion: Texture,
}

/// A picture whose four channels are each a channel of another. Those are all of one size.
pub(super) fn packed(channels: [(&Texture, usize); 4]) -> Texture {
    let pixel = |index: usize| channels.map(|(texture, channel)| texture.pixels[index][channel]);
    Texture { size: channels[0].0.size, pixels: (0..channels[0].0.pixels.len()).map(pixel).collect() }
}

pub(super) struct Layer {
    pub class: u8,
    pub name: String,
    /// The name of its files, such as `rock_2`.
    pub stem: String,
    pub material: GroundMaterial,
    /// A hash of all that its pictures follow from.
    pub digest: u64,
    cover: OnceLock<Option<Mesh>>,
    /// For each colouring, and for level and steep ground.
    surfaces: [[OnceLock<Part>; 2]; 2],
}

impl Layer {
    pub(super) fn new(class: u8, palette: &Palette, material: &GroundMaterial) -> Self {
        let name = palette.name(class);
        Self {
            class,
            name: if name.is_empty() { format!("Class {class}") } else { name.into() },
            stem: format!("{}_{class}", slug(name)),
            digest: digest((class, palette.entry(class), material.plain_colour, material.finish, material.is_imported)),
            material: material.clone(),
            cover: OnceLock::new(),
            surfaces: Default::default(),
        }
    }

    /// Its mean colour as it is drawn.
    pub(super) fn colour(&self) -> Vec3 {
        // Until its set has been read, a stand-in would be given.
        self.material.colour();
        self.material.drawn_colour()
    }

    /// The way that the right side of its picture points, in repeats to a metre.
    pub(super) fn right(&self) -> DVec2 {
        let (sine, cosine) = libm::sincos(f64::from(self.material.turn_deg).to_radians());
        DVec2::new(cosine, sine) / f64::from(self.material.size_m)
    }

    pub(super) fn has_steep_set(&self) -> bool {
        self.material.sets.as_ref().is_some_and(|[level, steep]| !Arc::ptr_eq(level, steep))
    }

    fn maps_around(&self, mean: Vec3, is_steep: bool, side: Option<u32>) -> LayerMaps {
        let plain = TextureSet::from_maps(4, |_| None);
        let set = self.material.sets.as_ref().and_then(|sets| sets[usize::from(is_steep)].get()).unwrap_or(&plain);
        let [colour, normal, mut roughness, height, occlusion] = MapKind::ALL.map(|kind| {
            let map = set.map(kind, mean);
            let encoding = if kind == MapKind::Color { Encoding::Srgb } else { Encoding::Linear };
            side.filter(|&side| side != map.size[0]).map(|side| map.squared(side, [1; 2], encoding)).unwrap_or(map)
        });
        for pixel in &mut roughness.pixels {
            let grey = (f32::from(pixel[0]) * self.material.roughness) as u8;
            *pixel = [grey, grey, grey, u8::MAX];
        }
        LayerMaps { colour, normal, roughness, height, occlusion }
    }

    /// Without a `side`, they have the set's own size.
    pub(super) fn maps(&self, is_steep: bool, side: Option<u32>) -> LayerMaps {
        self.maps_around(self.colour(), is_steep, side)
    }

    /// The pixels along a side of its set.
    pub(super) fn side(&self) -> u32 {
        self.material.sets.as_ref().and_then(|[level, _]| level.get()).map_or(4, |set| set.colour.size[0])
    }

    /// The mean of its grey texture, which its vertices' colours multiply. It leaves room for a brighter neighbour.
    pub(super) fn grey(&self) -> f32 {
        if self.material.sets.is_none() { 1.0 } else { (self.colour().max_element() * 1.1).clamp(0.45, 0.9) }
    }

    /// A part with no triangles, and this class's material. Its pictures are JPEGs.
    pub(super) fn surface(&self, colouring: Colouring, is_steep: bool, pictures: &Pictures) -> &Part {
        let is_steep = is_steep && self.has_steep_set();
        self.surfaces[colouring as usize][usize::from(is_steep)].get_or_init(|| {
            let mean = if colouring == Colouring::Vertices { Vec3::splat(self.grey()) } else { self.colour() };
            let roughness = (0.9 * self.material.roughness).min(1.0);
            let material = Material { base_colour: mean, metallic: 0.0, roughness, emissive: Vec3::ZERO };
            if self.material.sets.is_none() {
                return Part { material: Some(material), ..Part::default() };
            }
            let maps = self.maps_around(mean, is_steep, None);
            let texture = Arc::new(maps.colour);
            pictures.encoded_by(&texture, Picture::jpeg);
            let map = |texture| Map {
                file: Picture::jpeg(texture).0,
                sampling: Default::default(),
                uv_set: 0,
                strength: 1.0,
            };
            Part {
                material: Some(Material { base_colour: Vec3::ONE, roughness: 1.0, ..material }),
                texture: Some(texture),
                maps: Maps {
                    normal: Some(map(&maps.normal)),
                    metallic_roughness: Some(map(&maps.roughness)),
                    ..Maps::default()
                },
                ..Part::default()
            }
        })
    }

    /// A patch of what grows and lies on it, if anything does.
    pub(super) fn cover(&self, ground: &str) -> Option<&Mesh> {
        let grow = || {
            let colour = self.colour();
            let model = cover_patch(self.material.cover(), colour, self.material.is_green())?;
            let name = format!("{} cover", self.name);
            Some(Mesh::new(&name, (ground, self.class), Look::of(model), &mut Digests::default()))
        };
        self.cover.get_or_init(grow).as_ref()
    }
}
