//! Figures of the network and of the level, for scripts and for the debugger's Monitors tab.

use godot::classes::Performance;
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_net::Stats;

use super::Runtime;

/// How many colliders, in all worlds, are waiting to be read.
const WAITING: &str = "KCC/colliders_waiting";

/// The figures by name.
pub fn figures(stats: &Stats) -> [(&'static str, f64); 8] {
    [
        ("round_trip", stats.round_trip.into()),
        ("bytes_sent", stats.bytes_sent as f64),
        ("bytes_received", stats.bytes_received as f64),
        ("corrections", stats.corrections as f64),
        ("resimulated_ticks", stats.resimulated_ticks as f64),
        ("dropped_packets", stats.dropped_packets as f64),
        ("lead_ticks", stats.lead_ticks.into()),
        ("interpolation_delay_ticks", stats.interpolation_delay_ticks.into()),
    ]
}

/// Adds a monitor for each figure of the tree's own multiplayer API.
pub(super) fn add() {
    for (index, id) in ids().enumerate() {
        let read = move |_: &[&Variant]| {
            let stats = Runtime::with(|runtime| Some(runtime.main_simulation()?.stats_for(PeerId::NONE)));
            figures(&stats.flatten().unwrap_or_default())[index].1
        };
        Performance::singleton().add_custom_monitor(&id, &Callable::from_sync_fn("kcc_monitor", read));
    }
    let read = |_: &[&Variant]| {
        let mut count = 0;
        Runtime::with(|runtime| {
            runtime
                .each_simulation(|each| each.spaces.all().iter().for_each(|space| count += space.waiting()))
        });
        count as f64
    };
    Performance::singleton().add_custom_monitor(WAITING, &Callable::from_sync_fn("kcc_monitor", read));
}

pub(super) fn remove() {
    let mut performance = Performance::singleton();
    for id in ids().chain([WAITING.to_owned()]) {
        if performance.has_custom_monitor(&id) {
            performance.remove_custom_monitor(&id);
        }
    }
}

fn ids() -> impl Iterator<Item = String> {
    figures(&Stats::default()).into_iter().map(|(name, _)| format!("KCC/{name}"))
}
