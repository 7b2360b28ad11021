//! Whole matches on virtual time, each with a server, its clients and seeded bad links between them.

mod authority;
mod brawl;
mod budgets;
mod cost;
mod decoders;
mod entities;
mod faults;
mod golden;
mod harness;
mod interest;
mod membership;
mod origin;
mod pause;
mod prediction;
mod proxies;
mod riders;
mod script_state;
mod seats;
mod settings;
mod spawns;
mod steady_bases;
mod teleports;
mod tick_rates;
mod time_scale;
mod trust;
