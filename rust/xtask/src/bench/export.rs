//! A release export of one of the benchmarks in `tests/`, which is what players run.

use anyhow::Result;

use crate::files;
use crate::game::{Executable, Export, Game};
use crate::godot::Godot;
use crate::package::Package;
use crate::project::Project;

/// What a benchmark's export is made of. Paths are those in `tests/`.
pub struct Recipe {
    /// It holds the main scene, `main.tscn`.
    pub folder: &'static str,
    /// What it needs from other folders.
    pub scripts: &'static [&'static str],
    /// Added to its `project.godot`.
    pub settings: &'static str,
    /// What it is exported as.
    pub kind: Export,
}

impl Recipe {
    /// Exports the benchmark, and runs `measure` while the export lasts.
    pub fn with_export<T>(&self, godot: &Godot, measure: impl FnOnce(&Executable) -> Result<T>) -> Result<T> {
        let game = Game::new(godot, &format!("res://{}/main.tscn", self.folder), self.settings)?;
        let (tests, folder) = (Project::Tests.path(), game.folder());
        Package::gather()?.write_into(&folder)?;
        files::copy_folder(&tests.join(self.folder), &folder.join(self.folder))?;
        for script in self.scripts {
            files::copy(&tests.join(script), &folder.join(script))?;
        }
        game.import()?;
        measure(&game.export(self.kind)?)
    }
}
