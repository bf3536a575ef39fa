// What a terrain's ground, cliffs and water share.

struct Ground {
    site: Site,
    // The eye's phase in the patterns.
    pattern: vec4f,
    // Metallic, roughness, and the phase of the site's sample in the broad patterns.
    material: vec4f,
    // The terrain's first sample and its last.
    extent: vec4i,
    aids: Aids,
    paint: Paint,
    decals: array<Decal, 128>,
}

@group(1) @binding(0) var<uniform> ground: Ground;

struct Chunk {
    // Its first sample, and its level of detail.
    @location(8) first: vec3i,
    // A bit for each decal that reaches it.
    @location(9) decals: vec4u,
}

struct Fragment {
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
}

fn in_world(local: vec3f) -> vec3f {
    return (ground.site.world_from_local * vec4f(local, 0.0)).xyz;
}

fn placed(chunk: Chunk, sample: vec2i, beyond: vec2f, height: f32) -> Fragment {
    var out: Fragment;
    out.local = from_eye(ground.site, min(chunk.first.xy + (sample << vec2u(u32(chunk.first.z))), ground.extent.zw), beyond, height);
    out.clip = frame.clip_from_offset * vec4f(in_world(out.local), 1.0);
    out.place = vec2f(sample) + beyond;
    out.cell = out.place;
    out.node = vec3i(chunk.first.xy % ground.site.whole.z, chunk.first.z);
    out.height = height;
    out.inside = out.local;
    out.decals = chunk.decals;
    return out;
}
