//! What entities cost: at rest, in flight, in a rollback, and as rigid bodies.

use std::time::Duration;

use anyhow::Result;

use super::figures::{Figures, median};
use super::table::{self, Target};
use super::{Options, measure_on_jolt};
use crate::godot::Godot;

const RUNS: usize = 3;
const TIME_LIMIT: Duration = Duration::from_secs(240);

/// A part of the benchmark, and the script's `--work` for it.
struct Part {
    work: &'static str,
    title: &'static str,
    /// How many projectiles all machines must still have at the end, or how many bodies the server must have awake.
    moving: Option<f64>,
    /// Each label, its figure, and the most that it may be.
    rows: &'static [(&'static str, &'static str, Option<f64>)],
}

const PARTS: [Part; 4] = [
    Part {
        work: "resting",
        title: "What each of 1,000 shut doors adds to a tick",
        moving: None,
        rows: &[
            ("A KCCDoor, bytes in a hundred ticks", "resting_bytes", Some(1.0)),
            ("A KCCDoor, us on a machine", "resting_us", Some(0.2)),
            ("An entity whose _tick never rests, us", "restless_us", None),
            ("A node with a MultiplayerSynchronizer, us", "peer_us", None),
        ],
    },
    Part {
        work: "flight",
        title: "Each of 200 projectiles that fly straight",
        moving: Some(600.0),
        rows: &[
            ("Bytes in a tick, predicted", "owner_bytes", Some(4.0)),
            ("Bytes in a tick, interpolated", "onlooker_bytes", Some(4.0)),
            ("Bytes for its spawn, predicted", "owner_spawn", None),
            ("Bytes for its spawn, interpolated", "onlooker_spawn", None),
        ],
    },
    Part {
        work: "rollback",
        title: "A client that predicts 200 projectiles",
        moving: Some(400.0),
        rows: &[
            ("A rollback of 12 ticks, ms", "rollback_ms", None),
            ("The same with no projectiles, ms", "alone_ms", None),
            ("What they add to a forward tick of a machine, ms", "forward_ms", None),
        ],
    },
    Part {
        work: "bodies",
        title: "200 rigid bodies, of which 20 tumble and bounce",
        moving: Some(20.0),
        rows: &[
            ("KCCBodySync, bytes in a tick for each that is awake", "awake_bytes", Some(14.0)),
            ("KCCBodySync, bytes in a tick for all 200 asleep", "asleep_bytes", None),
            ("KCCBodySync, what all add to a tick of a machine, us", "sync_us", None),
            ("MultiplayerSynchronizer, bytes for each that is awake", "peer_bytes", None),
            ("MultiplayerSynchronizer, us", "peer_us", None),
        ],
    },
];

/// Measures the chosen parts and prints their tables.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let count = options.runs.map_or(RUNS, usize::from);
    for part in options.choose(&PARTS, |part| part.work)? {
        let runs = (0..count).map(|_| measure(godot, part)).collect::<Result<Vec<_>>>()?;
        let line = |&(label, figure, most): &(&str, &str, Option<f64>)| -> Result<Vec<String>> {
            Ok(Target::row_within(most, label, median(&runs, figure)?))
        };
        let lines = part.rows.iter().map(line).collect::<Result<Vec<_>>>()?;
        println!("{}, on Jolt, median of {count} runs:", part.title);
        table::print(&Target::HEADER, &lines);
    }
    Ok(())
}

fn measure(godot: &Godot, part: &Part) -> Result<Figures> {
    let run =
        measure_on_jolt(godot, "res://bench/entities.gd", &[format!("--work={}", part.work)], TIME_LIMIT)?;
    part.moving.map(|count| run.check("moving", count..=count)).transpose()?;
    Ok(run)
}
