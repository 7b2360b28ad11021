//! `KCCContact`: one place where a move has ended against a solid.

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use kcc_core::data::{MoveContact, Surface};

use super::math::KCCMath;
use crate::engine::convert::{Bridged, object_of};

/// One place where a character's move has ended against a solid.
///
/// Its methods are those of KinematicCollision3D. It always holds one collision, so `collision_index` has no effect.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KCCContact {
    contact: MoveContact,
    collider: u64,
}

impl KCCContact {
    pub fn create(contact: MoveContact, collider: u64) -> Gd<Self> {
        Gd::from_object(Self { contact, collider })
    }
}

#[godot_api]
#[allow(unused_variables, reason = "scripts that were written for KinematicCollision3D pass an index")]
impl KCCContact {
    /// The point on the solid, in world space.
    #[func]
    fn get_position(&self, #[opt(default = 0)] collision_index: i64) -> Vector3 {
        self.contact.point.engine()
    }

    /// The direction from the solid to the character.
    #[func]
    fn get_normal(&self, #[opt(default = 0)] collision_index: i64) -> Vector3 {
        self.contact.normal.engine()
    }

    /// The angle between the normal and `up_direction`, in radians.
    #[func]
    fn get_angle(
        &self,
        #[opt(default = 0)] collision_index: i64,
        #[opt(default = Vector3::UP)] up_direction: Vector3,
    ) -> f32 {
        KCCMath::angle(self.contact.normal.engine(), up_direction)
    }

    /// The solid. It is null if it has been freed, or was made on the physics server with no object.
    #[func]
    fn get_collider(&self, #[opt(default = 0)] collision_index: i64) -> Option<Gd<Object>> {
        object_of(self.collider)
    }

    /// The solid's instance id.
    #[func]
    fn get_collider_id(&self, #[opt(default = 0)] collision_index: i64) -> i64 {
        self.collider as i64
    }

    /// The solid's RID, if it is a CollisionObject3D.
    #[func]
    fn get_collider_rid(&self, #[opt(default = 0)] collision_index: i64) -> Rid {
        let object = object_of(self.collider).and_then(|object| object.try_cast::<CollisionObject3D>().ok());
        object.map_or(Rid::Invalid, |object| object.get_rid())
    }

    /// The velocity of the solid's surface at the point.
    #[func]
    fn get_collider_velocity(&self, #[opt(default = 0)] collision_index: i64) -> Vector3 {
        self.contact.velocity.engine()
    }

    /// Always 1.
    #[func]
    fn get_collision_count(&self) -> i64 {
        1
    }

    /// Whether it is ground that can be walked on, or the edge of a stair.
    #[func]
    fn is_floor(&self) -> bool {
        self.contact.surface == Surface::Floor
    }

    /// Whether it is neither a floor nor a ceiling. Ground that is too steep is a wall.
    #[func]
    fn is_wall(&self) -> bool {
        self.contact.surface.is_wall()
    }

    /// Whether it faces down as squarely as a floor faces up.
    #[func]
    fn is_ceiling(&self) -> bool {
        self.contact.surface == Surface::Ceiling
    }
}
