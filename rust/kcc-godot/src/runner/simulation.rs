//! The characters of one multiplayer API, and keeping their session up to date.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{InputEvent, MultiplayerApi, World3D};
use godot::prelude::*;
use kcc_core::character::Pass;
use kcc_core::{Context, PeerId, Scratch, Tick, World};
use kcc_net::{CharacterId, Member, Session, Stats, WorldId};

use super::drawing::Drawing;
use super::physics_frame::PhysicsFrames;
use super::platforms::Platforms;
use super::roster::Roster;
use super::spaces::Spaces;
use super::viewpoints::Viewpoints;
use crate::binding::{Announcement, Binding, Entities, SignalNames, binding_of};
use crate::engine::frames;
use crate::engine::project_settings::NetworkSettings;
use crate::mirror::Space;
use crate::transport::synchronizers::{SynchronizerWatch, Synchronizers};
use crate::transport::{Event, Transport};

/// Scripts run while the session is borrowed, so whatever they do to the simulation waits in its other parts.
pub struct Simulation {
    pub roster: Roster,
    pub entities: Rc<Entities>,
    pub transport: Transport,
    pub platforms: Platforms,
    pub viewpoints: Viewpoints,
    pub(super) spaces: Spaces,
    pub(super) frames: PhysicsFrames,
    pub(super) drawing: Drawing,
    pub(super) tree: Gd<SceneTree>,
    pub(super) session: RefCell<Session>,
    pub(super) scratch: RefCell<Scratch>,
    /// Copies of what the session knows, for the scripts that it runs.
    pub(super) tick: Cell<Tick>,
    pub(super) stats: Cell<Stats>,
    settings: Cell<NetworkSettings>,
    synchronizers: SynchronizerWatch,
    signal_names: SignalNames,
}

impl Simulation {
    pub(super) fn new(
        api: Gd<MultiplayerApi>,
        tree: Gd<SceneTree>,
        synchronizers: Rc<Synchronizers>,
    ) -> Self {
        let (transport, settings) = (Transport::new(api, tree.clone()), NetworkSettings::read());
        Self {
            session: RefCell::new(Session::new(transport.local_peer(), settings.config, Tick(0))),
            roster: Roster::default(),
            entities: Rc::default(),
            platforms: Platforms::default(),
            viewpoints: Viewpoints::default(),
            spaces: Spaces::default(),
            frames: PhysicsFrames::new(settings.config.tick_rate),
            drawing: Drawing::default(),
            scratch: RefCell::default(),
            tick: Cell::default(),
            stats: Cell::default(),
            settings: settings.into(),
            synchronizers: SynchronizerWatch::new(synchronizers),
            signal_names: SignalNames::default(),
            transport,
            tree,
        }
    }

    /// The simulation that a spawned character is in.
    pub fn of(binding: &Binding) -> Option<Rc<Self>> {
        binding.life.handle()?.simulation.downcast().ok()
    }

    pub(super) fn is_in_use(&self) -> bool {
        !self.roster.is_empty()
            || !self.entities.is_empty()
            || !self.viewpoints.is_empty()
            || self.transport.is_mounted()
    }

    /// Whether it is running ticks, so that scripts are being called from inside it.
    pub fn is_busy(&self) -> bool {
        self.session.try_borrow_mut().is_err() || self.scratch.try_borrow_mut().is_err()
    }

    /// The tick that is running, or the last one.
    pub(super) fn tick(&self) -> Tick {
        self.tick.get()
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.settings.get().config.tick_rate
    }

    /// The figures. On a server, the round trip is that of the given peer, if it is a client.
    pub fn stats_for(&self, peer: PeerId) -> Stats {
        let round_trip = self.session.try_borrow().ok().and_then(|session| session.peer_round_trip(peer));
        let mut stats = self.stats.get();
        stats.round_trip = round_trip.unwrap_or(stats.round_trip);
        stats
    }

    /// On a client, where the newest snapshot has a character, or an entity in the frame of its parent.
    pub fn server_position(&self, id: CharacterId) -> Option<Vec3> {
        Some(self.session.try_borrow().ok()?.newest_snapshot(id)?.state.position)
    }

    /// Runs ticks that are not the game's. The simulation counts as busy meanwhile, and must not be already.
    pub fn run_apart<T>(&self, run: impl FnOnce(&mut Scratch) -> T) -> T {
        run(&mut self.scratch.borrow_mut())
    }

    /// The space of an engine world, for a character that is in it.
    pub(super) fn space(&self, world: &Gd<World3D>) -> Rc<Space> {
        let space = self.space_under(self.tree.get_root().map_or_else(Node::new_alloc, Gd::upcast), world);
        space.keep();
        space
    }

    /// The space of an engine world. If it is new, it starts with the colliders under `top`.
    pub(super) fn space_under(&self, top: Gd<Node>, world: &Gd<World3D>) -> Rc<Space> {
        self.spaces.get_or_insert(world, || {
            let root = self.transport.root().unwrap_or(top.clone()).instance_id();
            Space::new(world, root, top, |node| binding_of(node).is_some())
        })
    }

    pub(super) fn context<'a>(&self, world: &'a World, tick: Tick, pass: Pass) -> Context<'a> {
        let (tick_seconds, frame) = (self.frames.tick_seconds(), frames::process());
        Context { world, body: None, tick, tick_seconds, pass, frame }
    }

    pub(super) fn announce(&self, announcements: Vec<Announcement>) {
        announcements.into_iter().for_each(|announcement| announcement.emit(&self.signal_names));
    }

    /// A new name changes the path of everything under the node.
    pub(super) fn note_renamed(&self, node: &Gd<Node>) {
        self.spaces.all().iter().for_each(|space| space.inbox.note(node.clone()));
        self.entities.note_renamed(node);
        let (is_parent, id) = (node.get_child_count() > 0, node.instance_id());
        for binding in self.roster.all().iter() {
            if binding.node.instance_id_unchecked() == id || is_parent && node.is_ancestor_of(&binding.node) {
                self.roster.mark_changed(binding);
            }
        }
    }

    /// Asks the local players for input as a key goes down or up, so that a tap between two ticks is not missed.
    pub(super) fn note_input(&self, event: &Gd<InputEvent>) {
        for binding in self.roster.all().iter().filter(|_| !self.is_busy()) {
            let is_running = binding.life.is_spawned() && !binding.is_paused();
            if is_running
                && binding.character.borrow().role().gathers_input()
                && binding.scripts.listens_to(event)
            {
                binding.poll_input();
            }
        }
    }

    /// Follows the project's settings, the API's peers and the game's synchronizers. Call it once a physics frame.
    pub(super) fn follow_connection(&self, session: &mut Session) {
        let (settings, roster) = (NetworkSettings::read(), self.roster.all());
        let now = self.frames.count() as f64 / f64::from(settings.config.tick_rate);
        let mut has_new_peer = false;
        self.transport.follow(&settings, now, |event| match event {
            Event::Restarted(local_peer) => {
                *session = session.successor(local_peer, settings.config);
                for binding in roster.iter() {
                    binding.character.borrow_mut().local_peer = local_peer;
                    self.roster.mark_changed(binding);
                }
                let is_server = local_peer == PeerId::SERVER;
                self.entities.all().iter().for_each(|binding| binding.restart(is_server, session.tick()));
            }
            Event::Joined(peer) => {
                has_new_peer = true;
                session.add_peer(peer);
            }
            Event::Left(peer) => {
                session.remove_peer(peer);
                roster.iter().for_each(|binding| binding.visibility.borrow_mut().show_to(peer));
                self.entities.all().iter().for_each(|binding| binding.visibility.borrow_mut().show_to(peer));
            }
        });
        if self.settings.replace(settings).config != settings.config {
            session.set_config(settings.config);
        }
        self.viewpoints.refresh();
        let is_urgent = has_new_peer || self.roster.has_changes() || self.entities.take_has_grown();
        if self.transport.is_server()
            && self.transport.has_peers()
            && let Some(synchronizers) = self.synchronizers.read_if_due(now, is_urgent)
        {
            roster
                .iter()
                .filter(|each| {
                    synchronizers.apply(each.node.instance_id_unchecked(), &mut each.visibility.borrow_mut())
                })
                .for_each(|each| self.roster.mark_changed(each));
            for each in self.entities.all().iter().filter(|each| each.has_node()) {
                synchronizers.apply(each.node.instance_id_unchecked(), &mut each.visibility.borrow_mut());
            }
        }
    }

    /// Tells the session of the characters that have changed, and hands it the packets that have arrived.
    pub(super) fn deliver(&self, session: &mut Session) {
        self.roster.take_changes(|id, binding| {
            let Some(binding) = binding else { return session.unregister(id) };
            let name = binding.life.space().and_then(|space| space.name_of(&binding.node.clone().upcast()));
            let (carrier, stepping) = (binding.visibility.borrow().carrier, binding.stepping.get());
            binding
                .life
                .space()
                .iter()
                .for_each(|space| session.set_world(id, WorldId(space.id), space.origin()));
            session.register(id, Member { name: name.unwrap_or_else(|| "@".into()), carrier, stepping });
            if let Some(bytes) = binding.snapshot.early.take() {
                self.transport.receive_snapshot(id, bytes);
            }
        });
        self.transport.deliver(session);
    }
}
