//! One character's inputs, waiting for their ticks. Each tick consumes one, so a client cannot move faster by
//! sending more.

use std::collections::VecDeque;

use glam::DVec3;
use kcc_core::data::Moment;
use kcc_core::{Input, Tick};

use crate::context::Context;
use crate::wire::digest::Digest;
use crate::wire::input::{Action, HeldInput};
use crate::wire::input_packet::{InputWindow, MAX_ACTIONS, ReliableAction};
use crate::wire::sight::{SEEN_STEPS, Sight};

/// How early an input may come, in seconds. An honest client's comes a few ticks early.
const MAX_EARLY_SECONDS: f32 = 0.5;
/// How late a press is still applied, in seconds. Older ones piled up while the character was paused.
const MAX_LATE_SECONDS: f32 = 2.0;
/// How long the last input is repeated for missing ones before the character stops, in seconds.
const MAX_REPEAT_SECONDS: f32 = 0.25;

/// What an input packet's header says about all of its input windows.
#[derive(Clone, Copy, Debug)]
pub struct Arrival<'a> {
    pub tick: Tick,
    pub sight: Option<&'a Sight>,
    /// Whether this is the newest input packet that has arrived.
    pub is_newest: bool,
}

/// A held input or an action, with the tick that the client meant it for.
#[derive(Debug)]
struct Timed<T> {
    tick: Tick,
    sight: Option<Sight>,
    value: T,
}

#[derive(Debug, Default)]
pub struct InputBuffer {
    /// In ascending order of their ticks, all later than the input in force.
    waiting: VecDeque<Timed<HeldInput>>,
    /// The held input in force, and the tick at which it came into force.
    held: Option<(Timed<HeldInput>, Tick)>,
    actions: VecDeque<Timed<Action>>,
    last_serial: u32,
    /// What the client has predicted for the coming ticks, in ascending order of those.
    digests: VecDeque<(Tick, Digest)>,
}

/// A tick's input, and what its player saw.
#[derive(Debug)]
pub struct Taken {
    pub input: Input,
    /// The time at which that player's machine drew what it predicts.
    pub drawn_at: Option<Moment>,
    pub sight: Option<Sight>,
}

impl InputBuffer {
    /// The serial of the last reliable action that was accepted.
    pub fn action_ack(&self) -> u32 {
        self.last_serial
    }

    pub fn digest(&self, tick: Tick) -> Option<Digest> {
        self.digests.iter().find(|each| each.0 == tick).map(|each| each.1)
    }

    pub fn accept(&mut self, context: &Context, arrival: Arrival, window: InputWindow) {
        let Arrival { tick, sight, is_newest } = arrival;
        let max_early = context.config.ticks(MAX_EARLY_SECONDS).max(4);
        if tick > context.tick + max_early {
            return;
        }
        if let (Some(digest), Err(index)) =
            (window.digest, self.digests.binary_search_by_key(&tick, |each| each.0))
        {
            self.digests.insert(index, (tick, digest));
        }
        while self.digests.pop_front_if(|first| first.0 <= context.tick).is_some() {}
        for (age, value) in (0..).zip(window.held) {
            self.insert(Timed { tick: tick - age, sight: sight.cloned(), value }, is_newest);
        }
        // Of the inputs whose ticks have passed, only the newest can still be used.
        while self.waiting.get(1).is_some_and(|second| second.tick <= context.tick) {
            self.waiting.pop_front();
        }
        for reliable in window.actions {
            if reliable.serial > self.last_serial && self.actions.len() < MAX_ACTIONS {
                self.last_serial = reliable.serial;
                let ReliableAction { age, sight, action, .. } = reliable;
                self.actions.push_back(Timed { tick: tick - age, sight, value: action });
            }
        }
    }

    /// The input of the running tick. `idle` is one that changes nothing, and `origin` is that of the character's world.
    pub fn take(&mut self, context: &Context, idle: Input, origin: DVec3) -> Taken {
        let now = context.tick;
        while let Some(due) = self.waiting.pop_front_if(|first| first.tick <= now) {
            self.held = Some((due, now));
        }
        let max_repeat = context.config.ticks(MAX_REPEAT_SECONDS);
        let (mut input, mut seen) = match &self.held {
            Some((held, since)) if now <= *since + max_repeat => (held.value.input(), held.seen(context)),
            _ => (idle, None),
        };
        let oldest = now - context.config.ticks(MAX_LATE_SECONDS);
        self.actions.retain(|action| action.tick >= oldest);
        // Only one action is applied in a tick, so that two late presses of a button are still two presses.
        if let Some(action) = self.actions.pop_front_if(|first| first.tick <= now) {
            seen = action.seen(context);
            action.value.in_origin(origin).add_to(&mut input);
        }
        let (moments, sight) = seen.unzip();
        Taken {
            input: Input { seen: moments.map(|it| it[0]), ..input },
            drawn_at: moments.map(|it| it[1]),
            sight,
        }
    }

    fn insert(&mut self, input: Timed<HeldInput>, may_replace: bool) {
        if self.held.as_ref().is_some_and(|(held, _)| input.tick <= held.tick) {
            return;
        }
        match self.waiting.binary_search_by_key(&input.tick, |entry| entry.tick) {
            // A client whose clock jumped back sends a new input for the same tick. An identical copy is
            // ignored, because the first one has the most accurate view time.
            Ok(index) if may_replace && self.waiting[index].value != input.value => {
                self.waiting[index] = input
            }
            Ok(_) => {}
            Err(index) => self.waiting.insert(index, input),
        }
    }
}

impl<T> Timed<T> {
    /// The player's view times, clamped to be no older than the rewind limit and no newer than the last tick.
    fn seen(&self, context: &Context) -> Option<([Moment; 2], Sight)> {
        let rewind = f64::from(context.config.max_rewind) * f64::from(context.config.tick_rate);
        let (now, sight) = (f64::from(context.tick.0), self.sight.clone()?);
        let moments = sight.ages.map(|age| {
            let claimed = f64::from(self.tick.0) - f64::from(age) / f64::from(SEEN_STEPS);
            let time = claimed.max(now - rewind).min(now - 1.0).max(0.0);
            Moment { tick: Tick(time as u32), share: time.fract() as f32 }
        });
        Some((moments, sight))
    }
}
