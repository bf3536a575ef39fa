//! Compares a few pictures with those in `tests/pictures`.
//!
//! After a change that is meant to show, run these tests with `LANDWRIGHT_REWRITE_PICTURES=1`, and look at the new files.

use std::path::Path;

use super::look::ground;
use super::*;
use crate::storage::picture;

const SIZE: UVec2 = uvec2(256, 160);
/// Drivers differ in how they filter and where they put samples, so pictures are compared by the means of small blocks.
const BLOCK: usize = 4;
/// The most that the blocks' channels may differ by on average, and that any one may, in steps of a byte.
const MEAN_TOLERANCE: f64 = 1.0;
const WORST_TOLERANCE: f64 = 12.0;

/// The mean and the largest difference between the blocks of two pictures.
fn difference(a: &[[u8; 4]], b: &[[u8; 4]]) -> (f64, f64) {
    let width = SIZE.x as usize;
    let mut sums = vec![[0.0; 3]; a.len() / (BLOCK * BLOCK)];
    for (index, (a, b)) in a.iter().zip(b).enumerate() {
        let block = index / width / BLOCK * (width / BLOCK) + index % width / BLOCK;
        for channel in 0..3 {
            sums[block][channel] += (f64::from(a[channel]) - f64::from(b[channel])) / (BLOCK * BLOCK) as f64;
        }
    }
    let gaps = || sums.as_flattened().iter().map(|gap| gap.abs());
    (gaps().sum::<f64>() / gaps().count() as f64, gaps().fold(0.0, f64::max))
}

fn is_close((mean, worst): (f64, f64)) -> bool {
    mean <= MEAN_TOLERANCE && worst <= WORST_TOLERANCE
}

/// Returns the reference's pixels.
fn assert_matches(name: &str, studio: &mut Studio, shot: &Shot) -> Vec<[u8; 4]> {
    let drawn = Texture { size: SIZE.into(), pixels: studio.picture(shot) };
    let path = Path::new("tests/pictures").join(name);
    if std::env::var_os("LANDWRIGHT_REWRITE_PICTURES").is_some() {
        picture::write_png(&path, &drawn).unwrap();
    }
    let (_, reference) = picture::read(&path).unwrap();
    assert_eq!(reference.size, drawn.size);
    let found = difference(&reference.pixels, &drawn.pixels);
    if !is_close(found) {
        let kept = std::env::temp_dir().join(format!("landwright-{name}"));
        picture::write_png(&kept, &drawn).unwrap();
        panic!("{} differs from {} by {found:?} (mean, worst)", kept.display(), path.display());
    }
    reference.pixels
}

/// A hill of grass and rock in the sea, with a beach and a river.
fn island() -> Studio {
    let height =
        |at: DVec2| 14.0 / (1.0 + (at - DVec2::new(10.0, -8.0)).length_squared() / 150.0) + 5.0 - at.length() / 8.0;
    let class = |at: DVec2| match height(at) {
        ..1.0 => 3,
        ..11.0 => 0,
        _ => 2,
    };
    let mut studio = ground(height, class);
    studio.flood(0.0);
    run(
        &mut studio.editor,
        json!({"op": "add_feature", "id": "r", "kind": "river", "width": 5, "depth": 1, "points": [[-4, 0], [-8, 16], [-4, 34]]}),
    );
    studio
}

#[test]
fn a_landscape_looks_like_its_reference_and_a_change_of_haze_does_not() {
    let mut studio = island();
    run(&mut studio.editor, json!({"op": "scatter", "models": ["pine"], "density": 0.3}));
    let mut shot = Shot { size: SIZE, ..in_level(dvec3(-30.0, 26.0, 70.0), dvec3(0.0, 4.0, 0.0)) };
    let reference = assert_matches("landscape.png", &mut studio, &shot);
    shot.settings.own.haze *= 3.0;
    assert!(!is_close(difference(&reference, &studio.picture(&shot))));
}

#[test]
fn the_editing_aids_look_like_their_reference_and_a_moved_cursor_does_not() {
    let mut studio = island();
    let terrain = studio.editor.level().find_terrain(None).unwrap().0;
    let cursor_at = |x| Some(Cursor { terrain, at: DVec2::new(x, 14.0), lowering: false });
    let land = view(dvec3(-14.0, 22.0, 36.0), dvec3(0.0, 4.0, 8.0), |settings| settings.own.contours = true);
    let mut shot = Shot { size: SIZE, cursor: cursor_at(-2.0), ..land };
    let reference = assert_matches("aids.png", &mut studio, &shot);
    shot.cursor = cursor_at(-1.0);
    assert!(!is_close(difference(&reference, &studio.picture(&shot))));
}

#[test]
fn props_and_markers_look_like_their_reference_and_a_lost_selection_does_not() {
    let mut studio = ground(|_| 0.0, |_| 3);
    run(&mut studio.editor, json!({"op": "spawn", "model": "house", "at": [-3, 0, -3]}));
    run(
        &mut studio.editor,
        json!({"op": "spawn", "name": "Ball", "mesh": "sphere", "at": [4, 1, 2], "scale": [2, 2, 2]}),
    );
    run(&mut studio.editor, json!({"op": "spawn", "kind": "spot_light", "at": [-2, 3, 3]}));
    let selection = [studio.editor.level().find("Ball").unwrap().id].into();
    let mut shot = Shot { size: SIZE, selection, ..in_level(dvec3(3.0, 5.0, 11.0), dvec3(0.0, 1.5, 0.0)) };
    let reference = assert_matches("props.png", &mut studio, &shot);
    shot.selection.clear();
    assert!(!is_close(difference(&reference, &studio.picture(&shot))));
}
