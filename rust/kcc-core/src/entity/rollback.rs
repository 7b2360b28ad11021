//! Following the server: going back to a past tick, or showing its snapshots.

use super::{Entity, Rest, Role};
use crate::data::{Snapshot, State, interpolate};
use crate::history::Changes;
use crate::values::{Draws, Shared, Tick};

/// An entity before a trial run, which is to leave no trace.
#[derive(Clone, Debug)]
pub struct Checkpoint(State, Option<Tick>, Tick, Rest, Draws);

impl Entity {
    /// The state that was predicted for a tick.
    pub fn predicted(&self, tick: Tick) -> Option<&State> {
        (self.role == Role::Predicted && tick <= self.tick).then(|| self.history.at(tick))
    }

    /// Goes back to a past tick, and forgets the later ones. A spawn since then is taken back. Returns false if it has
    /// rested all that time, so that the game has nothing to put back.
    pub fn rewind(&mut self, tick: Tick) -> bool {
        let has_rested = !self.has_logic || matches!(self.rest, Rest::Resting(since) if since <= tick);
        self.tick = tick.min(self.tick);
        if has_rested && self.history.changed_at() <= self.tick && self.state == *self.history.latest() {
            return false;
        }
        self.begin_correction();
        if self.born_at.is_some_and(|born| born > tick) {
            self.born_at = None;
        }
        self.history.forget_after(self.tick);
        self.revert();
        (self.rest, self.draws, self.is_stirred) = (Rest::Awake, Draws::default(), true);
        true
    }

    /// Goes back to the server's state at a tick, from which it is predicted.
    pub fn restore(&mut self, tick: Tick, state: &State) {
        if self.role == Role::Predicted {
            self.begin_correction();
        } else {
            self.meet(tick, state);
            self.change_role(Role::Predicted);
            self.history = Changes::new(state.clone());
        }
        self.born_at = self.spawn.as_ref().map(|_| self.born_at.map_or(tick, |born| born.min(tick)));
        self.history.record(tick, state, self.rate);
        (self.tick, self.rest) = (tick, Rest::Awake);
        self.rewind(tick);
    }

    /// Undoes what has been written to the state since the last tick.
    pub fn revert(&mut self) {
        self.state.clone_from(self.history.latest());
    }

    /// Shows a blend of two snapshots. A `share` above one extrapolates the position.
    pub fn follow(&mut self, from: &Snapshot, to: &Snapshot, share: f32) {
        let reached = if share >= 1.0 { to } else { from };
        if self.role != Role::Interpolated {
            self.meet(reached.tick, &reached.state);
            self.change_role(Role::Interpolated);
        }
        let (scale, rotation, position) = from.state.parts_towards(&to.state, share);
        self.state = interpolate(&from.state, &to.state, share.min(1.0));
        (self.state.up_frame, self.state.position) = (rotation, position);
        self.state.set_scale(scale);
        self.state.set_despawned(reached.state.is_despawned());
        self.state.events = reached.state.events.clone();
        (self.tick, self.is_stirred) = (reached.tick, true);
        self.born_at = self.spawn.as_ref().map(|_| self.born_at.unwrap_or(reached.tick));
    }

    /// Makes this machine the server of it, after a tick.
    pub fn take_authority(&mut self, tick: Tick) {
        (self.role, self.tick, self.history) = (Role::Authority, tick, Changes::new(self.state.clone()));
        self.announcer.forget_server();
        self.wake();
    }

    /// Leaves it as it is, because the server says no more of it.
    pub fn lose_sight(&mut self) {
        self.role = Role::Unknown;
        self.announcer.forget_server();
    }

    /// Says that nothing can bring it back. Events that the server has not had by now never happened.
    pub fn end(&mut self) {
        self.is_over = true;
        self.despawn();
        if self.role == Role::Predicted {
            self.state.events = Shared::default();
            self.announcer.close();
        }
    }

    /// All that a trial run can change.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.state.clone(), self.born_at, self.tick, self.rest, self.draws)
    }

    /// Gives it the state with which a recorded tick began, in a trial run.
    pub fn impose(&mut self, tick: Tick, state: &State) {
        (self.state, self.tick, self.draws) = (state.clone(), tick - 1, Draws::default());
    }

    /// Undoes a trial run.
    pub fn return_to(&mut self, checkpoint: Checkpoint) {
        Checkpoint(self.state, self.born_at, self.tick, self.rest, self.draws) = checkpoint;
    }

    /// Takes in the first that the server says of it.
    fn meet(&mut self, tick: Tick, state: &State) {
        if self.role == Role::Unknown {
            self.skip_past_events(tick, state);
            if self.spawn.is_some() && !state.is_despawned() {
                self.smoothing.start_from(state);
            }
        }
    }

    pub(super) fn change_role(&mut self, role: Role) {
        let was_known = std::mem::replace(&mut self.role, role) != Role::Unknown;
        if role != Role::Predicted {
            self.announcer.forget_server();
        }
        self.smoothing.switch(was_known || self.spawn.is_some());
    }
}
