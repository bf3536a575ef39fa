//! Scripts, git and the engine, for the tests that need them.

use std::process::{Command, Output};

use serde_json::{Value, json};

use super::Folder;

pub(crate) fn script(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub(crate) fn dab(x: i32, strength: f64) -> Value {
    json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "radius": 6, "strength": strength})
}

impl Folder {
    pub(crate) fn git_command(&self, clone: &str, arguments: &str) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(arguments.split(' '));
        git.current_dir(self.path(clone)).env("HOME", self.path("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        git
    }

    pub(crate) fn git(&self, clone: &str, arguments: &str) -> Output {
        self.git_command(clone, arguments).output().unwrap()
    }

    pub(crate) fn git_says(&self, clone: &str, arguments: &str) -> String {
        let output = self.git(clone, arguments);
        assert!(output.status.success(), "git {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn commit(&self, clone: &str, lines: &[Value]) {
        self.run(&format!("apply {clone}/map.jarviglevel - -o {clone}/map.jarviglevel"), &script(lines));
        self.git_says(clone, "add -A");
        self.git_says(clone, "commit -m edit");
    }

    /// `a` and its clone `b`, both set up, with one level.
    pub(crate) fn with_clones(size: &str, first: &[Value]) -> Self {
        let folder = Self::new();
        // So that each clone keeps its own models.
        std::fs::remove_dir(folder.path("Saved")).unwrap();
        folder.git_says("", "init -b main a");
        folder.run(&format!("new a/map.jarviglevel --size {size}"), "");
        let set_up = |clone| {
            assert!(folder.command("git-setup").current_dir(folder.path(clone)).output().unwrap().status.success())
        };
        set_up("a");
        folder.commit("a", first);
        folder.git_says("", "clone a b");
        set_up("b");
        assert_eq!(folder.git_says("b", "status --short"), "");
        folder
    }

    pub(crate) fn state(&self, level: &str) -> Value {
        self.json(&format!("hash {level} --json"), "")[0]["state"].clone()
    }
}

impl Folder {
    /// Runs lines on a level, and saves it in place.
    pub(crate) fn edit(&self, level: &str, lines: &[Value]) {
        self.run(&format!("apply {level} - -o {level}"), &script(lines));
    }

    pub(crate) fn ask(&self, level: &str, question: Value) -> Value {
        self.json(&format!("apply {level} -"), &question.to_string()).remove(0)
    }

    pub(crate) fn height(&self, level: &str, x: f64, z: f64) -> f64 {
        self.ask(level, json!({"op": "probe", "at": [x, z]}))["height"].as_f64().unwrap()
    }

    /// What opening a level has to say.
    pub(crate) fn warnings(&self, level: &str) -> String {
        let output = self.output(&format!("info {level}"), "");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_same(&self, a: &str, b: &str, context: &str) {
        let output = self.output(&format!("diff {a} {b}"), "");
        let said = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
        assert!(output.status.success(), "{context}\n{said}");
        assert_eq!(self.run(&format!("hash {a}"), ""), self.run(&format!("hash {b}"), ""), "{context}");
    }

    /// Does to a file what a save in the engine does, after `edit` has changed its entities.
    pub(crate) fn save_in_engine(&self, file: &str, edit: impl FnOnce(&mut Vec<Value>)) {
        fn rebuild(key: &str, value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    fields.shift_remove("landwright");
                    fields.iter_mut().for_each(|(key, value)| rebuild(key, value));
                }
                Value::Array(items) => items.iter_mut().for_each(|item| rebuild(key, item)),
                Value::Number(number) if number.is_f64() && key != "translation" => {
                    *value = json!(f64::from(number.as_f64().unwrap() as f32));
                }
                _ => {}
            }
        }
        let mut level: Value = serde_json::from_slice(&self.read(file)).unwrap();
        rebuild("", &mut level);
        let entities = level["entities"].as_array_mut().unwrap();
        entities.retain(|it| it["components"].as_array().unwrap().iter().any(|it| it["type"] != "Transform"));
        let terrains = entities.iter().filter(|it| it["components"][1]["type"] == "Terrain").count();
        assert!(terrains <= 1, "the engine refuses a second terrain");
        edit(entities);
        std::fs::write(self.path(file), serde_json::to_string_pretty(&level).unwrap()).unwrap();
    }
}

pub(crate) fn named<'a>(entities: &'a mut [Value], name: &str) -> &'a mut Value {
    entities.iter_mut().find(|entity| entity["name"] == name).unwrap()
}

/// Changes the heights of a file's terrain, as the engine's brush does. `change` is given the scene's X and Z.
pub(crate) fn sculpt_in_engine(entities: &mut [Value], change: impl Fn(f64, f64, f32) -> f32) {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let parts = &mut entities.iter_mut().find(|it| it["components"][1]["type"] == "Terrain").unwrap()["components"];
    let [width, depth, spacing] = ["width_m", "depth_m", "spacing_m"].map(|key| parts[1][key].as_f64().unwrap());
    let [x, z] = [0, 2].map(|axis| parts[0]["translation"][axis].as_f64().unwrap());
    let columns = (width / spacing) as usize + 1;
    let mut bytes = BASE64_STANDARD.decode(parts[1]["heights"].as_str().unwrap()).unwrap();
    for (index, sample) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        let [column, row] = [index % columns, index / columns].map(|count| count as f64 * spacing);
        *sample = change(x - width / 2.0 + column, z - depth / 2.0 + row, f32::from_le_bytes(*sample)).to_le_bytes();
    }
    parts[1]["heights"] = json!(BASE64_STANDARD.encode(bytes));
}
