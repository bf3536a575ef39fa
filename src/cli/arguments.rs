//! The commands and flags. Their names are a promise.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::{DVec2, DVec3, UVec2};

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
        /// Metres along each side, or along X and along Z
        #[arg(long, value_name = "M|WxD", default_value = "512", value_parser = ground_size, allow_hyphen_values = true)]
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
    Render(RenderRequest),
    /// Make a level from an elevation file
    Import(super::transfer::ImportRequest),
    /// Write a terrain as a heightmap, maps or a mesh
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

#[derive(Args)]
pub(crate) struct RenderRequest {
    /// The level to draw
    pub level: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "PNG")]
    pub out: PathBuf,
    /// Pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture_size)]
    pub size: UVec2,
    /// Where the camera stands. Without it, the level is framed
    #[arg(long, value_name = "X,Y,Z", requires = "target", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", requires = "eye", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// A workspace.json with the workspace and overlays to show. Without it, Level is shown
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Where the brush is on the first terrain, in its own metres. It shows in Land
    #[arg(long, value_name = "X,Z", value_parser = place, allow_hyphen_values = true)]
    pub cursor: Option<DVec2>,
}

fn numbers<const N: usize>(text: &str, separators: &[char], example: &str) -> Result<[f64; N], String> {
    let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e13);
    let numbers: Option<Vec<_>> = text.split(separators).map(number).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("write it like {example}"))
}

const TIMES: &[char] = &['x', 'X', '×'];

fn ground_size(text: &str) -> Result<DVec2, String> {
    let square = numbers(text, TIMES, "").map(|[side]| DVec2::splat(side));
    square.or_else(|_| numbers(text, TIMES, "512 or 512x256").map(DVec2::from))
}

fn picture_size(text: &str) -> Result<UVec2, String> {
    let size = DVec2::from(numbers(text, TIMES, "1280x720")?);
    let fits = size == size.round() && size.min_element() >= 1.0 && size.max_element() <= 8192.0;
    match fits && size.element_product() <= 34e6 {
        true => Ok(size.as_uvec2()),
        false => Err("each side is a whole number from 1 to 8192, with at most 34 million pixels in all".into()),
    }
}

fn point(text: &str) -> Result<DVec3, String> {
    numbers(text, &[','], "-20,50,-20").map(DVec3::from)
}

pub(crate) fn whole_size(text: &str) -> Result<glam::IVec2, String> {
    let size = DVec2::from(numbers(text, TIMES, "513x257")?);
    let fits = size == size.round() && size.min_element() >= 2.0 && size.max_element() <= 1e6;
    if fits { Ok(size.as_ivec2()) } else { Err("each side is a whole number from 2 to 1,000,000".into()) }
}

pub(crate) fn place(text: &str) -> Result<DVec2, String> {
    numbers(text, &[','], "10,-4.5").map(DVec2::from)
}
