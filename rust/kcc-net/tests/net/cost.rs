//! What the session itself costs a server, with a game that does next to nothing.

use std::time::{Duration, Instant};

use kcc_core::character::Pass;
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, Name, PeerId, Tick};
use kcc_net::{CharacterId, Config, Game, Session};

use crate::harness::*;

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

/// The quickest of many frames, which says most about the code on a busy machine.
fn quickest(mut frame: impl FnMut() -> Duration) -> Duration {
    (0..SECOND).map(|_| frame()).min().unwrap()
}

#[test]
fn an_offline_frame_allocates_nothing() {
    const CHARACTERS: u32 = 5000;
    let mut game = Idle { characters: vec![Character::default(); CHARACTERS as usize], ticks: 0 };
    let mut session = Session::new(PeerId::SERVER, Config::default(), Tick(0));
    (0..CHARACTERS.into())
        .map(CharacterId)
        .for_each(|id| session.register(id, Template::new(id, PeerId::NONE).member));
    let mut frame = || {
        let start = Instant::now();
        session.begin_frame(&mut game);
        session.end_frame(&mut game);
        session.draw_proxies(&mut game, 0.5);
        assert!(session.take_notices().is_empty());
        start.elapsed()
    };
    frame();
    let mut time = Duration::ZERO;
    assert_eq!(allocation_counter::measure(|| time = quickest(&mut frame)).count_total, 0);
    assert_eq!(game.ticks as u32, CHARACTERS * (SECOND + 1));
    println!("offline, per character: {:?}", time / CHARACTERS);
}

#[test]
fn a_server_holds_64_clients_within_a_tick() {
    let mut game = Match::new(1, Config::default());
    let peers: Vec<_> = (0..64).map(|_| game.join(LOSSY)).collect();
    for (index, &peer) in peers.iter().enumerate() {
        let id = CharacterId(index as u64);
        game.spawn(&Template::new(id, peer));
        game.clients[index].actor(id).pilot =
            Some(Box::new(move |count, draft| restless(count + peer.0, draft)));
    }
    game.clients.iter_mut().for_each(|client| client.draws.clear());
    game.run(SECOND);
    let time = quickest(|| {
        game.frame();
        game.server.last_frame_time
    });
    println!("a server's frame with 64 clients: {time:?}");
    assert!(time < Duration::from_secs(1) / SECOND);
    assert!(
        game.clients.iter().all(|client| client.stage.actors.keys().all(|&id| client.session.is_in_view(id)))
    );
}
