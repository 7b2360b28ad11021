//! Carrying one multiplayer API's packets to its session and from it.

mod connection;
mod link;
mod mailbox;
pub mod synchronizers;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use connection::{Connection, Identity};
use godot::classes::{MultiplayerApi, OfflineMultiplayerPeer};
use godot::prelude::*;
use kcc_core::PeerId;
use kcc_core::data::TickRate;
use kcc_net::{CharacterId, Session};
use link::KCCLink;
use mailbox::{Mail, Mailbox};

use crate::engine::paths;
use crate::engine::project_settings::NetworkSettings;

/// A change to the connection.
pub enum Event {
    /// This machine has a new connection, on which it has this id.
    Restarted(PeerId),
    Joined(PeerId),
    Left(PeerId),
}

pub struct Transport {
    api: Gd<MultiplayerApi>,
    tree: Gd<SceneTree>,
    identity: Cell<Identity>,
    connection: RefCell<Connection>,
    mailbox: Rc<RefCell<Mailbox>>,
}

impl Transport {
    pub fn new(api: Gd<MultiplayerApi>, tree: Gd<SceneTree>) -> Self {
        let mailbox = Rc::new(RefCell::new(Mailbox::new(api.instance_id().to_i64() as u64)));
        let identity = Identity::of(&api, Identity::OFFLINE).into();
        Self { api, tree, identity, connection: RefCell::default(), mailbox }
    }

    pub fn is_for(&self, api: &Gd<MultiplayerApi>) -> bool {
        self.api == *api
    }

    /// Whether the tree still uses the API.
    pub fn is_mounted(&self) -> bool {
        self.root().and_then(|root| root.get_multiplayer()).is_some_and(|api| api == self.api)
    }

    /// The node that the API's paths start from.
    pub fn root(&self) -> Option<Gd<Node>> {
        paths::root_of(&self.api, &self.tree)
    }

    pub fn local_peer(&self) -> PeerId {
        Identity::of(&self.api, self.identity.get()).peer
    }

    /// Whether the session is a server's, as of the last [`Self::follow`].
    pub fn is_server(&self) -> bool {
        self.identity.get().peer == PeerId::SERVER
    }

    /// Whether the game has no network peer at all.
    pub fn is_offline(&self) -> bool {
        self.api.get_multiplayer_peer().is_none_or(|peer| peer.try_cast::<OfflineMultiplayerPeer>().is_ok())
    }

    pub fn has_peers(&self) -> bool {
        self.connection.borrow().has_remotes()
    }

    /// Makes the link node. The root refuses children at some times, but never as a physics frame begins.
    pub fn ensure_link(&self) {
        if !self.connection.borrow().link.as_ref().is_some_and(|link| link.is_instance_valid()) {
            let link = self.root().map(|root| KCCLink::under(root, &self.api, &self.mailbox));
            self.connection.borrow_mut().link = link;
        }
    }

    /// Follows the API's peers and the project's settings. Call it once a physics frame, with the time in seconds.
    pub fn follow(&self, settings: &NetworkSettings, now: f64, mut report: impl FnMut(Event)) {
        let identity = Identity::of(&self.api, self.identity.get());
        let mut connection = self.connection.borrow_mut();
        if self.identity.replace(identity) != identity {
            connection.reset(&mut report);
            self.mailbox.borrow_mut().restart(identity.peer.0.into());
            report(Event::Restarted(identity.peer));
        }
        self.mailbox.borrow_mut().tick_rate = TickRate::new(settings.config.tick_rate);
        self.mailbox.borrow_mut().set_link(settings.link.filter(|_| !self.is_server()), now);
        connection.update(&self.api, identity.peer, settings.tunes_enet, report);
    }

    pub fn send(&self, to: PeerId, packet: &[u8]) {
        if self.mailbox.borrow().has_bad_link() {
            self.mailbox.borrow_mut().post(Mail::Outgoing(to, packet.to_vec()));
        } else {
            self.connection.borrow_mut().send(&self.api, to, packet);
        }
    }

    /// Takes a snapshot from a synchronizer or a spawner. Only the server's count.
    pub fn receive_snapshot(&self, id: CharacterId, bytes: Vec<u8>) {
        let sender = PeerId(self.api.get_remote_sender_id() as u32);
        if self.local_peer() != PeerId::SERVER && matches!(sender, PeerId::NONE | PeerId::SERVER) {
            self.mailbox.borrow_mut().post(Mail::Snapshot(id, bytes));
        }
    }

    /// Whether the connection has changed since the last [`Self::follow`], so that a new session is due.
    pub fn is_restart_due(&self) -> bool {
        Identity::of(&self.api, self.identity.get()) != self.identity.get()
    }

    /// Hands the session what has arrived, unless a new one is due.
    pub fn deliver(&self, session: &mut Session) {
        if self.is_restart_due() {
            return;
        }
        let due = self.mailbox.borrow_mut().take_due();
        for mail in due {
            match mail {
                // A peer that has only just come or gone has done nothing wrong, and a new one will send again.
                Mail::Packet(from, _) if self.is_server() && !self.connection.borrow().knows(from) => {}
                Mail::Packet(from, packet) => session.receive(from, &packet),
                Mail::Snapshot(id, bytes) => session.receive_snapshot(id, &bytes),
                Mail::Outgoing(to, packet) => self.connection.borrow_mut().send(&self.api, to, &packet),
            }
        }
    }
}
