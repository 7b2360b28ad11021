//! The addon as its users get it: in a zip, or copied into their project.

mod licenses;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::addon::{self, FOLDER};
use crate::cross::Toolchain;
use crate::platform::Platform;
use crate::{files, library, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The editor's Asset Library strips a zip's top folder if nothing lies beside it, and that would be `addons`.
const TOP_FILE: (&str, &str) = ("KCC_README.txt", include_str!("KCC_README.txt"));

/// The arguments of `cargo xtask package`.
#[derive(clap::Args)]
pub struct Options {
    /// Where to write the zip; by default, into cargo's target folder.
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// Hold the library for this platform, and no other that is not named. May be given more than once.
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<Platform>,
    /// Fail unless every platform has a library that is fit for release.
    #[arg(long, conflicts_with = "targets")]
    complete: bool,
    /// Fail unless this tag of git names the addon's version.
    #[arg(long)]
    tag: Option<String>,
    #[command(flatten)]
    source: Source,
}

/// The arguments of `cargo xtask install`.
#[derive(clap::Args)]
pub struct InstallOptions {
    /// The folder that holds project.godot.
    project: PathBuf,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Args)]
struct Source {
    /// Take the libraries in addons/kcc/bin as they are.
    #[arg(long)]
    no_build: bool,
}

/// Writes the zip, and prints its path.
pub fn run(options: &Options) -> Result<()> {
    if let Some(tag) = &options.tag {
        ensure!(
            *tag == format!("v{VERSION}"),
            "the tag is {tag}, but the version in Cargo.toml is {VERSION}"
        );
    }
    let path = match &options.output {
        Some(path) => path.clone(),
        None => workspace::target_folder()?.join(format!("kcc-{VERSION}.zip")),
    };
    let targets = if options.complete { &Platform::ALL[..] } else { &options.targets };
    if !options.source.no_build {
        build(targets)?;
    }
    let mut package = Package::gather()?;
    if targets.is_empty() {
        for fault in package.libraries().filter_map(|platform| package.check(platform).err()) {
            eprintln!("warning: {fault:#}");
        }
    } else {
        package.keep_only(targets)?;
    }
    files::replace(&path, &package.zip()?)?;
    println!("{}", path.display());
    Ok(())
}

/// With no target, builds for this machine's platform: for all its machines if the tools are there.
fn build(targets: &[Platform]) -> Result<()> {
    if !targets.is_empty() {
        // Before the long builds, so that a missing tool is reported at once.
        targets.iter().try_for_each(|&platform| Toolchain::find(platform).map(drop))?;
        return targets.iter().copied().try_for_each(addon::build_for);
    }
    let host = Platform::host()?;
    match Toolchain::find(host) {
        Ok(_) => addon::build_for(host),
        Err(error) => {
            eprintln!("warning: building only for machines like this one: {error:#}");
            addon::build()
        }
    }
}

/// Copies the addon into a project.
pub fn install(options: &InstallOptions) -> Result<()> {
    let (project, folder) = (&options.project, options.project.join(FOLDER));
    ensure!(project.join("project.godot").is_file(), "{} holds no project.godot", project.display());
    ensure!(
        folder.canonicalize().ok() != Some(workspace::root().join(FOLDER).canonicalize()?),
        "{} is a link to this checkout's addon; `cargo xtask build` brings it up to date",
        folder.display()
    );
    if !options.source.no_build {
        addon::build()?;
    }
    Package::gather()?.write_into(project)?;
    println!("Installed into {}", folder.display());
    Ok(())
}

/// The content of each file, by its path in a project.
pub struct Package(BTreeMap<String, Vec<u8>>);

impl Package {
    /// Reads the addon with the libraries that are built, and adds the licences.
    pub fn gather() -> Result<Self> {
        let root = workspace::root();
        let mut content = BTreeMap::new();
        for file in files::under(&root.join(FOLDER))? {
            content.insert(format!("{FOLDER}/{file}"), files::read(&root.join(FOLDER).join(file))?);
        }
        let has_library = content.keys().any(|path| path.starts_with(&format!("{FOLDER}/bin/")));
        ensure!(has_library, "{FOLDER}/bin holds no library");
        content.insert(format!("{FOLDER}/LICENSE"), files::read(&root.join("LICENSE"))?);
        let notices = licenses::notices().context("cannot gather the third-party licences")?;
        content.insert(format!("{FOLDER}/THIRD_PARTY_LICENSES.txt"), notices.into_bytes());
        Ok(Self(content))
    }

    /// Drops the libraries of other platforms, and fails unless each of these has one that is fit for release.
    pub fn keep_only(&mut self, platforms: &[Platform]) -> Result<()> {
        let wanted: Vec<_> = platforms.iter().copied().map(path_of).collect();
        self.0.retain(|path, _| !path.starts_with(&format!("{FOLDER}/bin/")) || wanted.contains(path));
        platforms.iter().try_for_each(|&platform| self.check(platform))
    }

    fn libraries(&self) -> impl Iterator<Item = Platform> {
        Platform::ALL.into_iter().filter(|&platform| self.0.contains_key(&path_of(platform)))
    }

    fn check(&self, platform: Platform) -> Result<()> {
        let path = path_of(platform);
        let missing = || format!("{path} is missing: `cargo xtask build --target {platform}` makes it");
        library::check_for_release(platform, self.0.get(&path).with_context(missing)?)
            .with_context(|| format!("{path} is not fit for release"))
    }

    /// A zip that unpacks into a project's folder, by hand or from the Asset Library.
    pub fn zip(&self) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let content = self.0.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()));
        for (path, bytes) in content.chain([(TOP_FILE.0, TOP_FILE.1.as_bytes())]) {
            zip.start_file(path, SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    /// Writes over the addon's own files, and leaves any others in its folder alone.
    pub fn write_into(&self, project: &Path) -> Result<()> {
        self.0.iter().try_for_each(|(path, bytes)| files::replace(&project.join(path), bytes))
    }
}

fn path_of(platform: Platform) -> String {
    format!("{FOLDER}/{}", platform.library)
}
