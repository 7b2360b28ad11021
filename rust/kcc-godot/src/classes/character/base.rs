//! The node's methods for its movement base.

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use kcc_core::World;

use super::KinematicCharacterController;
use crate::binding::{Binding, Parts};
use crate::engine::convert::{Bridged, object_of};
use crate::mirror::seat_name;
use crate::runner::Simulation;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Fixes the character to a node, such as a vehicle's seat, with its feet at `offset` in that node's unscaled frame.
    /// It goes on facing the same way, and from then on turns and tilts with the node. Its scripts still run and its
    /// player still looks around, but it makes no move until it is detached or teleported, or the node is gone.
    ///
    /// Call it from a tick hook, or on the server. The node needs the same path on every peer.
    #[func(gd_self)]
    fn attach_to_base(
        this: Gd<Self>,
        base: Option<Gd<Node3D>>,
        #[opt(default = Vector3::ZERO)] offset: Vector3,
    ) {
        Self::change_base(&this, "attach_to_base", |binding| attach(binding, base, Vec3::core(offset)));
    }

    /// Releases an attached character where it is, with the velocity of its seat. Call it from a tick hook, or on the
    /// server.
    #[func(gd_self)]
    fn detach_from_base(this: Gd<Self>) {
        Self::change_base(&this, "detach_from_base", |binding| {
            binding.character.borrow_mut().detach_from_base().map_err(|error| error.to_string())
        });
    }

    /// Whether `attach_to_base` holds the character.
    #[func]
    fn is_attached_to_base(&self) -> bool {
        self.character(|character| character.data().state.is_attached())
    }

    /// Has a moving body or area carry the character through this tick although it does not stand on that, as a ladder
    /// on a ship does. Call it in every tick, from a hook that comes before the move, and before using the dynamic
    /// velocity, which is relative to the collider from then on. It does nothing if the collider is at rest.
    #[func(gd_self)]
    fn carry_with_base(this: Gd<Self>, collider: Option<Gd<Node>>) {
        const METHOD: &str = "carry_with_base";
        Self::change_base(&this, METHOD, |binding| {
            let space = binding.life.space().filter(|_| binding.character.borrow().pass().is_some());
            let space = space.ok_or(format!("{METHOD} only works in a hook of this character's update"))?;
            let collider = collider.ok_or(format!("{METHOD} needs a collider, but got null"))?;
            if let Some(body) = space.body_of(collider.instance_id()) {
                binding.character.borrow_mut().carry_with(&space.world.borrow(), body);
            }
            Ok(())
        });
    }

    /// The node that the character moves with, or null: a moving body or another character that it stands on or has
    /// jumped from, or what `carry_with_base` or `attach_to_base` was given.
    #[func]
    fn get_movement_base(&self) -> Option<Gd<Object>> {
        self.binding.with(|binding| {
            let (space, character) = (binding.life.space()?, binding.character.borrow());
            let world = space.world.borrow();
            let known = character.base_in(&world).and_then(|body| object_of(world.body(body)?.tag));
            known.or_else(|| space.seat_named(&character.data().state.anchor.as_ref()?.body).map(Gd::upcast))
        })
    }
}

impl KinematicCharacterController {
    /// A body's `velocity` and a write to the transform come before the change, and follow it.
    fn change_base(this: &Gd<Self>, method: &str, change: impl FnOnce(&Binding) -> Result<(), String>) {
        Self::unbound(this).on_main_thread(method, |binding| {
            binding.read_node(Parts::TRANSFORM | Parts::BODY);
            match change(binding) {
                Ok(()) => binding.write_parts(Parts::BODY | Parts::SHAPE),
                Err(problem) => binding.log.error(method, format!("{problem}. Nothing was done.")),
            }
        });
    }
}

fn attach(binding: &Binding, base: Option<Gd<Node3D>>, offset: Vec3) -> Result<(), String> {
    let space = binding.life.space().ok_or("attach_to_base needs the character to be in the tree")?;
    let base = base
        .filter(|base| base.is_inside_tree())
        .ok_or("attach_to_base needs a Node3D that is in the tree")?;
    if base.instance_id() == binding.node.instance_id() || binding.node.is_ancestor_of(&base) {
        return Err("attach_to_base cannot attach a character to itself or to one of its own children".into());
    }
    let pose = World::unscaled(Affine3A::core(base.get_global_transform()))
        .ok_or("attach_to_base needs a node whose transform is finite and not flat")?;
    let name =
        seat_name(&space.name_of(&base.upcast()).ok_or("attach_to_base needs a node that has a path")?);
    if !name.is_stable()
        && Simulation::of(binding).is_some_and(|simulation| !simulation.transport.is_offline())
    {
        let advice = "Give the node and its parents names that are the same on every peer";
        return Err(format!("attach_to_base cannot tell other peers of {name}. {advice}"));
    }
    binding.character.borrow_mut().attach_to_base(name, offset, pose).map_err(|error| error.to_string())
}
