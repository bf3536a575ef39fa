//! The real window, under Xvfb.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{Folder, report_skipped};

/// Ends its process even when the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting for {what}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Option<Self> {
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"])
            .stdout(Stdio::piped())
            .spawn();
        let (Ok(mut server), Ok(_)) = (server.map(Running), Command::new("xdotool").arg("version").output()) else {
            assert!(std::env::var_os("CI").is_none(), "Xvfb and xdotool must be installed");
            report_skipped("Xvfb or xdotool is not installed");
            return None;
        };
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { display: format!(":{number}"), _server: server })
    }

    fn xdotool(&self, arguments: &str) -> Option<String> {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(arguments.split(' ')).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn titled(&self, title: &str) -> String {
        wait_for(title, || self.xdotool(&format!("search --onlyvisible --name ^{title}.-.Landwright$")))
    }

    /// Opens `hill.jarviglevel`, and drags across its middle.
    fn sculpt(&self, command: &mut Command) -> Running {
        let editor = Running(command.env("DISPLAY", &self.display).spawn().unwrap());
        let window = self.titled("hill");
        wait_for("the focus", || self.xdotool(&format!("windowfocus --sync {window}")));
        self.xdotool("mousemove 520 360 mousedown 1 mousemove 580 350 mousemove 640 360 mouseup 1").unwrap();
        editor
    }
}

fn assert_has_ridge(folder: &Folder) {
    let terrain = &folder.json("info hill.jarviglevel --json", "")[0]["terrains"][0];
    assert!(terrain["highest_m"].as_f64() > Some(1.0) && terrain["lowest_m"] == 0.0, "{terrain}");
}

#[test]
fn a_drag_and_ctrl_s_put_a_ridge_in_the_file() {
    let (Some(screen), folder) = (Screen::start(), Folder::new()) else { return };
    folder.run("new hill.jarviglevel --size 128", "");
    let mut editor = screen.sculpt(&mut folder.command("hill.jarviglevel"));
    screen.titled("hill[*]");
    screen.xdotool("key ctrl+s").unwrap();
    screen.titled("hill");
    screen.xdotool("key ctrl+q").unwrap();
    assert!(wait_for("the editor to quit", || editor.0.try_wait().unwrap()).success());

    assert_has_ridge(&folder);
    assert!(folder.path("Saved/Backup/hill.jarviglevel").exists() && folder.run("recover", "").is_empty());
    super::corpus::check_with_engine_rules(&folder.path("hill.jarviglevel"));
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_or_a_lost_device_ends_with_the_work_recoverable_and_says_so() {
    let Some(screen) = Screen::start() else { return };
    for (fault, cause) in [("panic", "asked for a panic"), ("device", "device was lost")] {
        let folder = Folder::new();
        folder.run("new hill.jarviglevel --size 128", "");
        // With no path, there is no message box to wait for.
        let mut editor = screen.sculpt(
            folder.command("hill.jarviglevel").env("LANDWRIGHT_FAULT", fault).env("PATH", "").stderr(Stdio::piped()),
        );
        assert_eq!(wait_for("the editor to close", || editor.0.try_wait().unwrap()).code(), Some(2));
        let said = std::io::read_to_string(editor.0.stderr.take().unwrap()).unwrap();
        assert!(said.contains(cause) && said.contains("offers to restore"), "{said}");
        folder.run("recover hill.jarviglevel -o hill.jarviglevel", "");
        assert_has_ridge(&folder);
    }
}

#[test]
fn started_from_the_desktop_with_no_graphics_adapter_it_shows_a_message() {
    use std::os::unix::fs::PermissionsExt;

    let (Some(screen), folder) = (Screen::start(), Folder::new()) else { return };
    // Stands in for the desktop's message box. zenity is tried first, and is not on this path.
    std::fs::write(folder.path("kdialog"), "#!/bin/sh\necho \"$@\" > shown.txt\n").unwrap();
    std::fs::set_permissions(folder.path("kdialog"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command("");
    let output =
        command.env("DISPLAY", &screen.display).env("PATH", folder.path("")).env("WGPU_BACKEND", "metal").output();
    assert_eq!(output.unwrap().status.code(), Some(2));
    assert!(String::from_utf8(folder.read("shown.txt")).unwrap().contains("no graphics adapter could be used"));
}
