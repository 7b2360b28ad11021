//! Values as the engine's pointer calls take and return them.

use std::marker::PhantomData;

use godot::classes::physics_server_3d::{BodyAxis, BodyState};
use godot::classes::{ArrayMesh, Shape3D};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::sys;

use super::Direct;

/// # Safety
/// `Encoded` must be laid out as the engine's pointer calls expect this type.
pub unsafe trait Argument {
    type Encoded;

    fn encoded(&self) -> impl std::borrow::Borrow<Self::Encoded>;
}

/// # Safety
/// The same for `Slot`, whose default the engine must be able to assign to.
pub unsafe trait Returned: Sized {
    type Slot: Default;

    /// # Safety
    /// The engine must have just written the slot.
    unsafe fn decode(slot: Self::Slot) -> Option<Self>;
}

macro_rules! arguments {
    ($($type:ty as $encoded:ty = |$value:ident| $encode:expr;)*) => {$(
        // SAFETY: numbers and enums are passed in 64 bits, and gdext lays the other types out as the engine does.
        unsafe impl Argument for $type {
            type Encoded = $encoded;

            #[inline]
            fn encoded(&self) -> impl std::borrow::Borrow<$encoded> {
                let $value = self;
                $encode
            }
        }
    )*};
}

arguments! {
    bool as u8 = |flag| u8::from(*flag);
    i32 as i64 = |number| i64::from(*number);
    BodyAxis as i64 = |axis| i64::from(axis.ord());
    BodyState as i64 = |state| i64::from(state.ord());
    Rid as u64 = |rid| rid.to_u64();
    Transform3D as Transform3D = |transform| transform;
    &StringName as StringName = |name| *name;
    &Variant as Variant = |variant| *variant;
}

macro_rules! results {
    ($($type:ty as $slot:ty = |$value:ident| $decode:expr;)*) => {$(
        // SAFETY: as for the arguments.
        unsafe impl Returned for $type {
            type Slot = $slot;

            #[inline]
            unsafe fn decode($value: $slot) -> Option<Self> {
                Some($decode)
            }
        }
    )*};
}

results! {
    () as () = |nothing| nothing;
    bool as u8 = |flag| flag != 0;
    i32 as i64 = |number| number as i32;
    u32 as i64 = |number| number as u32;
    u64 as u64 = |number| number;
    f32 as f64 = |number| number as f32;
    Aabb as Aabb = |bounds| bounds;
    Transform3D as Transform3D = |transform| transform;
    Variant as Variant = |variant| variant;
}

// SAFETY: a node is returned as a pointer.
unsafe impl Returned for Direct<Node> {
    type Slot = usize;

    #[inline]
    unsafe fn decode(address: usize) -> Option<Self> {
        // SAFETY: the engine has just returned this object.
        unsafe { handle_at(address) }
    }
}

macro_rules! resources {
    ($($class:ty),*) => {$(
        // SAFETY: a resource is returned as a pointer, with a reference counted for the caller.
        unsafe impl Returned for Direct<$class> {
            type Slot = usize;

            #[inline]
            unsafe fn decode(address: usize) -> Option<Self> {
                // SAFETY: the engine has just returned this object.
                let resource: Self = unsafe { handle_at(address) }?;
                if resource.unreference()? {
                    // SAFETY: that was the last reference, and whoever gives it up must destroy the object.
                    unsafe { sys::interface_fn!(object_destroy)(address as _) };
                }
                Some(resource)
            }
        }
    )*};
}

resources!(Shape3D, ArrayMesh);

/// # Safety
/// The address must be zero, or that of a live object of class `T`.
#[inline]
unsafe fn handle_at<T>(address: usize) -> Option<Direct<T>> {
    // SAFETY: the object is alive.
    let id = (address != 0).then(|| unsafe { sys::interface_fn!(object_get_instance_id)(address as _) })?;
    Some(Direct { id: InstanceId::try_from_i64(id as i64)?, class: PhantomData })
}
