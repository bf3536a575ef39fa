//! The rules that tie one field of a component to another.

pub(super) mod engine;
#[cfg(test)]
mod tests;

use glam::dvec2;

use super::schema::Component;
use super::{Fault, Json, read_uuid};
use crate::grid::Layout;

/// Pairs of fields of which the first may not exceed the second.
pub(crate) const JOINT_RANGES: [(&str, &str); 5] = [
    ("hinge_min_rad", "hinge_max_rad"),
    ("twist_min_rad", "twist_max_rad"),
    ("primary_min_rad", "primary_max_rad"),
    ("secondary_min_rad", "secondary_max_rad"),
    ("linear_min_m", "linear_max_m"),
];

pub(crate) const BUILTIN_MATERIALS: [&str; 3] = ["standard_white", "bootstrap_near", "bootstrap_far"];
/// The one that the engine's own sample uses.
pub(crate) const ENGINE_TEXTURE_SET: &str = "Tiles101";

fn require(holds: bool, key: &str, cause: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::at(key, cause)) }
}

fn in_order(component: &Json, (low, high): (&str, &str)) -> Result<(), Fault> {
    require(component[low].number() <= component[high].number(), low, &format!("must not exceed {high}"))
}

/// The grid and the height limits of a Terrain component.
pub(crate) fn terrain_shape(component: &Json) -> Result<(Layout, [f32; 2]), Fault> {
    let number = |key| component[key].number().unwrap_or_default();
    let layout = Layout::new(dvec2(number("width_m"), number("depth_m")), number("spacing_m"), number("chunk_m"))?;
    let limits = [number("height_min") as f32, number("height_max") as f32];
    require(limits[0] < limits[1], "height_min", "must be below height_max")?;
    Ok((layout, limits))
}

/// What the engine insists on, for a component whose fields have the right shapes.
pub(crate) fn check_stored(known: &Component, component: &Json) -> Result<(), Fault> {
    match known.name {
        "Joint" => JOINT_RANGES.into_iter().try_for_each(|pair| in_order(component, pair)),
        "MeshRenderer" if component["mesh"]["scheme"].text() == Some("jarvig.asset") => {
            read_uuid(&component["mesh"]["id"], "mesh > id").map(drop)
        }
        "Terrain" => {
            terrain_shape(component)?;
            let whole =
                known.fields.iter().filter(|field| matches!(field.key, "einstein_seed" | "einstein_surface_class"));
            whole.into_iter().try_for_each(|field| field.check_range(&component[field.key]))?;
            require(component["material"].text() != Some(""), "material", "must not be empty")?;
            require(component["einstein_collision"].flag() == Some(false), "einstein_collision", "must be false")
        }
        _ => Ok(()),
    }
}

/// What an edit must also keep to. Only the rules about the edited fields apply, so that a fault
/// which came with the file does not block other edits.
pub(crate) fn check_edited(component: &Json, changes: &Json) -> Result<(), Fault> {
    let edited = |key: &str| changes.get(key).is_some();
    for pair in [("inner_radians", "outer_radians"), ("near_m", "far_m")] {
        if edited(pair.0) || edited(pair.1) {
            in_order(component, pair)?;
        }
    }
    match engine::of_component(component).into_iter().find(|refusal| refusal.keys.iter().any(|key| edited(key))) {
        Some(refusal) => Err(refusal.fault),
        None => Ok(()),
    }
}
