//! The enums and flags that settings choose from.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

/// A setting with a fixed list of options, numbered from zero.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every option with its label, in the order of their numbers.
    const OPTIONS: &'static [(Self, &'static str)];
}

macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$option_doc:meta])* $option:ident = $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { $($(#[$option_doc])* $option,)* }

        impl Choice for $name {
            const OPTIONS: &'static [(Self, &'static str)] = &[$((Self::$option, $label)),*];
        }

        impl super::Setting for $name {}
    };
}

choice! {
    /// The collider of a character.
    BodyShape {
        /// No collider and no physics query.
        None = "None",
        /// An upright capsule whose lowest point is the character's position.
        Capsule = "Capsule",
    }
}

choice! {
    /// The method of continuous collision detection.
    CcdMode {
        /// Cuts a move into steps shorter than the radius.
        Substep = "Substep",
        /// Solves the whole move against the contacts ahead of it.
        Speculative = "Speculative",
    }
}

choice! {
    /// How a simulated character is drawn between ticks.
    RenderBehavior {
        /// Blends the last two ticks.
        Interpolate = "Interpolate Render",
        /// Simulates onward from the last tick in every frame.
        Predict = "Predict Render",
    }
}

choice! {
    /// What a proxy takes from the server's snapshots.
    ProxyMode {
        /// All networked data and settings.
        Full = "Full",
        /// Position and rotation.
        Transform = "Transform",
    }
}

choice! {
    /// What a script's move takes surfaces for.
    #[non_exhaustive]
    MotionMode {
        /// Floors, walls and ceilings, by their angle.
        Grounded = "Grounded",
        /// Walls, all of them.
        Floating = "Floating",
    }
}

choice! {
    /// What a script's move keeps of a platform's velocity as it leaves the platform.
    #[non_exhaustive]
    PlatformOnLeave {
        /// All of it.
        AddVelocity = "Add Velocity",
        /// All but its downward part.
        AddUpwardVelocity = "Add Upward Velocity",
        /// Nothing.
        DoNothing = "Do Nothing",
    }
}

choice! {
    /// How a character is joined to its movement base.
    #[non_exhaustive]
    BaseLink {
        /// It is carried while it stands on the base. In the air it flies freely.
        Contact = "Contact",
        /// It is carried in the air too, as on a ladder, and its velocities are relative to the base.
        Carried = "Carried",
        /// It is fixed to the base, as in a seat, and makes no move of its own.
        Attached = "Attached",
    }
}

bitflags! {
    /// Optional parts of moving and drawing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Features: u8 {
        /// Continuous collision detection.
        const CCD = 1;
        /// A dead zone on the drawn position.
        const ANTI_JITTER = 2;
        /// Smoothing of wrong predictions.
        const PREDICTION_CORRECTION = 4;
    }

    /// The processors that every character starts with.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct BuiltIns: u8 {
        /// Gravity, jumping, friction and walking.
        const ENVIRONMENT = 1;
        /// Climbing stairs and kerbs.
        const STEP_UP = 2;
        /// Staying on the ground at crests and on the way down.
        const GROUND_SNAP = 4;
        /// Riding on whatever moves underfoot.
        const PLATFORMS = 8;
    }
}

impl super::Setting for Features {}
impl super::Setting for BuiltIns {}
