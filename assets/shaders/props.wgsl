// The entities' meshes, drawn instanced.

#import landwright::frame::{PI, clip_of, toward_eye}
#import landwright::light::{Surface, shade}
#import landwright::model_part::{ModelVertex, casts_shadow, part, part_coverage, part_texel}
#import landwright::sea::{as_seen, sea_entry}
#import landwright::shadows::sky_past_casters
#import landwright::targets::{SceneOutput, covering, surface_output, with_ink}
#import landwright::terrain_shadow::sun_past_terrain

const RECEIVES_SHADOWS = 1u;
const OWN_MATERIAL = 2u;
const SELECTED = 4u;
const STAND_IN = 8u;
const NO_TEXTURE_SET = 16u;
const METRIC_GRID = 32u;

struct Instance {
    // The rows of the matrix from the model to an offset from the eye.
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
    // w: metallic.
    @location(7) colour: vec4f,
    // w: roughness.
    @location(8) emissive: vec4f,
    @location(9) switches: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    @location(4) emissive: vec4f,
    @location(5) in_model_m: vec3f,
    @location(6) @interpolate(flat, either) switches: u32,
    @location(7) more_uvs: vec4f,
    @location(8) tangent: vec4f,
}

// An entity's factors replace those of the model's first material, and any other part changes in proportion.
fn replaced(own: vec3f, first: vec3f, entity: vec3f) -> vec3f {
    return min(select(own + entity, own / max(first, vec3f(1e-20)) * entity, first > vec3f(0.0)), vec3f(1.0));
}

@vertex
fn vertex(corner: ModelVertex, instance: Instance) -> Fragment {
    let linear = transpose(mat3x3f(instance.x.xyz, instance.y.xyz, instance.z.xyz));
    let offset = linear * corner.position + vec3f(instance.x.w, instance.y.w, instance.z.w);
    let scale = max(vec3f(length(linear[0]), length(linear[1]), length(linear[2])), vec3f(1e-9));
    var colour = instance.colour;
    var emissive = instance.emissive;
    if (instance.switches & OWN_MATERIAL) != 0u {
        let finish = replaced(part.finish.xyy, part.finish.zww, vec3f(colour.w, emissive.ww));
        colour = vec4f(replaced(part.colour.rgb, part.first_colour.rgb, colour.rgb) * corner.colour, finish.x);
        emissive = vec4f(emissive.rgb, finish.y);
    }
    let clip = clip_of(offset);
    let normal = linear * (corner.normal / scale / scale);
    let tangent = vec4f(linear * corner.tangent.xyz, corner.tangent.w * sign(determinant(linear)));
    // A block's grid starts at its corner.
    let in_model_m = (corner.position + select(0.0, 0.5, (instance.switches & METRIC_GRID) != 0u)) * scale;
    return Fragment(clip, offset, normal, corner.uv, colour, emissive, in_model_m, instance.switches, corner.more_uvs, tangent);
}

// A chequerboard of half-metre squares that blurs to grey in the distance.
fn chequer(at_m: vec3f) -> f32 {
    let waves = sin((at_m + 0.13) * 2.0 * PI);
    let sides = clamp(waves / max(fwidth(at_m) * 2.0 * PI, vec3f(1e-6)), vec3f(-1.0), vec3f(1.0));
    return 0.5 + 0.5 * sides.x * sides.y * sides.z;
}

// How much of a pixel is on a line, with one every `step_m`. A face has none along the axis that it faces.
fn grid_lines(at_m: vec3f, step_m: f32, width_m: f32) -> f32 {
    let pixel_m = max(fwidth(at_m), vec3f(1e-7));
    let gap_m = abs(fract(at_m / step_m + 0.5) - 0.5) * step_m;
    let facing = abs(normalize(cross(dpdx(at_m), dpdy(at_m))));
    let cover = saturate((0.5 * width_m - gap_m) / pixel_m + 0.5) * min(width_m / pixel_m, vec3f(1.0)) * step(facing, vec3f(0.98));
    return max(cover.x, max(cover.y, cover.z));
}

#ifdef SHADOW
@fragment
fn fragment(in: Fragment) {
#ifdef CUT_OUT
    if !casts_shadow(in.uv) && (in.switches & OWN_MATERIAL) != 0u {
        discard;
    }
#endif
}
#else
@fragment
fn fragment(in: Fragment) -> SceneOutput {
    let texel = part_texel(in.uv, in.more_uvs, in.normal, in.tangent);
    let squares = chequer(in.in_model_m);
    let lines = max(0.6 * grid_lines(in.in_model_m, 1.0, 0.03), 0.22 * grid_lines(in.in_model_m, 0.25, 0.012));
    let eye = toward_eye(in.offset);
    let is_own = (in.switches & OWN_MATERIAL) != 0u;
    let coverage = select(1.0, part_coverage(texel.colour.a), is_own);
    let leafiness = part.first_colour.w * f32(is_own);
    // Both sides are drawn, and the one that faces the eye is lit. Leaves keep their normals.
    let facet = cross(dpdx(in.offset), dpdy(in.offset));
    let normal = texel.normal * select(-1.0, 1.0, dot(facet, in.normal) * dot(facet, eye) >= 0.0 || leafiness > 0.0);
    let sun = sun_past_terrain(sea_entry(in.offset));
    var surface = Surface(in.offset, normal, in.colour.rgb, in.colour.w, in.emissive.w, (in.switches & RECEIVES_SHADOWS) != 0u, 1.0, sun, sky_past_casters(in.offset, normal, 1.0), mix(1.0, 0.12, leafiness), leafiness);
    var glow = in.emissive.rgb;
    if is_own {
        surface.colour *= texel.colour.rgb;
        surface.metallic *= texel.metallic;
        surface.roughness *= texel.roughness;
        surface.sky = (1.0 + 0.5 * leafiness) * texel.occlusion;
        glow += part.emissive.rgb * texel.glow;
    }
    if (in.switches & NO_TEXTURE_SET) != 0u {
        // The factors were meant to multiply textures; alone they would make white metal.
        surface.colour *= mix(0.45, 0.6, squares);
        surface.metallic = 0.0;
    }
    if (in.switches & METRIC_GRID) != 0u {
        surface.colour *= 1.0 - lines;
    }
    if (in.switches & STAND_IN) != 0u {
        surface.colour = vec3f(0.9, 0.02, 0.8) * squares + 0.02;
        surface.metallic = 0.0;
        glow = surface.colour * 0.25;
    }
    var marks = vec4f(0.0);
    if (in.switches & SELECTED) != 0u {
        marks = with_ink(marks, vec3f(1.0, 0.62, 0.15), 0.1 + 0.4 * pow(1.0 - saturate(dot(normal, eye)), 3.0));
    }
    let output = surface_output(as_seen(shade(surface) + glow, in.offset, sun, 1.0), marks);
#ifdef CUT_OUT
    return covering(output, coverage, in.clip.xy);
#else
    return output;
#endif
}
#endif
