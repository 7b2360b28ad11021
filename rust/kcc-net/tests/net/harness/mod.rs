//! A server, its clients, and a bad link each way between them.

mod human;
mod load;
mod logic;
mod machine;
mod props;
mod stage;

pub use human::{Human, dash};
use kcc_core::character::InputDraft;
use kcc_core::data::Key;
use kcc_core::glam::{Quat, Vec3};
use kcc_core::{Command, Look, PeerId, Tick};
use kcc_net::{BadLink, Carrier, CharacterId, Config, LinkConditions, encode_snapshot};
pub use load::Offline;
pub use logic::{AIM, FIRE, shots};
pub use machine::{Machine, Template};
pub use props::{Prop, PropLogic, PropTick, Props, number, set_number};

pub const PLAYER: CharacterId = CharacterId(0);
pub const BOT: CharacterId = CharacterId(1);
/// The first client's id. The others follow it.
pub const CLIENT: PeerId = PeerId(2);
pub const SECOND: u32 = 60;
/// What ENet and an RPC add to each packet.
pub const OVERHEAD_BYTES: usize = 13;

/// A round trip of 150 ms.
pub const CLEAN: LinkConditions = LinkConditions { delay: 0.075, jitter: 0.01, loss: 0.0 };
pub const LOSSY: LinkConditions = LinkConditions { loss: 0.05, ..CLEAN };
pub const DEAD: LinkConditions = LinkConditions { loss: 1.0, ..CLEAN };

#[derive(Clone)]
pub enum Message {
    Packet(Vec<u8>),
    Snapshot(CharacterId, Vec<u8>),
}

/// One direction between the server and a client.
pub struct Wire {
    pub conditions: LinkConditions,
    /// How many times each message is sent.
    pub copies: u32,
    /// The session's packets that were put on it, before any loss.
    pub log: Vec<Vec<u8>>,
    link: BadLink<Message>,
}

impl Wire {
    fn new(seed: u64, conditions: LinkConditions) -> Self {
        Self { conditions, copies: 1, log: Vec::new(), link: BadLink::new(seed) }
    }

    fn push(&mut self, message: &Message, now: f64) {
        if let Message::Packet(packet) = message {
            self.log.push(packet.clone());
        }
        (0..self.copies).for_each(|_| self.link.push(message.clone(), now, self.conditions));
    }

    /// Empties the log, and returns the bytes that it stood for.
    pub fn take_bytes(&mut self) -> usize {
        self.log.drain(..).map(|packet| packet.len() + OVERHEAD_BYTES).sum()
    }
}

pub struct Match {
    pub server: Machine,
    pub clients: Vec<Machine>,
    pub up: Vec<Wire>,
    pub down: Vec<Wire>,
    pub frames: u32,
    seed: u64,
}

impl Match {
    pub fn new(seed: u64, config: Config) -> Self {
        let server = Machine::new(PeerId::SERVER, config, Tick(5000));
        Self { server, clients: Vec::new(), up: Vec::new(), down: Vec::new(), frames: 0, seed }
    }

    /// One client with a restless player, and one bot that stands still, two seconds into the match.
    pub fn duel(conditions: LinkConditions) -> Self {
        Self::duel_with(conditions, Config::default(), |_| {})
    }

    pub fn duel_with(conditions: LinkConditions, config: Config, change: impl Fn(&mut Template)) -> Self {
        let mut game = Self::new(1, config);
        game.join(conditions);
        game.spawn(&Template::new(PLAYER, CLIENT).with(&change));
        game.spawn(&Template::new(BOT, PeerId::NONE).with(&change));
        game.pilot(restless);
        game.run(2 * config.tick_rate);
        game
    }

    /// A player and a bot that stand on a ferry, three seconds into the match.
    pub fn on_ferry(conditions: LinkConditions, config: Config, change: impl Fn(&mut Template)) -> Self {
        let mut game = Self::new(1, config);
        game.join(conditions);
        game.machines().for_each(|machine| machine.stage.add_ferry());
        for template in [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)] {
            game.spawn(&template.with(|it| it.position.y = 2.6).with(&change));
        }
        game.run(3 * config.tick_rate);
        game
    }

    pub fn join(&mut self, conditions: LinkConditions) -> PeerId {
        let index = self.clients.len() as u32;
        let (peer, seed) = (PeerId(CLIENT.0 + index), self.seed * 1000 + u64::from(index) * 2);
        self.clients.push(Machine::new(peer, self.server.config, Tick(0)));
        self.up.push(Wire::new(seed, conditions));
        self.down.push(Wire::new(seed + 1, conditions));
        self.server.session.add_peer(peer);
        peer
    }

    /// Spawns a character on every machine.
    pub fn spawn(&mut self, template: &Template) {
        self.machines().for_each(|machine| machine.spawn(template));
    }

    pub fn machines(&mut self) -> impl Iterator<Item = &mut Machine> {
        std::iter::once(&mut self.server).chain(&mut self.clients)
    }

    pub fn client(&mut self) -> &mut Machine {
        &mut self.clients[0]
    }

    /// Gives the first client's player a script, whose count starts again.
    pub fn pilot(&mut self, pilot: impl FnMut(u32, &mut InputDraft) + 'static) {
        let player = self.client().actor(PLAYER);
        player.pilot = Some(Box::new(pilot));
        player.gathered = 0;
    }

    /// Gives a command on the server.
    pub fn command(&mut self, id: CharacterId, command: Command) {
        self.server.character(id).command(command).unwrap();
    }

    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        self.up.iter_mut().chain(&mut self.down).for_each(|wire| wire.conditions = conditions);
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame());
    }

    pub fn frame(&mut self) {
        self.frames += 1;
        let now = f64::from(self.frames) / f64::from(self.server.config.tick_rate);
        self.deliver(now);
        let has_ticked = self.server.pass_time() > 0;
        for (to, packet) in self.server.stage.sent.drain(..) {
            self.down[(to.0 - CLIENT.0) as usize].push(&Message::Packet(packet), now);
        }
        for (&id, actor) in &self.server.stage.actors {
            if actor.member.carrier == Carrier::External && has_ticked && self.server.session.is_send_tick() {
                let message = Message::Snapshot(id, encode_snapshot(&actor.character).unwrap());
                self.down.iter_mut().for_each(|wire| wire.push(&message, now));
            }
        }
        for (client, wire) in self.clients.iter_mut().zip(&mut self.up) {
            client.pass_time();
            client.stage.sent.drain(..).for_each(|(_, packet)| wire.push(&Message::Packet(packet), now));
        }
    }

    fn deliver(&mut self, now: f64) {
        for ((client, up), down) in self.clients.iter_mut().zip(&mut self.up).zip(&mut self.down) {
            let from = client.peer;
            for (machine, wire, from) in [(&mut self.server, up, from), (client, down, PeerId::SERVER)] {
                while let Some(message) = (machine.speed > 0.0).then(|| wire.link.pop(now)).flatten() {
                    match message {
                        Message::Packet(packet) => machine.session.receive(from, &packet),
                        Message::Snapshot(id, bytes) => machine.session.receive_snapshot(id, &bytes),
                    }
                }
            }
        }
    }

    /// Runs on, and returns how far a client's first prediction of each of those ticks was from the truth.
    /// A tick that it did not predict in time counts as infinitely far.
    pub fn prediction_errors(&mut self, client: usize, id: CharacterId, frames: u32) -> Vec<f32> {
        let error = |_| {
            self.frame();
            let guess = self.clients[client].stage.actors[&id].first_runs.get(&self.server.session.tick());
            guess.map_or(f32::INFINITY, |guess| guess.1.distance(self.server.position(id)))
        };
        (0..frames).map(error).collect()
    }

    /// Asserts that for the next second a client predicts a moving character bit for bit.
    #[track_caller]
    pub fn assert_exact(&mut self, client: usize, id: CharacterId) {
        let start = self.server.position(id);
        let errors = self.prediction_errors(client, id, self.server.config.tick_rate);
        assert!(errors.iter().all(|&error| error == 0.0), "{errors:?}");
        assert!(self.server.position(id).distance(start) > 0.1, "the character stood still");
    }
}

pub fn heading(radians: f32) -> Vec3 {
    Quat::from_rotation_y(radians) * Vec3::X
}

/// A player who turns every 40 ticks and jumps every 90.
pub fn walker(count: u32, draft: &mut InputDraft) {
    draft.input.direction = heading((count / 40) as f32 * 2.4);
    draft.set_button(Key::JUMP, count.is_multiple_of(90)).unwrap();
}

/// A player whose look and direction change in every tick, so that any missed input shows.
pub fn restless(count: u32, draft: &mut InputDraft) {
    let time = count as f32;
    draft.look = Look::new(libm::sinf(time * 0.07) * 0.6, time * 0.02 + libm::sinf(time * 0.11) * 0.4);
    draft.input.direction = heading(draft.look.yaw);
    draft.set_button(Key::JUMP, count.is_multiple_of(90)).unwrap();
}

/// The share of errors that are over a centimetre, in per cent.
pub fn wrong_percent(errors: &[f32]) -> f32 {
    100.0 * errors.iter().filter(|&&error| error > 0.01).count() as f32 / errors.len() as f32
}
