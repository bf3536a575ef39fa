//! Values that Landwright can open, and for which the engine refuses a whole level.
//!
//! A file may hold them, so that it can be opened and put right. An edit may not make one.

use super::BUILTIN_MATERIALS;
use crate::level::schema::builtin_mesh_fields;
use crate::level::{Fault, Json};

pub(in crate::level) struct Refusal {
    /// The fields that decide it. The message names the first.
    pub keys: Vec<&'static str>,
    pub fault: Fault,
}

/// Collects the rules that one JSON object breaks.
struct Rules<'a> {
    json: &'a Json,
    broken: Vec<Refusal>,
}

impl<'a> Rules<'a> {
    fn new(json: &'a Json) -> Self {
        Self { json, broken: Vec::new() }
    }

    /// As the engine holds it. An optional field that is absent reads as 0.
    fn number(&self, key: &str) -> f32 {
        self.json.f64(key) as f32
    }

    fn require(&mut self, holds: bool, keys: &[&'static str], cause: &str) {
        if !holds {
            self.broken.push(Refusal { keys: keys.to_vec(), fault: Fault::at(keys[0], cause) });
        }
    }

    fn positive(&mut self, keys: &[&'static str]) {
        for &key in keys {
            self.require(self.json.get(key).is_none() || self.number(key) > 0.0, &[key], "must be more than 0");
        }
    }

    /// For numbers and for lists of them.
    fn not_negative(&mut self, keys: &[&'static str]) {
        for &key in keys {
            let mut values = self.json[key].items().iter().chain([&self.json[key]]);
            self.require(values.all(|value| value.number().unwrap_or_default() >= 0.0), &[key], "must not be negative");
        }
    }

    fn whole(&mut self, key: &'static str, min: f64, max: f64) {
        let value = self.json.f64(key);
        let cause = format!("must be a whole number from {min} to {max}");
        self.require(value.fract() == 0.0 && (min..=max).contains(&value), &[key], &cause);
    }

    fn nested(&mut self, key: &'static str, check: fn(&mut Rules<'_>)) {
        let mut inner = Rules::new(&self.json[key]);
        check(&mut inner);
        for refusal in inner.broken {
            self.broken.push(Refusal { keys: vec![key], fault: refusal.fault.inside(key) });
        }
    }
}

const MAX_U32: f64 = u32::MAX as f64 - 1.0;

fn mesh(rules: &mut Rules<'_>) {
    let name = rules.json["name"].text().unwrap_or_default();
    match rules.json["scheme"].text() {
        Some("jarvig.asset") => rules.require(!name.is_empty(), &["name"], "must not be empty"),
        Some("jarvig.builtin") if name == "sphere" => {
            rules.whole("segments", 0.0, MAX_U32);
            rules.whole("rings", 0.0, MAX_U32);
        }
        Some("jarvig.builtin") => {
            rules.require(builtin_mesh_fields(name).is_some(), &["name"], "must be one of the engine's meshes");
        }
        _ => rules.require(false, &["scheme"], "must be jarvig.builtin or jarvig.asset"),
    }
}

fn builtin_material(rules: &mut Rules<'_>, key: &'static str) {
    let is_builtin = BUILTIN_MATERIALS.contains(&rules.json[key].text().unwrap_or_default());
    rules.require(is_builtin, &[key], &format!("must be {}", BUILTIN_MATERIALS.join(" or ")));
}

fn material(rules: &mut Rules<'_>) {
    let name = rules.json["name"].text().unwrap_or_default();
    match rules.json["scheme"].text() {
        Some("jarvig.builtin") => builtin_material(rules, "name"),
        Some("jarvig.material") => {
            let is_a_name = !name.is_empty() && !name.contains(['/', '\\', '.']);
            rules.require(is_a_name, &["name"], "must be a name with no slash or dot");
        }
        _ => rules.require(!name.is_empty(), &["name"], "must be a name"),
    }
    rules.positive(&["uv_scale"]);
    rules.not_negative(&["normal_scale"]);
}

fn light(rules: &mut Rules<'_>) {
    rules.not_negative(&["color", "intensity", "range_m", "filter_radius", "shadow_distance_m"]);
    rules.not_negative(&["depth_bias_m", "slope_bias_m", "normal_bias_m"]);
    rules.whole("shadow_resolution", 0.0, MAX_U32);
    rules.whole("cascade_count", 0.0, 4.0);
    let split = rules.number("cascade_distribution");
    rules.require((0.0..=1.0).contains(&split), &["cascade_distribution"], "must be from 0 to 1");
}

fn spot_cone(rules: &mut Rules<'_>) {
    let inner = rules.number("inner_radians");
    let outer = rules.number("outer_radians");
    rules.not_negative(&["inner_radians"]);
    rules.require(inner <= outer, &["inner_radians", "outer_radians"], "must not exceed outer_radians");
    rules.require(outer <= std::f32::consts::FRAC_PI_2, &["outer_radians"], "must not exceed a quarter turn");
}

fn camera(rules: &mut Rules<'_>) {
    rules.positive(&["vertical_fov_deg", "ortho_height_m", "near_m"]);
    rules.require(rules.json.f64("vertical_fov_deg") < 180.0, &["vertical_fov_deg"], "must be less than 180");
    rules.whole("priority", i32::MIN.into(), i32::MAX.into());
    let [_, _, width, height] = rules.json["viewport"].numbers().unwrap_or_default().map(|share| share as f32);
    rules.require(width > 0.0 && height > 0.0, &["viewport"], "must have a width and a height of more than 0");
    if rules.json["projection"].text() == Some("Orthographic") {
        let has_depth = rules.number("far_m") > rules.number("near_m");
        rules.require(has_depth, &["far_m", "near_m", "projection"], "must exceed near_m in an orthographic camera");
    }
}

fn joint(rules: &mut Rules<'_>) {
    rules.not_negative(&["swing_rad", "stiffness", "damping"]);
    let kind = rules.json["kind"].text();
    for (key, is_used) in [("axis", kind != Some("Fixed")), ("secondary_axis", kind == Some("Universal"))] {
        rules.require(!is_used || rules.json.vector(key).length() >= 1e-8, &[key, "kind"], "must not be zero");
    }
}

fn player_start(rules: &mut Rules<'_>) {
    let path = rules.json["player"].text().unwrap_or_default();
    let is_relative = !path.contains([':', '\\']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let fits = path.is_empty() || is_relative && path.ends_with(".jarvigplayer");
    rules.require(fits, &["player"], "must be empty, or a .jarvigplayer file relative to the project");
}

fn block(rules: &mut Rules<'_>) {
    let fits = rules.json.vector("size_m").to_array().iter().all(|side| (0.05..=1000.0).contains(side));
    rules.require(fits, &["size_m"], "must be from 0.05 to 1000");
    rules.nested("material", material);
}

/// For a component whose fields have the right shapes.
pub(in crate::level) fn of_component(component: &Json) -> Vec<Refusal> {
    let mut rules = Rules::new(component);
    match component["type"].text().unwrap_or_default() {
        "MeshRenderer" => {
            rules.nested("mesh", mesh);
            rules.nested("material", material);
        }
        "DirectionalLight" | "PointLight" => light(&mut rules),
        "SpotLight" => {
            light(&mut rules);
            spot_cone(&mut rules);
        }
        "ReflectionProbe" => {
            rules.positive(&["radius_m"]);
            rules.not_negative(&["intensity"]);
            rules.whole("priority", i32::MIN.into(), i32::MAX.into());
        }
        "Camera" => camera(&mut rules),
        "Joint" => joint(&mut rules),
        "Terrain" => builtin_material(&mut rules, "material"),
        "PlayerStart" => player_start(&mut rules),
        "ParametricBlock" => block(&mut rules),
        _ => {}
    }
    rules.broken
}

/// For a level's `world_settings`.
pub(in crate::level) fn of_world(settings: &Json) -> Vec<Refusal> {
    let mut rules = Rules::new(settings);
    rules.not_negative(&["intensity", "upper", "lower"]);
    rules.broken
}
