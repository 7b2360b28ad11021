//! The classes that scripts see. `KCCInput` is in `script`, as the layers below this one fill it in.

mod argument_list;
mod body_sync;
mod carrier;
mod character;
mod contact;
mod data;
mod entity;
mod exposed;
mod hitbox;
mod math;
mod platform;
mod processor;
mod processor_list;
mod property_warnings;
mod query;
mod recording;
mod shared_methods;
mod space_state;
mod viewpoint;

pub use character::KinematicCharacterController;
