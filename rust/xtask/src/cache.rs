//! Folders in the user's cache that are either complete or filled again from nothing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Written last. It holds the folder's path, because unpacked binaries stop working when they are moved.
const COMPLETE_MARK: &str = ".complete";

/// The folder `name` of this project's cache.
pub fn folder(name: &str) -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("the user has no cache folder")?.join("kcc").join(name))
}

/// Calls `fill` with `folder` empty, unless an earlier call has filled it to the end.
pub fn fill_once(folder: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let mark = folder.join(COMPLETE_MARK);
    let signature = folder.as_os_str().as_encoded_bytes();
    let unwritable = || format!("cannot write to {}", folder.display());

    fs::create_dir_all(folder).with_context(unwritable)?;
    // A second run waits here rather than emptying the folder under the first.
    let lock = File::create(folder.with_added_extension("lock")).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;
    if fs::read(&mark).is_ok_and(|found| found == signature) {
        return Ok(());
    }
    fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder)).with_context(unwritable)?;
    fill()?;
    fs::write(mark, signature).with_context(unwritable)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn an_interrupted_fill_starts_again_and_a_finished_one_is_kept() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("godot");
        let interrupted = fill_once(&folder, || {
            fs::write(folder.join("half"), "")?;
            bail!("interrupted")
        });
        assert!(interrupted.is_err());

        fill_once(&folder, || Ok(fs::write(folder.join("whole"), "")?)).unwrap();
        fill_once(&folder, || bail!("filled twice")).unwrap();
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
    }

    #[test]
    fn a_moved_folder_is_filled_again() {
        let cache = tempfile::tempdir().unwrap();
        let (old, new) = (cache.path().join("old"), cache.path().join("new"));
        fill_once(&old, || Ok(())).unwrap();
        fs::rename(old, &new).unwrap();
        fill_once(&new, || Ok(fs::write(new.join("again"), "")?)).unwrap();
        assert!(new.join("again").exists());
    }
}
