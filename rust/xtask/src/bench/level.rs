//! What a large level costs the addon, beside what it costs the engine alone.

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

/// Measures both rows and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let count = options.runs.map_or(RUNS, usize::from);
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
