// The vertices of cliffs: their split ground, their rock and their lips.

const IS_CLIFF = true;

@vertex
fn vertex(@location(0) shape: vec4f, @location(1) fine: vec2i, @location(2) bytes: vec4u, chunk: Chunk) -> Fragment {
    var out = placed(chunk, fine >> vec2u(8u), vec2f(fine & vec2i(255)) / 256.0, shape.x);
    out.slope = 2u;
    out.normal = shape.yzw;
    out.openness = f32(bytes.z) / 255.0;
    // A lip hangs a little below the ground that lights it.
    out.lit_at = from_eye(ground.site, chunk.first.xy + vec2i(bytes.xy), vec2f(0.0), shape.x + f32(bytes.w == 2u) * 0.3 * ground.site.eye.w);
    out.is_rock = u32(bytes.w == 1u);
    return out;
}
