//! Other machines' characters, as a client shows them.

use kcc_core::data::{Key, Moment, Value};
use kcc_core::glam::Vec3;
use kcc_core::settings::ProxyMode;
use kcc_core::{Command, Look};
use kcc_net::{Carrier, Config};

use crate::harness::*;

const STRIDE: f32 = 0.1;

fn running_bot(mut game: Match) -> Match {
    game.command(BOT, Command::SetInputDirection(Vec3::X));
    game.run(SECOND);
    game
}

/// Where the server had the bot at a moment.
fn truth_at(game: &mut Match, moment: Moment) -> Vec3 {
    let runs = &game.server.actor(BOT).first_runs;
    runs[&moment.tick].1.lerp(runs[&(moment.tick + 1)].1, moment.share)
}

/// How far the client moves the bot in each of the next frames.
fn steps(game: &mut Match, frames: u32) -> Vec<f32> {
    let step = |_| {
        let before = game.client().position(BOT).x;
        game.frame();
        game.client().position(BOT).x - before
    };
    (0..frames).map(step).collect()
}

#[test]
fn a_proxy_runs_evenly_through_loss_at_any_send_rate() {
    for carrier in [Carrier::BuiltIn, Carrier::External] {
        for send_rate in [0, 20, 10] {
            let config = Config { send_rate, ..Config::default() };
            let mut game = running_bot(Match::duel_with(LOSSY, config, |it| it.member.carrier = carrier));
            let worst = steps(&mut game, 10 * SECOND)
                .iter()
                .map(|step| (step / STRIDE - 1.0).abs())
                .fold(0.0, f32::max);
            assert!(worst < 0.25, "{carrier:?} at {send_rate}: a step was off by {worst}");
        }
    }
}

#[test]
fn a_proxy_advances_in_every_physics_frame_however_it_is_drawn() {
    let mut game = running_bot(Match::duel(LOSSY));
    for draws in [&[][..], &[0.999], &[], &[], &[0.9, 0.1], &[1.0], &[0.0], &[f32::NAN], &[7.0]].repeat(20) {
        game.client().draws = draws.to_vec();
        let step = steps(&mut game, 1)[0];
        assert!((0.002..2.5 * STRIDE).contains(&step), "{step} with {draws:?}");
    }
}

#[test]
fn a_proxy_starts_and_stops_where_and_when_the_server_did() {
    for (compress, tolerance) in [(false, 1.0e-5), (true, 1.0e-3)] {
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| {
            it.character.local.compress_network_position = compress
        });
        for direction in [heading(1.0), Vec3::ZERO, heading(4.0), Vec3::ZERO] {
            game.command(BOT, Command::SetInputDirection(direction));
            for _ in 0..SECOND {
                game.frame();
                let moment = game.client().session.proxy_moment().unwrap();
                assert!(truth_at(&mut game, moment).distance(game.client().position(BOT)) < tolerance);
            }
        }
        assert_eq!(game.clients[0].position(BOT) == game.server.position(BOT), !compress);
    }
}

#[test]
fn extrapolation_is_bounded() {
    let mut game = running_bot(Match::duel(CLEAN));
    let last_told = game.server.position(BOT).x;
    game.set_conditions(DEAD);
    assert!(steps(&mut game, 3 * SECOND).iter().all(|&step| step >= 0.0));
    let beyond = game.client().position(BOT).x - last_told;
    assert!((0.5..1.0).contains(&beyond), "{beyond}");
}

#[test]
fn a_teleport_is_not_drawn_as_a_glide() {
    let mut game = running_bot(Match::duel(LOSSY));
    game.command(BOT, Command::Teleport(Vec3::X * 100.0));
    assert_eq!(steps(&mut game, SECOND).iter().filter(|&&step| step > 2.0 * STRIDE).count(), 1);
}

#[test]
fn transform_mode_follows_the_pose_alone_in_fewer_bytes() {
    let [full, transform] = [ProxyMode::Full, ProxyMode::Transform].map(|mode| {
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| {
            it.character.settings.proxy_interpolation_mode = mode
        });
        game.server.character(BOT).fixed.state.set_variable(Key(1), Value::Int(7));
        game.command(BOT, Command::SetLookRotation(Look::new(0.3, 2.0)));
        game.down[0].log.clear();
        for frame in 0..3 * SECOND {
            game.command(BOT, Command::SetInputDirection(heading(frame as f32 * 0.03)));
            game.frame();
        }
        let moment = game.client().session.proxy_moment().unwrap();
        assert!(truth_at(&mut game, moment).distance(game.client().position(BOT)) < 1.0e-4);
        let state = game.client().character(BOT).render.state.clone();
        assert!((state.look.yaw - 2.0).abs() < 1.0e-3 && (state.look.pitch - 0.3).abs() < 1.0e-3);
        let is_full = mode == ProxyMode::Full;
        assert_eq!((state.kinematic_velocity.length() - 6.0).abs() < 0.05, is_full);
        assert_eq!((state.ground.is_some(), state.variable(Key(1)).is_some()), (is_full, is_full));
        game.down[0].take_bytes()
    });
    assert!(transform < full, "{transform} against {full}");
}

#[test]
fn the_server_learns_where_a_player_saw_a_running_target() {
    let mut game = running_bot(Match::duel(LOSSY));
    game.pilot(|count, draft| draft.set_button(FIRE, count.is_multiple_of(2)).unwrap());
    let mut aimed_at = std::collections::BTreeMap::new();
    for _ in 0..5 * SECOND {
        let drawn = game.client().position(BOT);
        game.frame();
        let tick = game.client().session.tick();
        for tick in [tick - 1, tick] {
            aimed_at.entry(tick).or_insert(drawn);
        }
    }
    // A shot that comes late is fired a tick later, so the two sides are matched by their order.
    let [judged, fired] = [&game.server, &game.clients[0]].map(|machine| {
        let runs =
            machine.stage.actors[&PLAYER].first_runs.iter().filter(|run| run.1.0.pressed.contains(FIRE));
        runs.map(|(&tick, run)| (tick, run.0.seen.unwrap())).collect::<Vec<_>>()
    });
    assert!(judged.len() > 100);
    for ((_, seen), (tick, _)) in judged.into_iter().zip(fired) {
        let miss = truth_at(&mut game, seen).distance(aimed_at[&tick]);
        assert!(miss < 0.005, "{miss}");
    }
}

#[test]
fn the_rewind_is_capped() {
    let mut game = Match::duel_with(CLEAN, Config { max_rewind: 0.1, ..Config::default() }, |_| {});
    let tick = game.server.session.tick();
    let seen = game.server.character(PLAYER).input.seen.unwrap();
    assert!((tick.since(seen.tick) as f32 - seen.share - 6.0).abs() < 0.01, "{seen:?} at {tick:?}");
}

#[test]
fn a_paused_proxy_stands_still() {
    let mut game = running_bot(Match::duel(CLEAN));
    game.client().change_member(BOT, |member| member.stepping = kcc_net::Stepping::Paused);
    assert!(steps(&mut game, 10 * SECOND).iter().all(|&step| step == 0.0));
    game.client().change_member(BOT, |member| member.stepping = kcc_net::Stepping::Automatic);
    game.frame();
    assert!(game.clients[0].position(BOT).distance(game.server.position(BOT)) < 1.0);
}

#[test]
fn bursts_of_loss_lengthen_the_buffers_for_as_long_as_they_go_on() {
    let mut game = running_bot(Match::duel(CLEAN));
    let buffers = |game: &mut Match| {
        let stats = game.client().session.stats();
        [stats.lead_ticks, stats.interpolation_delay_ticks]
    };
    let before = buffers(&mut game);
    for _ in 0..8 {
        game.set_conditions(DEAD);
        game.run(8);
        game.set_conditions(CLEAN);
        game.run(SECOND);
    }
    let during = buffers(&mut game);
    game.run(21 * SECOND);
    let after = buffers(&mut game);
    for ((before, during), after) in before.into_iter().zip(during).zip(after) {
        assert!(during > before + 3.0 && after < before + 2.0, "{before}, {during}, {after}");
    }
}
