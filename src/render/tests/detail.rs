//! Einstein detail in the picture.

use glam::dvec3;
use serde_json::{Value, json};

use super::interactive::{make_interactive, settled_picture};
use super::{Shot, Studio, differing, view};
use crate::editor::settings::Workspace;
use crate::editor::tests::{run, with_terrain};

fn set(studio: &mut Studio, fields: Value) {
    run(&mut studio.editor, json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": fields}));
}

/// Level rock that ends 32 m from the middle.
fn rock() -> Studio {
    let mut editor = with_terrain(64.0, 32.0);
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "class": 2, "points": [[0, 0]], "radius": 100}));
    Studio::new(editor)
}

fn from_height(height_m: f64) -> Shot {
    view(dvec3(0.0, height_m, 0.0), dvec3(0.0, height_m - 0.3, -3.0), |settings| settings.mode = Workspace::Level)
}

#[test]
fn stones_stand_against_the_sky_and_are_gone_beyond_their_distance() {
    let mut studio = rock();
    let [low, high] = [0.2, 9.0].map(|height_m| studio.picture(&from_height(height_m)));
    assert_eq!(studio.renderer.counts.detail_bytes, 0);
    set(&mut studio, json!({"einstein": true, "einstein_displacement_m": 0.3}));
    // The horizon is at row 82.
    let above = differing(&low, &studio.picture(&from_height(0.2))).into_iter().filter(|pixel| pixel / 320 < 80);
    assert!(above.count() > 200);
    assert!(studio.picture(&from_height(9.0)) == high);
}

#[test]
fn a_still_camera_makes_no_patch_and_an_edit_renews_those_near_it() {
    let (mut studio, shot) = (rock(), from_height(1.0));
    set(&mut studio, json!({"einstein": true}));
    studio.picture(&shot);
    let all = studio.renderer.counts.patches_made;
    studio.picture(&shot);
    assert!(all > 50 && studio.renderer.counts.patches_made == 0);
    let dab = |at| json!({"op": "stroke", "tool": "paint", "class": 5, "points": [at], "radius": 1.5});
    run(&mut studio.editor, dab([28, 28]));
    studio.picture(&shot);
    assert_eq!(studio.renderer.counts.patches_made, 0);

    run(&mut studio.editor, dab([0, -3]));
    let edited = studio.picture(&shot);
    let mut afresh = Studio::new(studio.editor);
    make_interactive(&mut afresh);
    assert!(settled_picture(&mut afresh, &shot) == edited);
}

#[test]
fn nothing_pops_where_a_level_of_patches_ends() {
    let mut studio = rock();
    let largest_change = |studio: &mut Studio| {
        let pictures = Vec::from_iter((0..12).map(|step| studio.picture(&from_height(1.97 + f64::from(step) * 0.005))));
        pictures.array_windows().map(|[a, b]| differing(a, b).len()).max().unwrap()
    };
    let plain = largest_change(&mut studio);
    // A level of patches ends 2 m from the eye.
    set(&mut studio, json!({"einstein": true}));
    let detailed = largest_change(&mut studio);
    assert!(detailed <= 2 * plain + 300, "{detailed} and {plain}");
}

#[test]
fn the_debug_colours_show_hats_of_which_some_are_mirrored() {
    let mut studio = rock();
    set(&mut studio, json!({"einstein": true, "einstein_debug_colors": true}));
    let pixels = studio.picture(&view(dvec3(0.0, 4.0, 0.0), dvec3(0.0, 0.0, -0.1), |it| it.mode = Workspace::Level));
    let blue = pixels.iter().filter(|[red, green, blue, _]| blue / 3 * 2 > *red.max(green)).count();
    assert!((0.06..0.2).contains(&(blue as f64 / pixels.len() as f64)), "{blue}");
}
