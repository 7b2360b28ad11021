//! Going back to a past tick, and hiding the jump when the present turns out different.

use glam::Vec3;

use super::Character;
use crate::data::{Look, Snapshot, State, Tick};

/// Where a character was predicted to be, before a correction.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    position: Vec3,
    look: Look,
}

impl Character {
    /// The fixed state and settings, as they are sent.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { tick: self.fixed.tick, state: networked(&self.fixed.state), settings: self.settings }
    }

    /// Whether the history has the snapshot's tick, with exactly the snapshot's values.
    pub fn predicted(&self, snapshot: &Snapshot) -> bool {
        self.history.get(snapshot.tick).is_some_and(|record| {
            networked(&record.data.state) == snapshot.state && *record.settings == snapshot.settings
        })
    }

    /// Restores the fixed data and settings of a past tick and forgets the later ones. Returns false, and
    /// changes nothing, if that tick is not in the history.
    pub fn rewind(&mut self, tick: Tick) -> bool {
        let found = self.history.get(tick).is_some();
        if found {
            self.history.forget_from(tick + 1);
            self.revert_overrides();
        }
        found
    }

    /// Rewinds to the snapshot's tick, if it is in the history, and lays the server's values over it.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.rewind(snapshot.tick);
        let mut state = snapshot.state.clone();
        for local in self.fixed.state.interactions.iter().filter(|entry| !entry.networked) {
            let key = (local.kind, &local.target);
            if let Err(index) =
                state.interactions.binary_search_by(|entry| (entry.kind, &entry.target).cmp(&key))
            {
                state.interactions.edit().insert(index, local.clone());
            }
        }
        if self.history.latest().is_none() {
            self.announcer.skip(&state.events);
        }
        self.fixed.tick = snapshot.tick;
        self.fixed.state = state;
        self.settings = snapshot.settings;
        self.history.record(&self.fixed, &self.settings);
    }

    /// Undoes whatever was written to the networked settings or the fixed data since the last tick.
    pub fn revert_overrides(&mut self) {
        if let Some(record) = self.history.latest() {
            self.fixed.clone_from(&record.data);
            self.settings = *record.settings;
        }
    }

    /// The present, to be given to [`Self::smooth_correction`] once it has been simulated anew.
    pub fn prediction(&self) -> Prediction {
        Prediction { position: self.fixed.state.position, look: self.fixed.state.look }
    }

    /// Keeps the drawn pose where it was, and lets it glide to the corrected one. Returns how far the
    /// prediction was off: the old position less the new.
    pub fn smooth_correction(&mut self, before: Prediction) -> Vec3 {
        let error = before.position - self.fixed.state.position;
        let look_error = self.fixed.state.look.turn_to(before.look);
        self.smoothing.correct(error, look_error, &self.local);
        self.smoothing.restart_render(&mut self.render, &self.fixed);
        error
    }

    /// Hides a physics frame that ran `extra_ticks` more than one tick: -1 for none, 1 for two. Call it after
    /// the frame's ticks.
    pub fn smooth_time_slip(&mut self, extra_ticks: i32) {
        if !self.fixed.has_teleported {
            // A rider is drawn with its platform, which hides the slip by itself.
            let carried = self.fixed.state.anchor.as_ref().map_or(Vec3::ZERO, |_| self.fixed.platform_delta);
            let stride = self.fixed.real_velocity * self.fixed.update_delta_time - carried;
            self.smoothing.slip(stride * -extra_ticks as f32);
        }
        self.smoothing.restart_render(&mut self.render, &self.fixed);
    }
}

/// A state without the parts that name something which other peers do not know.
fn networked(state: &State) -> State {
    let mut state = state.clone();
    state.interactions.retain(|entry| entry.networked);
    state.anchor.take_if(|anchor| !anchor.body.is_stable());
    state
}
