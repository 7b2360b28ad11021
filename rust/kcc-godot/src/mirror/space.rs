//! One physics space: the core's world, and the mirror that keeps it up to date.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine3A, DVec3, Vec3};
use godot::classes::World3D;
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::collision::Bounds;
use kcc_core::tick::Crowd;
use kcc_core::{BodyId, Character, Name, PeerId, Tick, World};

use super::geometry::is_in_range;
use super::seats::{self, Seats};
use super::shift::{LevelMove, NodeStep, Shift};
use super::{Focus, Inbox, IsCharacter, Mirror, Placing, Region};
use crate::engine::convert::Bridged;
use crate::engine::frames;
use crate::engine::paths::name_under;
use crate::engine::{physics_thread, threads};

/// A space goes to sleep this many ticks after its last character has left. It then polls for nothing.
const IDLE_TICKS: u32 = 600;
/// How far a move looks beyond where it goes, for steps and for ground to snap to. In metres.
const MOVE_MARGIN: f32 = 0.5;
/// The most that a character's reach allows for its speed, in metres.
const MAX_STRIDE: f32 = 24.0;

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub struct Space {
    pub id: u64,
    /// Scripts may query it while it is being simulated in, so it is only ever changed between simulations.
    pub world: RefCell<World>,
    /// A copy of the world with the bodies that had to be read during a simulation. It takes the world's place after it.
    draft: RefCell<Option<Rc<World>>>,
    pub inbox: Rc<Inbox>,
    /// A write to a character's node that a script has made inside an update, as part of an origin shift.
    pub step_in_update: Cell<Option<NodeStep>>,
    /// The engine's world, which is not kept alive.
    owner: InstanceId,
    /// The node that names are paths from.
    root: InstanceId,
    mirror: RefCell<Mirror>,
    /// The characters of the tick that is about to begin.
    crowd: RefCell<(Crowd, Vec<Focus>)>,
    /// How many the last tick had.
    characters: Cell<usize>,
    seats: RefCell<Seats>,
    /// The world's origin, for scripts that spawn a character while the world is being changed or replaced.
    origin: Cell<DVec3>,
    idle_ticks: Cell<u32>,
    /// Whether the mirror has yet to hear that a character has come to the sleeping space.
    is_waking: Cell<bool>,
    /// The drawn frame that last did its share of the reading.
    read_in: Cell<Option<u64>>,
}

/// The world with all that has been read into it.
pub enum Newest<'a> {
    World(Ref<'a, World>),
    Draft(Rc<World>),
}

impl Deref for Newest<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::World(world) => world,
            Self::Draft(draft) => draft,
        }
    }
}

impl Space {
    /// A sleeping space whose names are paths from `root`, with the colliders that are under `top`.
    pub fn new(owner: &Gd<World3D>, root: InstanceId, top: Gd<Node>, is_character: IsCharacter) -> Self {
        let inbox = Rc::new(Inbox::default());
        Inbox::visit_tree(top, |node| {
            let collider =
                Inbox::collider_of(node).filter(|collider| collider.instance_id() == node.instance_id());
            if let Some(collider) =
                collider.filter(|collider| collider.get_world_3d().as_ref() == Some(owner))
            {
                inbox.note_entered(node, &collider);
            }
        });
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            step_in_update: Cell::default(),
            seats: RefCell::default(),
            origin: Cell::default(),
            world: RefCell::default(),
            draft: RefCell::default(),
            owner: owner.instance_id(),
            root,
            mirror: RefCell::new(Mirror::new(owner.get_space(), root, is_character, inbox.clone())),
            inbox,
            crowd: RefCell::default(),
            characters: Cell::new(0),
            idle_ticks: Cell::new(IDLE_TICKS),
            is_waking: Cell::new(false),
            read_in: Cell::new(None),
        }
    }

    pub fn is_for(&self, world: &Gd<World3D>) -> bool {
        self.owner == world.instance_id()
    }

    pub fn is_in_use(&self) -> bool {
        self.owner.lookup_validity()
    }

    fn is_asleep(&self) -> bool {
        self.idle_ticks.get() >= IDLE_TICKS
    }

    /// The world to ask. During a simulation it may have more bodies than the one that the simulation began with.
    pub fn newest(&self) -> Newest<'_> {
        self.draft.borrow().clone().map_or_else(|| Newest::World(self.world.borrow()), Newest::Draft)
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

    /// Where a body is drawn, given its node. That is not known of one that moves apart from the node.
    pub fn drawn_pose(&self, body: BodyId, node: &mut Gd<Node3D>) -> Option<Affine3A> {
        let place = self.mirror.try_borrow().ok()?.place_in_node(body)?;
        World::unscaled(Affine3A::core(node.get_global_transform_interpolated()) * place)
    }

    /// The tags of some bodies, each once, leaving out those that are gone or have none.
    pub fn tags_of(&self, bodies: &[BodyId]) -> Vec<u64> {
        let (world, mut tags) = (self.newest(), Vec::new());
        for tag in bodies.iter().filter_map(|&body| Some(world.body(body)?.tag)) {
            tags.extend((tag != 0 && !tags.contains(&tag)).then_some(tag));
        }
        tags
    }

    /// How many colliders are waiting to be read, or to be read again.
    pub fn waiting(&self) -> usize {
        self.inbox.waiting() + self.mirror.try_borrow().map_or(0, |mirror| mirror.unchecked)
    }

    /// Takes in the nodes that have come or gone, apart from a large backlog of static bodies.
    pub fn ensure_built(&self) {
        let has_urgent = || self.mirror.try_borrow().is_ok_and(|mirror| mirror.has_urgent());
        if !self.is_asleep() && (self.is_waking.get() || has_urgent()) {
            self.edit(|mirror, world| {
                if self.is_waking.take() {
                    mirror.wake(world);
                    // This frame has enough to do round the new character.
                    self.read_in.set(Some(frames::process()));
                }
                mirror.read_urgent(world);
            });
        }
    }

    /// Takes in all the nodes that have come or gone, however long that takes.
    pub fn finish_building(&self) {
        self.ensure_built();
        self.edit(Mirror::read_backlog);
    }

    /// Reads some of what is waiting, once in a drawn frame.
    pub fn build_ahead(&self) {
        if self.waiting() == 0 {
            return;
        }
        self.ensure_built();
        let frame = Some(frames::process());
        if self.read_in.replace(frame) != frame {
            self.edit(|mirror, world| {
                mirror.read_share(if self.is_asleep() { 0 } else { self.characters.get() }, world);
                if self.is_asleep() {
                    // No tick may come to file the new bodies.
                    world.advance(world.tick());
                }
            });
        }
    }

    /// Reads what a query could meet and the mirror may lack. `asker` gives the body that asks, if it is one.
    pub fn discover(&self, region: Region, mask: u32, asker: impl Fn() -> Option<Rid>) {
        self.read_first(region, &asker);
        // A body that is read ahead of a shift would count as having moved by itself.
        if self.world.try_borrow_mut().is_ok() && self.sample_level().is_none() {
            self.edit(|mirror, world| mirror.discover_along(region.path, mask, asker(), world));
        }
    }

    /// Puts an entity's colliders and seats in the world. Returns whether any has moved.
    pub fn place_entity(&self, entity: InstanceId, placing: impl FnOnce() -> Placing) -> bool {
        let (mut has_moved, seats) = (false, self.seats.borrow().of_entity(entity));
        if !(seats.is_empty() && self.inbox.drivers.borrow().colliders_of(entity).is_empty()) {
            let mut placing = placing();
            placing.rereads |= self.inbox.drivers.borrow_mut().set_present(entity, placing.is_present);
            self.edit(|mirror, world| {
                has_moved = mirror.place_entity(entity, placing, world);
                for (body, transform) in seats {
                    has_moved |=
                        world.place(body, placing.tick, placing.transform * transform, placing.travel);
                }
            });
        }
        has_moved
    }

    /// Lets the characters of the running tick meet the colliders that entities have moved in it.
    pub fn follow_entities(&self) {
        self.crowd.borrow_mut().0.follow_entities(&mut self.world.borrow_mut());
    }

    /// The sum of the origin shifts so far.
    pub fn origin(&self) -> DVec3 {
        self.origin.get()
    }

    /// Looks for a move of the whole level that the world has not followed yet. One made during a sleep is no shift.
    pub fn sample_level(&self) -> Option<LevelMove> {
        if !threads::is_main() || !self.is_in_use() || self.is_asleep() || self.is_waking.get() {
            return None;
        }
        self.mirror.try_borrow().ok().filter(|mirror| mirror.unchecked == 0)?.sample_level()
    }

    /// Decides whether such a move is an origin shift, given the moves of the characters' nodes.
    pub fn confirm_shift(&self, sample: &LevelMove, steps: impl Iterator<Item = NodeStep>) -> Option<Shift> {
        self.mirror.borrow_mut().confirm_shift(sample, steps)
    }

    pub fn shift(&self, shift: &Shift) {
        self.edit(|mirror, world| {
            mirror.shift(shift, world);
            self.origin.set(world.origin());
        });
    }

    /// Reads what is round a character that has teleported during its tick.
    pub fn follow_teleport(&self, character: &RefCell<Character>) {
        let reach = |character: Ref<Character>| {
            character.fixed.has_teleported.then(|| reach_of(&character, character.fixed.state.position))
        };
        if let Some(reach) = self.inbox.has_backlog().then(|| reach(character.borrow())).flatten() {
            self.read_first(Region { path: [reach.center(); 2], radius: reach.half().max_element() }, || {
                None
            });
        }
    }

    /// Notes that the space has a character, which keeps it awake.
    pub fn keep(&self) {
        self.is_waking.set(self.is_waking.get() || self.is_asleep());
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
            self.edit(|_, world| {
                self.seats
                    .borrow_mut()
                    .keep(&anchor.body, world, &self.inbox.drivers.borrow(), || self.seat_named(&anchor.body))
            });
        }
        let (crowd, foci) = &mut *self.crowd.borrow_mut();
        let Some(member) = crowd.add(character, body, extrapolated) else { return };
        let teleport = character.pending_teleport();
        let reach = reach_of(character, teleport.unwrap_or(character.fixed.state.position));
        if !is_in_range(reach.center()) {
            return;
        }
        foci.push(Focus {
            node,
            body,
            center: reach.center(),
            reach,
            is_airborne: character.fixed.state.ground.is_none(),
            mask: member.mask,
            has_jumped: is_new || teleport.is_some() || character.fixed.has_teleported,
            is_player: character.settings.input_authority != PeerId::NONE,
        });
    }

    /// Puts the world at a tick, with the characters that have been added. A forward tick also follows the engine.
    pub fn begin_tick(&self, tick: Tick, pass: Pass) {
        if self.inbox.has_backlog() && !self.is_asleep() {
            self.inbox.place_newest();
        }
        let (crowd, foci) = &mut *self.crowd.borrow_mut();
        if self.owner.lookup_validity() && !self.is_asleep() {
            self.edit(|mirror, world| match pass {
                Pass::Forward => {
                    mirror.update(foci, world);
                    self.seats.borrow_mut().follow(world);
                }
                _ => mirror.follow_detours(foci, world),
            });
        }
        crowd.begin_tick(&mut self.world.borrow_mut(), tick, pass);
        self.characters.set(foci.len());
        foci.clear();
        self.idle_ticks.set(self.idle_ticks.get().saturating_add(1));
    }

    /// Makes the world forget the moves that it has after a tick, as the clock has jumped.
    pub fn restart_at(&self, tick: Tick) {
        self.ensure_built();
        self.edit(|_, world| world.advance(tick));
    }

    /// Says where a node was at a past tick.
    pub fn set_past_transform(&self, node: InstanceId, tick: Tick, transform: Affine3A) {
        if let Some(body) = self.body_of(node) {
            self.edit(|_, world| world.set_past_transform(body, tick, transform));
        }
    }

    /// Reads the bodies of the backlog that are in a region. While a simulation is using the world, they go into a draft.
    fn read_first(&self, region: Region, asker: impl Fn() -> Option<Rid>) {
        if !self.inbox.has_backlog() || !threads::is_main() {
            return;
        }
        self.inbox.place_newest();
        let Ok(mut mirror) = self.mirror.try_borrow_mut() else { return };
        mirror.common.lookup.catch_up(asker());
        let mut found = mirror.unknown_along(region);
        found.iter_mut().for_each(|found| found.retain(|&hit| mirror.is_waiting(hit)));
        if found.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        if let Some(mut world) = self.world_mut() {
            mirror.read_found(found, &mut world);
        } else if let Ok(world) = self.world.try_borrow() {
            let mut draft = self.draft.borrow_mut();
            mirror.read_found(found, Rc::make_mut(draft.get_or_insert_with(|| Rc::new(world.clone()))));
        }
    }

    /// Brings the world up to date for a query. That waits for the next tick if a simulation is using the world, or if
    /// this is not the main thread, which alone may read the engine's nodes.
    fn edit(&self, edit: impl FnOnce(&mut Mirror, &mut World)) {
        if threads::is_main()
            && let (Ok(mut mirror), Some(mut world)) = (self.mirror.try_borrow_mut(), self.world_mut())
        {
            if physics_thread::is_on() && self.is_in_use() {
                mirror.common.lookup.flush();
            }
            edit(&mut mirror, &mut world);
        }
    }

    /// The world, unless a simulation is using it.
    fn world_mut(&self) -> Option<RefMut<'_, World>> {
        let mut world = self.world.try_borrow_mut().ok()?;
        if let Some(draft) = self.draft.take() {
            *world = Rc::unwrap_or_clone(draft);
        }
        Some(world)
    }
}

/// The box that a character's next move from these feet is likely to stay in.
fn reach_of(character: &Character, feet: Vec3) -> Bounds {
    let (data, capsule) = (&character.fixed, character.settings.capsule());
    let speed =
        data.real_velocity.abs().max(data.state.kinematic_velocity.abs() + data.state.dynamic_velocity.abs());
    let (stride, axis) = (speed * data.update_delta_time, capsule.up * (capsule.height * 0.5));
    let half =
        axis.abs().max(Vec3::splat(capsule.radius)) + stride.min(Vec3::splat(MAX_STRIDE)) + MOVE_MARGIN;
    Bounds::around(feet + axis, half)
}
