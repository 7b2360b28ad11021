//! What a move has ended against.

use glam::Vec3;
use smallvec::SmallVec;

use super::State;
use crate::collision::BodyId;

/// What a contact is to the character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Ground that can be walked on, or the edge of a stair.
    Floor,
    /// Neither a floor nor a ceiling.
    Wall,
    /// A wall that faces up.
    SteepGround,
    /// What faces down as squarely as a floor faces up.
    Ceiling,
}

impl Surface {
    /// Steep ground is a wall too.
    pub fn is_wall(self) -> bool {
        matches!(self, Self::Wall | Self::SteepGround)
    }
}

/// One place where the capsule touches a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveContact {
    /// The solid.
    pub body: BodyId,
    /// The place, in world space.
    pub point: Vec3,
    /// The direction from the solid to the capsule.
    pub normal: Vec3,
    /// The velocity of the solid's surface there.
    pub velocity: Vec3,
    /// What it is to the character.
    pub surface: Surface,
}

/// The contacts of the last move.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contacts {
    /// Nearest first.
    pub list: SmallVec<[MoveContact; 4]>,
    /// The body underfoot, with its velocity and its angular velocity there.
    pub ground: Option<(BodyId, Vec3, Vec3)>,
    pub landing_speed: f32,
}

/// What games mostly ask of the contacts. A vector is zero where there is no such surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the state's table describes them")]
pub struct ContactSummary {
    pub is_on_wall: bool,
    pub is_on_ceiling: bool,
    pub is_on_steep_ground: bool,
    pub wall_normal: Vec3,
    pub ceiling_normal: Vec3,
    pub ground_velocity: Vec3,
    pub ground_spin: Vec3,
    pub landing_speed: f32,
}

impl Contacts {
    pub fn summary(&self) -> ContactSummary {
        let normal = |is_wanted: fn(Surface) -> bool| {
            self.list.iter().find(|contact| is_wanted(contact.surface)).map(|contact| contact.normal)
        };
        let (wall, ceiling) = (normal(Surface::is_wall), normal(|surface| surface == Surface::Ceiling));
        let (_, ground_velocity, ground_spin) = self.ground.unwrap_or_default();
        ContactSummary {
            is_on_wall: wall.is_some(),
            is_on_ceiling: ceiling.is_some(),
            is_on_steep_ground: normal(|surface| surface == Surface::SteepGround).is_some(),
            wall_normal: wall.unwrap_or_default(),
            ceiling_normal: ceiling.unwrap_or_default(),
            ground_velocity,
            ground_spin,
            landing_speed: self.landing_speed,
        }
    }
}

impl ContactSummary {
    /// The summary that a state has under `networked_contacts`.
    pub fn of(state: &State) -> Self {
        let [is_on_wall, is_on_ceiling, is_on_steep_ground] =
            [1, 2, 4].map(|bit| state.touched_surfaces() & bit != 0);
        Self {
            is_on_wall,
            is_on_ceiling,
            is_on_steep_ground,
            wall_normal: state.wall_normal(),
            ceiling_normal: state.ceiling_normal(),
            ground_velocity: state.ground_velocity(),
            ground_spin: state.ground_spin(),
            landing_speed: state.landing_speed(),
        }
    }

    pub(crate) fn store(self, state: &mut State) {
        let [wall, ceiling, steep] =
            [self.is_on_wall, self.is_on_ceiling, self.is_on_steep_ground].map(u32::from);
        state.set_touched_surfaces(wall | ceiling << 1 | steep << 2);
        state.set_wall_normal(self.wall_normal);
        state.set_ceiling_normal(self.ceiling_normal);
        // Adding zero turns a negative zero into the default, which takes no room.
        state.set_ground_velocity(self.ground_velocity + Vec3::ZERO);
        state.set_ground_spin(self.ground_spin + Vec3::ZERO);
        state.set_landing_speed(self.landing_speed);
    }
}
