//! A copy of one physics space's colliders in the core's world, which follows the running game by itself.
//!
//! The engine announces nodes that come and go, and edits to shape resources. It says nothing of moves, layers or
//! disabled shapes, and cannot list the bodies that have no node. Those are polled and [probed](probe) for, within a
//! fixed budget a tick, so that the cost does not grow with the level.

mod grid_map;
mod inbox;
mod probe;
mod shapes;
mod source;
mod tracked;

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use godot::prelude::*;
pub use inbox::Inbox;
use indexmap::IndexMap;
use kcc_core::collision::CrowdMember;
use kcc_core::{BodyId, World};
use probe::Probe;
use shapes::ShapeCache;
use source::Source;
use tracked::{Surroundings, Tracked};

/// The name of a character's own area under `is_trigger`. Characters reach the world as the crowd instead.
pub const TRIGGER_NAME: &str = "_KCCTrigger";

/// Bodies whose transform is compared in each tick, in rotation. Each takes some 50 ns.
const GLANCES: usize = 256;
/// Bodies that are read whole in each tick: once in rotation, and once among those near a character. Each takes
/// some 500 ns.
const CHECKS: usize = 24;
/// A body within this many metres of a character is near it.
const NEAR: f32 = 5.0;
/// Bodies that are measured against a character in each tick, to find the near ones. One search is always made.
const DISTANCES: usize = 8192;

/// A node, or a body that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Node(InstanceId),
    Server(Rid),
}

struct Slot {
    /// The centre and radius of a sphere round the body, kept apart so that searching them is quick.
    sphere: Vec4,
    tracked: Box<Tracked>,
}

pub struct Mirror {
    slots: IndexMap<Key, Slot>,
    surroundings: Surroundings,
    /// The bodies whose transform is read in every tick: those that can move, or have lately.
    restless: Vec<Key>,
    /// The bodies that carry a processor.
    carriers: Vec<Key>,
    near: Vec<Key>,
    probe: Probe,
    next_glance: usize,
    next_check: usize,
    next_focus: usize,
}

impl Mirror {
    /// An empty mirror. Names are paths from `root`.
    pub fn new(space: Rid, root: InstanceId) -> Self {
        Self {
            slots: IndexMap::new(),
            surroundings: Surroundings {
                space,
                root,
                shapes: ShapeCache::default(),
                ids: HashMap::new(),
                clock: 0,
            },
            restless: Vec::new(),
            carriers: Vec::new(),
            near: Vec::new(),
            probe: Probe::new(space),
            next_glance: 0,
            next_check: 0,
            next_focus: 0,
        }
    }

    /// The body that stands for a node.
    pub fn body_of(&self, node: InstanceId) -> Option<BodyId> {
        self.surroundings.ids.get(&node).copied()
    }

    /// Spheres round the bodies that carry a processor.
    pub fn carriers(&self) -> impl Iterator<Item = Vec4> {
        self.carriers.iter().filter_map(|key| Some(self.slots.get(key)?.sphere))
    }

    /// Takes in the nodes that have come or gone. Unlike [`Self::update`], it may be called at any time.
    pub fn read_nodes(&mut self, inbox: &Inbox, world: &mut World) {
        let nodes = inbox.take_nodes();
        let mut characters = Vec::new();
        for &id in &nodes {
            match Gd::try_from_instance_id(id).ok().and_then(|node| Source::of(node, self.surroundings.space))
            {
                Some(source) => {
                    characters.extend(source.is_character().then_some(id));
                    self.track(Key::Node(id), source, world);
                }
                None => self.forget(Key::Node(id), world),
            }
        }
        // A character's exceptions may be among the nodes that came after it.
        characters.into_iter().for_each(|id| self.check(Key::Node(id), world));
        if inbox.take_renamed() {
            self.slots.values_mut().for_each(|slot| slot.tracked.introduce(&self.surroundings, world));
        }
    }

    /// Looks for changes that the engine does not announce. Call it once a tick, inside the physics frame.
    pub fn update(&mut self, inbox: &Inbox, crowd: &[CrowdMember], world: &mut World) {
        self.surroundings.clock += 1;
        let is_refresh = inbox.take_refresh();
        if is_refresh {
            self.surroundings.shapes.distrust_all();
            self.probe.restart();
        }
        if self.surroundings.shapes.take_changed() {
            let stale: Vec<_> = self
                .slots
                .iter()
                .filter(|(_, slot)| is_refresh || slot.tracked.has_stale_shape())
                .map(|(key, _)| *key)
                .collect();
            for key in stale {
                self.slots[&key].tracked.distrust();
                self.check(key, world);
            }
        }
        for (rid, collider) in self.probe.run(crowd) {
            if let Some((key, source)) = Source::of_hit(rid, collider, self.surroundings.space)
                .filter(|found| !self.slots.contains_key(&found.0))
            {
                self.track(key, source, world);
            }
        }
        self.follow_restless(world);
        self.check_near(crowd, world);
        self.rotate(world);
    }

    fn follow_restless(&mut self, world: &mut World) {
        let mut restless = std::mem::take(&mut self.restless);
        restless.retain(|key| {
            let Some(Slot { sphere, tracked }) = self.slots.get_mut(key) else { return false };
            tracked.glance(&self.surroundings, world);
            *sphere = tracked.sphere();
            tracked.is_listed = tracked.is_restless(self.surroundings.clock);
            tracked.is_listed
        });
        self.restless = restless;
    }

    /// Checks the bodies round one character after another.
    fn check_near(&mut self, crowd: &[CrowdMember], world: &mut World) {
        if self.slots.len() <= CHECKS {
            return;
        }
        let mut searches = (DISTANCES / self.slots.len()).max(1).min(crowd.len());
        for _ in 0..CHECKS {
            while self.near.is_empty() && searches > 0 {
                searches -= 1;
                self.next_focus = (self.next_focus + 1) % crowd.len();
                let feet = crowd[self.next_focus].feet;
                self.near.extend(
                    self.slots
                        .iter()
                        .filter(|(_, slot)| is_within(slot.sphere, feet, NEAR))
                        .map(|(key, _)| *key),
                );
            }
            let Some(key) = self.near.pop() else { return };
            self.check(key, world);
        }
    }

    fn rotate(&mut self, world: &mut World) {
        for _ in 0..CHECKS.min(self.slots.len()) {
            self.next_check = (self.next_check + 1) % self.slots.len().max(1);
            if let Some((&key, _)) = self.slots.get_index(self.next_check) {
                self.check(key, world);
            }
        }
        for _ in 0..GLANCES.min(self.slots.len()) {
            self.next_glance = (self.next_glance + 1) % self.slots.len();
            if self.slots[self.next_glance].tracked.glance(&self.surroundings, world) {
                self.list(self.next_glance);
            }
        }
    }

    fn track(&mut self, key: Key, source: Source, world: &mut World) {
        if let Some(slot) = self.slots.get_mut(&key) {
            slot.tracked.distrust();
        } else {
            let tracked = Box::new(Tracked::new(source, world));
            if let Key::Node(node) = key {
                self.surroundings.ids.insert(node, tracked.id);
            }
            self.slots.insert(key, Slot { sphere: Vec4::ZERO, tracked });
        }
        self.slots[&key].tracked.introduce(&self.surroundings, world);
        self.check(key, world);
    }

    fn check(&mut self, key: Key, world: &mut World) {
        let Some((index, _, slot)) = self.slots.get_full_mut(&key) else { return };
        if !slot.tracked.check(&mut self.surroundings, world) {
            return self.forget(key, world);
        }
        if slot.tracked.is_carrier != world.body(slot.tracked.id).is_some_and(|body| body.has_processor) {
            slot.tracked.is_carrier ^= true;
            self.carriers.retain(|carrier| *carrier != key);
            self.carriers.extend(slot.tracked.is_carrier.then_some(key));
        }
        self.list(index);
    }

    /// Brings a slot's sphere up to date, and lists it among the restless if it belongs there.
    fn list(&mut self, index: usize) {
        let Some((&key, Slot { sphere, tracked })) = self.slots.get_index_mut(index) else { return };
        *sphere = tracked.sphere();
        if !tracked.is_listed && tracked.is_restless(self.surroundings.clock) {
            tracked.is_listed = true;
            self.restless.push(key);
        }
    }

    fn forget(&mut self, key: Key, world: &mut World) {
        if let Some(slot) = self.slots.swap_remove(&key) {
            world.remove(slot.tracked.id);
            if slot.tracked.is_carrier {
                self.carriers.retain(|carrier| *carrier != key);
            }
            if let Key::Node(node) = key {
                self.surroundings.ids.remove(&node);
            }
        }
    }
}

/// Whether a point is within a distance of a sphere.
pub fn is_within(sphere: Vec4, point: Vec3, distance: f32) -> bool {
    sphere.truncate().distance_squared(point) <= (sphere.w + distance) * (sphere.w + distance)
}
