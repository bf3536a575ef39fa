// The clear sky, and the haze that takes on its colour.

#define_import_path landwright::air

#import landwright::frame::frame

// Without the sun's disc and the clouds. Below the horizon it is the horizon's colour.
fn clear_sky(direction: vec3f) -> vec3f {
    let up = saturate(direction.y);
    let low = frame.toward_sun.w;
    let thick = (1.0 - up) / (1.0 + 7.0 * up);
    // Half the squared chord, which is small near the sun and 2 opposite it.
    let away = 1.0 - dot(direction, frame.toward_sun.xyz);
    let wide = 1.0 / (1.0 + 5.0 * away);
    let halo = 0.08 * wide * wide + 0.4 / (1.0 + 220.0 * away);
    // Toward a low sun, the thick air has lost its blue.
    let dusk = saturate(low * sqrt(thick) * (0.25 + 1.5 * wide));
    let clear = mix(frame.zenith.rgb, frame.horizon.rgb * (1.0 - 0.18 * low * away), thick);
    let ember = frame.glow.rgb * vec3f(1.0, 0.66, 0.36) * (0.25 + 0.75 * wide) * (0.35 + 0.75 * thick);
    return mix(clear, ember, dusk) + frame.glow.rgb * halo;
}

// The haze lies in a layer that thins with height. Blue is scattered first.
fn hazed(light: vec3f, offset: vec3f) -> vec3f {
    let heights = clamp(frame.haze.z + vec2f(0.0, offset.y * frame.haze.y), vec2f(0.0), vec2f(1e4));
    let climb = abs(heights.x - heights.y) + 0.01;
    let mean_density = exp(-min(heights.x, heights.y)) * (1.0 - exp(-climb)) / climb;
    let range = max(length(offset), 1e-6);
    let depth = frame.haze.x * range * mean_density;
    // It never closes wholly, so the sea keeps a horizon.
    let veil = depth * vec3f(0.42, 0.55, 0.72);
    let limit = 1.0 - 0.3 / (1.0 + frame.haze.x * 3000.0);
    return mix(light, clear_sky(offset / range * vec3f(1.0, 0.25, 1.0)), veil / (1.0 + veil / limit));
}
