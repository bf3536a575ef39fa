// How surfaces are lit. All results are linear light.

#define_import_path landwright::light

#import landwright::frame::{PI, frame, toward_eye}
#import landwright::shadows::sun_past_casters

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
    // As `sky_past_casters` gives it.
    open: f32,
    // Scales the highlight. Ground is too porous for all of it.
    gloss: f32,
    // 1 for leaves, which let light through.
    leafiness: f32,
}

// Sky above and ground below. A rough surface sees a blurred horizon.
fn surroundings(direction: vec3f, blur: f32) -> vec3f {
    let sunward = dot(direction.xz, frame.toward_sun.xz) * frame.sunward.rgb;
    return max(mix(frame.lower.rgb, frame.upper.rgb, smoothstep(-blur, blur, direction.y)) + sunward, vec3f(0.0));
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
    var light = diffuse * surroundings(normal, 1.0)
        + mix(head_on, vec3f(1.0), rim) * surroundings(reflect(-eye, normal), 0.03 + surface.roughness) * surface.gloss;
    light *= surface.sky;
    var sun = 1.0;
    if surface.receives_shadows {
#ifdef NO_CASTER
        let solid_normal = vec3f(0.0);
#else
        let solid_normal = normal * f32(surface.leafiness == 0.0);
#endif
        // What hides the sky passes on some of the sun.
        light = light * surface.open + diffuse * frame.sunlight.rgb * vec3f(0.06, 0.068, 0.035) * (1.0 - 0.6 * surface.leafiness) * (1.0 - surface.open) * surface.sun * surface.sky;
        sun = surface.sun * sun_past_casters(surface.offset, solid_normal);
    }

    for (var index = 0u; index < frame.counts.x; index++) {
        let source = frame.lights[index];
        var toward = -source.direction.xyz;
        var arriving = source.power.rgb * frame.lower.w;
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
        arriving *= mix(1.0, sun, source.power.w);
        // What has passed through a leaf is yellower, and most of it goes straight on.
        let through = 0.3 * saturate(0.6 - lit) + 0.7 * fifth_power(saturate(-dot(eye, toward)));
        light += arriving * diffuse * vec3f(1.3, 1.25, 0.5) * through * surface.leafiness / PI;
        if lit > 0.0 {
            let halfway = normalize(toward + eye);
            let aligned = dot(normal, halfway);
            let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
            let unmasked = 0.5 / mix(2.0 * lit * facing, lit + facing, alpha);
            let reflected = mix(head_on, vec3f(1.0), fifth_power(saturate(1.0 - dot(eye, halfway))));
            light += arriving * lit * (diffuse + reflected * spread * spread * unmasked * surface.gloss) / PI;
        }
    }
    return light;
}
