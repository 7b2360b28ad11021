//! Finding a character its simulation and its space as it enters the tree, and taking it out again.

use std::any::Any;
use std::rc::Rc;

use kcc_net::CharacterId;

use super::runtime::defer;
use super::{Runtime, Simulation};
use crate::binding::{Binding, Concealment, Handle, Parts};
use crate::mirror::Space;

pub fn enter_tree(binding: &Rc<Binding>) {
    let Some((simulation, space)) = surroundings(binding) else { return binding.show_in_editor() };
    let (departure, peer) = (binding.life.arrive(&binding.node), simulation.transport.local_peer());
    let is_same = |old: &std::rc::Weak<dyn Any>| std::ptr::addr_eq(old.as_ptr(), Rc::as_ptr(&simulation));
    let old_id = departure.as_ref().filter(|left| is_same(&left.simulation)).map(|left| left.id);
    let handle = join(binding, &simulation, space, old_id);
    match departure {
        Some(departure) => binding.resume(departure, handle, peer),
        None => binding.spawn(handle, peer, simulation.tick(), simulation.tick_rate()),
    }
    if Concealment::is_needed(&binding.character.borrow())
        || simulation.tree.is_physics_interpolation_enabled()
    {
        let binding = Rc::downgrade(binding);
        defer("settle_kcc", move || binding.upgrade().iter().for_each(|binding| after_ready(binding)));
    }
}

pub fn exit_tree(binding: &Rc<Binding>) {
    if let Some((simulation, id)) = Simulation::of(binding).zip(binding.life.id()) {
        simulation.roster.remove(id);
        binding.depart();
    }
}

/// Looks for what changes round a character with no signal: its multiplayer API, its world, its children and its
/// axis locks.
pub(super) fn poll(binding: &Rc<Binding>) {
    let Some((old, id)) = Simulation::of(binding).zip(binding.life.id()) else { return };
    binding.read_node(Parts::LOCKS);
    binding.interpolation.update(&binding.node);
    if let Some((simulation, space)) = surroundings(binding).filter(|(_, space)| !binding.life.is_in(space)) {
        old.roster.remove(id);
        space.inbox.note(binding.node.clone().upcast());
        let handle = join(binding, &simulation, space, Rc::ptr_eq(&old, &simulation).then_some(id));
        binding.attach(handle, simulation.transport.local_peer());
    }
}

/// What has to wait until the node's scripts have set it up.
fn after_ready(binding: &Binding) {
    if !binding.life.is_spawned() {
        return;
    }
    binding.interpolation.update(&binding.node);
    // The server cannot send a character whose name is made up, so no snapshot would ever show it again.
    let name = || binding.life.space()?.name_of(&binding.node.clone().upcast());
    let is_needed = Concealment::is_needed(&binding.character.borrow());
    if is_needed && name().is_some_and(|name| name.is_stable()) {
        binding.concealment.begin(&binding.node);
    }
}

fn surroundings(binding: &Binding) -> Option<(Rc<Simulation>, Rc<Space>)> {
    let simulation = Runtime::simulation_of(binding.node.upcast_ref())?;
    let space = simulation.space(&binding.node.get_world_3d()?);
    Some((simulation, space))
}

fn join(
    binding: &Rc<Binding>,
    simulation: &Rc<Simulation>,
    space: Rc<Space>,
    old: Option<CharacterId>,
) -> Handle {
    let (id, entities) = (simulation.roster.insert(binding, old), simulation.entities.clone());
    Handle { id, simulation: simulation.clone(), space, entities }
}
