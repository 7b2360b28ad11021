//! Characters among each other.

use kcc_core::glam::Vec3;

use crate::harness::*;

fn places(rig: &Rig) -> Vec<Vec3> {
    rig.characters.iter().map(|character| character.fixed.state.position).collect()
}

fn least_gap(rig: &Rig) -> f32 {
    let places = places(rig);
    let gaps = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    gaps.map(|(a, b)| places[a].distance(places[b]) - 2.0 * RADIUS).fold(f32::INFINITY, f32::min)
}

#[test]
fn head_on_they_stop_each_other() {
    each([(6.0, 6.0), (6.0, 0.0), (2.0, 9.0), (200.0, 200.0), (200.0, 0.0)], |rig, (left, right)| {
        rig.level.ground();
        rig.spawn([-2.0, 0.0, 0.0]);
        rig.spawn([2.0, 0.0, 0.0]);
        rig.steer(1, Vec3::NEG_X * right);
        let approach = rig.walk(Vec3::X * left, 80);
        at_least("step back", approach.slowest(|real| real.x), -0.01);
        rig.walk(Vec3::X * left, 20).expect_still();
        flush("gap", places(rig)[1].x - places(rig)[0].x - 2.0 * RADIUS);
    });
}

#[test]
fn off_centre_they_slide_past() {
    each([3.0, 6.0, 30.0], |rig, speed| {
        rig.level.ground();
        rig.spawn([-2.0, 0.0, 0.1]);
        rig.spawn([2.0, 0.0, -0.1]);
        rig.steer(0, Vec3::X * speed);
        rig.steer(1, Vec3::NEG_X * speed);
        rig.run(100, |rig, _| at_least("gap", least_gap(rig), -FLAT));
        at_least("distance", rig.feet().x, 1.0);
    });
}

#[test]
fn a_queue_against_a_wall_is_still() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.slab(Vec3::X, Vec3::NEG_X);
        for index in 0..6 {
            rig.spawn([-(index as f32), 0.0, 0.0]);
            rig.steer(index, Vec3::X * 6.0);
        }
        rig.run(120, |_, _| {});
        let before = places(rig);
        rig.run(20, |rig, _| expect("nobody moves", places(rig) == before));
        flush("gap", least_gap(rig));
    });
}

#[test]
fn a_throng_never_overlaps_and_its_order_changes_no_bit() {
    each_mode(|rig| {
        let mut reversed = Rig::new(rig.settings.ccd_mode);
        let spots: Vec<_> =
            (0..30).map(|i| heading(i as f32 * 137.5) * (1.0 + i as f32).sqrt() * 0.7).collect();
        for (rig, spots) in [(&mut *rig, spots.clone()), (&mut reversed, spots.into_iter().rev().collect())] {
            rig.level.ground();
            spots.into_iter().for_each(|spot| rig.spawn(spot));
            rig.run(120, |rig, _| {
                at_least("gap", least_gap(rig), -FLAT);
                (0..).zip(places(rig)).for_each(|(i, feet)| rig.steer(i, feet.normalize_or_zero() * -6.0));
            });
            flush("highest", places(rig).iter().map(|feet| feet.y).fold(0.0, f32::max));
        }
        expect("the same bits", places(rig).into_iter().eq(places(&reversed).into_iter().rev()));
    });
}

#[test]
fn spawned_on_one_spot_they_part_and_come_to_rest() {
    each(pairs([2, 3, 8], [true, false]), |rig, (count, named)| {
        rig.level.ground();
        for index in 0..count {
            rig.spawn(Vec3::ZERO);
            let name = named.then(|| format!("player{index}").as_str().into());
            rig.level.world.set_name(rig.bodies[index], name);
        }
        rig.idle(180);
        at_least("gap", least_gap(rig), -FLAT);
        at_most("furthest", places(rig).iter().map(|feet| feet.length()).fold(0.0, f32::max), 2.5);
        flush("highest", places(rig).iter().map(|feet| feet.y).fold(0.0, f32::max));
        rig.idle(20).expect_still();
    });
}

#[test]
fn one_is_never_pressed_into_a_wall_by_another() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.block([RADIUS, 0.0, -4.0], [RADIUS + 0.01, 3.0, 4.0]);
        rig.spawn(Vec3::ZERO);
        rig.spawn([-0.1, 0.0, 0.0]);
        flush("movement", rig.idle(40).most(Vec3::length));
        flush("gap", least_gap(rig));
    });
}

#[test]
fn one_can_land_on_the_head_of_another() {
    each_mode(|rig| {
        rig.level.ground();
        rig.spawn([0.05, 4.0, 0.0]);
        rig.spawn(Vec3::ZERO);
        rig.idle(90);
        let trace = rig.idle(20);
        trace.expect_still();
        trace.expect_grounded();
        within("height", rig.feet().y, HEIGHT - 0.02..=HEIGHT + FLAT);
        flush("movement below", places(rig)[1].length());
    });
}

#[test]
fn a_trigger_character_is_passed_through_and_listed() {
    each([6.0, 200.0], |rig, speed| {
        rig.level.ground();
        rig.start([-2.0, 0.0, 0.0]);
        rig.settings.is_trigger = true;
        rig.spawn(Vec3::ZERO);
        let trace = rig.cover(Vec3::X * speed, 7.0);
        at_least("slowest tick", trace.slowest(|real| real.x) / speed, 0.999);
        at_least("ticks listed", trace.count(|data| data.hits.contains(&rig.bodies[1])), 1.0);
    });
}

#[test]
fn one_that_does_not_collide_back_shoves_the_other_aside() {
    each_mode(|rig| {
        rig.level.ground();
        (rig.settings.collision_layer, rig.settings.collision_mask) = (2, 1);
        rig.start([-2.0, 0.0, 0.0]);
        rig.settings.collision_mask = 3;
        rig.spawn([0.0, 0.0, 0.1]);
        at_least("slowest tick", rig.walk(Vec3::X * 3.0, 90).slowest(|real| real.x), 2.99);
        at_least("distance aside", places(rig)[1].z, 2.0 * RADIUS - 0.01);
    });
}

#[test]
fn soft_ones_are_eased_apart_at_their_speed_and_never_into_a_wall() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.slab(Vec3::X * 0.5, Vec3::NEG_X);
        for index in 0..5 {
            rig.spawn(Vec3::ZERO);
            rig.characters[index].set_soft_push_speed(1.5).unwrap();
        }
        let mut before = places(rig);
        rig.run(180, |rig, _| {
            for (from, to) in std::mem::replace(&mut before, places(rig)).into_iter().zip(places(rig)) {
                within("speed", from.distance(to) * 60.0, 0.0..=1.51);
                within("way to the wall", to.x, -2.0..=0.5 - RADIUS + FLAT);
            }
        });
        at_least("gap", least_gap(rig), -FLAT);
    });
}

#[test]
fn a_soft_one_gets_past_another_whether_that_is_soft_or_not() {
    each([0.0, 2.0], |rig, other| {
        rig.level.ground();
        rig.spawn([-2.0, 0.0, 0.0]);
        rig.spawn(Vec3::ZERO);
        rig.characters[0].set_soft_push_speed(2.0).unwrap();
        rig.characters[1].set_soft_push_speed(other).unwrap();
        rig.walk(Vec3::X * 6.0, 60);
        at_least("lead", places(rig)[0].x - places(rig)[1].x, 1.0);
        within("shove", places(rig)[1].x, 0.05..=1.0);
    });
}
