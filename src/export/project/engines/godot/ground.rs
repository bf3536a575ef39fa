//! Ground as Godot draws it with no add-on: a grid that our shader lifts and paints, and a height map to walk on.

use glam::{DQuat, DVec3, IVec2, Vec3};

use super::text::{self, HOME, Text, properties, real};
use super::{grid, meshes, textures};
use crate::assets::model::{Part, Texture, Vertex};
use crate::export::pictures::Picture;
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::job::Job;
use crate::export::project::layer::{Layer, packed};
use crate::export::project::samples::Cell;
use crate::export::project::surface::Cells;
use crate::export::project::survey::{Survey, Surveyed, key};
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::space::{Bounds, Pose};
use crate::terrain::palette::ROCK;
use crate::terrain::query::cliffs;

/// The most layers in one tile, as `ground.gdshader` has it.
pub(super) const MOST_LAYERS: usize = 32;

/// The slices of a terrain's texture arrays: each layer's set, and then those for steep ground.
fn slices<'a>(survey: &Survey<'a>) -> Vec<(&'a Layer, bool)> {
    let steep = survey.layers.iter().filter(|layer| layer.has_steep_set()).map(|&layer| (layer, true));
    survey.layers.iter().map(|&layer| (layer, false)).chain(steep).collect()
}

/// The count is in their names, because Godot keeps it in a file that is no longer ours to change.
fn array_paths(survey: &Survey<'_>) -> [String; 2] {
    ["colours", "surfaces"].map(|kind| format!("textures/{}_{kind}_{}.png", survey.ground.stem, slices(survey).len()))
}

fn grid_path(survey: &Survey<'_>) -> String {
    format!("models/{}_grid.tres", survey.ground.stem)
}

/// Writes what a terrain's tiles share.
pub(super) fn write_shared(job: &Job<'_>, survey: &Survey<'_>) -> Result<()> {
    let ground = survey.ground;
    job.output.unit(
        &format!("{} shared", ground.stem),
        key((survey.layers_digest(), survey.side, ground.spacing_m())),
        |files| {
            let slices = slices(survey);
            let side = survey.layers.iter().map(|layer| layer.side()).max().unwrap_or(4);
            let pairs = workers::each((job.progress, "Writing materials"), &slices, |(layer, is_steep)| {
                let maps = layer.maps(*is_steep, Some(side));
                Ok([
                    packed([(&maps.colour, 0), (&maps.colour, 1), (&maps.colour, 2), (&maps.height, 0)]),
                    packed([(&maps.normal, 0), (&maps.normal, 1), (&maps.roughness, 0), (&maps.occlusion, 0)]),
                ])
            })?;
            for (index, path) in array_paths(survey).iter().enumerate() {
                let pixels = pairs.iter().flat_map(|pair| &pair[index].pixels).copied().collect();
                let strip = Texture { size: [side, side * slices.len() as u32], pixels };
                textures::add_array(files, path, &Picture::png(&strip), slices.len())?;
            }
            files.add(&format!("{HOME}/{}", grid_path(survey)), grid::resource(survey.side, ground.spacing_m()))
        },
    )
}

/// Writes the image that the shader and the cover's script read, and refers to it.
///
/// It has a margin of one sample. Red is the height. Green is -1 if the sample's cell is not drawn, and otherwise
/// the number of the cover that grows there, from 1.
pub(super) fn add_samples(
    files: &mut Files<'_>,
    scene: &mut Text,
    survey: &Survey<'_>,
    tile: &Tile<'_>,
    stem: &str,
) -> Result<String> {
    let covers = survey.covers();
    let rect = tile.cells.corners().grown(1);
    let pixel = |sample: IVec2| {
        let code = match tile.samples.cell(sample) {
            Cell::Plain if tile.cells.corners().holds(sample) => {
                let class = tile.cover_at(sample);
                covers.iter().position(|(own, _)| Some(*own) == class).map_or(0.0, |index| index as f32 + 1.0)
            }
            Cell::Plain => 0.0,
            _ => -1.0,
        };
        [tile.samples.height(sample), code]
    };
    let image = text::image("RGFloat", rect.size(), &Vec::from_iter(rect.squares(1).map(pixel)));
    let path = format!("tiles/{stem}_samples.tres");
    files.add(&format!("{HOME}/{path}"), Text::default().resource("Image", image))?;
    Ok(scene.external("Image", &path))
}

fn material(survey: &Survey<'_>, tile: &Tile<'_>, surveyed: &Surveyed) -> String {
    let shares = tile.classes();
    let mut classes = surveyed.facts.classes.clone();
    // Rock comes first, where the shader looks for it on a cliff.
    let rank = |class: &u8| {
        if *class == ROCK && surveyed.facts.has_cliffs { f32::MAX } else { shares.get(class).copied().unwrap_or(0.0) }
    };
    classes.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    classes.truncate(MOST_LAYERS);
    let corners = tile.cells.corners();
    let page = |four: &[u8]| {
        let pixel =
            |sample| std::array::from_fn(|it| four.get(it).map_or(0, |&class| tile.samples.share(sample, class)));
        Vec::<[u8; 4]>::from_iter(corners.squares(1).map(pixel))
    };
    let pages = Vec::from_iter(classes.chunks(4).flat_map(page));
    let slices = slices(survey);
    let slice_of =
        |class: u8, is_steep: bool| slices.iter().position(|(it, steep)| it.class == class && *steep == is_steep);
    let placing = |&class: &u8| {
        let level = slice_of(class, false).unwrap_or_default();
        let right = tile.ground.layer(class).right().as_vec2();
        [level as f32, slice_of(class, true).unwrap_or(level) as f32, right.x, right.y]
    };
    let look = |&class: &u8| {
        let material = &tile.ground.layer(class).material;
        [material.sharpness, if material.is_regular { 0.0 } else { 1.0 }, 0.0, 0.0]
    };

    let mut text = Text::default();
    let samples = text.external("Image", &format!("tiles/{}_samples.tres", surveyed.stem));
    let weights = text.internal(
        "Image",
        text::image("RGBA8", corners.size() * IVec2::new(1, classes.chunks(4).len() as i32), &pages),
    );
    let [colours, surfaces] = array_paths(survey).map(|path| text.external("CompressedTexture2DArray", &path));
    let all = properties![
        "shader" => text.external("Shader", "scripts/ground.gdshader"),
        "shader_parameter/samples" => text.internal("ImageTexture", properties!["image" => samples]),
        "shader_parameter/weights" => text.internal("ImageTexture", properties!["image" => weights]),
        "shader_parameter/colours" => colours,
        "shader_parameter/surfaces" => surfaces,
        "shader_parameter/quads" => text::call("Vector2", tile.cells.size().to_array()),
        "shader_parameter/spacing_m" => real(tile.ground.spacing_m()),
        "shader_parameter/corner_m" => text::call("Vector2", tile.in_terrain(Vec3::ZERO).as_vec2().to_array()),
        "shader_parameter/layer_count" => classes.len(),
        "shader_parameter/placings" => text::call("PackedVector4Array", classes.iter().flat_map(placing)),
        "shader_parameter/looks" => text::call("PackedVector4Array", classes.iter().flat_map(look)),
    ];
    text.resource("ShaderMaterial", all)
}

/// The cliffs as a mesh for the ground's shader. Green tells it not to lift them, and red marks rock.
fn cliff_mesh(tile: &Tile<'_>) -> Option<String> {
    let mut part = Part::default();
    for face in tile.faces(Cells::Cliffs) {
        let colour = Vec3::new(if face.part == cliffs::Part::Rock { 1.0 } else { 0.0 }, 1.0, 0.0);
        part.add_polygon(&face.corners.map(|corner| {
            let uv = (corner.home - tile.square.min).as_vec2().into();
            Vertex { position: corner.position, normal: corner.normal, uv, colour }
        }));
    }
    let surfaces = (!part.indices.is_empty()).then(|| text::list([meshes::surface(&part, &[], None)]))?;
    Some(Text::default().resource("ArrayMesh", properties!["_surfaces" => surfaces]))
}

/// The shape, and its transform in the tile.
///
/// Godot cuts a cell along the other diagonal. So the map is given a quarter turn, which brings that onto ours:
/// its columns run north, and its rows east.
fn height_map(tile: &Tile<'_>) -> (String, String) {
    let spacing_m = tile.ground.spacing_m();
    let corners = tile.cells.corners();
    let samples = (corners.min.x..corners.max.x)
        .flat_map(|x| (corners.min.y..corners.max.y).rev().map(move |z| IVec2::new(x, z)));
    let height = |sample| {
        if tile.samples.is_cut(sample) { f32::NAN } else { (f64::from(tile.samples.height(sample)) / spacing_m) as f32 }
    };
    let data = text::call("PackedFloat32Array", samples.map(height)).replace("NaN", "nan");
    let shape = properties!["map_width" => corners.size().y, "map_depth" => corners.size().x, "map_data" => data];
    let middle = tile.cells.size().as_dvec2() * spacing_m / 2.0;
    let pose = Pose {
        position: DVec3::new(middle.x, 0.0, middle.y),
        rotation: DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2),
    };
    (Text::default().resource("HeightMapShape3D", shape), text::transform(pose, DVec3::splat(spacing_m)))
}

/// Adds a tile's ground and cliffs to its scene.
pub(super) fn add_ground(
    files: &mut Files<'_>,
    scene: &mut Text,
    survey: &Survey<'_>,
    tile: &Tile<'_>,
    surveyed: &Surveyed,
) -> Result<()> {
    let mut add = |scene: &mut Text, kind: &str, suffix: &str, contents: String| -> Result<String> {
        let path = format!("tiles/{}_{suffix}.tres", surveyed.stem);
        files.add(&format!("{HOME}/{path}"), contents)?;
        Ok(scene.external(kind, &path))
    };
    let material = add(scene, "Material", "material", material(survey, tile, surveyed))?;
    let [low, high] = surveyed.facts.range.map(f64::from);
    let size_m = tile.cells.size().as_dvec2() * tile.ground.spacing_m();
    let bounds = Bounds { min: DVec3::Y * (low - 0.1), max: DVec3::new(size_m.x, high + 0.1, size_m.y) };
    let mesh = scene.external("ArrayMesh", &grid_path(survey));
    scene.node(
        ".",
        "Ground",
        "MeshInstance3D",
        properties!["material_override" => material, "custom_aabb" => text::aabb(bounds), "mesh" => mesh],
    );
    if let Some(cliffs) = cliff_mesh(tile) {
        let mesh = add(scene, "ArrayMesh", "cliffs", cliffs)?;
        scene.node(".", "Cliffs", "MeshInstance3D", properties!["material_override" => material, "mesh" => mesh]);
    }
    if tile.ground.is_solid() {
        let body = scene.node(".", "Body", "StaticBody3D", Vec::new());
        let (shape, transform) = height_map(tile);
        let shape = add(scene, "Shape3D", "heights", shape)?;
        scene.node(&body, "Heights", "CollisionShape3D", properties!["transform" => transform, "shape" => shape]);
        add_rim_collision(scene, &body, tile);
    }
    Ok(())
}

/// Adds the triangles that a height map cannot have: the cliffs, and the cells beside them and beside holes.
pub(super) fn add_rim_collision(scene: &mut Text, body: &str, tile: &Tile<'_>) {
    let faces =
        Vec::from_iter(tile.faces(Cells::CliffsAndRims).into_iter().filter(|face| face.part != cliffs::Part::Lip));
    if !faces.is_empty() {
        let shape = meshes::triangle_shape(faces.iter().map(|face| face.corners.map(|corner| corner.position)));
        let shape = scene.internal("ConcavePolygonShape3D", shape);
        scene.node(body, "Cliffs", "CollisionShape3D", properties!["shape" => shape]);
    }
}
