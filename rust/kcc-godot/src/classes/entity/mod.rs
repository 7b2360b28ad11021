//! `KCCEntity`: a door, a pick-up or a rocket, as scripts and the inspector see it.

mod commands;
mod queries;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D};
use godot::prelude::*;
use kcc_core::entity::Policy;

use super::property_warnings;
use crate::binding::{BoundEntity, EntityBinding, EntityOptions, Shared};
use crate::runner::entities;

/// The values of `prediction`, in order.
const POLICIES: [Policy; 4] = [Policy::Nearby, Policy::Owner, Policy::Everyone, Policy::Nobody];

/// Something that is predicted, corrected and sent like a character, but has no input: a door, a lift, a pick-up or a
/// rocket.
///
/// Its state is its transform and its `networked_properties`. Override `_tick` to change them, or write to them from a
/// character's tick. The colliders under it are in the world at each tick's pose, so characters can ride it. Put it in
/// a scene that every peer loads, or make it with `spawn_predicted`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct KCCEntity {
    /// Which clients simulate it ahead of the server: those with a character within 30 m and the one whose player spawned
    /// it, only that one, all, or none. The others show it as they do another player. Only the server's value counts.
    #[export]
    #[var(get, set, hint = ENUM, hint_string = "Predicted Nearby,Owner Predicted,Predicted,Interpolated")]
    prediction: PhantomVar<i64>,
    /// The names of this node's script variables that are part of its state, as for a character. List every variable
    /// that a tick changes.
    #[export_group(name = "Script State")]
    #[export]
    #[var(get, set)]
    networked_properties: PhantomVar<PackedStringArray>,
    /// Script variables that `_tick` may change without being networked. A debug build warns of any other.
    #[export]
    #[var(get, set)]
    unnetworked_properties: PhantomVar<PackedStringArray>,
    /// Runs every tick twice, even offline, and reports the first thing that comes out different. It finds script state
    /// that would not survive a rollback.
    #[export]
    #[var(get, set)]
    sync_test: PhantomVar<bool>,

    binding: Shared<EntityBinding>,
    is_being_freed: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for KCCEntity {
    fn init(base: Base<Node3D>) -> Self {
        let mut node = base.to_init_gd();
        let handler = node.callable("_on_kcc_script_changed");
        node.connect("script_changed", &handler);
        let binding = Shared::new(node.instance_id(), |log| EntityBinding::new(node, log));
        let (prediction, networked_properties, unnetworked_properties, sync_test) = Default::default();
        Self {
            prediction,
            networked_properties,
            unnetworked_properties,
            sync_test,
            binding,
            is_being_freed: false,
            base,
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as Note;
        let binding = self.binding.clone();
        match what {
            Note::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                EntityBinding::turn_off_interpolation(self.base_mut().upcast_mut());
                binding.join_game(entities::enter_tree);
            }
            Note::PREDELETE => self.is_being_freed = true,
            Note::EXIT_TREE => binding.with(|binding| binding.exit(self.is_being_freed)),
            Note::PAUSED | Note::UNPAUSED => {
                binding.with(|binding| binding.is_paused.set(what == Note::PAUSED))
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        property_warnings::of(&self.to_gd().upcast(), &self.options().networked_properties)
            .iter()
            .map(GString::from)
            .collect()
    }
}

#[godot_api]
#[allow(unused_variables, reason = "the names of the hook's parameters are shown to scripts")]
impl KCCEntity {
    /// For `prediction`: by the clients with a character near it, and by that of the player who spawned it.
    #[constant]
    const PREDICTED_NEARBY: i32 = 0;
    /// For `prediction`: by the client of the player who spawned it.
    #[constant]
    const OWNER_PREDICTED: i32 = 1;
    /// For `prediction`: by every client.
    #[constant]
    const PREDICTED: i32 = 2;
    /// For `prediction`: by no client.
    #[constant]
    const INTERPOLATED: i32 = 3;

    /// Emitted once on every peer for each `emit_event`.
    #[signal]
    fn event_emitted(name: StringName);

    /// An event or a signal that this client predicted did not happen on the server.
    #[signal]
    fn event_cancelled(name: StringName);

    /// Override it for what the entity does by itself. It runs before the characters' ticks, on the server and on each
    /// client that predicts it, and again for each tick that is resimulated. So it must depend only on networked state.
    #[func(virtual, gd_self)]
    fn tick(_this: Gd<Self>, delta: f64) {}

    #[func]
    fn get_prediction(&self) -> i64 {
        let policy = self.options().policy;
        POLICIES.iter().take_while(|&&each| each != policy).count() as i64
    }

    #[func]
    fn set_prediction(&self, prediction: i64) {
        match usize::try_from(prediction).ok().and_then(|index| POLICIES.get(index)) {
            Some(&policy) => self.edit_options(|options| options.policy = policy),
            None => {
                let problem =
                    format!("prediction must be from 0 to 3, but got {prediction}. It keeps its old value.");
                self.binding.log().error("prediction", problem);
            }
        }
    }

    #[func]
    fn get_networked_properties(&self) -> PackedStringArray {
        self.options().networked_properties
    }

    #[func]
    fn set_networked_properties(&self, names: PackedStringArray) {
        self.edit_options(|options| options.networked_properties = names);
    }

    #[func]
    fn get_unnetworked_properties(&self) -> PackedStringArray {
        self.options().unnetworked_properties
    }

    #[func]
    fn set_unnetworked_properties(&self, names: PackedStringArray) {
        self.edit_options(|options| options.unnetworked_properties = names);
    }

    #[func]
    fn get_sync_test(&self) -> bool {
        self.options().sync_test
    }

    #[func]
    fn set_sync_test(&self, enabled: bool) {
        self.edit_options(|options| options.sync_test = enabled);
    }

    #[func(rename = _on_kcc_script_changed)]
    fn on_script_changed(&self) {
        self.edit_options(|_| {});
    }
}

#[godot_dyn]
impl BoundEntity for KCCEntity {
    fn binding(&self) -> Shared<EntityBinding> {
        self.binding.clone()
    }
}

impl KCCEntity {
    /// The binding, for a method that may run a script or move the node, and so must not keep it bound.
    fn unbound(this: &Gd<Self>) -> Shared<EntityBinding> {
        this.bind().binding.clone()
    }

    fn options(&self) -> EntityOptions {
        self.binding.with(|binding| binding.options())
    }

    fn edit_options(&self, edit: impl FnOnce(&mut EntityOptions)) {
        self.binding.with(|binding| binding.edit_options(edit));
        if Engine::singleton().is_editor_hint() && self.base().is_inside_tree() {
            self.to_gd().upcast::<Node>().call_deferred("update_configuration_warnings", &[]);
        }
    }
}
