//! The movement base: the body or the other character that a character moves with.
//!
//! A move is made in world space. While the base carries the character, the velocities are relative to the base. On
//! leaving, the character takes the base's velocity over and flies freely, yet keeps the base: it is sent, drawn,
//! compared and rewound by its place on that, until it lands or the two go their own ways.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Character, Phase};
use crate::collision::{BodyId, World};
use crate::data::{Anchor, Look, Name, Pass, State};
use crate::settings::BaseLink;

/// A base has teleported if it is suddenly more than twice as fast, and faster by this much besides, in metres a second.
const JOLT: f32 = 1.0;
/// The steps to a turn of [`State::base_heading`].
const HEADING_STEPS: f32 = 65_536.0;

/// What the movement base does in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BaseMove {
    /// The base that carries the character, or that it flies along with.
    pub body: Option<BodyId>,
    /// The base that the game's own logic has asked to be carried by.
    pub hold: Option<BodyId>,
    /// How far the base has moved at the character.
    pub stride: Vec3,
    /// The part of the carry's velocity that is not to be handed over, as the base has teleported or is out of step.
    pub slip: Vec3,
    /// How far the base has turned the look.
    pub turn: f32,
    /// Whether the velocities are relative to the base.
    pub is_carried: bool,
    /// Whether the state may have anything of a base in it.
    pub is_in_use: bool,
    pub has_travelled: bool,
    /// Whether the move has said which base the tick ends on.
    pub is_settled: bool,
}

/// A movement base as the server has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerBase {
    /// Its name.
    pub body: Name,
    /// Its velocity at the character. This machine's copy may move in jerks, and says nothing of that.
    pub velocity: Vec3,
}

impl Character {
    /// In an update, before the move: has a body carry the character although it does not stand on that, as a ladder
    /// or a pool on a ship does. From this call on, the dynamic velocity is relative to the body. Ground underfoot
    /// comes first. The first tick without the call hands the body's velocity over.
    pub fn carry_with(&mut self, world: &World, body: BodyId) {
        let (base, state) = (self.progress.base, &self.fixed.state);
        if self.pass.is_none_or(|pass| pass == Pass::Render) || base.has_travelled || state.is_attached() {
            return;
        }
        let is_moving = world.is_moving(body)
            || self.server_velocity(world, body).is_some()
            || self.base_in(world) == Some(body) && self.is_moving_base(world, body);
        if !is_moving {
            return;
        }
        let is_yet_to_be_carried =
            self.progress.phase == Phase::Begun && state.base_link() == BaseLink::Carried;
        let is_carried = is_yet_to_be_carried || base.is_carried && base.body == Some(body);
        (self.progress.base.hold, self.progress.base.is_in_use) = (Some(body), true);
        if !self.fixed.is_grounded() && !is_carried {
            let stride = world.stride_from(body, self.fixed.state.position);
            self.change_frame(world, body, stride);
            self.be_carried(world, body, stride);
        }
    }

    /// The body that is the movement base.
    pub fn base_in(&self, world: &World) -> Option<BodyId> {
        world.find(&self.data().state.anchor.as_ref()?.body)
    }

    #[inline]
    pub(super) fn begin_base(&mut self, pass: Pass) {
        if pass != Pass::Render {
            self.progress.base =
                BaseMove { is_in_use: self.fixed.state.anchor.is_some(), ..BaseMove::default() };
        } else if self.render.state.anchor.is_some() && !self.render.state.is_attached() {
            // Between ticks bases stand still, and the drawn pose is moved with them afterwards.
            let state = &mut self.render.state;
            state.dynamic_velocity -= state.inherited_velocity();
            state.set_inherited_velocity(Vec3::ZERO);
        }
    }

    /// Whether this is a rider in a tick whose move is yet to come.
    #[inline]
    pub(crate) fn is_before_carry(&self) -> bool {
        self.fixed.state.anchor.is_some()
            && !self.progress.base.has_travelled
            && self.pass.is_some_and(|pass| pass != Pass::Render)
    }

    /// The server's velocity of a base, if that base is out of step here.
    pub(crate) fn server_velocity(&self, world: &World, body: BodyId) -> Option<Vec3> {
        self.server_base
            .as_ref()
            .filter(|base| world.name(body) == Some(&base.body))
            .map(|base| base.velocity)
    }

    /// The velocity of a base that makes this stride here.
    pub(crate) fn velocity_of_base(&self, world: &World, body: BodyId, stride: Vec3) -> Vec3 {
        // Adding zero turns a negative zero into the state's default, which takes no room.
        self.server_velocity(world, body).unwrap_or(stride / self.fixed.update_delta_time) + Vec3::ZERO
    }

    /// The same, but a base that has teleported is taken to go on as before.
    pub(super) fn steady_velocity(&self, world: &World, body: BodyId, stride: Vec3) -> Vec3 {
        let (velocity, last) = (self.velocity_of_base(world, body, stride), self.fixed.state.base_velocity());
        let has_teleported = velocity.length() > 2.0 * last.length() + JOLT;
        if has_teleported && self.server_velocity(world, body).is_none() { last } else { velocity }
    }

    /// Whether the character's base moves in this tick, or did in the last.
    pub(crate) fn is_moving_base(&self, world: &World, body: BodyId) -> bool {
        self.fixed.state.base_velocity() != Vec3::ZERO
            || world.is_moving(body)
            || self.server_velocity(world, body).is_some_and(|velocity| velocity != Vec3::ZERO)
    }

    /// Makes a base's stride and turn a part of this tick's move, in place of any other base's.
    pub(crate) fn be_carried(&mut self, world: &World, body: BodyId, stride: Vec3) {
        let slip = stride / self.fixed.update_delta_time - self.steady_velocity(world, body, stride);
        let base = &mut self.progress.base;
        (base.body, base.stride, base.slip) = (Some(body), stride, slip);
        (base.is_carried, base.is_in_use) = (true, true);
        self.fixed.platform_delta = stride;
        self.turn_with_base(world.turn(body));
    }

    /// Turns the look by a base's turn in this tick, in place of any other base's.
    pub(crate) fn turn_with_base(&mut self, turn: Vec3) {
        // A script that makes the moves also decides where the body faces.
        if !self.moved_by_script() {
            let yaw = turn.dot(self.settings.up_direction);
            let more = yaw - std::mem::replace(&mut self.progress.base.turn, yaw);
            self.fixed.state.look = self.fixed.state.look.turned(Look::new(0.0, more));
        }
    }

    /// The part of the last tick's move that is the base's, whether that carried the character or flew beside it.
    #[inline]
    pub(crate) fn base_stride(&self) -> Vec3 {
        let base = &self.progress.base;
        if base.body.is_none() || self.fixed.was_grounded { self.fixed.platform_delta } else { base.stride }
    }

    /// The velocity that the character has from being carried in this tick.
    pub(crate) fn carried_velocity(&self) -> Vec3 {
        self.fixed.platform_delta / self.fixed.update_delta_time - self.progress.base.slip
    }

    /// Makes the dynamic velocity of a character in the air relative to a base that makes this stride.
    pub(crate) fn change_frame(&mut self, world: &World, body: BodyId, stride: Vec3) {
        let (carried, velocity) = (self.carried_velocity(), self.velocity_of_base(world, body, stride));
        let state = &mut self.fixed.state;
        let inherited = state.inherited_velocity() + carried;
        state.dynamic_velocity += carried;
        state.dynamic_velocity -= shared_velocity(state.dynamic_velocity, inherited, velocity);
        state.set_inherited_velocity(Vec3::ZERO);
        state.set_base_velocity(velocity);
    }

    /// Notes the base that a move has ended on, which has made this stride.
    pub(crate) fn note_base(&mut self, world: &World, body: BodyId, stride: Vec3, link: BaseLink) {
        let velocity = self.velocity_of_base(world, body, stride);
        (self.progress.base.is_settled, self.progress.base.is_in_use) = (true, true);
        let state = &mut self.fixed.state;
        state.anchor = world.name(body).map(|name| Anchor { body: name.clone(), offset: Vec3::ZERO });
        state.set_base_link(link);
        state.set_base_velocity(velocity);
    }

    /// Ends a tick with the place on the base that the move has settled on, or with no base.
    pub(crate) fn finish_base(&mut self, world: &World) {
        let pose = self.base_in(world).and_then(|body| world.base_pose(body));
        let (state, is_settled) = (&mut self.fixed.state, self.progress.base.is_settled);
        match state.anchor.as_mut().zip(pose).filter(|_| is_settled) {
            Some((anchor, pose)) => {
                anchor.offset = Anchor::offset_of(&pose, state.position);
                state.set_base_heading(heading_of(&pose, self.settings.up_direction));
            }
            None => {
                // A body with no name is no base, but a teleport of it is still no velocity.
                let velocity =
                    if is_settled && state.ground.is_some() { state.base_velocity() } else { Vec3::ZERO };
                self.leave_base();
                self.fixed.state.set_base_velocity(velocity);
            }
        }
    }

    /// Takes the movement base out of the state, leaving the velocities as they are.
    pub(super) fn leave_base(&mut self) {
        self.unseat();
        let state = &mut self.data_mut().state;
        state.anchor = None;
        state.set_base_link(BaseLink::Contact);
        state.set_base_heading(0);
        state.set_base_velocity(Vec3::ZERO);
        state.set_inherited_velocity(Vec3::ZERO);
    }
}

impl State {
    /// How much further about `up` the movement base is turned at this pose than it was for this state, in radians.
    #[doc(hidden)]
    pub fn base_turn_to(&self, pose: &Affine3A, up: Vec3) -> f32 {
        f32::from(heading_of(pose, up).wrapping_sub(self.base_heading()) as i16) * (TAU / HEADING_STEPS)
    }
}

fn heading_of(pose: &Affine3A, up: Vec3) -> u32 {
    let rotation = Quat::from_mat3a(&pose.matrix3);
    let angle = 2.0 * libm::atan2f(rotation.xyz().dot(up), rotation.w);
    ((angle * (HEADING_STEPS / TAU)).round() as i32 as u16).into()
}

/// The part of a velocity that is a base's from the moment that the base carries the character: as much of the base's
/// velocity as the character has, or had inherited before it was pushed. So it never skids because a base is fast.
pub(crate) fn shared_velocity(velocity: Vec3, inherited: Vec3, base: Vec3) -> Vec3 {
    let (direction, speed) = base.normalize_and_length();
    direction * velocity.dot(direction).max(inherited.dot(direction)).min(speed).max(0.0)
}
