//! Import and export against real files, GDAL and the glTF validator.

use std::process::Command;

use serde_json::{Value, json};

use super::corpus::{check_with_engine_rules, corpus};
use super::{Folder, report_skipped};

impl Folder {
    /// Runs one of GDAL's programs, and returns what it prints.
    fn gdal(&self, line: &str) -> String {
        let mut words = line.split(' ');
        let output = Command::new(words.next().unwrap()).args(words).current_dir(self.path("")).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.read(name).as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }

    /// What we read in a file, by way of a level.
    fn ours(&self, name: &str, flags: &str) -> Vec<f32> {
        self.run(&format!("import {name} -o it.jarviglevel {flags}"), "");
        self.run("export it.jarviglevel -o it.r32", "");
        self.floats("it.r32")
    }

    fn gdals(&self, name: &str) -> Vec<f32> {
        self.gdal(&format!("gdal_translate -q -of ENVI -ot Float32 {name} theirs.f32"));
        self.floats("theirs.f32")
    }
}

/// A folder with `a.asc`: 70 x 45 whole heights, 10 m apart.
fn with_gdal() -> Option<Folder> {
    if Command::new("gdal_translate").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "gdal-bin must be installed");
        report_skipped("GDAL is not installed");
        return None;
    }
    let (folder, heights) =
        (Folder::new(), (0..70 * 45).map(|index| format!("{} ", 3 + index % 70 * 2 + index / 70 + index * index % 7)));
    let grid = format!(
        "ncols 70\nnrows 45\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n{}",
        heights.collect::<String>()
    );
    std::fs::write(folder.path("a.asc"), grid).unwrap();
    Some(folder)
}

#[test]
fn every_kind_of_geotiff_reads_as_gdal_reads_it() {
    let Some(folder) = with_gdal() else { return };
    let kinds = [
        "-ot Byte -co COMPRESS=PACKBITS",
        "-ot Int16 -co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG",
        "-ot UInt16 -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16 -co COMPRESS=DEFLATE -co PREDICTOR=2",
        "-ot Int32 -co BIGTIFF=YES -co ENDIANNESS=BIG -co COMPRESS=ZSTD",
        "-ot Float32 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=LZW -co PREDICTOR=3",
        "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co ENDIANNESS=BIG",
        "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=2",
        "-ot Float64 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co BLOCKYSIZE=7",
        "-ot Float32 -co NBITS=16",
        "-ot Float32 -b 1 -b 1 -co INTERLEAVE=BAND -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16",
        "-ot Int16 -b 1 -b 1 -b 1 -co INTERLEAVE=PIXEL",
        "-ot UInt16 -co PHOTOMETRIC=MINISWHITE",
    ];
    let expected = folder.gdals("a.asc");
    for kind in kinds {
        folder.gdal(&format!("gdal_translate -q {kind} a.asc b.tif"));
        assert!(folder.ours("b.tif", "") == expected, "{kind}");
    }
    let spacing = |options: &str| {
        folder.gdal(&format!("gdal_translate -q {options} a.asc b.tif"));
        (
            folder.ours("b.tif", "")[0],
            folder.json("info it.jarviglevel --json", "")[0]["terrains"][0]["spacing_m"].as_f64().unwrap() as f32,
        )
    };
    assert_eq!(spacing("-a_srs EPSG:2263"), (3.0, 3.048_006));
    assert_eq!(spacing("-a_srs EPSG:2263+6360"), (0.914_401_8, 3.048_006));
    assert_eq!(spacing("-a_srs EPSG:2263 -co GEOTIFF_VERSION=1.1"), (3.0, 3.048_006));
    assert_eq!(spacing("-a_scale 0.5 -a_offset 100"), (101.5, 10.0));
    assert_eq!(spacing("-a_ullr 0 0 700 450"), (expected[70 * 44], 10.0));
}

#[test]
fn no_data_and_cell_size_are_found_wherever_gdal_puts_them() {
    let Some(folder) = with_gdal() else { return };
    let said = |file: &str| {
        let output = folder.output(&format!("import {file} -o it.jarviglevel"), "");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let cases = [
        ("gdalwarp -q -dstalpha -te 499990 4000000 500700 4000450 -tr 10 10 a.asc", "alpha.tif", "45 no-data samples"),
        ("gdal_translate -q -a_nodata 3 -co PROFILE=BASELINE a.asc", "notes.tif", "1 no-data samples"),
        ("gdal_translate -q -ot UInt16 -co WORLDFILE=YES a.asc", "world.png", "samples 10 m apart"),
    ];
    for (line, file, expected) in cases {
        folder.gdal(&format!("{line} {file}"));
        assert!(said(file).contains(expected), "{}", said(file));
    }
    folder.run("export it.jarviglevel -o out.tif", "");
    folder.gdal("gdal_translate -q -srcwin 0 0 20 20 a.asc out.tif");
    assert!(said("out.tif").contains("20 x 20 samples 10 m apart"));
}

#[test]
fn units_masks_and_further_formats_are_as_gdal_means_them() {
    let Some(folder) = with_gdal() else { return };
    let expected = folder.gdals("a.asc");
    let mercator = "-a_ullr 0 8399963 700 8399513 -a_srs";
    let cases = [
        (format!("{mercator} EPSG:3857"), "b.tif", [3.0, 5.0]),
        (format!("{mercator} ESRI:102100"), "b.tif", [3.0, 5.0]),
        (format!("{mercator} EPSG:3395"), "b.tif", [3.0, 5.0]),
        (format!("{mercator} ESRI:54004"), "b.tif", [3.0, 5.0]),
        (format!("{mercator} EPSG:3857"), "b.asc", [3.0, 5.0]),
        ("-a_srs EPSG:32633+5715".into(), "b.tif", [-3.0, 10.0]),
        ("-a_srs EPSG:32611+6360".into(), "c.asc", [0.914, 10.0]),
        ("-a_srs EPSG:2263 -co PROFILE=BASELINE".into(), "c.tif", [3.0, 3.048]),
        ("-ot UInt16 -a_scale 0.5 -a_offset 7".into(), "p.png", [8.5, 10.0]),
        ("-ot Int16 -of BT -a_srs EPSG:32633".into(), "d.bt", [3.0, 10.0]),
        ("-of XYZ -co ADD_HEADER_LINE=YES".into(), "e.xyz", [3.0, 10.0]),
    ];
    for (options, file, [first_m, spacing_m]) in cases {
        folder.gdal(&format!("gdal_translate -q {options} a.asc {file}"));
        let heights = folder.ours(file, "");
        let spacing = folder.json("info it.jarviglevel --json", "")[0]["terrains"][0]["spacing_m"].as_f64().unwrap();
        assert!(
            (f64::from(heights[0]) - first_m).abs() < 1e-3 && (spacing - spacing_m).abs() < 1e-3,
            "{options}: {} and {spacing}",
            heights[0]
        );
        assert!(first_m != 3.0 || heights == expected, "{options}");
    }

    folder.gdal("gdalwarp -q -ot Byte -dstalpha -te 499970 4000000 500700 4000460 -tr 10 10 a.asc alpha.tif");
    for (file, options) in [
        ("in.tif", "YES"),
        ("tiled.tif", "YES -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16"),
        ("beside.tif", "NO"),
    ] {
        folder.gdal(&format!(
            "gdal_translate -q -b 1 -mask 2 --config GDAL_TIFF_INTERNAL_MASK {options} alpha.tif {file}"
        ));
        assert!(folder.run(&format!("import {file} -o it.jarviglevel"), "").contains("208 no-data samples"), "{file}");
    }
    // A damaged mask is read or refused.
    let clean = std::fs::read(folder.path("beside.tif.msk")).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let mut damaged = clean.clone();
        damaged[rng.usize(..clean.len())] = rng.u8(..);
        std::fs::write(folder.path("beside.tif.msk"), damaged).unwrap();
        let status = folder.command("import beside.tif -o it.jarviglevel").output().unwrap();
        assert!(
            matches!(status.status.code(), Some(0 | 2)) && !String::from_utf8_lossy(&status.stderr).contains("panick")
        );
    }
    folder.gdal("gdal_translate -q -co COMPRESS=LZMA a.asc packed.tif");
    assert!(folder.refusal("import packed.tif -o it.jarviglevel", "").contains("LZMA, which Landwright cannot read"));
}

#[test]
fn a_mosaic_is_gdals_and_a_system_survives_between_geotiff_and_ascii() {
    let Some(folder) = with_gdal() else { return };
    for (name, window) in [("w.tif", "0 0 31 45"), ("ne.tif", "30 0 40 20"), ("se.tif", "30 20 40 25")] {
        folder.gdal(&format!("gdal_translate -q -a_srs EPSG:25832 -srcwin {window} a.asc {name}"));
    }
    folder.gdal("gdalbuildvrt -q all.vrt se.tif w.tif ne.tif");
    assert!(folder.ours("se.tif w.tif ne.tif", "") == folder.gdals("all.vrt"));
    let system = |name: &str| folder.gdal(&format!("gdalsrsinfo -o proj4 {name}"));
    folder.run("export it.jarviglevel -o out.asc", "");
    assert_eq!(system("out.asc"), system("w.tif"));

    folder.gdal("gdal_translate -q -a_srs EPSG:2154 a.asc lambert.asc");
    folder.ours("lambert.asc", "");
    folder.run("export it.jarviglevel -o out.tif", "");
    assert_eq!(system("out.tif"), system("lambert.asc"));

    folder.gdal("gdal_translate -q -a_srs EPSG:25833 se.tif other.tif");
    assert!(folder.refusal("import w.tif other.tif -o it.jarviglevel", "").contains("another coordinate system"));
}

#[test]
fn gdal_reads_our_exports_to_the_same_values_in_the_same_place() {
    let Some(folder) = with_gdal() else { return };
    folder.gdal("gdal_translate -q -ot Float32 -scale 0 3 0 1 -a_srs EPSG:32633 -mo AREA_OR_POINT=Point a.asc a.tif");
    let (heights, info) = (folder.ours("a.tif", ""), |name| {
        serde_json::from_str::<Value>(&folder.gdal(&format!("gdalinfo -json {name}"))).unwrap()
    });
    for name in ["out.tif", "out.asc"] {
        folder.run(&format!("export it.jarviglevel -o {name}"), "");
        assert!(folder.gdals(name) == heights && info(name)["geoTransform"] == info("a.tif")["geoTransform"], "{name}");
    }
    assert_eq!(info("out.tif")["coordinateSystem"], info("a.tif")["coordinateSystem"]);
    folder.run("export it.jarviglevel -o out.png --range -10,90", "");
    assert!(
        folder
            .gdals("out.png")
            .iter()
            .zip(&heights)
            .all(|(code, height)| (code - (height + 10.0) * 655.35).abs() < 0.51)
    );
}

#[test]
fn a_projection_in_arc_infos_lines_reaches_a_geotiff_as_gdal_reads_those() {
    let Some(folder) = with_gdal() else { return };
    let conic = "Parameters\n29 30 0.0 /* 1st parallel\n45 30 0.0\n-96 0 0.0\n23 0 0.0\n1000.0\n-50.0";
    for prj in [
        format!("ALBERS\nDatum NAD83\nUnits METERS\n{conic}"),
        format!("LAMBERT\nDatum NAD27\nUnits FEET\n{conic}"),
        "TRANSVERSE\nSpheroid INT1909\nParameters\n0.9996\n-1 30 0\n1 0 0\n400000\n0".into(),
        "MERCATOR\nDatum WGS84\nParameters\n110 0 0\n0 0 0\n0\n0".into(),
        "POLYCONIC\nDatum NAD83\nParameters\n-54 0 0\n2 0 0\n0\n0".into(),
        "UTM\nZone 33\nDatum WGS72".into(),
    ] {
        std::fs::write(folder.path("a.prj"), format!("Projection {prj}\n")).unwrap();
        folder.ours("a.asc", "");
        folder.run("export it.jarviglevel -o out.tif", "");
        let [ours, theirs] = ["out.tif", "a.asc"].map(|name| {
            let info: Value = serde_json::from_str(&folder.gdal(&format!("gdalinfo -json {name}"))).unwrap();
            [0, 1].map(|axis| info["wgs84Extent"]["coordinates"][0][0][axis].as_f64().expect(&prj))
        });
        assert!((0..2).all(|axis| (ours[axis] - theirs[axis]).abs() < 1e-5), "{prj}: {ours:?}, {theirs:?}");
        let whole = folder.read("out.tif");
        std::fs::write(folder.path("a.prj"), format!("Projection {prj}\n").replace('\n', "\r")).unwrap();
        folder.ours("a.asc", "");
        folder.run("export it.jarviglevel -o out.tif", "");
        assert!(folder.read("out.tif") == whole, "{prj}, with bare carriage returns");
    }
}

#[test]
fn the_gltf_validator_passes_our_glb() {
    let Some(validator) = crate::readers::installed("node_modules/gltf-validator") else { return };
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let mut script = vec![
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": 9}),
        json!({"op": "spawn", "kind": "character"}),
    ];
    script.extend(
        corpus().map(|corpus| json!({"op": "spawn", "model": corpus.join("props/kenney/building-small-a.glb")})),
    );
    folder.run(
        "apply a.jarviglevel - -o a.jarviglevel",
        &script.iter().map(|line| format!("{line}\n")).collect::<String>(),
    );
    for flags in ["", "--simplify 0.1 --props"] {
        folder.run(&format!("export a.jarviglevel -o a.glb {flags}"), "");
        crate::readers::assert_valid_glbs(&validator, &[folder.path("a.glb")]);
    }
}

#[test]
fn every_real_heightmap_imports_to_the_values_in_its_manifest() {
    let (Some(corpus), folder) = (corpus(), Folder::new()) else { return };
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("heightmaps/manifest.json")).unwrap()).unwrap();
    for file in manifest["files"].as_array().unwrap() {
        let (name, truth) = (file["file"].as_str().unwrap(), &file["truth"]);
        std::fs::write(folder.path(name), std::fs::read(corpus.join("heightmaps").join(name)).unwrap()).unwrap();
        let number = |value: &Value| value.as_f64().unwrap();
        let range = if file["format"] == "PNG 16-bit grey" {
            "--range 0,65535"
        } else if file["format"] == "PNG 8-bit grey" {
            "--range 0,255"
        } else {
            ""
        };
        let heights = folder.ours(name, &format!("--spacing 1 {range}"));
        let extremes =
            [heights.iter().copied().fold(f32::MAX, f32::min), heights.iter().copied().fold(f32::MIN, f32::max)];
        assert_eq!(extremes, [&truth["min"], &truth["max"]].map(|value| number(value) as f32), "{name}");
        for sample in truth["samples"].as_array().unwrap() {
            let index = number(&sample["row"]) * number(&truth["columns"]) + number(&sample["column"]);
            assert_eq!(heights[index as usize], number(&sample["value"]) as f32, "{name}");
        }

        let report = folder.run(&format!("import {name} -o it.jarviglevel"), "");
        assert!(
            truth["nodata_count"] == 0 || report.contains(&format!("{} no-data", truth["nodata_count"])),
            "{report}"
        );
        let size = &truth["pixel_size"];
        let cell =
            ["x", "y"].map(|axis| size["metres_at_centre_wgs84"][axis].as_f64().or(size[axis].as_f64()).unwrap_or(1.0));
        // The manifest gives a Mercator map's own metres, and this one is of San Francisco.
        let is_mercator = file["encoding"]["crs"] == "WGS 84 / Pseudo-Mercator";
        let cell = cell.map(|metres| if is_mercator { metres * 37.8019_f64.to_radians().cos() } else { metres });
        folder.run("export it.jarviglevel -o it.r32", "");
        let sidecar: Value = serde_json::from_slice(&folder.read("it.r32.json")).unwrap();
        for (axis, count) in [(0, "columns"), (1, "rows")] {
            assert!(
                (number(&sidecar["size_m"][axis]) - (number(&truth[count]) - 1.0) * cell[axis]).abs()
                    < cell[axis] * 0.6,
                "{name}"
            );
        }
        check_with_engine_rules(&folder.path("it.jarviglevel"));
    }
}

#[test]
fn tiles_of_a_preset_are_named_and_laid_as_its_engine_takes_them() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 128", "");
    // In the north-east.
    folder.edit("a.jarviglevel", &[json!({"op": "stroke", "tool": "sculpt", "points": [[32, -32]], "strength": 5})]);
    let printed = folder.run("export a.jarviglevel -o u.raw --preset unity --tile 100", "");
    assert!(printed.contains("for 2 x 2 tiles") && printed.contains("Resolution: 65"), "{printed}");
    let has_hill = |name: &str| folder.read(name).iter().any(|&byte| byte != 0);
    assert_eq!(["u_0_0.raw", "u_0_1.raw", "u_1_0.raw", "u_1_1.raw"].map(has_hill), [false, false, false, true]);
    assert_eq!(folder.read("u_1_1.raw").len(), 65 * 65 * 2);

    let printed = folder.run("export a.jarviglevel -o g.exr --preset godot --tile 64", "");
    assert!(printed.contains("g*.exr"), "{printed}");
    for (name, height) in [("g-01-01.exr", 0.0), ("g_00-01.exr", 5.0), ("g_01_01.exr", 0.0)] {
        let region = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap().layer_data;
        let middle = region.channel_data.list[0].sample_data.value_by_flat_index(32 * 64 + 32).to_f32();
        assert_eq!((region.size.0, region.size.1, middle), (64, 64, height));
    }
    folder.run("export a.jarviglevel -o g.exr --preset godot --tile 256", "");
    assert!(folder.path("g-01-01.exr").exists() && !folder.path("g_01_01.exr").exists());
}
