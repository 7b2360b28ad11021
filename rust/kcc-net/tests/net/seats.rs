//! Characters that are attached to a vehicle.

use kcc_core::character::CommandError;
use kcc_core::data::Key;
use kcc_core::glam::{Affine3A, EulerRot, Quat, Vec3, vec3};
use kcc_core::{Name, Tick, Update};
use kcc_net::Config;

use crate::harness::*;

const SEAT: Vec3 = vec3(1.0, 0.6, -2.0);
const USE: Key = Key::of("use");

fn vehicle() -> Name {
    "Platform".into()
}

/// An aircraft that stands for a second, and then flies off, turning about every axis.
fn flight(tick: Tick) -> Affine3A {
    let time = (tick.since(Tick(5000)) as f32 / 60.0 - 1.0).max(0.0);
    let rotation =
        Quat::from_euler(EulerRot::YXZ, time * 0.9, 0.4 * libm::sinf(time), 0.3 * libm::sinf(time * 2.0));
    Affine3A::from_rotation_translation(
        rotation,
        vec3(time * 25.0, 30.0 + time * 2.0, 9.0 * libm::sinf(time)),
    )
}

/// Gets in and out at a press.
fn driver(update: &mut Update) {
    let (world, character) = (update.world, &mut *update.character);
    if !character.input.pressed.contains(USE) {
    } else if character.fixed.state.is_attached() {
        character.detach_from_base().unwrap();
    } else {
        let pose = world.pose_at(world.find(&vehicle()).unwrap(), world.tick()).unwrap();
        character.attach_to_base(vehicle(), SEAT, pose).unwrap();
    }
}

/// A player on the ground and an onlooker, who have the aircraft as the server had it `lateness` ticks before.
fn airfield(lateness: u32) -> Match {
    let mut game = Match::new(1, Config::default());
    game.join(LOSSY);
    game.join(LOSSY);
    game.server.stage.add_platform(flight);
    for client in &mut game.clients {
        client.stage.add_platform(move |tick| flight(tick - lateness));
    }
    for machine in game.machines() {
        machine.stage.script = Some(driver);
        machine.draws = vec![0.5];
    }
    game.spawn(&Template::new(PLAYER, CLIENT));
    game.run(2 * SECOND);
    game
}

/// Runs on, and expects every machine to draw the player in the seat, and the owner not to be corrected.
#[track_caller]
fn assert_seated(game: &mut Match) {
    let corrections = game.client().session.stats().corrections;
    for frame in 0..4 * SECOND {
        game.frame();
        for machine in game.machines() {
            let error = machine.stage.draw_on_platform(PLAYER).distance(SEAT);
            assert!(error < 2.0e-3 || frame < SECOND, "{error} m in frame {frame} on {:?}", machine.peer);
        }
    }
    assert_eq!(game.client().session.stats().corrections, corrections);
}

#[test]
fn getting_in_and_out_in_a_tick_is_predicted_exactly() {
    let mut game = airfield(0);
    game.set_conditions(CLEAN);
    game.pilot(|count, draft| {
        restless(count, draft);
        draft.set_button(USE, count == 5 || count == 5 * SECOND).unwrap();
    });
    let corrections = game.client().session.stats().corrections;
    assert_seated(&mut game);
    (0..2).for_each(|_| game.assert_exact(0, PLAYER));
    assert!(!game.server.character(PLAYER).fixed.state.is_attached());
    assert_eq!(game.client().session.stats().corrections, corrections);
}

#[test]
fn a_player_whom_the_server_seats_in_a_vehicle_that_is_out_of_step_looks_around_uncorrected() {
    let mut game = airfield(13);
    game.pilot(restless);
    let pose = flight(game.server.session.tick());
    game.server.character(PLAYER).attach_to_base(vehicle(), SEAT, pose).unwrap();
    game.run(SECOND);
    assert_seated(&mut game);
    let tick = game.server.session.tick();
    let truth = game.server.character(PLAYER).fixed.state.look;
    assert_eq!(game.client().character(PLAYER).history().get(tick).unwrap().data.state.look, truth);

    game.server.character(PLAYER).detach_from_base().unwrap();
    game.run(SECOND);
    assert!(game.machines().all(|machine| !machine.character(PLAYER).fixed.state.is_attached()));
}

#[test]
fn a_client_cannot_seat_itself_outside_a_tick() {
    let mut game = airfield(0);
    let refusal = game.client().character(PLAYER).attach_to_base(vehicle(), SEAT, Affine3A::IDENTITY);
    assert_eq!(refusal, Err(CommandError::NotAuthority("attach_to_base")));
    assert!(!game.client().character(PLAYER).fixed.state.is_attached());
}
