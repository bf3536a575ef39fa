// Where a terrain is, relative to the eye.

#define_import_path landwright::placement

struct Placement {
    world_from_local: mat4x4f,
    // xy: the sample nearest the eye. z: quads to a stored chunk. w: to a mesh.
    whole: vec4i,
    // The eye's offset from that sample, and the spacing.
    eye: vec4f,
}

// The samples are subtracted as integers, so that two chunks put a shared vertex in exactly one place.
fn from_eye(placement: Placement, sample: vec2i, beyond: vec2f, height: f32) -> vec3f {
    let across = (vec2f(sample - placement.whole.xy) + beyond) * placement.eye.w;
    return vec3f(across.x, height, across.y) - placement.eye.xyz;
}
