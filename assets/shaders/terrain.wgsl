// The ground: its vertices, and the steps from paint to pixel.

struct Ground {
    world_from_local: mat4x4f,
    // xy: the sample nearest the eye. z: quads to a chunk.
    whole: vec4i,
    // The eye's offset from that sample, and the spacing.
    eye: vec4f,
    // The eye's phase in the patterns.
    pattern: vec4f,
    // Metallic, roughness, and the quads along X and Z.
    material: vec4f,
    aids: Aids,
    paint: Paint,
}

@group(1) @binding(0) var<uniform> ground: Ground;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
    @location(1) place: vec2f,
    @location(2) height: f32,
    @location(3) gradient: vec2f,
    @location(4) openness: f32,
    @location(5) @interpolate(flat, either) slope: u32,
}

@vertex
fn vertex(@location(0) shape: vec3f, @location(1) bytes: vec4u, @location(2) first_sample: vec2i) -> Fragment {
    // Whole numbers up to here, so that two chunks put a shared vertex in exactly one place.
    let place = first_sample + vec2i(bytes.xy);
    let across = vec2f(place - ground.whole.xy) * ground.eye.w;
    let local = vec3f(across.x, shape.x, across.y) - ground.eye.xyz;
    let clip = frame.clip_from_offset * (ground.world_from_local * vec4f(local, 1.0));
    return Fragment(clip, local, vec2f(place), shape.x, shape.yz, f32(bytes.z) / 255.0, bytes.w);
}

fn in_world(local: vec3f) -> vec3f {
    return (ground.world_from_local * vec4f(local, 0.0)).xyz;
}

// The sea bed sinks out of sight toward the terrain's border, so the border leaves no line in the water.
fn bed_share(place: vec2f) -> f32 {
    let inset = smoothstep(vec2f(0.0), vec2f(0.1), 0.5 - abs(place / ground.material.zw - 0.5));
    return inset.x * inset.y;
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) from_above: bool) -> @location(0) vec4f {
    let offset = in_world(in.local);
    let upward = normalize(vec3f(-in.gradient.x, 1.0, -in.gradient.y));
    let normal = in_world(upward);
    // Between the pixel's short and long side: the long one would blur, and the short one shimmer.
    let pixel_m = select(length(offset), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let footprint = pixel_m * inverseSqrt(max(abs(dot(normal, toward_eye(offset))), 0.01));
    let openness = clamp(in.openness, 0.25, 1.0);
    let grid = vec3f(in.place.x, in.height / ground.eye.w, in.place.y);
    var finish = finish_at(Spot(in.local, grid, upward, openness, footprint));
    if is_on(SLOPE_VIEW) {
        finish = Finish(slope_colour(in.slope), slope_colour(in.slope), upward, 0.3);
    }

    var sun = 1.0;
    var shown = 1.0;
    var dry = 1.0;
    if HAS_SEA {
        let depth = sea_depth(offset);
        shown = bed_share(in.place) * f32(from_above);
        dry = mix(1.0, 0.62, smoothstep(-0.45, -0.1, depth)) * select(1.0, 0.45, depth > 0.0);
        finish.colour *= mix(1.0, 0.7, smoothstep(-0.45, -0.1, depth));
    }
    if HAS_DETAIL {
        sun = sun_past_terrain(sea_entry(offset));
    }
    if HAS_SEA && sea_depth(offset) > 0.0 {
        sun = mix(1.0, sun, shown);
    }
    // Twelve places find only the nearest of what closes the sky, so their effect is strengthened.
    let sky = openness * openness * openness;
    let surface = Surface(offset, in_world(finish.normal), finish.colour, ground.material.x, ground.material.y, true, sky, sun, mix(finish.gloss, 1.0, ground.material.x));
    let lit = to_screen(as_seen(shade(surface), offset, sun, shown));
    let paleness = brightness(finish.plain) * dry * (0.14 + brightness(frame.sunlight.rgb) / PI * sun * max(dot(normal, frame.toward_sun.xyz), 0.0));
    return vec4f(with_aids(lit, select(paleness, brightness(finish.plain) * dry * 0.6, frame.counts.z == 0u), in, offset, normal), 1.0);
}
