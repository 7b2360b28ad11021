//! One character: its settings, its data, and the ways to change them.

mod added_settings;
mod base;
mod begin;
mod commands;
mod contacts;
mod entities;
mod events;
mod intent;
mod interactions;
mod presses;
mod progress;
mod proxy;
mod queue;
mod render;
mod rollback;
mod seat;
mod shift;
mod sleep;
mod teleports;

#[doc(hidden)]
pub use base::ServerBase;
pub(crate) use base::{BaseMove, shared_velocity};
pub use commands::{Command, CommandError};
#[doc(hidden)]
pub use entities::Checkpoint;
#[doc(hidden)]
pub use events::SignalError;
use glam::{Quat, Vec3};
pub use intent::InputDraft;
#[doc(hidden)]
pub use presses::{Inertia, RigidBodies};
pub(crate) use progress::Phase;
use queue::CommandQueue;
pub use render::{Frame, Mount, Pose};
pub use rollback::{Desync, Prediction};
pub(crate) use sleep::{Sleep, SleepKey};

use crate::collision::{BodyId, CrowdMember, Filter};
pub use crate::data::Pass;
use crate::data::{Data, Input, Push};
use crate::history::{Announcer, LocalState, Smoothing};
pub use crate::history::{History, Record, SLIP_RATE};
use crate::settings::{AddedLocalSettings, AddedSettings, LocalSettings, RenderBehavior, Settings};
use crate::values::{Look, Moment, Name, PeerId, Shared, Tick, TickRate};

/// What this machine is to a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The server, driving a character that no player controls.
    Server,
    /// The server, with its own player in control.
    Host,
    /// The server, applying a client's input.
    Remote,
    /// The client in control, which predicts.
    Owner,
    /// Any other client, which interpolates.
    Proxy,
}

impl Role {
    /// Whether this machine's result is the truth.
    pub fn has_state_authority(self) -> bool {
        matches!(self, Self::Server | Self::Host | Self::Remote)
    }

    /// Whether the input is made on this machine.
    pub fn gathers_input(self) -> bool {
        matches!(self, Self::Server | Self::Host | Self::Owner)
    }
}

type AllSettings = (Settings, LocalSettings, (AddedSettings, AddedLocalSettings));

/// A character controller.
#[derive(Clone, Debug)]
pub struct Character {
    /// The networked settings.
    pub settings: Settings,
    /// The local settings.
    pub local: LocalSettings,
    /// The local settings that [`LocalSettings`] has no field for.
    pub added_local: AddedLocalSettings,
    /// The result of the last tick, or the running one.
    pub fixed: Data,
    /// What is drawn. The next tick throws it away.
    pub render: Data,
    /// The input that the next tick applies, or that the last one did.
    pub input: Input,
    /// This machine's id, which decides the [`Role`].
    pub local_peer: PeerId,
    /// On a client whose copy of a movement base is out of step, what the server has said of that base.
    #[doc(hidden)]
    pub server_base: Option<Box<ServerBase>>,
    /// The time at which its player's machine drew what it predicts, when the current input was made.
    #[doc(hidden)]
    pub drawn_at: Option<Moment>,
    /// How far that machine then drew other characters and rigid bodies from their places at the view time, by its own account.
    #[doc(hidden)]
    pub seen_offsets: Shared<(Name, Vec3)>,

    tick_rate: TickRate,
    pub(crate) history: History,
    pub(crate) local_state: LocalState,
    pub(crate) pass: Option<Pass>,
    pub(crate) progress: progress::Progress,
    pub(crate) queue: CommandQueue,
    intent: intent::Intent,
    pub(crate) smoothing: Smoothing,
    announcer: Announcer,
    left_out: Vec<Name>,
    pub(crate) pushes: Vec<Push>,
    pub(crate) presses: Option<Box<presses::Presses>>,
    pub(crate) suppresses_lower: bool,
    pub(crate) sleep: Option<Box<Sleep>>,
    backup: Option<Box<AllSettings>>,
}

impl Default for Character {
    fn default() -> Self {
        Self::new(Settings::default(), LocalSettings::default())
    }
}

impl Character {
    /// A character that is yet to [`spawn`](Self::spawn).
    pub fn new(settings: Settings, local: LocalSettings) -> Self {
        Self {
            settings,
            local,
            added_local: AddedLocalSettings::default(),
            fixed: Data::default(),
            render: Data::default(),
            input: Input::default(),
            local_peer: PeerId::SERVER,
            server_base: None,
            drawn_at: None,
            seen_offsets: Shared::default(),
            tick_rate: TickRate::default(),
            history: History::default(),
            pass: None,
            local_state: LocalState::default(),
            progress: progress::Progress::default(),
            queue: CommandQueue::default(),
            intent: intent::Intent::default(),
            smoothing: Smoothing::default(),
            announcer: Announcer::default(),
            left_out: Vec::new(),
            pushes: Vec::new(),
            presses: None,
            suppresses_lower: false,
            sleep: None,
            backup: None,
        }
    }

    /// Backs up the settings and puts the character in the game, after `tick` and at `tick_rate` ticks a second.
    pub fn spawn(&mut self, position: Vec3, tick: Tick, tick_rate: u32) {
        self.backup = Some(Box::new(self.all_settings()));
        self.history = History::default();
        self.set_tick_rate(TickRate::new(tick_rate));
        self.fixed.tick = tick;
        self.adopt_settings(None);
        self.fixed.state.up_frame = Quat::from_rotation_arc(Vec3::Y, self.settings.up_direction);
        self.place(position, self.fixed.state.look);
    }

    /// Sizes the history and the life of events for another rate than it spawned with.
    #[doc(hidden)]
    pub fn set_tick_rate(&mut self, rate: TickRate) {
        self.tick_rate = rate;
        self.history.set_tick_rate(rate);
        self.announcer.rate = rate;
    }

    pub(crate) fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    /// Changes where the character starts. Unlike a teleport it is no event, so it is meant for the time
    /// before the first tick.
    pub fn place(&mut self, position: Vec3, look: Look) {
        self.fixed.state.position = position;
        self.fixed.state.look = Look::default().turned(look);
        self.fixed.base_position = position;
        self.fixed.desired_position = position;
        self.render.clone_from(&self.fixed);
        self.smoothing = Smoothing::default();
    }

    /// Restores the settings that it spawned with and forgets everything else, ready for a pool. Returns the
    /// character as it was.
    pub fn despawn(&mut self) -> Self {
        let (settings, local, added) = self.backup.as_deref().copied().unwrap_or_else(|| self.all_settings());
        let mut fresh = Self::new(settings, local);
        fresh.set_added_settings(added);
        std::mem::replace(self, fresh)
    }

    fn all_settings(&self) -> AllSettings {
        (self.settings, self.local, self.added_settings())
    }

    /// Whether it has spawned and not despawned since.
    pub fn is_spawned(&self) -> bool {
        self.backup.is_some()
    }

    /// What this machine is to the character.
    pub fn role(&self) -> Role {
        match (self.local_peer, self.settings.input_authority) {
            (PeerId::SERVER, PeerId::NONE) => Role::Server,
            (PeerId::SERVER, PeerId::SERVER) => Role::Host,
            (PeerId::SERVER, _) => Role::Remote,
            (local, authority) if local == authority => Role::Owner,
            _ => Role::Proxy,
        }
    }

    /// How this machine draws the character between ticks.
    pub fn render_behavior(&self) -> RenderBehavior {
        match self.role() {
            Role::Host | Role::Owner => self.settings.input_authority_behavior,
            Role::Server | Role::Remote => self.settings.state_authority_behavior,
            Role::Proxy => RenderBehavior::Interpolate,
        }
    }

    /// The update that is running, if any.
    pub fn pass(&self) -> Option<Pass> {
        self.pass
    }

    /// The render data during a render pass, otherwise the fixed data.
    pub fn data(&self) -> &Data {
        if self.pass == Some(Pass::Render) { &self.render } else { &self.fixed }
    }

    /// The same as [`Self::data`], for writing.
    pub fn data_mut(&mut self) -> &mut Data {
        if self.pass == Some(Pass::Render) { &mut self.render } else { &mut self.fixed }
    }

    /// The position and the settings at a recent moment, as a proxy was drawn at that moment.
    pub fn pose_at(&self, moment: Moment) -> Option<(Vec3, Settings)> {
        let before = self.history.get(moment.tick)?;
        let after =
            self.history.get(moment.tick + 1).filter(|after| !after.data.has_teleported).unwrap_or(before);
        Some((before.data.state.position.lerp(after.data.state.position, moment.share), *before.settings))
    }

    /// The fixed data of recent ticks.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// What this character collides with, for a query. `body` is its identity in the world.
    pub fn filter(&self, body: Option<BodyId>) -> Filter<'_> {
        Filter {
            asker: body,
            interactions: &self.data().state.interactions,
            is_before_carry: self.is_before_carry(),
            hollow_hulls: self.local.suppress_convex_mesh_colliders,
            ..Filter::new(self.settings.collision_mask)
        }
    }

    /// The character as an obstacle to others, where its data has it.
    pub fn as_crowd_member(&self, body: BodyId) -> CrowdMember {
        self.settings.crowd_member(body, self.data().state.position)
    }

    /// Skips the processors that are yet to run in the current stage.
    pub fn suppress_lower_processors(&mut self) {
        self.suppresses_lower = true;
    }

    /// The rigid bodies that the last tick pressed against. A resimulation presses against none.
    pub fn pushes(&self) -> &[Push] {
        &self.pushes
    }

    /// Contacts that no tick reads are not in the history, and stay as they are.
    pub(crate) fn restore_latest_local_state(&mut self) {
        let latest = self.history.latest_local_state();
        if self.networked_contacts() {
            self.restore_local_state(latest);
        } else {
            self.local_state.processors = latest.processors;
        }
    }

    /// A sleeper keeps the contacts that it fell asleep with, so other contacts wake it.
    pub(crate) fn restore_local_state(&mut self, state: LocalState) {
        if state.contacts != self.local_state.contacts {
            self.sleep = None;
        }
        self.local_state = state;
    }

    /// Makes the fixed data the newest record of the history.
    pub(crate) fn record(&mut self) {
        self.history.record(&self.fixed, &self.settings);
        self.history.record_local(&self.local_state, self.networked_contacts());
    }
}
