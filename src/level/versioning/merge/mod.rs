//! The three-way merge of a level: by sample, by id, and by field.

mod areas;
mod entries;
mod fields;
mod ground;
mod groups;
mod scatter;

use crate::terrain::network::Refit;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;
use serde_json::json;
use uuid::Uuid;

use super::amend::Amendment;
use crate::grid::Layout;
use crate::level::{Entity, Fault, Json, Level};
use crate::space::Pose;
use crate::terrain::Terrain;

/// The indexes of the three versions in every array that holds them.
const BASE: usize = 0;
const OURS: usize = 1;
const THEIRS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Ours,
    Theirs,
    /// Both changes of height, or both features. Anything else stays ours.
    Add,
    /// Neither change, for the base of a criss-cross merge.
    Base,
}

impl Choice {
    /// Picks one of the base, ours and theirs.
    fn pick<T>(self, [base, ours, theirs]: [T; 3]) -> T {
        match self {
            Self::Base => base,
            Self::Ours | Self::Add => ours,
            Self::Theirs => theirs,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    /// It identifies the conflict, and is the same in every merge of the same three levels.
    pub key: String,
    pub place: String,
    pub cause: String,
    pub entity: Option<Uuid>,
    /// The corners of the ground that it concerns, if the entity is a terrain.
    pub outline: Option<[DVec2; 2]>,
    pub can_add: bool,
}

impl Conflict {
    /// Describes the conflict, and how it was settled, for the command line.
    pub(crate) fn line(&self, file: &str, resolve: Option<Choice>) -> String {
        let outcome = match resolve {
            None => "conflict",
            Some(Choice::Theirs) => "took theirs",
            Some(Choice::Add) if self.can_add => "took both",
            Some(_) => "kept ours",
        };
        format!("{outcome}: {file}: {}: {}", self.place, self.cause)
    }
}

pub(crate) struct Merged {
    /// A conflict that was not decided has ours.
    pub level: Level,
    pub conflicts: Vec<Conflict>,
    pub notes: Vec<String>,
}

/// Takes down each conflict, and says how it was decided.
struct ConflictLog<'a> {
    choose: &'a dyn Fn(&Conflict) -> Choice,
    conflicts: Vec<Conflict>,
    entity: Option<Uuid>,
}

impl ConflictLog<'_> {
    fn decide(&mut self, place: &str, cause: String, outline: Option<[DVec2; 2]>, can_add: bool) -> Choice {
        let key = format!("{} {place}", self.entity.unwrap_or_default());
        let entity = self.entity;
        let conflict = Conflict { key, place: place.to_owned(), cause, entity, outline, can_add };
        let choice = (self.choose)(&conflict);
        self.conflicts.push(conflict);
        if choice == Choice::Add && !can_add { Choice::Ours } else { choice }
    }
}

/// The side whose ground is taken whole, where a terrain has been cropped, resized or resampled. That goes with any
/// other change but one to the ground.
fn regridded_side(versions: [Option<(&Arc<Entity>, &Terrain)>; 3]) -> Result<Option<usize>, Fault> {
    let [base, Some(ours), Some(theirs)] = versions else { return Ok(None) };
    let has_grid_of = |a: (_, &Terrain), b: (_, &Terrain)| a.1.layout.same_grid(&b.1.layout);
    if has_grid_of(ours, theirs) && base.is_none_or(|base| has_grid_of(base, ours)) {
        return Ok(None);
    }
    let has_ground_of = |a: (&Arc<Entity>, &Terrain), b: (&Arc<Entity>, &Terrain)| {
        a.1.layout.same_grid(&b.1.layout)
            && a.1.areas_added_or_removed_since(b.1).is_empty()
            && a.0.stack_hash() == b.0.stack_hash()
            && a.1.leaves() == b.1.leaves()
    };
    if has_ground_of(ours, theirs) || base.is_some_and(|base| has_ground_of(base, theirs)) {
        return Ok(Some(OURS));
    } else if base.is_some_and(|base| has_ground_of(base, ours)) {
        return Ok(Some(THEIRS));
    }
    let size = |(_, terrain): (_, &Terrain)| {
        let Layout { size_m, spacing_m, .. } = terrain.layout;
        format!("{} m x {} m at a spacing of {spacing_m} m", size_m.x, size_m.y)
    };
    let began = base.map(|base| format!("{} in the base, ", size(base))).unwrap_or_default();
    let cause = format!(
        "has different layouts, and both sides changed its ground, so its samples cannot be merged: {began}{} in ours, and {} in theirs",
        size(ours),
        size(theirs)
    );
    Err(Fault::at(&ours.0.name, cause))
}

/// An entity without what its placer gave it, which is no change that anyone made.
fn standing_as(level: &Level, entity: &Entity, other: &Entity) -> Result<Json, Fault> {
    let Some((own, its)) = entity.placement().zip(other.placement()).filter(|_| level.standing(entity).is_some())
    else {
        return Ok(entity.json().clone());
    };
    let pose = entity.transform.pose;
    let model = other.transform.pose;
    let rotation = if own.rotation.is_some() && its.rotation.is_some() { model.rotation } else { pose.rotation };
    Ok(entity.carried_to(Pose { position: pose.position.with_y(model.position.y), rotation })?.json().clone())
}

/// Two values that the engine takes one by one may be refused together, as a near plane beyond the far one is.
fn without_new_refusal(merged: Entity, versions: [Option<&Arc<Entity>>; 3]) -> Result<Entity, Fault> {
    let was_refused = versions[OURS..].iter().flatten().any(|side| !side.engine_refusals().is_empty());
    match merged.engine_refusals().into_iter().next() {
        Some(fault) if !was_refused => Err(fault),
        _ => Ok(merged),
    }
}

struct Merging<'a> {
    /// The base, ours and theirs.
    levels: [&'a Level; 3],
    log: ConflictLog<'a>,
    amendment: Amendment,
    /// The entities that took fields from both sides.
    mixed: BTreeSet<Uuid>,
}

impl Merging<'_> {
    fn entity(&mut self, id: Uuid) -> Result<(), Fault> {
        let versions @ [base, ours, theirs] = self.levels.map(|level| level.entity(id));
        let terrains = self.levels.map(|level| level.terrains.get(&id));
        let same = |a: Option<&Arc<Entity>>, b: Option<&Arc<Entity>>| match (a, b) {
            (Some(a), Some(b)) => Arc::ptr_eq(a, b) || a.json().means(b.json()),
            _ => a.is_none() && b.is_none(),
        };
        let Some(model) =
            ours.or(theirs).filter(|_| terrains[THEIRS].or(terrains[OURS]).is_some() || !same(base, theirs))
        else {
            return Ok(());
        };
        let regridded = regridded_side([BASE, OURS, THEIRS].map(|side| versions[side].zip(terrains[side])))?;
        self.log.entity = Some(id);
        let place = format!("{:?}", model.name);
        let plain = |side: usize| versions[side].map(|it| standing_as(self.levels[side], it, model)).transpose();
        let merged = match (base, ours, theirs) {
            (Some(old), Some(_), None) | (Some(old), None, Some(_)) => {
                let kept = if ours.is_some() { OURS } else { THEIRS };
                let is_resculpted = |(new, old): (&Terrain, &Terrain)| new.leaves() != old.leaves();
                let is_edited = !model.json().respells(&standing_as(self.levels[BASE], old, model)?)
                    || terrains[kept].zip(terrains[BASE]).is_some_and(is_resculpted);
                let cause = if ours.is_some() {
                    "ours changed it, and theirs deleted it"
                } else {
                    "ours deleted it, and theirs changed it"
                };
                let choice = is_edited.then(|| self.log.decide(&place, cause.into(), None, false));
                if choice == Some(Choice::Base) {
                    self.amendment.put.push((Entity::clone(old), terrains[BASE].cloned()));
                    return Ok(());
                }
                choice.and_then(|choice| choice.pick(versions)).map(|it| Entity::clone(it))
            }
            (_, Some(own), Some(_)) if !same(base, ours) && !same(base, theirs) => {
                let sides = [plain(BASE)?, plain(OURS)?, plain(THEIRS)?];
                let json = fields::merge(&place, "", sides.each_ref().map(Option::as_ref), &mut self.log);
                self.mixed.insert(id);
                let entity = Entity::read(json.unwrap_or(Json::Null)).and_then(|it| without_new_refusal(it, versions));
                Some(entity.unwrap_or_else(|fault| {
                    let choice =
                        self.log.decide(&place, format!("the two changes do not go together ({fault})"), None, false);
                    Entity::clone(choice.pick(versions).unwrap_or(own))
                }))
            }
            _ => if same(base, theirs) { ours } else { theirs }.map(|it| Entity::clone(it)),
        };
        match (merged, terrains) {
            (None, _) => self.amendment.removed.push(id),
            (Some(entity), [old, Some(own), Some(other)]) if entity.component("Terrain").is_some() => {
                let (entity, terrain) = match regridded {
                    Some(side) => {
                        let terrain = entity.fitted(terrains[side], 0.0)?;
                        (entity, terrain)
                    }
                    None => {
                        let (entity, [own, other]) = areas::keep_changed(entity, old, [own, other], &mut self.log)?;
                        let (entity, [own, other]) =
                            entries::keep_painted(entity, [ours, theirs], old, [own, other], &mut self.log)?;
                        let terrain = ground::merge(&entity, old, &own, &other, &mut self.log)?;
                        (entity, terrain)
                    }
                };
                self.amendment.put.push((with_species(entity, &terrain, [ours, theirs])?, Some(terrain)));
            }
            (Some(entity), [_, own, other]) => {
                let terrain = own.or(other).filter(|_| entity.component("Terrain").is_some()).cloned();
                self.amendment.put.push((entity, terrain));
            }
        }
        Ok(())
    }
}

/// Lists again each scattered model that has instances. One side may have dropped it from the list, with its last
/// instance, while the other planted more.
fn with_species(entity: Entity, terrain: &Terrain, sides: [Option<&Arc<Entity>>; 2]) -> Result<Entity, Fault> {
    let mut species = entity.extension().scatter.clone();
    for known in sides.into_iter().flatten().flat_map(|side| &side.extension().scatter) {
        if species.iter().all(|it| it.model != known.model) && terrain.needs_species(&known.model) {
            species.push(known.clone());
        }
    }
    if species == entity.extension().scatter {
        return Ok(entity);
    }
    entity.with_extension(|extension| {
        extension.replace("scatter", json!(species));
        Ok(())
    })
}

/// Moves each entity whose parent the other side deleted to the top level, where it keeps its pose.
fn rescue_orphans(Merging { levels, amendment, .. }: &mut Merging<'_>, notes: &mut Vec<String>) -> Result<(), Fault> {
    let put: BTreeSet<_> = amendment.put.iter().map(|it| it.0.id).collect();
    let removed: BTreeSet<_> = amendment.removed.iter().copied().collect();
    let is_gone = |id: Uuid| !put.contains(&id) && (levels[OURS].entity(id).is_none() || removed.contains(&id));
    let is_orphan = |entity: &Entity| entity.parent.is_some_and(is_gone);
    let untouched =
        levels[OURS].entities().filter(|it| !put.contains(&it.id) && !removed.contains(&it.id) && is_orphan(it));
    amendment.put.extend(untouched.map(|entity| (Entity::clone(entity), None)));
    for (entity, _) in amendment.put.iter_mut().filter(|(entity, _)| is_orphan(entity)) {
        let home = levels[OURS..].iter().find(|level| entity.parent.is_some_and(|id| level.entity(id).is_some()));
        *entity = entity
            .with(json!({"parent_uuid": null}))?
            .carried_to(home.map_or(entity.transform.pose, |level| level.pose(entity)))?;
        notes.push(format!("{:?} is now at the top level, since one side deleted its parent", entity.name));
    }
    let camera = amendment.header.as_mut().and_then(|header| header.get_mut("world_settings"));
    if let Some(it) = camera.filter(|it| crate::level::read_uuid(&it["startup_camera"], "").is_ok_and(is_gone)) {
        it.remove("startup_camera");
    }
    Ok(())
}

/// Merges three versions of a catalog. A model's id follows from its contents, so where two entries disagree either
/// will do.
pub(crate) fn merge_catalogs(sides: [Option<&Json>; 3]) -> Option<Json> {
    fields::merge("", "", sides, &mut ConflictLog { choose: &|_| Choice::Ours, conflicts: Vec::new(), entity: None })
}

/// The result is ours with their changes, so it shares with ours all that they left alone.
pub(crate) fn merge(
    base: &Level,
    ours: &Level,
    theirs: &Level,
    choose: &dyn Fn(&Conflict) -> Choice,
) -> Result<Merged, Fault> {
    let base = &groups::as_in_ours(&base.aligned_with(ours)?, ours, &[ours])?;
    let theirs = &groups::as_in_ours(&theirs.aligned_with(ours)?, ours, &[base, ours])?;
    let log = ConflictLog { choose, conflicts: Vec::new(), entity: None };
    let mut merging =
        Merging { levels: [base, ours, theirs], log, amendment: Amendment::default(), mixed: BTreeSet::new() };
    merging.amendment.header =
        fields::merge("the level", "", merging.levels.map(|level| Some(level.header())), &mut merging.log);
    for entity in ours.entities().chain(theirs.entities().filter(|entity| ours.entity(entity.id).is_none())) {
        merging.entity(entity.id)?;
    }
    let mut level = ours.clone();
    let mut notes = Vec::new();
    rescue_orphans(&mut merging, &mut notes)?;
    let taken: BTreeSet<_> = merging.amendment.put.iter().map(|(entity, _)| entity.id).collect();
    level.amend(merging.amendment).map_err(|fault| fault.inside("the two sides do not go together"))?;

    groups::follow_groups(&mut level, ours)?;
    for (id, terrain) in level.terrains.iter_mut().filter(|(_, terrain)| !terrain.is_derived()) {
        theirs.terrains.get(id).into_iter().for_each(|other| terrain.take_wear_from(other));
    }
    level.derive();
    // Each side's fits know only that side's roads and land.
    for side in [ours, theirs] {
        if level.fit_paths(side.terrains(), Refit::All)? {
            level.derive();
        }
    }
    let on_new_ground = &(&level.followers_on_changes(ours) - &taken) | &(&level.followers_on_changes(theirs) & &taken);
    level.settle(&on_new_ground | &merging.mixed)?;
    Ok(Merged { level, conflicts: merging.log.conflicts, notes })
}
