//! How much longer the buffers have to be to ride out a link's bursts of loss.

use std::collections::VecDeque;

use crate::context::Context;

/// For how long a silence is remembered, in seconds.
const MEMORY_SECONDS: f32 = 20.0;
/// A silence of this many ticks, at 60 a second, is a sign of a bad link. From the second length on it is an outage,
/// which jitter and lone losses seldom explain.
const SILENCE_TICKS: u32 = 3;
const OUTAGE_TICKS: u32 = 5;
/// A longer one than this, in seconds, is a freeze or a loading screen, which no buffer helps with.
const LONGEST_SECONDS: f32 = 0.75;
/// The link has recovered once it has gone without a silence for as long as it took to have the last so many.
const RECOVERY_COUNT: usize = 6;
/// How many ticks early an input's first copy is meant to arrive at 60 a second, at least. At 5% loss, all of three
/// copies are lost once in 8,000 ticks.
const SPARE_TICKS: u32 = 2;
/// The share of the time for which outages may outlast each buffer, and the most seconds that are added to prevent that.
const INPUTS: (f32, f32) = (0.002, 0.17);
const SNAPSHOTS: (f32, f32) = (0.04, 0.1);
/// About how many ticks older than the round trip and the buffers a view time is when the server uses it.
const VIEW_TICKS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

/// What the buffers hold beyond the usual jitter, in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Margins {
    /// How early an input's first copy is meant to arrive.
    pub inputs: u32,
    /// Whether bursts of loss are expected, so that every copy that may be in time is worth sending.
    pub is_bursty: bool,
    /// What is added to the interpolation delay.
    pub snapshots: u32,
}

#[derive(Debug)]
struct Silence {
    /// The frame in which it ended.
    frame: i64,
    direction: Direction,
    ticks: u32,
}

#[derive(Debug, Default)]
pub struct Outages {
    recent: VecDeque<Silence>,
    /// The frame from which they are remembered.
    since: Option<i64>,
}

impl Outages {
    /// Notes that a packet has got through after those of this many ticks were lost.
    pub fn note(&mut self, context: &Context, direction: Direction, ticks: u32) {
        let (config, frame) = (&context.config, context.frame);
        let since = self.since.unwrap_or(frame).max(frame - i64::from(config.ticks(MEMORY_SECONDS)));
        self.since = Some(since);
        while self.recent.pop_front_if(|silence| silence.frame < since).is_some() {}
        let lengths = config.rate().stretch(SILENCE_TICKS)..=config.ticks(LONGEST_SECONDS);
        if lengths.contains(&ticks) && self.recent.back().is_none_or(|last| last.frame < frame) {
            self.recent.push_back(Silence { frame, direction, ticks });
        }
    }

    /// The margins for a link with this round trip, in seconds. They never take the view time past the rewind limit,
    /// where shots would miss.
    pub fn margins(&self, context: &Context, round_trip: f32) -> Margins {
        let config = &context.config;
        let least = config.rate().stretch(SPARE_TICKS);
        if !self.is_bursty(context) {
            return Margins { inputs: least, snapshots: 0, is_bursty: false };
        }
        let limit = if config.max_rewind > 0.0 { config.ticks(config.max_rewind) } else { u32::MAX };
        let room =
            limit.saturating_sub(config.ticks(round_trip)).saturating_sub(config.rate().stretch(VIEW_TICKS));
        let inputs = self.cover(context, Direction::Up, INPUTS).min(room).max(least);
        Margins {
            inputs,
            is_bursty: true,
            snapshots: self.cover(context, Direction::Down, SNAPSHOTS).min(room.saturating_sub(inputs)),
        }
    }

    fn outages(&self, context: &Context) -> impl DoubleEndedIterator<Item = &Silence> {
        let shortest = context.config.rate().stretch(OUTAGE_TICKS);
        self.recent.iter().filter(move |silence| silence.ticks >= shortest)
    }

    /// One outage alone, even of both directions, says nothing of the next.
    fn is_bursty(&self, context: &Context) -> bool {
        let (mut outages, apart) = (self.outages(context), context.config.ticks(LONGEST_SECONDS).into());
        let has_recovered = |(last, earlier): (&Silence, &Silence)| {
            context.frame - last.frame > (last.frame - earlier.frame).max(apart)
        };
        outages.next().zip(outages.next_back()).is_some_and(|(first, last)| last.frame - first.frame > apart)
            && !self.recent.back().zip(self.recent.iter().nth_back(RECOVERY_COUNT)).is_some_and(has_recovered)
    }

    /// The shortest buffer that would have run dry for no more than a share of the time. The outages so far are few, so
    /// once a direction has shown signs of them, it is expected to have those of both.
    fn cover(&self, context: &Context, direction: Direction, (share, seconds): (f32, f32)) -> u32 {
        let is_affected = self.recent.iter().any(|silence| silence.direction == direction);
        let most = if is_affected { context.config.ticks(seconds) } else { 0 };
        let frames = context.frame - self.since.unwrap_or_default();
        let dry = |buffer| -> u32 { self.outages(context).map(|it| it.ticks.saturating_sub(buffer)).sum() };
        (0..most).find(|&buffer| dry(buffer) as f32 <= share * frames as f32).unwrap_or(most)
    }
}
