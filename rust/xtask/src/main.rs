//! Builds, tests and runs the addon: `cargo xtask --help`.
//!
//! [`godot`] finds or fetches the engine, [`addon`] builds the library and [`project`] readies a Godot project
//! for it. [`package`] wraps it for users, and [`game`] is a project such as theirs.
//! The tasks start their processes in a [`group::Group`] and judge the output with [`transcript`].

mod addon;
mod bench;
mod demo;
mod files;
mod game;
mod godot;
mod group;
mod package;
mod parallel;
mod project;
mod scripts;
mod test;
mod transcript;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::godot::Godot;
use crate::project::Project;

/// Builds, tests and runs the KinematicCharacterController addon.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Start a host and a client of the demo.
    Demo(demo::Options),
    /// Run the Rust tests and the tests inside Godot.
    Test(test::Options),
    /// Build the library into addons/kcc/bin, and make demo/ and tests/ ready to open.
    Build,
    /// Make a zip of the addon, for the Asset Library or to unpack into a project.
    Package(package::Options),
    /// Copy the addon into a Godot project.
    Install(package::InstallOptions),
    /// Measure speed, memory and network traffic, beside their peers and targets.
    Bench(bench::Options),
    /// Compile every tracked GDScript file in Godot, with untyped declarations as errors.
    CheckScripts,
    /// Print the path of Godot, fetching it if need be.
    Godot,
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo(options) => demo::run(&options),
        Task::Test(options) => test::run(&options),
        Task::Build => addon::build_for(&Project::ALL).map(drop),
        Task::Package(options) => package::run(&options),
        Task::Install(options) => package::install(&options),
        Task::Bench(options) => bench::run(&options),
        Task::CheckScripts => scripts::check(),
        Task::Godot => Godot::find().map(|godot| println!("{}", godot.path().display())),
    }
}
