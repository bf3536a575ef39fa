//! The decals on one terrain. The ground's shader draws them, so they lie on exactly what it draws.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles, Vec4};

use super::shown::ShownTerrain;
use crate::assets::model::Texture;
use crate::level::placement::heading;
use crate::scene::{Scene, SceneInstance, Tag};
use crate::space::Bounds;

/// The most decals that one terrain shows. Those farthest from the eye are left out.
pub(super) const MAX_DECALS: usize = 128;
/// The most pictures that one terrain's decals show. A decal with a further one shows its colour alone.
const MAX_PICTURES: usize = 32;

/// `Decal` in `lib/ground.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct DecalUniform {
    rows: [Vec4; 2],
    colour: Vec4,
}

/// A decal, and the circle around it in the terrain's own metres.
struct PlacedDecal<'a> {
    instance: &'a SceneInstance,
    centre: DVec2,
    radius_m: f64,
}

impl PlacedDecal<'_> {
    fn picture(&self) -> Option<&Arc<Texture>> {
        self.instance.picture(self.instance.entity.decal()?.picture.as_deref()?)
    }

    fn uniform(&self, terrain: &ShownTerrain<'_>, layers: &[Arc<Texture>]) -> DecalUniform {
        let Some(decal) = self.instance.entity.decal() else { return DecalUniform::zeroed() };
        let right = (heading(terrain.pose.relative(self.instance.pose).rotation) * DVec3::X).xz();
        let layer = self.picture().and_then(|own| layers.iter().position(|layer| Arc::ptr_eq(layer, own)));
        let row = |axis: DVec2, metres: f64, last: f64| {
            let axis = axis / metres.abs().max(1e-3).copysign(metres);
            axis.extend(axis.dot(terrain.eye.xz() - self.centre) + 0.5).extend(last).as_vec4()
        };
        let size = self.instance.entity.transform.scale;
        DecalUniform {
            rows: [
                row(right, size.x, layer.map_or(-1.0, |it| it as f64)),
                row(right.perp(), size.z, decal.round.into()),
            ],
            colour: decal.color.extend(decal.opacity).as_vec4().clamp(Vec4::ZERO, Vec4::ONE),
        }
    }
}

pub(super) struct Decals<'a> {
    /// In the level's order, in which a later one lies over an earlier one.
    shown: Vec<PlacedDecal<'a>>,
    /// The distinct pictures of all the terrain's decals, so that the list stays the same while the eye moves.
    pub pictures: Vec<Arc<Texture>>,
}

impl<'a> Decals<'a> {
    /// `eye` is in the scene frame.
    pub(super) fn on(terrain: &ShownTerrain<'_>, scene: &'a Scene, eye: DVec3) -> Self {
        let placed = scene.tagged(Tag::Decal).map(|instance| PlacedDecal {
            instance,
            centre: terrain.pose.to_local(instance.pose.position).xz(),
            radius_m: instance.entity.transform.scale.xz().length() / 2.0,
        });
        let reaches_terrain =
            |decal: &PlacedDecal<'_>| terrain.layout.clamp(decal.centre).distance(decal.centre) < decal.radius_m;
        let mut numbered: Vec<_> = placed.filter(reaches_terrain).enumerate().collect();

        let mut pictures = Vec::new();
        for picture in numbered.iter().filter_map(|(_, decal)| decal.picture()) {
            if pictures.len() < MAX_PICTURES && !pictures.iter().any(|known| Arc::ptr_eq(known, picture)) {
                pictures.push(picture.clone());
            }
        }
        numbered.sort_by_cached_key(|(_, decal)| decal.instance.pose.position.distance(eye) as u64);
        numbered.truncate(MAX_DECALS);
        numbered.sort_by_key(|(order, _)| *order);
        Self { shown: numbered.into_iter().map(|(_, decal)| decal).collect(), pictures }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// `layers` are the pictures that the GPU holds.
    pub(super) fn uniforms(&self, terrain: &ShownTerrain<'_>, layers: &[Arc<Texture>]) -> [DecalUniform; MAX_DECALS] {
        std::array::from_fn(|index| {
            self.shown.get(index).map_or(DecalUniform::zeroed(), |decal| decal.uniform(terrain, layers))
        })
    }

    /// A bit for each decal that reaches into a box in the terrain's frame.
    pub(super) fn mask(&self, bounds: Bounds) -> [u32; 4] {
        let reaches = |decal: &PlacedDecal<'_>| {
            decal.centre.max(bounds.min.xz()).min(bounds.max.xz()).distance(decal.centre) < decal.radius_m
        };
        let bits: u128 = (0..).zip(&self.shown).map(|(index, decal)| u128::from(reaches(decal)) << index).sum();
        [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
    }
}
