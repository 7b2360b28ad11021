//! Noting what a move has ended against.

use glam::Vec3;

use super::Update;
use super::platforms::surface_motion;
use crate::collision::{Contact, Source, TOUCH};
use crate::data::{ContactSummary, MoveContact, Pass, Surface};

/// Contacts with one body whose normals agree to this cosine are one contact, as on two triangles of a floor.
const SAME_NORMAL: f32 = 0.9999;

impl Update<'_> {
    /// Lists the touching solids that `counts` accepts. `landing` is the velocity of a move that began in the air.
    pub(super) fn note_contacts(&mut self, landing: Option<Vec3>, counts: impl Fn(Vec3, Surface) -> bool) {
        let on_stairs = self.character.data().state.ground.is_some_and(|ground| ground.on_edge);
        self.character.local_state.contacts.list.clear();
        for contact in self.scratch.contacts.iter() {
            let bears = self.support.as_ref().is_some_and(|support| support.candidate == contact.candidate);
            let is_same = |known: &MoveContact| {
                known.body == contact.body && known.normal.dot(contact.normal) > SAME_NORMAL
            };
            if !bears && contact.gap > TOUCH
                || self.character.local_state.contacts.list.iter().rev().any(is_same)
                || !self.scratch.contacts.is_obstacle(contact)
            {
                continue;
            }
            let surface = if bears { Surface::Floor } else { self.surface_of(contact, on_stairs) };
            if counts(contact.normal, surface) {
                let (point, velocity) =
                    (self.scratch.near.origin + self.point_of(contact), self.motion_at(contact).0);
                let noted =
                    MoveContact { body: contact.body, point, normal: contact.normal, velocity, surface };
                self.character.local_state.contacts.list.push(noted);
            }
        }
        let ground = self.support.as_ref().map(|support| {
            let (velocity, spin) = self.motion_at(support);
            (support.body, velocity, spin)
        });
        let is_networked = self.character.networked_contacts();
        let landing_speed = match landing.zip(ground) {
            Some((velocity, ground)) => self.walk.height(ground.1 - velocity).max(0.0),
            None if is_networked => self.character.data().state.landing_speed(),
            None => self.character.local_state.contacts.landing_speed,
        };
        let contacts = &mut self.character.local_state.contacts;
        (contacts.ground, contacts.landing_speed) = (ground, landing_speed);
        if is_networked {
            ContactSummary::store(contacts.summary(), &mut self.character.data_mut().state);
        }
        if self.character.pass() != Some(Pass::Render) {
            self.character.sleep = None;
        }
    }

    /// A small correction moves the capsule without measuring again, and then a point on a face has moved with it.
    fn point_of(&self, contact: &Contact) -> Vec3 {
        if !contact.on_face {
            return contact.point;
        }
        let (capsule, axis) = (self.walk.capsule, self.walk.capsule.axis(self.walk.feet));
        let rise = self.walk.height(contact.point + contact.normal * capsule.radius - axis.a);
        axis.a + capsule.up * rise.min(capsule.height - 2.0 * capsule.radius).max(0.0)
            - contact.normal * (capsule.radius + contact.gap)
    }

    fn surface_of(&self, contact: &Contact, on_stairs: bool) -> Surface {
        let (walk, is_steep) = (&self.walk, self.walk.is_steep(contact.normal));
        if walk.is_walkable(contact.normal) || on_stairs && is_steep && !contact.on_face {
            Surface::Floor
        } else if walk.is_walkable(-contact.normal) {
            Surface::Ceiling
        } else if is_steep && contact.source != Source::Character {
            Surface::SteepGround
        } else {
            Surface::Wall
        }
    }

    /// The velocity and the angular velocity of a solid's surface at a contact.
    #[inline]
    fn motion_at(&self, contact: &Contact) -> (Vec3, Vec3) {
        let may_move = self.world.has_movers() || contact.stride != Vec3::ZERO;
        if may_move { self.mover_motion_at(contact) } else { Default::default() }
    }

    fn mover_motion_at(&self, contact: &Contact) -> (Vec3, Vec3) {
        let (seconds, (velocity, spin)) =
            (self.character.data().update_delta_time, surface_motion(self, contact));
        let turn = self.world.turn(contact.body);
        (velocity + contact.stride / seconds, spin + turn / seconds)
    }
}
