// One class's texture set at one place on the ground.
//
// The set is laid on the planes that face the ground best. On a plane it is cut into hexagons, each of which shows
// another part of it, so that it never repeats (Mikkelsen, "Practical Real-Time Hex-Tiling", 2022). With distance it
// gives way to copies of itself that are 8, 64 and 512 times as large, so that far ground is not flat.
//
// Each loop ends as soon as it can, so a fragment pays only for the hexagons, sizes and planes that it shows.
#define_import_path landwright::material
#import landwright::ground::ground
#import landwright::hats::{axial_of, dominance, has_hats, hat_at, metres_of, nodes_around, rotated}

// These three are as in `render::ground::materials`.
const NO_LAYER = 0xffffffffu;
const HEXES_PER_REPEAT: f32 = 1.7;
const PHASE_BITS = 14u;
// The next larger copy begins to show where a repeat is this many pixels wide.
const COARSER_FROM_PX: f32 = 110.0;
const LARGEST_COPY: f32 = 3.0;

struct Look {
    // The mean colour. w: what the roughness is multiplied by.
    colour: vec4f,
    // The reciprocal of its set's own mean colour. w: 1 if its hard borders are crisp, and -1 if hats must not turn it.
    per_mean: vec4f,
    // The direction of the set's right side in repeats to a metre, the sharpness of its borders, and how much its
    // larger copies show on level ground. That is 0 for a regular set, which has no hexagons either.
    placing: vec4f,
    // How much it varies over the land: in tone, between lush and dry, between warm and cool, and in its lie.
    variation: vec4f,
}

@group(1) @binding(1) var<uniform> looks: array<Look, 256>;
// rgb: the colour. a: the height.
@group(1) @binding(4) var set_colours: texture_2d_array<f32>;
// The normal's X and Y, the roughness and the occlusion.
@group(1) @binding(5) var set_surfaces: texture_2d_array<f32>;
@group(1) @binding(6) var set_sampler: sampler;

// A place on the ground, in the terrain's frame.
struct Place {
    // From the eye, and how that changes from one pixel to the next.
    local: vec3f,
    across_px: vec3f,
    down_px: vec3f,
    // The shares of the planes that face X, Y and Z.
    planes: vec3f,
    // A pixel's width in metres.
    footprint: f32,
    // `local` counts from the start of a road, and not from the eye.
    is_anchored: bool,
    // On Einstein detail: the place from its patch's origin, and how far its hats take over from the hexagons.
    hats: vec4f,
}

struct Texel {
    colour: vec4f,
    surface: vec4f,
}

struct Detail {
    // It multiplies the mean colour.
    shade: vec3f,
    // What the normal leans by.
    tilt: vec3f,
    // In deviations: of all that shows, and of the set at its own size alone.
    height: vec2f,
    roughness: f32,
    occlusion: f32,
}

// A plane that is much less square to the ground than the best is left out. The sides are favoured, since only they
// keep strata level.
fn planes_for(normal: vec3f) -> vec3f {
    let facing = normal * normal * vec3f(1.7, 1.0, 1.7);
    let kept = max(facing - 0.62 * max(facing.x, max(facing.y, facing.z)), vec3f(0.0));
    return kept * kept / dot(kept, kept);
}

fn scrambled(hex: vec2u) -> vec2f {
    var bits = hex.x * 0x9e3779b1u + hex.y * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15u)) * 0xc2b2ae35u;
    bits = (bits ^ (bits >> 13u)) * 0x27d4eb2fu;
    return vec2f(vec2u(bits >> 20u, (bits >> 8u) & 4095u)) / 4096.0;
}

fn to_hexes(repeats: vec2f) -> vec2f {
    return vec2f(repeats.x - repeats.y * 0.57735027, repeats.y * 1.15470054) * HEXES_PER_REPEAT;
}

fn to_repeats(hexes: vec2f) -> vec2f {
    return vec2f(hexes.x + hexes.y * 0.5, hexes.y * 0.8660254) / HEXES_PER_REPEAT;
}

// The hexagons' centres are the corners of a lattice of triangles. `at` counts from the corner `first`, and only the
// bits of `mask` tell corners apart.
fn hex_tiled(layer: u32, first: vec2u, mask: u32, at: vec2f, across_px: vec2f, down_px: vec2f, is_regular: bool) -> Texel {
    let cell = floor(at);
    let on = at - cell;
    let far = f32(on.x + on.y > 1.0);
    var nearness = vec3f(abs(1.0 - on.x - on.y), select(on, 1.0 - on.yx, far > 0.0));
    nearness = max(nearness - 0.45 * max(nearness.x, max(nearness.y, nearness.z)), vec3f(0.0));
    nearness = select(nearness, vec3f(1.0, 0.0, 0.0), is_regular);
    var sum = Texel(vec4f(0.0), vec4f(0.0));
    var total = 0.0;
    loop {
        let most = max(nearness.x, max(nearness.y, nearness.z));
        if most <= 0.0 {
            break;
        }
        let is_first = nearness.x == most;
        let is_second = !is_first && nearness.y == most;
        let corner = select(select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_second), vec2f(far), is_first);
        nearness *= vec3f(vec3(!is_first, !is_second, is_first || is_second));
        let shifted = to_repeats(on - corner) + scrambled((first + bitcast<vec2u>(vec2i(cell + corner))) & vec2u(mask));
        let uv = select(shifted, on, is_regular);
        let colour = textureSampleGrad(set_colours, set_sampler, uv, layer, across_px, down_px);
        let surface = textureSampleGrad(set_surfaces, set_sampler, uv, layer, across_px, down_px);
        // The higher of two hexagons shows, which keeps their border from blurring.
        let weight = most * most * exp2(colour.a * 12.0);
        sum = Texel(sum.colour + colour * weight, sum.surface + surface * weight);
        total += weight;
    }
    return Texel(sum.colour / total, sum.surface / total);
}

#ifdef HATS
// `plain` with the set as the hats have it laid over it. `axes` are the set's own.
fn with_hats(plain: Texel, look: Look, layer: u32, plane: u32, axes: mat2x3f, place: Place) -> Texel {
    let axial = axial_of(plane, place.hats.xyz);
    let nodes = nodes_around(axial);
    var nearness = nodes.nearness;
    let bits = vec3u(hat_at(plane, nodes.places[0]).bits, hat_at(plane, nodes.places[1]).bits, hat_at(plane, nodes.places[2]).bits);
    var sum = Texel(vec4f(0.0), vec4f(0.0));
    var total = 0.0;
    // Once for each hat among the three.
    for (var round = 0; round < 3 && any(nearness > vec3f(0.0)); round++) {
        let node = select(select(2, 1, nearness.y > 0.0), 0, nearness.x > 0.0);
        var hat = hat_at(plane, select(select(nodes.places[2], nodes.places[1], node == 1), nodes.places[0], node == 0));
        hat.turn = select(hat.turn, vec2f(1.0, 0.0), look.per_mean.w < 0.0);
        let own = select(vec3f(0.0), nearness, bits == vec3u(hat.bits));
        nearness -= own;
        let uv = rotated(hat.turn, rotated(look.placing.xy * vec2f(1.0, -1.0), metres_of(axial - hat.anchor))) + hat.offset;
        let across_px = rotated(hat.turn, place.across_px * axes);
        let down_px = rotated(hat.turn, place.down_px * axes);
        let colour = textureSampleGrad(set_colours, set_sampler, uv, layer, across_px, down_px);
        let surface = textureSampleGrad(set_surfaces, set_sampler, uv, layer, across_px, down_px);
        // The normal turns back with the picture. Its Y points up, so the same turn undoes the hat's.
        let normal = rotated(hat.turn, surface.xy * 2.0 - 1.0) * 0.5 + 0.5;
        let weight = (own.x + own.y + own.z) * dominance(colour.a);
        sum = Texel(sum.colour + colour * weight, sum.surface + vec4f(normal, surface.zw) * weight);
        total += weight;
    }
    let taken = saturate(place.hats.w) * f32(has_hats(plane));
    let weight = taken * dominance(sum.colour.a / total);
    let share = weight / (weight + (1.0 - taken) * dominance(plain.colour.a));
    return Texel(mix(plain.colour, sum.colour / total, share), mix(plain.surface, sum.surface / total, share));
}
#endif

// Which copy shows where a pixel is so many repeats wide, from 0 for the set itself. Two show only while one gives way
// to the next.
fn copy_for(repeats: f32) -> f32 {
    let wanted = clamp(log2(COARSER_FROM_PX * repeats) / 3.0, 0.0, LARGEST_COPY);
    return floor(wanted) + saturate((fract(wanted) - 0.2) / 0.7);
}

// `right` and `down` are the set's axes, in repeats to a metre.
fn on_plane(look: Look, layer: u32, plane: u32, phase: vec2u, right: vec3f, down: vec3f, coarser: f32, place: Place) -> Detail {
    let axes = mat2x3f(right, down);
    let is_regular = coarser == 0.0;
    let at = select(to_hexes(place.local * axes), place.local * axes, is_regular);
    let per_metre = length(look.placing.xy);
    let size = select(copy_for(place.footprint * per_metre), 0.0, is_regular);
    var detail = Detail(vec3f(1.0), vec3f(0.0), vec2f(0.0), 0.0, 1.0);
    for (var copy = floor(size); copy <= ceil(size); copy += 1.0) {
        let share = 1.0 - abs(size - copy);
        let strength = share * (2.0 - share) * select(coarser, 1.0, copy == 0.0);
        let bits = PHASE_BITS + 3u * u32(copy);
        let scale = exp2(-3.0 * copy);
        let within = vec2f(phase & vec2u((1u << bits) - 1u)) * exp2(-f32(bits));
        var texel = hex_tiled(layer, phase >> vec2u(bits), 0xffffffffu >> bits, within + at * scale, place.across_px * axes * scale, place.down_px * axes * scale, is_regular);
#ifdef HATS
        if copy == 0.0 && !is_regular {
            texel = with_hats(texel, look, layer, plane, axes, place);
        }
#endif
        let normal = texel.surface.xy * 2.0 - 1.0;
        let lean = normal * inverseSqrt(max(1.0 - dot(normal, normal), 0.2));
        detail.shade *= mix(vec3f(1.0), texel.colour.rgb * look.per_mean.rgb, strength);
        detail.tilt += (right * lean.x - down * lean.y) * (strength / per_metre);
        detail.height += (texel.colour.a * 6.0 - 3.0) * vec2f(share * (2.0 - share), share * f32(copy == 0.0));
        detail.roughness += texel.surface.z * share;
        detail.occlusion *= mix(1.0, texel.surface.w, share);
    }
    return detail;
}

#ifndef FINE
// The set as it repeats, on the one plane that faces the ground best.
fn detail_of(index: u32, look: Look, place: Place) -> Detail {
    let tiling = ground.tilings[index];
    let is_top = place.planes.y >= max(place.planes.x, place.planes.z);
    let is_x = !is_top && place.planes.x >= place.planes.z;
    let across = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), is_x);
    let along = select(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, 1.0), is_top);
    let axes = mat2x3f(across * look.placing.x + along * look.placing.y, along * look.placing.x - across * look.placing.y);
    let phase = select(select(tiling.more.xy, tiling.phases.xy, is_x), tiling.phases.zw, is_top) * u32(!place.is_anchored);
    // A set that is not regular has its phase among the hexes, two of which make a repeat here.
    let is_regular = look.placing.w == 0.0;
    let uv = vec2f(phase & vec2u((2u << PHASE_BITS) - 1u)) * exp2(-f32(PHASE_BITS)) + select(to_hexes(place.local * axes), place.local * axes, is_regular);
    let layer = select(tiling.more.w, tiling.more.z, is_top);
    let mip = log2(place.footprint * length(look.placing.xy) * f32(textureDimensions(set_colours).x));
    var colour = textureSampleLevel(set_colours, set_sampler, uv * select(0.5, 1.0, is_regular), layer, mip);
#ifdef HATS
    if !is_regular {
        colour = with_hats(Texel(colour, vec4f(0.0)), look, layer, select(select(2u, 0u, is_x), 1u, is_top), axes, place).colour;
    }
#endif
    let is_plain = tiling.more.z == NO_LAYER;
    return Detail(select(colour.rgb * look.per_mean.rgb, vec3f(1.0), is_plain), vec3f(0.0), vec2f(select(colour.a * 6.0 - 3.0, 0.0, is_plain)), 0.9, 1.0);
}
#else
fn detail_of(index: u32, look: Look, place: Place) -> Detail {
    let tiling = ground.tilings[index];
    if tiling.more.z == NO_LAYER {
        return Detail(vec3f(1.0), vec3f(0.0), vec2f(0.0), 1.0, 1.0);
    }
    var sum = Detail(vec3f(0.0), vec3f(0.0), vec2f(0.0), 0.0, 0.0);
    var total = 0.0;
    var planes = place.planes;
    loop {
        let most = max(planes.x, max(planes.y, planes.z));
        if most <= 0.0 {
            break;
        }
        let is_top = planes.y == most;
        let is_x = !is_top && planes.x == most;
        planes *= vec3f(vec3(!is_x, !is_top, is_x || is_top));
        let across = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), is_x);
        let along = select(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, 1.0), is_top);
        let right = across * look.placing.x + along * look.placing.y;
        let down = along * look.placing.x - across * look.placing.y;
        let phase = select(select(tiling.more.xy, tiling.phases.xy, is_x), tiling.phases.zw, is_top) * u32(!place.is_anchored);
        // Steep faces show more of their larger forms.
        let coarser = select(min(2.2 * look.placing.w, 0.9), look.placing.w, is_top);
        let detail = on_plane(look, select(tiling.more.w, tiling.more.z, is_top), select(select(2u, 0u, is_x), 1u, is_top), phase, right, down, coarser, place);
        let weight = most * exp2(detail.height.x * 1.5);
        sum = Detail(sum.shade + detail.shade * weight, sum.tilt + detail.tilt * weight, sum.height + detail.height * weight, sum.roughness + detail.roughness * weight, sum.occlusion + detail.occlusion * weight);
        total += weight;
    }
    return Detail(sum.shade / total, sum.tilt / total, sum.height / total, sum.roughness / total, sum.occlusion / total);
}
#endif
