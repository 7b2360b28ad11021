//! The one place where values cross between the node and the character: [`Binding::read_node`] one way, and
//! [`Binding::write_node`] the other.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::obj::Gd;
use kcc_core::character::Pose;
use kcc_core::data::{Key, Shared, Value};
use kcc_core::settings::Rule;
use kcc_core::{Character, Command, Look, Role, State};

use super::Binding;
use super::child_shape::Fit;
use super::collider::Shape;
use super::transform::Edit;
use crate::engine::convert::{Bridged, look_of};
use crate::engine::threads;

bitflags::bitflags! {
    /// What the node and the character both have. Each part costs engine calls, so a caller names those that it needs.
    #[derive(Clone, Copy)]
    pub struct Parts: u8 {
        const TRANSFORM = 1;
        /// `collision_layer` and `collision_mask`.
        const LAYERS = 2;
        /// The script's `networked_properties`.
        const VARIABLES = 4;
        /// The engine's capsule. Scripts cannot change it, so it is only written.
        const SHAPE = 8;
        /// A `KCCCharacterBody`'s `velocity` and child shape.
        const BODY = 16;
        /// The linear axis locks.
        const LOCKS = 32;
    }
}

/// What a node is to be given. It is a copy, as writing it may run scripts that need the character.
#[derive(Default)]
pub(super) struct NodeState<'a> {
    pub pose: Option<Pose>,
    /// Moves the physics body to the node too, and says whether that move is a teleport.
    pub body: Option<(&'a mut Gd<PhysicsServer3D>, bool)>,
    pub layers: Option<[u32; 2]>,
    pub shape: Option<Shape>,
    pub locks: Option<u32>,
    pub velocity: Option<Vec3>,
    pub child_shape: Option<Fit>,
    pub variables: Option<Shared<(Key, Value)>>,
    /// Whether to write even those variables that the node is thought to hold, as a script may have changed them.
    pub overwrites: bool,
}

impl NodeState<'_> {
    /// Parts of the running update or, outside one, of the last tick.
    #[inline(always)]
    pub fn of(character: &Character, parts: Parts) -> Self {
        let (settings, state) = (&character.settings, &character.data().state);
        let is_body = parts.contains(Parts::BODY) && character.moved_by_script();
        let pose = || match character.pass() {
            Some(_) => Pose { position: state.position, rotation: state.rotation() },
            None => character.fixed_pose(),
        };
        Self {
            pose: parts.contains(Parts::TRANSFORM).then(|| origin_of(pose(), state)),
            locks: parts.contains(Parts::LOCKS).then(|| character.locked_axes()),
            velocity: is_body.then_some(state.dynamic_velocity),
            child_shape: is_body.then(|| Fit::of(character)).flatten(),
            layers: parts
                .contains(Parts::LAYERS)
                .then_some([settings.collision_layer, settings.collision_mask]),
            shape: parts.contains(Parts::SHAPE).then(|| Shape::of(character)),
            variables: parts.contains(Parts::VARIABLES).then(|| state.variables.clone()),
            ..Self::default()
        }
    }

    /// The pose that a render update has given.
    pub fn drawn(pose: Pose, character: &Character) -> Self {
        Self { pose: Some(origin_of(pose, &character.render.state)), ..Self::default() }
    }

    /// Also undoes what scripts have written to the variables of a character that the server decides.
    #[inline]
    pub fn reverting_variables(mut self, character: &Character) -> Self {
        let variables = &character.fixed.state.variables;
        // Until the first snapshot there is nothing to revert to.
        if !character.role().has_state_authority() && !variables.is_empty() {
            (self.variables, self.overwrites) = (Some(variables.clone()), true);
        }
        self
    }
}

impl Binding {
    /// Takes into the character what scripts have written to the node. Only the main thread may read a node, so on
    /// another the writes wait for the next tick.
    #[inline(always)]
    pub fn read_node(&self, parts: Parts) {
        if !threads::is_main() {
            return;
        }
        // The shape comes first, as it says where the feet are from the node's origin.
        if parts.contains(Parts::BODY) && self.character_body.is_on() && self.life.is_spawned() {
            self.read_body();
        }
        if parts.contains(Parts::LOCKS)
            && let Some(axes) = self.collider.read_locks(&self.node)
        {
            self.character.borrow_mut().set_locked_axes(axes).ok();
        }
        if parts.contains(Parts::TRANSFORM) && self.life.is_spawned() {
            let is_unticked = || is_unticked(&self.character.borrow());
            if let Some(edit) = self.transform.read(&self.node, is_unticked, &self.log) {
                self.take_edit(edit);
            }
        }
        if parts.contains(Parts::LAYERS)
            && let Some([layer, mask]) = self.collider.read_layers(&self.node)
        {
            let settings = &mut self.character.borrow_mut().settings;
            (settings.collision_layer, settings.collision_mask) = (layer, mask);
        }
        if parts.contains(Parts::VARIABLES) {
            self.script().save(|entries| {
                // Outside an update, only the server's writes count, and those of an entity's tick.
                let mut character = self.character.borrow_mut();
                let counts = character.pass().is_some()
                    || character.role().has_state_authority()
                    || self.is_in_entity_tick();
                if counts { character.data_mut().state.set_entries(entries) } else { Ok(()) }
            });
        }
    }

    /// Gives the node whatever it does not have yet.
    #[inline(always)]
    pub(super) fn write_node(&self, state: NodeState) {
        if let Some(pose) = state.pose {
            self.transform.write(&self.node, pose);
        }
        if let Some((server, is_teleport)) = state.body {
            self.transform.move_body(server, is_teleport);
        }
        if let Some(layers) = state.layers {
            self.collider.write_layers(&self.node, layers);
        }
        if let Some(axes) = state.locks {
            self.collider.write_locks(&self.node, axes);
        }
        if let Some(velocity) = state.velocity.filter(|_| self.life.is_spawned()) {
            self.character_body.write_velocity(&self.node, velocity);
        }
        if let Some(fit) = state.child_shape.filter(|_| self.life.is_spawned()) {
            self.character_body.shape.write(&self.node, fit);
        }
        if let Some(shape) = state.shape {
            self.collider.write_shape(&self.node, shape);
        }
        // A script that the write above has notified may have freed the node.
        if let Some(variables) = state.variables.filter(|_| self.life.is_spawned()) {
            let script = self.script();
            if state.overwrites {
                script.properties.invalidate();
            }
            script.load(&variables);
        }
    }

    /// Writes parts of the character as it is now.
    #[inline(always)]
    pub fn write_parts(&self, parts: Parts) {
        let state = NodeState::of(&self.character.borrow(), parts);
        self.write_node(state);
    }

    fn read_body(&self) {
        if let Some(fit) = self.character_body.shape.read(&self.node) {
            let outcome = fit.give_to(&mut self.character.borrow_mut());
            outcome.unwrap_or_else(|error| {
                self.log.error("shape", format!("its shape's {error}. It keeps its capsule."))
            });
        }
        match self
            .character_body
            .read_velocity(&self.node)
            .map(|velocity| Rule::Finite.check("velocity", velocity))
        {
            Some(Ok(velocity)) => self.character.borrow_mut().data_mut().state.dynamic_velocity = velocity,
            Some(Err(error)) => self.log.error("velocity", format!("{error}. It keeps its old value.")),
            None => {}
        }
    }

    /// A new position is a teleport, and a new rotation is a turn. Before the first tick they say where to start.
    fn take_edit(&self, Edit { transform, step, is_turned }: Edit) {
        let is_moved = step.is_some_and(|step| !self.is_shift_in_update(step));
        step.filter(|_| is_moved).into_iter().for_each(|step| self.note_teleport(step));
        let mut character = self.character.borrow_mut();
        let state = &character.data().state;
        let look = Look::new(state.look.pitch, look_of(transform.basis, state.up_frame).yaw);
        let position =
            Vec3::core(transform.origin) - state.up_frame * look.body_rotation() * state.origin_offset();
        if is_unticked(&character) {
            character.place(position, look);
            drop(character);
            self.transform.forget();
            return self.write_parts(Parts::TRANSFORM);
        }
        if character.role() == Role::Proxy {
            return;
        }
        let mut outcome = if is_moved { character.command(Command::Teleport(position)) } else { Ok(()) };
        match (is_turned, character.pass()) {
            (false, _) => {}
            (true, None) => character.show_yaw(look.yaw),
            (true, Some(_)) => outcome = outcome.and(character.command(Command::SetLookRotation(look))),
        }
        drop(character);
        if let Err(error) = outcome {
            self.log.error("transform", format!("{error}. The write to the transform is lost."));
        }
    }
}

/// The pose of the node, whose origin need not be at the feet.
#[inline]
pub(super) fn origin_of(feet: Pose, state: &State) -> Pose {
    let offset = state.origin_offset();
    if offset == Vec3::ZERO {
        feet
    } else {
        Pose { position: feet.position + feet.rotation * offset, ..feet }
    }
}

pub(super) fn is_unticked(character: &Character) -> bool {
    character.history().latest_tick().is_none() && character.pass().is_none()
}
