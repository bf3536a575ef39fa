// The hats under a patch of Einstein detail. `meshing::detail` reads the same places for the relief.
//
// Coordinates are axial, in hexagons from the first of the patch's map.
#define_import_path landwright::hats

struct Patch {
    // For the planes that face X, Y and Z: the patch's origin, and the first row and the number of rows of its map.
    planes: array<vec4f, 3>,
    // Its first corner and its step, in the chunk's cells. w: the height of its origin.
    place: vec4f,
    // The largest displacement, the metres between hexagons, 1 for Dominant Axis, and 1 to show the hats.
    settings: vec4f,
}

// Six texels to a hexagon. From the lowest bit up, each has its hat's turn (8), its offset in a picture (16), the
// way to its anchor (6), and whether it is mirrored.
@group(3) @binding(3) var kites: texture_2d<u32>;
@group(3) @binding(4) var<uniform> relief_patch: Patch;

// These two are as in `meshing::detail::relief`.
const NODES: f32 = 5.0;
const NODE_OFFSET = vec2f(0.3, 0.15);

struct Hat {
    // Its turn as a complex number, and its offset in repeats.
    turn: vec2f,
    offset: vec2f,
    anchor: vec2f,
    // The same for all of its kites.
    bits: u32,
}

struct Nodes {
    places: mat3x2f,
    nearness: vec3f,
}

fn rotated(turn: vec2f, at: vec2f) -> vec2f {
    return vec2f(turn.x * at.x - turn.y * at.y, turn.y * at.x + turn.x * at.y);
}

fn has_hats(plane: u32) -> bool {
    return relief_patch.planes[plane].w > 0.0;
}

// `rest` is the plain ground's place from the patch's origin.
fn axial_of(plane: u32, rest: vec3f) -> vec2f {
    let at = select(select(vec2f(rest.x, -rest.y), vec2f(rest.z, -rest.y), plane == 0u), rest.xz, plane == 1u) / relief_patch.settings.y;
    return relief_patch.planes[plane].xy + vec2f(at.x - at.y * 0.57735027, at.y * 1.15470054);
}

fn metres_of(axial: vec2f) -> vec2f {
    return vec2f(axial.x + axial.y * 0.5, axial.y * 0.8660254) * relief_patch.settings.y;
}

// The nearness of a place to the corners of its triangle: the one at (0, 0) or (1, 1), then (1, 0), then (0, 1).
fn corner_nearness(on: vec2f) -> vec3f {
    return vec3f(abs(1.0 - on.x - on.y), select(on, 1.0 - on.yx, on.x + on.y >= 1.0));
}

fn hat_at(plane: u32, axial: vec2f) -> Hat {
    let on = fract(axial);
    let far = i32(on.x + on.y >= 1.0);
    let near = corner_nearness(on);
    let is_first = near.x >= max(near.y, near.z);
    // The hexagon's centre, and which of its kites this is.
    let kite = select(select(vec3i(0, 1, 4 + far), vec3i(1, 0, 2 - far), near.y >= near.z), vec3i(far, far, 3 * far), is_first);
    let hexagon = vec2i(floor(axial)) + kite.xy;
    let rows = vec2i(relief_patch.planes[plane].zw);
    let column = clamp(6 * (hexagon.x + (hexagon.y >> 1u)) + kite.z, 0, i32(textureDimensions(kites).x) - 1);
    let texel = textureLoad(kites, vec2i(column, rows.x + clamp(hexagon.y, 0, max(rows.y - 1, 0))), 0).x;
    let turn = normalize(vec2f(vec2u(texel, texel >> 4u) & vec2u(15u)) - 7.5);
    let offset = vec2f(vec2u(texel >> 8u, texel >> 16u) & vec2u(255u)) / 256.0;
    let anchor = vec2f(hexagon) + vec2f(vec2u(texel >> 24u, texel >> 27u) & vec2u(7u)) - 4.0;
    return Hat(select(vec2f(1.0, 0.0), turn, plane == 1u), offset, anchor, texel & 0x40ffffffu);
}

// The three nodes whose hats are blended at a place.
fn nodes_around(axial: vec2f) -> Nodes {
    let at = axial * NODES - NODE_OFFSET;
    let on = fract(at);
    let first = floor(at) + NODE_OFFSET;
    let places = mat3x2f(first + f32(on.x + on.y >= 1.0), first + vec2f(1.0, 0.0), first + vec2f(0.0, 1.0));
    return Nodes(places * (1.0 / NODES), corner_nearness(on));
}

// The higher of two pictures shows.
fn dominance(height: f32) -> f32 {
    let squared = (height + 0.46) * (height + 0.46);
    return (squared * squared) * (squared * squared);
}

// The debug colour: pale for each hat, dark blue for a mirrored one, and black along their borders.
fn hat_colour(plane: u32, rest: vec3f, across_px: vec3f, down_px: vec3f) -> vec3f {
    let bits = hat_at(plane, axial_of(plane, rest)).bits;
    let is_border = hat_at(plane, axial_of(plane, rest + 1.5 * across_px)).bits != bits || hat_at(plane, axial_of(plane, rest + 1.5 * down_px)).bits != bits;
    let own = 0.15 + 0.6 * vec3f((vec3u(bits) >> vec3u(0u, 8u, 16u)) & vec3u(255u)) / 255.0;
    return select(own, vec3f(0.01, 0.03, 0.25), (bits >> 30u) != 0u) * f32(!is_border);
}
