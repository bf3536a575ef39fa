// The meshes of the scattered models near the eye.

#import landwright::air::hazed
#import landwright::frame::{clip_of, frame}
#import landwright::light::{Surface, shade}
#import landwright::model_part::{ModelVertex, casts_shadow, part, part_coverage, part_texel}
#import landwright::planted::{Planted, origin_of, tint_of, turning, usual_sky}
#import landwright::shadows::sky_past_casters
#import landwright::targets::{SceneOutput, covering, surface_output}
#import landwright::terrain_shadow::sun_past_terrain
#import landwright::wind::sway

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) coverage: f32,
#ifndef SHADOW
    @location(2) offset: vec3f,
    // w: what other plants and props leave it of the sky.
    @location(3) normal: vec4f,
    // w: its share of the sun.
    @location(4) colour: vec4f,
    @location(5) more_uvs: vec4f,
    @location(6) tangent: vec4f,
#endif
}

@vertex
fn vertex(corner: ModelVertex, instance: Planted) -> Fragment {
    let turn = turning(instance);
    let origin = origin_of(instance);
    let swayed = sway(part.shape, corner.position.y, origin, instance.rotation.y + instance.place.w);
    let flutter = sin(frame.wind.x * vec3f(5.3, 4.1, 6.1) + corner.position.zxy * 9.0) * part.first_colour.w * 0.25 * length(swayed);
    let offset = origin + (turn * corner.position + swayed + flutter) * instance.place.w;
#ifdef SHADOW
    return Fragment(clip_of(offset), corner.uv, instance.look.x);
#else
    let colour = vec4f(part.colour.rgb * corner.colour * tint_of(instance), sun_past_terrain(offset + vec3f(0.0, 0.3, 0.0)));
    let normal = turn * corner.normal;
    let tangent = vec4f(turn * corner.tangent.xyz, corner.tangent.w);
    return Fragment(clip_of(offset), corner.uv, instance.look.x, offset, vec4f(normal, sky_past_casters(offset, normal, usual_sky(part.shape, corner.position.y))), colour, corner.more_uvs, tangent);
#endif
}

#ifdef SHADOW
@fragment
fn fragment(in: Fragment) {
    if !casts_shadow(in.uv) || in.coverage <= fract(dot(in.clip.xy, vec2f(0.7549, 0.5698))) {
        discard;
    }
}
#else
@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> SceneOutput {
    let texel = part_texel(in.uv, in.more_uvs, in.normal.xyz, in.tangent);
    let facet = normalize(cross(dpdy(in.offset), dpdx(in.offset)));
    var coverage = part_coverage(texel.colour.a) * in.coverage;
#ifdef LEAVES
    // They make way for the eye.
    coverage *= select(smoothstep(0.5, 1.2, length(in.offset)), 1.0, frame.view.w > 0.0);
#endif
    if coverage == 0.0 {
        discard;
    }
    let leafiness = part.first_colour.w;
    // The normals of leaves often show only the shape of the whole crown. Each card's own tilt tells it from the next.
    let normal = normalize(texel.normal * select(-1.0, 1.0, is_front || leafiness > 0.0) + facet * 0.55 * leafiness);
    let finish = part.finish.xy * vec2f(texel.metallic, texel.roughness);
    let gloss = mix(0.12, 1.0, max(finish.x, 1.0 - smoothstep(0.3, 0.7, finish.y)));
    let surface = Surface(in.offset, normal, in.colour.rgb * texel.colour.rgb, finish.x, finish.y, true, (1.0 + 0.15 * leafiness) * texel.occlusion, in.colour.w, in.normal.w, gloss, leafiness);
    return covering(surface_output(hazed(shade(surface) + part.emissive.rgb * texel.glow, in.offset), vec4f(0.0)), coverage, in.clip.xy);
}
#endif
