// The ground, with the editing aids painted on the same fragments: they follow its triangles
// exactly, anything nearer hides them, and none reaches the sky. An aid fades by growing thinner.

struct Ground {
    world_from_local: mat4x4f,
    // xy: the sample nearest the eye. z: quads to a chunk. w: the switches below.
    whole: vec4i,
    // The eye's offset from that sample, and the spacing.
    eye: vec4f,
    // The eye's phase in the minor (xy) and the major (zw) world grid.
    phase: vec4f,
    // Minor spacing, major spacing, metallic, roughness.
    sizes: vec4f,
    // The brush's local X and Z from the eye, its radius or 0, and its strength.
    cursor: vec4f,
    // The inner rings, as shares of the radius.
    contours: vec4f,
    cursor_colour: vec4f,
    palette: array<vec4f, 256>,
}

const WORLD_LINES = 1;
const VERTEX_DOTS = 2;
const CHUNK_EDGES = 4;
const LOD_MARKS = 8;
const LOD_FLAG = 16;
const SLOPE_VIEW = 32;
const WIREFRAME = 64;

@group(1) @binding(0) var<uniform> ground: Ground;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
    @location(1) gradient: vec2f,
    @location(2) place: vec2f,
    @location(3) colour: vec3f,
    @location(4) @interpolate(flat, either) slope: u32,
}

@vertex
fn vertex(@location(0) shape: vec3f, @location(1) bytes: vec4u, @location(2) first_sample: vec2i) -> Fragment {
    // Whole numbers up to here, so that two chunks put a shared vertex in exactly one place.
    let place = first_sample + vec2i(bytes.xy);
    let across = vec2f(place - ground.whole.xy) * ground.eye.w;
    let local = vec3f(across.x, shape.x, across.y) - ground.eye.xyz;
    let clip = frame.clip_from_offset * (ground.world_from_local * vec4f(local, 1.0));
    return Fragment(clip, local, shape.yz, vec2f(place), ground.palette[bytes.z].rgb, bytes.w);
}

fn is_on(bit: i32) -> bool {
    return (ground.whole.w & bit) != 0;
}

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

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let offset = (ground.world_from_local * vec4f(in.local, 0.0)).xyz;
    let normal = normalize((ground.world_from_local * vec4f(-in.gradient.x, 1.0, -in.gradient.y, 0.0)).xyz);
    let from_cursor = distance(in.local.xz, ground.cursor.xy);
    let world_rate = rate_of(offset.xz);
    let place_rate = rate_of(in.place);
    let place_from_pixels = mat2x2f(dpdx(in.place), dpdy(in.place));
    let other_rates = rate_of(vec2f(from_cursor, in.place.x - in.place.y));
    let ground_px = max(min(place_rate.x, place_rate.y) * ground.eye.w, 1e-9);

    var base = in.colour;
    if is_on(SLOPE_VIEW) {
        base = select(select(vec3f(0.12, 0.5, 0.3), vec3f(0.9, 0.62, 0.08), in.slope == 1u), vec3f(0.8, 0.08, 0.06), in.slope == 2u);
    }
    var colour = to_screen(shade(Surface(offset, normal, base, ground.sizes.z, ground.sizes.w, true)));

    // A grazing view counts as a farther one.
    let range = select(length(offset), frame.view.w, frame.view.w > 0.0);
    let far = range / mix(0.3, 1.0, sqrt(abs(dot(normal, toward_eye(offset)))));
    let minor_reach = 1.0 - smoothstep(25.0, 130.0, far / ground.sizes.x);
    let major_reach = 1.0 - smoothstep(50.0, 220.0, far / ground.sizes.y);

    if is_on(WIREFRAME) {
        let width = max(room_for(place_rate), 0.1);
        let diagonal = line_cover(off_whole(in.place - in.place.yx).x / other_rates.y, width);
        colour = mix(colour, colour * 0.25, max(lines_cover(in.place, place_rate, width), diagonal));
    }
    if is_on(WORLD_LINES) {
        // Light on dark ground and dark on snow. It keeps some of the shading, so shape stays readable.
        let ink = vec3f(select(1.0, 0.0, dot(base, vec3f(0.25, 0.65, 0.1)) > 0.62));
        let minor_rate = world_rate / ground.sizes.x;
        let major_rate = world_rate / ground.sizes.y;
        let minor = lines_cover(offset.xz / ground.sizes.x + ground.phase.xy, minor_rate, minor_reach * room_for(minor_rate));
        let major = lines_cover(offset.xz / ground.sizes.y + ground.phase.zw, major_rate, 1.3 * major_reach * room_for(major_rate));
        colour = mix(colour, ink, max(minor * 0.18, major * 0.36));
    }
    if is_on(VERTEX_DOTS) {
        // Measured on the screen, so that a dot is round from any angle.
        let gap = in.place - round(in.place);
        let turned = vec2f(gap.y, -gap.x) * place_from_pixels;
        let dot_cover = line_cover(length(turned) / max(abs(determinant(place_from_pixels)), 1e-18), 4.0 * minor_reach * room_for(place_rate * 1.5));
        colour = mix(colour, vec3f(1.0, 0.93, 0.35), dot_cover);
    }
    let in_chunks = in.place / f32(ground.whole.z);
    let chunk_rate = place_rate / f32(ground.whole.z);
    let chunk_width = 2.0 * major_reach * room_for(chunk_rate);
    if is_on(CHUNK_EDGES) {
        colour = mix(colour, vec3f(0.15, 0.78, 1.0), lines_cover(in_chunks, chunk_rate, chunk_width));
    }
    if is_on(LOD_MARKS) && all(off_whole(in_chunks + 0.5) < vec2f(0.1)) {
        let ink = select(vec3f(0.5, 0.2, 0.6), vec3f(1.0, 0.55, 1.0), is_on(LOD_FLAG));
        colour = mix(colour, ink, lines_cover(in_chunks + 0.5, chunk_rate, chunk_width));
    }

    let radius = ground.cursor.z;
    if radius > 0.0 {
        // The rate is zero at the very centre, where the distance turns.
        let per_px = max(other_rates.x, ground_px * 0.7);
        let weight = ground.cursor.w / (ground.cursor.w + 0.7);
        let gaps = abs(from_cursor - radius * ground.contours.xyz) / per_px;
        let inner = line_cover(min(gaps.x, min(gaps.y, gaps.z)), 3.0 * weight * smoothstep(6.0, 16.0, radius / ground_px));
        let rim_px = abs(from_cursor - radius) / per_px;
        let centre = line_cover(from_cursor / per_px, min(3.0 + 6.0 * weight, max(radius / ground_px * 0.5, 2.0)));
        // A dark edge keeps the rim visible on any paint.
        colour = mix(colour, colour * 0.45, line_cover(rim_px, 4.0));
        colour = mix(colour, ground.cursor_colour.rgb, max(line_cover(rim_px, 2.0), max(inner, centre)));
    }
    return vec4f(colour, 1.0);
}
