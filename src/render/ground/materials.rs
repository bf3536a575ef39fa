//! The uniforms of `lib/material.wgsl`: what each paint class looks like, and where the eye is in its texture set.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4, dvec2, vec4};

use super::pictures::MaterialLayers;
use crate::assets::ground_material::GroundMaterial;
use crate::assets::texture_set::LazySet;
use crate::terrain::palette::Finish;

/// The most texture sets that a level draws. Further ones show their colour alone.
const MAX_LAYERS: usize = 240;
/// These three are as in the shader.
const NO_LAYER: u32 = u32::MAX;
const HEXES_PER_REPEAT: f64 = 1.7;
const PHASE_STEPS: f64 = 16384.0;

/// The distinct sets of some terrains' materials, in a steady order.
pub(super) fn sets_of<'a>(materials: impl IntoIterator<Item = &'a GroundMaterial>) -> Vec<Arc<LazySet>> {
    let mut sets = Vec::new();
    for set in materials.into_iter().flat_map(|material| material.sets.iter().flatten()) {
        if sets.len() < MAX_LAYERS && !sets.iter().any(|known| Arc::ptr_eq(known, set)) {
            sets.push(set.clone());
        }
    }
    sets
}

/// `Look` in the shader describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Look {
    colour: Vec4,
    per_mean: Vec4,
    placing: Vec4,
    variation: Vec4,
}

/// `Tiling` in the shader describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Tiling {
    phases: [[u32; 2]; 3],
    layers: [u32; 2],
}

/// The direction of a set's right side in a plane, with as many repeats to a metre as it is long.
fn across(material: &GroundMaterial) -> Vec2 {
    Vec2::from_angle(material.turn_deg.to_radians()) / material.size_m
}

/// The layers of a material's two sets, once they are on the GPU.
fn layers_of(material: &GroundMaterial, layers: &MaterialLayers) -> Option<[usize; 2]> {
    let [top, side] = material.sets.as_ref().filter(|[top, _]| top.get_if_ready().is_some())?;
    Some([layers.layer_of(top)?, layers.layer_of(side)?])
}

impl Look {
    /// `plain_roughness` is for a class with no set.
    pub(super) fn new(material: &GroundMaterial, layers: &MaterialLayers, plain_roughness: f32) -> Self {
        let set = layers_of(material, layers).and_then(|[top, _]| layers.sources[top].get_if_ready());
        let variation = match material.finish {
            _ if material.is_regular => Vec4::ZERO,
            _ if material.is_imported => vec4(0.09, 0.25, 0.5, 0.03),
            Finish::Plain => Vec4::ZERO,
            Finish::Grass => vec4(0.065, 1.0, 0.0, 0.07),
            Finish::Dirt => vec4(0.11, 0.0, 0.5, 0.07),
            Finish::Rock => vec4(0.09, 0.0, 0.7, 0.0),
            Finish::Sand => vec4(0.04, 0.0, 0.35, 0.02),
            Finish::Snow => vec4(0.01, 0.0, 0.0, 0.04),
            Finish::Road => vec4(0.08, 0.0, 0.25, 0.0),
        };
        // Only what is green dries on slopes.
        let colour = material.drawn_colour();
        let variation = if material.is_imported && !material.is_green() { variation.with_y(0.0) } else { variation };
        let coarser = match material.finish {
            _ if material.is_regular => 0.0,
            _ if material.is_imported => 0.4,
            Finish::Rock => 0.9,
            Finish::Dirt => 0.3,
            _ => 0.12,
        };
        let is_crisp = material.finish == Finish::Road || material.sets.is_none();
        Self {
            colour: colour.extend(material.roughness * if set.is_some() { 1.0 } else { plain_roughness }),
            per_mean: set.map_or(Vec3::ONE, |set| set.mean.max(Vec3::splat(1e-4)).recip()).extend(if is_crisp {
                1.0
            } else {
                -f32::from(material.has_direction())
            }),
            placing: across(material).extend(material.sharpness).extend(coarser),
            variation,
        }
    }
}

impl Tiling {
    /// `eye` is in the terrain's frame.
    pub(super) fn new(material: &GroundMaterial, layers: &MaterialLayers, eye: DVec3) -> Self {
        let Some(own) = layers_of(material, layers) else { return Self { phases: [[0; 2]; 3], layers: [NO_LAYER; 2] } };
        let across = across(material).as_dvec2();
        let phase = |on_plane: DVec2| {
            let repeats = dvec2(on_plane.dot(across), on_plane.dot(across.perp()));
            let hexes = dvec2(repeats.x - repeats.y / 3_f64.sqrt(), repeats.y * 2.0 / 3_f64.sqrt()) * HEXES_PER_REPEAT;
            let cells = if material.is_regular { repeats } else { hexes };
            // The casts keep the low 32 bits.
            (cells * PHASE_STEPS).round().to_array().map(|steps| steps as i64 as u32)
        };
        Self {
            phases: [dvec2(eye.z, -eye.y), dvec2(eye.x, eye.z), dvec2(eye.x, -eye.y)].map(phase),
            layers: own.map(|layer| layer as u32),
        }
    }
}
