//! The order of a frame: ticking and drawing all controllers and entities.
//!
//! The [`Runtime`] has one [`Simulation`] for each multiplayer API, and a simulation one `Space` for each physics space.
//! Nothing has to be added to a project: the runtime puts its own internal nodes in the tree.

mod batch;
mod drawing;
pub mod entities;
mod game;
pub mod life_cycle;
pub mod monitors;
mod nodes;
mod physics_frame;
mod platforms;
mod roster;
mod runtime;
mod shift;
mod simulation;
mod spaces;
mod viewpoints;
mod views;

pub use platforms::Platform;
pub use runtime::Runtime;
pub use simulation::Simulation;
