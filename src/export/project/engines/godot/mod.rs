//! A Godot 4.4 project, with our own ground or with the Terrain3D add-on's.
//!
//! All is in Godot's own text formats, so nothing but the pictures passes through an importer. `project.godot` and
//! `main.tscn` are only a start, and are the user's from then on.
//!
//! Godot rewrites a scene that is open. So the one that users open, `level.tscn`, never changes, and only inherits
//! from `exported.tscn`.

mod dressing;
mod grid;
mod ground;
mod level;
mod meshes;
mod terrain3d;
mod text;
mod textures;

use std::collections::BTreeMap;

use self::text::{HOME, Text, quoted};
use super::engine::{Engine, scenes_own_origin, template};
use crate::export::project::error::Result;
use crate::export::project::job::{Advice, Job};
use crate::export::project::layer::Colouring;
use crate::export::project::surface::Cells;
use crate::export::project::survey::{Survey, key};

pub(super) const ENGINE: Engine =
    Engine { origin: scenes_own_origin, tile_side: |_| 128, write: |job| write(job, false) };
pub(super) const WITH_TERRAIN3D: Engine =
    Engine { origin: terrain3d::origin, tile_side: |_| 128, write: |job| write(job, true) };

fn write_models(job: &Job<'_>) -> Result<()> {
    job.each_mesh(&[job.plant_meshes(), job.cover_meshes(), job.prop_meshes()].concat(), |mesh, files| {
        let resource = meshes::array_mesh(files, job.pictures, mesh.levels())?;
        files.add(&format!("{HOME}/{}", dressing::mesh_path(mesh)), resource)
    })?;
    let sharing = job.contents.props.iter().filter(|prop| level::shares_shape(&prop.what));
    for (path, mesh) in BTreeMap::from_iter(sharing.map(|prop| (level::shape_path(&prop.what.mesh), &prop.what.mesh))) {
        job.output.unit(&path, key(mesh.digest), |files| {
            let shape = meshes::triangle_shape(mesh.collision().map(|corners| corners.map(|corner| corner.as_vec3())));
            files.add(&format!("{HOME}/{path}"), Text::default().resource("ConcavePolygonShape3D", shape))
        })?;
    }
    Ok(())
}

/// Writes a scene for each tile. On Terrain3D it has neither the ground nor the plants.
fn write_tiles(job: &Job<'_>, survey: &Survey<'_>, is_on_terrain3d: bool) -> Result<()> {
    if !is_on_terrain3d {
        ground::write_shared(job, survey)?;
    }
    let write = job.each_tile(survey, key((survey.layers_digest(), is_on_terrain3d)), |tile, surveyed, files| {
        let stem = &surveyed.stem;
        let mut scene = Text::default();
        scene.root(stem, "Node3D", Vec::new());
        let pieces = if is_on_terrain3d {
            terrain3d::add_instances(files, tile, stem)?;
            if tile.ground.is_solid() && tile.samples.has_cuts() {
                let body = scene.node(".", "Body", "StaticBody3D", Vec::new());
                ground::add_rim_collision(&mut scene, &body, tile);
            }
            tile.pieces(Cells::CliffsAndRims, Colouring::Textures, job.pictures)
        } else {
            ground::add_ground(files, &mut scene, survey, tile, surveyed)?;
            dressing::add_plants(&mut scene, tile);
            tile.overlays().collect()
        };
        for piece in pieces {
            dressing::add_piece(files, &mut scene, job.pictures, stem, piece)?;
        }
        if !is_on_terrain3d || !survey.covers().is_empty() {
            let samples = ground::add_samples(files, &mut scene, survey, tile, stem)?;
            dressing::add_cover(&mut scene, survey, &samples);
        }
        files.add(&format!("{HOME}/tiles/{stem}.tscn"), scene.scene())
    });
    write.map(drop)
}

fn write_project(job: &Job<'_>, has_terrain3d: bool) -> Result<()> {
    let mut files = job.output.files();
    let mut project = template!("godot/project.godot").replace("\"NAME\"", &quoted(job.contents.name()));
    if has_terrain3d {
        project += "\n[editor_plugins]\n\nenabled=PackedStringArray(\"res://addons/terrain_3d/plugin.cfg\")\n";
        files.add(&format!("{HOME}/scripts/build_terrain3d.gd"), template!("godot/build_terrain3d.gd"))?;
    }
    files.add_starter("project.godot", project)?;
    files.add_starter("main.tscn", template!("godot/main.tscn"))?;
    let templates = [
        ("level.tscn", template!("godot/level.tscn")),
        ("player.tscn", template!("godot/player.tscn")),
        ("scripts/player.gd", template!("godot/player.gd")),
        ("scripts/cover.gd", template!("godot/cover.gd")),
        ("scripts/obstacles.gd", template!("godot/obstacles.gd")),
        ("scripts/streamed_tile.gd", template!("godot/streamed_tile.gd")),
        ("scripts/ground.gdshader", template!("godot/ground.gdshader")),
    ];
    templates.iter().try_for_each(|(path, contents)| files.add(&format!("{HOME}/{path}"), contents))
}

fn write(job: &Job<'_>, wants_terrain3d: bool) -> Result<Advice> {
    let on_terrain3d = job.surveys.first().filter(|_| wants_terrain3d);
    on_terrain3d.map(terrain3d::check).transpose()?;
    let is_users_project = job.output.path.join("project.godot").exists() && !job.output.has_written("project.godot");
    write_models(job)?;
    let mut scene = Text::default();
    scene.root("Level", "Node3D", Vec::new());
    level::add_sky(&mut scene, job.contents);
    if let Some(survey) = on_terrain3d {
        terrain3d::add_terrain(job, survey, &mut scene)?;
    }
    for (index, survey) in job.surveys.iter().enumerate() {
        write_tiles(job, survey, wants_terrain3d && index == 0)?;
        level::add_tiles(&mut scene, survey);
    }
    level::add_things(&mut scene, job.contents);
    job.output.files().add(&format!("{HOME}/exported.tscn"), scene.scene())?;
    write_project(job, on_terrain3d.is_some())?;

    let mut advice = Advice::default();
    advice.limit_if(
        job.any(|facts| facts.classes.len() > ground::MOST_LAYERS),
        "a tile shows at most its 32 commonest materials",
    );
    if let Some(survey) = on_terrain3d {
        advice.limits.push("Terrain3D blends two materials at a place, and turns none".into());
        advice.limit_if(!survey.plants.is_empty(), "its plants have no collision");
        advice.limit_if(job.surveys.len() > 1, "it has one terrain, so the others are as the godot target writes them");
        advice.next_steps.push("install Terrain3D 1.0.0 or later into addons/terrain_3d".into());
    }
    advice.next_steps.push(if is_users_project {
        format!("put {HOME}/level.tscn into a scene of your project")
    } else {
        "open project.godot in Godot 4.4 or later, and press F5".into()
    });
    if on_terrain3d.is_some() {
        advice.next_steps.push(format!(
            "after a later export, select TerrainBuilder in {HOME}/level.tscn and press Rebuild Regions"
        ));
    }
    Ok(advice)
}
