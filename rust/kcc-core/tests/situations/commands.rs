//! Commands that wait for a tick, and what a pause does to them.

use kcc_core::data::InteractionKind;
use kcc_core::glam::Vec3;
use kcc_core::settings::CcdMode;
use kcc_core::{Command, Name, PeerId};

use crate::harness::*;

const PUSHES: [fn(Vec3) -> Command; 6] = [
    Command::AddExternalVelocity,
    Command::AddExternalAcceleration,
    Command::AddExternalImpulse,
    Command::AddExternalForce,
    Command::AddExternalDelta,
    Command::Jump,
];

fn standing() -> Rig {
    let mut rig = Rig::new(CcdMode::Substep);
    rig.level.ground();
    rig.start(Vec3::ZERO);
    rig
}

#[test]
fn a_push_that_is_repeated_through_a_pause_counts_once() {
    for push in PUSHES.map(|push| push(vec3(3.0, 1.0, 0.0))) {
        let [unpaused, paused] = [0, 5000].map(|skipped| {
            let mut rig = standing();
            for _ in 0..skipped {
                rig.command(push.clone());
                rig.characters[0].skip_tick();
            }
            rig.command(push.clone());
            rig.tick();
            rig.data().state.clone()
        });
        assert_eq!(paused, unpaused, "{push:?}");
    }
}

#[test]
fn a_pause_keeps_an_impulse_and_lets_a_force_lapse() {
    let mut rig = standing();
    rig.command(Command::AddExternalImpulse(Vec3::X));
    rig.command(Command::AddExternalImpulse(Vec3::Z));
    rig.command(Command::AddExternalForce(Vec3::X));
    (0..10).for_each(|_| rig.characters[0].skip_tick());
    rig.tick();
    assert_eq!((rig.data().external.impulse, rig.data().external.force), (Vec3::X + Vec3::Z, Vec3::ZERO));
}

#[test]
fn the_last_of_opposite_commands_wins_after_a_pause() {
    let mut rig = standing();
    for is_ignored in [true, false, true] {
        rig.command(Command::SetIgnoreCollider("Wall".into(), is_ignored));
        rig.characters[0].skip_tick();
    }
    rig.tick();
    assert_eq!(rig.data().state.targets(InteractionKind::Ignore).count(), 1);
}

#[test]
fn a_full_queue_refuses_by_name_and_still_sums_pushes() {
    let mut rig = standing();
    rig.command(Command::AddExternalForce(Vec3::X));
    (1..1024).for_each(|index| rig.command(Command::Teleport(Vec3::X * index as f32)));
    let error = rig.characters[0].command(Command::Teleport(Vec3::ZERO)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the number of commands that wait for a tick must be from 0 to 1024, but got 1025"
    );
    assert_eq!(rig.characters[0].pending_teleport(), Some(Vec3::X * 1023.0));
    (0..4999).for_each(|_| rig.command(Command::AddExternalForce(Vec3::X)));
    rig.tick();
    assert_eq!(rig.data().external.force, Vec3::X * 5000.0);
}

#[test]
fn a_client_forgets_for_good_only_the_ignores_that_the_server_does_not_know() {
    let mut rig = standing();
    let names = ["@Bullet@2", "Wall"].map(Name::from);
    names.iter().for_each(|name| rig.command(Command::SetIgnoreCollider(name.clone(), true)));
    rig.idle(3);
    let client = &mut rig.characters[0];
    (client.local_peer, client.settings.input_authority) = (PeerId(2), PeerId(2));
    names.iter().for_each(|name| client.forget_ignored(name).unwrap());
    assert!(client.rewind(client.fixed.tick - 1));
    assert!(client.fixed.state.targets(InteractionKind::Ignore).eq([&names[1]]));
}
