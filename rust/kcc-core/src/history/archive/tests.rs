use glam::{Quat, Vec3};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use slotmap::KeyData;

use crate::data::*;
use crate::history::{History, Record};
use crate::settings::{BuiltIns, Features, Settings};

/// Few values, so that a field often stays as it is. Two of them are equal but for their bits.
fn number(random: &mut Pcg32) -> f32 {
    [0.0, 0.0, 0.0, 0.0, -0.0, 1.5][random.random_range(0..6)]
}

fn vector(random: &mut Pcg32) -> Vec3 {
    Vec3::new(number(random), number(random), number(random))
}

fn list<T: Clone>(random: &mut Pcg32, last: &Shared<T>, item: T) -> Shared<T> {
    if random.random_bool(0.7) { last.clone() } else { vec![item; random.random_range(0..3)].into() }
}

/// It names every field, so a new one cannot be left out.
fn data_after(last: &Data, r: &mut Pcg32) -> Data {
    let tick = last.tick + r.random_range(1..3);
    let interaction =
        Interaction { kind: InteractionKind::Ignore, target: "Door".into(), networked: r.random() };
    let state = State {
        position: vector(r),
        look: Look { pitch: number(r), yaw: number(r) },
        aim: Look { pitch: number(r), yaw: number(r) },
        up_frame: Quat::from_vec4(vector(r).extend(number(r))),
        input_direction: vector(r),
        kinematic_velocity: vector(r),
        dynamic_velocity: vector(r),
        ground: r.random_bool(0.7).then(|| Ground {
            normal: vector(r),
            distance: number(r),
            level: number(r),
            on_edge: r.random(),
        }),
        coyote_left: number(r),
        jump_buffer_left: number(r),
        anchor: r.random_bool(0.7).then(|| Anchor { body: "Lift".into(), offset: vector(r) }),
        variables: list(r, &last.state.variables, (Key(1), Value::Int(tick.0.into()))),
        interactions: list(r, &last.state.interactions, interaction),
        events: list(r, &last.state.events, Event { tick, kind: EventKind::Landed }),
    };
    let [velocity, acceleration, impulse, force, delta] = [(); 5].map(|()| vector(r));
    Data {
        state,
        frame: r.random::<u64>() >> r.random_range(0..64),
        tick,
        alpha: number(r),
        delta_time: number(r),
        update_delta_time: number(r),
        base_position: vector(r),
        desired_position: vector(r),
        real_velocity: vector(r),
        platform_delta: vector(r),
        step_rise: number(r),
        gravity: vector(r),
        jump_impulse: vector(r),
        external: External { velocity, acceleration, impulse, force, delta },
        kinematic_direction: vector(r),
        kinematic_tangent: vector(r),
        kinematic_speed: number(r),
        acceleration: number(r),
        friction: number(r),
        features: Features::from_bits_truncate(r.random()),
        built_ins: BuiltIns::from_bits_truncate(r.random()),
        was_grounded: r.random(),
        has_jumped: r.random(),
        has_teleported: r.random(),
        is_stepping_up: r.random(),
        is_snapping_to_ground: r.random(),
        is_crushed: r.random(),
        hits: (0..r.random_range(0..7)).map(|index| KeyData::from_ffi(index + (1 << 32)).into()).collect(),
    }
}

#[test]
fn a_history_gives_back_the_very_bits_through_rollbacks_and_shifts() {
    let (random, mut history) = (&mut Pcg32::seed_from_u64(1), History::default());
    history.set_tick_rate(TickRate::default());
    let mut plain: Vec<Record> = Vec::new();
    for step in 0..600 {
        let data = data_after(&plain.last().map(|last| last.data.clone()).unwrap_or_default(), random);
        let settings =
            Settings { mass: if random.random_bool(0.1) { 2.0 } else { 1.0 }, ..Settings::default() };
        history.record(&data, &settings);
        plain.push(Record { data, settings: settings.into() });
        plain.drain(..plain.len().saturating_sub(history.limit()));
        if step % 100 == 99 {
            let kept = [0, 1, 2, 3, 40, 63][step / 100];
            history.forget_from(plain[kept].data.tick);
            plain.truncate(kept);
        } else if step % 37 == 0 {
            history.shift(Vec3::X);
            plain.iter_mut().for_each(|record| record.data.shift(Vec3::X));
        }

        // Their text tells a negative zero from a positive one.
        let text = |record: Option<&Record>| format!("{record:?}");
        assert_eq!(text(history.latest()), text(plain.last()));
        assert_eq!(text(history.previous()), text(plain.iter().nth_back(1)));
        for record in plain.iter().filter(|_| step % 100 == 98 || random.random_bool(0.05)) {
            assert_eq!(text(history.get(record.data.tick)), text(Some(record)));
        }
        assert!(plain.first().is_none_or(|oldest| history.get(oldest.data.tick - 1).is_none()));
    }
}
