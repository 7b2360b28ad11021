//! Gets the addon in each way that a new user can, and does what the first pages of the manual say.

use std::io::Cursor;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use crate::addon::FOLDER;
use crate::files;
use crate::game::{Export, Game};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::package::Package;
use crate::workspace::{self, cargo, output_of};

/// The scenes that the manual has its reader make, and a script that stands in for the reader's hands.
const SCENES: &str = "tests/package/game";
const HANDS: &str = "[autoload]\nHands=\"*res://hands.gd\"";
const PLAY_TIME_LIMIT: Duration = Duration::from_secs(90);

/// Unzips the package into an empty project.
pub fn from_zip(godot: &Godot, echo: Echo) -> Result<()> {
    let game = unzip(godot, &Package::gather()?)?;
    follow_manual(&game, echo)?;
    play_export(&game, echo)
}

/// An empty project with a package unzipped into it.
pub fn unzip<'a>(godot: &'a Godot, package: &Package) -> Result<Game<'a>> {
    let game = Game::new(godot, "res://online.tscn", HANDS)?;
    ZipArchive::new(Cursor::new(package.zip()?))?.extract(game.folder())?;
    Ok(game)
}

/// Clones the last commit as git does on Windows, and installs from there.
///
/// The clone gets this checkout's library and runs this binary: building them again would take minutes.
pub fn from_clone(godot: &Godot, echo: Echo) -> Result<()> {
    let (game, clone) = (Game::new(godot, "res://online.tscn", HANDS)?, tempfile::tempdir()?);
    let git = |arguments: &[&str]| output_of(Command::new("git").current_dir(clone.path()).args(arguments));
    git(&["clone", "--quiet", "--config=core.autocrlf=true", &git_url(), "."])?;
    let endings = git(&["ls-files", "--eol"])?;
    if let Some(file) = endings.lines().find(|file| file.contains("w/crlf") || file.contains("w/mixed")) {
        bail!("a checkout on Windows has other line endings: {file}");
    }
    let libraries = Path::new(FOLDER).join("bin");
    files::copy_folder(&workspace::root().join(&libraries), &clone.path().join(&libraries))?;
    let mut install = Command::new(env::current_exe()?);
    install.env("CARGO_MANIFEST_DIR", clone.path().join("rust/xtask")).current_dir(clone.path());
    output_of(install.args(["install", "--no-build"]).arg(game.folder()))?;
    follow_manual(&game, echo)?;
    play_export(&game, echo)
}

/// Runs the example of `kcc-core` in a crate that depends on the last commit.
pub fn core_from_git(_: &Godot, echo: Echo) -> Result<()> {
    let (root, user) = (workspace::root(), tempfile::tempdir()?);
    let manifest = user.path().join("Cargo.toml");
    let text = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\nkcc-core.git = {:?}\n\
         [profile.dev]\ndebug = false\n[workspace]\n",
        git_url()
    );
    fs::write(&manifest, text)?;
    // The versions that are downloaded already.
    files::copy(&root.join("Cargo.lock"), &user.path().join("Cargo.lock"))?;
    files::copy(&root.join("rust/kcc-core/examples/walk.rs"), &user.path().join("src/main.rs"))?;
    let target = workspace::target_folder()?.join("git-dependency");
    let command = |task| {
        let mut command = cargo();
        command.args([task, "--quiet", "--manifest-path"]).arg(&manifest).arg("--target-dir").arg(&target);
        command
    };
    // Compiling comes first, so that a slow machine's build does not count as a hang.
    output_of(&mut command("build"))?;
    Group::run_one(command("run"), PLAY_TIME_LIMIT, echo, |run| {
        ensure!(!run.lines.is_empty(), "the example printed nothing");
        run.check_clean()
    })
}

fn git_url() -> String {
    let path = workspace::root().display().to_string().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// Makes the scenes of the manual, and plays them alone and online with the editor's binary.
pub fn follow_manual(game: &Game, echo: Echo) -> Result<()> {
    let notices = files::read(&game.folder().join(FOLDER).join("THIRD_PARTY_LICENSES.txt"))?;
    ensure!(String::from_utf8(notices)?.contains("Mozilla Public License"), "gdext's licence is missing");
    files::copy_folder(&workspace::root().join(SCENES), &game.folder())?;
    fs::write(game.folder().join("glider.gd"), script_in("docs/first-character.md")?)?;
    game.import()?;

    let mut alone = game.command();
    alone.arg("res://alone.tscn");
    play(echo, |group| group.start("player", alone)).context("playing alone")?;
    play_together(echo, || game.command(), ["--click=Host", "--click=Join"]).context("playing from the menu")
}

/// Exports the scenes of the manual, and plays them online.
pub fn play_export(game: &Game, echo: Echo) -> Result<()> {
    let export = game.export(Export::Game)?;
    play_together(echo, || export.command(), ["--host", "--join=127.0.0.1"]).context("playing the export")
}

/// The first script on a page of the manual.
fn script_in(page: &str) -> Result<String> {
    let text = String::from_utf8(files::read(&workspace::root().join(page))?)?;
    let script = text.split("```gdscript").nth(1).and_then(|rest| rest.split("```").next());
    Ok(script.with_context(|| format!("{page} shows no script"))?.to_owned())
}

fn play_together(echo: Echo, game: impl Fn() -> Command, [host_flag, join_flag]: [&str; 2]) -> Result<()> {
    play(echo, |group| {
        let (mut host, mut client) = (game(), game());
        host.args(["--", host_flag, "--port=0", "--bind=127.0.0.1"]);
        group.start("host", host)?;
        let port = group.wait_for_port("host")?;
        client.args(["--", join_flag, &format!("--port={port}")]);
        group.start("client", client)
    })
}

fn play(echo: Echo, start: impl FnOnce(&mut Group) -> Result<()>) -> Result<()> {
    Group::run(PLAY_TIME_LIMIT, echo, |group| {
        start(group)?;
        group.check_all_pass_silently()
    })
}
