// The editing aids, painted on the ground's own fragments: they follow its triangles exactly,
// anything nearer hides them, and none reaches the sky. An aid fades by growing thinner.

#define_import_path landwright::aids

#import landwright::colour::{brightness, to_srgb}
#import landwright::frame::{frame, tiling, toward_eye}
#import landwright::ground::{CHUNK_EDGES, CONTOURS, GroundFragment, LOD_FLAG, LOD_MARKS, VERTEX_DOTS, WIREFRAME, WORLD_LINES, ground, in_world, is_on}
#import landwright::targets::with_ink

@group(1) @binding(2) var reference_image: texture_2d<f32>;

// How much of a pixel a line covers.
fn line_cover(distance_px: f32, width: f32) -> f32 {
    let width_px = width * frame.view.z;
    return clamp(width_px * 0.5 + 0.5 - distance_px, 0.0, min(width_px, 1.0));
}

fn off_whole(at: vec2f) -> vec2f {
    return abs(fract(at + 0.5) - 0.5);
}

// The lines at the whole numbers of `at`, which changes by `rate` a pixel.
fn lines_cover(at: vec2f, rate: vec2f, width: f32) -> f32 {
    let distance_px = off_whole(at) / rate;
    return max(line_cover(distance_px.x, width), line_cover(distance_px.y, width));
}

// Thins lines away before they are close enough to fill the view.
fn room_for(rate: vec2f) -> f32 {
    return smoothstep(2.0, 9.0, 1.0 / (max(rate.x, rate.y) * frame.view.z));
}

fn rate_of(at: vec2f) -> vec2f {
    return max(sqrt(dpdx(at) * dpdx(at) + dpdy(at) * dpdy(at)), vec2f(1e-9));
}

fn contour_cover(steps: f32, rate: f32, width: f32) -> f32 {
    return line_cover(off_whole(vec2f(steps)).x / rate, width * smoothstep(2.0, 6.0, 1.0 / (rate * frame.view.z)));
}

// The reference image's linear colour here, and how much it covers.
fn reference_at(local: vec2f) -> vec4f {
    let uv = vec2f(dot(ground.aids.reference[0].xyz, vec3f(local, 1.0)), dot(ground.aids.reference[1].xyz, vec3f(local, 1.0)));
    let inside = saturate((0.5 - abs(uv - 0.5)) / rate_of(uv) + 0.5);
    // The sampler repeats, so it is kept off the far edge.
    let margin = min(max(0.5 / vec2f(textureDimensions(reference_image)), rate_of(uv)), vec2f(0.5));
    let texel = textureSampleGrad(reference_image, tiling, clamp(uv, margin, 1.0 - margin), dpdx(uv) * 0.7, dpdy(uv) * 0.7);
    return vec4f(texel.rgb, texel.a * inside.x * inside.y * ground.aids.sizes.w);
}

// The marks on one fragment. `paleness` is its brightness without the fine detail, which would make the ink flicker.
fn aid_marks(paleness: f32, in: GroundFragment, normal: vec3f) -> vec4f {
    let offset = in_world(in.local);
    let from_cursor = distance(in.local.xz, ground.aids.cursor.xy);
    let world_rate = rate_of(offset.xz);
    let place_rate = rate_of(in.place);
    let place_from_pixels = mat2x2f(dpdx(in.place), dpdy(in.place));
    let other_rates = rate_of(vec2f(from_cursor, in.place.x - in.place.y));
    let height_rate = rate_of(vec2f(in.height)).x;
    let stride = exp2(f32(in.node.z));
    let ground_px = max(min(place_rate.x, place_rate.y) * stride * ground.placement.eye.w, 1e-9);

    var marks = vec4f(0.0);
    var is_pale = paleness > 0.17;
#ifdef REFERENCE
    // It keeps its own colours, out of shadow and haze, with just enough shading to show the shape.
    let image = reference_at(in.local.xz);
    let shading = 1.0 + 0.7 * min(dot(normal, frame.toward_sun.xyz) - frame.toward_sun.y, 0.0);
    marks = with_ink(marks, to_srgb(image.rgb * max(shading, 0.3)), image.a);
    is_pale = mix(paleness, brightness(image.rgb) * 0.5, image.a) > 0.17;
#endif

    // A grazing view counts as a farther one.
    let range = select(length(offset), frame.view.w, frame.view.w > 0.0);
    let far = range / mix(0.3, 1.0, sqrt(abs(dot(normal, toward_eye(offset)))));
    let minor_reach = 1.0 - smoothstep(25.0, 130.0, far / ground.aids.sizes.x);
    let major_reach = 1.0 - smoothstep(50.0, 220.0, far / ground.aids.sizes.y);

#ifdef EXTRA_AIDS
    if is_on(WIREFRAME) {
        let width = max(room_for(place_rate), 0.1);
        let diagonal = line_cover(off_whole(in.place - in.place.yx).x / other_rates.y, width);
        marks = with_ink(marks, vec3f(0.0), 0.75 * max(lines_cover(in.place, place_rate, width), diagonal));
    }
#endif
    if is_on(WORLD_LINES) {
        // Light on dark ground and dark on snow. It keeps some of the shading, so shape stays readable.
        let ink = vec3f(select(1.0, 0.0, is_pale));
        let minor_rate = world_rate / ground.aids.sizes.x;
        let major_rate = world_rate / ground.aids.sizes.y;
        let minor = lines_cover(offset.xz / ground.aids.sizes.x + ground.aids.phase.xy, minor_rate, minor_reach * room_for(minor_rate));
        let major = lines_cover(offset.xz / ground.aids.sizes.y + ground.aids.phase.zw, major_rate, 1.3 * major_reach * room_for(major_rate));
        marks = with_ink(marks, ink, max(minor * 0.18, major * 0.36));
    }
#ifdef EXTRA_AIDS
    if is_on(CONTOURS) {
        // A little above the round height, where level ground often lies.
        let steps = in.height / ground.aids.sizes.z - 0.002;
        let rate = height_rate / ground.aids.sizes.z;
        let sloping = smoothstep(0.0005, 0.002, height_rate / ground_px);
        let lines = vec2f(contour_cover(steps, rate, 1.0), contour_cover(steps / 5.0, rate / 5.0, 1.8)) * sloping;
        let ink = select(vec3f(1.0, 0.86, 0.62), vec3f(0.3, 0.13, 0.03), is_pale);
        marks = with_ink(marks, ink, max(lines.x * 0.55, lines.y * 0.85));
    }
    if is_on(VERTEX_DOTS) {
        // Measured on the screen, so that a dot is round from any angle.
        let gap = in.place - round(in.place * stride) / stride;
        let sideways = vec2f(gap.y, -gap.x) * place_from_pixels;
        let dot_cover = line_cover(length(sideways) / max(abs(determinant(place_from_pixels)), 1e-18), 4.0 * minor_reach * room_for(place_rate * stride * 1.5));
        marks = with_ink(marks, vec3f(1.0, 0.93, 0.35), dot_cover);
    }
#endif
    let in_chunks = (in.place * stride + vec2f(in.node.xy)) / f32(ground.placement.whole.z);
    let chunk_rate = place_rate * stride / f32(ground.placement.whole.z);
    let chunk_width = 2.0 * major_reach * room_for(chunk_rate);
#ifdef EXTRA_AIDS
    if is_on(CHUNK_EDGES) {
        marks = with_ink(marks, vec3f(0.15, 0.78, 1.0), lines_cover(in_chunks, chunk_rate, chunk_width));
    }
    if is_on(LOD_MARKS) && in.node.z > 0 {
        // Full detail keeps its own colour. The coarser levels run from blue through green to red.
        let tint = saturate(abs(fract(0.7 - 0.13 * f32(in.node.z) + vec3f(0.0, 0.667, 0.333)) * 6.0 - 3.0) - 1.0);
        let side = f32(ground.placement.whole.w);
        marks = with_ink(marks, tint, 0.25 + 0.6 * lines_cover(in.place / side, place_rate / side, 1.5));
    }
    if is_on(LOD_MARKS) && all(off_whole(in_chunks + 0.5) < vec2f(0.1)) {
        let ink = select(vec3f(0.5, 0.2, 0.6), vec3f(1.0, 0.55, 1.0), is_on(LOD_FLAG));
        marks = with_ink(marks, ink, lines_cover(in_chunks + 0.5, chunk_rate, chunk_width));
    }
#endif

    let radius = ground.aids.cursor.z;
    if radius > 0.0 {
        // The rate is zero at the very centre, where the distance turns.
        let per_px = max(other_rates.x, ground_px * 0.7);
        let weight = ground.aids.cursor.w / (ground.aids.cursor.w + 0.7);
        let gaps = abs(from_cursor - radius * ground.aids.rings.xyz) / per_px;
        let inner = line_cover(min(gaps.x, min(gaps.y, gaps.z)), 3.0 * weight * smoothstep(6.0, 16.0, radius / ground_px));
        let rim_px = abs(from_cursor - radius) / per_px;
        let centre = line_cover(from_cursor / per_px, min(3.0 + 6.0 * weight, max(radius / ground_px * 0.5, 2.0)));
        // A dark edge keeps the rim visible on any paint.
        marks = with_ink(marks, vec3f(0.0), 0.55 * line_cover(rim_px, 4.0));
        marks = with_ink(marks, ground.aids.cursor_colour.rgb, max(line_cover(rim_px, 2.0), max(inner, centre)));
    }
    return marks;
}
