//! glTF, for Blender and the web: one GLB, or for large ground one with the props and one for each tile.

use glam::DVec3;
use serde_json::{Value, json};

use super::engine::{Engine, scenes_own_origin};
use crate::export::gltf::{Document, Node};
use crate::export::project::contents::{Camera, Contents, colour_and_intensity};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::ground::COVER_REACH_M;
use crate::export::project::job::{Advice, Job};
use crate::export::project::layer::Colouring;
use crate::export::project::pieces::Piece;
use crate::export::project::surface::Cells;
use crate::export::project::survey::key;
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::level::components::{Light, LightKind};

pub(super) const ENGINE: Engine = Engine { origin: scenes_own_origin, tile_side: |_| 256, write };

/// With more tiles than this, each is a file of its own.
const MOST_TILES_IN_ONE_FILE: usize = 16;

fn light_json(name: &str, light: &Light) -> Value {
    let (colour, intensity) = colour_and_intensity(light);
    let kind = match light.kind {
        LightKind::Directional => "directional",
        LightKind::Point => "point",
        LightKind::Spot => "spot",
    };
    let mut json = json!({"name": name, "type": kind, "color": colour, "intensity": intensity});
    if light.kind != LightKind::Directional && light.range_m > 0.0 {
        json["range"] = json!(light.range_m);
    }
    if light.kind == LightKind::Spot {
        let outer = light.cone_radians[1].clamp(1e-3, 1.57);
        json["spot"] =
            json!({"innerConeAngle": light.cone_radians[0].clamp(0.0, outer - 1e-4), "outerConeAngle": outer});
    }
    json
}

fn camera_json(name: &str, camera: &Camera) -> Value {
    let Camera { vertical_fov_deg, ortho_height_m, near_m, far_m } = *camera;
    match ortho_height_m {
        Some(height) => json!({"name": name, "type": "orthographic",
            "orthographic": {"xmag": height * 8.0 / 9.0, "ymag": height / 2.0, "znear": near_m, "zfar": far_m}}),
        None => json!({"name": name, "type": "perspective",
            "perspective": {"yfov": vertical_fov_deg.to_radians(), "znear": near_m, "zfar": far_m}}),
    }
}

/// Adds all but the tiles, and returns the nodes.
fn add_scene(document: &mut Document<'_>, contents: &Contents<'_>) -> Vec<usize> {
    let mut nodes = Vec::new();
    let named = |name: &str, id: &str| Node { extras: json!({"id": id}), ..Node::named(name) };
    for prop in &contents.props {
        let mesh = document.mesh(&prop.what.mesh.look, Some(&prop.what.mesh.name));
        nodes.push(Node { mesh, ..named(&prop.name, &prop.id) }.placed(prop.pose, prop.what.scale));
    }
    for light in &contents.lights {
        let extensions = document.light(light_json(&light.name, &light.what));
        nodes.push(Node { extensions, ..named(&light.name, &light.id) }.placed(light.pose, DVec3::ONE));
    }
    for camera in &contents.cameras {
        let index = document.item("cameras", camera_json(&camera.name, &camera.what));
        nodes.push(Node { camera: Some(index), ..named(&camera.name, &camera.id) }.placed(camera.pose, DVec3::ONE));
    }
    for path in &contents.paths {
        let points = Vec::from_iter(path.points.iter().map(|point| point.as_vec3()));
        nodes.push(Node { extras: json!({"points": points}), ..Node::named(&path.name) });
    }
    nodes.push(Node::named("Player Start").placed(contents.start, DVec3::ONE));
    nodes.iter().map(|node| document.node(node)).collect()
}

fn add_tile(document: &mut Document<'_>, stem: &str, tile: &Tile<'_>, pieces: &[Piece]) -> usize {
    let mut children = Vec::new();
    for piece in pieces {
        let name = format!("{} {stem}", piece.name);
        let mesh = document.mesh(&piece.look, Some(&name));
        children.push(document.node(&Node { mesh, ..Node::named(&name) }));
    }
    for batch in tile.plants.iter().chain(&tile.cover_near_viewpoints()) {
        if let Some(mesh) = document.mesh(&batch.mesh.look, Some(&batch.mesh.name)) {
            let extensions = document.instances(&batch.instances);
            children.push(document.node(&Node { mesh: Some(mesh), extensions, ..Node::named(&batch.mesh.name) }));
        }
    }
    document.node(&Node { children, ..Node::named(stem) }.placed(tile.frame(), DVec3::ONE))
}

fn add_file(files: &mut Files<'_>, name: &str, document: Document<'_>, roots: &[usize]) -> Result<()> {
    let mut file = Vec::new();
    for picture in document.finish(roots, &mut file)? {
        files.add(&format!("textures/{}", picture.file_name()), picture.0)?;
    }
    files.add(name, file)
}

fn write_one_file(job: &Job<'_>) -> Result<()> {
    let tiles =
        Vec::from_iter(job.surveys.iter().flat_map(|survey| survey.tiles.iter().map(|tile| (survey.ground, tile))));
    let key = key((Vec::from_iter(tiles.iter().map(|(_, tile)| tile.facts.all)), job.contents.digest()));
    job.output.unit("level", key, |files| {
        let mut document = Document::new(job.pictures, None);
        let built = workers::each((job.progress, "Writing the ground"), &tiles, |(ground, surveyed)| {
            let tile = Tile::read(ground, surveyed.square);
            Ok((&surveyed.stem, tile.pieces(Cells::All, Colouring::Vertices, job.pictures), tile))
        })?;
        let mut roots =
            Vec::from_iter(built.iter().map(|(stem, pieces, tile)| add_tile(&mut document, stem, tile, pieces)));
        roots.extend(add_scene(&mut document, job.contents));
        add_file(files, "level.glb", document, &roots)
    })
}

fn write_tiles(job: &Job<'_>) -> Result<()> {
    let mut index = Vec::new();
    for survey in job.surveys {
        job.each_tile(survey, 0, |tile, surveyed, files| {
            let mut document = Document::new(job.pictures, Some("../textures/"));
            let root = add_tile(
                &mut document,
                &surveyed.stem,
                tile,
                &tile.pieces(Cells::All, Colouring::Vertices, job.pictures),
            );
            add_file(files, &format!("tiles/{}.glb", surveyed.stem), document, &[root])
        })?;
        index.extend(survey.tiles.iter().map(|tile| {
            let corner = survey.ground.frame_at(tile.square.min).position;
            json!({"file": format!("tiles/{}.glb", tile.stem), "corner": corner, "side_m": f64::from(survey.side) * survey.ground.spacing_m()})
        }));
    }
    job.output.files().add_json("tiles.json", &index)?;
    job.output.unit("props", key(job.contents.digest()), |files| {
        let mut document = Document::new(job.pictures, Some("textures/"));
        let roots = add_scene(&mut document, job.contents);
        add_file(files, "level.glb", document, &roots)
    })
}

fn write(job: &Job<'_>) -> Result<Advice> {
    let is_one_file = job.surveys.iter().map(|survey| survey.tiles.len()).sum::<usize>() <= MOST_TILES_IN_ONE_FILE;
    let mut advice = Advice::default();
    advice.limits.push("glTF has no collision and no sky".into());
    let cover = format!("ground cover is only within {COVER_REACH_M} m of the player start and the first cameras");
    advice.limit_if(!job.cover_meshes().is_empty(), &cover);
    let files = if is_one_file {
        write_one_file(job)?;
        "level.glb"
    } else {
        write_tiles(job)?;
        "level.glb and the files in tiles, which tiles.json lists"
    };
    advice
        .next_steps
        .push(format!("open {files}. In Blender 5, use File > Import > glTF, and set Lighting Mode to Unitless"));
    Ok(advice)
}
