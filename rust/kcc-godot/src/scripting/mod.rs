//! The classes, other than the controller, that scripts use.

mod carrier;
mod data;
mod input;
mod platform;
mod processor;
mod processor_list;
mod properties;

pub use carrier::{KCCProcessorCarrier, carried_processor};
pub use data::{KCCData, View};
pub use input::{InputHandle, KCCInput};
pub use platform::KCCPlatform;
pub use processor::{Hook, KCCProcessor, Survey};
pub use processor_list::ProcessorList;
pub use properties::Properties;
