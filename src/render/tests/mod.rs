mod detail;
mod interactive;
mod look;
mod materials;
mod models;
mod plants;
mod references;
mod surface;

use std::sync::LazyLock;

use glam::{DVec2, DVec3, UVec2, dvec3, uvec2};
use serde_json::json;

use super::*;
use crate::editor::Editor;
use crate::editor::settings::{Settings, Workspace};
use crate::editor::tests::{run, with_terrain};
use crate::level::Level;
use crate::meshing::worker::Mesher;
use crate::tools::camera::Camera;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// A view in the terms of the editor's settings.
#[derive(Clone)]
pub(crate) struct Shot {
    camera: Camera,
    size: UVec2,
    settings: Settings,
    cursor: Option<Cursor>,
    time_s: Option<f64>,
    selection: std::collections::BTreeSet<uuid::Uuid>,
}

impl Shot {
    fn view(&self) -> View {
        View {
            cursor: self.cursor,
            time_s: self.time_s,
            selection: self.selection.clone(),
            ..self.settings.view(self.camera, self.size)
        }
    }
}

pub(crate) struct Studio {
    pub editor: Editor,
    pub renderer: Renderer,
    mesher: Mesher,
}

impl Studio {
    pub(crate) fn new(editor: Editor) -> Self {
        Self { editor, renderer: Renderer::new(GPU.clone()), mesher: Mesher::default() }
    }

    /// Returns whether the renderer had enough to draw a picture with.
    fn draw(&mut self, shot: &Shot) -> bool {
        self.editor.switch_view(crate::editor::script::ViewSwitch::FlatView { on: shot.settings.is_flat() });
        let level = &*self.editor.drawn();
        let view = shot.view();
        self.renderer.install(self.mesher.build_now(level, view.lod_view()));
        self.renderer.draw(&Scene::new(level, &self.editor.assets), &view).is_some()
    }

    pub(crate) fn picture(&mut self, shot: &Shot) -> Vec<[u8; 4]> {
        assert!(self.draw(shot));
        self.renderer.read().unwrap().pixels
    }
}

pub(crate) fn view(eye: DVec3, target: DVec3, change: impl FnOnce(&mut Settings)) -> Shot {
    let mut settings = Settings::default();
    settings.own.quality = Some(Quality::Medium);
    settings.own.ground_cover = false;
    change(&mut settings);
    Shot {
        camera: Camera::looking(eye, target),
        size: uvec2(320, 200),
        settings,
        cursor: None,
        time_s: None,
        selection: Default::default(),
    }
}

/// The indices of the pixels that differ visibly.
pub(crate) fn differing(a: &[[u8; 4]], b: &[[u8; 4]]) -> Vec<usize> {
    (0..a.len()).filter(|&index| (0..3).any(|channel| a[index][channel].abs_diff(b[index][channel]) > 4)).collect()
}

fn hill() -> Studio {
    let mut editor = with_terrain(128.0, 32.0);
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 14, "strength": 9}));
    Studio::new(editor)
}

#[test]
fn each_land_switch_changes_land_and_none_leaks_into_level() {
    let switches: [fn(&mut Settings); 11] = [
        |settings| settings.grid = false,
        |settings| settings.world = false,
        |settings| settings.minor = 2.0,
        |settings| settings.vertices = true,
        |settings| settings.chunks = true,
        |settings| settings.lod = true,
        |settings| settings.show_terrain = false,
        |settings| settings.show_lighting = false,
        |settings| settings.own.slope_view = true,
        |settings| settings.own.weight_view = true,
        |settings| settings.own.wireframe = true,
    ];
    let mut studio = hill();
    let mut picture = |mode, switch: fn(&mut Settings)| {
        let mut view = view(dvec3(20.0, 12.0, 26.0), dvec3(8.0, 0.0, 8.0), switch);
        view.settings.mode = mode;
        studio.picture(&view)
    };
    let [land, level] = [Workspace::Land, Workspace::Level].map(|mode| picture(mode, |_| {}));
    for (index, switch) in switches.into_iter().enumerate() {
        assert!(differing(&land, &picture(Workspace::Land, switch)).len() > 30, "switch {index}");
        assert!(level == picture(Workspace::Level, switch), "switch {index}");
    }
}

#[test]
fn the_grid_stays_off_the_sky_and_fades_before_the_horizon() {
    let mut studio = Studio::new(with_terrain(512.0, 64.0));
    let eye = dvec3(0.3, 2.0, 250.0);
    let [with, without] =
        [true, false].map(|on| studio.picture(&view(eye, eye - DVec3::Z, |settings| settings.grid = on)));
    let rows: Vec<_> = differing(&with, &without).into_iter().map(|index| index / 320).collect();
    assert!(rows.len() > 500 && rows.iter().all(|&row| row > 104), "{:?}", rows.iter().min());
}

#[test]
fn the_cursor_has_its_rings_where_the_weights_are() {
    let mut studio = Studio::new(with_terrain(128.0, 64.0));
    let (terrain, ..) = studio.editor.level().find_terrain(None).unwrap();
    // From this height one metre is four pixels.
    let mut above =
        view(DVec3::Y * 25.0 * 3_f64.sqrt(), DVec3::ZERO, |settings| (settings.grid, settings.radius) = (false, 24.0));
    let bare = studio.picture(&above);
    above.cursor = Some(Cursor { terrain, at: DVec2::ZERO, lowering: false });
    let mut marked = |view: &Shot, metres: [usize; 5]| {
        let changed = differing(&bare, &studio.picture(view));
        metres.map(|x| changed.contains(&(100 * 320 + 160 + 4 * x)))
    };
    assert_eq!(marked(&above, [0, 6, 8, 16, 24]), [true, false, true, true, true]);
    above.settings.falloff = crate::tools::brush::Falloff::Linear;
    assert_eq!(marked(&above, [0, 6, 8, 18, 24]), [true, true, false, true, true]);
    above.settings.strength = 0.0;
    assert_eq!(marked(&above, [0, 6, 12, 18, 24]), [true, false, false, false, true]);
    above.settings.show_helpers = false;
    assert_eq!(marked(&above, [0, 6, 12, 18, 24]), [false; 5]);
}

#[test]
fn a_terrain_and_camera_moved_by_1e9_give_the_same_picture() {
    let mut studio = hill();
    let eye = dvec3(20.25, 12.0, 26.5);
    let shift = dvec3(1e9, 0.0, -1e9);
    let home = studio.picture(&view(eye, DVec3::ZERO, |settings| settings.vertices = true));
    run(
        &mut studio.editor,
        json!({"op": "set", "entity": "Terrain", "component": "Transform", "fields": {"translation": shift}}),
    );
    let away = studio.picture(&view(eye + shift, shift, |settings| settings.vertices = true));
    assert_eq!(differing(&home, &away), [0; 0]);
}

#[test]
fn edited_chunks_draw_as_a_full_rebuild_does_and_hidden_ones_not_at_all() {
    let mut studio = hill();
    let overview = view(dvec3(0.0, 150.0, 90.0), DVec3::ZERO, |_| {});
    let before = studio.picture(&overview);
    run(&mut studio.editor, json!({"op": "stroke", "tool": "sculpt", "points": [[-40, 32], [33, -1]], "strength": 2}));
    run(&mut studio.editor, json!({"op": "stroke", "tool": "paint", "points": [[30, 30]], "radius": 9, "class": 7}));
    let after = studio.picture(&overview);
    assert!(differing(&before, &after).len() > 300);
    assert!(after == Studio::new(Editor::new(studio.editor.level().clone())).picture(&overview));

    assert!(studio.renderer.counts.chunks < 16);
    studio.picture(&view(dvec3(0.0, 150.0, 90.0), DVec3::ZERO, |settings| settings.own.level_of_detail = false));
    assert_eq!(studio.renderer.counts.chunks, 16);
    studio.picture(&view(dvec3(48.0, 5.0, 48.0), dvec3(48.0, 0.0, 48.0), |_| {}));
    assert_eq!(studio.renderer.counts.chunks, 1);
}

fn in_level(eye: DVec3, target: DVec3) -> Shot {
    view(eye, target, |settings| settings.mode = Workspace::Level)
}

const CENTRE: usize = 100 * 320 + 160;

#[test]
fn each_workspace_draws_its_own_part_of_the_level() {
    let adding = |mut thing: serde_json::Value, change: fn(&mut Settings)| {
        let mut studio = Studio::new(with_terrain(32.0, 32.0));
        let view = view(dvec3(0.0, 2.0, 3.0), DVec3::Y * 0.5, change);
        let bare = studio.picture(&view);
        thing["op"] = json!("spawn");
        thing["stand"] = json!(true);
        run(&mut studio.editor, thing);
        bare != studio.picture(&view)
    };
    let things = [json!({"mesh": "cube"}), json!({"kind": "character"}), json!({"kind": "player_start"})];
    let shown = |change| things.clone().map(|thing| adding(thing, change));
    assert_eq!(shown(|_| {}), [false; 3]);
    assert_eq!(shown(|settings| settings.show_props = true), [true, false, false]);
    assert_eq!(shown(|settings| settings.show_characters = true), [false, true, false]);
    assert_eq!(shown(|settings| settings.show_gameplay = true), [false, false, true]);
    assert_eq!(shown(|settings| settings.show_full = true), [true; 3]);
    assert_eq!(shown(|settings| settings.mode = Workspace::Level), [true; 3]);
    assert_eq!(shown(|settings| settings.mode = Workspace::Character), [false, true, false]);
}

#[test]
fn a_prop_stops_the_grid_and_shades_the_ground_however_many_there_are() {
    let mut studio = Studio::new(with_terrain(64.0, 64.0));
    let under = in_level(dvec3(4.0, 1.0, 2.0), dvec3(4.0, 0.0, 1.4));
    let lit = studio.picture(&under)[CENTRE][1];
    run(&mut studio.editor, json!({"op": "spawn", "mesh": "cube", "at": [0, 3, 0], "scale": [2, 2, 2]}));
    assert!(studio.picture(&under)[CENTRE][1] < lit - 40);

    let above = |grid| Shot {
        settings: {
            let mut it = under.settings.clone();
            it.mode = Workspace::Land;
            it.show_props = true;
            it.grid = grid;
            it
        },
        ..in_level(DVec3::Y * 9.0, DVec3::ZERO)
    };
    let lines = differing(&studio.picture(&above(true)), &studio.picture(&above(false)));
    assert!(
        lines.len() > 500
            && lines.iter().all(|index| (index % 320).abs_diff(160) > 30 || (index / 320).abs_diff(100) > 30)
    );

    // However many are nearer to the eye, it still casts.
    for step in 0..30 {
        run(
            &mut studio.editor,
            json!({"op": "spawn", "mesh": "cube", "at": [4, 1, 2.5 + f64::from(step) / 20.0], "scale": [0.1, 0.1, 0.1]}),
        );
    }
    assert!(studio.picture(&under)[CENTRE][1] < lit - 40);
    studio.picture(&in_level(dvec3(0.0, 50.0, 50.0), DVec3::ZERO));
    assert_eq!(studio.renderer.counts.prop_draws, 1);
}

#[test]
fn a_models_texture_and_a_spot_lights_cone_reach_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut studio = Studio::new(with_terrain(32.0, 32.0));
    let above = in_level(dvec3(0.0, 8.0, 6.0), DVec3::ZERO);
    let bare = studio.picture(&above);
    run(&mut studio.editor, json!({"op": "spawn", "kind": "spot_light", "stand": true}));
    let lit = studio.picture(&above);
    assert!(lit[CENTRE][0] > bare[CENTRE][0] + 50 && lit[CENTRE + 90] == bare[CENTRE + 90]);

    run(&mut studio.editor, json!({"op": "spawn", "model": crate::storage::tests::models::write_sign(folder.path())}));
    let [red, green, ..] = studio.picture(&in_level(dvec3(0.0, 1.0, 4.0), DVec3::Y))[CENTRE];
    assert!(red > 2 * green, "{red} and {green}");
}
