//! Checks that a program is a Godot that can run the tests.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::group::{Echo, Group};

/// The test runners need `Logger`, which came with 4.5. The addon itself asks for less.
const OLDEST_MINOR: u32 = 5;
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Runs the program and checks the version that it prints.
pub fn check(program: &Path) -> Result<()> {
    let mut command = Command::new(program);
    command.arg("--version");
    let lines = Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
        run.check_exit()?;
        Ok(run.lines.clone())
    });
    check_output(&lines.with_context(|| format!("`{} --version` failed", program.display()))?)
}

fn check_output(lines: &[String]) -> Result<()> {
    let version = lines.iter().find_map(|line| {
        let mut parts = line.split('.');
        Some((parts.next()?.parse::<u32>().ok()?, parts.next()?.parse::<u32>().ok()?))
    });
    let (major, minor) = version.context("its `--version` prints no Godot version")?;
    ensure!(
        major == 4 && minor >= OLDEST_MINOR,
        "it is Godot {major}.{minor}, but 4.{OLDEST_MINOR} or a later Godot 4 is needed"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recent_godot_4_is_accepted() {
        let accepts = |line: &str| check_output(&["a notice".to_owned(), line.to_owned()]).is_ok();
        for line in ["4.5.stable.official.876b29033", "4.6.3.stable.debian4.6.3+ds-2", "4.10.dev1.mono"] {
            assert!(accepts(line), "{line}");
        }
        for line in ["3.6.stable.official", "4.4.1.stable.official", "5.5.stable", "true (GNU coreutils) 9.1"]
        {
            assert!(!accepts(line), "{line}");
        }
    }
}
