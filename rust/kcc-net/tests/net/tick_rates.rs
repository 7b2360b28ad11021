//! A higher tick rate copes with the same links, as whatever stands for a time is sized in seconds.

use kcc_core::data::EventKind;
use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId};
use kcc_net::{Config, LinkConditions};

use crate::harness::*;

const RATES: [u32; 3] = [60, 240, 1000];
/// A round trip of 900 ms.
const FAR: LinkConditions = LinkConditions { delay: 0.45, ..CLEAN };

fn at(tick_rate: u32) -> Config {
    Config { tick_rate, ..Config::default() }
}

#[test]
fn a_push_on_a_platform_is_corrected_once_over_a_long_link() {
    for rate in RATES {
        let mut game = Match::on_ferry(FAR, at(rate), |_| {});
        game.client().actor(PLAYER).corrections.clear();
        game.command(PLAYER, Command::AddExternalDelta(Vec3::Z * 0.1));
        game.run(2 * rate);
        let corrections = &game.client().actor(PLAYER).corrections;
        assert!(
            corrections.len() == 1 && corrections[0].distance(Vec3::Z * -0.1) < 1.0e-4,
            "{rate}: {corrections:?}"
        );
    }
}

#[test]
fn a_resting_proxy_costs_nothing_over_a_long_link() {
    for rate in RATES {
        let mut game = Match::new(1, at(rate));
        game.join(FAR);
        game.spawn(&Template::new(BOT, PeerId::NONE));
        game.run(4 * rate);
        assert!(game.down[0].log.last().unwrap().len() <= 16, "{rate}");
    }
}

#[test]
fn an_event_outlasts_an_outage_and_is_announced_once() {
    for rate in RATES {
        let mut game = Match::duel_with(CLEAN, at(rate), |_| {});
        game.down[0].conditions = DEAD;
        game.command(BOT, Command::EmitEvent("waved".into()));
        game.run(rate * 3 / 2);
        game.down[0].conditions = CLEAN;
        game.run(2 * rate);
        let waves =
            game.client().actor(BOT).events.iter().filter(|kind| matches!(kind, EventKind::Custom(_)));
        assert_eq!(waves.count(), 1, "{rate}");
    }
}

#[test]
fn a_press_that_is_held_up_is_one_event() {
    for rate in RATES {
        let mut game = Match::duel_with(CLEAN, at(rate), |_| {});
        game.pilot(|count, draft| draft.set_button(FIRE, count == 1).unwrap());
        game.up[0].conditions = DEAD;
        game.run(rate * 3 / 10);
        game.up[0].conditions = CLEAN;
        game.run(2 * rate);
        let player = game.client().actor(PLAYER);
        let fired = player.events.iter().filter(|kind| matches!(kind, EventKind::Custom(_))).count();
        assert_eq!((fired, player.cancelled.len()), (1, 0), "{rate}");
    }
}

#[test]
fn inputs_survive_a_short_burst_of_loss() {
    for rate in RATES {
        let steady = LinkConditions { jitter: 0.0, ..CLEAN };
        let mut game = Match::duel_with(steady, at(rate), |_| {});
        game.up[0].conditions = DEAD;
        game.run(rate / 40);
        game.up[0].conditions = steady;
        game.assert_exact(0, PLAYER);
    }
}

#[test]
fn characters_follow_a_change_of_the_rate() {
    let mut game = Match::duel(CLEAN);
    for machine in game.machines() {
        machine.config = at(240);
        machine.session.set_config(machine.config);
    }
    game.run(480);
    game.assert_exact(0, PLAYER);
    assert_eq!(game.client().character(PLAYER).history().limit(), 256);
}
