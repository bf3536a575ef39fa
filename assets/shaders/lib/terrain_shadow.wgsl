// The terrain's own sun shadow, from a fine window about the eye and a coarse one beyond it.

#define_import_path landwright::terrain_shadow

#import landwright::frame::frame

struct ShadowWindow {
    // To its samples along X and Z, and the local height in metres.
    grid_from_offset: mat4x4f,
    // Quads along X and Z, the spacing, and 1 if there is a shadow.
    extent: vec4f,
    // The corners within which it is trusted.
    inner: vec4f,
}

@group(2) @binding(0) var<uniform> shadow_windows: array<ShadowWindow, 2>;
// Below red the whole sun is hidden, and above green none of it.
@group(2) @binding(1) var fine_tops: texture_2d<f32>;
@group(2) @binding(2) var coarse_tops: texture_2d<f32>;

// `slack` is in metres. Returns the sun's share, and how far the window is trusted here.
fn sun_in(window: ShadowWindow, shadow_tops: texture_2d<f32>, offset: vec3f, slack: f32) -> vec2f {
    let at = (window.grid_from_offset * vec4f(offset, 1.0)).xyz;
    let place = clamp(at.xz, vec2f(0.0), max(window.extent.xy - 0.001, vec2f(0.0)));
    let cell = vec2i(place);
    // Over the ground's own triangles, so that it does not shade itself inside a twisted cell.
    let across = fract(place);
    let most = max(across.x, across.y);
    let least = min(across.x, across.y);
    let tops = textureLoad(shadow_tops, cell, 0).xy * (1.0 - most)
        + textureLoad(shadow_tops, cell + select(vec2i(0, 1), vec2i(1, 0), across.x > across.y), 0).xy * (most - least)
        + textureLoad(shadow_tops, cell + 1, 0).xy * least;
    let soft = 0.25 * window.extent.z;
    let share = saturate((at.y - tops.x + soft + slack) / max(tops.y - tops.x + soft, 1e-6));
    let on_terrain = saturate(2.0 - distance(place, at.xz));
    let inset = min(at.xz - window.inner.xy, window.inner.zw - at.xz);
    return vec2f(mix(1.0, share * share * (3.0 - 2.0 * share), window.extent.w * on_terrain), saturate(min(inset.x, inset.y) / 96.0));
}

// The share of the sun that reaches a point.
fn sun_past_terrain(offset: vec3f) -> f32 {
    // Distant ground is drawn up to a pixel off.
    let slack = select(length(offset), frame.view.w, frame.view.w > 0.0) * 0.6 / frame.view.y;
    let fine = sun_in(shadow_windows[0], fine_tops, offset, slack);
    if shadow_windows[1].extent.w == 0.0 {
        return mix(1.0, fine.x, fine.y);
    }
    // Within the fine window, the coarse one adds only the deep shadows of what is outside it.
    let coarse = sun_in(shadow_windows[1], coarse_tops, offset, slack + fine.y * shadow_windows[1].extent.z);
    return min(mix(1.0, fine.x, fine.y), mix(1.0, coarse.x, coarse.y));
}
