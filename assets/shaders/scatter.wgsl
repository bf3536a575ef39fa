// Scattered models, drawn instanced from buffers that stay put while the eye moves.

@group(3) @binding(0) var<uniform> site: Site;

struct Instance {
    @location(4) cell: vec2i,
    // How far across that cell it is, its height, and its size.
    @location(5) place: vec4f,
    @location(6) rotation: vec4f,
    // Its crown's radius in metres, and its own tint from -1 to 1.
    @location(7) look: vec2f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // w: its share of the sun.
    @location(3) colour: vec4f,
}

fn rotated(rotation: vec4f, point: vec3f) -> vec3f {
    return point + 2.0 * cross(rotation.xyz, cross(rotation.xyz, point) + rotation.w * point);
}

@vertex
fn vertex(corner: Corner, instance: Instance) -> Fragment {
    let local = from_eye(site, instance.cell, instance.place.xy, instance.place.z) + rotated(instance.rotation, corner.position * instance.place.w);
    let offset = (site.world_from_local * vec4f(local, 0.0)).xyz;
    let normal = (site.world_from_local * vec4f(rotated(instance.rotation, corner.normal), 0.0)).xyz;
    // From outside its own crown, which is part of the terrain's shadow.
    let sun = sun_past_terrain(offset + frame.toward_sun.xyz * (1.6 * instance.look.x + site.eye.w));
    let tint = 1.0 + instance.look.y * vec3f(0.26, 0.17, 0.1);
    return Fragment(frame.clip_from_offset * vec4f(offset, 1.0), offset, normal, corner.uv, vec4f(part.colour.rgb * corner.colour * tint, sun));
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var colour = in.colour.rgb;
    if HAS_TEXTURES {
        let texel = textureSample(part_texture, part_sampler, in.uv);
        if texel.a < part.colour.w {
            discard;
        }
        colour *= texel.rgb;
    }
    let normal = normalize(in.normal) * select(-1.0, 1.0, is_front);
    let surface = Surface(in.offset, normal, colour, 0.0, 0.9, true, 1.25, in.colour.w, 0.1);
    return vec4f(to_screen(hazed(shade(surface) + part.emissive.rgb, in.offset)), 1.0);
}
