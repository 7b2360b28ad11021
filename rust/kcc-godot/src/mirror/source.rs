//! The kinds of thing that make colliders, and how each is read.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{
    AnimatableBody3D, Area3D, ConcavePolygonShape3D, CsgShape3D, GridMap, PhysicsBody3D, PhysicsServer3D,
    StaticBody3D,
};
use godot::prelude::*;
use kcc_core::collision::{Body, BodyKind};

use super::common::Common;
use super::lookup::Found;
use super::{Key, TRIGGER_NAME};
use crate::engine::convert::{Bridged, object_of, tag_of};
use crate::engine::direct::ToDirect;
use crate::engine::physics_thread;

/// Something that has collision shapes.
pub enum Source {
    /// A body, which is also given as a static one if it is that.
    Body(Gd<PhysicsBody3D>, Option<Gd<StaticBody3D>>),
    Area(Gd<Area3D>),
    /// A controller. It is mirrored for its name and its exceptions; its capsule is in the crowd.
    Character(Gd<PhysicsBody3D>),
    Csg(Gd<CsgShape3D>),
    Grid(Gd<GridMap>),
    /// A body made straight on the physics server, with the tag of the object attached to it.
    Server(Rid, u64),
}

impl Source {
    /// What a node is, if it is a collider in this space.
    pub(super) fn of(node: Gd<Node3D>, common: &Common) -> Option<Self> {
        if !node.is_inside_tree() || node.get_world_3d()?.get_space() != common.space {
            return None;
        }
        let character = |node: Gd<Node3D>| {
            if (common.is_character)(&node.clone().upcast()) {
                node.try_cast().map(Self::Character)
            } else {
                Err(node)
            }
        };
        let source = character(node)
            .or_else(|node| {
                node.try_cast().map(|body: Gd<PhysicsBody3D>| Self::Body(body.clone(), body.try_cast().ok()))
            })
            .or_else(|node| node.try_cast().map(Self::Area))
            .or_else(|node| node.try_cast().map(Self::Csg))
            .or_else(|node| node.try_cast().map(Self::Grid));
        source.ok().filter(|source| match source {
            Self::Area(area) => area.get_name() != TRIGGER_NAME,
            Self::Csg(csg) => csg.is_root_shape(),
            _ => true,
        })
    }

    /// What a body that the engine's query has found belongs to.
    pub(super) fn of_hit(Found { body: rid, tag, .. }: Found, common: &Common) -> Option<(Key, Self)> {
        let node = object_of(tag).and_then(|object| object.try_cast::<Node3D>().ok());
        let source = node
            .and_then(|node| Self::of(node, common))
            .filter(|source| source.rid().is_none_or(|own| own == rid));
        match source {
            Some(source) => Some((Key::Node(source.node()?.instance_id()), source)),
            None => Some((Key::Server(rid), Self::Server(rid, tag))).filter(|found| found.1.is_alive()),
        }
    }

    pub fn is_character(&self) -> bool {
        matches!(self, Self::Character(_))
    }

    /// The engine builds a CSG tree at the end of the frame, which is too late for a character that came with it.
    pub fn build_now(&self) {
        if let Self::Csg(csg) = self
            && bake(csg).is_some_and(|shape| shape.get_faces().is_empty())
        {
            csg.clone().try_call("_update_shape", &[]).ok();
        }
    }

    /// Whether it is of a kind that games change as they run.
    pub fn is_volatile(&self) -> bool {
        match self {
            Self::Body(body, _) => body.get_script().is_some() || body.is_class("AnimatableBody3D"),
            Self::Character(_) => false,
            _ => true,
        }
    }

    /// The node, if it is alive. For a server's body, the node attached to it.
    pub fn node(&self) -> Option<Gd<Node>> {
        object_of(self.tag())?.try_cast().ok()
    }

    pub fn tag(&self) -> u64 {
        match self {
            Self::Body(node, _) | Self::Character(node) => tag_of(node),
            Self::Area(node) => tag_of(node),
            Self::Csg(node) => tag_of(node),
            Self::Grid(node) => tag_of(node),
            Self::Server(_, tag) => *tag,
        }
    }

    /// Whether it can be read. Every other method needs that. A server's body cannot while the physics thread runs.
    pub fn is_alive(&self) -> bool {
        match self {
            Self::Body(node, _) | Self::Character(node) => is_in_tree(node),
            Self::Area(node) => is_in_tree(node),
            Self::Csg(node) => is_in_tree(node),
            Self::Grid(node) => is_in_tree(node),
            Self::Server(..) if !physics_thread::is_at_rest() => false,
            // This is the one getter that does not log an error for a freed body.
            Self::Server(rid, _) => PhysicsServer3D::singleton().body_get_direct_state(*rid).is_some(),
        }
    }

    /// Has a server's body take any move that has been written to its node, which the engine would announce later in the
    /// frame. Returns whether the source can be read just now.
    pub fn catch_up(&self) -> bool {
        if let Self::Server(..) = self {
            let node = self.node().and_then(|node| node.try_cast::<Node3D>().ok());
            node.filter(|node| node.is_inside_tree())
                .iter_mut()
                .for_each(|node| node.force_update_transform());
        }
        self.is_alive()
    }

    pub fn is_synced_to_physics(&self) -> bool {
        let body = self.node().and_then(|node| node.try_cast::<AnimatableBody3D>().ok());
        body.is_some_and(|body| body.is_sync_to_physics_enabled())
    }

    /// A node's own transform is used, as the server's is a tick behind and not exact.
    pub fn transform(&self) -> Transform3D {
        match self {
            Self::Body(node, _) => node.direct().get_global_transform().unwrap_or_default(),
            Self::Area(node) => node.direct().get_global_transform().unwrap_or_default(),
            Self::Csg(node) => node.direct().get_global_transform().unwrap_or_default(),
            Self::Grid(node) => node.direct().get_global_transform().unwrap_or_default(),
            Self::Character(_) => Transform3D::IDENTITY,
            Self::Server(rid, _) => PhysicsServer3D::singleton()
                .body_get_state(*rid, BodyState::TRANSFORM)
                .try_to()
                .unwrap_or_default(),
        }
    }

    /// Its kind, layers and surface motion. One that is out of the space, as when it is disabled, is on no layer.
    pub fn describe(&self, rid: Option<Rid>, space: Rid) -> Body {
        let server = PhysicsServer3D::singleton();
        let is_in_space = |node: &Node3D| node.get_world_3d().is_some_and(|world| world.get_space() == space);
        let (kind, layer, mask) = match self {
            Self::Character(_) => (BodyKind::Character, 0, 0),
            Self::Area(area) if server.area_get_space(area.get_rid()) == space => {
                (BodyKind::Trigger, area.get_collision_layer(), area.get_collision_mask())
            }
            Self::Csg(csg) if is_in_space(csg) => (BodyKind::Static, csg.get_collision_layer(), 0),
            Self::Grid(map) if is_in_space(map) => (BodyKind::Static, map.get_collision_layer(), 0),
            Self::Body(..) | Self::Server(..) => {
                match rid.filter(|&rid| server.body_get_space(rid) == space) {
                    Some(rid) => {
                        (kind_of(server.body_get_mode(rid)), server.body_get_collision_layer(rid), 0)
                    }
                    None => (BodyKind::Static, 0, 0),
                }
            }
            _ => (BodyKind::Static, 0, 0),
        };
        let [surface_velocity, surface_spin] = self
            .surface_motion(kind)
            .map(|motion| if motion.is_finite() { Bridged::core(motion) } else { glam::Vec3::ZERO });

        Body { layer, mask, surface_velocity, surface_spin, tag: self.tag(), ..Body::new(kind) }
    }

    pub fn rid(&self) -> Option<Rid> {
        match self {
            Self::Body(node, _) | Self::Character(node) => Some(node.get_rid()),
            Self::Area(node) => Some(node.get_rid()),
            Self::Server(rid, _) => Some(*rid),
            Self::Csg(_) | Self::Grid(_) => None,
        }
    }

    /// A conveyor's velocity and spin.
    fn surface_motion(&self, kind: BodyKind) -> [Vector3; 2] {
        let motion = match self {
            Self::Body(_, Some(body)) => {
                Some([body.get_constant_linear_velocity(), body.get_constant_angular_velocity()])
            }
            Self::Server(rid, _) if kind == BodyKind::Static => {
                let state = PhysicsServer3D::singleton().body_get_direct_state(*rid);
                state.map(|state| [state.get_velocity_at_local_position(Vector3::ZERO), Vector3::ZERO])
            }
            _ => None,
        };
        motion.unwrap_or_default()
    }
}

fn is_in_tree<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    node.direct().is_inside_tree() == Some(true)
}

/// A CSG tree's triangles.
pub fn bake(csg: &Gd<CsgShape3D>) -> Option<Gd<ConcavePolygonShape3D>> {
    (csg.is_root_shape() && csg.is_using_collision()).then(|| csg.clone().bake_collision_shape())?
}

/// A transform in a form that is equal to itself even if it holds a NaN.
pub fn bits_of(transform: Transform3D) -> [u32; 12] {
    glam::Affine3A::core(transform).to_cols_array().map(f32::to_bits)
}

fn kind_of(mode: BodyMode) -> BodyKind {
    match mode {
        BodyMode::STATIC => BodyKind::Static,
        BodyMode::KINEMATIC => BodyKind::Kinematic,
        _ => BodyKind::Rigid,
    }
}
