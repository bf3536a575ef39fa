// The one step that turns the scene's linear light into the picture's sRGB.

#import landwright::colour::to_srgb
#import landwright::screen::screen_corner

@group(1) @binding(0) var scene_light: texture_2d<f32>;
@group(1) @binding(1) var mirrored_light: texture_2d<f32>;

// Tone maps and encodes as sRGB. Like film it has a slight toe, and each channel saturates by itself.
fn to_screen(light: vec3f) -> vec3f {
    let exposed = light * 2.35;
    let toed = exposed * (exposed + 0.06) / (exposed + 0.12);
    return to_srgb(1.0 - 1.0 / (1.0 + toed * (1.0 + 0.45 * toed)));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var light = textureLoad(scene_light, vec2i(pixel.xy), 0);
#ifdef MIRRORS
    light = vec4f(max(light.rgb + textureLoad(mirrored_light, vec2i(pixel.xy), 0).rgb, 0.1 * light.rgb), light.a);
#endif
    // Half a step of dither hides the bands in the backdrop's slow gradients.
    let dither = (fract(dot(pixel.xy, vec2f(0.7549, 0.5698))) - 0.5) / 255.0;
    return vec4f(to_screen(light.rgb) + dither * light.a, 1.0);
}
