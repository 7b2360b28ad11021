//! Seats: a character that is attached to its movement base.
//!
//! It has the base's place and rotation, and its look is within that rotation. So a machine whose copy of the vehicle
//! is out of step still has the same state for the rider, apart from what the base decides.

use glam::{Affine3A, Quat, Vec3};

use super::{Character, Command, CommandError};
use crate::collision::World;
use crate::data::{Anchor, Look, Name, Pass, State};
use crate::settings::{BaseLink, Rule};

impl Character {
    /// Fixes the feet to a place in the frame of the named body, whose unscaled pose is `pose` just now. The character
    /// goes on facing the same way, and from then on turns with the body. It makes no move and runs no stage until it
    /// is detached or teleported, or the body is removed. Call it in an update, or on the server.
    pub fn attach_to_base(&mut self, body: Name, offset: Vec3, pose: Affine3A) -> Result<(), CommandError> {
        const METHOD: &str = "attach_to_base";
        Rule::Finite.check(METHOD, offset)?;
        let position = Rule::Finite.check(METHOD, pose.transform_point3(offset))?;
        if !self.may_change_seat(METHOD)? {
            return Ok(());
        }
        // A teleport that was asked for earlier would otherwise take it out of the seat again.
        self.queue.remove(|command| matches!(command, Command::Teleport(_)));
        let state = &mut self.fixed.state;
        if !state.is_attached() || state.anchor.as_ref().is_some_and(|anchor| anchor.body != body) {
            state.reframe(Quat::from_mat3a(&pose.matrix3));
            state.set_base_velocity(Vec3::ZERO);
            state.set_inherited_velocity(Vec3::ZERO);
            // The world may not have the body until the next tick.
            self.progress.base.is_in_use = false;
            if self.pass.is_some() {
                state.position = position;
            }
        }
        state.anchor = Some(Anchor { body, offset });
        state.set_base_link(BaseLink::Attached);
        state.set_base_heading(0);
        Ok(())
    }

    /// Releases an attached character, which flies on with the velocity of its seat. Call it in an update, or on the
    /// server.
    pub fn detach_from_base(&mut self) -> Result<(), CommandError> {
        if self.may_change_seat("detach_from_base")? && self.fixed.state.is_attached() {
            self.unseat();
            self.fixed.state.dynamic_velocity = self.fixed.state.inherited_velocity();
            self.progress.base.is_in_use = true;
        }
        Ok(())
    }

    /// A render prediction leaves the seat to the tick that follows.
    fn may_change_seat(&self, method: &'static str) -> Result<bool, CommandError> {
        match self.pass {
            None if !self.role().has_state_authority() => Err(CommandError::NotAuthority(method)),
            pass => Ok(pass != Some(Pass::Render)),
        }
    }

    /// Stands an attached character upright again.
    pub(super) fn unseat(&mut self) {
        if self.data().state.is_attached() {
            let upright = Quat::from_rotation_arc(Vec3::Y, self.settings.up_direction);
            let state = &mut self.data_mut().state;
            state.reframe(upright);
            state.set_base_link(BaseLink::Contact);
        }
    }

    /// The server lets go of a base that is gone. A client may only be yet to spawn it.
    pub(crate) fn leave_lost_seat(&mut self, world: &World) {
        if self.progress.base.is_in_use && self.role().has_state_authority() && self.base_in(world).is_none()
        {
            self.detach_from_base().ok();
        }
    }

    /// Puts an attached character where its base ends the tick.
    pub(crate) fn follow_seat(&mut self, world: &World) {
        let seat = self.base_in(world).and_then(|body| Some((body, world.base_pose(body)?)));
        if let Some(((body, pose), anchor)) = seat.zip(self.fixed.state.anchor.as_ref()) {
            let position = pose.transform_point3(anchor.offset);
            let stride = world.stride_to(body, position);
            let data = &mut self.fixed;
            (data.state.position, data.state.up_frame) = (position, Quat::from_mat3a(&pose.matrix3));
            (data.platform_delta, data.real_velocity) = (stride, stride / data.update_delta_time);
            if !std::mem::replace(&mut self.progress.base.is_settled, true) {
                let (steady, measured) =
                    (self.steady_velocity(world, body, stride), self.velocity_of_base(world, body, stride));
                self.fixed.state.set_inherited_velocity(steady);
                self.fixed.state.set_base_velocity(measured);
                self.progress.travel_end += stride;
            }
            self.progress.base.stride = stride;
        }
        self.progress.base.has_travelled = true;
        let state = &mut self.fixed.state;
        (state.kinematic_velocity, state.dynamic_velocity, state.ground) = (Vec3::ZERO, Vec3::ZERO, None);
        (state.coyote_left, state.jump_buffer_left) = (0.0, 0.0);
    }
}

impl State {
    fn reframe(&mut self, up_frame: Quat) {
        (self.look, self.up_frame) = (reframed(self.look, self.up_frame, up_frame), up_frame);
    }
}

/// A look in another frame. It faces the same way as nearly as its yaw allows.
pub(super) fn reframed(look: Look, from: Quat, to: Quat) -> Look {
    let (sin, cos) = libm::sincosf(look.yaw);
    let back = to.inverse() * from * Vec3::new(sin, 0.0, cos);
    Look::new(look.pitch, libm::atan2f(back.x, back.z))
}
