// The backdrop: one triangle at the far plane, drawn where nothing else is.

#import landwright::air::{clear_sky, hazed}
#import landwright::frame::{SOFT, frame, grain, turned}
#import landwright::screen::{Sight, sight_corner}
#import landwright::sea::{in_sea_frame, is_diving, murky, sea_depth, water}
#import landwright::targets::{SceneOutput, storable}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Sight {
    return sight_corner(index);
}

// A thin layer overhead, infinitely far, so that it stays put while the eye moves.
fn clouded(sky: vec3f, direction: vec3f) -> vec3f {
    let up = max(direction.y, 0.0) + 0.09;
    let at = direction.xz / up * 0.15;
    let footprint = 0.15 / (frame.view.y * up * sqrt(up));
    let banks = grain(SOFT, at + 0.37, footprint);
    let wisps = grain(SOFT, turned(at) * 0.9, footprint * 4.5);
    let thickness = banks.x + wisps.w * 0.3 - 0.55;
    let cover = smoothstep(0.0, 1.2, thickness) * smoothstep(0.01, 0.2, direction.y);
    let sunward = 1.0 / (1.0 + 4.0 * (1.0 - dot(direction, frame.toward_sun.xyz)));
    // The side of a bank that is turned to the sun is brighter, and its thick middle is grey.
    let behind = grain(SOFT, at + 0.37 + frame.toward_sun.xz * 0.02 - direction.xz * 0.012, footprint * 2.0).x;
    let sunlit = saturate(0.7 + 0.55 * (banks.x - behind) - 0.3 * smoothstep(0.8, 2.4, thickness));
    let lit = sky * 0.35 + frame.upper.rgb * 0.6 + frame.cloud_light.rgb * frame.cloud_light.rgb * vec3f(0.9, 1.0, 1.2) * (1.5 + 1.6 * sunward) * sunlit;
    return mix(sky, lit, cover * 0.85);
}

@fragment
fn fragment(in: Sight) -> SceneOutput {
    let direction = normalize(in.direction);
    let pixel = 1.155 / frame.view.y;
    let disc = saturate((0.011 - distance(direction, frame.toward_sun.xyz)) / pixel + 0.5);
    let flare = 1.0 / (1.0 + 1100.0 * (1.0 - dot(direction, frame.toward_sun.xyz)));
    let above = clouded(clear_sky(direction), direction) + frame.sunlight.rgb * (disc * 12.0 + flare * flare * 0.9);
    var below: vec3f;
    var up = direction.y;
#ifdef SEA
    let from_top = frame.view.w > 0.0;
    up = select(in_sea_frame(direction).y, -1.0, from_top);
    let ahead = direction * max(frame.sea.y, 1e-3) / max(-up, 1e-4);
    let beside = in.direction * vec3f(frame.view.w, 0.0, frame.view.w);
    let entry = select(ahead, beside + vec3f(0.0, sea_depth(beside) / max(frame.sea_from_world[1].y, 0.01), 0.0), from_top);
    below = hazed(water(vec3f(0.0), entry, 1e4, 1.0, 0.0), entry);
#else
    // It fades to a dark neutral, against which a terrain's edge is clear.
    let depths = frame.lower.rgb * 0.02 + frame.upper.rgb * 0.15;
    below = mix(depths, clear_sky(direction), 1.0 / (1.0 + 70.0 * abs(up)));
#endif
    var light = mix(below, above, saturate(up / pixel + 0.5));
#ifdef SEA
    if is_diving() {
        light = murky(above, direction * 1e5);
    }
#endif
    return SceneOutput(vec4f(storable(light), 1.0), vec4f(0.0));
}
