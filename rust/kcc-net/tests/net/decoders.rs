//! Property tests of the decoders: what was written comes back, and nothing that arrives does harm.

use kcc_core::data::{Anchor, Event, EventKind, Ground, Interaction, InteractionKind, Key, Value};
use kcc_core::glam::{Quat, Vec3};
use kcc_core::{Character, Look, PeerId, State, Tick};
use kcc_net::{Config, Stepping, decode_snapshot, encode_snapshot};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::harness::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn number() -> impl Strategy<Value = f32> {
    prop_oneof![Just(0.0), Just(-0.0), Just(f32::MIN_POSITIVE), -10.0..10.0_f32, -1.0e9..1.0e9_f32]
}

fn vector() -> impl Strategy<Value = Vec3> {
    [number(), number(), number()].prop_map(Vec3::from)
}

fn value() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<u64>().prop_map(|bits| Value::Float(f64::from_bits(bits))),
        vector().prop_map(Value::Vec3),
        ".{0,8}".prop_map(|text| Value::Text(text.as_str().into())),
    ]
}

prop_compose! {
    fn state()(
        [position, input_direction, kinematic_velocity, dynamic_velocity, turn] in [(); 5].map(|()| vector()),
        [pitch, yaw, coyote_left, jump_buffer_left] in [(); 4].map(|()| number()),
        ground in option::of((vector(), number(), any::<bool>())),
        offset in option::of(vector()),
        variables in btree_map(0..8_u32, value(), 0..6),
        modifiers in btree_set("[a-c]", 0..3),
        events in vec(0..3_u32, 0..4),
    ) -> State {
        let modifier = |name: &String| Interaction { kind: InteractionKind::Modifier, target: name.as_str().into(), networked: true };
        State {
            position,
            look: Look::new(pitch, yaw),
            aim: Look::new(yaw, pitch),
            up_frame: Quat::from_scaled_axis(turn.clamp_length_max(3.0)),
            input_direction,
            kinematic_velocity,
            dynamic_velocity,
            ground: ground.map(|(normal, level, on_edge)| Ground { normal, distance: pitch, level, on_edge }),
            coyote_left,
            jump_buffer_left,
            anchor: offset.map(|offset| Anchor { body: "Raft".into(), offset }),
            variables: variables.into_iter().map(|(key, value)| (Key(key), value)).collect(),
            interactions: modifiers.iter().map(modifier).collect(),
            events: events.into_iter().map(|step| Event { tick: Tick(step * 4000), kind: EventKind::Landed }).collect(),
        }
    }
}

/// Changes to make to a packet: where, and which bits to flip there.
fn damage() -> impl Strategy<Value = Vec<(Index, u8)>> {
    vec((any::<Index>(), prop_oneof![any::<u8>(), (0..8).prop_map(|bit| 1_u8 << bit)]), 1..4)
}

fn damaged(packet: &[u8], damage: &[(Index, u8)]) -> Vec<u8> {
    let mut packet = packet.to_vec();
    damage.iter().for_each(|(place, bits)| *place.get_mut(&mut packet) ^= bits);
    packet
}

fn owned(state: State) -> Character {
    let mut character = Character::default();
    (character.fixed.state, character.settings.input_authority) = (state, CLIENT);
    character
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_self_contained_snapshot_comes_back_exactly(state in state()) {
        let character = owned(state);
        prop_assert_eq!(decode_snapshot(&encode_snapshot(&character)?)?, character.snapshot());
    }

    #[test]
    fn a_damaged_snapshot_is_refused_or_valid(state in state(), damage in damage(), length: Index) {
        let bytes = encode_snapshot(&owned(state))?;
        prop_assert!(decode_snapshot(&bytes[..length.index(bytes.len())]).is_err());
        if let Ok(snapshot) = decode_snapshot(&damaged(&bytes, &damage)) {
            prop_assert!(snapshot.settings.validate().is_ok());
            prop_assert!(snapshot.state.position.is_finite() && snapshot.state.rotation().is_finite());
            prop_assert!(snapshot.state.variables.is_sorted_by_key(|entry| entry.0));
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn deltas_between_any_states_come_back_exactly(states in vec(state(), 4)) {
        // Nothing steps the characters, so each machine's state is just what it was given.
        let mut game = Match::duel_with(LOSSY, Config::default(), |it| it.member.stepping = Stepping::Manual);
        for state in states {
            for id in [PLAYER, BOT] {
                game.server.character(id).fixed.state = state.clone();
            }
            game.run(SECOND / 2);
            prop_assert_eq!(&game.client().character(PLAYER).fixed.state, &state);
            prop_assert_eq!(game.client().position(BOT), state.position);
            prop_assert_eq!(&game.client().character(BOT).fixed.state.variables, &state.variables);
        }
    }

    #[test]
    fn damaged_packets_leave_every_character_finite(damages in vec(damage(), 100)) {
        let mut game = Match::duel_with(CLEAN, Config::default(), |it| it.character.settings.collision_mask = 3);
        for damage in damages {
            let [up, down] = [&game.up[0], &game.down[0]].map(|wire| damaged(wire.log.last().unwrap(), &damage));
            game.server.session.receive(CLIENT, &up);
            game.client().session.receive(PeerId::SERVER, &down);
            game.frame();
            prop_assert!(game.machines().all(|machine| machine.position(PLAYER).is_finite() && machine.position(BOT).is_finite()));
        }
    }

    #[test]
    fn damaged_packets_leave_every_entity_finite(damages in vec(damage(), 100)) {
        let mut game = Match::duel(CLEAN);
        game.machines().for_each(Machine::add_fountain);
        for damage in damages {
            game.frame();
            let packet = damaged(game.down[0].log.last().unwrap(), &damage);
            game.client().session.receive(PeerId::SERVER, &packet);
            prop_assert!(game.client().props().all.values().all(|prop| prop.entity.state.transform().is_finite() && prop.drawn.is_finite()));
        }
    }
}
