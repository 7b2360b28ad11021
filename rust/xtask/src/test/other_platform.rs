//! The suites of `cargo xtask test --target`, which try a library as it is released.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::new_user;
use crate::addon;
use crate::cross::{Runner, wine};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::library::ENTRY_POINT;
use crate::package::Package;
use crate::platform::Platform;
use crate::project::{self, Clock, Project};

/// Under qemu, Godot takes over ten times as long.
const TIME_LIMIT: Duration = Duration::from_secs(1800);
const RECORD: &str = "res://platform/record.gd";
const REPLAY: &str = "res://addons/kcc/debug/replay.gd";

/// Loads a library, and prints whether it has a function.
const LOADER: &str = r#"#include <stdio.h>
#include <windows.h>
int main(int count, char **arguments) {
    HMODULE library = LoadLibraryA(arguments[1]);
    if (!library) return printf("cannot load it: error %lu\n", GetLastError()), 1;
    if (!GetProcAddress(library, arguments[2])) return printf("it has no %s\n", arguments[2]), 1;
    return !FreeLibrary(library);
}"#;

/// Returns how many tests passed.
type Steps = fn(Platform, Echo) -> Result<usize>;

/// The name and the steps of each suite that this machine can run.
pub fn suites(platform: Platform) -> Result<Vec<(&'static str, Steps)>> {
    Ok(match Runner::of(platform)? {
        Runner::Host => vec![("package", package), ("course", course)],
        Runner::Qemu => vec![("package", package), ("replay", replay), ("course", course)],
        Runner::Wine => vec![("load", load_under_wine)],
    })
}

fn godot_for(platform: Platform) -> Result<Godot> {
    if Runner::of(platform)? == Runner::Qemu { Godot::emulated() } else { Godot::find() }
}

/// Unzips a package with this library alone into an empty project, and plays it.
fn package(platform: Platform, echo: Echo) -> Result<usize> {
    let (godot, mut package) = (godot_for(platform)?, Package::gather()?);
    package.keep_only(&[platform])?;
    let game = new_user::unzip(&godot, &package)?;
    new_user::follow_manual(&game, echo)?;
    if Runner::of(platform)? == Runner::Host {
        new_user::play_export(&game, echo)?;
    }
    Ok(1)
}

fn course(platform: Platform, echo: Echo) -> Result<usize> {
    let godot = godot_for(platform)?;
    Project::Tests.prepare(&godot)?;
    let command = project::script_command(&godot, project::COURSE, Clock::Unthrottled, &[]);
    Group::run_one(command, TIME_LIMIT, echo, |run| run.passed_tests())
}

/// Replays a recording of this machine's on the platform. A recording holds its hulls and poses ready made, so the
/// platform must also walk the same level to the same bits.
fn replay(platform: Platform, echo: Echo) -> Result<usize> {
    let (here, there, folder) = (Godot::find()?, godot_for(platform)?, tempfile::tempdir()?);
    addon::build_for(Platform::host()?)?;
    Project::Tests.prepare(&here)?;
    let command = |godot: &Godot, script: &str, file: &str| {
        let mut command = project::script_command(godot, script, Clock::Unthrottled, &[]);
        command.arg(folder.path().join(file));
        command
    };
    let record = |godot: &Godot, file: &str| {
        Group::run_one(command(godot, RECORD, file), TIME_LIMIT, echo, |run| {
            run.check_clean()?;
            Ok(run.line_after("walk=").context("the run printed no hash")?.to_owned())
        })
    };
    let ours = record(&here, "ours.kccrec")?;
    Group::run_one(command(&there, REPLAY, "ours.kccrec"), TIME_LIMIT, echo, |run| run.check_clean())?;
    ensure!(record(&there, "theirs.kccrec")? == ours, "the same walk gives other bits on {platform}");
    Ok(2)
}

/// There is no Godot for Windows to run, so this does what Godot would do first.
fn load_under_wine(platform: Platform, echo: Echo) -> Result<usize> {
    let folder = tempfile::tempdir()?;
    let loader = folder.path().join("loader.exe");
    wine::compile(LOADER, &loader)?;
    let mut command = wine::command()?;
    command.arg(loader).arg(addon::library_path(platform)).arg(ENTRY_POINT);
    Group::run_one(command, TIME_LIMIT, echo, |run| run.check_exit()).map(|()| 1)
}
