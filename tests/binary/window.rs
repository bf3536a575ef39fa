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

#[test]
fn a_drag_and_ctrl_s_put_a_ridge_in_the_file() {
    let server =
        Command::new("Xvfb").args(["-displayfd", "1", "-screen", "0", "1280x720x24"]).stdout(Stdio::piped()).spawn();
    let (Ok(mut server), Ok(_)) = (server.map(Running), Command::new("xdotool").arg("version").output()) else {
        assert!(std::env::var_os("CI").is_none(), "Xvfb and xdotool must be installed");
        return report_skipped("Xvfb or xdotool is not installed");
    };
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |arguments: &str| {
        let output = Command::new("xdotool").env("DISPLAY", &display).args(arguments.split(' ')).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };

    let folder = Folder::new();
    folder.run("new hill.jarviglevel --size 128", "");
    let mut editor = Running(folder.command("hill.jarviglevel").env("DISPLAY", &display).spawn().unwrap());
    let titled =
        |title: &str| wait_for(title, || xdotool(&format!("search --onlyvisible --name ^{title}.-.Landwright$")));
    let window = titled("hill");
    wait_for("the focus", || xdotool(&format!("windowfocus --sync {window}")));
    xdotool("mousemove 520 360 mousedown 1 mousemove 580 350 mousemove 640 360 mouseup 1").unwrap();
    titled("hill[*]");
    xdotool("key ctrl+s").unwrap();
    titled("hill");
    xdotool("key ctrl+q").unwrap();
    assert!(wait_for("the editor to quit", || editor.0.try_wait().unwrap()).success());

    let terrain = &folder.json("info hill.jarviglevel --json", "")[0]["terrains"][0];
    assert!(terrain["highest_m"].as_f64() > Some(1.0) && terrain["lowest_m"] == 0.0, "{terrain}");
    assert!(folder.path("Saved/Backup/hill.jarviglevel").exists());
    super::corpus::check_with_engine_rules(&folder.path("hill.jarviglevel"));
}
