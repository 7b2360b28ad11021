//! What an onlooker takes for a teleport.

use kcc_core::Command;
use kcc_core::glam::Vec3;
use kcc_core::settings::ProxyMode;
use kcc_net::{Carrier, Config};

use crate::harness::*;

/// How many of the frames of two seconds show the bot standing still, and how many show it teleported.
fn watch(game: &mut Match) -> (u32, u32) {
    let (mut stills, mut teleports) = (0, 0);
    for _ in 0..2 * game.server.config.tick_rate {
        let before = game.client().position(BOT);
        game.frame();
        stills += u32::from(game.client().position(BOT) == before);
        teleports += u32::from(game.client().character(BOT).fixed.has_teleported);
    }
    (stills, teleports)
}

#[test]
fn a_fast_proxy_glides_and_one_that_is_put_elsewhere_jumps() {
    for (tick_rate, send_rate) in [(20, 0), (60, 0), (60, 10), (240, 30)] {
        for mode in [ProxyMode::Full, ProxyMode::Transform] {
            for carrier in [Carrier::BuiltIn, Carrier::External] {
                let mut game =
                    Match::duel_with(CLEAN, Config { tick_rate, send_rate, ..Config::default() }, |it| {
                        (it.character.settings.proxy_interpolation_mode, it.member.carrier) = (mode, carrier);
                        it.character.settings.gravity = Vec3::ZERO;
                        it.character.settings.air_friction = 0.0;
                    });
                let trial = format!("{tick_rate} {send_rate} {mode:?} {carrier:?}");
                game.client().draws.clear();
                game.command(BOT, Command::SetDynamicVelocity(Vec3::Y * 2.0 * tick_rate as f32));
                game.run(tick_rate);
                assert_eq!(watch(&mut game), (0, 0), "{trial}");
                game.server.character(BOT).fixed.state.position.x += 1.5;
                assert_eq!(watch(&mut game).1, 1, "{trial}");
            }
        }
    }
}
