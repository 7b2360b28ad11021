//! Downloads the pinned official release of Godot and checks it against its published SHA-512 sum.

#[cfg(test)]
mod tests;

use std::env::consts::{ARCH, OS};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;
use zip::ZipArchive;

use super::cache;

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";
const CONNECT_TIME_LIMIT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Several times the largest editor archive.
const MAX_BYTES: u64 = 1 << 30;

/// The download for one platform.
struct Asset {
    archive: String,
    /// The editor's path inside the archive.
    editor: String,
}

impl Asset {
    fn for_platform(os: &str, arch: &str) -> Result<Self> {
        let name = |platform: &str| format!("Godot_v{VERSION}_{platform}");
        let (archive, editor) = match (os, arch) {
            ("linux", "x86_64") => (name("linux.x86_64.zip"), name("linux.x86_64")),
            ("linux", "aarch64") => (name("linux.arm64.zip"), name("linux.arm64")),
            ("macos", _) => (name("macos.universal.zip"), "Godot.app/Contents/MacOS/Godot".to_owned()),
            // Only the console wrapper prints to the terminal that started it.
            ("windows", "x86_64") => (name("win64.exe.zip"), name("win64_console.exe")),
            ("windows", "aarch64") => (name("windows_arm64.exe.zip"), name("windows_arm64_console.exe")),
            _ => bail!("no official build of Godot is known for {os} on {arch}"),
        };
        Ok(Self { archive, editor })
    }
}

/// The path of the editor, downloaded now if it is not in the cache.
pub fn fetch() -> Result<PathBuf> {
    let folder = cache::folder(&format!("godot-{VERSION}"))?;
    install(
        &client().build().into(),
        &format!("{RELEASES}/{VERSION}"),
        &Asset::for_platform(OS, ARCH)?,
        &folder,
    )
}

fn client() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .timeout_connect(Some(CONNECT_TIME_LIMIT))
        .timeout_global(Some(DOWNLOAD_TIME_LIMIT))
}

fn install(agent: &Agent, base_url: &str, asset: &Asset, folder: &Path) -> Result<PathBuf> {
    let Asset { archive, editor } = asset;
    cache::fill_once(folder, || {
        eprintln!("Downloading {archive} into {}", folder.display());
        let sums = download(agent, &format!("{base_url}/{SUMS}"))?;
        let sums = String::from_utf8_lossy(&sums);
        let published =
            sum_of(archive, &sums).with_context(|| format!("{SUMS} has no entry for {archive}"))?;
        let bytes = download(agent, &format!("{base_url}/{archive}"))?;
        let found = format!("{:x}", Sha512::digest(&bytes));
        ensure!(
            found.eq_ignore_ascii_case(published),
            "{archive} does not match {SUMS}: its sum is {found}, not {published}"
        );
        ZipArchive::new(Cursor::new(bytes))
            .and_then(|mut zip| zip.extract(folder))
            .with_context(|| format!("cannot unpack {archive}"))?;
        ensure!(folder.join(editor).is_file(), "{archive} does not hold {editor}");
        Ok(())
    })?;
    Ok(folder.join(editor))
}

fn download(agent: &Agent, url: &str) -> Result<Vec<u8>> {
    agent
        .get(url)
        .call()
        .and_then(|mut response| response.body_mut().with_config().limit(MAX_BYTES).read_to_vec())
        .with_context(|| format!("cannot download {url}"))
}

/// Looks a file up in the output of `sha512sum`, which marks names with `*` in binary mode.
fn sum_of<'a>(file: &str, sums: &'a str) -> Option<&'a str> {
    sums.lines().find_map(|line| {
        let (sum, name) = line.split_once(' ')?;
        (name.trim().trim_start_matches('*') == file).then_some(sum)
    })
}
