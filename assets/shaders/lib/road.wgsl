// A fragment's place on a road, which lays the road's material along it and gives its edge between the samples.

#define_import_path landwright::road

#import landwright::paint::Paint

// A texel for each sample of the chunk, or an empty one for all of them, as `meshing::road_edges` describes it.
@group(3) @binding(1) var road_texels: texture_2d<u32>;

const NO_ROAD = 256u;

struct Road {
    // The class that it paints, or NO_ROAD.
    index: u32,
    // Metres to the right of its middle, and along it.
    at: vec2f,
    // The way that it runs, in the terrain's X and Z.
    heading: vec2f,
    // The share of the fragment that is on it, and how far that is to be taken over the samples' paint.
    cover: f32,
    trust: f32,
}

// `place` is in the chunk's own cells, each `cell_m` wide. `footprint` is a pixel's width in metres.
fn road_at(place: vec2f, cell_m: f32, footprint: f32) -> Road {
    let none = Road(NO_ROAD, vec2f(0.0), vec2f(1.0, 0.0), 0.0, 0.0);
    let size = vec2i(textureDimensions(road_texels));
    if size.x == 1 {
        return none;
    }
    let cell = clamp(vec2i(floor(place)), vec2i(0), size - 2);
    let first = textureLoad(road_texels, cell, 0);
    if first.z == 0u {
        return none;
    }
    let east = textureLoad(road_texels, cell + vec2i(1, 0), 0);
    let south = textureLoad(road_texels, cell + vec2i(0, 1), 0);
    let last = textureLoad(road_texels, cell + 1, 0);
    let along = bitcast<vec4f>(vec4u(first.x, east.x, south.x, last.x));
    let across = bitcast<vec4f>(vec4u(first.y, east.y, south.y, last.y));
    let half_width = bitcast<vec4f>(vec4u(first.z, east.z, south.z, last.z));
    let words = vec4u(first.w, east.w, south.w, last.w);
    // At a junction the corners are on different roads.
    let apart = max(abs(along - along.x), abs(across - across.x));
    if any(half_width == vec4f(0.0)) || any(apart > vec4f(2.0 * cell_m)) || any((words & vec4u(255u)) != vec4u(first.w & 255u)) {
        return none;
    }

    let on = saturate(place - vec2f(cell));
    let shares = vec4f(1.0 - on.x, on.x, 1.0 - on.x, on.x) * vec4f(vec2f(1.0 - on.y), on.yy);
    let rightward = vec2f(dot(across, vec4f(-1.0, 1.0, -1.0, 1.0)), dot(across, vec4f(-1.0, -1.0, 1.0, 1.0)));
    let at = vec2f(dot(across, shares), dot(along, shares));
    let half_m = dot(half_width, shares);
    let soft_m = max(f32(first.w >> 16u) / 100.0, footprint * 0.5);
    let cover = saturate(0.5 - 0.5 * (abs(at.x) - half_m) / soft_m) * min(half_m / soft_m, 1.0);
    // The samples' own paint has the edge of a road that is several of them wide.
    let trust = dot(vec4f((words >> vec4u(8u)) & vec4u(255u)), shares) / 255.0 * saturate(3.0 - 2.0 * half_m / cell_m);
    return Road(first.w & 255u, at, normalize(vec2f(rightward.y, -rightward.x) + 1e-9), cover, trust);
}

// The paint with the road's exact edge. The road takes the place of the lightest class, unless it has one.
fn with_road(paint: Paint, road: Road) -> Paint {
    if road.trust <= 0.0 {
        return paint;
    }
    let is_road = (paint.classes == vec4u(road.index)) & (paint.weights > vec4f(0.0));
    let others = select(paint.weights, vec4f(0.0), is_road);
    let rest = dot(others, vec4f(1.0));
    let share = select(mix(1.0 - rest, road.cover, road.trust), 1.0, rest < 1e-3);
    let slot = select(vec4(false, false, false, true), is_road, any(is_road));
    let kept = select(others, vec4f(0.0), slot);
    let weights = select(kept * (1.0 - share) / max(dot(kept, vec4f(1.0)), 1e-6), vec4f(share), slot);
    return Paint(select(paint.classes, vec4u(road.index), slot), weights, paint.hardness * (1.0 - road.trust));
}
