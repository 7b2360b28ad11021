//! What a controller node shares with the runner.

mod audience;
mod collider;
mod hooks;
mod life_cycle;
mod modifiers;
mod names;
mod placement;
mod processors;
mod recording;
mod signals;
mod snapshots;
mod updates;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

pub use audience::Audience;
pub use collider::push_bodies;
use godot::classes::{AnimatableBody3D, Engine};
use godot::prelude::*;
use kcc_core::character::{CommandError, Pass};
use kcc_core::{BodyId, Character, Command};
use kcc_net::CharacterId;
pub use signals::{Announcement, SignalNames};

use crate::report;
use crate::runner::{Realm, Space};
use crate::scripting::{KCCProcessor, View};

/// The node's properties that are not settings of the core.
#[derive(Clone, Default)]
pub struct Options {
    pub processors: Array<Option<Gd<KCCProcessor>>>,
    pub manual_update: bool,
    pub networked_properties: PackedStringArray,
    pub unnetworked_properties: PackedStringArray,
    pub sync_test: bool,
}

/// Where a spawned character is ticked.
#[derive(Clone)]
pub struct Seat {
    pub realm: Rc<Realm>,
    pub space: Rc<Space>,
    pub id: CharacterId,
}

/// One controller. Each cell is borrowed briefly, and never across a call into a script.
pub struct Agent {
    /// During an update that runs scripts, the character is only here while one of them is running.
    pub character: RefCell<Character>,
    pub options: RefCell<Options>,
    pub scripts: hooks::Scripts,
    pub audience: RefCell<Audience>,
    /// Its identity in its space's world, once the mirror has met it.
    pub body: Cell<Option<BodyId>>,
    /// Whether the tree has paused it.
    pub is_paused: Cell<bool>,
    /// On a client, whether the server is sending it.
    pub is_sent: Cell<bool>,

    node: Gd<AnimatableBody3D>,
    seat: RefCell<Option<Seat>>,
    life: life_cycle::Life,
    placement: placement::Placement,
    collider: collider::Collider,
    recorders: recording::Recorders,
    signals: signals::Signals,
    snapshots: snapshots::Snapshots,
    /// The warnings that have been given, each of which is given once.
    warnings: RefCell<HashSet<String>>,
}

impl Agent {
    pub fn new(node: Gd<AnimatableBody3D>) -> Rc<Self> {
        Rc::new(Self {
            character: RefCell::default(),
            options: RefCell::default(),
            scripts: hooks::Scripts::default(),
            audience: RefCell::default(),
            body: Cell::default(),
            is_paused: Cell::default(),
            is_sent: Cell::default(),
            node,
            seat: RefCell::default(),
            life: life_cycle::Life::default(),
            placement: placement::Placement::default(),
            collider: collider::Collider::default(),
            recorders: recording::Recorders::default(),
            signals: signals::Signals::default(),
            snapshots: snapshots::Snapshots::default(),
            warnings: RefCell::default(),
        })
    }

    /// The node. It is alive for as long as the agent is seated.
    pub fn node(&self) -> &Gd<AnimatableBody3D> {
        &self.node
    }

    pub fn is_seated(&self) -> bool {
        self.seat.borrow().is_some()
    }

    pub fn seat(&self) -> Option<Seat> {
        self.seat.borrow().clone()
    }

    pub fn realm(&self) -> Option<Rc<Realm>> {
        self.seat.borrow().as_ref().map(|seat| seat.realm.clone())
    }

    pub fn space(&self) -> Option<Rc<Space>> {
        self.seat.borrow().as_ref().map(|seat| seat.space.clone())
    }

    pub fn is_in(&self, space: &Rc<Space>) -> bool {
        self.seat.borrow().as_ref().is_some_and(|seat| Rc::ptr_eq(&seat.space, space))
    }

    /// Whether this machine knows where the character really is.
    pub fn is_in_view(&self, character: &Character) -> bool {
        self.is_sent.get() || character.role().has_state_authority()
    }

    /// Carries out a command, or says why not.
    pub fn command(&self, command: Command) {
        self.life.touch();
        // A write to the transform came first, and must not overtake the command.
        if matches!(command, Command::Teleport(_) | Command::SetLookRotation(_) | Command::AddLookRotation(_))
        {
            self.adopt_transform();
        }
        let outcome = self.character.borrow_mut().command(command);
        match outcome {
            Ok(()) => {}
            Err(error @ CommandError::NotAuthority(_)) => self.warn_once(error.to_string()),
            Err(error) => report::error(&self.node, format!("{error}. Nothing was done.")),
        }
    }

    pub fn edit_options(&self, edit: impl FnOnce(&mut Options)) {
        // The old values may hold the last reference to a script, which runs as it is dropped.
        let old = self.options.borrow().clone();
        edit(&mut self.options.borrow_mut());
        drop(old);
        self.scripts.invalidate();
        self.settings_changed();
        if let Some(seat) = self.seat() {
            seat.realm.register(seat.id);
        }
    }

    pub fn settings_changed(&self) {
        self.life.touch();
        if Engine::singleton().is_editor_hint() && self.node.is_inside_tree() {
            self.sync_collider();
            self.node.clone().update_gizmos();
            self.node.clone().call_deferred("update_configuration_warnings", &[]);
        }
    }

    /// Which data the property `data` stands for just now.
    pub fn current_view(&self) -> View {
        let pass = self.character.borrow().pass();
        let is_fixed = pass.map_or_else(
            || Engine::singleton().is_in_physics_frame() || !self.is_seated(),
            |pass| pass != Pass::Render,
        );
        if is_fixed { View::Fixed } else { View::Render }
    }

    /// The realm, if the character may be updated by hand just now.
    pub fn manual_realm(&self, method: &str) -> Option<Rc<Realm>> {
        let problem = match self.realm() {
            None => "needs the character to be in the tree",
            Some(_) if !self.options.borrow().manual_update => "needs manual_update to be on",
            Some(realm) if realm.is_busy() => "cannot be called from a hook or a processor",
            realm => return realm,
        };
        report::error(&self.node, format!("{method} {problem}"));
        None
    }

    pub fn warn_once(&self, message: String) {
        if self.is_first_time(&message) {
            report::warning(&self.node, message);
        }
    }

    fn is_first_time(&self, topic: &str) -> bool {
        self.warnings.borrow_mut().insert(topic.to_owned())
    }
}
