//! What the physics server and a node say of the shapes of a body or an area, by their numbers.

use glam::Affine3A;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use kcc_core::collision::BodyKind;

use super::Subject;
use crate::engine::convert::Bridged;
use crate::mirror::geometry::Reading;
use crate::mirror::source::{Source, bits_of};

/// A shape and its transform, in a form that is only good for comparing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    pub shape: Rid,
    transform: [u32; 12],
}

impl Stamp {
    pub fn transform(&self) -> Transform3D {
        Affine3A::from_cols_array(&self.transform.map(f32::from_bits)).engine()
    }
}

/// One of a node's shape owners, and a shape's number in it.
pub(super) type Owner = (u32, i32);

impl<'a> Subject<'a> {
    pub(super) fn node(&self) -> Option<&'a CollisionObject3D> {
        match self.source {
            Source::Body(body, _) => Some(body.upcast_ref()),
            Source::Area(area) => Some(area.upcast_ref()),
            _ => None,
        }
    }

    pub(super) fn shape_count(&self) -> usize {
        let server = &self.common.server;
        let count = match self.source {
            Source::Area(_) => server.area_get_shape_count(self.rid),
            _ => server.body_get_shape_count(self.rid),
        };
        count.max(0) as usize
    }

    pub(super) fn stamp(&self, number: usize) -> Stamp {
        let (server, rid, number) = (&self.common.server, self.rid, number as i32);
        let (shape, transform) = match self.source {
            Source::Area(_) => {
                (server.area_get_shape(rid, number), server.area_get_shape_transform(rid, number))
            }
            _ => (server.body_get_shape(rid, number), server.body_get_shape_transform(rid, number)),
        };
        Stamp { shape, transform: bits_of(transform) }
    }

    pub(super) fn owners(&self) -> PackedInt32Array {
        self.node().map(CollisionObject3D::get_shape_owners).unwrap_or_default()
    }

    /// The owner of each shape. Addons also add shapes to a node's body behind the node's back, which have none.
    pub(super) fn owner_of_each(&self, owners: &[i32]) -> Vec<Option<Owner>> {
        let mut found = vec![None; self.shape_count()];
        let Some(node) = self.node() else { return found };
        for owner in owners.iter().map(|&owner| owner as u32) {
            for inner in 0..node.shape_owner_get_shape_count(owner) {
                if let Some(entry) = found.get_mut(node.shape_owner_get_shape_index(owner, inner) as usize) {
                    *entry = Some((owner, inner));
                }
            }
        }
        found
    }

    /// Whether a shape with no owner is enabled, or `None` if that cannot be found out just now.
    pub(super) fn is_enabled(
        &mut self,
        number: usize,
        reading: &Reading,
        transform: Transform3D,
    ) -> Option<bool> {
        let body =
            self.world.body(self.id).filter(|body| body.layer != 0 && body.kind != BodyKind::Trigger)?;
        let lookup =
            Some(&mut self.common.lookup).filter(|lookup| lookup.is_open() && reading.shape.is_some())?;
        lookup.catch_up((body.kind != BodyKind::Rigid).then_some(self.rid));
        // A node may be ahead of its body.
        let pose = PhysicsServer3D::singleton()
            .body_get_state(self.rid, BodyState::TRANSFORM)
            .try_to::<Transform3D>();
        Some(lookup.finds(
            self.rid,
            number,
            reading.landmark,
            Affine3A::core(pose.ok()? * transform),
            body.layer,
        ))
    }
}
