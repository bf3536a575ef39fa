//! Gathers from a scene what an export writes.

use std::path::Path;

use glam::{DVec3, Vec3Swizzles};
use uuid::Uuid;

use super::{ExportOptions, Prop, Subject};
use crate::grid::SampleRect;
use crate::jobs::Progress;
use crate::level::extent::whole_of;
use crate::scene::{Scene, SceneInstance};
use crate::space::Pose;
use crate::storage::heightmap::Report;
use crate::storage::{FileError, has_extension};

/// Writes one of a scene's terrains. `check_target` may refuse a file that would be replaced.
pub(crate) fn export_terrain(
    scene: &Scene,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    check_target: &(dyn Fn(&Path) -> Result<(), FileError> + Sync),
    progress: &Progress,
) -> Result<Report, FileError> {
    let level = scene.level();
    // These two cost by the ground, and not by its bounds.
    if !has_extension(path, "csv") && options.map != super::Map::Minimap {
        whole_of(level, terrain).map_err(|fault| FileError::new(path, fault))?;
    }
    let heightfield = level.heightfield(terrain).map_err(|fault| FileError::new(path, fault))?;
    let (_, frame, ground) =
        level.find_terrain(Some(&terrain.to_string())).map_err(|fault| FileError::new(path, fault))?;
    let (entity, mut left_out) = (level.entity(terrain), Vec::new());
    let (material, _) =
        entity.and_then(|entity| entity.terrain_look()).ok_or_else(|| FileError::new(path, "the terrain is gone"))?;
    let offset = DVec3::ZERO.with_xz(entity.map(|entity| entity.extension().export_offset).unwrap_or_default());
    let prop = |instance: &SceneInstance| {
        let (body, solid, name) =
            (instance.body.clone()?, instance.entity.solid.as_ref()?, instance.entity.name.clone());
        if body.stand_in {
            left_out.push(format!("{name:?} was left out, because its mesh is missing"));
            return None;
        }
        // Without its textures, a texture set's factors would be white metal.
        let mut material = solid.material_for(&body.model);
        if solid.texture_set.is_some() {
            material.metallic = 0.0;
        }
        Some(Prop {
            name,
            model: body.model,
            pose: Pose { position: offset, ..Pose::default() }.carry(frame.relative(instance.pose)),
            scale: body.scale,
            material,
            own_material: solid.own_material,
        })
        .filter(|prop| prop.scale != DVec3::ZERO)
    };
    let (all, kept) = (ground.layout.rect(), heightfield.heights.rect());
    let padding = [SampleRect { min: kept.max.with_y(0), ..all }, SampleRect { min: kept.max.with_x(0), ..all }];
    let differs = |rect: SampleRect| {
        rect.count() > 0
            && rect.bands(64).any(|band| ground.heights.read(band) != heightfield.heights.window(band).samples)
    };
    let padding_edited = all.size() != kept.size() && padding.into_iter().any(differs);
    let props = if options.props { scene.instances().filter_map(prop).collect() } else { Vec::new() };
    let name = entity.map(|entity| entity.name.clone()).unwrap_or_default();
    let palette = entity.map(|entity| entity.extension().palette.clone()).unwrap_or_default();

    let mut scattered = std::collections::HashMap::new();
    for species in &ground.surface.species {
        match scene
            .instance(terrain)
            .and_then(|instance| instance.scattered(&species.model))
            .filter(|mesh| !mesh.stand_in)
        {
            Some(mesh) => drop(scattered.insert(species.model.clone(), mesh.models[0].clone())),
            None if has_extension(path, "glb") => {
                left_out.push(format!("the scattered {:?} was left out, because its mesh is missing", species.name))
            }
            None => {}
        }
    }
    let mut report = super::export(
        Subject { name, heightfield, material, palette, props, terrain: ground.clone(), scattered, frame, offset },
        path,
        options,
        check_target,
        progress,
    )?;
    report.warnings.extend(left_out);
    let has_gaps = !["glb", "obj", "csv"].iter().any(|it| has_extension(path, it)) && !ground.is_solid(all);
    report
        .warnings
        .extend(has_gaps.then(|| "its areas do not fill a rectangle; each gap repeats the ground beside it".into()));
    report.warnings.extend(padding_edited.then(|| {
        "the padding at +X and +Z differs from the edge, and was left out; to keep it, crop to the whole terrain".into()
    }));
    Ok(report)
}
