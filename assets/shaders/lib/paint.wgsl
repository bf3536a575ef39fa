// Which classes a fragment shows, and how much of each.

#define_import_path landwright::paint

#import landwright::frame::ROAD
#import landwright::ground::ground

const PLAIN: i32 = 0;
const FIRST_TEXTURE: i32 = 16;
const ALL_ROCK = vec4u(0xffffffffu, 0u, 0u, 2u);

// For each cell of the chunk: three classes' weights at its four corners, and then their numbers.
@group(3) @binding(0) var cell_blends: texture_2d<u32>;

// Three classes, with shares that sum to 1.
struct Blend {
    colours: mat3x3f,
    kinds: vec3i,
    shares: vec3f,
}

fn share_of(blend: Blend, kind: i32) -> f32 {
    return dot(blend.shares, vec3f(blend.kinds == vec3i(kind)));
}

// Shares for those within `softness` of the heaviest.
fn sharpened(weights: vec3f, softness: f32) -> vec3f {
    let kept = max(weights - max(max(weights.x, max(weights.y, weights.z)) - softness, 0.0), vec3f(0.0));
    return kept / max(kept.x + kept.y + kept.z, 1e-6);
}

// `noise` frays the borders, and `footprint` is a pixel's width in cells.
fn blend_at(place: vec2f, noise: vec2f, footprint: f32, is_rock: bool) -> Blend {
    let cell = clamp(floor(place), vec2f(0.0), vec2f(textureDimensions(cell_blends)) - 1.0);
    let texel = select(textureLoad(cell_blends, vec2i(cell), 0), ALL_ROCK, is_rock);
    let on = saturate(place - cell);
    let corners = vec4f(1.0 - on.x, on.x, 1.0 - on.x, on.x) * vec4f(vec2f(1.0 - on.y), on.yy);
    var weights = corners * mat3x4f(unpack4x8unorm(texel.x), unpack4x8unorm(texel.y), unpack4x8unorm(texel.z));
    let classes = (vec3u(texel.w) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    let first = ground.paint.palette[classes.x];
    let second = ground.paint.palette[classes.y];
    let third = ground.paint.palette[classes.z];
    var blend = Blend(mat3x3f(first.rgb, second.rgb, third.rgb), vec3i(vec3f(first.w, second.w, third.w)), weights);

    // A road is weighed against all the rest together, or it would bulge where they meet.
    let is_road = blend.kinds == vec3i(ROAD);
    let road = share_of(blend, ROAD);
    let paved = saturate(0.5 + (road - 0.5 + noise.x * 0.014) / (0.05 + 0.25 * min(footprint, 3.0)));

    // Each class leans on the noise in a direction of its own, so any two interlock.
    let wild = 1.0 - saturate(share_of(blend, PLAIN) * 5.0 + road * 2.0);
    let turns = vec3f(classes) * 0.382;
    let lean = (abs(fract(turns) - 0.5) * noise.x + abs(fract(turns + 0.25) - 0.5) * noise.y) * 4.0 - noise.x - noise.y;
    let fray = lean * mix(0.025, 0.6, wild);
    weights *= 1.0 + fray / (1.0 + 0.6 * abs(fray)) * 0.6 + fray * fray * 0.2;

    let softness = mix(0.05, 0.2, wild) + 0.18 * footprint;
    let roads = sharpened(select(vec3f(0.0), blend.shares, is_road), 0.05 + 0.25 * footprint) * paved;
    let shares = roads + sharpened(select(weights, vec3f(0.0), is_road), softness) * (1.0 - paved);
    blend.shares = shares / max(shares.x + shares.y + shares.z, 1e-6);
    return blend;
}
