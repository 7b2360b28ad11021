//! Characters that are attached to their movement base.

use kcc_core::glam::{Affine3A, EulerRot, Quat, Vec3};
use kcc_core::{BodyId, Command, Look};

use crate::harness::*;

const SEAT: Vec3 = vec3(0.5, 0.1, -1.0);

fn flight(tick: f32) -> Affine3A {
    let time = tick * DT;
    let rotation = Quat::from_euler(EulerRot::YXZ, 0.5 + time, libm::sinf(time), time * 2.0);
    Affine3A::from_rotation_translation(rotation, vec3(30.0 * time, 5.0, 0.0))
}

/// Seats a character, whose capsule then overlaps the vehicle.
fn board(rig: &mut Rig, pose: Affine3A) -> BodyId {
    rig.level.ground();
    let vehicle = rig.level.deck(vec3(3.0, 1.0, 5.0), pose);
    rig.start(Vec3::Z * 20.0);
    rig.command(Command::SetLookRotation(Look::new(0.2, 1.25)));
    rig.tick();
    rig.characters[0].attach_to_base("Deck".into(), SEAT, pose).unwrap();
    vehicle
}

#[test]
fn a_passenger_is_carried_exactly_through_walls_and_rolls_and_keeps_its_look() {
    each_mode(|rig| {
        rig.level.block([20.0, 0.0, -50.0], [21.0, 50.0, 50.0]);
        let vehicle = board(rig, flight(0.0));
        rig.steer(0, Vec3::X * 5.0);
        let trace = rig.run(180, |rig, tick| rig.level.drive(vehicle, flight(tick)));
        for (tick, data) in trace.0.iter().enumerate().skip(1) {
            let pose = flight(tick as f32);
            at_most("slip", data.state.position.distance(pose.transform_point3(SEAT)), 1.0e-4);
            let facing = pose.transform_vector3(Quat::from_rotation_y(0.75) * Vec3::Z);
            at_most("turn", (data.state.rotation() * Vec3::Z).distance(facing), 1.0e-4);
            flush("pitch", data.state.look.pitch - 0.2);
        }
        at_most("ticks crushed", trace.count(|data| data.is_crushed), 0.0);
    });
}

#[test]
fn a_passenger_that_is_released_or_whose_vehicle_is_gone_flies_on_upright() {
    each([false, true], |rig, is_removed| {
        let pose = |tick: f32| at([12.0 * tick * DT, 40.0, 0.0]) * Affine3A::from_rotation_z(0.6);
        let vehicle = board(rig, pose(0.0));
        rig.level.world.set_parts(vehicle, Vec::new());
        rig.run(30, |rig, tick| rig.level.drive(vehicle, pose(tick)));
        if is_removed {
            rig.level.world.remove(vehicle);
        } else {
            rig.characters[0].detach_from_base().unwrap();
        }
        let fall = rig.idle(30);
        expect("it is free", !rig.data().state.is_attached());
        flush("speed", fall.slowest(|velocity| velocity.x) - 12.0);
        flush("speed", fall.fastest(|velocity| velocity.x) - 12.0);
        at_least("fall", fall.spread(Vec3::Y), 2.0);
        flush("lean", (rig.data().state.rotation() * Vec3::Y).distance(Vec3::Y));
    });
}

#[test]
fn a_teleport_takes_a_passenger_out_with_no_velocity() {
    each_mode(|rig| {
        let vehicle = board(rig, flight(0.0));
        rig.run(30, |rig, tick| rig.level.drive(vehicle, flight(tick)));
        rig.command(Command::Teleport(Vec3::Z * 30.0));
        rig.run(30, |rig, tick| rig.level.drive(vehicle, flight(tick + 30.0)));
        expect("it has no base", rig.data().state.anchor.is_none());
        flush("error", rig.feet().distance(Vec3::Z * 30.0));
    });
}

#[test]
fn a_place_that_is_not_finite_is_refused() {
    each([Vec3::NAN, Vec3::INFINITY], |rig, offset| {
        rig.start(Vec3::ZERO);
        let result = rig.characters[0].attach_to_base("Deck".into(), offset, Affine3A::IDENTITY);
        expect("it is refused", result.is_err() && !rig.data().state.is_attached());
    });
}
