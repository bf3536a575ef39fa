// Ground cover, as `passes/cover.rs` describes it. One of GRASS, FLOWERS and PEBBLES is set.

#import landwright::air::hazed
#import landwright::finish::{GroundPoint, colour_on, land_at}
#import landwright::frame::{PI, SOFT, clip_of, frame, grain}
#import landwright::ground::{ground, in_world}
#import landwright::light::{Surface, shade}
#import landwright::material::looks
#import landwright::paint::paint_at
#import landwright::road::Road
#import landwright::placement::from_eye
#import landwright::sea::sea_depth
#import landwright::shadows::sky_past_casters
#import landwright::targets::{SceneOutput, surface_output}
#import landwright::terrain_shadow::sun_past_terrain
#import landwright::wind::{DOWNWIND, gust}

const THINNING: f32 = 1.6;
const UP = vec3f(0.0, 1.0, 0.0);

struct Covers {
    prop_count: vec4u,
    // From an offset to the box of each prop's floor, from -1 to 1.
    props: array<mat3x4f, 24>,
    // The amounts of grass, flowers and pebbles, and the grass's height.
    classes: array<vec4f, 256>,
}

// For each sample its height, its gradient, and then from the lowest bits up: the depth of water over it in millimetres
// plus 32768, its openness, and in the top bit whether its cell is bare.
@group(3) @binding(1) var seedbed: texture_2d<u32>;
@group(3) @binding(2) var<uniform> covers: Covers;

struct Tile {
    // Its chunk's first sample.
    @location(0) first: vec2i,
    @location(1) seed: vec2u,
    // Its corner and its size, in the chunk's cells.
    @location(2) square: vec4f,
    // The items to a square metre, the distance from which they thin out, and that at which they end.
    @location(3) thinning: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) offset: vec3f,
    // w: its share of the sky.
    @location(1) @interpolate(perspective, centroid) normal: vec4f,
    // w: its share of the sun.
    @location(2) @interpolate(perspective, centroid) colour: vec4f,
    @location(3) @interpolate(flat, either) open: f32,
}

// Four numbers from 0 to 1.
fn dice(seed: u32) -> vec4f {
    var bits = (seed + vec4u(0u, 0x9e3779b9u, 0x3c6ef372u, 0xdaa66d2bu)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4u(15u))) * 0xc2b2ae35u;
    bits = (bits ^ (bits >> vec4u(13u))) * 0x27d4eb2fu;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

struct Soil {
    height: f32,
    normal: vec3f,
    openness: f32,
    // Whether anything may grow there.
    is_open: bool,
}

// On the ground's own triangles.
fn soil_at(place: vec2f) -> Soil {
    let cell = min(vec2i(place), vec2i(textureDimensions(seedbed)) - 2);
    let on = place - vec2f(cell);
    let weights = vec3f(1.0 - max(on.x, on.y), abs(on.x - on.y), min(on.x, on.y));
    let first = textureLoad(seedbed, cell, 0);
    let second = textureLoad(seedbed, cell + select(vec2i(0, 1), vec2i(1, 0), on.x > on.y), 0);
    let third = textureLoad(seedbed, cell + 1, 0);
    let shape = mat3x3f(bitcast<vec3f>(first.xyz), bitcast<vec3f>(second.xyz), bitcast<vec3f>(third.xyz)) * weights;
    let words = vec3u(first.w, second.w, third.w);
    let water_mm = dot(vec3f(words & vec3u(0xffffu)), weights) - 32768.0;
    let openness = dot(vec3f((words >> vec3u(16u)) & vec3u(255u)), weights) / 255.0;
    return Soil(shape.x, normalize(vec3f(-shape.y, 1.0, -shape.z)), openness, first.w >> 31u == 0u && water_mm < -20.0);
}

// One of the classes there, by their weights. The heavier are favoured, so that cover ends about where its class does.
fn class_at(place: vec2f, chance: f32) -> u32 {
    let paint = paint_at(place, false);
    let crisp = dot(paint.weights, vec4f(looks[paint.classes.x].per_mean.w, looks[paint.classes.y].per_mean.w, looks[paint.classes.z].per_mean.w, looks[paint.classes.w].per_mean.w));
    let shares = pow(max(paint.weights, vec4f(0.01)), vec4f(select(4.0, 14.0, crisp > 0.1)));
    let drawn = chance * dot(shares, vec4f(1.0));
    let rank = u32(drawn > shares.x) + u32(drawn > shares.x + shares.y) + u32(drawn > shares.x + shares.y + shares.z);
    return dot(select(vec4u(0u), paint.classes, vec4u(rank) == vec4u(0u, 1u, 2u, 3u)), vec4u(1u));
}

fn is_under_floor(offset: vec3f) -> bool {
    var is_under = false;
    for (var index = 0u; index < covers.prop_count.x; index++) {
        is_under |= all(abs(vec4f(offset, 1.0) * covers.props[index]) < vec3f(1.0));
    }
    return is_under;
}

fn around(turns: f32) -> vec3f {
    return vec3f(cos(turns * 2.0 * PI), 0.0, sin(turns * 2.0 * PI));
}

// What an item is shaped from.
struct Seed {
    luck: vec4f,
    // Noise over a few metres, in deviations: tone, two slopes and hue.
    tuft: vec4f,
    // The ground's colour and normal there.
    colour: vec3f,
    normal: vec3f,
    // Its offset from the eye, in the terrain's frame.
    local: vec3f,
    height: f32,
    // Far items are fewer, and this many times as wide.
    spread: f32,
    blown: f32,
}

// A corner of an item, from its root.
struct Corner {
    at: vec3f,
    normal: vec3f,
    colour: vec3f,
}

#ifdef GRASS
const CORNERS = 5u;
const KIND = 0;
const LEAFINESS: f32 = 1.0;

fn corner_of(index: u32, seed: Seed) -> Corner {
    let along = select(select(1.0, 0.55, index < 4u), 0.0, index < 2u);
    let side = select(f32(index & 1u) * 2.0 - 1.0, 0.0, index == 4u) * (1.0 - 0.35 * along);
    let height = seed.height * (0.35 + 0.75 * seed.luck.x * seed.luck.x) * clamp(1.0 + 0.27 * seed.tuft.x, 0.4, 1.7);
    let heading = around(seed.luck.y);
    let lean = heading * (0.15 + 0.75 * seed.luck.z) - vec3f(seed.tuft.y, 0.0, seed.tuft.z) * 0.2 + DOWNWIND * seed.blown * 0.7;
    // A far blade shows the eye its whole width.
    let near = 1.0 / (seed.spread * seed.spread);
    let facing = normalize(vec3f(-seed.local.z, 0.0, seed.local.x + 1e-4));
    let own = cross(heading, UP);
    let across = normalize(mix(facing, own * select(-1.0, 1.0, dot(own, facing) > 0.0), near));
    let at = normalize(UP + lean * along) * height * along + across * side * 0.0065 * seed.spread;
    let dryness = smoothstep(0.8, 1.25, seed.luck.w + 0.09 * seed.tuft.w) * along;
    let colour = mix(seed.colour, dot(seed.colour, vec3f(0.4, 0.6, 0.0)) * vec3f(2.3, 1.85, 0.75), dryness);
    // It is darker down among its neighbours. From afar it has just the ground's colour.
    let depth = mix(1.0, (0.5 + 1.0 * along) * (0.8 + 0.45 * seed.luck.w) + 0.06 * seed.tuft.x, sqrt(sqrt(near)));
    return Corner(at, seed.normal + (lean * 0.45 + across * side * 0.25) * sqrt(near), colour * depth);
}
#endif

#ifdef FLOWERS
const CORNERS = 9u;
const KIND = 1;
const LEAFINESS: f32 = 1.0;

// The middle of its head, five corners around that, and then its stem.
fn corner_of(index: u32, seed: Seed) -> Corner {
    let lean = around(seed.luck.y) * 0.25 + DOWNWIND * seed.blown * 0.4;
    let head = normalize(UP + lean) * seed.height * (0.7 + 0.5 * seed.luck.x);
    if index > 5u {
        let foot = normalize(vec3f(-seed.local.z, 0.0, seed.local.x + 1e-4)) * (f32(index & 1u) - 0.5) * 0.007;
        return Corner(select(foot, head, index == 8u), seed.normal, seed.colour);
    }
    // Flowers of one kind grow together.
    let kind = seed.tuft.w + seed.luck.w - 0.5;
    let petals = select(select(vec3f(0.8, 0.78, 0.7), vec3f(0.8, 0.55, 0.02), kind > 0.25), vec3f(0.28, 0.17, 0.62), kind < -1.0);
    let facing = normalize(UP + lean * 2.5);
    let out = normalize(cross(facing, around(f32(index) / 5.0 + seed.luck.z)));
    let at = head + (out + facing * 0.3) * f32(index > 0u) * (0.011 + 0.009 * seed.luck.z) * sqrt(seed.spread);
    return Corner(at, facing, select(petals * vec3f(0.9, 0.65, 0.1), petals, index > 0u));
}
#endif

#ifdef PEBBLES
const CORNERS = 11u;
const KIND = 2;
const LEAFINESS: f32 = 0.0;

// Its top, five corners around its shoulder, and five in the ground.
fn corner_of(index: u32, seed: Seed) -> Corner {
    let size = 0.012 + 0.07 * pow(seed.luck.x, 5.0);
    let is_foot = index > 5u;
    let own = dice(u32(seed.luck.z * 1e6) + index);
    let out = around((f32(index) + 0.5 * f32(is_foot) + 0.4 * own.x) / 5.0 + seed.luck.y) * f32(index > 0u);
    let at = (out * select(0.6 + 0.3 * own.y, 1.15, is_foot) + seed.normal * select(0.55 - 0.25 * length(out) + 0.2 * own.z, -0.15, is_foot)) * size;
    let grey = mix(seed.colour, vec3f(dot(seed.colour, vec3f(0.45)) + 0.02), 0.6) * (0.6 + 0.8 * seed.luck.w);
    return Corner(at, out * select(0.7, 2.0, is_foot) + seed.normal, grey * select(1.0, 0.45, is_foot));
}
#endif

@vertex
fn vertex(@builtin(vertex_index) index: u32, tile: Tile) -> Fragment {
    var out: Fragment;
    let item = index / CORNERS;
    let chances = dice(tile.seed.x ^ (item * 0x632be5abu));
    let spacing = ground.placement.eye.w;
    // The R2 sequence, any start of which lies evenly.
    let even = vec2f((tile.seed + item * vec2u(3242174889u, 2447445414u)) >> vec2u(8u)) / 16777216.0;
    let place = tile.square.xy + fract(even + chances.xy * 0.03) * tile.square.zw;
    let soil = soil_at(place);
    let local = from_eye(ground.placement, tile.first, place, soil.height);
    let root = in_world(local);
    let remoteness = max(length(local) / tile.thinning.y, 1.0);
    // Each item shrinks away before the distance at which it is left out.
    let needed = (f32(item) + 0.5) / (tile.square.z * tile.square.w * spacing * spacing);
    let ending = saturate((1.0 - length(local) / tile.thinning.z) * 2.5);
    let grown = saturate((1.0 - needed / (tile.thinning.x * pow(remoteness, -THINNING))) * 5.0) * ending;
    let own_class = class_at(place, chances.z);
    let cover = covers.classes[own_class];
    var is_shown = grown > 0.0 && soil.is_open && soil.normal.y > 0.6 + 0.1 * chances.x && cover[KIND] > 0.0;
#ifdef SEA
    is_shown &= sea_depth(root) < -0.1;
#endif
    if !is_shown || is_under_floor(root) {
        return out;
    }

    let grid = (local + ground.placement.eye.xyz) / spacing + vec3f(ground.material.z, 0.0, ground.material.w);
    // About 9 m to a repeat, and a whole number of them to the broad patterns' 8192 samples.
    let tuft = grain(SOFT, grid.xz * max(round(spacing * 910.0), 1.0) / 8192.0, 0.006);
#ifdef FLOWERS
    let amount = cover[KIND] * smoothstep(0.0, 1.2, abs(tuft.w) + 0.4 * tuft.x + cover[KIND] - 0.75) * 2.0;
#else
    let amount = cover[KIND] * (1.0 + (1.0 - cover[KIND]) * 0.7 * tuft.x);
#endif
    if chances.w > amount {
        return out;
    }
    var no_road: Road;
    let land = land_at(GroundPoint(local, vec3f(0.0), vec3f(0.0), grid, soil.normal, soil.openness, 0.05 * spacing, 0.0, no_road, vec4f(0.0)));
    let luck = dice(tile.seed.y ^ (item * 0x632be5abu));
    let seed = Seed(luck, tuft, colour_on(land, looks[own_class]), soil.normal, local, cover.w, pow(remoteness, 0.9) * sqrt(560.0 / max(tile.thinning.x, 110.0)), gust(root));
    let corner = corner_of(index % CORNERS, seed);
    out.offset = root + in_world(corner.at * grown);
    out.clip = clip_of(out.offset);
    out.normal = vec4f(in_world(corner.normal), soil.openness * soil.openness * soil.openness);
    out.colour = vec4f(corner.colour, sun_past_terrain(root + in_world(UP * 0.1)));
    out.open = sky_past_casters(root, in_world(soil.normal), 1.0);
    return out;
}

@fragment
fn fragment(in: Fragment) -> SceneOutput {
    let surface = Surface(in.offset, normalize(in.normal.xyz), in.colour.rgb, 0.0, 0.7, true, in.normal.w, in.colour.w, in.open, 0.08, LEAFINESS * 0.6);
    return surface_output(hazed(shade(surface), in.offset), vec4f(0.0));
}
