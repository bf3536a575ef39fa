// What every shader knows of a frame.
// Every position is an offset from the eye, so no large coordinate reaches the GPU.

#define_import_path landwright::frame

const PI: f32 = 3.14159265;

// The layers of the grain.
const SOFT: i32 = 0;
const WAVES: i32 = 1;

// Patterns in metres repeat a whole number of times in 4096 m, where the eye's phase wraps.
const REPEATS: f32 = 1.0 / 4096.0;

struct Light {
    // w: the range, or 0 for none.
    position: vec4f,
    // Where it shines. w: 1 for a directional light.
    direction: vec4f,
    // w: 1 for the light that the shadow maps belong to.
    power: vec4f,
    // Scale and offset that take the cosine off a spot's axis to its share of the light.
    cone: vec4f,
}

// A view from a light, with a layer of the shadow maps.
struct ShadowView {
    // Its depth grows toward the light.
    clip_from_offset: mat4x4f,
    // A texel in metres, and the depth up to which it serves.
    sizes: vec4f,
}

struct Frame {
    clip_from_offset: mat4x4f,
    world_from_view: mat4x4f,
    // Width and height in pixels, pixels to a point, and the top-down view's distance or 0.
    view: vec4f,
    // The time in seconds, 1 while wind and water run, and the eye's phase in X and Z.
    wind: vec4f,
    // x: plants are impostors from this many times their extent away. yzw: in a shadow map, the way to its light.
    plants: vec4f,
    // Lights, cascades, and whether lighting is on.
    counts: vec4u,
    // The light from the sky and from the ground. w of the second: the exposure, which they include.
    upper: vec4f,
    lower: vec4f,
    // How much more of the sky's light a wall gets that faces the sun.
    sunward: vec4f,
    sea_from_world: mat4x4f,
    // The eye in the sea's frame: its phase in X and Z, and its height over the water. w: how clear the water is.
    sea: vec4f,
    toward_sun: vec4f,
    // w: how much surf the water has, which is 1 for a sea and less for a lake.
    sunlight: vec4f,
    sky_tint: vec4f,
    // The colours of the glow around the sun, and of the sun at the height of the clouds.
    aureole: vec4f,
    cloud_light: vec4f,
    // Its density at the floor, the reciprocal of its layer's height, and the eye's height in layers.
    haze: vec4f,
    lights: array<Light, 32>,
    // The sun's cascades, and then the view from the sky.
    shadows: array<ShadowView, 5>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var grain_layers: texture_2d_array<f32>;
@group(0) @binding(4) var tiling: sampler;
// `SkyView` in `scattering.rs` describes it.
@group(0) @binding(5) var sky_view: texture_2d<f32>;

fn toward_eye(offset: vec3f) -> vec3f {
    return select(normalize(-offset), vec3f(0.0, 1.0, 0.0), frame.view.w > 0.0);
}

// The distance by which detail is chosen. `View::detail_distance` does the same.
fn detail_distance(offset: vec3f) -> f32 {
    return select(length(offset), max(frame.view.w, 0.8 * length(offset.xz)), frame.view.w > 0.0);
}

fn clip_of(offset: vec3f) -> vec4f {
    var clip = frame.clip_from_offset * vec4f(offset, 1.0);
#ifdef SHADOW
    // What is nearer to the light than the map reaches still casts.
    clip.z = min(clip.z, 1.0);
#endif
    return clip;
}

// Tone, slope across, slope down and hue, each in deviations. `footprint` is a pixel's width in repeats.
fn grain(layer: i32, at: vec2f, footprint: f32) -> vec4f {
    // It is gone before its repeats are small enough to be seen as a pattern.
    let strength = saturate(1.4 - footprint * 20.0);
    return (textureSampleLevel(grain_layers, tiling, at, layer, log2(footprint * 512.0)) * 6.0 - 3.0) * strength;
}

// By 37 degrees and five times finer, so that two uses of one layer do not line up.
fn turned(at: vec2f) -> vec2f {
    return vec2f(4.0 * at.x + 3.0 * at.y, 4.0 * at.y - 3.0 * at.x);
}
