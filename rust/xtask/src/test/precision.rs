//! Checks what a double-precision Godot says about the addon.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::new_user;
use crate::addon::FOLDER;
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::package::Package;
use crate::{files, project};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const PROBE: &str = r#"extends SceneTree
func _initialize() -> void:
	print("loaded=", ClassDB.class_exists("KinematicCharacterController"))
	quit()
"#;

/// No such Godot is published. With the two tags swapped, a standard one makes the same choice of library.
pub fn refuses_double(godot: &Godot, echo: Echo) -> Result<()> {
    let game = new_user::unzip(godot, &Package::gather()?)?;
    let extension = game.folder().join(FOLDER).join("kcc.gdextension");
    let text = String::from_utf8(files::read(&extension)?)?;
    let swapped = text.replace(".single =", ".double =").replace("\ndouble =", "\nsingle =");
    files::replace(&extension, swapped.as_bytes())?;
    files::replace(&game.folder().join("project.godot"), b"config_version=5\n")?;
    files::replace(&game.folder().join("probe.gd"), PROBE.as_bytes())?;
    project::list_extension(&game.folder())?;

    let mut command = game.command();
    command.args(["-s", "probe.gd"]);
    Group::run_one(command, TIME_LIMIT, echo, |run| {
        run.check_exit()?;
        ensure!(run.line_after("loaded=") == Some("false"), "the library was loaded");
        let names_cause = |line: &String| line.contains("ERROR") && line.contains("needs_a_single_precision");
        ensure!(run.lines.iter().any(names_cause), "no error names the precision");
        Ok(())
    })
}
