//! Finds Godot: `GODOT4_BIN`, then `PATH`, then [`debian`] on Debian and the official [`release`] elsewhere.

mod apt;
mod debian;
mod emulated;
mod release;
mod template;
mod version;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::version::Version;
use crate::cache;

const NAMES_ON_PATH: [&str; 2] = ["godot4", "godot"];

/// A Godot editor binary that runs and is new enough.
pub struct Godot {
    path: PathBuf,
    version: Version,
}

impl Godot {
    /// Finds Godot, and fetches it into the cache if the machine has none.
    pub fn find() -> Result<Self> {
        if let Some(setting) = env::var_os("GODOT4_BIN").filter(|setting| !setting.is_empty()) {
            return which::which(&setting)
                .context("that is not an executable file")
                .and_then(Self::at)
                .with_context(|| format!("GODOT4_BIN is set to {}", setting.display()));
        }
        for path in NAMES_ON_PATH.iter().flat_map(which::which_all).flatten() {
            match Self::at(path.clone()) {
                Ok(godot) => return Ok(godot),
                Err(error) => eprintln!("Passing over {}: {error:#}", path.display()),
            }
        }
        let fetched = if debian::is_host() { debian::fetch() } else { release::fetch() };
        fetched.and_then(Self::at).context("cannot fetch Godot (set GODOT4_BIN to use one of your own)")
    }

    /// Debian's Godot for Linux on arm64, which runs under qemu. It is fetched if the cache lacks it.
    pub fn emulated() -> Result<Self> {
        emulated::fetch().and_then(Self::at).context("cannot fetch the Godot for arm64")
    }

    fn at(path: PathBuf) -> Result<Self> {
        Ok(Self { version: version::check(&path)?, path })
    }

    /// The path of the binary.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path of the template for release exports, which is fetched if the machine has none.
    pub fn release_template(&self) -> Result<PathBuf> {
        template::find(&self.path, &self.version)
    }

    /// A command that runs Godot in the project that `folder` holds.
    pub fn command_in(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        // Containers run as root, and the warning would head every run's output.
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").arg("--no-header").arg("--path").arg(folder);
        command
    }
}
