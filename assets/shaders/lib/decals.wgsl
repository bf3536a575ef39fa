// Decals, laid on the ground's own fragments from above.

#define_import_path landwright::decals

#import landwright::frame::tiling
#import landwright::ground::ground

@group(1) @binding(3) var decal_pictures: texture_2d_array<f32>;

// `footprint` is a pixel's width in metres.
fn with_decals(under: vec3f, mask: vec4u, local: vec2f, footprint: f32) -> vec3f {
    var colour = under;
    for (var word = 0u; word < 4u; word++) {
        for (var bits = mask[word]; bits != 0u; bits &= bits - 1u) {
            let decal = ground.decals[word * 32u + firstTrailingBit(bits)];
            let uv = vec2f(dot(decal.across.xyz, vec3f(local, 1.0)), dot(decal.down.xyz, vec3f(local, 1.0)));
            let pixel = footprint * vec2f(length(decal.across.xy), length(decal.down.xy));
            let square = saturate((0.5 - abs(uv - 0.5)) / pixel + 0.5);
            let disc = saturate((0.5 - distance(uv, vec2f(0.5))) / max(0.05, pixel.x));
            // The sampler repeats, so it is kept off the far edge.
            let side = f32(textureDimensions(decal_pictures).x);
            let margin = min(max(pixel, vec2f(0.5 / side)), vec2f(0.5));
            let level = log2(max(pixel.x, pixel.y) * side);
            let picture = textureSampleLevel(decal_pictures, tiling, clamp(uv, margin, 1.0 - margin), i32(max(decal.across.w, 0.0)), level);
            let paint = decal.colour * select(vec4f(1.0), picture, decal.across.w >= 0.0);
            colour = mix(colour, paint.rgb, paint.a * mix(square.x * square.y, disc, decal.down.w));
        }
    }
    return colour;
}
