// The backdrop: one triangle at the far plane, drawn where nothing else is.

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Backdrop {
    let corner = vec2f(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
    let in_view = vec3f(corner * vec2f(frame.view.x / frame.view.y, 1.0) * tan(PI / 6.0), -1.0);
    return Backdrop(vec4f(corner, 0.0, 1.0), (frame.world_from_view * vec4f(in_view, 0.0)).xyz);
}

@fragment
fn fragment(in: Backdrop) -> @location(0) vec4f {
    let up = normalize(in.direction).y;
    let horizon = mix(frame.upper.rgb, vec3f(dot(frame.upper.rgb, vec3f(0.4))), 0.5);
    let above = mix(horizon, frame.upper.rgb * frame.upper.rgb * 0.8, sqrt(saturate(up)));
    // Below the horizon it fades to a dark neutral, against which a terrain's edge is clear.
    let depths = frame.lower.rgb * 0.06 + frame.upper.rgb * 0.05;
    let below = mix(depths, horizon, 1.0 / (1.0 + 40.0 * abs(up)));
    // Brighter than the light that it gives, which at the usual intensity would read as night.
    let brightness = 0.03 + 0.9 * (1.0 - exp(-7.0 * frame.upper.w));
    return vec4f(to_screen(select(below, above, up > 0.0) * brightness), 1.0);
}
