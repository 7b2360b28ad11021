//! Runs programs for Linux on arm64.

use std::path::Path;

use anyhow::{Result, ensure};

use super::tools::{OR_INSTALL_ALL, QEMU};

/// Where Debian and Ubuntu keep the C library for arm64.
const SYSROOT: &str = "/usr/aarch64-linux-gnu";

/// The start of a command line that runs a program whose libraries are under the folder that follows it.
pub fn command_line() -> Result<String> {
    // The default processor emulates pointer authentication, which is slow.
    Ok(format!("{} -cpu cortex-a72 -L", QEMU.find()?.display()))
}

/// The start of a command line that runs a program which needs only the C library.
pub(super) fn runner() -> Result<String> {
    let command_line = command_line()?;
    ensure!(
        Path::new(SYSROOT).join("lib/libc.so.6").exists(),
        "the C library for arm64 is missing: install it with `apt-get install libc6-arm64-cross`. {OR_INSTALL_ALL}"
    );
    Ok(format!("{command_line} {SYSROOT}"))
}
