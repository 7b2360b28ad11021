//! The collision course, run by the addon and by CharacterBody3D on both physics engines.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{JOLT, Options, table};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::project::{self, Clock};

const TIME_LIMIT: Duration = Duration::from_secs(240);

/// Each controller's name and the flag that selects it.
const CONTROLLERS: [(&str, Option<&str>); 2] =
    [("Ours", None), ("CharacterBody3D", Some("--character-body"))];
/// Each physics engine's name and its feature tags.
const ENGINES: [(&str, &[&str]); 2] = [("Godot Physics", &[]), ("Jolt", JOLT)];

/// For each case by name, the limits that it missed, or `None` if it passed.
type Verdicts = BTreeMap<String, Option<String>>;

/// Runs the course four times, and prints what was missed and a table of the verdicts.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    let mut header = vec!["Case".to_owned()];
    let mut columns = Vec::new();
    for (controller, flag) in CONTROLLERS {
        for (engine, features) in ENGINES {
            let title = format!("{controller}, {engine}");
            let verdicts = run_course(godot, options, flag, features)?;
            for (case, missed) in &verdicts {
                missed.iter().for_each(|missed| println!("{title}, {case}: {missed}"));
            }
            header.push(title);
            columns.push(verdicts);
        }
    }
    ensure!(columns.iter().all(|column| column.keys().eq(columns[0].keys())), "the runs had different cases");
    table::print(&header.iter().map(String::as_str).collect::<Vec<_>>(), &rows(&columns));
    Ok(())
}

fn run_course(godot: &Godot, options: &Options, flag: Option<&str>, features: &[&str]) -> Result<Verdicts> {
    let mut command = project::script_command(godot, project::COURSE, Clock::Unthrottled, features);
    command.args(flag).args(options.only.iter().map(|only| format!("--only={only}"))).args(&options.flags);
    Group::run_one(command, TIME_LIMIT, Echo::OnFailure, |run| {
        // A failed case is a result here, so the exit code does not count.
        run.check_log()?;
        run.check_features(features)?;
        let verdicts: Verdicts = run.lines.iter().filter_map(|line| verdict(line)).collect();
        ensure!(!verdicts.is_empty(), "the course ran no case");
        let passed = count_passed(&verdicts);
        let summary = format!("{passed} passed, {} failed", verdicts.len() - passed);
        ensure!(run.lines.contains(&summary), "the course did not end with `{summary}`");
        Ok(verdicts)
    })
}

/// Reads a line such as `FAIL crest: airborne 3 ticks vs max 0`.
fn verdict(line: &str) -> Option<(String, Option<String>)> {
    let (word, rest) = line.split_once(' ')?;
    let (case, figures) = rest.split_once(": ")?;
    matches!(word, "PASS" | "FAIL").then(|| (case.to_owned(), (word == "FAIL").then(|| figures.to_owned())))
}

fn count_passed(verdicts: &Verdicts) -> usize {
    verdicts.values().filter(|missed| missed.is_none()).count()
}

/// One row for each case, and one for the totals.
fn rows(columns: &[Verdicts]) -> Vec<Vec<String>> {
    let row = |label: &str, cell: &dyn Fn(&Verdicts) -> String| -> Vec<String> {
        [label.to_owned()].into_iter().chain(columns.iter().map(cell)).collect()
    };
    let cases = columns[0]
        .keys()
        .map(|case| row(case, &|column| if column[case].is_none() { "pass" } else { "FAIL" }.to_owned()));
    cases.chain([row("Passed", &|column| format!("{} of {}", count_passed(column), column.len()))]).collect()
}
