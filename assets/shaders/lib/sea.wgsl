// The sea. It has no mesh: whatever lies under its plane, the backdrop too, is seen through it.

#define_import_path landwright::sea

#import landwright::air::{clear_sky, hazed}
#import landwright::frame::{PI, REPEATS, WAVES, frame, grain, toward_eye, turned}
#import landwright::light::fifth_power

// For a metre of water.
const ABSORBED = vec3f(0.3, 0.062, 0.05);
const SHALLOW_WATER = vec3f(0.012, 0.2, 0.21);
const DEEP_WATER = vec3f(0.003, 0.03, 0.062);

fn in_sea_frame(direction: vec3f) -> vec3f {
    return (frame.sea_from_world * vec4f(direction, 0.0)).xyz;
}

// Negative above the water.
fn sea_depth(offset: vec3f) -> f32 {
    // Ground at exactly the water level stays dry, and does not flicker.
    return -in_sea_frame(offset).y - frame.sea.y - 2e-6 * length(offset);
}

fn is_diving() -> bool {
    return frame.sea.y < 0.0 && frame.view.w == 0.0;
}

// Where the line of sight to a point enters the water, or else the point itself.
fn sea_entry(offset: vec3f) -> vec3f {
#ifdef SEA
    let depth = max(sea_depth(offset), 0.0);
    let in_perspective = offset * frame.sea.y / max(frame.sea.y + depth, 1e-6);
    let from_above = offset + vec3f(0.0, depth / max(frame.sea_from_world[1].y, 0.01), 0.0);
    return select(select(in_perspective, from_above, frame.view.w > 0.0), offset, depth == 0.0 || is_diving());
#else
    return offset;
#endif
}

// What lights the water's body and its foam.
fn daylight(sun: f32) -> vec3f {
    let lit = frame.upper.rgb + frame.sunlight.rgb * sun * (0.08 + 0.24 * saturate(frame.toward_sun.y));
    return select(lit, vec3f(0.6), frame.counts.z == 0u);
}

struct SeaSurface {
    // In the sea's frame.
    normal: vec3f,
    // Its share of the light, and the sky that it mirrors.
    mirror: f32,
    sky: vec3f,
    facing: f32,
    // 1 where the waves are too small to see.
    blurred: f32,
    ripple: f32,
    foam: f32,
    // How much of the bed it hides at the shore.
    cover: f32,
}

// The surface at `entry`, over a bed `depth` below it, of which `bed_share` shows.
fn sea_surface(entry: vec3f, depth: f32, bed_share: f32) -> SeaSurface {
    let eye = in_sea_frame(toward_eye(entry));
    let at = in_sea_frame(entry).xz + frame.sea.xz;
    let pixel_m = select(length(entry), frame.view.w, frame.view.w > 0.0) * 1.155 / frame.view.y;
    let footprint = pixel_m * inverseSqrt(max(eye.y, 1e-4));
    let ripples = grain(WAVES, (at - frame.wind.x * vec2f(0.32, 0.24)) * 293.0 * REPEATS, footprint * 293.0 * REPEATS) * saturate(1.2 - footprint * 1.5);
    let swell = grain(WAVES, turned(at - frame.wind.x * vec2f(1.1, -0.3)) * 7.0 * REPEATS, footprint * 35.0 * REPEATS);
    let wind = grain(WAVES, at * 5.0 * REPEATS, footprint * 5.0 * REPEATS);

    let shallow = depth / frame.sea.w;
    // A lake is calmer than the sea.
    let open = mix(1.0, smoothstep(-1.0, 3.0, shallow), bed_share) * (1.0 + 0.25 * wind.w) * (0.2 + 0.8 * frame.sunlight.w);
    let slope = (ripples.yz * 0.06 + swell.yz * 0.032 + wind.yz * 0.012) * open;
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));

    // Waves too small to see still tilt toward the eye, so far water mirrors higher sky, and less of it.
    let blurred = footprint / (footprint + 0.6);
    let facing = max(dot(normal, eye), 0.0) + (0.04 + 0.13 * blurred * open) * (1.0 - eye.y);
    let mirrored = reflect(-eye, normal);
    let skyward = (vec4f(normalize(vec3f(mirrored.x, abs(mirrored.y) + 0.04 + 0.16 * blurred * open, mirrored.z)), 0.0) * frame.sea_from_world).xyz;

    // A wash along the shore, and a broken line of surf further out, unless the shore is so steep that it would be a hair.
    let shore = shallow / frame.sunlight.w + 0.07 * swell.w;
    let surf = max(1.0 - shore / 0.3, 0.55 - 3.0 * fwidth(shore) - 2.5 * abs(shore - 0.62) + 0.12 * swell.x);
    let foam = saturate(surf * 0.9 + (ripples.x * 0.2 + swell.x * 0.12 - 0.1) * saturate(surf * 3.0)) * bed_share * (0.2 + 0.6 * frame.sunlight.w);
    let cover = max(smoothstep(0.0, 0.05 + pixel_m * 0.05, depth), (1.0 - bed_share) * f32(depth > 0.0));
    return SeaSurface(normal, 0.02 + 0.98 * fifth_power(saturate(1.0 - facing)), clear_sky(skyward), facing, blurred, ripples.x, foam, cover);
}

// The light from that surface.
fn water(bed: vec3f, entry: vec3f, depth: f32, sun: f32, bed_share: f32) -> vec3f {
    let eye = in_sea_frame(toward_eye(entry));
    let surface = sea_surface(entry, depth, bed_share);
    let shallow = depth / frame.sea.w;
    // Refraction keeps the path steep, however low the eye is.
    let through = exp(-ABSORBED * shallow * (2.5 - 0.5 * eye.y));
    let light = daylight(sun);
    let body = mix(DEEP_WATER, SHALLOW_WATER, through.b * bed_share) * light;
    let under = mix(body, bed * (1.0 + 0.14 * surface.ripple * saturate(shallow) * sun), through * through.b * bed_share);
    var colour = mix(under, surface.sky, surface.mirror);

    let halfway = normalize(eye + in_sea_frame(frame.toward_sun.xyz));
    let spread = 0.0012 + 0.014 * surface.blurred * surface.blurred;
    let off = (1.0 - dot(surface.normal, halfway)) * 2.0 / spread;
    let glint = 1.0 / (1.0 + off * (1.0 + off * (0.5 + 0.17 * off))) / (4.0 * PI * spread * max(surface.facing, 0.15));
    colour += frame.sunlight.rgb * sun * glint * 0.3 * (0.02 + 0.98 * fifth_power(saturate(1.0 - dot(eye, halfway))));
    return mix(bed, mix(colour, light * 0.85, surface.foam), surface.cover);
}

// From below there is only murk, out to the point or to the surface.
fn murky(light: vec3f, offset: vec3f) -> vec3f {
    let wet_share = -frame.sea.y / max(in_sea_frame(offset).y, -frame.sea.y);
    let murk = mix(DEEP_WATER, SHALLOW_WATER, 0.4) * daylight(1.0);
    return mix(murk, light, exp(-ABSORBED * 0.5 * length(offset) * wet_share / frame.sea.w));
}

// The light that leaves a point, as it arrives through water and air.
fn as_seen(light: vec3f, offset: vec3f, sun: f32, bed_share: f32) -> vec3f {
#ifdef SEA
    if is_diving() {
        return murky(light, offset);
    }
    let entry = sea_entry(offset);
    let depth = sea_depth(offset);
    var seen = light;
    if depth > 0.0 {
        seen = water(light, entry, depth, sun, bed_share);
    }
    return hazed(seen, entry);
#else
    return hazed(light, offset);
#endif
}
