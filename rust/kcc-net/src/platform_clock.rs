//! The time of the platforms whose pose is a function of the tick.
//!
//! Every peer puts such a platform in the same place for the same tick, so riding it is predicted exactly. A client's
//! tick slips and jumps to follow the server's, though, and this clock hides the first and makes up for the second.
//! A client also hears late of a change of the time scale, and then works the poses since that change out again.

use kcc_core::Tick;
use kcc_core::character::SLIP_RATE;

use crate::context::Context;
use crate::timeline::Timeline;

/// After a jump of the tick, the platforms are worked out for this many ticks before it at 60 a second, as the
/// resimulation that follows needs their poses.
const BACKFILL_TICKS: u32 = 120;

#[derive(Debug)]
pub(crate) struct PlatformClock {
    /// The last tick for which the platforms were moved.
    tick: Tick,
    /// That tick as the physics frame began.
    frame_start: Tick,
    /// How far ahead of the simulation the platforms are drawn, in ticks of the unscaled length.
    slip: f32,
}

impl PlatformClock {
    pub fn new(tick: Tick) -> Self {
        Self { tick, frame_start: tick, slip: 0.0 }
    }

    /// Moves on to the context's tick. Returns the earlier ticks whose poses the game lacks, each with its time in
    /// seconds.
    pub fn advance(&mut self, context: &mut Context) -> Vec<(Tick, f64)> {
        let (tick, oldest) = (context.tick, oldest_needed(context));
        context.timeline.forget_before(oldest);
        let has_jumped = std::mem::replace(&mut self.tick, tick) + 1 != tick;
        let first = if has_jumped { oldest } else { tick };
        (first.0..tick.0).map(Tick).map(|past| (past, seconds_at(context, past))).collect()
    }

    /// Takes in that the context's timeline has replaced an `old` one. Returns the ticks whose poses were wrong, each
    /// with its new time. The drawn time glides there.
    pub fn retime(&mut self, context: &Context, old: &Timeline) -> Vec<(Tick, f64)> {
        let error = |tick| old.time_at(tick) - context.timeline.time_at(tick);
        self.slip += error(self.tick) as f32;
        let ticks = (oldest_needed(context).0..=self.tick.0).map(Tick).skip_while(|&tick| error(tick) == 0.0);
        ticks.map(|tick| (tick, seconds_at(context, tick))).collect()
    }

    /// Takes in how many ticks the physics frame has run. One more or less than usual is drawn as a change of speed.
    pub fn end_frame(&mut self, context: &Context) {
        let extra_ticks = self.tick.since(std::mem::replace(&mut self.frame_start, self.tick)) - 1;
        self.slip =
            if extra_ticks.abs() <= 1 { self.slip - extra_ticks as f32 * self.scale(context) } else { 0.0 };
    }

    /// The time at the end of the last tick, in seconds.
    pub fn fixed_time(&self, context: &Context) -> f64 {
        seconds_at(context, self.tick)
    }

    /// The time for a frame that is drawn `alpha` of a tick after the last one, and `seconds` after the last frame.
    pub fn drawn_time(&mut self, context: &Context, alpha: f32, seconds: f32) -> f64 {
        self.slip *= libm::expf(-SLIP_RATE * seconds);
        let ahead = (alpha - 1.0) * self.scale(context) + self.slip;
        (context.timeline.time_at(self.tick) + f64::from(ahead)) / f64::from(context.config.tick_rate)
    }

    fn scale(&self, context: &Context) -> f32 {
        context.timeline.scale_between(self.tick, self.tick)
    }
}

fn oldest_needed(context: &Context) -> Tick {
    context.tick - context.config.rate().stretch(BACKFILL_TICKS)
}

fn seconds_at(context: &Context, tick: Tick) -> f64 {
    context.timeline.time_at(tick) / f64::from(context.config.tick_rate)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn at(tick: Tick) -> Context {
        Context::new(Config::default(), tick)
    }

    /// The drawn time, in ticks, at the end of each of these physics frames, which run so many ticks.
    fn drawn(frames: &[u32]) -> Vec<f64> {
        let mut clock = PlatformClock::new(Tick(1000));
        let frame = |&ticks: &u32| {
            (0..ticks).for_each(|_| assert!(clock.advance(&mut at(clock.tick + 1)).is_empty()));
            clock.end_frame(&at(clock.tick));
            clock.drawn_time(&at(clock.tick), 1.0, 1.0 / 60.0) * 60.0 - 1000.0
        };
        frames.iter().map(frame).collect()
    }

    #[test]
    fn a_skipped_or_doubled_tick_changes_the_drawn_speed_by_a_tenth_and_fades() {
        for odd in [0, 2] {
            let times = drawn(&[[1, odd].as_slice(), &[1; 90]].concat());
            assert!(times.windows(2).all(|pair| (pair[1] - pair[0] - 1.0).abs() < 0.1), "{times:?}");
            assert!((times[91] - f64::from(91 + odd)).abs() < 1.0e-3);
        }
    }

    #[test]
    fn a_jump_asks_for_the_poses_before_it_and_is_drawn_at_once() {
        for tick in [Tick(600), Tick(6000)] {
            let mut clock = PlatformClock::new(Tick(1000));
            let (past, now) = (clock.advance(&mut at(tick)), f64::from(tick.0) / 60.0);
            assert_eq!((past.len(), past[0], past[119].0), (120, (tick - 120, now - 2.0), tick - 1));
            clock.end_frame(&at(tick));
            assert_eq!((clock.fixed_time(&at(tick)), clock.drawn_time(&at(tick), 1.0, 0.01)), (now, now));
        }
    }
}
