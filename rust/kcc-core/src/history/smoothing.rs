//! The differences between where a character is and where it is drawn. None of them reaches the simulation.

use glam::{Affine3A, Vec2, Vec3};

use super::LocalState;
use super::glide::Glide;
use crate::collision::SLOP;
use crate::data::{Buttons, Data, Look, Name};
use crate::settings::{Features, LocalSettings, Settings};

/// How quickly a skipped or doubled tick, or the change to or from a platform, fades, per second. Slow enough
/// that the walking speed seems to change by about a tenth.
pub const SLIP_RATE: f32 = 6.0;
/// How quickly the drawn height catches up on stairs, per second.
const STAIR_RATE: f32 = 18.0;

/// How far a render prediction has got since the last tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preview {
    pub alpha: f32,
    /// The presses that it has already acted on.
    pub pressed: Buttons,
    pub step_rise: f32,
    pub has_teleported: bool,
    /// The settings as its hooks have left them.
    pub settings: Option<Settings>,
    pub local_state: LocalState,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Smoothing {
    /// What is left of wrong predictions.
    error: Vec3,
    look_error: Look,
    /// The history lacked the tick of the snapshot that is being replayed from.
    pub is_past_unknown: bool,

    /// What is left of jumps in time and between platforms.
    slip: Vec3,
    /// How far the drawn height lags on stairs, at the last two ticks.
    stairs: [f32; 2],
    /// The offset that followed a movement base in the last frame, and the base, if it came from that one's pose.
    /// There is none before the first frame, or the first after a teleport.
    carried: Option<(Vec3, Option<Name>)>,
    /// How far a proxy has gone since its place on its base was known, and in how many ticks.
    pub beyond_anchor: (Vec3, f32),
    /// The turn that is drawn at once: asked for since the last tick, and made by that tick.
    pub shown_turns: [Look; 2],
    /// The position that anti-jitter holds.
    held: Option<Vec3>,
    /// What has been added to the render data, and must come off before it is simulated further.
    pub applied: (Vec3, Look),
    /// Boxed, as most characters never predict.
    pub preview: Option<Box<Preview>>,
    /// Present in a proxy that has been drawn, and until its offset has faded.
    pub glide: Option<Box<Glide>>,
}

impl Smoothing {
    pub fn show_turn(&mut self, turn: Look) {
        self.shown_turns[0] = self.shown_turns[0].wrapping_add(turn);
    }

    pub fn correct(&mut self, error: Vec3, look_error: Look) {
        self.error += error;
        self.look_error = self.look_error.wrapping_add(look_error);
    }

    /// Lets the drawn pose jump to the truth.
    pub fn drop_errors(&mut self) {
        (self.error, self.look_error, self.held) = Default::default();
    }

    /// Forgets how the character was drawn before a teleport.
    pub fn cut(&mut self) {
        *self = Self { shown_turns: self.shown_turns, beyond_anchor: self.beyond_anchor, ..Self::default() };
    }

    pub fn slip(&mut self, offset: Vec3) {
        self.slip += offset;
    }

    /// Follows an origin shift. All else here is a difference of two positions.
    pub fn shift(&mut self, offset: Vec3) {
        self.held.iter_mut().for_each(|held| *held += offset);
        self.preview.iter_mut().for_each(|preview| preview.local_state.shift(offset));
        self.glide.iter_mut().for_each(|glide| glide.shift(offset));
    }

    /// Takes in a new tick that began at `from`, and in which the base made a stride. `render` still holds the last
    /// frame's data.
    pub fn end_tick(
        &mut self,
        (from, base_stride): (Vec3, Vec3),
        fixed: &Data,
        render: &Data,
        settings: &Settings,
    ) {
        self.shown_turns = [Look::default(), self.shown_turns[0]];
        if fixed.has_teleported {
            return self.cut();
        }
        if self.stairs != [0.0; 2] || fixed.step_rise != 0.0 {
            self.stairs[0] = self.stairs[1];
            self.climb(fixed.step_rise, settings);
            self.catch_up_on_stairs(fixed.update_delta_time);
        }
        if let Some(preview) = self.preview.as_ref().filter(|preview| !preview.has_teleported) {
            let up = settings.up_direction;
            let predicted = render.state.position - self.applied.0 - up * preview.step_rise;
            let simulated =
                from.lerp(fixed.state.position - base_stride - up * fixed.step_rise, preview.alpha);
            self.correct(predicted - simulated, Look::default());
        }
    }

    /// Leaves the drawn height behind by the rise of a stair.
    pub fn climb(&mut self, rise: f32, settings: &Settings) {
        let limit = settings.step_height.max(settings.snap_distance);
        self.stairs[1] = (self.stairs[1] - rise).clamp(-limit, limit);
    }

    pub fn catch_up_on_stairs(&mut self, seconds: f32) {
        let lag = self.stairs[1];
        self.stairs[1] = if lag.abs() < SLOP { 0.0 } else { lag * fade(STAIR_RATE, seconds) };
    }

    /// Throws the render data away for a copy of the fixed data.
    pub fn restart_render(&mut self, render: &mut Data, fixed: &Data) {
        render.clone_from(fixed);
        self.forget_render();
    }

    pub fn forget_render(&mut self) {
        (self.applied, self.preview) = Default::default();
    }

    /// Lets a frame's time pass, and returns what is left of the errors and slips.
    pub fn fade(&mut self, seconds: f32, features: Features, local: &LocalSettings) -> (Vec3, Look) {
        let shrink = |vector: Vec3, share: f32| {
            if vector.length_squared() < SLOP * SLOP { Vec3::ZERO } else { vector * share }
        };
        if self.error != Vec3::ZERO || self.look_error != Look::default() {
            let share = error_left(seconds, features, local);
            self.error = shrink(self.error, share);
            let look = shrink(Vec3::new(self.look_error.pitch, self.look_error.yaw, 0.0), share);
            self.look_error = Look::new(look.x, look.y);
        }
        if self.slip != Vec3::ZERO {
            self.slip = shrink(self.slip, fade(SLIP_RATE, seconds));
        }
        (self.error + self.slip, self.look_error)
    }

    /// Lets a frame's time pass, and returns how far from its place a proxy is drawn.
    #[inline]
    pub fn glide(
        &mut self,
        is_proxy: bool,
        (place, base): (Vec3, Option<(&Name, &Affine3A)>),
        (seconds, features, local): (f32, Features, &LocalSettings),
    ) -> Vec3 {
        if !is_proxy {
            self.glide.take_if(|glide| glide.offset == Vec3::ZERO);
            let Some(glide) = &mut self.glide else { return Vec3::ZERO };
            glide.target = Vec3::ZERO;
        }
        self.glide.get_or_insert_default().advance(place, base, seconds, error_left(seconds, features, local))
    }

    /// How far below or above its place the character is drawn on stairs.
    pub fn stair_lag(&self, alpha: f32, tick_seconds: f32) -> f32 {
        match &self.preview {
            Some(preview) => (self.stairs[1] - preview.step_rise) * fade(STAIR_RATE, alpha * tick_seconds),
            None => self.stairs[0] + (self.stairs[1] - self.stairs[0]) * alpha,
        }
    }

    /// Notes this frame's offset from a movement base that makes this stride in a tick. A change of base changes its
    /// source, and the jump is faded.
    #[inline]
    pub fn carry(&mut self, offset: Vec3, base: Option<&Name>, stride: Vec3, was_carried: bool) {
        let carried = self.carried.get_or_insert_with(|| (offset, base.cloned()));
        if base != carried.1.as_ref() {
            let jump = carried.0 - offset;
            let is_seamless = match (&carried.1, base) {
                // Ground that begins to move has been underfoot all along.
                (None, _) => was_carried,
                // Two parts of one ship are drawn with the same offset, which varies within a tick.
                (Some(_), Some(_)) => jump.length() <= 2.0 * stride.length(),
                (Some(_), None) => false,
            };
            if !is_seamless {
                self.slip += jump;
            }
            carried.1 = base.cloned();
        }
        carried.0 = offset;
    }

    /// Keeps a character in a seat from gliding there, or within it.
    pub fn drop_slip(&mut self) {
        self.slip = Vec3::ZERO;
    }

    /// Anti-jitter: the drawn position follows only once the real one is further off than the tolerance.
    pub fn steady(&mut self, position: Vec3, tolerance: Vec2, up: Vec3) -> Vec3 {
        if tolerance == Vec2::ZERO {
            self.held = None;
            return position;
        }
        let held = self.held.unwrap_or(position);
        let (lag, height) = ((held - position).reject_from_normalized(up), (held - position).dot(up));
        let is_within = lag.length() <= tolerance.x && height.abs() <= tolerance.y;
        let dragged =
            position + lag.clamp_length_max(tolerance.x) + up * height.clamp(-tolerance.y, tolerance.y);
        *self.held.insert(if is_within { held } else { dragged })
    }
}

/// The share of a wrong prediction that is still drawn after a time.
fn error_left(seconds: f32, features: Features, local: &LocalSettings) -> f32 {
    let corrects = features.contains(Features::PREDICTION_CORRECTION);
    if corrects { fade(local.prediction_correction_speed, seconds) } else { 0.0 }
}

/// The share of something that is left after fading at a rate for a time.
fn fade(rate: f32, seconds: f32) -> f32 {
    if rate.is_infinite() { 0.0 } else { libm::expf(-rate * seconds) }
}
