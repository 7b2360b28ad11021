//! The render update: the pose to draw between two ticks.

use glam::{Affine3A, Quat, Vec3};

use super::{Character, Role};
use crate::data::{Look, blend};
use crate::settings::{BaseLink, Features};

/// Where a character's body is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The feet.
    pub position: Vec3,
    /// The rotation, without the pitch of the look.
    pub rotation: Quat,
}

/// One drawn frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// Its number.
    pub number: u64,
    /// How far it is from the last tick to the next, from 0 to 1.
    pub alpha: f32,
    /// The time since the frame before it.
    pub seconds: f32,
    /// The body of the character's [anchor](crate::State::anchor), if it is known how that is drawn.
    pub mount: Option<Mount>,
}

/// A movement base, as it is drawn: the body that a character rides.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// The unscaled pose at which it is drawn.
    pub drawn: Affine3A,
    /// Its poses at the end of the tick before last, and of the last.
    pub simulated: [Affine3A; 2],
}

impl Mount {
    /// How far it is drawn turned about `up`, beyond where it was at a share of the last tick.
    fn turn_since(&self, share: f32, up: Vec3) -> f32 {
        let [before, after] = self.simulated.map(|pose| {
            let turn = Quat::from_mat3a(&(self.drawn.matrix3 * pose.matrix3.transpose()));
            2.0 * libm::atan2f(turn.xyz().dot(up) * turn.w.signum(), turn.w.abs())
        });
        before + (after - before) * share
    }
}

impl Character {
    /// The pose after the last tick, with any teleport or shown turn that waits for the next.
    pub fn fixed_pose(&self) -> Pose {
        let position = self.pending_teleport().unwrap_or(self.fixed.state.position);
        let look = self.fixed.state.look.turned(self.smoothing.shown_turns[0]);
        Pose { position, rotation: self.fixed.state.up_frame * look.body_rotation() }
    }

    /// Brings the render data up to this frame, smooths it, and returns the pose to draw.
    pub fn render_update(&mut self, frame: &Frame) -> Pose {
        let role = self.role();
        let is_predicted = self.smoothing.preview.is_some();
        self.remove_smoothing();
        if role != Role::Proxy {
            if !is_predicted {
                self.interpolate_ticks(frame.alpha);
            }
            self.render.alpha = frame.alpha;
        } else {
            self.smoothing.catch_up_on_stairs(frame.seconds);
        }
        self.render.frame = frame.number;

        let carried = self.carried_offset(frame, is_predicted);
        let turn =
            frame.mount.as_ref().map_or(0.0, |mount| self.carried_turn(mount, frame.alpha, is_predicted));

        let (features, up) = (self.render.features, self.settings.up_direction);
        let (error, look_error) = self.smoothing.fade(frame.seconds, features, &self.local);
        let stairs = self.smoothing.stair_lag(frame.alpha, self.fixed.update_delta_time);
        let state = &mut self.render.state;
        let unsmoothed = (state.position, state.look);
        state.position += error + carried + up * stairs;
        let base = self.fixed.state.anchor.as_ref().zip(frame.mount.as_ref());
        let place = (state.position, base.map(|(anchor, mount)| (&anchor.body, &mount.drawn)));
        state.position +=
            self.smoothing.glide(role == Role::Proxy, place, (frame.seconds, features, &self.local));
        state.look = state.look.turned(Look::new(look_error.pitch, look_error.yaw + turn));
        self.smoothing.applied = (state.position - unsmoothed.0, unsmoothed.1.turn_to(state.look));

        if let Some(mount) = frame.mount.as_ref().filter(|_| state.is_attached()) {
            state.up_frame = Quat::from_mat3a(&mount.drawn.matrix3);
        }
        let rotation = state.rotation();
        if let Some(position) = self.pending_teleport() {
            return Pose { position, rotation };
        }
        let steadies = features.contains(Features::ANTI_JITTER) && !self.render.has_teleported;
        let tolerance = if steadies { self.local.anti_jitter_distance } else { glam::Vec2::ZERO };
        Pose { position: self.smoothing.steady(self.render.state.position, tolerance, up), rotation }
    }

    /// How far the render data is from its place on the movement base, as that is drawn.
    #[inline]
    fn carried_offset(&mut self, frame: &Frame, is_predicted: bool) -> Vec3 {
        let fixed = &self.fixed;
        let Some((anchor, mount)) = fixed.state.anchor.as_ref().zip(frame.mount.as_ref()) else {
            // A prediction has not moved the platform at all.
            let offset = if is_predicted { self.base_stride() * frame.alpha } else { Vec3::ZERO };
            self.smoothing.carry(offset, None, Vec3::ZERO, false);
            return offset;
        };
        let place = mount.drawn.transform_point3(anchor.offset) - fixed.state.position;
        let (offset, stride) = if self.role() == Role::Proxy {
            let [before, after] = mount.simulated.map(|pose| pose.transform_point3(anchor.offset));
            let (gone, ticks) = self.smoothing.beyond_anchor;
            (place + gone - (after - before) * ticks, after - before)
        } else {
            // Interpolation is behind the platform by the rest of the tick.
            let behind = if is_predicted || fixed.has_teleported { 0.0 } else { 1.0 - frame.alpha };
            (place + self.base_stride() * behind, self.base_stride())
        };
        let was_carried = fixed.platform_delta != Vec3::ZERO;
        self.smoothing.carry(offset, Some(&anchor.body), stride, was_carried);
        if fixed.state.is_attached() {
            self.smoothing.drop_slip();
        }
        offset
    }

    /// How far the look is from its heading on the movement base, as that is drawn.
    fn carried_turn(&self, mount: &Mount, alpha: f32, is_predicted: bool) -> f32 {
        let (fixed, up) = (&self.fixed, self.settings.up_direction);
        let is_carried = fixed.was_grounded || fixed.state.base_link() == BaseLink::Carried;
        if self.moved_by_script() || fixed.state.is_attached() {
            0.0
        } else if self.role() == Role::Proxy {
            fixed.state.base_turn_to(&mount.drawn, up)
        } else if is_carried && !fixed.has_teleported {
            mount.turn_since(if is_predicted || self.is_look_forced() { 1.0 } else { alpha }, up)
        } else {
            0.0
        }
    }

    fn is_look_forced(&self) -> bool {
        self.local.force_predicted_look_rotation && self.role().gathers_input()
    }

    pub(crate) fn remove_smoothing(&mut self) {
        let (offset, turn) = std::mem::take(&mut self.smoothing.applied);
        self.render.state.position -= offset;
        self.render.state.look = self.render.state.look.turned(turn.scaled(-1.0));
    }

    fn interpolate_ticks(&mut self, alpha: f32) {
        let to = &self.fixed.state;
        let previous = self.history.previous().filter(|record| record.data.tick + 1 == self.fixed.tick);
        let from = previous.filter(|_| !self.fixed.has_teleported).map_or(to, |record| &record.data.state);
        let [waiting, made] = self.smoothing.shown_turns;
        let is_forced = self.is_look_forced();
        // Getting into a seat or out of it changes the frame of the look, so there is nothing in between.
        let is_reframed = from.is_attached() != to.is_attached();
        let look = if is_forced {
            self.intended_look()
        } else if self.fixed.has_teleported || previous.is_none() || is_reframed {
            to.look.turned(waiting)
        } else {
            from.look.turned(made).lerp(to.look, alpha).turned(waiting)
        };
        blend(&mut self.render.state, from, to, alpha);
        self.render.state.look = look;
        // Back on level ground, a frame hands its twist to the yaw. Half of that must not be drawn twice.
        if is_reframed || is_forced && to.up_frame == Quat::IDENTITY {
            self.render.state.up_frame = to.up_frame;
        }
    }
}
