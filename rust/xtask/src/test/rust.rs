//! Runs the tests of the crates that need no engine.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::group::{Echo, Group};
use crate::workspace::{cargo, output_of};

const TIME_LIMIT: Duration = Duration::from_secs(360);

/// Runs the tests whose names contain `filter`, and returns how many passed.
pub fn run(filter: Option<&str>) -> Result<usize> {
    // Compiling comes first, so that a slow machine's build does not count as a hang.
    output_of(cargo_test().arg("--no-run"))?;
    let mut command = cargo_test();
    command.args(["--quiet", "--no-fail-fast", "--"]).args(filter);
    Group::run_one(command, TIME_LIMIT, Echo::Live, |run| {
        run.check_exit()?;
        Ok(run.lines.iter().filter_map(|line| passed_count(line)).sum())
    })
}

fn cargo_test() -> Command {
    let mut command = cargo();
    command.args(["test", "--workspace", "--exclude", "kcc-godot"]);
    command
}

fn passed_count(line: &str) -> Option<usize> {
    line.strip_prefix("test result: ok. ")?.split_once(" passed")?.0.parse().ok()
}
