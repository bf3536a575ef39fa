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

// One ray to a pixel would sparkle, so its neighbours on the water count too.
fn mirrored_at(pixel: vec2i) -> vec4f {
    var sum = vec4f(0.0);
    for (var index = 0; index < 9; index++) {
        let near = clamp(pixel + vec2i(index % 3, index / 3) - 1, vec2i(0), vec2i(textureDimensions(mirrored_light)) - 1);
        sum += textureLoad(mirrored_light, near, 0);
    }
    return sum / 9.0 * f32(textureLoad(mirrored_light, pixel, 0).a > 0.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var light = textureLoad(scene_light, vec2i(pixel.xy), 0);
#ifdef MIRRORS
    let mirrored = mirrored_at(vec2i(pixel.xy));
    light = vec4f(light.rgb * (1.0 - mirrored.a) + mirrored.rgb, light.a);
#endif
    // Half a step of dither hides the bands in the backdrop's slow gradients.
    let dither = (fract(dot(pixel.xy, vec2f(0.7549, 0.5698))) - 0.5) / 255.0;
    return vec4f(to_screen(light.rgb) + dither * light.a, 1.0);
}
