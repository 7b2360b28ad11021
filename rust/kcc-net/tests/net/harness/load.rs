//! Large matches, which the tests of cost and the benchmark share.

use kcc_core::character::Pass;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, Name, PeerId, Tick};
use kcc_net::{CharacterId, Config, Game, Session};

use super::{LOSSY, Match, SECOND, Template, restless};

/// A server with no clients, whose game does next to nothing.
pub struct Offline {
    session: Session,
    game: Idle,
}

impl Offline {
    pub fn new(characters: usize) -> Self {
        let mut session = Session::new(PeerId::SERVER, Config::default(), Tick(0));
        for id in (0..characters as u64).map(CharacterId) {
            session.register(id, Template::new(id, PeerId::NONE).member);
        }
        Self { session, game: Idle { characters: vec![Character::default(); characters], ticks: 0 } }
    }

    pub fn frame(&mut self) {
        self.session.begin_frame(&mut self.game);
        self.session.end_frame(&mut self.game);
        self.session.draw_proxies(&mut self.game, 0.5);
        assert!(self.session.take_notices().is_empty());
    }

    /// How many ticks the characters have run in all.
    pub fn ticks(&self) -> usize {
        self.game.ticks
    }
}

impl Match {
    /// Clients on lossy links, each with a restless player, one second into the match.
    pub fn with_players(clients: usize) -> Self {
        let mut game = Self::new(1, Config::default());
        let peers: Vec<_> = (0..clients).map(|_| game.join(LOSSY)).collect();
        for (index, &peer) in peers.iter().enumerate() {
            let id = CharacterId(index as u64);
            game.spawn(&Template::new(id, peer));
            game.clients[index].actor(id).pilot =
                Some(Box::new(move |count, draft| restless(count + peer.0, draft)));
        }
        game.clients.iter_mut().for_each(|client| client.draws.clear());
        game.run(SECOND);
        game
    }
}

struct Idle {
    characters: Vec<Character>,
    ticks: usize,
}

impl Game for Idle {
    fn with_character<R>(&mut self, id: CharacterId, action: impl FnOnce(&mut Character) -> R) -> Option<R> {
        self.characters.get_mut(id.0 as usize).map(action)
    }
    fn gather_input(&mut self, _: CharacterId) {}
    fn begin_tick(&mut self, _: Tick, _: Pass, _: &[(CharacterId, Vec3)]) {}
    fn simulate(&mut self, ids: &[CharacterId], _: Tick, _: Pass) {
        self.ticks += ids.len();
    }
    fn simulate_stand_in(&mut self, _: CharacterId, _: &mut Character, _: Tick) {}
    fn anchor_pose(&mut self, _: CharacterId, _: &Name, _: Tick) -> Option<Affine3A> {
        None
    }
    fn is_visible(&mut self, _: CharacterId, _: PeerId) -> bool {
        true
    }
    fn send(&mut self, _: PeerId, _: &[u8]) {}
    fn corrected(&mut self, _: CharacterId, _: Vec3) {}
}
