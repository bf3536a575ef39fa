//! What the window needs when it is started from the desktop, with no terminal to write to.

use std::io::IsTerminal;
use std::process::Command;

const TITLE: &str = "Landwright";

/// Shows why the window did not open, or had to close, to a user who would not see standard error.
pub(crate) fn show_failure(message: &str) {
    if std::io::stderr().is_terminal() {
        return;
    }
    if cfg!(any(windows, target_os = "macos")) {
        rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title(TITLE).set_description(message).show();
    } else if ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(|name| std::env::var_os(name).is_some()) {
        // No one tool is on every desktop. xmessage breaks no lines itself.
        let in_lines = message.replace(". ", ".\n").replace("; ", ";\n");
        let tools: [(&str, &[&str]); 3] = [
            ("zenity", &["--error", "--no-markup", "--title", TITLE, "--text", message]),
            ("kdialog", &["--title", TITLE, "--error", message]),
            ("xmessage", &["-center", "-title", TITLE, "-timeout", "60", &format!("{TITLE}: {in_lines}")]),
        ];
        for (tool, arguments) in tools {
            if Command::new(tool).args(arguments).output().is_ok() {
                break;
            }
        }
    }
}

/// Landwright is a console program, so that shells and git wait for it and get what it prints. For a double click
/// Windows makes a console for it alone. That one is closed, and messages then go to [`show_failure`].
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no calls for the console")]
pub(crate) fn close_own_console() {
    use windows_sys::Win32::System::Console as console;

    let mut processes = [0; 2];
    // SAFETY: the list is as long as the call is told, and the others take no pointer that they read.
    unsafe {
        if console::GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 {
            let streams = [
                (console::STD_INPUT_HANDLE, std::io::stdin().is_terminal()),
                (console::STD_OUTPUT_HANDLE, std::io::stdout().is_terminal()),
                (console::STD_ERROR_HANDLE, std::io::stderr().is_terminal()),
            ];
            console::FreeConsole();
            // A closed handle's number may go to the next file that is opened, which a message would then write to.
            for (stream, was_console) in streams {
                if was_console {
                    console::SetStdHandle(stream, std::ptr::null_mut());
                }
            }
        }
    }
}

#[cfg(not(windows))]
pub(crate) fn close_own_console() {}
