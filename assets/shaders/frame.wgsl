// What every shader knows of a frame, and how surfaces are lit.
// Every position is an offset from the eye, so no large coordinate reaches the GPU.

const PI = 3.14159265;

struct Light {
    // w: the range, or 0 for none.
    position: vec4f,
    // Where it shines. w: 1 for a directional light.
    direction: vec4f,
    // w: 1 for the light that the shadow maps belong to.
    power: vec4f,
    // Scale and offset that take the cosine off a spot's axis to its share of the light.
    cone: vec4f,
}

// One caster's box in the sun's frame. Each has a tile of a 4 x 4 atlas.
struct Caster {
    // w: the size of a texel.
    low: vec4f,
    per_metre: vec4f,
}

struct Frame {
    clip_from_offset: mat4x4f,
    world_from_view: mat4x4f,
    sun_from_world: mat4x4f,
    // w: the sky light's intensity.
    upper: vec4f,
    // w: the exposure.
    lower: vec4f,
    // Width and height in pixels, pixels to a point, and the top-down view's distance or 0.
    view: vec4f,
    // Lights, casters, and whether lighting is on.
    counts: vec4u,
    lights: array<Light, 32>,
    casters: array<Caster, 16>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_atlas: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

struct Surface {
    offset: vec3f,
    normal: vec3f,
    colour: vec3f,
    metallic: f32,
    roughness: f32,
    receives_shadows: bool,
}

fn toward_eye(offset: vec3f) -> vec3f {
    return select(normalize(-offset), vec3f(0.0, 1.0, 0.0), frame.view.w > 0.0);
}

fn sunlit_share(surface: Surface) -> f32 {
    let at = (frame.sun_from_world * vec4f(surface.offset, 0.0)).xyz;
    let normal = (frame.sun_from_world * vec4f(surface.normal, 0.0)).xyz;
    var lit = 1.0;
    for (var index = 0u; index < frame.counts.y; index++) {
        let caster = frame.casters[index];
        // Stepping off the surface keeps it from shadowing itself.
        let inside = (at + (normal * 2.0 + vec3f(0.0, 0.0, 1.0)) * caster.low.w - caster.low.xyz) * caster.per_metre.xyz;
        if all(abs(inside.xy - 0.5) < vec2f(0.497)) && inside.z < 1.0 {
            let uv = (vec2f(f32(index % 4u), f32(index / 4u)) + vec2f(inside.x, 1.0 - inside.y)) / 4.0;
            let step = 0.6 / f32(textureDimensions(shadow_atlas).x);
            let depth = max(inside.z, 0.0);
            lit *= 0.25 * (textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + vec2f(step, step), depth)
                + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + vec2f(step, -step), depth)
                + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + vec2f(-step, step), depth)
                + textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv - vec2f(step, step), depth));
        }
    }
    return lit;
}

// Sky above and ground below. A rough surface sees a blurred horizon.
fn surroundings(up: f32, blur: f32) -> vec3f {
    return mix(frame.lower.rgb, frame.upper.rgb, smoothstep(-blur, blur, up)) * frame.upper.w;
}

// Lambert diffuse with a GGX highlight.
fn shade(surface: Surface) -> vec3f {
    if frame.counts.z == 0u {
        return surface.colour * 0.6;
    }
    let normal = surface.normal;
    let eye = toward_eye(surface.offset);
    let facing = clamp(dot(normal, eye), 1e-3, 1.0);
    let diffuse = surface.colour * (1.0 - surface.metallic);
    let head_on = mix(vec3f(0.04), surface.colour, surface.metallic);
    let alpha = max(surface.roughness * surface.roughness, 0.004);

    let rim = pow(1.0 - facing, 5.0) * (1.0 - surface.roughness);
    var light = diffuse * surroundings(normal.y, 1.0)
        + mix(head_on, vec3f(1.0), rim) * surroundings(reflect(-eye, normal).y, 0.03 + surface.roughness);

    for (var index = 0u; index < frame.counts.x; index++) {
        let source = frame.lights[index];
        var toward = -source.direction.xyz;
        var arriving = source.power.rgb;
        if source.direction.w == 0.0 {
            let gap = source.position.xyz - surface.offset;
            let squared = max(dot(gap, gap), 0.01);
            toward = gap * inverseSqrt(squared);
            let in_cone = saturate(dot(-toward, source.direction.xyz) * source.cone.x + source.cone.y);
            let of_range = select(0.0, squared / (source.position.w * source.position.w), source.position.w > 0.0);
            let in_range = saturate(1.0 - of_range * of_range);
            arriving *= in_cone * in_cone * in_range * in_range / squared;
        }
        let lit = dot(normal, toward);
        if lit > 0.0 {
            if source.power.w > 0.0 && surface.receives_shadows {
                arriving *= sunlit_share(surface);
            }
            let halfway = normalize(toward + eye);
            let aligned = dot(normal, halfway);
            let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
            let unmasked = 0.5 / mix(2.0 * lit * facing, lit + facing, alpha);
            let reflected = mix(head_on, vec3f(1.0), pow(saturate(1.0 - dot(eye, halfway)), 5.0));
            light += arriving * lit * (diffuse + reflected * spread * spread * unmasked) / PI;
        }
    }
    return light * frame.lower.w;
}

// Tone maps and encodes as sRGB. Colours are kept up to a knee, then roll off toward white.
fn to_screen(light: vec3f) -> vec3f {
    let peak = max(max(light.r, light.g), max(light.b, 1e-6));
    let excess = max(peak - 0.6, 0.0);
    let rolled = min(peak, 0.6) + 0.4 * excess / (excess + 0.4);
    let mapped = mix(max(light, vec3f(0.0)) * rolled / peak, vec3f(rolled), excess / (excess + 40.0));
    return select(1.055 * pow(mapped, vec3f(1.0 / 2.4)) - 0.055, mapped * 12.92, mapped < vec3f(0.0031308));
}
