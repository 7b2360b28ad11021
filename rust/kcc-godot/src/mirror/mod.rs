//! A copy of one physics space's colliders in the core's world, which follows the running game by itself.
//!
//! The engine announces nodes that come and go, and edits to shape resources. It says nothing of moves, layers or
//! disabled shapes, and cannot list the bodies that have no node. Those are [polled](poll) and [probed](probe) for,
//! within a fixed budget a tick, so that the cost does not grow with the level.

mod exceptions;
mod grid_map;
mod inbox;
mod poll;
mod probe;
mod rids;
mod seats;
mod shapes;
mod source;
mod space;
mod spatial_index;
mod tracked;

use glam::Vec3;
use godot::prelude::*;
pub use inbox::Inbox;
use indexmap::{IndexMap, IndexSet};
use kcc_core::{BodyId, World};
use poll::PollSchedule;
use probe::{Found, PROBE_RADIUS, Probe};
use rids::Rids;
pub use seats::seat_name;
use source::Source;
pub use space::Space;
use spatial_index::SpatialIndex;
use tracked::{Common, Tracked};

/// The name of a character's own area under `is_trigger`. Characters reach the world as the crowd instead.
pub const TRIGGER_NAME: &str = "_KCCTrigger";

/// Tells the mirror whether a node is a character.
pub type IsCharacter = fn(&Gd<Node>) -> bool;

/// A character, as a place round which the mirror has to be up to date.
#[derive(Clone, Copy)]
struct Focus {
    pub node: InstanceId,
    pub body: BodyId,
    /// The middle of its capsule, where it is about to move from.
    pub center: Vec3,
    pub mask: u32,
    /// Whether it has just spawned or teleported.
    pub has_jumped: bool,
    /// Whether a peer's input drives it.
    pub is_player: bool,
}

/// A node, or a body that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Node(InstanceId),
    Server(Rid),
}

struct Mirror {
    bodies: IndexMap<Key, Box<Tracked>>,
    rids: Rids,
    index: SpatialIndex,
    common: Common,
    schedule: PollSchedule,
    probe: Probe,
}

impl Mirror {
    /// An empty mirror. Names are paths from `root`.
    pub fn new(space: Rid, root: InstanceId, is_character: IsCharacter) -> Self {
        Self {
            bodies: IndexMap::new(),
            rids: Rids::default(),
            index: SpatialIndex::default(),
            common: Common::new(space, root, is_character),
            schedule: PollSchedule::default(),
            probe: Probe::new(space),
        }
    }

    /// The body that stands for a node.
    pub fn body_of(&self, node: InstanceId) -> Option<BodyId> {
        self.common.ids.get(&node).copied()
    }

    /// Takes in what the engine has announced. Unlike [`Self::update`], it may be called at any time.
    pub fn read_nodes(&mut self, inbox: &Inbox, world: &mut World) {
        let mut with_exceptions = Vec::new();
        for id in inbox.take_nodes() {
            let (key, node) = (Key::Node(id), Gd::try_from_instance_id(id).ok());
            match node.and_then(|node| Source::of(node, &self.common)) {
                Some(source) => {
                    self.track(key, source, world);
                    with_exceptions
                        .extend(self.bodies.get(&key).filter(|one| one.has_exceptions()).map(|_| key));
                }
                None => self.forget(key, world),
            }
        }
        // A body's exceptions may be among the nodes that came after it.
        with_exceptions.into_iter().for_each(|key| self.check(key, world));
    }

    /// Looks for changes that the engine does not announce. Call it once a tick, inside the physics frame.
    pub fn update(&mut self, inbox: &Inbox, foci: &[Focus], world: &mut World) {
        self.probe.catch_up();
        self.common.clock += 1;
        let is_refresh = inbox.take_refresh();
        if is_refresh {
            self.common.shapes.invalidate_all();
            self.probe.restart();
        }
        if self.common.shapes.take_changed() {
            let stale = self.bodies.iter().filter(|(_, tracked)| is_refresh || tracked.has_stale_shape());
            for key in stale.map(|(key, _)| *key).collect::<Vec<_>>() {
                self.bodies[&key].invalidate();
                self.check(key, world);
            }
        }
        self.discover(foci, world);
        for node in inbox.take_asked() {
            self.check_once(Key::Node(node), world);
        }
        self.poll(foci, world);
    }

    /// Takes in the bodies that the engine finds round the characters, which are new or have been moved there.
    fn discover(&mut self, foci: &[Focus], world: &mut World) {
        let known =
            |center| self.index.near(center, PROBE_RADIUS).filter_map(|key| self.bodies[&key].rid).collect();
        let found: IndexSet<_> = self.probe.run(foci, &known).into_iter().collect();
        found.into_iter().for_each(|find| self.admit(find, world));
    }

    /// Reads the body that the engine finds first along a ray, which no character may have been near lately.
    pub fn discover_along(&mut self, ray: [Vec3; 2], mask: u32, asker: Rid, world: &mut World) {
        if let Some(find) = self.probe.cast(ray, mask, asker) {
            self.admit(find, world);
        }
    }

    fn admit(&mut self, find: Found, world: &mut World) {
        match Source::of_hit(find, &self.common) {
            Some((key, _)) if self.bodies.contains_key(&key) => {
                self.check_once(key, world);
            }
            Some((key, source)) => self.track(key, source, world),
            None => {}
        }
    }

    fn track(&mut self, key: Key, source: Source, world: &mut World) {
        if let Some(tracked) = self.bodies.get_mut(&key) {
            tracked.invalidate();
        } else {
            let tracked = Box::new(Tracked::new(source, world));
            if let Key::Node(node) = key {
                self.common.ids.insert(node, tracked.id);
            }
            self.rids.insert(tracked.rid, tracked.id);
            self.bodies.insert(key, tracked);
        }
        self.bodies[&key].read_tree(&self.common, world);
        self.check(key, world);
    }

    fn check(&mut self, key: Key, world: &mut World) {
        if let Some(index) = self.bodies.get_index_of(&key) {
            self.check_at(index, world);
        }
    }

    fn check_at(&mut self, index: usize, world: &mut World) {
        let Some((&key, tracked)) = self.bodies.get_index_mut(index) else { return };
        if !tracked.check(&mut self.common, world) {
            return self.forget(key, world);
        }
        self.list(index);
    }

    /// Brings a body's sphere up to date, and puts it on the schedule's lists if it belongs there.
    fn list(&mut self, index: usize) {
        let Some((&key, tracked)) = self.bodies.get_index_mut(index) else { return };
        let sphere = tracked.sphere();
        self.index.update(key, &mut tracked.indexed, sphere);
        if !tracked.is_listed && tracked.is_moving(self.common.clock) {
            tracked.is_listed = true;
            self.schedule.moving.push(key);
        }
        if tracked.is_volatile {
            self.schedule.volatile.insert(key);
        }
    }

    fn forget(&mut self, key: Key, world: &mut World) {
        let Some(tracked) = self.bodies.swap_remove(&key) else { return };
        self.index.remove(key, tracked.indexed);
        self.rids.remove(tracked.id);
        world.remove(tracked.id);
        self.schedule.volatile.swap_remove(&key);
        match key {
            Key::Node(node) => drop(self.common.ids.remove(&node)),
            // It may only be out of its space for a while, which looks the same as being freed.
            Key::Server(_) => self.probe.reset_exclusions(),
        }
    }
}
