//! Other people's programs, which `scripts/readers` installs. Each lookup reports its test as skipped if it fails.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::report_skipped;

fn or_skipped(found: Option<PathBuf>, what: &str) -> Option<PathBuf> {
    if found.is_none() {
        report_skipped(&format!("{what} is not installed; scripts/test does that"));
    }
    found
}

/// A path in the folder that `LANDWRIGHT_READERS` names.
pub(crate) fn installed(path: &str) -> Option<PathBuf> {
    or_skipped(
        std::env::var_os("LANDWRIGHT_READERS").map(|folder| Path::new(&folder).join(path)).filter(|it| it.exists()),
        path,
    )
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    or_skipped(std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|it| it.is_file()), program)
}

pub(crate) fn python_with(module: &str) -> Option<PathBuf> {
    let python = installed("python/bin/python")?;
    let ask = format!("import importlib.util, sys; sys.exit(importlib.util.find_spec('{module}') is None)");
    or_skipped(Command::new(&python).args(["-c", &ask]).status().unwrap().success().then_some(python), module)
}

/// One of our scripts for a reader.
pub(crate) fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/readers").join(name)
}

/// What a program that must work prints.
#[track_caller]
pub(crate) fn run(program: impl AsRef<OsStr>, arguments: &[&dyn AsRef<OsStr>], folder: &Path) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).env("HOME", folder).output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{printed}\n{errors}");
    printed
}

/// The JSON on the line of a script's output that starts with `RESULT`.
#[track_caller]
pub(crate) fn result(printed: &str) -> Value {
    serde_json::from_str(printed.lines().find_map(|line| line.strip_prefix("RESULT ")).expect(printed)).unwrap()
}

#[track_caller]
pub(crate) fn assert_valid_glbs(validator: &Path, files: &[PathBuf]) {
    let check = script("validate.js");
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&check, &validator];
    arguments.extend(files.iter().map(|file| file as &dyn AsRef<OsStr>));
    let found = result(&run("node", &arguments, files[0].parent().unwrap()));
    assert_eq!(found, serde_json::json!({"checked": files.len(), "faults": []}));
}
