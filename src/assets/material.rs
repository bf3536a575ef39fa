//! The factors of a surface.

use glam::Vec3;

/// The colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material {
    pub base_colour: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
}

impl Material {
    /// Multiplying by it changes nothing.
    pub(crate) const NEUTRAL: Self =
        Self { base_colour: Vec3::ONE, metallic: 1.0, roughness: 1.0, emissive: Vec3::ZERO };

    /// How a part with this material looks, when an entity's factors replace those of the model's `first` material.
    /// A part of that material takes the entity's, and any other changes in proportion. `props.wgsl` does the same.
    pub(crate) fn replaced(self, first: Self, entity: Self) -> Self {
        let factor = |own: f32, first: f32, entity: f32| {
            if first > 0.0 { (own / first * entity).min(1.0) } else { (own + entity).min(1.0) }
        };
        let channel =
            |index: usize| factor(self.base_colour[index], first.base_colour[index], entity.base_colour[index]);
        Self {
            base_colour: Vec3::new(channel(0), channel(1), channel(2)),
            metallic: factor(self.metallic, first.metallic, entity.metallic),
            roughness: factor(self.roughness, first.roughness, entity.roughness),
            emissive: self.emissive + entity.emissive,
        }
    }
}
