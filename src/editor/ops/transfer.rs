//! Ground coming into a level, and going out.

use std::path::Path;

use glam::{DVec2, DVec3, Vec3Swizzles};
use uuid::Uuid;

use super::edits::within;
use super::landscape::each_block;
use crate::editor::session::project::{Places, has_extension};
use crate::export::{self, ExportOptions, Prop, Subject};
use crate::grid::{Grid, MAX_WORLD_QUADS, SampleRect};
use crate::jobs::Progress;
use crate::jobs::catch_panic;
use crate::level::heightfield::SourceHeightfield;
use crate::level::{Fault, Level, TerrainPlan};
use crate::scene::Scene;
use crate::space::Pose;
use crate::storage::FileError;
use crate::storage::catalog::Catalog;
use crate::storage::heightmap::Report;
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::sample_window::SampleWindow;
use crate::terrain::stack::Layer;
use crate::terrain::stream::extent::MAX_PATCH_QUADS;

/// Where imported heights go.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    /// A new terrain of this name, east of any others.
    New(String),
    /// The base of this terrain, or else of the first.
    Replace(Option<String>),
}

pub(crate) fn receive(
    level: &mut Level,
    assets: &AssetLibrary,
    heightfield: &SourceHeightfield,
    destination: &Destination,
) -> Result<Uuid, Fault> {
    match destination {
        Destination::New(name) => {
            let (plan, at) = (
                TerrainPlan { size_m: DVec2::splat(64.0), ..TerrainPlan::default() },
                level.east_of_terrains(heightfield.layout()?.size_m.x),
            );
            let id = level.add_terrain(&level.fresh_name(name), plan, at)?;
            level.put_heightfield(id, heightfield).map(|()| id)
        }
        Destination::Replace(terrain) => {
            let (id, ..) = level.find_terrain(terrain.as_deref())?;
            super::reshape::replace(level, assets, id, heightfield).map(|()| id)
        }
    }
}

/// Paints where a mask, stretched over the terrain, is at least `threshold` of white.
pub(crate) fn paint_mask(
    level: &mut Level,
    terrain: Option<&str>,
    mask: &SampleWindow<f32>,
    class: u8,
    threshold: f64,
) -> Result<(), Fault> {
    let ((id, _, terrain), threshold) =
        (level.find_terrain(terrain)?, within("threshold", threshold, 0.0..=1.0)? as f32);
    let (all, size) = (
        terrain.layout.rect(),
        level.entity(id).map_or(terrain.layout.samples(), |entity| entity.true_samples(&terrain.layout)),
    );
    check_extent(terrain, all)?;
    let (mask, mut paint) = (mask.resampled(size, mask.step_to(size)), terrain.paint.clone());
    each_block(terrain, all, "Painting", &Progress::default(), |block| {
        let (mask, old) = (mask.window(block.moved(-all.min)), paint.grid(block));
        let new = Grid::from_fn(block.size(), |at| if mask.at(at) >= threshold { class } else { old.at(at) });
        terrain.write_ground(&mut paint, block, &new);
        Ok(())
    })?;
    level
        .terrain_mut(id)
        .into_iter()
        .for_each(|terrain| terrain.edit(Layer::Sculpt, |ground| ground.paint = paint.clone()));
    Ok(())
}

/// For work that fills all of a rectangle. Areas that lie far apart make one that is nearly all gap.
pub(crate) fn check_extent(terrain: &Terrain, rect: SampleRect) -> Result<(), Fault> {
    let quads = rect.size() - 1;
    if quads.max_element() > MAX_WORLD_QUADS {
        return Err(Fault::new(format!(
            "its areas span {} quads, and the limit for this is {MAX_WORLD_QUADS}; crop it first",
            quads.max_element()
        )));
    }
    let cells = quads.x as usize * quads.y as usize;
    if cells > MAX_PATCH_QUADS * MAX_PATCH_QUADS && cells > 16 * terrain.cells_of_ground(rect) {
        return Err(Fault::new(format!(
            "that is {} x {} quads with hardly any ground in them, and the limit for that is {MAX_PATCH_QUADS} x {MAX_PATCH_QUADS}; crop it closer first",
            quads.x, quads.y
        )));
    }
    Ok(())
}

/// For work on all of a terrain as one rectangle. Returns its samples without their padding.
pub(crate) fn whole_of(level: &Level, id: Uuid) -> Result<SampleRect, Fault> {
    let terrain = level.terrain_entity(id)?.1;
    check_extent(terrain, terrain.layout.rect())?;
    terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
    Ok(level.heightfield(id)?.heights.rect())
}

/// Refuses to replace a model or a picture that belongs to a project, wherever the path's links lead.
pub(crate) fn check_not_an_asset(path: &Path) -> Result<(), FileError> {
    let Ok(real) = std::fs::canonicalize(path) else { return Ok(()) };
    let content = Places { current: Default::default(), user: None }.content_of(&real);
    let is_model = has_extension(&real, "glb")
        && Catalog::read(&content).is_ok_and(|it| it.models().any(|model| export::is_same_file(&model.source, &real)));
    // A project's picture has a checksum in its name, such as `grass-0f3a19c2.png`.
    let stem = real.file_stem().unwrap_or_default().to_string_lossy();
    let has_checksum =
        stem.rsplit_once('-').is_some_and(|(_, end)| end.len() == 8 && u32::from_str_radix(end, 16).is_ok());
    let is_picture = has_checksum && real.parent().is_some_and(|folder| folder.ends_with("Textures"));
    if is_model || is_picture {
        let kind = if is_model { "model" } else { "picture" };
        return Err(FileError::new(
            path,
            format!("is a {kind} of the project, so it was not replaced; choose another name"),
        ));
    }
    Ok(())
}

pub(crate) fn export(
    level: &Level,
    assets: &AssetLibrary,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Report, FileError> {
    catch_panic(|| write(level, assets, terrain, path, options, progress))
        .map_err(|cause| FileError::new(path, cause))?
}

fn write(
    level: &Level,
    assets: &AssetLibrary,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Report, FileError> {
    // These two cost by the ground, and not by its bounds.
    if !has_extension(path, "csv") && options.map != export::Map::Minimap {
        whole_of(level, terrain).map_err(|fault| FileError::new(path, fault))?;
    }
    let heightfield = level.heightfield(terrain).map_err(|fault| FileError::new(path, fault))?;
    let (_, frame, ground) =
        level.find_terrain(Some(&terrain.to_string())).map_err(|fault| FileError::new(path, fault))?;
    let (entity, mut left_out) = (level.entity(terrain), Vec::new());
    let (material, _) =
        entity.and_then(|entity| entity.terrain_look()).ok_or_else(|| FileError::new(path, "the terrain is gone"))?;
    let offset = DVec3::ZERO.with_xz(entity.map(|entity| entity.extension().export_offset).unwrap_or_default());
    let prop = |instance: crate::scene::SceneInstance| {
        let (body, solid, name) = (instance.body?, instance.entity.solid.as_ref()?, instance.entity.name.clone());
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
    let props = if options.props {
        Scene::new(level, assets).instances.into_iter().filter_map(prop).collect()
    } else {
        Vec::new()
    };
    let name = entity.map(|entity| entity.name.clone()).unwrap_or_default();
    let palette = entity.map(|entity| entity.extension().palette.clone()).unwrap_or_default();

    let mut scattered = std::collections::HashMap::new();
    for species in &ground.surface.species {
        match assets.scattered(&species.model) {
            Some([model, _]) => drop(scattered.insert(species.model.clone(), model)),
            None if has_extension(path, "glb") => {
                left_out.push(format!("the scattered {:?} was left out, because its mesh is missing", species.name))
            }
            None => {}
        }
    }
    let mut report = export::export(
        Subject { name, heightfield, material, palette, props, terrain: ground.clone(), scattered, frame, offset },
        path,
        options,
        &check_not_an_asset,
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
