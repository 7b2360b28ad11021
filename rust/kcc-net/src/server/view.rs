//! The replication state of one character or entity for one client.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec3;
use kcc_core::Tick;
use kcc_core::cache::prefetch;
use kcc_core::entity::Spawn;

use super::ack_tracker::AckTracker;
use super::bodies::{Bodies, Body};
use super::capture::Capture;
use super::input_buffer::InputBuffer;
use crate::context::Context;
use crate::wire::guess::Baseline;
use crate::wire::quantized::{Precision, QuantizedSnapshot};
use crate::wire::spawn_info::{Label, Labels, SpawnInfo, Subject};
use crate::wire::{MAX_BASELINES, Slot, snapshot_packet};

/// A change of velocity of this many metres a second adds a view's weight once more, up to so many times.
const SWERVE_SPEED: f32 = 2.0;
const MAX_SWERVE: f32 = 3.0;

#[derive(Debug)]
pub struct View {
    pub slot: Slot,
    /// Present if the client has input authority. A change of authority closes the view and opens another.
    pub input_buffer: Option<Box<InputBuffer>>,
    /// Whether this is an entity that the client predicts, and whether it may be one that the client has spawned or
    /// changed in a prediction.
    pub is_predicted: bool,
    pub is_awaited: bool,
    /// The priority accumulator. It grows while a change is unsent, and the highest is sent first.
    priority: f32,
    /// The velocity now, and when an entry was last sent.
    velocities: [Vec3; 2],
    /// Whether the client, which has input authority, has predicted this very tick exactly.
    is_foreseen: bool,
    /// Absent once the view is closed.
    spawn_info: Option<SpawnInfo>,
    /// The sequence number of the first packet that could carry the spawn info or the closing of the slot. It
    /// is cleared when a packet that carried it is acknowledged.
    unacked_since: Option<i64>,
    quantized: Option<Arc<QuantizedSnapshot>>,
    /// The newest entry that the client has acknowledged.
    baseline: Option<SentEntry>,
    /// The entries sent after it, oldest first.
    unconfirmed: VecDeque<SentEntry>,
}

#[derive(Debug)]
struct SentEntry {
    sequence: i64,
    tick: Tick,
    quantized: Option<Arc<QuantizedSnapshot>>,
}

impl View {
    pub fn new(slot: Slot, is_owner: bool) -> Self {
        Self {
            slot,
            input_buffer: is_owner.then(Box::default),
            is_predicted: false,
            is_awaited: false,
            priority: 0.0,
            velocities: [Vec3::ZERO; 2],
            is_foreseen: false,
            spawn_info: None,
            unacked_since: None,
            quantized: None,
            baseline: None,
            unconfirmed: VecDeque::new(),
        }
    }

    pub fn is_owner(&self) -> bool {
        self.input_buffer.is_some()
    }

    pub fn spawn_info(&self) -> Option<&SpawnInfo> {
        self.spawn_info.as_ref()
    }

    /// Updates the view to the present state. `labels` says how the names of a spawn are to be written.
    pub fn update(
        &mut self,
        (tick, capture): (Tick, &Capture),
        acks: &AckTracker,
        labels: impl FnOnce(&Spawn) -> [Label; 3],
    ) {
        let fingerprints = self.is_owner().then_some(capture.fingerprints);
        if self
            .spawn_info
            .as_ref()
            .is_none_or(|old| old.name != capture.name || old.fingerprints() != fingerprints)
        {
            self.spawn_info = Some(capture.spawn_info(self.is_owner(), labels));
            self.unacked_since = Some(acks.next());
        }
        self.quantized.clone_from(self.version_of(capture));
        self.velocities[0] = capture.velocity;
        let digest = self.input_buffer.as_ref().and_then(|input_buffer| input_buffer.digest(tick));
        self.is_foreseen = digest.is_some() && digest == capture.digest && self.unacked_since.is_none();
    }

    /// Notes that another send has come, in which an entry has this much weight. One whose velocity has changed has
    /// more, because the client's extrapolation of it is wrong.
    pub fn raise_priority(&mut self, weight: f32) {
        let swerve = (self.velocities[0].distance(self.velocities[1]) / SWERVE_SPEED).min(MAX_SWERVE);
        self.priority += weight * (1.0 + swerve);
    }

    pub fn priority(&self) -> f32 {
        if self.is_owner() || self.spawn_info.is_none() { f32::INFINITY } else { self.priority }
    }

    /// Whether it has a capture's state and name already.
    pub fn shows(&self, capture: &Capture) -> bool {
        self.quantized.as_ref().map(Arc::as_ptr) == self.version_of(capture).as_ref().map(Arc::as_ptr)
            && self.spawn_info.as_ref().is_some_and(|old| old.name == capture.name)
    }

    fn version_of<'a>(&self, capture: &'a Capture) -> &'a Option<Arc<QuantizedSnapshot>> {
        if self.is_owner() || self.is_predicted { &capture.for_owner } else { &capture.for_proxies }
    }

    /// Turns this into a view that only sends the closing of its slot.
    pub fn closed(self, acks: &AckTracker) -> Self {
        Self { unacked_since: Some(acks.next()), ..Self::new(self.slot, false) }
    }

    /// Asks for the memory that a send will touch. A large match's views do not stay in the cache.
    pub fn prefetch(&self) {
        prefetch(self);
        [self.unconfirmed.front(), self.unconfirmed.back()].into_iter().flatten().for_each(prefetch);
    }

    /// Moves the baseline up to the newest entry that has been acknowledged.
    pub fn confirm(&mut self, acks: &AckTracker, labels: &mut Labels) {
        let answered = self.unconfirmed.iter().take_while(|sent| acks.may_have_arrived(sent.sequence));
        if let Some((index, _)) =
            answered.enumerate().filter(|(_, sent)| acks.has_arrived(sent.sequence)).last()
        {
            let arrived = self.unconfirmed[index].sequence;
            if self.unacked_since.take_if(|since| *since <= arrived).is_some() {
                self.spawn_info.iter().for_each(|spawn_info| labels.confirm(spawn_info));
            }
            self.baseline = self.unconfirmed.drain(..=index).next_back();
        }
    }

    /// Whether there is anything to send. An owner always gets an entry, because it may have predicted a
    /// change that did not happen.
    pub fn needs_entry(&self) -> bool {
        let known = self.baseline.as_ref().and_then(|sent| sent.quantized.as_ref());
        let is_stale = self
            .quantized
            .as_ref()
            .is_some_and(|quantized| known.is_none_or(|known| !Arc::ptr_eq(quantized, known)));
        self.is_owner() || self.unacked_since.is_some() || is_stale
    }

    /// Whether the client would take silence about it for an answer: that it still rests, or was never spawned. It is
    /// then sent ahead of the budget.
    pub fn is_urgent(&self) -> bool {
        let rests = |sent: &SentEntry| {
            let is_old = |old: &Arc<_>| self.quantized.as_ref().is_none_or(|new| !Arc::ptr_eq(old, new));
            sent.quantized
                .as_ref()
                .is_some_and(|old| old.flags.is_resting && old.precision == Precision::Exact && is_old(old))
        };
        let is_spawned =
            || self.spawn_info.as_ref().is_some_and(|it| matches!(it.subject, Subject::Spawned(..)));
        self.is_awaited
            && (self.unacked_since.is_some() && is_spawned()
                || self.baseline.iter().chain(&self.unconfirmed).any(rests))
    }

    /// Whether all that there is to say of a resting entity went out at this tick or later. It is only said again if no
    /// acknowledgement comes, as no motion depends on it.
    pub fn is_under_way(&self, since: Tick) -> bool {
        let rests = |quantized: &Option<Arc<QuantizedSnapshot>>| {
            quantized.as_ref().is_some_and(|it| it.flags.is_resting)
        };
        let is_current = |sent: &SentEntry| {
            sent.quantized
                .as_ref()
                .zip(self.quantized.as_ref())
                .is_some_and(|(old, new)| Arc::ptr_eq(old, new))
        };
        self.spawn_info.as_ref().is_some_and(|spawn_info| !spawn_info.is_character())
            && self.unconfirmed.back().is_some_and(|sent| sent.tick >= since && is_current(sent))
            && rests(&self.quantized)
            && self.baseline.as_ref().is_none_or(|sent| rests(&sent.quantized))
            && !self.is_urgent()
    }

    /// Writes the body of this tick's entry, unless another client's has the same.
    pub fn write(&self, context: &Context, bodies: &mut Bodies) -> Body {
        let action_ack = self.input_buffer.as_ref().map(|input_buffer| input_buffer.action_ack());
        if let Some(action_ack) = action_ack.filter(|_| self.is_foreseen) {
            return bodies.write(None, |out| snapshot_packet::write_confirmation(out, action_ack));
        }
        let baseline = self.baseline.as_ref().and_then(|sent| {
            let age = u32::try_from(context.tick.since(sent.tick)).ok().filter(|&age| age > 0)?;
            Some(Baseline { quantized: sent.quantized.as_deref()?, age, rate: context.config.rate() })
        });
        let spawn_info = self.spawn_info.as_ref().filter(|_| self.unacked_since.is_some());
        let quantized = self
            .quantized
            .as_deref()
            .map(|new| (new, baseline.filter(|old| old.quantized.precision == new.precision)));
        match quantized {
            Some((new, baseline)) if spawn_info.is_none() && action_ack.is_none() => {
                bodies.share(new, baseline, context.tick)
            }
            _ => bodies.write(quantized.map(|(_, baseline)| baseline.map_or(0, |it| it.age)), |out| {
                snapshot_packet::write_body(out, spawn_info, action_ack, quantized, context.tick)
            }),
        }
    }

    /// Notes that the entry went out in a packet.
    pub fn record(&mut self, context: &Context, sequence: i64) {
        (self.priority, self.velocities[1]) = (0.0, self.velocities[0]);
        if self.is_foreseen {
            // A digest may be right by chance, so what it stands for is never a baseline.
            return;
        }
        self.unconfirmed.push_back(SentEntry {
            sequence,
            tick: context.tick,
            quantized: self.quantized.clone(),
        });
        if self.unconfirmed.len() >= context.config.rate().stretch(MAX_BASELINES) as usize - 1 {
            // The client may have received all of these entries, and dropped the baseline to make room.
            self.unconfirmed.pop_front();
            self.baseline = None;
        }
    }
}
