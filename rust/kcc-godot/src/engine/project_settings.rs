//! The addon's project settings.

use std::cell::RefCell;
use std::collections::HashSet;

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use kcc_core::data::TickRate;
use kcc_net::{Config, LinkConditions};

/// One numeric setting.
struct Setting {
    path: &'static str,
    default: fn(Config) -> f64,
    /// The least and the greatest value that mean something. So does zero.
    limits: (f64, f64),
    /// The range that the editor offers.
    hint: &'static str,
}

const SEND_RATE: Setting = Setting {
    path: "kcc/network/send_rate",
    default: |config| config.send_rate.into(),
    limits: (1.0, 1.0e9),
    hint: "0,120,1,or_greater,suffix:/s",
};
const BYTE_BUDGET: Setting = Setting {
    path: "kcc/network/bytes_per_second",
    default: |config| config.bytes_per_second.into(),
    limits: (1.0, 1.0e12),
    hint: "1000,500000,1000,or_greater,suffix:B/s",
};
const RANGE: Setting = Setting {
    path: "kcc/network/range",
    default: |config| config.range.into(),
    limits: (0.0, f64::INFINITY),
    hint: "0,1000,1,or_greater,suffix:m",
};
const MAX_REWIND: Setting = Setting {
    path: "kcc/network/max_rewind",
    default: |config| (f64::from(config.max_rewind) * 1000.0).round() / 1000.0,
    limits: (0.0, 1.0e9),
    hint: "0,1,0.01,suffix:s",
};
const ROUND_TRIP: Setting = Setting {
    path: "kcc/debug/added_round_trip",
    default: |_| 0.0,
    limits: (0.0, 1.0e9),
    hint: "0,1000,1,or_greater,suffix:ms",
};
const JITTER: Setting = Setting {
    path: "kcc/debug/added_jitter",
    default: |_| 0.0,
    limits: (0.0, 1.0e9),
    hint: "0,200,1,or_greater,suffix:ms",
};
const LOSS: Setting = Setting {
    path: "kcc/debug/added_loss",
    default: |_| 0.0,
    limits: (0.0, 100.0),
    hint: "0,100,0.1,suffix:%",
};
const TUNE_ENET: &str = "kcc/network/tune_enet";

thread_local! {
    /// The settings whose present value has been reported as meaningless.
    static REPORTED: RefCell<HashSet<&'static str>> = RefCell::default();
}

/// The settings as they are just now. A game may change them while it runs.
#[derive(Clone, Copy, PartialEq)]
pub struct NetworkSettings {
    pub config: Config,
    /// What a client does to its own packets, each way.
    pub link: Option<LinkConditions>,
    pub tunes_enet: bool,
}

/// Makes the settings known, with their defaults. Those that are left alone are not saved in a project.
pub fn declare() {
    for Setting { path, default, hint, .. } in
        [SEND_RATE, BYTE_BUDGET, RANGE, MAX_REWIND, ROUND_TRIP, JITTER, LOSS]
    {
        declare_one(path, default(Config::default()).to_variant(), PropertyHint::RANGE, hint);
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

impl NetworkSettings {
    pub fn read() -> Self {
        let config = Config {
            tick_rate: read_tick_rate(),
            send_rate: SEND_RATE.read() as u32,
            bytes_per_second: BYTE_BUDGET.read() as u32,
            range: RANGE.read(),
            max_rewind: MAX_REWIND.read(),
        };
        let link = LinkConditions {
            delay: ROUND_TRIP.read() / 2000.0,
            jitter: JITTER.read() / 1000.0,
            loss: LOSS.read() / 100.0,
        };
        let is_bad = link.delay + link.jitter + link.loss > 0.0;
        let tunes_enet =
            read(TUNE_ENET, true, |value| value.try_to_relaxed().or(Err("true or false".to_owned())));
        Self { config, link: is_bad.then_some(link), tunes_enet }
    }
}

/// The engine's tick rate, with one error for as long as it is too high.
fn read_tick_rate() -> u32 {
    const NAME: &str = "physics_ticks_per_second";
    let rate = Engine::singleton().get_physics_ticks_per_second().max(1) as u32;
    if rate <= TickRate::MAX {
        REPORTED.with_borrow_mut(|reported| reported.remove(NAME));
    } else if REPORTED.with_borrow_mut(|reported| reported.insert(NAME)) {
        godot_error!(
            "KinematicCharacterController: {NAME} must be at most {}, but is {rate}. Platforms will run too fast, \
             and less of the past is kept.",
            TickRate::MAX
        );
    }
    rate
}

impl Setting {
    fn read(&self) -> f32 {
        let (least, greatest) = self.limits;
        let check = |value: &Variant| {
            let number = value.try_to_relaxed::<f64>().ok().filter(|_| value.get_type() != VariantType::BOOL);
            let or_zero = if least > 0.0 { "0, or " } else { "" };
            number
                .filter(|&number| number == 0.0 || (least..=greatest).contains(&number))
                .ok_or_else(|| format!("{or_zero}a number from {least} to {greatest}"))
        };
        read(self.path, (self.default)(Config::default()), check) as f32
    }
}

/// A setting's value or, with one error for as long as it is meaningless, its default. `check` says what it has to be.
fn read<T: std::fmt::Display>(
    path: &'static str,
    default: T,
    check: impl Fn(&Variant) -> Result<T, String>,
) -> T {
    let value = ProjectSettings::singleton().get_setting_with_override(path);
    // A setting that has been set to null is no longer there.
    let checked = if value.is_nil() { Ok(None) } else { check(&value).map(Some) };
    match checked {
        Ok(value) => {
            REPORTED.with_borrow_mut(|reported| reported.remove(path));
            value.unwrap_or(default)
        }
        Err(rule) => {
            if REPORTED.with_borrow_mut(|reported| reported.insert(path)) {
                godot_error!(
                    "KinematicCharacterController: the project setting {path} must be {rule}, but is {value:?}. \
                     Its default, {default}, is used."
                );
            }
            default
        }
    }
}
