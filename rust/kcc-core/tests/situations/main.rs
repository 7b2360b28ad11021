//! Characters in levels, driven through the public API in both CCD modes.

mod accuracy;
mod bases;
mod commands;
mod contacts;
mod corners;
mod crowds;
mod dashes;
mod determinism;
mod golden;
mod harness;
mod lag_compensation;
mod memory;
mod movers;
mod one_sided;
mod origin_shifts;
mod platforms;
mod processor_life;
mod queries;
mod random_levels;
mod rigid_bodies;
#[allow(dead_code, reason = "the benchmark uses the rest")]
#[path = "../../benches/crowd/scene.rs"]
mod scene;
mod script_moves;
mod seams;
mod seats;
mod slopes;
mod spawning;
mod speed;
mod stairs;
mod teleports;
mod tick_parts;
mod tick_rates;
mod volumes;
mod wedges;
