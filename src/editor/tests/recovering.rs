use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{run, with_terrain};
use crate::editor::Editor;
use crate::editor::session::journal::Journal;
use crate::editor::session::project::Places;

fn home() -> (tempfile::TempDir, Places, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (places, path) = (
        Places { current: folder.path().into(), user: Some(folder.path().into()) },
        folder.path().join("a.jarviglevel"),
    );
    places.save_level(with_terrain(128.0, 64.0).level(), &Default::default(), &path).unwrap();
    (folder, places, path)
}

fn start(places: &Places, editor: &Editor, path: Option<&Path>) -> Journal {
    Journal::start(places.new_session(path).unwrap(), editor, path, || {})
}

fn dab(editor: &mut Editor, journal: &mut Journal, x: i32) -> String {
    run(editor, json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]]}));
    journal.record(editor);
    journal.flushed().recv().unwrap();
    editor.level().identity()
}

fn recovered(places: &Places) -> Vec<String> {
    places.leftovers(None).0.iter().map(|it| it.restore(places).unwrap().editor.level().identity()).collect()
}

fn journal_in(project: &std::path::Path) -> std::path::PathBuf {
    let mut editors = fs::read_dir(project.join("Saved/Journal")).unwrap();
    editors.next().unwrap().unwrap().path().join("edits.journal")
}

#[test]
fn an_untitled_level_comes_back_with_its_imports_and_a_torn_record_is_dropped() {
    let ((folder, places, _), mut editor) = (home(), with_terrain(128.0, 64.0));
    let mut journal = start(&places, &editor, None);
    run(&mut editor, json!({"op": "spawn", "name": "Home", "model": "house", "at": [0, 0]}));
    let [first, second] = [0, 20].map(|x| dab(&mut editor, &mut journal, x));
    assert!(recovered(&places).is_empty(), "its editor is still running");
    drop(journal);
    assert_eq!(recovered(&places), [second]);
    let restored = places.leftovers(None).0[0].restore(&places).unwrap().editor;
    assert!(
        restored.is_unsaved()
            && restored.assets.model(restored.level().find("Home").unwrap().solid.as_ref().unwrap().shape).is_some()
    );
    let file = journal_in(folder.path());
    fs::File::options().write(true).open(&file).unwrap().set_len(file.metadata().unwrap().len() - 5).unwrap();
    assert_eq!(recovered(&places), [first]);
}

#[test]
fn edits_made_during_a_save_come_back_whether_or_not_it_was_written() {
    for is_written in [false, true] {
        let (_folder, places, path) = home();
        let mut editor = places.open(&path).unwrap().editor;
        let mut journal = start(&places, &editor, Some(&path));
        dab(&mut editor, &mut journal, 0);
        journal.saving(&editor, &path).recv().unwrap();
        is_written.then(|| places.save_level(editor.level(), &editor.assets, &path).unwrap());
        run(&mut editor, json!({"op": "undo"}));
        let last = dab(&mut editor, &mut journal, 30);
        drop(journal);
        assert_eq!(recovered(&places), [last]);
    }
}

#[test]
fn saved_undone_and_closed_work_leaves_nothing_to_recover() {
    let (folder, places, path) = home();
    for ending in 0..3 {
        let mut editor = places.open(&path).unwrap().editor;
        let mut journal = start(&places, &editor, Some(&path));
        dab(&mut editor, &mut journal, 0);
        if ending == 0 {
            journal.saving(&editor, &path).recv().unwrap();
            journal.saved(places.save_level(editor.level(), &editor.assets, &path).is_ok());
        } else if ending == 1 {
            run(&mut editor, json!({"op": "undo"}));
            journal.record(&editor);
        }
        if ending == 2 {
            journal.close()
        } else {
            drop(journal)
        }
        assert_eq!(fs::read_dir(folder.path().join("Saved/Journal")).unwrap().count(), 0);
    }
}

#[test]
fn two_editors_keep_their_own_journals_and_the_second_save_notices_the_first() {
    let (_folder, places, path) = home();
    let [mut first, mut second] = [(); 2].map(|()| places.open(&path).unwrap().editor);
    assert!(!places.is_open_elsewhere(&path));
    let mut journals = [&first, &second].map(|editor| start(&places, editor, Some(&path)));
    assert!(places.is_open_elsewhere(&path));
    let mut wanted = [dab(&mut first, &mut journals[0], 0), dab(&mut second, &mut journals[1], 30)];
    drop(journals);
    let mut found = recovered(&places);
    [&mut found[..], &mut wanted].into_iter().for_each(<[String]>::sort);
    assert_eq!(found, wanted);

    // Written anew, with other line ends.
    fs::write(&path, fs::read_to_string(&path).unwrap().replace('\n', "\r\n")).unwrap();
    places.save_level(first.level(), &first.assets, &path).unwrap();
    assert!(places.save_level(second.level(), &second.assets, &path).unwrap_err().is_outdated());
    assert_eq!(places.open(&path).unwrap().editor.level().identity(), first.level().identity());
}

#[test]
fn recovery_knows_the_file_of_a_terrain_that_was_only_eroded() {
    let (_folder, places, path) = home();
    let mut editor = places.open(&path).unwrap().editor;
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": 9}));
    run(&mut editor, json!({"op": "erode", "kind": "hydraulic"}));
    places.save_level(editor.level(), &editor.assets, &path).unwrap();
    let mut editor = Editor::new(editor.level().clone());
    let mut journal = start(&places, &editor, Some(&path));
    let wanted = dab(&mut editor, &mut journal, 10);
    drop(journal);
    let restored = places.leftovers(None).0[0].restore(&places).unwrap();
    assert_eq!((restored.warnings, restored.editor.level().identity()), (Vec::new(), wanted));
}

#[test]
fn recovery_onto_a_changed_file_warns_and_keeps_the_other_samples_of_a_tile() {
    let (_folder, places, path) = home();
    let [mut mine, mut other] = [(); 2].map(|()| places.open(&path).unwrap().editor);
    dab(&mut mine, &mut start(&places, &other, Some(&path)), 10);
    run(&mut other, json!({"op": "stroke", "tool": "sculpt", "points": [[20, 0]]}));
    places.save_level(other.level(), &other.assets, &path).unwrap();
    let restored = places.leftovers(None).0[0].restore(&places).unwrap();
    run(&mut other, json!({"op": "stroke", "tool": "sculpt", "points": [[10, 0]]}));
    assert!(
        restored.warnings[0].contains("has changed since")
            && restored.editor.level().identity() == other.level().identity()
    );
}

#[test]
fn the_autosave_keeps_the_journal_near_the_size_of_what_is_unsaved() {
    let (folder, places, path) = home();
    let mut editor = places.open(&path).unwrap().editor;
    let mut journal = start(&places, &editor, Some(&path));
    for seed in 0..160 {
        run(
            &mut editor,
            json!({"op": "stroke", "tool": "noise", "points": [[0, 0]], "radius": 100, "size": 2, "seed": seed}),
        );
        journal.record(&editor);
    }
    drop(journal);
    let file = journal_in(folder.path());
    assert!(file.metadata().unwrap().len() < 5 << 20);
    assert_eq!(recovered(&places), [editor.level().identity()]);
}

#[test]
fn the_fixtures_of_version_1_still_apply() {
    let fixture = |name: &str| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    let level = crate::storage::tests::open_file(&fixture("stack-v1.jarviglevel")).unwrap();
    let patched = crate::storage::patch::apply(&level, &fixture("patch-v1.bin")).unwrap();
    let replayed = crate::storage::journal::replay(&fixture("journal-v1.bin"), 0, level).unwrap();
    assert!(patched.find("Crate").is_ok() && patched.state_hash() == replayed.state_hash());
}
