//! What a workspace shows of a level. It is a filter: nothing here writes to the level.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::assets::model::{Model, Texture, ray_on_triangle};
use crate::editor::session::settings::{Settings, Workspace};
use crate::level::components::Shape;
use crate::level::{Entity, Level, Role};
use crate::space::{Bounds, Pose, Ray};
use crate::storage::library::AssetLibrary;
use crate::terrain::surface_settings::Species;

/// Which roles are drawn, and so can be picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter {
    pub terrain: bool,
    pub characters: bool,
    pub props: bool,
    pub gameplay: bool,
    /// The icons of lights, probes and unknown things.
    pub markers: bool,
}

impl Filter {
    pub(crate) const ALL: Self = Self { terrain: true, characters: true, props: true, gameplay: true, markers: true };

    pub(crate) fn of(settings: &Settings) -> Self {
        match settings.mode {
            Workspace::Level => Self::ALL,
            Workspace::Character => {
                Self { terrain: false, characters: true, props: false, gameplay: false, markers: false }
            }
            Workspace::Land => Self {
                terrain: settings.show_terrain,
                characters: settings.show_characters || settings.show_full,
                props: settings.show_props || settings.show_full,
                gameplay: settings.show_gameplay || settings.show_full,
                markers: settings.show_full,
            },
        }
    }

    pub(crate) fn shows(self, role: Role) -> bool {
        match role {
            Role::World => false,
            Role::Terrain => self.terrain,
            Role::Character => self.characters,
            Role::Prop => self.props,
            Role::Camera | Role::PlayerStart => self.gameplay,
            Role::Light | Role::Probe | Role::Other => self.markers,
        }
    }
}

/// An entity in its place in the scene frame.
#[derive(Clone)]
pub(crate) struct SceneInstance {
    pub entity: Arc<Entity>,
    pub pose: Pose,
    pub body: Option<Body>,
    /// Those that a terrain or a decal uses, by name.
    pictures: Option<Arc<BTreeMap<String, Arc<Texture>>>>,
    /// For each of a terrain's species, its mesh from nearby and from afar.
    scattered: Option<Arc<[[Arc<Model>; 2]]>>,
    /// It moves when its parent does.
    carried: bool,
}

/// An actor's visible mesh.
#[derive(Clone)]
pub(crate) struct Body {
    pub model: Arc<Model>,
    pub scale: DVec3,
    pub bounds: Bounds,
    /// The real mesh could not be resolved.
    pub stand_in: bool,
}

/// Every entity of a level, resolved once for drawing, picking and collision.
#[derive(Clone)]
pub(crate) struct Scene {
    pub instances: Vec<SceneInstance>,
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
        let found = entity.pictures().filter_map(|name| Some((name.to_owned(), assets.pictures.get(name)?)));
        let pictures = Some(found.collect::<BTreeMap<_, _>>()).filter(|found| !found.is_empty()).map(Arc::new);
        let meshes = |species: &Species| {
            assets.scattered(&species.model).unwrap_or_else(|| [(); 2].map(|()| assets.builtin(Shape::Unknown)))
        };
        let scattered =
            Some(&entity.extension().scatter).filter(|all| !all.is_empty()).map(|all| all.iter().map(meshes).collect());
        Self { carried: entity.joint.is_some(), entity, pose, body, pictures, scattered }
    }

    pub(crate) fn scattered(&self, model: &str) -> Option<&[Arc<Model>; 2]> {
        self.scattered.as_ref()?.get(self.entity.extension().scatter.iter().position(|species| species.model == model)?)
    }

    pub(crate) fn picture(&self, name: &str) -> Option<&Arc<Texture>> {
        self.pictures.as_ref()?.get(name)
    }

    /// The distance along a ray in the scene frame to this actor's triangles.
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub entity: uuid::Uuid,
    pub distance: f64,
}

impl Scene {
    pub(crate) fn new(level: &Level, assets: &AssetLibrary) -> Self {
        let mut scene = Self { instances: Vec::new() };
        scene.update(level, assets);
        scene
    }

    /// Catches up with an edit. Actors before and after the changed ones are kept.
    pub(crate) fn update(&mut self, level: &Level, assets: &AssetLibrary) {
        let (entities, mut stored) = (Vec::from_iter(level.entities()), level.poses());
        let mut poses = |entity: &Entity| level.drawn_pose(entity, stored(entity));
        let same = |(instance, entity): &(&SceneInstance, &&Arc<Entity>)| Arc::ptr_eq(&instance.entity, entity);
        let head = self.instances.iter().zip(&entities).take_while(same).count();
        let tail = self.instances[head..].iter().rev().zip(entities[head..].iter().rev()).take_while(same).count();
        let changed = entities[head..entities.len() - tail]
            .iter()
            .map(|&entity| SceneInstance::new(entity.clone(), poses(entity), assets));
        self.instances.splice(head..self.instances.len() - tail, changed);
        for instance in self.instances.iter_mut().filter(|instance| instance.carried) {
            let pose = poses(&instance.entity);
            if pose != instance.pose {
                *instance = SceneInstance::new(instance.entity.clone(), pose, assets);
            }
        }
    }

    pub(crate) fn shown(&self, filter: Filter) -> impl Iterator<Item = &SceneInstance> {
        self.instances.iter().filter(move |instance| filter.shows(instance.entity.role))
    }

    /// The nearest shown surface along a ray, be it a mesh or a terrain.
    pub(crate) fn ray(&self, level: &Level, filter: Filter, ray: Ray) -> Option<Hit> {
        // The box first: it is at hand, and the role is in memory of its own.
        let crossed =
            self.instances.iter().filter(|instance| instance.body.as_ref().is_some_and(|body| body.bounds.meets(ray)));
        let meshes = crossed
            .filter(|instance| filter.shows(instance.entity.role))
            .filter_map(|instance| Some(Hit { entity: instance.entity.id, distance: instance.ray(ray)? }));
        let ground = level
            .ray_on_ground(ray)
            .filter(|_| filter.terrain)
            .map(|hit| Hit { entity: hit.terrain, distance: hit.distance });
        meshes.chain(ground).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The box around the wanted actors. Icons count only when nothing solid is wanted.
    pub(crate) fn bounds(&self, level: &Level, wanted: impl Fn(&Entity) -> bool) -> Option<Bounds> {
        let instances =
            || self.instances.iter().filter(|instance| instance.entity.role != Role::World && wanted(&instance.entity));
        let solid = |instance: &SceneInstance| {
            instance.body.as_ref().map(|body| body.bounds).or_else(|| level.terrain_bounds(instance.entity.id))
        };
        let icons = || {
            instances().map(|instance| Bounds::around(instance.pose.position, DVec3::splat(2.0))).reduce(Bounds::union)
        };
        instances().filter_map(solid).reduce(Bounds::union).or_else(icons)
    }

    /// What the camera frames when nothing is selected.
    pub(crate) fn overview(&self, level: &Level, filter: Filter) -> Bounds {
        let all = self.bounds(level, |entity| filter.shows(entity.role));
        // A floor is often far wider than what stands on it.
        let is_floor = |entity: &Entity| entity.solid.as_ref().is_some_and(|solid| solid.shape == Shape::Floor);
        let standing = self
            .shown(filter)
            .filter(|instance| !is_floor(&instance.entity))
            .filter_map(|instance| Some(instance.body.as_ref()?.bounds));
        let furniture = standing.reduce(Bounds::union).filter(|_| level.terrains().is_empty() || !filter.terrain);
        furniture.or(all).unwrap_or(Bounds::around(DVec3::Y, DVec3::splat(2.0)))
    }
}
