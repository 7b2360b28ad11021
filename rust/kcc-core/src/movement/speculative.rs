//! Making a whole move at once, with the contacts ahead of it as constraints.
//!
//! The searched box grows with the motion of the character and of movers, and what lies in it constrains the
//! solver before it is touched. Done plainly, that has two faults, each cured here:
//!
//! - The nearest point of a collider far ahead gives a leaning plane that acts as a ramp, even at the joint of
//!   two level boxes. So a contact is first [confirmed](Mover::confirm) by advancing to it, and is no
//!   [obstacle](crate::collision::ContactSet::is_obstacle) if it is an edge that another surface covers.
//! - The solver may throw the character out of the box, past colliders that were never looked at. So the box is
//!   grown again round each solution.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Movable, Mover, Stride};
use crate::collision::{Contact, MAX_TURN, Path, SEAM, SLOP, Source, TOUCH};

/// The most contacts that one move can be turned by. After that it is cut short.
pub(super) const MAX_ROUNDS: u32 = 96;

/// The candidates that touch the capsule as a round begins, in ascending order.
#[derive(Default)]
struct Touching {
    /// Those that constrain the solver, so that its solution cannot run into them.
    held: SmallVec<[u32; 16]>,
    /// Edges that another surface covers.
    covered: SmallVec<[u32; 16]>,
}

impl<C: Movable> Mover<'_, C> {
    /// Makes a move that ends at a share of the tick, and leaves the contacts at its end. Each round solves what
    /// is left of it against the contacts reached so far, and follows the solution up to the next.
    pub(super) fn move_speculatively(&mut self, mut stride: Stride, end_time: f32, rounds: u32) {
        let (start, mut missed) = (self.walk.feet, Vec3::ZERO);
        for round in 0..rounds {
            self.cover(stride.total());
            self.pass_sheets(stride.total());
            self.measure(TOUCH);
            if round == 0 && self.depth() > 2.0 * TOUCH {
                // From inside the level no path is free, so the move is one step into it and out again.
                let from = self.walk.feet;
                let stride = stride.scaled((self.longest_step() / stride.total().length()).min(1.0));
                self.walk.time = end_time;
                self.touch(from + stride.total());
                return self.depenetrate(from, stride);
            }
            let (from, time) = (self.walk.feet, self.walk.time);
            let horizon = self.horizon(stride.total().length(), end_time - time);
            let until = time + (end_time - time) * horizon;
            let touching = self.hold_touching(until);
            self.follow_ground();
            let delta = self.respond(from, stride.scaled(horizon)).feet - from;
            if self.cover(delta) {
                continue;
            }
            let path = Path { from, delta, times: [time, until] };
            let share = self.confirm(&path, &touching);
            self.note_crossed_triggers(&Path { from, delta: delta * share, times: [time, path.time(share)] });
            (self.walk.feet, self.walk.time) = (from + delta * share, path.time(share));
            if share * horizon >= 1.0 {
                missed = stride.total() - delta;
                break;
            }
            stride = stride.scaled(1.0 - share * horizon);
        }
        self.walk.time = end_time;
        self.touch(self.walk.feet);
        self.hug(missed);
        self.depenetrate(self.walk.feet, Stride::default());
        if self.depth() > SEAM {
            self.retreat(start);
        }
    }

    /// Sliding along a curved surface leaves it at a tangent. This presses back against it with what it held off.
    fn hug(&mut self, missed: Vec3) {
        let (feet, contacts) = (self.walk.feet, &self.scratch.contacts);
        let opposed = |contact: &&Contact| {
            !contact.on_face && contact.normal.dot(missed) < 0.0 && contacts.is_obstacle(contact)
        };
        let Some(nearest) = contacts.iter().find(opposed).filter(|contact| contact.gap > SLOP) else {
            return;
        };
        let kinematic = missed * (nearest.gap / -nearest.normal.dot(missed)).min(1.0);
        let correction = self.respond(feet, Stride { kinematic, dynamic: Vec3::ZERO }).feet - feet;
        self.touch(feet + correction.clamp_length_max(self.contact_range()));
    }

    /// Grows the searched box over a move from here. Returns whether it had to, which renumbers the candidates.
    fn cover(&mut self, delta: Vec3) -> bool {
        let known = self.scratch.near.bounds;
        let needed = self.walk.capsule.bounds(self.walk.feet).swept(delta).grown(self.contact_range());
        if !known.contains(needed) {
            self.search(needed.union(known));
        }
        self.scratch.near.bounds != known
    }

    /// The share of a move for which the planes of the touching contacts can stand for their colliders. That of
    /// a kerb's edge would be an endless ramp, and that of a turning mover is soon left behind.
    fn horizon(&self, length: f32, duration: f32) -> f32 {
        let contacts = &self.scratch.contacts;
        let share = |contact: &Contact| {
            let turn = self.scratch.near.motion(contact.candidate).map_or(0.0, |motion| motion.turn.length());
            let straight = if contact.on_face { 1.0 } else { self.longest_step() / length };
            straight.min(MAX_TURN / (turn * duration.abs()))
        };
        contacts.iter().filter(|contact| contacts.is_obstacle(contact)).map(share).fold(1.0, f32::min)
    }

    /// Keeps the contacts that are obstacles, each moved to where its collider will have taken it by `until`.
    fn hold_touching(&mut self, until: f32) -> Touching {
        let (near, contacts, walk) = (&self.scratch.near, &mut self.scratch.contacts, &self.walk);
        let mut touching = Touching::default();
        for contact in contacts.iter() {
            let list = if contacts.is_obstacle(contact) { &mut touching.held } else { &mut touching.covered };
            list.push(contact.candidate);
        }
        let carried_on = |contact: Contact| {
            let Some(motion) = near.motion(contact.candidate) else { return contact };
            let onward = motion.rewound(until) * motion.rewound(walk.time).inverse();
            let (normal, point) =
                (onward.transform_vector3(contact.normal), onward.transform_point3(contact.point));
            let axis = walk.capsule.axis(walk.feet);
            let gap = normal.dot(axis.a - point).min(normal.dot(axis.b - point)) - walk.capsule.radius;
            Contact { normal, point, gap, ..contact }
        };
        contacts.edit(|all| {
            let mut held = touching.held.iter().peekable();
            all.retain(|contact| held.next_if_eq(&&contact.candidate).is_some());
            all.iter_mut().for_each(|contact| *contact = Contact { on_face: true, ..carried_on(*contact) });
        });
        touching.held.sort_unstable();
        touching.covered.sort_unstable();
        touching
    }

    /// Measures stairs from the ground that a long move has reached, and not from where it began.
    fn follow_ground(&mut self) {
        let walk = &mut *self.walk;
        let floors = self
            .scratch
            .contacts
            .iter()
            .filter(|contact| walk.footing.is_some() && walk.is_walkable(contact.normal));
        walk.base = floors.map(|contact| walk.height(contact.point)).reduce(f32::max).unwrap_or(walk.base);
    }

    /// How much of a path is free. Only a contact that the capsule really reaches becomes a constraint, and it
    /// has the normal of that place.
    fn confirm(&self, path: &Path, touching: &Touching) -> f32 {
        let near = &self.scratch.near;
        let solids = near.solids().filter(|index| touching.held.binary_search(index).is_err());
        let impacts = solids.filter_map(|index| Some((index, near.impact(index, &self.walk.capsule, path)?)));
        // Stopping where a covered edge is first touched would change nothing, so it is entered until it shows.
        let shares =
            impacts.map(
                |(index, hit)| {
                    if touching.covered.binary_search(&index).is_ok() { hit.sunk } else { hit.share }
                },
            );
        // The next round takes a surface that has been entered from behind out of the way.
        let entries = near.solids().filter_map(|index| near.entry(index, &self.walk.capsule, path));
        shares.chain(entries).fold(1.0, f32::min)
    }

    fn note_crossed_triggers(&mut self, path: &Path) {
        let (near, hits) = (&self.scratch.near, &mut self.character.data_mut().hits);
        for (index, candidate) in (0..).zip(&near.candidates) {
            let is_new = candidate.source == Source::Trigger && !hits.contains(&candidate.body);
            if is_new && near.advance(index, &self.walk.capsule, path, 0.0..=1.0, 0.0).is_some() {
                hits.push(candidate.body);
            }
        }
    }
}
