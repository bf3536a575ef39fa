// The ground's surface at one place: its classes' materials, varied over the land and blended by height.
#define_import_path landwright::finish
#import landwright::frame::{SOFT, grain, turned}
#import landwright::ground::ground
#import landwright::material::{Look, Place, copy_for, detail_of, looks, planes_for}
#import landwright::paint::Paint
#import landwright::road::Road

// A place on the ground, in the terrain's frame.
struct GroundPoint {
    // From the eye, and how that changes from one pixel to the next.
    local: vec3f,
    across_px: vec3f,
    down_px: vec3f,
    // In samples. Broad patterns use it, and so keep to the terrain's scale. They repeat in 8192.
    grid: vec3f,
    normal: vec3f,
    openness: f32,
    // A pixel's width in metres, and in the chunk's cells.
    footprint: f32,
    footprint_cells: f32,
    road: Road,
    // As in `Place`.
    hats: vec4f,
}

struct Finish {
    colour: vec3f,
    // Without the detail.
    plain: vec3f,
    normal: vec3f,
    roughness: f32,
    occlusion: f32,
}

// The weights, with their hard borders narrowed. A crisp class has a border of about a pixel.
fn narrowed(paint: Paint, crisp: f32, footprint_cells: f32) -> vec4f {
    let power = 1.0 + paint.hardness * mix(0.7, 14.0, crisp) / (1.0 + 4.0 * footprint_cells);
    let most = max(max(paint.weights.x, paint.weights.y), max(paint.weights.z, paint.weights.w));
    let raised = select(vec4f(0.0), pow(max(paint.weights / most, vec4f(1e-3)), vec4f(power)), paint.weights > vec4f(1e-3));
    return raised / dot(raised, vec4f(1.0));
}

// The paint's colours alone.
fn plain_finish_at(paint: Paint, point: GroundPoint) -> Finish {
    let colours = mat4x4f(looks[paint.classes.x].colour, looks[paint.classes.y].colour, looks[paint.classes.z].colour, looks[paint.classes.w].colour);
    let mean = colours * narrowed(paint, 1.0, point.footprint_cells);
    return Finish(mean.rgb, mean.rgb, point.normal, 0.9 * mean.w, 1.0);
}

// Noise over the land, at three scales and in deviations.
struct Land {
    fine: vec4f,
    tone: f32,
    // From lush to dry, for what grows.
    dryness: f32,
    warmth: f32,
    // Clumps of coarser growth, which give a hillside its scale from the air.
    scrub: f32,
    tilt: vec3f,
}

fn land_at(point: GroundPoint) -> Land {
    let in_samples = point.footprint / ground.placement.eye.w;
    // These are projected from above, so they give way on steep ground. Each bends the next, which hides its repeats.
    let level = smoothstep(0.35, 0.8, point.normal.y);
    let broad = grain(SOFT, turned(point.grid.xz) * (3.0 / 8192.0), max(in_samples, 1.2) / 574.0);
    let middle = grain(SOFT, (point.grid.xz + broad.wx * 4.0) * (122.0 / 8192.0), in_samples / 67.0) * level;
    let fine = grain(SOFT, turned(point.grid.zx + point.grid.y * 0.4 + broad.xw * 2.0 + middle.wx * 0.7) * (84.0 / 8192.0), in_samples / 19.4);
    let scrub = smoothstep(0.5, 1.3, middle.x * -0.55 + fine.x * -0.65 * level + broad.x * -0.3 + broad.y * 0.2);
    let warmth = broad.w * 0.3 + middle.w * 0.28 + fine.w * 0.25 * level;
    // Grass dries on slopes and is lush in hollows.
    let lie = 0.7 + (1.0 - point.normal.y) * 2.5 - min((1.0 - point.openness) * 9.0, 1.5);
    let tone = fine.x * level + middle.x * 0.75 + broad.x * 0.65;
    return Land(fine * mix(0.5, 1.0, level), tone, warmth + lie - 0.6 * scrub, warmth, scrub, -vec3f(middle.y, 0.0, middle.z));
}

// A class's colour, as it varies over the land.
fn colour_on(land: Land, look: Look) -> vec3f {
    let varied = land.tone * look.variation.x
        + look.variation.y * (land.dryness * vec3f(0.17, 0.06, 0.0) - 0.09 * land.scrub)
        + look.variation.z * land.warmth * vec3f(0.06, 0.0, -0.08);
    return look.colour.rgb * exp(varied);
}

// Two fields of gradient noise, in deviations. It repeats only after `mask` + 1 cells.
fn gradient_noise(at: vec2f, mask: u32) -> vec2f {
    let on = fract(at);
    let eased = on * on * (3.0 - 2.0 * on);
    let cell = bitcast<vec2u>(vec2i(floor(at)));
    let columns = (cell.x + vec4u(0u, 1u, 0u, 1u)) & vec4u(mask);
    let rows = (cell.y + vec4u(0u, 0u, 1u, 1u)) & vec4u(mask);
    var bits = columns * 0x9e3779b1u + rows * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4u(15u))) * 0xc2b2ae35u;
    bits = (bits ^ (bits >> vec4u(13u))) * 0x27d4eb2fu;
    let across = on.x - vec4f(0.0, 1.0, 0.0, 1.0);
    let down = on.y - vec4f(0.0, 0.0, 1.0, 1.0);
    let shares = vec4f(1.0 - eased.x, eased.x, 1.0 - eased.x, eased.x) * vec4f(vec2f(1.0 - eased.y), eased.yy);
    let first = (vec4f(bits >> vec4u(26u)) - 31.5) * across + (vec4f((bits >> vec4u(20u)) & vec4u(63u)) - 31.5) * down;
    let second = (vec4f((bits >> vec4u(14u)) & vec4u(63u)) - 31.5) * across + (vec4f((bits >> vec4u(8u)) & vec4u(63u)) - 31.5) * down;
    return vec2f(dot(first, shares), dot(second, shares)) / 6.0;
}

// Where one class of a mix shows before another. A texture's repeats would be seen in this as a grid.
fn patches_at(point: GroundPoint) -> vec2f {
    let at = point.grid.xz + point.grid.y * vec2f(0.6, -0.45);
    let seen = saturate(2.0 - point.footprint / ground.placement.eye.w * vec4f(0.25, 0.7, 1.5, 3.5));
#ifdef FINE
    return 0.35 * seen.x * gradient_noise(turned(at.yx) / 128.0, 63u)
        + 0.42 * seen.y * gradient_noise(at / 8.0, 1023u)
        + 0.5 * seen.z * gradient_noise(turned(at) / 16.0, 511u)
        + 0.5 * seen.w * gradient_noise(at, 8191u);
#else
    return 0.8 * seen.z * gradient_noise(turned(at) / 16.0, 511u);
#endif
}

// The columns are a road's right, up, and the way back along it.
fn road_axes(road: Road) -> mat3x3f {
    return mat3x3f(vec3f(-road.heading.y, 0.0, road.heading.x), vec3f(0.0, 1.0, 0.0), vec3f(-road.heading.x, 0.0, -road.heading.y));
}

// The place in a road's own frame. The top of its picture points along the road, and the middle of it lies on the middle.
fn on_road(point: GroundPoint, look: Look) -> Place {
    let axes = road_axes(point.road);
    let local = vec3f(point.road.at.x + 0.5 / length(look.placing.xy), 0.0, -point.road.at.y);
    return Place(local, point.across_px * axes, point.down_px * axes, vec3f(0.0, 1.0, 0.0), point.footprint, true, vec4f(0.0));
}

// Each class scores by its weight and its height, so that stones stand out of the sand. The heights are scaled so that
// a class shows on about as much of the ground as its weight says, and so far ground has the colour of near ground.
fn detailed_finish_at(paint: Paint, point: GroundPoint) -> Finish {
    let land = land_at(point);
    let place = Place(point.local, point.across_px, point.down_px, planes_for(point.normal), point.footprint, false, point.hats);

    var crisp = 0.0;
    var sharpness = 0.0;
    var per_metre = 0.0;
    var patches = vec2f(0.0);
    var classes = paint.classes;
    var weights = paint.weights;
    if weights.x < 0.999 {
        let all_crisp = vec4f(looks[classes.x].per_mean.w, looks[classes.y].per_mean.w, looks[classes.z].per_mean.w, looks[classes.w].per_mean.w);
        crisp = saturate(dot(weights, saturate(all_crisp)) * 6.0);
        weights = narrowed(paint, crisp, point.footprint_cells);
        sharpness = dot(weights, vec4f(looks[classes.x].placing.z, looks[classes.y].placing.z, looks[classes.z].placing.z, looks[classes.w].placing.z));
        patches = (patches_at(point) + 0.4 * land.fine.xw) * (1.0 - 0.8 * crisp);
        per_metre = dot(weights, vec4f(length(looks[classes.x].placing.xy), length(looks[classes.y].placing.xy), length(looks[classes.z].placing.xy), length(looks[classes.w].placing.xy)));
    }
    // What is too small to see cannot sharpen a border.
    let seen = 1.0 - min(copy_for(max(point.footprint * per_metre, 1e-6)), 1.0);
    let power = 1.0 + sharpness * (0.8 + sharpness * 14.0 * seen * seen / (1.0 + 14.0 * point.footprint));
    let fray = (1.0 - 0.75 * crisp * paint.hardness) * saturate(sharpness * 4.0);

    var sum = Finish(vec3f(0.0), vec3f(0.0), vec3f(0.0), 0.0, 0.0);
    var total = 0.0;
    loop {
        let weight = max(max(weights.x, weights.y), max(weights.z, weights.w));
        if weight < 0.004 {
            break;
        }
        let rank = select(select(select(3, 2, weights.z == weight), 1, weights.y == weight), 0, weights.x == weight);
        let is_own = vec4i(rank) == vec4i(0, 1, 2, 3);
        let index = dot(select(vec4u(0u), classes, is_own), vec4u(1u));
        weights = select(weights, vec4f(0.0), is_own);

        let look = looks[index];
        var own = place;
        if index == point.road.index {
            own = on_road(point, look);
        }
        var detail = detail_of(index, look, own);
        detail.tilt = select(detail.tilt, road_axes(point.road) * detail.tilt, own.is_anchored);
        // Each class leans on the land's noise in a direction of its own, so any two interlock.
        let turn = f32(index) * 2.4;
        let lean = dot(patches, vec2f(cos(turn), sin(turn))) * f32(look.variation.x > 0.0);
        let score = log2(weight - 0.0039) + clamp(dot(detail.height, vec2f(0.4, 1.05)) + 0.75 * lean, -5.0, 5.0) * fray;
        let share = exp2(max(power * score, -110.0));
        sum.colour += colour_on(land, look) * detail.shade * share;
        sum.plain += look.colour.rgb * weight;
        sum.normal += (detail.tilt + land.tilt * look.variation.w) * share;
        sum.roughness += detail.roughness * look.colour.w * share;
        sum.occlusion += detail.occlusion * share;
        total += share;
    }
    let tilt = sum.normal / total;
    let normal = normalize(point.normal * (1.0 - dot(tilt, point.normal)) + tilt);
    return Finish(min(sum.colour / total, vec3f(1.0)), sum.plain, normal, sum.roughness / total, sum.occlusion / total);
}
