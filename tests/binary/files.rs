//! No save loses what was there: inputs, other files, other writers' edits, backups and journals.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::Folder;
use super::helpers::{dab, script};

const WORLD: &str = "w.jarviglevel";
const WEST: &str = "w.areas/x0000_z0000.jarviglevel";

/// With a hill of 1 m in its western area, and one of 2 m in its eastern.
fn with_world() -> Folder {
    let folder = Folder::new();
    folder.run(&format!("new {WORLD} --size 1024x64"), "");
    folder.edit(WORLD, &[json!({"op": "split", "on": true}), dab(-100, 1.0), dab(100, 2.0)]);
    folder
}

fn hills(folder: &Folder, level: &str) -> [f64; 2] {
    [-100.0, 100.0].map(|x| folder.height(level, x, 0.0))
}

#[test]
fn a_save_under_another_extension_leaves_the_originals_areas_alone() {
    let folder = with_world();
    for line in [dab(-100, 5.0), json!({"op": "split", "on": false})] {
        folder.run(&format!("apply {WORLD} - -o w.new"), &line.to_string());
        assert_eq!(hills(&folder, WORLD), [1.0, 2.0]);
        assert_eq!(hills(&folder, "w.new")[1], 2.0);
    }
}

#[test]
fn no_command_replaces_its_input_or_a_file_of_another_kind() {
    let folder = with_world();
    folder.run("new game/g.jarvigproject --size 64", "");
    folder.run("new b.jarviglevel --size 1024x64", "");
    fs::write(folder.path("s.jsonl"), script(&[dab(0, 1.0)])).unwrap();
    fs::write(folder.path("notes.txt"), "mine").unwrap();
    let cases = [
        ("apply b.jarviglevel s.jsonl -o", "s.jsonl"),
        ("apply b.jarviglevel s.jsonl -o", "notes.txt"),
        ("apply b.jarviglevel s.jsonl -o", WEST),
        ("apply b.jarviglevel s.jsonl -o", "w.jarviglevel.landwright"),
        ("apply b.jarviglevel s.jsonl -o", "game/Content/Assets/catalog.jarvigassets"),
        ("diff b.jarviglevel w.jarviglevel --patch", "game/g.jarvigproject"),
        ("diff b.jarviglevel w.jarviglevel --patch", "notes.txt"),
        ("diff b.jarviglevel w.jarviglevel --image", "notes.txt"),
        ("merge w.jarviglevel b.jarviglevel b.jarviglevel -o", WORLD),
        ("new", WORLD),
        ("new --force", "notes.txt"),
    ];
    for (command, file) in cases {
        let before = folder.read(file);
        let name = file.rsplit('/').next().unwrap();
        assert!(folder.refusal(&format!("{command} {file}"), "").contains(name), "{command} {file}");
        assert!(folder.read(file) == before);
    }
    // The areas of a level that has been renamed without them.
    fs::rename(folder.path(WORLD), folder.path("old.jarviglevel")).unwrap();
    let split = json!({"op": "split", "on": true}).to_string();
    assert!(folder.refusal(&format!("apply b.jarviglevel - -o {WORLD}"), &split).contains("an area of another level"));
}

#[test]
fn a_backup_is_a_whole_level_and_outlives_the_next_level_of_its_name() {
    let folder = with_world();
    folder.edit(WORLD, &[dab(-100, 1.0)]);
    // Another program writes into an area that the save did not replace.
    let east = folder.path("w.areas/x0001_z0000.jarviglevel");
    let bytes = fs::read(&east).unwrap();
    fs::write(&east, "damaged").unwrap();
    assert_eq!(hills(&folder, "Saved/Backup/w.jarviglevel"), [1.0, 2.0]);
    fs::write(&east, bytes).unwrap();

    folder.run(&format!("new {WORLD} --size 64 --force"), "");
    folder.edit(WORLD, &[dab(0, 1.0)]);
    let names =
        fs::read_dir(folder.path("Saved/Backup")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let kept: Vec<_> = names.filter(|name| name.ends_with(".jarviglevel") && name != WORLD).collect();
    assert_eq!(hills(&folder, &format!("Saved/Backup/{}", kept[0])), [2.0, 2.0]);
}

#[test]
fn of_several_writers_at_once_each_lands_its_edit_or_is_refused() {
    for is_split in [false, true] {
        let folder = Folder::new();
        folder.run(&format!("new {WORLD} --size 1024x64"), "");
        folder.edit(WORLD, &[json!({"op": "split", "on": is_split})]);
        let places = [-100, -50, 100];
        places.iter().for_each(|&x| fs::write(folder.path(&format!("s{x}")), script(&[dab(x, 1.0)])).unwrap());
        let mut landed = [0.0; 3];
        for _ in 0..12 {
            let start =
                |x| folder.command(&format!("apply {WORLD} s{x} -o {WORLD}")).stderr(Stdio::piped()).spawn().unwrap();
            for (writer, count) in places.map(start).into_iter().zip(&mut landed) {
                let output = writer.wait_with_output().unwrap();
                assert!(
                    output.status.success()
                        || String::from_utf8_lossy(&output.stderr).contains("was changed by another program"),
                    "{output:?}"
                );
                *count += f64::from(u8::from(output.status.success()));
            }
        }
        assert_eq!(places.map(|x| folder.height(WORLD, x.into(), 0.0)), landed);
        assert!(landed.iter().sum::<f64>() >= 12.0);
    }
}

#[test]
fn what_was_journalled_is_recovered_after_a_line_or_the_save_fails() {
    let folder = with_world();
    for (rest, out) in [(vec![json!({"op": "delete", "entity": "Nobody"})], WORLD), (vec![], "nowhere/w.jarviglevel")] {
        let before = hills(&folder, WORLD)[0];
        let said = folder
            .refusal(&format!("apply {WORLD} - -o {out} --journal"), &script(&[vec![dab(-100, 1.0)], rest].concat()));
        assert!(said.contains("journalled: line 1") && said.contains("landwright recover"), "{said}");
        folder.run(&format!("recover {WORLD} -o {WORLD}"), "");
        assert_eq!(hills(&folder, WORLD)[0], before + 1.0);
    }
}

#[test]
fn what_a_killed_save_left_is_cleared_and_a_running_ones_is_not() {
    let folder = with_world();
    let dead = [".landwright-a1b2c3.tmp", ".landwright-0f-1.tmp", "w.areas/.saving/x0000_z0000.jarviglevel"];
    let alive = [".landwright-77.tmp", ".landwright-77-0.tmp"];
    fs::create_dir(folder.path("w.areas/.saving")).unwrap();
    dead.iter().chain(&alive).for_each(|name| fs::write(folder.path(name), "half").unwrap());
    let marker = fs::File::options().write(true).open(folder.path(alive[0])).unwrap();
    marker.lock().unwrap();
    folder.edit(WORLD, &[]);
    assert_eq!(dead.map(|name| folder.path(name).exists()), [false; 3]);
    assert_eq!(alive.map(|name| folder.path(name).exists()), [true; 2]);
}

#[test]
fn an_area_replaced_by_one_of_the_same_size_and_time_is_read_anew() {
    let folder = with_world();
    folder.run(&format!("apply {WORLD} - -o other.jarviglevel"), &dab(-100, 8.0).to_string());
    let highest = || folder.json(&format!("info {WORLD} --json"), "")[0]["terrains"][0]["highest_m"].clone();
    assert_eq!(highest(), 2.0);
    let (old, bytes) = (folder.path(WEST).metadata().unwrap(), folder.read("other.areas/x0000_z0000.jarviglevel"));
    assert_eq!(old.len(), bytes.len() as u64);
    fs::write(folder.path("copy"), bytes).and_then(|()| fs::rename(folder.path("copy"), folder.path(WEST))).unwrap();
    fs::File::options().write(true).open(folder.path(WEST)).unwrap().set_modified(old.modified().unwrap()).unwrap();
    assert_eq!(highest(), 9.0);

    fs::copy(folder.path("w.areas/x0001_z0000.jarviglevel"), folder.path(WEST)).unwrap();
    assert!(folder.warnings(WORLD).contains("holds the ground of another area"));
}
