//! Seeds for the random numbers of a tick.

use super::{Key, Name, Tick};

/// Counts the seeds that something has drawn in one run of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Draws {
    tick: Tick,
    count: u32,
}

impl Draws {
    /// The next seed of the thing with this name. It depends on nothing but the name, the tick and the count.
    pub fn next(&mut self, name: &Name, tick: Tick) -> u64 {
        *self = Self { tick, count: if self.tick == tick { self.count.wrapping_add(1) } else { 1 } };
        mix(mix(u64::from(Key::of(name.as_str()).0) << 32 | u64::from(tick.0)) ^ u64::from(self.count))
    }
}

/// The finalizer of SplitMix64, after which neighbouring numbers have nothing in common.
fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}
