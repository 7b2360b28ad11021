//! Runs the Rust tests, and then the in-engine suites that [`suites`] lists.

mod engine;
mod new_user;
mod other_platform;
mod precision;
mod rust;
mod suites;

use std::time::Instant;

use anyhow::{Result, bail};

use self::suites::{SUITES, Suite};
use crate::addon;
use crate::cross::Toolchain;
use crate::godot::Godot;
use crate::group::Echo;
use crate::parallel;
use crate::platform::Platform;
use crate::project::{self, Project};

const PARALLEL_SUITES: usize = 2;

/// The arguments of `cargo xtask test`.
#[derive(clap::Args)]
pub struct Options {
    /// Run only the suites, Rust tests and in-engine tests whose names contain this.
    filter: Option<String>,
    /// Leave out the Rust tests.
    #[arg(long, conflicts_with = "rust_only")]
    engine_only: bool,
    /// Leave out the in-engine suites. This needs neither Godot nor the library.
    #[arg(long)]
    rust_only: bool,
    /// Show all that the suites print, and run them one at a time.
    #[arg(long, short)]
    verbose: bool,
    /// Test release builds for this platform instead, under Wine or qemu if need be.
    #[arg(long)]
    target: Option<Platform>,
}

/// How many tests of one suite passed, or why the suite failed.
struct Outcome {
    suite: &'static str,
    passed: Result<usize>,
}

/// Runs every selected suite, even after one has failed.
pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref();
    if let Some(platform) = options.target {
        return conclude(&run_for(platform, options)?, filter);
    }
    let godot = if options.rust_only { None } else { Some(project::build_and_prepare(&[Project::Tests])?) };
    let mut outcomes = Vec::new();
    if !options.engine_only {
        outcomes.push(observe("rust", || rust::run(filter)));
    }
    if let Some(godot) = &godot {
        let (echo, workers) =
            if options.verbose { (Echo::Live, 1) } else { (Echo::OnFailure, PARALLEL_SUITES) };
        // A suite in real time would miss ticks beside one that takes all the processor it can get.
        let (real_time, unthrottled) = SUITES.iter().partition(|suite| suite.is_real_time());
        outcomes.extend(run_suites(godot, unthrottled, filter, echo, workers));
        outcomes.extend(run_suites(godot, real_time, filter, echo, workers));
    }
    conclude(&outcomes, filter)
}

fn run_for(platform: Platform, options: &Options) -> Result<Vec<Outcome>> {
    let filter = options.filter.as_deref();
    let mut suites = other_platform::suites(platform)?;
    suites.retain(|(name, _)| !options.rust_only && filter.is_none_or(|filter| name.contains(filter)));
    let toolchain = Toolchain::find(platform)?;
    let mut outcomes = Vec::new();
    if !options.engine_only {
        outcomes.push(observe("rust", || rust::run_for(&toolchain, filter)));
    }
    if !suites.is_empty() {
        addon::build_for(platform)?;
    }
    let echo = if options.verbose { Echo::Live } else { Echo::OnFailure };
    outcomes.extend(suites.into_iter().map(|(name, steps)| observe(name, || steps(platform, echo))));
    Ok(outcomes)
}

fn run_suites(
    godot: &Godot,
    suites: Vec<&Suite>,
    filter: Option<&str>,
    echo: Echo,
    workers: usize,
) -> Vec<Outcome> {
    parallel::map(&suites, workers, |suite| observe(suite.name, || engine::run(godot, suite, filter, echo)))
}

/// Runs one suite and prints its result.
fn observe(suite: &'static str, run: impl FnOnce() -> Result<usize>) -> Outcome {
    let began = Instant::now();
    let passed = run();
    match &passed {
        Ok(0) => println!("  --   {suite}: nothing matches the filter"),
        Ok(count) => println!("  ok   {suite}: {count} passed in {:.1?}", began.elapsed()),
        Err(error) => println!("FAILED {suite}: {error:#}"),
    }
    Outcome { suite, passed }
}

fn conclude(outcomes: &[Outcome], filter: Option<&str>) -> Result<()> {
    let failed: Vec<_> = outcomes.iter().filter(|outcome| outcome.passed.is_err()).map(|o| o.suite).collect();
    if !failed.is_empty() {
        bail!("these suites failed: {}", failed.join(", "));
    }
    match outcomes.iter().flat_map(|outcome| &outcome.passed).sum::<usize>() {
        0 => bail!("no suite or test matches `{}`", filter.unwrap_or_default()),
        total => println!("{total} passed"),
    }
    Ok(())
}
