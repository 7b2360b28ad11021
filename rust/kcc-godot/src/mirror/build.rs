//! Reading a level a little in each frame.
//!
//! A space is read as soon as it has colliders, so it is usually complete before its first character comes. Until it is,
//! whatever a move or a query could meet is looked up in the engine and read first, so that no result depends on how far
//! the reading has got.

use std::time::{Duration, Instant};

use glam::Vec3;
use godot::prelude::*;
use kcc_core::World;
use kcc_core::collision::Bounds;

use super::lookup::Found;
use super::parts::Due;
use super::source::Source;
use super::spatial_index::rids_of;
use super::{Focus, Key, Mirror};

/// For how long a drawn frame reads.
const FRAME_BUDGET: Duration = Duration::from_millis(2);
/// In a space with characters, up to this many waiting bodies are read at once.
const SMALL_BATCH: usize = 128;
/// Each character has the engine asked in every tick until all is read, so a frame reads at least this many for each.
const BODIES_PER_CHARACTER: usize = 4;
/// How far beyond a character's reach bodies are read first, in metres. It is for a push that the tick itself gives.
const LOOK_AHEAD: f32 = 4.0;
/// A sweep is looked up in boxes, one for each stretch of this many metres.
const STRETCH: f32 = 2.0;
/// A query that would take more boxes or rays than this, or a box wider than this many metres, has all the rest read.
const MAX_LOOKUPS: usize = 256;
const MAX_WIDTH: f32 = 64.0;
/// Godot Physics leaves out what is beyond 2,048 shapes in a box, so an answer near that size is not trusted.
const MAX_FOUND: usize = 2000;

/// Where a query looks: a ball of some radius, which is zero for a ray, on its way between two points.
#[derive(Clone, Copy)]
pub struct Region {
    pub path: [Vec3; 2],
    pub radius: f32,
}

impl Mirror {
    /// Gets ready for the first character after a time with none, in which nothing was polled.
    pub(super) fn wake(&mut self, world: &mut World) {
        self.make_room(world);
        self.common.clock += 1;
        (self.common.woke_at, self.unchecked) = (self.common.clock, self.bodies.len());
        self.follow_moving(world);
        self.read_stale(world);
    }

    /// Whether [`Self::read_urgent`] has anything to do.
    pub(super) fn has_urgent(&self) -> bool {
        let is_small = |count| (1..=SMALL_BATCH).contains(&count);
        !self.inbox.urgent.borrow().is_empty()
            || is_small(self.inbox.backlog.borrow().len())
            || is_small(self.unchecked)
    }

    /// Reads what a tick or a query cannot do without.
    pub(super) fn read_urgent(&mut self, world: &mut World) {
        self.inbox.urgent.take().into_iter().for_each(|node| self.read_node(node, world));
        if self.inbox.backlog.borrow().len() <= SMALL_BATCH {
            self.read_backlog(world);
        }
        while (1..=SMALL_BATCH).contains(&self.unchecked) {
            self.check_unchecked(world);
        }
        self.link_exceptions(world);
    }

    /// Does one frame's share of the reading, in a space with so many characters.
    pub(super) fn read_share(&mut self, characters: usize, world: &mut World) {
        let (began, mut count) = (Instant::now(), 0);
        self.make_room(world);
        while count < characters * BODIES_PER_CHARACTER || began.elapsed() < FRAME_BUDGET {
            let next = self.inbox.urgent.borrow_mut().pop().or_else(|| self.inbox.backlog.borrow_mut().pop());
            match next {
                Some(node) => self.read_node(node, world),
                None if self.unchecked > 0 => self.check_unchecked(world),
                None => break,
            }
            count += 1;
        }
        self.link_exceptions(world);
        self.index.settle();
    }

    /// Grows the tables for all that is waiting, while they are small. Growing a full one takes as long as a frame.
    fn make_room(&mut self, world: &mut World) {
        let waiting = self.inbox.backlog.borrow().len();
        // Some to spare, for what comes while the level is read.
        let count = waiting + waiting / 8;
        self.bodies.reserve(count);
        self.rids.reserve(count);
        self.common.ids.reserve(count);
        self.level.fixtures.reserve(count);
        world.reserve_names(count);
    }

    pub(super) fn read_backlog(&mut self, world: &mut World) {
        self.inbox.backlog.take().into_iter().for_each(|node| self.read_node(node, world));
        self.link_exceptions(world);
    }

    /// Reads the bodies that a character could reach in its next tick.
    pub(super) fn read_around(&mut self, focus: &Focus, world: &mut World) {
        let found = self.unknown_in(focus.reach.grown(LOOK_AHEAD));
        self.read_found(found, world);
    }

    /// The bodies that the mirror does not have in a region, or `None` if the engine cannot say.
    pub(super) fn unknown_along(
        &mut self,
        Region { path: [from, to], radius }: Region,
    ) -> Option<Vec<Found>> {
        let mut found = Vec::new();
        if radius > 0.0 {
            let count = (from.distance(to) / STRETCH).ceil().max(1.0);
            let step = (to - from) / count;
            for index in 0..Some(count as usize).filter(|&count| count <= MAX_LOOKUPS)? {
                // The box is centred where the stretch begins, which is in front of any triangle that can be hit.
                found.extend(
                    self.unknown_in(Bounds::around(from + step * index as f32, step.abs() + radius))?,
                );
            }
            return Some(found);
        }
        // The mirror's ray may begin inside a body, pass through some that it ignores, and end on a surface.
        found.extend(self.unknown_in(Bounds::around(from, Vec3::splat(0.1)))?);
        let (path, mut seen) = ([from, to + (to - from).normalize_or_zero() * 0.1], Array::new());
        while let Some(hit) = self.common.lookup.along(path, u32::MAX, &seen) {
            seen.push(hit.body);
            found.extend(self.is_waiting(hit).then_some(hit));
            if seen.len() > MAX_LOOKUPS {
                return None;
            }
        }
        Some(found)
    }

    /// Whether a body that a query has found is in the backlog.
    pub(super) fn is_waiting(&self, hit: Found) -> bool {
        InstanceId::try_from_i64(hit.tag as i64)
            .is_some_and(|node| self.inbox.backlog.borrow().contains(&node))
    }

    /// Reads what a lookup has found or, if it has failed, everything.
    pub(super) fn read_found(&mut self, found: Option<Vec<Found>>, world: &mut World) {
        match found {
            Some(found) => found.into_iter().for_each(|hit| self.admit(hit, world)),
            None => self.read_backlog(world),
        }
        self.link_exceptions(world);
    }

    /// Gives bodies the exceptions that were not mirrored when they were read.
    pub(super) fn link_exceptions(&mut self, world: &mut World) {
        while let Some(key) = self.unlinked.pop() {
            let others: Vec<_> =
                self.bodies.get(&key).into_iter().flat_map(|one| one.exceptions.nodes()).collect();
            for other in others {
                let is_waiting =
                    |list: &std::cell::RefCell<indexmap::IndexSet<_>>| list.borrow_mut().swap_remove(&other);
                if is_waiting(&self.inbox.urgent) | is_waiting(&self.inbox.backlog) {
                    self.read_node(other, world);
                }
            }
            self.check(key, world);
            // An exception in another space stays unknown.
            self.unlinked.swap_remove(&key);
        }
    }

    fn unknown_in(&mut self, bounds: Bounds) -> Option<Vec<Found>> {
        if !(self.common.lookup.is_open() && bounds.half().cmple(Vec3::splat(MAX_WIDTH * 0.5)).all()) {
            return None;
        }
        let mut known = rids_of(self.index.within(bounds));
        let found = self.common.lookup.in_box(bounds, u32::MAX, &mut known);
        (known.len() + found.len() < MAX_FOUND).then(|| found.into_iter().collect())
    }

    fn read_node(&mut self, id: InstanceId, world: &mut World) {
        match Gd::try_from_instance_id(id).ok().and_then(|node| Source::of(node, &self.common)) {
            Some(source) => self.track(Key::Node(id), source, world),
            None => self.forget(Key::Node(id), world),
        }
    }

    fn check_unchecked(&mut self, world: &mut World) {
        self.unchecked = self.unchecked.min(self.bodies.len()).saturating_sub(1);
        if let Some((_, tracked)) = self.bodies.get_index_mut(self.unchecked) {
            if tracked.parts.is_intricate() {
                tracked.invalidate(Due::All);
            }
            self.check_at(self.unchecked, world);
        }
    }
}
