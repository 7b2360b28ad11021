//! An entity's life, its events and its place in the network.

use godot::classes::RandomNumberGenerator;
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::entity::{Entity, Role};
use kcc_core::{Command, Name};

use super::KCCEntity;
use crate::classes::argument_list::ArgumentList;
use crate::classes::shared_methods::{emit_predicted, random_from, set_visibility_for};

#[godot_api(secondary)]
impl KCCEntity {
    /// Makes an entity from a scene, at a transform in the world, and returns it. It belongs to the same player as this
    /// one. See `KinematicCharacterController.spawn_predicted`.
    #[func(gd_self)]
    fn spawn_predicted(
        this: Gd<Self>,
        scene: Option<Gd<PackedScene>>,
        transform: Transform3D,
    ) -> Option<Gd<KCCEntity>> {
        Self::unbound(&this).with(|binding| binding.spawn(scene, transform))?.try_cast().ok()
    }

    /// Takes it out of the game, on every peer. Call it in a tick, or at any time on the server. The server frees the node
    /// once its events have been emitted. A client that predicts this hides the node until the server agrees.
    #[func]
    fn despawn(&self) {
        self.binding.with(|binding| binding.command("despawn", |entity, _| entity.despawn()));
    }

    /// Whether it has been despawned, or this client has it only in case a rollback brings it back.
    #[func]
    fn is_despawned(&self) -> bool {
        self.entity(|entity| !entity.is_present())
    }

    /// The character or the entity that spawned it. It is null for an entity of a scene, and if this machine does not have
    /// the spawner, as after its player has left.
    #[func]
    fn get_spawner(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.binding.with(|binding| binding.spawner_id())?).ok()
    }

    /// Moves it to a position in the world without passing through what lies between, and without gliding there.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>, position: Vector3) {
        let binding = Self::unbound(&this);
        if binding
            .on_main_thread("teleport", |it| it.command("teleport", |entity, _| entity.mark_teleported()))
            .is_some()
        {
            this.upcast::<Node3D>().set_global_position(position);
        }
    }

    /// Call it in `_tick` when there is nothing to do. If that tick has changed nothing, `_tick` is not called again until
    /// something else changes the entity's state, or calls `wake`.
    #[func]
    fn rest(&self) {
        self.binding.with(|binding| binding.entity.borrow_mut().rest());
    }

    /// Has `_tick` called again after `rest`, and any write to the entity noticed in this tick, wherever it is.
    #[func]
    fn wake(&self) {
        self.binding.with(|binding| {
            binding.entity.borrow_mut().wake();
            binding.touch();
        });
    }

    /// Emits `event_emitted` once on every peer. Call it in a tick, or at any time on the server.
    #[func]
    fn emit_event(&self, name: StringName) {
        self.binding.with(|binding| {
            let name = Name::from(name.to_string().as_str());
            let outcome = Command::EmitEvent(name.clone()).validate().map_err(|error| error.to_string());
            let outcome = outcome.and_then(|()| {
                binding.emit("emit_event", name).map_err(|error| format!("emit_event: {error}"))
            });
            outcome.unwrap_or_else(|problem| binding.log.error("emit_event", problem));
        });
    }

    /// Emits one of this script's own signals once on every peer, as a character's `emit_predicted` does.
    #[func(gd_self)]
    fn emit_predicted(
        this: Gd<Self>,
        signal: Signal,
        #[opt(default = ArgumentList::default())] arguments: ArgumentList,
    ) {
        Self::unbound(&this).on_main_thread("emit_predicted", |binding| {
            let subject = (this.instance_id(), binding.node.get_script(), &*binding.log);
            emit_predicted(subject, &signal, &arguments, |event| {
                binding.emit("emit_predicted", event.pack())
            });
        });
    }

    /// The number of the tick that is running, which is the same on every peer. Outside a tick, that of the last one.
    #[func]
    fn get_tick(&self) -> i64 {
        self.binding.with(|binding| binding.tick().0.into())
    }

    /// A generator for the running tick, which gives the same numbers on every peer and in every resimulation. Each call
    /// in a tick returns another.
    #[func]
    fn get_tick_random(&self) -> Gd<RandomNumberGenerator> {
        random_from(self.binding.with(|binding| {
            let tick = binding.tick();
            binding.entity.borrow_mut().draw_seed(tick)
        }))
    }

    /// Whether the running tick is being repeated after a correction.
    #[func]
    fn is_resimulating(&self) -> bool {
        self.binding.with(|binding| Some(binding.entities()?.running()?.pass)) == Some(Pass::Resimulation)
    }

    /// Whether this machine decides its state: it is the server, or the game is offline.
    #[func]
    fn has_state_authority(&self) -> bool {
        self.entity(|entity| entity.role() == Role::Authority)
    }

    /// Whether this is a client that simulates it ahead of the server.
    #[func]
    fn is_predicted(&self) -> bool {
        self.entity(|entity| entity.role() == Role::Predicted)
    }

    /// Whether this machine knows its state. On a client it is false before the first snapshot, and while the entity is
    /// hidden from that client or out of range.
    #[func]
    fn is_in_view(&self) -> bool {
        self.entity(|entity| entity.role() != Role::Unknown)
    }

    /// On the server: hides it from a peer, or shows it again. That peer then keeps an entity of a scene as it is, and
    /// does not have a spawned one.
    #[func]
    fn set_visibility_for(&self, peer: i64, visible: bool) {
        self.binding.with(|binding| {
            set_visibility_for(&binding.visibility, &binding.log, peer, visible);
            binding.touch();
        });
    }
}

impl KCCEntity {
    fn entity<T: Default>(&self, read: impl FnOnce(&Entity) -> T) -> T {
        self.binding.with(|binding| read(&binding.entity.borrow()))
    }
}
