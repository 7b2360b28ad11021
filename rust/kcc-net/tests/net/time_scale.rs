//! Platforms and proxies under the server's time scale.

use kcc_core::character::Frame;
use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId, Tick};
use kcc_net::{Carrier, Config};

use crate::harness::*;

/// Asserts that every client has the server's bits for the time of each tick from this one on.
#[track_caller]
fn assert_same_times(game: &Match, first: Tick) {
    for client in &game.clients {
        for (tick, time) in game.server.stage.tick_times.range(first..) {
            assert_eq!(client.stage.tick_times[tick].to_bits(), time.to_bits(), "{tick:?}");
        }
    }
}

#[test]
fn every_peer_has_the_same_time_for_a_tick_whenever_its_own_scale_changes() {
    for (carrier, send_rate) in [(Carrier::BuiltIn, 0), (Carrier::BuiltIn, 10), (Carrier::External, 20)] {
        let config = Config { send_rate, ..Config::default() };
        let mut game = Match::on_ferry(LOSSY, config, |it| it.member.carrier = carrier);
        let first = game.server.session.tick();
        for scale in [0.3, 0.0, 2.5, 1.0] {
            let before = game.server.session.platform_time();
            game.server.set_time_scale(scale);
            game.run(7);
            game.client().set_time_scale(scale);
            game.run(SECOND - 7);
            assert!((game.server.session.platform_time() - before - f64::from(scale)).abs() < 1.0e-9);
        }
        assert_same_times(&game, first);

        game.join(LOSSY);
        game.clients[1].spawn(&Template::new(BOT, PeerId::NONE));
        let joined = game.server.session.tick();
        game.run(2 * SECOND);
        assert_same_times(&game, joined);
        game.pilot(restless);
        game.set_conditions(CLEAN);
        game.run(SECOND);
        game.assert_exact(0, PLAYER);
    }
}

#[test]
fn a_scale_that_changes_in_every_tick_leaves_the_rider_in_its_place() {
    let mut game = Match::on_ferry(LOSSY, Config::default(), |_| {});
    let place = |machine: &mut Machine| machine.character(PLAYER).fixed.state.anchor.as_ref().unwrap().offset;
    let (start, mut drawn) = (place(game.client()), game.client().session.draw_platforms(1.0, 0.0));
    // Nothing has been drawn yet, so the corrections of joining are still to be smoothed away.
    game.client().character(PLAYER).render_update(&Frame { alpha: 1.0, seconds: 10.0, ..Frame::default() });
    for frame in 0..3 * SECOND {
        let scale = (1.0 - frame as f32 / 40.0).max(0.2);
        game.machines().for_each(|machine| machine.set_time_scale(scale));
        game.frame();
        assert!(place(game.client()).distance(start) < 2.0e-3);
        let now = game.client().session.draw_platforms(1.0, scale / 60.0);
        let step = (now - std::mem::replace(&mut drawn, now)) * 60.0;
        assert!((0.0..1.15).contains(&step), "the drawn time went on by {step} ticks");

        let player = game.client().character(PLAYER);
        let pose = player.render_update(&Frame { alpha: 1.0, seconds: scale / 60.0, ..Frame::default() });
        assert!(pose.position.distance(player.fixed.state.position) < 0.01, "it is drawn off its place");
    }
    assert_same_times(&game, game.server.session.tick() - SECOND);
}

#[test]
fn the_clock_costs_bytes_only_until_it_is_acknowledged() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|_, _| {});
    let mut bytes = |scale: f32| {
        game.server.session.set_time_scale(scale);
        game.down[0].take_bytes();
        game.run(4 * SECOND);
        game.down[0].take_bytes()
    };
    let [_, usual, changed, later] = [1.0, 1.0, 0.5, 0.5].map(&mut bytes);
    assert!((usual + 16..usual + 16 * 14).contains(&changed), "{usual} {changed}");
    assert!(later.abs_diff(usual) < 16, "{usual} {later}");
}

#[test]
fn a_client_drops_its_own_past_for_the_servers_and_a_new_host_keeps_it() {
    let mut game = Match::new(1, Config::default());
    let mut alone = Machine::new(PeerId::SERVER, Config::default(), Tick(0));
    alone.set_time_scale(0.25);
    (0..SECOND).for_each(|_| alone.run_frame());
    assert_eq!(alone.session.successor(PeerId::SERVER, alone.config).platform_time(), 0.25);

    game.join(CLEAN);
    game.client().session = alone.session.successor(CLIENT, alone.config);
    game.spawn(&Template::new(PLAYER, CLIENT));
    game.run(2 * SECOND);
    assert_same_times(&game, Tick(5001));
    assert_eq!(game.server.session.platform_time(), f64::from(game.server.session.tick().0) / 60.0);
}

#[test]
fn a_proxy_has_the_servers_velocity_whatever_its_own_scale() {
    for send_rate in [0, 15] {
        let mut game = Match::duel_with(CLEAN, Config { send_rate, ..Config::default() }, |_| {});
        game.command(BOT, Command::SetInputDirection(Vec3::Z));
        game.run(SECOND);
        for scale in [0.25, 3.0] {
            game.server.set_time_scale(scale);
            for _ in 0..SECOND {
                game.frame();
                let truth = game.server.character(BOT).fixed.real_velocity;
                let shown = game.client().character(BOT).fixed.real_velocity;
                assert!(truth.z > 1.0 && shown.distance(truth) < 0.02, "{shown} for {truth}");
            }
        }
    }
}
