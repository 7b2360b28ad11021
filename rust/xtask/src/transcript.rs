//! Judges a Godot run by what it printed, because Godot exits 0 after engine and script errors.
//!
//! The lines read here are written by `tests/support/report.gd` and `tests/support/test_case.gd`.

use std::process::ExitStatus;

use anyhow::{Context, Result, bail, ensure};

/// Ends the label of every kind of error: `ERROR: `, `SCRIPT ERROR: `, `SHADER ERROR: `.
const ERROR_LABEL: &str = "ERROR: ";
const WARNING_LABEL: &str = "WARNING: ";
/// Starts the line by which a test claims one logged error, quoting it.
const CLAIM_LABEL: &str = "expected error: ";
/// How the standard library and gdext report a panic.
const PANIC_MARKS: [&str; 3] = ["panicked at", "function panicked", "[panic"];
/// How an error starts and ends that release templates log about the engine's own signals, even with no addon
/// (godotengine/godot#89657, #123751). Only those templates have callables without a name.
const TEMPLATE_FAULT: (&str, &str) =
    ("ERROR: Attempt to disconnect a nonexistent connection", "callable: ''.");
/// The exit code of a runner that found nothing to run.
const NOTHING_MATCHED: i32 = 3;

/// What one process printed, and how it ended.
pub struct Transcript {
    /// The role of the process. Empty if it ran alone.
    pub name: String,
    /// Standard output and standard error together.
    pub lines: Vec<String>,
    /// `None` while it runs.
    pub status: Option<ExitStatus>,
}

impl Transcript {
    /// The transcript of a process that has just started.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), lines: Vec::new(), status: None }
    }

    /// The rest of the first line that starts with `prefix`.
    pub fn line_after(&self, prefix: &str) -> Option<&str> {
        self.lines.iter().find_map(|line| line.strip_prefix(prefix))
    }

    /// Checks that the process exited 0, with no panic and no unexpected error.
    pub fn check_clean(&self) -> Result<()> {
        self.check_log()?;
        self.check_exit()
    }

    /// Checks that the run was clean, and logged no warning either.
    pub fn check_silent(&self) -> Result<()> {
        self.check_clean()?;
        match self.lines.iter().find_map(|line| line.split_once(WARNING_LABEL)) {
            Some((_, warning)) => bail!("{} logged a warning: {warning}", self.subject()),
            None => Ok(()),
        }
    }

    /// Checks that the process exited 0.
    pub fn check_exit(&self) -> Result<()> {
        let status = self.status.with_context(|| format!("{} did not end", self.subject()))?;
        ensure!(status.success(), "{} ended with {status}", self.subject());
        Ok(())
    }

    /// Checks that there was no panic, and that a test claimed each logged error.
    ///
    /// A claim excuses one earlier error with the same text. So an error that the runner cannot see, such as one
    /// at start-up or a leak at exit, always fails the run.
    pub fn check_log(&self) -> Result<()> {
        let mut unclaimed = Vec::new();
        for line in &self.lines {
            if PANIC_MARKS.iter().any(|mark| line.contains(mark)) {
                bail!("{} panicked: {line}", self.subject());
            } else if line.starts_with(TEMPLATE_FAULT.0) && line.ends_with(TEMPLATE_FAULT.1) {
                continue;
            } else if let Some(claim) = line.strip_prefix(CLAIM_LABEL) {
                if let Some(index) = unclaimed.iter().rposition(|&error| error == claim) {
                    unclaimed.remove(index);
                }
            } else if let Some((_, error)) = line.split_once(ERROR_LABEL) {
                unclaimed.push(error);
            } else if line.ends_with(ERROR_LABEL.trim_end()) {
                unclaimed.push("(an empty first line)");
            }
        }
        match unclaimed[..] {
            [] => Ok(()),
            [error] => bail!("{} logged an error: {error}", self.subject()),
            [first, ..] => bail!("{} logged {} errors, first: {first}", self.subject(), unclaimed.len()),
        }
    }

    /// Checks that the feature tags asked for are the ones that took effect.
    pub fn check_features(&self, wanted: &[&str]) -> Result<()> {
        let found = self.line_after("features=").context("the run did not print its `features=` line")?;
        ensure!(found == wanted.join(","), "asked for the features {wanted:?}, but ran with `{found}`");
        Ok(())
    }

    /// Judges a runner that ends with the line `N passed, M failed`, and returns N, which may be zero.
    pub fn passed_tests(&self) -> Result<usize> {
        let summary = self.lines.iter().rev().find_map(|line| {
            let (passed, failed) = line.strip_suffix(" failed")?.split_once(" passed, ")?;
            Some((passed.parse::<usize>().ok()?, failed.parse::<usize>().ok()?))
        });
        let Some((passed, failed)) = summary else {
            self.check_clean().context("the run ended without its summary line")?;
            bail!("the run ended without its summary line");
        };
        ensure!(failed == 0, "{passed} passed, {failed} failed");
        self.check_log()?;
        if passed > 0 || self.status.and_then(|status| status.code()) != Some(NOTHING_MATCHED) {
            self.check_exit()?;
        }
        Ok(passed)
    }

    fn subject(&self) -> String {
        if self.name.is_empty() { "the process".to_owned() } else { format!("the {}", self.name) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcript(text: &str) -> Transcript {
        let lines = text.lines().map(str::to_owned).collect();
        Transcript { name: String::new(), lines, status: Some(ExitStatus::default()) }
    }

    fn failure(text: &str) -> String {
        format!("{:#}", transcript(text).passed_tests().unwrap_err())
    }

    #[test]
    fn a_claimed_error_and_a_warning_pass() {
        let run =
            transcript("ERROR: bad radius\nexpected error: bad radius\nWARNING: hm\n2 passed, 0 failed");
        assert_eq!(run.passed_tests().unwrap(), 2);
    }

    #[test]
    fn a_warning_is_not_silence() {
        assert!(transcript("PASS").check_silent().is_ok());
        assert!(transcript("WARNING: hm").check_silent().unwrap_err().to_string().ends_with("hm"));
    }

    #[test]
    fn an_error_fails_a_run_that_exits_zero() {
        assert!(failure("SCRIPT ERROR: null instance\n1 passed, 0 failed").ends_with("null instance"));
        assert!(failure("1 passed, 0 failed\nERROR: 1 RID leaked").ends_with("1 RID leaked"));
        assert!(failure("ERROR:\n1 passed, 0 failed").contains("logged an error"));
    }

    #[test]
    fn a_claim_excuses_one_earlier_error_with_the_same_text() {
        for log in [
            "ERROR: a\nERROR: a\nexpected error: a",
            "ERROR: ab\nexpected error: a",
            "expected error: a\nERROR: a",
        ] {
            assert!(failure(&format!("{log}\n1 passed, 0 failed")).contains("logged an error"), "{log}");
        }
    }

    #[test]
    fn only_the_fault_of_release_templates_is_excused() {
        let log = |callable| format!("{} from 'A'. Signal: 'b', callable: '{callable}'.", TEMPLATE_FAULT.0);
        assert!(transcript(&log("")).check_log().is_ok());
        assert!(transcript(&log("Node::on_b")).check_log().is_err());
    }

    #[test]
    fn a_panic_cannot_be_claimed() {
        let text = "ERROR: [panic src/a.rs:1] x\nexpected error: [panic src/a.rs:1] x\n1 passed, 0 failed";
        assert!(failure(text).contains("panicked"));
        assert!(failure("thread 'main' panicked at a.rs:1:1:\n1 passed, 0 failed").contains("panicked"));
    }

    #[test]
    fn the_summary_must_be_there_and_count_no_failure() {
        assert_eq!(failure("PASS one"), "the run ended without its summary line");
        assert_eq!(failure("3 passed, 1 failed"), "3 passed, 1 failed");
    }

    #[test]
    fn a_run_on_other_physics_fails() {
        assert!(transcript("features=jolt").check_features(&["jolt"]).is_ok());
        assert!(transcript("features=").check_features(&["jolt"]).is_err());
        assert!(transcript("features=jolt").check_features(&[]).is_err());
    }
}
