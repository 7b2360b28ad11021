//! A hash of all that a client draws in a match, and of the size of each packet. It changes whenever movement or the
//! wire does, and must be the same in every build and on every machine.

use kcc_net::Config;
use xxhash_rust::xxh3::Xxh3;

use crate::harness::*;

const MATCH: u64 = 12_343_858_480_544_070_955;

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
        // The packets themselves hold a token that is new in each session.
        let packets = game.up.iter().chain(&game.down).flat_map(|wire| &wire.log);
        packets.for_each(|packet| hash.update(&(packet.len() as u32).to_le_bytes()));
    }
    assert_eq!(hash.digest(), MATCH);
}
