//! A level, resolved: its ground, and each entity in its place with its mesh. Drawing, picking, Play and export
//! all read a [`Scene`], and nothing here writes to the level.

mod filter;
mod index;
mod instance;
mod structures;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use glam::DVec3;
use uuid::Uuid;

pub(crate) use filter::{Filter, Hidden};
pub(crate) use instance::{Body, SceneInstance};

use crate::level::components::Shape;
use crate::level::{Entity, Level, Role};
use crate::space::{Bounds, Ray};
use crate::storage::library::{AssetLibrary, locked};
use index::SpatialIndex;
use structures::Structures;

/// The kinds of instance that can be listed without a look at the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tag {
    Light,
    Decal,
    Jointed,
    PlayerStart,
    /// It has no mesh, so an icon may stand for it.
    Meshless,
}

fn tags_of(instance: &SceneInstance) -> impl Iterator<Item = Tag> + use<> {
    let entity = &instance.entity;
    let tags = [
        (Tag::Light, entity.light.is_some()),
        (Tag::Decal, entity.decal().is_some()),
        (Tag::Jointed, entity.joint.is_some()),
        (Tag::PlayerStart, entity.component("PlayerStart").is_some()),
        (Tag::Meshless, instance.body.is_none() && !entity.is_group()),
    ];
    tags.into_iter().filter_map(|(tag, applies)| applies.then_some(tag))
}

/// The instances of a level's entities, each under its entity's rank in the file.
#[derive(Clone, Default)]
struct Instances {
    by_rank: BTreeMap<u64, SceneInstance>,
    by_tag: BTreeSet<(Tag, u64)>,
    by_place: SpatialIndex,
}

impl Instances {
    fn insert(&mut self, rank: u64, instance: SceneInstance) {
        self.by_tag.extend(tags_of(&instance).map(|tag| (tag, rank)));
        self.by_place.insert(rank, instance.bounds());
        self.by_rank.insert(rank, instance);
    }

    fn remove(&mut self, rank: u64) {
        let Some(instance) = self.by_rank.remove(&rank) else { return };
        for tag in tags_of(&instance) {
            self.by_tag.remove(&(tag, rank));
        }
        self.by_place.remove(rank, instance.bounds());
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub entity: Uuid,
    pub distance: f64,
}

/// A clone is cheap. But an update copies every instance if a clone is still held, so keep none across edits.
#[derive(Clone)]
pub(crate) struct Scene {
    level: Level,
    instances: Arc<Instances>,
    structures: Structures,
    /// Instances that are in no level, such as the player's figure.
    extras: Arc<[SceneInstance]>,
    /// What a view leaves out. The level still has it.
    hidden: Option<Arc<Hidden>>,
    revision: u64,
}

fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

/// These entities, and those that joints make follow them.
fn with_carried(level: &Level, mut waiting: Vec<Uuid>) -> BTreeSet<Uuid> {
    let mut found = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if found.insert(id) {
            waiting.extend(level.children_of(Some(id)).filter(|child| child.joint.is_some()).map(|child| child.id));
        }
    }
    found
}

impl Scene {
    pub(crate) fn new(level: &Level, assets: &AssetLibrary) -> Self {
        let mut scene = Self {
            level: level.clone(),
            instances: Arc::default(),
            structures: Structures::default(),
            extras: Arc::default(),
            hidden: None,
            revision: next_revision(),
        };
        scene.resolve(level.entities(), assets);
        scene.build_structures();
        scene
    }

    /// Catches up with another version of the level. It costs by the entities that differ.
    pub(crate) fn update(&mut self, level: &Level, assets: &AssetLibrary) {
        let old = std::mem::replace(&mut self.level, level.clone());
        if old.shares_entities_with(level) {
            return self.build_structures();
        }
        let changed = with_carried(level, level.changed_entities(&old));
        for rank in changed.iter().filter_map(|&id| old.rank_of(id)) {
            Arc::make_mut(&mut self.instances).remove(rank);
        }
        self.resolve(changed.iter().filter_map(|&id| level.entity(id)), assets);
        self.revision = next_revision();
        self.build_structures();
    }

    fn build_structures(&mut self) {
        let Self { level, instances, structures, .. } = self;
        let terrains = level.terrains().iter();
        if structures
            .update(terrains.filter_map(|(&id, terrain)| Some((instances.by_rank.get(&level.rank_of(id)?)?, terrain))))
        {
            self.revision = next_revision();
        }
    }

    fn resolve<'a>(&mut self, entities: impl Iterator<Item = &'a Arc<Entity>>, assets: &AssetLibrary) {
        let instances = Arc::make_mut(&mut self.instances);
        let mut stored_pose = self.level.poses();
        for entity in entities {
            let pose = self.level.drawn_pose(entity, stored_pose(entity));
            if let Some(rank) = self.level.rank_of(entity.id) {
                instances.insert(rank, SceneInstance::new(entity.clone(), pose, assets));
            }
        }
    }

    /// This scene with some more instances in it.
    pub(crate) fn with_extras(&self, extras: Vec<SceneInstance>) -> Self {
        Self { extras: extras.into(), revision: next_revision(), ..self.clone() }
    }

    /// This scene without some of its instances. They can still be asked for by id.
    pub(crate) fn without(&self, hidden: &Arc<Hidden>) -> Self {
        Self { hidden: Some(hidden.clone()), revision: self.revision ^ hidden.digest() << 32, ..self.clone() }
    }

    fn is_listed(&self, instance: &SceneInstance) -> bool {
        self.hidden.as_ref().is_none_or(|hidden| !hidden.has(&self.level, &instance.entity))
    }

    /// The same instances over the ground of a level that has the same entities, such as the stored one.
    pub(crate) fn on_level(&self, level: &Level) -> Self {
        let mut scene = Self { level: level.clone(), ..self.clone() };
        scene.build_structures();
        scene
    }

    /// The level that it shows, for its ground and its sky.
    pub(crate) fn level(&self) -> &Level {
        &self.level
    }

    /// Two scenes of one revision have the same instances and world settings. Their samples may differ.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// All of them, in the file's order, and then the bridges and the rows.
    pub(crate) fn instances(&self) -> impl Iterator<Item = &SceneInstance> {
        self.instances
            .by_rank
            .values()
            .filter(|it| self.is_listed(it))
            .chain(self.structures.meeting(|_| true))
            .chain(&*self.extras)
    }

    pub(crate) fn instance(&self, id: Uuid) -> Option<&SceneInstance> {
        self.instances.by_rank.get(&self.level.rank_of(id)?)
    }

    /// An entity's instance, and those of what its joints carry, or of all that is in it if it is a group.
    pub(crate) fn carried_by(&self, id: Uuid) -> impl Iterator<Item = &SceneInstance> {
        let members = self.level.entity(id).filter(|it| it.is_group()).map(|_| self.level.with_descendants([id]));
        let ids = members.map_or(vec![id], |members| members.iter().map(|it| it.id).collect());
        with_carried(&self.level, ids).into_iter().filter_map(|id| self.instance(id))
    }

    pub(crate) fn shown(&self, filter: Filter) -> impl Iterator<Item = &SceneInstance> {
        self.instances().filter(move |instance| filter.shows(instance.entity.role))
    }

    /// In the file's order.
    pub(crate) fn tagged(&self, tag: Tag) -> impl Iterator<Item = &SceneInstance> {
        let ranks = self.instances.by_tag.range((tag, 0)..=(tag, u64::MAX));
        let extras = self.extras.iter().filter(move |extra| tags_of(extra).any(|other| other == tag));
        ranks.map(|(_, rank)| &self.instances.by_rank[rank]).filter(|it| self.is_listed(it)).chain(extras)
    }

    /// The instances whose box `meets` accepts, in the file's order. It must accept any box around one that it
    /// accepts, as a test against a ray, a frustum or another box does.
    pub(crate) fn meeting(&self, meets: impl Fn(Bounds) -> bool) -> impl Iterator<Item = &SceneInstance> {
        let mut ranks = Vec::new();
        self.instances.by_place.find(&meets, &mut ranks);
        ranks.sort_unstable();
        let structures = self.structures.meeting(&meets);
        let extras = self.extras.iter().filter(move |extra| meets(extra.bounds()));
        ranks
            .into_iter()
            .map(|rank| &self.instances.by_rank[&rank])
            .filter(|it| self.is_listed(it))
            .chain(structures)
            .chain(extras)
    }

    /// The shown instances whose box a ray crosses.
    pub(crate) fn along(&self, ray: Ray, filter: Filter) -> impl Iterator<Item = &SceneInstance> {
        self.meeting(move |bounds| bounds.meets(ray)).filter(move |instance| filter.shows(instance.entity.role))
    }

    /// The nearest shown surface along a ray, be it a mesh or a terrain.
    pub(crate) fn ray(&self, ray: Ray, filter: Filter) -> Option<Hit> {
        let meshes = self
            .along(ray, filter)
            .filter_map(|instance| Some(Hit { entity: instance.entity.id, distance: instance.ray(ray)? }));
        let ground = if filter.terrain { self.level.ray_on_ground(ray) } else { None };
        let ground = ground.map(|hit| Hit { entity: hit.terrain, distance: hit.distance });
        meshes.chain(ground).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The box around some entities. Icons count only when none of them is solid.
    pub(crate) fn bounds_of(&self, ids: impl IntoIterator<Item = Uuid>) -> Option<Bounds> {
        let instances = ids.into_iter().filter_map(|id| self.instance(id));
        let mut solids = Vec::new();
        let mut icons = Vec::new();
        for instance in instances.filter(|instance| instance.entity.role != Role::World) {
            let body = instance.body.as_ref().map(|body| body.bounds);
            match body.or_else(|| self.level.terrain_bounds(instance.entity.id)) {
                Some(bounds) => solids.push(bounds),
                None => icons.push(Bounds::around(instance.pose.position, DVec3::splat(2.0))),
            }
        }
        let counted = if solids.is_empty() { icons } else { solids };
        counted.into_iter().reduce(Bounds::union)
    }

    /// The box around some entities and all that is grouped under them.
    pub(crate) fn bounds_under(&self, ids: impl IntoIterator<Item = Uuid>) -> Option<Bounds> {
        self.bounds_of(self.level.with_descendants(ids).iter().map(|entity| entity.id))
    }

    /// What the camera frames when nothing is selected.
    pub(crate) fn overview(&self, filter: Filter) -> Bounds {
        let shows_ground = filter.terrain && !self.level.terrains().is_empty();
        // A floor is often far wider than what stands on it.
        let is_floor = |entity: &Entity| entity.solid.as_ref().is_some_and(|solid| solid.shape == Shape::Floor);
        let standing = self.shown(filter).filter(|instance| !shows_ground && !is_floor(&instance.entity));
        standing
            .filter_map(|instance| Some(instance.body.as_ref()?.bounds))
            .reduce(Bounds::union)
            .or_else(|| self.bounds_of(self.shown(filter).map(|instance| instance.entity.id)))
            .unwrap_or(Bounds::around(DVec3::Y, DVec3::splat(2.0)))
    }
}

/// Keeps the last scene that was asked for, so that the next costs only by what has changed since.
#[derive(Default)]
pub(crate) struct SceneCache(Mutex<Option<Scene>>);

impl SceneCache {
    pub(crate) fn of(&self, level: &Level, assets: &AssetLibrary) -> Scene {
        let mut kept = locked(&self.0);
        // Taken out meanwhile, so that a panic leaves no half-updated scene behind.
        let mut scene = kept.take().unwrap_or_else(|| Scene::new(level, assets));
        scene.update(level, assets);
        kept.insert(scene).clone()
    }

    /// For when the same entities would now resolve differently, as after a missing model has arrived.
    pub(crate) fn clear(&self) {
        locked(&self.0).take();
    }
}
