//! The first terrain as the Terrain3D add-on takes it: raw maps and instances, which a script turns into its regions.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use serde_json::{Value, json};

use super::dressing::mesh_path;
use super::text::{self, HOME, Text, properties, quoted, real};
use super::textures;
use crate::export::pictures::Picture;
use crate::export::project::error::{ProjectError, Result};
use crate::export::project::folder::Files;
use crate::export::project::job::Job;
use crate::export::project::layer::packed;
use crate::export::project::names::{digest, stem};
use crate::export::project::samples::Samples;
use crate::export::project::survey::{Survey, key};
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::grid::{Layout, SampleRect};
use crate::level::Level;
use crate::space::Pose;
use crate::terrain::weights::Mix;

const MOST_TEXTURES: usize = 32;
const MOST_MESHES: usize = 256;
const SPACINGS_M: std::ops::RangeInclusive<f64> = 0.25..=100.0;
/// How many regions there can be each way from the origin.
const REACH: i32 = 16;
const HOLE: u32 = 1 << 2;

/// The side of the regions that hold these samples, with sample 0 at vertex `first` of Terrain3D's grid.
fn region_side(layout: &Layout, first: IVec2) -> Option<i32> {
    // A margin of one, so that the vertices past the edge can be holes.
    let vertices = layout.rect().grown(1).moved(first);
    [256, 512, 1024, 2048]
        .into_iter()
        .find(|side| vertices.min.min_element() >= -REACH * side && vertices.max.max_element() <= REACH * side)
}

/// Terrain3D's vertices lie at whole multiples of its spacing, near the origin. The level is moved to put the samples there.
pub(super) fn origin(level: &Level) -> Result<Pose> {
    let Some(&(_, frame, terrain)) = level.placed_terrains().first() else { return Ok(Pose::default()) };
    let layout = &terrain.layout;
    if !SPACINGS_M.contains(&layout.spacing_m) {
        return Err(ProjectError::PastTerrain3d(format!(
            "a spacing from 0.25 m to 100 m, and this has {} m",
            layout.spacing_m
        )));
    }
    let corner = frame.rotation.inverse() * frame.position + DVec3::ZERO.with_xz(layout.origin_m);
    let in_place = (corner.xz() / layout.spacing_m).round().clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_ivec2();
    let centred = -(layout.cells.min + layout.cells.max) / 2;
    let first =
        [in_place, centred].into_iter().find(|&first| region_side(layout, first).is_some()).ok_or_else(|| {
            ProjectError::PastTerrain3d(format!(
                "at most 65,533 quads a side, and this has {}",
                layout.cells.size().max_element()
            ))
        })?;
    let shift = DVec3::ZERO.with_xz(corner.xz() - first.as_dvec2() * layout.spacing_m);
    Ok(Pose { position: frame.rotation * shift, rotation: frame.rotation })
}

/// A control pixel has two textures, and a blend from the first to the second. They are the heaviest two classes.
fn control(mix: Mix, ids: &[u32; 256]) -> u32 {
    let mut shares = mix.shares();
    let (base, most) = shares.next().unwrap_or((mix.class(), 1.0));
    let (overlay, next) = shares.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((base, 0.0));
    ids[usize::from(base)] << 27
        | ids[usize::from(overlay)] << 22
        | ((next / (most + next) * 255.0).round() as u32) << 14
}

/// Writes the maps of each region, and returns their entries of the index, each with a hash of its contents.
fn write_regions(job: &Job<'_>, survey: &Survey<'_>, first: IVec2, side: i32) -> Result<Vec<(Value, u64)>> {
    let ground = survey.ground;
    let mut ids = [0; 256];
    for (id, layer) in (0..).zip(&survey.layers) {
        ids[usize::from(layer.class)] = id;
    }
    let places = survey.tiles.iter().flat_map(|tile| ground.cells_in(tile.square).corners().moved(first).squares(side));
    let places =
        Vec::from_iter(BTreeSet::from_iter(places.map(|at| [at.y, at.x])).into_iter().map(|[z, x]| IVec2::new(x, z)));
    workers::each((job.progress, "Writing regions"), &places, |&at| {
        let samples = SampleRect { min: at * side, max: (at + 1) * side }.moved(-first);
        let stem = format!("{HOME}/terrain3d/region_x{}_z{}", at.x, at.y).replace('-', "m");
        let near = Vec::from_iter(survey.tiles_in(samples).map(|tile| tile.facts.all));
        let key = key((near, samples, survey.layers_digest(), ground.frame));
        job.output.unit(&stem, key, |files| {
            let read = Samples::read(ground.terrain, samples);
            let heights =
                samples.squares(1).map(|sample| (f64::from(read.height(sample)) + ground.frame.position.y) as f32);
            files.add(&format!("{stem}.height"), bytemuck::cast_slice(&Vec::from_iter(heights)))?;
            let controls = samples
                .squares(1)
                .map(|sample| control(read.mix(sample), &ids) | (u32::from(read.is_cut(sample)) * HOLE));
            files.add(&format!("{stem}.control"), bytemuck::cast_slice(&Vec::from_iter(controls)))
        })?;
        Ok((
            json!({"x": at.x, "z": at.y, "height": format!("res://{stem}.height"), "control": format!("res://{stem}.control")}),
            key,
        ))
    })
}

/// Returns the path of the list of them.
fn write_assets(job: &Job<'_>, survey: &Survey<'_>) -> Result<String> {
    let paths = |stem: &str| ["albedo_height", "normal_roughness"].map(|kind| format!("textures/{stem}_{kind}.png"));
    workers::each((job.progress, "Writing materials"), &survey.layers, |layer| {
        job.output.unit(&format!("layer {}", layer.stem), key(layer.digest), |files| {
            // Terrain3D wants all of one size.
            let maps = layer.maps(false, Some(crate::assets::texture_set::MAX_DRAWN_SIDE));
            for (path, (picture, alpha)) in
                paths(&layer.stem).iter().zip([(&maps.colour, &maps.height), (&maps.normal, &maps.roughness)])
            {
                let texture = packed([(picture, 0), (picture, 1), (picture, 2), (alpha, 0)]);
                textures::add_texture(files, path, &Picture::png(&texture), true)?;
            }
            Ok(())
        })
    })?;
    let mut files = job.output.files();
    let mut assets = Text::default();
    let mut texture_list = Vec::new();
    for (id, layer) in survey.layers.iter().enumerate() {
        let [albedo, normal] = paths(&layer.stem).map(|path| assets.external("Texture2D", &path));
        let all = properties![
            "name" => quoted(&layer.name), "id" => id, "albedo_texture" => albedo, "normal_texture" => normal,
            // Terrain3D halves it where the control map gives no scale.
            "uv_scale" => real((2.0 / layer.material.size_m).clamp(0.001, 2.0)),
            "detiling_shift" => real(if layer.material.is_regular { 0.0 } else { 0.3 }),
        ];
        texture_list.push(assets.internal("Terrain3DTextureAsset", all));
    }
    let mut mesh_list = Vec::new();
    for (id, mesh) in survey.plants.iter().enumerate() {
        let mut scene = Text::default();
        let shown = scene.external("ArrayMesh", &mesh_path(mesh));
        scene.root(&mesh.stem, "MeshInstance3D", properties!["mesh" => shown]);
        let path = format!("models/{}.tscn", mesh.stem);
        files.add(&format!("{HOME}/{path}"), scene.scene())?;
        let scene = assets.external("PackedScene", &path);
        let all = properties!["name" => quoted(&mesh.name), "id" => id, "scene_file" => scene, "lod0_range" => real(mesh.view_range_m())];
        mesh_list.push(assets.internal("Terrain3DMeshAsset", all));
    }
    let lists = properties!["mesh_list" => text::list(mesh_list), "texture_list" => text::list(texture_list)];
    let assets = assets.resource("Terrain3DAssets", lists);
    // Terrain3D rewrites this file whenever a scene is saved, so a new list needs a new name.
    let path = format!("terrain3d/{}.tres", stem("assets", &assets));
    files.add_starter(&format!("{HOME}/{path}"), assets)?;
    Ok(path)
}

fn instances_path(stem: &str) -> String {
    format!("{HOME}/terrain3d/{stem}.instances")
}

/// Writes a tile's plants in the order of their meshes' stems. Each is twelve floats, as a MultiMesh has it.
pub(super) fn add_instances(files: &mut Files<'_>, tile: &Tile<'_>, stem: &str) -> Result<()> {
    let mut batches = Vec::from_iter(&tile.plants);
    batches.sort_by_key(|batch| &batch.mesh.stem);
    let all = batches.into_iter().flat_map(|batch| &batch.instances);
    let rows = Vec::from_iter(
        all.map(|&(pose, size)| text::rows(tile.frame().carry(tile.on_either_diagonal(pose)), DVec3::splat(size))),
    );
    if rows.is_empty() { Ok(()) } else { files.add(&instances_path(stem), bytemuck::cast_slice(&rows)) }
}

pub(super) fn check(survey: &Survey<'_>) -> Result<()> {
    let counts =
        [(survey.layers.len(), MOST_TEXTURES, "materials"), (survey.plants.len(), MOST_MESHES, "shapes of plants")];
    match counts.into_iter().find(|(count, most, _)| count > most) {
        Some((count, most, things)) => {
            Err(ProjectError::PastTerrain3d(format!("at most {most} {things}, and this uses {count}")))
        }
        None => Ok(()),
    }
}

/// Writes the regions and the assets, and adds the terrain and its builder to the level's scene.
pub(super) fn add_terrain(job: &Job<'_>, survey: &Survey<'_>, scene: &mut Text) -> Result<()> {
    let ground = survey.ground;
    let first = (ground.frame_at(IVec2::ZERO).position.xz() / ground.spacing_m()).round().as_ivec2();
    let side = region_side(&ground.terrain.layout, first).unwrap_or(2048);
    let assets = write_assets(job, survey)?;
    let (regions, keys): (Vec<_>, Vec<_>) = write_regions(job, survey, first, side)?.into_iter().unzip();
    let id_of = |stem: &String| survey.plants.iter().position(|mesh| mesh.stem == *stem);
    let instances = survey.tiles.iter().filter(|tile| !tile.facts.plants.is_empty()).map(|tile| {
        let batches =
            Vec::from_iter(tile.facts.plants.iter().map(|(stem, count)| json!({"mesh": id_of(stem), "count": count})));
        json!({"file": format!("res://{}", instances_path(&tile.stem)), "batches": batches})
    });
    let stamp = format!("{:016x}", digest(keys));
    let index =
        json!({"stamp": stamp, "region_size": side, "regions": regions, "instances": Vec::from_iter(instances)});
    job.output.files().add_json(&format!("{HOME}/terrain3d/index.json"), &index)?;

    let script = scene.external("Script", "scripts/build_terrain3d.gd");
    let builder = scene.node(".", "TerrainBuilder", "Node3D", properties!["script" => script]);
    let all = properties![
        "data_directory" => quoted("res://terrain3d_data"),
        // Nothing is drawn beyond the regions.
        "material" => scene.internal("Terrain3DMaterial", properties!["world_background" => 0]),
        "assets" => scene.external("Terrain3DAssets", &assets),
        "collision_mode" => u8::from(ground.is_solid()),
        "vertex_spacing" => real(ground.spacing_m()),
    ];
    scene.node(&builder, "Terrain3D", "Terrain3D", all);
    job.output
        .files()
        .add_starter("terrain3d_data/README.txt", "Terrain3D saves its regions here. Landwright does not touch them.\n")
}
