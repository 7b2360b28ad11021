//! The engine's methods that are called for every character in every frame, called straight through its C interface.
//!
//! At each use of a `Gd`, gdext takes a global lock to have the class's name ready for an error, and it checks two to
//! four times that the object is alive. That costs several times what these methods do: called through gdext, the lock
//! and the name alone take a tenth of the frame in a crowd of `KCCCharacterBody`. Everything else goes through gdext.
//!
//! The invariant: no pointer is kept. Each call looks its object up by id just before it is made, so an object that has
//! been freed gives `None`. A [`Direct<T>`] is only made for an object of class `T`, and the engine never reuses an id.

#![allow(unsafe_code, reason = "these are calls into C")]

mod encoding;
mod methods;

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use godot::prelude::*;
use godot::sys;
use smallvec::SmallVec;

/// An object of class `T`, which may have been freed. It does not keep a resource alive.
pub struct Direct<T> {
    id: InstanceId,
    class: PhantomData<fn() -> T>,
}

impl<T> Clone for Direct<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Direct<T> {}

/// Gives a `Gd` its [`Direct`] handle.
pub trait ToDirect<T> {
    fn direct(&self) -> Direct<T>;
}

impl<T: GodotClass> ToDirect<T> for Gd<T> {
    #[inline]
    fn direct(&self) -> Direct<T> {
        Direct { id: self.instance_id_unchecked(), class: PhantomData }
    }
}

/// A class that objects can be cast to.
pub trait Tagged: GodotClass {
    /// The address by which the engine knows the class.
    fn tag() -> usize;
}

impl<T: GodotClass> Direct<T> {
    pub fn id(self) -> InstanceId {
        self.id
    }

    #[inline]
    pub fn is_alive(self) -> bool {
        self.pointer().is_some()
    }

    /// The object as gdext has it, for all other methods.
    pub fn gd(self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    #[inline]
    pub fn cast<U: Tagged>(self) -> Option<Direct<U>> {
        // SAFETY: the object is alive, and the tag is the engine's.
        let cast = unsafe { sys::interface_fn!(object_cast_to)(self.pointer()?, U::tag() as *mut _) };
        (!cast.is_null()).then_some(Direct { id: self.id, class: PhantomData })
    }

    /// Calls a method of its script. An error says what is wrong with that method's signature.
    #[inline]
    pub fn call(self, method: &StringName, arguments: &[&Variant]) -> Result<Variant, String> {
        let Some(object) = self.pointer() else { return Ok(Variant::nil()) };
        let pointers: SmallVec<[_; 4]> = arguments.iter().map(|argument| argument.var_sys()).collect();
        let (mut result, mut error) = (MaybeUninit::<Variant>::uninit(), sys::default_call_error());
        // SAFETY: the object is alive and the pointers are to live variants. The engine always writes the result.
        let result = unsafe {
            sys::interface_fn!(object_call_script_method)(
                object,
                method.string_sys(),
                pointers.as_ptr(),
                pointers.len() as i64,
                result.as_mut_ptr().cast(),
                &raw mut error,
            );
            result.assume_init()
        };
        if error.error == sys::GDEXTENSION_CALL_OK { Ok(result) } else { Err(describe(error, arguments)) }
    }

    #[inline]
    fn pointer(self) -> Option<sys::GDExtensionObjectPtr> {
        // SAFETY: the engine takes any id, on any thread.
        let object = unsafe { sys::interface_fn!(object_get_instance_from_id)(self.id.to_i64() as u64) };
        (!object.is_null()).then_some(object)
    }
}

#[cold]
fn describe(error: sys::GDExtensionCallError, arguments: &[&Variant]) -> String {
    match error.error {
        sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS | sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS => {
            format!("its number of parameters must be {}, but is {}", arguments.len(), error.expected)
        }
        sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT => {
            let given = arguments.get(error.argument as usize).map(|argument| argument.stringify());
            format!(
                "the type of its parameter {} does not fit {}",
                error.argument + 1,
                given.unwrap_or_default()
            )
        }
        _ => "the script has no such method".to_owned(),
    }
}
