//! What `cargo install` leaves undone: the desktop entry, and shell completions.

use clap::CommandFactory;

use super::Failure;
use super::arguments::Arguments;
use crate::storage::catalog::write_file;

pub(super) fn completions(shell: clap_complete::Shell) -> Result<String, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "landwright", &mut script);
    Ok(String::from_utf8(script)?)
}

/// One argument of an `Exec` line, which is unescaped twice: as a value, and as a command.
fn quoted(word: &str) -> String {
    let escaped = ['\\', '"', '`', '$']
        .into_iter()
        .fold(word.to_owned(), |word, letter| word.replace(letter, &format!("\\{letter}")));
    format!("\"{}\"", escaped.replace('\\', "\\\\").replace('%', "%%").replace('\n', "\\n"))
}

pub(super) fn desktop_entry() -> Result<String, Failure> {
    if cfg!(any(windows, target_os = "macos")) {
        return Err("a desktop entry is for Linux and other freedesktop.org systems".into());
    }
    let folders = directories::BaseDirs::new().ok_or("there is no home folder")?;
    let program = std::env::current_exe()?;
    let exec = format!("Exec={}", quoted(program.to_str().ok_or("the program's path is not Unicode")?));
    let files = [
        (
            "applications/landwright.desktop",
            &*include_str!("../../assets/desktop/landwright.desktop").replace("Exec=landwright", &exec),
        ),
        ("icons/hicolor/scalable/apps/landwright.svg", include_str!("../../assets/desktop/landwright.svg")),
        ("mime/packages/landwright.xml", include_str!("../../assets/desktop/landwright.xml")),
    ];
    let mut printed = String::new();
    for (path, text) in files.map(|(name, text)| (folders.data_dir().join(name), text)) {
        write_file(&path, text.as_bytes())?;
        printed += &format!("wrote {}\n", path.display());
    }
    // Without these the menu entry works, and only a double click on a level does not.
    for (tool, folder) in [("update-mime-database", "mime"), ("update-desktop-database", "applications")] {
        std::process::Command::new(tool).arg(folders.data_dir().join(folder)).output().ok();
    }
    Ok(printed)
}

#[test]
fn a_path_stays_one_argument_of_the_desktop_entry() {
    assert_eq!(quoted(r#"/my "a$b"/100%\x"#), r#""/my \\"a\\$b\\"/100%%\\\\x""#);
}
