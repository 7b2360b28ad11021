//! Peers that do not play by the rules.

use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId, Tick};
use kcc_net::{Config, MAX_PACKET_BYTES, Notice, PROTOCOL_VERSION, encode_snapshot};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::harness::*;

/// The most that a tick moves a character across the floor, in metres, with a margin for rounding.
const STRIDE: f32 = 6.0 / 60.0 + 1.0e-4;

/// Runs a frame, and checks that the player ran one tick at no more than its speed.
fn honest_frame(game: &mut Match) {
    let (before, ticks) = (game.server.position(PLAYER), game.server.actor(PLAYER).ticks.len());
    game.frame();
    assert!((game.server.position(PLAYER) - before).with_y(0.0).length() <= STRIDE);
    assert_eq!(game.server.actor(PLAYER).ticks.len(), ticks + 1);
}

#[test]
fn long_and_meaningless_directions_make_nobody_faster() {
    let mut game = Match::duel(CLEAN);
    for direction in [Vec3::X * 1000.0, Vec3::NAN, Vec3::INFINITY, Vec3::MAX] {
        game.pilot(move |_, draft| (draft.input.direction, draft.look.yaw) = (direction, direction.x));
        (0..SECOND).for_each(|_| honest_frame(&mut game));
    }
    assert!(game.server.character(PLAYER).fixed.state.look.yaw.is_finite());
}

#[test]
fn inputs_from_the_future_make_nobody_faster() {
    for speed in [1.5, 20.0] {
        let mut game = Match::duel(CLEAN);
        // It receives nothing from the server, so it runs ever further ahead.
        game.down[0].conditions = DEAD;
        game.client().speed = speed;
        (0..5 * SECOND).for_each(|_| honest_frame(&mut game));
    }
}

#[test]
fn replayed_packets_fire_no_second_shot() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|count, draft| draft.set_button(FIRE, count == 5).unwrap());
    game.run(SECOND / 2);
    let recording = game.up[0].log.split_off(2 * SECOND as usize);
    for _ in 0..SECOND {
        recording.iter().for_each(|packet| game.server.session.receive(CLIENT, packet));
        honest_frame(&mut game);
    }
    assert_eq!(shots(game.server.character(PLAYER)), 1);
}

#[test]
fn a_flood_of_altered_packets_gains_no_speed_and_no_memory() {
    let mut game = Match::duel(CLEAN);
    let mut random = Pcg32::seed_from_u64(1);
    let mut held = Vec::new();
    for _ in 0..20 * SECOND {
        let model = game.up[0].log.last().unwrap().clone();
        let growth = allocation_counter::measure(|| {
            for _ in 0..400 {
                // The first bytes hold the token, without which a packet gets nowhere.
                let mut packet = model.clone();
                packet[random.random_range(3..model.len())] = random.random();
                game.server.session.receive(CLIENT, &packet);
            }
        });
        assert!(growth.bytes_max < 32 * 1024);
        honest_frame(&mut game);
        if game.frames.is_multiple_of(5 * SECOND) {
            // The debug form lists everything that the session holds.
            held.push(format!("{:?}", game.server.session).len());
        }
    }
    assert!(held.iter().all(|&size| size < 300_000) && held[3] < held[2] * 3 / 2, "{held:?}");
    assert!(game.server.session.stats().dropped_packets > 100_000);
    assert!(game.server.notices.len() <= 3, "{:?}", game.server.notices);
}

#[test]
fn the_server_takes_input_only_from_the_input_authority() {
    let mut game = Match::duel(CLEAN);
    let other = game.join(CLEAN);
    game.clients[1].spawn(&Template::new(PLAYER, other));
    game.run(SECOND);
    game.up[0].conditions = DEAD;
    game.run(SECOND * 2);
    let stopped = game.server.position(PLAYER);
    for _ in 0..SECOND {
        let stolen = game.up[0].log.last().unwrap().clone();
        for sender in [other, PeerId(99), PeerId::SERVER] {
            game.server.session.receive(sender, &stolen);
        }
        game.frame();
    }
    assert_eq!(game.server.position(PLAYER), stopped);
    assert_eq!(game.server.session.stats().dropped_packets, 3 * u64::from(SECOND));
}

#[test]
fn a_client_takes_state_only_from_the_server_and_the_server_from_nobody() {
    let mut game = Match::duel(CLEAN);
    let before = game.client().position(BOT);
    game.down[0].conditions = DEAD;
    game.command(BOT, Command::Teleport(Vec3::X * 40.0));
    for _ in 0..SECOND / 2 {
        game.frame();
        let packet = game.down[0].log.last().unwrap().clone();
        game.client().session.receive(PeerId(3), &packet);
        game.server.session.receive(CLIENT, &packet);
    }
    assert_eq!(game.client().position(BOT), before);
    assert!(game.machines().all(|machine| machine.session.stats().dropped_packets == u64::from(SECOND / 2)));

    let forged = encode_snapshot(game.client().character(BOT)).unwrap();
    game.server.session.receive_snapshot(BOT, &forged);
    game.frame();
    assert_eq!(game.server.position(BOT).x, 40.0);
}

#[test]
fn truncated_oversized_and_random_packets_are_dropped_counted_and_logged_once() {
    let mut game = Match::duel(CLEAN);
    let mut random = Pcg32::seed_from_u64(2);

    for _ in 0..2 * SECOND {
        let models = [game.up[0].log.last().unwrap().clone(), game.down[0].log.last().unwrap().clone()];
        for ((machine, model), from) in game.machines().zip(models).zip([CLIENT, PeerId::SERVER]) {
            let before = machine.session.stats().dropped_packets;
            let mut packets: Vec<_> = (0..model.len()).map(|length| model[..length].to_vec()).collect();
            packets.push([&model[..], &[0]].concat());
            packets.push([&model[..], &[0; MAX_PACKET_BYTES]].concat());
            packets.extend((4..40).map(|length| (0..length).map(|_| random.random()).collect()));
            packets.iter().for_each(|packet| machine.session.receive(from, packet));
            assert_eq!(machine.session.stats().dropped_packets - before, packets.len() as u64);
        }
        game.frame();
    }
    for machine in game.machines() {
        assert!(matches!(machine.notices[..], [Notice::Dropped { .. }]), "{:?}", machine.notices);
    }
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_different_tick_rate_is_named_on_both_sides() {
    let mut game = Match::duel(CLEAN);
    game.client().session.set_config(Config { tick_rate: 30, ..Config::default() });
    game.run(2 * SECOND);
    let messages: Vec<_> =
        game.machines().flat_map(|machine| &machine.notices).map(Notice::to_string).collect();
    assert_eq!(
        messages,
        [
            "peer 2 runs 30 ticks a second, but this machine runs 60",
            "peer 1 runs 60 ticks a second, but this machine runs 30"
        ]
    );
    assert!(game.server.notices[0].is_error() && !game.client().session.is_simulated(PLAYER));

    game.client().session.set_config(Config::default());
    game.run(SECOND);
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_different_protocol_version_is_named_on_both_sides() {
    let [mut server, mut client] =
        [PeerId::SERVER, CLIENT].map(|peer| Machine::new(peer, Config::default(), Tick(0)));
    let from_the_future = |mut bytes: Vec<u8>, at: usize| {
        bytes[at] = 9;
        bytes
    };
    let expected = |peer| [Notice::Version { peer, ours: PROTOCOL_VERSION, theirs: 9 }];
    server.session.add_peer(CLIENT);
    client.spawn(&Template::new(PLAYER, CLIENT));
    client.run_frame();
    let greeting = client.stage.sent.remove(0).1;
    assert!(greeting.starts_with(b"KCC"));
    server.session.receive(CLIENT, &from_the_future(greeting, 3));
    server.run_frame();
    assert_eq!(server.notices, expected(CLIENT));
    client.session.receive(PeerId::SERVER, &from_the_future(server.stage.sent.remove(0).1, 3));
    assert_eq!(client.session.take_notices(), expected(PeerId::SERVER));

    client.renew_session(Tick(0));
    let snapshot = encode_snapshot(client.character(PLAYER)).unwrap();
    client.session.receive_snapshot(PLAYER, &from_the_future(snapshot, 0));
    assert_eq!(client.session.take_notices(), expected(PeerId::SERVER));
}
