// What props, plants and cliffs leave of the sun and of the sky.

#define_import_path landwright::shadows

#import landwright::frame::{frame, shadow_maps, shadow_sampler}

// 1 where nothing is nearer to the light.
fn tap(layer: u32, at: vec3f) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy * vec2f(0.5, -0.5) + 0.5, layer, at.z);
}

fn filtered(layer: u32, at: vec3f) -> f32 {
#ifdef LEAVES
    // They lie many deep, and their own pattern hides a hard edge.
    return tap(layer, at);
#else ifdef FINE
    let step = 2.0 / f32(textureDimensions(shadow_maps).x);
    return 0.2 * (tap(layer, at) + tap(layer, at + vec3f(1.1, 0.5, 0.0) * step) + tap(layer, at + vec3f(-0.5, 1.1, 0.0) * step)
        + tap(layer, at - vec3f(1.1, 0.5, 0.0) * step) + tap(layer, at - vec3f(-0.5, 1.1, 0.0) * step));
#else
    return tap(layer, at);
#endif
}

// Each cascade gives way to the next toward its edge. `normal` is zero for leaves, and for what casts no shadow itself.
fn sun_past_casters(offset: vec3f, normal: vec3f) -> f32 {
    var shade = 0.0;
#ifdef CASTERS
    var left = 1.0;
    for (var layer = 0u; layer < frame.counts.y && left > 0.0; layer++) {
        let view = frame.shadows[layer];
        // Stepping off the surface keeps it from shadowing itself.
        let step = normal * 2.0 * view.sizes.x + frame.toward_sun.xyz * mix(min(7.0 * view.sizes.x, 0.4), 1.5 * view.sizes.x, dot(normal, normal));
        let at = (view.clip_from_offset * vec4f(offset + step, 1.0)).xyz;
        let out = max(max(abs(at.x), abs(at.y)), abs(at.z / view.sizes.y * 2.0 - 1.0));
        let share = saturate((0.995 - out) * 10.0) * left;
        if share > 0.0 {
            shade += share * (1.0 - filtered(layer, at));
            left -= share;
        }
    }
#endif
    return 1.0 - shade;
}

// It looks up a cone, in the depths that were drawn from straight above. So it does not change as the eye turns.
// Where those end, it gives `usual`.
fn sky_past_casters(offset: vec3f, normal: vec3f, usual: f32) -> f32 {
#ifdef CASTERS
#ifdef FINE
    let view = frame.shadows[frame.counts.y];
    let at = (view.clip_from_offset * vec4f(offset, 1.0)).xyz;
    let share = saturate((0.95 - max(max(abs(at.x), abs(at.y)), abs(at.z / view.sizes.y * 2.0 - 1.0))) * 4.0);
    var open = 0.0;
    if share > 0.0 {
        var heading = vec2f(1.0, 0.0);
        var radius = 0.2 + min(view.sizes.x, 0.25);
        for (var index = 0; index < 10; index++) {
            let step = (vec3f(heading.x, 0.7, heading.y) + normal * vec3f(1.1, 0.3, 1.1)) * radius;
            open += tap(frame.counts.y, at + (view.clip_from_offset * vec4f(step, 0.0)).xyz);
            // By the golden angle.
            heading = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374) * heading;
            radius *= 1.3;
        }
    }
    return mix(usual, 0.38 + 0.062 * open, share);
#else
    return usual;
#endif
#else
    return usual;
#endif
}
