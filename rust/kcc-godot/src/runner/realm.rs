//! The characters of one multiplayer API: who they are, and the mail that waits for their session.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{InputEvent, MultiplayerApi, SceneMultiplayer, World3D};
use godot::prelude::*;
use indexmap::IndexSet;
use kcc_core::{Name, PeerId, Scratch, Tick};
use kcc_net::{BadLink, CharacterId, Member, Session, Stats, Stepping};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::connection::{Connection, Identity};
use super::frames::Frames;
use super::link::KCCLink;
use super::options::Options;
use super::{Runtime, Space};
use crate::agent::Agent;
use crate::scripting::KCCPlatform;

/// A synchronizer's settings can change with no signal, so they are read again every so many physics frames.
const CENSUS_FRAMES: u64 = 30;

/// Something on its way in or out.
pub(super) enum Mail {
    Packet(PeerId, Vec<u8>),
    Snapshot(CharacterId, Vec<u8>),
    Outgoing(PeerId, Vec<u8>),
}

/// Scripts run while the session is borrowed, so whatever they do to the realm waits in its other cells.
pub struct Realm {
    pub(super) session: RefCell<Session>,
    pub(super) frames: Frames,
    pub(super) scratch: RefCell<Scratch>,
    pub(super) spaces: RefCell<Vec<Rc<Space>>>,
    pub(super) platforms: RefCell<Vec<Gd<KCCPlatform>>>,
    /// The tick that is running, or the last one.
    pub(super) tick: Cell<Tick>,
    pub(super) stats: Cell<Stats>,

    api: Gd<MultiplayerApi>,
    tree: Gd<SceneTree>,
    identity: Cell<Identity>,
    options: Cell<Options>,
    connection: RefCell<Connection>,
    /// A seat stays empty until the session hears of it, in case its character is only changing its parent.
    seats: RefCell<SlotMap<DefaultKey, Option<Rc<Agent>>>>,
    roster: RefCell<Option<Rc<[Rc<Agent>]>>>,
    /// The seats that the session has yet to hear of.
    changed: RefCell<IndexSet<CharacterId>>,
    mail: RefCell<Vec<Mail>>,
    delayed_mail: RefCell<BadLink<Mail>>,
    /// The synchronizers' revision and the physics frame of the last census.
    census: Cell<(u64, u64)>,
}

/// The name of a node for the peers of the API at `root`.
pub fn path_name(root: &Gd<Node>, node: &Gd<Node>) -> Option<Name> {
    (root.is_inside_tree() && node.is_inside_tree())
        .then(|| root.get_path_to(node).to_string().as_str().into())
}

fn key_of(id: CharacterId) -> DefaultKey {
    KeyData::from_ffi(id.0).into()
}

fn id_of(key: DefaultKey) -> CharacterId {
    CharacterId(key.data().as_ffi())
}

impl Realm {
    pub(super) fn new(api: Gd<MultiplayerApi>, tree: Gd<SceneTree>) -> Self {
        let (identity, options) = (Identity::of(&api, Identity::OFFLINE), Options::read());
        Self {
            session: RefCell::new(Session::new(identity.peer, options.config, Tick(0))),
            frames: Frames::default(),
            scratch: RefCell::default(),
            spaces: RefCell::default(),
            platforms: RefCell::default(),
            tick: Cell::default(),
            stats: Cell::default(),
            identity: identity.into(),
            options: options.into(),
            connection: RefCell::default(),
            seats: RefCell::default(),
            roster: RefCell::default(),
            changed: RefCell::default(),
            mail: RefCell::default(),
            delayed_mail: RefCell::new(BadLink::new(api.instance_id().to_i64() as u64)),
            census: Cell::default(),
            api,
            tree,
        }
    }

    pub(super) fn is_for(&self, api: &Gd<MultiplayerApi>) -> bool {
        self.api == *api
    }

    /// Whether the tree still uses its API, or it still has characters.
    pub(super) fn is_in_use(&self) -> bool {
        let is_mounted =
            || self.root().and_then(|root| root.get_multiplayer()).is_some_and(|api| api == self.api);
        !self.seats.borrow().is_empty() || is_mounted()
    }

    pub(super) fn close(&self) {
        // Agents that have left may still hold the realm, but need not keep its mirrors alive.
        self.spaces.take();
        self.platforms.take();
    }

    /// Whether a simulation is running, so that scripts are being called from inside it.
    pub fn is_busy(&self) -> bool {
        self.session.try_borrow_mut().is_err() || self.scratch.try_borrow_mut().is_err()
    }

    pub fn local_peer(&self) -> PeerId {
        Identity::of(&self.api, self.identity.get()).peer
    }

    pub fn tick(&self) -> Tick {
        self.tick.get()
    }

    pub fn tick_rate(&self) -> u32 {
        self.options.get().config.tick_rate
    }

    /// The figures. On a server, the round trip is that of the given peer, if it is a client.
    pub fn stats_for(&self, peer: PeerId) -> Stats {
        let round_trip = self.session.try_borrow().ok().and_then(|session| session.peer_round_trip(peer));
        let mut stats = self.stats.get();
        stats.round_trip = round_trip.unwrap_or(stats.round_trip);
        stats
    }

    /// The node that the API's paths start from.
    pub fn root(&self) -> Option<Gd<Node>> {
        let top = self.tree.is_instance_valid().then(|| self.tree.get_root())??.upcast::<Node>();
        match self.api.clone().try_cast::<SceneMultiplayer>().map(|api| api.get_root_path()) {
            // The tree clears the path of an API that it no longer uses.
            Ok(path) if path.is_empty() => None,
            Ok(path) if top.is_inside_tree() => top.get_node_or_null(&path),
            _ => Some(top),
        }
    }

    pub fn name_of(&self, node: &Gd<Node>) -> Option<Name> {
        path_name(&self.root()?, node)
    }

    /// The space of an engine world, which is made if this is its first character.
    pub fn space(&self, world: &Gd<World3D>) -> Rc<Space> {
        let known = self.spaces.borrow().iter().find(|space| space.is_for(world)).cloned();
        known.unwrap_or_else(|| {
            let top = self.tree.get_root().map_or_else(Node::new_alloc, Gd::upcast);
            let space = Rc::new(Space::new(world, self.root().unwrap_or(top.clone()).instance_id(), top));
            self.spaces.borrow_mut().push(space.clone());
            space
        })
    }

    pub(super) fn has_spaces(&self) -> bool {
        !self.spaces.borrow().is_empty()
    }

    pub fn add_platform(&self, platform: Gd<KCCPlatform>) {
        let mut platforms = self.platforms.borrow_mut();
        if !platforms.contains(&platform) {
            platforms.push(platform);
        }
    }

    /// Gives an agent a seat: its old one, if it is coming back to it.
    pub fn seat(&self, agent: &Rc<Agent>, old: Option<CharacterId>) -> CharacterId {
        let mut seats = self.seats.borrow_mut();
        let key =
            old.map(key_of).filter(|&key| seats.contains_key(key)).unwrap_or_else(|| seats.insert(None));
        seats[key] = Some(agent.clone());
        self.roster.take();
        self.register(id_of(key));
        id_of(key)
    }

    pub fn unseat(&self, id: CharacterId) {
        let agent = self.seats.borrow_mut().get_mut(key_of(id)).and_then(Option::take);
        self.roster.take();
        self.register(id);
        drop(agent);
    }

    /// Has the session told of a seat's present occupant, name, carrier and stepping before it next runs.
    pub fn register(&self, id: CharacterId) {
        self.changed.borrow_mut().insert(id);
    }

    pub(super) fn with_agent<T>(&self, id: CharacterId, action: impl FnOnce(&Rc<Agent>) -> T) -> Option<T> {
        self.seats.borrow().get(key_of(id))?.as_ref().map(action)
    }

    /// The seated agents. The list stays as it is while scripts change the seats, so check each one before using it.
    pub fn roster(&self) -> Rc<[Rc<Agent>]> {
        self.roster
            .borrow_mut()
            .get_or_insert_with(|| self.seats.borrow().values().flatten().cloned().collect())
            .clone()
    }

    pub(super) fn note_collider(&self, collider: InstanceId) {
        self.spaces.borrow().iter().for_each(|space| space.inbox.note_collider(collider));
    }

    /// A new name changes the path of everything under the node.
    pub(super) fn note_renamed(&self, node: &Gd<Node>) {
        self.spaces.borrow().iter().for_each(|space| space.inbox.note(node.clone()));
        let (is_parent, id) = (node.get_child_count() > 0, node.instance_id());
        let is_renamed = |agent: &&Rc<Agent>| {
            agent.node().instance_id_unchecked() == id || is_parent && node.is_ancestor_of(agent.node())
        };
        self.roster()
            .iter()
            .filter(is_renamed)
            .filter_map(|agent| agent.seat())
            .for_each(|seat| self.register(seat.id));
    }

    /// Asks the local players for input as a key goes down or up, so that a tap between two ticks is not missed.
    pub(super) fn note_input(&self, event: &Gd<InputEvent>) {
        for agent in self.roster().iter().filter(|_| !self.is_busy()) {
            let is_local = agent.is_seated()
                && !agent.is_paused.get()
                && agent.character.borrow().role().gathers_input();
            if is_local && agent.scripts.listens_to(event) {
                agent.poll_input();
            }
        }
    }

    pub(super) fn receive(&self, from: PeerId, packet: Vec<u8>) {
        self.post(Mail::Packet(from, packet));
    }

    /// Takes a snapshot from a synchronizer or a spawner. Only the server's count.
    pub fn receive_snapshot(&self, id: CharacterId, bytes: Vec<u8>) {
        let sender = PeerId(self.api.get_remote_sender_id() as u32);
        if self.local_peer() != PeerId::SERVER && matches!(sender, PeerId::NONE | PeerId::SERVER) {
            self.post(Mail::Snapshot(id, bytes));
        }
    }

    /// Sends or delivers mail, through the project's made-up bad link if this is a client and there is one.
    pub(super) fn post(&self, mail: Mail) {
        match (self.options.get().link.filter(|_| self.identity.get().peer != PeerId::SERVER), mail) {
            (Some(conditions), mail) => {
                self.delayed_mail.borrow_mut().push(mail, self.frames.seconds(self.tick_rate()), conditions)
            }
            (None, Mail::Outgoing(to, packet)) => self.connection.borrow_mut().send(&self.api, to, &packet),
            (None, mail) => self.mail.borrow_mut().push(mail),
        }
    }

    /// Follows the project's settings and the API's peers. Once a physics frame.
    pub(super) fn follow_connection(&self, session: &mut Session) {
        let (options, identity) = (Options::read(), Identity::of(&self.api, self.identity.get()));
        let mut connection = self.connection.borrow_mut();
        if self.identity.replace(identity) != identity {
            *session = Session::new(identity.peer, options.config, self.tick());
            connection.reset();
            // Spawn state may already be here for the new connection, but packets are the old one's.
            self.mail.borrow_mut().retain(|mail| matches!(mail, Mail::Snapshot(..)));
            self.delayed_mail.replace(BadLink::new(identity.peer.0.into()));
            self.roster().iter().for_each(|agent| agent.character.borrow_mut().local_peer = identity.peer);
            self.register_all();
        }
        if self.options.replace(options).config != options.config {
            session.set_config(options.config);
        }
        let mut has_newcomer = false;
        connection.update(&self.api, identity.peer, options.tunes_enet, |peer, has_come| {
            has_newcomer |= has_come;
            match (identity.peer, has_come) {
                (PeerId::SERVER, true) => session.add_peer(peer),
                (PeerId::SERVER, false) => session.remove_peer(peer),
                _ => {}
            }
        });
        if identity.peer == PeerId::SERVER && connection.has_remotes() {
            self.take_census(has_newcomer || !self.changed.borrow().is_empty());
        }
    }

    /// Makes the link node. The root refuses children at some times, but never as a physics frame begins.
    pub(super) fn ensure_link(&self) {
        if !self.connection.borrow().link.as_ref().is_some_and(|link| link.is_instance_valid()) {
            let link = self.root().map(KCCLink::under);
            self.connection.borrow_mut().link = link;
        }
    }

    /// Tells the session of changed seats, and hands it the mail.
    pub(super) fn deliver(&self, session: &mut Session) {
        for id in self.changed.take() {
            match self.with_agent(id, Rc::clone) {
                Some(agent) => {
                    session.register(id, self.member(&agent));
                    agent
                        .take_early_snapshot()
                        .into_iter()
                        .for_each(|bytes| self.receive_snapshot(id, bytes));
                }
                None => {
                    self.seats.borrow_mut().remove(key_of(id));
                    session.unregister(id);
                }
            }
        }
        if Identity::of(&self.api, self.identity.get()) != self.identity.get() {
            return;
        }
        let now = self.frames.seconds(self.tick_rate());
        let is_server = self.identity.get().peer == PeerId::SERVER;
        let delayed: Vec<_> = std::iter::from_fn(|| self.delayed_mail.borrow_mut().pop(now)).collect();
        for mail in delayed.into_iter().chain(self.mail.take()) {
            match mail {
                // A peer that has only just come or gone has done nothing wrong, and a newcomer repeats itself.
                Mail::Packet(from, _) if is_server && !self.connection.borrow().knows(from) => {}
                Mail::Packet(from, packet) => session.receive(from, &packet),
                Mail::Snapshot(id, bytes) => session.receive_snapshot(id, &bytes),
                Mail::Outgoing(to, packet) => self.connection.borrow_mut().send(&self.api, to, &packet),
            }
        }
    }

    /// Tells a client's agents whether the server is still sending them.
    pub(super) fn note_who_is_in_view(&self, session: &Session) {
        if self.identity.get().peer != PeerId::SERVER {
            for (key, agent) in self.seats.borrow().iter() {
                agent.iter().for_each(|agent| agent.is_sent.set(session.is_in_view(id_of(key))));
            }
        }
    }

    fn member(&self, agent: &Agent) -> Member {
        let stepping = match (agent.is_paused.get(), agent.options.borrow().manual_update) {
            (true, _) => Stepping::Paused,
            (_, true) => Stepping::Manual,
            _ => Stepping::Automatic,
        };
        let name = self.name_of(&agent.node().clone().upcast()).unwrap_or_else(|| "@".into());
        Member { name, carrier: agent.audience.borrow().carrier, stepping }
    }

    fn register_all(&self) {
        self.changed.borrow_mut().extend(self.seats.borrow().keys().map(id_of));
    }

    fn take_census(&self, is_urgent: bool) {
        let Some(runtime) = Runtime::running() else { return };
        let (now, last) = ((runtime.synchronizers.revision.get(), self.frames.count()), self.census.get());
        if is_urgent || now.0 != last.0 || now.1 >= last.1 + CENSUS_FRAMES {
            self.census.set(now);
            let census = runtime.synchronizers.census();
            for agent in self.roster().iter().filter(|agent| census.apply(agent)) {
                agent.seat().into_iter().for_each(|seat| self.register(seat.id));
            }
        }
    }
}
