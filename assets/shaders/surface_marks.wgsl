// Lays the marks that the scene phases drew on their surfaces over the finished picture.

#import landwright::screen::screen_corner

@group(1) @binding(0) var surface_marks: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_corner(index), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(surface_marks, vec2i(pixel.xy), 0);
}
