//! Going back to a past tick, and hiding the jump when the present turns out different.

use glam::{Quat, Vec3};

use super::Character;
use super::seat::reframed;
use super::teleports::Teleports;
use crate::data::{Key, Look, Snapshot, Tick};

/// Where a character was predicted to be, before a correction.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    position: Vec3,
    look: Look,
    up_frame: Quat,
    is_attached: bool,
    teleports: Teleports,
    /// The length of its last move.
    stride: f32,
    /// How far a render prediction had got beyond it, in metres and as a share of a tick.
    previewed: (Vec3, f32),
}

impl Character {
    /// The fixed state and settings, as they are sent.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { tick: self.fixed.tick, state: self.fixed.state.networked(), settings: self.settings }
    }

    /// Whether the history has the snapshot's tick, with exactly the snapshot's values.
    pub fn predicted(&self, snapshot: &Snapshot) -> bool {
        self.history.get(snapshot.tick).is_some_and(|record| {
            record.data.state.networked() == snapshot.state && *record.settings == snapshot.settings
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
        self.smoothing.is_past_unknown = !self.rewind(snapshot.tick);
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
        self.record();
    }

    /// Undoes whatever was written to the networked settings or the fixed data since the last tick.
    pub fn revert_overrides(&mut self) {
        if let Some(record) = self.history.latest() {
            self.fixed.clone_from(&record.data);
            self.settings = *record.settings;
            self.restore_latest_local_state();
        }
    }

    /// The present, to be given to [`Self::smooth_correction`] once it has been simulated anew.
    pub fn prediction(&self) -> Prediction {
        let state = &self.fixed.state;
        let previewed = self.smoothing.preview.as_ref().map_or_else(Default::default, |preview| {
            (self.render.state.position - self.smoothing.applied.0 - state.position, preview.alpha)
        });
        Prediction {
            position: state.position,
            look: state.look,
            up_frame: state.up_frame,
            is_attached: state.is_attached(),
            teleports: Teleports::of(state),
            stride: self.stride().length(),
            previewed,
        }
    }

    /// Keeps the drawn pose where it was, and lets it glide to the corrected one, unless the server has teleported
    /// it. Returns how far the prediction was off: the old position less the new.
    pub fn smooth_correction(&mut self, before: Prediction) -> Vec3 {
        let error = before.position - self.fixed.state.position;
        let after = self.prediction();
        let is_same_frame = before.is_attached == after.is_attached;
        let look =
            if is_same_frame { before.look } else { reframed(before.look, before.up_frame, after.up_frame) };
        let look_error = after.look.turn_to(look);
        // With no past to compare, an error that a history's worth of travel cannot explain is taken for a teleport.
        let travel = before.stride.max(after.stride) * self.history.limit() as f32;
        let is_lost = std::mem::take(&mut self.smoothing.is_past_unknown)
            && error.length() >= self.local.teleport_threshold + travel;
        if is_lost || before.teleports != after.teleports {
            self.smoothing.drop_errors();
        } else {
            let ahead = self.own_stride() * before.previewed.1;
            self.smoothing.correct(error + before.previewed.0 - ahead, look_error);
        }
        self.smoothing.restart_render(&mut self.render, &self.fixed);
        error
    }

    /// Says that the movement base has turned out to be this much further on. The base is drawn gliding there, so
    /// the correction that follows must not hide that part again.
    #[doc(hidden)]
    pub fn excuse_base_shift(&mut self, shift: Vec3) {
        self.smoothing.correct(shift, Look::default());
    }

    /// Hides a physics frame that ran `extra_ticks` more than one tick: -1 for none, 1 for two. Call it after
    /// the frame's ticks.
    pub fn smooth_time_slip(&mut self, extra_ticks: i32) {
        if !self.fixed.has_teleported {
            self.smoothing.slip(self.own_stride() * -extra_ticks as f32);
        }
        self.smoothing.restart_render(&mut self.render, &self.fixed);
    }

    /// The last tick's move. A rider is drawn with its platform, so the platform's part is left out.
    fn own_stride(&self) -> Vec3 {
        let carried = self.fixed.state.anchor.as_ref().map_or(Vec3::ZERO, |_| self.base_stride());
        self.stride() - carried
    }

    fn stride(&self) -> Vec3 {
        self.fixed.real_velocity * self.fixed.update_delta_time
    }
}

/// What differed between two runs of one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Desync {
    /// A setting, or a field of the state.
    Field(&'static str),
    /// One of the state's variables.
    Variable(Key),
}
