//! Builds for any platform as it is released, and runs programs for those that can be emulated.

pub mod qemu;
mod tools;
pub mod wine;

use std::env;
use std::env::consts::{ARCH, OS};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::library::GLIBC;
use crate::platform::{Platform, System};
use crate::workspace::{self, cargo, like_cargo, run_tool};

/// Android 7, the oldest that Godot 4.5 runs on.
const ANDROID_API: u32 = 24;

/// The compiler and the linker for one platform, which were all found.
pub struct Toolchain {
    platform: Platform,
    /// Takes cargo's place if Zig links.
    zigbuild: Option<PathBuf>,
    environment: Vec<(String, PathBuf)>,
}

impl Toolchain {
    /// Finds the tools, or says what to install.
    pub fn find(platform: Platform) -> Result<Self> {
        let mut toolchain = Self { platform, zigbuild: None, environment: Vec::new() };
        toolchain.find_tools().with_context(|| format!("cannot build for {platform}"))?;
        Ok(toolchain)
    }

    fn find_tools(&mut self) -> Result<()> {
        let platform = self.platform;
        match platform.system {
            System::Windows | System::MacOs if platform.system.is_host() => {}
            // Zig has the symbols of every glibc, and of macOS.
            System::Linux | System::MacOs => {
                self.zigbuild = Some(tools::CARGO_ZIGBUILD.find()?);
                self.environment.push(("CARGO_ZIGBUILD_ZIG_PATH".into(), tools::ZIG.find()?));
            }
            System::Windows => {
                let can_link = platform == Platform::WINDOWS && System::Linux.is_host();
                ensure!(can_link, "on {OS} there is no linker for it: build it on Windows");
                tools::MINGW.find()?;
                let linker = workspace::root().join("rust/xtask/link-msvc");
                self.environment.push((variable(platform, "LINKER"), linker));
            }
            System::Android => self.environment.push((variable(platform, "LINKER"), android_linker()?)),
        }
        self.environment
            .extend(tools::other_rustc(&platform.triples())?.map(|rustc| ("RUSTC".into(), rustc)));
        Ok(())
    }

    /// Builds the library, and returns its path.
    pub fn build_library(&self) -> Result<PathBuf> {
        let (platform, folder) = (self.platform, workspace::target_folder()?);
        let built = |target: &str| folder.join(target).join("release").join(platform.file_name());
        let task = if self.zigbuild.is_some() { "zigbuild" } else { "build" };
        run_tool(self.cargo(task).args(["-p", "kcc-godot"]))?;
        if platform.system == System::MacOs && self.zigbuild.is_none() {
            let joined = built(platform.target);
            std::fs::create_dir_all(joined.with_file_name(""))?;
            let parts = platform.triples().into_iter().map(built);
            run_tool(Command::new("lipo").arg("-create").args(parts).arg("-output").arg(joined))?;
        }
        Ok(built(platform.target))
    }

    /// A `cargo test` whose programs run on this machine, under an emulator if need be.
    pub fn cargo_test(&self) -> Result<Command> {
        let mut command = self.cargo("test");
        let runner = variable(self.platform, "RUNNER");
        match Runner::of(self.platform)? {
            Runner::Host => &mut command,
            Runner::Qemu => command.env(runner, qemu::runner()?),
            Runner::Wine => command.env(runner, "wine").envs(wine::environment()?),
        };
        Ok(command)
    }

    fn cargo(&self, task: &str) -> Command {
        let mut command = self.zigbuild.as_ref().map_or_else(cargo, like_cargo);
        command.args([task, "--release", "--locked"]).envs(self.environment.iter().cloned());
        let Platform { target, system, .. } = self.platform;
        match (system, &self.zigbuild) {
            (System::Linux, _) => command.arg(format!("--target={target}.{}.{}", GLIBC[0], GLIBC[1])),
            (_, Some(_)) => command.arg(format!("--target={target}")),
            (_, None) => {
                command.args(self.platform.triples().iter().map(|triple| format!("--target={triple}")))
            }
        };
        command
    }
}

/// What runs a platform's programs on this machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Host,
    Qemu,
    Wine,
}

impl Runner {
    /// Fails if nothing can.
    pub fn of(platform: Platform) -> Result<Self> {
        Ok(match (Platform::host()?, platform) {
            (host, _) if host == platform => Self::Host,
            (Platform::LINUX, Platform::LINUX_ARM) => Self::Qemu,
            (Platform::LINUX, Platform::WINDOWS) => Self::Wine,
            _ => bail!("programs for {platform} cannot be run on {OS} on {ARCH}"),
        })
    }
}

/// The name of a setting of cargo's for one target.
fn variable(platform: Platform, setting: &str) -> String {
    format!("CARGO_TARGET_{}_{setting}", platform.target.to_uppercase().replace('-', "_"))
}

fn android_linker() -> Result<PathBuf> {
    let ndk = env::var_os("ANDROID_NDK_HOME").filter(|path| !path.is_empty());
    let ndk = PathBuf::from(ndk.context("install the Android NDK, and set ANDROID_NDK_HOME to its folder")?);
    let (host, suffix) = match OS {
        "windows" => ("windows", ".cmd"),
        "macos" => ("darwin", ""),
        _ => ("linux", ""),
    };
    let path = format!(
        "toolchains/llvm/prebuilt/{host}-x86_64/bin/aarch64-linux-android{ANDROID_API}-clang{suffix}"
    );
    ensure!(ndk.join(&path).is_file(), "ANDROID_NDK_HOME is set to {}, which has no {path}", ndk.display());
    Ok(ndk.join(path))
}
