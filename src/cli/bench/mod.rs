//! `landwright bench`: each result is a ratio to a baseline measured in the same run.

mod entities;
mod erosion;
mod landscape;
mod terrain;
mod transfer;
mod world;

use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Failure, report};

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
            erosion::BENCHMARKS,
            landscape::BENCHMARKS,
            entities::BENCHMARKS,
            transfer::BENCHMARKS,
            world::BENCHMARKS,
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
    let (mut rows, mut text) = (Vec::new(), String::new());
    for &Benchmark { name, what, baseline, unit, goal, measure } in chosen {
        let [measured, baseline_measured] = match measure() {
            Ok(figures) => figures,
            Err(failure) => {
                report("warning", format!("{name} was not measured: {failure}"));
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
    Ok(if as_json { format!("{}\n", serde_json::json!({"benchmarks": rows})) } else { text })
}

/// The median microseconds of each piece of work. They take turns, so that both meet the same noise.
fn race(mut works: [&mut dyn FnMut(); 2]) -> [f64; 2] {
    let (start, mut times) = (Instant::now(), [Vec::new(), Vec::new()]);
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
