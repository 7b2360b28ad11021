//! The start of an update: fresh data, the input, and the commands that have waited.

use glam::{Quat, Vec3};

use super::{Character, Command, Phase};
use crate::data::{Context, EventKind, External, Pass};
use crate::movement::RISING;
use crate::settings::Settings;
use crate::values::{Key, Look};

impl Character {
    /// Begins an update of `seconds` on the data of the context's pass. `load` is the game's turn before the input.
    pub(crate) fn begin_update(&mut self, context: &Context, seconds: f32, load: impl FnOnce(&mut Self)) {
        self.pass = Some(context.pass);
        self.progress.tick_start = self.data().state.position;
        self.begin_travel();
        self.progress.interactions = self.data().state.interactions.clone();
        (self.progress.applied, self.progress.draws) = Default::default();
        self.progress.filter_answers.clear();
        (self.progress.phase, self.progress.body) = (Phase::Begun, context.body);
        self.reset_data(context, seconds);
        load(self);
        self.align_to_up();
        self.adopt_settings(None);
        self.apply_input();
        if context.pass != Pass::Render && !self.queue.is_empty() {
            let mut queue = std::mem::take(&mut self.queue);
            queue.drain().for_each(|command| self.apply(command));
            self.queue = queue;
        }
        self.progress.settings = self.settings;
    }

    /// Takes into the data those settings that the game's own logic has changed since the update began.
    pub(crate) fn adopt_changed_settings(&mut self) {
        self.adopt_settings(Some(&{ self.progress.settings }));
    }

    fn reset_data(&mut self, context: &Context, seconds: f32) {
        let (rate, data) = (self.tick_rate, self.data_mut());
        (data.frame, data.tick, data.alpha) = (context.frame, context.tick, 1.0);
        (data.delta_time, data.update_delta_time) = (seconds, seconds);
        (data.base_position, data.desired_position) = (data.state.position, data.state.position);
        (data.jump_impulse, data.external, data.platform_delta) =
            (Vec3::ZERO, External::default(), Vec3::ZERO);
        (data.was_grounded, data.step_rise) = (data.is_grounded(), 0.0);
        (data.has_jumped, data.has_teleported, data.is_crushed) = (false, false, false);
        (data.is_stepping_up, data.is_snapping_to_ground) = (false, false);
        data.hits.clear();
        data.state.events.retain(|event| context.tick < event.expiry(rate));
        self.begin_base(context.pass);
    }

    fn apply_input(&mut self) {
        let Settings { up_direction, jump_speed, mass, jump_buffer_time, allow_client_teleports, .. } =
            self.settings;
        let (direction, aim) = (self.input.direction, self.input.aim);
        let is_jump_pressed = self.input.pressed.contains(Key::JUMP) && !self.moved_by_script();
        if let Some(position) =
            self.input.teleport.filter(|position| allow_client_teleports && position.is_finite())
        {
            self.apply(Command::Teleport(position));
        }
        let data = self.data_mut();
        let state = &mut data.state;
        state.input_direction =
            if direction.is_finite() { direction.clamp_length_max(1.0) } else { Vec3::ZERO };
        if aim != state.aim && aim.pitch.is_finite() && aim.yaw.is_finite() {
            state.look = state.look.turned(state.aim.turn_to(aim));
            state.aim = aim;
        }
        let can_jump = state.ground.is_some() || state.coyote_left > 0.0;
        if can_jump && (is_jump_pressed || state.jump_buffer_left > 0.0) {
            data.jump_impulse = up_direction * (jump_speed * mass);
        } else if is_jump_pressed {
            state.jump_buffer_left = jump_buffer_time + data.update_delta_time;
        }
    }

    /// Fills in the data that starts out as a setting. Given the settings from before the game's tick hook, it
    /// takes only what that hook changed, and leaves what the hook wrote to the data itself.
    pub(super) fn adopt_settings(&mut self, before: Option<&Settings>) {
        let now = self.settings;
        let data = self.data_mut();
        let is_resting = data.is_grounded() && data.state.dynamic_velocity.dot(now.up_direction) <= RISING;
        macro_rules! adopt {
            ($($field:ident = $setting:ident $(if $condition:expr)?;)*) => {$(
                if $($condition &&)? before.is_none_or(|before| before.$setting != now.$setting) {
                    data.$field = now.$setting;
                }
            )*};
        }
        adopt! {
            gravity = gravity;
            kinematic_speed = kinematic_speed;
            features = features;
            built_ins = built_in_processors;
            acceleration = ground_acceleration if is_resting;
            acceleration = air_acceleration if !is_resting;
            friction = ground_friction if is_resting;
            friction = air_friction if !is_resting;
        }
        // A launch ordered since the last tick is no longer slowed by the ground.
        if !is_resting
            && data.is_grounded()
            && before.is_some_and(|before| data.friction == before.ground_friction)
        {
            data.friction = now.air_friction;
        }
    }

    /// Turns the body to the up direction. It pivots about the centre of its round foot, so it stays on its ground.
    pub(crate) fn align_to_up(&mut self) {
        /// Directions closer than this are the same, as a squared distance. It is the rounding of a rotation.
        const ALIGNED: f32 = 1.0e-11;
        let (up, radius) = (self.settings.up_direction, self.settings.radius);
        let state = &mut self.data_mut().state;
        let old = if state.up_frame == Quat::IDENTITY { Vec3::Y } else { state.up_frame * Vec3::Y };
        if old.distance_squared(up) <= ALIGNED || state.is_attached() {
            return;
        }
        let halfway = (old + up).try_normalize().unwrap_or(state.up_frame * Vec3::X);
        let arc = Quat::from_vec4(old.cross(halfway).extend(old.dot(halfway)));
        state.up_frame = (arc * state.up_frame).normalize();
        let pivoted = state.position + (old - up) * radius;
        // A walk round a planet leaves a twist. Back on level ground it goes to the yaw, which scripts take as absolute.
        if up == Vec3::Y {
            let twist = 2.0 * libm::atan2f(state.up_frame.y, state.up_frame.w);
            (state.look, state.up_frame) = (state.look.turned(Look::new(0.0, twist)), Quat::IDENTITY);
        }
        self.travel_to(pivoted);
    }

    /// How many teleports the running update has made.
    pub(crate) fn teleport_count(&self) -> usize {
        let data = self.data();
        let events =
            data.state.events.iter().rev().take_while(|event| data.has_teleported && event.tick == data.tick);
        events.filter(|event| event.kind == EventKind::Teleported).count()
    }
}
