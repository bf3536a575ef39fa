//! The commands and flags. Their names are a promise.

use clap::builder::{ArgPredicate, PossibleValuesParser};
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use glam::DVec2;

use super::values::ground_size;
use crate::storage::recipe::Builtin;

/// A terrain and level editor. With no command, it opens the editor's window.
#[derive(Parser)]
#[command(name = "landwright", version)]
pub(crate) struct Arguments {
    /// The level or project to open
    pub level: Option<PathBuf>,
    /// Megabytes for the ground of large worlds. Past it, edits and undo go to disk [default: 1024]
    #[arg(long, value_name = "MB", global = true, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub memory: Option<u32>,
    #[command(subcommand)]
    pub task: Option<Task>,
}

#[derive(Subcommand)]
pub(crate) enum Task {
    /// Write a level with a flat terrain
    #[command(allow_negative_numbers = true)]
    New {
        /// The level to write, or a .jarvigproject to write a whole project
        out: PathBuf,
        /// Start from a built-in recipe
        #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Builtin::ALL.iter().map(|it| it.name)))]
        recipe: Option<String>,
        /// Metres along each side, or along X and along Z; 1024 with a recipe
        #[arg(long, value_name = "M|WxD", default_value = "512", default_value_if("recipe", ArgPredicate::IsPresent, "1024"), value_parser = ground_size, allow_hyphen_values = true)]
        size: DVec2,
        /// Metres from one sample to the next
        #[arg(long, value_name = "M", default_value = "1")]
        spacing: f64,
        /// Metres along a chunk's side
        #[arg(long, value_name = "M", default_value = "64")]
        chunk: f64,
        /// The height of the ground
        #[arg(long, value_name = "M", default_value = "0", allow_hyphen_values = true)]
        height: f64,
        /// Replace a level that is already there
        #[arg(long)]
        force: bool,
    },
    /// Describe a level
    Info {
        /// The level to read
        level: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Tell what JARVIG will refuse or not show. The exit status is 1 if it will refuse anything
    Check {
        /// A level, or a project with all its levels
        #[arg(value_name = "LEVEL|PROJECT")]
        path: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Run a script of edits and queries on a level
    Apply(super::scripts::ApplyRequest),
    /// List the work that an editor did not get to save, or write the newest of it
    Recover {
        /// Only that of this level
        level: Option<PathBuf>,
        /// Where to save it; it may be LEVEL
        #[arg(short, long)]
        out: Option<PathBuf>,
    },
    /// Print the hashes of a level's terrains
    Hash {
        /// The level to read
        level: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Tell what differs between two levels. The exit status is 1 if anything does
    Diff(super::teamwork::DiffRequest),
    /// Apply what `diff --patch` wrote
    Patch {
        /// The level that the patch was made for
        level: PathBuf,
        /// The patch
        file: PathBuf,
        /// Where to save the result; it may be LEVEL
        #[arg(short, long)]
        out: PathBuf,
    },
    /// Join two sides' changes to a level. The exit status is 1 on a conflict
    Merge(super::teamwork::MergeRequest),
    /// Have git merge and compare levels with Landwright, in the current repository
    GitSetup,
    #[command(hide = true)]
    GitDiff { words: Vec<PathBuf> },
    #[command(hide = true)]
    GitText { file: PathBuf },
    /// Write the viewport's picture of a level
    Render(super::picture::RenderRequest),
    /// Make a level from an elevation file
    Import(super::transfer::ImportRequest),
    /// Write a terrain as a heightmap, maps or a mesh, or the whole level for an engine
    Export(super::transfer::ExportRequest),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Put Landwright in the applications menu, on Linux
    InstallDesktop,
    /// Measure speed, as ratios to a baseline from the same run
    Bench {
        /// Only the benchmarks whose names start with this
        name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}
