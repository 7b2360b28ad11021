//! Type-checks every tracked GDScript file in the engine, which alone knows the addon's classes.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::addon;
use crate::group::{Echo, Group};
use crate::project::{self, Project};
use crate::transcript::Transcript;
use crate::workspace::{self, output_of};

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Compiles each script in the project that it belongs to.
pub fn check() -> Result<()> {
    // A template is not a script until the editor has filled it in. An in-engine test does that.
    let list = ["ls-files", "-z", "*.gd", ":!*/script_templates/*"];
    let tracked = output_of(Command::new("git").args(list).current_dir(workspace::root()))?;
    let scripts: Vec<_> = tracked.split_terminator('\0').map(locate).collect();
    let godot = project::build_and_prepare(&Project::ALL)?;
    for project in Project::ALL {
        let mut command = project.command(&godot);
        command
            .args(["--headless", "-s"])
            .arg(Project::Tests.path().join("support/check_scripts.gd"))
            .arg("--");
        command.args(scripts.iter().filter(|(owner, _)| *owner == project).map(|(_, path)| path));
        let count = Group::run_one(command, TIME_LIMIT, Echo::OnFailure, Transcript::passed_tests)
            .with_context(|| format!("the scripts of {}/ do not compile", project.name()))?;
        println!("{}: {count} scripts compile", project.name());
    }
    Ok(())
}

/// The project that compiles a file of the checkout, and the file's path as that project sees it.
fn locate(file: &str) -> (Project, String) {
    for project in Project::ALL {
        if let Some(inside) = file.strip_prefix(&format!("{}/", project.name())) {
            return (project, format!("res://{inside}"));
        }
    }
    if file.starts_with(&format!("{}/", addon::FOLDER)) {
        (Project::Tests, format!("res://{file}"))
    } else {
        (Project::Tests, workspace::root().join(file).display().to_string())
    }
}
