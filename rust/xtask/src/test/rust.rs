//! Runs the tests of the crates that need no engine.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::cross::Toolchain;
use crate::group::{Echo, Group};
use crate::workspace::{cargo, output_of};

const TIME_LIMIT: Duration = Duration::from_secs(360);
/// Under qemu, the tests take over twenty times as long.
const EMULATED_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// Runs the tests whose names contain `filter`, and returns how many passed.
pub fn run(filter: Option<&str>) -> Result<usize> {
    let cargo_test = || {
        let mut command = cargo();
        command.args(["test", "--workspace", "--exclude", "kcc-godot"]);
        Ok(command)
    };
    build_and_run(cargo_test, filter, TIME_LIMIT)
}

/// The same for kcc-core and kcc-net alone, built for a platform.
pub fn run_for(toolchain: &Toolchain, filter: Option<&str>) -> Result<usize> {
    let cargo_test = || {
        let mut command = toolchain.cargo_test()?;
        command.args(["-p", "kcc-core", "-p", "kcc-net", "--tests"]);
        Ok(command)
    };
    build_and_run(cargo_test, filter, EMULATED_TIME_LIMIT)
}

fn build_and_run(
    cargo_test: impl Fn() -> Result<Command>,
    filter: Option<&str>,
    time_limit: Duration,
) -> Result<usize> {
    // Compiling comes first, so that a slow machine's build does not count as a hang.
    output_of(cargo_test()?.arg("--no-run"))?;
    let mut command = cargo_test()?;
    command.args(["--quiet", "--no-fail-fast", "--"]).args(filter);
    Group::run_one(command, time_limit, Echo::Live, |run| {
        run.check_exit()?;
        Ok(run.lines.iter().filter_map(|line| passed_count(line)).sum())
    })
}

fn passed_count(line: &str) -> Option<usize> {
    line.strip_prefix("test result: ok. ")?.split_once(" passed")?.0.parse().ok()
}
