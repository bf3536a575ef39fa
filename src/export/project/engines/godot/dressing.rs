//! What stands and lies on a tile, as nodes of its scene: plants, ground cover, water and decals.

use glam::{DVec3, Vec3};

use super::meshes;
use super::text::{self, HOME, Text, properties, real};
use crate::export::pictures::Pictures;
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::layer::COVER_PER_M2;
use crate::export::project::mesh::Mesh;
use crate::export::project::pieces::Piece;
use crate::export::project::survey::Survey;
use crate::export::project::tile::Tile;

pub(super) fn mesh_path(mesh: &Mesh) -> String {
    format!("models/{}.tres", mesh.stem)
}

/// A convex shape around what blocks the player in a plant, if anything does.
fn obstacle_shape(scene: &mut Text, mesh: &Mesh) -> Option<String> {
    let corners = mesh.look.model.obstacle().as_flattened();
    let ways = (0..27)
        .filter(|&way| way != 13)
        .map(|way| DVec3::new(f64::from(way % 3), f64::from(way / 3 % 3), f64::from(way / 9)) - 1.0);
    let mut points: Vec<Vec3> = Vec::new();
    for way in ways {
        let farthest = corners.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))?.as_vec3();
        if !points.contains(&farthest) {
            points.push(farthest);
        }
    }
    (points.len() > 3).then(|| scene.internal("ConvexPolygonShape3D", properties!["points" => text::points(points)]))
}

pub(super) fn add_plants(scene: &mut Text, tile: &Tile<'_>) {
    const TRANSFORM_3D: u8 = 1;
    // Godot measures from the middle of all of them.
    let radius_m = (tile.cells.size().as_dvec2() * tile.ground.spacing_m()).length() / 2.0;
    for batch in &tile.plants {
        let numbers = batch.instances.iter().flat_map(|&(pose, size)| text::rows(pose, DVec3::splat(size))).flatten();
        let multimesh = properties![
            "transform_format" => TRANSFORM_3D,
            "instance_count" => batch.instances.len(),
            "mesh" => scene.external("ArrayMesh", &mesh_path(batch.mesh)),
            "buffer" => text::call("PackedFloat32Array", numbers),
        ];
        let range_m = (batch.mesh.view_range_m() + radius_m).round();
        let mut all =
            properties!["visibility_range_end" => real(range_m), "multimesh" => scene.internal("MultiMesh", multimesh)];
        if let Some(shape) = obstacle_shape(scene, batch.mesh) {
            all.extend(properties!["script" => scene.external("Script", "scripts/obstacles.gd"), "shape" => shape]);
        }
        scene.node(".", &batch.mesh.stem, "MultiMeshInstance3D", all);
    }
}

/// `samples` refers to the tile's image of heights and cover.
pub(super) fn add_cover(scene: &mut Text, survey: &Survey<'_>, samples: &str) {
    let meshes =
        Vec::from_iter(survey.covers().into_iter().map(|(_, mesh)| scene.external("ArrayMesh", &mesh_path(mesh))));
    if !meshes.is_empty() {
        let all = properties![
            "script" => scene.external("Script", "scripts/cover.gd"),
            "samples" => samples,
            "spacing_m" => real(survey.ground.spacing_m()),
            "per_square_metre" => real(COVER_PER_M2),
            "meshes" => text::list(meshes),
        ];
        scene.node(".", "Cover", "Node3D", all);
    }
}

pub(super) fn add_piece(
    files: &mut Files<'_>,
    scene: &mut Text,
    pictures: &Pictures,
    stem: &str,
    piece: Piece,
) -> Result<()> {
    let path = format!("tiles/{stem}_{}.tres", piece.name.to_lowercase());
    let resource = meshes::array_mesh(files, pictures, &[piece.look])?;
    files.add(&format!("{HOME}/{path}"), resource)?;
    let mesh = scene.external("ArrayMesh", &path);
    scene.node(
        ".",
        piece.name,
        "MeshInstance3D",
        properties!["cast_shadow" => u8::from(piece.is_solid), "mesh" => mesh],
    );
    Ok(())
}
