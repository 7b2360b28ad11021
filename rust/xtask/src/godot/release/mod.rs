//! Downloads an official release of Godot, or its export template, and checks it against the published SHA-512 sum.

#[cfg(test)]
mod tests;

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use super::cache;

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";
const CONNECT_SECONDS: u32 = 30;
const DOWNLOAD_SECONDS: u32 = 30 * 60;
/// Several times the largest archive, which is that of the templates.
const MAX_BYTES: u64 = 4 << 30;

/// The download for one platform.
struct Asset {
    archive: String,
    /// The path inside the archive of the file that is wanted.
    file: String,
    /// Whether the file is of no use without the rest of the archive.
    needs_rest: bool,
}

impl Asset {
    fn for_platform(os: &str, arch: &str) -> Result<Self> {
        let name = |platform: &str| format!("Godot_v{VERSION}_{platform}");
        let (archive, file) = match (os, arch) {
            ("linux", "x86_64") => (name("linux.x86_64.zip"), name("linux.x86_64")),
            ("linux", "aarch64") => (name("linux.arm64.zip"), name("linux.arm64")),
            ("macos", _) => (name("macos.universal.zip"), "Godot.app/Contents/MacOS/Godot".to_owned()),
            // Only the console wrapper prints to the terminal that started it.
            ("windows", "x86_64") => (name("win64.exe.zip"), name("win64_console.exe")),
            ("windows", "aarch64") => (name("windows_arm64.exe.zip"), name("windows_arm64_console.exe")),
            _ => bail!("no official build of Godot is known for {os} on {arch}"),
        };
        Ok(Self { archive, file, needs_rest: true })
    }

    fn template(version: &str, name: &str) -> Self {
        let archive = format!("Godot_v{version}_export_templates.tpz");
        Self { archive, file: format!("templates/{name}"), needs_rest: false }
    }
}

/// The path of the editor, downloaded now if it is not in the cache.
pub fn fetch() -> Result<PathBuf> {
    fetch_asset(VERSION, &Asset::for_platform(OS, ARCH)?, &format!("godot-{VERSION}"))
}

/// The path of one export template of a release, downloaded now if it is not in the cache.
pub fn fetch_template(version: &str, name: &str) -> Result<PathBuf> {
    fetch_asset(version, &Asset::template(version, name), &format!("template-{version}"))
}

fn fetch_asset(version: &str, asset: &Asset, folder: &str) -> Result<PathBuf> {
    install(&curl, &format!("{RELEASES}/{version}"), asset, &cache::folder(folder)?)
}

/// Windows, macOS and most Linux systems come with it, and a library for TLS would be built before every first command.
fn curl() -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--disable", "--fail", "--location", "--silent", "--show-error"]);
    curl.args([
        "--connect-timeout",
        &CONNECT_SECONDS.to_string(),
        "--max-time",
        &DOWNLOAD_SECONDS.to_string(),
    ]);
    curl.args(["--max-filesize", &MAX_BYTES.to_string()]);
    curl
}

fn install(curl: &dyn Fn() -> Command, base_url: &str, asset: &Asset, folder: &Path) -> Result<PathBuf> {
    let archive = &asset.archive;
    cache::fill_once(folder, || {
        eprintln!("Downloading {archive} into {}", folder.display());
        let sums = io::read_to_string(download(curl(), &format!("{base_url}/{SUMS}"), folder)?)?;
        let published =
            sum_of(archive, &sums).with_context(|| format!("{SUMS} has no entry for {archive}"))?;
        let mut downloaded = download(curl(), &format!("{base_url}/{archive}"), folder)?;
        let mut hash = Sha512::new();
        io::copy(&mut downloaded, &mut hash)?;
        let found = format!("{:x}", hash.finalize());
        ensure!(
            found.eq_ignore_ascii_case(published),
            "{archive} does not match {SUMS}: its sum is {found}, not {published}"
        );
        unpack(downloaded, asset, folder).with_context(|| format!("cannot unpack {archive}"))
    })?;
    Ok(folder.join(&asset.file))
}

/// Returns a nameless file in `folder`, since the templates take over a gigabyte.
fn download(mut curl: Command, url: &str, folder: &Path) -> Result<File> {
    let mut save = || -> Result<File> {
        let mut file = tempfile::tempfile_in(folder)?;
        let outcome =
            curl.arg(url).stdout(file.try_clone()?).output().context("cannot run curl: install it")?;
        ensure!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr).trim());
        file.rewind()?;
        Ok(file)
    };
    save().with_context(|| format!("cannot download {url}"))
}

fn unpack(archive: File, asset: &Asset, folder: &Path) -> Result<()> {
    let mut zip = ZipArchive::new(archive)?;
    let index =
        zip.index_for_name(&asset.file).with_context(|| format!("it does not hold {}", asset.file))?;
    if asset.needs_rest {
        return Ok(zip.extract(folder)?);
    }
    let path = folder.join(&asset.file);
    fs::create_dir_all(path.with_file_name(""))?;
    io::copy(&mut zip.by_index(index)?, &mut File::create(path)?)?;
    Ok(())
}

/// Looks a file up in the output of `sha512sum`, which marks names with `*` in binary mode.
fn sum_of<'a>(file: &str, sums: &'a str) -> Option<&'a str> {
    sums.lines().find_map(|line| {
        let (sum, name) = line.split_once(' ')?;
        (name.trim().trim_start_matches('*') == file).then_some(sum)
    })
}
