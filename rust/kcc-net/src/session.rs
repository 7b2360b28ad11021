//! The public calls of the crate, and the order of a frame.

use glam::DVec3;
use kcc_core::character::Pass;
use kcc_core::data::{Moment, TickRate};
use kcc_core::{Character, PeerId, Snapshot, Tick};

use crate::client::Client;
use crate::config::Config;
use crate::context::{Context, Registration};
use crate::game::{CharacterId, Game, Member, Stepping, WorldId};
use crate::notice::Notice;
use crate::platform_clock::PlatformClock;
use crate::server::Server;
use crate::stats::Stats;
use crate::timeline::{Epoch, Timeline};

/// One machine's part in a match.
///
/// A physics frame is [`begin_frame`](Self::begin_frame), any number of [`step`](Self::step)s and
/// [`end_frame`](Self::end_frame). Between frames come [`receive`](Self::receive) and
/// [`draw_proxies`](Self::draw_proxies).
#[derive(Debug)]
pub struct Session {
    context: Context,
    side: Side,
    phase: Phase,
    batch: Vec<CharacterId>,
    platforms: PlatformClock,
    /// The scale that a server gives its next tick.
    time_scale: f32,
    /// The rate that the registered characters were last sized for.
    sized_for: Option<TickRate>,
}

#[derive(Debug)]
enum Side {
    Server(Box<Server>),
    Client(Box<Client>),
}

/// How far the frame's forward tick has got.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// No tick is due, because it is between frames or a client is skipping one to reduce its lead.
    Idle,
    /// The tick has not begun, so the game may still move the world.
    Due,
    Running,
}

impl Session {
    /// A server, if `local_peer` is [`PeerId::SERVER`], or else a client. `tick` is the last completed tick; a
    /// client counts on from it until it learns the server's.
    pub fn new(local_peer: PeerId, config: Config, tick: Tick) -> Self {
        let side = match local_peer {
            PeerId::SERVER => Side::Server(Box::default()),
            client => Side::Client(Box::new(Client::new(client))),
        };
        let (context, platforms) = (Context::new(config, tick), PlatformClock::new(tick));
        Self {
            context,
            side,
            phase: Phase::Idle,
            batch: Vec::new(),
            platforms,
            time_scale: 1.0,
            sized_for: None,
        }
    }

    /// A new session that goes on from this one's tick, and from its platforms' time.
    #[doc(hidden)]
    pub fn successor(&self, local_peer: PeerId, config: Config) -> Self {
        let mut next = Self::new(local_peer, config, self.tick());
        let (timeline, tick) = (&self.context.timeline, self.tick());
        if timeline.latest() != Epoch::UNSCALED {
            let epoch = Epoch { start: tick, time: timeline.time_at(tick), ..timeline.latest() };
            next.context.timeline = Timeline::new(epoch);
        }
        next
    }

    /// Says how many times longer than usual the coming ticks are in the game's time, from 0 to a million. Platforms
    /// follow the server's value on every peer.
    #[doc(hidden)]
    pub fn set_time_scale(&mut self, scale: f32) {
        self.time_scale = scale;
    }

    /// Changes the options. A new tick rate makes the peers repeat their handshake.
    pub fn set_config(&mut self, config: Config) {
        let old = std::mem::replace(&mut self.context.config, config.sanitized());
        if old.tick_rate != self.context.config.tick_rate {
            match &mut self.side {
                Side::Server(server) => server.restart(),
                Side::Client(client) => client.restart(),
            }
        }
    }

    /// The last completed tick, or the frame's own once a character has stepped in it.
    pub fn tick(&self) -> Tick {
        self.context.tick
    }

    /// Adds a character, or changes how it takes part.
    pub fn register(&mut self, id: CharacterId, member: Member) {
        let old = self.context.registry.remove(&id);
        let old_name = old.as_ref().map(|registration| &registration.member.name);
        if old_name != Some(&member.name) {
            let is_networked = match &mut self.side {
                Side::Server(server) => server.has_peers(),
                Side::Client(client) => {
                    client.set_name(&self.context, id, old_name, &member.name);
                    true
                }
            };
            if is_networked && !member.name.is_stable() {
                self.context.notices.post(Notice::UnstableName { character: member.name.clone() });
            }
        }
        self.context.registry.insert(
            id,
            Registration { member, stepped_in: old.and_then(|registration| registration.stepped_in) },
        );
    }

    /// Says which world a character is in, and what that world's origin is. Call it before [`Self::register`].
    #[doc(hidden)]
    pub fn set_world(&mut self, id: CharacterId, world: WorldId, origin: DVec3) {
        if let Side::Client(client) = &mut self.side {
            client.set_world(id, world, origin);
        }
    }

    /// Says that the game has shifted a world and its characters to a new origin.
    #[doc(hidden)]
    pub fn shift(&mut self, world: WorldId, origin: DVec3) {
        if let Side::Client(client) = &mut self.side {
            client.shift(&self.context, world, origin);
        }
    }

    /// Forgets a character.
    pub fn unregister(&mut self, id: CharacterId) {
        let Some(registration) = self.context.registry.remove(&id) else { return };
        match &mut self.side {
            Side::Server(server) => server.forget(id),
            Side::Client(client) => client.forget(id, &registration.member.name),
        }
    }

    /// Lets a peer join. A server sends it nothing until a packet has arrived from it.
    pub fn add_peer(&mut self, peer: PeerId) {
        if let Side::Server(server) = &mut self.side {
            if !server.has_peers() {
                self.context.report_unstable_names();
            }
            server.add_peer(peer);
        }
    }

    /// Forgets a peer. Its characters stand still until they get another input authority.
    pub fn remove_peer(&mut self, peer: PeerId) {
        if let Side::Server(server) = &mut self.side {
            server.remove_peer(peer);
        }
    }

    /// Takes a packet that another session sent. Any bytes are safe.
    pub fn receive(&mut self, from: PeerId, packet: &[u8]) {
        self.context.stats.bytes_received += packet.len() as u64;
        let outcome = match &mut self.side {
            Side::Server(server) => server.receive(&self.context, from, packet),
            Side::Client(client) => client.receive(&self.context, from, packet),
        };
        if let Err(reason) = outcome {
            self.context.refuse(from, reason);
        }
    }

    /// Gives a client a snapshot that [`encode_snapshot`](crate::encode_snapshot) made on the server. It may
    /// be a duplicate or out of date. The caller must make sure that it comes from the server.
    pub fn receive_snapshot(&mut self, id: CharacterId, bytes: &[u8]) {
        let Side::Client(client) = &mut self.side else { return };
        self.context.stats.bytes_received += bytes.len() as u64;
        if let Err(reason) = client.receive_snapshot(&self.context, id, bytes) {
            self.context.refuse(PeerId::SERVER, reason);
        }
    }

    /// Call it before each physics frame in which the game is paused. If it returns true, skip that frame: this is a
    /// server whose characters are all paused, and its tick stands still so that platforms stay under their riders.
    /// Go on handing it the packets that arrive.
    pub fn pause_frame(&mut self, game: &mut impl Game) -> bool {
        let Side::Server(server) = &mut self.side else { return false };
        let stands_still =
            self.context.registry.values().all(|each| each.member.stepping == Stepping::Paused);
        if stands_still {
            server.reset_flood_limits();
            self.context.notices.age(self.context.config.seconds(1));
            self.skip_paused(game);
        }
        stands_still
    }

    /// Starts a physics frame. A client undoes local overrides and applies the server's corrections. To keep
    /// its lead over the server, it may also run an extra tick or decide to skip one.
    pub fn begin_frame(&mut self, game: &mut impl Game) {
        self.context.frame += 1;
        self.context.notices.age(self.context.config.seconds(1));
        self.size_characters(game);
        let ticks = match &mut self.side {
            Side::Server(_) => 1,
            Side::Client(client) => {
                if let Some(old) = client.adopt_epochs(&mut self.context) {
                    client.retime(&self.context, game, &self.platforms.retime(&self.context, &old));
                }
                client.begin_frame(&mut self.context, game)
            }
        };
        for _ in 1..ticks {
            self.phase = Phase::Due;
            self.run_batch(game, |registration| registration.member.stepping != Stepping::Paused);
        }
        self.phase = if ticks > 0 { Phase::Due } else { Phase::Idle };
    }

    /// Runs this frame's tick of a [`Stepping::Manual`] character, unless it has run or the frame has none.
    pub fn step(&mut self, game: &mut impl Game, id: CharacterId) {
        let frame = Some(self.context.frame);
        let Some(registration) = self.context.registry.get_mut(&id) else { return };
        if self.phase != Phase::Idle
            && registration.member.stepping == Stepping::Manual
            && registration.stepped_in != frame
        {
            registration.stepped_in = frame;
            self.batch.clear();
            self.batch.push(id);
            self.run(game);
        }
    }

    /// Runs this frame's tick of the [`Stepping::Automatic`] characters, and sends.
    pub fn end_frame(&mut self, game: &mut impl Game) {
        let frame = Some(self.context.frame);
        if self.phase != Phase::Idle {
            self.run_batch(game, |registration| {
                registration.member.stepping == Stepping::Automatic && registration.stepped_in != frame
            });
        }
        self.skip_paused(game);
        self.platforms.end_frame(&self.context);
        let has_ticked = std::mem::replace(&mut self.phase, Phase::Idle) == Phase::Running;
        match &mut self.side {
            Side::Server(server) if has_ticked => server.end_frame(&mut self.context, game),
            Side::Server(_) => {}
            Side::Client(client) => client.end_frame(&mut self.context, game),
        }
    }

    /// Moves a client's proxies to a drawn frame, `alpha` of the way from one physics frame to the next.
    pub fn draw_proxies(&mut self, game: &mut impl Game, alpha: f32) {
        let tick = self.context.tick;
        self.context.drawn_at = Some(if alpha >= 1.0 {
            Moment { tick, share: 0.0 }
        } else {
            Moment { tick: tick - 1, share: alpha.max(0.0) }
        });
        if let Side::Client(client) = &mut self.side {
            client.draw_proxies(&mut self.context, game, alpha);
        }
    }

    /// The time at which to put the platforms for a physics frame's scripts, in seconds: the end of the last tick.
    pub fn platform_time(&self) -> f64 {
        self.platforms.fixed_time(&self.context)
    }

    /// The time at which to draw the platforms, in seconds. Call it once for each drawn frame, which is `alpha` of the
    /// way from one physics frame to the next and comes `seconds` after the last drawn one.
    pub fn draw_platforms(&mut self, alpha: f32, seconds: f32) -> f64 {
        self.platforms.drawn_time(&self.context, alpha, seconds)
    }

    /// The server's time at which a client last drew its proxies.
    pub fn proxy_moment(&self) -> Option<Moment> {
        match &self.side {
            Side::Server(_) => None,
            Side::Client(client) => client.proxy_moment(),
        }
    }

    /// Whether this machine knows the state of a character. On a client that is false before the first
    /// snapshot, and while the character is hidden from it, out of range or gone from the server.
    pub fn is_in_view(&self, id: CharacterId) -> bool {
        match &self.side {
            Side::Server(_) => self.context.registry.contains_key(&id),
            Side::Client(client) => client.is_in_view(id),
        }
    }

    /// On a client, the newest snapshot of a character or an entity that has arrived. It is meant for debugging tools.
    pub fn newest_snapshot(&self, id: CharacterId) -> Option<&Snapshot> {
        match &self.side {
            Side::Server(_) => None,
            Side::Client(client) => client.newest_snapshot(&self.context, id),
        }
    }

    /// Whether this machine runs a character's ticks.
    pub fn is_simulated(&self, id: CharacterId) -> bool {
        match &self.side {
            Side::Server(_) => self.context.registry.contains_key(&id),
            Side::Client(client) => client.is_predicting(id),
        }
    }

    /// Whether [`Config::send_rate`] sends a snapshot at this tick, so that an external transport can use the
    /// same rate.
    pub fn is_send_tick(&self) -> bool {
        self.context.config.sends_at(self.context.tick)
    }

    /// Takes the warnings and errors that are waiting to be logged.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.context.notices.take()
    }

    /// The figures so far.
    pub fn stats(&self) -> Stats {
        self.context.stats
    }

    /// The smoothed round trip to a peer in seconds, once it is known.
    pub fn peer_round_trip(&self, peer: PeerId) -> Option<f32> {
        match &self.side {
            Side::Server(server) => server.round_trip(peer),
            Side::Client(client) => client.round_trip().filter(|_| peer == PeerId::SERVER),
        }
    }

    /// Lets the characters follow a change of the tick rate.
    fn size_characters(&mut self, game: &mut impl Game) {
        let rate = self.context.config.rate();
        if self.sized_for.replace(rate) != Some(rate) {
            for &id in self.context.registry.keys() {
                game.with_character(id, |character| character.set_tick_rate(rate));
            }
        }
    }

    /// Tells the paused characters that a tick has gone by, so that commands do not pile up for them.
    fn skip_paused(&self, game: &mut impl Game) {
        for (&id, _) in
            self.context.registry.iter().filter(|entry| entry.1.member.stepping == Stepping::Paused)
        {
            game.with_character(id, Character::skip_tick);
        }
    }

    fn run_batch(&mut self, game: &mut impl Game, takes_part: impl Fn(&Registration) -> bool) {
        self.batch.clear();
        self.batch
            .extend(self.context.registry.iter().filter(|entry| takes_part(entry.1)).map(|entry| *entry.0));
        self.context.put_in_order(&mut self.batch);
        self.run(game);
        self.context.end_entities_tick(game);
    }

    /// Runs the forward tick of the batch, beginning that tick if it has not begun.
    fn run(&mut self, game: &mut impl Game) {
        let is_first = std::mem::replace(&mut self.phase, Phase::Running) == Phase::Due;
        if is_first {
            if let Side::Server(_) = self.side {
                self.context.timeline.set_scale(self.context.tick, self.time_scale);
            }
            self.context.tick = self.context.tick + 1;
            let past = self.platforms.advance(&mut self.context);
            game.move_platforms(&past, self.platform_time());
            match &mut self.side {
                Side::Server(_) => game.begin_tick(self.context.tick, Pass::Forward, &[]),
                Side::Client(client) => client.begin_tick(&self.context, game),
            }
        }
        match &mut self.side {
            Side::Server(server) => server.prepare_inputs(&self.context, game, &self.batch),
            Side::Client(client) => client.prepare_inputs(&mut self.context, game, &mut self.batch),
        }
        if is_first {
            self.context.entities.begin_tick(game, self.context.tick);
            if let Side::Client(client) = &mut self.side {
                client.simulate_neighbors(&self.context, game);
            }
        }
        if !self.batch.is_empty() {
            game.simulate(&self.batch, self.context.tick, Pass::Forward);
        }
    }
}
