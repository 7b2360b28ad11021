//! A floating origin: peers that shift their worlds, together or apart.

use kcc_core::collision::Body;
use kcc_core::data::EventKind;
use kcc_core::glam::{Affine3A, Vec3, vec3};
use kcc_core::settings::ProxyMode;
use kcc_core::{Command, PeerId, Shape, Tick, World};
use kcc_net::{Carrier, CharacterId, Config};

use crate::harness::*;

const SHIFT: Vec3 = vec3(-1500.3, 20.7, 1200.1);

/// A restless player, and a bot that walks in a straight line.
fn duel(change: impl Fn(&mut Template)) -> Match {
    let mut game = Match::duel_with(CLEAN, Config::default(), change);
    game.command(BOT, Command::SetInputDirection(Vec3::Z * 0.5));
    game.run(SECOND);
    game.client().actor(PLAYER).corrections.clear();
    game
}

/// Where a machine has a character in the level.
fn place(machine: &Machine, id: CharacterId) -> Vec3 {
    (machine.position(id).as_dvec3() - machine.stage.world.origin()).as_vec3()
}

/// Runs a match beside a twin that is never shifted, and expects the first client to show the same in both.
#[track_caller]
fn assert_unfelt(
    start: impl Fn() -> Match,
    frames: u32,
    tolerance: f32,
    mut shift: impl FnMut(&mut Match, u32),
) -> Match {
    let (mut game, mut twin) = (start(), start());
    for frame in 0..frames {
        shift(&mut game, frame);
        game.frame();
        twin.frame();
        for id in [PLAYER, BOT] {
            let error = place(&game.clients[0], id).distance(place(&twin.clients[0], id));
            assert!(error < tolerance, "{id:?} is {error} m off in frame {frame}");
        }
    }
    for id in [PLAYER, BOT] {
        assert_eq!(game.client().actor(id).events, twin.client().actor(id).events);
    }
    assert_eq!(game.client().actor(PLAYER).corrections.len(), twin.client().actor(PLAYER).corrections.len());
    game
}

/// The server shifts in frame 30, and the client so many frames later.
fn apart(lag: i32, offset: Vec3) -> impl FnMut(&mut Match, u32) {
    move |game, frame| {
        if frame == 30 {
            game.server.shift(offset);
        }
        if frame as i32 == 30 + lag {
            game.client().shift(offset);
        }
    }
}

#[test]
fn peers_may_shift_together_or_apart_and_prediction_is_then_exact_again() {
    for lag in [-25, -3, 0, 2, 5, 9, 40] {
        for offset in [SHIFT, Vec3::X * 0.3, Vec3::Y * -64.0] {
            assert_unfelt(|| duel(|_| {}), 2 * SECOND, 0.01, apart(lag, offset)).assert_exact(0, PLAYER);
        }
    }
}

#[test]
fn every_transport_and_proxy_mode_carries_the_origin() {
    let changes: [fn(&mut Template); 3] = [
        |it| it.member.carrier = Carrier::External,
        |it| it.character.settings.proxy_interpolation_mode = ProxyMode::Transform,
        |it| it.character.local.compress_network_position = true,
    ];
    for change in changes {
        assert_unfelt(|| duel(change), 2 * SECOND, 0.01, apart(3, SHIFT)).assert_exact(0, PLAYER);
    }
}

#[test]
fn a_proxy_at_rest_stays_in_its_place_and_in_the_way() {
    let start = || {
        let mut game =
            Match::duel_with(LOSSY, Config::default(), |it| it.character.settings.collision_layer = 1);
        game.pilot(|_, _| {});
        game.run(SECOND);
        game.command(PLAYER, Command::Teleport(Vec3::X * 0.5));
        game.command(BOT, Command::Teleport(Vec3::X * 2.0));
        game.run(3 * SECOND);
        game.pilot(|count, draft| draft.input.direction = Vec3::X * if count < 45 { 0.3 } else { 0.0 });
        game
    };
    for lag in [-10, 0, 10] {
        let game = assert_unfelt(start, 2 * SECOND, 0.01, apart(lag, Vec3::X * 512.0));
        let stop = place(&game.clients[0], PLAYER);
        assert!((stop.x - 1.3).abs() < 0.01, "{stop}");
    }
}

#[test]
fn a_rider_keeps_its_place_on_a_platform() {
    let start = || {
        let mut game = Match::new(1, Config::default());
        game.join(CLEAN);
        let ferry =
            |tick: Tick| Affine3A::from_translation(vec3(tick.since(Tick(5000)) as f32 * 0.25, 2.0, 0.0));
        game.machines().for_each(|machine| machine.stage.add_platform(ferry));
        for template in [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)] {
            game.spawn(&template.with(|it| it.position.y = 2.6));
        }
        game.pilot(|count, draft| draft.input.direction = heading(count as f32 * 0.05) * 0.5);
        game.run(3 * SECOND);
        assert!(game.server.character(PLAYER).fixed.state.anchor.is_some());
        game
    };
    for lag in [-10, 0, 10] {
        let mut game = assert_unfelt(start, 2 * SECOND, 0.01, apart(lag, SHIFT));
        let errors = game.prediction_errors(0, PLAYER, SECOND);
        assert!(errors.iter().all(|&error| error <= 1.0e-3), "{errors:?}");
    }
}

#[test]
fn each_machine_may_keep_an_origin_of_its_own() {
    let mut game = assert_unfelt(
        || duel(|_| {}),
        6 * SECOND,
        0.02,
        |game, frame| match frame % 50 {
            10 => game.server.shift(vec3(100.1, 0.0, -33.3)),
            30 => game.client().shift(vec3(-70.7, 3.1, 0.0)),
            _ => {}
        },
    );
    let replays = game.client().session.stats().resimulated_ticks;
    game.run(2 * SECOND);
    assert!(game.client().session.stats().resimulated_ticks - replays < SECOND.into());
}

#[test]
fn shifts_that_are_measured_a_little_differently_do_not_add_up() {
    let mut game = duel(|_| {});
    for round in 0..40 {
        let offset = if round % 2 == 0 { Vec3::X * 256.0 } else { Vec3::X * -256.0 };
        game.server.shift(offset);
        game.client().shift(offset + Vec3::X * 2.0e-4);
        game.run(SECOND / 4);
    }
    game.run(SECOND / 2);
    game.assert_exact(0, PLAYER);
    assert_eq!(game.client().actor(PLAYER).corrections, []);
}

/// Replaces a machine's world by one that has never been shifted, with a floor of some width at a place.
fn load_level(machine: &mut Machine, place: Vec3, width: f32) {
    machine.stage.world = World::default();
    let floor = Shape::cuboid(vec3(width, 1.0, width)).unwrap();
    machine.stage.world.insert(
        Body::default(),
        Affine3A::from_translation(place - Vec3::Y * 0.5),
        vec![floor.into()],
    );
}

/// A client that joins after the server's shift, with its level at a place.
fn join_late(offset: Vec3, place: Vec3, width: f32) -> Match {
    let mut game = Match::new(1, Config::default());
    let templates = [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)];
    load_level(&mut game.server, Vec3::ZERO, width);
    templates.iter().for_each(|template| game.spawn(template));
    game.run(SECOND);
    game.server.shift(offset);
    game.join(CLEAN);
    load_level(game.client(), place, width);
    templates.iter().for_each(|template| game.client().spawn(template));
    game.pilot(restless);
    game.run(2 * SECOND);
    game
}

#[test]
fn a_late_joiner_may_load_the_level_where_the_server_has_it() {
    let mut game = join_late(SHIFT, SHIFT, 200.0);
    game.assert_exact(0, PLAYER);
    game.client().actor(PLAYER).corrections.clear();
    game.machines().for_each(|machine| machine.shift(SHIFT));
    game.run(3 * SECOND);
    game.assert_exact(0, PLAYER);
    assert_eq!(game.client().actor(PLAYER).corrections, []);
}

#[test]
fn a_late_joiner_may_leave_the_level_where_the_scene_has_it_and_catch_up_later() {
    let mut game = join_late(SHIFT, Vec3::ZERO, 200.0);
    assert!(place(&game.clients[0], BOT).distance(place(&game.server, BOT)) < 0.01);
    assert_eq!(game.client().actor(PLAYER).corrections, []);
    game.client().shift(SHIFT);
    game.run(SECOND);
    game.assert_exact(0, PLAYER);
    assert_eq!(game.client().actor(PLAYER).corrections, []);
}

#[test]
fn a_late_joiner_may_catch_up_on_a_floor_that_is_wider_than_the_shift() {
    let mut game = join_late(Vec3::X * 64.0, Vec3::ZERO, 2000.0);
    game.client().shift(Vec3::X * 64.0);
    game.run(3 * SECOND);
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_small_shift_that_a_client_has_taken_for_a_move_is_made_up_for() {
    let mut game = duel(|_| {});
    game.server.shift(Vec3::X * 0.25);
    game.run(4 * SECOND);
    game.assert_exact(0, PLAYER);
}

#[test]
fn a_clients_teleport_reaches_its_place_in_the_level_across_any_shift() {
    let target = vec3(30.0, 0.0, -8.0);
    for (server_frame, client_frame) in [(0, 0), (0, 25), (21, 21), (22, 0), (22, 50)] {
        let mut game = duel(|it| it.character.settings.allow_client_teleports = true);
        game.pilot(|_, _| {});
        game.run(2 * SECOND);
        for frame in 0..SECOND {
            if frame == server_frame {
                game.server.shift(SHIFT);
            }
            if frame == client_frame {
                game.client().shift(SHIFT);
            }
            if frame == 20 {
                let here = target + game.client().stage.world.origin().as_vec3();
                game.client().character(PLAYER).command(Command::Teleport(here)).unwrap();
            }
            game.frame();
        }
        for machine in game.machines() {
            assert!(place(machine, PLAYER).distance(target) < 0.01, "{server_frame}, {client_frame}");
            let teleports =
                machine.actor(PLAYER).events.iter().filter(|&kind| *kind == EventKind::Teleported);
            assert_eq!(teleports.count(), 1);
        }
    }
}
