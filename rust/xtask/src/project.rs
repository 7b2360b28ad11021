//! The Godot projects of the checkout, and what they need before they can run.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink as symlink_dir;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::{addon, files, workspace};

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

    /// Gives the project the addon, and imports it so that resources and `class_name` scripts resolve.
    pub fn prepare(self, godot: &Godot) -> Result<()> {
        let (name, path) = (self.name(), self.path());
        ensure!(path.join("project.godot").is_file(), "{name}/project.godot is missing");
        link_addon(&path).with_context(|| format!("cannot put the addon into {name}/"))?;
        list_extension(&path)?;

        eprintln!("Importing {name}/");
        let mut command = godot.command(self);
        command.args(["--headless", "--import"]);
        Group::run_one(command, IMPORT_TIME_LIMIT, Echo::OnFailure, |run| run.check_clean())
            .with_context(|| format!("cannot import {name}/"))
    }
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
