//! When and where an update runs.

use crate::collision::{BodyId, World};
use crate::values::Tick;

/// The kinds of update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// A tick, run for the first time.
    Forward,
    /// A tick, run again after a correction.
    Resimulation,
    /// A prediction between ticks, whose result is only drawn.
    Render,
}

/// When and where an update runs.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The world, at this tick.
    pub world: &'a World,
    /// The character's identity in the world, if other things are to know it.
    pub body: Option<BodyId>,
    /// The tick to run or, for a render update, the last one run.
    pub tick: Tick,
    /// The length of a tick, in seconds.
    pub tick_seconds: f32,
    /// The kind of update.
    pub pass: Pass,
    /// The number of the drawn frame.
    pub frame: u64,
}

impl<'a> Context<'a> {
    /// The first run of the tick that the world is at, for a character that nothing else needs to know.
    pub fn new(world: &'a World, tick_seconds: f32) -> Self {
        Self { world, body: None, tick: world.tick(), tick_seconds, pass: Pass::Forward, frame: 0 }
    }
}
