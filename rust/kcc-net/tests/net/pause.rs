//! A paused game, paused characters, and the clock of the platforms.

use kcc_core::glam::Vec3;
use kcc_core::{Command, Tick};
use kcc_net::{Config, Stepping};

use crate::harness::*;

fn set_paused(machine: &mut Machine, is_paused: bool) {
    machine.is_paused = is_paused;
    let stepping = if is_paused { Stepping::Paused } else { Stepping::Automatic };
    for id in machine.stage.actors.keys().copied().collect::<Vec<_>>() {
        machine.change_member(id, |member| member.stepping = stepping);
    }
}

#[test]
fn a_paused_server_stands_still_accuses_nobody_and_plays_on() {
    // The longer pause outlasts the counters in a packet, which wrap.
    for seconds in [2, 90] {
        let mut game = Match::duel(CLEAN);
        game.pilot(walker);
        game.run(SECOND);
        set_paused(&mut game.server, true);
        let stopped = (game.server.session.tick(), game.server.session.platform_time());
        game.run(seconds * SECOND);
        assert_eq!((game.server.session.tick(), game.server.session.platform_time()), stopped);
        set_paused(&mut game.server, false);
        game.run(3 * SECOND);
        game.assert_exact(0, PLAYER);
        assert_eq!(game.server.notices, []);
    }
}

#[test]
fn ticks_go_on_for_a_client_and_for_a_server_with_a_running_character() {
    let mut game = Match::duel(CLEAN);
    game.server.is_paused = true;
    set_paused(game.client(), true);
    let before: Vec<_> = game.machines().map(|machine| machine.session.tick()).collect();
    game.run(SECOND);
    for (machine, before) in game.machines().zip(before) {
        assert!(machine.session.tick().since(before) >= i64::from(SECOND) - 1);
    }
}

#[test]
fn forces_lapse_for_a_paused_character_whether_or_not_the_game_is_paused() {
    for is_game_paused in [false, true] {
        let mut game = Match::duel(CLEAN);
        set_paused(&mut game.server, true);
        game.server.is_paused = is_game_paused;
        for _ in 0..SECOND {
            game.command(PLAYER, Command::AddExternalForce(Vec3::X));
            game.frame();
        }
        assert!(!game.server.character(PLAYER).has_queued_commands());
    }
}

#[test]
fn a_joining_client_gets_platform_poses_for_the_ticks_before_the_servers() {
    let mut game = Match::new(1, Config::default());
    game.server.renew_session(Tick(6000));
    game.join(CLEAN);
    game.run(2 * SECOND);
    let client = game.client();
    let ticks: Vec<_> = client.stage.platform_times.iter().map(|time| (time * 60.0).round() as u32).collect();
    let since_the_jump =
        ticks.iter().rev().zip((0..=client.session.tick().0).rev()).take_while(|(a, b)| *a == b);
    assert!(*since_the_jump.last().unwrap().0 < 6000 - SECOND, "{ticks:?}");
}
