//! Peers and characters that come and go.

use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId};
use kcc_net::{Carrier, Config, Notice, encode_snapshot};

use crate::harness::*;

#[test]
fn nothing_is_sent_until_a_client_has_a_character() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.server.spawn(&Template::new(PLAYER, CLIENT));
    game.run(SECOND);
    assert_eq!((game.up[0].take_bytes(), game.down[0].take_bytes()), (0, 0));

    game.client().spawn(&Template::new(PLAYER, CLIENT));
    game.pilot(restless);
    game.run(SECOND);
    game.assert_exact(0, PLAYER);

    game.client().despawn(PLAYER);
    game.run(2 * SECOND);
    game.down[0].log.clear();
    game.run(SECOND);
    assert_eq!(game.down[0].take_bytes(), 0);
}

#[test]
fn a_client_simulates_nothing_before_its_first_snapshot() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.client().spawn(&Template::new(PLAYER, CLIENT));
    game.pilot(restless);
    game.run(5 * SECOND);
    assert!(game.client().actor(PLAYER).ticks.is_empty());
    assert!(!game.client().session.is_in_view(PLAYER));

    game.server.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.position.x = 50.0));
    game.run(SECOND / 2);
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_late_joiner_gets_the_present_and_none_of_the_past_events() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        let mut game = Match::duel_with(LOSSY, Config::default(), |it| it.member.carrier = carrier);
        game.server.character(BOT).settings.radius = 0.5;
        game.command(BOT, Command::Teleport(Vec3::X * 30.0));
        game.run(SECOND / 2);
        game.join(LOSSY);
        game.clients[1].spawn(&Template::new(BOT, PeerId::NONE));
        game.run(SECOND);
        assert_eq!(game.clients[1].position(BOT), game.server.position(BOT));
        assert_eq!(game.clients[1].character(BOT).settings.radius, 0.5);
        assert_eq!(game.clients[1].actor(BOT).events, []);
    }
}

#[test]
fn a_resting_character_is_known_to_a_node_that_comes_later() {
    let mut game = Match::duel(CLEAN);
    game.client().despawn(BOT);
    game.command(BOT, Command::Teleport(Vec3::X * 30.0));
    game.run(4 * SECOND);
    game.client().spawn(&Template::new(BOT, PeerId::NONE));
    game.frame();
    assert_eq!(game.clients[0].position(BOT), game.server.position(BOT));
}

#[test]
fn either_side_may_respawn_a_character_within_a_frame() {
    for machine in [0, 1] {
        let mut game = Match::duel(CLEAN);
        game.pilot(|count, draft| draft.set_button(FIRE, count == 1).unwrap());
        game.run(SECOND);
        let respawner = game.machines().nth(machine).unwrap();
        respawner.despawn(PLAYER);
        respawner.spawn(&Template::new(PLAYER, CLIENT));
        game.pilot(|count, draft| {
            restless(count, draft);
            draft.set_button(FIRE, count == 40).unwrap();
        });
        game.run(SECOND);
        game.assert_exact(0, PLAYER);
        assert_eq!(shots(game.server.character(PLAYER)), 1 + machine as i64);
    }
}

#[test]
fn a_rename_costs_no_prediction_whichever_side_is_first() {
    for order in [[0, 1], [1, 0]] {
        let mut game = Match::duel(CLEAN);
        for machine in order {
            game.machines()
                .nth(machine)
                .unwrap()
                .change_member(PLAYER, |member| member.name = "Boat/Sailor".into());
            game.assert_exact(0, PLAYER);
        }
    }
}

#[test]
fn the_character_of_a_peer_that_left_stands_still() {
    let mut game = Match::duel(CLEAN);
    game.server.session.remove_peer(CLIENT);
    game.down[0].log.clear();
    game.run(SECOND);
    let stopped = game.server.position(PLAYER);
    game.run(SECOND);
    assert_eq!(game.server.position(PLAYER), stopped);
    assert_eq!((game.down[0].take_bytes(), game.server.session.peer_round_trip(CLIENT)), (0, None));
}

#[test]
fn spawn_state_shows_before_the_first_packet() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.server.spawn(&Template::new(BOT, PeerId::NONE).with(|it| it.position = Vec3::X * 9.0));
    game.client().spawn(&Template::new(BOT, PeerId::NONE));
    let spawn_state = encode_snapshot(game.server.character(BOT)).unwrap();
    game.client().session.receive_snapshot(BOT, &spawn_state);
    game.frame();
    assert_eq!(game.client().position(BOT), Vec3::X * 9.0);

    game.command(BOT, Command::Teleport(Vec3::X * 20.0));
    game.run(SECOND);
    game.client().session.receive_snapshot(BOT, &spawn_state);
    game.run(5);
    assert_eq!(game.clients[0].position(BOT), game.server.position(BOT), "a stale snapshot changes nothing");
}

#[test]
fn a_made_up_name_is_reported_once_it_matters_and_never_sent() {
    let mut game = Match::new(1, Config::default());
    let nameless = Template::new(BOT, PeerId::NONE).with(|it| it.member.name = "@Node@7".into());
    game.server.spawn(&nameless);
    game.frame();
    assert_eq!(game.server.notices, []);
    game.join(CLEAN);
    game.client().spawn(&nameless);
    game.run(SECOND);
    let expected = [Notice::UnstableName { character: "@Node@7".into() }];
    assert!(game.machines().all(|machine| machine.notices == expected));
    assert!(!game.client().session.is_in_view(BOT));
}
