// The triangle that covers the whole picture.

#define_import_path landwright::screen

#import landwright::frame::{PI, frame}

// The clip-space X and Y of corner 0, 1 or 2.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
}

struct Sight {
    @builtin(position) clip: vec4f,
    // Through its pixel, to a metre ahead.
    @location(0) direction: vec3f,
}

// That triangle at the far plane, with the eye's lines of sight.
fn sight_corner(index: u32) -> Sight {
    let corner = screen_corner(index);
    let in_view = vec3f(corner * vec2f(frame.view.x / frame.view.y, 1.0) * tan(PI / 6.0), -1.0);
    return Sight(vec4f(corner, 0.0, 1.0), (frame.world_from_view * vec4f(in_view, 0.0)).xyz);
}
