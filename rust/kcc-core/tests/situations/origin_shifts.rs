//! Shifting the whole world changes nothing in it.

use kcc_core::character::Frame;
use kcc_core::collision::{Filter, Shifted, Travel};
use kcc_core::glam::{Affine3A, DVec3, Vec3};
use kcc_core::recording::{Recorder, Replay};
use kcc_core::{BodyId, Character, Command, Scratch, State, World};

use crate::harness::*;

const OFFSETS: [Vec3; 4] =
    [vec3(-1000.0, 0.0, 0.0), vec3(0.0, 300.3, 0.0), vec3(0.1, -0.2, 0.05), vec3(700.7, -41.1, -512.9)];

fn shift(rig: &mut Rig, offset: Vec3) {
    rig.level.world.shift(offset, |_| Shifted::Along);
    for character in &mut rig.characters {
        character.shift(offset);
        character.set_world_origin(rig.level.world.origin());
    }
}

fn origin(rig: &Rig) -> Vec3 {
    rig.level.world.origin().as_vec3()
}

/// Plays a situation twice, once with a shift before a tick, and expects the same ticks and drawn poses in the level.
fn expect_unfelt(
    rig: &mut Rig,
    (offset, at_tick): (Vec3, u32),
    set_up: fn(&mut Rig) -> BodyId,
    play: fn(&mut Rig, BodyId, u32),
) {
    let twin = &mut Rig::new(rig.settings.ccd_mode);
    let bodies = [set_up(rig), set_up(twin)];
    for tick in 0..60 {
        if tick == at_tick {
            shift(rig, offset);
        }
        // The first frame is drawn between the shift and the next tick.
        let [drawn, twins] = [(&mut *rig, bodies[0]), (&mut *twin, bodies[1])].map(|(rig, body)| {
            let frame = Frame { number: tick.into(), alpha: 0.5, seconds: DT, mount: None };
            let drawn = rig.characters[0].render_update(&frame).position - origin(rig);
            play(rig, body, tick);
            rig.tick();
            drawn
        });
        at_most("the drawn pose's error", drawn.distance(twins), FLAT);
        at_most("the position's error", (rig.feet() - origin(rig)).distance(twin.feet()), FLAT);
        expect("the ground is kept", rig.data().is_grounded() == twin.data().is_grounded());
        expect("the events are the same", rig.data().state.events == twin.data().state.events);
    }
}

#[test]
fn a_walk_up_stairs_and_a_jump_go_on_as_before() {
    let set_up = |rig: &mut Rig| {
        rig.level.stairs(4, 0.2, 0.41);
        let ground = rig.level.ground();
        rig.start([-1.02, 0.0, 0.0]);
        rig.steer(0, Vec3::X * 3.75);
        ground
    };
    each(pairs(OFFSETS, [5, 22, 48]), |rig, variant| {
        expect_unfelt(rig, variant, set_up, |rig, _, tick| {
            if tick == 45 {
                rig.jump(5.0);
            }
        });
        at_least("the height reached", rig.feet().y - origin(rig).y, 1.0);
    });
}

fn ship(rig: &mut Rig) -> BodyId {
    let ship = rig.level.mover(vec3(20.0, 1.0, 20.0), at([0.0, -0.5, 0.0]));
    rig.start([3.0, 0.0, 0.0]);
    ship
}

fn sail(rig: &mut Rig, ship: BodyId, tick: u32) {
    let pose =
        at(origin(rig) + vec3(tick as f32 * 0.75, -0.5, 0.0)) * Affine3A::from_rotation_y(tick as f32 * 0.01);
    rig.level.drive(ship, pose);
    if tick == 40 {
        rig.jump(5.0);
    }
}

#[test]
fn a_ship_carries_its_passenger_through_the_tick_of_a_shift() {
    each(pairs(OFFSETS, [20, 40, 45]), |rig, variant| {
        expect_unfelt(rig, variant, ship, sail);
        at_least("the distance carried", rig.feet().x - origin(rig).x, 40.0);
    });
}

#[test]
fn a_waiting_teleport_keeps_its_place_in_the_level() {
    each(OFFSETS, |rig, offset| {
        rig.level.ground();
        rig.start(Vec3::ZERO);
        rig.command(Command::Teleport(Vec3::X * 9.0));
        shift(rig, offset);
        rig.tick();
        flush("the miss", rig.feet().distance(Vec3::X * 9.0 + offset));
    });
}

#[test]
fn queries_and_past_poses_follow_at_once() {
    each(OFFSETS, |rig, offset| {
        let (ship, left) = (ship(rig), rig.level.block([-1.0, 50.0, -1.0], [1.0, 51.0, 1.0]));
        (0..10).for_each(|tick| {
            sail(rig, ship, tick);
            rig.tick();
        });
        let (world, feet) =
            (&mut rig.level.world, rig.characters[0].history().previous().unwrap().data.state.position);
        let past = world.pose_at(ship, world.tick() - 5).unwrap();
        world.shift(offset, |body| if body == left { Shifted::Not } else { Shifted::Along });

        let below =
            |from: Vec3| world.cast_ray(from, from - Vec3::Y * 5.0, &Filter::new(1)).map(|hit| hit.body);
        expect("the crowd has moved", below(feet + offset + Vec3::Y * 3.0) == Some(rig.bodies[0]));
        expect("the ship has moved", below(feet + offset + vec3(2.0, 3.0, 0.0)) == Some(ship));
        let top = world.cast_ray(Vec3::Y * 53.0, Vec3::Y * 50.0, &Filter::new(1));
        expect("a body can be left behind", top.is_some_and(|hit| hit.point.y == 51.0));
        expect("the past has moved", world.pose_at(ship, world.tick() - 5) == Some(at(offset) * past));
    });
}

#[test]
fn a_body_that_takes_its_true_place_has_not_moved() {
    each_mode(|rig| {
        let (floor, place) = (rig.level.ground(), vec3(1000.0001, -0.5, 0.0));
        rig.level.world.set_name(floor, Some("Floor".into()));
        rig.start(Vec3::ZERO);
        rig.level.world.shift(Vec3::X * 1000.0, |_| Shifted::To(place));
        rig.characters[0].shift(Vec3::X * 1000.0);
        rig.level.world.set_transform(floor, at(place), Travel::Swept);
        let trace = rig.idle(3);
        trace.expect_still();
        at_most("ticks on a movement base", trace.count(|data| data.state.anchor.is_some()), 0.0);
    });
}

#[test]
fn a_recording_replays_across_a_shift() {
    each(OFFSETS, |rig, offset| {
        let (ship, mut recorder) = (ship(rig), Recorder::default());
        for tick in 0..30 {
            if tick == 15 {
                shift(rig, offset);
            }
            sail(rig, ship, tick);
            rig.tick_with(|character, context, scratch| {
                recorder.begin_tick(character, context);
                character.fixed_update(context, &(), scratch);
                recorder.end_tick(character);
            });
        }
        let (mut world, mut character) = (World::default(), Character::default());
        let mut replay = Replay::new(recorder.recording());
        while let Some(cue) = replay.prepare(&mut world, &mut character, |_| 0).unwrap() {
            character.fixed_update(&cue.context(&world), &(), &mut Scratch::default());
            let difference = replay.compare(&character);
            expect(&format!("{difference:?}"), difference.is_none());
        }
        expect("it ends in the same place", character.fixed.state.position == rig.feet());
    });
}

#[test]
fn a_state_keeps_a_distant_origin_to_a_micrometre_and_no_origin_for_free() {
    let (mut state, far) = (State::default(), DVec3::new(4.0e7 + 0.123, -0.0, 1.0e-3));
    state.set_world_origin(far);
    assert!(state.world_origin().distance(far) < 1.0e-6);
    state.set_world_origin(-DVec3::ZERO);
    assert!(state.variables.is_empty());
}
