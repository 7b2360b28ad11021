//! The parts of a body or an area, which are followed one by one, as the physics server lists them.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use kcc_core::collision::{Bounds, Index, Part};

use super::server_shapes::{Owner, Stamp};
use super::{Due, Subject};
use crate::engine::convert::Bridged;
use crate::mirror::geometry::is_in_range;
use crate::mirror::shapes::Held;

/// How many of a body's shapes one check looks at, in rotation.
const SHAPES_PER_CHECK: usize = 128;
/// How many of those with no owner it also compares with their data and asks the engine's queries about.
const PROOFS_PER_CHECK: usize = 2;

/// How closely a shape with no owner is looked at.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// For whether it has been moved or swapped.
    Glance,
    /// Also for whether it has been refilled, disabled or enabled.
    Proof,
    /// The same, when a query has just found it.
    Found,
}

struct Slot {
    stamp: Stamp,
    owner: Option<Owner>,
    /// `None` while it is parked out of all range.
    shape: Option<Held>,
    /// In the body's frame.
    bounds: Bounds,
    is_enabled: bool,
    /// Its number among the body's parts in the world, and its slot in the index.
    part: Option<u32>,
    filed: Option<u32>,
    proved_at: u64,
}

#[derive(Default)]
pub struct Listed {
    pub bounds: Bounds,
    slots: Vec<Slot>,
    owners: PackedInt32Array,
    /// The slot of each of the body's parts in the world.
    parts: Vec<u32>,
    /// The slots by place, in a body that has too many for one check.
    index: Option<Box<Index<u32>>>,
    /// The slots with no owner, and how many of them wait for their data.
    unowned: Vec<u32>,
    blanks: usize,
    next_glance: usize,
    next_proof: usize,
}

impl Listed {
    pub(super) fn is_intricate(&self) -> bool {
        self.index.is_some() || !self.unowned.is_empty()
    }

    pub(super) fn may_surprise(&self) -> bool {
        self.slots.len() > SHAPES_PER_CHECK || self.blanks > 0
    }

    pub(super) fn check(&mut self, subject: &mut Subject, due: Due) {
        let is_few = self.slots.len() <= SHAPES_PER_CHECK;
        if due == Due::All
            || subject.shape_count() != self.slots.len()
            || is_few && subject.owners() != self.owners
        {
            self.relist(subject);
        }
        if due != Due::Poll {
            for number in 0..self.slots.len() {
                if due == Due::All || self.slots[number].shape.as_ref().is_some_and(|shape| shape.is_stale())
                {
                    self.look_at(subject, number, Look::Proof);
                }
            }
            return;
        }
        for _ in 0..SHAPES_PER_CHECK.min(self.slots.len()) {
            self.next_glance = (self.next_glance + 1) % self.slots.len();
            self.look_at(subject, self.next_glance, Look::Glance);
        }
        for _ in 0..PROOFS_PER_CHECK {
            self.next_proof = (self.next_proof + 1) % self.unowned.len().max(1);
            if let Some(&number) = self.unowned.get(self.next_proof) {
                self.look_at(subject, number as usize, Look::Proof);
            }
        }
    }

    pub(super) fn check_within(&mut self, subject: &mut Subject, bounds: Bounds) {
        self.check_count(subject);
        let Some(index) = &mut self.index else { return };
        let mut near = Vec::new();
        index.settle();
        index.visit(bounds, |&number| near.push(number as usize));
        for number in near {
            if !self.look_at(subject, number, Look::Proof) {
                return self.check_within(subject, bounds);
            }
        }
    }

    pub(super) fn check_found(&mut self, subject: &mut Subject, number: usize) {
        self.check_count(subject);
        if number < self.slots.len() {
            self.look_at(subject, number, Look::Found);
        }
    }

    fn check_count(&mut self, subject: &mut Subject) {
        if subject.shape_count() != self.slots.len() {
            self.relist(subject);
        }
    }

    /// Brings one slot up to date. Returns false if that took listing them all again, which may renumber them.
    fn look_at(&mut self, subject: &mut Subject, number: usize, look: Look) -> bool {
        let (slot, stamp, clock) = (&mut self.slots[number], subject.stamp(number), subject.common.clock);
        let is_stale = |slot: &Slot| slot.shape.as_ref().is_some_and(|shape| shape.is_stale());
        let node = slot.owner.zip(subject.node());
        if stamp != slot.stamp || node.is_some() && is_stale(slot) {
            // A pool of a server's shapes is moved many at a time, and a node's shape by itself.
            let is_in_place = node.is_some_and(|((owner, inner), node)| {
                stamp.shape == slot.stamp.shape
                    && subject.owners() == self.owners
                    && inner < node.shape_owner_get_shape_count(owner)
                    && node.shape_owner_get_shape_index(owner, inner) as usize == number
            });
            if !is_in_place {
                self.relist(subject);
                return false;
            }
            slot.stamp = stamp;
        } else if let Some(((owner, _), node)) = node {
            if slot.is_enabled != node.is_shape_owner_disabled(owner) {
                return true;
            }
        } else {
            let is_due = look == Look::Found || look == Look::Proof && slot.proved_at != clock;
            if let Some(shape) = slot.shape.as_ref().filter(|_| is_due) {
                slot.proved_at = clock;
                shape.compare(clock, look == Look::Found && shape.is_blank());
                let is_enabled = (look == Look::Found || shape.is_stale())
                    .then_some(true)
                    .or_else(|| subject.is_enabled(number, &shape.reading, stamp.transform()));
                if is_enabled.is_none_or(|is_enabled| is_enabled == slot.is_enabled) && !shape.is_stale() {
                    return true;
                }
            } else if !is_stale(slot) {
                return true;
            }
        }
        subject.outcome.is_volatile = true;
        self.read(subject, number, look == Look::Found);
        if self.index.is_none() {
            self.measure();
        }
        true
    }

    /// Lists the shapes again, and reads those that are new or have been moved.
    fn relist(&mut self, subject: &mut Subject) {
        self.owners = subject.owners();
        let owners = subject.owner_of_each(self.owners.as_slice());
        let (count, mut fresh) = (owners.len(), Vec::new());
        let keys: Vec<_> = (0..count).map(|number| subject.stamp(number)).zip(owners).collect();
        let mut old: Vec<_> = std::mem::take(&mut self.slots).into_iter().map(Some).collect();
        let is_first = old.is_empty();
        let kept: Vec<_> = (keys.iter().enumerate())
            .map(|(number, key)| old.get_mut(number)?.take_if(|slot| (slot.stamp, slot.owner) == *key))
            .collect();
        let key_of = |(number, slot): (usize, &Option<Slot>)| {
            slot.as_ref().map(|slot| ((slot.stamp, slot.owner), number))
        };
        let mut displaced: HashMap<_, _> = old.iter().enumerate().filter_map(key_of).collect();
        self.slots.reserve_exact(count);
        for (key @ (stamp, owner), kept) in keys.into_iter().zip(kept) {
            let slot = kept.or_else(|| old[displaced.remove(&key)?].take()).unwrap_or_else(|| {
                let (shape, bounds, is_enabled, part, filed, proved_at) = Default::default();
                Slot { stamp, owner, shape, bounds, is_enabled, part, filed, proved_at }
            });
            if slot.shape.as_ref().is_none_or(|shape| shape.is_stale()) {
                fresh.push(self.slots.len());
            }
            self.slots.push(slot);
        }

        // Those that are gone stay until the new ones are read, which may share their readings.
        self.slots.extend(old.into_iter().flatten());
        subject.outcome.is_volatile |= !is_first && self.slots.len() > count;
        self.renumber(count);
        fresh.into_iter().for_each(|number| self.read(subject, number, false));
        (count..self.slots.len()).for_each(|number| self.publish(subject, number, None, None));
        self.slots.truncate(count);
        self.measure();
    }

    /// Makes all that refers to the slots follow their new order. The first `count` are to stay.
    fn renumber(&mut self, count: usize) {
        self.unowned =
            (0..count as u32).filter(|&number| self.slots[number as usize].owner.is_none()).collect();
        if count > SHAPES_PER_CHECK || self.unowned.len() > PROOFS_PER_CHECK {
            self.index.get_or_insert_default();
        }
        for (number, slot) in (0..).zip(&mut self.slots) {
            if let Some(part) = slot.part {
                self.parts[part as usize] = number;
            }
            let Some(index) = self.index.as_mut().filter(|_| slot.shape.is_some()) else { continue };
            match slot.filed.and_then(|filed| index.get_mut(filed)) {
                Some(filed) => *filed = number,
                None => slot.filed = file(index, number, slot.bounds),
            }
        }
    }

    fn measure(&mut self) {
        self.bounds = self.slots.iter().fold(Bounds::EMPTY, |all, slot| all.union(slot.bounds));
    }

    /// Reads a slot's shape, its transform and whether it is enabled. `is_found` says that it must be.
    fn read(&mut self, subject: &mut Subject, number: usize, is_found: bool) {
        let Slot { stamp, owner, .. } = self.slots[number];
        let (key, clock, node) = (subject.key, subject.common.clock, owner.zip(subject.node()));
        // A node's own transform is used, as the server's is not exact.
        let transform =
            node.map_or(stamp.transform(), |((owner, _), node)| node.shape_owner_get_transform(owner));
        let shapes = &mut subject.common.shapes;
        let shape = match node {
            _ if !is_in_range(Vec3::core(transform.origin)) => None,
            Some(((owner, inner), node)) => {
                node.shape_owner_get_shape(owner, inner).map(|shape| shapes.of_resource(&shape, key))
            }
            None => Some(shapes.of_server(stamp.shape, key, clock)),
        };
        let is_enabled = match (node, &shape) {
            (Some(((owner, _), node)), _) => !node.is_shape_owner_disabled(owner),
            (None, Some(shape)) if !is_found => {
                subject.is_enabled(number, &shape.reading, transform) != Some(false)
            }
            _ => true,
        };
        subject.outcome.is_volatile |= !is_enabled;
        (self.slots[number].is_enabled, self.slots[number].proved_at) = (is_enabled, clock);
        let solid = shape.as_ref().and_then(|shape| shape.reading.shape.clone()).filter(|_| is_enabled);
        let part = solid.map(|shape| Part { shape, transform: Affine3A::core(transform) });
        let shape = shape.map(|shape| (subject.place(&shape.reading, transform), shape));
        self.publish(subject, number, shape, part);
    }

    /// Gives a slot a shape with its bounds, and tells the index and the world.
    fn publish(
        &mut self,
        subject: &mut Subject,
        number: usize,
        shape: Option<(Bounds, Held)>,
        part: Option<Part>,
    ) {
        let (is_intricate, slot, (bounds, shape)) =
            (self.is_intricate(), &mut self.slots[number], shape.unzip());
        if slot.part.is_some() && (is_intricate || slot.owner.is_none()) {
            subject.common.note_loss(slot.bounds.transformed(&subject.transform));
        }
        let is_blank =
            |shape: &Option<Held>| usize::from(shape.as_ref().is_some_and(|shape| shape.is_blank()));
        self.blanks = self.blanks + is_blank(&shape) - is_blank(&slot.shape);
        (slot.shape, slot.bounds) = (shape, bounds.unwrap_or_default());
        self.bounds = self.bounds.union(slot.bounds);
        if let Some(index) = &mut self.index {
            slot.filed.take().into_iter().for_each(|filed| index.remove(filed));
            slot.filed = file(index, number as u32, slot.bounds);
        }

        let place = slot.part.unwrap_or(self.parts.len() as u32);
        match (std::mem::replace(&mut slot.part, part.as_ref().map(|_| place)), &part) {
            (None, None) => return,
            (None, Some(_)) => self.parts.push(number as u32),
            (Some(_), Some(_)) => {}
            (Some(_), None) => {
                self.parts.swap_remove(place as usize);
                if let Some(&last) = self.parts.get(place as usize) {
                    self.slots[last as usize].part = Some(place);
                }
            }
        }
        subject.world.set_part(subject.id, place as usize, part);
    }
}

fn file(index: &mut Index<u32>, number: u32, bounds: Bounds) -> Option<u32> {
    (bounds.min.is_finite() && bounds.max.is_finite()).then(|| index.insert(number, Some(bounds)))
}
