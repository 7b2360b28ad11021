//! The Godot projects of the checkout, and what they need before they can run.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink as symlink_dir;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::{addon, files, workspace};

/// The script of `tests/` that runs the collision course.
pub const COURSE: &str = "res://course/run.gd";

const IMPORT_TIME_LIMIT: Duration = Duration::from_secs(180);

/// A Godot project that uses the addon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Project {
    /// The multiplayer demo.
    Demo,
    /// The in-engine tests and the benchmarks.
    Tests,
}

impl Project {
    /// Every project.
    pub const ALL: [Self; 2] = [Self::Tests, Self::Demo];

    /// The name of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Demo => "demo",
            Self::Tests => "tests",
        }
    }

    /// Its folder.
    pub fn path(self) -> PathBuf {
        workspace::root().join(self.name())
    }

    /// A command that runs Godot in the project.
    pub fn command(self, godot: &Godot) -> Command {
        godot.command_in(&self.path())
    }

    /// A command that runs one of its scripts headless, ready for the script's own flags.
    pub fn script_command(self, godot: &Godot, script: &str, clock: Clock) -> Command {
        let mut command = self.command(godot);
        command.arg("--headless");
        if clock == Clock::Unthrottled {
            command.args(["--fixed-fps", "60"]);
        }
        command.args(["-s", script, "--"]);
        command
    }

    /// Gives the project the addon, and imports it so that resources and `class_name` scripts resolve.
    pub fn prepare(self, godot: &Godot) -> Result<()> {
        let (name, path) = (self.name(), self.path());
        ensure!(path.join("project.godot").is_file(), "{name}/project.godot is missing");
        link_addon(&path).with_context(|| format!("cannot put the addon into {name}/"))?;
        list_extension(&path)?;

        eprintln!("Importing {name}/");
        let mut command = self.command(godot);
        command.args(["--headless", "--import"]);
        Group::run_one(command, IMPORT_TIME_LIMIT, Echo::OnFailure, |run| run.check_clean())
            .with_context(|| format!("cannot import {name}/"))
    }
}

/// Builds the addon and makes `projects` ready to run. Returns the Godot that imported them.
pub fn build_and_prepare(projects: &[Project]) -> Result<Godot> {
    // Before the long build, so that a wrong GODOT4_BIN is reported at once.
    let godot = Godot::find()?;
    addon::build()?;
    for project in projects {
        project.prepare(&godot)?;
    }
    Ok(godot)
}

/// How fast a script's ticks follow each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// One tick a frame, as fast as the processor allows.
    Unthrottled,
    /// Sixty a second, as ENet needs.
    RealTime,
}

/// A command that runs a script of `tests/` headless, ready for the script's own flags.
///
/// `features` are the tags that `tests/project.godot` has overrides for.
pub fn script_command(godot: &Godot, script: &str, clock: Clock, features: &[&str]) -> Command {
    let mut command = Project::Tests.script_command(godot, script, clock);
    command.env("GODOT_EDITOR_CUSTOM_FEATURES", features.join(","));
    command
}

fn link_addon(project: &Path) -> Result<()> {
    let link = project.join(addon::FOLDER);
    // Relative, so that the checkout can move.
    let target: PathBuf = Path::new("../..").join(addon::FOLDER).components().collect();
    if fs::read_link(&link).is_ok_and(|current| current == target) {
        return Ok(());
    }
    if link.symlink_metadata().is_ok() {
        fs::remove_dir_all(&link)?;
    }
    fs::create_dir_all(project.join("addons"))?;
    // Windows allows links only in developer mode, and some file systems have none.
    symlink_dir(target, &link).or_else(|_| files::copy_folder(&workspace::root().join(addon::FOLDER), &link))
}

/// Tells a project of the extension. A headless import that has to discover it by itself aborts on exit.
pub fn list_extension(project: &Path) -> Result<()> {
    let extension = format!("res://{}/kcc.gdextension", addon::FOLDER);
    let file = project.join(".godot/extension_list.cfg");
    let listed = fs::read_to_string(&file).unwrap_or_default();
    if listed.lines().any(|line| line == extension) {
        return Ok(());
    }
    files::replace(&file, format!("{extension}\n{listed}").as_bytes())
}
