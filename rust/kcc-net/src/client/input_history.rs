//! The inputs of one predicted character: kept to be replayed, and sent until the server has them.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use kcc_core::{Input, Tick};

use crate::context::Context;
use crate::wire::Slot;
use crate::wire::input::{Action, HeldInput};
use crate::wire::input_packet::{InputWindow, MAX_ACTIONS, ReliableAction};
use crate::wire::sight::Sight;

/// How long inputs are kept, in seconds. It bounds a resimulation, and the round trip that can be predicted.
pub const REPLAY_SECONDS: f32 = 2.0;
/// How long a press is sent again, in seconds. After a longer outage the player no longer wants it.
const ACTION_SECONDS: f32 = 1.0;

#[derive(Debug)]
struct Logged {
    tick: Tick,
    held: HeldInput,
    /// The input exactly as the server will decode it.
    input: Input,
}

#[derive(Debug)]
struct Pending {
    serial: u32,
    tick: Tick,
    sight: Option<Sight>,
    action: Action,
}

#[derive(Debug, Default)]
pub struct InputHistory {
    /// In ascending order of their ticks. Ticks for which the character was paused are missing.
    log: VecDeque<Logged>,
    pending: VecDeque<Pending>,
    /// The server's tick at which it was last known to lack the pending actions.
    unacked_at: Tick,
}

impl InputHistory {
    /// Logs the input of the running tick, and returns it as the server will decode it. `serial` counts the actions.
    pub fn push(
        &mut self,
        context: &Context,
        raw: &Input,
        sight: impl FnOnce() -> Option<Sight>,
        serial: &mut u32,
    ) -> Input {
        let (config, tick) = (&context.config, context.tick);
        let held = HeldInput::of(raw);
        let mut input = Input { seen: raw.seen, ..held.input() };
        if let Some(action) = Action::of(raw).filter(|_| self.pending.len() < MAX_ACTIONS) {
            action.add_to(&mut input);
            *serial = serial.saturating_add(1);
            self.pending.push_back(Pending { serial: *serial, tick, sight: sight(), action });
        }
        // The tick count saturates at its maximum, so the same tick can come twice.
        self.log.pop_back_if(|last| last.tick >= tick);
        self.log.push_back(Logged { tick, held, input: input.clone() });
        while self.log.pop_front_if(|first| first.tick + config.ticks(REPLAY_SECONDS) < tick).is_some() {}
        while self.pending.pop_front_if(|first| first.tick + config.ticks(ACTION_SECONDS) < tick).is_some() {}
        input
    }

    pub fn input(&self, tick: Tick) -> Option<&Input> {
        let index = self.log.binary_search_by_key(&tick, |each| each.tick).ok()?;
        Some(&self.log[index].input)
    }

    /// Logs an input for the ticks between `after` and the first that has one, or else up to `now`.
    pub fn backfill(&mut self, after: Tick, now: Tick, input: &Input) {
        let end = self.log.front().map_or(now + 1, |first| first.tick);
        for tick in ((after + 1).0..end.0).rev().map(Tick) {
            self.log.push_front(Logged { tick, held: HeldInput::of(input), input: input.clone() });
        }
    }

    /// Follows a jump of the clock. The inputs keep their distance from the present, so that no turn is lost.
    pub fn jump(&mut self, from: Tick, to: Tick) {
        self.log.retain_mut(|each| {
            each.input.release_presses();
            u32::try_from(each.tick.since(from) + i64::from(to.0)).map(|tick| each.tick = Tick(tick)).is_ok()
        });
        self.pending.iter_mut().for_each(|each| each.tick = each.tick.min(to));
    }

    /// Follows an origin shift.
    pub fn shift(&mut self, offset: Vec3) {
        let logged = self.log.iter_mut().map(|each| &mut each.input.teleport);
        let pending = self.pending.iter_mut().map(|each| &mut each.action.teleport);
        logged.chain(pending).flatten().for_each(|target| *target += offset);
    }

    /// Stops sending the actions that the server acknowledged in its packet of `tick`.
    pub fn confirm(&mut self, action_ack: u32, tick: Tick) {
        self.pending.retain(|each| each.serial > action_ack);
        self.unacked_at = self.unacked_at.max(tick);
    }

    pub fn cancel_actions(&mut self) {
        self.pending.clear();
    }

    /// Moves the actions that the server lacked at a tick to the ticks after it, where it will apply them if they
    /// come now. Left in the past, a late jump would be undone by one snapshot and done again by the next.
    pub fn postpone_actions(&mut self, tick: Tick) {
        if self.unacked_at < tick || self.pending.front().is_none_or(|first| first.tick > tick) {
            return;
        }
        let mut due = tick;
        for pending in &self.pending {
            due = pending.tick.max(due + 1);
            if let Ok(index) = self.log.binary_search_by_key(&due, |each| each.tick) {
                pending.action.add_to(&mut self.log[index].input);
            }
        }
    }

    /// What to send at a tick, with up to this many held inputs. `origin` is this machine's, as the server counts it.
    pub fn window(&self, slot: Slot, now: Tick, copies: u32, origin: DVec3) -> InputWindow {
        let unbroken = self.log.iter().rev().zip(0..).take_while(|(each, age)| now.since(each.tick) == *age);
        let reliable = |each: &Pending| ReliableAction {
            serial: each.serial,
            age: (now - each.tick.0).0,
            sight: each.sight.clone(),
            action: Action { origin, ..each.action.clone() },
        };
        InputWindow {
            slot,
            digest: None,
            held: unbroken.take(copies as usize).map(|(each, _)| each.held.clone()).collect(),
            actions: self.pending.iter().map(reliable).collect(),
        }
    }
}
