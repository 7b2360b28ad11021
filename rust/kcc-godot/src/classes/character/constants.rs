//! The numbers of the settings' options and flags.

use godot::prelude::*;
use kcc_core::settings::{BodyShape, BuiltIns, CcdMode, Features, ProxyMode, RenderBehavior};

use super::KinematicCharacterController;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// For `shape`: no collider and no physics query.
    #[constant]
    const SHAPE_NONE: i32 = BodyShape::None as i32;
    /// For `shape`: a capsule.
    #[constant]
    const SHAPE_CAPSULE: i32 = BodyShape::Capsule as i32;

    /// In `features`: continuous collision detection.
    #[constant]
    const FEATURE_CCD: i32 = Features::CCD.bits() as i32;
    /// In `features`: a dead zone on the drawn position.
    #[constant]
    const FEATURE_ANTI_JITTER: i32 = Features::ANTI_JITTER.bits() as i32;
    /// In `features`: smoothing of wrong predictions.
    #[constant]
    const FEATURE_PREDICTION_CORRECTION: i32 = Features::PREDICTION_CORRECTION.bits() as i32;

    /// For `ccd_mode`: cut a move into steps.
    #[constant]
    const CCD_SUBSTEP: i32 = CcdMode::Substep as i32;
    /// For `ccd_mode`: solve the whole move against the contacts ahead of it.
    #[constant]
    const CCD_SPECULATIVE: i32 = CcdMode::Speculative as i32;

    /// For the authority behaviors: draw a blend of the last two ticks.
    #[constant]
    const INTERPOLATE_RENDER: i32 = RenderBehavior::Interpolate as i32;
    /// For the authority behaviors: simulate in every frame.
    #[constant]
    const PREDICT_RENDER: i32 = RenderBehavior::Predict as i32;

    /// For `proxy_interpolation_mode`: follow all networked data and settings.
    #[constant]
    const PROXY_FULL: i32 = ProxyMode::Full as i32;
    /// For `proxy_interpolation_mode`: follow position and rotation.
    #[constant]
    const PROXY_TRANSFORM: i32 = ProxyMode::Transform as i32;

    /// In `built_in_processors`: gravity, jumping, friction and walking. Its priority is 300.
    #[constant]
    const BUILT_IN_ENVIRONMENT: i32 = BuiltIns::ENVIRONMENT.bits() as i32;
    /// In `built_in_processors`: climbing stairs. Its priority is 200.
    #[constant]
    const BUILT_IN_STEP_UP: i32 = BuiltIns::STEP_UP.bits() as i32;
    /// In `built_in_processors`: staying on the ground. Its priority is 100.
    #[constant]
    const BUILT_IN_GROUND_SNAP: i32 = BuiltIns::GROUND_SNAP.bits() as i32;
    /// In `built_in_processors`: riding on platforms. Its priority is 400.
    #[constant]
    const BUILT_IN_PLATFORMS: i32 = BuiltIns::PLATFORMS.bits() as i32;
}
