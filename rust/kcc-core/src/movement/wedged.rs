//! Freeing a character that was put between colliders which push it into each other.

use glam::Vec3;
use smallvec::SmallVec;

use super::solver::{Plane, solve};
use super::{Movable, Mover, Stride};
use crate::collision::{Bounds, Contact, SEAM, SLOP, Source, TOUCH};

/// Pushes that have not freed the character after this many ticks are given up on.
const TRIAL_TICKS: u32 = 32;
/// A way out is followed in steps of this share of the radius.
const STEP: f32 = 0.25;
/// The most steps of a way out, which makes 16 radii.
const MAX_STEPS: u32 = 64;
/// Normals with a dot product below this are those of parallel surfaces that face each other: 0.8 degrees.
const OPPOSED: f32 = -0.9999;
/// A way out counts as this many times longer if it does not end over a floor, as in the fork of the wedge.
const NO_FLOOR_COST: f32 = 4.0;

impl<C: Movable> Mover<'_, C> {
    /// Frees a character that a step has left inside the level. One that stood on the ground was not put there but
    /// closed in on, and stays.
    #[inline]
    pub(super) fn leave_wedge(&mut self) {
        let data = self.character.data();
        if (!data.was_grounded || data.has_teleported) && self.depth() > TOUCH && !self.is_short_of_room() {
            self.take_way_out();
        }
    }

    /// Goes to the nearest free place that a straight line leads to. If there is none, or ordinary pushes will do, the
    /// step keeps its result.
    #[cold]
    fn take_way_out(&mut self) {
        let (stuck, contacts) =
            (self.walk.feet, SmallVec::<[Contact; 32]>::from_slice(&self.scratch.contacts));
        let directions = self.ways_out();
        let mut best = (f32::INFINITY, stuck);
        if !self.pushes_free_it() {
            for direction in directions {
                let Some(exit) = self.follow_way_out(stuck, direction, best.0) else { continue };
                let cost = exit.distance(stuck) * if self.is_over_floor() { 1.0 } else { NO_FLOOR_COST };
                if cost < best.0 {
                    best = (cost, exit);
                }
            }
        }
        self.visit(best.1);
        self.character.note_placement(best.1 - stuck);
        self.character.data_mut().is_crushed &= best.1 == stuck;
        if best.1 == stuck {
            self.scratch.contacts.edit(|all| {
                all.clear();
                all.extend(contacts);
            });
        }
    }

    /// Finds all the contacts at a place, even in a move that is meant to search only once.
    fn visit(&mut self, feet: Vec3) {
        if !self.scratch.near.bounds.contains(self.walk.capsule.bounds(feet).grown(self.contact_range())) {
            self.scratch.near.bounds = Bounds::EMPTY;
        }
        self.touch(feet);
    }

    /// Whether a mover presses on the character, or it is in a slot or under a ceiling. Those crush it where it is.
    fn is_short_of_room(&self) -> bool {
        let pressing = self.scratch.contacts.iter().filter(|contact| contact.gap < SEAM);
        let sides = pressing.clone().filter(|contact| contact.source == Source::Still && contact.on_face);
        let is_outside = |contact: &Contact| contact.gap > -self.walk.capsule.radius;
        let is_faced = |one: &Contact| sides.clone().any(|other| one.normal.dot(other.normal) < OPPOSED);
        pressing.clone().any(|contact| contact.source == Source::Mover && contact.gap < -SEAM)
            || sides.clone().all(is_outside) && sides.clone().any(is_faced)
    }

    /// Tries the steps that the coming ticks would make if the character stood there. It leaves the contacts stale.
    fn pushes_free_it(&mut self) -> bool {
        let (walk, data) = (*self.walk, self.character.data_mut());
        let (flags, hit_count) = ((data.was_grounded, data.has_teleported, data.is_crushed), data.hits.len());
        (data.was_grounded, data.has_teleported) = (true, false);
        for _ in 0..TRIAL_TICKS {
            let before = self.depth();
            self.slide(Stride::default(), walk.time);
            self.visit(self.walk.feet);
            if self.depth() <= TOUCH || self.depth() > before - SLOP {
                break;
            }
        }
        let data = self.character.data_mut();
        (data.was_grounded, data.has_teleported, data.is_crushed) = flags;
        data.hits.truncate(hit_count);
        *self.walk = walk;
        self.depth() <= TOUCH
    }

    /// The directions worth trying: up, towards the wedge's mouth, both ways along its crease, and all round.
    fn ways_out(&mut self) -> SmallVec<[Vec3; 12]> {
        let (up, planes) = (self.walk.capsule.up, &mut self.scratch.planes);
        let overlaps =
            self.scratch.contacts.iter().filter(|one| one.source == Source::Still && one.gap < SEAM);
        planes.clear();
        planes.extend(overlaps.map(|contact| Plane::new(contact.normal, 1.0)));
        let mouth = solve(planes, Vec3::ZERO, f32::INFINITY);
        let mouth = mouth.try_normalize().filter(|_| planes.iter().all(|plane| plane.yielded == 0.0));
        let crease = planes.iter().find_map(|plane| {
            let (along, sine) = plane.normal.cross(planes[0].normal).normalize_and_length();
            (sine > SEAM).then_some([along, -along])
        });
        let (x, z) = up.any_orthonormal_pair();
        let around = [x, z, (x + z).normalize(), (x - z).normalize()].into_iter().flat_map(|way| [way, -way]);
        let ways = [up].into_iter().chain(mouth).chain(crease.into_iter().flatten()).chain(around);
        let walk = &self.walk;
        ways.filter_map(|way| if walk.is_locked() { walk.unlocked(way).try_normalize() } else { Some(way) })
            .collect()
    }

    /// The first free place on a line, if it is nearer than `limit`. The line ends where it would take the axis into
    /// a collider that it is not in already, or the capsule into a mover or another character.
    fn follow_way_out(&mut self, from: Vec3, direction: Vec3, limit: f32) -> Option<Vec3> {
        let length = self.walk.capsule.radius * STEP;
        self.visit(from);
        for _ in (1..=MAX_STEPS).take_while(|&count| count as f32 * length < limit) {
            let step = self.over_floor(direction * length);
            if self.scratch.contacts.iter().any(|contact| self.bars(contact, step)) {
                return None;
            }
            self.visit(self.walk.feet + step);
            if self.scratch.contacts.iter().all(|one| one.gap >= -SEAM || one.source == Source::Trigger) {
                return Some(self.walk.feet);
            }
        }
        None
    }

    /// A step, raised by up to its own length so that it ends on the floor and not in it.
    fn over_floor(&self, step: Vec3) -> Vec3 {
        let walk = &self.walk;
        let floors = self
            .scratch
            .contacts
            .iter()
            .filter(|one| one.source == Source::Still && walk.is_walkable(one.normal));
        let lifts = floors.map(|floor| -(floor.gap + floor.normal.dot(step)) / walk.height(floor.normal));
        step + walk.unlocked(walk.capsule.up)
            * lifts.filter(|&lift| lift <= step.length()).fold(0.0, f32::max)
    }

    fn bars(&self, contact: &Contact, step: Vec3) -> bool {
        let (room, closing) = (contact.gap + self.walk.capsule.radius, -contact.normal.dot(step));
        match contact.source {
            Source::Still => room > 0.0 && closing >= room,
            Source::Mover | Source::Character => contact.gap < -SEAM && closing > SLOP,
            Source::Trigger => false,
        }
    }

    fn is_over_floor(&mut self) -> bool {
        let walk = *self.walk;
        let below = self.probe(walk.capsule.axis(walk.feet).a, -walk.capsule.up, walk.capsule.height);
        below.is_some_and(|hit| walk.is_walkable(hit.normal))
    }
}
