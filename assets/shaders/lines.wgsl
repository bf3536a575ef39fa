// Lines of a fixed width on the screen, over everything: icons, joint helpers and outlines.

#import landwright::frame::frame

struct Line {
    // Both ends in pixels.
    @location(0) ends: vec4f,
    @location(1) colour: vec4f,
    @location(2) width_px: f32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) ends: vec4f,
    @location(1) colour: vec4f,
    @location(2) width_px: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, line: Line) -> Fragment {
    let span = line.ends.zw - line.ends.xy;
    let along = select(vec2f(1.0, 0.0), normalize(span), dot(span, span) > 1e-6) * (line.width_px * 0.5 + 1.0);
    let end = select(line.ends.xy - along, line.ends.zw + along, index >= 2u);
    let pixel = end + vec2f(-along.y, along.x) * (f32(index % 2u) * 2.0 - 1.0);
    let clip = (pixel / frame.view.xy * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Fragment(vec4f(clip, 1.0, 1.0), line.ends, line.colour, line.width_px);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let span = in.ends.zw - in.ends.xy;
    let from_start = in.clip.xy - in.ends.xy;
    let gap = distance(from_start, span * saturate(dot(from_start, span) / max(dot(span, span), 1e-6)));
    return vec4f(in.colour.rgb, 1.0) * in.colour.a * saturate(in.width_px * 0.5 + 0.5 - gap);
}
