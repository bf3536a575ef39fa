// The uniform and the vertex layout that a terrain's ground, cliffs and water share.

#define_import_path landwright::ground

#import landwright::frame::clip_of
#import landwright::placement::{Placement, from_eye}

// The bits of `Aids.switches`.
const WORLD_LINES = 1u;
const VERTEX_DOTS = 2u;
const CHUNK_EDGES = 4u;
const LOD_MARKS = 8u;
const LOD_FLAG = 16u;
const SLOPE_VIEW = 32u;
const WIREFRAME = 64u;
const CONTOURS = 128u;
const WEIGHT_VIEW = 256u;

struct Aids {
    // x: the bits above. y: the class whose weight is shown.
    switches: vec4u,
    // The eye's phase in the minor (xy) and the major (zw) world grid.
    phase: vec4f,
    // Minor spacing, major spacing, the height between contours, and the reference image's opacity.
    sizes: vec4f,
    // The brush's local X and Z from the eye, its radius or 0, and its strength.
    cursor: vec4f,
    // The inner rings, as shares of the radius.
    rings: vec4f,
    cursor_colour: vec4f,
    // The rows of the matrix from local X and Z to the reference image.
    reference: array<vec4f, 2>,
}

// Where the eye is in a class's texture sets.
struct Tiling {
    // Its place among the hexes of the planes that face X (xy) and Y (zw), in 16384ths. It wraps around.
    phases: vec4u,
    // The same for the plane that faces Z, and then the layers for ground that faces up and for steep ground.
    more: vec4u,
}

struct Decal {
    // The rows of the matrix from local X and Z to its square. w: its picture's layer or -1, and 1 if it is round.
    across: vec4f,
    down: vec4f,
    colour: vec4f,
}

struct Ground {
    placement: Placement,
    // x: how metallic it is. y: 1 if textures are filtered anisotropically.
    // zw: the phase of the sample nearest the eye in the broad patterns.
    material: vec4f,
    // The terrain's first sample and its last.
    extent: vec4i,
    aids: Aids,
    tilings: array<Tiling, 256>,
    decals: array<Decal, 128>,
}

@group(1) @binding(0) var<uniform> ground: Ground;

struct Chunk {
    // Its first sample, and its level of detail.
    @location(8) first: vec3i,
    // A bit for each decal that reaches it.
    @location(9) decals: vec4u,
}

struct GroundFragment {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
    // In the chunk's own samples.
    @location(1) place: vec2f,
    @location(2) height: f32,
    @location(3) @interpolate(flat, either) slope: u32,
    // Shading reads these, which stay inside a sliver of a triangle. The aids need the others' even derivatives.
    @location(4) @interpolate(perspective, centroid) inside: vec3f,
    @location(5) @interpolate(perspective, centroid) normal: vec3f,
    @location(6) @interpolate(perspective, centroid) openness: f32,
    // Where a cliff asks for the terrain's shadow, which knows only samples.
    @location(7) @interpolate(perspective, centroid) lit_at: vec3f,
    @location(8) @interpolate(flat, either) is_rock: u32,
    @location(9) @interpolate(flat, either) decals: vec4u,
    @location(10) @interpolate(perspective, centroid) cell: vec2f,
    // The chunk's phase among the stored chunks, and its level of detail.
    @location(11) @interpolate(flat, either) node: vec3i,
#ifdef HATS
    // As `hats` in `lib/material.wgsl`.
    @location(12) @interpolate(perspective, centroid) hats: vec4f,
    // The relief's slope along X and Z.
    @location(13) @interpolate(perspective, centroid) relief: vec2f,
#endif
}

fn is_on(bit: u32) -> bool {
    return (ground.aids.switches.x & bit) != 0u;
}

fn in_world(local: vec3f) -> vec3f {
    return (ground.placement.world_from_local * vec4f(local, 0.0)).xyz;
}

// `beyond` is the offset from `sample`, in samples.
fn ground_vertex(chunk: Chunk, sample: vec2i, beyond: vec2f, height: f32) -> GroundFragment {
    var out: GroundFragment;
    out.local = from_eye(ground.placement, min(chunk.first.xy + (sample << vec2u(u32(chunk.first.z))), ground.extent.zw), beyond, height);
    out.clip = clip_of(in_world(out.local));
    out.place = vec2f(sample) + beyond;
    out.cell = out.place;
    out.node = vec3i(chunk.first.xy % ground.placement.whole.z, chunk.first.z);
    out.height = height;
    out.inside = out.local;
    out.decals = chunk.decals;
    return out;
}
