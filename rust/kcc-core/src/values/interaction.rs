//! A character's lasting relations to bodies and processors.

use serde::{Deserialize, Serialize};

use super::Name;

/// A lasting relation between a character and something else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    /// What sort of relation it is.
    pub kind: InteractionKind,
    /// The body or processor at the other end.
    pub target: Name,
    /// False if it stays on this machine: its target has no stable name, or there were too many.
    pub networked: bool,
}

impl Interaction {
    pub(crate) fn has_processor(&self) -> bool {
        self.kind != InteractionKind::Ignore
    }
}

/// The sorts of [`Interaction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum InteractionKind {
    /// The character touches a body that carries processors.
    Collision,
    /// A processor was added by hand.
    Modifier,
    /// The character passes through a body.
    Ignore,
}
