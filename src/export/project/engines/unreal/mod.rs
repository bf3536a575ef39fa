//! Files for Unreal 5: a landscape's maps, models and textures, and the editor script that builds the rest.
//!
//! Unreal is left-handed, with Z up, in centimetres. The data is all in that space, and the script converts nothing.

mod landscape;
mod steps;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, Vec3Swizzles};
use serde_json::{Value, json};

use self::landscape::Landscape;
use super::engine::{Engine, origin_along_first_terrain, template};
use crate::assets::model::Model;
use crate::export::gltf;
use crate::export::look::Look;
use crate::export::pictures::{Picture, Pictures};
use crate::export::project::contents::{Contents, colour_and_intensity, reach_m};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::identity::identity;
use crate::export::project::job::{Advice, Job};
use crate::export::project::layer::{COVER_PER_M2, Colouring};
use crate::export::project::mesh::plain_parts;
use crate::export::project::surface::Cells;
use crate::export::project::survey::{Survey, key};
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::space::Pose;

pub(super) const ENGINE: Engine = Engine { origin: origin_along_first_terrain, tile_side: |_| 256, write };

fn location(at: DVec3) -> [f64; 3] {
    (at.xzy() * 100.0).to_array()
}

/// A location, a quaternion and a scale.
fn transform(pose: Pose, scale: DVec3) -> Vec<f64> {
    let [x, y, z, w] = pose.rotation.to_array();
    [&location(pose.position)[..], &[-x, -z, -y, w], &scale.xzy().to_array()].concat()
}

/// For what looks along its -Z here, and along its +X there.
fn aimed(pose: Pose) -> Vec<f64> {
    transform(Pose { rotation: pose.rotation * DQuat::from_rotation_y(FRAC_PI_2), ..pose }, DVec3::ONE)
}

/// The importer's materials cannot be relied on to show vertex colours.
fn add_model(files: &mut Files<'_>, pictures: &Pictures, stem: &str, look: &Look) -> Result<()> {
    let plain = Look::of(Model::new(plain_parts(look)));
    files.add(&format!("Models/{stem}.glb"), gltf::file_of(pictures, [(stem.to_owned(), &plain)])?)
}

fn write_layers(job: &Job<'_>, survey: &Survey<'_>) -> Result<Vec<Value>> {
    workers::each((job.progress, "Writing materials"), &survey.layers, |layer| {
        job.output.unit(&format!("layer {}", layer.stem), key(layer.digest), |files| {
            let mut maps = layer.maps(false, None);
            // Unreal's green points down.
            for pixel in &mut maps.normal.pixels {
                pixel[1] = !pixel[1];
            }
            let all = [("colour", &maps.colour), ("normal", &maps.normal), ("roughness", &maps.roughness)];
            all.into_iter().try_for_each(|(kind, map)| {
                files.add(&format!("Textures/{}_{kind}.png", layer.stem), Picture::png(map).0)
            })
        })?;
        Ok(json!({
            "name": layer.stem,
            "quads_per_repeat": f64::from(layer.material.size_m) / survey.ground.spacing_m(),
            "turn": layer.material.turn_deg,
            "cover": survey.ground.cover(layer.class).map(|mesh| &mesh.stem),
        }))
    })
}

/// Writes a tile's own meshes and its plants, and returns its entry. Only the first terrain is a landscape.
fn write_tile(job: &Job<'_>, tile: &Tile<'_>, stem: &str, is_landscape: bool, files: &mut Files<'_>) -> Result<Value> {
    let mut pieces = Vec::new();
    for piece in
        tile.pieces(if is_landscape { Cells::CliffsAndRims } else { Cells::All }, Colouring::Textures, job.pictures)
    {
        let model = format!("{stem}_{}", piece.name.to_lowercase());
        add_model(files, job.pictures, &model, &piece.look)?;
        let place = transform(tile.frame(), DVec3::ONE);
        pieces.push(json!({"name": model, "model": model, "transform": place, "solid": piece.is_solid, "shadows": piece.is_solid}));
    }
    let all = tile.plants.iter().flat_map(|batch| &batch.instances);
    let numbers = Vec::from_iter(all.flat_map(|&(pose, size)| transform(tile.frame().carry(pose), DVec3::splat(size))));
    if !numbers.is_empty() {
        files.add(&format!("Plants/{stem}.bin"), bytemuck::cast_slice(&numbers))?;
    }
    let batches = tile.plants.iter().map(|batch| json!({"model": batch.mesh.stem, "count": batch.instances.len()}));
    Ok(json!({"name": stem, "pieces": pieces, "plants": Vec::from_iter(batches)}))
}

fn things(contents: &Contents<'_>) -> [Vec<Value>; 3] {
    let props = contents.props.iter().map(|prop| {
        let it = &prop.what;
        json!({"name": prop.name, "model": it.mesh.stem, "transform": transform(prop.pose, it.scale), "solid": it.is_solid, "shadows": it.casts_shadows})
    });
    let lights = contents.lights.iter().map(|light| {
        let (colour, intensity) = colour_and_intensity(&light.what);
        json!({
            "name": light.name, "kind": format!("{:?}", light.what.kind), "transform": aimed(light.pose),
            "colour": colour, "intensity": intensity, "range": reach_m(&light.what) * 100.0,
            "cone": light.what.cone_radians.map(|half| half.to_degrees().min(80.0)), "shadows": light.what.casts_shadows,
        })
    });
    let cameras = contents.cameras.iter().map(|camera| {
        // Unreal measures across a picture of 16:9.
        let across = 2.0 * libm::atan(libm::tan(camera.what.vertical_fov_deg.to_radians() / 2.0) * 16.0 / 9.0);
        let width = camera.what.ortho_height_m.map(|height| height * 100.0 * 16.0 / 9.0);
        json!({"name": camera.name, "transform": aimed(camera.pose), "fov": across.to_degrees(), "ortho_width": width})
    });
    [props.collect(), lights.collect(), cameras.collect()]
}

/// Writes the coarser levels of each plant, and returns what the script must know of the plants.
fn write_plants(job: &Job<'_>) -> Result<Vec<(String, Value)>> {
    workers::each((job.progress, "Writing models"), &job.plant_meshes(), |mesh| {
        let levels = job.output.unit(&format!("levels of {}", mesh.stem), key(mesh.digest), |files| {
            let stems = Vec::from_iter((1..mesh.levels().len()).map(|level| format!("{}_lod{level}", mesh.stem)));
            for (stem, look) in stems.iter().zip(&mesh.levels()[1..]) {
                add_model(files, job.pictures, stem, look)?;
            }
            Ok(stems)
        })?;
        let trunk = mesh.trunk_m().map(|metres| metres.map(|it| it * 100.0));
        let range = (mesh.view_range_m() * 100.0) as i64;
        Ok((mesh.stem.clone(), json!({"trunk": trunk, "range": range, "levels": levels})))
    })
}

fn write(job: &Job<'_>) -> Result<Advice> {
    let landscape = job.surveys.first().map(Landscape::new).transpose()?;
    let meshes = [job.prop_meshes(), job.plant_meshes(), job.cover_meshes()].concat();
    job.each_mesh(&meshes, |mesh, files| add_model(files, job.pictures, &mesh.stem, &mesh.look))?;
    let mut tiles = Vec::new();
    for (index, survey) in job.surveys.iter().enumerate() {
        let is_landscape = index == 0;
        tiles.extend(job.each_tile(survey, is_landscape.into(), |tile, it, files| {
            write_tile(job, tile, &it.stem, is_landscape, files)
        })?);
    }
    let plants = write_plants(job)?;
    let assets = format!("/Game/Landwright/{}", identity(job)?);
    let [props, lights, cameras] = things(job.contents);
    let paths =
        job.contents.paths.iter().map(
            |path| json!({"name": path.name, "points": Vec::from_iter(path.points.iter().copied().map(location))}),
        );
    // Its capsule's middle is its origin.
    let start = Pose { position: job.contents.start.position + DVec3::Y * 0.96, ..job.contents.start };
    let level = json!({
        "assets": assets,
        "layers": job.surveys.first().map(|survey| write_layers(job, survey)).transpose()?.unwrap_or_default(),
        "cover_per_100_m2": COVER_PER_M2 * 100.0,
        "plants": serde_json::Map::from_iter(plants),
        "tiles": tiles, "props": props, "lights": lights, "cameras": cameras, "paths": Vec::from_iter(paths),
        "start": aimed(start),
    });
    let mut files = job.output.files();
    files.add_json("level.json", &level)?;
    files.add("build_level.py", template!("unreal/build_level.py"))?;

    landscape.as_ref().map(|landscape| landscape.write(job)).transpose()?;
    let material = format!("{assets}/M_Landscape");
    let numbered = (1..).zip(steps::first_time(landscape.as_ref(), &material));
    files.add("README.txt", String::from_iter(numbered.map(|(number, step)| format!("Step {number}: {step}\n\n"))))?;

    let mut advice = steps::advice(job.output, landscape.as_ref(), &material)?;
    advice.limit_if(job.surveys.len() > 1, "only the first terrain is a landscape, and the others are meshes");
    Ok(advice)
}
