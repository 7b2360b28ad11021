//! A copy of one physics space's colliders in the core's world, which follows the running game by itself.
//!
//! The engine announces nodes that come and go, and edits to shape resources. It says nothing of moves, layers or
//! disabled shapes, and cannot list the bodies that have no node. Those are [polled](poll) and [probed](probe) for,
//! within a fixed budget a tick, so that the cost does not grow with the level. A level is [read](build) over many
//! frames. Terrain is [scouted](scout) where characters are. Bodies that are [moved together](jumps) are followed at
//! once, and a move of the whole level is an [origin shift](shift). Entities [drive](driven) their own colliders.

mod build;
mod common;
mod driven;
mod exceptions;
mod geometry;
mod inbox;
mod jumps;
mod lookup;
mod member;
mod parts;
mod poll;
mod probe;
mod rids;
mod scout;
mod seats;
mod shapes;
mod shift;
mod source;
mod space;
mod spatial_index;
mod tracked;

use std::rc::Rc;

pub use build::Region;
use common::Common;
use driven::Driver;
pub use driven::{Placing, transform_under};
use glam::{Affine3A, Vec3};
use godot::prelude::*;
pub use inbox::Inbox;
use indexmap::{IndexMap, IndexSet};
use kcc_core::collision::Bounds;
use kcc_core::{BodyId, World};
use lookup::Found;
use parts::Due;
use poll::PollSchedule;
use probe::{Probe, Search};
use rids::Rids;
pub use seats::seat_name;
pub use shift::NodeStep;
use slotmap::SecondaryMap;
use source::Source;
pub use space::Space;
use spatial_index::SpatialIndex;
use tracked::Tracked;

/// A character that a resimulation has further than this from where it last was is somewhere new. In metres.
const DETOUR: f32 = 2.0;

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
    /// The box that its next move is likely to stay in.
    pub reach: Bounds,
    pub mask: u32,
    pub is_airborne: bool,
    /// Whether it has just spawned or teleported.
    pub has_jumped: bool,
    /// Whether a peer's input drives it.
    pub is_player: bool,
}

/// A node, or a body that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    Node(InstanceId),
    Server(Rid),
}

struct Mirror {
    inbox: Rc<Inbox>,
    bodies: IndexMap<Key, Box<Tracked>>,
    rids: Rids,
    index: SpatialIndex,
    common: Common,
    schedule: PollSchedule,
    probe: Probe,
    level: shift::Level,
    /// How many of the first bodies have not been checked since the mirror woke.
    unchecked: usize,
    /// The bodies with an exception that is not mirrored.
    unlinked: IndexSet<Key>,
    /// How many bodies are [intricate](scout), and the clock when each character was last scouted round.
    intricate: usize,
    scouted_at: SecondaryMap<BodyId, u64>,
}

impl Mirror {
    /// An empty mirror. Names are paths from `root`.
    pub fn new(space: Rid, root: InstanceId, is_character: IsCharacter, inbox: Rc<Inbox>) -> Self {
        Self {
            common: Common::new(space, root, is_character, inbox.clone()),
            inbox,
            bodies: IndexMap::new(),
            rids: Rids::default(),
            index: SpatialIndex::default(),
            schedule: PollSchedule::default(),
            probe: Probe::default(),
            level: shift::Level::default(),
            unchecked: 0,
            unlinked: IndexSet::new(),
            intricate: 0,
            scouted_at: SecondaryMap::new(),
        }
    }

    /// The body that stands for a node.
    pub fn body_of(&self, node: InstanceId) -> Option<BodyId> {
        self.common.ids.get(&node).copied()
    }

    /// A body's transform in the frame of its node, unless it moves in that frame.
    pub fn place_in_node(&self, body: BodyId) -> Option<Affine3A> {
        let member = self.rids.rid(body).and_then(|rid| self.bodies.get(&Key::Server(rid))?.member.as_ref());
        member.map_or(Some(Affine3A::IDENTITY), |member| member.resting_place(self.common.clock))
    }

    /// Looks for changes that the engine does not announce. Call it once a tick, inside the physics frame.
    pub fn update(&mut self, foci: &[Focus], world: &mut World) {
        self.catch_up(foci);
        self.common.clock += 1;
        if self.inbox.take_refresh() {
            self.refresh(world);
        }
        self.read_stale(world);
        self.poll_transforms(foci, world);
        self.follow_sample(world);
        self.follow_jumps(foci, world);
        self.discover(foci, world);
        for node in self.inbox.take_asked() {
            self.check_once(Key::Node(node), world);
        }
        self.poll(foci, world);
        self.follow_jumps(foci, world);
        self.link_exceptions(world);
    }

    /// Reads what is round the characters that a resimulation takes somewhere new, as after the server's teleport.
    pub fn follow_detours(&mut self, foci: &[Focus], world: &mut World) {
        for focus in foci {
            let is_new = |last: &Vec3| last.distance_squared(focus.center) > DETOUR * DETOUR;
            let has_work = self.inbox.has_backlog() || self.intricate > 0;
            if has_work && self.schedule.centers.get(focus.body).is_none_or(is_new) {
                self.catch_up(foci);
                if self.inbox.has_backlog() {
                    self.read_around(focus, world);
                }
                self.scout_now(focus, world);
            }
        }
    }

    fn catch_up(&self, foci: &[Focus]) {
        let bodies = foci.iter().filter(|focus| self.body_of(focus.node) == Some(focus.body));
        self.common.lookup.catch_up(bodies.filter_map(|focus| self.rids.rid(focus.body)).next());
    }

    /// Reads every body and every shape again.
    fn refresh(&mut self, world: &mut World) {
        self.common.shapes.invalidate_all();
        self.probe.restart();
        for key in self.bodies.keys().copied().collect::<Vec<_>>() {
            self.bodies[&key].invalidate(Due::All);
            self.check(key, world);
        }
    }

    /// Reads the shapes that have been edited.
    fn read_stale(&mut self, world: &mut World) {
        for key in self.common.shapes.take_stale_users() {
            self.bodies.get_mut(&key).into_iter().for_each(|tracked| tracked.invalidate(Due::Stale));
            self.check(key, world);
        }
    }

    /// Takes in the bodies that the engine finds round the characters, which are new or have been moved there.
    fn discover(&mut self, foci: &[Focus], world: &mut World) {
        if self.inbox.has_backlog() {
            // The probe looks so far that it would find more of the backlog than a frame can read.
            return foci.iter().for_each(|focus| self.read_around(focus, world));
        }
        let mut search =
            Search { lookup: &mut self.common.lookup, index: &mut self.index, found: IndexSet::new() };
        let waiting = self.probe.run(foci, &mut search);
        search.found.into_iter().for_each(|hit| self.admit(hit, world));
        waiting.into_iter().for_each(|focus| self.read_around(focus, world));
    }

    /// Reads the body that the engine finds first along a ray, which no character may have been near lately.
    pub fn discover_along(&mut self, ray: [Vec3; 2], mask: u32, asker: Option<Rid>, world: &mut World) {
        if self.common.lookup.is_open() {
            self.common.lookup.catch_up(asker);
            let hit = self.common.lookup.along(ray, mask, &asker.into_iter().collect());
            self.read_found(Some(hit.into_iter().collect()), world);
        }
    }

    fn admit(&mut self, hit: Found, world: &mut World) {
        let Some((key, source)) = Source::of_hit(hit, &self.common) else { return };
        if self.bodies.contains_key(&key) {
            self.check_once(key, world);
        } else {
            self.track(key, source, world);
        }
        if let Some((index, _, tracked)) =
            self.bodies.get_full_mut(&key).filter(|all| all.2.parts.is_intricate())
        {
            tracked.check_found(hit.shape, &mut self.common, world);
            self.list(index);
        }
    }

    fn track(&mut self, key: Key, source: Source, world: &mut World) {
        let entry = self.bodies.entry(key);
        let index = entry.index();
        let tracked = entry.or_insert_with(|| {
            let tracked = Box::new(Tracked::new(key, source, &self.common, world));
            if let Key::Node(node) = key {
                self.common.ids.insert(node, tracked.id);
            }
            self.rids.insert(tracked.rid, tracked.id);
            tracked
        });
        if let Key::Node(node) = key {
            self.inbox.backlog.borrow_mut().swap_remove(&node);
        }
        tracked.invalidate(Due::All);
        tracked.read_tree(&self.common, world);
        self.check_at(index, world);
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
        if tracked.exceptions.nodes().any(|other| !self.common.ids.contains_key(&other)) {
            self.unlinked.insert(key);
        }
        if tracked.is_solid() && !tracked.can_move() {
            self.level.fixtures.insert(key);
        } else {
            self.level.fixtures.swap_remove(&key);
        }
        self.list(index);
    }

    /// Brings a body's box up to date, and puts it on the lists that it belongs on.
    fn list(&mut self, index: usize) {
        let Some((&key, tracked)) = self.bodies.get_index_mut(index) else { return };
        let (bounds, is_intricate) = (tracked.bounds(), tracked.parts.is_intricate());
        self.index.update(key, tracked.rid, &mut tracked.indexed, bounds);
        self.intricate += usize::from(is_intricate);
        self.intricate -= usize::from(std::mem::replace(&mut tracked.is_counted, is_intricate));
        if !tracked.is_listed && tracked.is_moving(self.common.clock) {
            tracked.is_listed = true;
            self.schedule.moving.insert(key);
        }
        if tracked.is_volatile && tracked.driver != Some(Driver::Hitbox) {
            self.schedule.volatile.insert(key);
        }
    }

    fn forget(&mut self, key: Key, world: &mut World) {
        let Some(tracked) = self.bodies.swap_remove(&key) else { return };
        self.index.remove(tracked.indexed);
        self.rids.remove(tracked.id);
        tracked.driver.into_iter().for_each(|driver| self.inbox.drivers.borrow_mut().release(driver, key));
        world.remove(tracked.id);
        self.schedule.moving.swap_remove(&key);
        self.schedule.volatile.swap_remove(&key);
        self.level.fixtures.swap_remove(&key);
        if tracked.is_counted {
            self.intricate -= 1;
            tracked.bounds().into_iter().for_each(|bounds| self.common.note_loss(bounds));
        }
        match key {
            Key::Node(node) => drop(self.common.ids.remove(&node)),
            // It may only be out of its space for a while, which looks the same as being freed.
            Key::Server(_) => self.probe.reset_exclusions(),
        }
    }
}
