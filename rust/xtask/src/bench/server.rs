//! An exported dedicated server under a full load of brawling clients.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;

use super::Options;
use super::export::Recipe;
use super::figures::Figures;
use super::table::{self, Target};
use crate::game::{Executable, Export};
use crate::godot::Godot;
use crate::group::{Echo, Group};

const RECIPE: Recipe = Recipe {
    folder: "bench/server",
    scripts: &[
        "bench/brawl/arena.gd",
        "bench/brawl/player.gd",
        "bench/usage.gd",
        "support/build.gd",
        "support/flags.gd",
    ],
    settings: "",
    kind: Export::DedicatedServer,
};
/// Together the clients need more time than the server, and may not fit on one core.
const CLIENT_PROCESSES: usize = 2;
/// The script ends by itself, and fails if the clients do not come. This stops a run that hangs.
const TIME_LIMIT: Duration = Duration::from_secs(3600);
/// In m/s. The players ask for 6 most of the time, bump into each other, jump and dash.
const PLAYER_SPEED: RangeInclusive<f64> = 4.0..=9.0;

/// Exports the server, runs it with its clients, and prints the table.
pub fn run(godot: &Godot, options: &Options) -> Result<()> {
    RECIPE.with_export(godot, |export| measure(export, options))
}

fn measure(export: &Executable, options: &Options) -> Result<()> {
    let figures = Group::run(TIME_LIMIT, Echo::Live, |group| {
        let command = || {
            let mut command = export.command();
            command.arg("--").args(&options.flags);
            command
        };
        group.start("server", command())?;
        let port = group.wait_for_port("server")?;
        for part in 0..CLIENT_PROCESSES {
            let mut clients = command();
            clients.args([format!("--port={port}"), format!("--part={part}/{CLIENT_PROCESSES}")]);
            group.start(&format!("clients {part}"), clients)?;
        }
        group.check_all_pass()?;
        Figures::read(group.transcript("server")?)
    })?;
    figures.check("mean_speed", PLAYER_SPEED)?;
    let asked = options.flags.iter().find_map(|flag| flag.strip_prefix("--clients=")?.parse().ok());
    let lines = [
        Target::AtLeast(asked.unwrap_or(64.0)).row("Clients at the end", figures.get("clients")?),
        // The clocks are read a frame apart, so an exact 60 cannot be asked for.
        Target::AtLeast(59.9).row("Ticks a second", figures.get("tick_rate")?),
        Target::AtMost(16.6).row("Processor time per tick, ms", figures.get("ms_per_tick")?),
        Target::AtMost(128.0).row("Download of each client, kB/s", figures.get("kb_per_s_each")?),
        Target::AtMost(1.0).row("Memory growth in the second half, MB", figures.get("mb_grown")?),
    ];
    println!("An exported dedicated server, for {} s, with no error logged:", figures.get("seconds")?);
    table::print(&Target::HEADER, &lines);
    Ok(())
}
