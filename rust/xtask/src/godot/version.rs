//! Checks that a program is a Godot that can run the tests.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::group::{Echo, Group};

/// The test runners need `Logger`, which came with 4.5. The addon itself asks for less.
const OLDEST_MINOR: u32 = 5;
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Which release a Godot is.
pub struct Version {
    /// Such as `4.5` or `4.6.3`.
    pub number: String,
    /// Such as `stable` or `rc1`.
    pub status: String,
}

/// Runs the program and checks the version that it prints.
pub fn check(program: &Path) -> Result<Version> {
    let mut command = Command::new(program);
    command.arg("--version");
    let lines = Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
        run.check_exit()?;
        Ok(run.lines.clone())
    });
    check_output(&lines.with_context(|| format!("`{} --version` failed", program.display()))?)
}

fn check_output(lines: &[String]) -> Result<Version> {
    let version = lines.iter().find_map(|line| {
        let mut parts = line.split('.');
        Some((parts.next()?.parse::<u32>().ok()?, parts.next()?.parse::<u32>().ok()?, line))
    });
    let (major, minor, line) = version.context("its `--version` prints no Godot version")?;
    ensure!(
        major == 4 && minor >= OLDEST_MINOR,
        "it is Godot {major}.{minor}, but 4.{OLDEST_MINOR} or a later Godot 4 is needed"
    );
    let parts: Vec<_> = line.split('.').collect();
    let numbers = parts.iter().take_while(|part| part.parse::<u32>().is_ok()).count();
    let status = parts.get(numbers).context("its `--version` prints no status, such as `stable`")?;
    Ok(Version { number: parts[..numbers].join("."), status: (*status).to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_is_named_as_its_downloads_are() {
        for (line, number) in [("4.5.stable.official.876", "4.5"), ("4.6.3.stable.debian4.6.3+ds-2", "4.6.3")]
        {
            let version = check_output(&[line.to_owned()]).unwrap();
            assert_eq!((version.number.as_str(), version.status.as_str()), (number, "stable"));
        }
    }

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
