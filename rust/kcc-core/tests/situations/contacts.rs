//! What a move reports that it has ended against, and locked axes.

use kcc_core::Command;
use kcc_core::data::Surface;
use kcc_core::glam::Vec3;

use crate::harness::*;

#[test]
fn a_floor_of_many_triangles_is_one_contact_under_the_feet() {
    each_mode(|rig| {
        let floor = rig.level.mesh(sheet(vec3(-5.0, 0.0, -5.0), Vec3::X * 10.0, Vec3::Z * 10.0, [20, 20]));
        rig.start(Vec3::ZERO);
        for _ in 0..30 {
            rig.walk(heading(45.0) * 6.0, 1);
            let contacts = rig.characters[0].contacts();
            expect(
                "one floor",
                contacts.iter().map(|each| (each.body, each.surface)).eq([(floor, Surface::Floor)]),
            );
            flush("the point's error", contacts[0].point.distance(rig.feet()));
        }
    });
}

#[test]
fn stairs_are_no_walls() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.stairs(8, 0.2, 0.3);
        rig.start(Vec3::NEG_X);
        for _ in 0..40 {
            rig.walk(Vec3::X * 4.0, 1);
            expect("no wall", !rig.characters[0].contact_summary().is_on_wall);
        }
        at_least("the height", rig.feet().y, 0.8);
    });
}

#[test]
fn contacts_are_rolled_back_once_a_tick_has_read_them() {
    each_mode(|rig| {
        rig.level.ground();
        rig.level.block([1.0, 0.0, -5.0], [2.0, 3.0, 5.0]);
        rig.start(Vec3::ZERO);
        rig.walk(Vec3::X * 6.0, 20);
        expect("at first they are not in the state", rig.data().state.variables.is_empty());
        rig.tick_with(|character, context, scratch| {
            character.begin_tick(context, &());
            character.depend_on_contacts();
            expect("the first read has the wall", character.contact_summary().is_on_wall);
            character.complete_tick(context, &(), scratch);
        });
        let (tick, contacts) = (rig.data().tick, rig.characters[0].contacts().to_vec());
        rig.walk(Vec3::NEG_X * 6.0, 20);
        expect("it has left the wall", !rig.characters[0].contact_summary().is_on_wall);
        rig.characters[0].rewind(tick);
        expect("the wall is back", rig.data().state.wall_normal() == Vec3::NEG_X);
        expect("and so is the list", rig.characters[0].contacts() == contacts && contacts.len() == 2);
    });
}

#[test]
fn a_locked_axis_holds_on_a_slope_that_leans_along_it() {
    each(pairs([20.0, 70.0], [3.0, 40.0]), |rig, (degrees, speed)| {
        rig.level.ground();
        let normal = (slope(degrees) + Vec3::Z * 0.4).normalize();
        rig.level.slab(Vec3::X * 2.0, normal);
        rig.start(Vec3::ZERO);
        rig.characters[0].set_locked_axes(4).unwrap();
        rig.command(Command::AddExternalImpulse(vec3(speed, 0.0, speed)));
        for data in &rig.walk(heading(30.0) * 6.0, 40).0 {
            expect("z stays", data.state.position.z == 0.0);
            at_least("the gap", plane_gap(data.state.position, Vec3::X * 2.0, normal), -FLAT);
        }
        at_least("x", rig.feet().x, 1.0);
    });
}
