// The ground's colour and bump: the finishes, and the class textures.

#define_import_path landwright::finish

#import landwright::frame::{CLIFF, DIRT, GRASS, REPEATS, ROAD, ROCK, SAND, SNOW, SOFT, grain, tiling, turned}
#import landwright::ground::ground
#import landwright::paint::{FIRST_TEXTURE, blend_at, share_of}

@group(1) @binding(1) var class_textures: texture_2d_array<f32>;

// A place on the ground, in the terrain's frame.
struct GroundPoint {
    // From the eye.
    local: vec3f,
    // In samples. Broad patterns use it, and so keep to the terrain's scale. They repeat in 8192.
    grid: vec3f,
    // In the chunk's own cells, and how many of those a sample is.
    cell: vec3f,
    normal: vec3f,
    openness: f32,
    // A pixel's width in metres.
    footprint: f32,
    // On a cliff's face, whatever the paint.
    is_rock: bool,
}

struct Finish {
    colour: vec3f,
    // Without the detail.
    plain: vec3f,
    normal: vec3f,
    gloss: f32,
}

// One of the three planes that a pattern is projected from.
struct Plane {
    axes: mat2x3f,
    is_side: bool,
    share: f32,
}

// The two planes that face the ground best. The third's weight is taken off both, so none pops in.
fn planes_for(normal: vec3f) -> array<Plane, 2> {
    var weights = normal * normal * vec3f(1.3, 1.0, 1.3);
    weights -= min(weights.x, min(weights.y, weights.z));
    let no_top = weights.y == 0.0;
    let along_x = !no_top && weights.x > weights.z;
    let pair = vec2f(select(weights.y, weights.x, no_top), select(weights.z, weights.x, along_x)) + 1e-3;
    let sharp = pair * pair * pair;
    let share = sharp.x / (sharp.x + sharp.y);
    let x = vec3f(1.0, 0.0, 0.0);
    let z = vec3f(0.0, 0.0, 1.0);
    let down = vec3f(0.0, -1.0, 0.0);
    return array(
        Plane(mat2x3f(select(x, z, no_top), select(z, down, no_top)), no_top, share),
        Plane(mat2x3f(select(x, z, along_x), down), true, 1.0 - share),
    );
}

struct Pattern {
    tone: f32,
    hue: f32,
    slope: vec3f,
}

fn projected(planes: array<Plane, 2>, layer: i32, at: vec3f, footprint: f32) -> Pattern {
    let side_layer = select(layer, CLIFF, layer == ROCK);
    let a = grain(select(layer, side_layer, planes[0].is_side), at * planes[0].axes, footprint) * planes[0].share;
    let b = grain(side_layer, at * planes[1].axes, footprint) * planes[1].share;
    return Pattern(a.x + b.x, a.w + b.w, planes[0].axes * a.yz + planes[1].axes * b.yz);
}

// `colour` stands for a class that has no texture.
fn textured(planes: array<Plane, 2>, kind: i32, colour: vec3f, point: GroundPoint) -> vec3f {
    let layer = max(kind - FIRST_TEXTURE, 0);
    let placing = ground.paint.textures[layer];
    let at = point.local * placing.w + placing.xyz;
    let level = log2(point.footprint * placing.w * f32(textureDimensions(class_textures).x));
    let texel = textureSampleLevel(class_textures, tiling, at * planes[0].axes, layer, level).rgb * planes[0].share
        + textureSampleLevel(class_textures, tiling, at * planes[1].axes, layer, level).rgb * planes[1].share;
    return select(colour, texel, kind >= FIRST_TEXTURE);
}

// The paint's colours alone, with no grain, bump or texture.
fn plain_finish_at(point: GroundPoint) -> Finish {
    let in_samples = point.footprint / ground.placement.eye.w;
    let blend = blend_at(point.cell.xy, vec2f(0.0), in_samples * point.cell.z, point.is_rock);
    return Finish(blend.colours * blend.shares, blend.colours * blend.shares, point.normal, 0.3);
}

fn detailed_finish_at(point: GroundPoint) -> Finish {
    let in_samples = point.footprint / ground.placement.eye.w;
    let metres = point.local + ground.pattern.xyz;
    // These are projected from above, so they give way on steep ground.
    let level = smoothstep(0.2, 0.7, point.normal.y);
    let broad = grain(SOFT, turned(point.grid.xz) * (3.0 / 8192.0), max(in_samples, 1.2) / 574.0);
    let fray = grain(SOFT, turned(point.grid.zx + point.grid.y * 0.4) * (84.0 / 8192.0), in_samples / 19.4);
    var blend = blend_at(point.cell.xy, (fray.xw + fray.yz * 0.7 + broad.yz * 0.5) * mix(0.4, 1.0, level), in_samples * point.cell.z, point.is_rock);
    let plain = blend.colours * blend.shares;

    // Only the leading finish is sampled. A change of fine pattern goes unseen, but the broad one must fade.
    let top = max(blend.shares.x, max(blend.shares.y, blend.shares.z));
    let leader = select(select(blend.kinds.z, blend.kinds.y, blend.shares.y == top), blend.kinds.x, blend.shares.x == top);
    let lead = saturate(abs(share_of(blend, ROCK) - 0.5) * 4.0);
    let is_rock = leader == ROCK;
    let planes = planes_for(point.normal);
    let per_metre = select(select(1500.0, 1050.0, leader == GRASS), 560.0, is_rock) * REPEATS;
    var near = projected(planes, min(leader, ROAD), (metres + broad.wxw * vec3f(0.5, 0.2, -0.5) * min(ground.placement.eye.w, 1.0)) * per_metre, point.footprint * per_metre);
    // A fine pattern repeats so often that it must go sooner.
    let close = saturate(1.3 - point.footprint * per_metre * select(70.0, 30.0, is_rock));
    near = Pattern(near.tone * close, near.hue * close * close, near.slope * close);
    let per_sample = select(122.0, 112.0, is_rock) / 8192.0;
    let bent = point.grid + broad.wxw * vec3f(1.0, 0.7, -1.0);
    let far = projected(planes, select(SOFT, ROCK, is_rock), bent * per_sample, in_samples * per_sample);

    let grass = share_of(blend, GRASS);
    let dirt = share_of(blend, DIRT);
    let rock = share_of(blend, ROCK);
    let sand = share_of(blend, SAND);
    let snow = share_of(blend, SNOW);
    let road = share_of(blend, ROAD);
    // Clumps of coarser growth, which give a hillside its scale from the air.
    let scrub = smoothstep(0.5, 1.3, far.tone * -0.55 * lead + fray.x * -0.65 * level + broad.x * -0.3 + broad.y * 0.2);
    // How much the tone varies at four scales, from the finest.
    let contrast = grass * vec4f(0.4, 0.09, 0.045, 0.03) + dirt * vec4f(0.17, 0.08, 0.1, 0.08) + rock * vec4f(0.2, 0.06, 0.22, 0.1)
        + sand * vec4f(0.05, 0.02, 0.03, 0.04) + snow * vec4f(0.015, 0.0, 0.01, 0.01) + road * vec4f(0.17, 0.06, 0.07, 0.05);
    let tone = dot(contrast, vec4f(near.tone, fray.x * level, far.tone * lead, broad.x))
        - grass * 0.09 * scrub;
    // Warm against cool. Grass dries on slopes and is lush in hollows.
    let dryness = broad.w * 0.3 + far.hue * 0.28 * lead + fray.w * 0.25 + near.hue * 0.6;
    let lie = 0.7 + (1.0 - point.normal.y) * 2.5 - min((1.0 - point.openness) * 9.0, 1.5);
    let hue = grass * (dryness + lie - 0.6 * scrub) * vec3f(0.17, 0.06, 0.0)
        + (dirt * 0.5 + rock * 0.7 + sand * 0.35 + road * 0.25) * dryness * vec3f(0.06, 0.0, -0.08);
    let bump = grass * vec2f(0.15, 0.07) + dirt * vec2f(0.15, 0.07) + rock * vec2f(0.25, 0.27)
        + sand * vec2f(0.08, 0.02) + snow * vec2f(0.07, 0.04) + road * vec2f(0.07, 0.0);
    let slope = near.slope * bump.x + far.slope * bump.y * lead + vec3f(broad.y, 0.0, broad.z) * 0.015 * (grass + dirt) * level;

#ifdef TEXTURES
    blend.colours[0] = textured(planes, blend.kinds.x, blend.colours[0], point);
    blend.colours[1] = textured(planes, blend.kinds.y, blend.colours[1], point);
#endif
    let normal = normalize(point.normal * (1.0 + dot(slope, point.normal)) - slope);
    return Finish(blend.colours * blend.shares * exp(tone + hue), plain, normal, 0.5 - 0.42 * grass - 0.3 * dirt);
}
