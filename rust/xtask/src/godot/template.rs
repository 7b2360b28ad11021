//! Finds the release export template that belongs to an editor.

use std::env;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::release;
use super::version::Version;

/// `GODOT4_RELEASE_TEMPLATE`, then Debian's beside the editor, then the one that the editor has installed, and
/// then the official download.
pub fn find(editor: &Path, version: &Version) -> Result<PathBuf> {
    if let Some(setting) = env::var_os("GODOT4_RELEASE_TEMPLATE").filter(|setting| !setting.is_empty()) {
        let path = std::path::absolute(setting)?;
        ensure!(path.is_file(), "GODOT4_RELEASE_TEMPLATE is set to {}, which is no file", path.display());
        return Ok(path);
    }
    let name = official_name(OS, ARCH);
    let Version { number, status } = version;
    let editor_data = dirs::data_dir().map(|data| data.join(if OS == "linux" { "godot" } else { "Godot" }));
    let installed = editor_data.map(|data| data.join(format!("export_templates/{number}.{status}/{name}")));
    let beside = editor.with_file_name("godot-template-release");
    match [beside].into_iter().chain(installed).find(|path| path.is_file()) {
        Some(path) => Ok(path),
        None => release::fetch_template(&format!("{number}-{status}"), &name)
            .context("cannot fetch an export template (set GODOT4_RELEASE_TEMPLATE to use one of your own)"),
    }
}

fn official_name(os: &str, arch: &str) -> String {
    let arch = if arch == "aarch64" { "arm64" } else { arch };
    match os {
        "windows" => format!("windows_release_{arch}.exe"),
        "macos" => "macos.zip".to_owned(),
        _ => format!("linux_release.{arch}"),
    }
}
