//! The transform at which an entity is drawn.

use glam::{Affine3A, Quat, Vec3};

use super::{Entity, Role};
use crate::collision::SLOP;
use crate::data::State;
use crate::values::Tick;

/// How quickly the error of a wrong prediction fades, per second.
const CORRECTION_RATE: f32 = 15.0;
/// How quickly a jump in time fades, per second. One of a quarter of a second never makes an entity seem to go back.
const SLIP_RATE: f32 = 4.0;

/// How far the drawn pose is from the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Offset {
    shift: Vec3,
    turn: Quat,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Smoothing {
    error: Offset,
    slip: Offset,
    /// The pose of the last drawn frame, unless the entity was out of the game.
    drawn: Option<(Vec3, Quat)>,
    /// Whether it has changed between prediction and interpolation since then, or its snapshots have resumed.
    is_switching: bool,
    /// The present as it was predicted, while that is being simulated again.
    before: Option<Box<State>>,
}

impl Offset {
    fn add(&mut self, (position, rotation): (Vec3, Quat), (true_position, true_rotation): (Vec3, Quat)) {
        self.shift += position - true_position;
        if rotation != true_rotation {
            self.turn = (self.turn * rotation * true_rotation.inverse()).normalize();
        }
    }

    fn fade(&mut self, rate: f32, seconds: f32) {
        if self.shift.length() < SLOP && self.turn.xyz().length() < SLOP {
            *self = Self::default();
        } else {
            let share = libm::expf(-rate * seconds);
            *self = Self { shift: self.shift * share, turn: Quat::IDENTITY.slerp(self.turn, share) };
        }
    }
}

impl Smoothing {
    pub fn is_settled(&self) -> bool {
        self.drawn.is_none() || (self.error, self.slip) == Default::default()
    }

    /// Has a new entity glide from where it was first seen to where it is predicted to be.
    pub fn start_from(&mut self, state: &State) {
        self.drawn = Some((state.position, state.up_frame));
    }

    pub fn switch(&mut self, is_smooth: bool) {
        (self.is_switching, self.before) = (is_smooth, None);
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.drawn.iter_mut().for_each(|drawn| drawn.0 += offset);
    }
}

impl Entity {
    /// The transform to draw in its parent's frame, `alpha` of a tick after `tick` and `seconds` after the last frame.
    pub fn draw(&mut self, tick: Tick, alpha: f32, seconds: f32) -> Affine3A {
        let is_simulated = matches!(self.role, Role::Authority | Role::Predicted) && self.tick == tick;
        let earlier = self.history.at(tick - 1);
        let from = if is_simulated && self.state.continues(earlier) { earlier } else { &self.state };
        let (scale, rotation, position) = from.parts_towards(&self.state, alpha);

        let (is_present, smoothing) = (!self.state.is_despawned(), &mut self.smoothing);
        if let Some(drawn) = smoothing.drawn.filter(|_| std::mem::take(&mut smoothing.is_switching)) {
            (smoothing.error, smoothing.slip) = Default::default();
            smoothing
                .slip
                .add((drawn.0 + self.state.dynamic_velocity * seconds, drawn.1), (position, rotation));
        } else {
            smoothing.is_switching = false;
            smoothing.error.fade(CORRECTION_RATE, seconds);
            smoothing.slip.fade(SLIP_RATE, seconds);
        }
        let Smoothing { error, slip, .. } = *smoothing;
        let drawn = (position + error.shift + slip.shift, error.turn * slip.turn * rotation);
        smoothing.drawn = is_present.then_some(drawn);
        Affine3A::from_scale_rotation_translation(scale, drawn.1, drawn.0)
    }

    /// Where it was last drawn, in its parent's frame.
    pub fn drawn_position(&self) -> Option<Vec3> {
        self.smoothing.drawn.map(|drawn| drawn.0)
    }

    /// Says that the last blend does not go on from the one `before` it, so that the entity is to glide there, unless
    /// it has been teleported.
    pub fn smooth_jump(&mut self, before: &State) {
        self.smoothing.is_switching |= self.state.continues(before);
    }

    pub(super) fn begin_correction(&mut self) {
        if self.smoothing.before.is_none() && !self.smoothing.is_switching {
            self.smoothing.before = Some(Box::new(self.state.clone()));
        }
    }

    /// After a rollback and its resimulation: keeps the drawn pose where it was, to glide to the corrected one.
    pub fn smooth_correction(&mut self) {
        let Some(before) = self.smoothing.before.take() else { return };
        if self.state.continues(&before) {
            let pose = |state: &State| (state.position, state.up_frame);
            self.smoothing.error.add(pose(&before), pose(&self.state));
        }
    }

    /// Hides a physics frame that ran `extra_ticks` more than one tick.
    pub fn smooth_time_slip(&mut self, extra_ticks: i32) {
        if self.state.continues(self.history.at(self.tick - 1)) {
            let stride = self.state.dynamic_velocity / self.rate.per_second() as f32;
            self.smoothing.slip.shift -= stride * extra_ticks as f32;
        }
    }
}
