// How surfaces are lit. All results are linear light.

#define_import_path landwright::light

#import landwright::frame::{PI, frame, shadow_atlas, shadow_sampler, toward_eye}

struct Surface {
    offset: vec3f,
    normal: vec3f,
    colour: vec3f,
    metallic: f32,
    roughness: f32,
    receives_shadows: bool,
    // The shares of the sky and of the sun that the terrain leaves it.
    sky: f32,
    sun: f32,
    // Scales the highlight. Ground is too porous for all of it.
    gloss: f32,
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

fn fifth_power(x: f32) -> f32 {
    return (x * x) * (x * x) * x;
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

    let rim = fifth_power(1.0 - facing) * (1.0 - surface.roughness);
    var light = diffuse * surroundings(normal.y, 1.0)
        + mix(head_on, vec3f(1.0), rim) * surroundings(reflect(-eye, normal).y, 0.03 + surface.roughness) * surface.gloss;
    light *= surface.sky;
    var sun = select(1.0, surface.sun, surface.receives_shadows);
#ifdef CASTERS
    if surface.receives_shadows {
        sun *= sunlit_share(surface);
    }
#endif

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
            arriving *= mix(1.0, sun, source.power.w);
            let halfway = normalize(toward + eye);
            let aligned = dot(normal, halfway);
            let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
            let unmasked = 0.5 / mix(2.0 * lit * facing, lit + facing, alpha);
            let reflected = mix(head_on, vec3f(1.0), fifth_power(saturate(1.0 - dot(eye, halfway))));
            light += arriving * lit * (diffuse + reflected * spread * spread * unmasked * surface.gloss) / PI;
        }
    }
    return light * frame.lower.w;
}
