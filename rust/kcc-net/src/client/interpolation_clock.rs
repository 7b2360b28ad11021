//! The time at which proxies are shown: far enough in the past for a snapshot to lie on either side of it.

use kcc_core::Tick;

use super::delay::Delay;
use super::interpolation_buffer::MAX_EXTRAPOLATION_SECONDS;
use super::outages::{Direction, Outages};
use crate::context::Context;
use crate::game::Carrier;

/// A gap between snapshots of up to this many ticks at 60 a second lengthens the delay. A longer one is left to
/// extrapolation, unless it is the usual gap: waiting for it would show as a change of speed.
const MAX_AWAITED_GAP: u32 = 4;
/// The time in which the clock would make up its error, in seconds. A shorter one shows as uneven speed.
const SETTLING_SECONDS: f32 = 0.2;
/// A clock that is behind runs up to this fast, and jumps if it is behind by more than so many seconds. One that is
/// ahead waits: it never goes back.
const MAX_SPEED: f64 = 1.1;
const JUMP_SECONDS: f32 = 0.07;
/// The least that a physics frame adds to the time last drawn, in ticks. Too little to see as judder.
const MIN_ADVANCE: f64 = 0.05;
/// A transport that has been silent for this much longer than the other, in seconds, no longer sets the
/// delay.
const CARRIER_SILENCE_SECONDS: f32 = 0.5;

#[derive(Debug, Default)]
pub struct InterpolationClock {
    streams: [SnapshotStream; 2],
    clock: Option<Clock>,
}

/// The timing of the snapshots from one transport.
#[derive(Debug, Default)]
struct SnapshotStream {
    newest: Option<Tick>,
    /// The delay from the newest snapshot's tick to the frame in which a newer one arrives. It covers both
    /// the latency and the send interval.
    staleness: Delay,
    /// The ticks between the last few snapshots, newest first.
    gaps: [i64; 5],
}

impl SnapshotStream {
    /// The usual number of ticks between two snapshots.
    fn interval(&self) -> i64 {
        let mut gaps = self.gaps;
        (*gaps.select_nth_unstable(self.gaps.len() / 2).1).max(1)
    }

    /// The delay is one interval longer than was measured, so that one lost snapshot leaves no gap.
    fn delay(&self) -> Option<f64> {
        Some(self.staleness.get()? + self.interval() as f64)
    }
}

/// Times are in ticks, on the server's count.
#[derive(Clone, Copy, Debug)]
struct Clock {
    /// The time at the start of this physics frame, and how much the frame adds to it.
    start: f64,
    speed: f64,
    shown: f64,
}

impl InterpolationClock {
    /// The time that was last shown.
    pub fn shown(&self) -> Option<f64> {
        self.clock.map(|clock| clock.shown)
    }

    /// The newest tick that any snapshot has had.
    pub fn newest(&self) -> Option<Tick> {
        self.streams.iter().filter_map(|stream| stream.newest).max()
    }

    pub fn add_sample(&mut self, context: &Context, carrier: Carrier, tick: Tick, outages: &mut Outages) {
        let stream = &mut self.streams[carrier as usize];
        if stream.newest.is_some_and(|newest| tick <= newest) {
            return;
        }
        let gap = stream.newest.replace(tick).map_or(1, |last| tick.since(last));
        stream.gaps.rotate_right(1);
        stream.gaps[0] = gap;
        outages.note(context, Direction::Down, u32::try_from(gap - stream.interval()).unwrap_or(0));
        let awaited = gap.min(stream.interval().max(context.config.rate().stretch(MAX_AWAITED_GAP).into()));
        stream.staleness.add(context, context.frame - i64::from(tick.0) + awaited);
    }

    /// The delay is `margin` ticks longer than the usual jitter calls for.
    pub fn begin_frame(&mut self, context: &Context, margin: u32) {
        let (Some(delay), Some(newest)) = (self.delay(context), self.newest()) else { return };
        let ticks = |seconds| f64::from(context.config.ticks(seconds));
        let horizon = f64::from(newest.0) + ticks(MAX_EXTRAPOLATION_SECONDS);
        let wanted = (context.frame as f64 - 1.0 - delay - f64::from(margin)).clamp(0.0, horizon);
        let clock = self.clock.get_or_insert(Clock { start: wanted, speed: 0.0, shown: wanted });
        clock.start += clock.speed;
        if wanted - clock.start > ticks(JUMP_SECONDS).max(3.0) {
            clock.start = wanted;
        }
        let speed = 1.0 + (wanted - clock.start) / ticks(SETTLING_SECONDS);
        clock.speed = speed.min(horizon - clock.start).clamp(0.0, MAX_SPEED);
    }

    /// The time to show at the end of a physics frame.
    pub fn advance(&mut self) -> Option<f64> {
        let clock = self.clock.as_mut()?;
        clock.shown = clock.start.max(clock.shown + MIN_ADVANCE * clock.speed);
        Some(clock.shown)
    }

    /// The time to show in a drawn frame.
    pub fn draw(&mut self, alpha: f32) -> Option<f64> {
        let clock = self.clock.as_mut()?;
        clock.shown = clock.shown.max(clock.start + f64::from(alpha.clamp(0.0, 1.0)) * clock.speed);
        Some(clock.shown)
    }

    fn delay(&self, context: &Context) -> Option<f64> {
        let latest = self.streams.iter().filter_map(|stream| stream.staleness.sampled_in()).max()?;
        let oldest = latest - i64::from(context.config.ticks(CARRIER_SILENCE_SECONDS));
        let live = self.streams.iter().filter(|stream| stream.staleness.sampled_in() >= Some(oldest));
        live.filter_map(SnapshotStream::delay).reduce(f64::max)
    }
}
