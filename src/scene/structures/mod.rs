//! What a terrain's features build on it: the bridges of roads, and rows.
//!
//! They are instances of the terrain's entity, and are made again only where their feature or its ground has changed.

mod bridge;
mod placed;
mod row;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use uuid::Uuid;

use super::instance::SceneInstance;
use crate::grid::SampleRect;
use crate::space::Bounds;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams};
use placed::Placed;

/// A part of a bridge or a row that is made at once.
#[derive(Clone)]
struct Stretch {
    /// The samples that it stands on.
    rect: SampleRect,
    /// Whether it was made on the true ground, and not on a world's coarse stand-in.
    is_exact: bool,
    bounds: Option<Bounds>,
    instances: Arc<[SceneInstance]>,
}

/// One feature's.
#[derive(Clone)]
struct Built {
    feature: Feature,
    bounds: Option<Bounds>,
    stretches: Arc<[Stretch]>,
}

/// One terrain's.
#[derive(Clone)]
struct Site {
    /// What they were made from.
    owner: SceneInstance,
    terrain: Terrain,
    all: Vec<Built>,
}

#[derive(Clone, Default)]
pub(super) struct Structures(BTreeMap<Uuid, Arc<Site>>);

impl Structures {
    /// Catches up with the terrains, each of which comes with its entity's instance. Returns whether anything differs.
    pub(super) fn update<'a>(&mut self, terrains: impl Iterator<Item = (&'a SceneInstance, &'a Terrain)>) -> bool {
        let old = std::mem::take(&mut self.0);
        let mut differs = false;
        for (owner, terrain) in terrains {
            let id = owner.entity.id;
            let site = match old.get(&id) {
                Some(site) if site.is_of(owner, terrain) => site.clone(),
                old => Arc::new(Site::new(owner, terrain, old.map(Arc::as_ref), &mut differs)),
            };
            self.0.insert(id, site);
        }
        differs || old.iter().any(|(id, site)| !self.0.contains_key(id) && !site.all.is_empty())
    }

    /// Those whose box `meets` accepts.
    pub(super) fn meeting(&self, meets: impl Fn(Bounds) -> bool) -> Vec<&SceneInstance> {
        let built = self.0.values().flat_map(|site| &site.all).filter(|it| it.bounds.is_some_and(&meets));
        let stretches = built.flat_map(|it| &*it.stretches).filter(|it| it.bounds.is_some_and(&meets));
        stretches.flat_map(|it| &*it.instances).filter(|it| meets(it.bounds())).collect()
    }
}

impl Site {
    fn is_of(&self, owner: &SceneInstance, terrain: &Terrain) -> bool {
        let resident = |it: &Terrain| it.resident.as_ref().map(Arc::as_ptr);
        Arc::ptr_eq(&self.owner.entity, &owner.entity)
            && self.owner.pose == owner.pose
            && (self.all.is_empty()
                || self.terrain.is_clone_of(terrain) && resident(&self.terrain) == resident(terrain))
    }

    /// What `old` has is kept wherever it is still right.
    fn new(owner: &SceneInstance, terrain: &Terrain, old: Option<&Self>, differs: &mut bool) -> Self {
        let builds = |it: &&Feature| {
            it.has_bridge() || it.enabled && it.kind == FeatureKind::Row && !it.centreline.line.is_empty()
        };
        let features = Vec::from_iter(owner.entity.extension().features.iter().filter(builds));
        *differs |= old.map_or(0, |old| old.all.len()) != features.len();
        let looks_alike = |old: &&Self| {
            let [was, is] = [&old.owner, owner].map(|it| it.entity.extension());
            old.owner.pose == owner.pose && was.scatter == is.scatter && was.palette == is.palette
        };
        let old = old.filter(|old| !features.is_empty() && !old.all.is_empty()).filter(looks_alike);
        let changes = old.map(|old| terrain.footing_changes_since(&old.terrain)).unwrap_or_default();
        let known = BTreeMap::from_iter(old.iter().flat_map(|old| &old.all).map(|it| (&it.feature.id, it)));
        let built = |feature: &Feature| {
            let is_right = |it: &Stretch| {
                it.is_exact == is_exact(terrain, it.rect) && !changes.iter().any(|change| change.meets(it.rect))
            };
            let old = known.get(&feature.id).filter(|old| old.feature == *feature);
            if let Some(&old) = old.filter(|old| old.stretches.iter().all(is_right)) {
                return old.clone();
            }
            *differs = true;
            let kept = |index: usize| old.and_then(|old| old.stretches.get(index)).filter(|it| is_right(it)).cloned();
            let stretches = stretches_of(owner, terrain, feature, kept);
            let bounds = stretches.iter().filter_map(|it| it.bounds).reduce(Bounds::union);
            Built { feature: feature.clone(), bounds, stretches }
        };
        let all = Vec::from_iter(features.into_iter().map(built));
        // With nothing built it need not hold on to the ground.
        let terrain = if all.is_empty() { Terrain::flat(terrain.layout, terrain.limits, 0.0) } else { terrain.clone() };
        Self { owner: owner.clone(), terrain, all }
    }
}

fn is_exact(terrain: &Terrain, rect: SampleRect) -> bool {
    [rect.min, rect.max]
        .into_iter()
        .all(|corner| terrain.is_resident(terrain.layout.clamp(terrain.layout.position(corner))))
}

fn stretches_of(
    owner: &SceneInstance,
    terrain: &Terrain,
    feature: &Feature,
    kept: impl Fn(usize) -> Option<Stretch>,
) -> Arc<[Stretch]> {
    let stretch = |index: usize, [from_m, to_m]: [f64; 2], make: &dyn Fn() -> Vec<Placed>| {
        kept(index).unwrap_or_else(|| {
            let on = &feature.centreline;
            let around = Bounds::of(on.line[on.piece_at(from_m).0..=on.piece_at(to_m).0 + 1].iter().copied());
            let Bounds { min, max } = around.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::ZERO));
            let [min, max] = [min - feature.reach_m(), max + feature.reach_m()].map(|at| glam::dvec2(at.x, at.z));
            let rect = terrain.layout.samples_between(min, max).grown(2);
            let instance =
                |Placed { model, pose, stand_in }| SceneInstance::built_on(owner, &feature.id, model, pose, stand_in);
            let instances: Arc<[_]> = make().into_iter().map(instance).collect();
            let bounds = instances.iter().map(SceneInstance::bounds).reduce(Bounds::union);
            Stretch { rect, is_exact: is_exact(terrain, rect), bounds, instances }
        })
    };
    if let FeatureParams::Row(params) = &feature.params {
        let row = row::Plan::new(owner, terrain, feature, params);
        let groups = row.sections.chunks(row::SECTIONS_AT_ONCE).enumerate();
        return groups
            .map(|(index, all)| stretch(index, [all[0].from_m, all[all.len() - 1].to_m], &|| row.build(all)))
            .collect();
    }
    let colour =
        feature.params.class().and_then(|class| Some(owner.materials().get(usize::from(class))?.known_colour()));
    let spans = feature.centreline.open_stretches().enumerate();
    let along = |span: [usize; 2]| span.map(|vertex| feature.centreline.travelled[vertex]);
    spans
        .map(|(index, span)| {
            stretch(index, along(span), &|| vec![bridge::build(terrain, feature, along(span), colour)])
        })
        .collect()
}
