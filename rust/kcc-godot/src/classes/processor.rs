//! `KCCProcessor`: movement logic in a script.

use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::Resource;
use godot::prelude::*;

use super::KinematicCharacterController;
use super::data::KCCData;
use crate::binding::{Bound, View};
use crate::engine::log;
use crate::engine::threads::{self, GAME};
use crate::script::{ProcessorInfo, ProcessorResource, ProcessorScript, collider_of, fresh_variant};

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
    priority: i32,
    /// The names of the script variables that each character keeps for itself, sends and rolls back. A name may be
    /// followed by `@owner_only` or `@no_blend`, as on a character.
    #[export]
    networked_properties: PackedStringArray,
    /// Script variables that a stage may change without being networked. A debug build warns of any other.
    #[export]
    unnetworked_properties: PackedStringArray,

    info: OnceCell<Rc<ProcessorInfo>>,
    base: Base<Resource>,
}

#[godot_api]
#[allow(unused_variables, reason = "the names of the parameters are shown to scripts")]
impl KCCProcessor {
    /// During a call: the body or area through which the character met this processor. It is null for a local
    /// processor, for a modifier, and when that body has been freed or has left the tree.
    #[func]
    fn get_collider(&self) -> Option<Gd<Object>> {
        // Hooks run on the main thread, so no other is ever in one.
        let _guard = threads::is_main().then(|| GAME.enter())?;
        Some(collider_of(self.info.get()?.carrier.get())?.upcast())
    }

    /// One character's value of one of the `networked_properties`, for a HUD or an animation. Outside a hook the
    /// variable itself holds the value of whichever character ran last.
    #[func(gd_self)]
    fn get_networked_property(
        this: Gd<Self>,
        character: Option<Gd<KinematicCharacterController>>,
        name: GString,
    ) -> Variant {
        let Some(character) = character else {
            log::error(&this, "get_networked_property needs a character, but got null");
            return Variant::nil();
        };
        let (shared, resource, name) =
            (character.bind().binding(), this.upcast::<Resource>(), name.to_string());
        shared
            .with(|binding| {
                let _guard = GAME.enter()?;
                let script = ProcessorScript::of(resource.clone())?;
                let Some(initial) = script.info.properties.initial(&name) else {
                    let problem =
                        format!("was asked for \"{name}\", which its networked_properties does not list");
                    binding.log.error(
                        "get_networked_property",
                        format!("get_networked_property of {} {problem}", log::label(&resource)),
                    );
                    return None;
                };
                let (is_fixed, character) =
                    (binding.current_view() == View::Fixed, binding.character.borrow());
                let state = if is_fixed { &character.fixed.state } else { &character.render.state };
                let value = binding.processors.variable(&resource, &name, state).unwrap_or(initial);
                Some(fresh_variant(&value, binding.node.instance_id_unchecked()))
            })
            .unwrap_or_default()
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

#[godot_dyn]
impl ProcessorResource for KCCProcessor {
    fn priority(&self) -> i32 {
        self.priority
    }

    fn property_lists(&self) -> [PackedStringArray; 2] {
        [self.networked_properties.clone(), self.unnetworked_properties.clone()]
    }

    fn info(&self) -> &OnceCell<Rc<ProcessorInfo>> {
        &self.info
    }
}
