//! Which characters are relevant to a peer, and how a short byte budget is shared among them.

use kcc_core::data::{Key, Value};
use kcc_core::glam::Vec3;
use kcc_core::{Command, PeerId};
use kcc_net::{CharacterId, Config, Notice, SnapshotError, encode_snapshot};

use crate::harness::*;

/// The sizes of the packets that a client gets in two seconds, with or without a running bot on the server.
fn traffic(config: Config, has_bot: bool, conceal: impl Fn(&mut Match)) -> Vec<usize> {
    let mut game = Match::new(1, config);
    game.join(CLEAN);
    game.spawn(&Template::new(PLAYER, CLIENT));
    if has_bot {
        game.spawn(&Template::new(BOT, PeerId::NONE).with(|it| it.position.x = 50.0));
        game.command(BOT, Command::SetInputDirection(Vec3::X));
    }
    conceal(&mut game);
    game.run(2 * SECOND);
    game.down[0].log.iter().map(Vec::len).collect()
}

#[test]
fn a_hidden_or_distant_character_leaves_no_trace_in_the_packets() {
    let alone = traffic(Config::default(), false, |_| {});
    assert_ne!(traffic(Config::default(), true, |_| {}), alone);
    assert_eq!(traffic(Config { range: 40.0, ..Config::default() }, true, |_| {}), alone);
    assert_eq!(
        traffic(Config::default(), true, |game| game.server.stage.hidden.extend([(BOT, CLIENT)])),
        alone
    );
}

#[test]
fn a_character_leaves_the_view_and_comes_back() {
    let mut game = Match::duel_with(LOSSY, Config { range: 60.0, ..Config::default() }, |_| {});
    for (x, is_hidden, is_seen) in
        [(200.0, false, false), (20.0, false, true), (25.0, true, false), (30.0, false, true)]
    {
        game.server.stage.hidden = is_hidden.then_some((BOT, CLIENT)).into_iter().collect();
        game.command(BOT, Command::Teleport(Vec3::X * x));
        game.run(SECOND);
        assert_eq!(game.client().session.is_in_view(BOT), is_seen);
        assert_eq!(game.client().position(BOT).x == x, is_seen);
    }
}

#[test]
fn a_view_that_flickers_on_a_bad_link_ends_right() {
    let mut game = Match::duel(kcc_net::LinkConditions { jitter: 0.07, loss: 0.3, ..CLEAN });
    for round in 0..40 {
        for _ in 0..=round % 2 + 4 {
            if !game.server.stage.hidden.remove(&(BOT, CLIENT)) {
                game.server.stage.hidden.insert((BOT, CLIENT));
            }
            game.run(1 + round % 3);
        }
        game.run(SECOND);
        assert_eq!(game.clients[0].session.is_in_view(BOT), game.server.stage.hidden.is_empty());
    }
}

fn crowd(config: Config, bots: u64) -> Match {
    let mut game = Match::new(1, config);
    game.join(CLEAN);
    game.spawn(&Template::new(PLAYER, CLIENT));
    game.pilot(restless);
    for id in (1..=bots).map(CharacterId) {
        game.spawn(
            &Template::new(id, PeerId::NONE).with(|it| it.position = Vec3::new(id.0 as f32 * 2.0, 0.0, 0.0)),
        );
    }
    game
}

/// Runs the bots round in circles, and returns how far each was shown from the truth of that moment, on average.
fn circle(game: &mut Match, bots: u64, frames: u32) -> Vec<f32> {
    let mut errors = vec![0.0; bots as usize];
    for _ in 0..frames {
        let direction = heading(game.frames as f32 * 0.05);
        (1..=bots).for_each(|id| game.command(CharacterId(id), Command::SetInputDirection(direction)));
        game.frame();
        let Some(moment) = game.client().session.proxy_moment() else { continue };
        for (id, error) in (1..).map(CharacterId).zip(&mut errors) {
            let runs = &game.server.stage.actors[&id].first_runs;
            let truth = runs[&moment.tick].1.lerp(runs[&(moment.tick + 1)].1, moment.share);
            *error += truth.distance(game.clients[0].position(id)) / frames as f32;
        }
    }
    errors
}

#[test]
fn a_short_budget_is_kept_and_goes_to_the_nearest_first() {
    let mut game = crowd(Config { bytes_per_second: 16_000, ..Config::default() }, 60);
    circle(&mut game, 60, 2 * SECOND);
    game.down[0].log.clear();
    let errors = circle(&mut game, 60, 4 * SECOND);
    let per_second = game.down[0].log.iter().map(Vec::len).sum::<usize>() / 4;
    assert!((15_000..=16_100).contains(&per_second), "{per_second}");
    assert!(errors[0] < 0.01 && errors[0] * 3.0 < errors[59] && errors[59] < 0.3, "{errors:?}");
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_crowd_takes_several_packets_that_each_stand_alone() {
    let mut game = crowd(Config { bytes_per_second: 0, ..Config::default() }, 330);
    game.down[0].conditions.loss = 0.1;
    circle(&mut game, 330, SECOND);
    game.down[0].log.clear();
    let errors = circle(&mut game, 330, SECOND);
    assert!(game.down[0].log.len() >= 3 * SECOND as usize);
    assert!(errors.iter().all(|&error| error < 0.005), "{errors:?}");
}

#[test]
fn a_character_that_cannot_be_sent_is_an_error_and_spoils_no_other() {
    let mut game = Match::duel(CLEAN);
    let bot = game.server.character(BOT);
    (0..8).for_each(|key| {
        assert!(bot.fixed.state.set_variable(Key(key), Value::Text("x".repeat(200).as_str().into())))
    });
    assert!(matches!(encode_snapshot(bot), Err(SnapshotError::TooLarge { .. })));
    game.assert_exact(0, PLAYER);

    game.server.change_member(BOT, |member| member.stepping = kcc_net::Stepping::Paused);
    game.server.character(BOT).fixed.state.position.x = f32::NAN;
    game.assert_exact(0, PLAYER);
    let errors = game.server.notices.iter().map(|notice| match notice {
        Notice::Unsendable { error, .. } if notice.is_error() => *error,
        other => panic!("{other}"),
    });
    let errors: Vec<_> = errors.collect();
    assert!(matches!(errors[..], [SnapshotError::TooLarge { .. }, SnapshotError::Invalid("position")]));
}

#[test]
fn with_a_range_a_client_that_owns_nothing_sees_nothing() {
    let mut game = Match::duel_with(CLEAN, Config { range: 100.0, ..Config::default() }, |_| {});
    assert!(game.client().session.is_in_view(BOT));
    game.server.despawn(PLAYER);
    game.run(SECOND / 2);
    assert!(!game.client().session.is_in_view(BOT) && !game.client().session.is_simulated(PLAYER));
}

#[test]
fn a_short_budget_goes_to_what_is_in_view_and_to_what_swerves() {
    const BOTS: u64 = 40;
    let mut game = Match::new(1, Config { bytes_per_second: 5000, ..Config::default() });
    game.join(CLEAN);
    game.spawn(&Template::new(PLAYER, CLIENT));
    // The player looks along -Z. Odd bots are behind it, and two in four swerve.
    for id in 1..=BOTS {
        let position = Vec3::new(0.0, 0.1, if id % 2 == 1 { 30.0 } else { -30.0 });
        game.spawn(&Template::new(CharacterId(id), PeerId::NONE).with(|it| it.position = position));
    }
    let mut snapshots = [(); 4].map(|()| std::collections::BTreeSet::new());
    for frame in 0..6 * SECOND {
        for id in 1..=BOTS {
            let direction = if id % 4 < 2 { heading(frame as f32 * 0.3) } else { Vec3::X * 0.2 };
            game.command(CharacterId(id), Command::SetInputDirection(direction));
            let newest = game.clients[0].session.newest_snapshot(CharacterId(id));
            snapshots[id as usize % 4].extend(newest.map(|snapshot| (id, snapshot.tick)));
        }
        game.frame();
    }
    let [swerving_ahead, swerving_behind, ahead, behind] = snapshots.map(|set| set.len());
    assert!(swerving_ahead > ahead * 3 / 2 && swerving_behind > behind * 3 / 2 && ahead > behind * 3 / 2);
}
