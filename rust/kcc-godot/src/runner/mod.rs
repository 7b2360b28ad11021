//! Ticking and drawing all controllers, and carrying their packets.
//!
//! The [`Runtime`] has one [`Realm`] for each multiplayer API, and a realm one [`Space`] for each physics space. Nothing
//! has to be added to a project: the runtime puts its own internal nodes in the tree.

mod batch;
mod connection;
mod debugging;
mod frames;
mod game;
mod link;
pub mod monitors;
mod nodes;
pub mod options;
mod realm;
mod space;
pub mod synchronizers;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{Engine, InputEvent, MultiplayerApi, MultiplayerSpawner, Viewport};
use godot::prelude::*;
use nodes::KCCRunner;
pub use realm::{Realm, path_name};
pub use space::Space;

use crate::agent::Agent;
use crate::mirror::Inbox;
use crate::node::KinematicCharacterController;
use crate::physics_thread;

thread_local! {
    static RUNTIME: RefCell<Option<Rc<Runtime>>> = const { RefCell::new(None) };
}

/// The addon's state in a running game.
pub struct Runtime {
    tree: Gd<SceneTree>,
    runner: RefCell<Option<Gd<KCCRunner>>>,
    realms: RefCell<Vec<Rc<Realm>>>,
    synchronizers: synchronizers::Synchronizers,
}

impl Runtime {
    /// Starts with the game, even before it has a character. A server must have its link before a client speaks.
    pub fn start_soon() {
        Callable::from_fn("start_kcc", |_| drop(Self::get())).call_deferred(&[]);
    }

    /// Lets go of every engine object, while the engine is still there.
    pub fn stop() {
        if RUNTIME.take().is_some() {
            monitors::remove();
        }
    }

    /// The realm of a node in the tree. There is none in the editor.
    pub fn realm_of(node: &Node) -> Option<Rc<Realm>> {
        Some(Self::get()?.realm(node.get_multiplayer()?))
    }

    fn get() -> Option<Rc<Self>> {
        if let Some(runtime) = Self::running() {
            return Some(runtime);
        }
        let engine = Engine::singleton();
        let tree =
            engine.get_main_loop().filter(|_| !engine.is_editor_hint())?.try_cast::<SceneTree>().ok()?;
        let runtime = Rc::new(Self {
            tree,
            runner: RefCell::default(),
            realms: RefCell::default(),
            synchronizers: Default::default(),
        });
        RUNTIME.set(Some(runtime.clone()));
        runtime.connect();
        monitors::add();
        // A character that is made as the very first physics frame begins is in time for its tick.
        if engine.is_in_physics_frame() {
            runtime.begin_physics_frame();
        }
        Some(runtime)
    }

    fn running() -> Option<Rc<Self>> {
        RUNTIME.with_borrow(Clone::clone)
    }

    fn connect(&self) {
        let listen = |mut object: Gd<Object>, signal: &'static str, handle: fn(&Self, &[&Variant])| {
            let handler = move |arguments: &[&Variant]| {
                Self::running().into_iter().for_each(|runtime| handle(&runtime, arguments))
            };
            object.connect(signal, &Callable::from_fn(signal, handler));
        };
        let tree = self.tree.clone().upcast::<Object>();
        listen(tree.clone(), "physics_frame", |runtime, _| runtime.begin_physics_frame());
        listen(tree.clone(), "node_added", |runtime, arguments| {
            runtime.note_node(arguments[0], Agent::enter_tree)
        });
        listen(tree.clone(), "node_removed", |runtime, arguments| {
            runtime.note_node(arguments[0], |agent| agent.exit_tree())
        });
        listen(tree, "node_renamed", |runtime, arguments| {
            arguments[0]
                .try_to()
                .into_iter()
                .for_each(|node| runtime.each_realm(|realm| realm.note_renamed(&node)));
        });
        if let Some(root) = self.tree.get_root() {
            self.synchronizers.note_all_under(&root);
            listen(root.upcast(), "window_input", |runtime, arguments| runtime.note_input(arguments[0]));
        }
    }

    fn realm(&self, api: Gd<MultiplayerApi>) -> Rc<Realm> {
        let known = self.realms.borrow().iter().find(|realm| realm.is_for(&api)).cloned();
        known.unwrap_or_else(|| {
            let realm = Rc::new(Realm::new(api, self.tree.clone()));
            self.realms.borrow_mut().push(realm.clone());
            realm.root().iter().for_each(Self::link_soon);
            realm
        })
    }

    /// Gives a node's multiplayer API its link once the tree is no longer busy. The engine cannot list the APIs, so
    /// this is tried for the kinds of node that one is likely to have before its first character.
    fn link_soon(node: &Gd<Node>) {
        let id = node.instance_id();
        let link = move |_: &[&Variant]| {
            let node = Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree());
            node.and_then(|node| Self::realm_of(&node)).into_iter().for_each(|realm| realm.ensure_link());
        };
        Callable::from_fn("link_kcc", link).call_deferred(&[]);
    }

    /// Visits the realms with no borrow held, as scripts may make new ones.
    fn each_realm(&self, mut visit: impl FnMut(&Realm)) {
        let realms: smallvec::SmallVec<[_; 4]> = self.realms.borrow().iter().cloned().collect();
        realms.iter().for_each(|realm| visit(realm));
    }

    fn begin_physics_frame(&self) {
        physics_thread::let_it_settle();
        self.ensure_runner();
        if let Some(api) = self.tree.get_multiplayer() {
            self.realm(api);
        }
        let (kept, dropped): (Vec<_>, Vec<_>) =
            self.realms.take().into_iter().partition(|realm| realm.is_in_use());
        self.realms.replace(kept);
        dropped.iter().for_each(|realm| realm.close());
        self.each_realm(Realm::begin_physics_frame);
    }

    /// The root refuses children while a scene is entering it, so the runner waits for a frame to begin.
    fn ensure_runner(&self) {
        if self
            .runner
            .borrow()
            .as_ref()
            .is_some_and(|runner| runner.is_instance_valid() && runner.is_inside_tree())
        {
            return;
        }
        self.runner.replace(self.tree.get_root().map(|root| KCCRunner::under(root.upcast())));
    }

    /// A node has come or gone. `tell` passes that on to a controller that has blocked its own signals.
    fn note_node(&self, node: &Variant, tell: fn(&Rc<Agent>)) {
        let Ok(node) = node.try_to::<Gd<Node>>() else { return };
        if node.is_blocking_signals()
            && let Ok(controller) = node.clone().try_cast::<KinematicCharacterController>()
        {
            let agent = controller.bind().agent();
            tell(&agent);
        }
        if node.clone().try_cast::<MultiplayerSpawner>().is_ok()
            || node.clone().try_cast::<Viewport>().is_ok()
        {
            Self::link_soon(&node);
        }
        self.synchronizers.note(&node);
        let has_spaces = self.realms.borrow().iter().any(|realm| realm.has_spaces());
        if let Some(collider) = has_spaces.then(|| Inbox::collider_of(&node)).flatten() {
            self.each_realm(|realm| realm.note_collider(collider));
        }
    }

    fn note_input(&self, event: &Variant) {
        let event =
            event.try_to::<Gd<InputEvent>>().ok().filter(|event| event.is_action_type() && !event.is_echo());
        if let Some(event) = event {
            self.each_realm(|realm| realm.note_input(&event));
        }
    }
}
