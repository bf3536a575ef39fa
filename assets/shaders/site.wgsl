// Where a terrain is.

struct Site {
    world_from_local: mat4x4f,
    // xy: the sample nearest the eye. z: quads to a stored chunk. w: to a mesh.
    whole: vec4i,
    // The eye's offset from that sample, and the spacing.
    eye: vec4f,
}

// Whole numbers up to here, so that two chunks put a shared vertex in exactly one place.
fn from_eye(site: Site, sample: vec2i, beyond: vec2f, height: f32) -> vec3f {
    let across = (vec2f(sample - site.whole.xy) + beyond) * site.eye.w;
    return vec3f(across.x, height, across.y) - site.eye.xyz;
}
