//! The systems and processors that the addon is built for. `kcc.gdextension` lists the same ones.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
    Android,
}

/// What one library of the addon runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    /// What `--target` calls it.
    pub target: &'static str,
    pub system: System,
    /// The path of its library in the addon's folder.
    pub library: &'static str,
}

impl Platform {
    pub const LINUX: Self = Self::new("x86_64-unknown-linux-gnu", System::Linux, "bin/libkcc_godot.so");
    pub const LINUX_ARM: Self =
        Self::new("aarch64-unknown-linux-gnu", System::Linux, "bin/arm64/libkcc_godot.so");
    pub const WINDOWS: Self = Self::new("x86_64-pc-windows-msvc", System::Windows, "bin/kcc_godot.dll");
    pub const WINDOWS_ARM: Self =
        Self::new("aarch64-pc-windows-msvc", System::Windows, "bin/arm64/kcc_godot.dll");
    pub const MACOS: Self = Self::new("universal2-apple-darwin", System::MacOs, "bin/libkcc_godot.dylib");
    pub const ANDROID: Self =
        Self::new("aarch64-linux-android", System::Android, "bin/android/libkcc_godot.so");
    pub const ALL: [Self; 6] =
        [Self::LINUX, Self::LINUX_ARM, Self::WINDOWS, Self::WINDOWS_ARM, Self::MACOS, Self::ANDROID];

    const fn new(target: &'static str, system: System, library: &'static str) -> Self {
        Self { target, system, library }
    }

    /// The platform of this machine.
    pub fn host() -> Result<Self> {
        let is_host = |platform: &Self| platform.system.is_host() && platform.processors().contains(&ARCH);
        Self::ALL
            .into_iter()
            .find(is_host)
            .with_context(|| format!("the addon has no build for {OS} on {ARCH}"))
    }

    /// The targets of rustc that its library holds.
    pub fn triples(&self) -> Vec<&'static str> {
        match self.system {
            System::MacOs => vec!["aarch64-apple-darwin", "x86_64-apple-darwin"],
            _ => vec![self.target],
        }
    }

    /// The processors that its library runs on, as rustc names them.
    pub fn processors(&self) -> Vec<&'static str> {
        self.triples().iter().filter_map(|triple| triple.split('-').next()).collect()
    }

    /// The name of its library's file.
    pub fn file_name(&self) -> &'static str {
        self.library.rsplit_once('/').map_or(self.library, |(_, name)| name)
    }
}

impl System {
    /// Whether this machine runs it.
    pub fn is_host(self) -> bool {
        OS == match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
            Self::Android => "android",
        }
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(target: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|platform| platform.target == target);
        found.with_context(|| format!("the targets are {}", Self::ALL.map(|known| known.target).join(", ")))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_lists_each_library_for_single_precision_only() {
        let lines = include_str!("../../../addons/kcc/kcc.gdextension").lines();
        let rows = lines.filter_map(|line| line.strip_suffix('"')?.split_once(" = \""));
        let (tags, libraries): (Vec<_>, Vec<_>) = rows.filter(|row| row.1.starts_with("bin/")).unzip();
        assert_eq!(libraries, Platform::ALL.map(|platform| platform.library));
        assert!(tags.iter().all(|tags| tags.ends_with(".single")), "{tags:?}");
    }
}
