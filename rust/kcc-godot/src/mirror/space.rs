//! One physics space: the core's world, and the mirror that keeps it up to date.

use std::cell::{Cell, RefCell};

use glam::{Affine3A, Vec3};
use godot::classes::{AnimatableBody3D, World3D};
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::tick::Crowd;
use kcc_core::{BodyId, Character, Name, PeerId, Tick, World};

use super::seats::{self, Seats};
use super::{Focus, Inbox, IsCharacter, Mirror};
use crate::engine::paths::name_under;
use crate::engine::threads;

/// A mirror is kept for this many ticks after its last character has left, so that a respawn need not rebuild it.
const IDLE_TICKS: u32 = 600;

pub struct Space {
    /// Scripts may query it while it is being simulated in, so it is only ever changed between simulations.
    pub world: RefCell<World>,
    pub inbox: Inbox,
    /// The engine's world, which is not kept alive.
    owner: InstanceId,
    /// The node that names are paths from.
    root: InstanceId,
    mirror: RefCell<Mirror>,
    /// The characters of the tick that is about to begin.
    crowd: RefCell<(Crowd, Vec<Focus>)>,
    seats: RefCell<Seats>,
    idle_ticks: Cell<u32>,
}

impl Space {
    /// A space whose names are paths from `root`. It reads the tree under `top` when it is first used.
    pub fn new(owner: &Gd<World3D>, root: InstanceId, top: Gd<Node>, is_character: IsCharacter) -> Self {
        let inbox = Inbox::default();
        inbox.note(top);
        Self {
            world: RefCell::default(),
            inbox,
            owner: owner.instance_id(),
            root,
            mirror: RefCell::new(Mirror::new(owner.get_space(), root, is_character)),
            crowd: RefCell::default(),
            seats: RefCell::default(),
            idle_ticks: Cell::new(0),
        }
    }

    pub fn is_for(&self, world: &Gd<World3D>) -> bool {
        self.owner == world.instance_id()
    }

    pub fn is_in_use(&self) -> bool {
        self.owner.lookup_validity() && self.idle_ticks.get() < IDLE_TICKS
    }

    /// The name by which peers know a node.
    pub fn name_of(&self, node: &Gd<Node>) -> Option<Name> {
        name_under(&Gd::try_from_instance_id(self.root).ok()?, node)
    }

    pub fn node_named(&self, name: &Name) -> Option<Gd<Node>> {
        Gd::<Node>::try_from_instance_id(self.root).ok()?.get_node_or_null(name.as_str())
    }

    pub fn seat_named(&self, name: &Name) -> Option<Gd<Node3D>> {
        self.node_named(&seats::node_name(name)?)?.try_cast().ok()
    }

    /// The body that stands for a node.
    pub fn body_of(&self, node: InstanceId) -> Option<BodyId> {
        self.mirror.borrow().body_of(node)
    }

    /// The body that stands for one of the engine's bodies or areas, if the mirror has it under that RID.
    pub fn body_with_rid(&self, rid: Rid) -> Option<BodyId> {
        self.mirror.borrow().rids.body(rid)
    }

    /// The engine's RID for a body. A GridMap or a CSG shape has none of its own.
    pub fn rid_of(&self, body: BodyId) -> Option<Rid> {
        self.mirror.borrow().rids.rid(body)
    }

    /// The tags of some bodies, each once, leaving out those that are gone or have none.
    pub fn tags_of(&self, bodies: &[BodyId]) -> Vec<u64> {
        let (world, mut tags) = (self.world.borrow(), Vec::new());
        for tag in bodies.iter().filter_map(|&body| Some(world.body(body)?.tag)) {
            tags.extend((tag != 0 && !tags.contains(&tag)).then_some(tag));
        }
        tags
    }

    /// Takes in the nodes that have come or gone.
    pub fn ensure_built(&self) {
        if !self.inbox.is_empty() {
            self.edit(|mirror, world| mirror.read_nodes(&self.inbox, world));
        }
    }

    /// Reads the first body that the engine has along a ray.
    pub fn discover_along(&self, ray: [Vec3; 2], mask: u32, asker: &Gd<AnimatableBody3D>) {
        self.edit(|mirror, world| mirror.discover_along(ray, mask, asker.get_rid(), world));
    }

    /// Notes that the space has a character, so that it is kept.
    pub fn keep(&self) {
        self.idle_ticks.set(0);
    }

    /// Adds a character to the tick that [`Self::begin_tick`] begins next. `is_new` is true in its first tick here.
    pub fn add_character(
        &self,
        node: InstanceId,
        body: BodyId,
        character: &Character,
        extrapolated: Option<Vec3>,
        is_new: bool,
    ) {
        if let Some(anchor) = &character.fixed.state.anchor {
            self.seats
                .borrow_mut()
                .keep(&anchor.body, &mut self.world.borrow_mut(), || self.seat_named(&anchor.body));
        }
        let (crowd, foci) = &mut *self.crowd.borrow_mut();
        let Some(member) = crowd.add(character, body, extrapolated) else { return };
        let teleport = character.pending_teleport();
        let feet = teleport.unwrap_or(character.fixed.state.position);
        foci.push(Focus {
            node,
            body,
            center: feet + member.capsule.up * (member.capsule.height * 0.5),
            mask: member.mask,
            has_jumped: is_new || teleport.is_some() || character.fixed.has_teleported,
            is_player: character.settings.input_authority != PeerId::NONE,
        });
    }

    /// Puts the world at a tick, with the characters that have been added. A forward tick also follows the engine.
    pub fn begin_tick(&self, tick: Tick, pass: Pass) {
        let ((crowd, foci), world) = (&mut *self.crowd.borrow_mut(), &mut *self.world.borrow_mut());
        if pass == Pass::Forward && self.owner.lookup_validity() {
            self.mirror.borrow_mut().update(&self.inbox, foci, world);
            self.seats.borrow_mut().follow(world);
        }
        crowd.begin_tick(world, tick, pass);
        foci.clear();
        self.idle_ticks.set(self.idle_ticks.get() + 1);
    }

    /// Makes the world forget the moves that it has after a tick, as the clock has jumped.
    pub fn restart_at(&self, tick: Tick) {
        self.ensure_built();
        self.world.borrow_mut().advance(tick);
    }

    /// Says where a node was at a past tick.
    pub fn set_past_transform(&self, node: InstanceId, tick: Tick, transform: Affine3A) {
        if let Some(body) = self.body_of(node) {
            self.world.borrow_mut().set_past_transform(body, tick, transform);
        }
    }

    /// Brings the world up to date for a query. That waits for the next tick if a simulation is using the world, or if
    /// this is not the main thread, which alone may read the engine's nodes.
    fn edit(&self, edit: impl FnOnce(&mut Mirror, &mut World)) {
        if threads::is_main()
            && let (Ok(mut mirror), Ok(mut world)) =
                (self.mirror.try_borrow_mut(), self.world.try_borrow_mut())
        {
            edit(&mut mirror, &mut world);
        }
    }
}
