// The clear sky, and the haze that takes on its colour.

#define_import_path landwright::air

#import landwright::frame::{frame, sky_view, tiling}

// The brightness of the sky on screen, where the mean of its blue is 1 in the sky view.
const SKY_GAIN: f32 = 0.55;

// Without the sun's disc and the clouds. Below the horizon it is the horizon's colour.
fn clear_sky(direction: vec3f) -> vec3f {
    // The cosine of its bearing from the sun's.
    let level = dot(direction.xz, frame.toward_sun.xz) * inverseSqrt(dot(direction.xz, direction.xz) * dot(frame.toward_sun.xz, frame.toward_sun.xz) + 1e-12);
    let at = sqrt(saturate(vec2f(0.5 - 0.5 * level, max(direction.y, 0.0) + 0.02)));
    let texel = textureSampleLevel(sky_view, tiling, (at * 31.0 + 0.5) / 32.0, 0.0);
    // Henyey and Greenstein's phase function, for an asymmetry of 0.8, and a wider glow with 0.5.
    let peaks = inverseSqrt(vec2f(1.64, 1.25) - vec2f(1.6, 1.0) * dot(direction, frame.toward_sun.xyz));
    let phase = dot(peaks * peaks * peaks, vec2f(0.0286, 2.0 * 0.0597));
    return (texel.rgb + frame.aureole.rgb * texel.a * phase) * frame.sky_tint.rgb * SKY_GAIN;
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
