//! The few primitives around one move, and the capsule's contacts with them.

use std::cmp::Ordering;

use glam::{Affine3A, Vec3, Vec3A};
use smallvec::SmallVec;

use super::crowd::{aside, members_within};
use super::form::Sink;
use super::pose::{Motion, invert_rigid};
use super::primitives::{Facets, Primitive, Proximity, Segment, Triangle};
use super::rays::RayIndex;
use super::world::Placed;
use super::{BodyId, BodyKind, Bounds, Capsule, CrowdMember, Filter, Place, Posed, World};
use crate::cache::prefetch_start;

/// Where a primitive came from. When not all can be obeyed, the earlier kinds win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Still,
    Mover,
    Character,
    Trigger,
}

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub primitive: Primitive,
    pub body: BodyId,
    pub source: Source,
    /// An index into the neighbourhood's motions.
    motion: Option<u32>,
}

impl Candidate {
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    #[inline]
    fn contact(&self, index: u32, capsule: &Capsule, found: Proximity) -> Contact {
        let Proximity { normal, distance, point, surface, on_face } = found;
        let (gap, stride, body, source) = (distance - capsule.radius, Vec3::ZERO, self.body, self.source);
        Contact { normal, gap, point, surface, on_face, stride, body, source, candidate: index }
    }
}

/// The capsule and one primitive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// From the primitive towards the capsule.
    pub normal: Vec3,
    /// Negative for an overlap.
    pub gap: f32,
    pub point: Vec3,
    /// The normal of the most level face at the point.
    pub surface: Vec3,
    pub on_face: bool,
    /// How far the point moves in a tick.
    pub stride: Vec3,
    pub body: BodyId,
    pub source: Source,
    pub candidate: u32,
}

impl Contact {
    /// An order that depends on geometry alone, nearest first.
    #[inline]
    pub fn order(&self, other: &Self) -> Ordering {
        self.gap.total_cmp(&other.gap).then_with(|| self.break_tie(other))
    }

    #[inline(never)]
    fn break_tie(&self, other: &Self) -> Ordering {
        let bits = |vector: Vec3| (vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits());
        (!self.on_face, self.source)
            .cmp(&(!other.on_face, other.source))
            .then_with(|| bits(self.normal).cmp(&bits(other.normal)))
            .then_with(|| bits(self.point).cmp(&bits(other.point)))
            .then_with(|| bits(self.surface).cmp(&bits(other.surface)))
            .then_with(|| bits(self.stride).cmp(&bits(other.stride)))
    }
}

/// A copy of the world inside a box. Everything in it is relative to its origin.
#[derive(Debug, Default)]
pub(crate) struct Neighborhood {
    pub origin: Vec3,
    pub bounds: Bounds,
    /// The box around every search since the origin was set.
    pub searched: Bounds,
    pub candidates: Vec<Candidate>,
    /// The one-sided triangles that the capsule is passing through, which are no candidates meanwhile.
    pub(super) passed: Vec<Candidate>,
    pub(super) facets: Facets,
    pub(super) ray_index: RayIndex,
    motions: Vec<Motion>,
}

impl Neighborhood {
    /// Empties it and gives it a new origin.
    pub fn reset(&mut self, origin: Vec3) {
        (self.origin, self.bounds, self.searched) = (origin, Bounds::EMPTY, Bounds::EMPTY);
        self.passed.clear();
        self.clear();
    }

    fn clear(&mut self) {
        self.candidates.clear();
        self.facets.planes.clear();
        self.facets.triangles.clear();
        self.motions.clear();
        self.ray_index = RayIndex::default();
    }

    /// Replaces the contents by what may be in the box at any time in the tick: the one broad-phase query.
    pub fn gather(&mut self, world: &World, bounds: Bounds, filter: &Filter) {
        self.clear();
        (self.bounds, self.searched) = (bounds, self.searched.union(bounds));
        let in_world = bounds.shifted(self.origin).padded();
        world.still.visit(in_world, |&(id, form)| {
            let placed = &world.bodies[id];
            if filter.admits(world, id, placed) {
                self.add_still(id, placed, form as usize, filter);
            }
        });
        world.visit_movers(in_world, |id, placed| {
            let is_elsewhere = || filter.posed.binary_search_by_key(&id, |posed| posed.body).is_ok();
            if filter.admits(world, id, placed) && !is_elsewhere() {
                self.add(id, placed, filter);
            }
        });
        for posed in filter.posed.iter().filter(|posed| posed.bounds.intersects(in_world)) {
            if world.bodies.get(posed.body).is_some_and(|placed| filter.admits(world, posed.body, placed)) {
                self.add_posed(world, posed, filter);
            }
        }
        if filter.crowd.is_some() || world.crowd.is_on(filter.mask) {
            self.gather_characters(world, in_world, filter);
        }
        if self.has_passed_sheets() {
            self.keep_sheets_out();
        }
    }

    fn gather_characters(&mut self, world: &World, in_world: Bounds, filter: &Filter) {
        let bounds = filter.character.map_or(in_world, |own| own.concern(in_world).swept(filter.carry));
        let mut near = SmallVec::<[&CrowdMember; 32]>::new();
        let add = |member| near.push(member);
        match filter.crowd {
            None => world.crowd.visit(bounds, filter.mask, add),
            Some(members) => members_within(members, bounds, filter.mask).for_each(add),
        }
        let bodies = near.iter().filter_map(|member| world.bodies.get(member.body));
        bodies.for_each(|placed| prefetch_start(&placed.body.exceptions));
        near.iter().for_each(|member| self.add_character(world, member, filter));
    }

    #[cold]
    pub(super) fn add_posed(&mut self, world: &World, &Posed { body, pose, .. }: &Posed, filter: &Filter) {
        if let Some(placed) = world.bodies.get(body) {
            let mut placed = placed.clone();
            (placed.pose, placed.motion) = (pose, None);
            self.add(body, &placed, filter);
        }
    }

    /// Adds one form of a body that has not moved lately.
    #[inline]
    fn add_still(&mut self, body: BodyId, placed: &Placed, form: usize, filter: &Filter) {
        let (pose, bounds) = (self.pose_of(placed), self.bounds);
        placed.forms[form].emit(&pose, bounds, &mut self.sink(body, placed, None, filter));
    }

    fn add(&mut self, body: BodyId, placed: &Placed, filter: &Filter) {
        let (mut pose, mut bounds, mut motion) = (self.pose_of(placed), self.bounds, None);
        match placed.motion.map(|motion| motion.relative_to(self.origin)) {
            Some(moving) if filter.sees_motion => {
                bounds = bounds.grown(moving.reach(bounds));
                motion = Some(self.add_motion(moving));
            }
            Some(moving) if filter.is_before_carry => pose = moving.rewound(0.0) * pose,
            _ => {}
        }
        let mut sink = self.sink(body, placed, motion, filter);
        let is_one = placed.forms.len() == 1;
        for form in &placed.forms {
            if is_one || form.bounds(&pose).is_none_or(|form| form.padded().intersects(bounds)) {
                form.emit(&pose, bounds, &mut sink);
            }
        }
    }

    #[inline]
    fn pose_of(&self, placed: &Placed) -> Affine3A {
        Affine3A { translation: placed.pose.translation - Vec3A::from(self.origin), ..placed.pose }
    }

    /// Takes in a body's primitives.
    #[inline]
    fn sink(
        &mut self,
        body: BodyId,
        placed: &Placed,
        motion: Option<u32>,
        filter: &Filter,
    ) -> Sink<'_, impl FnMut(Primitive) + use<'_>> {
        let source = match placed.body.kind {
            BodyKind::Trigger => Source::Trigger,
            BodyKind::Static if placed.motion.is_none() => Source::Still,
            _ => Source::Mover,
        };
        let (hollow_hulls, whole_hulls) =
            (filter.hollow_hulls && source != Source::Trigger, filter.whole_hulls);
        let (facets, candidates) = (&mut self.facets, &mut self.candidates);
        let push = move |primitive| candidates.push(Candidate { primitive, body, source, motion });
        Sink { facets, hollow_hulls, whole_hulls, push }
    }

    fn add_motion(&mut self, motion: Motion) -> u32 {
        self.motions.push(motion);
        self.motions.len() as u32 - 1
    }

    /// Two characters meet where their bases have carried them. The obstacle travels there with the moving character.
    fn add_character(&mut self, world: &World, member: &CrowdMember, filter: &Filter) {
        let is_excluded =
            world.bodies.get(member.body).is_none_or(|placed| filter.excludes(world, member.body, placed));
        if is_excluded || !if member.is_trigger { filter.triggers } else { filter.solids } {
            return;
        }
        let carry = world.carry_of(member.body);
        let is_soft = |own: CrowdMember| {
            world.has_soft_pushes()
                && carry.soft_push_speed.max(world.carry_of(own.body).soft_push_speed) > 0.0
        };
        let passes = member.is_trigger || filter.character.is_some_and(|own| own.is_trigger || is_soft(own));
        let is_carried = filter.crowd.is_none() && (filter.sees_motion || !filter.is_before_carry);
        let place = member.feet - self.origin + if is_carried { carry.stride } else { Vec3::ZERO };
        let primitive = match filter.character {
            Some(own) if !passes && member.mask & own.layer != 0 => {
                let aside = || aside(world, &own, member);
                let stacked = [world.carry_of(own.body).is_stacked, carry.is_stacked];
                let Some(obstacle) =
                    member.shared_obstacle(place, filter.carry, &own.capsule, stacked, aside)
                else {
                    return;
                };
                obstacle
            }
            _ => Primitive::Round(member.capsule.round(place)),
        };
        let source = if passes { Source::Trigger } else { Source::Character };
        let motion = (filter.carry != Vec3::ZERO)
            .then(|| self.add_motion(Motion { pivot: place, shift: filter.carry, turn: Vec3::ZERO }));
        self.candidates.push(Candidate { primitive, body: member.body, source, motion });
    }

    /// The candidates that are not triggers.
    pub fn solids(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.candidates).filter(|(_, one)| one.source != Source::Trigger).map(|(index, _)| index)
    }

    /// How a candidate moves in this tick, if it does.
    pub fn motion(&self, candidate: u32) -> Option<&Motion> {
        self.candidates[candidate as usize].motion.map(|index| &self.motions[index as usize])
    }

    /// The capsule's contact with one candidate at a share of the tick, if the gap is at most `range`.
    #[inline(never)]
    pub fn contact(
        &self,
        index: u32,
        capsule: &Capsule,
        feet: Vec3,
        time: f32,
        range: f32,
    ) -> Option<Contact> {
        let (candidate, mut axis) = (&self.candidates[index as usize], capsule.axis(feet));
        // A mover's primitives are where it ends the tick, so the capsule is taken there instead.
        let moving = self.motion(index).map(|motion| (motion, motion.rewound(time)));
        if let Some((_, rewound)) = &moving {
            axis = axis.transformed(&invert_rigid(rewound));
        }
        let found = candidate.primitive.proximity(&axis, capsule.radius + range, &self.facets)?;
        let Some((motion, rewound)) = &moving else { return Some(candidate.contact(index, capsule, found)) };
        let contact = candidate.contact(index, capsule, found.transformed(rewound));
        Some(Contact { stride: motion.velocity(contact.point, time), ..contact })
    }

    /// The gap to a one-sided triangle as if it had a back, if that is at most `range`.
    pub fn clearance(&self, index: u32, capsule: &Capsule, feet: Vec3, time: f32, range: f32) -> Option<f32> {
        let Primitive::Triangle(triangle @ Triangle { two_sided: false, .. }) =
            self.candidates[index as usize].primitive
        else {
            return None;
        };
        let axis = self.axis_for(index, capsule, feet, time);
        let found = Triangle { two_sided: true, ..triangle }.proximity(&axis, capsule.radius + range)?;
        Some(found.distance - capsule.radius)
    }

    /// The capsule's axis at a share of the tick, as it lies to a candidate where that ends the tick.
    #[inline]
    pub(super) fn axis_for(&self, index: u32, capsule: &Capsule, feet: Vec3, time: f32) -> Segment {
        let axis = capsule.axis(feet);
        self.motion(index).map_or(axis, |motion| axis.transformed(&invert_rigid(&motion.rewound(time))))
    }

    /// All contacts within `range`, nearest first.
    pub fn contacts(
        &self,
        capsule: &Capsule,
        feet: Vec3,
        time: f32,
        range: f32,
        contacts: &mut Vec<Contact>,
    ) {
        self.find_contacts(Place { capsule, feet, time }, range, contacts);
        contacts.sort_unstable_by(Contact::order);
    }

    /// The same in the order of the candidates.
    pub(super) fn find_contacts(&self, place: Place, range: f32, contacts: &mut Vec<Contact>) {
        let Place { capsule, feet, time } = place;
        let (axis, reach) = (capsule.axis(feet), capsule.radius + range);
        contacts.clear();
        for (index, candidate) in (0..).zip(&self.candidates) {
            let mut add = |found: Option<Proximity>| {
                if let Some(found) = found.filter(|found| found.distance <= reach) {
                    contacts.push(candidate.contact(index, capsule, found));
                }
            };
            // Nearly all are still triangles and boxes, for which the loop has the axis ready.
            match (&candidate.primitive, candidate.motion) {
                (Primitive::Triangle(triangle), None) => add(triangle.proximity(&axis, reach)),
                (Primitive::Cuboid(cuboid), None) => add(cuboid.proximity(&axis, reach)),
                _ => contacts.extend(self.contact(index, capsule, feet, time, range)),
            }
        }
    }
}
