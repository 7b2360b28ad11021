//! The recent past of something that seldom changes.

use std::collections::VecDeque;

use crate::values::{Tick, TickRate};

/// A value at each recent tick, kept only for the ticks that changed it. There is always one.
#[derive(Clone, Debug)]
pub(crate) struct Changes<T>(VecDeque<(Tick, T)>);

impl<T: Clone + PartialEq> Changes<T> {
    /// How many ticks back it reaches at 60 a second, which is as far as a client resimulates.
    const TICKS: u32 = 128;

    /// A value that has always been so.
    pub fn new(value: T) -> Self {
        Self([(Tick(0), value)].into())
    }

    pub fn latest(&self) -> &T {
        &self.0[self.0.len() - 1].1
    }

    /// The tick of the latest change.
    pub fn changed_at(&self) -> Tick {
        self.0[self.0.len() - 1].0
    }

    /// The value at the end of a tick, or the oldest that is kept.
    pub fn at(&self, tick: Tick) -> &T {
        &self.0[self.0.partition_point(|entry| entry.0 <= tick).saturating_sub(1)].1
    }

    /// Gives a tick its value, and forgets the later ones.
    pub fn record(&mut self, tick: Tick, value: &T, rate: TickRate) {
        self.forget_after(tick - 1);
        if self.latest() != value {
            self.0.push_back((tick, value.clone()));
            let oldest = tick - rate.stretch(Self::TICKS);
            self.0.drain(..self.0.partition_point(|entry| entry.0 <= oldest).saturating_sub(1));
        }
    }

    pub fn forget_after(&mut self, tick: Tick) {
        while self.0.len() > 1 && self.changed_at() > tick {
            self.0.pop_back();
        }
        self.0[0].0 = self.0[0].0.min(tick);
    }

    pub fn edit_all(&mut self, edit: impl Fn(&mut T)) {
        self.0.iter_mut().for_each(|entry| edit(&mut entry.1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_holds_until_it_changes_and_a_rewrite_drops_the_future() {
        let (mut changes, rate) = (Changes::new(0), TickRate::default());
        for (tick, value) in [(10, 1), (11, 1), (20, 2), (30, 3), (20, 4)] {
            changes.record(Tick(tick), &value, rate);
        }
        assert_eq!([9, 10, 19, 20, 99].map(|tick| *changes.at(Tick(tick))), [0, 1, 1, 4, 4]);
        (100..1000).for_each(|tick| changes.record(Tick(tick), &tick, rate));
        assert_eq!((changes.0.len(), *changes.at(Tick(0))), (129, 871));
    }
}
