//! Builds, tests and runs the addon: `cargo xtask --help`.
//!
//! A module imports only those listed before it.
//!
//! | Module | Job |
//! |---|---|
//! | [`files`] | reading, writing and copying files |
//! | [`cache`] | folders of downloads that are kept between runs |
//! | [`parallel`] | running jobs on several threads |
//! | [`workspace`] | the checkout, and the command-line tools that run in it |
//! | [`transcript`] | judging what a process printed |
//! | [`group`] | starting processes together, under a time limit |
//! | [`platform`] | the systems and processors that the addon is built for |
//! | [`library`] | what a built library exports and needs |
//! | [`cross`] | the tools that build and run for another platform |
//! | [`godot`] | finding or fetching the engine |
//! | [`addon`] | building the library |
//! | [`project`] | preparing and running the checkout's Godot projects |
//! | [`game`] | a temporary Godot project, such as a user would have |
//! | [`package`] | the `package` and `install` tasks |
//! | [`layers`] | the `check-layers` task |
//! | [`scripts`] | the `check-scripts` task |
//! | [`demo`] | the `demo` task, and the demo's suites |
//! | `test` | the `test` task |
//! | `bench` | the `bench` task |

mod addon;
mod bench;
mod cache;
mod cross;
mod demo;
mod files;
mod game;
mod godot;
mod group;
mod layers;
mod library;
#[cfg(test)]
mod links;
mod package;
mod parallel;
mod platform;
mod project;
mod scripts;
mod test;
mod transcript;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::godot::Godot;
use crate::platform::Platform;
use crate::project::Project;

/// Builds, tests and runs the KinematicCharacterController addon.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Play the demo, as a host and a client or alone.
    Demo(demo::Options),
    /// Run the Rust tests and the tests inside Godot.
    Test(test::Options),
    /// Build the library into addons/kcc/bin, and make demo/ and tests/ ready to open.
    Build {
        /// Only build the library for this platform, as it is released. May be given more than once.
        #[arg(long = "target", value_name = "TARGET")]
        targets: Vec<Platform>,
    },
    /// Make a zip of the addon, for the Asset Library or to unpack into a project.
    Package(package::Options),
    /// Copy the addon into a Godot project.
    Install(package::InstallOptions),
    /// Measure speed, memory and network traffic, beside their peers and targets.
    Bench(bench::Options),
    /// Check that each crate's modules import only those listed before them in the crate's documentation.
    CheckLayers,
    /// Check that each library in addons/kcc/bin has the entry point and does not call the system's trigonometry.
    CheckLibraries,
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
        Task::Build { targets } if targets.is_empty() => project::build_and_prepare(&Project::ALL).map(drop),
        Task::Build { targets } => targets.into_iter().try_for_each(addon::build_for),
        Task::Package(options) => package::run(&options),
        Task::Install(options) => package::install(&options),
        Task::Bench(options) => bench::run(&options),
        Task::CheckLayers => layers::check(),
        Task::CheckLibraries => addon::check_libraries(),
        Task::CheckScripts => scripts::check(),
        Task::Godot => Godot::find().map(|godot| println!("{}", godot.path().display())),
    }
}
