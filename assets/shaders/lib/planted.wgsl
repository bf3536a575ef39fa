// A scattered instance, which its mesh and its impostor place and light alike.

#define_import_path landwright::planted

#import landwright::placement::{Placement, from_eye}

@group(3) @binding(0) var<uniform> placement: Placement;

struct Planted {
    @location(4) cell: vec2i,
    // How far across that cell its origin is, its height, and its size.
    @location(5) place: vec4f,
    @location(6) rotation: vec4f,
    // How much of its mesh shows, its own tint, usually from -1 to 1, and how many times wider its impostor is drawn.
    @location(7) look: vec3f,
}

// From its model's directions to the scene's.
fn turning(instance: Planted) -> mat3x3f {
    let q = instance.rotation;
    let own = mat3x3f(
        vec3f(1.0, 0.0, 0.0) + 2.0 * cross(q.xyz, vec3f(q.w, q.z, -q.y)),
        vec3f(0.0, 1.0, 0.0) + 2.0 * cross(q.xyz, vec3f(-q.z, q.w, q.x)),
        vec3f(0.0, 0.0, 1.0) + 2.0 * cross(q.xyz, vec3f(q.y, -q.x, q.w)),
    );
    return mat3x3f(placement.world_from_local[0].xyz, placement.world_from_local[1].xyz, placement.world_from_local[2].xyz) * own;
}

// Its origin's offset from the eye.
fn origin_of(instance: Planted) -> vec3f {
    return (placement.world_from_local * vec4f(from_eye(placement, instance.cell, instance.place.xy, instance.place.z), 0.0)).xyz;
}

fn tint_of(instance: Planted) -> vec3f {
    return 1.0 + instance.look.y * vec3f(0.26, 0.17, 0.1);
}

// What a plant's own crown leaves of the sky at a height in its model. `shape` is as `sway` takes it.
fn usual_sky(shape: vec4f, height: f32) -> f32 {
    return mix(1.0, 0.42 + 0.45 * saturate((height - shape.x) / shape.y), shape.z);
}
