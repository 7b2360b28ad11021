//! The checkout, and the command-line tools that run in it.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top folder of the checkout.
pub fn root() -> PathBuf {
    // Checkouts that share a target folder may share this binary, so the run-time value comes first.
    let mut path =
        PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
    path.pop();
    path.pop();
    path
}

/// The folder that cargo builds in.
pub fn target_folder() -> Result<PathBuf> {
    let metadata = output_of(cargo().args(["metadata", "--format-version=1", "--no-deps"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// A `cargo` command for this workspace.
pub fn cargo() -> Command {
    like_cargo(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// A command for a program that takes cargo's place.
pub fn like_cargo(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // Not the working directory: a relative CARGO_TARGET_DIR must mean what it meant to the outer cargo.
    if env::current_dir().is_ok_and(|folder| !folder.starts_with(root())) {
        command.current_dir(root());
    }
    // `cargo run` describes this package in the environment. Build scripts that watch these variables would
    // run again whenever cargo is next started by hand.
    for (name, _) in env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

/// Runs a tool to its end, with its output going to ours.
pub fn run_tool(command: &mut Command) -> Result<()> {
    output_of(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs a tool to its end and returns its standard output. Its standard error goes to ours.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let program = command.get_program().display();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    ensure!(output.status.success(), "`{program} {}` failed ({})", arguments.join(" "), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
