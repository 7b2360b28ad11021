//! The time of the platforms whose pose is a function of the tick.
//!
//! Every peer puts such a platform in the same place for the same tick, so riding it is predicted exactly. A client's
//! tick slips and jumps to follow the server's, though, and this clock hides the first and makes up for the second.

use kcc_core::Tick;
use kcc_core::character::SLIP_RATE;

/// After a jump of the tick, the platforms are worked out for this many ticks before it, as the resimulation that
/// follows needs their poses.
const BACKFILL_TICKS: u32 = 120;

#[derive(Debug)]
pub(crate) struct PlatformClock {
    /// The last tick for which the platforms were moved.
    tick: Tick,
    /// That tick as the physics frame began.
    frame_start: Tick,
    /// How many ticks ahead of the simulation the platforms are drawn.
    slip: f32,
}

impl PlatformClock {
    pub fn new(tick: Tick) -> Self {
        Self { tick, frame_start: tick, slip: 0.0 }
    }

    /// Moves on to a tick. Returns the earlier ticks whose poses the game lacks, each with its time in seconds.
    pub fn advance(&mut self, tick: Tick, tick_rate: u32) -> Vec<(Tick, f64)> {
        let has_jumped = std::mem::replace(&mut self.tick, tick) + 1 != tick;
        let first = if has_jumped { tick - BACKFILL_TICKS } else { tick };
        (first.0..tick.0).map(|past| (Tick(past), f64::from(past) / f64::from(tick_rate))).collect()
    }

    /// Takes in how many ticks the physics frame has run. One more or less than usual is drawn as a change of speed.
    pub fn end_frame(&mut self) {
        let extra_ticks = self.tick.since(std::mem::replace(&mut self.frame_start, self.tick)) - 1;
        self.slip = if extra_ticks.abs() <= 1 { self.slip - extra_ticks as f32 } else { 0.0 };
    }

    /// The time at the end of the last tick, in seconds.
    pub fn fixed_time(&self, tick_rate: u32) -> f64 {
        f64::from(self.tick.0) / f64::from(tick_rate)
    }

    /// The time for a frame that is drawn `alpha` of a tick after the last one, and `seconds` after the last frame.
    pub fn drawn_time(&mut self, alpha: f32, seconds: f32, tick_rate: u32) -> f64 {
        self.slip *= libm::expf(-SLIP_RATE * seconds);
        (f64::from(self.tick.0) + f64::from(alpha - 1.0 + self.slip)) / f64::from(tick_rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The drawn time, in ticks, at the end of each of these physics frames, which run so many ticks.
    fn drawn(frames: &[u32]) -> Vec<f64> {
        let mut clock = PlatformClock::new(Tick(1000));
        let frame = |&ticks: &u32| {
            (0..ticks).for_each(|_| assert!(clock.advance(clock.tick + 1, 60).is_empty()));
            clock.end_frame();
            clock.drawn_time(1.0, 1.0 / 60.0, 60) * 60.0 - 1000.0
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
            let (past, now) = (clock.advance(tick, 60), f64::from(tick.0) / 60.0);
            assert_eq!((past.len(), past[0], past[119].0), (120, (tick - 120, now - 2.0), tick - 1));
            clock.end_frame();
            assert_eq!((clock.fixed_time(60), clock.drawn_time(1.0, 0.01, 60)), (now, now));
        }
    }
}
