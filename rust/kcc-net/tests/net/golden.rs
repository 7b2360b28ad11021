//! A hash of all that a match sends and draws. It changes whenever movement or the wire does, and must be the same in
//! every build and on every machine.

use kcc_net::Config;
use xxhash_rust::xxh3::Xxh3;

use crate::harness::*;

const MATCH: u64 = 13_576_506_478_178_705_373;

#[test]
fn a_lossy_match_gives_the_golden_hash() {
    let mut hash = Xxh3::new();
    for mut game in [Match::duel(LOSSY), Match::on_ferry(LOSSY, Config::default(), |_| {})] {
        game.pilot(restless);
        game.server.actor(BOT).pilot = Some(Box::new(restless));
        let start = game.client().stage.draw(BOT);
        for frame in 0..20 * SECOND {
            // In an outage the client extrapolates the bot.
            game.set_conditions(if frame % 200 < 185 { LOSSY } else { DEAD });
            game.frame();
            let drawn = [PLAYER, BOT].map(|id| game.client().stage.draw(id).to_array());
            drawn.as_flattened().iter().for_each(|part| hash.update(&part.to_le_bytes()));
        }
        assert!(game.client().stage.draw(BOT).distance(start) > 0.1, "the bot stood still");
        game.up.iter().chain(&game.down).flat_map(|wire| &wire.log).for_each(|packet| hash.update(packet));
    }
    assert_eq!(hash.digest(), MATCH);
}
