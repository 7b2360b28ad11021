//! The network under people's hands: bytes, bumps, bad links and large matches.

use std::time::Duration;

use anyhow::Result;

use super::figures::{Figures, median};
use super::table::{self, Target};
use super::{Options, measure_on_jolt};
use crate::godot::Godot;

const SEEDS: usize = 5;
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// A scene's server time is also given as a multiple of that of this one, which runs just before it.
const SMALL_MATCH: &str = "--watchers=1";
const TIMES_SMALL: &str = "server_times";

struct Scene {
    name: &'static str,
    flags: &'static str,
    /// Each label, its figure, and the most that it may be.
    rows: &'static [(&'static str, &'static str, Option<f64>)],
}

const BYTES: &str = "bytes down for a character in a tick";
const DOWN: (&str, &str, Option<f64>) = ("download, kB/s", "down_kb_per_s", None);
const WRONG: &str = "ticks wrong, %";
const LARGEST: &str = "largest correction, m";
const POPS: &str = "pops of a proxy in a minute";

const SCENES: [Scene; 8] = [
    Scene {
        name: "16 players",
        flags: "",
        rows: &[
            (BYTES, "bytes_per_character", Some(18.0)),
            DOWN,
            ("upload, kB/s", "up_kb_per_s", None),
            ("proxies' lag, ms", "proxy_lag_ms", Some(117.0)),
            (WRONG, "wrong_pct", None),
        ],
    },
    Scene {
        name: "compressed",
        flags: "--compress=1",
        rows: &[(BYTES, "bytes_per_character", Some(12.0)), DOWN],
    },
    Scene {
        name: "crowded",
        flags: "--arena=20",
        rows: &[(WRONG, "wrong_pct", Some(2.0)), (LARGEST, "largest_correction_m", Some(0.3))],
    },
    Scene {
        name: "soft pushing",
        flags: "--arena=20 --soft=3",
        rows: &[(WRONG, "wrong_pct", None), (LARGEST, "largest_correction_m", None)],
    },
    Scene {
        name: "bursts",
        flags: "--rtt=200 --jitter=30 --loss=0.05 --burst=100",
        rows: &[(POPS, "pops_per_minute", Some(0.5)), ("inputs missed, %", "missed_pct", Some(1.5))],
    },
    Scene {
        name: "level off",
        flags: "--level_ulps=1",
        rows: &[("ticks resimulated in a tick", "replays_per_tick", Some(0.2))],
    },
    Scene {
        name: "64 players",
        flags: "--players=64 --watchers=1",
        rows: &[
            DOWN,
            ("server's tick, us", "server_us", None),
            ("the same, times 16 players'", TIMES_SMALL, Some(6.0)),
        ],
    },
    Scene {
        name: "128 players",
        flags: "--players=128 --watchers=2",
        rows: &[DOWN, (POPS, "pops_per_minute", Some(0.0)), (WRONG, "wrong_pct", Some(3.0))],
    },
];

/// Measures the chosen scenes and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let (seeds, mut lines) = (options.runs.map_or(SEEDS, usize::from), Vec::new());
    for scene in options.choose(&SCENES, |scene| scene.name)? {
        let runs =
            (1..=seeds).map(|seed| measure(godot, scene, seed, options)).collect::<Result<Vec<_>>>()?;
        for &(label, figure, most) in scene.rows {
            lines.push(Target::row_within(most, &format!("{}: {label}", scene.name), median(&runs, figure)?));
        }
    }
    println!("People at play, on Jolt, median of {seeds} seeds:");
    table::print(&Target::HEADER, &lines);
    Ok(())
}

fn measure(godot: &Godot, scene: &Scene, seed: usize, options: &Options) -> Result<Figures> {
    let play = |flags: &str| -> Result<Figures> {
        let seed = format!("--seed={seed}");
        let given = options.flags.iter().map(String::as_str);
        let flags: Vec<_> = flags.split_whitespace().chain([seed.as_str()]).chain(given).collect();
        let run = measure_on_jolt(godot, "res://bench/brawl.gd", &flags, TIME_LIMIT)?;
        run.check("predicted_share", 0.95..=1.0)?;
        run.check("speed", 2.0..=12.0).map(|()| run)
    };
    let small = scene.rows.iter().any(|row| row.1 == TIMES_SMALL).then(|| play(SMALL_MATCH)).transpose()?;
    let mut run = play(scene.flags)?;
    if let Some(small) = small {
        run.add(TIMES_SMALL, run.get("server_us")? / small.get("server_us")?);
    }
    Ok(run)
}
