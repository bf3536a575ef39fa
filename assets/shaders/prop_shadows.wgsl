// The depth of a shadow caster, in its tile of the atlas.

#import landwright::model_part::{ModelVertex, part, part_sampler, part_texture}

struct Instance {
    // The rows of the matrix from the model to the tile.
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(corner: ModelVertex, instance: Instance) -> Fragment {
    let at = vec4f(corner.position, 1.0);
    return Fragment(vec4f(dot(instance.x, at), dot(instance.y, at), dot(instance.z, at), 1.0), corner.uv);
}

@fragment
fn fragment(in: Fragment) {
    if textureSample(part_texture, part_sampler, in.uv).a < part.colour.w {
        discard;
    }
}
