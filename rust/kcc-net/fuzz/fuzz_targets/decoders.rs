//! Feeds every decoder of a running match, and simulates with whatever it accepts.

#![no_main]

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../../tests/net/harness/mod.rs"]
mod harness;

use harness::{BOT, CLIENT, Machine, Match, PLAYER, Template, restless};
use kcc_core::PeerId;
use kcc_net::{Config, LinkConditions, encode_snapshot};

/// Enough frames, on a link with no delay, to connect and to have baselines.
const WARM_UP: u32 = 6;

libfuzzer_sys::fuzz_target!(|messages: Vec<(u8, u8, &[u8])>| {
    let mut game = Match::new(1, Config::default());
    game.join(LinkConditions::default());
    for template in [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)] {
        game.spawn(&template.with(|it| it.character.settings.collision_mask = 3));
    }
    game.machines().for_each(Machine::add_fountain);
    game.pilot(restless);
    game.run(WARM_UP);
    for (target, kept, bytes) in messages.into_iter().take(8) {
        // Tokens are random, so a message starts with some of a real one.
        let splice = |real: &[u8]| [&real[..real.len().min(kept.into())], bytes].concat();
        let overlay = |real: &[u8]| {
            let noise = std::iter::repeat_n(&0, kept.into()).chain(bytes).chain(std::iter::repeat(&0));
            real.iter().zip(noise).map(|(byte, noise)| byte ^ noise).collect::<Vec<_>>()
        };
        let forge = |real: &[u8]| if target & 4 == 0 { splice(real) } else { overlay(real) };
        match target & 3 {
            0 => game.server.session.receive(CLIENT, &forge(game.up[0].log.last().unwrap())),
            1 => game.clients[0].session.receive(PeerId::SERVER, &forge(game.down[0].log.last().unwrap())),
            other => {
                let id = if other == 2 { PLAYER } else { BOT };
                let real = encode_snapshot(game.server.character(id)).unwrap();
                game.client().session.receive_snapshot(id, &forge(&real));
            }
        }
        game.run(2);
        assert!(game.server.position(PLAYER).length() < 10.0);
        assert!(game.client().props().all.values().all(|prop| prop.drawn.is_finite()));
    }
});
