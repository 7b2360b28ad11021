//! Starts the demo, for people or for its scripted players.

mod relay;
pub mod scripted;

use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::project::{self, Project};

/// In pixels. Two such windows and their margins fit across a screen of 1,920.
const WINDOW_SIZE: (u32, u32) = (900, 600);
const WINDOW_MARGIN: u32 = 40;

/// The arguments of `cargo xtask demo`.
#[derive(clap::Args)]
pub struct Options {
    /// Have scripted players play a whole match without windows, as happens when there is no display.
    #[arg(long)]
    headless: bool,
    /// Open one window, and play against the bots through a hidden server.
    #[arg(long, conflicts_with_all = ["headless", "port"])]
    solo: bool,
    /// The host's UDP port; 0 picks a free one.
    #[arg(long, default_value_t = 0)]
    port: u16,
}

/// Runs the demo until its windows are closed, or until its scripted players are done.
pub fn run(options: &Options) -> Result<()> {
    let godot = project::build_and_prepare(&[Project::Demo])?;
    if options.headless || !has_display() {
        eprintln!("Running the demo without windows, with scripted players at 150 ms and 5% loss");
        return scripted::hosted_match(&godot, options.port);
    }
    Group::run(Duration::MAX, Echo::Live, |group| {
        if options.solo {
            let mut player = Project::Demo.command(&godot);
            player.args(["--", "--hidden-server"]);
            group.start("", player)?;
        } else {
            let mut host = window(&godot, 0);
            host.args(["--host", "--bind=127.0.0.1", &format!("--port={}", options.port)]);
            group.start("host", host)?;
            let mut client = window(&godot, 1);
            client.args(["--join=127.0.0.1", &format!("--port={}", group.wait_for_port("host")?)]);
            group.start("client", client)?;
        }
        // A desktop may log errors that are none of the demo's, such as a missing audio device.
        group.finish()?.iter().try_for_each(|player| player.check_exit())
    })
}

/// A command that is ready for the demo's own flags. Windows stand side by side, by `column`.
fn window(godot: &Godot, column: u32) -> Command {
    let mut command = Project::Demo.command(godot);
    let (width, height) = WINDOW_SIZE;
    let position = format!("{},{}", WINDOW_MARGIN + column * (width + WINDOW_MARGIN), 2 * WINDOW_MARGIN);
    command.args(["--resolution", &format!("{width}x{height}"), "--position", &position, "--"]);
    command
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
