//! What a [`Session`](crate::Session) needs from the game around it.

use glam::{Affine3A, Vec3};
use kcc_core::character::Pass;
use kcc_core::{Character, Name, PeerId, Tick};

/// The game's own number for a character. It never travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterId(pub u64);

/// How a character's snapshots reach the clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Carrier {
    /// In the session's own packets, as deltas.
    #[default]
    BuiltIn,
    /// By the game's own means, as self-contained snapshots.
    External,
}

/// Who runs a character's forward ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stepping {
    /// The session, at the end of the physics frame.
    #[default]
    Automatic,
    /// The game, by calling [`Session::step`](crate::Session::step).
    Manual,
    /// Nobody: the character stands still and is not resimulated.
    Paused,
}

/// How a character takes part in a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The name that every peer knows it by. One that is not stable keeps it off the built-in carrier.
    pub name: Name,
    /// How its snapshots travel. Only the server's value counts.
    pub carrier: Carrier,
    /// Who runs its forward ticks.
    pub stepping: Stepping,
}

/// The characters, the world and the wire. The game's scripts run inside some of these calls and may free a
/// character at any time, so an id that is gone is never an error.
pub trait Game {
    /// Lends a character, if it still exists.
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R>;

    /// Asks the local player or bot what it wants, and leaves that in [`Character::input`].
    fn gather_input(&mut self, id: CharacterId);

    /// Puts the world as it is in this tick, with every character where its fixed data now has it, except
    /// that the listed characters stand at the given positions. Called once before each tick's simulations.
    /// While only stand-ins are replayed, the list also has this machine's own characters.
    fn begin_tick(&mut self, tick: Tick, pass: Pass, stand_ins: &[(CharacterId, Vec3)]);

    /// Runs a tick of these characters, each with its [`Character::input`]. The order does not matter.
    fn simulate(&mut self, ids: &[CharacterId], tick: Tick, pass: Pass);

    /// Runs a tick of the session's own copy of a proxy, in that proxy's world and without its scripts.
    fn simulate_stand_in(&mut self, id: CharacterId, stand_in: &mut Character, tick: Tick);

    /// The unscaled pose that this machine has for a moving body in a character's world at the end of a tick.
    fn anchor_pose(&mut self, id: CharacterId, body: &Name, tick: Tick) -> Option<Affine3A>;

    /// Whether a peer may know of a character.
    fn is_visible(&mut self, id: CharacterId, peer: PeerId) -> bool;

    /// Sends a packet that may be lost, repeated or overtaken.
    fn send(&mut self, to: PeerId, packet: &[u8]);

    /// Says that a correction moved a predicted character. The error is the old position less the new.
    fn corrected(&mut self, id: CharacterId, error: Vec3);
}
