// One material of a model, and a vertex of its triangles.

#define_import_path landwright::model_part

struct PartMaterial {
    // w: the alpha below which the texture is cut out.
    colour: vec4f,
    emissive: vec4f,
    // Metallic and roughness, and then those of the model's first material.
    finish: vec4f,
    first_colour: vec4f,
}

@group(1) @binding(0) var<uniform> part: PartMaterial;
@group(1) @binding(1) var part_texture: texture_2d<f32>;
@group(1) @binding(2) var part_sampler: sampler;

struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec3f,
}
