//! The controller as scripts and the inspector see it. Its settings come from the core's table.

mod base;
mod body;
mod commands;
mod constants;
mod debug_view;
mod entities;
mod events;
mod life_cycle;
mod network;
mod queries;
mod warnings;

use std::sync::OnceLock;

use glam::{Vec2, Vec3};
use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use godot::register::info::PropertyHintInfo;
use kcc_core::settings::{
    BodyShape, BuiltIns, CcdMode, Features, Hint, InvalidValue, ProxyMode, RenderBehavior,
};
use kcc_core::{Character, PeerId};

use super::data::KCCData;
use super::exposed::Exposed;
use super::processor_list::ProcessorList;
use crate::binding::{Bound, Options, SharedBinding, View};
use crate::script::KCCInput;

/// Fetches the added settings, to go with the released ones.
macro_rules! with_both_tables {
    (inherited { $($inherited:tt)* } networked { $($networked:tt)* } local { $($local:tt)* }) => {
        kcc_core::with_added_settings!(order_sections [{ $($networked)* } { $($local)* }]);
    };
}

/// The released local settings come last, as the node's other properties join their group.
macro_rules! order_sections {
    ($networked:tt $local:tt networked $added_networked:tt local $added_local:tt) => {
        flatten! { networked $networked added $added_networked added $added_local local $local }
    };
}

/// Flattens the tables into rows of `[attributes] section name Type hint`.
macro_rules! flatten {
    ($($section:ident { $($group:tt {
        $($(#[doc = $doc:tt])* $name:ident: $type:ident = $default:expr, $rule:expr, $hint:expr;)*
    })* })*) => {
        name_accessors! { [] $($( $group { $([$(#[doc = $doc])*] $section $name $type ($hint))* } )*)* }
    };
}

/// Puts each group's heading on its first row, and leaves out the internal settings.
/// Accessors have a suffix because the base class has a `get_gravity`.
macro_rules! name_accessors {
    ([$($done:tt)*]) => { declare_class! { $($done)* } };
    ([$($done:tt)*] "Internal" $rows:tt $($rest:tt)*) => { name_accessors! { [$($done)*] $($rest)* } };
    ([$($done:tt)*] $group:tt {
        [$($first_doc:tt)*] $first_section:ident $first:ident $first_type:ident $first_hint:tt
        $([$($doc:tt)*] $section:ident $name:ident $type:ident $hint:tt)*
    } $($rest:tt)*) => { pastey::paste! { name_accessors! {
        [
            $($done)*
            [$($first_doc)* #[export_group(name = $group)]]
            $first_section $first $first_type $first_hint [<get_ $first _setting>] [<set_ $first _setting>] [<set_ $first>]
            $([$($doc)*] $section $name $type $hint [<get_ $name _setting>] [<set_ $name _setting>] [<set_ $name>])*
        ]
        $($rest)*
    }}};
}

/// What has a section's setters.
macro_rules! section {
    (networked of $character:expr) => {
        $character.settings
    };
    (local of $character:expr) => {
        $character.local
    };
    (added of $character:expr) => {
        $character
    };
}

macro_rules! read_setting {
    (added $name:ident of $character:expr) => {
        $character.$name()
    };
    ($section:ident $name:ident of $character:expr) => {
        section!($section of $character).$name
    };
}

macro_rules! declare_class {
    ($([$($attribute:tt)*] $section:ident $name:ident $type:ident $hint:tt $getter:ident $setter:ident $store:ident)*) => {
        /// A character that walks any 3D level, and is predicted, corrected and smoothed over the network.
        ///
        /// Its origin is at its feet and it needs no collision shape. Drive it by overriding `_gather_input`, or
        /// with commands such as `set_input_direction`. To let a client control it, set `input_authority` to that
        /// peer's id on the server.
        ///
        /// In physics frames its transform is the simulated pose, and in process frames the drawn one. Writing its
        /// position teleports it, and writing its rotation turns it.
        #[derive(GodotClass)]
        #[class(tool, base = AnimatableBody3D)]
        pub struct KinematicCharacterController {
            $(
                $($attribute)*
                #[export]
                #[var(get = $getter, set = $setter)]
                $name: PhantomVar<<$type as Exposed>::Property>,
            )*
            /// Processors that always run on this character, beside the built-in ones. They are read on spawn.
            /// Keep the list the same on every peer.
            #[export]
            #[var(get, set)]
            processors: PhantomVar<ProcessorList>,
            /// Leaves it to you to call `manual_fixed_update` in each physics frame and `manual_render_update`
            /// in each process frame, so that you decide what runs before and after.
            #[export]
            #[var(get, set)]
            manual_update: PhantomVar<bool>,

            /// The names of this node's script variables that are part of its state: they are sent to clients and
            /// rolled back. List every variable that `_tick` changes, and a child's as `States/Slide:timer`. After a name,
            /// `@owner_only` keeps it from other players, and `@no_blend` has it change with the tick.
            #[export_group(name = "Script State")]
            #[export]
            #[var(get, set)]
            networked_properties: PhantomVar<PackedStringArray>,
            /// Script variables that `_tick` may change without being networked. A debug build warns of any other.
            #[export]
            #[var(get, set)]
            unnetworked_properties: PhantomVar<PackedStringArray>,
            /// Runs every tick twice, even offline, and reports the first field that comes out different. It finds
            /// script state that would not survive a rollback.
            #[export]
            #[var(get, set)]
            sync_test: PhantomVar<bool>,

            /// The whole networked state. List it in a MultiplayerSynchronizer to have that send the character
            /// instead of the addon's own packets, or to send it as spawn state. It is never saved in a scene.
            #[export_group(name = "Synchronizer")]
            #[var(get, set, usage_flags = [EDITOR, READ_ONLY])]
            snapshot: PhantomVar<PackedByteArray>,

            /// The fixed data in a physics frame and the render data otherwise. In a hook, the data being updated.
            #[var(get, no_set)]
            data: PhantomVar<Option<Gd<KCCData>>>,
            /// The result of the last tick, or the running one.
            #[var(get, no_set)]
            fixed_data: PhantomVar<Option<Gd<KCCData>>>,
            /// What is drawn. The next tick replaces it.
            #[var(get, no_set)]
            render_data: PhantomVar<Option<Gd<KCCData>>>,

            binding: SharedBinding,
            /// The fixed and the render data's objects, made when first asked for.
            views: [OnceLock<Gd<KCCData>>; 2],
            base: Base<AnimatableBody3D>,
        }

        impl KinematicCharacterController {
            fn new(base: Base<AnimatableBody3D>, binding: SharedBinding) -> Self {
                Self {
                    $($name: PhantomVar::default(),)*
                    processors: PhantomVar::default(),
                    manual_update: PhantomVar::default(),
                    networked_properties: PhantomVar::default(),
                    unnetworked_properties: PhantomVar::default(),
                    sync_test: PhantomVar::default(),
                    snapshot: PhantomVar::default(),
                    data: PhantomVar::default(),
                    fixed_data: PhantomVar::default(),
                    render_data: PhantomVar::default(),
                    binding,
                    views: Default::default(),
                    base,
                }
            }

            /// How the inspector is to show a setting.
            #[allow(unused_parens, reason = "each hint travels through the macros as one token")]
            fn hint_of(setting: &str) -> Option<PropertyHintInfo> {
                match setting {
                    $(stringify!($name) => Some(<$type as Exposed>::hint($hint)),)*
                    _ => None,
                }
            }
        }

        #[godot_api]
        #[allow(unused_variables, reason = "the names of the hooks' parameters are shown to scripts")]
        impl KinematicCharacterController {
            /// A jump began.
            #[signal]
            fn jumped();
            /// The character came to stand on the ground.
            #[signal]
            fn landed();
            /// The character was teleported.
            #[signal]
            fn teleported();
            /// A body or area came within `extent`. Other players' machines hear only of those that carry a processor.
            #[signal]
            fn collision_entered(collider: Option<Gd<Object>>);
            /// A body or area is no longer within `extent`. The collider is null if it has been freed.
            #[signal]
            fn collision_exited(collider: Option<Gd<Object>>);
            /// The server corrected this machine's prediction. The error is the old position minus the new one.
            #[signal]
            fn corrected(error: Vector3);
            /// On a client: the server has begun or stopped sending this character. Connect it to `set_visible` to draw
            /// the character only while its place is known.
            #[signal]
            fn view_changed(is_in_view: bool);
            /// `emit_event` was called. It fires once on every peer, however often the tick is simulated.
            #[signal]
            fn event_emitted(name: StringName);
            /// On the predicting client: the server never had an event of `emit_event` or `emit_predicted` that this
            /// machine has announced. The name is that of the event or of the signal.
            #[signal]
            fn event_cancelled(name: StringName);

            $(
                #[func]
                fn $getter(&self) -> <$type as Exposed>::Property {
                    self.character(|character| read_setting!($section $name of character).to_property())
                }

                #[func]
                fn $setter(&self, value: <$type as Exposed>::Property) {
                    self.set_setting(stringify!($name), value, |character, value| section!($section of character).$store(value));
                }
            )*

            #[func]
            fn get_processors(&self) -> ProcessorList {
                self.option(|options| ProcessorList(options.processors.clone()))
            }

            #[func]
            fn set_processors(&self, processors: ProcessorList) {
                match processors.typed() {
                    Ok(processors) => self.edit_options(|options| options.processors = processors.upcast_any_array()),
                    Err(item) => self.binding.log().error(
                        "processors",
                        format!("processors must hold KCCProcessors, but got {item}. It keeps its old value."),
                    ),
                }
            }

            #[func]
            fn get_manual_update(&self) -> bool {
                self.option(|options| options.manual_update)
            }

            #[func]
            fn set_manual_update(&self, enabled: bool) {
                self.edit_options(|options| options.manual_update = enabled);
            }

            #[func]
            fn get_networked_properties(&self) -> PackedStringArray {
                self.option(|options| options.networked_properties.clone())
            }

            #[func]
            fn set_networked_properties(&self, names: PackedStringArray) {
                self.edit_options(|options| options.networked_properties = names);
            }

            #[func]
            fn get_unnetworked_properties(&self) -> PackedStringArray {
                self.option(|options| options.unnetworked_properties.clone())
            }

            #[func]
            fn set_unnetworked_properties(&self, names: PackedStringArray) {
                self.edit_options(|options| options.unnetworked_properties = names);
            }

            #[func]
            fn get_sync_test(&self) -> bool {
                self.option(|options| options.sync_test)
            }

            #[func]
            fn set_sync_test(&self, enabled: bool) {
                self.edit_options(|options| options.sync_test = enabled);
            }

            #[func]
            fn get_snapshot(&self) -> PackedByteArray {
                self.binding.with(|binding| network::encode_snapshot(binding))
            }

            #[func]
            fn set_snapshot(&self, bytes: PackedByteArray) {
                self.binding.on_main_thread("snapshot", |binding| network::receive_snapshot(binding, bytes.to_vec()));
            }

            #[func]
            fn get_data(&self) -> Option<Gd<KCCData>> {
                Some(self.view(self.binding.with(|binding| Some(binding.current_view())).unwrap_or(View::Fixed)))
            }

            #[func]
            fn get_fixed_data(&self) -> Option<Gd<KCCData>> {
                Some(self.view(View::Fixed))
            }

            #[func]
            fn get_render_data(&self) -> Option<Gd<KCCData>> {
                Some(self.view(View::Render))
            }

            /// Override it to say what the player wants. It runs once a tick on the input authority, and between
            /// ticks under Predict Render or when a key goes down.
            #[func(virtual, gd_self)]
            fn gather_input(_this: Gd<Self>, input: Gd<KCCInput>) {}

            /// Override it for gameplay that is predicted. It runs on the server and on the controlling client, and
            /// again for each tick that is resimulated, so it must depend only on the input and the networked state.
            #[func(virtual, gd_self)]
            fn tick(_this: Gd<Self>, input: Gd<KCCInput>, delta: f64) {}

            /// Override it for gameplay that depends on where the move has ended: `data` then has its contacts. It
            /// runs wherever `_tick` does, and the same rules hold.
            #[func(virtual, gd_self)]
            fn tick_after_move(_this: Gd<Self>, input: Gd<KCCInput>, delta: f64) {}

            /// Override it to pass through some colliders: return false for those. It is part of the simulation, so
            /// it must answer alike on every peer.
            #[func(virtual, gd_self)]
            fn collides_with(_this: Gd<Self>, collider: Gd<Object>) -> bool {
                true
            }
        }
    };
}

kcc_core::with_settings!(with_both_tables);

// It needs a macro that deriving the class defines, so it has to come after the class.
mod editor;

#[godot_dyn]
impl Bound for KinematicCharacterController {
    fn binding(&self) -> SharedBinding {
        self.binding.clone()
    }
}

impl KinematicCharacterController {
    /// The binding, for a method that may run a script and so must not keep the node bound.
    fn unbound(this: &Gd<Self>) -> SharedBinding {
        this.bind().binding()
    }

    fn character<T: Default>(&self, read: impl FnOnce(&Character) -> T) -> T {
        self.binding.with(|binding| read(&binding.character.borrow()))
    }

    /// The live object for the fixed or the render data.
    fn view(&self, view: View) -> Gd<KCCData> {
        self.views[view as usize].get_or_init(|| KCCData::live(self.binding(), view)).clone()
    }

    fn option<T: Default>(&self, read: impl FnOnce(&Options) -> T) -> T {
        self.binding.with(|binding| read(&binding.options.borrow()))
    }

    fn edit_options(&self, edit: impl FnOnce(&mut Options)) {
        self.binding.with(|binding| binding.edit_options(edit));
    }

    fn set_setting<T: Exposed<Property: std::fmt::Debug + Copy>>(
        &self,
        name: &str,
        value: T::Property,
        store: impl FnOnce(&mut Character, T) -> Result<(), InvalidValue>,
    ) {
        self.binding.with(|binding| {
            let outcome = match T::from_property(value) {
                Ok(value) => {
                    store(&mut binding.character.borrow_mut(), value).map_err(|error| error.to_string())
                }
                Err(rule) => Err(format!("{name} must be {rule}, but got {value:?}")),
            };
            match outcome {
                Ok(()) => binding.settings_changed(),
                Err(message) => binding.log.error(name, format!("{message}. It keeps its old value.")),
            }
        });
    }
}
