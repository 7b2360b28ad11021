//! What the script of `KCCCharacterBody` builds on. That class is a script, as gdext cannot derive one class from
//! another. The underscores keep these methods out of the class reference.

use godot::prelude::*;
use kcc_core::Character;

use super::KinematicCharacterController;
use crate::binding::actions::Wanted;
use crate::binding::{View, child_shape};
use crate::classes::exposed::Exposed;
use crate::engine::convert::Bridged;

macro_rules! accessors {
    (networked { $($group:literal {
        $($(#[doc = $doc:tt])* $name:ident: $type:ident = $default:expr, $rule:expr, $hint:expr;)*
    })* } local $local:tt) => { pastey::paste! {
        fn read_setting(character: &Character, name: &str) -> Variant {
            match name {
                $($(stringify!($name) => character.$name().to_property().to_variant(),)*)*
                _ => Variant::nil(),
            }
        }

        impl KinematicCharacterController {
            fn write_setting(&self, name: &str, value: Variant) {
                match name {
                    $($(stringify!($name) => {
                        if let Ok(value) = value.try_to_relaxed() {
                            self.set_setting(name, value, Character::[<set_ $name>]);
                        }
                    })*)*
                    _ => {}
                }
            }
        }
    }};
}

kcc_core::with_added_settings!(accessors);

#[godot_api(secondary)]
impl KinematicCharacterController {
    #[func(rename = _kcc_become_body)]
    fn become_body(&self) -> bool {
        self.binding.with(|binding| {
            binding.set_is_body(true);
            binding.character.borrow_mut().set_networked_contacts(true).is_ok()
        })
    }

    #[func(gd_self, rename = _kcc_move_and_slide)]
    fn move_and_slide(this: Gd<Self>) -> bool {
        Self::unbound(&this).on_main_thread("move_and_slide", |binding| binding.move_and_slide())
    }

    #[func(gd_self, rename = _kcc_apply_floor_snap)]
    fn apply_floor_snap(this: Gd<Self>) {
        Self::unbound(&this).on_main_thread("apply_floor_snap", |binding| binding.apply_floor_snap());
    }

    #[func(rename = _kcc_is_on_floor)]
    fn is_on_floor(&self) -> bool {
        self.binding.with(|binding| {
            let (view, character) = (binding.current_view(), binding.character.borrow());
            if view == View::Fixed { character.last_results() } else { &character.render }.is_grounded()
        })
    }

    #[func(rename = _kcc_get_setting)]
    fn get_added_setting(&self, name: GString) -> Variant {
        self.character(|character| read_setting(character, &name.to_string()))
    }

    #[func(rename = _kcc_set_setting)]
    fn set_added_setting(&self, name: GString, value: Variant) {
        self.write_setting(&name.to_string(), value);
    }

    #[func(rename = _kcc_read_actions)]
    fn read_actions(&self, enabled: bool) {
        self.binding
            .with(|binding| binding.actions.wanted.set(if enabled { Wanted::All } else { Wanted::None }));
    }

    /// Where the node's origin is from its feet, going by its child shape.
    #[func(rename = _kcc_get_origin_offset)]
    fn get_origin_offset(&self) -> Vector3 {
        child_shape::fit_of(&self.base()).map(|fit| fit.origin_offset().engine()).unwrap_or_default()
    }
}
