//! The addon's state in a running game, and the signals of the tree that it listens to.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{Engine, InputEvent, MultiplayerApi, MultiplayerSpawner, Viewport};
use godot::prelude::*;
use smallvec::SmallVec;

use super::nodes::KCCRunner;
use super::{Simulation, life_cycle, monitors};
use crate::binding::binding_of;
use crate::engine::physics_thread;
use crate::engine::threads::{self, GAME};
use crate::mirror::Inbox;
use crate::script::actions;
use crate::transport::synchronizers::Synchronizers;

thread_local! {
    static RUNTIME: RefCell<Option<Rc<Runtime>>> = const { RefCell::new(None) };
}

pub struct Runtime {
    tree: Gd<SceneTree>,
    runner: RefCell<Option<Gd<KCCRunner>>>,
    simulations: RefCell<Vec<Rc<Simulation>>>,
    synchronizers: Rc<Synchronizers>,
}

impl Runtime {
    /// Starts with the game, even before it has a character. A server must have its link before a client sends.
    pub fn start_soon() {
        defer("start_kcc", || drop(Self::get()));
    }

    /// Lets go of every engine object, while the engine is still there.
    pub fn stop() {
        let _guard = GAME.enter();
        actions::clear();
        if RUNTIME.take().is_some() {
            monitors::remove();
        }
    }

    /// The simulation of a node in the tree. There is none in the editor.
    pub fn simulation_of(node: &Node) -> Option<Rc<Simulation>> {
        Some(Self::get()?.simulation(node.get_multiplayer()?))
    }

    /// Gives the runtime a turn, if it is running. Every call from the engine to the runner comes through here.
    pub(super) fn with<T>(action: impl FnOnce(&Self) -> T) -> Option<T> {
        let runtime = RUNTIME.with_borrow(Clone::clone)?;
        GAME.enter().map(|_guard| action(&runtime))
    }

    /// The simulation of the tree's own multiplayer API.
    pub(super) fn main_simulation(&self) -> Option<Rc<Simulation>> {
        Some(self.simulation(self.tree.get_multiplayer()?))
    }

    /// Visits the simulations with no borrow held, as scripts may make new ones.
    pub(super) fn each_simulation(&self, mut visit: impl FnMut(&Simulation)) {
        let simulations: SmallVec<[_; 4]> = self.simulations.borrow().iter().cloned().collect();
        simulations.iter().for_each(|simulation| visit(simulation));
    }

    fn get() -> Option<Rc<Self>> {
        if let Some(runtime) = RUNTIME.with_borrow(Clone::clone) {
            return Some(runtime);
        }
        let engine = Engine::singleton();
        let is_game = threads::is_main() && !engine.is_editor_hint();
        let tree = engine.get_main_loop().filter(|_| is_game)?.try_cast::<SceneTree>().ok()?;
        let (runner, simulations, synchronizers) = Default::default();
        let runtime = Rc::new(Self { tree, runner, simulations, synchronizers });
        RUNTIME.set(Some(runtime.clone()));
        runtime.connect();
        monitors::add();
        // A character that is made as the very first physics frame begins is in time for its tick.
        if engine.is_in_physics_frame() {
            runtime.begin_physics_frame();
        }
        Some(runtime)
    }

    fn connect(&self) {
        let listen = |mut object: Gd<Object>, signal: &'static str, handle: fn(&Self, &[&Variant])| {
            let handler = move |arguments: &[&Variant]| _ = Self::with(|runtime| handle(runtime, arguments));
            object.connect(signal, &Callable::from_sync_fn(signal, handler));
        };
        let tree = self.tree.clone().upcast::<Object>();
        listen(tree.clone(), "physics_frame", |runtime, _| runtime.begin_physics_frame());
        listen(tree.clone(), "node_added", |runtime, arguments| runtime.note_node(arguments[0], true));
        listen(tree.clone(), "node_removed", |runtime, arguments| runtime.note_node(arguments[0], false));
        listen(tree, "node_renamed", |runtime, arguments| {
            if let Ok(node) = arguments[0].try_to() {
                runtime.each_simulation(|simulation| simulation.note_renamed(&node));
            }
        });
        if let Some(root) = self.tree.get_root() {
            self.synchronizers.note_all_under(&root);
            Inbox::visit_tree(root.clone().upcast(), |node| {
                Inbox::collider_of(node).iter().for_each(|collider| self.note_collider(node, collider));
            });
            // The script languages end before the extension does, and a multiplayer peer may have a script.
            listen(root.clone().upcast(), "tree_exited", |_, _| Self::stop());
            listen(root.upcast(), "window_input", |runtime, arguments| runtime.note_input(arguments[0]));
        }
    }

    fn simulation(&self, api: Gd<MultiplayerApi>) -> Rc<Simulation> {
        let known = self.simulations.borrow().iter().find(|each| each.transport.is_for(&api)).cloned();
        known.unwrap_or_else(|| {
            let simulation = Rc::new(Simulation::new(api, self.tree.clone(), self.synchronizers.clone()));
            self.simulations.borrow_mut().push(simulation.clone());
            simulation.transport.root().iter().for_each(Self::link_soon);
            simulation
        })
    }

    /// Gives a node's multiplayer API its link once the tree is no longer busy. The engine cannot list the APIs, so
    /// this is tried for the kinds of node that one is likely to have before its first character.
    fn link_soon(node: &Gd<Node>) {
        let id = node.instance_id();
        defer("link_kcc", move || {
            let node = Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree());
            if let Some(simulation) = node.and_then(|node| Self::simulation_of(&node)) {
                simulation.transport.ensure_link();
            }
        });
    }

    fn begin_physics_frame(&self) {
        physics_thread::let_it_settle();
        self.ensure_runner();
        self.main_simulation();
        let unused: Vec<_> = self.simulations.borrow_mut().extract_if(.., |each| !each.is_in_use()).collect();
        drop(unused);
        self.each_simulation(Simulation::begin_physics_frame);
    }

    /// The root refuses children while a scene is entering it, so the runner waits for a frame to begin.
    fn ensure_runner(&self) {
        let is_there = |runner: &Gd<KCCRunner>| runner.is_instance_valid() && runner.is_inside_tree();
        if !self.runner.borrow().as_ref().is_some_and(is_there) {
            self.runner.replace(self.tree.get_root().map(|root| KCCRunner::under(root.upcast())));
        }
    }

    /// A node has entered the tree or left it.
    fn note_node(&self, node: &Variant, has_entered: bool) {
        let Ok(node) = node.try_to::<Gd<Node>>() else { return };
        // A controller hears of that through its own signals, unless it has blocked them.
        if let Some(binding) = node.is_blocking_signals().then(|| binding_of(&node)).flatten() {
            binding.join_game(if has_entered { life_cycle::enter_tree } else { life_cycle::exit_tree });
        }
        if node.clone().try_cast::<MultiplayerSpawner>().is_ok()
            || node.clone().try_cast::<Viewport>().is_ok()
        {
            Self::link_soon(&node);
        }
        self.synchronizers.note(&node, has_entered);
        match Inbox::collider_of(&node) {
            Some(collider) if has_entered => self.note_collider(&node, &collider),
            Some(collider) => self.each_simulation(|each| {
                each.spaces.all().iter().for_each(|space| space.inbox.note_left(&node, &collider));
            }),
            None => {}
        }
    }

    /// A collider, or a child of one, has entered the tree. The first in a world makes its space, so that the level is
    /// read before any character comes.
    fn note_collider(&self, node: &Gd<Node>, collider: &Gd<Node3D>) {
        let Some(world) = collider.is_inside_tree().then(|| collider.get_world_3d()).flatten() else {
            return;
        };
        let mut is_known = false;
        self.each_simulation(|each| {
            is_known |=
                each.spaces.get(&world).inspect(|space| space.inbox.note_entered(node, collider)).is_some();
        });
        if !is_known && let Some((api, viewport)) = collider.get_multiplayer().zip(collider.get_viewport()) {
            self.simulation(api).space_under(viewport.upcast(), &world);
        }
    }

    fn note_input(&self, event: &Variant) {
        let event = event.try_to::<Gd<InputEvent>>().ok();
        if let Some(event) = event.filter(|event| event.is_action_type() && !event.is_echo()) {
            self.each_simulation(|simulation| simulation.note_input(&event));
        }
    }
}

/// Runs something once the engine has finished what it is doing, which is before it next draws.
pub(super) fn defer(name: &'static str, action: impl Fn() + 'static) {
    Callable::from_fn(name, move |_| _ = GAME.enter().map(|_guard| action())).call_deferred(&[]);
}
