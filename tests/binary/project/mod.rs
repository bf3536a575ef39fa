//! `export --project`. Each target's files are read back, by its real reader where one runs here, and compared with
//! what the level itself answers.

mod gltf;
mod godot;
mod jarvig;
mod report;
mod unity;
mod unreal;
mod updating;

use std::path::{Path, PathBuf};

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use serde_json::{Value, json};

use crate::Folder;
use crate::helpers::script;

/// A name that would end a string, start a node or leave a folder, were it not kept as text.
const ODD_NAME: &str = "a\"] \\ ../b: %s\n[node]'";
const TERRAIN_AT: DVec3 = dvec3(30.0, 5.0, -20.0);
const SPACING_M: f64 = 2.0;
/// The middle of a hole, in the scene.
const HOLE: DVec2 = dvec2(151.0, -79.0);

/// A cube that is turned and stretched.
const BEACON: (DVec3, [f64; 4], DVec3) =
    (dvec3(70.0, 32.0, -30.0), [0.1, 0.3, 0.5, 0.806_225_774_829_855], dvec3(6.0, 12.0, 9.0));

const EYE: DVec3 = dvec3(0.0, 70.0, 90.0);

fn eye_rotation() -> DQuat {
    DQuat::from_rotation_y(-0.35) * DQuat::from_rotation_x(-0.5)
}

/// Where the beacon's corner at +X, +Y and +Z is.
fn beacon_corner() -> DVec3 {
    BEACON.0 + DQuat::from_array(BEACON.1) * (BEACON.2 / 2.0)
}

/// A folder with `a.jarviglevel`, which has one of everything, and no symmetry that could hide a mirror or an offset.
fn dressed() -> Folder {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let red = json!({"material": {"base_color": [1, 0, 0, 1], "emissive": [1, 0, 0, 1]}});
    let lines = [
        json!({"op": "delete", "entity": "Terrain"}),
        json!({"op": "add_terrain", "name": "Land", "size": [320, 192], "spacing": SPACING_M, "chunk": 64, "at": TERRAIN_AT}),
        json!({"op": "rename", "name": ODD_NAME}),
        json!({"op": "stroke", "tool": "sculpt", "points": [[90, -40]], "radius": 120, "strength": 18}),
        json!({"op": "stroke", "tool": "noise", "points": [[100, 0]], "radius": 90, "strength": 1.5, "size": 5}),
        json!({"op": "stroke", "tool": "sculpt", "points": [[-120, 50]], "radius": 24, "strength": 4, "invert": true}),
        json!({"op": "stroke", "tool": "cliff", "points": [[-110, -60], [-90, -60]], "radius": 16, "step": 6}),
        json!({"op": "stroke", "tool": "hole", "points": [HOLE - TERRAIN_AT.xz()], "radius": 6}),
        json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[130, 60]], "radius": 24, "opacity": 1}),
        json!({"op": "set_class", "class": 3, "name": ODD_NAME.replace('\n', " ")}),
        json!({"op": "add_feature", "id": "Lake", "kind": "lake", "points": [[-120, 50]], "level": -1}),
        json!({"op": "add_feature", "id": "River", "kind": "river", "points": [[-50, -80], [-56, 80]], "width": 8}),
        json!({"op": "add_feature", "id": ODD_NAME.replace('\n', " "), "kind": "road", "points": [[-90, 10], [-10, 20]]}),
        json!({"op": "add_feature", "id": "Fence", "kind": "row", "points": [[-20, 50], [0, 60]]}),
        json!({"op": "scatter", "models": ["pine"], "points": [[110, 10]], "radius": 40, "density": 0.6}),
        json!({"op": "scatter", "models": ["rock"], "points": [[60, 40]], "radius": 25, "density": 0.8, "lean": 1}),
        json!({"op": "spawn", "model": "house", "name": ODD_NAME, "at": [0, -20], "placement": "base"}),
        json!({"op": "spawn", "mesh": "cube", "name": "Beacon", "at": BEACON.0, "rotation": BEACON.1, "scale": BEACON.2}),
        json!({"op": "set", "entity": "Beacon", "component": "MeshRenderer", "fields": red}),
        json!({"op": "spawn", "kind": "decal", "name": "Stain", "at": [-10, 30], "scale": [24, 1, 14]}),
        json!({"op": "set_decal", "entity": "Stain", "color": [0.8, 0, 0.8], "opacity": 1}),
        json!({"op": "spawn", "kind": "point_light", "at": [10, 14, 5]}),
        json!({"op": "spawn", "kind": "spot_light", "at": [14, 14, 5]}),
        json!({"op": "spawn", "kind": "camera", "name": "Eye", "at": EYE, "rotation": eye_rotation()}),
        json!({"op": "spawn", "kind": "player_start", "at": [20, 0], "placement": "surface"}),
    ];
    folder.edit("a.jarviglevel", &lines);
    folder
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files =
        Vec::from_iter(entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }));
    files.sort();
    files
}

fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

/// Places all over the ground and off its grid, in the scene. The first are in the hole and across the cliff.
fn places() -> Vec<DVec2> {
    let across_cliff = (0..24).map(|step| dvec2(-70.3, -104.4 + 2.0 * f64::from(step)));
    let spread = (1..200)
        .map(|step| (f64::from(step) * dvec2(0.754_877, 0.569_84)).fract() * dvec2(316.0, 188.0) - dvec2(158.0, 94.0));
    [HOLE + 0.3].into_iter().chain(across_cliff).chain(spread.map(|at| at + TERRAIN_AT.xz())).collect()
}

impl Folder {
    /// Returns the report.
    fn export(&self, target: &str, out: &str) -> String {
        self.run(&format!("export a.jarviglevel --project {target} -o {out}"), "")
    }

    /// The height of the drawn ground at places of the scene, as the editor's own rays find it.
    fn ground_at(&self, places: impl IntoIterator<Item = DVec2>) -> Vec<Option<f64>> {
        let rays = Vec::from_iter(
            places
                .into_iter()
                .map(|at| json!({"op": "ray", "from": [at.x, 500, at.y], "dir": [0, -1, 0], "terrain": "Land"})),
        );
        self.json("apply a.jarviglevel -", &script(&rays))
            .iter()
            .map(|hit| hit["distance"].as_f64().map(|it| 500.0 - it))
            .collect()
    }

    /// `found` are heights that a reader gives at [`places`].
    #[track_caller]
    fn assert_heights(&self, found: &Value, within_m: f64) {
        let expected = self.ground_at(places());
        assert_eq!((expected[0], expected.len()), (None, found.as_array().unwrap().len()));
        for ((at, expected), found) in places().into_iter().zip(expected).zip(parsed::<Vec<Option<f64>>>(found)) {
            let agrees = expected.zip(found).map_or(expected == found, |(a, b)| (a - b).abs() < within_m);
            assert!(agrees, "at {at} the ground is at {expected:?}, and the export's at {found:?}");
        }
    }

    /// `vertices` are some of an export's ground, in the scene frame.
    #[track_caller]
    fn assert_on_ground(&self, vertices: &[DVec3], within_m: f64) {
        assert!(vertices.len() > 100, "{}", vertices.len());
        let lines = Vec::from_iter(vertices.iter().map(|at| json!({"op": "probe", "at": (at - TERRAIN_AT).xz()})));
        for (vertex, probe) in vertices.iter().zip(self.json("apply a.jarviglevel -", &script(&lines))) {
            let height = probe["height"].as_f64().map(|height| height + TERRAIN_AT.y);
            assert!(
                height.is_some_and(|height| (height - vertex.y).abs() < within_m),
                "{vertex} is not on the ground, at {height:?}"
            );
        }
    }

    /// `feet` are where an export's plants stand, in the scene frame. Each may be sunk a little, and none may float.
    #[track_caller]
    fn assert_plants(&self, feet: &[DVec3], sunk_m: f64) {
        self.run("export a.jarviglevel -o plants.csv", "");
        let table = String::from_utf8(self.read("plants.csv")).unwrap();
        let origins = Vec::from_iter(table.lines().skip(1).map(|line| {
            DVec3::from_slice(&Vec::from_iter(line.split(',').skip(1).take(3).map(|it| it.parse().unwrap())))
                + TERRAIN_AT
        }));
        assert!(origins.len() > 20 && feet.len() == origins.len(), "{} plants of {}", feet.len(), origins.len());
        for origin in origins {
            assert!(feet.iter().any(|foot| foot.xz().distance(origin.xz()) < 0.3), "no plant is at {origin}");
        }
        for (foot, ground) in feet.iter().zip(self.ground_at(feet.iter().map(|foot| foot.xz()))) {
            assert!(
                (-0.01..sunk_m).contains(&(ground.unwrap() - foot.y)),
                "the plant at {foot} is off the ground, at {ground:?}"
            );
        }
    }

    #[track_caller]
    fn assert_valid_glbs(&self, out: &str) {
        let files = Vec::from_iter(
            files_under(&self.path(out)).into_iter().filter(|it| it.extension().is_some_and(|it| it == "glb")),
        );
        assert!(!files.is_empty());
        if let Some(validator) = crate::readers::installed("node_modules/gltf-validator") {
            crate::readers::assert_valid_glbs(&validator, &files);
        }
    }
}

/// The vertices of a GLB's meshes, each in its own frame.
fn vertices_of(glb: &[u8]) -> Vec<DVec3> {
    let file = ::gltf::Gltf::from_slice(glb).unwrap();
    let primitives = file.meshes().flat_map(|mesh| mesh.primitives());
    let positions =
        primitives.flat_map(|it| Vec::from_iter(it.reader(|_| file.blob.as_deref()).read_positions().unwrap()));
    positions.map(|at| glam::Vec3::from(at).as_dvec3()).collect()
}
