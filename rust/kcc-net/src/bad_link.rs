//! A simulated network link with delay, jitter and loss.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

/// How bad one direction of a link is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkConditions {
    /// The mean one-way delay, in seconds.
    pub delay: f32,
    /// The largest deviation from that delay, in seconds. Jitter may reorder items.
    pub jitter: f32,
    /// The share of items that never arrive, from 0 to 1.
    pub loss: f32,
}

/// A queue that delays, reorders and loses what is put in it, the same way for the same seed.
#[derive(Clone, Debug)]
pub struct BadLink<T> {
    random: Pcg32,
    /// Each item with its time of arrival, soonest first.
    queue: VecDeque<(f64, T)>,
}

impl<T> BadLink<T> {
    /// The most items in flight. Like a router, a full link drops new ones.
    const CAPACITY: usize = 1 << 16;

    /// An empty link.
    pub fn new(seed: u64) -> Self {
        Self { random: Pcg32::seed_from_u64(seed), queue: VecDeque::new() }
    }

    /// Sends an item on its way.
    pub fn push(&mut self, item: T, now_seconds: f64, conditions: LinkConditions) {
        let is_lost = self.random.random::<f32>() < conditions.loss;
        let delay = conditions.delay + conditions.jitter * self.random.random_range(-1.0..=1.0_f32);
        if !is_lost && self.queue.len() < Self::CAPACITY {
            let arrival = now_seconds + f64::from(delay.max(0.0));
            let index = self.queue.partition_point(|entry| entry.0 <= arrival);
            self.queue.insert(index, (arrival, item));
        }
    }

    /// Takes the next item that has arrived.
    pub fn pop(&mut self, now_seconds: f64) -> Option<T> {
        self.queue.pop_front_if(|entry| entry.0 <= now_seconds).map(|entry| entry.1)
    }
}
