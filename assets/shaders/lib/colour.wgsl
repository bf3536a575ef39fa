// Conversions of linear colours.

#define_import_path landwright::colour

fn brightness(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.25, 0.65, 0.1));
}

// Encodes a linear colour as sRGB.
fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear < vec3f(0.0031308));
}
