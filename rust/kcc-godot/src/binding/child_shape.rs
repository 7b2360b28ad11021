//! The child CollisionShape3D from which a `KCCCharacterBody` takes its capsule.
//!
//! Scripts crouch by resizing or moving that shape, or by switching between two. So it is read like any other part of
//! the node, and written back after a rollback and on a proxy.

use std::cell::{Cell, RefCell};

use glam::Vec3;
use godot::classes::{
    AnimatableBody3D, BoxShape3D, CapsuleShape3D, CollisionShape3D, CylinderShape3D, SeparationRayShape3D,
    Shape3D,
};
use godot::prelude::*;
use kcc_core::Character;
use kcc_core::collision::Capsule;

use crate::engine::convert::Bridged;
use crate::engine::direct::{Direct, ToDirect};

/// Two centres, in metres, or two axes that are closer than this are the same but for rounding.
const ROUNDING: f32 = 1.0e-4;

/// An upright capsule in the node's frame, and which of its shapes that stands for.
#[derive(Clone, Copy, PartialEq)]
pub struct Fit {
    /// Counted from one.
    number: u32,
    radius: f32,
    height: f32,
    center: Vec3,
}

impl Fit {
    /// What a character's state says, if it has taken a shape.
    pub(super) fn of(character: &Character) -> Option<Self> {
        let (state, capsule) = (&character.data().state, character.settings.capsule());
        let center = Vec3::Y * (capsule.height * 0.5) - state.origin_offset();
        let exact = Some(state.shape_center()).filter(|exact| exact.distance(center) < ROUNDING);
        let Capsule { radius, height, .. } = capsule;
        Some(Self { number: state.shape_number(), radius, height, center: exact.unwrap_or(center) })
            .filter(|fit| fit.number > 0)
    }

    /// Gives a character this capsule. Its origin stays where it is, unless that would put its feet into the ground.
    pub(super) fn give_to(self, character: &mut Character) -> Result<(), String> {
        let mut settings = character.settings;
        settings
            .set_radius(self.radius)
            .and_then(|()| settings.set_height(self.height))
            .map_err(|error| error.to_string())?;
        character.settings = settings;
        let (state, offset) = (&mut character.data_mut().state, self.origin_offset());
        let mut shift = state.origin_offset() - offset;
        if state.ground.is_some() {
            shift.y = shift.y.max(0.0);
        }
        state.set_origin_offset(offset);
        state.set_shape_center(self.center);
        state.set_shape_number(self.number);
        character.shift_feet(shift);
        Ok(())
    }

    /// Where the node's origin is, from the feet.
    pub fn origin_offset(self) -> Vec3 {
        Vec3::Y * (self.height * 0.5) - self.center
    }
}

/// A child that has a solid shape.
pub struct Child {
    node: Direct<CollisionShape3D>,
    shape: Direct<Shape3D>,
    capsule: Option<Direct<CapsuleShape3D>>,
}

impl Child {
    pub fn all(parent: &Gd<AnimatableBody3D>) -> impl Iterator<Item = Self> {
        let parent = parent.direct();
        (0..parent.get_child_count(false).unwrap_or(0)).filter_map(move |index| {
            let node = parent.get_child(index, false)?.cast::<CollisionShape3D>()?;
            let shape = node.get_shape()?;
            let capsule = shape.cast();
            (capsule.is_some() || shape.cast::<SeparationRayShape3D>().is_none()).then_some(Self {
                node,
                shape,
                capsule,
            })
        })
    }

    pub fn is_enabled(&self) -> bool {
        self.node.is_disabled() == Some(false)
    }

    /// Its shape and the centre of that, if it is a capsule which stands upright and unscaled.
    pub fn as_capsule(&self) -> Option<(Direct<CapsuleShape3D>, Vec3)> {
        let Transform3D { basis, origin } = self.node.get_transform()?;
        let is_upright =
            basis.col_b().abs().distance_to(Vector3::UP) < ROUNDING && basis.col_a().is_normalized();
        Some((self.capsule?, Vec3::core(origin))).filter(|_| is_upright)
    }

    /// The capsule itself, or one as tall and as wide as any other shape.
    fn fit(&self, number: u32) -> Option<Fit> {
        if let Some((capsule, center)) = self.as_capsule() {
            return Some(Fit {
                number,
                radius: capsule.get_radius()?,
                height: capsule.get_height()?,
                center,
            });
        }
        let bounds = self.node.get_transform()? * self.shape.get_debug_mesh()?.get_aabb()?;
        let Vector3 { x, y: height, z } = bounds.size;
        Some(Fit { number, radius: x.max(z).min(height) * 0.5, height, center: Vec3::core(bounds.center()) })
    }

    /// Shapes of other kinds keep their size.
    fn resize(&self, from: Fit, to: Fit) {
        let Some(shape) = self.shape.gd() else { return };
        if let Some(mut capsule) = self.as_capsule().and_then(|capsule| capsule.0.gd()) {
            capsule.set_height(to.height);
            capsule.set_radius(to.radius);
        } else if let Ok(mut cylinder) = shape.clone().try_cast::<CylinderShape3D>() {
            let height = cylinder.get_height() * to.height / from.height;
            cylinder.set_height(height);
        } else if let Ok(mut cuboid) = shape.try_cast::<BoxShape3D>() {
            let size = cuboid.get_size() * Vector3::new(1.0, to.height / from.height, 1.0);
            cuboid.set_size(size);
        }
    }

    /// Gives the node a copy of its shape, which is otherwise shared with every instance of its scene.
    fn unshare(&mut self) -> InstanceId {
        if let Some((mut node, shape)) = self.node.gd().zip(self.shape.gd()) {
            let copy = shape.duplicate_resource();
            node.set_shape(&copy);
            self.shape = copy.direct();
            self.capsule = self.shape.cast();
        }
        self.shape.id()
    }
}

/// The first enabled shape of a node, as a capsule.
pub fn fit_of(parent: &Gd<AnimatableBody3D>) -> Option<Fit> {
    Child::all(parent)
        .zip(1..)
        .find(|(child, _)| child.is_enabled())
        .and_then(|(child, number)| child.fit(number))
}

#[derive(Default)]
pub(super) struct ChildShape {
    /// What the node had, and what the character had, when they were last made alike.
    on_node: Cell<Option<Fit>>,
    in_state: Cell<Option<Fit>>,
    /// The shapes that no other node has.
    own: RefCell<Vec<InstanceId>>,
}

impl ChildShape {
    /// Starts afresh. It comes before the scripts' `_ready`, which is where they take hold of their shape.
    pub fn spawn(&self, parent: &Gd<AnimatableBody3D>) {
        self.on_node.take();
        self.in_state.take();
        let own = self.own.take();
        let unshared = |mut child: Child| {
            Some(child.shape.id()).filter(|id| own.contains(id)).unwrap_or_else(|| child.unshare())
        };
        self.own.replace(Child::all(parent).map(unshared).collect());
    }

    /// The node's capsule, if a script has changed it.
    pub fn read(&self, parent: &Gd<AnimatableBody3D>) -> Option<Fit> {
        let fit = fit_of(parent).filter(|&fit| self.on_node.replace(Some(fit)) != Some(fit))?;
        self.in_state.set(Some(fit));
        Some(fit)
    }

    pub fn write(&self, parent: &Gd<AnimatableBody3D>, fit: Fit) {
        if self.in_state.replace(Some(fit)) == Some(fit) {
            return;
        }
        let is_other = self.on_node.get().is_none_or(|old| old.number != fit.number);
        for (mut child, number) in Child::all(parent).zip(1..) {
            let Some(mut node) = child.node.gd() else { continue };
            if is_other {
                node.set_disabled(number != fit.number);
            }
            let Some(old) = child.fit(number).filter(|_| number == fit.number) else { continue };
            if (old.radius, old.height) != (fit.radius, fit.height) {
                if !self.own.borrow().contains(&child.shape.id()) {
                    let mut own = self.own.take();
                    own.retain(|id| id.lookup_validity());
                    own.push(child.unshare());
                    self.own.replace(own);
                }
                child.resize(old, fit);
            }
            let position = fit.center + (Vec3::core(node.get_position()) - old.center);
            node.set_position(position.engine());
        }
        self.on_node.set(fit_of(parent));
    }
}
