//! What a world is made of.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Shape;

slotmap::new_key_type! {
    /// A body in a [`World`](super::World). It means nothing to another peer, and never affects a result.
    pub struct BodyId;
}

/// How a body behaves towards characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    /// Solid, and expected to stay where it is.
    #[default]
    Static,
    /// Solid, and moved by the game.
    Kinematic,
    /// Solid, and moved by a physics engine. Characters push it.
    Rigid,
    /// Listed among the hits, and never in the way.
    Trigger,
    /// A character's identity. Its capsule comes from [`World::set_crowd`](super::World::set_crowd).
    Character,
}

/// A shape and its place in a body.
#[derive(Clone, Debug)]
pub struct Part {
    /// The shape.
    pub shape: Shape,
    /// Any transform that does not squash it flat.
    pub transform: Affine3A,
}

impl From<Shape> for Part {
    fn from(shape: Shape) -> Self {
        Self { shape, transform: Affine3A::IDENTITY }
    }
}

/// The properties of a body, apart from its shapes and its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// How it behaves.
    pub kind: BodyKind,
    /// The layers that it is on.
    pub layer: u32,
    /// The layers that it looks for. A trigger is hit by a character on one of them, whatever that one's mask.
    pub mask: u32,
    /// Whether touching it starts an interaction. It also needs a name.
    pub has_processor: bool,
    /// The character that it belongs to and is ignored by.
    pub owner: Option<BodyId>,
    /// The bodies that it never collides with. Either side's list is enough.
    pub exceptions: SmallVec<[BodyId; 1]>,
    /// The velocity of its surface, as of a conveyor belt, in metres a second.
    pub surface_velocity: Vec3,
    /// The spin of its surface about its origin, in radians a second.
    pub surface_spin: Vec3,
    /// The game's own number for it.
    pub tag: u64,
}

impl Default for Body {
    fn default() -> Self {
        Self::new(BodyKind::Static)
    }
}

impl Body {
    /// A body on the first layer.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            layer: 1,
            mask: 0,
            has_processor: false,
            owner: None,
            exceptions: SmallVec::new(),
            surface_velocity: Vec3::ZERO,
            surface_spin: Vec3::ZERO,
            tag: 0,
        }
    }

    pub(super) fn is_conveyor(&self) -> bool {
        self.surface_velocity != Vec3::ZERO || self.surface_spin != Vec3::ZERO
    }
}
