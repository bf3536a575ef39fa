//! Our own jointed figure: 1.8 m tall, facing -Z, with its root at the hips.
//!
//! A builtin mesh is centred on its entity, so a limb is a ball that turns with a capsule fixed to it.

use serde_json::{Value, json};
use uuid::Uuid;

use super::arrange::Loose;
use super::schema::new_component;
use super::{Entity, Fault};

pub(crate) const HIP_HEIGHT_M: f64 = 0.98;

const WOOD: [f64; 4] = [0.72, 0.48, 0.25, 1.0];
const DARK: [f64; 4] = [0.07, 0.12, 0.2, 1.0];

/// A mesh, its scale, and whether it is one of the dark joints.
struct Look(Value, [f64; 3], bool);

fn knob(radius_m: f64) -> Look {
    Look(json!({"name": "sphere", "radius_m": radius_m, "segments": 16, "rings": 12}), [1.0; 3], true)
}

fn egg(size_m: [f64; 3]) -> Look {
    Look(json!({"name": "sphere", "radius_m": 0.5, "segments": 24, "rings": 16}), size_m, false)
}

fn limb(radius_m: f64, height_m: f64) -> Look {
    Look(json!({"name": "capsule", "radius_m": radius_m, "height_m": height_m}), [1.0; 3], false)
}

fn fixed() -> Value {
    json!({"kind": "Fixed"})
}

fn hinge(axis: [f64; 3], most: f64) -> Value {
    json!({"kind": "Hinge", "axis": axis, "secondary_axis": [0, 0, 1], "hinge_min_rad": 0, "hinge_max_rad": most.to_radians()})
}

fn ball(up: f64, swing: f64, twist: f64) -> Value {
    let swing = swing.to_radians();
    let twist = twist.to_radians();
    json!({"kind": "Ball", "axis": [0, up, 0], "swing_rad": swing, "twist_min_rad": -twist, "twist_max_rad": twist})
}

fn universal(primary: f64, second: f64) -> Value {
    let primary = primary.to_radians();
    let second = second.to_radians();
    json!({
        "kind": "Universal", "axis": [1, 0, 0], "secondary_axis": [0, 0, 1],
        "primary_min_rad": -primary, "primary_max_rad": primary, "secondary_min_rad": -second, "secondary_max_rad": second,
    })
}

/// The parts, root first, standing on the origin.
pub(crate) fn mannequin(name: &str) -> Result<Vec<Loose>, Fault> {
    let mut parts = Vec::new();
    let mut part = |name: &str, parent: Option<Uuid>, at: [f64; 3], Look(mesh, scale, dark): Look, mut joint: Value| {
        joint["rest_translation"] = json!(at);
        let components =
            [("Transform", json!({"translation": at, "scale": scale})), ("MeshRenderer", json!({})), ("Joint", joint)];
        let entity = Entity::new(name, parent, components.map(|(name, fields)| new_component(name, fields)).into())?;
        let material = json!({"base_color": if dark { DARK } else { WOOD }, "roughness": 0.55});
        let entity = entity.with_fields("MeshRenderer", &json!({"mesh": mesh, "material": material}).into())?;
        let id = entity.id;
        parts.push((entity, None));
        Ok::<_, Fault>(Some(id))
    };
    let hips = part(name, None, [0.0, HIP_HEIGHT_M, 0.0], egg([0.33, 0.22, 0.22]), fixed())?;
    let waist = part("Waist", hips, [0.0, 0.12, 0.0], knob(0.095), ball(1.0, 40.0, 50.0))?;
    let chest = part("Chest", waist, [0.0, 0.22, 0.0], egg([0.37, 0.4, 0.24]), fixed())?;
    let neck = part("Neck", chest, [0.0, 0.22, 0.0], knob(0.05), ball(1.0, 45.0, 75.0))?;
    let head = part("Head", neck, [0.0, 0.14, -0.01], egg([0.17, 0.24, 0.2]), fixed())?;
    part("Nose", head, [0.0, -0.01, -0.098], knob(0.018), fixed())?;
    for (side, out) in [("L", -1.0), ("R", 1.0)] {
        let mut part = |name: &str, parent, at, look, joint| part(&format!("{name}.{side}"), parent, at, look, joint);
        let shoulder = part("Shoulder", chest, [0.215 * out, 0.11, 0.0], knob(0.058), ball(-1.0, 170.0, 90.0))?;
        part("Upper Arm", shoulder, [0.0, -0.15, 0.0], limb(0.045, 0.17), fixed())?;
        let elbow = part("Elbow", shoulder, [0.0, -0.3, 0.0], knob(0.043), hinge([1.0, 0.0, 0.0], 145.0))?;
        part("Forearm", elbow, [0.0, -0.135, 0.0], limb(0.037, 0.16), fixed())?;
        let wrist = part("Wrist", elbow, [0.0, -0.265, 0.0], knob(0.03), universal(30.0, 70.0))?;
        part("Hand", wrist, [0.0, -0.09, 0.0], egg([0.04, 0.15, 0.085]), fixed())?;
        let hip = part("Hip", hips, [0.095 * out, -0.07, 0.0], knob(0.07), ball(-1.0, 110.0, 45.0))?;
        part("Thigh", hip, [0.0, -0.215, 0.0], limb(0.068, 0.25), fixed())?;
        let knee = part("Knee", hip, [0.0, -0.42, 0.0], knob(0.058), hinge([-1.0, 0.0, 0.0], 140.0))?;
        part("Shin", knee, [0.0, -0.2, 0.0], limb(0.05, 0.26), fixed())?;
        let ankle = part("Ankle", knee, [0.0, -0.4, 0.0], knob(0.04), universal(40.0, 20.0))?;
        part("Foot", ankle, [0.0, -0.05, -0.055], egg([0.1, 0.08, 0.26]), fixed())?;
    }
    Ok(parts)
}
