//! The level's own scene: its sky, tiles, props, lights, cameras, paths and player start.

use glam::{DVec3, Vec3};

use super::dressing::mesh_path;
use super::meshes;
use super::text::{self, Properties, Text, properties, quoted, real};
use crate::export::project::contents::{Camera, Contents, Placed, Prop, colour_and_intensity, reach_m};
use crate::export::project::mesh::Mesh;
use crate::export::project::survey::Survey;
use crate::level::components::{Light, LightKind};
use crate::space::Pose;

/// With more tiles than this, the game loads each when the camera comes near it.
const MOST_TILES_AT_ONCE: usize = 256;

pub(super) fn shape_path(mesh: &Mesh) -> String {
    format!("models/{}_shape.tres", mesh.stem)
}

/// Whether a prop uses its mesh's own shape. Godot's physics takes only a scale that is the same each way.
pub(super) fn shares_shape(prop: &Prop) -> bool {
    prop.is_solid && prop.scale.x > 0.0 && prop.scale == DVec3::splat(prop.scale.x)
}

fn placed<T>(thing: &Placed<T>) -> Properties {
    properties!["transform" => text::transform(thing.pose, DVec3::ONE), "metadata/id" => quoted(&thing.id)]
}

pub(super) fn add_sky(scene: &mut Text, contents: &Contents<'_>) {
    const SKY: u8 = 2;
    const FILMIC: u8 = 2;
    let light = contents.scene.level().sky();
    let haze = contents.grounds.first().and_then(|ground| ground.entity.extension().haze).unwrap_or(1.0);
    let horizon = text::colour(light.upper.lerp(Vec3::splat(light.upper.max_element()), 0.3) * 0.75, 1.0);
    let colours = properties![
        "sky_top_color" => text::colour(light.upper * light.upper * 0.5, 1.0),
        "sky_horizon_color" => horizon,
        "ground_bottom_color" => text::colour(light.lower * 0.5, 1.0),
        "ground_horizon_color" => horizon,
        // A sky of the usual intensity is Godot's usual one.
        "energy_multiplier" => real((light.intensity / 0.2).min(4.0)),
    ];
    let material = scene.internal("ProceduralSkyMaterial", colours);
    let environment = properties![
        "background_mode" => SKY,
        "sky" => scene.internal("Sky", properties!["sky_material" => material]),
        "tonemap_mode" => FILMIC,
        "fog_enabled" => haze > 0.0,
        "fog_light_color" => horizon,
        "fog_density" => real(0.0002 * haze),
        "fog_sky_affect" => real(0.0),
    ];
    let environment = scene.internal("Environment", environment);
    scene.node(".", "Sky", "WorldEnvironment", properties!["environment" => environment]);
}

pub(super) fn add_tiles(scene: &mut Text, survey: &Survey<'_>) {
    let ground = survey.ground;
    let parent = scene.node(".", &ground.entity.name, "Node3D", Vec::new());
    for tile in &survey.tiles {
        let path = format!("tiles/{}.tscn", tile.stem);
        let mut all = properties!["transform" => text::transform(ground.frame_at(tile.square.min), DVec3::ONE)];
        if survey.tiles.len() <= MOST_TILES_AT_ONCE {
            scene.instance(&parent, &tile.stem, &path, all);
            continue;
        }
        let side_m = f64::from(survey.side) * ground.spacing_m();
        all.extend(
            properties!["script" => scene.external("Script", "scripts/streamed_tile.gd"), "side_m" => real(side_m)],
        );
        let holder = scene.node(&parent, &tile.stem, "Node3D", all);
        scene.node_with(
            Some(&holder),
            "Placeholder",
            &format!("instance_placeholder=\"res://{}/{path}\"", text::HOME),
            Vec::new(),
        );
    }
}

fn add_prop(scene: &mut Text, parent: &str, prop: &Placed<Prop>) {
    let Prop { mesh, scale, is_solid, casts_shadows, .. } = &prop.what;
    let body = scene.node(parent, &prop.name, if *is_solid { "StaticBody3D" } else { "Node3D" }, placed(prop));
    let scaled = text::transform(Pose::default(), *scale);
    let shown = scene.external("ArrayMesh", &mesh_path(mesh));
    scene.node(
        &body,
        "Mesh",
        "MeshInstance3D",
        properties!["transform" => scaled, "cast_shadow" => u8::from(*casts_shadows), "mesh" => shown],
    );
    if !is_solid {
        return;
    }
    let shape = if shares_shape(&prop.what) {
        properties!["transform" => scaled, "shape" => scene.external("Shape3D", &shape_path(mesh))]
    } else {
        let triangles = mesh.collision().map(|corners| corners.map(|corner| (corner * scale).as_vec3()));
        properties!["shape" => scene.internal("ConcavePolygonShape3D", meshes::triangle_shape(triangles))]
    };
    scene.node(&body, "Shape", "CollisionShape3D", shape);
}

fn light_properties(light: &Light, contents: &Contents<'_>) -> (&'static str, Properties) {
    let colour = text::colour(colour_and_intensity(light).0, 1.0);
    let mut all = properties!["light_color" => colour, "light_energy" => real(contents.energy(light)), "shadow_enabled" => light.casts_shadows];
    let reach = real(reach_m(light));
    let (kind, more) = match light.kind {
        LightKind::Directional => ("DirectionalLight3D", properties!["directional_shadow_max_distance" => real(300.0)]),
        // An attenuation of 2 is the inverse square.
        LightKind::Point => ("OmniLight3D", properties!["omni_range" => reach, "omni_attenuation" => real(2.0)]),
        LightKind::Spot => {
            let angle = real(light.cone_radians[1].to_degrees().min(89.0));
            ("SpotLight3D", properties!["spot_range" => reach, "spot_attenuation" => real(2.0), "spot_angle" => angle])
        }
    };
    all.extend(more);
    (kind, all)
}

fn camera_properties(camera: &Camera) -> Properties {
    let lens = match camera.ortho_height_m {
        Some(height) => properties!["projection" => 1, "size" => real(height)],
        None => properties!["fov" => real(camera.vertical_fov_deg)],
    };
    [lens, properties!["near" => real(camera.near_m), "far" => real(camera.far_m)]].concat()
}

/// Adds all that is not ground.
pub(super) fn add_things(scene: &mut Text, contents: &Contents<'_>) {
    let [props, lights, cameras, paths] =
        ["Props", "Lights", "Cameras", "Paths"].map(|name| scene.node(".", name, "Node3D", Vec::new()));
    for prop in &contents.props {
        add_prop(scene, &props, prop);
    }
    for light in &contents.lights {
        let (kind, own) = light_properties(&light.what, contents);
        scene.node(&lights, &light.name, kind, [placed(light), own].concat());
    }
    for probe in &contents.probes {
        let size = text::call("Vector3", [2.0 * probe.what.radius_m as f32; 3]);
        let own = properties!["intensity" => real(probe.what.intensity), "size" => size];
        scene.node(&lights, &probe.name, "ReflectionProbe", [placed(probe), own].concat());
    }
    for camera in &contents.cameras {
        scene.node(&cameras, &camera.name, "Camera3D", [placed(camera), camera_properties(&camera.what)].concat());
    }
    for path in &contents.paths {
        // Each point has two handles before its place.
        let points = text::points(path.points.iter().flat_map(|point| [Vec3::ZERO, Vec3::ZERO, point.as_vec3()]));
        let tilts = text::call("PackedFloat32Array", path.points.iter().map(|_| 0));
        let data = format!("{{\n\"points\": {points},\n\"tilts\": {tilts}\n}}");
        let curve = scene.internal("Curve3D", properties!["_data" => data, "point_count" => path.points.len()]);
        scene.node(&paths, &path.name, "Path3D", properties!["curve" => curve]);
    }
    let start = properties!["transform" => text::transform(contents.start, DVec3::ONE)];
    scene.node_with(Some("."), "PlayerStart", "type=\"Marker3D\" groups=[\"player_start\"]", start);
}
