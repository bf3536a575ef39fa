//! Rays beside parry3d, which is a program of its own: `cargo install --path peers/parry`.

use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};

use glam::{DQuat, DVec3, Vec3};

use super::Failure;
use super::terrain::hilly;
use super::{Benchmark, race};

const PEER: &str = "landwright-peer-parry";
const PARRY: &str = "parry3d's HeightField, on the same rays with the same hits";
const RAYS: usize = 2000;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "ray-steep",
        what: "a ray at 60 degrees down on 2049 x 2049",
        baseline: PARRY,
        unit: "us",
        goal: 0.333,
        measure: || beside_parry(60.0),
    },
    Benchmark {
        name: "ray-shallow",
        what: "a ray at 3 degrees down",
        baseline: PARRY,
        unit: "us",
        goal: 0.05,
        measure: || beside_parry(3.0),
    },
];

/// From places spread over the ground, 50 m over it, in all directions.
fn beside_parry(degrees_down: f64) -> Result<[f64; 2], Failure> {
    let mut peer = Command::new(PEER)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| format!("{PEER} cannot be run: {error}"))?;
    let level = hilly()?;
    let terrain = level.find_terrain(None)?.2;
    let ray = |index: usize| {
        let [x, z, turn] = [0.819_172_5, 0.671_043_6, 0.549_700_5].map(|step| (index as f64 * step + 0.3).fract());
        let at = glam::dvec2(x - 0.5, z - 0.5) * 2000.0;
        let turn = DQuat::from_rotation_y(turn * std::f64::consts::TAU);
        let from = DVec3::new(at.x, terrain.height_at(at).unwrap_or_default() + 50.0, at.y);
        [from, turn * DQuat::from_rotation_x(-degrees_down.to_radians()) * DVec3::NEG_Z].map(|it| it.as_vec3())
    };
    let rays: Vec<[Vec3; 2]> = (0..RAYS).map(ray).collect();
    let numbers = [2049.0]
        .into_iter()
        .chain(terrain.heights.read(terrain.layout.rect()))
        .chain(rays.as_flattened().iter().flat_map(Vec3::to_array));
    peer.stdin
        .take()
        .map(|mut pipe| pipe.write_all(&numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>()))
        .transpose()?;
    let answer: Vec<_> =
        peer.wait_with_output()?.stdout.as_chunks().0.iter().map(|it| f64::from(f32::from_le_bytes(*it))).collect();
    let (seconds, theirs) =
        answer.split_first().filter(|it| it.1.len() == RAYS).ok_or(format!("{PEER} gave no answer"))?;

    let cast =
        || Vec::from_iter(rays.iter().map(|[from, way]| terrain.ray(from.as_dvec3(), way.as_dvec3()).unwrap_or(-1.0)));
    // It works in f32, so a ray that grazes a crest may go either way.
    match cast().iter().zip(theirs).filter(|(ours, theirs)| (*ours - *theirs).abs() > 0.05).count() {
        differing if differing > RAYS / 200 => Err(format!("{differing} of {RAYS} hits differ from parry3d's").into()),
        _ => Ok([race([&mut || drop(black_box(cast())), &mut || {}])[0], seconds * 1e6].map(|all| all / RAYS as f64)),
    }
}
