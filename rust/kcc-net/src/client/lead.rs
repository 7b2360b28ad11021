//! Keeping a client's tick just far enough ahead for its inputs to reach the server in time.
//!
//! The server echoes the frame in which a packet was sent and the tick at which it arrived. The client
//! adjusts its tick by a slip, which is one tick added or skipped, or by a jump. Neither changes the frame
//! count, so the samples do not depend on the adjustments, and the lead cannot oscillate.

use kcc_core::Tick;

use super::delay::Delay;
use super::outages::{Direction, Outages};
use crate::context::Context;
use crate::stats::Smoothed;
use crate::wire::snapshot_packet::Header;

/// The errors, in ticks at 60 a second, below which a tick is skipped and above which one is added. They are well
/// over a tick apart, so that one slip never calls for the opposite one.
const DEAD_BAND: (f64, f64) = (-1.25, 0.4);
/// The fewest frames from one slip to the next, so that render smoothing can hide each.
const SLIP_SPACING: i64 = 3;
/// An error of more than this, in seconds, is corrected by a jump, since slipping would take too long.
const JUMP_SECONDS: f32 = 0.15;

/// What a frame does about the lead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Run this many ticks.
    Run(u32),
    /// Take this as the last completed tick, and run one.
    Jump(Tick),
}

#[derive(Debug, Default)]
pub struct Lead {
    /// The delay from the frame in which a packet is sent to the first server tick that can use it.
    delay: Delay,
    last_echo: Option<i64>,
    /// For how many ticks the server has said that nothing came after that packet.
    silence: u32,
    /// The frame of the last slip or jump. There is none until the tick has been set to the server's count.
    adjusted_in: Option<i64>,
    pub round_trip: Smoothed,
}

impl Lead {
    pub fn is_set(&self) -> bool {
        self.adjusted_in.is_some()
    }

    pub fn add_sample(&mut self, context: &Context, header: &Header, outages: &mut Outages) {
        let sent_in = header.echo.stamp.at_most(context.frame);
        let silence = header.echo.age.saturating_sub(1);
        if self.last_echo.is_some_and(|last| sent_in <= last) {
            self.silence = self.silence.max(if self.last_echo == Some(sent_in) { silence } else { 0 });
            return;
        }
        // A silence in which no packet was skipped was a hitch or a longer route.
        let skipped = self.last_echo.replace(sent_in).map_or(0, |last| sent_in - last - 1);
        outages.note(
            context,
            Direction::Up,
            i64::from(std::mem::replace(&mut self.silence, silence)).min(skipped) as u32,
        );
        let age = i64::from(header.echo.age);
        self.delay.add(context, i64::from(header.tick.0) - age + 1 - sent_in);
        self.round_trip.add(context.config.seconds((context.frame - sent_in - age + 1).max(0)));
    }

    /// An input's first copy is meant to arrive `spare_ticks` early.
    pub fn pace(&mut self, context: &Context, spare_ticks: u32) -> Pace {
        let Some(delay) = self.delay.get() else { return Pace::Run(1) };
        let rate = context.config.rate();
        let wanted = context.frame as f64 + delay + f64::from(spare_ticks);
        let error = wanted - f64::from((context.tick + 1).0);
        let far = f64::from(context.config.ticks(JUMP_SECONDS).max(3));
        let pace = match self.adjusted_in.filter(|_| error.abs() <= far) {
            None => Pace::Jump(Tick(wanted.ceil() as u32) - 1),
            Some(frame) if context.frame - frame < SLIP_SPACING => return Pace::Run(1),
            Some(_) if error < rate.stretch_exactly(DEAD_BAND.0) => Pace::Run(0),
            Some(_) if error > rate.stretch_exactly(DEAD_BAND.1) => Pace::Run(2),
            Some(_) => return Pace::Run(1),
        };
        self.adjusted_in = Some(context.frame);
        pace
    }
}
