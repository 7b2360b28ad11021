//! What a rollback costs a client.

use std::time::Duration;

use anyhow::Result;

use super::crowd::WALKING_SPEED;
use super::figures::median;
use super::table::{self, Target};
use super::{Options, measure_on_jolt};
use crate::godot::Godot;

const RUNS: usize = 9;
const TIME_LIMIT: Duration = Duration::from_secs(240);

/// Measures it and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let count = options.runs.map_or(RUNS, usize::from);
    let measure = |_| {
        let run = measure_on_jolt(godot, "res://bench/replay.gd", &options.flags, TIME_LIMIT)?;
        run.check("speed", WALKING_SPEED).map(|()| run)
    };
    let runs = (0..count).map(measure).collect::<Result<Vec<_>>>()?;
    let lines = [
        Target::row_within(None, "One tick of the player, us", median(&runs, "tick_us")?),
        Target::row_within(None, "A rollback of 12 ticks, us", median(&runs, "rollback_us")?),
        Target::AtMost(15.0).row("The rollback, in ticks of the player", median(&runs, "ticks")?),
    ];
    println!("A scripted player among others, on Jolt, median of {count} runs:");
    table::print(&Target::HEADER, &lines);
    Ok(())
}
