use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use glam::dvec3;
use serde_json::{Value, json};

use crate::assets::model::{Model, Texture};
use crate::editor::Editor;
use crate::editor::session::project::Places;
use crate::editor::tests::run;
use crate::level::Level;
use crate::storage::models::{engine_form, engine_rules, glb, pack};
use crate::storage::{picture, project_file};

/// A red square sign, 2 m wide and facing +Z, whose buffer and texture are files beside it.
pub(crate) fn write_sign(folder: &Path) -> PathBuf {
    let corners: [f32; 12] = [-1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];
    let indices: [u16; 6] = [0, 1, 2, 0, 2, 3];
    fs::write(
        folder.join("sign.bin"),
        [bytemuck::cast_slice::<_, u8>(&corners), bytemuck::cast_slice(&indices)].concat(),
    )
    .unwrap();
    picture::write_png(&folder.join("red paint.png"), &Texture { size: [3, 2], pixels: vec![[255, 0, 0, 255]; 6] })
        .unwrap();
    let model = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "translation": [0, 0, 0.5]}, {"mesh": 0, "scale": [1, 2, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "mode": 4}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
        "textures": [{"source": 0}], "images": [{"uri": "red%20paint.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "byteOffset": 0, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "buffers": [{"uri": "sign.bin", "byteLength": 60}],
    });
    fs::write(folder.join("sign.gltf"), model.to_string()).unwrap();
    folder.join("sign.gltf")
}

fn read(path: &Path) -> Result<Model, String> {
    let packed = pack::pack(path).map_err(|error| error.to_string())?;
    let (glb, model) = engine_form::prepare(packed).map_err(|error| error.to_string())?;
    let (root, binary) = glb::split(&glb).unwrap();
    assert_eq!(engine_rules::check(&root, binary), Ok(()));
    Ok(model)
}

#[test]
fn a_model_is_read_with_its_nodes_and_texture_and_a_missing_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let sign = write_sign(folder.path());
    let model = read(&sign).unwrap();
    assert_eq!((model.bounds.min, model.bounds.max), (dvec3(-1.0, 0.0, 0.5), dvec3(1.0, 2.0, 0.5)));
    assert_eq!(
        (model.parts[0].vertices[0].normal, model.parts[0].texture.as_ref().unwrap().pixels[5]),
        (glam::Vec3::Z, [255, 0, 0, 255])
    );

    for (file, expected) in [
        ("red paint.png", "the texture \"red paint.png\" is missing"),
        ("sign.bin", "the buffer \"sign.bin\" is missing"),
    ] {
        fs::remove_file(folder.path().join(file)).unwrap();
        assert!(read(&sign).unwrap_err().contains(expected));
    }
}

#[test]
fn a_damaged_model_is_read_or_refused_but_never_panics() {
    fn places(value: &Value, at: String, found: &mut Vec<String>) {
        value.as_object().into_iter().flatten().for_each(|(key, inner)| places(inner, format!("{at}/{key}"), found));
        value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .for_each(|(index, inner)| places(inner, format!("{at}/{index}"), found));
        found.push(at);
    }
    let folder = tempfile::tempdir().unwrap();
    let sign = write_sign(folder.path());
    let (glb, clean): (_, Value) =
        (pack::pack(&sign).unwrap(), serde_json::from_slice(&fs::read(&sign).unwrap()).unwrap());
    let (mut rng, mut pointers, mut refused) = (Rng::with_seed(9), Vec::new(), 0);
    places(&clean, String::new(), &mut pointers);
    let values = json!([0, 1, 2, 5, 6, 9999, 4e15, -1, 5121, 5126, "VEC4", "data:,", null, [], {}]);
    for (pointer, value) in
        pointers.iter().flat_map(|pointer| values.as_array().unwrap().iter().map(move |value| (pointer, value)))
    {
        let mut damaged = clean.clone();
        *damaged.pointer_mut(pointer).unwrap() = value.clone();
        fs::write(&sign, damaged.to_string()).unwrap();
        refused += usize::from(read(&sign).is_err());
    }
    for _ in 0..1000 {
        let mut damaged = glb[..glb.len() - rng.usize(..2) * rng.usize(..glb.len())].to_vec();
        let at = rng.usize(..damaged.len());
        damaged[at] = rng.u8(..);
        fs::write(&sign, damaged).unwrap();
        refused += usize::from(read(&sign).is_err());
    }
    assert!(refused > 1000, "only {refused} were refused");
}

#[test]
fn a_model_goes_with_its_level_into_each_project_once() {
    let (source, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (places, sign) = (Places { current: home.path().into(), user: None }, write_sign(source.path()));
    let [first, second] = ["a/A.jarvigproject", "b/B.jarvigproject"].map(|name| home.path().join(name));
    for project in [&first, &second] {
        project_file::create(project, &Level::new("Main").unwrap()).unwrap();
    }
    let (mut opened, catalog) =
        (places.open(&first).unwrap(), home.path().join("a/Content/Assets/catalog.jarvigassets"));
    fs::copy("tests/fixtures/catalog-v1.jarvigassets", &catalog).unwrap();
    (0..2).for_each(|_| drop(run(&mut opened.editor, json!({"op": "spawn", "model": sign}))));
    let save = |editor: &Editor, path: &Path| {
        assert_eq!(places.save_level(editor.level(), &editor.assets, path).unwrap(), [""; 0])
    };
    (0..2).for_each(|_| save(&opened.editor, &opened.path));
    drop(source);

    let listed: Value = serde_json::from_slice(&fs::read(&catalog).unwrap()).unwrap();
    let [old, new] = &listed["assets"].as_array().unwrap()[..] else { panic!("{listed}") };
    let file = format!("Content/Meshes/sign-{}.glb", &new["id"].as_str().unwrap()[..8]);
    assert_eq!((&old["theirs"], &new["source"], &new["triangles"]), (&json!(1.5), &json!(file), &json!(2)));
    save(&places.open(&first).unwrap().editor, &home.path().join("b/Content/Levels/Main.jarviglevel"));
    assert_eq!(places.open(&second).unwrap().warnings, [""; 0]);

    fs::remove_file(home.path().join("b").join(file)).unwrap();
    assert!(places.open(&second).unwrap().warnings[0].contains(".glb: cannot be read"));
    assert!(project_file::create(&second, &Level::new("Again").unwrap()).is_err());
}

#[test]
fn a_project_file_names_its_level_and_content() {
    let project = project_file::read(Path::new("tests/fixtures/project-v1.jarvigproject")).unwrap();
    assert_eq!(project.startup_level, Path::new("tests/fixtures/v4.jarviglevel"));
    assert_eq!(project.content.catalog_file(), Path::new("tests/fixtures/Content/Assets/catalog.jarvigassets"));
}

#[test]
fn a_pasted_model_comes_along_and_an_import_repairs_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let (places, sign) = (Places { current: folder.path().into(), user: None }, write_sign(folder.path()));
    let [mut source, mut target] = ["A", "B"].map(|name| Editor::new(Level::new(name).unwrap()));
    run(&mut source, json!({"op": "spawn", "model": sign}));
    let mut paste = run(&mut source, json!({"op": "copy", "entity": "sign"}));
    paste["op"] = json!("paste");
    run(&mut target, paste);
    let level = folder.path().join("b.jarviglevel");
    for editor in [&target, &source] {
        places.save_level(editor.level(), &editor.assets, &level).unwrap();
        assert_eq!(places.open(&level).unwrap().warnings, [""; 0]);
        let [file] = &Vec::from_iter(fs::read_dir(folder.path().join("Content/Meshes")).unwrap())[..] else { panic!() };
        fs::write(file.as_ref().unwrap().path(), "glTF").unwrap();
    }
}
