//! Runs the built binary as a user or a pipeline would.

mod commands;
mod corpus;
mod engine;
mod engine_saves;
mod files;
mod git;
mod helpers;
mod outputs;
mod paint;
mod project;
mod readers;
mod structure;
mod teamwork;
mod transfer;
#[cfg(target_os = "linux")]
mod window;
mod worlds;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

/// A project folder that also stands in for the user's home.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path("Saved")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_landwright"));
        command.args(arguments.split_whitespace()).current_dir(self.path("")).env("HOME", self.path("home"));
        command.env_remove("XDG_DATA_HOME").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    fn output(&self, arguments: &str, input: &str) -> Output {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// What a command that must work prints.
    fn run(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str, input: &str) -> Vec<serde_json::Value> {
        self.run(arguments, input).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The message of a command that must be refused.
    fn refusal(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }
}

/// Past the test harness's capture, so that a skip is seen.
fn report_skipped(why: &str) {
    writeln!(std::io::stderr(), "skipped {}: {why}", std::thread::current().name().unwrap_or_default()).ok();
}
