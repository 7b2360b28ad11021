//! One physics space as a realm's characters see it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec4};
use godot::classes::World3D;
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::collision::CrowdMember;
use kcc_core::settings::BodyShape;
use kcc_core::{Character, PeerId, Tick, World};
use kcc_net::CharacterId;

use crate::agent::Agent;
use crate::mirror::{Inbox, Mirror, Visitor, is_within};

/// A mirror is kept for this many ticks after its last character has left, so that a respawn need not rebuild it.
const IDLE_TICKS: u32 = 600;
/// More than a mover and depenetration together can shift a character in one tick, in metres.
const PUSH_MARGIN: f32 = 8.0;

pub struct Space {
    /// Scripts may query it while it is being simulated in, so it is only ever changed between simulations.
    pub world: RefCell<World>,
    pub inbox: Inbox,
    /// The engine's world, which is not kept alive.
    owner: InstanceId,
    mirror: RefCell<Mirror>,
    crowd: RefCell<Vec<CrowdMember>>,
    visitors: RefCell<Vec<Visitor>>,
    /// Spheres round the bodies that carry a processor.
    carriers: RefCell<Vec<Vec4>>,
    idle_ticks: Cell<u32>,
}

impl Space {
    /// A space whose names are paths from `root`. It reads the tree under `top` when it is first used.
    pub fn new(owner: &Gd<World3D>, root: InstanceId, top: Gd<Node>) -> Self {
        let inbox = Inbox::default();
        inbox.note(top);
        Self {
            world: RefCell::default(),
            inbox,
            owner: owner.instance_id(),
            mirror: RefCell::new(Mirror::new(owner.get_space(), root)),
            crowd: RefCell::default(),
            visitors: RefCell::default(),
            carriers: RefCell::default(),
            idle_ticks: Cell::new(0),
        }
    }

    pub fn is_for(&self, world: &Gd<World3D>) -> bool {
        self.owner == world.instance_id()
    }

    pub fn is_in_use(self: &Rc<Self>) -> bool {
        self.owner.lookup_validity() && self.idle_ticks.get() < IDLE_TICKS
    }

    /// Takes in the nodes that have come or gone, unless a simulation is using the world.
    pub fn ensure_built(&self) {
        if !self.inbox.is_empty()
            && let (Ok(mut mirror), Ok(mut world)) =
                (self.mirror.try_borrow_mut(), self.world.try_borrow_mut())
        {
            mirror.read_nodes(&self.inbox, &mut world);
        }
    }

    /// Reads the first body that the engine has along a ray, unless a simulation is using the world.
    pub fn discover_along(&self, ray: [Vec3; 2], mask: u32, asker: Rid) {
        if let (Ok(mut mirror), Ok(mut world)) = (self.mirror.try_borrow_mut(), self.world.try_borrow_mut()) {
            mirror.discover_along(ray, mask, asker, &mut world);
        }
    }

    /// Puts the world at a tick, with the characters where they begin it. A forward tick also follows the engine.
    pub fn begin_tick(
        self: &Rc<Self>,
        tick: Tick,
        pass: Pass,
        roster: &[Rc<Agent>],
        stand_ins: &[(CharacterId, Vec3)],
    ) {
        self.ensure_built();
        let (mut mirror, mut world) = (self.mirror.borrow_mut(), self.world.borrow_mut());
        let (mut crowd, mut visitors) = (self.crowd.borrow_mut(), self.visitors.borrow_mut());
        crowd.clear();
        visitors.clear();
        self.idle_ticks.set(self.idle_ticks.get() + 1);
        for agent in roster.iter().filter(|agent| agent.is_in(self)) {
            self.idle_ticks.set(0);
            let (node, is_new) = (agent.node().instance_id_unchecked(), agent.body.get().is_none());
            if is_new {
                agent.body.set(mirror.body_of(node));
            }
            let character = agent.character.borrow();
            let is_solid = character.settings.shape == BodyShape::Capsule
                && agent.is_in_view(&character)
                && !agent.is_out_of_space();
            let Some(body) = agent.body.get().filter(|_| is_solid) else { continue };
            let member = character.as_crowd_member(body);
            let stand_in =
                stand_ins.iter().find(|stand_in| agent.seat().is_some_and(|seat| seat.id == stand_in.0));
            crowd.push(CrowdMember { feet: stand_in.map_or(member.feet, |stand_in| stand_in.1), ..member });

            let teleport = character.pending_teleport();
            visitors.push(Visitor {
                node,
                body,
                center: teleport.unwrap_or(member.feet) + member.capsule.up * (member.capsule.height * 0.5),
                mask: member.mask,
                has_jumped: is_new || teleport.is_some() || character.fixed.has_teleported,
                is_player: character.settings.input_authority != PeerId::NONE,
            });
        }
        if pass == Pass::Forward {
            if self.owner.lookup_validity() {
                mirror.update(&self.inbox, &visitors, &mut world);
            }
            world.advance(tick);
        } else {
            world.seek(tick);
        }
        world.set_crowd(crowd.iter().copied());
        let mut carriers = self.carriers.borrow_mut();
        carriers.clear();
        carriers.extend(mirror.carriers());
    }

    /// Makes the world forget the moves that it has after a tick, as the clock has jumped.
    pub fn restart_at(&self, tick: Tick) {
        self.ensure_built();
        self.world.borrow_mut().advance(tick);
    }

    /// Says where a node was at a past tick.
    pub fn set_past_transform(&self, node: InstanceId, tick: Tick, transform: Affine3A) {
        if let Some(body) = self.mirror.borrow().body_of(node) {
            self.world.borrow_mut().set_past_transform(body, tick, transform);
        }
    }

    /// Whether a character could touch a body that carries a processor in its next tick.
    pub fn has_processor_near(&self, character: &Character, seconds: f32) -> bool {
        let carriers = self.carriers.borrow();
        if carriers.is_empty() {
            return false;
        }
        let (state, settings) = (&character.fixed.state, &character.settings);
        let speed = state.kinematic_velocity.length()
            + settings.kinematic_speed
            + settings.jump_speed
            + state.dynamic_velocity.length()
            + settings.gravity.length() * seconds;
        let reach = settings.height
            + 2.0 * settings.radius
            + settings.extent
            + settings.snap_distance
            + speed * seconds
            + PUSH_MARGIN;
        carriers.iter().any(|&sphere| is_within(sphere, state.position, reach))
    }
}
