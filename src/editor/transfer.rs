//! Ground coming into a level, being reshaped there, and going out.

use std::path::Path;

use glam::{DVec2, DVec3, IVec2};
use uuid::Uuid;

use super::assets::Assets;
use super::edits::within;
use super::landscape::each_block;
use super::project::has_extension;
use super::stage::Stage;
use crate::level::survey::Survey;
use crate::level::{Fault, Level, TerrainPlan};
use crate::storage::FileError;
use crate::storage::export::{self, ExportOptions, Prop, Subject};
use crate::storage::heightmap::Report;
use crate::terrain::field::Field;
use crate::terrain::grid::Grid;
use crate::terrain::progress::Progress;
use crate::terrain::stack::Layer;
use crate::terrain::{MAX_WORLD_QUADS, SampleRect};

/// Where imported heights go.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    /// A new terrain of this name, east of any others.
    New(String),
    /// This terrain, which keeps its paint, or else the first.
    Replace(Option<String>),
}

pub(crate) fn receive(level: &mut Level, survey: &Survey, destination: &Destination) -> Result<Uuid, Fault> {
    match destination {
        Destination::New(name) => {
            let (plan, at) = (
                TerrainPlan { size_m: DVec2::splat(64.0), ..TerrainPlan::default() },
                level.east_of_terrains(survey.layout()?.size_m.x),
            );
            let id = level.add_terrain(&level.fresh_name(name), plan, at)?;
            level.put_survey(id, survey).map(|()| id)
        }
        Destination::Replace(terrain) => {
            let (id, _, terrain) = level.find_terrain(terrain.as_deref())?;
            terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
            let (kept, size) = (level.survey(id)?.paint.rect().moved(terrain.layout.cells.min), survey.heights.size);
            let old = Field::of(terrain, &terrain.layer(Layer::Base).paint, kept);
            level.put_survey(id, &Survey { paint: old.nearest(size, old.step_to(size)), ..survey.clone() }).map(|()| id)
        }
    }
}

/// Paints where a mask, stretched over the terrain, is at least `threshold` of white.
pub(crate) fn paint_mask(
    level: &mut Level,
    terrain: Option<&str>,
    mask: &Field<f32>,
    class: u8,
    threshold: f64,
) -> Result<(), Fault> {
    let ((id, _, terrain), threshold) =
        (level.find_terrain(terrain)?, within("threshold", threshold, 0.0..=1.0)? as f32);
    let (all, size) = (
        terrain.layout.rect(),
        level.entity(id).map_or(terrain.layout.samples(), |entity| entity.true_samples(&terrain.layout)),
    );
    check_extent(size)?;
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

/// Areas that lie far apart make a rectangle that is nearly all gap.
fn check_extent(samples: IVec2) -> Result<(), Fault> {
    match samples.max_element() - 1 {
        ..=MAX_WORLD_QUADS => Ok(()),
        quads => Err(Fault::new(format!(
            "its areas span {quads} quads, and the limit for this is {MAX_WORLD_QUADS}; crop it first"
        ))),
    }
}

/// For work on all of a terrain as one rectangle. Returns its samples without their padding.
fn whole_of(level: &Level, id: Uuid) -> Result<SampleRect, Fault> {
    let terrain = level.terrain_entity(id)?.1;
    check_extent(terrain.layout.samples())?;
    terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
    Ok(level.survey(id)?.heights.rect())
}

/// The same, for work that would make ground of the gaps.
fn solid_of(level: &Level, id: Uuid) -> Result<SampleRect, Fault> {
    let (kept, terrain) = (whole_of(level, id)?, level.terrain_entity(id)?.1);
    match terrain.is_solid(terrain.layout.rect()) {
        true => Ok(kept),
        false => Err(Fault::new("its areas do not fill a rectangle; add those that are lacking, or crop it first")),
    }
}

/// The same land with more or fewer samples. It stays where it is.
pub(crate) fn resample(level: &mut Level, terrain: Option<&str>, spacing_m: f64) -> Result<(), Fault> {
    let (id, _, terrain) = level.find_terrain(terrain)?;
    let (first_at, spacing_m) = (terrain.layout.bounds_m()[0], within("spacing", spacing_m, 0.001..=1e6)?);
    let kept = solid_of(level, id)?;
    level.reshape(id, Some(first_at), 1.0, |whole| whole.window(kept).resampled(spacing_m))
}

/// The same samples over more or less land, about the terrain's centre.
pub(crate) fn resize(
    level: &mut Level,
    terrain: Option<&str>,
    width_m: Option<f64>,
    height_scale: Option<f64>,
) -> Result<(), Fault> {
    let (id, ..) = level.find_terrain(terrain)?;
    let kept = solid_of(level, id)?;
    let width_m = width_m.map(|width_m| within("width", width_m, 0.001..=1e8)).transpose()?;
    let scale = within("height_scale", height_scale.unwrap_or(1.0), -1e6..=1e6)?;
    level.reshape(id, None, scale, |whole| {
        let mut survey = whole.window(kept);
        survey.spacing_m = width_m.map_or(survey.spacing_m, |width_m| width_m / f64::from(kept.max.x - 1));
        survey.heights = survey.heights.map(|height| height * scale as f32);
        Ok(survey)
    })
}

/// Keeps the samples nearest a rectangle in the terrain's own metres. What it adds repeats the edge.
pub(crate) fn crop(level: &mut Level, terrain: Option<&str>, min: DVec2, max: DVec2) -> Result<(), Fault> {
    let (id, _, terrain) = level.find_terrain(terrain)?;
    let ([first, last], layout) = ([min, max].map(|corner| terrain.layout.to_grid(corner).round()), terrain.layout);
    let overlaps = first.cmplt(layout.cells.max.as_dvec2()).all() && last.cmpgt(layout.cells.min.as_dvec2()).all();
    if !(overlaps && (last - first).min_element() >= 1.0 && (last - first).max_element() <= f64::from(MAX_WORLD_QUADS))
    {
        return Err(Fault::new(format!(
            "the rectangle must overlap the terrain, and be from 1 to {MAX_WORLD_QUADS} quads a side"
        )));
    }
    // The padding counts here, since it may have been sculpted.
    let kept = SampleRect { min: first.as_ivec2(), max: last.as_ivec2() + 1 };
    terrain.check_readable(SampleRect { max: kept.max - 1, ..kept }).map_err(Fault::new)?;
    level.reshape(id, Some(layout.position(kept.min)), 1.0, |whole| Ok(whole.window(kept.moved(-layout.cells.min))))
}

pub(crate) fn export(
    level: &Level,
    assets: &Assets,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Report, FileError> {
    let survey =
        whole_of(level, terrain).and_then(|_| level.survey(terrain)).map_err(|fault| FileError::new(path, fault))?;
    let (_, frame, ground) =
        level.find_terrain(Some(&terrain.to_string())).map_err(|fault| FileError::new(path, fault))?;
    let (entity, mut left_out) = (level.entity(terrain), Vec::new());
    let (material, _) =
        entity.and_then(|entity| entity.terrain_look()).ok_or_else(|| FileError::new(path, "the terrain is gone"))?;
    let prop = |actor: super::stage::Actor| {
        let (body, solid, name) = (actor.body?, actor.entity.solid.as_ref()?, actor.entity.name.clone());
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
            pose: frame.relative(actor.pose),
            scale: body.scale,
            material,
            own_material: solid.own_material,
        })
        .filter(|prop| prop.scale != DVec3::ZERO)
    };
    let (all, kept) = (ground.layout.rect(), survey.heights.rect());
    let padding = [SampleRect { min: kept.max.with_y(0), ..all }, SampleRect { min: kept.max.with_x(0), ..all }];
    let differs =
        |rect: SampleRect| rect.count() > 0 && ground.heights.read(rect) != survey.heights.window(rect).samples;
    let padding_edited = all.size() != kept.size() && padding.into_iter().any(differs);
    let props = if options.props {
        Stage::new(level, assets).actors.into_iter().filter_map(prop).collect()
    } else {
        Vec::new()
    };
    let name = entity.map(|entity| entity.name.clone()).unwrap_or_default();
    let palette = entity.map(|entity| entity.record().palette.clone()).unwrap_or_default();
    let mut scattered = std::collections::HashMap::new();
    for species in &ground.dressing.species {
        match assets.scattered(&species.model) {
            Some([model, _]) => drop(scattered.insert(species.model.clone(), model)),
            None if has_extension(path, "glb") => {
                left_out.push(format!("the scattered {:?} was left out, because its mesh is missing", species.name))
            }
            None => {}
        }
    }
    let mut report = export::export(
        Subject { name, survey, material, palette, props, terrain: ground.clone(), scattered },
        path,
        options,
        progress,
    )?;
    report.warnings.extend(left_out);
    let has_gaps = !ground.is_solid(all) && !["glb", "obj", "csv"].iter().any(|it| has_extension(path, it));
    report
        .warnings
        .extend(has_gaps.then(|| "its areas do not fill a rectangle; each gap repeats the ground beside it".into()));
    report.warnings.extend(padding_edited.then(|| {
        "the padding at +X and +Z differs from the edge, and was left out; to keep it, crop to the whole terrain".into()
    }));
    Ok(report)
}
