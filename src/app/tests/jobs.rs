//! Three whole jobs, with the mouse and the keyboard.

use std::path::Path;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, ivec2};
use serde_json::json;

use super::*;
use crate::editor::tests::run;
use crate::storage::tests::open_file;
use crate::storage::tests::transfer::png;

impl Window {
    pub(super) fn on_ground(&self, x: f64, z: f64) -> Pos2 {
        self.showing(DVec3::new(x, self.height(x, z), z))
    }

    fn height(&self, x: f64, z: f64) -> f64 {
        self.terrain().height_at(dvec2(x, z)).unwrap()
    }

    pub(super) fn draw(&mut self, feature: &str, points: &[[f64; 2]]) {
        self.command(feature);
        points.iter().for_each(|&[x, z]| self.click_at(self.on_ground(x, z)));
        self.key(Modifiers::NONE, Key::Enter);
    }

    pub(super) fn work(&mut self, name: &str) {
        self.command(name);
        self.preview();
        self.click("Apply");
        self.until(|app| !app.context.is_previewing());
    }

    fn export(&mut self, choices: &[[&str; 2]], name: &str) {
        self.key(Modifiers::COMMAND, Key::E);
        choices.as_flattened().iter().for_each(|label| self.click(label));
        self.click("Choose file…");
        self.enter(name);
        self.until_shown("Export more");
        self.click("Close");
    }
}

#[test]
fn a_valley_is_traced_raised_levelled_built_on_walked_and_saved() {
    let mut window = Window::new();
    std::fs::write(
        window.home.path().join("plan.png"),
        png(ivec2(2, 2), png::ColorType::Grayscale, png::BitDepth::Eight, &[0, 255, 255, 0]),
    )
    .unwrap();
    window.key(Modifiers::NONE, Key::T);
    window.command("reference image");
    window.enter("plan.png");
    assert!(window.context().ground().unwrap().1.reference.is_some());

    (0..10).for_each(|_| window.key(Modifiers::NONE, Key::CloseBracket));
    for z in [-22.0, 22.0, -22.0, 22.0] {
        window.drag(PointerButton::Primary, Modifiers::NONE, window.on_ground(-28.0, z), window.on_ground(28.0, z));
    }
    assert!(window.height(0.0, 22.0) > 2.0 && window.height(0.0, 0.0) == 0.0);
    window.draw("pad", &[[-24.0, -26.0], [-12.0, -26.0], [-12.0, -16.0], [-24.0, -16.0]]);
    window.draw("pad", &[[10.0, -5.0], [22.0, -5.0], [22.0, 5.0], [10.0, 5.0]]);
    assert!(window.features().len() == 2 && window.height(-22.0, -24.0) == window.height(-14.0, -18.0));
    (0..10).for_each(|_| window.key(Modifiers::NONE, Key::OpenBracket));
    window.key(Modifiers::NONE, Key::Num6);
    window.drag(PointerButton::Primary, Modifiers::NONE, window.on_ground(-18.0, 0.0), window.on_ground(-18.0, -18.0));
    assert!((window.height(-18.0, -9.0) - window.height(-18.0, -18.0) / 2.0).abs() < 0.1);

    for (what, x, z) in [("house", 16.0, 0.0), ("player start", -18.0, 2.0)] {
        window.command(what);
        window.click_at(window.on_ground(x, z));
    }
    let start = window.context().editor.level().find("Player Start").unwrap();
    assert_eq!(start.transform.pose.rotation, glam::DQuat::IDENTITY);
    window.key(Modifiers::NONE, Key::F5);
    window.frame_s = 0.1;
    window.frame([key_event(Key::W, true, Modifiers::NONE)]);
    window.until(|app| app.viewport.player().unwrap().feet.z < -18.0);
    assert!(window.app().viewport.player().unwrap().feet.y > 1.0);
    window.frame([key_event(Key::W, false, Modifiers::NONE)]);
    window.key(Modifiers::NONE, Key::Escape);

    [(Modifiers::COMMAND, Key::Num1), (Modifiers::NONE, Key::Num1)]
        .into_iter()
        .for_each(|(held, key)| window.key(held, key));
    let before = window.context().editor.level().find("House").unwrap().transform.pose.position.y;
    (0..10).for_each(|_| window.key(Modifiers::NONE, Key::CloseBracket));
    window.click_at(window.on_ground(16.0, 0.0));
    window.save_as("valley");
    let saved = open_file(&window.home.path().join("valley.jarviglevel")).unwrap();
    assert_eq!(saved.identity(), window.context().editor.level().identity());
    let house = saved.find("House").unwrap().transform.pose.position;
    assert!(house.y > before + 0.01, "the house is at {house}, and the ground at {}", window.height(16.0, 0.0));
}

#[test]
fn a_survey_is_imported_cropped_eroded_painted_given_a_road_and_exported() {
    let Some(corpus) = std::env::var_os("LANDWRIGHT_CORPUS") else {
        return std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped the survey job: LANDWRIGHT_CORPUS is not set\n",
        )
        .unwrap();
    };
    let mut window = Window::new();
    window.drop_file(&Path::new(&corpus).join("heightmaps/zion_u16_deflate_deg.tif"));
    window.until_shown("heights 1");
    window.click("Import");
    window.command("crop");
    for (edge, metres) in [("West X", "-5000"), ("East X", "5000"), ("North Z", "-5000"), ("South Z", "5000")] {
        window.click(edge);
        window.key(Modifiers::COMMAND, Key::A);
        window.frame([Event::Text(metres.into())]);
    }
    ["Trim to Whole Chunks", "Apply"].into_iter().for_each(|label| window.click(label));
    let (level, layout) = (window.context().editor.level(), window.terrain().layout);
    assert_eq!([layout.samples(), level.find("Terrain").unwrap().true_samples(&layout)], [ivec2(129, 129); 2]);
    ["erosion", "auto-paint"].into_iter().for_each(|name| window.work(name));
    window.key(Modifiers::NONE, Key::T);
    window.draw("road", &[[-3000.0, 1000.0], [-500.0, 0.0], [2000.0, -1500.0]]);
    assert_eq!(Vec::from_iter(window.features().iter().map(|it| it.kind.name())), ["Erosion", "Paint Rules", "Road"]);

    window.export(&[["For", "Unreal"]], "zion");
    window.export(&[["For", "Unreal"], ["Content", "A mask for each class"]], "zion");
    window.export(&[["Format", "GLB mesh"]], "zion");
    let size = |name: &str| image::image_dimensions(window.home.path().join(name)).unwrap();
    assert!(size("zion.png") == (134, 134) && size("zion_5_road.png") == size("zion.png"));
    assert!(gltf::Gltf::open(window.home.path().join("zion.glb")).unwrap().meshes().len() > 0);
}

#[test]
fn a_dressed_level_is_revised_on_a_branch_compared_with_main_and_merged() {
    let mut window = Window::new();
    let (home, places) = (window.home.path().to_owned(), window.app().files.places.clone());
    let git = |arguments: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(arguments.split(' '));
        assert!(git.current_dir(&home).env("HOME", &home).output().unwrap().status.success(), "git {arguments}");
    };
    for edit in [
        json!({"op": "add_feature", "id": "lane", "kind": "road", "points": [[-28, 2, 20], [0, 2, 20], [28, 2, 20]], "width": 4, "blend": 8}),
        json!({"op": "scatter", "models": ["pine"], "density": 4, "spacing": 2}),
        json!({"op": "spawn", "name": "House", "model": "house", "at": [0, -4], "placement": "surface"}),
    ] {
        run(&mut window.app().context.editor, edit);
    }
    window.save_as("town");
    ["init -b main", "add town.jarviglevel", "commit -m town", "switch -c hills"].into_iter().for_each(git);
    let mut other = places.open(&home.join("town.jarviglevel")).unwrap().editor;
    run(&mut other, json!({"op": "stroke", "tool": "sculpt", "points": [[20, -22]], "radius": 8, "strength": 6}));
    places.save_level(other.level(), &other.assets, &home.join("town.jarviglevel")).unwrap();
    ["commit -am hills", "switch -c lane main"].into_iter().for_each(git);

    [Key::T, Key::V].into_iter().for_each(|key| window.key(Modifiers::NONE, key));
    let near_new_way = |window: &Window| {
        let planted = window.terrain().planted(window.terrain().layout.cells);
        planted[0].1.iter().filter(|tree| tree.at.xz().distance(DVec2::new(0.0, 2.0)) < 5.0).count()
    };
    let trees = near_new_way(&window);
    window.click_at(window.showing(window.features()[0].points[1]));
    window.drag(
        PointerButton::Primary,
        Modifiers::NONE,
        window.showing(window.features()[0].points[1]),
        window.on_ground(0.0, 2.0),
    );
    assert!(
        near_new_way(&window) < trees
            && window.context().editor.level().find("House").unwrap().transform.pose.position.y > 0.1
    );

    window.command("compare");
    window.until_shown("hills");
    ["main", "Compare"].into_iter().for_each(|label| window.click(label));
    window.until_shown("feature \"lane\" changed");
    assert_eq!(window.app().teamwork.tints().len(), 1);
    window.command("merge with");
    window.until_shown("hills");
    ["hills", "Merge"].into_iter().for_each(|label| window.click(label));
    window.until(|app| app.context.editor.undo_label() == Some("Merge"));
    assert!(window.height(20.0, -22.0) == 6.0 && window.features()[0].points[1].z < 3.0);
    window.key(Modifiers::COMMAND, Key::S);
    window.until(|app| !app.context.editor.is_unsaved());

    // A comparison with the saved level follows each save.
    window.key(Modifiers::COMMAND, Key::Z);
    window.command("compare");
    window.click("Compare");
    window.until_shown("m³ cut");
    window.until_shown("Compared with the saved level");
    window.key(Modifiers::COMMAND, Key::S);
    window.until_shown("no difference");
}
