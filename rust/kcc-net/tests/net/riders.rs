//! Characters on moving platforms.

use kcc_core::character::InputDraft;
use kcc_core::data::Key;
use kcc_core::glam::{Affine3A, Quat, Vec3};
use kcc_core::{Command, PeerId, Tick};
use kcc_net::Config;

use crate::harness::*;

fn pacing(count: u32, draft: &mut InputDraft) {
    draft.input.direction = heading(count as f32 * 0.05) * 0.5;
    draft.set_button(Key::JUMP, count.is_multiple_of(90)).unwrap();
}

fn seconds(tick: Tick) -> f32 {
    tick.since(Tick(5000)) as f32 / 60.0
}

/// A player and a bot on a platform, which the client has as the server had it `lateness` ticks before.
fn ride(pose: fn(Tick) -> Affine3A, lateness: u32) -> Match {
    let mut game = Match::new(1, Config::default());
    game.join(CLEAN);
    game.server.stage.add_platform(pose);
    game.client().stage.add_platform(move |tick| pose(tick - lateness));
    for template in [Template::new(PLAYER, CLIENT), Template::new(BOT, PeerId::NONE)] {
        game.spawn(&template.with(|it| it.position.y = 2.6));
    }
    game.pilot(pacing);
    game.run(3 * SECOND);
    game
}

fn ferry(tick: Tick) -> Affine3A {
    Affine3A::from_translation(Vec3::new(seconds(tick) * 2.0, 2.0, 0.0))
}

fn carousel(tick: Tick) -> Affine3A {
    let time = seconds(tick);
    Affine3A::from_rotation_translation(
        Quat::from_rotation_y(time * 0.5),
        Vec3::new(libm::sinf(time), 2.0, 0.0),
    )
}

fn offset(machine: &mut Machine, id: kcc_net::CharacterId) -> Vec3 {
    machine.character(id).fixed.state.anchor.as_ref().expect("it rides").offset
}

#[test]
fn a_platform_that_is_a_function_of_the_tick_is_predicted_exactly() {
    let mut game = ride(carousel, 0);
    let replays = game.client().session.stats().resimulated_ticks;
    (0..5).for_each(|_| game.assert_exact(0, PLAYER));
    assert_eq!(game.client().session.stats().resimulated_ticks, replays);
    assert!(game.server.position(PLAYER).y > 2.0);

    game.command(PLAYER, Command::AddExternalDelta(Vec3::Z * 0.3));
    game.run(SECOND / 2);
    game.assert_exact(0, PLAYER);
}

#[test]
fn walking_and_jumping_on_a_mover_that_is_out_of_step_needs_no_correction() {
    let mut game = ride(ferry, 20);
    let corrections = game.client().session.stats().corrections;
    game.run(8 * SECOND);
    game.pilot(|_, _| {});
    game.run(2 * SECOND);
    assert_eq!(game.client().session.stats().corrections, corrections);
    assert!(offset(game.client(), PLAYER).distance(offset(&mut game.server, PLAYER)) < 1.5e-3);
}

#[test]
fn a_rider_stands_still_on_a_turning_mover_for_everyone() {
    let mut game = ride(carousel, 20);
    game.pilot(|_, _| {});
    game.run(2 * SECOND);
    for _ in 0..4 * SECOND {
        game.frame();
        for id in [PLAYER, BOT] {
            assert!(offset(game.client(), id).distance(offset(&mut game.server, id)) < 2.0e-3);
        }
    }
    assert!(game.clients[0].position(PLAYER).distance(game.server.position(PLAYER)) > 0.05);
}
