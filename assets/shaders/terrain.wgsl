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
    @location(3) @interpolate(flat, either) slope: u32,
    // Shading reads these, which stay inside a sliver of a triangle. The aids need the others' even derivatives.
    @location(4) @interpolate(perspective, centroid) inside: vec3f,
    @location(5) @interpolate(perspective, centroid) gradient: vec2f,
    @location(6) @interpolate(perspective, centroid) openness: f32,
}

@vertex
fn vertex(@location(0) shape: vec3f, @location(1) bytes: vec4u, @location(2) first_sample: vec2i) -> Fragment {
    // Whole numbers up to here, so that two chunks put a shared vertex in exactly one place.
    let place = first_sample + vec2i(bytes.xy);
    let across = vec2f(place - ground.whole.xy) * ground.eye.w;
    let local = vec3f(across.x, shape.x, across.y) - ground.eye.xyz;
    let clip = frame.clip_from_offset * (ground.world_from_local * vec4f(local, 1.0));
    return Fragment(clip, local, vec2f(place), shape.x, bytes.w, local, shape.yz, f32(bytes.z) / 255.0);
}

fn in_world(local: vec3f) -> vec3f {
    return (ground.world_from_local * vec4f(local, 0.0)).xyz;
}

// The sea bed sinks out of sight toward the terrain's border, so the border leaves no line in the water.
fn bed_share(place: vec2f, depth: f32) -> f32 {
    let margin = mix(0.06, 0.3, saturate(depth / frame.sea.w / 10.0));
    let inset = smoothstep(vec2f(0.0), vec2f(margin), 0.5 - abs(place / ground.material.zw - 0.5));
    return inset.x * inset.y;
}

// Twelve places find only the nearest of what closes the sky, so their effect is strengthened.
// Faces turned from the sun look at sunlit land, whose light keeps their shape readable.
fn sky_share(openness: f32, normal: vec3f) -> f32 {
    let bounced = max(-dot(normal.xz, frame.toward_sun.xz), 0.0) * (1.0 - frame.toward_sun.w);
    return openness * openness * openness * (1.0 + 1.1 * bounced);
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) from_above: bool) -> @location(0) vec4f {
    let offset = in_world(in.inside);
    let upward = normalize(vec3f(-in.gradient.x, 1.0, -in.gradient.y));
    let normal = in_world(upward);
    // Between the pixel's short and long side: the long one would blur, and the short one shimmer.
    let pixel_m = select(length(offset), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let facing = max(abs(dot(normal, toward_eye(offset))), 0.01);
    let footprint = 0.8 * pixel_m * pow(facing, -0.62);
    let openness = clamp(in.openness, 0.25, 1.0);
    let grid = (in.inside + ground.eye.xyz) / ground.eye.w + vec3f(vec3i(ground.whole.x, 0, ground.whole.y));
    var finish = finish_at(Spot(in.inside, grid, upward, openness, footprint));
    if is_on(SLOPE_VIEW) {
        finish = Finish(slope_colour(in.slope), slope_colour(in.slope), upward, 0.3);
    }

    var sun = 1.0;
    if HAS_DETAIL {
        sun = sun_past_terrain(sea_entry(offset));
    }
    var shown = 1.0;
    if HAS_SEA {
        let depth = sea_depth(offset);
        shown = bed_share(grid.xz, depth) * f32(from_above);
        // The shore is wet a little way up.
        finish.colour *= mix(1.0, 0.7, smoothstep(-0.45, -0.1, depth));
        if depth > 0.0 {
            sun = mix(1.0, sun, shown);
            finish.plain *= exp(-0.4 * depth / frame.sea.w);
        }
    }
    let bumped = in_world(finish.normal);
    // Seen along the ground, bumps would catch the sun in hard specks.
    let gloss = mix(finish.gloss * min(facing * facing * 3.0, 1.0), 1.0, ground.material.x);
    let surface = Surface(offset, bumped, finish.colour, ground.material.x, ground.material.y, true, sky_share(openness, bumped), sun, gloss);
    let lit = to_screen(as_seen(shade(surface), offset, sun, shown));

    let sunlit = brightness(frame.sunlight.rgb) / PI * sun * max(dot(normal, frame.toward_sun.xyz), 0.0);
    let paleness = brightness(finish.plain) * select(0.14 + sunlit, 0.6, frame.counts.z == 0u);
    return vec4f(with_aids(lit, paleness, in, normal), 1.0);
}
