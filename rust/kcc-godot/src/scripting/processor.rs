//! `KCCProcessor`: movement logic in a script.

use std::rc::Rc;

use godot::classes::{Resource, ResourceLoader, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use kcc_core::{Name, Stage};

use super::properties::script_variables;
use super::{KCCData, Properties};
use crate::convert::{object_of, variant_of};
use crate::node::KinematicCharacterController;
use crate::report;

/// A method that a processor's script may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Stage(Stage),
    CanEnter,
    Enter,
    Stay,
    CanExit,
    Exit,
    Interpolate,
}

const HOOKS: [(Hook, &str); 15] = [
    (Hook::Stage(Stage::BeginMove), "_begin_move"),
    (Hook::Stage(Stage::Gravity), "_prepare_gravity"),
    (Hook::Stage(Stage::DynamicVelocity), "_prepare_dynamic_velocity"),
    (Hook::Stage(Stage::KinematicDirection), "_prepare_kinematic_direction"),
    (Hook::Stage(Stage::KinematicTangent), "_prepare_kinematic_tangent"),
    (Hook::Stage(Stage::KinematicSpeed), "_prepare_kinematic_speed"),
    (Hook::Stage(Stage::KinematicVelocity), "_prepare_kinematic_velocity"),
    (Hook::Stage(Stage::AfterMoveStep), "_after_move_step"),
    (Hook::Stage(Stage::EndMove), "_end_move"),
    (Hook::CanEnter, "_can_enter"),
    (Hook::Enter, "_enter"),
    (Hook::Stay, "_stay"),
    (Hook::CanExit, "_can_exit"),
    (Hook::Exit, "_exit"),
    (Hook::Interpolate, "_interpolate"),
];

/// What has been found out about a processor's script.
pub struct Survey {
    /// The hooks that it has. The others cost no call.
    pub hooks: Vec<(Hook, StringName)>,
    pub properties: Properties,
}

/// A piece of movement logic that is predicted and rolled back with the character.
///
/// Extend it and override the stages that you need. Put it in a character's `processors`, add it with `add_modifier`,
/// or let a body or area carry it with a KCCProcessorCarrier.
///
/// One resource may serve many characters. Each has its own values of the `networked_properties`, which are swapped in
/// for every call; all other variables are shared.
#[derive(GodotClass)]
#[class(init, base = Resource)]
pub struct KCCProcessor {
    /// Higher runs first in each stage. The built-in processors have 100 to 400, so at 0 a processor sees their results.
    #[export]
    pub priority: i32,
    /// The names of the script variables that each character keeps for itself, sends and rolls back.
    #[export]
    networked_properties: PackedStringArray,
    /// Script variables that a stage may change without being networked. A debug build warns of any other.
    #[export]
    unnetworked_properties: PackedStringArray,

    survey: Option<Rc<Survey>>,
    /// The tag of the body that carries it, during a call.
    pub carrier: u64,
    base: Base<Resource>,
}

#[godot_api]
#[allow(unused_variables, reason = "the names of the parameters are shown to scripts")]
impl KCCProcessor {
    /// During a call: the body or area through which the character met this processor. It is null for a local
    /// processor, for a modifier, and when that body has been freed or has left the tree.
    #[func]
    fn get_collider(&self) -> Option<Gd<Object>> {
        Self::collider_of(self.carrier)
    }

    /// One character's value of one of the `networked_properties`, for a HUD or an animation. Outside a hook the
    /// variable itself holds the value of whichever character ran last.
    #[func(gd_self)]
    fn get_networked_property(
        this: Gd<Self>,
        character: Option<Gd<KinematicCharacterController>>,
        name: GString,
    ) -> Variant {
        let (survey, name) = (Self::survey(&this), name.to_string());
        let problem = match (character, survey.properties.initial(&name)) {
            (Some(character), Some(initial)) => {
                let own = character.bind().agent().processor_property(&this, &name);
                return variant_of(own.as_ref().unwrap_or(initial));
            }
            (None, _) => "needs a character, but got null".to_owned(),
            (_, None) => format!("was asked for \"{name}\", which networked_properties does not list"),
        };
        report::error(&this, format!("get_networked_property {problem}"));
        Variant::nil()
    }

    /// The first stage. Change the data's `features`, `friction` and `acceleration` here.
    #[func(virtual, gd_self)]
    fn begin_move(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// Decides the data's `gravity`.
    #[func(virtual, gd_self)]
    fn prepare_gravity(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// Decides the data's `dynamic_velocity`.
    #[func(virtual, gd_self)]
    fn prepare_dynamic_velocity(
        _this: Gd<Self>,
        character: Gd<KinematicCharacterController>,
        data: Gd<KCCData>,
    ) {
    }

    /// Decides the data's `kinematic_direction`.
    #[func(virtual, gd_self)]
    fn prepare_kinematic_direction(
        _this: Gd<Self>,
        character: Gd<KinematicCharacterController>,
        data: Gd<KCCData>,
    ) {
    }

    /// Decides the data's `kinematic_tangent`.
    #[func(virtual, gd_self)]
    fn prepare_kinematic_tangent(
        _this: Gd<Self>,
        character: Gd<KinematicCharacterController>,
        data: Gd<KCCData>,
    ) {
    }

    /// Decides the data's `kinematic_speed`.
    #[func(virtual, gd_self)]
    fn prepare_kinematic_speed(
        _this: Gd<Self>,
        character: Gd<KinematicCharacterController>,
        data: Gd<KCCData>,
    ) {
    }

    /// Decides the data's `kinematic_velocity`.
    #[func(virtual, gd_self)]
    fn prepare_kinematic_velocity(
        _this: Gd<Self>,
        character: Gd<KinematicCharacterController>,
        data: Gd<KCCData>,
    ) {
    }

    /// Runs after each CCD step, before the velocities lose what was blocked.
    #[func(virtual, gd_self)]
    fn after_move_step(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// The last stage, after the whole move.
    #[func(virtual, gd_self)]
    fn end_move(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// Asked in each update in which the character touches the carrier and has not entered. False puts entering off.
    #[func(virtual, gd_self)]
    fn can_enter(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) -> bool {
        true
    }

    /// The collision or the modifier starts.
    #[func(virtual, gd_self)]
    fn enter(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// The collision or the modifier goes on for another update.
    #[func(virtual, gd_self)]
    fn stay(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// Asked in each update after the character has left the carrier. False puts exiting off, and the stages go on.
    #[func(virtual, gd_self)]
    fn can_exit(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) -> bool {
        true
    }

    /// The collision or the modifier ends, also when its carrier has been freed.
    #[func(virtual, gd_self)]
    fn exit(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}

    /// Runs in each frame in which the render data is interpolated instead of simulated, on proxies too.
    #[func(virtual, gd_self)]
    fn interpolate(_this: Gd<Self>, character: Gd<KinematicCharacterController>, data: Gd<KCCData>) {}
}

impl KCCProcessor {
    /// The carrier that a tag stands for, while it is in the game.
    pub fn collider_of(tag: u64) -> Option<Gd<Object>> {
        object_of(tag)
            .filter(|object| object.clone().try_cast::<Node>().is_ok_and(|node| node.is_inside_tree()))
    }

    /// Looks at the script when the processor is first used.
    pub fn survey(this: &Gd<Self>) -> Rc<Survey> {
        if let Some(survey) = &this.bind().survey {
            return survey.clone();
        }
        let object = this.clone().upcast::<Object>();
        let hooks = HOOKS
            .iter()
            .filter(|hook| object.has_method(hook.1))
            .map(|&(hook, name)| (hook, name.into()))
            .collect();
        let lists = (this.bind().networked_properties.clone(), this.bind().unnetworked_properties.clone());
        let survey = Rc::new(Survey { hooks, properties: Properties::new(&object, &lists.0, &lists.1) });
        this.clone().bind_mut().survey.insert(survey).clone()
    }

    /// The name under which other peers can find a modifier: its file, or else its script's.
    pub fn modifier_name(this: &Gd<Self>) -> Name {
        let paths = [this.get_path(), this.get_script().map(|script| script.get_path()).unwrap_or_default()];
        let path = paths.iter().map(GString::to_string).find(|path| path.starts_with("res://"));
        path.unwrap_or_else(|| format!("@{}", this.instance_id())).as_str().into()
    }

    /// What another peer would get wrong, given only a modifier's name.
    pub fn lost_in_transit(this: &Gd<Self>) -> Option<String> {
        let Some(copy) = Self::load_modifier(&Self::modifier_name(this)) else {
            return Some("neither it nor its script is a file".to_owned());
        };
        let exported = script_variables(&this.clone().upcast(), PropertyUsageFlags::STORAGE);
        let mut settings = exported.iter().map(StringName::from).chain(["priority".into()]);
        let changed = settings.find(|name| this.get(name) != copy.get(name))?;
        Some(format!("\"{changed}\" is not at its default"))
    }

    /// Finds the modifier that the server has named. Only the project's own files are looked at.
    pub fn load_modifier(name: &Name) -> Option<Gd<Self>> {
        let (path, mut loader) = (name.as_str(), ResourceLoader::singleton());
        let is_ours = path.starts_with("res://") && !path.contains("..");
        if !is_ours || !loader.has_cached(path) && !loader.exists(path) {
            return None;
        }
        match loader.load(path)?.try_cast::<Script>() {
            Ok(mut script) if script.get_instance_base_type() == "KCCProcessor" => {
                script.try_call("new", &[]).ok()?.try_to().ok()
            }
            Ok(_) => None,
            Err(resource) => resource.try_cast().ok(),
        }
    }
}
