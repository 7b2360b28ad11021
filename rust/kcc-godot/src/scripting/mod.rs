//! The classes, other than the controller, that scripts use.

mod carrier;
mod data;
mod input;
mod platform;
mod processor;
mod properties;

pub use carrier::carried_processor;
pub use data::{KCCData, View};
pub use input::KCCInput;
pub use platform::KCCPlatform;
pub use processor::{Hook, KCCProcessor, Survey};
pub use properties::Properties;
