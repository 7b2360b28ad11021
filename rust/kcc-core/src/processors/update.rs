//! One update of one character, as processors and the move see it.

use glam::Vec3;

use super::Behavior;
use super::pipeline::Entry;
use crate::character::Character;
use crate::collision::{BodyId, Contact, CrowdMember, Filter, World};
use crate::data::{Context, Data, Pass, Push};
use crate::movement::{Movable, Mover, Scratch, Walk};
use crate::settings::{LocalSettings, MotionMode, Settings};

/// A running update, as processors see it.
pub struct Update<'a> {
    /// The character. Its [`data`](Character::data) is this update's, and commands take effect at once.
    pub character: &'a mut Character,
    /// The world, for queries.
    pub world: &'a World,
    /// The character's identity in the world.
    pub body: Option<BodyId>,
    /// The source of the running processor: the body that has it, if it came by a collision and that body exists.
    pub carrier: Option<BodyId>,

    pub(super) scratch: &'a mut Scratch,
    pub(super) walk: Walk,
    /// The contact that bears the character, if it is grounded.
    pub(super) support: Option<Contact>,
    pub(super) behavior: &'a dyn Behavior,
    pub(super) processors: Vec<Entry>,
}

impl<'a> Update<'a> {
    /// What must last from one part of a tick to the next is in the character, so each part may make its own.
    pub(crate) fn new(
        character: &'a mut Character,
        context: &Context<'a>,
        behavior: &'a dyn Behavior,
        scratch: &'a mut Scratch,
    ) -> Self {
        let (world, body, walk) = (context.world, context.body, Walk::default());
        Self {
            character,
            world,
            body,
            carrier: None,
            scratch,
            walk,
            support: None,
            behavior,
            processors: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn mover(&mut self) -> CharacterMover<'_> {
        Mover {
            character: Filtered { character: self.character, behavior: self.behavior },
            world: self.world,
            body: self.body,
            scratch: self.scratch,
            walk: &mut self.walk,
            support: &mut self.support,
        }
    }
}

pub(super) type CharacterMover<'a> = Mover<'a, Filtered<'a>>;

/// A character with the game's collision filter.
pub(super) struct Filtered<'a> {
    character: &'a mut Character,
    behavior: &'a dyn Behavior,
}

impl Movable for Filtered<'_> {
    fn settings(&self) -> &Settings {
        &self.character.settings
    }

    fn local(&self) -> &LocalSettings {
        &self.character.local
    }

    fn data(&self) -> &Data {
        self.character.data()
    }

    fn data_mut(&mut self) -> &mut Data {
        self.character.data_mut()
    }

    fn travel_to(&mut self, position: Vec3) {
        self.character.travel_to(position);
    }

    fn note_placement(&mut self, offset: Vec3) {
        self.character.progress.travel_end -= offset;
    }

    fn placement(&self) -> Vec3 {
        self.character.placement()
    }

    fn locked_axes(&self) -> u32 {
        self.character.locked_axes()
    }

    fn is_floating(&self) -> bool {
        self.character.motion_mode() == MotionMode::Floating
    }

    fn pass(&self) -> Option<Pass> {
        self.character.pass()
    }

    fn pushes(&mut self) -> Option<&mut Vec<Push>> {
        self.character.notes_presses().then_some(&mut self.character.pushes)
    }

    fn filter(&self, body: Option<BodyId>) -> Filter<'_> {
        self.character.filter(body)
    }

    fn as_crowd_member(&self, body: BodyId) -> CrowdMember {
        self.character.as_crowd_member(body)
    }

    fn filters_collisions(&self) -> bool {
        self.behavior.filters_collisions()
    }

    fn collides_with(&mut self, body: BodyId) -> bool {
        if let Some(answer) = self.character.progress.filter_answers.iter().find(|answer| answer.0 == body) {
            return answer.1;
        }
        let collides = self.behavior.collides_with(self.character, body);
        self.character.progress.filter_answers.push((body, collides));
        collides
    }
}
