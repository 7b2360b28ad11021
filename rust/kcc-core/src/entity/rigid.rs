//! An entity that is a rigid body. Its truth is the server's physics, which a client cannot run again.
//!
//! So a client predicts one by letting its own physics run, and steers that. Each snapshot is compared with the pose that
//! this machine had at the same tick. The error is added to the present, and to the ticks between, so that the next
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
/// How quickly an error of velocity is taken out, per second. A bounce that comes a tick early looks like a large one.
const VELOCITY_RATE: f32 = 12.0;
/// With an error above this, in metres, the prediction begins again.
const LOST: f32 = 2.0;
/// How many ticks of a prediction are kept, at 60 a second, and how far ahead of a snapshot one may begin, in seconds.
const KEPT_TICKS: u32 = 64;
const MAX_LEAP_SECONDS: f32 = 0.4;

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
    /// The predicted ticks from the one that was last compared, oldest first.
    track: VecDeque<(Tick, Kinetics)>,
    /// The changes of velocity and spin that the physics has yet to get, if it is to be moved.
    owed: Option<[Vec3; 2]>,
}

/// A change of a body's prediction, from one of the server's snapshots.
#[derive(Clone, Debug)]
pub struct Steering {
    /// How far the body is to be shifted in the world. Shorten it to what there is room for.
    pub shift: Vec3,
    /// The pose in the world that the shift starts from.
    pub from: Affine3A,
    tick: Tick,
    error: Kinetics,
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

    fn add(&mut self, change: Self) {
        self.position += change.position;
        self.rotation = (change.rotation * self.rotation).normalize();
        (self.velocity, self.spin) = (self.velocity + change.velocity, self.spin + change.spin);
    }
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
        let (track, frame) = (&self.rigid.as_ref()?.track, self.frames.at(now));
        let seconds_since = |then: Tick| now.since(then) as f32 / self.rate.per_second() as f32;
        let goes_on = self.is_steered() && self.tick == now && state.continues(&self.state);
        let oldest = track.front().map(|first| first.0).filter(|_| goes_on);
        if oldest.is_some_and(|oldest| tick <= oldest) {
            return None;
        }
        let own = oldest.and_then(|_| track.iter().find(|entry| entry.0 == tick));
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
                start,
            });
        };
        let beyond =
            |error: Vec3, tolerance: f32| if error.length() > tolerance { error } else { Vec3::ZERO };
        let share = 1.0 - libm::expf(-VELOCITY_RATE * (seconds_since(oldest) - seconds_since(tick)));
        let error = Kinetics {
            position: beyond(truth.position - own.position, POSITION_TOLERANCE),
            rotation: Quat::from_scaled_axis(beyond(
                turn_between(own.rotation, truth.rotation),
                ANGLE_TOLERANCE,
            )),
            velocity: beyond(truth.velocity - own.velocity, VELOCITY_TOLERANCE) * share,
            spin: beyond(truth.spin - own.spin, SPIN_TOLERANCE) * share,
        };
        let (shift, from) = (frame.transform_vector3(error.position), self.global_transform(now));
        Some(Steering { shift, from, tick, error, start: None })
    }

    /// Carries a plan out. Returns whether the body has changed.
    pub fn steer(&mut self, Steering { shift, tick, error, start, .. }: Steering, now: Tick) -> bool {
        let Some(mut rigid) = self.rigid.take() else { return false };
        let (shift, is_new) = (self.frames.at(now).inverse().transform_vector3(shift), start.is_some());
        rigid.track.retain(|entry| entry.0 >= tick && !is_new);
        let has_changed = is_new || error != Kinetics::default();
        if let Some((state, truth)) = start.map(|start| *start) {
            let is_smooth = state.continues(&self.state);
            let velocity = truth.velocity - self.state.dynamic_velocity;
            self.change_role(Role::Predicted);
            self.smoothing.switch(is_smooth);
            let first = tick.max(now - self.rate.stretch(KEPT_TICKS));
            rigid.track.extend((first.0..=now.0).map(|each| (Tick(each), truth)));
            (self.state, self.tick, rigid.is_held) = (state, now, true);
            rigid.owed = Some([velocity, Vec3::ZERO]);
        } else if has_changed {
            self.begin_correction();
            rigid.owed = Some([error.velocity, error.spin]);
        }
        if has_changed {
            let span = now.since(tick).max(1) as f32;
            for (each, kinetics) in &mut rigid.track {
                let share = 1.0 - now.since(*each) as f32 / span;
                kinetics.add(Kinetics { position: error.position.lerp(shift, share), ..error });
            }
            self.retell(&rigid.track);
            self.smooth_correction();
        }
        self.rigid = Some(rigid);
        has_changed
    }

    /// The changes of velocity and spin that go with the last steering, in the world, unless they have been taken.
    pub fn take_steering(&mut self) -> Option<[Vec3; 2]> {
        let frame = self.frames.latest();
        Some(self.rigid.as_mut()?.owed.take()?.map(|change| frame.transform_vector3(change)))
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
    fn retell(&mut self, track: &VecDeque<(Tick, Kinetics)>) {
        for (index, &(tick, kinetics)) in track.iter().enumerate() {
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
