//! Prediction and bandwidth over a link with delay and loss.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::figures::{Figures, median};
use super::table;
use crate::godot::{Clock, Godot};
use crate::group::{Echo, Group};

/// The conditions to measure. Each gives one column of the output.
const ROWS: &[Row] =
    &[Row { label: "defaults", flags: &[] }, Row { label: "--loss=0", flags: &["--loss=0"] }];
const VALID_RUNS: usize = 5;
/// A busy machine spoils a run now and then. More than this many point at the addon.
const MAX_INVALID_RUNS: usize = 5;
const TIME_LIMIT: Duration = Duration::from_secs(90);

struct Row {
    label: &'static str,
    flags: &'static [&'static str],
}

/// Measures every row and prints the median of each figure.
pub fn run(godot: &Godot, flags: &[String]) -> Result<()> {
    let measure =
        |row: &Row| valid_runs(godot, row, flags).with_context(|| format!("lossy with {}", row.label));
    let results = ROWS.iter().map(measure).collect::<Result<Vec<_>>>()?;

    let header = ["Figure"].into_iter().chain(ROWS.iter().map(|row| row.label)).map(str::to_owned);
    let mut lines = Vec::new();
    for name in results[0][0].names().filter(|&name| name != "valid") {
        let mut line = vec![name.to_owned()];
        for runs in &results {
            line.push(format!("{:.3}", median(runs, name)?));
        }
        lines.push(line);
    }
    let extra = if flags.is_empty() { String::new() } else { format!(", with {}", flags.join(" ")) };
    println!("Median of {VALID_RUNS} valid runs{extra}:");
    table::print(&header.collect::<Vec<_>>(), &lines);
    Ok(())
}

fn valid_runs(godot: &Godot, row: &Row, flags: &[String]) -> Result<Vec<Figures>> {
    let (mut valid, mut invalid) = (Vec::new(), 0);
    while valid.len() < VALID_RUNS {
        match measure(godot, row, flags)? {
            Some(figures) => valid.push(figures),
            None => invalid += 1,
        }
        ensure!(invalid <= MAX_INVALID_RUNS, "{invalid} runs were invalid and only {} valid", valid.len());
    }
    Ok(valid)
}

/// `None` for a run that the script itself calls invalid.
fn measure(godot: &Godot, row: &Row, flags: &[String]) -> Result<Option<Figures>> {
    let mut command = godot.script("res://bench/lossy.gd", Clock::RealTime, &[]);
    command.args(flags).args(row.flags);
    Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
        run.check_log()?;
        let figures = Figures::read(run)?;
        eprintln!("{}: {figures}", row.label);
        if figures.get("valid")? == 0.0 {
            return Ok(None);
        }
        run.check_exit()?;
        Ok(Some(figures))
    })
}
