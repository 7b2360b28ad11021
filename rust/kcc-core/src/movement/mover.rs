//! What a move works on.

use glam::Vec3;

use super::Walk;
use super::solver::Plane;
use crate::collision::{BodyId, Contact, ContactSet, CrowdMember, Filter, Neighborhood, World};
use crate::data::{Data, Pass, Push};
use crate::settings::{LocalSettings, Settings};

/// What a move needs of a character. It is a trait because the game's collision filter, which runs in the middle of
/// a move, is handed the whole character.
pub(crate) trait Movable {
    fn settings(&self) -> &Settings;
    fn local(&self) -> &LocalSettings;
    fn data(&self) -> &Data;
    fn data_mut(&mut self) -> &mut Data;
    /// Changes the position in a way that is never a teleport.
    fn travel_to(&mut self, position: Vec3);
    /// Says that this much of the coming change of position is no travel.
    fn note_placement(&mut self, offset: Vec3);
    /// How far something other than travel has moved it since the last update.
    fn placement(&self) -> Vec3;
    fn locked_axes(&self) -> u32;
    /// Whether no surface counts as a floor or a ceiling.
    fn is_floating(&self) -> bool;
    fn pass(&self) -> Option<Pass>;
    /// The rigid bodies that it has pressed against in this tick, unless that is a tick which presses none.
    fn pushes(&mut self) -> Option<&mut Vec<Push>>;
    /// What it collides with in a query.
    fn filter(&self, body: Option<BodyId>) -> Filter<'_>;
    fn as_crowd_member(&self, body: BodyId) -> CrowdMember;
    /// Whether [`Self::collides_with`] is worth asking.
    fn filters_collisions(&self) -> bool;
    fn collides_with(&mut self, body: BodyId) -> bool;

    /// What it meets in a move: triggers too, and bodies as they travel through the tick.
    fn move_filter(&self, body: Option<BodyId>) -> Filter<'_> {
        Filter {
            triggers: true,
            character: Some(self.as_crowd_member(body.unwrap_or_default())),
            sees_motion: self.pass() != Some(Pass::Render),
            ..self.filter(body)
        }
    }
}

/// One character on its way through the world.
pub(crate) struct Mover<'a, C> {
    pub character: C,
    pub world: &'a World,
    /// The character's identity in the world.
    pub body: Option<BodyId>,
    pub scratch: &'a mut Scratch,
    pub walk: &'a mut Walk,
    /// The contact that bears the character, if it is grounded.
    pub support: &'a mut Option<Contact>,
}

/// Memory that updates reuse, so that they allocate nothing. It holds nothing between them: keep one a thread.
#[derive(Debug)]
pub struct Scratch {
    pub(crate) near: Neighborhood,
    pub(crate) contacts: ContactSet,
    pub(crate) planes: Vec<Plane>,
}

impl Default for Scratch {
    fn default() -> Self {
        /// Room for this many primitives, which an ordinary move never outgrows.
        const ROOM: usize = 128;
        let mut near = Neighborhood::default();
        near.candidates.reserve(ROOM);
        Self { near, contacts: ContactSet::with_capacity(ROOM), planes: Vec::with_capacity(ROOM) }
    }
}
