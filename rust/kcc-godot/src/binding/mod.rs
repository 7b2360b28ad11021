//! Keeping one controller node and its core character alike.
//!
//! A [`Binding`] is made of parts, each of which owns its state. [`sync`] is the one place where values cross between
//! the node and the character. [`life`], [`tick`], [`draw`] and [`recording`] put the parts to work, and [`hooks`]
//! shows the scripts to the core. [`entity`] does all that for the nodes of entities.

pub mod actions;
mod body;
mod cell;
pub mod child_shape;
mod collider;
mod concealment;
mod draw;
mod entity;
mod entity_ties;
mod hooks;
mod ignores;
mod interpolation;
mod life;
mod modifiers;
mod prefetch;
mod presses;
mod processors;
mod recording;
mod scripts;
mod shared;
mod shift;
mod signals;
mod snapshot;
mod sync;
mod tick;
mod transform;
mod visibility;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use body::{engine_delta, is_body};
pub use concealment::Concealment;
pub use entity::{BoundEntity, Entities, EntityBinding, EntityOptions, Owner, Phase, Running};
use godot::classes::{AnimatableBody3D, Engine};
use godot::prelude::*;
use kcc_core::character::{CommandError, Pass};
use kcc_core::collision::Line;
use kcc_core::settings::BuiltIns;
use kcc_core::{BodyId, Character, Command};
use kcc_net::Stepping;
pub use life::Handle;
pub use presses::press_as_proxy;
pub use recording::Verdict;
pub use scripts::Hook;
pub use shared::{Bound, Shared, SharedBinding, binding_of};
pub use signals::{Announcement, SignalNames};
pub use sync::Parts;
pub use visibility::Visibility;

use crate::engine::frames;
use crate::engine::log::Log;

/// The node's properties that are not settings of the core.
#[derive(Clone)]
pub struct Options {
    pub processors: AnyArray,
    pub manual_update: bool,
    pub networked_properties: PackedStringArray,
    pub unnetworked_properties: PackedStringArray,
    pub sync_test: bool,
}

impl Options {
    /// The defaults, with an empty array of the right type for the processors.
    pub fn new(processors: AnyArray) -> Self {
        let (manual_update, networked_properties, unnetworked_properties, sync_test) = Default::default();
        Self { processors, manual_update, networked_properties, unnetworked_properties, sync_test }
    }
}

/// One of a character's two live sets of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Fixed,
    Render,
}

/// One controller. Each cell is borrowed briefly, and never across a call into a script.
pub struct Binding {
    /// The node. It is alive for as long as the character is spawned.
    pub node: Gd<AnimatableBody3D>,
    pub log: Arc<Log>,
    pub character: cell::CharacterCell,
    pub options: RefCell<Options>,
    /// Its identity in its space's world, once the mirror has met it.
    pub body: Cell<Option<BodyId>>,
    /// Who runs its ticks, as of the last physics frame.
    pub stepping: Cell<Stepping>,
    /// Whether the engine has taken its body out of the world, as it does under a disabled process mode.
    is_disabled: Cell<bool>,
    /// The rigid body underfoot, which the engine keeps its capsule off.
    footing: Cell<Option<(InstanceId, Rid)>>,
    /// Where a proxy has been extrapolated to in this frame.
    extrapolated: Cell<Option<glam::Vec3>>,
    /// On a client, whether the server is sending it.
    pub is_sent: Cell<bool>,

    pub life: life::Life,
    pub scripts: scripts::Scripts,
    pub actions: actions::Actions,
    pub processors: processors::Processors,
    pub modifiers: modifiers::Modifiers,
    pub ignores: ignores::Ignores,
    pub recorders: recording::Recorders,
    pub signals: signals::Signals,
    pub snapshot: snapshot::SnapshotProperty,
    pub visibility: RefCell<visibility::Visibility>,
    pub concealment: Concealment,
    pub interpolation: interpolation::DetachedChildren,
    transform: transform::NodeTransform,
    teleport: Cell<shift::Teleport>,
    collider: collider::Collider,
    character_body: body::Body,
    /// The entities as they were before the update that is running, if that is a trial.
    trial: RefCell<Option<(entity::Trial, Rc<Entities>)>>,
    /// What its last query as seen met, and where it looked, for the overlay.
    pub last_seen: RefCell<Option<Box<(kcc_core::tick::View, Line)>>>,
}

impl Binding {
    pub fn new(node: Gd<AnimatableBody3D>, log: Arc<Log>, options: Options) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            character: Default::default(),
            options: RefCell::new(options),
            body: Cell::default(),
            stepping: Cell::default(),
            footing: Cell::default(),
            extrapolated: Cell::default(),
            is_disabled: Cell::default(),
            is_sent: Cell::default(),
            life: Default::default(),
            scripts: scripts::Scripts::new(log.clone()),
            processors: processors::Processors::new(this.clone()),
            modifiers: Default::default(),
            ignores: Default::default(),
            recorders: Default::default(),
            signals: Default::default(),
            snapshot: Default::default(),
            visibility: RefCell::default(),
            concealment: Default::default(),
            interpolation: Default::default(),
            transform: Default::default(),
            teleport: Cell::default(),
            collider: Default::default(),
            character_body: Default::default(),
            trial: RefCell::default(),
            last_seen: RefCell::default(),
            actions: Default::default(),
            node,
            log,
        })
    }

    /// Whether the tree has paused it.
    pub fn is_paused(&self) -> bool {
        self.stepping.get() == Stepping::Paused
    }

    /// Whether this machine knows where the character really is.
    pub fn is_in_view(&self, character: &Character) -> bool {
        self.is_sent.get() || character.role().has_state_authority()
    }

    /// Its body, if other characters and queries can meet it.
    pub fn present_body(&self, character: &Character) -> Option<BodyId> {
        self.body.get().filter(|_| self.is_in_view(character) && !self.is_disabled.get())
    }

    /// Carries out a command, or logs why not. Returns whether it was accepted.
    pub fn command(&self, command: Command) -> bool {
        self.life.touch();
        // A write to the transform came first, and must not overtake the command.
        if matches!(command, Command::Teleport(_) | Command::SetLookRotation(_) | Command::AddLookRotation(_))
        {
            self.read_node(Parts::TRANSFORM);
        }
        if let Command::Teleport(target) = command {
            self.note_teleport(self.transform.position().map_or(glam::Vec3::ZERO, |known| target - known));
        }
        self.warn_of_lost_push(&command);
        let (name, sets_velocity) = (command.name(), matches!(command, Command::SetDynamicVelocity(_)));
        if sets_velocity {
            self.read_node(Parts::BODY);
        }
        let give = if self.is_in_entity_tick() { Character::command_from_entity } else { Character::command };
        let outcome = give(&mut self.character.borrow_mut(), command);
        if sets_velocity && self.character.borrow().pass().is_some() {
            self.write_parts(Parts::BODY);
        }
        match &outcome {
            Ok(()) => {}
            Err(error @ CommandError::NotAuthority(_)) => self.log.warn_once(&error.to_string(), error),
            Err(error) => self.log.error(name, format!("{error}. Nothing was done.")),
        }
        outcome.is_ok()
    }

    /// Environment is what applies jumps and pushes. A processor that takes its place may apply them itself.
    fn warn_of_lost_push(&self, command: &Command) {
        use Command::{
            AddExternalAcceleration, AddExternalForce, AddExternalImpulse, AddExternalVelocity, Jump,
        };
        let is_push = matches!(
            command,
            Jump(_)
                | AddExternalVelocity(_)
                | AddExternalAcceleration(_)
                | AddExternalImpulse(_)
                | AddExternalForce(_)
        );
        let is_applied = || {
            let character = self.character.borrow();
            character.settings.built_in_processors.contains(BuiltIns::ENVIRONMENT)
                || character.takes_pushes_alone()
        };
        if is_push && !is_applied() && !self.processors.decide_dynamic_velocity(&self.options) {
            let advice = "Turn on pushes_without_environment to have jumps and pushes alone.";
            let problem = "does nothing, as Environment is off in built_in_processors";
            self.log.warn_once("lost push", format!("{} {problem}. {advice}", command.name()));
        }
    }

    pub fn edit_options(&self, edit: impl FnOnce(&mut Options)) {
        // The old values may hold the last reference to a script, which runs as it is dropped.
        let old = self.options.borrow().clone();
        edit(&mut self.options.borrow_mut());
        drop(old);
        self.scripts.invalidate();
        self.settings_changed();
    }

    pub fn settings_changed(&self) {
        self.life.touch();
        if !self.life.is_spawned() && Engine::singleton().is_editor_hint() && self.node.is_inside_tree() {
            self.show_in_editor();
            self.node.clone().update_gizmos();
            self.node.clone().call_deferred("update_configuration_warnings", &[]);
        }
    }

    /// Gives the node the capsule that the editor draws.
    pub fn show_in_editor(&self) {
        if is_body(&self.node) { self.collider.remove_shape() } else { self.write_parts(Parts::SHAPE) }
    }

    /// Which data the property `data` stands for just now.
    pub fn current_view(&self) -> View {
        let pass = self.character.borrow().pass();
        let is_fixed = pass
            .map_or_else(|| frames::is_in_physics() || !self.life.is_spawned(), |pass| pass != Pass::Render);
        if is_fixed { View::Fixed } else { View::Render }
    }
}
