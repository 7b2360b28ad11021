//! The whole-frame cost of a walking crowd.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::figures::{Figures, median};
use super::table;
use crate::godot::{Clock, Godot};
use crate::group::{Echo, Group};

/// The controllers to compare. Ratios are against the first.
const ROWS: &[Row] = &[
    Row { label: "CharacterBody3D, Jolt", features: &["jolt"], flags: &["--walker=body"] },
    Row { label: "KinematicCharacterController, Jolt", features: &["jolt"], flags: &["--walker=kcc"] },
];
const LEVELS: [&str; 2] = ["terrain", "town"];
const RUNS: usize = 3;
/// In m/s. Walkers ask for 6 and lose some to walls; a stuck crowd would be cheap for the wrong reason.
const MIN_MEAN_SPEED: f64 = 3.0;
const TIME_LIMIT: Duration = Duration::from_secs(300);

struct Row {
    label: &'static str,
    features: &'static [&'static str],
    flags: &'static [&'static str],
}

/// Measures every row on every level and prints the table.
pub fn run(godot: &Godot, flags: &[String]) -> Result<()> {
    let mut header = vec!["Controller".to_owned()];
    let mut lines: Vec<_> = ROWS.iter().map(|row| vec![row.label.to_owned()]).collect();
    for level in LEVELS {
        header.extend([format!("{level}, us"), "speed-up".to_owned()]);
        let costs = median_costs(godot, level, flags)?;
        for (line, cost) in lines.iter_mut().zip(&costs) {
            line.extend([format!("{cost:.2}"), format!("{:.2}x", costs[0] / cost)]);
        }
    }
    println!("Microseconds per character per tick, whole frame, median of {RUNS} runs:");
    table::print(&header, &lines);
    Ok(())
}

/// The rows take turns, so that a change in the machine's load falls on all alike.
fn median_costs(godot: &Godot, level: &str, flags: &[String]) -> Result<Vec<f64>> {
    let mut runs: Vec<Vec<Figures>> = ROWS.iter().map(|_| Vec::new()).collect();
    for _ in 0..RUNS {
        for (row, runs) in ROWS.iter().zip(&mut runs) {
            let title = format!("{} on {level}", row.label);
            let figures = measure(godot, row, level, flags).context(title.clone())?;
            eprintln!(
                "{title}: {:.2} us at {:.2} m/s",
                figures.get("us_per_move")?,
                figures.get("mean_speed")?
            );
            runs.push(figures);
        }
    }
    runs.iter().map(|runs| median(runs, "us_per_move")).collect()
}

fn measure(godot: &Godot, row: &Row, level: &str, flags: &[String]) -> Result<Figures> {
    let mut command = godot.script("res://bench/crowd.gd", Clock::Unthrottled, row.features);
    command.args(flags).args(row.flags).arg(format!("--level={level}"));
    Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
        run.check_clean()?;
        run.check_features(row.features)?;
        let figures = Figures::read(run)?;
        let (speed, fallen) = (figures.get("mean_speed")?, figures.get("fallen")?);
        ensure!(speed >= MIN_MEAN_SPEED, "the walkers made only {speed} m/s");
        ensure!(fallen == 0.0, "{fallen} walkers fell through the level");
        Ok(figures)
    })
}
