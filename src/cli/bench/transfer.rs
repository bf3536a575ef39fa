//! PNG in and out, as whole commands, beside GDAL's `gdal_translate`.

use std::path::Path;
use std::process::{Command, Stdio};

use glam::{IVec2, Vec2};

use super::Failure;
use super::{Benchmark, race};
use crate::grid::Grid;

const IMPORT: [&str; 2] =
    ["import ground.png -o out.jarviglevel", "-q -of ENVI -ot Float32 -scale 0 65535 0 256 ground.png out.f32"];
const EXPORT: [&str; 2] = [
    "export ground.jarviglevel -o ours.png --range 0,256",
    "-q -of PNG -ot UInt16 -scale 0 256 0 65535 ground.f32 theirs.png",
];

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "png-import",
        what: "landwright import of a 16-bit PNG of 2049 x 2049",
        baseline: "gdal_translate of it to raw f32",
        unit: "ms",
        goal: 1.0,
        measure: || timed(workshop(2049)?.path(), IMPORT),
    },
    Benchmark {
        name: "png-import-world",
        what: "the same of 4097 x 4097, into 64 areas",
        baseline: "gdal_translate of it to raw f32",
        unit: "ms",
        goal: 1.5,
        measure: || timed(workshop(4097)?.path(), IMPORT),
    },
    Benchmark {
        name: "png-export",
        what: "landwright export of that ground as a 16-bit PNG",
        baseline: "gdal_translate from raw f32",
        unit: "ms",
        goal: 0.333,
        measure: || timed(workshop(2049)?.path(), EXPORT),
    },
    Benchmark {
        name: "png-size",
        what: "the size of that PNG",
        baseline: "the size of GDAL's",
        unit: "MB",
        goal: 1.15,
        measure: sizes,
    },
];

/// Runs ours for 0, and GDAL's for 1.
fn run(folder: &Path, which: usize, arguments: &str) -> Result<(), Failure> {
    let program = if which == 0 { std::env::current_exe()? } else { "gdal_translate".into() };
    let status = Command::new(&program)
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    if status.map_err(|error| format!("{} cannot be run: {error}", program.display()))?.success() {
        Ok(())
    } else {
        Err(format!("{} {arguments} failed", program.display()).into())
    }
}

/// Hills of all sizes, whose height halves with their width as real ground's does.
pub(super) fn hills(sample: IVec2) -> f32 {
    let octave = |octave: i32| {
        let at = sample.as_vec2() / (512 >> octave) as f32;
        let corner = |step: IVec2| {
            let [x, z] = (at.as_ivec2() + step + octave * 999).as_uvec2().to_array();
            let mixed = (x.wrapping_mul(0x9e37_79b1) ^ z.wrapping_mul(0x85eb_ca77)).wrapping_mul(0xc2b2_ae3d);
            ((mixed ^ mixed >> 15).wrapping_mul(0x27d4_eb2f) >> 8) as f32 / (1 << 24) as f32
        };
        let Vec2 { x, y } = at.fract() * at.fract() * (3.0 - 2.0 * at.fract());
        let row = |down| corner(IVec2::new(0, down)) * (1.0 - x) + corner(IVec2::new(1, down)) * x;
        (row(0) * (1.0 - y) + row(1) * y) * (128 >> octave.min(7)) as f32 / (1 << (octave - 7).max(0)) as f32
    };
    (0..9).map(octave).sum()
}

/// A project folder with one ground as a level, as raw f32 with GDAL's header, and as GDAL's PNG.
fn workshop(side: i32) -> Result<tempfile::TempDir, Failure> {
    let folder = tempfile::tempdir()?;
    let path = folder.path();
    let bytes = Grid::from_fn(IVec2::splat(side), |sample| hills(sample).to_le_bytes()).samples;
    std::fs::create_dir(path.join("Saved"))?;
    ["ground.r32", "ground.f32"]
        .into_iter()
        .try_for_each(|name| std::fs::write(path.join(name), bytes.as_flattened()))?;
    std::fs::write(
        path.join("ground.hdr"),
        format!("ENVI\nsamples = {side}\nlines = {side}\nbands = 1\ndata type = 4\ninterleave = bsq\nbyte order = 0\n"),
    )?;
    run(path, 1, &EXPORT[1].replace("theirs", "ground"))?;
    run(path, 0, "import ground.r32 -o ground.jarviglevel")?;
    Ok(folder)
}

fn timed(folder: &Path, commands: [&str; 2]) -> Result<[f64; 2], Failure> {
    let [mut ours, mut theirs] = [Ok(()), Ok(())];
    let again = |result: &mut Result<(), Failure>, which: usize| {
        *result = std::mem::replace(result, Ok(())).and_then(|()| run(folder, which, commands[which]))
    };
    let times = race([&mut || again(&mut ours, 0), &mut || again(&mut theirs, 1)]);
    ours.and(theirs).map(|()| times.map(|microseconds| microseconds / 1e3))
}

fn sizes() -> Result<[f64; 2], Failure> {
    let folder = workshop(2049)?;
    run(folder.path(), 0, EXPORT[0])?;
    let megabytes = |name| folder.path().join(name).metadata().map(|file| file.len() as f64 / 1e6);
    Ok([megabytes("ours.png")?, megabytes("ground.png")?])
}
