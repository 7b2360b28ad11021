//! Unpacks Debian testing's Godot for arm64 into the cache, with a script that runs it under qemu.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::debian::{self, SUITE};
use crate::cache;
use crate::cross::qemu;
use crate::workspace::output_of;

/// The path of the script.
pub fn fetch() -> Result<PathBuf> {
    ensure!(debian::is_host(), "it comes from Debian's mirror, so this needs Debian");
    let (qemu, root) = (qemu::command_line()?, cache::folder(&format!("godot-debian-{SUITE}-arm64"))?);
    let script = root.join("godot");
    cache::fill_once(&root, || {
        eprintln!("Unpacking Godot for arm64 from Debian {SUITE} into {}", root.display());
        debian::unpack(&["godot"], Some("arm64"), &root)?;
        let text = format!(
            r#"#!/bin/sh
root=$(dirname "$0")
libraries=$root/usr/lib/aarch64-linux-gnu
exec {qemu} "$root" -E "LD_LIBRARY_PATH=$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
"#
        );
        fs::write(&script, text)?;
        output_of(Command::new("chmod").arg("+x").arg(&script))?;
        // The program names its loader by the older path.
        output_of(Command::new("ln").args(["-sfn", "usr/lib"]).arg(root.join("lib"))).map(drop)
    })?;
    Ok(script)
}
