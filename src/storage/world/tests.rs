use std::fs;

use serde_json::json;

use super::*;
use crate::editor::Editor;
use crate::editor::session::project::Places;
use crate::editor::tests::{run, try_run, with_terrain};

struct Home(tempfile::TempDir);

impl Home {
    /// A folder with `a.jarviglevel`, which has 2 x 2 areas, a hill where they meet, and a house in the last.
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        let mut editor = with_terrain(1024.0, 64.0);
        fs::create_dir(home.path("Saved")).unwrap();
        run(&mut editor, json!({"op": "split", "on": true}));
        run(&mut editor, dab(0.0, 0.0));
        run(&mut editor, json!({"op": "spawn", "name": "House", "mesh": "cube", "at": [300, 300]}));
        home.save(&editor, "a");
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn area(&self, level: &str, x: i32, z: i32) -> PathBuf {
        self.path(&format!("{level}.areas/{}.jarviglevel", crate::grid::AreaKey([x, z]).name()))
    }

    fn places(&self) -> Places {
        Places { current: self.path(""), user: None }
    }

    fn open(&self, level: &str) -> (Editor, Vec<String>) {
        self.places().open(&self.path(&format!("{level}.jarviglevel"))).map(|it| (it.editor, it.warnings)).unwrap()
    }

    fn save(&self, editor: &Editor, level: &str) -> Vec<String> {
        self.places().save_level(editor.level(), &editor.assets, &self.path(&format!("{level}.jarviglevel"))).unwrap()
    }

    fn stamps(&self) -> [Stamp; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| Stamp::of(&self.area("a", x, z)).unwrap())
    }
}

fn dab(x: f64, z: f64) -> serde_json::Value {
    json!({"op": "stroke", "tool": "sculpt", "points": [[x, z]], "radius": 30, "strength": 5})
}

fn height(editor: &mut Editor, x: f64, z: f64) -> Option<f64> {
    run(editor, json!({"op": "probe", "at": [x, z]}))["height"].as_f64()
}

#[test]
fn an_area_is_a_level_with_its_ground_in_place_and_the_main_file_has_the_entities() {
    let home = Home::new();
    for (x, z) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let mut lock = Editor::new(crate::storage::tests::open_file(&home.area("a", x, z)).unwrap());
        let inward = [x, z].map(|index| f64::from(index) * 2e-9 - 1e-9);
        let hit = run(&mut lock, json!({"op": "ray", "from": [inward[0], 9, inward[1]], "dir": [0, -1, 0]}));
        assert!((hit["hit"][1].as_f64().unwrap() - 5.0).abs() < 1e-6);
        assert!(lock.level().find("House").is_err());
    }
    assert!(fs::read_to_string(home.path("a.jarviglevel")).unwrap().contains("House"));
    assert!(home.open("a").0.level().find("House").is_ok());
}

#[test]
fn a_save_writes_only_what_changed_and_undo_still_reaches_what_it_replaced() {
    let home = Home::new();
    let (mut editor, _) = home.open("a");
    let written = |editor: &Editor| {
        let before = home.stamps();
        home.save(editor, "a");
        std::array::from_fn::<_, 4, _>(|index| u8::from(home.stamps()[index] != before[index]))
    };
    assert_eq!(written(&editor), [0; 4]);
    run(&mut editor, dab(-200.0, -200.0));
    assert_eq!(written(&editor), [1, 0, 0, 0]);
    run(&mut editor, json!({"op": "place", "entity": "House", "position": [300, 0, -300]}));
    assert_eq!(written(&editor), [0; 4]);
    // These areas have never been read when their files go.
    let (mut fresh, _) = home.open("a");
    run(&mut fresh, json!({"op": "delete", "entity": "Terrain"}));
    home.save(&fresh, "a");
    assert!(!home.path("a.areas").exists());
    run(&mut fresh, json!({"op": "undo"}));
    assert_eq!(height(&mut fresh, -200.0, -200.0), Some(5.0));
}

#[test]
fn save_as_copies_the_whole_and_needs_the_original_no_more() {
    let home = Home::new();
    let (mut editor, _) = home.open("a");
    run(&mut editor, json!({"op": "regroup", "entity": "House", "parent": "Terrain"}));
    home.save(&editor, "b");
    assert_eq!(fs::read(home.area("a", 0, 0)).unwrap(), fs::read(home.area("b", 0, 0)).unwrap());
    fs::remove_dir_all(home.path("a.areas")).unwrap();
    for mut editor in [editor, home.open("b").0] {
        assert!(height(&mut editor, -1.0, -1.0).unwrap() > 4.9 && height(&mut editor, 1.0, 1.0).unwrap() > 4.9);
        assert_eq!(editor.level().find("House").unwrap().parent, Some(editor.level().find("Terrain").unwrap().id));
    }
}

#[test]
fn an_areas_plants_are_read_only_when_they_are_needed_and_outlive_its_file() {
    let home = Home::new();
    let (mut editor, _) = home.open("a");
    run(&mut editor, json!({"op": "scatter", "models": ["pine", "rock"], "density": 0.5}));
    home.save(&editor, "a");
    let scatter = |editor: &Editor| editor.level().find_terrain(None).unwrap().2.scatter.clone();
    let planted = scatter(&editor);
    let corner = crate::grid::AreaKey([0, 0]);
    let record =
        |scatter: &crate::terrain::scatter::Scatter| bytemuck::cast_slice::<_, u8>(&scatter.record_of(corner)).to_vec();

    let (mut fresh, _) = home.open("a");
    let waits = crate::grid::paging::waits();
    assert!(scatter(&fresh).count() == planted.count() && planted.count() > 4000);
    assert!(scatter(&fresh).hash_in(corner) == planted.hash_in(corner) && record(&scatter(&fresh)) == record(&planted));
    assert_eq!(crate::grid::paging::waits(), waits);
    assert_eq!(scatter(&fresh).plots(corner.cells()).count(), 2 * 64);
    assert_eq!(crate::grid::paging::waits(), waits + 1);

    run(&mut fresh, json!({"op": "scatter", "erase": true, "models": ["pine"]}));
    home.save(&fresh, "a");
    assert!(scatter(&home.open("a").0) == scatter(&fresh) && scatter(&fresh).areas_with("pine").next().is_none());
    run(&mut fresh, json!({"op": "undo"}));
    assert!(scatter(&fresh) == planted);
    home.save(&fresh, "a");
    fs::remove_dir_all(home.path("Saved/Cache")).unwrap();
    assert_eq!(home.open("a").0.level().identity(), editor.level().identity());
}

#[test]
fn a_missing_or_damaged_area_is_named_and_is_neither_flat_nor_overwritten() {
    let home = Home::new();
    let [missing, damaged] = [home.area("a", 0, 0), home.area("a", 1, 1)];
    let [first, last] = [&missing, &damaged].map(|path| fs::read(path).unwrap());
    fs::remove_file(&missing).and_then(|()| fs::write(&damaged, &last[..9000])).unwrap();
    let (mut editor, warnings) = home.open("a");
    assert!(
        warnings[0].contains("x0000_z0000.jarviglevel: is missing") && warnings[1].contains("truncated"),
        "{warnings:?}"
    );
    assert_eq!([(-9.0, -9.0), (9.0, 9.0)].map(|(x, z)| height(&mut editor, x, z)), [None; 2]);
    assert!(try_run(&mut editor, dab(9.0, -9.0)).is_err());
    run(&mut editor, dab(99.0, -99.0));
    assert!(
        try_run(
            &mut editor,
            json!({"op": "add_feature", "id": "a", "kind": "road", "points": [[50, 1, -50], [50, 1, 50]]})
        )
        .is_err()
    );

    assert!(
        try_run(&mut editor, json!({"op": "resample", "spacing": 2})).unwrap_err().to_string().contains("is missing")
    );
    assert_eq!(home.save(&editor, "a").len(), 2);
    assert!(!missing.exists() && fs::read(&damaged).unwrap().len() == 9000);
    fs::write(&missing, first).and_then(|()| fs::write(&damaged, last)).unwrap();
    let (mut joined, warnings) = home.open("a");
    assert!(
        warnings.is_empty() && joined.level().find("House").is_ok() && height(&mut joined, 99.0, -99.0) == Some(5.0)
    );
}

#[test]
fn a_save_that_is_cut_off_leaves_the_old_world_or_the_new() {
    for (is_decided, moved) in [(false, 0), (true, 0), (true, 2)] {
        let home = Home::new();
        let mut editor = home.open("a").0;
        let staging = home.path("a.areas/.saving");
        run(&mut editor, dab(0.0, 0.0));
        home.save(&editor, "new");
        fs::rename(home.path("new.areas"), &staging)
            .and_then(|()| fs::rename(home.path("new.jarviglevel"), staging.join("main")))
            .unwrap();
        if is_decided {
            fs::write(staging.join("commit.json"), r#"{"version": 1, "removed": []}"#).unwrap();
        }
        for name in transaction::area_files(&staging).into_iter().take(moved) {
            fs::rename(staging.join(&name), home.path("a.areas").join(name)).unwrap();
        }
        let mut opened = home.open("a").0;
        for (x, z) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
            assert_eq!(height(&mut opened, x, z).unwrap().round(), if is_decided { 10.0 } else { 5.0 });
        }
    }
}

#[test]
fn unwritten_ground_has_no_files_and_joining_gives_one_file_again() {
    let home = Home::new();
    let mut vast = Editor::new(crate::level::Level::new("Vast").unwrap());
    run(&mut vast, json!({"op": "add_terrain", "size": [65536, 65536], "height": 7}));
    run(&mut vast, dab(-100.0, 30_000.0));
    home.save(&vast, "vast");
    assert_eq!(transaction::area_files(&home.path("vast.areas")).iter().filter(|it| is_area_name(it)).count(), 1);
    assert_eq!([30_000.0, 0.0].map(|z| height(&mut home.open("vast").0, -100.0, z)), [Some(12.0), Some(7.0)]);

    let (mut editor, _) = home.open("a");
    run(&mut editor, json!({"op": "split", "on": false}));
    home.save(&editor, "a");
    assert!(!home.path("a.areas").exists() && height(&mut home.open("a").0, 0.0, 0.0) == Some(5.0));
}

#[test]
fn an_area_that_another_program_replaced_stops_the_save_wherever_the_edits_are() {
    let home = Home::new();
    let mut editor = home.open("a").0;
    let mut other = home.open("a").0;
    run(&mut other, dab(200.0, 200.0));
    home.save(&other, "b");
    fs::copy(home.area("b", 1, 1), home.area("a", 1, 1)).unwrap();
    run(&mut editor, dab(-200.0, -200.0));
    let save = |name: &str| home.places().save_level(editor.level(), &editor.assets, &home.path(name));
    assert!(save("a.jarviglevel").unwrap_err().is_outdated());
    // Its companion still has the area as it was opened.
    save("c.jarviglevel").unwrap();
    assert_eq!([-200.0, 200.0].map(|at| height(&mut home.open("c").0, at, at)), [Some(5.0), Some(0.0)]);
}

#[test]
fn of_two_threads_that_save_one_world_only_the_first_does() {
    let home = Home::new();
    let editors = [-200.0, 200.0].map(|at| {
        let mut editor = home.open("a").0;
        run(&mut editor, dab(at, at));
        (editor.level().clone(), editor.assets)
    });
    let saved = std::thread::scope(|scope| {
        let home = &home;
        let save = |(level, assets): (Level, Arc<_>)| {
            scope.spawn(move || home.places().save_level(&level, &assets, &home.path("a.jarviglevel")).is_ok())
        };
        editors.map(save).map(|thread| thread.join().unwrap())
    });
    assert_ne!(saved[0], saved[1]);
    assert_eq!([-200.0, 200.0].map(|at| height(&mut home.open("a").0, at, at) == Some(5.0)), saved);
}

#[cfg(windows)]
#[test]
fn a_save_waits_for_a_program_that_holds_the_file() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    let home = Home::new();
    let mut editor = home.open("a").0;
    run(&mut editor, dab(-200.0, -200.0));
    let held = fs::File::options().read(true).share_mode(SHARE_READ).open(home.path("a.jarviglevel")).unwrap();
    let scanner = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(3));
        drop(held);
    });
    home.save(&editor, "a");
    scanner.join().unwrap();
    assert_eq!(height(&mut home.open("a").0, -200.0, -200.0), Some(5.0));
}

#[test]
fn the_fixture_of_each_version_opens_whole_and_is_saved_as_the_newest() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let home = Home(tempfile::tempdir().unwrap());
    for name in ["world-v1", "world-v2"] {
        fs::create_dir(home.path(&format!("{name}.areas"))).unwrap();
        for file in [".jarviglevel", ".areas/x0000_z0000.jarviglevel", ".areas/x0001_z0000.jarviglevel"] {
            fs::copy(fixtures.join(format!("{name}{file}")), home.path(&format!("{name}{file}"))).unwrap();
        }
        let (mut editor, warnings) = home.open(name);
        assert_eq!(warnings, [""; 0]);
        assert_eq!([0.0, 256.0].map(|x| height(&mut editor, x, 0.0)), [Some(2.0), Some(5.0)]);
        let (.., terrain) = editor.level().find_terrain(None).unwrap();
        assert!(terrain.all_areas().len() == 2 && terrain.scatter.count() > 0 && terrain.features().len() == 1);
        assert_eq!(editor.level().find("Crate").unwrap().parent, Some(editor.level().find("Terrain").unwrap().id));
        home.save(&editor, name);
        assert!(!fs::read_to_string(home.area(name, 1, 0)).unwrap().contains("Crate"));
        assert_eq!(home.open(name).0.level().identity(), editor.level().identity());
    }
}
