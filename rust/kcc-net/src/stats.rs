//! Figures for monitors.

/// A session's network statistics. The counts are running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// The smoothed round trip in seconds. On a server, the mean over its clients.
    pub round_trip: f32,
    /// Bytes in the packets that the session sent.
    pub bytes_sent: u64,
    /// Bytes in the packets and snapshots that it was given.
    pub bytes_received: u64,
    /// How often a server snapshot corrected the present state of a predicted character.
    pub corrections: u64,
    /// How many ticks were resimulated for predicted characters.
    pub resimulated_ticks: u64,
    /// Packets and snapshots that were refused.
    pub dropped_packets: u64,
    /// How far a client's tick is ahead of the server's.
    pub lead_ticks: f32,
    /// How far behind the newest snapshot a client draws its proxies.
    pub interpolation_delay_ticks: f32,
}

/// A running mean that follows changes within about twenty samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Smoothed(Option<f32>);

impl Smoothed {
    const GAIN: f32 = 0.1;

    pub fn add(&mut self, sample: f32) {
        self.0 = Some(self.0.map_or(sample, |mean| mean + (sample - mean) * Self::GAIN));
    }

    pub fn get(self) -> Option<f32> {
        self.0
    }
}
