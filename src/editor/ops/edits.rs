//! What each editing command does to a level.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};
use uuid::Uuid;

use super::command::{AddTerrain, Command, Several};
use super::spawn::{drop_to_ground, point_of, spawn, unit_rotation};
use super::strokes::check_size;
use super::{following, reshape, transfer};
use crate::editor::transaction::{self, Failure};
use crate::jobs::Progress;
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Level, TerrainPlan};
use crate::space::Pose;
use crate::storage::library::AssetLibrary;
use crate::storage::{clipboard, heightmap};
use crate::terrain::Terrain;

/// Returns the entities that it made, and its warnings. After a failure the level may be half changed, so pass a clone.
pub(crate) fn apply(
    level: &mut Level,
    assets: &AssetLibrary,
    command: &Command,
    progress: &Progress,
) -> Result<(Vec<Uuid>, Vec<String>), Failure> {
    let before = level.clone();
    transaction::run(level, |level| {
        let made = change(level, assets, command, progress)?;
        following::follow(level, &before, assets)?;
        Ok(made)
    })
}

fn change(
    level: &mut Level,
    assets: &AssetLibrary,
    command: &Command,
    progress: &Progress,
) -> Result<Vec<Uuid>, Fault> {
    let found = |level: &Level, wanted: &String| level.find(wanted).cloned();
    match command {
        Command::Stroke(stroke) => stroke.apply(level, assets)?,
        Command::Draw { terrain, brush, points } => {
            check_size(level, *terrain, brush, points)?;
            level.terrain_mut(*terrain).into_iter().for_each(|terrain| brush.draw(terrain, points))
        }
        Command::Generate(generate) => generate.apply(level, progress)?,
        Command::AddArea(area) => area.apply(level)?,
        Command::RemoveArea(area) => area.remove(level)?,
        Command::Split(split) => split.apply(level)?,
        Command::Erode(erode) => erode.apply(level, progress)?,
        Command::SetSun(sun) => sun.apply(level)?,
        Command::EvenGrade(feature) => feature.even_grade(level)?,
        Command::AddFeature(feature) => feature.apply(level)?,
        Command::SetFeature(feature) => feature.apply(level)?,
        Command::BakeFeature(feature) => feature.bake(level)?,
        Command::DeleteFeature(feature) => feature.delete(level)?,
        Command::MergeSculpt { terrain } => {
            let (id, _, ground) = level.find_terrain(terrain.as_deref())?;
            ground.check_readable(ground.layout.cells).map_err(Fault::new)?;
            level.terrain_mut(id).into_iter().for_each(Terrain::merge_sculpt);
        }
        Command::SetClass(class) => class.apply(level, assets)?,
        Command::AutoPaint(rules) => rules.apply(level, progress)?,
        Command::SetWater(water) => water.apply(level)?,
        Command::SetReference(reference) => reference.apply(level, assets)?,
        Command::Scatter(scatter) => scatter.apply(level, assets)?,
        Command::ConvertScatter(convert) => return convert.apply(level, assets),
        Command::SetPlacement(placement) => placement.apply(level)?,
        Command::SetDecal(decal) => decal.apply(level, assets)?,
        Command::AddTerrain(AddTerrain { name, size, spacing, chunk, height, at }) => {
            let plan = TerrainPlan { size_m: *size, spacing_m: *spacing, chunk_m: *chunk, height_m: *height };
            let name = name.clone().unwrap_or_else(|| level.fresh_name("Terrain"));
            return Ok(vec![level.add_terrain(&name, plan, *at)?]);
        }
        Command::Receive(imported, destination) => {
            return Ok(vec![transfer::receive(level, assets, &imported.heightfield, destination)?]);
        }
        Command::ImportMask { terrain, file, class, threshold } => {
            let mask =
                heightmap::import_mask(file, &Default::default()).map_err(|error| Fault::new(error.to_string()))?;
            transfer::paint_mask(level, terrain.as_deref(), &mask, *class, threshold.unwrap_or(0.5))?;
        }
        Command::PaintMask { terrain, mask, class, threshold } => {
            transfer::paint_mask(level, terrain.as_deref(), mask, *class, *threshold)?
        }
        Command::Resample { terrain, spacing } => reshape::resample(level, assets, terrain.as_deref(), *spacing)?,
        Command::Resize { terrain, width, height_scale } => {
            reshape::resize(level, assets, terrain.as_deref(), *width, *height_scale)?
        }
        Command::Crop { terrain, min, max } => reshape::crop(level, assets, terrain.as_deref(), *min, *max)?,
        Command::Set { entity, component, fields } => {
            let entity = found(level, entity)?;
            if let Some(terrain) = level.terrains().get(&entity.id).filter(|_| component == "Terrain") {
                reshape::check_new_grid(&terrain.layout, fields)?;
            }
            level.set_fields(&entity, component, &Value::from(fields.clone()).into())?;
            if let Some(edited) = level.entity(entity.id).filter(|_| fields.contains_key("mesh")) {
                assets.check_model_of(edited)?;
            }
        }
        Command::SetWorld { fields } => level.edit_world(&Value::from(fields.clone()).into())?,
        Command::SetStartupCamera { entity } => {
            level.set_startup_camera(entity.as_ref().map(|entity| found(level, entity)).transpose()?.as_deref())?;
        }
        Command::Rename { entity: None, name } => level.rename(name)?,
        Command::Rename { entity: Some(entity), name } => {
            level.put(level.find(entity)?.with(json!({"name": name}))?)?
        }
        Command::Spawn(command) => return Ok(vec![spawn(level, assets, command)?]),
        Command::Transform { entity, translation, rotation, scale } => {
            let mut fields = json!({"translation": translation, "rotation": rotation.map(unit_rotation).transpose()?, "scale": scale});
            fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            level.set_fields(&*found(level, entity)?, "Transform", &fields.into())?;
        }
        Command::Place { entity, position, rotation } => {
            let entity = found(level, entity)?;
            let now = level.pose(&entity);
            let rotation = rotation.map_or(Ok(now.rotation), unit_rotation)?;
            level.place(&entity, Pose { position: position.unwrap_or(now.position), rotation })?;
        }
        Command::Drop { entity } => drop_to_ground(level, assets, &entity.find(level)?)?,
        Command::Regroup { entity, parent } => {
            let parent = parent.as_ref().map(|parent| found(level, parent)).transpose()?;
            each(level, entity, |level, entity| level.regroup(entity, parent.as_ref()))?;
        }
        Command::Duplicate { entity, offset } => {
            return add_copies(level, level.copies(entity.find(level)?, false)?, *offset);
        }
        Command::Delete { entity } => level.remove(entity.find(level)?)?,
        Command::Paste { entities, models, at } => {
            models.iter().for_each(|model| assets.adopt(model.clone()));
            let copies = assets.pasted(clipboard::read(entities)?)?;
            let target = at.map(|at| point_of(level, at, None)).transpose()?;
            let offset = target.zip(foot_of(&copies, assets)).map_or(DVec3::ZERO, |(target, foot)| target - foot);
            return add_copies(level, copies, offset);
        }
        Command::AddJoint { entity, kind } => each(level, entity, |level, entity| level.add_joint(entity, *kind))?,
        Command::RemoveJoint { entity } => each(level, entity, |level, entity| level.remove_joint(entity))?,
        Command::Pose { entity, values } => {
            let entity = found(level, entity)?;
            let joint = entity.needs_joint()?;
            if values.len() != joint.freedoms.len() {
                return Err(Fault::at("values", format!("a {:?} joint takes {}", joint.kind, joint.freedoms.len())));
            }
            values.iter().try_for_each(|&value| within("values", value, -1e12..=1e12).map(drop))?;
            level.put(entity.posed(joint.pose(values))?)?;
        }
        Command::SetRest { entity } => each_joint_under(level, entity, Entity::resting_as_posed)?,
        Command::ReturnToRest { entity } => {
            each_joint_under(level, entity, |part| part.posed(part.needs_joint()?.pose(&[])))?
        }
        Command::MirrorPose { entity, swap } => level.mirror_pose(&found(level, entity)?, *swap)?,
        // The editor reads the file first, and applies a `Receive`.
        Command::Import { .. } => {}
        Command::Undo {}
        | Command::Redo {}
        | Command::Probe { .. }
        | Command::Ray { .. }
        | Command::Where { .. }
        | Command::Measure { .. }
        | Command::Features { .. }
        | Command::Scattered { .. }
        | Command::FlatView { .. }
        | Command::Copy { .. }
        | Command::Play { .. } => {}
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

/// Returns the topmost of the new entities, and those that are only grouped under them.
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
    let added: BTreeSet<_> = alone.adopt(copies.to_vec()).ok()?.into_iter().collect();
    let bounds = crate::scene::Scene::new(&alone, assets).bounds(&alone, |entity| added.contains(&entity.id))?;
    Some(bounds.centre().with_y(bounds.min.y))
}

pub(crate) fn within(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(Fault::at(
            field,
            format!(
                "must be from {} to {}, not {}",
                range.start(),
                range.end(),
                format!("{value:?}").trim_end_matches(".0")
            ),
        )),
    }
}
