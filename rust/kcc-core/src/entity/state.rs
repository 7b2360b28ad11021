//! What an entity keeps in a [`State`].

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::data::State;
use crate::data::reserved::reserved;
use crate::values::MAX_MAGNITUDE;

/// Axes that differ by less than this share of their length are the same. It is the rounding of a product of transforms.
const SAME_AXES: f32 = 5.0e-7;
/// The same for a scale that has been worked out from turned axes.
const SAME_SCALE: f32 = 1.0e-5;
/// An axis that is no longer than this has no direction.
const FLAT: f32 = 1.0e-9;

/// A transform that no state can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its transform must be finite, and within {MAX_MAGNITUDE} m of its parent")]
pub struct BadTransform;

#[doc(hidden)]
impl State {
    /// The state of an entity that is not in the game.
    pub(super) fn absent() -> Self {
        let mut state = Self::default();
        state.set_despawned(true);
        state
    }

    /// Whether an entity is out of the game: not spawned yet, or despawned.
    pub fn is_despawned(&self) -> bool {
        reserved!(is_despawned: bool = false).get(self)
    }

    pub(super) fn set_despawned(&mut self, is_despawned: bool) {
        reserved!(is_despawned: bool = false).set(self, is_despawned);
    }

    /// An entity's transform, in the frame of its parent.
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale(), self.up_frame, self.position)
    }

    /// That transform's rotation and scale.
    pub fn rotation_and_scale(&self) -> (Quat, Vec3) {
        (self.up_frame, self.scale())
    }

    /// Sets that transform, without any shear.
    pub fn set_transform(&mut self, transform: Affine3A) -> Result<(), BadTransform> {
        if !transform.to_cols_array().iter().all(|part| part.abs() <= MAX_MAGNITUDE) {
            return Err(BadTransform);
        }
        self.position = transform.translation.into();
        let old_scale = self.scale();
        let size = old_scale.abs().max_element();
        if transform.matrix3.abs_diff_eq(self.transform().matrix3, SAME_AXES * size) {
            return Ok(());
        }
        let (mut scale, rotation, _) = transform.to_scale_rotation_translation();
        let along =
            |axis: Vec3| transform.transform_vector3(axis).normalize_or_zero().dot(self.up_frame * axis);
        let agreement = Vec3::from(Vec3::AXES.map(along));
        if scale.abs().min_element() <= FLAT {
            // A scale of zero leaves no rotation to be found.
            scale = scale.abs() * agreement.signum();
        } else if scale.x < 0.0 {
            // Any axis could be the mirrored one. The one that has turned furthest leaves the rotation as it was.
            scale = scale.abs();
            scale[agreement.min_position()] *= -1.0;
            self.up_frame =
                Quat::from_mat3a(&(transform.matrix3 * Mat3A::from_diagonal(scale.recip()))).normalize();
        } else {
            self.up_frame = rotation.normalize();
        }
        if !scale.abs_diff_eq(old_scale, SAME_SCALE * size) {
            self.set_scale(scale);
        }
        Ok(())
    }

    /// Whether an entity has come here from an earlier state through all that lies between.
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        !earlier.is_despawned() && self.placements() == earlier.placements()
    }

    /// The transform a share of the way to a later state's.
    pub(super) fn transform_towards(&self, later: &Self, share: f32) -> Affine3A {
        let (scale, rotation, position) = self.parts_towards(later, share);
        Affine3A::from_scale_rotation_translation(scale, rotation, position)
    }

    /// The scale, the rotation and the position of that transform. A share above one extrapolates the position.
    pub(super) fn parts_towards(&self, later: &Self, share: f32) -> (Vec3, Quat, Vec3) {
        if share == 1.0 || !later.continues(self) {
            let reached = if share >= 1.0 { later } else { self };
            return (reached.scale(), reached.up_frame, reached.position);
        }
        let (from, to, within) = (self.up_frame, later.up_frame, share.min(1.0));
        (
            self.scale() + (later.scale() - self.scale()) * within,
            if from == to { to } else { from.slerp(to, within) },
            self.position + (later.position - self.position) * share,
        )
    }

    pub(super) fn scale(&self) -> Vec3 {
        let scale = reserved!(scale: Vec3 = Vec3::ONE).get(self);
        if scale.abs().cmple(Vec3::splat(2.0 * MAX_MAGNITUDE)).all() { scale } else { Vec3::ONE }
    }

    pub(super) fn set_scale(&mut self, scale: Vec3) {
        reserved!(scale: Vec3 = Vec3::ONE).set(self, scale);
    }
}
