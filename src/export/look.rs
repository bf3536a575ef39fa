//! A model with the materials that one use of it shows.

use std::sync::{Arc, LazyLock};

use glam::Vec3;

use crate::assets::material::Material;
use crate::assets::model::{Model, Part};
use crate::scene::SceneInstance;

#[derive(Clone)]
pub(super) struct Look {
    pub model: Arc<Model>,
    pub material: Material,
    /// Whether the model shows its own materials, with `material` in place of its first one's factors.
    pub own_material: bool,
}

impl Look {
    /// A model as it is.
    pub(super) fn of(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        Self { material: Material { emissive: Vec3::ZERO, ..model.factors.material }, model, own_material: true }
    }

    /// `None` for an instance with nothing to see.
    pub(super) fn of_instance(instance: &SceneInstance) -> Option<Self> {
        let body = instance.body.as_ref().filter(|body| body.scale != glam::DVec3::ZERO)?;
        let solid = instance.solid()?;
        let mut material = solid.material_for(&body.model);
        // Without its textures, a texture set's factors would be white metal.
        if solid.texture_set.is_some() {
            material.metallic = 0.0;
        }
        Some(Self { model: body.model.clone(), material, own_material: solid.own_material })
    }

    /// The same materials on another form of the model, such as a coarser one.
    pub(super) fn on(&self, model: impl Into<Arc<Model>>) -> Self {
        Self { model: model.into(), ..self.clone() }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.model.parts.iter().filter(|part| !part.indices.is_empty())
    }

    /// The part whose pictures one of the model's parts shows, and its factors.
    pub(super) fn surface<'a>(&self, part: &'a Part) -> (&'a Part, Material) {
        static PLAIN: LazyLock<Part> = LazyLock::new(Part::default);
        let part = if self.own_material { part } else { &PLAIN };
        (part, part.material.map_or(self.material, |own| own.replaced(self.model.factors.material, self.material)))
    }
}
