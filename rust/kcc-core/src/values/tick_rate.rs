//! Counts of ticks that stand for a time.

/// Ticks a second. Whatever is kept or awaited for some time is sized with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickRate(u32);

impl TickRate {
    /// The highest rate. It bounds the size of every buffer, and the counters in a packet last two seconds at it.
    pub const MAX: u32 = 1000;
    /// The rate at which the counts in the source are given.
    const BASE: u32 = 60;

    /// The nearest valid rate.
    pub fn new(per_second: u32) -> Self {
        Self(per_second.clamp(1, Self::MAX))
    }

    /// The rate as a number.
    pub fn per_second(self) -> u32 {
        self.0
    }

    /// How many ticks last as long as `ticks` do at 60 a second. A lower rate keeps the count, which also has to
    /// cover a few lost packets.
    pub fn stretch(self, ticks: u32) -> u32 {
        (ticks * self.0).div_ceil(Self::BASE).max(ticks)
    }

    /// The same for a number of ticks that need not be whole.
    pub fn stretch_exactly(self, ticks: f64) -> f64 {
        ticks * (f64::from(self.0) / f64::from(Self::BASE)).max(1.0)
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(Self::BASE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_lasts_as_long_at_a_higher_rate_and_never_shrinks() {
        let counts = [0, 30, 60, 90, 240, u32::MAX].map(|rate| TickRate::new(rate).stretch(3));
        assert_eq!(counts, [3, 3, 3, 5, 12, 50]);
    }
}
