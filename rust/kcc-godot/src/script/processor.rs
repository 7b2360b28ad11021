//! A processor's script, and finding the one that a name or a collider stands for.

use std::cell::{Cell, OnceCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use godot::classes::{Resource, ResourceLoader, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use kcc_core::{Name, Stage};

use super::call;
use super::declared::script_variables;
use super::properties::Properties;
use crate::engine::convert::object_of;
use crate::engine::log::Log;

/// The metadata under which a collider holds the id of its `KCCProcessorCarrier`, so that no search is needed.
pub const CARRIER_METADATA: &str = "_kcc_carrier";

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

/// What `KCCProcessor` offers to the layers below it, which cannot name the class.
pub trait ProcessorResource {
    fn priority(&self) -> i32;
    /// Its `networked_properties` and its `unnetworked_properties`.
    fn property_lists(&self) -> [PackedStringArray; 2];
    /// Where the resource keeps its [`ProcessorInfo`].
    fn info(&self) -> &OnceCell<Rc<ProcessorInfo>>;
}

/// The hooks and the variables that a processor's script has.
pub struct ProcessorInfo {
    pub properties: Properties,
    /// During a call, the tag of the body that carries the processor. Otherwise 0.
    pub carrier: Cell<u64>,
    /// Hooks that the script lacks cost no call.
    hooks: Vec<(Hook, StringName)>,
    log: Log,
}

/// A processor resource that is ready to be called.
pub struct ProcessorScript {
    pub object: Gd<Object>,
    pub info: Rc<ProcessorInfo>,
    pub priority: i32,
}

impl ProcessorScript {
    /// Looks at the script when the processor is first used. Returns `None` if the resource is no processor.
    pub fn of(resource: Gd<Resource>) -> Option<Self> {
        let object = resource.clone().upcast::<Object>();
        let processor = resource.try_dynify::<dyn ProcessorResource>().ok()?;
        let known = processor.dyn_bind().info().get().cloned();
        let info = known.unwrap_or_else(|| {
            let [networked, exempt] = processor.dyn_bind().property_lists();
            let hooks = HOOKS.iter().filter(|hook| object.has_method(hook.1));
            // This runs the script's getters, so the resource must not be bound.
            let info = ProcessorInfo {
                properties: Properties::new(&object, &networked, &exempt),
                carrier: Cell::default(),
                hooks: hooks.map(|&(hook, name)| (hook, name.into())).collect(),
                log: Log::new(object.instance_id()),
            };
            processor.dyn_bind().info().get_or_init(|| Rc::new(info)).clone()
        });
        let priority = processor.dyn_bind().priority();
        Some(Self { object, info, priority })
    }

    /// The name of a hook's method, if the script has it.
    pub fn method(&self, hook: Hook) -> Option<&StringName> {
        self.info.hooks.iter().find(|known| known.0 == hook).map(|known| &known.1)
    }

    /// Calls a hook, and warns of the variables that it changes although they are not networked.
    pub fn call(&self, method: &StringName, arguments: &[&Variant]) -> Variant {
        let ProcessorInfo { properties, log, .. } = &*self.info;
        properties.watching(&self.object, method, || call(&self.object, log, method, arguments))
    }

    /// The name under which other peers can find a modifier: its file, or else its script's.
    pub fn modifier_name(modifier: &Gd<Resource>) -> Name {
        let paths =
            [modifier.get_path(), modifier.get_script().map(|script| script.get_path()).unwrap_or_default()];
        let path = paths.iter().map(GString::to_string).find(|path| path.starts_with("res://"));
        path.unwrap_or_else(|| format!("@{}", modifier.instance_id())).as_str().into()
    }

    /// Why another peer could not make the same modifier from its name alone, if it could not.
    pub fn modifier_mismatch(modifier: &Gd<Resource>) -> Option<String> {
        let Some(copy) = Self::load_modifier(&Self::modifier_name(modifier)) else {
            return Some("neither it nor its script is a file".to_owned());
        };
        let exported = script_variables(&modifier.clone().upcast(), PropertyUsageFlags::STORAGE);
        let mut settings = exported.iter().map(StringName::from).chain(["priority".into()]);
        let changed = settings.find(|name| modifier.get(name) != copy.get(name))?;
        Some(format!("\"{changed}\" is not at its default"))
    }

    /// Finds the modifier that the server has named. Only the project's own files are looked at.
    pub fn load_modifier(name: &Name) -> Option<Gd<Resource>> {
        const CLASS: &str = "KCCProcessor";
        let (path, mut loader) = (name.as_str(), ResourceLoader::singleton());
        let is_ours = path.starts_with("res://") && !path.contains("..");
        if !is_ours || !loader.has_cached(path) && !loader.exists(path) {
            return None;
        }
        match loader.load(path)?.try_cast::<Script>() {
            Ok(mut script) if script.get_instance_base_type() == CLASS => {
                script.try_call("new", &[]).ok()?.try_to().ok()
            }
            Ok(_) => None,
            Err(resource) => resource.is_class(CLASS).then_some(resource),
        }
    }
}

thread_local! {
    /// Made once, as the mirror asks often. The engine is gone by the time that they would be dropped.
    static NAMES: ManuallyDrop<[StringName; 2]> = ManuallyDrop::new([CARRIER_METADATA, "processor"].map(StringName::from));
}

/// A collider's `KCCProcessorCarrier`. A copy of a collider has the metadata of the original, so the carrier's parent
/// is checked too.
pub fn carrier_of(collider: &Gd<Node>) -> Option<Gd<Node>> {
    let id = NAMES.with(|names| collider.has_meta(&names[0]).then(|| collider.get_meta(&names[0])))?;
    let carrier = Gd::<Node>::try_from_instance_id(id.try_to().ok()?).ok()?;
    (carrier.get_parent()? == *collider).then_some(carrier)
}

/// The processor that a collider carries.
pub fn carried_processor(collider: &Gd<Node>) -> Option<Gd<Resource>> {
    let carrier = carrier_of(collider)?;
    NAMES.with(|names| carrier.get(&names[1])).try_to().ok()
}

/// The collider that a tag stands for, while it is in the tree.
pub fn collider_of(tag: u64) -> Option<Gd<Node>> {
    object_of(tag)?.try_cast::<Node>().ok().filter(|node| node.is_inside_tree())
}
