//! The whole-frame cost of a crowd, beside its peer.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::figures::{Figures, median};
use super::table::{self, Target};
use super::{Options, measure_on_jolt};
use crate::godot::Godot;

const ROWS: &[Row] = &[
    beside_body("500 walkers on terrain", "--level=terrain", 10.0),
    beside_body("500 walkers in town", "--level=town", 10.0),
    beside_body("500 packed closely, colliding", "--level=pen", 10.0),
    beside_body("500 with a script, on terrain", "--level=terrain --scripted", 5.0),
    beside_own("500 idle on terrain", "--level=terrain", "--idle", 0.25),
    beside_own("500 idle in town", "--level=town", "--idle", 0.25),
    beside_own("5,000 walkers on terrain", "--level=terrain", "--count=5000", 1.3),
    beside_own("5,000 walkers in town", "--level=town", "--count=5000", 1.3),
    beside_own("Terrain 10 times as large", "--level=terrain", "--area=10", 1.3),
    beside_own("Town 10 times as large", "--level=town", "--area=10", 1.3),
];
const RUNS: usize = 3;
/// In m/s. Walkers ask for 6 and lose some to walls; a stuck crowd would be cheap for the wrong reason.
pub const WALKING_SPEED: RangeInclusive<f64> = 3.0..=12.0;
/// In m/s. A packed crowd mostly blocks itself, but must keep pushing through.
const PACKED_SPEED: RangeInclusive<f64> = 0.3..=6.0;
const IDLE_SPEED: RangeInclusive<f64> = 0.0..=0.01;
/// In metres to the nearest neighbour, for walkers 0.7 m wide: they touch, and do not pass through each other.
const PACKED_SPACING: RangeInclusive<f64> = 0.6..=0.9;
const TIME_LIMIT: Duration = Duration::from_secs(600);

struct Row {
    label: &'static str,
    /// The flags that the work shares with its peer.
    scene: &'static str,
    peer: Peer,
    target: Target,
}

enum Peer {
    /// CharacterBody3D in the same scene. The ratio is how many times faster we are.
    Body,
    /// Our own walkers, without this flag. The ratio is what the flag does to the cost.
    Own { variation: &'static str },
}

const fn beside_body(label: &'static str, scene: &'static str, speed_up: f64) -> Row {
    Row { label, scene, peer: Peer::Body, target: Target::AtLeast(speed_up) }
}

const fn beside_own(label: &'static str, scene: &'static str, variation: &'static str, cost: f64) -> Row {
    Row { label, scene, peer: Peer::Own { variation }, target: Target::AtMost(cost) }
}

impl Row {
    /// The flags of the work and those of its peer.
    fn flags(&self) -> [String; 2] {
        let usual = format!("{} --walker=kcc", self.scene);
        match self.peer {
            Peer::Body => [usual, format!("{} --walker=body", self.scene)],
            Peer::Own { variation } => [format!("{usual} {variation}"), usual],
        }
    }

    fn cells(&self, ours: f64, peer: f64) -> Vec<String> {
        let (name, ratio, meaning) = match self.peer {
            Peer::Body => ("CharacterBody3D", peer / ours, "times faster"),
            Peer::Own { .. } => ("our 500 walkers", ours / peer, "of the cost"),
        };
        let [target, met] = self.target.cells(ratio);
        let (ours, peer, ratio) =
            (format!("{ours:.2}"), format!("{peer:.2}"), format!("{ratio:.2} {meaning}"));
        vec![self.label.to_owned(), ours, name.to_owned(), peer, ratio, target, met]
    }
}

/// Measures the chosen rows and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let rows = options.choose(ROWS, |row| row.label)?;
    let count = options.runs.map_or(RUNS, usize::from);
    let mut lines = Vec::new();
    for row in rows {
        // The work and its peer take turns, so that a change in the machine's load falls on both alike.
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..count {
            for (flags, runs) in row.flags().iter().zip(&mut runs) {
                runs.push(measure(godot, flags, &options.flags).with_context(|| format!("crowd {flags}"))?);
            }
        }
        lines.push(row.cells(median(&runs[0], "us_per_move")?, median(&runs[1], "us_per_move")?));
    }
    println!("Microseconds per character per tick, whole frame, on Jolt, median of {count} runs:");
    table::print(&["Work", "Cost", "Peer", "Its cost", "Ratio", "Target", "Met"], &lines);
    Ok(())
}

fn measure(godot: &Godot, row_flags: &str, user_flags: &[String]) -> Result<Figures> {
    let flags: Vec<_> = user_flags.iter().map(String::as_str).chain(row_flags.split(' ')).collect();
    let figures = measure_on_jolt(godot, "res://bench/crowd.gd", &flags, TIME_LIMIT)?;
    if flags.contains(&"--level=pen") {
        figures.check("spacing", PACKED_SPACING)?;
        check_walk(&figures, PACKED_SPEED)?;
    } else {
        check_walk(&figures, if flags.contains(&"--idle") { IDLE_SPEED } else { WALKING_SPEED })?;
    }
    Ok(figures)
}

/// Measures the memory of a walking character and prints the table.
pub fn run_memory(godot: &Godot, options: &Options) -> Result<()> {
    let measure = |flags: &[&str]| {
        let flags: Vec<_> = options.flags.iter().map(String::as_str).chain(flags.iter().copied()).collect();
        let figures = measure_on_jolt(godot, "res://bench/memory.gd", &flags, TIME_LIMIT)?;
        check_walk(&figures, WALKING_SPEED).map(|()| figures)
    };
    let (figures, peer) = (measure(&[])?, measure(&["--walker=body", "--turns=2"])?);
    let whole = figures.get("kb_per_character")?;
    let lines = [
        Target::AtMost(32.0).row("With its history full, and the engine's node and body", whole),
        Target::AtMost(32.0).row("The same, less a CharacterBody3D's", whole - peer.get("kb_per_character")?),
        // A leak of one byte a tick would show as 1.8 kB. This leaves room for the allocator alone.
        Target::AtMost(0.5).row("Growth over the rest of the run", figures.get("kb_grown")?),
    ];
    println!("Resident memory per character, in kB:");
    table::print(&Target::HEADER, &lines);
    Ok(())
}

/// Checks that the walkers kept to a speed, and that none fell.
pub fn check_walk(figures: &Figures, speed: RangeInclusive<f64>) -> Result<()> {
    let fallen = figures.get("fallen")?;
    ensure!(fallen == 0.0, "{fallen} walkers fell through the level");
    figures.check("mean_speed", speed)
}
