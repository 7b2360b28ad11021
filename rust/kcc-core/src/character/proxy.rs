//! Showing a character that another machine simulates.

use glam::Vec3;

use super::Character;
use super::teleports::Teleports;
use crate::collision::TOUCH;
use crate::data::{Audience, EventKind, Snapshot, State, interpolate};
use crate::settings::ProxyMode;

impl Character {
    /// Makes both the fixed and the render data a blend of two snapshots. A `share` above one extrapolates the
    /// position. Events and other things with nothing in between are those of the snapshot last reached.
    pub fn follow(&mut self, from: &Snapshot, to: &Snapshot, share: f32, tick_seconds: f32) {
        let reached = if share >= 1.0 { to } else { from };
        let is_first = self.history.latest().is_none();
        let is_new_tick = is_first || reached.tick != self.fixed.tick;
        let ticks = to.tick.since(from.tick).max(1) as f32;
        let stride = (to.state.position - from.state.position) / ticks;
        let happened = |snapshot: &Snapshot, kind, after| {
            snapshot.state.events.iter().any(|event| event.kind == kind && event.tick > after)
        };
        let teleports = Teleports::of(&to.state).are_newer(Teleports::of(&from.state), from.tick);
        let has_teleported =
            Teleports::of(&reached.state).are_newer(Teleports::of(&self.fixed.state), self.fixed.tick);
        let mut state = interpolate(&from.state, &to.state, share.min(1.0));
        state.position =
            if teleports { reached.state.position } else { from.state.position + stride * ticks * share };
        self.keep_on_base(&mut state, from, to, share, teleports);
        if is_first {
            self.announcer.skip(&reached.state.events);
        }

        let on_stairs = from.state.ground.zip(to.state.ground).is_some_and(|(a, b)| a.on_edge || b.on_edge);
        if on_stairs && !teleports && !is_first && state.anchor.is_none() {
            let rise = (state.position - self.fixed.state.position).dot(reached.settings.up_direction);
            self.smoothing.climb(rise, &reached.settings);
        }

        let data = &mut self.fixed;
        if reached.settings.proxy_interpolation_mode == ProxyMode::Full {
            if is_new_tick {
                data.was_grounded = data.is_grounded();
                data.has_jumped = !is_first && happened(reached, EventKind::Jumped, data.tick);
            }
            data.state = state;
            data.state.events = reached.state.events.clone();
            data.state.interactions = reached.state.interactions.clone();
            data.real_velocity = if teleports { Vec3::ZERO } else { stride / tick_seconds };
            data.gravity = reached.settings.gravity;
            data.kinematic_speed = reached.settings.kinematic_speed;
            data.kinematic_direction = data.state.input_direction;
            data.kinematic_tangent = data.state.kinematic_velocity.normalize_or_zero();
            self.settings = reached.settings;
            self.settings.radius += (to.settings.radius - reached.settings.radius) * share.min(1.0);
            self.settings.height += (to.settings.height - reached.settings.height) * share.min(1.0);
        } else {
            data.state.take_rows_for(Audience::AllProxies, state);
            data.state.events = reached.state.events.clone();
            // The settings stay as the first snapshot had them, but for those that say what to follow.
            self.settings = self.history.latest().map_or(reached.settings, |record| *record.settings);
            self.settings.proxy_interpolation_mode = ProxyMode::Transform;
            self.settings.input_authority = reached.settings.input_authority;
        }
        // A lone snapshot has no travel that leads to it, as when a character comes back into view.
        let is_cut = from.tick == to.tick
            && data.state.position.distance(self.render.state.position)
                >= self.local.teleport_threshold.max(TOUCH);
        data.has_teleported = !is_first && (has_teleported || is_cut);
        if data.has_teleported {
            self.smoothing.cut();
        }
        data.tick = reached.tick;
        data.alpha = share.min(1.0);
        (data.delta_time, data.update_delta_time) = (tick_seconds, tick_seconds);
        (data.base_position, data.desired_position) = (from.state.position, to.state.position);
        data.features = self.settings.features;
        self.render.clone_from(data);
        self.smoothing.forget_render();
        if is_new_tick {
            self.record();
        }
    }

    /// Says that the last blend does not go on from the one before it, so that the proxy is to glide there.
    #[doc(hidden)]
    pub fn smooth_jump(&mut self) {
        self.smoothing.glide.iter_mut().for_each(|glide| glide.has_jumped = true);
    }

    /// Has the proxy drawn this far from its blend, once it has glided there.
    #[doc(hidden)]
    pub fn draw_ahead(&mut self, offset: Vec3) {
        self.smoothing.glide.iter_mut().for_each(|glide| glide.target = offset);
    }

    /// How far from its blend the proxy was last drawn.
    #[doc(hidden)]
    pub fn drawn_offset(&self) -> Vec3 {
        self.smoothing.glide.as_ref().map_or(Vec3::ZERO, |glide| glide.offset)
    }

    /// Two snapshots on one movement base give a place on it. Otherwise the place is that of the snapshot last reached,
    /// and the move since then is added when the proxy is drawn.
    fn keep_on_base(
        &mut self,
        state: &mut State,
        from: &Snapshot,
        to: &Snapshot,
        share: f32,
        teleports: bool,
    ) {
        let (reached, beyond) = if share >= 1.0 { (to, share - 1.0) } else { (from, share) };
        self.smoothing.beyond_anchor = Default::default();
        if from.state.is_attached() != to.state.is_attached() {
            (state.look, state.up_frame) = (reached.state.look, reached.state.up_frame);
        }
        let (Some(anchor), Some(known)) = (&mut state.anchor, &reached.state.anchor) else { return };
        match from.state.anchor.as_ref().filter(|_| from.state.shares_base(&to.state)) {
            _ if teleports => anchor.offset = known.offset,
            Some(earlier) => anchor.offset += (known.offset - earlier.offset) * beyond,
            None => {
                let ticks = to.tick.since(from.tick) as f32 * beyond;
                self.smoothing.beyond_anchor = (state.position - reached.state.position, ticks);
                state.set_base_heading(reached.state.base_heading());
            }
        }
    }
}
