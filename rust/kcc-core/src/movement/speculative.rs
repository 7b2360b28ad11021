//! Making a whole move at once, with the contacts ahead of it as constraints.
//!
//! The searched box grows with the motion of the character and of movers, and what lies in it constrains the
//! solver before it is touched. Done plainly, that has two faults, each cured here:
//!
//! - The nearest point of a collider far ahead gives a leaning plane that acts as a ramp, even at the joint of
//!   two level boxes. So a contact is first [confirmed](Update::confirm) by advancing to it.
//! - The solver may throw the character out of the box, past colliders that were never looked at. So the box is
//!   grown again round each solution.

use glam::Vec3;
use smallvec::SmallVec;

use super::Stride;
use super::response::is_obstacle;
use crate::Update;
use crate::collision::{Contact, Path, SLOP, Source, TOUCH};

/// The most contacts that one move can be turned by. After that it is cut short.
const MAX_ROUNDS: u32 = 48;

impl Update<'_> {
    /// Makes a move that ends at a share of the tick, and leaves the contacts at its end.
    pub(super) fn move_speculatively(&mut self, stride: Stride, end_time: f32) {
        let from = self.walk.feet;
        let mut goal = from + stride.total();
        for _ in 0..MAX_ROUNDS {
            let known = self.cover(goal);
            let held = self.hold_touching(end_time);
            goal = self.respond(self.walk.feet, from, stride).feet;
            if !known.contains(self.walk.capsule.bounds(goal)) && self.cover(goal) != known {
                continue;
            }
            let path = Path {
                from: self.walk.feet,
                delta: goal - self.walk.feet,
                times: [self.walk.time, end_time],
            };
            let share = self.confirm(&path, &held);
            self.note_crossed_triggers(&Path {
                delta: path.delta * share,
                times: [path.times[0], path.time(share)],
                ..path
            });
            (self.walk.feet, self.walk.time) = (path.from + path.delta * share, path.time(share));
            if share >= 1.0 {
                break;
            }
        }
        self.walk.time = end_time;
        self.move_and_depenetrate(Stride::default(), end_time);
    }

    /// Grows the searched box over the way to a goal, and returns it.
    fn cover(&mut self, goal: Vec3) -> crate::collision::Bounds {
        let here = self.walk.capsule.bounds(self.walk.feet);
        let needed = here.swept(goal - self.walk.feet).grown(self.contact_range());
        if !self.scratch.near.bounds.contains(needed) {
            self.search(needed.union(self.scratch.near.bounds));
        }
        self.scratch.near.bounds
    }

    /// Keeps the contacts that touch now, each moved to where its collider will have taken it by `end_time`.
    /// Returns their candidates, which the solution cannot run into.
    fn hold_touching(&mut self, end_time: f32) -> SmallVec<[u32; 16]> {
        let (near, contacts, walk) = (&self.scratch.near, &mut self.scratch.contacts, &self.walk);
        near.contacts(&walk.capsule, walk.feet, walk.time, TOUCH, contacts);
        let held: SmallVec<[Contact; 16]> =
            contacts.iter().filter(|contact| is_obstacle(contacts, contact)).copied().collect();
        contacts.clear();
        contacts.extend(held.iter().map(|contact| match near.motion(contact.candidate) {
            None => Contact { on_face: true, ..*contact },
            Some(motion) => {
                let onward = motion.rewound(end_time) * motion.rewound(walk.time).inverse();
                let (normal, point) =
                    (onward.transform_vector3(contact.normal), onward.transform_point3(contact.point));
                let axis = walk.capsule.axis(walk.feet);
                let gap = normal.dot(axis.a - point).min(normal.dot(axis.b - point)) - walk.capsule.radius;
                Contact { normal, point, gap, on_face: true, ..*contact }
            }
        }));
        held.iter().map(|contact| contact.candidate).collect()
    }

    /// How much of a path is free. Only a contact that the capsule really reaches becomes a constraint, and it
    /// has the normal of that place.
    fn confirm(&self, path: &Path, held: &[u32]) -> f32 {
        let impact = self.scratch.near.sweep(&self.walk.capsule, path, |candidate| held.contains(&candidate));
        impact.map_or(1.0, |impact| impact.share.min(1.0 - SLOP))
    }

    fn note_crossed_triggers(&mut self, path: &Path) {
        let (near, hits) = (&self.scratch.near, &mut self.character.data_mut().hits);
        for (index, candidate) in (0..).zip(&near.candidates) {
            let is_new = candidate.source == Source::Trigger && !hits.contains(&candidate.body);
            if is_new && near.advance(index, &self.walk.capsule, path, 0.0, 0.0).is_some() {
                hits.push(candidate.body);
            }
        }
    }
}
