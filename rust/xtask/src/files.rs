//! Reads, writes and copies files, with errors that name them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// The content of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Gives a file this content, making its folder if need be.
///
/// It does so by renaming, because writing into a library crashes a Godot that has it loaded.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|current| current == content) {
        return Ok(());
    }
    let write = || -> Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().context("it has no parent folder")?;
        fs::create_dir_all(folder)?;
        // A temporary file would be private to its owner, and one in a temporary folder is not.
        let scratch = tempfile::tempdir_in(folder)?;
        let draft = scratch.path().join("draft");
        fs::write(&draft, content)?;
        Ok(fs::rename(draft, path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The paths of the files in a folder and below it, with forward slashes. Hidden ones are left out, except Godot's.
/// So are the copies of a library, named with a `~` in front, that an open editor keeps on Windows.
pub fn under(folder: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(['.', '~']) && name != ".gdignore" {
            continue;
        }
        if entry.path().is_dir() {
            paths.extend(under(&entry.path())?.iter().map(|inner| format!("{name}/{inner}")));
        } else {
            paths.push(name);
        }
    }
    Ok(paths)
}

/// Copies one file.
pub fn copy(source: &Path, destination: &Path) -> Result<()> {
    replace(destination, &read(source)?)
}

/// Copies the files [`under`] one folder into another.
pub fn copy_folder(source: &Path, destination: &Path) -> Result<()> {
    under(source)?.iter().try_for_each(|file| copy(&source.join(file), &destination.join(file)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_files_and_the_editors_copies_are_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let kept = ["bin/kcc_godot.dll", "templates/.gdignore"];
        let left_out = [".DS_Store", "bin/~kcc_godot.dll", "bin/arm64/~kcc_godot.dll~RF1a2b.TMP"];
        kept.iter().chain(&left_out).for_each(|file| replace(&folder.path().join(file), b"").unwrap());
        let mut found = under(folder.path()).unwrap();
        found.sort();
        assert_eq!(found, kept);
    }

    #[test]
    #[cfg(unix)]
    fn a_reader_of_the_old_library_keeps_its_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join("bin/library");
        replace(&library, b"old").unwrap();
        let loaded = fs::File::open(&library).unwrap();

        replace(&library, b"new").unwrap();

        assert_eq!(std::io::read_to_string(loaded).unwrap(), "old");
        assert_eq!(fs::read_to_string(&library).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.path().join("bin")).unwrap().count(), 1);
    }
}
