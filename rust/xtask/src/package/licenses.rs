//! The licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files;
use crate::platform::Platform;
use crate::workspace::{cargo, output_of};

/// How the files that a crate wants passed on begin their names.
const NOTICE_NAMES: [&str; 6] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
const PREFACE: &str = "\
The libraries in bin/ contain Rust's standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust)
and the crates below, all unchanged. The source of each is at the address beside it. Their licences follow.
";

/// A list of the crates, and then each different text once.
pub fn notices() -> Result<String> {
    let mut notices = format!("{PREFACE}\n");
    let mut users_by_text: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for package in linked_packages()? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} {}", field("name"), field("version"));
        writeln!(notices, "{name} ({}) {}", field("license"), field("repository"))?;
        let texts = texts(&Path::new(field("manifest_path")).with_file_name(""), field("license"));
        for text in texts.with_context(|| format!("{name} has no licence that can be read"))? {
            users_by_text.entry(text).or_default().insert(name.clone());
        }
    }
    for (text, users) in users_by_text {
        let (rule, users) = ("=".repeat(80), Vec::from_iter(users).join("\n"));
        writeln!(notices, "\n{rule}\n{users}\n{rule}\n\n{}", text.trim_end())?;
    }
    Ok(notices)
}

/// What `cargo metadata` says of each. It cannot itself tell which crates one library links, so `cargo tree` does.
fn linked_packages() -> Result<Vec<Value>> {
    let (mut tree, mut metadata) = (cargo(), cargo());
    tree.args(["tree", "--package=kcc-godot", "--edges=normal,no-proc-macro", "--prefix=none"]);
    metadata.args(["metadata", "--format-version=1"]);
    // The platforms link different crates.
    for target in Platform::ALL.iter().flat_map(Platform::triples) {
        tree.args(["--target", target]);
    }
    let tree = output_of(&mut tree)?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let mut metadata: Value = serde_json::from_str(&output_of(&mut metadata)?)?;
    let mut packages: Vec<Value> = serde_json::from_value(metadata["packages"].take())?;
    packages.retain(|package| {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        // Our own crates have no source. Those from git are listed with theirs.
        !package["source"].is_null()
            && linked.iter().any(|line| *line == name || line.starts_with(&format!("{name} (")))
    });
    Ok(packages)
}

/// The crate's own files or, if it ships none, the standard text of each licence that it names.
fn texts(folder: &Path, expression: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file() && NOTICE_NAMES.iter().any(|start| name.starts_with(start)) {
            texts.push(String::from_utf8_lossy(&files::read(&entry.path())?).replace('\r', ""));
        }
    }
    if texts.is_empty() {
        for named in spdx::Expression::parse_mode(expression, spdx::ParseMode::LAX)?.requirements() {
            texts.push(named.req.license.id().context("it is not a standard one")?.text().to_owned());
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_without_a_file_gets_the_standard_text_and_one_without_a_licence_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(texts(folder.path(), "MPL-2.0").unwrap()[0].contains("Mozilla Public License Version 2.0"));
        assert!(texts(folder.path(), "").is_err());

        fs::write(folder.path().join("License.md"), "its own words").unwrap();
        assert_eq!(texts(folder.path(), "MIT").unwrap(), ["its own words"]);
    }
}
