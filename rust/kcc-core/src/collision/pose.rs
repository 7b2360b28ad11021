//! Where a body is, where it was, and where it is part of the way through a tick.

use std::collections::VecDeque;

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use super::Bounds;
use crate::values::{MAX_MAGNITUDE, Tick, TickRate};

/// How a body got to a new pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Travel {
    /// Through everything in between, carrying riders and pushing what is in its way.
    Swept,
    /// At once.
    Jump,
}

/// Splits a transform into a rigid pose and the scale, shear or mirroring that comes before it. Returns `None`
/// if it is not finite or squashes space flat.
pub(super) fn split(transform: Affine3A) -> Option<(Affine3A, Mat3A)> {
    /// Scales are rounded to this many steps a unit, so that turning a body does not seem to rescale it.
    const SCALE_STEPS: f32 = 65_536.0;
    let matrix = transform.matrix3;
    let is_sane = transform.to_cols_array().iter().all(|part| part.abs() <= MAX_MAGNITUDE);
    if !is_sane || !matrix.inverse().is_finite() {
        return None;
    }
    let x = matrix.x_axis.try_normalize()?;
    let y = matrix.y_axis.reject_from_normalized(x).try_normalize()?;
    let rotation = Mat3A::from_cols(x, y, x.cross(y));
    let stretch = rotation.transpose() * matrix;
    let rounded = |axis: glam::Vec3A| {
        let steps = libm::scalbnf(SCALE_STEPS, -libm::roundf(libm::log2f(axis.length())) as i32);
        (axis * steps).round() / steps
    };
    let stretch = Mat3A::from_cols(rounded(stretch.x_axis), rounded(stretch.y_axis), rounded(stretch.z_axis));
    Some((Affine3A { matrix3: rotation, translation: transform.translation }, stretch))
}

/// The transform a share of the way from one to another.
pub(crate) fn blend_poses(from: &Affine3A, to: &Affine3A, share: f32) -> Affine3A {
    let translation = from.translation + (to.translation - from.translation) * share;
    if from.matrix3 == to.matrix3 {
        return Affine3A { translation, ..*from };
    }
    let [(from_scale, from, _), (to_scale, to, _)] = [from, to].map(Affine3A::to_scale_rotation_translation);
    let (scale, rotation) = (from_scale.lerp(to_scale, share), from.slerp(to, share));
    Affine3A::from_scale_rotation_translation(scale, rotation, translation.into())
}

/// The poses of a body in recent ticks, kept only for the ticks in which it moved.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    /// The pose before the first of the moves.
    rest: Affine3A,
    moves: VecDeque<(Tick, Affine3A, Travel)>,
}

impl Trail {
    /// How many ticks back a body can be put at 60 ticks a second. It is twice a character's history.
    const TICKS: u32 = 128;

    pub fn new(rest: Affine3A) -> Self {
        Self { rest, moves: VecDeque::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    pub fn latest(&self) -> Affine3A {
        self.moves.back().map_or(self.rest, |entry| entry.1)
    }

    pub fn record(&mut self, tick: Tick, pose: Affine3A, travel: Travel) {
        match self.moves.binary_search_by_key(&tick, |entry| entry.0) {
            Ok(index) => self.moves[index] = (tick, pose, travel),
            Err(index) => self.moves.insert(index, (tick, pose, travel)),
        }
    }

    pub fn forget_after(&mut self, tick: Tick) {
        self.moves.truncate(self.moves.partition_point(|entry| entry.0 <= tick));
    }

    /// Forgets the moves that are too old to matter, and all of them if time has gone backwards.
    pub fn prune(&mut self, now: Tick, rate: TickRate) {
        let restarted = self.moves.back().is_some_and(|entry| entry.0 > now);
        while let Some(&(tick, pose, _)) = self.moves.front()
            && (restarted || tick < now - rate.stretch(Self::TICKS))
        {
            self.rest = pose;
            self.moves.pop_front();
        }
    }

    /// Moves every pose. Those at the latest position go to `place` instead, if there is one.
    pub fn shift(&mut self, offset: Vec3, place: Option<Vec3>) {
        let latest = self.latest().translation;
        for pose in self.moves.iter_mut().map(|entry| &mut entry.1).chain([&mut self.rest]) {
            let place = place.filter(|_| pose.translation == latest);
            pose.translation = place.unwrap_or(Vec3::from(pose.translation) + offset).into();
        }
    }

    /// The pose at the end of a tick and, if it was swept there, the pose at its start.
    pub fn at(&self, tick: Tick) -> (Affine3A, Option<Affine3A>) {
        let count = self.moves.partition_point(|entry| entry.0 <= tick);
        let after = |count: usize| count.checked_sub(1).map_or(self.rest, |index| self.moves[index].1);
        let is_swept = count > 0 && matches!(self.moves[count - 1], (when, _, Travel::Swept) if when == tick);
        (after(count), is_swept.then(|| after(count - 1)))
    }
}

/// A body's move in one tick: a steady turn about its origin, which goes in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    /// The body's origin at the end of the tick.
    pub pivot: Vec3,
    /// How far the origin went.
    pub shift: Vec3,
    /// The axis of the turn, times its angle.
    pub turn: Vec3,
}

impl Motion {
    pub(super) fn between(start: &Affine3A, end: &Affine3A) -> Self {
        let mut turn = Vec3::ZERO;
        if start.matrix3 != end.matrix3 {
            let rotation = Quat::from_mat3a(&(end.matrix3 * start.matrix3.transpose()));
            let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
            turn =
                rotation.xyz().normalize_or_zero() * 2.0 * libm::atan2f(rotation.xyz().length(), rotation.w);
        }
        Self { pivot: end.translation.into(), shift: (end.translation - start.translation).into(), turn }
    }

    /// The same move, measured from another origin.
    pub fn relative_to(self, origin: Vec3) -> Self {
        Self { pivot: self.pivot - origin, ..self }
    }

    /// Takes points of the body from where they end the tick to where they are at a share of it.
    pub fn rewound(&self, time: f32) -> Affine3A {
        let left = 1.0 - time;
        if self.turn == Vec3::ZERO || left == 0.0 {
            return Affine3A::from_translation(self.shift * -left);
        }
        let rotation = Mat3::from_quat(Quat::from_scaled_axis(self.turn * -left));
        Affine3A::from_mat3_translation(rotation, self.pivot - self.shift * left - rotation * self.pivot)
    }

    /// The velocity, in metres a tick, of the body's point that is at `point` at that time.
    pub fn velocity(&self, point: Vec3, time: f32) -> Vec3 {
        self.shift + self.turn.cross(point - (self.pivot - self.shift * (1.0 - time)))
    }

    /// The furthest that any point of the body which passes through the box can travel.
    pub fn reach(&self, bounds: Bounds) -> f32 {
        let arm = bounds.center().distance(self.pivot) + bounds.half().length() + self.shift.length();
        self.shift.length() + self.turn.length() * arm
    }
}

/// The inverse of a transform that neither scales nor shears.
pub(crate) fn invert_rigid(pose: &Affine3A) -> Affine3A {
    let matrix3 = pose.matrix3.transpose();
    Affine3A { matrix3, translation: -(matrix3 * pose.translation) }
}
