//! `landwright bench`: each result is a ratio to a baseline measured in the same run.

mod detail;
mod entities;
mod erosion;
mod files;
mod growth;
mod landscape;
mod live_stack;
mod network;
mod paint;
mod plants;
mod project;
mod rays;
mod stroke;
mod terrain;
mod transfer;
mod vast;
mod world;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Failure, report};
use crate::editor::ops::edit::Edit;
use crate::editor::{Editor, script};

#[derive(Serialize)]
struct Row {
    name: &'static str,
    what: &'static str,
    baseline: &'static str,
    unit: &'static str,
    measured: f64,
    baseline_measured: f64,
    ratio: f64,
    /// The most that the ratio should be.
    goal: f64,
    met: bool,
}

struct Benchmark {
    name: &'static str,
    what: &'static str,
    baseline: &'static str,
    unit: &'static str,
    goal: f64,
    /// Ours, then the baseline.
    measure: fn() -> Result<[f64; 2], Failure>,
}

pub(crate) fn run(name: Option<&str>, as_json: bool) -> Result<String, Failure> {
    let all = || {
        [
            terrain::BENCHMARKS,
            paint::BENCHMARKS,
            plants::BENCHMARKS,
            rays::BENCHMARKS,
            files::BENCHMARKS,
            stroke::BENCHMARKS,
            erosion::BENCHMARKS,
            landscape::BENCHMARKS,
            live_stack::BENCHMARKS,
            network::BENCHMARKS,
            detail::BENCHMARKS,
            entities::BENCHMARKS,
            growth::BENCHMARKS,
            transfer::BENCHMARKS,
            project::BENCHMARKS,
            world::BENCHMARKS,
            vast::BENCHMARKS,
        ]
        .into_iter()
        .flatten()
    };
    let chosen: Vec<_> = all().filter(|benchmark| benchmark.name.starts_with(name.unwrap_or_default())).collect();
    if chosen.is_empty() {
        let names: Vec<_> = all().map(|benchmark| benchmark.name).collect();
        return Err(
            format!("no benchmark is named {:?}; there are {}", name.unwrap_or_default(), names.join(", ")).into()
        );
    }
    if cfg!(debug_assertions) {
        report("warning", "this build is not vectorised, so its figures say little; build with --release");
    }
    let mut rows = Vec::new();
    let mut unmeasured = Vec::new();
    let mut text = String::new();
    for &Benchmark { name, what, baseline, unit, goal, measure } in chosen {
        let [measured, baseline_measured] = match measure() {
            Ok(figures) => figures,
            Err(failure) => {
                text += &format!("{name:<16} not measured: {failure}\n");
                unmeasured.push(serde_json::json!({"name": name, "why": failure.to_string()}));
                continue;
            }
        };
        let ratio = measured / baseline_measured;
        let verdict = if ratio <= goal { "met" } else { "MISSED" };
        text += &format!("{name:<16} {ratio:>7.3}x  goal {goal}x, {verdict}\n");
        text += &format!("    {measured:>10.3} {unit}  {what}\n    {baseline_measured:>10.3} {unit}  {baseline}\n");
        rows.push(Row { name, what, baseline, unit, measured, baseline_measured, ratio, goal, met: ratio <= goal });
    }
    world::clear_away();
    Ok(if as_json {
        format!("{}\n", serde_json::json!({"benchmarks": rows, "not_measured": unmeasured}))
    } else {
        text
    })
}

/// The median microseconds of each piece of work. They take turns, so that both meet the same noise.
fn race(mut works: [&mut dyn FnMut(); 2]) -> [f64; 2] {
    let start = Instant::now();
    let mut times = [Vec::new(), Vec::new()];
    while times[0].len() < 9 || start.elapsed() < Duration::from_millis(600) {
        for (work, times) in works.iter_mut().zip(&mut times) {
            let turn = Instant::now();
            // Several in a row where they are short, so that each side runs with its own data in cache.
            for _ in 0..20 {
                let began = Instant::now();
                work();
                times.push(began.elapsed().as_secs_f64() * 1e6);
                if turn.elapsed() > Duration::from_millis(20) {
                    break;
                }
            }
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

/// The edit that a script's line stands for.
fn edit(line: serde_json::Value) -> Result<Edit, Failure> {
    match script::parse_line(&line.to_string())? {
        script::Command::Edit(edit, _) => Ok(*edit),
        _ => Err(format!("{line} is no edit").into()),
    }
}

/// Shows an edit as a drag in the window does, but on this thread.
fn preview(editor: &mut Editor, edit: &Edit) -> Result<(), Failure> {
    let applied = editor.job(vec![edit.clone()])?.run(&Default::default())?;
    Ok(editor.show(applied)?)
}

const NO_PEAK: &str = "this system does not tell a process's peak memory";

/// The most that a process has had in memory. Only Linux says.
fn peak_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

/// Runs a command of ours. Returns its peak memory, as last seen.
fn run_in(folder: &Path, arguments: &str, input: &str) -> Result<Option<f64>, Failure> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(arguments.split(' '))
        .args(["--memory", &(crate::grid::paging::budget_bytes() >> 20).to_string()])
        .current_dir(folder)
        .env(world::KEPT, folder);
    let errors = tempfile::NamedTempFile::new()?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(errors.reopen()?).spawn()?;
    let mut peak = None;
    child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes())).transpose()?;
    while child.try_wait()?.is_none() {
        peak = peak_mb(child.id()).or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    if child.wait()?.success() {
        return Ok(peak);
    }
    Err(format!("landwright {arguments} failed: {}", std::fs::read_to_string(errors.path())?.trim()).into())
}
