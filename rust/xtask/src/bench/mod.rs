//! Runs the benchmarks and prints their medians as Markdown tables, beside their targets.

mod brawl;
mod course;
mod crowd;
mod entities;
mod export;
mod figures;
mod level;
mod lossy;
mod replay;
mod server;
mod table;

use std::num::NonZeroUsize;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::figures::Figures;
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::project::{self, Clock, Project};
use crate::workspace::{cargo, run_tool};

const JOLT: &[&str] = &["jolt"];

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Options {
    /// The benchmark to run; all of them if left out.
    benchmark: Option<Benchmark>,
    /// Measure only the rows whose names contain this.
    #[arg(long, requires = "benchmark")]
    only: Option<String>,
    /// How many runs each median is taken over.
    #[arg(long)]
    runs: Option<NonZeroUsize>,
    /// Flags for the benchmark's script, such as --count=100 or --rtt=50. They come last.
    #[arg(allow_hyphen_values = true, trailing_var_arg = true, requires = "benchmark")]
    flags: Vec<String>,
}

impl Options {
    /// The rows that `--only` selects.
    fn choose<'a, Row>(&self, rows: &'a [Row], label: fn(&Row) -> &str) -> Result<Vec<&'a Row>> {
        let only = self.only.as_deref().unwrap_or_default();
        let chosen: Vec<_> = rows.iter().filter(|row| label(row).contains(only)).collect();
        let labels: Vec<_> = rows.iter().map(label).collect();
        ensure!(!chosen.is_empty(), "no row's name contains `{only}`. They are:\n{}", labels.join("\n"));
        Ok(chosen)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    /// The cases of the collision course that the addon and CharacterBody3D fail, on both physics engines.
    Course,
    /// The whole-frame cost of a crowd in a release export, beside CharacterBody3D.
    Crowd,
    /// The cost of a move without the engine, beside Jolt's CharacterVirtual.
    Core,
    /// The cost of many static bodies, and of loading a large mesh.
    Level,
    /// The cost of entities: at rest, in flight and in a rollback.
    Entities,
    /// The cost of a rollback, beside that of a tick.
    Replay,
    /// Memory per character.
    Memory,
    /// The network under people's hands: bytes, bumps, bad links and large matches.
    Brawl,
    /// The best case of that, with bots, over ENet.
    Lossy,
    /// An exported dedicated server with 64 clients, for five minutes.
    Server,
}

/// Runs the chosen benchmarks.
pub fn run(options: &Options) -> Result<()> {
    let godot = || project::build_and_prepare(&[Project::Tests]);
    for benchmark in options.benchmark.as_ref().map_or(Benchmark::value_variants(), std::slice::from_ref) {
        match benchmark {
            Benchmark::Course => course::run(&godot()?, options),
            Benchmark::Crowd => crowd::run(&godot()?, options),
            Benchmark::Core => run_core(options),
            Benchmark::Level => level::run(&godot()?, options),
            Benchmark::Entities => entities::run(&godot()?, options),
            Benchmark::Replay => replay::run(&godot()?, options),
            Benchmark::Memory => crowd::run_memory(&godot()?, options),
            Benchmark::Brawl => brawl::run(&godot()?, options),
            Benchmark::Lossy => lossy::run(&godot()?, options),
            Benchmark::Server => server::run(&godot()?, options),
        }?;
    }
    Ok(())
}

fn run_core(options: &Options) -> Result<()> {
    let mut command = cargo();
    command.args(["bench", "-p", "kcc-core", "--bench", "crowd", "--"]);
    command.args(options.runs.map(|runs| format!("--runs={runs}")));
    run_tool(command.args(&options.only).args(&options.flags))
}

/// Runs a script unthrottled on Jolt, the faster of the two engines, and reads its figures.
fn measure_on_jolt(
    godot: &Godot,
    script: &str,
    flags: &[impl AsRef<str>],
    limit: Duration,
) -> Result<Figures> {
    let flags: Vec<_> = flags.iter().map(AsRef::as_ref).collect();
    measure_command(project::script_command(godot, script, Clock::Unthrottled, JOLT), script, &flags, limit)
}

/// Runs a benchmark with its flags, checks that it was on Jolt, and reads its figures.
fn measure_command(mut command: Command, name: &str, flags: &[&str], limit: Duration) -> Result<Figures> {
    command.args(flags);
    Group::run_one(command, limit, Echo::OnFailure, |run| {
        run.check_clean()?;
        run.check_features(JOLT)?;
        let figures = Figures::read(run)?;
        eprintln!("{}: {figures}", [&[name], flags].concat().join(" "));
        Ok(figures)
    })
}
