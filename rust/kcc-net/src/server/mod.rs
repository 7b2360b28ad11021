//! The server, which has state authority: it buffers its clients' inputs and sends them snapshots.
//!
//! | Module | Job |
//! |---|---|
//! | [`capture`] | each character's and entity's quantized snapshots, made once for all peers |
//! | [`entities`] | how long a despawned entity is kept |
//! | [`connection`] | one client: its packets, and what fits in its byte budget |
//! | [`relevance`] | which characters and entities it is told of, and which it predicts |
//! | [`view`] | one of those for one client: its baseline, its priority and what is unacknowledged |
//! | [`bodies`] | the entries of a tick as bits, which clients share |
//! | [`ack_tracker`] | which packets the client has acknowledged |
//! | [`input_buffer`] | inputs waiting for their ticks |

mod ack_tracker;
mod bodies;
mod capture;
mod connection;
mod entities;
mod input_buffer;
mod relevance;
mod view;

use std::collections::BTreeMap;

use capture::Captures;
use connection::{Connection, SendBuffers};
use entities::Departures;
use kcc_core::data::Shared;
use kcc_core::{Input, PeerId, Role};

use crate::context::Context;
use crate::game::{CharacterId, Game};
use crate::wire::bits::Writer;
use crate::wire::{Greeting, Kind, Refusal, Reset, Token, input_packet};

/// The most packets read from one peer between two ticks, at 60 a second. An honest one sends 120 during a 2 s
/// freeze.
const MAX_PACKETS_PER_TICK: u32 = 256;

#[derive(Debug)]
pub struct Server {
    /// The token of the next connection.
    token: Token,
    peers: BTreeMap<PeerId, Peer>,
    captures: Captures,
    departures: Departures,
    buffers: SendBuffers,
}

#[derive(Debug, Default)]
struct Peer {
    connection: Option<Connection>,
    /// At most one rejection is sent in a tick, however many packets caused one.
    rejection: Option<Rejection>,
    packets_this_tick: u32,
}

/// The answer to a packet that belongs to no connection.
#[derive(Clone, Copy, Debug)]
enum Rejection {
    Incompatible(Greeting),
    Unknown(Reset),
}

impl Default for Server {
    fn default() -> Self {
        let (peers, captures, departures, buffers) = Default::default();
        Self { token: Token::random(), peers, captures, departures, buffers }
    }
}

impl Server {
    pub fn has_peers(&self) -> bool {
        !self.peers.is_empty()
    }

    pub fn add_peer(&mut self, peer: PeerId) {
        if peer != PeerId::NONE && peer != PeerId::SERVER {
            self.peers.entry(peer).or_default();
        }
    }

    pub fn remove_peer(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
    }

    /// Ends every connection. Each client repeats the handshake when it receives a reset.
    pub fn restart(&mut self) {
        self.peers.values_mut().for_each(|peer| peer.connection = None);
    }

    pub fn forget(&mut self, id: CharacterId) {
        self.captures.forget(id);
        self.peers.values_mut().filter_map(|peer| peer.connection.as_mut()).for_each(|each| each.close(id));
    }

    pub fn round_trip(&self, peer: PeerId) -> Option<f32> {
        self.peers.get(&peer)?.connection.as_ref()?.round_trip()
    }

    pub fn receive(&mut self, context: &Context, from: PeerId, packet: &[u8]) -> Result<(), Refusal> {
        let peer = self.peers.get_mut(&from).ok_or(Refusal::Unauthorized)?;
        if peer.packets_this_tick >= context.config.rate().stretch(MAX_PACKETS_PER_TICK) {
            return Err(Refusal::Flood);
        }
        peer.packets_this_tick += 1;
        match Kind::open(packet)? {
            (Kind::Greeting, body) => {
                let greeting = Greeting::read(body)?;
                context.check_greeting(greeting).inspect_err(|_| {
                    let answer = Greeting::new(context.config.tick_rate, greeting.token, greeting.stamp);
                    peer.rejection = Some(Rejection::Incompatible(answer));
                })?;
                if peer.connection.as_ref().is_none_or(|connection| connection.client != greeting.token) {
                    self.token = self.token.successor();
                    peer.connection = Some(Connection::new(from, greeting.token, self.token));
                }
                peer.connection
                    .iter_mut()
                    .for_each(|connection| connection.record_arrival(context, greeting.stamp));
                Ok(())
            }
            (Kind::Input, body) => {
                let (header, window) = input_packet::read(body, context.config.rate())?;
                let Some(connection) = peer.connection.as_mut().filter(|each| each.token() == header.token)
                else {
                    peer.rejection = Some(Rejection::Unknown(Reset(header.token)));
                    return Err(Refusal::Outdated);
                };
                connection.receive_inputs(context, &header, window);
                Ok(())
            }
            (Kind::Snapshot | Kind::Reset, _) => Err(Refusal::Unauthorized),
        }
    }

    /// Leaves this tick's input in each character: its client's, or else the game's own.
    pub fn prepare_inputs(&mut self, context: &Context, game: &mut impl Game, ids: &[CharacterId]) {
        for &id in ids {
            let is_local = game.with_character(id, |character| {
                (character.drawn_at, character.seen_offsets) = (None, Shared::default());
                if character.role() != Role::Remote {
                    character.drawn_at = context.drawn_at;
                    return true;
                }
                let state = &character.fixed.state;
                character.input = Input { aim: state.aim, ..Input::default() };
                let peer = self.peers.get_mut(&character.settings.input_authority);
                if let Some(connection) = peer.and_then(|peer| peer.connection.as_mut())
                    && let Some(input_buffer) = connection.input_buffer(id)
                {
                    let taken = input_buffer.take(
                        context,
                        std::mem::take(&mut character.input),
                        state.world_origin(),
                    );
                    (character.input, character.drawn_at) = (taken.input, taken.drawn_at);
                    character.seen_offsets =
                        taken.sight.map(|it| connection.named_offsets(&it)).unwrap_or_default();
                }
                false
            });
            if is_local == Some(true) {
                game.gather_input(id);
            }
        }
    }

    pub fn reset_flood_limits(&mut self) {
        self.peers.values_mut().for_each(|peer| peer.packets_this_tick = 0);
    }

    pub fn end_frame(&mut self, context: &mut Context, game: &mut impl Game) {
        self.reset_flood_limits();
        for (&id, peer) in &mut self.peers {
            peer.connection.take_if(|connection| connection.must_restart());
            if let Some(rejection) = peer.rejection.take() {
                let mut out = Writer::default();
                match rejection {
                    Rejection::Incompatible(greeting) => greeting.write(&mut out),
                    Rejection::Unknown(reset) => reset.write(&mut out),
                }
                context.send(game, id, out.bytes());
            }
        }
        self.follow_entities(context, game);
        if context.config.sends_at(context.tick) {
            self.send_snapshots(context, game);
        }
        let round_trips = self.peers.values().filter_map(|peer| peer.connection.as_ref()?.round_trip());
        let (sum, count) = round_trips.fold((0.0, 0.0_f32), |(sum, count), each| (sum + each, count + 1.0));
        context.stats.round_trip = sum / count.max(1.0);
    }

    fn follow_entities(&mut self, context: &mut Context, game: &mut impl Game) {
        for id in std::mem::take(&mut context.entities.changed) {
            if context.entities.name_of(id).is_some() {
                self.departures.note(context, game, id);
                self.captures.note_change(id);
            } else {
                self.forget(id);
            }
        }
        self.departures.expire(context, game);
    }

    fn send_snapshots(&mut self, context: &mut Context, game: &mut impl Game) {
        let mut connections = self.peers.values().filter_map(|peer| peer.connection.as_ref());
        if connections.any(|connection| connection.is_active(context)) {
            self.captures.refresh(context, game).into_iter().for_each(|id| self.forget(id));
        }
        self.buffers.bodies.clear();
        for connection in self.peers.values_mut().filter_map(|peer| peer.connection.as_mut()) {
            connection.send(context, game, &self.captures, &mut self.buffers);
        }
    }
}
