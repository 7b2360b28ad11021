//! Finds the programs that a cross build needs, and says how to install one that is missing.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::cache;
use crate::workspace::output_of;

/// Ends each message about a missing tool.
pub const OR_INSTALL_ALL: &str = "On Debian, `.ci/install-cross-tools` installs every tool for cross builds";

pub const CARGO_ZIGBUILD: Tool = Tool("cargo-zigbuild", "`cargo install --locked cargo-zigbuild`");
pub const ZIG: Tool = Tool("zig", "your package manager, or from ziglang.org");
pub const MINGW: Tool = Tool("x86_64-w64-mingw32-gcc", "`apt-get install gcc-mingw-w64-x86-64-win32`");
pub const WINE: Tool = Tool("wine", "`apt-get install wine wine64`");
pub const QEMU: Tool = Tool("qemu-aarch64", "`apt-get install qemu-user`");

/// A program's name, and what installs it.
pub struct Tool(&'static str, &'static str);

impl Tool {
    /// Looks on `PATH`, and then among the tools that `.ci/install-cross-tools` has installed.
    pub fn find(&self) -> Result<PathBuf> {
        let Self(name, installer) = self;
        let installed = installed_folder()?.join("bin").join(name);
        let found = which::which(name).or_else(|_| which::which(installed)).ok();
        found.with_context(|| format!("{name} is missing: install it with {installer}. {OR_INSTALL_ALL}"))
    }
}

/// The installed compiler, if the usual one lacks the standard library of one of the targets.
pub fn other_rustc(triples: &[&str]) -> Result<Option<PathBuf>> {
    if has_targets(env::var_os("RUSTC").unwrap_or("rustc".into()).as_ref(), triples)? {
        return Ok(None);
    }
    let installed = installed_folder()?.join("rust/bin/rustc");
    if installed.is_file() && has_targets(&installed, triples)? {
        return Ok(Some(installed));
    }
    bail!(
        "Rust's standard library is missing: install it with `rustup target add {}`. {OR_INSTALL_ALL}",
        triples.join(" ")
    )
}

fn has_targets(rustc: &Path, triples: &[&str]) -> Result<bool> {
    let sysroot = PathBuf::from(output_of(Command::new(rustc).args(["--print", "sysroot"]))?.trim_end());
    Ok(triples.iter().all(|triple| sysroot.join("lib/rustlib").join(triple).join("lib").is_dir()))
}

fn installed_folder() -> Result<PathBuf> {
    cache::folder("cross")
}
