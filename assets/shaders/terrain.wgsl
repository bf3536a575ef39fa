// The ground, in the steps from paint to pixel.

// The sea bed sinks out of sight toward the terrain's border, so the border leaves no line in the water.
fn bed_share(from_site: vec2f, depth: f32) -> f32 {
    let extent = vec4f(ground.extent - ground.site.whole.xyxy);
    let margin = mix(0.06, 0.3, saturate(depth / frame.sea.w / 10.0)) * min(extent.zw - extent.xy, vec2f(2048.0));
    let inset = smoothstep(vec2f(0.0), margin, min(from_site - extent.xy, extent.zw - from_site));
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
    // In Flat View a cliff is a wall with two sides.
    let upward = normalize(in.normal) * select(1.0, -1.0, IS_CLIFF && !from_above);
    let is_rock = IS_CLIFF && in.is_rock != 0u;
    let normal = in_world(upward);
    // Between the pixel's short and long side: the long one would blur, and the short one shimmer.
    let pixel_m = select(length(offset), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let facing = max(abs(dot(normal, toward_eye(offset))), 0.01);
    let footprint = 0.8 * pixel_m * pow(facing, -0.62);
    let openness = clamp(in.openness, 0.25, 1.0);
    let from_site = (in.inside + ground.site.eye.xyz) / ground.site.eye.w;
    let grid = from_site + vec3f(ground.material.z, 0.0, ground.material.w);
    var finish = finish_at(Spot(in.inside, grid, vec3f(in.cell, exp2(-f32(in.node.z))), upward, openness, footprint, is_rock));
    if HAS_DECALS && !is_rock {
        // They keep a little of the ground's grain.
        let grain = mix(1.0, brightness(finish.colour) / max(brightness(finish.plain), 1e-4), 0.3);
        finish.colour = with_decals(finish.colour / grain, in.decals, in.inside.xz, footprint) * grain;
    }
    if is_on(SLOPE_VIEW) {
        finish = Finish(slope_colour(in.slope), slope_colour(in.slope), upward, 0.3);
    }

    var sun = 1.0;
    if HAS_DETAIL {
        sun = sun_past_terrain(sea_entry(select(offset, in_world(in.lit_at), IS_CLIFF)));
    }
    var shown = 1.0;
    if HAS_SEA {
        let depth = sea_depth(offset);
        shown = bed_share(from_site.xz, depth) * f32(from_above);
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
