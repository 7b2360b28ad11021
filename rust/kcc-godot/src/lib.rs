//! The `KinematicCharacterController` node for Godot 4. This crate translates: the rules of movement are in
//! `kcc-core` and those of networking in `kcc-net`.
//!
//! | Module | Job |
//! |---|---|
//! | `node` | the controller as scripts and the inspector see it |
//! | `scripting` | the other classes that scripts use: data, input, processors, platforms |
//! | `agent` | what a controller shares with the runner: its character, its transform, its scripts |
//! | `runner` | ticking and drawing all controllers, and carrying their packets |
//! | `mirror` | a copy of the engine's colliders in the core's world |
//! | `editor` | the gizmo, the configuration warnings and the script template |
//! | `debug` | what the debug overlay draws, and recordings |
//!
//! One rule keeps panics from the engine: no borrow that a script could need is held while a script runs. The
//! node is a thin shell round a shared `Agent`, and the runner never binds it.

mod agent;
mod convert;
mod debug;
mod editor;
mod entry;
mod mirror;
mod node;
mod physics_thread;
mod report;
mod runner;
mod scripting;
