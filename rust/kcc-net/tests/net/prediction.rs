//! The owner's side: ticks, inputs, corrections and events.

use kcc_core::character::Frame;
use kcc_core::character::Pass::{Forward, Resimulation};
use kcc_core::data::{EventKind, Key, Value};
use kcc_core::glam::Vec3;
use kcc_core::{Command, Input, PeerId, Snapshot, Tick};
use kcc_net::{Carrier, Config, LinkConditions, Notice, Stepping, encode_snapshot};

use crate::harness::*;

/// The four frames of the data layer's description: two ticks, two frames without one, and a correction.
#[test]
fn data_flows_through_four_frames() {
    let steady = LinkConditions { jitter: 0.0, ..CLEAN };
    let mut game = Match::duel_with(steady, Config::default(), |it| it.member.carrier = Carrier::External);
    game.pilot(|_, draft| draft.input.direction = Vec3::X);
    game.run(2 * SECOND);
    let client = game.client();
    let [first, second, third] = [1, 2, 3].map(|ticks| client.session.tick() + ticks);
    client.actor(PLAYER).ticks.clear();

    // Frame 1: each tick is copied to the history, and the last to the render data.
    client.run_frame();
    let mut on_server = client.character(PLAYER).clone();
    client.run_frame();
    assert_eq!(client.actor(PLAYER).ticks, [(first, Forward), (second, Forward)]);
    let player = client.character(PLAYER);
    let fixed = player.fixed.clone();
    assert_eq!(player.history().get(first).unwrap().data, on_server.fixed);
    assert_eq!(player.history().get(second).unwrap().data, fixed);
    assert_eq!(player.render, fixed);

    // Frames 2 and 3: only the render data moves.
    let drawn = [0.3, 0.8].map(|alpha| player.render_update(&Frame { alpha, ..Frame::default() }).position.x);
    assert!(drawn[0] < drawn[1]);
    assert_eq!(player.fixed, fixed);

    // Frame 4: the first tick comes back from history, under the server's values. The second is run again.
    let local_part = on_server.fixed.desired_position;
    on_server.fixed.state.position.z += 0.25;
    on_server.fixed.desired_position = Vec3::ZERO;
    client.session.receive_snapshot(PLAYER, &encode_snapshot(&on_server).unwrap());
    client.run_frame();
    assert_eq!(client.actor(PLAYER).ticks[2..], [(second, Resimulation), (third, Forward)]);
    let player = client.character(PLAYER);
    let past = |tick| &player.history().get(tick).unwrap().data;
    assert_eq!((&past(first).state, past(first).desired_position), (&on_server.fixed.state, local_part));
    assert!(past(second).state.position.distance(fixed.state.position + Vec3::Z * 0.25) < 1.0e-4);
    assert_eq!(*past(third), player.fixed);
    assert_eq!((player.render.tick, &player.render.state), (third, &player.fixed.state));
}

#[test]
fn a_push_on_the_server_is_one_correction() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| it.member.carrier = carrier);
        game.client().actor(PLAYER).corrections.clear();
        let before = game.client().session.stats();
        game.command(PLAYER, Command::AddExternalDelta(Vec3::X * 0.5));
        game.run(SECOND / 2);
        game.assert_exact(0, PLAYER);
        let [error] = game.client().actor(PLAYER).corrections[..] else { panic!("not one correction") };
        assert!(error.distance(Vec3::X * -0.5) < 1.0e-3, "{error}");
        let after = game.client().session.stats();
        assert_eq!(after.corrections - before.corrections, 1);
        assert!((10..=15).contains(&(after.resimulated_ticks - before.resimulated_ticks)));
    }
}

#[test]
fn both_sides_run_the_same_input() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|count, draft| {
        restless(count, draft);
        draft.input.direction =
            (draft.input.direction + Vec3::Y * (count % 3) as f32) * (count % 5) as f32 / 7.0;
        draft.set_button(FIRE, count % 7 < 3).unwrap();
        draft.input.set_value(Key::of("lean"), Value::Float(f64::from(count / 2))).unwrap();
        draft.input.set_value(Key::of("weapon"), Value::Text("bow".into())).unwrap();
    });
    game.run(3 * SECOND);
    for (tick, (input, _)) in game.server.stage.actors[&PLAYER].first_runs.iter().rev().take(120) {
        let predicted = &game.clients[0].stage.actors[&PLAYER].first_runs[tick].0;
        assert_eq!(input.values.len(), 2);
        assert_eq!(Input { seen: None, ..input.clone() }, Input { seen: None, ..predicted.clone() });
    }
}

#[test]
fn a_value_that_cannot_be_sent_is_left_out_and_reported() {
    let mut game = Match::duel(CLEAN);
    game.pilot(|count, draft| {
        restless(count, draft);
        draft.input.set_value(Key(1), Value::Float(f64::NAN)).unwrap();
        draft.input.set_value(Key(2), Value::Text("x".repeat(65).as_str().into())).unwrap();
        (3..9).for_each(|key| {
            draft.input.set_value(Key(key), Value::Text(format!("{count:64}").as_str().into())).unwrap()
        });
    });
    game.run(SECOND);
    assert_eq!(game.server.character(PLAYER).input.values.len(), 6);
    assert!(matches!(game.client().notices[..], [Notice::InputValue { .. }]));
}

#[test]
fn each_event_is_announced_once_on_every_machine() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        let mut game = Match::new(3, Config::default());
        game.join(LOSSY);
        game.join(LinkConditions { loss: 0.3, ..LOSSY });
        game.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.member.carrier = carrier));
        game.run(2 * SECOND);
        game.pilot(|count, draft| draft.set_button(FIRE, count <= 600 && count.is_multiple_of(20)).unwrap());
        for _ in 0..24 {
            // Corrections make the owner run the ticks of its shots again.
            game.command(PLAYER, Command::AddExternalDelta(Vec3::X * 0.1));
            game.run(SECOND / 2);
        }
        for machine in game.machines() {
            let events = machine.actor(PLAYER).events.iter();
            assert_eq!(events.filter(|&event| *event == EventKind::Custom("fired".into())).count(), 30);
            assert_eq!(shots(machine.character(PLAYER)), 30);
        }
    }
}

#[test]
fn a_manual_character_runs_each_tick_once_however_the_clock_slips() {
    for speed in [0.98, 1.02] {
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| it.member.stepping = Stepping::Manual);
        assert!(game.server.actor(PLAYER).ticks.is_empty(), "nothing has stepped it");
        game.machines().for_each(|machine| machine.steps = vec![PLAYER, PLAYER]);
        game.client().speed = speed;
        game.run(SECOND);
        game.machines().for_each(|machine| machine.actor(PLAYER).ticks.clear());
        game.run(5 * SECOND);
        game.assert_exact(0, PLAYER);
        for machine in game.machines() {
            let ticks = &machine.actor(PLAYER).ticks;
            assert!(ticks.windows(2).all(|pair| pair[1] == (pair[0].0 + 1, Forward)), "{ticks:?}");
        }
    }
}

#[test]
fn a_slip_of_the_clock_is_hidden_in_the_drawn_pose() {
    for speed in [0.99, 1.01] {
        let mut game = Match::duel(CLEAN);
        game.pilot(|_, draft| draft.input.direction = Vec3::X);
        game.server.speed = speed;
        let frame = Frame { alpha: 0.5, seconds: 1.0 / SECOND as f32, ..Frame::default() };
        let draw = |_| {
            game.frame();
            (game.client().session.tick(), game.client().character(PLAYER).render_update(&frame).position.x)
        };
        let drawn = (0..10 * SECOND).map(draw).collect::<Vec<_>>().split_off(2 * SECOND as usize);
        assert!(drawn.windows(2).any(|pair| pair[1].0 != pair[0].0 + 1), "the clock never slipped");
        for pair in drawn.windows(2) {
            assert!((0.07..0.13).contains(&(pair[1].1 - pair[0].1)), "{pair:?}");
        }
    }
}

#[test]
fn a_tick_begins_no_sooner_than_its_first_step() {
    let mut offline = Machine::new(PeerId::SERVER, Config::default(), Tick(10));
    offline.spawn(&Template::new(PLAYER, PeerId::SERVER).with(|it| it.member.stepping = Stepping::Manual));
    offline.spawn(&Template::new(BOT, PeerId::NONE));
    let Machine { session, stage, .. } = &mut offline;
    session.step(stage, PLAYER);
    session.begin_frame(stage);
    session.step(stage, BOT);
    assert_eq!((session.tick(), stage.begun.len()), (Tick(10), 0));
    session.step(stage, PLAYER);
    session.end_frame(stage);
    assert_eq!(stage.begun, [(Tick(11), Forward)]);
    assert!(stage.actors.values().all(|actor| actor.ticks == stage.begun && actor.gathered == 1));
}

#[test]
fn other_tick_rates_and_send_rates_predict_exactly() {
    for (tick_rate, send_rate) in [(20, 0), (30, 10), (60, 20), (60, 45), (128, 32), (240, 0)] {
        println!("{tick_rate} {send_rate}");
        let mut game = Match::duel_with(CLEAN, Config { tick_rate, send_rate, ..Config::default() }, |_| {});
        game.down[0].log.clear();
        game.assert_exact(0, PLAYER);
        assert_eq!(game.down[0].log.len() as u32, if send_rate == 0 { tick_rate } else { send_rate });
    }
}

#[test]
fn the_external_carrier_alone_puts_no_state_in_the_sessions_packets() {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.spawn(&Template::new(PLAYER, CLIENT).with(|it| it.member.carrier = Carrier::External));
    // The harness carries only what its own copy of the member says is external.
    game.server.actor(PLAYER).member.carrier = Carrier::BuiltIn;
    game.run(2 * SECOND);
    assert!(!game.down[0].log.is_empty() && !game.client().session.is_in_view(PLAYER));
}

#[test]
fn a_self_contained_snapshot_is_small_and_exact_for_an_owner() {
    let mut game = Match::duel(CLEAN);
    let (player, bot) = [PLAYER, BOT].map(|id| game.server.character(id).clone()).into();
    let decode = |bytes: &[u8]| -> Snapshot { kcc_net::decode_snapshot(bytes).unwrap() };
    let (player_bytes, bot_bytes) = (encode_snapshot(&player).unwrap(), encode_snapshot(&bot).unwrap());
    assert_eq!(decode(&player_bytes), player.snapshot());
    assert_eq!(decode(&bot_bytes).state.position, bot.fixed.state.position);
    assert!(player_bytes.len() <= 98 && bot_bytes.len() <= 42, "{} {}", player_bytes.len(), bot_bytes.len());
}

#[test]
fn both_sides_measure_the_round_trip() {
    let mut game = Match::duel(LOSSY);
    let on_server = game.server.session.peer_round_trip(CLIENT).unwrap();
    let stats = game.client().session.stats();
    for round_trip in [on_server, game.server.session.stats().round_trip, stats.round_trip] {
        assert!((round_trip - 0.15).abs() < 0.02, "{round_trip}");
    }
    let lead = game.clients[0].session.tick().since(game.server.session.tick());
    assert!((stats.lead_ticks - lead as f32).abs() < 2.0, "{stats:?}");
    assert_eq!(stats.bytes_sent as usize, game.up[0].log.iter().map(Vec::len).sum::<usize>());
}

#[test]
fn two_players_who_walk_into_each_other_are_predicted() {
    let mut game = Match::new(1, Config::default());
    for (id, side) in [(PLAYER, -1.0), (BOT, 1.0)] {
        let peer = game.join(CLEAN);
        game.server.spawn(&Template::new(id, peer).with(|it| {
            (it.character.settings.collision_mask, it.position) = (3, Vec3::X * side * 10.0);
        }));
    }
    for (index, id, side) in [(0, PLAYER, -1.0), (1, BOT, 1.0)] {
        for each in [PLAYER, BOT] {
            game.clients[index].spawn(&Template::new(each, PeerId::NONE));
        }
        game.clients[index].actor(id).pilot =
            Some(Box::new(move |_, draft| draft.input.direction = Vec3::X * -side));
    }
    game.run(SECOND);
    let errors = game.prediction_errors(0, PLAYER, 3 * SECOND);
    assert!((game.server.position(PLAYER).distance(game.server.position(BOT)) - 0.7).abs() < 0.01);
    assert_eq!(wrong_percent(&errors), 0.0, "{errors:?}");
}

#[test]
fn a_right_prediction_is_confirmed_in_a_few_bytes_and_a_wrong_one_is_sent_at_once() {
    let mut game = Match::duel(CLEAN);
    game.run(SECOND);
    game.down[0].log.clear();
    game.run(SECOND);
    assert!(game.down[0].log.iter().all(|packet| packet.len() <= 12));
    game.command(PLAYER, Command::AddExternalImpulse(Vec3::X * 5.0));
    game.frame();
    assert!(game.down[0].log.last().unwrap().len() > 30);
    game.run(SECOND);
    assert_eq!(game.client().actor(PLAYER).corrections.len(), 1);
    game.assert_exact(0, PLAYER);
}

#[test]
fn an_error_that_nobody_can_see_is_seldom_replayed_and_does_not_grow() {
    let mut game = Match::duel(CLEAN);
    game.client().stage.script = Some(|update| update.character.data_mut().state.position.x += 1.0e-5);
    game.run(2 * SECOND);
    let replays = game.client().session.stats().resimulated_ticks;
    let errors = game.prediction_errors(0, PLAYER, 20 * SECOND);
    assert!(errors.iter().all(|&error| error < 1.5e-3));
    assert!(game.client().session.stats().resimulated_ticks - replays < u64::from(20 * SECOND / 5));
}
