//! The whole-frame cost of a crowd, beside its peer.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::export::Recipe;
use super::figures::{Figures, median, range};
use super::table::{self, Target};
use super::{Options, measure_command, measure_on_jolt};
use crate::game::{Executable, Export};
use crate::godot::Godot;

const ROWS: &[Row] = &[
    beside_body("With a script, on terrain", "--level=terrain --scripted", "--walker=kcc", 5.0),
    beside_body("With a script, in town", "--level=town --scripted", "--walker=kcc", 4.0),
    beside_body("KCCCharacterBody, on terrain", "--level=terrain --scripted", "--walker=ported", 3.0),
    beside_body("KCCCharacterBody, in town", "--level=town --scripted", "--walker=ported", 3.0),
    beside_body("No script, on terrain", "--level=terrain", "--walker=kcc", 12.0),
    beside_body("No script, in town", "--level=town", "--walker=kcc", 10.0),
    beside_body("No script, packed closely", "--level=pen", "--walker=kcc", 10.0),
    beside_own("Idle on terrain", "--level=terrain", "--idle", 0.2),
    beside_own("Idle in town", "--level=town", "--idle", 0.2),
    beside_own("5,000 walkers on terrain", "--level=terrain", "--count=5000", 1.3),
    beside_own("5,000 walkers in town", "--level=town", "--count=5000", 1.3),
    beside_own("Terrain 10 times as large", "--level=terrain", "--area=10", 1.3),
    beside_own("Town 10 times as large", "--level=town", "--area=10", 1.3),
];
const RECIPE: Recipe = Recipe {
    folder: "bench/crowd",
    scripts: &["support/build.gd", "support/flags.gd", "support/report.gd"],
    settings: r#"[physics]
3d/physics_engine="Jolt Physics"
jolt_physics_3d/limits/max_bodies=65536"#,
    kind: Export::Game,
};
const PAIRS: usize = 9;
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
    /// CharacterBody3D in the same scene. The ratio is how many times faster we are, with this flag for our walkers.
    Body { walker: &'static str },
    /// Our own walkers, without this flag. The ratio is what the flag does to the cost.
    Own { variation: &'static str },
}

const fn beside_body(label: &'static str, scene: &'static str, walker: &'static str, speed_up: f64) -> Row {
    Row { label, scene, peer: Peer::Body { walker }, target: Target::AtLeast(speed_up) }
}

const fn beside_own(label: &'static str, scene: &'static str, variation: &'static str, cost: f64) -> Row {
    Row { label, scene, peer: Peer::Own { variation }, target: Target::AtMost(cost) }
}

impl Row {
    /// The flags of the work and those of its peer.
    fn flags(&self) -> [String; 2] {
        let own = match self.peer {
            Peer::Body { walker } => [walker.to_owned(), "--walker=body".to_owned()],
            Peer::Own { variation } => [format!("--walker=kcc {variation}"), "--walker=kcc".to_owned()],
        };
        own.map(|own| format!("{} {own}", self.scene))
    }

    /// Runs the work and then its peer, so that a change in the machine's load falls on both alike.
    fn measure_pair(&self, export: &Executable, user_flags: &[String]) -> Result<Figures> {
        let [ours, peer] = self
            .flags()
            .map(|flags| measure(export, &flags, user_flags).with_context(|| format!("crowd {flags}")));
        let (mut pair, peer) = (ours?, peer?.get("us_per_move")?);
        let share = pair.get("us_per_move")? / peer;
        pair.add("peer_us", peer);
        pair.add("ratio", if matches!(self.peer, Peer::Body { .. }) { share.recip() } else { share });
        Ok(pair)
    }

    fn cells(&self, pairs: &[Figures]) -> Result<Vec<String>> {
        let (name, meaning) = match self.peer {
            Peer::Body { .. } => ("CharacterBody3D", "times as fast"),
            Peer::Own { .. } => ("our 500 walkers", "of the cost"),
        };
        let (ours, peer, ratio) =
            (median(pairs, "us_per_move")?, median(pairs, "peer_us")?, median(pairs, "ratio")?);
        let ([target, met], [least, most]) = (self.target.cells(ratio), range(pairs, "ratio")?);
        let (ratio, spread) = (format!("{ratio:.2} {meaning}"), format!("{least:.2} to {most:.2}"));
        Ok(vec![
            self.label.to_owned(),
            format!("{ours:.2}"),
            name.to_owned(),
            format!("{peer:.2}"),
            ratio,
            spread,
            target,
            met,
        ])
    }
}

/// Measures the chosen rows and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let rows = options.choose(ROWS, |row| row.label)?;
    let count = options.runs.map_or(PAIRS, usize::from);
    let mut pairs: Vec<_> = rows.iter().map(|_| Vec::new()).collect();
    RECIPE.with_export(godot, |export| {
        // The rows take turns too, so that each one's pairs are spread over the whole run.
        for _ in 0..count {
            for (row, pairs) in rows.iter().zip(&mut pairs) {
                pairs.push(row.measure_pair(export, &options.flags)?);
            }
        }
        Ok(())
    })?;
    let lines = rows.iter().zip(&pairs).map(|(row, pairs)| row.cells(pairs)).collect::<Result<Vec<_>>>()?;
    println!("Microseconds per character per tick, whole frame, in a release export on Jolt.");
    println!("Medians of {count} pairs, with {} cores:", std::thread::available_parallelism()?);
    table::print(&["Work", "Cost", "Peer", "Its cost", "Ratio", "Range", "Target", "Met"], &lines);
    Ok(())
}

fn measure(export: &Executable, row_flags: &str, user_flags: &[String]) -> Result<Figures> {
    let flags: Vec<_> = user_flags.iter().map(String::as_str).chain(row_flags.split(' ')).collect();
    let mut command = export.command();
    command.args(["--fixed-fps", "60", "--"]);
    let figures = measure_command(command, "crowd", &flags, TIME_LIMIT)?;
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
