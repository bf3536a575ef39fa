//! What imports, exports and edits write, and what they leave alone.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};

use super::Folder;

impl Folder {
    /// `a.jarviglevel`, level at 1 m but for one sample of 11 m at [x, z].
    fn with_spike(size: &str, [x, z]: [i32; 2]) -> Self {
        let folder = Self::new();
        folder.run(&format!("new a.jarviglevel --size {size} --chunk 32 --height 1"), "");
        let spike = json!({"op": "stroke", "tool": "sculpt", "points": [[x, z]], "radius": 0.5, "strength": 10});
        folder.edit("a.jarviglevel", &[spike]);
        folder
    }

    /// The first number of each `Name: number` line that an export prints.
    fn preset(&self, arguments: &str) -> HashMap<String, f64> {
        let printed = self.run(&format!("export a.jarviglevel {arguments}"), "");
        let lines = printed.lines().filter_map(|line| line.split_once(": "));
        lines.filter_map(|(name, rest)| Some((name.to_owned(), rest.split(' ').next()?.parse().ok()?))).collect()
    }

    /// The column, the row and the code of the highest pixel of a 16-bit RAW.
    fn peak(&self, name: &str, columns: f64) -> [f64; 3] {
        let bytes = self.read(name);
        let codes = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
        let (index, code) = codes.enumerate().max_by_key(|(_, code)| *code).unwrap();
        [index % columns as usize, index / columns as usize, code.into()].map(|number| number as f64)
    }

    fn names(&self, start: &str) -> Vec<String> {
        let names = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name.starts_with(start)).collect();
        names.sort();
        names
    }

    /// Asserts that a command is refused, and that a file is as it was.
    #[track_caller]
    fn spares(&self, name: &str, arguments: &str) {
        let before = self.read(name);
        self.refusal(arguments, "");
        assert!(self.read(name) == before, "{arguments}");
    }
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?} is not {expected:?}");
}

#[test]
fn unreal_gets_every_sample_in_its_place_on_square_cells() {
    for size in ["704", "2048x128"] {
        let folder = Folder::with_spike(size, [37, -21]);
        let typed = folder.preset("-o u.r16 --preset unreal");
        let columns = typed["Resolution"];
        let rows = folder.read("u.r16").len() as f64 / 2.0 / columns;
        let component = typed["Section Size"] * typed["Sections Per Component"];
        assert!((columns - 1.0) % component == 0.0 && (rows - 1.0) % component == 0.0 && rows < 800.0);
        assert_eq!((typed["Scale X"], typed["Scale Y"]), (100.0, 100.0));
        let [column, row, code] = folder.peak("u.r16", columns);
        let place = [
            typed["Location X"] + (column - (columns - 1.0) / 2.0) * 100.0,
            typed["Location Y"] + (row - (rows - 1.0) / 2.0) * 100.0,
            typed["Location Z"] + (code - 32768.0) * typed["Scale Z"] / 128.0,
        ];
        assert_near(place.map(|centimetres| centimetres / 100.0), [37.0, -21.0, 11.0]);
        assert!(folder.run("import u.r16 -o back.jarviglevel", "").contains(if size == "704" {
            "705 x 705"
        } else {
            "2049 x 129"
        }));
    }
}

#[test]
fn unitys_masks_line_up_with_its_heights() {
    let folder = Folder::with_spike("160x96", [37, -21]);
    folder.edit(
        "a.jarviglevel",
        &[json!({"op": "stroke", "tool": "paint", "class": 2, "points": [[37, -21]], "radius": 0.5})],
    );
    let typed = folder.preset("-o u.raw --preset unity");
    let quads = typed["Resolution"] - 1.0;
    let [column, row, code] = folder.peak("u.raw", quads + 1.0);
    let place = [
        typed["Position X"] + column / quads * typed["Terrain Width (X)"],
        typed["Position Y"] + code / 65536.0 * typed["Terrain Height (Y)"],
        typed["Position Z"] + row / quads * typed["Terrain Length (Z)"],
    ];
    assert_near(place, [37.0, 11.0, 21.0]);
    folder.run("export a.jarviglevel -o m.png --preset unity --map masks", "");
    // Unity counts a picture's rows from the bottom.
    let mask = image::open(folder.path("m_2_rock.png")).unwrap().into_luma8();
    assert_eq!(mask[(column as u32, (quads - row) as u32)].0, [255]);

    folder.run("new long.jarviglevel --size 8192x64", "");
    assert!(folder.refusal("export long.jarviglevel -o l.raw --preset unity", "").contains("resample it to 2 m"));
}

#[test]
fn terrain3d_gets_whole_regions_with_the_ground_in_its_place() {
    for size in ["512", "128", "160x96"] {
        let folder = Folder::with_spike(size, [37, -21]);
        let typed = folder.preset("-o g.exr --preset godot");
        // Without its sidecar, it is read as Terrain3D reads it.
        fs::remove_file(folder.path("g.exr.json")).unwrap();
        folder.run("import g.exr -o g.jarviglevel", "");
        let columns = folder.run("export g.jarviglevel -o g.r16", "").split(' ').nth(2).unwrap().parse().unwrap();
        let rows = folder.read("g.r16").len() as f64 / 2.0 / columns;
        let sidecar: Value = serde_json::from_slice(&folder.read("g.r16.json")).unwrap();
        assert_eq!(sidecar["range_m"], json!([1, 11]));
        let [x, z] = [typed["Import Position X"], typed["Import Position Z"]];
        assert!([columns, rows, x, z].iter().all(|samples| samples % typed["Region Size"] == 0.0));
        let [column, row, _] = folder.peak("g.r16", columns);
        assert_eq!([x + column, z + row], [37.0, -21.0]);
    }
}

#[test]
fn a_mesh_stays_in_place_through_resampling_and_cropping() {
    let folder = Folder::with_spike("128", [0, 0]);
    let steps = [
        (json!({"op": "resample", "spacing": 4}), [-64.0, 64.0]),
        (json!({"op": "crop", "min": [-24, -24], "max": [36, 36]}), [-24.0, 36.0]),
        (json!({"op": "resample", "spacing": 3}), [-24.0, 36.0]),
    ];
    for (step, expected) in steps {
        folder.edit("a.jarviglevel", &[step]);
        folder.run("export a.jarviglevel -o a.obj", "");
        let obj = String::from_utf8(folder.read("a.obj")).unwrap();
        for word in [1, 3] {
            let values = || {
                obj.lines()
                    .filter(|it| it.starts_with("v "))
                    .map(|it| it.split(' ').nth(word).unwrap().parse::<f64>().unwrap())
            };
            assert_eq!([values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)], expected);
        }
    }
}

#[test]
fn an_export_removes_its_own_outdated_masks_and_tiles_and_no_others() {
    let folder = Folder::with_spike("64", [0, 0]);
    let paint = |class: u8, radius: f64| json!({"op": "stroke", "tool": "paint", "class": class, "points": [[0, 0]], "radius": radius});
    folder.edit("a.jarviglevel", &[paint(1, 20.0), paint(2, 10.0), paint(3, 5.0)]);
    for name in ["m.png", "m_2.png"] {
        folder.run(&format!("export a.jarviglevel -o {name} --map masks"), "");
    }
    fs::copy(folder.path("m_1_dirt.png"), folder.path("m_7_mine.png")).unwrap();
    fs::copy(folder.path("m_1_dirt.png"), folder.path("m_3_sand.png")).unwrap();
    // As a sidecar is that does not name its set.
    fs::write(folder.path("m_1_dirt.png.json"), include_str!("../fixtures/export-v1.json")).unwrap();
    let mut expected = folder.names("m_");
    expected.retain(|name| !name.starts_with("m_1_dirt") && !name.starts_with("m_2_rock"));
    folder.edit("a.jarviglevel", &[paint(0, 99.0)]);
    folder.run(&format!("export a.jarviglevel -o {} --map masks", folder.path("m.png").display()), "");
    assert_eq!(folder.names("m_"), expected);
    let home = folder.0.path().file_name().unwrap().to_str().unwrap();
    assert!(!String::from_utf8(folder.read("m_0_grass.png.json")).unwrap().contains(home));

    for arguments in ["t.r32 --tile 32", "t_x7_z7.r32", "t.r32 --tile 64"] {
        folder.run(&format!("export a.jarviglevel -o {arguments}"), "");
    }
    assert_eq!(folder.names("t_"), ["t_x0_z0.r32", "t_x0_z0.r32.json", "t_x7_z7.r32", "t_x7_z7.r32.json"]);
}

#[test]
fn no_output_replaces_an_input_a_file_of_another_kind_or_a_foreign_sidecar() {
    let folder = Folder::with_spike("64", [0, 0]);
    for extension in ["png", "r16", "r32", "exr", "tif", "asc", "glb", "obj", "csv"] {
        for _ in 0..2 {
            folder.run(&format!("export a.jarviglevel -o own.{extension}"), "");
        }
        let link = format!("hard.{extension}");
        fs::hard_link(folder.path("a.jarviglevel"), folder.path(&link)).unwrap();
        folder.spares(&link, &format!("export a.jarviglevel -o {link}"));
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("a.jarviglevel", folder.path(&format!("soft.{extension}"))).unwrap();
            folder.spares("a.jarviglevel", &format!("export a.jarviglevel -o soft.{extension}"));
        }
    }
    folder.spares("own.png", "import own.png -o Saved/../own.png");
    folder.spares("own.png.json", "import own.png -o own.png.json");
    folder.spares("own.png", "render a.jarviglevel -o own.png");
    folder.spares("hard.png", "render a.jarviglevel -o hard.png");
    folder.spares("own.png", "diff a.jarviglevel a.jarviglevel --image own.png");
    // Terrain-RGB, Terrarium, and grey in three channels.
    for [red, green] in [[1, 150], [128, 20], [9, 9]] {
        let pixel = |x: u32, _| image::Rgba([red, green, 9 + (x % 2) as u8, 255]);
        image::RgbaImage::from_fn(9, 9, pixel).save(folder.path("tile.png")).unwrap();
        folder.spares("tile.png", "render a.jarviglevel -o tile.png");
        folder.spares("tile.png", "export a.jarviglevel --map minimap -o tile.png");
        folder.spares("tile.png", "diff a.jarviglevel a.jarviglevel --image tile.png");
    }
    for _ in 0..2 {
        folder.run("diff a.jarviglevel a.jarviglevel --image drawn.png", "");
        folder.run("export a.jarviglevel --map minimap -o drawn.png", "");
    }
    let warned = folder.output("import own.png -o old.jarviglevel", "").stderr;
    assert!(!String::from_utf8(warned).unwrap().contains("held a level"));
    let warned = folder.output("import own.png -o old.jarviglevel", "").stderr;
    assert!(String::from_utf8(warned).unwrap().contains("held a level"));
    fs::write(folder.path("z.tif.json"), r#"{"survey": 1}"#).unwrap();
    folder.spares("z.tif.json", "export a.jarviglevel -o z.tif");
    assert!(!folder.path("z.tif").exists());

    folder.edit(
        "a.jarviglevel",
        &[json!({"op": "spawn", "model": "own.glb"}), json!({"op": "set_reference", "file": "own.png"})],
    );
    for kind in ["Meshes", "Textures"] {
        let file = fs::read_dir(folder.path("Content").join(kind)).unwrap().next().unwrap().unwrap().file_name();
        let name = format!("Content/{kind}/{}", file.display());
        folder.spares(&name, &format!("export a.jarviglevel -o {name}"));
    }
}
