//! What a [`Session`](crate::Session) needs from the game around it.

use glam::{Affine3A, Vec3};
use kcc_core::character::Pass;
use kcc_core::entity::{Entity, Spawn};
use kcc_core::{Character, Name, PeerId, State, Tick};

/// The game's own handle for a character. It is never sent to another peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterId(pub u64);

/// The game's own handle for an entity. It must differ from that of every character.
pub use CharacterId as EntityId;

/// The game's own handle for one of its worlds, each of which has an origin. It is never sent to another peer.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorldId(pub u64);

/// The transport by which a character's snapshots reach the clients.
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
    /// Nobody runs them, so the character stands still and is not resimulated.
    Paused,
}

/// A character's registration, which says how it takes part in a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The name that every peer knows it by. The built-in transport sends a character only if its name is
    /// stable.
    pub name: Name,
    /// The transport of its snapshots. Only the server's value counts.
    pub carrier: Carrier,
    /// Who runs its forward ticks.
    pub stepping: Stepping,
}

/// A place from which a peer sees the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// Where it is.
    pub position: Vec3,
    /// The way that it looks, or zero for all ways.
    pub facing: Vec3,
}

impl Viewpoint {
    /// A viewpoint at a position, which looks one way.
    pub fn new(position: Vec3, facing: Vec3) -> Self {
        Self { position, facing }
    }
}

/// A session's access to the characters, the world and the network. The game's scripts run inside some of
/// these calls and may free a character at any time, so an id that no longer exists is never an error.
pub trait Game {
    /// Lends a character, if it still exists.
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R>;

    /// Samples the input of the local player or bot, and leaves it in [`Character::input`].
    fn gather_input(&mut self, id: CharacterId);

    /// Sets the world to its state at this tick. It is called once before each tick's simulations. Every
    /// character stands where its fixed data has it, except those in `stand_ins`, which stand at the given
    /// positions. These are the extrapolated proxies and, during a replay, those of this machine's own
    /// characters that do not run the tick.
    fn begin_tick(&mut self, tick: Tick, pass: Pass, stand_ins: &[(CharacterId, Vec3)]);

    /// Puts the platforms whose pose is a function of time where they are at `seconds`, the end of the forward tick
    /// that is about to begin. After a jump of the tick, `past` lists the ticks before it, each with its time: the
    /// game must first work out and keep the poses of those.
    fn move_platforms(&mut self, past: &[(Tick, f64)], seconds: f64) {
        let _ = (past, seconds);
    }

    /// Replaces the platforms' poses at these ticks, each with its time, as the server has turned out to have another
    /// time scale. The last of them is the last tick that ran. Other bodies keep their past.
    #[doc(hidden)]
    fn retime_platforms(&mut self, past: &[(Tick, f64)]) {
        let _ = past;
    }

    /// Runs a tick of these characters, each with its [`Character::input`]. The order does not matter.
    fn simulate(&mut self, ids: &[CharacterId], tick: Tick, pass: Pass);

    /// Runs a tick of an extrapolated proxy (a stand-in), which is the session's own copy of a proxy,
    /// simulated ahead of its snapshots. It runs in that proxy's world and without its scripts.
    fn simulate_stand_in(&mut self, id: CharacterId, stand_in: &mut Character, tick: Tick);

    /// The unscaled pose that this machine has for a movement base (an anchor) in a character's world, at the
    /// end of a tick.
    fn anchor_pose(&mut self, id: CharacterId, body: &Name, tick: Tick) -> Option<Affine3A>;

    /// Whether a ray meets a body that a character collides with. Once a world has been shifted, a client asks this to
    /// check that it has the level where it thinks the server does.
    #[doc(hidden)]
    fn hits_level(&mut self, id: CharacterId, from: Vec3, to: Vec3) -> bool {
        let _ = (id, from, to);
        false
    }

    /// Lends an entity, if it still exists.
    #[doc(hidden)]
    fn with_entity<R>(&mut self, id: EntityId, action: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        let _ = (id, action);
        None
    }

    /// The entities that have come, gone, been renamed or been woken since the last call. The game forgets one once it
    /// [is over](Entity::is_over), and keeps it until then even if it has despawned.
    #[doc(hidden)]
    fn take_entity_changes(&mut self) -> Vec<EntityId> {
        Vec::new()
    }

    /// In this order, runs the logic of those of these entities that [run](Entity::runs) in a tick that has begun. Then
    /// puts all their bodies in the world, for the characters to meet.
    #[doc(hidden)]
    fn tick_entities(&mut self, ids: &[EntityId], tick: Tick, pass: Pass) {
        let _ = (ids, tick, pass);
    }

    /// Takes into these entities' states all that a tick has written to them, or undoes it for those that are not
    /// [in that tick](Entity::is_in_tick).
    #[doc(hidden)]
    fn read_entities(&mut self, ids: &[EntityId], tick: Tick, pass: Pass) {
        let _ = (ids, tick, pass);
    }

    /// Follows a rollback of these entities, each of which has gone back to its own [tick](Entity::tick), or the
    /// [steering](Entity::steer) of rigid bodies.
    #[doc(hidden)]
    fn restore_entities(&mut self, ids: &[EntityId]) {
        let _ = ids;
    }

    /// As much of a shift as there is [room for](kcc_core::World::room_for), for a rigid body at a pose.
    #[doc(hidden)]
    fn room_for_body(&mut self, id: EntityId, pose: Affine3A, shift: Vec3) -> Vec3 {
        let _ = (id, pose);
        shift
    }

    /// Makes the [unborn](Entity::unborn) entity of a spawn that the server has sent, if it can.
    #[doc(hidden)]
    fn make_entity(&mut self, spawn: &Spawn, state: &State) {
        let _ = (spawn, state);
    }

    /// Whether a character is relevant to a peer. A peer is sent nothing about one that is not.
    fn is_visible(&mut self, id: CharacterId, peer: PeerId) -> bool;

    /// Adds the viewpoints that a peer has besides its own characters, as a spectator does. They count for
    /// [`Config::range`](crate::Config::range), and for what is sent first.
    fn add_viewpoints(&mut self, peer: PeerId, viewpoints: &mut Vec<Viewpoint>) {
        let _ = (peer, viewpoints);
    }

    /// Sends an unreliable packet, which may be lost, duplicated or reordered.
    fn send(&mut self, to: PeerId, packet: &[u8]);

    /// Tells the game that a correction moved a predicted character. The error is the old position minus the
    /// new one.
    fn corrected(&mut self, id: CharacterId, error: Vec3);
}
