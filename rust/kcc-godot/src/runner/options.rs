//! The addon's project settings.

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use kcc_net::{Config, LinkConditions};

/// One numeric setting: its path, and the range that the editor offers.
struct Setting(&'static str, &'static str);

const SEND_RATE: Setting = Setting("kcc/network/send_rate", "0,120,1,or_greater,suffix:/s");
const BYTE_BUDGET: Setting =
    Setting("kcc/network/bytes_per_second", "1000,500000,1000,or_greater,suffix:B/s");
const RANGE: Setting = Setting("kcc/network/range", "0,1000,1,or_greater,suffix:m");
const MAX_REWIND: Setting = Setting("kcc/network/max_rewind", "0,1,0.01,suffix:s");
const ROUND_TRIP: Setting = Setting("kcc/debug/added_round_trip", "0,1000,1,or_greater,suffix:ms");
const JITTER: Setting = Setting("kcc/debug/added_jitter", "0,200,1,or_greater,suffix:ms");
const LOSS: Setting = Setting("kcc/debug/added_loss", "0,100,0.1,suffix:%");
const TUNE_ENET: &str = "kcc/network/tune_enet";

/// The settings as they are just now. A game may change them while it runs.
#[derive(Clone, Copy, PartialEq)]
pub struct Options {
    pub config: Config,
    /// What a client does to its own packets, each way.
    pub link: Option<LinkConditions>,
    pub tunes_enet: bool,
}

/// Makes the settings known, with their defaults. Those that are left alone are not saved in a project.
pub fn declare() {
    let config = Config::default();
    let numbers = [
        (SEND_RATE, config.send_rate.into()),
        (BYTE_BUDGET, config.bytes_per_second.into()),
        (RANGE, config.range.into()),
        (MAX_REWIND, (f64::from(config.max_rewind) * 1000.0).round() / 1000.0),
        (ROUND_TRIP, 0.0),
        (JITTER, 0.0),
        (LOSS, 0.0_f64),
    ];
    for (Setting(path, range), default) in numbers {
        declare_one(path, default.to_variant(), PropertyHint::RANGE, range);
    }
    declare_one(TUNE_ENET, true.to_variant(), PropertyHint::NONE, "");
}

fn declare_one(path: &str, default: Variant, hint: PropertyHint, range: &str) {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(path) {
        settings.set_setting(path, &default);
    }
    settings.set_initial_value(path, &default);
    settings.set_as_basic(path, true);
    let mut info = VarDictionary::new();
    info.set("name", path);
    info.set("type", default.get_type().ord());
    info.set("hint", hint.ord());
    info.set("hint_string", range);
    settings.add_property_info(&info);
}

impl Options {
    pub fn read() -> Self {
        let settings = ProjectSettings::singleton();
        let number = |Setting(path, _)| {
            let value = settings.get_setting_with_override(path).try_to_relaxed::<f32>();
            value.ok().filter(|value| value.is_finite()).unwrap_or(0.0).max(0.0)
        };
        let config = Config {
            tick_rate: Engine::singleton().get_physics_ticks_per_second().max(1) as u32,
            send_rate: number(SEND_RATE) as u32,
            bytes_per_second: number(BYTE_BUDGET) as u32,
            range: number(RANGE),
            max_rewind: number(MAX_REWIND),
        };
        let link = LinkConditions {
            delay: number(ROUND_TRIP) / 2000.0,
            jitter: number(JITTER) / 1000.0,
            loss: number(LOSS) / 100.0,
        };
        let is_bad = link.delay + link.jitter + link.loss > 0.0;
        Self {
            config,
            link: is_bad.then_some(link),
            tunes_enet: settings.get_setting_with_override(TUNE_ENET).booleanize(),
        }
    }
}
