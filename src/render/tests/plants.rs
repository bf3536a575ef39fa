//! Forests, ground cover, wind and haze.

use super::look::ground;
use super::*;

fn at_eye_height(change: impl FnOnce(&mut Settings)) -> Shot {
    view(dvec3(0.0, 1.7, 60.0), dvec3(0.0, 1.0, 50.0), |settings| {
        settings.mode = Workspace::Level;
        settings.own.quality = Some(Quality::Low);
        change(settings);
    })
}

#[test]
fn a_wood_ten_times_as_dense_is_all_drawn_within_the_budget() {
    let counts = |density: f64| {
        let mut studio = ground(|_| 0.0, |_| 0);
        run(&mut studio.editor, json!({"op": "scatter", "models": ["oak"], "density": density, "spacing": 0}));
        studio.picture(&Shot { size: uvec2(160, 640), ..at_eye_height(|_| {}) });
        studio.renderer.counts
    };
    let [open, dense] = [6.0, 60.0].map(counts);
    assert!(dense.scattered > 9 * open.scattered, "{} and {}", open.scattered, dense.scattered);
    assert!(dense.scatter_triangles < 2 * Quality::Low.budget().plant_triangles, "{}", dense.scatter_triangles);
}

#[test]
fn ground_cover_follows_the_paint_and_the_class_and_stores_nothing() {
    let mut studio = ground(|_| 0.0, |_| 0);
    let covered = |studio: &mut Studio| {
        let [with, without] = [true, false].map(|on| studio.picture(&at_eye_height(|it| it.own.ground_cover = on)));
        differing(&with, &without).len()
    };
    assert!(covered(&mut studio) > 5000);
    run(&mut studio.editor, json!({"op": "stroke", "tool": "paint", "class": 4, "points": [[0, 60]], "radius": 40}));
    assert_eq!(covered(&mut studio), 0);
    run(&mut studio.editor, json!({"op": "set_class", "class": 4, "grass": 1}));
    assert!(covered(&mut studio) > 2000);
    assert_eq!(run(&mut studio.editor, json!({"op": "scattered"}))["instances"], 0);
}

#[test]
fn a_trees_shadow_has_gaps_and_the_tree_moves_only_while_time_runs() {
    let mut studio = ground(|_| 0.0, |_| 9);
    studio.put_sun(dvec3(-1.0, 1.0, 0.0));
    let mut shot = super::look::plan(|it| it.own.quality = Some(Quality::High));
    let bare = studio.picture(&shot);
    run(
        &mut studio.editor,
        json!({"op": "scatter", "models": ["birch"], "points": [[-20, 0]], "radius": 2, "density": 30, "spacing": 9, "size": [3, 3]}),
    );
    let still = studio.picture(&shot);
    let shaded = Vec::from_iter(differing(&bare, &still).into_iter().filter(|index| index % 320 > 125));
    let gaps = shaded.windows(2).filter(|pair| (2..100).contains(&(pair[1] - pair[0]))).count();
    assert!(shaded.len() > 500 && gaps > 10, "{} pixels with {gaps} gaps", shaded.len());

    shot.time_s = Some(1.0);
    assert!(differing(&still, &studio.picture(&shot)).len() > 100);
    shot.time_s = None;
    assert!(still == studio.picture(&shot));
}

#[test]
fn the_levels_haze_shows_and_the_views_setting_multiplies_it() {
    let mut studio = ground(|_| 0.0, |_| 9);
    let mut shot = in_level(dvec3(0.0, 150.0, 200.0), DVec3::ZERO);
    let clear = studio.picture(&shot);
    run(&mut studio.editor, json!({"op": "set_haze", "haze": 8}));
    assert!(differing(&clear, &studio.picture(&shot)).len() > 1000);
    shot.settings.own.haze = 0.125;
    assert!(clear == studio.picture(&shot));
}

#[test]
fn a_dab_under_a_forest_meshes_only_its_own_chunk_again() {
    let mut studio = Studio::new(with_terrain(512.0, 64.0));
    run(&mut studio.editor, json!({"op": "scatter", "models": ["pine"], "density": 1}));
    let lod_view = at_eye_height(|_| {}).view().lod_view();
    let mut meshed = |editor: &Editor| studio.mesher.build_now(editor.level(), lod_view).pop_first().unwrap().1.meshes;
    assert!(meshed(&studio.editor).len() > 9);
    run(&mut studio.editor, json!({"op": "stroke", "tool": "sculpt", "points": [[32, 32]], "radius": 4}));
    assert_eq!(meshed(&studio.editor).len(), 1);
    run(&mut studio.editor, json!({"op": "scatter", "erase": true, "points": [[32, 32]], "radius": 20}));
    assert_eq!(meshed(&studio.editor).len(), 0);
}

#[test]
fn plants_that_are_renewed_alone_look_as_in_a_first_picture() {
    let plant = json!({"op": "scatter", "models": ["pine"], "density": 0.3});
    let erase = json!({"op": "scatter", "erase": true, "points": [[0, 0]], "radius": 110});
    let shot = view(dvec3(0.0, 90.0, 150.0), DVec3::ZERO, |settings| settings.mode = Workspace::Level);
    let [mut watched, mut fresh] = [(); 2].map(|()| Studio::new(with_terrain(512.0, 64.0)));
    run(&mut watched.editor, plant.clone());
    let before = watched.picture(&shot);
    run(&mut watched.editor, erase.clone());
    run(&mut fresh.editor, plant);
    run(&mut fresh.editor, erase);
    let after = watched.picture(&shot);
    assert!(differing(&before, &after).len() > 500);
    assert_eq!(differing(&fresh.picture(&shot), &after).len(), 0);
}

#[test]
fn still_water_mirrors_the_hill_behind_it() {
    let shot = view(dvec3(0.0, 2.0, 50.0), dvec3(0.0, 2.0, 0.0), |settings| settings.mode = Workspace::Level);
    let blue_under = |hill_m: f64| {
        let shore = |at: DVec2| if at.y < -30.0 { hill_m } else { 0.5 };
        let mut studio =
            ground(|at| if at.abs().cmplt(glam::dvec2(60.0, 30.0)).all() { -5.0 } else { shore(at) }, |_| 1);
        studio.flood(0.0);
        let picture = studio.picture(&shot);
        (111..115).flat_map(|row| &picture[row * 320..][140..180]).map(|pixel| f64::from(pixel[2])).sum::<f64>() / 160.0
    };
    let [sky, hill] = [0.5, 20.0].map(blue_under);
    assert!(hill < sky - 30.0, "{hill} and {sky}");
}

#[test]
fn a_sun_under_the_horizon_lights_no_slope() {
    let mut studio = ground(|at| at.x.clamp(-30.0, 30.0), |_| 9);
    let shot = in_level(dvec3(-60.0, 20.0, 0.0), DVec3::ZERO);
    let [before, behind] = [-1.0, 1.0].map(|x| {
        studio.put_sun(dvec3(x, -0.25, 0.0));
        studio.picture(&shot)[100 * 320 + 160]
    });
    assert!(differing(&[before], &[behind]).is_empty(), "{before:?} and {behind:?}");
}
