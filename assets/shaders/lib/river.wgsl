// The surface of a river.

#define_import_path landwright::river

#import landwright::air::clear_sky
#import landwright::frame::{SOFT, WAVES, frame, grain, toward_eye}
#import landwright::ground::{Chunk, ground, ground_vertex, in_world}
#import landwright::light::fifth_power

struct WaterFragment {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
    @location(1) place: vec2f,
    // Its height, its depth and its grade.
    @location(2) body: vec3f,
    // Metres along it and across it, and the way that it runs.
    @location(3) course: vec4f,
    @location(4) @interpolate(flat, either) node: vec3i,
}

fn water_vertex(body: vec3f, course: vec4f, bytes: vec4u, chunk: Chunk) -> WaterFragment {
    let at = ground_vertex(chunk, vec2i(bytes.xy), vec2f(0.0), body.x);
    return WaterFragment(at.clip, at.local, at.place, body, course, at.node);
}

struct RiverSurface {
    normal: vec3f,
    // Its share of the light, and the sky that it mirrors.
    mirror: f32,
    sky: vec3f,
    depth: f32,
    // It scales the light, in streaks.
    tone: f32,
    foam: f32,
    // How much of the bed it hides.
    cover: f32,
}

fn river_surface(in: WaterFragment) -> RiverSurface {
    let offset = in_world(in.local);
    let eye = toward_eye(offset);
    let pixel_m = select(length(offset), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let footprint = pixel_m * inverseSqrt(max(abs(eye.y), 1e-3));
    // Ripples are drawn out along the stream, and break white where it falls fast.
    let rush = smoothstep(0.03, 0.3, in.body.z);
    let ripples = grain(WAVES, (in.course.xy - vec2f(0.9 * frame.wind.x, 0.0)) * vec2f(0.035, 0.09), footprint * 0.07);
    let streaks = grain(SOFT, (in.course.xy - vec2f(1.3 * frame.wind.x, 0.0)) * vec2f(0.012, 0.11), footprint * 0.04);
    let heading = normalize(in.course.zw + 1e-6);
    let tilt = (ripples.yz * vec2f(0.04, 0.06) + streaks.yz * vec2f(0.0, 0.03)) * (1.0 + 1.5 * rush);
    let slope = heading * tilt.x + vec2f(-heading.y, heading.x) * tilt.y;
    let normal = in_world(normalize(vec3f(-slope.x, 1.0, -slope.y)));

    let depth = max(in.body.y, 0.0) / sqrt(max(ground.placement.eye.w / 2.0, 1.0));
    let mirrored = reflect(-eye, normal);
    let mirror = 0.03 + (0.8 - 0.4 * rush) * fifth_power(saturate(1.0 - dot(normal, eye)));
    let sky = clear_sky(normalize(vec3f(mirrored.x, abs(mirrored.y) + 0.12, mirrored.z)));
    let wash = 0.25 * saturate(1.0 - depth / 0.2) + 0.6 * rush;
    let foam = saturate(wash + (streaks.x * 0.3 + ripples.x * 0.15 - 0.15) * saturate(wash * 3.0));
    let cover = max(1.0 - exp(-2.2 * depth * (2.0 - abs(eye.y))), foam * smoothstep(0.0, 0.08, depth));
    return RiverSurface(normal, mirror, sky, depth, 1.0 + 0.07 * streaks.x + 0.05 * ripples.x, foam * 0.85, cover);
}
