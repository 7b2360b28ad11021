//! The addon as its users get it: in a zip, or copied into their project.

mod licenses;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::addon::{self, FOLDER};
use crate::files;
use crate::workspace;

/// The arguments of `cargo xtask package`.
#[derive(clap::Args)]
pub struct Options {
    /// Where to write the zip; by default, into cargo's target folder.
    #[arg(long, short)]
    output: Option<PathBuf>,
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

impl Source {
    fn gather(&self) -> Result<Package> {
        if !self.no_build {
            addon::build()?;
        }
        Package::gather()
    }
}

/// Writes the zip, and prints its path.
pub fn run(options: &Options) -> Result<()> {
    let path = match &options.output {
        Some(path) => path.clone(),
        None => workspace::target_folder()?.join(format!("kcc-{}.zip", env!("CARGO_PKG_VERSION"))),
    };
    files::replace(&path, &options.source.gather()?.zip()?)?;
    println!("{}", path.display());
    Ok(())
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
    options.source.gather()?.write_into(project)?;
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

    /// A zip that unpacks into a project's folder, as the Asset Library expects.
    pub fn zip(&self) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &self.0 {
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
