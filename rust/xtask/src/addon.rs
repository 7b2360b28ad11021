//! Builds the extension library and puts it into `addons/kcc/bin`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::godot::Godot;
use crate::project::Project;
use crate::workspace::{self, cargo, output_of};

/// The addon's folder, in the checkout and in a Godot project alike.
pub const FOLDER: &str = "addons/kcc";

/// Builds the addon and makes `projects` ready to run. Returns the Godot that imported them.
pub fn build_for(projects: &[Project]) -> Result<Godot> {
    // Before the long build, so that a wrong GODOT4_BIN is reported at once.
    let godot = Godot::find()?;
    let name = format!("{DLL_PREFIX}kcc_godot{DLL_SUFFIX}");
    let library = compile(&name)?;
    let installed = workspace::root().join(FOLDER).join("bin").join(name);
    replace(&library, &installed).with_context(|| format!("cannot write {}", installed.display()))?;
    for project in projects {
        project.prepare(&godot)?;
    }
    Ok(godot)
}

/// Asks cargo where the library went, since both the environment and its configuration can move it.
fn compile(name: &str) -> Result<PathBuf> {
    let arguments = ["build", "--release", "-p", "kcc-godot", "--message-format=json-render-diagnostics"];
    output_of(cargo().args(arguments))?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default())
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .find(|file| file.ends_with(name))
        .with_context(|| format!("cargo built no {name}"))
}

/// Copies by renaming, because writing into a library crashes a Godot that has it loaded.
fn replace(source: &Path, destination: &Path) -> Result<()> {
    if fs::read(destination).ok() == Some(fs::read(source)?) {
        return Ok(());
    }
    let folder = destination.parent().context("it has no parent folder")?;
    fs::create_dir_all(folder)?;
    let copy = NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(source, &copy)?;
    Ok(copy.persist(destination)?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_reader_of_the_old_library_keeps_its_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let (built, installed) = (folder.path().join("built"), folder.path().join("bin/library"));
        fs::write(&built, "old").unwrap();
        replace(&built, &installed).unwrap();
        let loaded = fs::File::open(&installed).unwrap();

        fs::write(&built, "new").unwrap();
        replace(&built, &installed).unwrap();

        assert_eq!(std::io::read_to_string(loaded).unwrap(), "old");
        assert_eq!(fs::read_to_string(&installed).unwrap(), "new");
    }
}
