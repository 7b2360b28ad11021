//! Starts a host and a client of the demo, or its scripted tour.

use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::project::{self, Project};

const SCRIPTED_TIME_LIMIT: Duration = Duration::from_secs(90);
/// The tour takes about 15 seconds of one core.
const TOUR_TIME_LIMIT: Duration = Duration::from_secs(240);
/// In pixels. Two such windows and their margins fit across a screen of 1,920.
const WINDOW_SIZE: (u32, u32) = (900, 600);
const WINDOW_MARGIN: u32 = 40;

/// The arguments of `cargo xtask demo`.
#[derive(clap::Args)]
pub struct Options {
    /// Run scripted players without windows, as happens when there is no display.
    #[arg(long)]
    headless: bool,
    /// The host's UDP port; 0 picks a free one.
    #[arg(long, default_value_t = 0)]
    port: u16,
}

/// Runs the demo until its windows are closed, or until its scripted players are done.
pub fn run(options: &Options) -> Result<()> {
    let godot = project::build_and_prepare(&[Project::Demo])?;
    let headless = options.headless || !has_display();
    if headless {
        eprintln!("Running the demo without windows, with scripted players");
    }
    let time_limit = if headless { SCRIPTED_TIME_LIMIT } else { Duration::MAX };
    Group::run(time_limit, Echo::Live, |group| {
        let mut host = player(&godot, headless, 0);
        host.args(["--host", "--bind=127.0.0.1", &format!("--port={}", options.port)]);
        group.start("host", host)?;
        let port = group.wait_for_port("host")?;

        let mut client = player(&godot, headless, 1);
        client.args(["--join=127.0.0.1", &format!("--port={port}")]);
        group.start("client", client)?;
        if headless {
            group.check_all_pass()
        } else {
            // A desktop may log errors that are none of the demo's, such as a missing audio device.
            group.finish()?.iter().try_for_each(|player| player.check_exit())
        }
    })
}

/// Sends a client with a bad connection through every area, as fast as the processor allows.
pub fn tour(godot: &Godot, echo: Echo) -> Result<()> {
    Project::Demo.prepare(godot)?;
    let mut command = Project::Demo.command(godot);
    command.args(["--headless", "--fixed-fps", "60", "-s", "res://scripted/tour.gd"]);
    Group::run(TOUR_TIME_LIMIT, echo, |group| {
        group.start("tour", command)?;
        group.check_all_pass()
    })
}

/// A command that is ready for the demo's own flags. Windows stand side by side, by `column`.
fn player(godot: &Godot, headless: bool, column: u32) -> Command {
    let mut command = Project::Demo.command(godot);
    if headless {
        command.args(["--headless", "--", "--scripted"]);
    } else {
        let (width, height) = WINDOW_SIZE;
        let position = format!("{},{}", WINDOW_MARGIN + column * (width + WINDOW_MARGIN), 2 * WINDOW_MARGIN);
        command.args(["--resolution", &format!("{width}x{height}"), "--position", &position, "--"]);
    }
    command
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
