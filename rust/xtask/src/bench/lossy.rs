//! Prediction and bandwidth over a link with delay and loss.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Options;
use super::figures::{Figures, median};
use super::table::{self, Target};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::parallel;
use crate::project::{self, Clock};

const ROWS: &[Row] = &[
    row("Bytes per moving bot per tick, compressed", Formula::PerBot("--compress"), 10.0),
    row("Bytes per moving bot per tick", Formula::PerBot(USUAL), 18.0),
    row("Bytes per idle bot per tick", Formula::PerBot("--idle"), 0.5),
    row("Up, kB/s", Formula::Upload(USUAL), 2.5),
    row("Up, kB/s, turning in every tick", Formula::Upload("--turning"), 2.5),
    row("Ticks wrong by over 1 cm, %", Formula::Mean("wrong_pct", &[USUAL]), 0.2),
    row("Ticks wrong with no loss, %", Formula::Mean("wrong_pct", &["--loss=0"]), 0.0),
    row("Ticks wrong when bumping into bots, %", Formula::Mean("wrong_pct", BUMPS), 15.0),
    row("Ticks resimulated per tick", Formula::Mean("replays_per_tick", &[USUAL]), 0.2),
    row("Frames in which a walking bot stands still, %", Formula::Mean("frozen_pct", &[USUAL]), 0.5),
];
const USUAL: Scene = "";
const NO_BOTS: Scene = "--bots=0";
const BUMPS: &[Scene] = &[
    "--bump --loss=0 --phase=0",
    "--bump --loss=0 --phase=1",
    "--bump --loss=0 --phase=2",
    "--bump --loss=0 --phase=3",
    "--bump --loss=0 --phase=4",
];
const BOTS: f64 = 15.0;
const TICK_RATE: f64 = 60.0;
const VALID_RUNS: usize = 5;
/// A run sleeps for most of its time, so this many fit on two cores.
const RUNS_AT_ONCE: usize = 5;
/// A busy machine spoils a run now and then. This many in a row point at the addon.
const MAX_ATTEMPTS: usize = 4;
const TIME_LIMIT: Duration = Duration::from_secs(90);

/// Flags of the script, separated by spaces. Rows that name the same scene share its runs.
type Scene = &'static str;
type Runs = BTreeMap<Scene, Vec<Figures>>;

struct Row {
    label: &'static str,
    formula: Formula,
    limit: f64,
}

const fn row(label: &'static str, formula: Formula, limit: f64) -> Row {
    Row { label, formula, limit }
}

/// How a row follows from the medians of its scenes.
enum Formula {
    /// What the bots add to the download, for each.
    PerBot(Scene),
    /// The upload in kB/s.
    Upload(Scene),
    /// One figure, averaged over scenes.
    Mean(&'static str, &'static [Scene]),
}

impl Formula {
    fn scenes(&self) -> Vec<Scene> {
        match *self {
            Self::PerBot(scene) => vec![scene, NO_BOTS],
            Self::Upload(scene) => vec![scene],
            Self::Mean(_, scenes) => scenes.to_vec(),
        }
    }

    fn evaluate(&self, runs: &Runs) -> Result<f64> {
        let figure = |scene: Scene, name| median(&runs[scene], name);
        Ok(match *self {
            Self::PerBot(scene) => {
                (figure(scene, "down_bytes_per_tick")? - figure(NO_BOTS, "down_bytes_per_tick")?) / BOTS
            }
            Self::Upload(scene) => figure(scene, "up_bytes_per_tick")? * TICK_RATE / 1000.0,
            Self::Mean(name, scenes) => {
                scenes.iter().map(|scene| figure(scene, name)).sum::<Result<f64>>()? / scenes.len() as f64
            }
        })
    }
}

/// Measures the chosen rows and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let rows = options.choose(ROWS, |row| row.label)?;
    let count = options.runs.map_or(VALID_RUNS, usize::from);
    let scenes: BTreeSet<_> = rows.iter().flat_map(|row| row.formula.scenes()).collect();
    // Scenes take turns, so that a busy moment does not fall on all the runs of one.
    let queue: Vec<_> = (0..count).flat_map(|_| scenes.iter().copied()).collect();
    let results = parallel::map(&queue, RUNS_AT_ONCE, |scene| {
        valid_run(godot, scene, &options.flags).with_context(|| format!("lossy {scene}"))
    });
    let mut runs = Runs::new();
    let mut dropped = Vec::new();
    for (&scene, result) in queue.iter().zip(results) {
        let (figures, dropped_before) = result?;
        runs.entry(scene).or_default().push(figures);
        dropped.extend(dropped_before);
    }

    let line = |row: &&Row| Ok(Target::AtMost(row.limit).row(row.label, row.formula.evaluate(&runs)?));
    let lines = rows.iter().map(line).collect::<Result<Vec<_>>>()?;
    println!("One player and {BOTS} bots on a bad link, median of {count} valid runs:");
    table::print(&Target::HEADER, &lines);
    println!("{}", describe_dropped(&dropped, queue.len()));
    Ok(())
}

/// Repeats a run that the script itself calls invalid. Returns the valid run's figures, and the runs dropped before it.
fn valid_run(godot: &Godot, scene: Scene, flags: &[String]) -> Result<(Figures, Vec<DroppedRun>)> {
    let mut dropped = Vec::new();
    while dropped.len() < MAX_ATTEMPTS {
        let mut command = project::script_command(godot, "res://bench/lossy.gd", Clock::RealTime, &[]);
        command.args(flags).args(scene.split_whitespace());
        let outcome = Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
            run.check_log()?;
            let figures = Figures::read(run)?;
            eprintln!("lossy {scene}: {figures}");
            if figures.get("valid")? == 0.0 {
                return Ok(Err(DroppedRun::read(scene, &run.lines)));
            }
            run.check_exit().map(|()| Ok(figures))
        })?;
        match outcome {
            Ok(figures) => return Ok((figures, dropped)),
            Err(run) => dropped.push(run),
        }
    }
    bail!("{MAX_ATTEMPTS} runs in a row were invalid. {}", describe_dropped(&dropped, 0))
}

/// A run that the medians leave out.
struct DroppedRun {
    scene: Scene,
    reasons: String,
}

impl DroppedRun {
    fn read(scene: Scene, lines: &[String]) -> Self {
        let reasons: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("invalid: ")).collect();
        Self { scene, reasons: reasons.join(", and ") }
    }
}

/// Says how many runs were dropped, with a line for the scene and the reasons of each.
fn describe_dropped(dropped: &[DroppedRun], valid_runs: usize) -> String {
    let mut lines = vec![format!("Dropped {} of {} runs.", dropped.len(), dropped.len() + valid_runs)];
    for DroppedRun { scene, reasons } in dropped {
        lines.push(format!("- {}: {reasons}", if scene.is_empty() { "no flags" } else { scene }));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropped_runs_are_counted_with_their_reasons() {
        let lines = ["invalid: slow", "invalid: late", "valid=0"].map(String::from);
        let dropped = [DroppedRun::read(USUAL, &lines), DroppedRun::read("--idle", &lines[1..])];
        assert_eq!(
            describe_dropped(&dropped, 5),
            "Dropped 2 of 7 runs.\n- no flags: slow, and late\n- --idle: late"
        );
        assert_eq!(describe_dropped(&[], 5), "Dropped 0 of 5 runs.");
    }
}
