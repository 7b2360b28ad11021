//! Builds the extension library and puts it into `addons/kcc/bin`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cross::Toolchain;
use crate::platform::Platform;
use crate::workspace::{self, cargo, output_of};
use crate::{files, library};

/// The addon's folder, in the checkout and in a Godot project alike.
pub const FOLDER: &str = "addons/kcc";

/// Builds the library for this machine, with no tool but Rust.
pub fn build() -> Result<()> {
    let host = Platform::host()?;
    files::copy(&compile(host.file_name())?, &library_path(host))
}

/// Builds the library for every machine of a platform.
pub fn build_for(platform: Platform) -> Result<()> {
    let built = Toolchain::find(platform)?.build_library()?;
    let bytes = files::read(&built)?;
    library::check_for_release(platform, &bytes)
        .with_context(|| format!("{} is not fit for release", built.display()))?;
    files::replace(&library_path(platform), &bytes)
}

/// Checks each library that has been built.
pub fn check_libraries() -> Result<()> {
    let built: Vec<_> =
        Platform::ALL.into_iter().filter(|&platform| library_path(platform).exists()).collect();
    ensure!(!built.is_empty(), "{FOLDER}/bin holds no library: run `cargo xtask build`");
    for platform in built {
        let name = format!("{FOLDER}/{}", platform.library);
        library::check(platform, &files::read(&library_path(platform))?).context(name.clone())?;
        println!("  ok   {name}");
    }
    Ok(())
}

/// Where `kcc.gdextension` looks for a platform's library.
pub fn library_path(platform: Platform) -> PathBuf {
    workspace::root().join(FOLDER).join(platform.library)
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
