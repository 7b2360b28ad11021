//! The table of in-engine suites. To add a suite, add a row.

use anyhow::Result;

use super::{new_user, precision};
use crate::demo::scripted;
use crate::godot::Godot;
use crate::group::Echo;
use crate::project::COURSE;

/// Every in-engine suite.
pub const SUITES: &[Suite] = &[
    runner("cases/godot-physics", CASES, GODOT_PHYSICS, &[]),
    runner("cases/jolt", CASES, JOLT, &[]),
    runner("threaded/godot-physics", PHYSICS_CASES, &["physics_thread"], &[]),
    runner("threaded/jolt", PHYSICS_CASES, &["jolt", "physics_thread"], &[]),
    runner("course/substep/godot-physics", COURSE, GODOT_PHYSICS, SUBSTEP),
    runner("course/substep/jolt", COURSE, JOLT, SUBSTEP),
    runner("course/speculative/godot-physics", COURSE, GODOT_PHYSICS, SPECULATIVE),
    runner("course/speculative/jolt", COURSE, JOLT, SPECULATIVE),
    peers("process/builtin/enet", &["--carrier=builtin", "--transport=enet"]),
    peers("process/synchronizer/enet", &["--carrier=synchronizer", "--transport=enet"]),
    peers("process/builtin/websocket", &["--carrier=builtin", "--transport=websocket"]),
    peers("process/synchronizer/websocket", &["--carrier=synchronizer", "--transport=websocket"]),
    steps("demo/tour", scripted::tour),
    Suite { name: "demo/export", kind: Kind::RealTimeSteps(scripted::exported_match) },
    Suite { name: "demo/solo", kind: Kind::RealTimeSteps(scripted::solo) },
    steps("package/zip", new_user::from_zip),
    steps("package/clone", new_user::from_clone),
    steps("package/double-precision", precision::refuses_double),
    steps("package/core-from-git", new_user::core_from_git),
];

const CASES: &str = "res://run.gd";
const PHYSICS_CASES: &str = "res://cases/mirror/run.gd";

const GODOT_PHYSICS: Features = &[];
const JOLT: Features = &["jolt"];

const SUBSTEP: Environment = &[("KCC_CCD_MODE", "0")];
const SPECULATIVE: Environment = &[("KCC_CCD_MODE", "1")];

/// Feature tags of `tests/project.godot`, in this order: `jolt`, `physics_thread`.
type Features = &'static [&'static str];
/// Environment variables and their values.
type Environment = &'static [(&'static str, &'static str)];
type Steps = fn(&Godot, Echo) -> Result<()>;

/// One row of the table.
pub struct Suite {
    /// What the output and filters call it.
    pub name: &'static str,
    /// What it starts.
    pub kind: Kind,
}

/// The ways to run a suite.
pub enum Kind {
    /// One unthrottled script that takes `--only` and reports through `tests/support/report.gd`.
    Runner { script: &'static str, features: Features, environment: Environment },
    /// A server, a client and a late joiner, each a process in real time.
    Peers { flags: &'static [&'static str] },
    /// One test that starts whatever it needs, each with its own time limit.
    Steps(Steps),
    /// The same, for processes that play in real time.
    RealTimeSteps(Steps),
}

impl Suite {
    /// Whether it needs the machine to keep up with the clock.
    pub fn is_real_time(&self) -> bool {
        matches!(self.kind, Kind::Peers { .. } | Kind::RealTimeSteps(_))
    }
}

const fn runner(
    name: &'static str,
    script: &'static str,
    features: Features,
    environment: Environment,
) -> Suite {
    Suite { name, kind: Kind::Runner { script, features, environment } }
}

const fn peers(name: &'static str, flags: &'static [&'static str]) -> Suite {
    Suite { name, kind: Kind::Peers { flags } }
}

const fn steps(name: &'static str, steps: Steps) -> Suite {
    Suite { name, kind: Kind::Steps(steps) }
}
