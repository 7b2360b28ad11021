//! What a large level costs the addon: in each tick, while it is read, and when it is changed.

use std::time::Duration;

use anyhow::Result;

use super::crowd::{WALKING_SPEED, check_walk};
use super::figures::{Figures, median};
use super::table::{self, Target};
use super::{Options, measure_on_jolt};
use crate::godot::Godot;

const RUNS: usize = 3;
/// In millimetres between the engine's hit and the mirror's. Jolt rounds the vertices of a mesh.
const MAX_RAY_ERROR: f64 = 5.0;
const TIME_LIMIT: Duration = Duration::from_secs(180);
/// How many bodies a small level and a large one have.
const SMALL: usize = 100;
const LARGE: usize = 50_000;
/// In milliseconds.
const LONGEST_FRAME: Target = Target::AtMost(10.0);
/// An edit in the large level, relative to one in the small level. The large one does not fit in the processor's cache.
const EDIT_RATIO: Target = Target::AtMost(1.5);

/// A part of the benchmark: its name for `--only`, and what measures it and prints its table.
type Part = (&'static str, fn(&Godot, usize) -> Result<()>);

const PARTS: [Part; 3] = [("steady", steady), ("hitches", hitches), ("edits", edits)];

/// Measures the chosen parts and prints their tables.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let count = options.runs.map_or(RUNS, usize::from);
    options.choose(&PARTS, |part| part.0)?.into_iter().try_for_each(|part| part.1(godot, count))
}

fn steady(godot: &Godot, count: usize) -> Result<()> {
    let measure = |work| -> Result<Vec<Figures>> {
        (0..count).map(|_| measure_on_jolt(godot, "res://bench/level.gd", &[work], TIME_LIMIT)).collect()
    };
    let (bodies, mesh) = (measure("--work=bodies")?, measure("--work=mesh")?);
    bodies.iter().try_for_each(|run| check_walk(run, WALKING_SPEED))?;
    mesh.iter().try_for_each(|run| run.check("error_mm", 0.0..=MAX_RAY_ERROR))?;

    let (extra, mirror) = (median(&bodies, "extra_us_per_tick")?, median(&mesh, "mirror_ms")?);
    let lines = [
        Target::AtMost(100.0).row("What one character among 10,000 static bodies adds to a tick, us", extra),
        Target::AtMost(median(&mesh, "engine_ms")?)
            .row("Mirroring a million triangles beside Jolt, ms", mirror),
    ];
    println!("Large levels, on Jolt, median of {count} runs:");
    table::print(&Target::HEADER, &lines);
    Ok(())
}

fn hitches(godot: &Godot, count: usize) -> Result<()> {
    let measure =
        |work| -> Result<Vec<Figures>> { (0..count).map(|_| measure_changes(godot, work, LARGE)).collect() };
    let (ahead, together) = (measure("ahead")?, measure("together")?);
    let lines = [
        LONGEST_FRAME.row("While the level is read, with no character", median(&ahead, "reading_ms")?),
        LONGEST_FRAME.row("From a spawn in the level that has been read", median(&ahead, "spawning_ms")?),
        LONGEST_FRAME.row("While the level is read round a character", median(&together, "longest_ms")?),
    ];
    println!("The longest whole frame among {LARGE} bodies, in ms, on Jolt, median of {count} runs:");
    table::print(&Target::HEADER, &lines);
    Ok(())
}

fn edits(godot: &Godot, count: usize) -> Result<()> {
    let (mut small, mut large) = (Vec::new(), Vec::new());
    for _ in 0..count {
        small.push(measure_changes(godot, "edits", SMALL)?);
        large.push(measure_changes(godot, "edits", LARGE)?);
    }
    let line = |(label, figure): (&str, &str)| -> Result<Vec<String>> {
        let (small, large) = (median(&small, figure)?, median(&large, figure)?);
        let mut cells = EDIT_RATIO.row(label, large / small);
        cells.splice(1..1, [small, large].map(|time| format!("{time:.1}")));
        Ok(cells)
    };
    let edits = [("Adding", "add_us"), ("Removing", "remove_us"), ("Resizing", "resize_us")];
    let lines = edits.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    println!("What an edit of one body adds to a frame, in us, on Jolt, median of {count} runs:");
    let [small, large] = [SMALL, LARGE].map(|bodies| format!("Among {bodies}"));
    table::print(&["Edit", &small, &large, "Ratio", "Target", "Met"], &lines);
    Ok(())
}

fn measure_changes(godot: &Godot, work: &str, bodies: usize) -> Result<Figures> {
    let flags = [format!("--work={work}"), format!("--bodies={bodies}")];
    let run = measure_on_jolt(godot, "res://bench/level_changes.gd", &flags, TIME_LIMIT)?;
    run.check("fallen", 0.0..=0.0)?;
    Ok(run)
}
