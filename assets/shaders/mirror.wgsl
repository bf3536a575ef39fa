// The land in the sea, or with RIVERS in a river. It gives the water again, with land in the place of sky.

#import landwright::air::hazed
#import landwright::frame::frame
#ifdef RIVERS
#import landwright::ground::{Chunk, in_world}
#import landwright::river::{WaterFragment, river_surface, water_vertex}

@group(2) @binding(0) var scene_light: texture_2d<f32>;
@group(2) @binding(1) var scene_depth: texture_depth_multisampled_2d;
#else
#import landwright::screen::{Sight, sight_corner}
#import landwright::sea::{in_sea_frame, is_diving, sea_depth, sea_surface}

@group(1) @binding(0) var scene_light: texture_2d<f32>;
@group(1) @binding(1) var scene_depth: texture_depth_multisampled_2d;
#endif

const STEPS: i32 = 28;
const HALVINGS: i32 = 5;

// Its pixel and its depth, which both change evenly along a line in the picture.
fn on_screen(clip: vec4f) -> vec3f {
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.view.xy, clip.z / clip.w);
}

fn depth_at(at: vec3f) -> f32 {
    return textureLoad(scene_depth, vec2i(at.xy), 0);
}

// The light that a ray meets in the picture. w: how far that is to be trusted.
fn light_along(origin: vec3f, way: vec3f) -> vec4f {
    let far = frame.clip_from_offset * vec4f(way, 0.0);
    if far.w < 0.05 {
        return vec4f(0.0);
    }
    let first = on_screen(frame.clip_from_offset * vec4f(origin, 1.0));
    var span = on_screen(far) - first;
    let room = select(first.xy, frame.view.xy - first.xy, span.xy > vec2f(0.0)) / max(abs(span.xy), vec2f(1e-3));
    span *= min(min(room.x, room.y), 1.0) * 0.999;

    var before = first;
    var after = first;
    var has_met = false;
    for (var step = 1; step <= STEPS && !has_met; step++) {
        let share = f32(step) / f32(STEPS);
        before = after;
        after = first + span * share * (0.3 + 0.7 * share);
        // What is much nearer to the eye only hides the ray.
        let depth = depth_at(after);
        has_met = depth > after.z && depth < before.z * 1.25;
    }
    if !has_met {
        return vec4f(0.0);
    }
    for (var halving = 0; halving < HALVINGS; halving++) {
        let middle = 0.5 * (before + after);
        let depth = depth_at(middle);
        let is_past = depth > middle.z && depth < first.z * 1.25;
        after = select(after, middle, is_past);
        before = select(middle, before, is_past);
    }
    let inset = min(after.xy, frame.view.xy - after.xy) / frame.view.y;
    return vec4f(textureLoad(scene_light, vec2i(after.xy), 0).rgb, saturate(inset.y * 10.0));
}

// A pixel of water that has `mirror` of its light from this sky. Its alpha is never 0, which stands for no water.
fn with_land(pixel: vec2f, offset: vec3f, normal: vec3f, mirror: f32, sky: vec3f) -> vec4f {
    // Every wave mirrors something, but only the gentler ones make a picture.
    let way = reflect(normalize(offset), normalize(normal + vec3f(0.0, 1.5 + 0.04 * length(offset), 0.0)));
    let land = light_along(offset, vec3f(way.x, abs(way.y), way.z));
    let drawn = textureLoad(scene_light, vec2i(pixel), 0).rgb;
    let change = hazed((land.rgb - sky) * mirror, offset) - hazed(vec3f(0.0), offset);
    return vec4f(max(drawn + change, 0.1 * drawn), 1.0) * max(land.a, 0.002);
}

#ifdef RIVERS
@vertex
fn vertex(@location(0) body: vec3f, @location(1) course: vec4f, @location(2) bytes: vec4u, chunk: Chunk) -> WaterFragment {
    return water_vertex(body, course, bytes, chunk);
}

@fragment
fn fragment(in: WaterFragment) -> @location(0) vec4f {
    var shown = 0.0;
    for (var index = 0; index < 4; index++) {
        shown += 0.25 * f32(textureLoad(scene_depth, vec2i(in.clip.xy), index) <= in.clip.z);
    }
    let surface = river_surface(in);
    if shown * surface.cover == 0.0 {
        discard;
    }
    return with_land(in.clip.xy, in_world(in.local), surface.normal, surface.mirror * (1.0 - surface.foam) * surface.cover * shown, surface.sky);
}
#else
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Sight {
    return sight_corner(index);
}

@fragment
fn fragment(in: Sight) -> @location(0) vec4f {
    var shown = 0.0;
    var deepest = 0.0;
    for (var index = 0; index < 4; index++) {
        let depth = textureLoad(scene_depth, vec2i(in.clip.xy), index);
        let under = sea_depth(in.direction * frame.clip_from_offset[3].z / max(depth, 1e-7));
        // Only a sea goes on beyond its terrain.
        if under > 0.0 && (depth > 0.0 || frame.sunlight.w == 1.0) {
            shown += 0.25;
            deepest = max(deepest, under);
        }
    }
    if shown == 0.0 || is_diving() {
        discard;
    }
    let entry = in.direction * frame.sea.y / max(-in_sea_frame(in.direction).y, 1e-4);
    let surface = sea_surface(entry, deepest, 1.0);
    let normal = (vec4f(surface.normal, 0.0) * frame.sea_from_world).xyz;
    return with_land(in.clip.xy, entry, normal, surface.mirror * (1.0 - surface.foam) * surface.cover * shown, surface.sky);
}
#endif
