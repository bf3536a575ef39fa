// The ground, in the steps from paint to pixel.

#import landwright::aids::aid_marks
#import landwright::colour::brightness
#import landwright::decals::with_decals
#import landwright::finish::{Finish, GroundPoint, detailed_finish_at, plain_finish_at}
#import landwright::frame::{PI, clip_of, frame, toward_eye}
#import landwright::ground::{Chunk, GroundFragment, SLOPE_VIEW, WEIGHT_VIEW, ground, ground_vertex, in_world, is_on}
#import landwright::hats::{hat_colour, relief_patch}
#import landwright::light::{Surface, shade}
#import landwright::material::planes_for
#import landwright::paint::{paint_at, weight_of}
#import landwright::placement::from_eye
#import landwright::road::{road_at, with_road}
#import landwright::sea::{as_seen, sea_depth, sea_entry}
#import landwright::shadows::sky_past_casters
#import landwright::targets::{SceneOutput, surface_output}
#import landwright::terrain_shadow::sun_past_terrain

#ifdef CLIFFS
const IS_CLIFF = true;

// The vertices of cliffs: their split ground, their rock and their lips.
@vertex
fn vertex(@location(0) shape: vec4f, @location(1) fine: vec2i, @location(2) bytes: vec4u, chunk: Chunk) -> GroundFragment {
    var out = ground_vertex(chunk, fine >> vec2u(8u), vec2f(fine & vec2i(255)) / 256.0, shape.x);
    out.slope = 2u;
    out.normal = shape.yzw;
    out.openness = f32(bytes.z) / 255.0;
    // A lip hangs a little below the ground that lights it.
    out.lit_at = from_eye(ground.placement, chunk.first.xy + vec2i(bytes.xy), vec2f(0.0), shape.x + f32(bytes.w == 2u) * 0.3 * ground.placement.eye.w);
    out.is_rock = u32(bytes.w == 1u);
    return out;
}
#else
const IS_CLIFF = false;

#ifdef HATS
// A texel for each sample of the chunk, as `cover.wgsl` describes it.
@group(3) @binding(2) var seedbed: texture_2d<u32>;

// For each metre from the eye. It keeps the plain ground from showing through where the relief is lowest.
const LIFT: f32 = 1e-4;

struct Relief {
    // As shares of the largest displacement: its own, and its parent's.
    @location(0) rises: vec2f,
    // Along X and Z in 32nds: its own, and its parent's.
    @location(1) slopes: vec4i,
    // Its column and its row, and the relief's strength in 255ths.
    @location(2) bytes: vec4u,
    // The distances between which it slides onto its parent, and those between which it fades.
    @location(3) distances: vec4f,
}

// A sample's height, gradient and openness.
fn sample_at(sample: vec2i) -> vec4f {
    let texel = textureLoad(seedbed, min(sample, vec2i(textureDimensions(seedbed)) - 1), 0);
    return vec4f(bitcast<vec3f>(texel.xyz), f32((texel.w >> 16u) & 255u) / 255.0);
}

// The vertices of a patch of Einstein detail, which rise from the chunk's own triangles.
@vertex
fn vertex(relief: Relief, chunk: Chunk) -> GroundFragment {
    let steps = vec2f(relief.bytes.xy) * relief_patch.place.z;
    let place = relief_patch.place.xy + steps;
    let cell = vec2i(floor(place));
    let on = fract(place);
    let first = sample_at(cell);
    let side = sample_at(cell + select(vec2i(0, 1), vec2i(1, 0), on.x >= on.y));
    let plain = first + (side - first) * max(on.x, on.y) + (sample_at(cell + 1) - side) * min(on.x, on.y);
    var out = ground_vertex(chunk, cell, on, plain.x);
    out.slope = u32(length(first.yz) >= 0.25) + u32(length(first.yz) >= 1.0);
    out.normal = vec3f(-plain.y, 1.0, -plain.z);
    out.openness = plain.w;

    let away = length(out.local);
    let slid = smoothstep(relief.distances.x, relief.distances.y, away);
    let shown = 1.0 - smoothstep(relief.distances.z, relief.distances.w, away);
    let rise = mix(relief.rises.x, relief.rises.y, slid) * shown;
    let strength = f32(relief.bytes.z) / 255.0 * shown;
    out.local += select(vec3f(0.0, 1.0, 0.0), normalize(out.normal), relief_patch.settings.z > 0.0) * (rise * relief_patch.settings.x + LIFT * away);
    out.inside = out.local;
    out.clip = clip_of(in_world(out.local));
    let across = steps * ground.placement.eye.w;
    out.hats = vec4f(across.x, plain.x - relief_patch.place.w, across.y, strength);
    out.relief = mix(vec2f(relief.slopes.xy), vec2f(relief.slopes.zw), slid) / 32.0 * shown;
    return out;
}
#else
// The vertices of ground that no cliff splits.
@vertex
fn vertex(@location(0) shape: vec3f, @location(1) bytes: vec4u, chunk: Chunk) -> GroundFragment {
    var out = ground_vertex(chunk, vec2i(bytes.xy), vec2f(0.0), shape.x);
    out.slope = bytes.w;
    out.normal = vec3f(-shape.y, 1.0, -shape.z);
    out.openness = f32(bytes.z) / 255.0;
    return out;
}
#endif
#endif

fn slope_colour(slope: u32) -> vec3f {
    return select(select(vec3f(0.12, 0.5, 0.3), vec3f(0.9, 0.62, 0.08), slope == 1u), vec3f(0.8, 0.08, 0.06), slope == 2u);
}

// From dark grey for none, through red, to pale yellow for all.
fn weight_colour(weight: f32) -> vec3f {
    return mix(vec3f(0.03), vec3f(0.95, 0.9, 0.45), pow(vec3f(max(weight, 1e-6)), vec3f(0.9, 2.6, 4.0)));
}

// The sea bed sinks out of sight toward the terrain's border, so the border leaves no line in the water.
fn bed_share(from_nearest: vec2f, depth: f32) -> f32 {
    let extent = vec4f(ground.extent - ground.placement.whole.xyxy);
    let margin = mix(0.06, 0.3, saturate(depth / frame.sea.w / 10.0)) * min(extent.zw - extent.xy, vec2f(2048.0));
    let inset = smoothstep(vec2f(0.0), margin, min(from_nearest - extent.xy, extent.zw - from_nearest));
    return inset.x * inset.y;
}

// Openness comes from twelve nearby samples, which miss distant hills, so its effect is strengthened.
fn sky_share(openness: f32) -> f32 {
    return openness * openness * openness;
}

// Without anisotropic filtering, a pixel's long side would blur the textures.
fn pixel_side(side: vec3f, footprint: f32) -> vec3f {
    return side * select(min(footprint / max(length(side), 1e-9), 1.0), 1.0, ground.material.y > 0.0);
}

#ifdef SHADOW
@fragment
fn fragment() {}
#else
@fragment
fn fragment(in: GroundFragment, @builtin(front_facing) from_above: bool) -> SceneOutput {
    let offset = in_world(in.inside);
    // In Flat View a cliff is a wall with two sides.
    let upward = normalize(in.normal) * select(1.0, -1.0, IS_CLIFF && !from_above);
    let is_rock = IS_CLIFF && in.is_rock != 0u;
    let normal = in_world(upward);
    // Between the pixel's short and long side: the long one would blur, and the short one shimmer.
    let pixel_m = select(length(offset), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let facing = max(abs(dot(normal, toward_eye(offset))), 0.01);
    let footprint = 0.8 * pixel_m * pow(facing, -0.62);
    let openness = clamp(in.openness, 0.25, 1.0);
    let from_nearest = (in.inside + ground.placement.eye.xyz) / ground.placement.eye.w;
    let grid = from_nearest + vec3f(ground.material.z, 0.0, ground.material.w);
    let in_cells = footprint / ground.placement.eye.w * exp2(-f32(in.node.z));
    let road = road_at(in.cell, footprint / in_cells, footprint);
    var point = GroundPoint(in.inside, pixel_side(dpdx(in.local), footprint), pixel_side(dpdy(in.local), footprint), grid, upward, openness, footprint, in_cells, road, vec4f(0.0));
#ifdef HATS
    point.hats = in.hats;
#endif
    var paint = paint_at(in.cell, is_rock);
    if !is_rock {
        paint = with_road(paint, road);
    }
#ifdef DETAIL
    var finish = detailed_finish_at(paint, point);
#else
    var finish = plain_finish_at(paint, point);
#endif
#ifdef DECALS
    if !is_rock {
        // They keep a little of the ground's grain.
        let texture_left = mix(1.0, brightness(finish.colour) / max(brightness(finish.plain), 1e-4), 0.3);
        finish.colour = with_decals(finish.colour / texture_left, in.decals, in.inside.xz, footprint) * texture_left;
    }
#endif
#ifdef HATS
    // The normal map has the fine part of the slope already.
    let tilt = -0.7 * vec3f(in.relief.x, 0.0, in.relief.y);
    finish.normal = normalize(finish.normal + (tilt - upward * dot(tilt, upward)) * upward.y);
    if relief_patch.settings.w > 0.0 {
        let planes = select(vec3f(0.0, 1.0, 0.0), planes_for(upward), relief_patch.settings.z > 0.0);
        let plane = select(select(2u, 0u, planes.x >= planes.z), 1u, planes.y >= max(planes.x, planes.z));
        let tint = hat_colour(plane, in.hats.xyz, dpdx(in.hats.xyz), dpdy(in.hats.xyz));
        finish.colour = mix(finish.colour, tint, saturate(in.hats.w * 4.0) * 0.85);
    }
#endif
    if is_on(SLOPE_VIEW) {
        finish = Finish(slope_colour(in.slope), slope_colour(in.slope), upward, 0.9, 1.0);
    }
    if is_on(WEIGHT_VIEW) {
        let colour = weight_colour(weight_of(paint, ground.aids.switches.y));
        finish = Finish(colour, colour, upward, 0.9, 1.0);
    }

    var sun = 1.0;
#ifdef DETAIL
    sun = sun_past_terrain(sea_entry(select(offset, in_world(in.lit_at), IS_CLIFF)));
#endif
    var shown = 1.0;
#ifdef SEA
    let depth = sea_depth(offset);
    shown = bed_share(from_nearest.xz, depth) * f32(from_above);
    // The shore is wet a little way up.
    finish.colour *= mix(1.0, 0.7, smoothstep(-0.45, -0.1, depth));
    if depth > 0.0 {
        sun = mix(1.0, sun, shown);
        finish.plain *= exp(-0.4 * depth / frame.sea.w);
    }
#endif
    let bumped = in_world(finish.normal);
    // Seen along the ground, bumps would catch the sun in hard specks.
    let roughness = clamp(finish.roughness, 0.08, 1.0);
    let gloss = mix(mix(1.0, 0.25, smoothstep(0.3, 0.9, roughness)) * finish.occlusion * min(facing * facing * 3.0 + 0.5 * (1.0 - roughness), 1.0), 1.0, ground.material.x);
    let surface = Surface(offset, bumped, finish.colour, ground.material.x, roughness, true, sky_share(openness) * finish.occlusion, sun * mix(1.0, finish.occlusion, 0.4), sky_past_casters(offset, bumped, 1.0), gloss, 0.0);
    var marks = vec4f(0.0);
#ifdef AIDS
    let sunlit = brightness(frame.sunlight.rgb) / PI * sun * max(dot(normal, frame.toward_sun.xyz), 0.0);
    let paleness = brightness(finish.plain) * select(0.14 + sunlit, 0.6, frame.counts.z == 0u);
    marks = aid_marks(paleness, in, normal);
#endif
#ifdef HATS
    // The plain ground shows there, or its hole.
    if in.hats.w <= 0.0 {
        discard;
    }
#endif
    return surface_output(as_seen(shade(surface), offset, sun, shown), marks);
}
#endif
