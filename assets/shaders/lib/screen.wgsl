// The triangle that covers the whole picture.

#define_import_path landwright::screen

// The clip-space X and Y of corner 0, 1 or 2.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
}
