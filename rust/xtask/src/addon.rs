//! Builds the extension library and puts it into `addons/kcc/bin`.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files;
use crate::workspace::{self, cargo, output_of};

/// The addon's folder, in the checkout and in a Godot project alike.
pub const FOLDER: &str = "addons/kcc";

/// Builds the library, and puts it where `kcc.gdextension` looks for it on this platform.
pub fn build() -> Result<()> {
    let name = format!("{DLL_PREFIX}kcc_godot{DLL_SUFFIX}");
    // One library for macOS can hold both architectures.
    let folder = if ARCH == "aarch64" && OS != "macos" { "bin/arm64" } else { "bin" };
    files::copy(&compile(&name)?, &workspace::root().join(FOLDER).join(folder).join(name))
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
