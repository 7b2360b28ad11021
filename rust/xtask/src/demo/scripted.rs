//! The demo played by scripts: a whole match, from the checkout or its exports, the tour, and a solo game.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::relay::{Link, Relay};
use crate::files;
use crate::game::{Export, Game};
use crate::godot::Godot;
use crate::group::{Echo, Group};
use crate::package::Package;
use crate::project::{Clock, Project};

/// A match takes under a minute, and its players give up after 200 seconds.
const MATCH_TIME_LIMIT: Duration = Duration::from_secs(240);
/// The tour takes about 30 seconds of one core.
const SCRIPT_TIME_LIMIT: Duration = Duration::from_secs(240);
const BAD_LINK: Link = Link { round_trip: Duration::from_millis(150), loss: 0.05 };

/// Plays a match between a host, a client and a late joiner.
pub fn hosted_match(godot: &Godot, port: u16) -> Result<()> {
    let peer = || {
        let mut command = Project::Demo.command(godot);
        command.arg("--headless");
        scripted(command)
    };
    let mut host = peer();
    host.arg("--host");
    play_match(("host", host), port, &["client"], peer, Echo::Live)
}

/// Exports the demo as a game and as a dedicated server, and plays a match between those.
pub fn exported_match(godot: &Godot, echo: Echo) -> Result<()> {
    let (for_players, for_server) = (copy_of_demo(godot)?, copy_of_demo(godot)?);
    let game = for_players.export(Export::Game)?;
    let server = scripted(for_server.export(Export::DedicatedServer)?.command());
    play_match(("server", server), 0, &["first client", "second client"], || scripted(game.command()), echo)
}

/// Sends a client with a bad connection through the gym and the arena, as fast as the processor allows.
pub fn tour(godot: &Godot, echo: Echo) -> Result<()> {
    Project::Demo.prepare(godot)?;
    let command = Project::Demo.script_command(godot, "res://scripted/tour.gd", Clock::Unthrottled);
    Group::run(SCRIPT_TIME_LIMIT, echo, |group| {
        group.start("tour", command)?;
        group.check_all_pass_silently()
    })
}

/// Plays alone through a hidden server, which the game starts and ends.
pub fn solo(godot: &Godot, echo: Echo) -> Result<()> {
    Project::Demo.prepare(godot)?;
    let command = Project::Demo.script_command(godot, "res://scripted/solo.gd", Clock::RealTime);
    Group::run(SCRIPT_TIME_LIMIT, echo, |group| {
        group.start("solo", command)?;
        group.wait_for_line("solo", "[server] listening")?;
        group.check_all_pass_silently()
    })
}

fn scripted(mut command: Command) -> Command {
    command.args(["--max-fps", "60", "--", "--scripted"]);
    command
}

fn play_match(
    (server_name, mut server): (&str, Command),
    port: u16,
    first_clients: &[&str],
    client: impl Fn() -> Command,
    echo: Echo,
) -> Result<()> {
    server.args(["--players=3", "--bind=127.0.0.1", &format!("--port={port}")]);
    Group::run(MATCH_TIME_LIMIT, echo, |group| {
        group.start(server_name, server)?;
        let port = group.wait_for_port(server_name)?;
        let join = |group: &mut Group, name: &str| -> Result<Relay> {
            let relay = Relay::start(port, BAD_LINK)?;
            let mut command = client();
            command.args(["--join=127.0.0.1", &format!("--port={}", relay.port)]);
            group.start(name, command)?;
            Ok(relay)
        };
        let _first = first_clients.iter().map(|name| join(group, name)).collect::<Result<Vec<_>>>()?;
        group.wait_for_line(server_name, "ready for late joiner")?;
        let _late = join(group, "late joiner")?;
        group.check_all_pass_silently()
    })
}

fn copy_of_demo(godot: &Godot) -> Result<Game<'_>> {
    let (demo, game) = (Project::Demo.path(), Game::new(godot, "", "")?);
    for file in files::under(&demo)?.iter().filter(|file| !file.starts_with("addons/")) {
        files::copy(&demo.join(file), &game.folder().join(file))?;
    }
    Package::gather()?.write_into(&game.folder())?;
    game.import()?;
    Ok(game)
}
