//! The `KinematicCharacterController` node for Godot 4. This crate translates: the rules of movement are in
//! `kcc-core` and those of networking in `kcc-net`.
//!
//! Each module imports only those listed before it.
//!
//! | Module | Job |
//! |---|---|
//! | `engine` | conversions, direct calls, logging, paths, project settings and threads |
//! | `script` | calling a script, and reading its variables |
//! | `mirror` | a copy of the engine's colliders in the core's world |
//! | `binding` | keeping each node and its core character or entity alike |
//! | `transport` | packets in and out |
//! | `runner` | the order of a frame, for all characters and entities |
//! | `classes` | what scripts see |
//! | `editor` | the gizmo, the icon and the script template |
//! | `entry` | starting and stopping with the engine |
//!
//! One rule keeps panics from the engine: no borrow that a script could need is held while a script runs. The node is
//! a thin shell round a shared `Binding`, and the runner never binds the node.

mod binding;
mod classes;
mod editor;
mod engine;
mod entry;
mod mirror;
mod runner;
mod script;
mod transport;
