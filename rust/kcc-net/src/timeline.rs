//! The game's time at each tick, which a time scale makes run slower or faster than the ticks.
//!
//! The server's scale decides. It tells each client the [`Epoch`] in force, from which both work out the same bits.

use std::collections::VecDeque;

use kcc_core::Tick;

/// How the game's time runs from a tick on. Times are in ticks of the unscaled length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epoch {
    pub start: Tick,
    /// The time at the end of that tick.
    pub time: f64,
    /// What each later tick adds to it.
    pub scale: f32,
}

impl Epoch {
    /// That of a game whose scale has always been 1.
    pub const UNSCALED: Self = Self { start: Tick(0), time: 0.0, scale: 1.0 };
    /// The greatest time scale. It keeps the time finite.
    pub const MAX_SCALE: f32 = 1.0e6;

    /// Whether a server could have made it before a tick.
    pub fn is_valid_at(&self, tick: Tick) -> bool {
        let latest = f64::from(self.start.0) * f64::from(Self::MAX_SCALE);
        self.start <= tick
            && (0.0..=Self::MAX_SCALE).contains(&self.scale)
            && (0.0..=latest).contains(&self.time)
    }

    fn time_at(&self, tick: Tick) -> f64 {
        self.time + tick.since(self.start) as f64 * f64::from(self.scale)
    }
}

/// The latest epochs, oldest first. There is always one.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline(VecDeque<Epoch>);

impl Timeline {
    /// A timeline that has only ever had one epoch.
    pub fn new(epoch: Epoch) -> Self {
        Self([epoch].into())
    }

    pub fn latest(&self) -> Epoch {
        self.0.back().copied().unwrap_or(Epoch::UNSCALED)
    }

    /// The time at the end of a tick. A client may lack a short epoch, whose ticks then get an estimate.
    pub fn time_at(&self, tick: Tick) -> f64 {
        let index = self.0.partition_point(|epoch| epoch.start <= tick).saturating_sub(1);
        let next = self.0.get(index + 1).map_or(f64::INFINITY, |next| next.time);
        self.0[index].time_at(tick).clamp(0.0, next)
    }

    /// The mean scale of the ticks after `from`, up to `to`. With none between them, it is that of `to` itself.
    pub fn scale_between(&self, from: Tick, to: Tick) -> f32 {
        let from = from.min(to - 1);
        match self.latest() {
            latest if latest.start <= from => latest.scale,
            _ => ((self.time_at(to) - self.time_at(from)) / to.since(from).max(1) as f64) as f32,
        }
    }

    /// Gives the ticks after `tick` this scale. One that is not a number changes nothing.
    pub fn set_scale(&mut self, tick: Tick, scale: f32) {
        let scale = scale.clamp(0.0, Epoch::MAX_SCALE);
        if scale != self.latest().scale && !scale.is_nan() {
            self.add(Epoch { start: tick, time: self.time_at(tick), scale });
        }
    }

    /// Makes this the latest epoch, in place of any that start at its tick or later.
    pub fn add(&mut self, epoch: Epoch) {
        self.0.truncate(self.0.partition_point(|old| old.start < epoch.start));
        self.0.push_back(epoch);
    }

    /// Forgets the epochs that were over by a tick.
    pub fn forget_before(&mut self, tick: Tick) {
        self.0.drain(..self.0.partition_point(|epoch| epoch.start <= tick).saturating_sub(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_goes_on_from_where_the_scale_changed() {
        let mut timeline = Timeline::new(Epoch::UNSCALED);
        for (tick, scale) in [(100, 0.25), (104, f32::NAN), (108, -3.0), (110, 2.0)] {
            timeline.set_scale(Tick(tick), scale);
        }
        let times = |timeline: &Timeline| [101, 108, 110, 111].map(|tick| timeline.time_at(Tick(tick)));
        assert_eq!((timeline.time_at(Tick(99)), times(&timeline)), (99.0, [100.25, 102.0, 102.0, 104.0]));
        assert_eq!(timeline.scale_between(Tick(98), Tick(102)), 0.625);
        timeline.forget_before(Tick(101));
        assert_eq!((timeline.0.len(), times(&timeline)), (3, [100.25, 102.0, 102.0, 104.0]));
    }

    #[test]
    fn an_epoch_that_no_server_makes_is_not_valid() {
        let good = Epoch { start: Tick(10), time: 5.0, scale: 0.5 };
        assert!(good.is_valid_at(Tick(11)) && !good.is_valid_at(Tick(9)));
        for bad in [-1.0, f32::NAN, f32::INFINITY, 1.0e30] {
            assert!(!Epoch { scale: bad, ..good }.is_valid_at(Tick(11)));
            assert!(!Epoch { time: bad.into(), ..good }.is_valid_at(Tick(11)));
        }
    }
}
