//! Checks that the top-level modules of each crate form layers.
//!
//! The table in a crate's documentation lists them, lowest first. A module may import only those before it, and
//! must name them: a re-export of the crate root would hide which module it depends on.

mod source;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::source::{Declaration, Import, Source};
use self::table::Row;
use crate::{files, workspace};

const CRATES: &str = "rust";
const ROOT_FILES: [&str; 2] = ["lib.rs", "main.rs"];

/// The text of a crate's Rust files, by their paths under `src/`.
type Files = BTreeMap<String, String>;

/// One breach of the rules.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    file: String,
    line: usize,
    message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.file, self.line, self.message)
    }
}

/// Checks every crate under `rust/`, and prints each fault.
pub fn check() -> Result<()> {
    let folder = workspace::root().join(CRATES);
    let mut crates = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    crates.retain(|path| path.join("Cargo.toml").is_file());
    crates.sort();
    let mut count = 0;
    for path in crates {
        let name = path.strip_prefix(&folder)?.display();
        let faults =
            faults_of(&read_files(&path.join("src"))?).with_context(|| format!("cannot check {name}"))?;
        for fault in &faults {
            println!("{CRATES}/{name}/src/{fault}");
        }
        if faults.is_empty() {
            println!("{name}: the layers hold");
        }
        count += faults.len();
    }
    ensure!(count == 0, "faults in the layers: {count}");
    Ok(())
}

fn read_files(folder: &Path) -> Result<Files> {
    let read = |file: String| {
        let text = String::from_utf8_lossy(&files::read(&folder.join(&file))?).into_owned();
        Ok((file, text))
    };
    files::under(folder)?.into_iter().filter(|file| file.ends_with(".rs")).map(read).collect()
}

/// The faults of one crate, in order of file and line.
fn faults_of(files: &Files) -> Result<Vec<Fault>> {
    let root = ROOT_FILES.into_iter().find(|root| files.contains_key(*root));
    let root = root.context("it has no src/lib.rs or src/main.rs")?;
    let mut sources = BTreeMap::new();
    for (file, text) in files {
        let source = Source::read(&module_path(file), text).with_context(|| format!("in {file}"))?;
        sources.insert(file.as_str(), source);
    }
    let rows = table::rows(&files[root]);
    let modules = &sources[root].top_level_modules;
    let test_modules: Vec<_> = sources.values().flat_map(|source| &source.test_modules).collect();

    let mut faults = table_faults(root, &rows, modules);
    for (&file, source) in &sources {
        let path = module_path(file);
        if file.rsplit('/').next() == Some("tests.rs")
            || test_modules.iter().any(|test| path.starts_with(test))
        {
            continue;
        }
        faults.extend(source.imports.iter().filter_map(|import| {
            Some(Fault { file: file.to_owned(), line: import.line, message: judge(import, &rows, modules)? })
        }));
    }
    faults.sort();
    faults.dedup();
    Ok(faults)
}

/// The module that a file holds, as the names below the crate root.
fn module_path(file: &str) -> Vec<String> {
    if ROOT_FILES.contains(&file) {
        return Vec::new();
    }
    file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect()
}

/// Where the table and the crate's `mod` items disagree.
fn table_faults(root: &str, rows: &[Row], modules: &[Declaration]) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut report = |line, message| faults.push(Fault { file: root.to_owned(), line, message });
    for (index, Row { name, line }) in rows.iter().enumerate() {
        if !modules.iter().any(|module| module.name == *name) {
            report(*line, format!("the table lists `{name}`, but the crate has no such module"));
        } else if rows[..index].iter().any(|earlier| earlier.name == *name) {
            report(*line, format!("the table lists `{name}` twice"));
        }
    }
    for Declaration { name, line } in modules {
        if !rows.iter().any(|row| row.name == *name) {
            report(*line, format!("`{name}` is missing from the table of modules"));
        }
    }
    faults
}

/// What is wrong with an import, if anything.
fn judge(Import { from, to, .. }: &Import, rows: &[Row], modules: &[Declaration]) -> Option<String> {
    let is_module = |name: &str| modules.iter().any(|module| module.name == name);
    let layer = |name: &str| rows.iter().position(|row| row.name == name);
    if !is_module(from) {
        // The file is not part of this crate, like those in `src/bin`.
        None
    } else if !is_module(to) {
        Some(format!("`{from}` imports `{to}` through the crate root; name the module that defines it"))
    } else {
        (layer(to)? > layer(from)?).then(|| format!("`{from}` imports `{to}`, which is listed after it"))
    }
}
