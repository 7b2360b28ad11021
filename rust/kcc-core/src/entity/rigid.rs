//! An entity that is a rigid body. Its truth is the server's physics, which a client cannot run again.
//!
//! So a client predicts one by letting its own physics run, and steers that. Each snapshot is compared with the pose that
//! this machine had at the same tick. A part of the error is added to the present, and to the ticks between, so that the next
//! snapshot does not show it again.

use std::collections::VecDeque;

use glam::{Affine3A, Quat, Vec3};

use super::{Entity, Role};
use crate::data::State;
use crate::data::reserved::reserved;
use crate::history::Changes;
use crate::values::{MAX_MAGNITUDE, Moment, Tick};

/// Errors below these are left alone: in metres, radians, metres a second and radians a second. Rounding makes half.
const POSITION_TOLERANCE: f32 = 0.002;
const ANGLE_TOLERANCE: f32 = 0.004;
const VELOCITY_TOLERANCE: f32 = 0.06;
const SPIN_TOLERANCE: f32 = 0.3;
/// How quickly each error is taken out, per second. A bounce that comes a tick early looks like a large error of velocity
/// and spin, and a quick change of place is passed on to the player who touches the body.
const POSITION_RATE: f32 = 15.0;
const ANGLE_RATE: f32 = 20.0;
const VELOCITY_RATE: f32 = 24.0;
const SPIN_RATE: f32 = 2.0;
/// An error of position also shrinks by this many metres a second, so that it ends.
const POSITION_SPEED: f32 = 0.6;
/// With an error above this, in metres, the prediction begins again.
const LOST: f32 = 2.0;
/// It also does once the body has been wrong for this long while the server's is still, in seconds. Steering alone could
/// keep it rocking.
const SETTLING_SECONDS: f32 = 0.2;
/// A body further off than this, in metres, is given five times as long, so that it is not seen to jump.
const SETTLING_DISTANCE: f32 = 0.08;
/// How many ticks of a prediction are kept, at 60 a second, and how far ahead of a snapshot one may begin, in seconds.
const KEPT_TICKS: u32 = 64;
const MAX_LEAP_SECONDS: f32 = 0.4;

/// So many ticks before a snapshot are steered too, as a character may be resimulated from an earlier one.
const BEHIND_TICKS: u32 = 4;

/// A body's pose and velocities in the frame of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kinetics {
    /// Where its origin is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// The velocity of its origin.
    pub velocity: Vec3,
    /// Its angular velocity.
    pub spin: Vec3,
}

/// What only a rigid body has.
#[derive(Clone, Debug, Default)]
pub struct Rigid {
    /// How far it reaches from its origin.
    pub radius: f32,
    /// The last tick in which this machine's player or scripts gave it an impulse.
    pub touched_at: Option<Tick>,
    /// Where this machine's physics had it at the end of the last tick.
    pub simulated: (Vec3, Quat),
    is_held: bool,
    /// The last tick that was compared and found right, or at which the server's body was moving.
    sound_at: Tick,
    /// The last tick that was compared at all.
    compared_at: Tick,
    /// The predicted ticks from a little before that, oldest first.
    track: VecDeque<(Tick, Kinetics)>,
    /// What the physics has yet to get, if the body is to be moved.
    owed: Option<Impulse>,
}

/// What a steering does to a body's velocity and spin.
#[derive(Clone, Copy, Debug)]
pub struct Impulse {
    /// The two.
    pub velocities: [Vec3; 2],
    /// Whether they are added to those that it has, or replace them.
    pub adds: bool,
}

/// A change of a body's prediction, from one of the server's snapshots.
#[derive(Clone, Debug)]
pub struct Steering {
    /// How far the body is to be shifted in the world. Shorten it to what there is room for.
    pub shift: Vec3,
    /// The pose in the world that the shift starts from.
    pub from: Affine3A,
    tick: Tick,
    /// The part of the error that is taken out now.
    error: Kinetics,
    /// The rest of it: a shift, and a turn as a scaled axis.
    rest: [Vec3; 2],
    is_still: bool,
    /// The server's state and kinetics, if the prediction begins from them.
    start: Option<Box<(State, Kinetics)>>,
}

impl Kinetics {
    /// Those of a state, which follows another by some seconds.
    pub fn of(state: &State, earlier: &State, seconds: f32) -> Self {
        let is_turning = seconds > 0.0 && state.continues(earlier);
        let spin =
            if is_turning { turn_between(earlier.up_frame, state.up_frame) / seconds } else { Vec3::ZERO };
        let velocity = if is_turning { state.dynamic_velocity } else { Vec3::ZERO };
        Self { position: state.position, rotation: state.up_frame, velocity, spin }
    }

    fn is_still(&self) -> bool {
        [self.velocity, self.spin] == [Vec3::ZERO; 2]
    }

    fn add(&mut self, change: Self) {
        self.position += change.position;
        self.rotation = (change.rotation * self.rotation).normalize();
        (self.velocity, self.spin) = (self.velocity + change.velocity, self.spin + change.spin);
    }
}

/// The error of a past velocity, less what has been made up since. A body that has bounced or stopped late needs no more.
fn outstanding(truth: Vec3, then: Vec3, now: Vec3) -> Vec3 {
    let (way, size) = (truth - then).normalize_and_length();
    way * (size - (now - then).dot(way).max(0.0).min(size))
}

fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    if from == to { Vec3::ZERO } else { if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() }
}

#[doc(hidden)]
impl State {
    /// Whether a rigid body is frozen, so that no push moves it.
    pub fn is_frozen(&self) -> bool {
        reserved!(is_frozen: bool = false).get(self)
    }

    /// Says whether it is.
    pub fn set_frozen(&mut self, is_frozen: bool) {
        reserved!(is_frozen: bool = false).set(self, is_frozen);
    }

    /// Takes a rigid body's transform. One that has been thrown out of all bounds is kept at their edge.
    pub fn set_body_transform(&mut self, transform: Affine3A) {
        let before = self.up_frame;
        if self.set_transform(transform).is_err() {
            self.position = Vec3::NEG_Y * MAX_MAGNITUDE;
        }
        // Both signs are the same rotation, and the nearer one is shorter to send.
        if self.up_frame.dot(before) < 0.0 {
            self.up_frame = -self.up_frame;
        }
    }
}

impl Entity {
    /// Whether it is a rigid body that this client's own physics moves.
    pub fn is_steered(&self) -> bool {
        self.role == Role::Predicted && self.rigid.as_ref().is_some_and(|rigid| rigid.is_held)
    }

    /// Has a rigid body go back to its snapshots when they are next shown.
    pub fn release(&mut self) {
        self.rigid.iter_mut().for_each(|rigid| rigid.is_held = false);
    }

    /// Its kinetics as the last recorded tick leaves them to the present state.
    pub fn kinetics(&self, tick: Tick) -> Kinetics {
        Kinetics::of(&self.state, self.history.at(tick - 1), 1.0 / self.rate.per_second() as f32)
    }

    /// Works out what the server's `state` and `truth` at a tick mean for the present, which is after `now`. A body that
    /// is not steered yet leaps ahead to it.
    pub fn plan_steering(
        &self,
        (tick, state, truth): (Tick, &State, Kinetics),
        now: Tick,
    ) -> Option<Steering> {
        let (Rigid { track, sound_at, compared_at, .. }, frame) =
            (self.rigid.as_deref()?, self.frames.at(now));
        let seconds_since = |then: Tick| now.since(then) as f32 / self.rate.per_second() as f32;
        let goes_on = self.is_steered() && self.tick == now && state.continues(&self.state);
        let oldest = goes_on.then_some(*compared_at);
        if oldest.is_some_and(|oldest| tick <= oldest) {
            return None;
        }
        let is_near = self.state.position.distance(truth.position) < SETTLING_DISTANCE;
        let patience = SETTLING_SECONDS * if is_near { 1.0 } else { 5.0 };
        let is_unsettled = truth.is_still() && seconds_since(*sound_at) - seconds_since(tick) > patience;
        let own = oldest.filter(|_| !is_unsettled).and_then(|_| track.iter().find(|entry| entry.0 == tick));
        let Some((oldest, (_, own))) =
            oldest.zip(own).filter(|it| it.1.1.position.distance(truth.position) < LOST)
        else {
            let leap = truth.velocity * seconds_since(tick).min(MAX_LEAP_SECONDS);
            let (from, start) = (*frame * state.transform(), Some(Box::new((state.clone(), truth))));
            return Some(Steering {
                shift: frame.transform_vector3(leap),
                from,
                tick,
                error: Kinetics::default(),
                rest: [Vec3::ZERO; 2],
                is_still: false,
                start,
            });
        };
        let beyond =
            |error: Vec3, tolerance: f32| if error.length() > tolerance { error } else { Vec3::ZERO };
        let elapsed = seconds_since(oldest) - seconds_since(tick);
        let share = |rate: f32| 1.0 - libm::expf(-rate * elapsed);
        let present = track.back().map_or(own, |last| &last.1);
        let way = beyond(truth.position - own.position, POSITION_TOLERANCE);
        let turn = beyond(turn_between(own.rotation, truth.rotation), ANGLE_TOLERANCE);
        let error = Kinetics {
            position: way.clamp_length_max(POSITION_SPEED * elapsed + way.length() * share(POSITION_RATE)),
            rotation: Quat::from_scaled_axis(turn * share(ANGLE_RATE)),
            velocity: beyond(outstanding(truth.velocity, own.velocity, present.velocity), VELOCITY_TOLERANCE)
                * share(VELOCITY_RATE),
            spin: beyond(outstanding(truth.spin, own.spin, present.spin), SPIN_TOLERANCE) * share(SPIN_RATE),
        };
        let (shift, from) = (frame.transform_vector3(error.position), self.global_transform(now));
        let rest = [way - error.position, turn * (1.0 - share(ANGLE_RATE))];
        Some(Steering { shift, from, tick, error, rest, is_still: truth.is_still(), start: None })
    }

    /// Carries a plan out. Returns whether the body has changed.
    pub fn steer(
        &mut self,
        Steering { shift, tick, error, rest, is_still, start, .. }: Steering,
        now: Tick,
    ) -> bool {
        let Some(mut rigid) = self.rigid.take() else { return false };
        let first = (tick - self.rate.stretch(BEHIND_TICKS)).max(now - self.rate.stretch(KEPT_TICKS));
        let (shift, is_new) = (self.frames.at(now).inverse().transform_vector3(shift), start.is_some());
        rigid.track.retain(|entry| entry.0 >= first && !is_new);
        rigid.compared_at = tick;
        let has_changed = is_new || error != Kinetics::default();
        if !(is_still && has_changed) {
            rigid.sound_at = tick;
        }
        if let Some((state, truth)) = start.map(|start| *start) {
            let is_smooth = state.continues(&self.state);
            let is_kicked = !rigid.is_held && rigid.touched_at.is_some_and(|then| then + 1 >= now);
            let velocities = if is_kicked { [Vec3::ZERO; 2] } else { [truth.velocity, truth.spin] };
            self.change_role(Role::Predicted);
            self.smoothing.switch(is_smooth);
            rigid.track.extend((first.0..=now.0).map(|each| (Tick(each), truth)));
            (self.state, self.tick, rigid.is_held) = (state, now, true);
            rigid.owed = Some(Impulse { velocities, adds: is_kicked });
        } else if has_changed {
            self.begin_correction();
            rigid.owed = Some(Impulse { velocities: [error.velocity, error.spin], adds: true });
        }
        if has_changed {
            let span = now.since(tick).max(1) as f32;
            let age = |each: Tick| (now.since(each) as f32 / span).min(1.0);
            for (each, kinetics) in &mut rigid.track {
                kinetics.add(Kinetics { position: shift.lerp(error.position, age(*each)), ..error });
            }
            // A character is resimulated from the server's state, which only fits a body that is where the server had it.
            self.retell(rigid.track.iter().map(|&(each, mut kinetics)| {
                let [position, turn] = rest.map(|it| it * age(each));
                kinetics.add(Kinetics {
                    position,
                    rotation: Quat::from_scaled_axis(turn),
                    ..Kinetics::default()
                });
                (each, kinetics)
            }));
            self.smooth_correction();
        }
        self.rigid = Some(rigid);
        has_changed
    }

    /// The impulse that goes with the last steering, in the world, unless it has been taken.
    pub fn take_impulse(&mut self) -> Option<Impulse> {
        let (frame, owed) = (self.frames.latest(), self.rigid.as_mut()?.owed.take()?);
        Some(Impulse { velocities: owed.velocities.map(|each| frame.transform_vector3(each)), ..owed })
    }

    /// The ticks that steering has rewritten.
    pub fn steered_ticks(&self) -> impl Iterator<Item = Tick> {
        self.rigid.iter().flat_map(|rigid| &rigid.track).map(|entry| entry.0)
    }

    /// The moment between `seen` and the present at which it came nearest to a place, given as an offset from its place
    /// then. So a client that draws it ahead can say so, but cannot claim a place where it has never been.
    pub(super) fn moment_nearest(&self, seen: Moment, offset: Vec3) -> Moment {
        let place = |tick: Tick| self.history.at(tick).position;
        let claimed = place(seen.tick).lerp(place(seen.tick + 1), seen.share) + offset;
        let nearest_in = |tick: Tick| {
            let (from, way) = (place(tick), place(tick + 1) - place(tick));
            let share =
                ((claimed - from).dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            (claimed.distance_squared(from + way * share), Moment { tick, share })
        };
        let ticks = seen.tick.0.max((self.tick - self.rate.stretch(KEPT_TICKS)).0)..=self.tick.0;
        ticks.map(Tick).map(nearest_in).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(seen, |best| best.1)
    }

    /// Adds the tick that is ending to a steered body's track.
    pub(super) fn extend_track(&mut self, tick: Tick) {
        let (kinetics, oldest) = (self.kinetics(tick), tick - self.rate.stretch(KEPT_TICKS));
        if let Some(rigid) = self.rigid.as_mut().filter(|_| self.role == Role::Predicted) {
            rigid.track.retain(|entry| (oldest..tick).contains(&entry.0));
            rigid.track.push_back((tick, kinetics));
        }
    }

    /// Makes the history and the state those of a track.
    fn retell(&mut self, track: impl Iterator<Item = (Tick, Kinetics)>) {
        for (index, (tick, kinetics)) in track.enumerate() {
            let state = &mut self.state;
            (state.position, state.up_frame) = (kinetics.position, kinetics.rotation);
            state.dynamic_velocity = kinetics.velocity;
            match index {
                0 => self.history = Changes::new(state.clone()),
                _ => self.history.record(tick, state, self.rate),
            }
        }
        self.is_stirred = true;
    }
}
