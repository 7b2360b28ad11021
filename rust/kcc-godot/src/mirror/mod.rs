//! A copy of one physics space's colliders in the core's world, which follows the running game by itself.
//!
//! The engine announces nodes that come and go, and edits to shape resources. It says nothing of moves, layers or
//! disabled shapes, and cannot list the bodies that have no node. Those are [polled](patrol) and [probed](probe) for,
//! within a fixed budget a tick, so that the cost does not grow with the level.

mod exceptions;
mod grid_map;
mod inbox;
mod patrol;
mod probe;
mod shapes;
mod source;
mod tracked;
mod whereabouts;

use glam::{Vec3, Vec4};

use godot::prelude::*;
pub use inbox::Inbox;
use indexmap::{IndexMap, IndexSet};
use kcc_core::{BodyId, World};
use patrol::Patrol;
use probe::{Find, PROBE_RADIUS, Probe};
use source::Source;
use tracked::{Surroundings, Tracked};
use whereabouts::Whereabouts;

/// The name of a character's own area under `is_trigger`. Characters reach the world as the crowd instead.
pub const TRIGGER_NAME: &str = "_KCCTrigger";

/// A character, as a place round which the mirror has to be up to date.
#[derive(Clone, Copy)]
pub struct Visitor {
    pub node: InstanceId,
    pub body: BodyId,
    /// The middle of its capsule, where it is about to move from.
    pub center: Vec3,
    pub mask: u32,
    /// Whether it has been put there.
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

pub struct Mirror {
    bodies: IndexMap<Key, Box<Tracked>>,
    whereabouts: Whereabouts,
    surroundings: Surroundings,
    /// The bodies that carry a processor.
    carriers: IndexSet<Key>,
    patrol: Patrol,
    probe: Probe,
}

impl Mirror {
    /// An empty mirror. Names are paths from `root`.
    pub fn new(space: Rid, root: InstanceId) -> Self {
        Self {
            bodies: IndexMap::new(),
            whereabouts: Whereabouts::default(),
            surroundings: Surroundings::new(space, root),
            carriers: IndexSet::new(),
            patrol: Patrol::default(),
            probe: Probe::new(space),
        }
    }

    /// The body that stands for a node.
    pub fn body_of(&self, node: InstanceId) -> Option<BodyId> {
        self.surroundings.ids.get(&node).copied()
    }

    /// Spheres round the bodies that carry a processor.
    pub fn carriers(&self) -> impl Iterator<Item = Vec4> {
        self.carriers.iter().filter_map(|key| self.bodies.get(key)?.filed)
    }

    /// Takes in what the engine has announced. Unlike [`Self::update`], it may be called at any time.
    pub fn read_nodes(&mut self, inbox: &Inbox, world: &mut World) {
        let mut with_exceptions = Vec::new();
        for id in inbox.take_nodes() {
            let (key, node) = (Key::Node(id), Gd::try_from_instance_id(id).ok());
            match node.and_then(|node| Source::of(node, self.surroundings.space)) {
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
    pub fn update(&mut self, inbox: &Inbox, visitors: &[Visitor], world: &mut World) {
        self.probe.catch_up();
        self.surroundings.clock += 1;
        let is_refresh = inbox.take_refresh();
        if is_refresh {
            self.surroundings.shapes.distrust_all();
            self.probe.restart();
        }
        if self.surroundings.shapes.take_changed() {
            let stale = self.bodies.iter().filter(|(_, tracked)| is_refresh || tracked.has_stale_shape());
            for key in stale.map(|(key, _)| *key).collect::<Vec<_>>() {
                self.bodies[&key].distrust();
                self.check(key, world);
            }
        }
        self.discover(visitors, world);
        for node in inbox.take_asked() {
            self.check_once(Key::Node(node), world);
        }
        self.patrol(visitors, world);
    }

    /// Takes in the bodies that the engine finds round the characters, which are new or have been moved there.
    fn discover(&mut self, visitors: &[Visitor], world: &mut World) {
        let known = |center| {
            self.whereabouts.near(center, PROBE_RADIUS).filter_map(|key| self.bodies[&key].rid).collect()
        };
        let found: IndexSet<_> = self.probe.run(visitors, &known).into_iter().collect();
        found.into_iter().for_each(|find| self.admit(find, world));
    }

    /// Reads the body that the engine finds first along a ray, which no character may have been near lately.
    pub fn discover_along(&mut self, ray: [Vec3; 2], mask: u32, asker: Rid, world: &mut World) {
        if let Some(find) = self.probe.cast(ray, mask, asker) {
            self.admit(find, world);
        }
    }

    fn admit(&mut self, find: Find, world: &mut World) {
        match Source::of_hit(find, self.surroundings.space) {
            Some((key, _)) if self.bodies.contains_key(&key) => {
                self.check_once(key, world);
            }
            Some((key, source)) => self.track(key, source, world),
            None => {}
        }
    }

    fn track(&mut self, key: Key, source: Source, world: &mut World) {
        if let Some(tracked) = self.bodies.get_mut(&key) {
            tracked.distrust();
        } else {
            let tracked = Box::new(Tracked::new(source, world));
            if let Key::Node(node) = key {
                self.surroundings.ids.insert(node, tracked.id);
            }
            self.bodies.insert(key, tracked);
        }
        self.bodies[&key].introduce(&self.surroundings, world);
        self.check(key, world);
    }

    fn check(&mut self, key: Key, world: &mut World) {
        if let Some(index) = self.bodies.get_index_of(&key) {
            self.check_at(index, world);
        }
    }

    fn check_at(&mut self, index: usize, world: &mut World) {
        let Some((&key, tracked)) = self.bodies.get_index_mut(index) else { return };
        let was_carrier = tracked.is_carrier;
        if !tracked.check(&mut self.surroundings, world) {
            return self.forget(key, world);
        }
        match (was_carrier, tracked.is_carrier) {
            (false, true) => drop(self.carriers.insert(key)),
            (true, false) => drop(self.carriers.swap_remove(&key)),
            _ => {}
        }
        self.list(index);
    }

    /// Brings a body's sphere up to date, and puts it on the patrol's lists if it belongs there.
    fn list(&mut self, index: usize) {
        let Some((&key, tracked)) = self.bodies.get_index_mut(index) else { return };
        let sphere = tracked.sphere();
        self.whereabouts.update(key, &mut tracked.filed, sphere);
        if !tracked.is_listed && tracked.is_restless(self.surroundings.clock) {
            tracked.is_listed = true;
            self.patrol.restless.push(key);
        }
        if tracked.is_lively {
            self.patrol.lively.insert(key);
        }
    }

    fn forget(&mut self, key: Key, world: &mut World) {
        let Some(tracked) = self.bodies.swap_remove(&key) else { return };
        self.whereabouts.remove(key, tracked.filed);
        world.remove(tracked.id);
        self.carriers.swap_remove(&key);
        self.patrol.lively.swap_remove(&key);
        match key {
            Key::Node(node) => drop(self.surroundings.ids.remove(&node)),
            // It may only be out of its space for a while, which looks the same as being freed.
            Key::Server(_) => self.probe.lose_track(),
        }
    }
}

/// Whether a point is within a distance of a sphere.
pub fn is_within(sphere: Vec4, point: Vec3, distance: f32) -> bool {
    sphere.truncate().distance_squared(point) <= (sphere.w + distance) * (sphere.w + distance)
}
