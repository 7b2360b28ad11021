//! Runs the benchmarks of `tests/bench/` and prints their medians as Markdown tables.

mod crowd;
mod figures;
mod lossy;
mod table;

use anyhow::Result;

use crate::addon;
use crate::project::Project;

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Options {
    /// The benchmark to run; all of them if left out.
    benchmark: Option<Benchmark>,
    /// Flags for the benchmark's script, such as --count=100 or --bump.
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// The cost of a walking crowd, beside CharacterBody3D.
    Crowd,
    /// Prediction and bandwidth over a link with delay and loss.
    Lossy,
}

/// Runs the chosen benchmarks.
pub fn run(options: &Options) -> Result<()> {
    let godot = addon::build_for(&[Project::Tests])?;
    match options.benchmark {
        Some(Benchmark::Crowd) => crowd::run(&godot, &options.flags),
        Some(Benchmark::Lossy) => lossy::run(&godot, &options.flags),
        None => crowd::run(&godot, &[]).and_then(|()| lossy::run(&godot, &[])),
    }
}
