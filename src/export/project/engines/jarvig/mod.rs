//! A JARVIG project, baked for what that engine draws: one terrain of one colour, and meshes with one JPEG each.

mod baked;
mod levels;
mod plants;
mod skin;

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use self::baked::{Baked, stable_id};
use self::levels::{Block, block_at};
use super::engine::{Engine, scenes_own_origin};
use crate::export::pictures::Pictures;
use crate::export::project::contents::Placed;
use crate::export::project::error::{ProjectError, Result};
use crate::export::project::folder::Files;
use crate::export::project::ground::COVER_REACH_M;
use crate::export::project::job::{Advice, Job};
use crate::export::project::layer::Colouring;
use crate::export::project::mesh::plain_parts;
use crate::export::project::names::stem;
use crate::export::project::surface::Cells;
use crate::export::project::survey::{Survey, key};
use crate::export::project::workers;
use crate::level::Json;
use crate::storage::{catalog, json, project_file};

pub(super) const ENGINE: Engine = Engine { origin: scenes_own_origin, tile_side: |_| 256, write };

const PROJECT: &str = "Baked.jarvigproject";
const CATALOG: &str = "Content/Assets/catalog.jarvigassets";

/// Up to this many tiles, a skin has the most pixels that the engine takes.
const MOST_FINE_TILES: usize = 16;

fn add_json(files: &mut Files<'_>, name: &str, json: &Json) -> Result<()> {
    let mut file = Vec::new();
    json::write(json, &mut file)?;
    files.add(name, file)
}

/// Bakes a terrain's tiles, and gives their entities to its blocks. Returns their entries in the catalog.
fn bake_tiles(job: &Job<'_>, survey: &Survey<'_>, blocks: &mut [Block<'_>]) -> Result<Vec<Value>> {
    let pixels_per_cell = if survey.tiles.len() <= MOST_FINE_TILES { 8 } else { 4 };
    let painter = skin::Painter::new(pixels_per_cell);
    let forms = plants::Forms::new(&[job.plant_meshes(), job.cover_meshes()].concat());
    let tiles = job.each_tile(survey, pixels_per_cell as u64, |tile, surveyed, files| {
        let cliffs = tile.textured(&tile.faces(Cells::Cliffs), Colouring::Textures, job.pictures);
        let kinds = [
            ("skin", vec![painter.skin(tile)]),
            ("cliffs", cliffs.map(|model| model.parts).unwrap_or_default()),
            ("water", tile.water_model().map(|model| model.parts).unwrap_or_default()),
            ("plants", forms.merged(&tile.plants, &tile.cover_near_viewpoints())),
        ];
        let mut all = Vec::new();
        for (kind, parts) in kinds {
            // A skin's picture is its own, and is not kept.
            let pictures = if kind == "skin" { &Pictures::default() } else { job.pictures };
            for (index, part) in parts.into_iter().filter(|part| !part.indices.is_empty()).enumerate() {
                all.push((
                    Baked::write(files, pictures, &format!("{}_{kind}{index}", surveyed.stem), part)?,
                    kind != "water",
                ));
            }
        }
        Ok(all)
    })?;
    let mut assets = Vec::new();
    for (surveyed, all) in survey.tiles.iter().zip(tiles) {
        let holds = |block: &&mut Block<'_>| {
            block.ground.is_some_and(|(it, cells)| it.stem == survey.ground.stem && cells.meets(surveyed.square))
        };
        let Some(block) = blocks.iter_mut().find(holds) else { continue };
        for (baked, casts_shadows) in all {
            let name = baked.asset["name"].as_str().unwrap_or_default();
            block.baked.push(baked.entity(name, "", survey.ground.frame_at(surveyed.square.min), casts_shadows)?);
            assets.push(baked.asset);
        }
    }
    Ok(assets)
}

/// The same for bridges, rows and the sea.
fn bake_structures(job: &Job<'_>, blocks: &mut [Block<'_>]) -> Result<Vec<Value>> {
    let built = || job.contents.props.iter().filter(|prop| prop.what.is_built);
    let stems = BTreeSet::from_iter(built().map(|prop| &prop.what.mesh.stem));
    let meshes = Vec::from_iter(job.prop_meshes().into_iter().filter(|mesh| stems.contains(&mesh.stem)));
    let baked = workers::each((job.progress, "Writing models"), &meshes, |mesh| {
        job.output.unit(&mesh.stem, key(mesh.digest), |files| {
            let parts = plain_parts(&mesh.look).into_iter().enumerate();
            parts
                .map(|(index, part)| Baked::write(files, job.pictures, &format!("{}_{index}", mesh.stem), part))
                .collect::<Result<Vec<_>>>()
        })
    })?;
    let by_stem = HashMap::<_, _>::from_iter(meshes.iter().map(|mesh| &mesh.stem).zip(&baked));
    for Placed { name, id, pose, what } in built() {
        // The sea is in every level.
        let homes =
            if what.is_solid { Vec::from([block_at(blocks, pose.position)]) } else { (0..blocks.len()).collect() };
        for part in by_stem[&what.mesh.stem] {
            let entity = part.entity(name, id, *pose, what.casts_shadows)?;
            homes.iter().for_each(|&home| blocks[home].baked.push(entity.clone()));
        }
    }
    Ok(baked.into_iter().flatten().map(|baked| baked.asset).collect())
}

/// The models of the level's own entities, as its own project holds them.
fn copy_models(job: &Job<'_>) -> Result<Vec<Value>> {
    let used =
        BTreeSet::from_iter(job.contents.scene.level().entities().filter_map(|it| it.solid.as_ref()?.shape.asset()));
    let assets =
        Vec::from_iter(used.into_iter().filter_map(|id| job.assets.asset(id)).filter(|asset| asset.model().is_ok()));
    workers::each((job.progress, "Writing models"), &assets, |asset| {
        let model = asset.model().map_err(|error| crate::level::Fault::new(error.to_string()))?;
        let glb = asset.engine_file()?;
        let source = format!("Content/Meshes/{}.glb", stem(&asset.name, asset.id));
        job.output.files().add(&source, &glb)?;
        Ok(catalog::entry(asset.id, &asset.name, &source, &glb, model))
    })
}

fn write(job: &Job<'_>) -> Result<Advice> {
    // A project has one catalog, so ours cannot be added to another's.
    if !job.output.has_written(CATALOG)
        && (project_file::find_in(job.output.path).is_some() || job.output.path.join(CATALOG).exists())
    {
        return Err(ProjectError::Taken("a JARVIG project of your own".into()));
    }
    let contents = job.contents;
    let level = contents.scene.level();
    let mut blocks = levels::blocks_of(job.surveys);
    levels::share_out_entities(&mut blocks, level);
    let mut assets = copy_models(job)?;
    for survey in job.surveys {
        assets.extend(bake_tiles(job, survey, &mut blocks)?);
    }
    assets.extend(bake_structures(job, &mut blocks)?);
    let path_of = |block: &Block<'_>| format!("Content/Levels/{}.jarviglevel", block.name);
    workers::each((job.progress, "Writing levels"), &blocks, |block| {
        let ground = block.ground.map(|(ground, cells)| {
            let survey = job.surveys.iter().filter(|survey| survey.ground.stem == ground.stem);
            let tiles = survey.flat_map(|survey| survey.tiles_in(cells)).map(|tile| tile.facts.all);
            (Vec::from_iter(tiles), cells, levels::without_our_keys(ground.entity.json()).digest())
        });
        let entities = Vec::from_iter(block.own.iter().chain(block.baked.iter().map(|it| it.json())).map(Json::digest));
        let key = key((ground, entities, level.header().digest(), blocks.len() == 1));
        job.output.unit(&block.name, key, |files| files.add(&path_of(block), block.file(contents, blocks.len() == 1)?))
    })?;
    let mut files = job.output.files();
    add_json(&mut files, CATALOG, &catalog::listing(&assets))?;
    let first = path_of(&blocks[block_at(&blocks, contents.start.position)]);
    let id = stable_id(&level.header()["level_uuid"].brief());
    add_json(&mut files, PROJECT, &project_file::contents(id, contents.name(), &first).into())?;

    let mut advice = Advice::default();
    advice.limit_if(!job.plant_meshes().is_empty(), "the engine cuts out no leaves, so crowns are solid");
    let cover = format!("ground cover is only within {COVER_REACH_M} m of the player start and the first cameras");
    advice.limit_if(!job.cover_meshes().is_empty(), &cover);
    advice.limit_if(job.has_water(), "water is opaque");
    advice.limit_if(
        job.any(|facts| facts.has_holes || facts.has_cliffs),
        "its own ground has no holes, and runs on as a slope through a cliff",
    );
    advice.limit_if(
        blocks.len() > 1,
        &format!("a level has one terrain of a limited size, so there are {} levels", blocks.len()),
    );
    advice.next_steps.push(format!("open {PROJECT} in JARVIG. Go on editing the original here, and export again"));
    Ok(advice)
}
