//! Prediction on a movement base that is not in the same place here as on the server.
//!
//! A rider's prediction is right if it has the right place on the base, wherever this machine has that base.

use glam::{Affine3A, Quat};
use kcc_core::character::ServerBase;
use kcc_core::data::Anchor;
use kcc_core::{Character, Look, Snapshot, State};

use crate::context::Context;
use crate::game::{CharacterId, Game};

/// A base whose two poses give the rider places this close together, in metres, is in step. The server's position is
/// then kept bit for bit, so that prediction can be exact again.
const SAME_POSE: f32 = 1.0e-4;

/// A movement base as this machine had it at the end of a snapshot's tick.
#[derive(Clone, Copy, Debug)]
pub enum LocalBase {
    Body(Affine3A),
    /// Only the rider's own history says where it met another character.
    Character,
}

impl LocalBase {
    /// The snapshot's base, if it has one and this machine has that too.
    pub fn of(context: &Context, game: &mut impl Game, id: CharacterId, snapshot: &Snapshot) -> Option<Self> {
        let name = &snapshot.state.anchor.as_ref()?.body;
        if context.registry.values().any(|registration| registration.member.name == *name) {
            return Some(Self::Character);
        }
        game.anchor_pose(id, name, snapshot.tick).filter(Affine3A::is_finite).map(Self::Body)
    }

    /// Moves a snapshot to its place on this machine's base, unless that is within `rounding` of the server's. Returns
    /// the server's view of a base that is out of step.
    pub fn relocate(
        self,
        character: &Character,
        snapshot: &mut Snapshot,
        rounding: f32,
    ) -> Option<Box<ServerBase>> {
        let (state, up) = (&mut snapshot.state, snapshot.settings.up_direction);
        let anchor = state.anchor.clone()?;
        let own = character.history().get(snapshot.tick).map(|record| &record.data.state);
        let own = own.filter(|own| own.shares_base(state));
        let pose = match self {
            Self::Body(pose) => pose,
            Self::Character => Affine3A::from_translation(own?.position - own?.anchor.as_ref()?.offset),
        };
        let place = pose.transform_point3(anchor.offset);
        let is_in_step = if state.is_attached() {
            (place, Quat::from_mat3a(&pose.matrix3)) == (state.position, state.up_frame)
        } else {
            Anchor::offset_of(&pose, state.position).distance(anchor.offset) <= SAME_POSE + rounding
        };
        if is_in_step {
            return None;
        }
        state.position = place;
        if state.is_attached() {
            state.up_frame = Quat::from_mat3a(&pose.matrix3);
        } else if let Some(own) = own {
            turn_look(state, own, state.base_turn_to(&pose, up));
        }
        Some(Box::new(ServerBase { body: anchor.body, velocity: state.base_velocity() }))
    }
}

/// The two machines' looks differ by as much of the bases' difference as has come about since the rider got on.
fn turn_look(state: &mut State, own: &State, most: f32) {
    let yaw = state.look.turn_to(own.look).yaw.clamp(most.min(0.0), most.max(0.0));
    state.look = state.look.turned(Look::new(0.0, yaw));
}

/// Whether the history matches a relocated snapshot, within what the base's own motion accounts for.
pub fn is_predicted_on_base(character: &Character, authoritative: &Snapshot) -> bool {
    character.history().get(authoritative.tick).is_some_and(|record| {
        authoritative.state.is_close_for_rider(&record.data.state)
            && *record.settings == authoritative.settings
    })
}
