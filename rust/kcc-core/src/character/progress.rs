//! How far the running update has got. It is kept in the character, so that the game can run other code between
//! the parts of a tick, or run one of them on another thread.

use glam::Vec3;
use smallvec::SmallVec;

use super::{BaseMove, Character};
use crate::collision::{BodyId, World};
use crate::data::{External, Pass};
use crate::settings::Settings;
use crate::values::{Draws, Interaction, Name, Shared};

/// Where an update is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Finished,
    Begun,
    /// The stages are running.
    Moving,
    /// The game's own logic has made a move, and may make more.
    Slid,
    Moved,
}

/// What one part of an update leaves for the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    pub phase: Phase,
    /// The character's identity in the world, as the update's context has it.
    pub body: Option<BodyId>,
    /// The position before the update.
    pub tick_start: Vec3,
    /// The position before the travel.
    pub move_start: Vec3,
    /// Where the character would be, had nothing but travel moved it since the last update.
    pub travel_end: Vec3,
    /// The settings before the game's own logic ran.
    pub settings: Settings,
    /// The interactions whose processors have entered: the last update's until the move begins, then the move's.
    pub interactions: Shared<Interaction>,
    /// The pushes and the jump that the dynamic velocity has taken in.
    pub applied: (External, Vec3),
    /// The displacement that the travel has taken in.
    pub applied_delta: Vec3,
    /// What the movement base has done in the running tick, or the last one.
    pub base: BaseMove,
    /// What the game's collision filter has said of each body.
    pub filter_answers: SmallVec<[(BodyId, bool); 2]>,
    pub draws: Draws,
}

impl Character {
    /// The pushes and the jump that have been asked for in this update.
    pub(crate) fn requested_pushes(&self) -> (External, Vec3) {
        (self.data().external, self.data().jump_impulse)
    }

    /// Whether jumps and pushes act even while Environment does not run.
    #[doc(hidden)]
    pub fn takes_pushes_alone(&self) -> bool {
        self.pushes_without_environment() || self.moved_by_script()
    }

    /// Whether a collision or a modifier takes part in the running update.
    #[doc(hidden)]
    pub fn has_processor_interactions(&self) -> bool {
        self.progress
            .interactions
            .iter()
            .chain(self.data().state.interactions.iter())
            .any(Interaction::has_processor)
    }

    /// The names of the bodies among the hits that carry a processor.
    pub(crate) fn touched_carriers<'a>(&self, world: &'a World) -> impl Iterator<Item = &'a Name> {
        let carriers =
            self.data().hits.iter().filter(|&&hit| world.body(hit).is_some_and(|body| body.has_processor));
        carriers.filter_map(|&hit| world.collider_name(hit))
    }

    /// Whether the finish has any processor to enter, keep or exit.
    pub(crate) fn has_interactions_to_finish(&self, world: &World) -> bool {
        self.has_processor_interactions() || self.touched_carriers(world).next().is_some()
    }

    /// Gives up an update that cannot be finished, and goes back to the data of the last tick.
    #[doc(hidden)]
    pub fn abandon_update(&mut self) {
        let is_tick = self.progress.phase != Phase::Finished && self.pass != Some(Pass::Render);
        if let Some(record) = self.history.latest().filter(|_| is_tick) {
            self.fixed.clone_from(&record.data);
            self.restore_latest_local_state();
        }
        (self.pass, self.progress.phase) = (None, Phase::Finished);
        self.forget_presses();
        self.smoothing.restart_render(&mut self.render, &self.fixed);
    }
}
