// The vertices of ground that no cliff splits.

const IS_CLIFF = false;

@vertex
fn vertex(@location(0) shape: vec3f, @location(1) bytes: vec4u, chunk: Chunk) -> Fragment {
    var out = placed(chunk, vec2i(bytes.xy), vec2f(0.0), shape.x);
    out.slope = bytes.w;
    out.normal = vec3f(-shape.y, 1.0, -shape.z);
    out.openness = f32(bytes.z) / 255.0;
    return out;
}
