//! `landwright info`.

use serde_json::json;

use crate::level::Level;

pub(crate) fn describe(level: &Level, as_json: bool) -> String {
    let version = level.format_version();
    let entities = level.entities().len();
    let mut text = format!("{}: jarvig.level version {version}, {entities} entities\n", level.name().escape_debug());
    let mut terrains = Vec::new();
    for (entity, _, terrain) in level.placed_terrains() {
        let layout = terrain.layout;
        let [low, high] = terrain.height_range();
        let [width, depth] = layout.extent_m().to_array();
        let [x, z] = layout.samples().to_array();
        let spacing = layout.spacing_m;
        // With no area to read there is no range, which is not the same as level ground at 0.
        let is_readable = terrain.all_areas().into_iter().any(|key| terrain.trouble(key).is_none());
        let heights = if is_readable { format!("{low} m to {high} m") } else { "unknown".to_owned() };
        let [low, high] = [low, high].map(|metres| is_readable.then_some(metres));
        let areas = terrain.is_streamed().then(|| terrain.all_areas().len());
        text += &format!(
            "terrain {:?}: {width} m x {depth} m, {x} x {z} samples {spacing} m apart, heights {heights}{}\n",
            entity.name,
            areas.map_or(String::new(), |count| format!(", in {count} areas"))
        );
        terrains.push(json!({
            "name": entity.name, "uuid": entity.id, "width_m": width, "depth_m": depth, "spacing_m": spacing,
            "samples": [x, z], "lowest_m": low, "highest_m": high, "areas": areas,
        }));
    }
    let json = json!({"name": level.name(), "format_version": version, "entities": entities, "terrains": terrains});
    if as_json { format!("{json}\n") } else { text }
}
