use serde_json::{Value, json};

use crate::editor::Editor;
use crate::editor::tests::{bytes, run, try_run, with_terrain};
use crate::level::Entity;
use crate::level::schema::new_component;
use crate::storage::level_file;

fn set(entity: &str, component: &str, fields: Value) -> Value {
    json!({"op": "set", "entity": entity, "component": component, "fields": fields})
}

fn furnished() -> Editor {
    let mut editor = with_terrain(8.0, 8.0);
    for kind in ["camera", "player_start", "character", "spot_light", "reflection_probe"] {
        run(&mut editor, json!({"op": "spawn", "kind": kind}));
    }
    run(&mut editor, json!({"op": "spawn", "mesh": "sphere"}));
    editor
}

#[test]
fn a_value_that_the_engine_refuses_can_be_neither_set_nor_pasted() {
    let cases = [
        ("Terrain", "Terrain", json!({"material": "grass"})),
        ("Camera", "Camera", json!({"viewport": [0, 0, 0, 1]})),
        ("Camera", "Camera", json!({"viewport": [0, 0, 1, 1e-60]})),
        ("Camera", "Camera", json!({"projection": "Orthographic", "near_m": 5, "far_m": 5})),
        ("Camera", "Camera", json!({"projection": "Orthographic", "near_m": 5, "far_m": 5.00000001})),
        ("Camera", "Camera", json!({"vertical_fov_deg": 180})),
        ("Camera", "Camera", json!({"priority": 0.5})),
        ("Player Start", "PlayerStart", json!({"player": "a//b.jarvigplayer"})),
        ("Player Start", "PlayerStart", json!({"player": "./b.jarvigplayer"})),
        ("Knee.L", "Joint", json!({"axis": [5e-9, 0, 0]})),
        ("Knee.L", "Joint", json!({"damping": -1})),
        ("Spot Light", "SpotLight", json!({"outer_radians": 2})),
        ("Spot Light", "SpotLight", json!({"cascade_count": 5})),
        ("Spot Light", "SpotLight", json!({"color": [1, -1, 1]})),
        ("Reflection Probe", "ReflectionProbe", json!({"radius_m": 0})),
        ("Sphere", "MeshRenderer", json!({"mesh": {"name": "teapot"}})),
        ("Sphere", "MeshRenderer", json!({"mesh": {"segments": 8.5}})),
        ("Sphere", "MeshRenderer", json!({"material": {"name": "gold"}})),
        ("Sphere", "MeshRenderer", json!({"material": {"uv_scale": 0}})),
        (
            "Sphere",
            "MeshRenderer",
            json!({"mesh": {"scheme": "jarvig.asset", "id": uuid::Uuid::new_v4(), "name": "gone"}}),
        ),
    ];
    let mut editor = furnished();
    let before = bytes(editor.level());
    for (entity, component, fields) in cases {
        assert!(try_run(&mut editor, set(entity, component, fields.clone())).is_err(), "set {fields}");
        let mut pasted = crate::level::Json::from(run(&mut editor, json!({"op": "copy", "entity": entity})));
        let copy = &mut pasted.list_mut("entities").unwrap()[0];
        crate::level::component_mut(copy, component).unwrap().merge(fields.clone().into());
        let paste = json!({"op": "paste", "entities": pasted["entities"].to_value()});
        assert!(try_run(&mut editor, paste).is_err(), "paste {fields}");
    }
    assert!(bytes(editor.level()) == before);
}

#[test]
fn a_camera_without_depth_cannot_become_orthographic() {
    let mut editor = furnished();
    run(&mut editor, set("Camera", "Camera", json!({"near_m": 5, "far_m": 5})));
    let fault = try_run(&mut editor, set("Camera", "Camera", json!({"projection": "Orthographic"}))).unwrap_err();
    assert_eq!(fault.to_string(), "Camera > Camera > far_m: must exceed near_m in an orthographic camera");
}

#[test]
fn a_level_with_such_a_value_opens_takes_other_edits_and_can_be_put_right() {
    let text = String::from_utf8(bytes(with_terrain(8.0, 8.0).level())).unwrap().replace("standard_white", "grass");
    let mut editor = Editor::new(level_file::parse(&text).unwrap());
    let refusals = |editor: &Editor| editor.level().find("Terrain").unwrap().engine_refusals().len();
    run(&mut editor, set("Terrain", "Terrain", json!({"roughness": 0.5})));
    assert_eq!(refusals(&editor), 1);
    run(&mut editor, set("Terrain", "Terrain", json!({"material": "bootstrap_far"})));
    assert_eq!(refusals(&editor), 0);
}

#[test]
fn a_block_has_four_versions_and_a_mesh_comes_before_a_joint() {
    let entity = |components: &[(&str, Value)]| {
        let others = components.iter().map(|(name, changes)| new_component(name, changes.clone()));
        Entity::new("Thing", None, [new_component("Transform", json!({}))].into_iter().chain(others).collect())
    };
    let opens = [1, 4, 5].map(|version| entity(&[("ParametricBlock", json!({"version": version}))]).is_ok());
    assert_eq!(opens, [true, true, false]);
    let refusals = [["MeshRenderer", "Joint"], ["Joint", "MeshRenderer"]]
        .map(|names| entity(&names.map(|name| (name, json!({})))).unwrap().engine_refusals().len());
    assert_eq!(refusals, [0, 1]);
}
