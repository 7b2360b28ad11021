//! A Godot project outside the checkout, as a user of the addon has one, and its export.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::transcript::Transcript;
use crate::{files, project};

const TIME_LIMIT: Duration = Duration::from_secs(180);
/// That of the project, by which a macOS export names its executable.
const NAME: &str = "Game";

/// What an export is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Export {
    /// Players.
    Game,
    /// A server. It has the feature tag `dedicated_server`, and placeholders for its meshes, materials and textures.
    DedicatedServer,
}

/// A temporary folder that holds a project and its export.
pub struct Game<'a> {
    godot: &'a Godot,
    scratch: TempDir,
}

impl<'a> Game<'a> {
    /// Makes an empty project that starts with `main_scene`. `settings` is added to its `project.godot`.
    pub fn new(godot: &'a Godot, main_scene: &str, settings: &str) -> Result<Self> {
        let game = Self { godot, scratch: tempfile::tempdir()? };
        // An export flushes its output only when told to, and one for macOS needs the second kind of texture.
        let text = format!(
            r#"config_version=5
[application]
config/name="{NAME}"
run/main_scene="{main_scene}"
run/flush_stdout_on_print=true
[debug]
file_logging/enable_file_logging.pc=false
[rendering]
textures/vram_compression/import_etc2_astc=true
{settings}
"#
        );
        files::replace(&game.folder().join("project.godot"), text.as_bytes())?;
        Ok(game)
    }

    /// The project's folder.
    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    /// A command that runs the project headless in the editor's binary.
    pub fn command(&self) -> Command {
        let mut command = self.godot.command_in(&self.folder());
        command.arg("--headless");
        command
    }

    /// Imports the project, as opening it in the editor does.
    pub fn import(&self) -> Result<()> {
        project::list_extension(&self.folder())?;
        Group::run_one(self.with(&["--import"]), TIME_LIMIT, Echo::OnFailure, Transcript::check_silent)
            .context("cannot import the project")
    }

    /// Exports the project with the release template.
    pub fn export(&self, kind: Export) -> Result<Executable> {
        let (platform, output, executable) = match OS {
            "windows" => ("Windows Desktop", "game.exe", "game.exe".to_owned()),
            "macos" => ("macOS", "game.app", format!("game.app/Contents/MacOS/{NAME}")),
            _ => ("Linux", "game", "game".to_owned()),
        };
        let preset = preset(platform, kind, &self.godot.release_template()?);
        files::replace(&self.folder().join("export_presets.cfg"), preset.as_bytes())?;
        let mut command = self.with(&["--export-release", NAME]);
        command.arg(self.scratch.path().join(output));
        Group::run_one(command, TIME_LIMIT, Echo::OnFailure, Transcript::check_silent)
            .context("cannot export the project")?;
        Ok(Executable(self.scratch.path().join(executable)))
    }

    fn with(&self, arguments: &[&str]) -> Command {
        let mut command = self.command();
        command.args(arguments);
        command
    }
}

/// An exported game. It lasts as long as its [`Game`].
pub struct Executable(PathBuf);

impl Executable {
    /// A command that runs it headless.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").args(["--no-header", "--headless"]);
        command
    }
}

fn preset(platform: &str, kind: Export, template: &Path) -> String {
    let is_dedicated = kind == Export::DedicatedServer;
    let resources = match kind {
        Export::Game => r#"export_filter="all_resources""#,
        Export::DedicatedServer => "export_filter=\"customized\"\ncustomized_files={\"res://\": \"strip\"}",
    };
    let architecture = match (OS, ARCH) {
        ("macos", _) => "universal",
        (_, "aarch64") => "arm64",
        _ => ARCH,
    };
    format!(
        r#"[preset.0]
name="{NAME}"
platform="{platform}"
runnable=true
dedicated_server={is_dedicated}
{resources}
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release={template:?}
binary_format/architecture="{architecture}"
application/modify_resources=false
application/bundle_identifier="org.example.game"
codesign/entitlements/disable_library_validation=true
"#
    )
}
