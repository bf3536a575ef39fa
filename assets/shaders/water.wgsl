// The water of rivers, and in Flat View all water. It is blended over its bed.
// With MARKS_ONLY it gives the editing aids on its surface instead, which are added to the marks.

#import landwright::aids::aid_marks
#import landwright::air::hazed
#import landwright::frame::{frame, toward_eye}
#import landwright::ground::{Chunk, GroundFragment, in_world}
#import landwright::river::{WaterFragment, river_surface, water_vertex}
#import landwright::sea::{DEEP_WATER, SHALLOW_WATER, daylight}
#import landwright::targets::{SceneOutput, storable}
#import landwright::terrain_shadow::sun_past_terrain

@vertex
fn vertex(@location(0) body: vec3f, @location(1) course: vec4f, @location(2) bytes: vec4u, chunk: Chunk) -> WaterFragment {
    return water_vertex(body, course, bytes, chunk);
}

@fragment
fn fragment(in: WaterFragment) -> SceneOutput {
    let offset = in_world(in.local);
    let surface = river_surface(in);
    var sun = 1.0;
#ifdef DETAIL
    sun = sun_past_terrain(offset);
#endif
    let light = daylight(sun);
    let body = mix(DEEP_WATER, SHALLOW_WATER * vec3f(2.2, 0.52, 0.42), exp(-0.3 * surface.depth)) * light;
    var colour = mix(body * surface.tone, surface.sky, surface.mirror);
    let mirrored = reflect(-toward_eye(offset), surface.normal);
    colour += frame.sunlight.rgb * sun * 0.25 * pow(saturate(dot(mirrored, frame.toward_sun.xyz)), 160.0);
    colour = mix(colour, light * 0.85, surface.foam);

    let cover = surface.cover;
#ifdef MARKS_ONLY
    var on_water: GroundFragment;
    on_water.local = in.local;
    on_water.place = in.place;
    on_water.node = in.node;
    return SceneOutput(vec4f(0.0), aid_marks(0.0, on_water, in_world(vec3f(0.0, 1.0, 0.0))) * cover);
#else
    return SceneOutput(vec4f(storable(hazed(colour, offset)), 1.0) * cover, vec4f(0.0, 0.0, 0.0, cover));
#endif
}
