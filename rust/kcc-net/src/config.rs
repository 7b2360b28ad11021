//! The options of a session.

use kcc_core::Tick;
use kcc_core::data::TickRate;

/// The options of a [`Session`](crate::Session). A client uses only the tick rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    /// Ticks a second, from 1 to 1,000. It must be the same on every peer.
    pub tick_rate: u32,
    /// Snapshots a second. With 0, one is sent every tick.
    pub send_rate: u32,
    /// The most bytes sent to one peer in a second, or 0 for no limit. A peer's own characters are always sent.
    pub bytes_per_second: u32,
    /// How far from a peer's own characters and viewpoints others are relevant to it, in metres, or 0 for no limit.
    pub range: f32,
    /// How far lag compensation may rewind for a client, in seconds.
    pub max_rewind: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self { tick_rate: 60, send_rate: 0, bytes_per_second: 128_000, range: 0.0, max_rewind: 0.5 }
    }
}

impl Config {
    /// These options, clamped to their valid ranges.
    pub(crate) fn sanitized(self) -> Self {
        Self {
            tick_rate: self.rate().per_second(),
            range: self.range.max(0.0),
            max_rewind: self.max_rewind.max(0.0),
            ..self
        }
    }

    pub(crate) fn rate(&self) -> TickRate {
        TickRate::new(self.tick_rate)
    }

    /// Whether snapshots go out at this tick. They are spread evenly, whether or not one rate divides the other.
    pub(crate) fn sends_at(&self, tick: Tick) -> bool {
        let rate = u64::from(self.send_rate);
        rate == 0 || u64::from(tick.0) * rate % u64::from(self.tick_rate) < rate
    }

    /// A time as a whole number of ticks, at least one.
    pub(crate) fn ticks(&self, seconds: f32) -> u32 {
        ((seconds * self.tick_rate as f32).round() as u32).max(1)
    }

    /// A number of ticks as seconds.
    pub(crate) fn seconds(&self, ticks: i64) -> f32 {
        ticks as f32 / self.tick_rate as f32
    }
}
