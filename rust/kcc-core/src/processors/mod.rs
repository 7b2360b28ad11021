//! The stages of an update, and the processors that run in them.
//!
//! The built-in behaviour is four processors like any other: [`Platforms`], [`Environment`], [`StepUp`] and
//! [`GroundSnap`]. A game adds its own through a [`Behavior`].

mod contacts;
mod environment;
mod ground_snap;
mod interactions;
mod pipeline;
mod platforms;
mod rigid_bodies;
mod script_move;
mod sleep;
mod sliding;
mod stages;
mod step_up;
mod travel;
mod update;

use std::rc::Rc;

pub use environment::Environment;
pub use ground_snap::GroundSnap;
pub(crate) use pipeline::collect;
pub use platforms::Platforms;
pub use step_up::StepUp;
pub use update::Update;

use crate::character::Character;
use crate::collision::BodyId;
pub use crate::data::Context;
pub use crate::movement::Scratch;
use crate::values::{InteractionKind, Key, Name};

/// The stages of an update, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Before anything is worked out: the place to change the data's features, friction and acceleration.
    BeginMove,
    /// Decides the data's `gravity`.
    Gravity,
    /// Decides the state's `dynamic_velocity`.
    DynamicVelocity,
    /// Decides the data's `kinematic_direction`.
    KinematicDirection,
    /// Decides the data's `kinematic_tangent`.
    KinematicTangent,
    /// Decides the data's `kinematic_speed`.
    KinematicSpeed,
    /// Decides the state's `kinematic_velocity`.
    KinematicVelocity,
    /// After each CCD step, before the velocities lose what was blocked.
    AfterMoveStep,
    /// After the whole move.
    EndMove,
}

/// A piece of movement logic. It holds no state of its own: what must carry over goes in
/// [`State::variables`](crate::State::variables), where it is kept per character, sent and rolled back.
#[allow(unused_variables, reason = "the default methods name their parameters for the reader")]
pub trait Processor {
    /// Higher runs first in each stage. The built-in processors have 100 to 400.
    fn priority(&self) -> i32 {
        0
    }

    /// Takes part in a stage.
    fn run(&self, stage: Stage, update: &mut Update) {}

    /// Its collision or modifier is about to start. For a collision, returning false puts that off for a tick.
    fn enter(&self, update: &mut Update) -> bool {
        true
    }

    /// Its collision or modifier goes on for another update.
    fn stay(&self, update: &mut Update) {}

    /// Its collision or modifier is about to end. For a collision whose body still exists, returning false
    /// puts that off for a tick.
    fn exit(&self, update: &mut Update) -> bool {
        true
    }

    /// Its collision ends, and that cannot be put off, because its body has been given another processor.
    fn end(&self, update: &mut Update) {
        self.exit(update);
    }

    /// Tells it from the other processors that its body has had on this machine. When the id changes in the middle
    /// of a collision, the [former processor](Behavior::former_processor) exits and then this one enters.
    fn id(&self) -> u64 {
        0
    }

    /// The keys of its variables in the state. They are taken out when its collision or modifier ends.
    fn variables(&self) -> Vec<Key> {
        Vec::new()
    }

    /// The render data has been interpolated instead of simulated.
    fn interpolate(&self, character: &mut Character) {}
}

/// The game's side of a character. `()` is a character with nothing but the built-in processors.
#[allow(unused_variables, reason = "the default methods name their parameters for the reader")]
pub trait Behavior {
    /// An update begins from the character's data: the time to load variables that the game keeps elsewhere.
    fn load(&self, character: &mut Character) {}

    /// The game's own logic, after the input is applied and before the stages.
    fn tick(&self, update: &mut Update) {}

    /// Whether [`Self::tick`] makes the moves of a character that is [moved by its script](Character::moved_by_script).
    /// If not, as for a copy that runs without its script, the character goes on at its velocity.
    #[doc(hidden)]
    fn makes_moves(&self) -> bool {
        false
    }

    /// The game's own logic after the move, before processors enter and exit.
    fn after_move(&self, update: &mut Update) {}

    /// The update is about to end: the time to save those variables.
    fn save(&self, character: &mut Character) {}

    /// Visits the processors that the character always has.
    fn local_processors(&self, visit: &mut dyn FnMut(Rc<dyn Processor>)) {}

    /// The processor of a modifier, or the one that the body of this name carries or carried.
    fn processor(&self, kind: InteractionKind, name: &Name) -> Option<Rc<dyn Processor>> {
        None
    }

    /// The processor with this [id](Processor::id), which the body of this name carried before it got another.
    fn former_processor(&self, name: &Name, id: u64) -> Option<Rc<dyn Processor>> {
        None
    }

    /// Whether [`Self::collides_with`] is worth asking.
    fn filters_collisions(&self) -> bool {
        false
    }

    /// Whether the character collides with a body near it. Asked once an update for each body.
    fn collides_with(&self, character: &mut Character, body: BodyId) -> bool {
        true
    }
}

impl Behavior for () {}
