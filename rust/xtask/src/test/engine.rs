//! Runs one in-engine suite.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::suites::{Kind, Suite};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::project::{self, Clock};

/// A suite counts as hung after this long.
const TIME_LIMIT: Duration = Duration::from_secs(240);
const PEER_SCRIPT: &str = "res://process/peer.gd";

/// Runs the part of `suite` that `filter` selects, and returns how many tests passed.
pub fn run(godot: &Godot, suite: &Suite, filter: Option<&str>, echo: Echo) -> Result<usize> {
    // A filter that names the suite selects all of it.
    let only = filter.filter(|filter| !suite.name.contains(filter));
    match suite.kind {
        Kind::Runner { script, features, environment } => {
            let mut command = project::script_command(godot, script, Clock::Unthrottled, features);
            command.envs(environment.iter().copied()).args(only.map(|only| format!("--only={only}")));
            Group::run_one(command, TIME_LIMIT, echo, |run| {
                let passed = run.passed_tests()?;
                run.check_features(features)?;
                ensure!(passed > 0 || only.is_some(), "{script} found no test");
                Ok(passed)
            })
        }
        _ if only.is_some() => Ok(0),
        Kind::Steps(steps) | Kind::RealTimeSteps(steps) => steps(godot, echo).map(|()| 1),
        Kind::Peers { flags } => {
            Group::run(TIME_LIMIT, echo, |group| play_match(godot, flags, group)).map(|()| 1)
        }
    }
}

fn play_match(godot: &Godot, flags: &[&str], group: &mut Group) -> Result<()> {
    let peer = |role: &str, port: Option<u16>| {
        let mut command = project::script_command(godot, PEER_SCRIPT, Clock::RealTime, &[]);
        command.arg(format!("--role={role}")).args(flags);
        command.args(port.map(|port| format!("--port={port}")));
        command
    };
    group.start("server", peer("server", None))?;
    let port = group.wait_for_port("server")?;
    group.start("client", peer("client", Some(port)))?;
    group.wait_for_line("server", "ready for late joiner")?;
    group.start("late joiner", peer("late", Some(port)))?;
    group.check_all_pass()
}
