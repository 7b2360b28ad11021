//! The table of the methods that can be called on a [`Direct`] handle.

use std::borrow::Borrow;
use std::sync::LazyLock;

use godot::classes::physics_server_3d::{BodyAxis, BodyState};
use godot::classes::{
    ArrayMesh, CapsuleShape3D, CollisionObject3D, CollisionShape3D, Engine, Mesh, PhysicsBody3D,
    PhysicsServer3D, SeparationRayShape3D, Shape3D,
};
use godot::prelude::*;
use godot::sys;

use super::encoding::{Argument, Returned};
use super::{Direct, Tagged};

/// A row is a method's signature, and its hash from the engine's `extension_api.json`. The hash stands for the
/// signature, so the engine finds the method only while it takes and returns these types.
macro_rules! methods {
    ($($class:ident { $($access:vis fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $hash:literal;)* })*) => {$(
        impl<T: Inherits<$class>> Direct<T> {$(
            #[inline]
            $access fn $name(self, $($argument: $type),*) -> Option<$result> {
                static METHOD: LazyLock<usize> = LazyLock::new(|| find::<$class>(stringify!($name), $hash));
                $(let $argument = $argument.encoded();)*
                let pointers: &[sys::GDExtensionConstTypePtr] =
                    &[$(std::ptr::from_ref::<<$type as Argument>::Encoded>($argument.borrow()).cast()),*];
                let (method, mut slot) = (*METHOD, <$result as Returned>::Slot::default());
                // SAFETY: the object is alive and of the method's class, and the row has the method's types.
                unsafe {
                    sys::interface_fn!(object_method_bind_ptrcall)(
                        method as _,
                        self.pointer()?,
                        pointers.as_ptr(),
                        (&raw mut slot).cast(),
                    );
                    Returned::decode(slot)
                }
            }
        )*}
    )*};
}

methods! {
    Object {
        pub fn get(property: &StringName) -> Variant = 2760726917;
        pub fn set(property: &StringName, value: &Variant) -> () = 3776071444;
        pub fn has_connections(signal: &StringName) -> bool = 2619796661;
    }
    Engine {
        pub fn is_in_physics_frame() -> bool = 36873697;
        pub fn get_physics_frames() -> u64 = 3905245786;
        pub fn get_process_frames() -> u64 = 3905245786;
    }
    RefCounted {
        pub(super) fn unreference() -> bool = 2240911060;
    }
    Node {
        pub fn is_inside_tree() -> bool = 36873697;
        pub fn can_process() -> bool = 36873697;
        pub fn get_child_count(include_internal: bool) -> i32 = 894402480;
        pub fn get_child(index: i32, include_internal: bool) -> Direct<Node> = 541253412;
    }
    Node3D {
        pub fn is_local_transform_notification_enabled() -> bool = 36873697;
        pub fn get_transform() -> Transform3D = 3229777777;
        pub fn set_transform(transform: Transform3D) -> () = 2952846383;
        pub fn get_global_transform() -> Transform3D = 3229777777;
        pub fn set_global_transform(transform: Transform3D) -> () = 2952846383;
    }
    CollisionObject3D {
        pub fn get_collision_layer() -> u32 = 3905245786;
        pub fn get_collision_mask() -> u32 = 3905245786;
    }
    PhysicsBody3D {
        pub fn get_axis_lock(axis: BodyAxis) -> bool = 2264617709;
    }
    CollisionShape3D {
        pub fn is_disabled() -> bool = 36873697;
        pub fn get_shape() -> Direct<Shape3D> = 3214262478;
    }
    Shape3D {
        pub fn get_debug_mesh() -> Direct<ArrayMesh> = 1605880883;
    }
    CapsuleShape3D {
        pub fn get_radius() -> f32 = 1740695150;
        pub fn get_height() -> f32 = 1740695150;
    }
    Mesh {
        pub fn get_aabb() -> Aabb = 1068685055;
    }
    PhysicsServer3D {
        pub fn body_set_state(body: Rid, state: BodyState, value: &Variant) -> () = 599977762;
    }
}

macro_rules! tagged {
    ($($class:ty),*) => {$(
        impl Tagged for $class {
            #[inline]
            fn tag() -> usize {
                // SAFETY: the name is a live StringName.
                static TAG: LazyLock<usize> = LazyLock::new(|| unsafe {
                    sys::interface_fn!(classdb_get_class_tag)(<$class>::class_id().string_sys()) as usize
                });
                *TAG
            }
        }
    )*};
}

tagged!(CollisionShape3D, CapsuleShape3D, SeparationRayShape3D);

fn find<T: GodotClass>(name: &str, hash: i64) -> usize {
    let (class, method) = (T::class_id(), StringName::from(name));
    // SAFETY: both names are live StringNames.
    let found =
        unsafe { sys::interface_fn!(classdb_get_method_bind)(class.string_sys(), method.string_sys(), hash) };
    assert!(
        !found.is_null(),
        "this version of Godot has no {class}.{name} with the signature that the addon uses"
    );
    found as usize
}
