//! Unpacks Debian testing's Godot with all its libraries into the cache, so that it runs on an older Debian.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::{apt, cache, version};
use crate::workspace::output_of;

/// Debian testing, by the name that stays valid once it is released.
pub const SUITE: &str = "forky";
/// Each package holds one binary of the same name.
const ENGINES: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];

/// Whether this machine runs Debian itself. The mirrors of its derivatives have no testing suite.
pub fn is_host() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| matches!(line, "ID=debian" | "ID=\"debian\""))
}

/// The path of the editor, unpacked now if it is not in the cache. The export templates lie beside it.
pub fn fetch() -> Result<PathBuf> {
    let root = cache::folder(&format!("godot-debian-{SUITE}"))?;
    let editor = root.join("usr/bin/godot");
    cache::fill_once(&root, || {
        eprintln!("Unpacking Godot from Debian {SUITE} into {}", root.display());
        unpack(&[&ENGINES[..], &["patchelf"]].concat(), None, &root)?;
        relocate(&root)?;
        version::check(&editor).map(drop)
    })?;
    Ok(editor)
}

/// Unpacks packages with all that they depend on, for this machine or for another architecture.
pub fn unpack(packages: &[&str], architecture: Option<&str>, root: &Path) -> Result<()> {
    // Inside the cache folder, so that the next attempt removes what an interrupted one left.
    let work = root.join("apt");
    for archive in apt::download(SUITE, architecture, packages, &work)? {
        output_of(Command::new("dpkg-deb").arg("-x").arg(archive).arg(root))?;
    }
    Ok(fs::remove_dir_all(work)?)
}

/// Points the engine binaries at the unpacked loader and libraries: the host's libc may be too old for them.
fn relocate(root: &Path) -> Result<()> {
    let loader = find_loader(root)?;
    let libraries = loader.parent().context("the loader has no folder")?;
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(libraries).arg(root.join("usr/bin/patchelf"));
        command
    };

    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for engine in ENGINES {
        let binary = root.join("usr/bin").join(engine);
        output_of(patchelf().arg("--set-interpreter").arg(&loader).arg(&binary))?;
        output_of(patchelf().args(["--force-rpath", "--set-rpath", &search_path]).arg(&binary))?;
    }
    // A library with its own RUNPATH would ignore the search path set above.
    for library in entries(libraries)? {
        if library.is_symlink() || !name_of(&library).contains(".so.") {
            continue;
        }
        if patchelf().arg("--print-rpath").arg(&library).output()?.stdout.starts_with(b"/usr/") {
            output_of(patchelf().arg("--remove-rpath").arg(&library))?;
        }
    }
    Ok(())
}

fn find_loader(root: &Path) -> Result<PathBuf> {
    for folder in entries(&root.join("usr/lib"))? {
        if name_of(&folder).contains("-linux-gnu")
            && let Some(loader) =
                entries(&folder)?.into_iter().find(|file| name_of(file).starts_with("ld-linux"))
        {
            return Ok(loader);
        }
    }
    bail!("the unpacked packages hold no dynamic loader")
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    listing.map(|entry| Ok(entry?.path())).collect()
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
