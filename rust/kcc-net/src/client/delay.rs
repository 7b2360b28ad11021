//! Estimating a delay from samples that jitter, drift and sometimes jump.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::context::Context;

/// The fewest samples kept however old they are, and the most considered at 60 ticks a second.
const WINDOW: (usize, u32) = (4, 32);
/// The age at which a sample is forgotten, in seconds.
const MEMORY_SECONDS: f32 = 1.0;
/// The share of the samples that the estimate covers. Redundancy and extrapolation take care of the rest.
const COVERAGE: f32 = 0.9;
/// Samples further than this from the usual, in seconds, are not jitter: they are a spike or a new route.
const STEP_SECONDS: f32 = 0.15;
/// This many such samples in a row mean a new route, or a clock that stood still. At a higher tick rate they must
/// also last as long.
const STEP_SAMPLES: u32 = 3;
/// The time in which the estimate rises to the samples and the time in which it falls, in seconds. Too little
/// delay costs more than too much.
const SETTLING_SECONDS: (f32, f32) = (0.1, 0.5);

/// An upper estimate of a delay, in ticks. It includes the offset between two counts, so it may be of any size.
#[derive(Debug, Default)]
pub struct Delay {
    /// Each sample with the frame in which it was taken.
    samples: VecDeque<(i64, i64)>,
    estimate: Option<f64>,
}

impl Delay {
    pub fn get(&self) -> Option<f64> {
        self.estimate
    }

    /// The frame of the last sample.
    pub fn sampled_in(&self) -> Option<i64> {
        self.samples.back().map(|sample| sample.0)
    }

    /// Takes one sample a frame, so that a burst of packets counts once.
    pub fn add(&mut self, context: &Context, sample: i64) {
        let elapsed = self.sampled_in().map_or(1, |frame| context.frame - frame);
        if elapsed == 0 {
            return;
        }
        self.samples.push_back((context.frame, sample));
        let oldest = context.frame - i64::from(context.config.ticks(MEMORY_SECONDS));
        let rate = context.config.rate();
        while self.samples.len() > rate.stretch(WINDOW.1) as usize
            || (self.samples.len() > WINDOW.0 && self.samples[0].0 < oldest)
        {
            self.samples.pop_front();
        }

        let step = i64::from(context.config.ticks(STEP_SECONDS).max(2));
        let usual = self.quantile(0.5);
        let lately = context.frame - i64::from(rate.stretch(STEP_SAMPLES));
        let run = self
            .samples
            .iter()
            .rev()
            .take_while(|sample| sample.0 > lately)
            .count()
            .max(STEP_SAMPLES as usize);
        let latest = || self.samples.iter().rev().take(run).map(|sample| sample.1 - usual);
        if latest().all(|off| off > step) || latest().all(|off| off < -step) {
            self.samples.drain(..self.samples.len().saturating_sub(run));
        }

        let target = self.quantile(COVERAGE).min(self.quantile(0.5) + step) as f64;
        let old = self.estimate.filter(|old| (target - old).abs() <= step as f64).unwrap_or(target);
        let settling = if target > old { SETTLING_SECONDS.0 } else { SETTLING_SECONDS.1 };
        let gain = (context.config.seconds(elapsed) / settling).min(1.0);
        self.estimate = Some(old + (target - old) * f64::from(gain));
    }

    /// There must be a sample.
    fn quantile(&self, share: f32) -> i64 {
        let mut values: SmallVec<[i64; WINDOW.1 as usize]> =
            self.samples.iter().map(|sample| sample.1).collect();
        *values.select_nth_unstable(((self.samples.len() - 1) as f32 * share).round() as usize).1
    }
}
