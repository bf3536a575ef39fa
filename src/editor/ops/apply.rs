//! What each edit does to a level.

use super::{aligning, groups};
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};
use uuid::Uuid;

use super::arguments::{Several, point_of, unit_rotation, within};
use super::drop::drop_to_ground;
use super::edit::Edit;
use super::spawn::spawn;
use super::transaction::{self, EditError};
use super::{following, reshape};
use crate::jobs::Progress;
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Level};
use crate::scene::{Scene, SceneCache};
use crate::space::Pose;
use crate::storage::library::AssetLibrary;
use crate::storage::{clipboard, patch};

/// What an edit may use besides the level.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub assets: &'a AssetLibrary,
    pub scenes: &'a SceneCache,
    pub progress: &'a Progress,
    /// Whether a stack that is slow to derive is left for [`derive`].
    pub defers: bool,
}

/// What an edit that worked has to say.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// The entities that the user would now want selected.
    pub made: Vec<Uuid>,
    /// What was inferred about an imported file.
    pub notes: Vec<String>,
}

/// Makes an edit, and settles what stands on the ground. Returns its report and its warnings.
///
/// With `ids`, the entities that it adds get those UUIDs. After a failure the level may be half changed, so pass
/// a clone.
pub(crate) fn apply(
    level: &mut Level,
    edit: &Edit,
    ids: Option<&[Uuid]>,
    resources: Resources<'_>,
) -> Result<(Report, Vec<String>), EditError> {
    if edit.reads_ground() {
        derive(level, resources.assets)?;
    }
    let before = level.clone();
    transaction::run(level, |level| {
        let derives = |level: &mut Level| {
            level.locate_props();
            if !resources.defers || !level.is_slow_to_derive() {
                level.derive();
            }
        };
        let mut notes = Vec::new();
        let mut made = change(level, edit, resources, &mut notes)?;
        notes.extend(resources.assets.take_remarks());
        if let Some(ids) = ids {
            let added = level.added_since(&before);
            level.renumber(&added, ids).map_err(|fault| fault.inside("ids"))?;
            made = ids.to_vec();
        }
        derives(level);
        if let Edit::Patch { .. } = edit {
            // A patch says where every entity stands.
            level.take_unsettled();
        } else {
            if let Some(refit) = edit.refits()
                && level.fit_paths(before.terrains(), refit)?
            {
                derives(level);
            }
            following::follow(level, &before, resources.assets)?;
            // Following has measured the props that the edit put, which the biomes keep clear of.
            derives(level);
        }
        Ok(Report { made, notes })
    })
}

/// Derives what an edit has left for later, and settles what stands on that ground.
pub(crate) fn derive(level: &mut Level, assets: &AssetLibrary) -> Result<(), EditError> {
    if level.is_derived() {
        return Ok(());
    }
    let before = level.clone();
    let work = |level: &mut Level| {
        level.derive_and_fit()?;
        following::follow(level, &before, assets)
    };
    transaction::run(level, work).map(drop)
}

/// Returns the entities that it made.
fn change(
    level: &mut Level,
    edit: &Edit,
    resources: Resources<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Uuid>, Fault> {
    let Resources { assets, scenes, progress, .. } = resources;
    let found = |level: &Level, wanted: &String| level.find(wanted).cloned();
    match edit {
        Edit::Stroke(stroke) => stroke.apply(level, assets)?,
        Edit::Generate(generate) => generate.apply(level, progress)?,
        Edit::AddArea(area) => area.apply(level)?,
        Edit::RemoveArea(area) => area.remove(level)?,
        Edit::Split(split) => split.apply(level)?,
        Edit::Erode(erode) => erode.apply(level, progress)?,
        Edit::SetSun(sun) => sun.apply(level)?,
        Edit::EvenGrade(feature) => feature.even_grade(level, assets)?,
        Edit::AddFeature(feature) => feature.apply(level, assets)?,
        Edit::SetFeature(feature) => feature.apply(level, assets)?,
        Edit::BakeFeature(feature) => feature.bake(level, assets)?,
        Edit::DeleteFeature(feature) => feature.delete(level, assets)?,
        Edit::DuplicateFeature(feature) => feature.apply(level, assets)?,
        Edit::Route(route) => route.apply(level, assets)?,
        Edit::TraceRiver(river) => river.apply(level, assets)?,
        Edit::AddRecipe(recipe) => recipe.apply(level, assets)?,
        Edit::MergeSculpt { terrain } => {
            super::cut_through::everywhere(level, assets, level.find_terrain(terrain.as_deref())?.0)?;
        }
        Edit::SetClass(class) => class.apply(level, assets)?,
        Edit::AutoPaint(rules) => rules.apply(level, progress)?,
        Edit::SetWater(water) => water.apply(level)?,
        Edit::SetReference(reference) => reference.apply(level, assets)?,
        Edit::Scatter(scatter) => scatter.apply(level, assets, scenes)?,
        Edit::ConvertScatter(convert) => return convert.apply(level, assets),
        Edit::SetSpecies(species) => species.apply(level, assets)?,
        Edit::SetInstance(instance) => instance.apply(level, assets)?,
        Edit::DeleteInstance(instance) => instance.delete(level, assets)?,
        Edit::SetHaze(haze) => haze.apply(level)?,
        Edit::SetPlacement(placement) => placement.apply(level)?,
        Edit::SetDecal(decal) => decal.apply(level, assets)?,
        Edit::SetModel(model) => model.apply(level, assets)?,
        Edit::AddTerrain(terrain) => return Ok(vec![terrain.apply(level)?]),
        Edit::Import(import) => {
            let (id, remarks) = import.apply(level, assets, progress)?;
            *notes = remarks;
            return Ok(vec![id]);
        }
        Edit::ImportMask(mask) => mask.apply(level, progress)?,
        Edit::ImportSplat(splat) => splat.apply(level, progress)?,
        Edit::Patch { file } => {
            let patched = patch::apply(level, file)?;
            for entity in patched.changed_entities(level).into_iter().filter_map(|id| patched.entity(id)) {
                assets.check_model_of(entity)?;
            }
            *level = patched;
        }
        Edit::Resample { terrain, spacing } => reshape::resample(level, assets, terrain.as_deref(), *spacing)?,
        Edit::Resize { terrain, width, height_scale } => {
            reshape::resize(level, assets, terrain.as_deref(), *width, *height_scale)?
        }
        Edit::Crop { terrain, min, max } => reshape::crop(level, assets, terrain.as_deref(), *min, *max)?,
        Edit::Set { entity, component, fields } => {
            let entity = found(level, entity)?;
            if let Some(terrain) = level.terrains().get(&entity.id).filter(|_| component == "Terrain") {
                reshape::check_new_grid(&terrain.layout, fields)?;
            }
            level.set_fields(&entity, component, &Value::from(fields.clone()).into())?;
            if let Some(edited) = level.entity(entity.id).filter(|_| fields.contains_key("mesh")) {
                assets.check_model_of(edited)?;
            }
        }
        Edit::SetWorld { fields } => level.edit_world(&Value::from(fields.clone()).into())?,
        Edit::SetStartupCamera { entity } => {
            level.set_startup_camera(entity.as_ref().map(|entity| found(level, entity)).transpose()?.as_deref())?;
        }
        Edit::Rename { entity: None, name } => level.rename(name)?,
        Edit::Rename { entity: Some(entity), name } => level.put(level.find(entity)?.with(json!({"name": name}))?)?,
        Edit::Spawn(entity) => return Ok(vec![spawn(level, assets, entity)?]),
        Edit::Transform { entity, translation, rotation, scale } => {
            let mut fields = json!({"translation": translation, "rotation": rotation.map(unit_rotation).transpose()?, "scale": scale});
            if let Some(fields) = fields.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            level.set_fields(&*found(level, entity)?, "Transform", &fields.into())?;
        }
        Edit::Place { entity, position, rotation } => {
            let entity = found(level, entity)?;
            let now = level.pose(&entity);
            let rotation = rotation.map_or(Ok(now.rotation), unit_rotation)?;
            level.place(&entity, Pose { position: position.unwrap_or(now.position), rotation })?;
        }
        Edit::Drop { entity } => drop_to_ground(level, &scenes.of(level, assets), assets, &entity.find(level)?)?,
        Edit::Regroup { entity, parent } => {
            let parent = parent.as_ref().map(|parent| found(level, parent)).transpose()?;
            each(level, entity, |level, entity| level.regroup(entity, parent.as_ref()))?;
        }
        Edit::Group(group) => return Ok(vec![group.apply(level, &scenes.of(level, assets))?]),
        Edit::Ungroup { entity } => return groups::ungroup(level, entity),
        Edit::UpdatePrefab(prefab) => prefab.apply(level, assets)?,
        Edit::Align { entity, axis, to } => aligning::align(level, &scenes.of(level, assets), entity, *axis, *to)?,
        Edit::Distribute { entity, axis } => aligning::distribute(level, &scenes.of(level, assets), entity, *axis)?,
        Edit::Duplicate { entity, offset } => {
            return add_copies(level, level.copies(entity.find(level)?, false)?, *offset);
        }
        Edit::Delete { entity } => level.remove(entity.find(level)?)?,
        Edit::Paste { entities, models, at } => {
            for model in models {
                assets.adopt(model.clone());
            }
            let copies = assets.pasted(clipboard::read(entities)?)?;
            let target = at.map(|at| point_of(level, at, None)).transpose()?;
            let offset = target.zip(foot_of(&copies, assets)).map_or(DVec3::ZERO, |(target, foot)| target - foot);
            return add_copies(level, copies, offset);
        }
        Edit::AddJoint { entity, kind } => each(level, entity, |level, entity| level.add_joint(entity, *kind))?,
        Edit::RemoveJoint { entity } => each(level, entity, |level, entity| level.remove_joint(entity))?,
        Edit::Pose { entity, values } => {
            let entity = found(level, entity)?;
            let joint = entity.needs_joint()?;
            if values.len() != joint.freedoms.len() {
                return Err(Fault::at("values", format!("a {:?} joint takes {}", joint.kind, joint.freedoms.len())));
            }
            values.iter().try_for_each(|&value| within("values", value, -1e12..=1e12).map(drop))?;
            level.put(entity.posed(joint.pose(values))?)?;
        }
        Edit::SetRest { entity } => each_joint_under(level, entity, Entity::resting_as_posed)?,
        Edit::ReturnToRest { entity } => {
            each_joint_under(level, entity, |part| part.posed(part.needs_joint()?.pose(&[])))?
        }
        Edit::MirrorPose { entity, swap } => level.mirror_pose(&found(level, entity)?, *swap)?,
    }
    Ok(Vec::new())
}

fn each(
    level: &mut Level,
    wanted: &Several,
    mut edit: impl FnMut(&mut Level, &Arc<Entity>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    wanted
        .find(level)?
        .into_iter()
        .try_for_each(|id| level.entity(id).cloned().map_or(Ok(()), |entity| edit(level, &entity)))
}

fn each_joint_under(
    level: &mut Level,
    wanted: &Several,
    edit: impl Fn(&Entity) -> Result<Entity, Fault>,
) -> Result<(), Fault> {
    let joints: Vec<_> =
        level.with_descendants(wanted.find(level)?).into_iter().filter(|part| part.joint.is_some()).collect();
    if joints.is_empty() {
        return Err(Fault::at("entity", "has no Joint, and nor has anything under it"));
    }
    joints.iter().try_for_each(|part| level.put(edit(part)?))
}

/// Returns the new entities that move by themselves.
fn add_copies(level: &mut Level, copies: Vec<Loose>, offset: DVec3) -> Result<Vec<Uuid>, Fault> {
    if copies.is_empty() {
        return Err(Fault::new("there is nothing to copy; the world settings exist only once"));
    }
    let added: BTreeSet<_> = level.adopt(copies)?.into_iter().collect();
    let movers = level.movers(&added);
    for entity in &movers {
        let pose = level.pose(entity);
        level.place(entity, Pose { position: pose.position + offset, ..pose })?;
    }
    Ok(movers.iter().map(|entity| entity.id).collect())
}

/// The middle of the underside of some copied entities.
fn foot_of(copies: &[Loose], assets: &AssetLibrary) -> Option<DVec3> {
    let mut alone = Level::new("Copies").ok()?;
    let added = alone.adopt(copies.to_vec()).ok()?;
    let bounds = Scene::new(&alone, assets).bounds_of(added)?;
    Some(bounds.centre().with_y(bounds.min.y))
}
