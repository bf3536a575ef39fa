//! A folder for Unity's `Assets`: data, models and textures, and the editor script that builds a scene of them.
//!
//! Unity is left-handed, so Z is negated and rows run from the south. The data is all in Unity's space, and the
//! script converts nothing.

use glam::{DVec3, IVec2, Quat, Vec3};
use serde_json::{Value, json};

use super::engine::{Engine, origin_along_first_terrain, template};
use crate::assets::model::Texture;
use crate::export::gltf;
use crate::export::look::Look;
use crate::export::pictures::{Picture, Pictures};
use crate::export::project::contents::{Contents, colour_and_intensity, reach_m};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::ground::Ground;
use crate::export::project::identity::identity;
use crate::export::project::job::{Advice, Job};
use crate::export::project::layer::{COVER_PER_M2, Colouring, packed};
use crate::export::project::mesh::Mesh;
use crate::export::project::samples::Cell;
use crate::export::project::surface::Cells;
use crate::export::project::survey::{Survey, Surveyed, key};
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::grid::array::{CORNERS, bilinear};
use crate::grid::{AREA, SampleRect};
use crate::space::Pose;

pub(super) const ENGINE: Engine = Engine { origin: origin_along_first_terrain, tile_side, write };

fn tile_side(ground: &Ground<'_>) -> i32 {
    ((ground.terrain.layout.cells.size().max_element() as u32).next_power_of_two() as i32).clamp(32, AREA)
}

fn position(at: DVec3) -> Value {
    json!({"x": at.x as f32, "y": at.y as f32, "z": -at.z as f32})
}

/// The fields of something that has a name and a place, and then `more`.
fn placed(name: &str, pose: Pose, scale: DVec3, more: Value) -> Value {
    let [x, y, z, w] = pose.rotation.as_quat().to_array();
    let mut all = json!({
        "name": name,
        "position": position(pose.position),
        "rotation": {"x": -x, "y": -y, "z": z, "w": w},
        "scale": {"x": scale.x as f32, "y": scale.y as f32, "z": scale.z as f32},
    });
    for (key, value) in more.as_object().into_iter().flatten() {
        all[key] = value.clone();
    }
    all
}

/// A GLB with a node for each level of detail. Unity's importer negates X, so half a turn makes that a negated Z.
fn model_file(pictures: &Pictures, levels: &[Look]) -> Result<Vec<u8>> {
    let turned = Vec::from_iter(
        levels.iter().map(|look| look.on(look.model.moved(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), Vec3::ZERO))),
    );
    Ok(gltf::file_of(pictures, turned.iter().enumerate().map(|(level, look)| (format!("LOD{level}"), look)))?)
}

fn write_layers(job: &Job<'_>, survey: &Survey<'_>) -> Result<Vec<Value>> {
    let side_m = f64::from(survey.side) * survey.ground.spacing_m();
    workers::each((job.progress, "Writing materials"), &survey.layers, |layer| {
        let stem = format!("{}_{}", survey.ground.stem, layer.stem);
        job.output.unit(&stem, key(layer.digest), |files| {
            let maps = layer.maps(false, None);
            let each = |pixel: &dyn Fn(u8) -> u8| Texture {
                size: maps.roughness.size,
                pixels: maps.roughness.pixels.iter().map(|it| [pixel(it[0]); 4]).collect(),
            };
            let mask =
                packed([(&each(&|_| 0), 0), (&maps.occlusion, 0), (&maps.height, 0), (&each(&|rough| !rough), 0)]);
            let all = [("colour", &maps.colour), ("normal", &maps.normal), ("mask", &mask)];
            all.into_iter()
                .try_for_each(|(kind, map)| files.add(&format!("Textures/{stem}_{kind}.png"), Picture::png(map).0))
        })?;
        // A texture starts anew in each tile, so a whole number of repeats leaves no seam.
        let size_m = side_m / (side_m / f64::from(layer.material.size_m)).round().max(1.0);
        Ok(json!({"id": stem, "size": size_m}))
    })
}

/// The samples of a square of this many a side, row by row from the south.
fn from_the_south(square: SampleRect, count: i32) -> impl Iterator<Item = IVec2> {
    (0..count).rev().flat_map(move |z| (0..count).map(move |x| square.min + IVec2::new(x, z)))
}

/// For each cell: 1 if it is ground, the number of its cover from 1, and a weight for each class.
fn paint_bytes(tile: &Tile<'_>, classes: &[u8], covers: &[u8]) -> Vec<u8> {
    let side = tile.square.size().x;
    let mut bytes = Vec::new();
    for cell in from_the_south(tile.square, side) {
        let is_ground = tile.samples.cell(cell) == Cell::Plain;
        let cover = is_ground.then(|| tile.cover_at(cell)).flatten();
        bytes.extend([
            u8::from(is_ground),
            covers.iter().position(|&it| Some(it) == cover).map_or(0, |it| it as u8 + 1),
        ]);
        // Unity has one weight for each cell, but puts the first and the last on the tile's edges.
        let shares = bilinear((cell - tile.square.min).as_dvec2() / f64::from(side - 1));
        let weight = |class| {
            CORNERS
                .iter()
                .zip(shares)
                .map(|(step, share)| share * f64::from(tile.samples.share(cell + step, class)))
                .sum::<f64>()
        };
        bytes.extend(classes.iter().map(|&class| weight(class).round() as u8));
    }
    bytes
}

/// Writes a tile's heights, paint and trees, and returns what the script must know of them.
fn write_terrain(files: &mut Files<'_>, survey: &Survey<'_>, tile: &Tile<'_>, surveyed: &Surveyed) -> Result<Value> {
    let (ground, stem, classes) = (tile.ground, &surveyed.stem, &surveyed.facts.classes);
    let heights =
        Vec::from_iter(from_the_south(tile.square, survey.side + 1).map(|sample| tile.samples.height(sample)));
    files.add(&format!("Data/{stem}_heights.bytes"), bytemuck::cast_slice(&heights))?;
    let (covered, covers): (Vec<u8>, Vec<_>) =
        classes.iter().filter_map(|&it| Some((it, &ground.cover(it)?.stem))).unzip();
    files.add(&format!("Data/{stem}_paint.bytes"), paint_bytes(tile, classes, &covered))?;
    let side_m = f64::from(survey.side) * ground.spacing_m();
    let mut trees = Vec::new();
    for (index, batch) in tile.plants.iter().enumerate() {
        let radius_m = batch.mesh.look.model.foot().half.max_element();
        for &(pose, size) in &batch.instances {
            let Pose { position, rotation } = tile.upright(pose, radius_m * size);
            let turn = (-2.0 * libm::atan2(rotation.y, rotation.w)).rem_euclid(std::f64::consts::TAU);
            trees.push([index as f64, position.x, position.y, side_m - position.z, turn, size].map(|it| it as f32));
        }
    }
    if !trees.is_empty() {
        files.add(&format!("Data/{stem}_trees.bytes"), bytemuck::cast_slice(&trees))?;
    }
    Ok(json!([{
        "corner": position(ground.frame_at(tile.square.min.with_y(tile.square.max.y)).position),
        "quads": survey.side,
        "side": side_m,
        "solid": ground.is_solid(),
        "layers": Vec::from_iter(classes.iter().map(|&class| format!("{}_{}", ground.stem, ground.layer(class).stem))),
        "covers": covers,
        "coverPerCell": (COVER_PER_M2 * ground.spacing_m().powi(2)) as f32,
        "trees": Vec::from_iter(tile.plants.iter().map(|batch| &batch.mesh.stem)),
    }]))
}

/// A terrain that is turned against the first cannot be one of Unity's, and becomes meshes and props.
fn write_tile(
    job: &Job<'_>,
    survey: &Survey<'_>,
    tile: &Tile<'_>,
    surveyed: &Surveyed,
    files: &mut Files<'_>,
) -> Result<()> {
    let is_terrain = tile.ground.is_aligned();
    let mut pieces = Vec::new();
    for piece in tile.pieces(if is_terrain { Cells::Cliffs } else { Cells::All }, Colouring::Textures, job.pictures) {
        let model = format!("{}_{}", surveyed.stem, piece.name.to_lowercase());
        files.add(&format!("Models/{model}.glb"), model_file(job.pictures, &[piece.look])?)?;
        pieces.push(placed(
            piece.name,
            tile.frame(),
            DVec3::ONE,
            json!({"model": model, "solid": piece.is_solid, "shadows": piece.is_solid}),
        ));
    }
    for batch in tile.plants.iter().filter(|_| !is_terrain) {
        let more = json!({"model": batch.mesh.stem, "solid": false, "shadows": true});
        let plant = |&(pose, size): &(Pose, f64)| {
            placed(&batch.mesh.name, tile.frame().carry(pose), DVec3::splat(size), more.clone())
        };
        pieces.extend(batch.instances.iter().map(plant));
    }
    let terrains = if is_terrain { write_terrain(files, survey, tile, surveyed)? } else { json!([]) };
    files.add_json(&format!("Data/{}.json", surveyed.stem), &json!({"terrains": terrains, "pieces": pieces}))
}

fn things(contents: &Contents<'_>) -> [Vec<Value>; 4] {
    let props = contents.props.iter().map(|prop| {
        let more =
            json!({"model": prop.what.mesh.stem, "solid": prop.what.is_solid, "shadows": prop.what.casts_shadows});
        placed(&prop.name, prop.pose, prop.what.scale, more)
    });
    let lights = contents.lights.iter().map(|light| {
        let [r, g, b] = colour_and_intensity(&light.what).0.to_array();
        let more = json!({
            "type": format!("{:?}", light.what.kind),
            "linearColour": {"r": r, "g": g, "b": b, "a": 1},
            "intensity": contents.energy(&light.what),
            "range": reach_m(&light.what),
            "cone": light.what.cone_radians.map(|half| (2.0 * half.to_degrees()).min(179.0)),
            "shadows": light.what.casts_shadows,
        });
        placed(&light.name, light.pose, DVec3::ONE, more)
    });
    let cameras = contents.cameras.iter().map(|camera| {
        let it = &camera.what;
        let more = json!({"fov": it.vertical_fov_deg, "orthoHeight": it.ortho_height_m.unwrap_or(0.0), "near": it.near_m, "far": it.far_m});
        placed(&camera.name, camera.pose, DVec3::ONE, more)
    });
    let paths = contents
        .paths
        .iter()
        .map(|path| json!({"name": path.name, "points": Vec::from_iter(path.points.iter().copied().map(position))}));
    [props.collect(), lights.collect(), cameras.collect(), paths.collect()]
}

fn write(job: &Job<'_>) -> Result<Advice> {
    let meshes = [job.prop_meshes(), job.plant_meshes(), job.cover_meshes()].concat();
    job.each_mesh(&meshes, |mesh, files| {
        files.add(&format!("Models/{}.glb", mesh.stem), model_file(job.pictures, mesh.levels())?)
    })?;
    let mut layers = Vec::new();
    let mut tiles = Vec::new();
    for survey in job.surveys {
        layers.extend(write_layers(job, survey)?);
        job.each_tile(survey, survey.side as u64, |tile, surveyed, files| {
            write_tile(job, survey, tile, surveyed, files)
        })?;
        let [low, high] = survey.round_range_m();
        tiles.extend(survey.tiles.iter().map(|tile| json!({"id": tile.stem, "low": low, "high": high})));
    }
    let plant = |mesh: &Mesh| json!({"model": mesh.stem, "trunk": mesh.trunk_m().unwrap_or_default()});
    let [props, lights, cameras, paths] = things(job.contents);
    let level = json!({
        "name": job.contents.name(), "layers": layers, "tiles": tiles,
        "plants": Vec::from_iter(job.plant_meshes().into_iter().map(plant)),
        "props": props, "lights": lights, "cameras": cameras, "paths": paths,
        "start": placed("Player Start", job.contents.start, DVec3::ONE, Value::Null),
    });
    // Two exports can be in one Unity project, so the script's namespace is this folder's own.
    let menu = identity(job)?;
    let id = format!("level_{menu}");
    let mut files = job.output.files();
    files.add_json(&format!("Data/{id}.json"), &level)?;
    files.add(
        "Editor/BuildLevel.cs",
        template!("unity/BuildLevel.cs").replace("LEVEL_ID", &id).replace("LEVEL_MENU", &menu),
    )?;

    let mut advice = Advice::default();
    advice.limit_if(
        job.any(|facts| facts.has_leaning_plants),
        "Unity's trees cannot lean, so leaning plants stand upright",
    );
    let is_turned = job.surveys.iter().flat_map(|survey| &survey.layers).any(|layer| layer.material.turn_deg != 0.0);
    advice.limit_if(is_turned, "a terrain layer cannot be turned");
    advice.limit_if(
        job.contents.grounds.iter().any(|it| !it.is_aligned()),
        "a terrain that is turned against the first is a mesh",
    );
    advice.limits.push("the sky and the player are the project's own".into());
    advice.next_steps = vec![
        "in Unity 2022.3 or later, add the package com.unity.cloud.gltfast by name".into(),
        format!("put this folder into Assets, and choose Tools > Landwright > Build {menu}"),
    ];
    Ok(advice)
}
