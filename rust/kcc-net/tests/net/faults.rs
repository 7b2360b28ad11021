//! Network and timing faults. A second after each has ended, prediction must be exact again.

use kcc_core::character::Pass;
use kcc_core::data::Key;
use kcc_core::{Command, PeerId, Tick};
use kcc_net::{Carrier, CharacterId, Config, LinkConditions, Stepping};

use crate::harness::*;

/// Two seconds of inputs are kept, and nothing else can be resimulated.
const MOST_REPLAYS_IN_A_FRAME: u64 = 2 * SECOND as u64;

/// What a frame costs while every snapshot differs from the prediction.
const ROUND_TRIP_OF_REPLAYS: u64 = 15;

/// Runs on, and checks that resimulation stays bounded in each frame and on average.
fn endure(game: &mut Match, frames: u32, most_replays_per_frame: u64) {
    let replays = |game: &mut Match| game.client().session.stats().resimulated_ticks;
    let start = replays(game);
    for _ in 0..frames {
        let before = replays(game);
        game.command(BOT, Command::SetInputDirection(heading(game.frames as f32 * 0.03)));
        game.frame();
        assert!(replays(game) - before <= MOST_REPLAYS_IN_A_FRAME);
    }
    let total = replays(game) - start;
    assert!(total <= most_replays_per_frame * u64::from(frames), "{total} replays in {frames} frames");
}

#[track_caller]
fn assert_recovers(game: &mut Match) {
    endure(game, SECOND, 30);
    let lag = game.client().position(BOT).distance(game.server.position(BOT));
    assert!((0.3..2.0).contains(&lag), "the bot is shown {lag} m behind");
    game.assert_exact(0, PLAYER);
    assert!(game.client().session.tick().since(game.server.session.tick()) <= 10);
}

fn recovers_from(fault: impl Fn(&mut Match)) {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        println!("{carrier:?}");
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| it.member.carrier = carrier);
        endure(&mut game, SECOND, 0);
        fault(&mut game);
        assert_recovers(&mut game);
    }
}

fn recovers_from_link(conditions: LinkConditions, seconds: u32, most_replays_per_frame: u64) {
    recovers_from(|game| {
        game.set_conditions(conditions);
        endure(game, seconds * SECOND, most_replays_per_frame);
        game.set_conditions(CLEAN);
    });
}

#[test]
fn a_slow_link_with_heavy_loss() {
    recovers_from_link(LinkConditions { delay: 0.2, jitter: 0.02, loss: 0.2 }, 10, 5);
}

#[test]
fn a_slow_link_with_heavy_loss_is_playable_while_it_lasts() {
    let mut game = Match::duel(LinkConditions { delay: 0.2, jitter: 0.02, loss: 0.2 });
    game.pilot(walker);
    game.run(SECOND);
    let wrong = wrong_percent(&game.prediction_errors(0, PLAYER, 60 * SECOND));
    assert!(wrong < 2.0, "{wrong}% of ticks were wrong");
}

#[test]
fn reordering() {
    recovers_from_link(LinkConditions { jitter: 0.07, ..CLEAN }, 5, 1);
}

#[test]
fn duplicates() {
    let mut game = Match::duel(CLEAN);
    (game.up[0].copies, game.down[0].copies) = (3, 3);
    endure(&mut game, 3 * SECOND, 0);
    assert_recovers(&mut game);
}

#[test]
fn a_blackout() {
    recovers_from_link(DEAD, 5, 1);
}

#[test]
fn a_blackout_in_one_direction() {
    recovers_from(|game| {
        game.up[0].conditions = DEAD;
        endure(game, 5 * SECOND, ROUND_TRIP_OF_REPLAYS);
        game.set_conditions(CLEAN);
    });
    recovers_from(|game| {
        game.down[0].conditions = DEAD;
        endure(game, 5 * SECOND, 1);
        game.set_conditions(CLEAN);
    });
}

#[test]
fn a_frozen_client() {
    recovers_from(|game| {
        game.client().speed = 0.0;
        game.run(2 * SECOND);
        game.client().speed = 1.0;
    });
}

#[test]
fn a_frozen_server() {
    recovers_from(|game| {
        game.server.speed = 0.0;
        game.run(2 * SECOND);
        game.server.speed = 1.0;
    });
}

#[test]
fn short_hitches_on_either_side() {
    for (frames, machine) in [3, 8, 15, 40].into_iter().flat_map(|frames| [(frames, 0), (frames, 1)]) {
        println!("{frames} frames on machine {machine}");
        recovers_from(|game| {
            game.machines().nth(machine).unwrap().speed = 0.0;
            game.run(frames);
            game.machines().nth(machine).unwrap().speed = 1.0;
        });
    }
}

#[test]
fn clock_drift_causes_no_wrong_prediction() {
    for speed in [0.99, 1.01] {
        let mut game = Match::duel(CLEAN);
        game.client().speed = speed;
        endure(&mut game, 30 * SECOND, 0);
        assert_recovers(&mut game);
    }
}

#[test]
fn lag_longer_than_the_history() {
    for delay in [0.7, 1.5] {
        recovers_from(|game| {
            game.set_conditions(LinkConditions { delay, ..CLEAN });
            endure(game, 8 * SECOND, 10);
            game.set_conditions(CLEAN);
        });
    }
}

#[test]
fn a_pause_on_either_side_or_both() {
    for machines in [0..1, 1..2, 0..2] {
        recovers_from(|game| {
            let set = |game: &mut Match, stepping| {
                for machine in game.machines().take(machines.end).skip(machines.start) {
                    machine.change_member(PLAYER, |member| member.stepping = stepping);
                }
            };
            let ticks =
                |game: &mut Match| game.machines().nth(machines.start).unwrap().actor(PLAYER).ticks.len();
            set(game, Stepping::Paused);
            let before = ticks(game);
            endure(game, 3 * SECOND, ROUND_TRIP_OF_REPLAYS);
            assert_eq!(ticks(game), before);
            set(game, Stepping::Automatic);
        });
    }
}

#[test]
fn a_client_that_reconnects() {
    recovers_from(|game| {
        game.server.session.remove_peer(CLIENT);
        endure(game, SECOND, ROUND_TRIP_OF_REPLAYS);
        game.client().renew_session(Tick(0));
        game.server.session.add_peer(CLIENT);
    });
}

#[test]
fn a_new_session_on_one_side_alone() {
    recovers_from(|game| game.client().renew_session(Tick(90_000)));
    for tick in [Tick(0), Tick(5100), Tick(1_000_000)] {
        recovers_from(|game| {
            game.server.renew_session(tick);
            game.server.session.add_peer(CLIENT);
            game.client().actor(PLAYER).first_runs.clear();
        });
    }
}

#[test]
fn a_scene_change() {
    for (first, second) in [(0, 1), (1, 0)] {
        recovers_from(|game| {
            let carrier = game.server.actor(PLAYER).member.carrier;
            for machine in [first, second] {
                for id in [PLAYER, BOT] {
                    game.machines().nth(machine).unwrap().despawn(id);
                }
                game.run(SECOND / 2);
            }
            for machine in [first, second] {
                game.run(2 * SECOND);
                for template in [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)] {
                    game.machines()
                        .nth(machine)
                        .unwrap()
                        .spawn(&template.with(|it| it.member.carrier = carrier));
                }
            }
            game.pilot(restless);
        });
    }
}

#[test]
fn a_late_press_is_applied_once() {
    for outage in [4, 10, 40] {
        let mut game = Match::duel(CLEAN);
        game.up[0].copies = 2;
        game.pilot(|count, draft| draft.set_button(FIRE, count == 1 || count == 3).unwrap());
        game.up[0].conditions = DEAD;
        game.run(outage);
        game.set_conditions(CLEAN);
        game.run(2 * SECOND);
        assert_eq!(
            game.machines().map(|machine| shots(machine.character(PLAYER))).collect::<Vec<_>>(),
            [2, 2]
        );
    }
}

#[test]
fn a_late_jump_is_delayed_on_the_client_and_not_taken_back() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|count, draft| draft.set_button(Key::JUMP, count == 2 * SECOND).unwrap());
    game.run(2 * SECOND - 1);
    game.client().actor(PLAYER).corrections.clear();
    game.up[0].conditions = DEAD;
    game.run(5);
    game.set_conditions(CLEAN);
    game.run(SECOND);
    let corrections = &game.client().actor(PLAYER).corrections;
    assert!(
        !corrections.is_empty() && corrections.iter().all(|error| error.length() < 0.2),
        "{corrections:?}"
    );
}

#[test]
fn every_press_counts_once_on_a_terrible_link() {
    let mut game = Match::duel(LinkConditions { delay: 0.2, jitter: 0.1, loss: 0.4 });
    game.run(2 * SECOND);
    game.pilot(|count, draft| draft.set_button(FIRE, count <= 600 && count.is_multiple_of(3)).unwrap());
    game.run(13 * SECOND);
    assert_eq!(shots(game.server.character(PLAYER)), 200);
}

#[test]
fn a_character_stops_when_its_inputs_do() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|_, draft| draft.input.direction = heading(0.0));
    game.run(2 * SECOND);
    game.set_conditions(DEAD);
    game.run(15);
    assert_eq!(
        game.server.character(PLAYER).fixed.state.input_direction,
        heading(0.0),
        "the last input repeats"
    );
    game.run(SECOND / 2);
    let stopped = game.server.position(PLAYER);
    game.run(SECOND);
    assert_eq!(game.server.position(PLAYER), stopped);
}

#[test]
fn a_client_that_owns_nothing_still_keeps_time() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.spawn(&Template::new(CharacterId(7), PeerId::NONE));
    game.run(3 * SECOND);
    assert!(game.client().stage.begun.iter().all(|&(_, pass)| pass == Pass::Forward));
    assert!((6..=9).contains(&game.client().session.tick().since(game.server.session.tick())));
}

#[test]
fn presses_do_not_pile_up_while_the_server_has_a_character_paused() {
    let mut game = Match::duel(CLEAN);
    game.server.change_member(PLAYER, |member| member.stepping = Stepping::Paused);
    game.pilot(|count, draft| draft.set_button(FIRE, count < SECOND && count.is_multiple_of(5)).unwrap());
    game.run(4 * SECOND);
    game.server.change_member(PLAYER, |member| member.stepping = Stepping::Automatic);
    game.run(SECOND);
    assert!(game.machines().all(|machine| shots(machine.character(PLAYER)) == 0));
}
