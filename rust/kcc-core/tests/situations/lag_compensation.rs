//! Queries among the characters as a player saw them.

use kcc_core::data::Moment;
use kcc_core::glam::Vec3;
use kcc_core::settings::{BodyShape, CcdMode};
use kcc_core::tick::Crowd;
use kcc_core::{Command, PeerId};

use crate::harness::*;

/// A remote shooter at the origin. It saw the target at x = 1.05, which has since walked on to x = 3.
fn duel() -> Rig {
    let mut rig = Rig::new(CcdMode::Substep);
    rig.level.ground();
    rig.start(Vec3::ZERO);
    rig.spawn(vec3(0.0, 0.0, -5.0));
    rig.level.world.set_name(rig.bodies[1], Some("Target".into()));
    rig.steer(1, Vec3::X * 6.0);
    rig.run(30, |_, _| {});
    see_the_past(&mut rig);
    rig
}

fn see_the_past(rig: &mut Rig) {
    rig.characters[0].settings.input_authority = PeerId(2);
    rig.characters[0].input.seen = Some(Moment { tick: rig.level.world.tick() - 20, share: 0.5 });
}

/// Whether a ray, a swept capsule and an overlap meet the target at this x.
fn hits(rig: &Rig, x: f32) -> [bool; 3] {
    let (world, shooter, mut crowd) = (&rig.level.world, &rig.characters[0], Crowd::default());
    for (character, &body) in rig.characters.iter().zip(&rig.bodies) {
        crowd.add_as_seen((character, body), shooter, world, |_| true);
    }
    let (filter, capsule) = (crowd.view(shooter.filter(Some(rig.bodies[0]))), shooter.settings.capsule());
    let bodies = [
        world.cast_ray(vec3(x, 1.0, 5.0), vec3(x, 1.0, -10.0), &filter).map(|hit| hit.body),
        world.cast_capsule(&capsule, vec3(x, 0.1, 5.0), Vec3::Z * -15.0, &filter).map(|hit| hit.body),
        world.overlap_capsule(&capsule, vec3(x, 0.1, -5.0), &filter).first().copied(),
    ];
    bodies.map(|body| body == Some(rig.bodies[1]))
}

#[test]
fn every_query_meets_a_character_where_it_was_seen() {
    let rig = duel();
    assert_eq!([1.05, 3.0].map(|x| hits(&rig, x)), [[true; 3], [false; 3]]);
    assert_eq!([0.69, 0.71, 1.39, 1.41].map(|x| hits(&rig, x)[0]), [false, true, true, false]);
}

#[test]
fn a_local_player_sees_the_render_data() {
    let mut rig = duel();
    rig.characters[0].settings.input_authority = PeerId::SERVER;
    assert_eq!([1.05, 3.0].map(|x| hits(&rig, x)), [[false; 3], [true; 3]]);
}

#[test]
fn the_level_and_the_shooters_filter_still_count() {
    let mut rig = duel();
    rig.level.block([-5.0, 0.0, -3.0], [5.0, 3.0, -2.0]);
    assert_eq!(hits(&rig, 1.05), [false, false, true]);

    let mut rig = duel();
    rig.command(Command::SetIgnoreCollider("Target".into(), true));
    rig.tick();
    see_the_past(&mut rig);
    assert_eq!(hits(&rig, 1.15), [false; 3]);
}

#[test]
fn the_crowd_takes_an_extrapolated_position_and_leaves_out_who_has_no_collider() {
    let (mut rig, mut crowd) = (duel(), Crowd::default());
    let member = crowd.add(&rig.characters[1], rig.bodies[1], Some(Vec3::X * 9.0));
    assert_eq!(member.map(|member| member.feet), Some(Vec3::X * 9.0));
    rig.characters[1].settings.shape = BodyShape::None;
    assert_eq!(crowd.add(&rig.characters[1], rig.bodies[1], None), None);
}

#[test]
fn a_claimed_offset_moves_the_target_only_along_its_way_or_close_up_a_little_beside_it() {
    let mut rig = duel();
    let mut seen_at = |shooter: Vec3, offset: Vec3| {
        rig.characters[0].fixed.state.position = shooter;
        rig.characters[0].seen_offsets = vec![("Target".into(), offset)].into();
        let target = (&rig.characters[1], rig.bodies[1]);
        Vec3::from(
            Crowd::default().add_as_seen(target, &rig.characters[0], &rig.level.world, |_| true).translation,
        )
    };
    let (far, near) = (Vec3::ZERO, vec3(1.0, 0.0, -4.0));
    for (shooter, offset, expected) in [
        (far, Vec3::X, vec3(2.05, 0.0, -5.0)),
        (far, Vec3::X * 8.0, vec3(3.0, 0.0, -5.0)),
        (far, vec3(-8.0, 0.0, 8.0), vec3(1.05, 0.0, -5.0)),
        (near, vec3(1.0, 0.0, 0.2), vec3(2.05, 0.0, -4.8)),
        (near, Vec3::Z * 8.0, vec3(1.05, 0.0, -4.5)),
    ] {
        within("miss", seen_at(shooter, offset).distance(expected), 0.0..=0.01);
    }
}
