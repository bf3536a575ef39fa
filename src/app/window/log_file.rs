//! The file that the window's messages go to, for a bug report.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Where this window's messages go, given the user's folder.
pub(super) fn path(user: &Path) -> PathBuf {
    user.join("Logs").join("landwright.log")
}

/// Starts the file anew, and keeps the last run's beside it, since that may be the run that crashed.
/// Without a place to write to, there is no log file.
pub(super) fn start(user: &Path) {
    let path = path(user);
    fs::create_dir_all(path.with_file_name("")).ok();
    fs::rename(&path, path.with_extension("previous.log")).ok();
    let Ok(file) = File::create(&path) else { return };
    let wanted = Targets::new().with_default(LevelFilter::WARN).with_target("landwright", LevelFilter::INFO);
    let to_file = tracing_subscriber::fmt::layer().with_writer(std::sync::Mutex::new(file)).with_target(false);
    tracing_subscriber::registry().with(to_file).with(wanted).try_init().ok();
    tracing::info!("Landwright {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);

    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
        usual_hook(panic);
    }));
}
