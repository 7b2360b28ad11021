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
        character.history().get(authoritative.tick).is_some_and(|record| {
            authoritative.state.is_close_for_rider(&record.data.state)
                && *record.settings == authoritative.settings
        })
    }
}
