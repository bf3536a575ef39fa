use super::*;

fn set_material(studio: &mut Studio, entity: &str, material: serde_json::Value) {
    let fields = json!({"material": material});
    run(&mut studio.editor, json!({"op": "set", "entity": entity, "component": "MeshRenderer", "fields": fields}));
}

fn in_level(eye: DVec3, target: DVec3) -> Shot {
    view(eye, target, |settings| settings.mode = Workspace::Level)
}

#[test]
fn an_entitys_factors_replace_its_models() {
    // The flag is an untextured [0.5, 0.25, 0], with a roughness of 0.5.
    let mut studio = Studio::new(Editor::new(Level::new("Flag").unwrap()));
    run(&mut studio.editor, json!({"op": "spawn", "model": "tests/fixtures/models-v1/Content/Meshes/flag.glb"}));
    let view = in_level(dvec3(0.5, 0.5, -1.5), dvec3(0.5, 0.5, 0.0));
    let mut pictures = Vec::new();
    for factors in [json!({}), json!({"base_color": [0.1, 0.9, 0.6, 1], "metallic": 0.4, "roughness": 0.9})] {
        set_material(&mut studio, "flag", factors);
        set_material(&mut studio, "flag", json!({"scheme": "jarvig.mesh"}));
        pictures.push(studio.picture(&view));
        // The builtin material has the entity's factors and nothing else.
        set_material(&mut studio, "flag", json!({"scheme": "jarvig.builtin", "name": "standard_white"}));
        assert_eq!(differing(&pictures[pictures.len() - 1], &studio.picture(&view)), [0; 0]);
    }
    assert!(differing(&pictures[0], &pictures[1]).len() > 5000);
}

#[test]
fn a_model_and_lines_larger_than_a_buffer_are_drawn_whole() {
    const BUFFER_BYTES: u64 = 32 << 10;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let mut descriptor = gpu::device_descriptor(&adapter);
    descriptor.required_limits.max_buffer_size = BUFFER_BYTES;
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();

    let mut studio = Studio::new(Editor::new(Level::new("Ball").unwrap()));
    run(&mut studio.editor, json!({"op": "spawn", "mesh": "sphere"}));
    let mesh = json!({"mesh": {"segments": 128, "rings": 128}});
    run(&mut studio.editor, json!({"op": "set", "entity": "Sphere", "component": "MeshRenderer", "fields": mesh}));
    for _ in 0..300 {
        run(&mut studio.editor, json!({"op": "spawn", "kind": "reflection_probe", "at": [0.9, 0, 0]}));
    }
    // The picture is read back through one buffer too.
    let mut view = Shot { size: uvec2(128, 64), ..in_level(dvec3(0.0, 0.0, 1.5), DVec3::ZERO) };
    view.settings.own.level_of_detail = false;
    let expected = studio.picture(&view);
    assert_eq!(studio.renderer.counts.prop_draws, 1);
    studio.renderer = Renderer::new(Gpu { device, queue });
    assert_eq!(differing(&expected, &studio.picture(&view)), [0; 0]);
    assert!(studio.renderer.counts.prop_draws > 20);
}

#[test]
fn a_textures_sampler_reaches_the_picture_and_the_export() {
    let folder = tempfile::tempdir().unwrap();
    let [source, exported] = ["stripes.glb", "out.glb"].map(|name| folder.path().join(name));
    // The square shows the red and black stripes of its texture, and as much again beyond their last, black one.
    let glb = crate::storage::models::tests::square(|root| {
        let map = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}});
        root["materials"][0]["pbrMetallicRoughness"] = json!({"baseColorTexture": map, "metallicFactor": 0});
        root["textures"][0]["sampler"] = json!(0);
        root["samplers"] = json!([{"wrapS": 33071, "magFilter": 9728}]);
    });
    std::fs::write(&source, glb).unwrap();
    let mut editor = with_terrain(8.0, 8.0);
    run(&mut editor, json!({"op": "spawn", "model": source, "at": [0, 9, 0]}));
    let options = crate::export::ExportOptions { props: true, ..Default::default() };
    let (id, ..) = editor.level().find_terrain(None).unwrap();
    crate::editor::session::exporting::export(
        editor.level(),
        &editor.assets,
        id,
        &exported,
        &options,
        &Default::default(),
    )
    .unwrap();
    for model in [source, exported] {
        let mut studio = Studio::new(Editor::new(Level::new("Stripes").unwrap()));
        let lift = if model.ends_with("out.glb") { 0 } else { 9 };
        run(&mut studio.editor, json!({"op": "spawn", "model": model, "at": [0, lift, 0]}));
        let picture = studio.picture(&in_level(dvec3(0.5, 9.5, 0.6), dvec3(0.5, 9.5, 0.0)));
        let red = |column: usize| picture[100 * 320 + column][0];
        let [left, right] =
            [30..150, 170..290].map(|columns| columns.filter(|&it| red(it).abs_diff(red(it + 1)) > 25).count());
        assert!((6..=14).contains(&left) && right == 0, "{left} and {right} steps in {model:?}");
    }
}

#[test]
fn each_map_of_a_material_reaches_the_picture_and_the_export() {
    let folder = tempfile::tempdir().unwrap();
    let centre_of = |material: serde_json::Value| {
        let [source, exported] = ["a.glb", "out.glb"].map(|name| folder.path().join(name));
        // Normals that lean toward the picture's top and its bottom, dark occlusion, a green glow, and a smooth metal.
        let pixels = [[128, 235, 195, 255], [128, 20, 195, 255], [0, 255, 0, 255], [255, 40, 255, 255]];
        std::fs::write(&source, crate::storage::models::tests::maps::with_pixels(&pixels, material)).unwrap();
        let mut editor = with_terrain(8.0, 8.0);
        run(&mut editor, json!({"op": "spawn", "model": source, "at": [0, 9, 0]}));
        let options = crate::export::ExportOptions { props: true, ..Default::default() };
        let (id, ..) = editor.level().find_terrain(None).unwrap();
        let (level, progress) = (editor.level(), &Default::default());
        crate::editor::session::exporting::export(level, &editor.assets, id, &exported, &options, progress).unwrap();
        let [own, again] = [(source, 9), (exported, 0)].map(|(model, lift)| {
            let mut studio = Studio::new(Editor::new(Level::new("Maps").unwrap()));
            run(&mut studio.editor, json!({"op": "spawn", "model": model, "at": [0, lift, 0]}));
            studio.picture(&in_level(dvec3(0.5, 9.5, 0.6), dvec3(0.5, 9.5, 0.0)))[CENTRE]
        });
        assert_eq!(differing(&[own], &[again]), [0; 0], "{own:?} and {again:?}");
        own.map(i32::from)
    };
    let grey = json!({"baseColorFactor": [0.3, 0.3, 0.3, 1], "metallicFactor": 0});
    let with = |key: &str, index: usize| centre_of(json!({"pbrMetallicRoughness": grey, key: {"index": index}}));
    let plain = centre_of(json!({"pbrMetallicRoughness": grey}));
    // The picture's top is toward the ground, away from the blue of the sky.
    assert!(with("normalTexture", 1)[2] < plain[2] - 8 && with("normalTexture", 2)[2] > plain[2] + 8);
    assert!(with("occlusionTexture", 3)[2] < plain[2] - 10);
    let glowing =
        centre_of(json!({"pbrMetallicRoughness": grey, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 3}}));
    assert!(glowing[1] > plain[1] + 50 && glowing[0] == plain[0]);
    let mapped = |index: usize| {
        centre_of(
            json!({"pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.3, 0.3, 1], "metallicRoughnessTexture": {"index": index}}}),
        )
    };
    let surface = json!({"baseColorFactor": [0.3, 0.3, 0.3, 1], "roughnessFactor": 40.0 / 255.0});
    let metal = centre_of(json!({"pbrMetallicRoughness": surface}));
    assert_eq!([3, 4].map(mapped), [plain, metal]);
    assert!(metal[0] < plain[0] - 3);
}
