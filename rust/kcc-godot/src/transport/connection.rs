//! A multiplayer API's state: who this machine is, who else is there, and sending to them.

use godot::classes::enet_packet_peer::PeerState;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{
    ENetMultiplayerPeer, ENetPacketPeer, MultiplayerApi, MultiplayerPeer, WebSocketMultiplayerPeer,
    WebSocketPeer, web_socket_peer,
};
use godot::prelude::*;
use kcc_core::PeerId;

use super::Event;
use super::link::KCCLink;

/// ENet drops unreliable packets whenever the round trip varies, even on a link that loses none. With these values its
/// throttle only ever opens: the interval in milliseconds, the acceleration and the deceleration.
const OPEN_THROTTLE: (i32, i32, i32) = (5000, 32, 0);

/// Who this machine is on one connection. A change of it needs a new session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    pub peer: PeerId,
    /// The engine's peer object, which tells one connection from the next.
    object: Option<InstanceId>,
}

impl Identity {
    pub const OFFLINE: Self = Self { peer: PeerId::SERVER, object: None };

    /// A client that has lost its server stays a client, with its characters at rest, until it gets another peer.
    pub fn of(api: &Gd<MultiplayerApi>, before: Self) -> Self {
        let Some(peer) = api.get_multiplayer_peer() else { return Self::OFFLINE };
        let object = Some(peer.instance_id());
        match peer.get_connection_status() {
            ConnectionStatus::DISCONNECTED if object == before.object => before,
            ConnectionStatus::DISCONNECTED => Self { peer: PeerId::SERVER, object },
            _ => Self { peer: PeerId(peer.get_unique_id() as u32), object },
        }
    }
}

/// The other end of a connection.
struct Remote {
    id: PeerId,
    socket: Socket,
}

/// The engine's object for one remote peer, where it has one. A peer that is being disconnected stays among the API's
/// peers until it has answered, and only this object says so.
enum Socket {
    ENet(Gd<ENetPacketPeer>),
    Web(Gd<WebSocketPeer>),
    Other,
}

impl Socket {
    fn of(peer: &Gd<MultiplayerPeer>, id: PeerId) -> Self {
        let socket = match peer.clone().try_cast::<ENetMultiplayerPeer>() {
            Ok(enet) => enet.get_peer(id.0 as i32).map(Self::ENet),
            Err(peer) => peer
                .try_cast::<WebSocketMultiplayerPeer>()
                .ok()
                .and_then(|web| web.get_peer(id.0 as i32))
                .map(Self::Web),
        };
        socket.unwrap_or(Self::Other)
    }

    fn is_open(&self, api: &Gd<MultiplayerApi>) -> bool {
        match self {
            Self::ENet(enet) => enet.is_active() && enet.get_state() == PeerState::CONNECTED,
            Self::Web(web) => web.get_ready_state() == web_socket_peer::State::OPEN,
            Self::Other => api
                .get_multiplayer_peer()
                .is_some_and(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED),
        }
    }
}

#[derive(Default)]
pub struct Connection {
    pub link: Option<Gd<KCCLink>>,
    /// A server's clients, or a client's server.
    remotes: Vec<Remote>,
    has_tuned_host: bool,
}

impl Connection {
    /// Starts over with a new peer object. The old one's peers have all left.
    pub fn reset(&mut self, report: impl FnMut(Event)) {
        self.remotes.iter().map(|remote| Event::Left(remote.id)).for_each(report);
        *self = Self { link: self.link.take(), ..Self::default() };
    }

    pub fn has_remotes(&self) -> bool {
        !self.remotes.is_empty()
    }

    pub fn knows(&self, peer: PeerId) -> bool {
        self.remotes.iter().any(|remote| remote.id == peer)
    }

    /// Compares the API's peers with the known ones, and reports each that has joined or left.
    pub fn update(
        &mut self,
        api: &Gd<MultiplayerApi>,
        local: PeerId,
        tunes_enet: bool,
        mut report: impl FnMut(Event),
    ) {
        let peer = api
            .get_multiplayer_peer()
            .filter(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED);
        let listed = peer.as_ref().map(|_| api.get_peers()).unwrap_or_default();
        let ids = listed
            .as_slice()
            .iter()
            .map(|&id| PeerId(id as u32))
            .filter(|&id| local == PeerId::SERVER || id == PeerId::SERVER);
        self.remotes.retain(|remote| {
            let stays = ids.clone().any(|id| id == remote.id);
            if !stays {
                report(Event::Left(remote.id));
            }
            stays
        });
        let Some(peer) = peer else { return };
        let enet = peer.clone().try_cast::<ENetMultiplayerPeer>().ok();
        if let Some(mut host) = enet
            .as_ref()
            .filter(|_| tunes_enet && local == PeerId::SERVER && !self.has_tuned_host)
            .and_then(|enet| enet.get_host())
        {
            // Given a number of channels, `create_server` takes it for a bandwidth, and then throttles its clients.
            host.bandwidth_limit();
            self.has_tuned_host = true;
        }
        for id in ids {
            if !self.knows(id) {
                let mut socket = Socket::of(&peer, id);
                if let Socket::ENet(enet) = &mut socket
                    && tunes_enet
                    && enet.is_active()
                {
                    enet.throttle_configure(OPEN_THROTTLE.0, OPEN_THROTTLE.1, OPEN_THROTTLE.2);
                }
                self.remotes.push(Remote { id, socket });
                report(Event::Joined(id));
            }
        }
    }

    /// Sends a packet, unless the peer has gone or is going: the engine would log an error for that.
    pub fn send(&mut self, api: &Gd<MultiplayerApi>, to: PeerId, packet: &[u8]) {
        let link = self.link.as_mut().filter(|link| link.is_instance_valid() && link.is_inside_tree());
        if let Some(link) =
            link.filter(|_| self.remotes.iter().any(|remote| remote.id == to && remote.socket.is_open(api)))
        {
            KCCLink::send(link, to, packet);
        }
    }
}
