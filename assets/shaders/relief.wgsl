// The terrain's own sun shadow.

struct Relief {
    // To samples along X and Z, and the local height in metres.
    grid_from_offset: mat4x4f,
    // Quads along X and Z, the spacing, and 1 if there is a shadow.
    extent: vec4f,
}

@group(2) @binding(0) var<uniform> relief: Relief;
// Below red the whole sun is hidden, and above green none of it.
@group(2) @binding(1) var shadow_tops: texture_2d<f32>;

// The share of the sun that reaches a point.
fn sun_past_terrain(offset: vec3f) -> f32 {
    let at = (relief.grid_from_offset * vec4f(offset, 1.0)).xyz;
    let place = clamp(at.xz, vec2f(0.0), max(relief.extent.xy - 0.001, vec2f(0.0)));
    let cell = vec2i(place);
    // Over the ground's own triangles, so that it does not shade itself inside a twisted cell.
    let across = fract(place);
    let most = max(across.x, across.y);
    let least = min(across.x, across.y);
    let tops = textureLoad(shadow_tops, cell, 0).xy * (1.0 - most)
        + textureLoad(shadow_tops, cell + select(vec2i(0, 1), vec2i(1, 0), across.x > across.y), 0).xy * (most - least)
        + textureLoad(shadow_tops, cell + 1, 0).xy * least;
    let soft = 0.25 * relief.extent.z;
    let share = saturate((at.y - tops.x + soft) / max(tops.y - tops.x + soft, 1e-6));
    let on_terrain = saturate(2.0 - distance(place, at.xz));
    return mix(1.0, share * share * (3.0 - 2.0 * share), relief.extent.w * on_terrain);
}
