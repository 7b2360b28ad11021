//! The impulses that a character gives rigid bodies, and steering a body by late snapshots.

use kcc_core::character::{Inertia, RigidBodies};
use kcc_core::collision::BodyKind;
use kcc_core::data::TickRate;
use kcc_core::entity::{Entity, Kinetics, Role};
use kcc_core::glam::{Mat3, Vec3, vec3};
use kcc_core::{BodyId, Shape, State, Tick};

use crate::harness::*;

/// A physics whose one body stays where it is, and notes its impulses and their points.
struct Scales {
    mass: f32,
    center: Vec3,
    impulses: Vec<(Vec3, Vec3)>,
}

impl Scales {
    fn under(rig: &mut Rig, size: Vec3, center: Vec3, mass: f32) -> Self {
        rig.level.body(BodyKind::Rigid, Shape::cuboid(size).unwrap(), at(center));
        Self { mass, center, impulses: Vec::new() }
    }
}

impl RigidBodies for Scales {
    fn read(&mut self, _: BodyId) -> Option<Inertia> {
        Some(Inertia {
            inverse_mass: self.mass.recip(),
            inverse_inertia: Mat3::IDENTITY / self.mass,
            center: self.center,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            gravity: 9.8,
            bounce: 0.0,
            is_asleep: false,
            is_steered: false,
        })
    }

    fn apply(&mut self, _: BodyId, impulse: Vec3, point: Vec3) {
        self.impulses.push((impulse, point));
    }
}

#[test]
fn a_push_has_the_characters_strength_and_acts_within_reach_of_its_hands() {
    each_mode(|rig| {
        rig.level.ground();
        let mut scales = Scales::under(rig, vec3(1.0, 1.0, 6.0), vec3(2.0, 0.5, 2.0), 100.0);
        rig.start(Vec3::ZERO);
        rig.walk(Vec3::X * 4.0, 30);
        rig.characters[0].press(&mut scales);
        let &[(impulse, point)] = &scales.impulses[..] else { return expect("one impulse", false) };
        flush("impulse", impulse.distance(Vec3::X * rig.settings.push_strength * DT));
        flush("point", point.distance(vec3(1.5, 0.5, RADIUS / 2.0)));
    });
}

#[test]
fn a_body_that_holds_bears_the_whole_weight_however_light_it_is() {
    each([10.0, 70.0, 1000.0], |rig, mass| {
        let mut scales = Scales::under(rig, vec3(4.0, 1.0, 4.0), vec3(0.0, -0.5, 0.0), mass);
        rig.settings.mass = 70.0;
        rig.start(Vec3::ZERO);
        for _ in 0..90 {
            rig.walk(Vec3::X * 0.02, 1);
            rig.characters[0].press(&mut scales);
        }
        within("newtons", -scales.impulses.last().unwrap().0.y / DT, 685.0..=687.0);
    });
}

/// How far a client's ball is from the server's at each tick. The server's rolls at 3 m/s, and is knocked aside by
/// `knock` in tick 60. The client hears of each tick nine later.
fn errors_of_a_steered_ball(knock: Vec3) -> Vec<f32> {
    let truth = |tick: u32| {
        let knocked = knock * tick.saturating_sub(60) as f32 * DT;
        let velocity = Vec3::X * 3.0 + if tick > 60 { knock } else { Vec3::ZERO };
        Kinetics { position: Vec3::X * 3.0 * tick as f32 * DT + knocked, velocity, ..Kinetics::default() }
    };
    let mut ball = Entity::new("Ball".into(), Role::Interpolated, Tick(20), TickRate::new(60));
    ball.rigid = Some(Box::default());
    let mut velocity = Vec3::ZERO;
    let run = |now: u32| {
        let heard = truth(now - 9);
        let state = State { position: heard.position, dynamic_velocity: heard.velocity, ..State::default() };
        let plan = ball.plan_steering((Tick(now - 9), &state, heard), Tick(now)).unwrap();
        ball.steer(plan, Tick(now));
        if let Some(impulse) = ball.take_impulse() {
            velocity = impulse.velocities[0] + if impulse.adds { velocity } else { Vec3::ZERO };
        }
        ball.state.position += velocity * DT;
        ball.end_tick(Tick(now + 1));
        ball.state.position.distance(truth(now + 1).position)
    };
    (20..180).map(run).collect()
}

#[test]
fn a_body_that_is_predicted_rightly_is_left_alone() {
    let errors = errors_of_a_steered_ball(Vec3::ZERO);
    assert!(errors.iter().all(|&error| error < 1.0e-4), "{errors:?}");
}

#[test]
fn steering_takes_out_a_knock_that_the_client_did_not_foresee() {
    let errors = errors_of_a_steered_ball(Vec3::Z * 2.0);
    assert!(errors.iter().all(|&error| error < 0.45), "{errors:?}");
    assert!(errors[100..].iter().all(|&error| error < 0.02), "a second later: {errors:?}");
}
