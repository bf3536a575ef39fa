//! One entity, resolved: where it stands, and its mesh and pictures.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::assets::ground_material::GroundMaterial;
use crate::assets::model::{Model, Texture, ray_on_triangle};
use crate::level::Entity;
use crate::level::components::{Shape, Solid};
use crate::space::{Bounds, Pose, Ray};
use crate::storage::library::AssetLibrary;
use crate::terrain::surface_settings::Species;

/// An entity in its place in the scene frame.
#[derive(Clone)]
pub(crate) struct SceneInstance {
    pub entity: Arc<Entity>,
    pub pose: Pose,
    pub body: Option<Body>,
    /// The id of the feature that built it, if it is a part of a bridge or a row. Its entity is then the terrain.
    pub feature: Option<Arc<str>>,
    /// The pictures that a terrain or a decal uses, by name.
    pictures: Option<Arc<BTreeMap<String, Arc<Texture>>>>,
    /// The look of each of a terrain's classes. It is `None` for any other entity.
    materials: Option<Arc<[GroundMaterial]>>,
    /// One for each of a terrain's species.
    scattered: Option<Arc<[ScatteredMesh]>>,
}

/// An instance's visible mesh.
#[derive(Clone)]
pub(crate) struct Body {
    pub model: Arc<Model>,
    pub scale: DVec3,
    pub bounds: Bounds,
    /// The real mesh could not be resolved.
    pub stand_in: bool,
}

/// What a scattered species looks like.
pub(crate) struct ScatteredMesh {
    /// Its instances are shared out among these by their variant.
    pub models: Vec<Arc<Model>>,
    /// The real mesh could not be resolved.
    pub stand_in: bool,
}

impl SceneInstance {
    pub(crate) fn new(entity: Arc<Entity>, pose: Pose, assets: &AssetLibrary) -> Self {
        let body = entity.solid.as_ref().filter(|solid| solid.visible).map(|solid| {
            let resolved = assets.model(solid.shape);
            let stand_in = resolved.is_none();
            let model = resolved.unwrap_or_else(|| assets.builtin(Shape::Unknown));
            let scale = solid.size * entity.transform.scale;
            Body { bounds: model.bounds.placed(pose, scale), model, scale, stand_in }
        });
        let found = entity.laid_pictures().filter_map(|name| Some((name.to_owned(), assets.pictures.get(name)?)));
        let pictures = Some(found.collect::<BTreeMap<_, _>>()).filter(|found| !found.is_empty()).map(Arc::new);
        let meshes = |species: &Species| match assets.scattered(species.drawn()) {
            Some(models) => ScatteredMesh { models, stand_in: false },
            None => ScatteredMesh { models: vec![assets.builtin(Shape::Unknown)], stand_in: true },
        };
        let scattered =
            Some(&entity.extension().scatter).filter(|all| !all.is_empty()).map(|all| all.iter().map(meshes).collect());
        let materials = entity.terrain_look().map(|_| assets.pictures.ground_materials(&entity));
        Self { entity, pose, body, feature: None, pictures, materials, scattered }
    }

    /// A model that one of a terrain's features has built. `pose` is in the terrain's frame.
    pub(super) fn built_on(terrain: &Self, feature: &str, model: Arc<Model>, pose: Pose, stand_in: bool) -> Self {
        let pose = terrain.pose.carry(pose);
        let body = Some(Body { bounds: model.bounds.placed(pose, DVec3::ONE), model, scale: DVec3::ONE, stand_in });
        let (entity, feature) = (terrain.entity.clone(), Some(feature.into()));
        Self { entity, pose, body, feature, pictures: None, materials: None, scattered: None }
    }

    pub(crate) fn moved(&self, by: DVec3) -> Self {
        let moved =
            |body: Body| Body { bounds: Bounds { min: body.bounds.min + by, max: body.bounds.max + by }, ..body };
        Self {
            pose: Pose { position: self.pose.position + by, ..self.pose },
            body: self.body.clone().map(moved),
            ..self.clone()
        }
    }

    /// Its entity's name, or its feature's.
    pub(crate) fn name(&self) -> &str {
        self.feature.as_deref().unwrap_or(&self.entity.name)
    }

    /// How its body looks. What a feature has built shows its model as it is.
    pub(crate) fn solid(&self) -> Option<Cow<'_, Solid>> {
        let Some(body) = self.body.as_ref().filter(|_| self.feature.is_some()) else {
            return self.entity.solid.as_ref().map(Cow::Borrowed);
        };
        Some(Cow::Owned(Solid {
            shape: Shape::Unknown,
            size: DVec3::ONE,
            material: body.model.factors.material,
            texture_set: None,
            own_material: true,
            multiplies_model: false,
            visible: true,
            casts_shadows: true,
            receives_shadows: true,
        }))
    }

    /// The box around its mesh, or its origin alone if it has none.
    pub(crate) fn bounds(&self) -> Bounds {
        self.body.as_ref().map_or(Bounds::around(self.pose.position, DVec3::ZERO), |body| body.bounds)
    }

    pub(crate) fn scattered(&self, model: &str) -> Option<&ScatteredMesh> {
        self.scattered.as_ref()?.get(self.entity.extension().scatter.iter().position(|species| species.model == model)?)
    }

    /// A terrain has one for each of the 256 classes.
    pub(crate) fn materials(&self) -> Arc<[GroundMaterial]> {
        self.materials.clone().unwrap_or_default()
    }

    pub(crate) fn picture(&self, name: &str) -> Option<&Arc<Texture>> {
        self.pictures.as_ref()?.get(name)
    }

    /// The distance along a ray in the scene frame to this instance's triangles.
    pub(crate) fn ray(&self, ray: Ray) -> Option<f64> {
        self.ray_on_faces(ray, 0.0)
    }

    /// The same, for the faces that are level enough to stand something on. Foliage is not.
    pub(crate) fn ray_on_top(&self, ray: Ray) -> Option<f64> {
        self.ray_on_faces(ray, 0.9)
    }

    /// `upright` is the least cosine between a face's normal and the vertical.
    fn ray_on_faces(&self, ray: Ray, upright: f64) -> Option<f64> {
        let body = self.body.as_ref().filter(|body| body.bounds.meets(ray))?;
        // Scaling the ray as well keeps its distances in metres.
        let Ray { from, direction } = self.pose.ray_to_local(ray);
        let in_model = Ray { from: from / body.scale, direction: direction / body.scale };
        let counts = |[a, b, c]: [DVec3; 3]| {
            (self.pose.rotation * ((b - a).cross(c - a) / body.scale)).normalize_or_zero().y.abs() >= upright
        };
        body.model
            .triangles()
            .filter_map(|corners| ray_on_triangle(in_model, corners).filter(|_| counts(corners)))
            .reduce(f64::min)
    }
}

impl Body {
    /// The height of its lowest vertex, which a turned box would overstate.
    pub(crate) fn lowest(&self, pose: Pose) -> f64 {
        self.model.triangles().flatten().map(|corner| pose.to_outer(corner * self.scale).y).fold(f64::MAX, f64::min)
    }
}
