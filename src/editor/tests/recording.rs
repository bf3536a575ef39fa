//! Any run of edits, undos and redos is recorded as a script that makes the same level.

use super::hashing::any_edit;
use super::*;
use crate::editor::recording::Recording;

#[test]
fn a_recording_that_starts_anywhere_replays_to_the_same_level() {
    check(8, runs_of(40, any_edit), |lines| {
        let (unrecorded, recorded) = lines.split_at(lines.len() / 4);
        let mut editor = with_terrain(128.0, 64.0);
        for line in unrecorded {
            try_run(&mut editor, line.clone()).ok();
        }
        let mut replayed = Editor::new(editor.level().clone());
        editor.recording = Some(Recording::default());
        for line in recorded {
            try_run(&mut editor, line.clone()).ok();
        }

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("run.jsonl");
        editor.recording.take().unwrap().write(&file).unwrap();
        for (_, command) in script::parse(&fs::read_to_string(file).unwrap()).unwrap() {
            replayed.apply(&command).unwrap();
        }
        assert_eq!(replayed.level().identity(), editor.level().identity());
    });
}

#[test]
fn a_line_gives_its_entities_their_uuids_only_if_those_are_free_and_as_many() {
    let mut editor = with_terrain(64.0, 64.0);
    let id = "0b5f4c1e-3a52-4d0f-9c7b-1e2d3c4b5a69";
    let cube = json!({"op": "spawn", "mesh": "cube", "ids": [id]});
    run(&mut editor, cube.clone());
    assert_eq!(editor.level().find(id).unwrap().name, "Cube");

    let before = editor.level().clone();
    let refusal = |editor: &mut Editor, line| try_run(editor, line).unwrap_err().to_string();
    assert!(refusal(&mut editor, cube).starts_with(&format!("ids: the level has {id} already")));
    let twice = json!({"op": "duplicate", "entity": "Cube", "ids": []});
    assert_eq!(refusal(&mut editor, twice), "ids: lists 0 UUIDs, and the op adds 1 entities");
    assert!(editor.level().is_clone_of(&before));
}
