//! `KCCData`: a window onto a character's data.

use glam::{Quat, Vec3};
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::data::{ContactSummary, InteractionKind, Key};
use kcc_core::settings::{BuiltIns, Features, Rule, Setting};
use kcc_core::{BodyId, Character, Data, Look};

use super::contact::KCCContact;
use super::exposed::Exposed;
use super::processor::KCCProcessor;
use crate::binding::{SharedBinding, View};
use crate::engine::convert::{Bridged, object_of};
use crate::script::fresh_variant;

enum Source {
    Live(View),
    Past(Box<Data>),
}

macro_rules! declare_class {
    (
        writable { $($(#[doc = $doc:tt])* $name:ident: $type:ident, $rule:ident, $($field:ident).+;)* }
        computed { $($(#[doc = $computed_doc:tt])* $computed:ident: $engine:ident = |$data:ident| $value:expr;)* }
        contacts { $($(#[doc = $contact_doc:tt])* $contact:ident: $contact_type:ident = $part:ident;)* }
    ) => { pastey::paste! {
        /// One update of a character: its pose, its input, its velocities and what it touched.
        ///
        /// The fixed and the render data are live, so a hook or a processor can change what is about to happen by
        /// writing to them. History is read-only.
        #[derive(GodotClass)]
        #[class(no_init, base = RefCounted)]
        pub struct KCCData {
            $(
                $(#[doc = $doc])*
                #[var(get, set)]
                $name: PhantomVar<<$type as Exposed>::Property>,
            )*
            $(
                $(#[doc = $computed_doc])*
                #[var(get, no_set)]
                $computed: PhantomVar<$engine>,
            )*
            $(
                $(#[doc = $contact_doc])*
                #[var(get, no_set)]
                $contact: PhantomVar<<$contact_type as Exposed>::Property>,
            )*
            /// The solids that the last move has ended against, nearest first. A proxy and the history have none.
            #[var(get, no_set)]
            contacts: PhantomVar<Array<Gd<KCCContact>>>,
            /// The body underfoot, or null. It is always null for a proxy and in the history.
            #[var(get, no_set)]
            ground_collider: PhantomVar<Option<Gd<Object>>>,
            /// The bodies and areas within `extent` of the capsule. Those passed through on the way count too.
            #[var(get, no_set)]
            hits: PhantomVar<Array<Gd<Object>>>,
            /// The bodies and areas whose processors the character is interacting with.
            #[var(get, no_set)]
            collisions: PhantomVar<Array<Gd<Node>>>,
            /// The processors that were added with `add_modifier`.
            #[var(get, no_set)]
            modifiers: PhantomVar<Array<Gd<KCCProcessor>>>,
            /// The colliders that the character passes through.
            #[var(get, no_set)]
            ignores: PhantomVar<Array<Gd<Node>>>,

            binding: SharedBinding,
            source: Source,
        }

        impl KCCData {
            fn create(binding: SharedBinding, source: Source) -> Gd<Self> {
                Gd::from_object(Self {
                    $($name: PhantomVar::default(),)*
                    $($computed: PhantomVar::default(),)*
                    $($contact: PhantomVar::default(),)*
                    contacts: PhantomVar::default(),
                    ground_collider: PhantomVar::default(),
                    hits: PhantomVar::default(),
                    collisions: PhantomVar::default(),
                    modifiers: PhantomVar::default(),
                    ignores: PhantomVar::default(),
                    binding,
                    source,
                })
            }
        }

        #[godot_api]
        impl KCCData {
            $(
                #[func]
                fn [<get_ $name>](&self) -> <$type as Exposed>::Property {
                    self.read(|data| data.$($field).+.to_property())
                }

                #[func]
                fn [<set_ $name>](&self, value: <$type as Exposed>::Property) {
                    self.write(stringify!($name), Rule::$rule, value, |data, value: $type| data.$($field).+ = value);
                }
            )*
            $(
                #[func]
                fn [<get_ $computed>](&self) -> $engine {
                    self.result(|$data| $value)
                }
            )*

            $(
                #[func]
                fn [<get_ $contact>](&self) -> <$contact_type as Exposed>::Property {
                    match &self.source {
                        Source::Past(data) => ContactSummary::of(&data.state).$part.to_property(),
                        _ => self.contacts(|character, _| character.contact_summary()).$part.to_property(),
                    }
                }
            )*

            #[func]
            fn get_contacts(&self) -> Array<Gd<KCCContact>> {
                self.contacts(|character, tag_of| {
                    character.contacts().iter().map(|&contact| KCCContact::create(contact, tag_of(contact.body))).collect()
                })
            }

            #[func]
            fn get_ground_collider(&self) -> Option<Gd<Object>> {
                self.contacts(|character, tag_of| object_of(tag_of(character.ground_body()?)))
            }

            #[func]
            fn get_hits(&self) -> Array<Gd<Object>> {
                let hits = self.result(|data| data.hits.clone());
                let tags = self.binding.with(|binding| Some(binding.life.space()?.tags_of(&hits)));
                tags.into_iter().flatten().filter_map(object_of).collect()
            }

            #[func]
            fn get_collisions(&self) -> Array<Gd<Node>> {
                self.nodes(InteractionKind::Collision)
            }

            #[func]
            fn get_modifiers(&self) -> Array<Gd<KCCProcessor>> {
                let state = self.read(|data| data.state.clone());
                let names = state.targets(InteractionKind::Modifier);
                self.binding.with(|binding| names.filter_map(|name| binding.modifiers.find(name)?.try_cast().ok()).collect())
            }

            #[func]
            fn get_ignores(&self) -> Array<Gd<Node>> {
                self.nodes(InteractionKind::Ignore)
            }

            /// The value in this data of one of the character's `networked_properties`, or null. In the render data it
            /// is interpolated.
            #[func]
            fn get_networked_property(&self, name: GString) -> Variant {
                let value = self.read(|data| data.state.composite(Key::of(&name.to_string())));
                value.map(|value| self.binding.with(|binding| fresh_variant(&value, binding.node.instance_id_unchecked()))).unwrap_or_default()
            }
        }
    }};
}

declare_class! {
    writable {
        /// Where the feet are: the result of the move, and the node's position.
        target_position: Vec3, Finite, state.position;
        /// How far up the character looks, in radians.
        look_pitch: f32, Finite, state.look.pitch;
        /// How far left the character looks, in radians.
        look_yaw: f32, Finite, state.look.yaw;
        /// Where the player wants to go, in world space, with a length of 1 at most.
        input_direction: Vec3, Finite, state.input_direction;
        /// The jump asked for in this update.
        jump_impulse: Vec3, Finite, jump_impulse;
        /// Gravity in this update. It starts as the setting.
        gravity: Vec3, Finite, gravity;
        /// Added to the dynamic velocity in this update.
        external_velocity: Vec3, Finite, external.velocity;
        /// Accelerates the character during this update.
        external_acceleration: Vec3, Finite, external.acceleration;
        /// Added to the dynamic velocity in this update, over the mass.
        external_impulse: Vec3, Finite, external.impulse;
        /// Accelerates the character during this update, over the mass.
        external_force: Vec3, Finite, external.force;
        /// Added to the move of this update.
        external_delta: Vec3, Finite, external.delta;
        /// The velocity that comes from gravity, jumps and pushes. It carries over to the next update.
        dynamic_velocity: Vec3, Finite, state.dynamic_velocity;
        /// The input direction, made level.
        kinematic_direction: Vec3, Finite, kinematic_direction;
        /// The unit direction of walking, along the ground.
        kinematic_tangent: Vec3, Finite, kinematic_tangent;
        /// The speed at full input in this update. It starts as the setting.
        kinematic_speed: f32, NotNegative, kinematic_speed;
        /// The velocity that comes from walking. It carries over to the next update.
        kinematic_velocity: Vec3, Finite, state.kinematic_velocity;
        /// How quickly the kinematic velocity follows the input in this update: the ground's or the air's setting.
        acceleration: f32, Rate, acceleration;
        /// How quickly the dynamic velocity dies away in this update: the ground's or the air's setting.
        friction: f32, Rate, friction;
        /// The features in force in this update. Setting or clearing a flag lasts for this update alone.
        features: Features, Any, features;
        /// The built-in processors that run in this update. Clear a flag to replace that one for this update alone.
        built_in_processors: BuiltIns, Any, built_ins;
        /// The seconds in the current CCD step. Outside the steps it equals `update_delta_time`. Change it before the
        /// move to have the velocities act for a shorter or longer time.
        delta_time: f32, NotNegative, delta_time;
    }
    computed {
        /// The number of the process frame in which the update ran.
        frame: i64 = |data| data.frame as i64;
        /// The running tick, or the last completed one. On a client it is the server's tick that is being predicted.
        tick: i64 = |data| data.tick.0.into();
        /// How far a render update is between two ticks, from 0 to 1.
        alpha: f32 = |data| data.alpha;
        /// The seconds in the whole update.
        update_delta_time: f32 = |data| data.update_delta_time;
        /// The position before the last CCD step.
        base_position: Vector3 = |data| data.base_position.engine();
        /// Where the last CCD step would have ended with nothing in the way.
        desired_position: Vector3 = |data| data.desired_position.engine();
        /// The rotation of the head: yaw and pitch, in world space.
        look_rotation: Quaternion = |data| (data.state.up_frame * data.state.look.rotation()).engine();
        /// The unit direction of the look, in world space.
        look_direction: Vector3 = |data| forward(data.state.up_frame, data.state.look);
        /// The rotation of the body: yaw without pitch, in world space.
        transform_rotation: Quaternion = |data| data.state.rotation().engine();
        /// The distance really covered in this update, over its time.
        real_velocity: Vector3 = |data| data.real_velocity.engine();
        /// Whether the character stands on ground no steeper than `max_ground_angle`.
        is_grounded: bool = |data| data.is_grounded();
        /// Whether the update began on the ground.
        was_grounded: bool = |data| data.was_grounded;
        /// The normal of the ground. It is zero in the air.
        ground_normal: Vector3 = |data| data.state.ground.map_or(Vec3::ZERO, |ground| ground.normal).engine();
        /// The gap to the ground, in metres. It is INF in the air.
        ground_distance: f32 = |data| data.state.ground.map_or(f32::INFINITY, |ground| ground.distance);
        /// Whether the capsule rests on an edge rather than on a face.
        is_on_edge: bool = |data| data.state.ground.is_some_and(|ground| ground.on_edge);
        /// Whether a jump began in this update.
        has_jumped: bool = |data| data.has_jumped;
        /// Whether the character was teleported in this update, or displaced by at least `teleport_threshold`. No
        /// speed counts as a teleport.
        has_teleported: bool = |data| data.has_teleported;
        /// Whether it climbed a step in this update.
        is_stepping_up: bool = |data| data.is_stepping_up;
        /// Whether it was pulled down to the ground in this update.
        is_snapping_to_ground: bool = |data| data.is_snapping_to_ground;
        /// Whether it is caught between colliders with no room for it.
        is_crushed: bool = |data| data.is_crushed;
    }
    contacts {
        /// Whether the last move has ended against something that is neither a floor nor a ceiling.
        is_on_wall: bool = is_on_wall;
        /// The normal of that wall, or zero. It is zero for a proxy.
        wall_normal: Vec3 = wall_normal;
        /// Whether the last move has ended against a ceiling.
        is_on_ceiling: bool = is_on_ceiling;
        /// The normal of that ceiling, or zero. It is zero for a proxy.
        ceiling_normal: Vec3 = ceiling_normal;
        /// Whether the last move has ended on a slope that is steeper than `max_ground_angle`. That is a wall too.
        is_on_steep_ground: bool = is_on_steep_ground;
        /// The velocity of the ground underfoot, as of a platform or a conveyor. It is zero for a proxy.
        ground_velocity: Vec3 = ground_velocity;
        /// The angular velocity of the ground underfoot, in radians a second. It is zero for a proxy.
        ground_angular_velocity: Vec3 = ground_spin;
        /// How fast the character was falling onto the ground when it last landed, in metres a second.
        landing_speed: f32 = landing_speed;
    }
}

fn forward(up_frame: Quat, look: Look) -> Vector3 {
    (up_frame * look.rotation() * Vec3::NEG_Z).engine()
}

impl KCCData {
    /// A window onto the fixed or the render data.
    pub fn live(binding: SharedBinding, view: View) -> Gd<Self> {
        Self::create(binding, Source::Live(view))
    }

    /// A read-only copy from the history.
    pub fn past(binding: SharedBinding, data: Data) -> Gd<Self> {
        Self::create(binding, Source::Past(Box::new(data)))
    }

    fn read<T: Default>(&self, read: impl FnOnce(&Data) -> T) -> T {
        match &self.source {
            Source::Live(View::Fixed) => self.binding.with(|binding| read(&binding.character.borrow().fixed)),
            Source::Live(View::Render) => {
                self.binding.with(|binding| read(&binding.character.borrow().render))
            }
            Source::Past(data) => read(data),
        }
    }

    /// Reads what an update works out. Another character's `_tick` may ask while this one waits for its move.
    fn result<T: Default>(&self, read: impl FnOnce(&Data) -> T) -> T {
        match self.source {
            Source::Live(View::Fixed) => {
                self.binding.with(|binding| read(binding.character.borrow().last_results()))
            }
            _ => self.read(read),
        }
    }

    /// Reads the live contacts. `read` is also given the tag of a body.
    fn contacts<T: Default>(&self, read: impl FnOnce(&Character, &dyn Fn(BodyId) -> u64) -> T) -> T {
        if matches!(self.source, Source::Past(_)) {
            return T::default();
        }
        self.binding.with(|binding| {
            let mut character = binding.character.borrow_mut();
            character.depend_on_contacts();
            let tag_of =
                |body| binding.life.space().and_then(|space| space.tags_of(&[body]).pop()).unwrap_or(0);
            read(&character, &tag_of)
        })
    }

    fn write<T: Exposed + Setting>(
        &self,
        name: &'static str,
        rule: Rule,
        value: T::Property,
        store: impl FnOnce(&mut Data, T),
    ) {
        let checked = T::from_property(value)
            .map_err(|rule| format!("{name} must be {rule}"))
            .and_then(|value| rule.check(name, value).map_err(|error| error.to_string()));
        let problem = self.binding.with(|binding| {
            let character = &mut *binding.character.borrow_mut();
            let (value, data) = match (checked, &self.source) {
                (Err(problem), _) => return Some(problem),
                (_, Source::Past(_)) => return Some(format!("{name} is read-only in history")),
                (_, Source::Live(View::Fixed)) if character.pass() == Some(Pass::Render) => {
                    return Some(format!("a render update cannot write fixed_data.{name}: use data"));
                }
                (Ok(value), Source::Live(View::Fixed)) => (value, &mut character.fixed),
                (Ok(value), Source::Live(View::Render)) => (value, &mut character.render),
            };
            store(data, value);
            None
        });
        if let Some(problem) = problem {
            self.binding
                .log()
                .error(&format!("data.{name}"), format!("{problem}. The data keeps its old value."));
        }
    }

    fn nodes(&self, kind: InteractionKind) -> Array<Gd<Node>> {
        let state = self.read(|data| data.state.clone());
        self.binding.with(|binding| {
            let space = binding.life.space();
            state.targets(kind).filter_map(|name| space.as_ref()?.node_named(name)).collect()
        })
    }
}
