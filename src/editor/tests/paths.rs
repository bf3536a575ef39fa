//! Roads, rivers, lakes and rows, one layout at a time.

use glam::{Vec3Swizzles, dvec2};

use super::live_stack::{after, terrain};
use super::*;
use crate::grid::Grid;
use crate::level::versioning::merge::{Choice, merge};
use crate::terrain::stack::features::Feature;

/// A terrain of 1 m samples with this ground.
pub(super) fn land(size_m: f64, height: impl Fn(DVec2) -> f64 + Sync) -> Editor {
    let mut level = with_terrain(size_m, 64.0).level().clone();
    let id = level.find_terrain(None).unwrap().0;
    let ground = level.terrain_mut(id).unwrap();
    let layout = ground.layout;
    ground.heights = Grid::from_fn(layout.samples(), |sample| height(layout.position(sample)) as f32).tiled();
    Editor::new(level)
}

pub(super) fn path(id: &str, kind: &str, points: Value, more: Value) -> Value {
    let mut line = json!({"op": "add_feature", "id": id, "kind": kind, "points": points});
    line.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    line
}

fn road(editor: &mut Editor, id: &str, points: Value) {
    run(editor, path(id, "road", points, json!({})));
}

fn height(editor: &Editor, x: f64, z: f64) -> f64 {
    terrain(editor.level()).height_at(dvec2(x, z)).unwrap()
}

fn water(editor: &Editor, x: f64, z: f64) -> Option<f64> {
    terrain(editor.level()).water_at(dvec2(x, z))
}

fn feature(editor: &Editor, id: &str) -> Feature {
    terrain(editor.level()).features().iter().find(|it| it.id == id).unwrap().clone()
}

fn listed(editor: &mut Editor, id: &str) -> Value {
    let all = run(editor, json!({"op": "features"}));
    all["features"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap().clone()
}

fn walk(editor: &mut Editor, from: [f64; 2], way: [f64; 2], seconds: f64) -> DVec3 {
    let answer = run(editor, json!({"op": "play", "from": from, "walk": way, "seconds": seconds}));
    serde_json::from_value(answer["position"].clone()).unwrap()
}

/// A pond 6 m deep in a valley that falls toward +Z, with its rim lowest on that side.
fn pond(at: DVec2) -> f64 {
    20.0 - 0.08 * at.y + 0.1 * at.x.abs() - 6.0 * (1.0 - (at.length() / 22.0).min(1.0).powi(2)).powi(2)
}

#[test]
fn a_side_road_warps_to_a_through_road_and_stays_joined_when_that_moves() {
    let mut editor = land(128.0, |at| 0.08 * at.x);
    road(&mut editor, "main", json!([[-60, 0], [0, 0], [60, 0]]));
    let alone = [-6.0, 0.0, 6.0].map(|x| height(&editor, x, 0.0));
    road(&mut editor, "side", json!([[0, 2, -50], [0, 2, 0]]));
    for (x, was) in [-6.0, 0.0, 6.0].into_iter().zip(alone) {
        assert!((height(&editor, x, 0.0) - was).abs() < 0.02, "{x}");
    }
    assert!((-50..0).all(|z| (height(&editor, 0.0, z.into()) - height(&editor, 0.0, f64::from(z) + 1.0)).abs() < 0.1));

    run(&mut editor, json!({"op": "set_feature", "id": "main", "points": [[-60, 0], [0, 20], [60, 0]]}));
    assert_eq!(feature(&editor, "side").points[1].xz(), dvec2(0.0, 20.0));
}

#[test]
fn the_upper_road_is_a_bridge_that_carries_the_player_over_the_lower() {
    for order in [[0, 1], [1, 0]] {
        let mut editor = land(128.0, |_| 0.0);
        let roads = [("low", json!([[0, 0, -60], [0, 0, 60]])), ("high", json!([[-60, 5, 0], [60, 5, 0]]))];
        order.into_iter().for_each(|index| road(&mut editor, roads[index].0, roads[index].1.clone()));
        assert!((-3..=3).all(|x| height(&editor, x.into(), 0.0) == 0.0));
        assert_eq!(listed(&mut editor, "high")["bridges"].as_array().unwrap().len(), 1);
        let over = walk(&mut editor, [-58.0, 0.0], [1.0, 0.0], 19.0);
        assert!(over.x > -4.0 && (over.y - 5.0).abs() < 0.1, "{over}");
        let under = walk(&mut editor, [0.0, -12.0], [0.0, 1.0], 6.0);
        assert!(under.z > 6.0 && under.y < 0.1, "{under}");
    }
}

#[test]
fn a_road_bridges_a_river_unless_it_is_made_an_embankment() {
    let mut editor = land(128.0, |_| 10.0);
    run(&mut editor, path("river", "river", json!([[0, 10, -60], [0, 9.8, 60]]), json!({})));
    let (bed, surface) = (height(&editor, 0.0, 0.0), water(&editor, 0.0, 0.0));
    road(&mut editor, "road", json!([[-50, 0], [50, 0]]));
    assert_eq!((height(&editor, 0.0, 0.0), water(&editor, 0.0, 0.0)), (bed, surface));
    let end = walk(&mut editor, [-12.0, 0.0], [1.0, 0.0], 2.8);
    assert!(end.x.abs() < 4.0 && end.y > surface.unwrap() + 0.9, "{end}");
    // Its rail keeps the player on it.
    let aside = run(&mut editor, json!({"op": "play", "from": end, "walk": [0, 1], "seconds": 3}));
    assert!(aside["position"][2].as_f64().unwrap() < 3.5, "{aside}");
    assert!(try_run(&mut editor, json!({"op": "bake_feature", "id": "road"})).is_err());

    run(&mut editor, json!({"op": "set_feature", "id": "road", "stations": [{"span": "embankment"}, {}]}));
    assert_eq!((height(&editor, 0.0, 0.0), water(&editor, 0.0, 0.0)), (10.0, None));
}

#[test]
fn a_ring_is_as_round_at_its_join_as_opposite_it() {
    let mut editor = land(128.0, |at| 0.05 * at.y);
    road(&mut editor, "ring", json!([[50, 0], [0, 50], [-50, 0], [0, -50], [50, 0]]));
    assert_eq!(listed(&mut editor, "ring")["closed"], true);
    for z in [-11.0, -4.0, 4.0, 11.0] {
        assert_eq!(terrain(editor.level()).class_at(dvec2(48.0, z)), Some(5));
        assert!((height(&editor, 48.0, z) - height(&editor, -48.0, z)).abs() < 1e-3);
    }
}

#[test]
fn a_point_has_its_own_width_and_banking() {
    let mut editor = land(128.0, |_| 0.0);
    let stations = json!({"stations": [{}, {"width": 16, "bank": 10}, {}]});
    run(&mut editor, path("road", "road", json!([[-50, 0], [0, 0], [50, 0]]), stations));
    let class = |x, z| terrain(editor.level()).class_at(dvec2(x, z));
    assert_eq!([class(0.0, 7.0), class(-48.0, 7.0)], [Some(5), Some(0)]);
    assert!((height(&editor, 0.0, 7.0) - 7.0 * 10_f64.to_radians().tan()).abs() < 0.01);

    run(&mut editor, json!({"op": "set_feature", "id": "road", "points": [[-50, 0], [-25, 5], [0, 0], [50, 0]]}));
    assert_eq!([1, 2].map(|point| feature(&editor, "road").station(point).width), [None, Some(16.0)]);
}

#[test]
fn a_clicked_point_follows_the_land_and_one_with_a_height_does_not() {
    let mut editor = with_terrain(128.0, 64.0);
    run(&mut editor, json!({"op": "add_feature", "id": "land", "kind": "landform", "size": 80, "height": 14}));
    road(&mut editor, "road", json!([[-40, 0], [40, 3, 0]]));
    let reseed = json!({"op": "set_feature", "id": "land", "seed": 3});
    let bare = after(editor.level(), &[json!({"op": "delete_feature", "id": "road"}), reseed.clone()]);
    let before = height(&editor, -40.0, 0.0);
    let deferred = editor.job(vec![edit(reseed.clone())]).unwrap().deferring().run(&Default::default()).unwrap();
    run(&mut editor, reseed);
    let wanted = terrain(&bare).height_at(dvec2(-40.0, 0.0)).unwrap();
    assert!((wanted - before).abs() > 0.2 && (height(&editor, -40.0, 0.0) - wanted).abs() < 2e-3);
    assert_eq!(height(&editor, 40.0, 0.0), 3.0);

    let mut later = deferred.after;
    ops::apply::derive(&mut later, &editor.assets).unwrap();
    assert!(bytes(&later) == bytes(editor.level()));
}

#[test]
fn the_grade_is_that_of_the_finished_ground() {
    let mut editor = land(128.0, |_| 0.0);
    road(&mut editor, "road", json!([[-50, 0], [50, 0]]));
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 12, "strength": 4}));
    let steepest = (-20..20).map(|x| (height(&editor, x.into(), 0.0) - height(&editor, f64::from(x) + 1.0, 0.0)).abs());
    let steepest = steepest.fold(0.0, f64::max);
    assert!(steepest > 0.2 && (listed(&mut editor, "road")["grade"].as_f64().unwrap() - steepest).abs() < 0.05);
}

#[test]
fn a_stream_joins_its_river_at_one_surface_in_either_order_from_above_or_below() {
    for (order, mouth) in [([0, 1], 20.0), ([1, 0], 20.0), ([0, 1], 17.0), ([1, 0], 17.0)] {
        let mut editor = land(128.0, |_| 20.0);
        let rivers = [
            path("main", "river", json!([[-60, 20, 0], [60, 20, 0]]), json!({"width": 14, "depth": 3})),
            path("stream", "river", json!([[0, 20, -60], [0, mouth, 0]]), json!({"width": 5, "depth": 1})),
        ];
        order.into_iter().for_each(|index| drop(run(&mut editor, rivers[index].clone())));
        assert!([-4.0, 0.0, 4.0].iter().all(|&x| height(&editor, x, 0.0) <= 17.0));
        assert_eq!([[-40.0, 0.0], [4.0, 0.0], [0.0, -8.0]].map(|[x, z]| water(&editor, x, z)), [Some(19.4); 3]);
    }
}

#[test]
fn a_river_whose_bank_is_sculpted_away_sinks_with_it_and_still_runs() {
    let mut editor = land(128.0, |_| 20.0);
    run(&mut editor, path("river", "river", json!([[-60, 20, 0], [60, 19.5, 0]]), json!({})));
    let dig =
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 16, "strength": 2, "invert": true});
    run(&mut editor, dig);
    let surfaces = Vec::from_iter((-50..50).map(|x| water(&editor, x.into(), 0.0).unwrap()));
    assert!(surfaces.is_sorted_by(|a, b| a >= b));
    assert!((-50..50).zip(surfaces).all(|(x, surface)| surface < height(&editor, x.into(), 4.0) + 0.05));
}

#[test]
fn a_traced_river_runs_down_a_hill_in_the_top_layer_and_a_road_there_bridges_it() {
    let mut editor = land(128.0, |at| -0.02 * at.x);
    run(&mut editor, json!({"op": "add_feature", "id": "layer", "kind": "paint"}));
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[-30, 0]], "radius": 60, "strength": 12}));
    run(&mut editor, json!({"op": "trace_river", "id": "river", "from": [-20, 0]}));
    road(&mut editor, "road", json!([[0, -30], [0, 30]]));
    let line = feature(&editor, "river").centreline.line.clone();
    let surfaces =
        Vec::from_iter(line.iter().map(|at| water(&editor, at.x.min(63.9), at.z).unwrap_or_else(|| panic!("{at}"))));
    assert!(line.iter().all(|at| at.z.abs() < 1.0), "it leaves the line of steepest descent: {line:?}");
    assert!(surfaces[0] > 8.0 && surfaces.is_sorted_by(|a, b| a + 1e-3 >= *b), "{surfaces:?}");
    let end = walk(&mut editor, [0.0, -15.0], [0.0, 1.0], 5.0);
    assert!((0.5..3.0).contains(&(end.y - water(&editor, end.x, end.z).unwrap())), "{end}");
}

#[test]
fn a_lake_fills_only_its_basin_and_follows_sculpting() {
    let mut editor = land(128.0, pond);
    run(&mut editor, json!({"op": "scatter", "models": ["pine"], "density": 4}));
    run(&mut editor, path("lake", "lake", json!([[3, 2]]), json!({"level": 30})));
    let lake = listed(&mut editor, "lake");
    let full = water(&editor, 0.0, 0.0).unwrap();
    assert!((18.0..18.6).contains(&full) && lake["spill"][2].as_f64().unwrap() > 15.0, "{lake}");
    assert!(editor.take_warnings().concat().contains("would spill"));
    // The valley below is lower than the lake, and dry.
    assert!(height(&editor, 0.0, 50.0) < full && (24..60).all(|z| water(&editor, 0.0, z.into()).is_none()));
    let ground = terrain(editor.level());
    assert!(
        ground
            .planted(ground.layout.cells)
            .iter()
            .flat_map(|it| &it.1)
            .all(|it| ground.water_at(it.ground.xz()).is_none())
    );

    let notch = json!({"op": "stroke", "tool": "flatten", "points": [[0, 8], [0, 55]], "radius": 5, "strength": 1});
    run(&mut editor, notch);
    assert!(water(&editor, 0.0, 0.0).is_none_or(|lower| lower < full - 0.3));
    run(&mut editor, json!({"op": "undo"}));
    assert_eq!(water(&editor, 0.0, 0.0), Some(full));
}

#[test]
fn traced_rivers_enter_and_leave_a_lake_and_the_water_only_falls() {
    let mut editor = land(128.0, pond);
    run(&mut editor, path("lake", "lake", json!([[0, 0]]), json!({"level": 18})));
    run(&mut editor, json!({"op": "trace_river", "id": "in", "from": [4, -58], "width": 4}));
    run(&mut editor, json!({"op": "trace_river", "id": "out", "from": [0, 0], "width": 4}));
    assert_eq!(water(&editor, 0.0, 0.0), Some(18.0));
    let lines = ["in", "out"].map(|id| feature(&editor, id).centreline.line.clone());
    assert!(lines[0][lines[0].len() - 1].xz().length() < 20.0 && lines[1][lines[1].len() - 1].z > 62.0);
    let surfaces = Vec::from_iter(lines.concat().iter().map(|at| water(&editor, at.x, at.z).unwrap()));
    assert!(surfaces.is_sorted_by(|a, b| a + 1e-3 >= *b), "{surfaces:?}");
}

#[test]
fn a_route_climbs_a_slope_that_is_too_steep_by_switchbacks() {
    let mut editor = land(256.0, |at| 0.3 * at.y + 1.5 * (at.x / 17.0).sin());
    run(&mut editor, json!({"op": "route", "id": "pass", "from": [0, -70], "to": [0, 70], "grade": 0.1}));
    let pass = listed(&mut editor, "pass");
    assert!(pass["grade"].as_f64().unwrap() <= 0.105 && pass["length"].as_f64().unwrap() > 420.0, "{pass}");
    let line = feature(&editor, "pass").centreline.line.clone();
    assert!(line.iter().all(|at| (at.y - 0.3 * at.z).abs() < 7.0));
    let refusal = try_run(&mut editor, json!({"op": "route", "id": "off", "from": [0, 0], "to": [900, 0]}));
    assert_eq!(refusal.unwrap_err().to_string(), "both ends must be on the terrain");
}

#[test]
fn a_fence_follows_a_slope_blocks_the_player_and_keeps_plants_off() {
    for model in ["fence", "wall"] {
        let mut editor = land(128.0, |at| 2.0 * (at.x / 5.0).sin());
        run(&mut editor, json!({"op": "scatter", "models": ["bush"], "density": 20}));
        run(&mut editor, path("row", "row", json!([[-30, 0], [30, 0], [30, 30]]), json!({"model": model})));
        for x in [-21.3, -2.0, 7.7, 29.0] {
            let end = walk(&mut editor, [x, -3.0], [0.0, 1.0], 3.0);
            assert!((-1.0..0.0).contains(&end.z), "{model}: {end}");
        }
        let ground = terrain(editor.level());
        let plants = ground.planted(ground.layout.cells);
        assert!(plants.iter().flat_map(|it| &it.1).all(|it| it.ground.x.abs() > 30.0 || it.ground.z.abs() > 1.0));

        let top_at_origin = |editor: &Editor| {
            let down = crate::space::Ray { from: dvec3(1.0, 50.0, 0.06), direction: DVec3::NEG_Y };
            50.0 - editor.scene().ray(down, scene::Filter::ALL).unwrap().distance - height(editor, 1.0, 0.06)
        };
        assert!((1.0..1.5).contains(&top_at_origin(&editor)));
        run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 15, "strength": 4}));
        assert!((1.0..1.5).contains(&top_at_origin(&editor)));
    }
}

#[test]
fn a_row_beside_a_road_follows_it_and_stays_when_it_is_deleted() {
    let mut editor = land(128.0, |_| 0.0);
    road(&mut editor, "road", json!([[-50, 0], [50, 0]]));
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "lamps", "kind": "row", "road": "road", "model": "lamp", "spacing": 20}),
    );
    let lamps = |editor: &Editor| {
        Vec::from_iter(editor.scene().instances().filter(|it| it.name() == "lamps").map(|it| it.pose.position.z))
    };
    assert_eq!(lamps(&editor), [4.0; 6]);
    run(&mut editor, json!({"op": "set_feature", "id": "road", "name": "lane", "points": [[-50, 9], [50, 9]]}));
    assert_eq!(lamps(&editor), [13.0; 6]);
    run(&mut editor, json!({"op": "delete_feature", "id": "lane"}));
    assert_eq!(lamps(&editor), [13.0; 6]);
}

#[test]
fn roads_from_two_branches_meet_in_the_merge_and_follow_its_new_seed() {
    let land = json!({"op": "add_feature", "id": "land", "kind": "landform", "size": 160, "height": 8});
    let first = path("first", "road", json!([[-60, 0], [-20, 0], [60, 0]]), json!({}));
    let base = after(with_terrain(128.0, 64.0).level(), &[land, first]);
    let ours = [
        json!({"op": "set_feature", "id": "land", "seed": 4}),
        path("a", "road", json!([[0, -60], [0, 60]]), json!({})),
    ];
    let theirs = [
        json!({"op": "set_feature", "id": "first", "points": [[-60, 0], [-20, 8], [60, 0]]}),
        path("b", "road", json!([[-50, 30], [50, 40]]), json!({})),
    ];
    let merged = merge(&base, &after(&base, &ours), &after(&base, &theirs), &|_| Choice::Ours).unwrap();
    assert!(merged.conflicts.is_empty(), "{:?}", merged.conflicts);
    let both = after(&base, &[ours, theirs].concat());
    let miss =
        |at: DVec2| (terrain(&merged.level).height_at(at).unwrap() - terrain(&both).height_at(at).unwrap()).abs();
    assert!((-60..60).all(|z| miss(dvec2(0.0, z.into())) < 0.02));
}

#[test]
fn a_level_of_an_older_release_keeps_its_ground_until_a_path_there_is_edited() {
    let open = |name: &str| Editor::new(crate::storage::tests::open_file(name.as_ref()).unwrap());
    let mut editor = open("tests/fixtures/crossing-v1.jarviglevel");
    assert!(!terrain(editor.level()).stack.as_ref().unwrap().rederived);
    let trench = height(&editor, 0.0, 0.0);
    road(&mut editor, "far", json!([[-30, 30], [-28, 22]]));
    assert_eq!(height(&editor, 0.0, 0.0), trench);
    run(&mut editor, json!({"op": "set_feature", "id": "second", "width": 5}));
    assert!((height(&editor, 0.0, 0.0) - trench - 1.0).abs() < 0.1);

    let editor = open("tests/fixtures/network-v1.jarviglevel");
    let ground = terrain(editor.level());
    assert!(!ground.stack.as_ref().unwrap().rederived && ground.features().iter().all(|it| !it.is_fit_stale));
    assert!(feature(&editor, "Road").has_bridge() && feature(&editor, "Lake").basin().unwrap().area_m2() > 0.0);
}

#[test]
fn a_bad_path_is_refused_by_its_field() {
    let mut editor = land(64.0, |_| 0.0);
    let two = json!([[0, 0], [9, 0]]);
    for (line, words) in [
        (path("a", "road", json!([[0, 0], [0, 0]]), json!({})), "points 1 and 2 stand at the same X and Z"),
        (path("a", "road", two.clone(), json!({"closed": true})), "a closed Road takes at least 3"),
        (path("a", "road", two.clone(), json!({"stations": [{}]})), "stations: must be one for each"),
        (path("a", "road", two.clone(), json!({"stations": [{}, {"bank": 80}]})), "bank: must be from -45 to 45"),
        (path("a", "row", two.clone(), json!({"model": "nothing"})), "model: "),
        (path("a", "row", two, json!({"road": "none"})), "there is no road"),
        (json!({"op": "trace_river", "id": "a", "from": [500, 0]}), "from: is not on the terrain"),
    ] {
        let refusal = try_run(&mut editor, line).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// A slope, with a pad far off so that sculpting goes to the top layer. It has erosion if it `is_live`.
fn sculpted_slope(is_live: bool, strength: f64) -> Editor {
    let mut editor = land(192.0, |at| 20.0 + 0.06 * at.x);
    run(&mut editor, path("far", "pad", json!([[80, 80], [90, 80], [90, 90]]), json!({})));
    if is_live {
        run(&mut editor, json!({"op": "add_feature", "id": "wear", "kind": "erosion", "index": 0}));
    }
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 40, "strength": strength}));
    editor
}

#[test]
fn a_road_that_cuts_through_sculpting_is_level_across_and_leaves_the_rest() {
    for is_live in [false, true] {
        let mut editor = sculpted_slope(is_live, 12.0);
        let top = height(&editor, 0.0, 0.0);
        run(&mut editor, path("side", "road", json!([[-60, 20], [0, 20], [60, 20]]), json!({"cut_through": true})));
        assert!((height(&editor, 0.0, 18.0) - height(&editor, 0.0, 22.0)).abs() < 0.01, "{is_live}");
        assert!((height(&editor, 0.0, 0.0) - top).abs() < 1e-4, "{is_live}");

        let mut editor = sculpted_slope(is_live, 12.0);
        run(&mut editor, json!({"op": "route", "id": "up", "from": [-80, -40], "to": [0, 0]}));
        let grade = listed(&mut editor, "up")["grade"].as_f64().unwrap();
        assert!(grade < 0.105 && (height(&editor, 0.0, 0.0) - top).abs() < 0.05, "{is_live}: {grade}");
    }
}

#[test]
fn merging_the_sculpting_under_erosion_leaves_the_ground_as_it_is() {
    let mut editor = sculpted_slope(true, -12.0);
    let before = height(&editor, 0.0, 0.0);
    run(&mut editor, json!({"op": "merge_sculpt"}));
    assert_eq!(height(&editor, 0.0, 0.0), before);
    assert!(terrain(editor.level()).sculpting().is_empty());
}

#[test]
fn a_river_stays_wet_across_the_side_of_a_hollow_that_is_dug_afterwards() {
    let mut editor = land(192.0, |at| 30.0 - 0.3 * at.x);
    run(&mut editor, path("river", "river", json!([[-80, 20], [80, 20]]), json!({})));
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 40, "strength": -16}));
    assert_eq!(Vec::from_iter((-70..70).filter(|&x| water(&editor, x.into(), 20.0).is_none())), [0; 0]);
}

#[test]
fn a_fence_beside_a_road_joins_the_rail_of_its_bridge() {
    let mut editor = land(128.0, |_| 20.0);
    run(&mut editor, path("river", "river", json!([[0, -60], [0, 60]]), json!({})));
    road(&mut editor, "road", json!([[-60, 0], [60, 0]]));
    run(&mut editor, json!({"op": "add_feature", "id": "fence", "kind": "row", "road": "road"}));
    for x in (-28..28).map(|half| f64::from(half) / 2.0) {
        let end = run(&mut editor, json!({"op": "play", "from": [x, 25.0, 1.0], "walk": [0, 1], "seconds": 3}));
        assert!(end["position"][2].as_f64().unwrap() < 4.0, "at {x}: {end}");
    }
}
