// Far scattered models, each as one card with the views of `assets::impostor` that are nearest to the eye's.

#import landwright::air::hazed
#import landwright::frame::{clip_of, detail_distance, frame, toward_eye}
#import landwright::light::{Surface, shade}
#import landwright::planted::{Planted, origin_of, tint_of, turning, usual_sky}
#import landwright::shadows::sky_past_casters
#import landwright::targets::{SceneOutput, covering, cut_out, surface_output}
#import landwright::terrain_shadow::sun_past_terrain
#import landwright::wind::sway

const VIEWS_ACROSS: f32 = 6.0;
// As in `plant_detail`.
const FADE: f32 = 0.08;

struct Impostor {
    // w: the model's extent.
    centre: vec4f,
    // The radius and the half height of the cylinder around it, and 1 if it has leaves.
    size: vec4f,
    // As `sway` takes it.
    shape: vec4f,
}

@group(1) @binding(0) var<uniform> impostor: Impostor;
@group(1) @binding(1) var colours: texture_2d_array<f32>;
@group(1) @binding(2) var shapes: texture_2d_array<f32>;
@group(1) @binding(3) var views_sampler: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    // Its place in the nearest view, that view's layer, and how much of the card shows.
    @location(0) first: vec4f,
#ifdef SHADOW
    // The depth of the radius of the ball around it.
    @location(1) thickness: f32,
#else
    @location(1) offset: vec3f,
    // w: its share of the sun.
    @location(2) tint: vec4f,
    // The model's X and Y in the scene. w: the radius of the ball around it.
    @location(3) right: vec4f,
    // w: what other plants and props leave it of the sky.
    @location(4) up: vec4f,
#ifdef BLENDED
    // The same for the two other views, each with its weight last.
    @location(5) second: vec4f,
    @location(6) third: vec4f,
#endif
#endif
}

// The right and the up of a picture from this way, each as long as half of the picture.
fn axes_from(toward: vec3f) -> mat2x3f {
    let right = normalize(vec3f(toward.z + 1e-6, 0.0, -toward.x));
    let half_height = impostor.size.y * length(toward.xz) + impostor.size.x * abs(toward.y);
    return mat2x3f(right * impostor.size.x, cross(toward, right) * half_height);
}

// Where the line of sight through a point meets the picture of one view, and that view's layer.
fn in_view(view: vec2f, point: vec3f, sight: vec3f) -> vec3f {
    let at = view / (VIEWS_ACROSS - 1.0);
    let level = vec2f(at.x + at.y - 1.0, at.x - at.y);
    let toward = normalize(vec3f(level.x, 1.0 - abs(level.x) - abs(level.y), level.y));
    let axes = axes_from(toward);
    let place = (point - sight * dot(point, toward) / max(dot(sight, toward), 0.5)) * axes / vec2f(dot(axes[0], axes[0]), dot(axes[1], axes[1]));
    return vec3f(place * vec2f(0.5, -0.5) + 0.5, view.y * VIEWS_ACROSS + view.x);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Planted) -> Fragment {
    var out: Fragment;
    let turn = turning(instance);
    let size = instance.place.w;
    let origin = origin_of(instance);
    let centre = origin + turn * impostor.centre.xyz * size;
    let remoteness = detail_distance(centre) / max(frame.plants.x * impostor.centre.w * size, 1e-9);
    let coverage = saturate(max((remoteness - 1.0) / FADE + 1.0, 1.0 - instance.look.x));
    if coverage == 0.0 {
        return out;
    }
#ifdef SHADOW
    let toward = frame.plants.yzw;
#else
    let toward = toward_eye(centre);
#endif
    let sight = toward * turn;
    let point = axes_from(sight) * (vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0);
    let offset = centre + (turn * (point * vec3f(instance.look.z, 1.0, instance.look.z)) + sway(impostor.shape, impostor.centre.y + point.y, origin, instance.rotation.y + instance.place.w)) * size;

    let level = sight.xz / (abs(sight.x) + max(sight.y, 0.0) + abs(sight.z) + 1e-6);
    let at = saturate(vec2f(level.x + level.y, level.x - level.y) * 0.5 + 0.5) * (VIEWS_ACROSS - 1.0);
    let radius = length(impostor.size.xy) * size;
#ifdef SHADOW
    out.clip = clip_of(offset);
    out.thickness = clip_of(offset + toward * radius).z - out.clip.z;
#else
    // The card stands before its centre, where it does not sink into a slope.
    out.clip = clip_of(offset + toward_eye(offset) * impostor.size.x * size * 0.6);
    out.offset = offset;
    out.tint = vec4f(tint_of(instance), sun_past_terrain(vec3f(centre.x, max(offset.y, centre.y), centre.z)));
    out.right = vec4f(turn[0], radius);
    // Taken a little inside its corners, which are in the open air.
    out.up = vec4f(turn[1], sky_past_casters(mix(centre, offset, 0.55) + toward * impostor.size.x * size * 0.4, vec3f(0.0, 0.5, 0.0), usual_sky(impostor.shape, impostor.centre.y + point.y)));
#endif
#ifdef BLENDED
    let cell = min(floor(at), vec2f(VIEWS_ACROSS - 2.0));
    let on = at - cell;
    let nearness = vec3f(1.0 - max(on.x, on.y), min(on.x, on.y), abs(on.x - on.y));
    let weights = nearness * nearness / dot(nearness, nearness);
    out.first = vec4f(in_view(cell, point, sight), coverage);
    out.second = vec4f(in_view(cell + 1.0, point, sight), weights.y);
    out.third = vec4f(in_view(cell + select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), on.x > on.y), point, sight), weights.z);
#else
    out.first = vec4f(in_view(round(at), point, sight), coverage);
#endif
    return out;
}

fn colour_in(view: vec4f) -> vec4f {
    let colour = textureSample(colours, views_sampler, view.xy, i32(view.z + 0.5));
    return vec4f(colour.rgb, colour.a * f32(all(view.xy == saturate(view.xy))));
}

fn shape_in(view: vec4f) -> vec4f {
    return textureSample(shapes, views_sampler, view.xy, i32(view.z + 0.5));
}

#ifdef SHADOW
// A flat card would cut its own crown in a straight line. It casts from a little behind its leaves, so that they are lit.
@fragment
fn fragment(in: Fragment) -> @builtin(frag_depth) f32 {
    let depth = shape_in(in.first).w * 2.0 - 1.06;
    if colour_in(in.first).a < 0.5 || in.first.w <= fract(dot(in.clip.xy, vec2f(0.7549, 0.5698))) {
        discard;
    }
    return saturate(in.clip.z + depth * in.thickness);
}
#else
@fragment
fn fragment(in: Fragment) -> SceneOutput {
    var colour = colour_in(in.first);
    var shape = shape_in(in.first);
#ifdef BLENDED
    let weights = vec3f(1.0 - in.second.w - in.third.w, in.second.w, in.third.w);
    colour = mat3x4f(colour, colour_in(in.second), colour_in(in.third)) * weights;
    shape = mat3x4f(shape, shape_in(in.second), shape_in(in.third)) * weights;
#endif
    let coverage = cut_out(colour.a, 0.46) * in.first.w;
    if coverage == 0.0 {
        discard;
    }
    shape = shape * 2.0 - 1.0;
    let normal = normalize(mat3x3f(in.right.xyz, in.up.xyz, cross(in.right.xyz, in.up.xyz)) * shape.xyz);
    let offset = in.offset + toward_eye(in.offset) * shape.w * in.right.w;
    let leafiness = impostor.size.z;
    let surface = Surface(offset, normal, colour.rgb * in.tint.rgb, 0.0, 0.8, true, 1.0 + 0.15 * leafiness, in.tint.w, in.up.w, 0.12, leafiness);
    return covering(surface_output(hazed(shade(surface), offset), vec4f(0.0)), coverage, in.clip.xy);
}
#endif
