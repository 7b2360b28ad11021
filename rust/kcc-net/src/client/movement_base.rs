//! Prediction on a movement base that is not in the same place here as on the server.
//!
//! A rider's prediction is right if it has the right place on the base, wherever this machine has that base.

use glam::Vec3;
use kcc_core::{Character, Snapshot, Tick};

use crate::context::Context;
use crate::game::{CharacterId, Game};

/// A body whose two poses put the rider closer together than this, in metres, is in the same place on both
/// machines. The server's position is then kept bit for bit, so that prediction can be exact again.
const SAME_POSE: f32 = 1.0e-4;
/// A rider within this distance of its place, in metres, was predicted well.
const PLACE_TOLERANCE: f32 = 1.0e-3;
/// The body's own speed is handed to a rider that leaves it, and differs a little too. In metres a second.
const VELOCITY_TOLERANCE: f32 = 0.01;
/// A body that turns or tilts takes the rider's look and ground normal with it. In radians.
const ANGLE_TOLERANCE: f32 = 0.01;
/// How long a jump from the body stays in that body's frame, in seconds. Longer than any jump that lands on it.
const FLIGHT_SECONDS: f32 = 2.0;

/// How far this machine's base was from the server's, at the rider's last tick on it.
#[derive(Debug, Default)]
pub struct BaseOffset(Option<(Tick, Vec3)>);

impl BaseOffset {
    /// Moves a snapshot to where this machine has the body that it rides or has just jumped from. Returns false
    /// if there is no such body.
    pub fn relocate(
        &mut self,
        context: &Context,
        game: &mut impl Game,
        id: CharacterId,
        snapshot: &mut Snapshot,
    ) -> bool {
        let Snapshot { tick, state, .. } = snapshot;
        if let Some(anchor) = &state.anchor {
            let here =
                game.anchor_pose(id, &anchor.body, *tick).map(|pose| pose.transform_point3(anchor.offset));
            self.0 = here.filter(|here| here.is_finite()).map(|here| (*tick, here - state.position));
        } else {
            let flight = context.config.ticks(FLIGHT_SECONDS);
            self.0.take_if(|(left_at, _)| state.ground.is_some() || *tick > *left_at + flight);
        }
        if let Some((_, shift)) = self.0.filter(|(_, shift)| shift.length() > SAME_POSE) {
            state.position += shift;
        }
        self.0.is_some()
    }

    /// Whether the history matches a relocated snapshot, within what the base's own motion accounts for.
    pub fn predicted(character: &Character, authoritative: &Snapshot) -> bool {
        let Some(record) = character.history().get(authoritative.tick) else { return false };
        let (guess, mut rest) = (&record.data.state, authoritative.clone());
        let state = &mut rest.state;
        let turn = state.look.turn_to(guess.look);
        let is_close = state.position.distance(guess.position) <= PLACE_TOLERANCE
            && state.kinematic_velocity.distance(guess.kinematic_velocity) <= VELOCITY_TOLERANCE
            && state.dynamic_velocity.distance(guess.dynamic_velocity) <= VELOCITY_TOLERANCE
            && turn.yaw.abs().max(turn.pitch.abs()) <= ANGLE_TOLERANCE
            && both_or_neither(&state.ground, &guess.ground, |a, b| {
                a.normal.distance(b.normal) <= ANGLE_TOLERANCE
            })
            && both_or_neither(&state.anchor, &guess.anchor, |a, b| a.body == b.body);

        // Everything else has to be exact.
        (state.position, state.look, state.ground) = (guess.position, guess.look, guess.ground);
        (state.kinematic_velocity, state.dynamic_velocity) =
            (guess.kinematic_velocity, guess.dynamic_velocity);
        state.anchor.clone_from(&guess.anchor);
        is_close && character.predicted(&rest)
    }
}

fn both_or_neither<T>(a: &Option<T>, b: &Option<T>, agree: impl Fn(&T, &T) -> bool) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => agree(a, b),
        _ => a.is_none() && b.is_none(),
    }
}
