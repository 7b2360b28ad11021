use kcc_core::data::runs::{Marks, entries_of};
use kcc_core::data::{Composite, Form};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use super::*;

/// The size of a list against a baseline in bytes, once it has been read back.
#[track_caller]
fn round_trip(new: &[Entry], old: &[Entry]) -> usize {
    let (mut out, mut list) = (Writer::default(), Shared::from(old.to_vec()));
    write(&mut out, new, old);
    let mut reader = Reader::new(out.bytes());
    assert_eq!((read(&mut reader, &mut list), reader.finish()), (Ok(()), Ok(())));
    assert_eq!(*list, *new);
    out.bytes().len()
}

fn inventory(items: &[i64]) -> Vec<Entry> {
    let items = items.iter().map(|&item| Composite::Plain(Value::Int(item))).collect();
    let run = entries_of(Key(500), Composite::Group(Form::Array, items).flatten(), Marks::empty()).unwrap();
    [vec![(Key(3), Value::Float(0.1))], run, vec![(Key(9000), Value::Bool(true))]].concat()
}

#[test]
fn one_changed_item_costs_about_one_item_wherever_it_is() {
    let items: Vec<_> = (1000..1300).collect();
    let old = inventory(&items);
    assert!(round_trip(&old, &[]) > 600);
    for place in [0, 150, 260] {
        let cost = |edit: &dyn Fn(&mut Vec<i64>)| {
            let mut items = items.clone();
            edit(&mut items);
            round_trip(&inventory(&items), &old)
        };
        assert!(cost(&|items| items[place] = 7) <= 8);
        assert!(cost(&|items| items.insert(place, 7)) <= 18);
        assert!(cost(&|items| drop(items.drain(place..place + 30))) <= 20);
    }
    let shifted: Vec<_> = (1001..1301).collect();
    assert!(round_trip(&inventory(&shifted), &old) <= 12, "a queue moves on by one");
}

#[test]
fn a_new_variable_costs_nothing_for_those_after_it() {
    let old: Vec<_> = (1..60).map(|key| (Key(key * 1000), Value::Float(f64::from(key) / 7.0))).collect();
    let new = [&[(Key(1), Value::Bool(true))], &old[..]].concat();
    assert!(round_trip(&new, &old) <= 8 && round_trip(&old, &new) <= 4);
}

#[test]
fn an_item_takes_the_bits_that_the_manual_states() {
    let sizes = [
        (Value::Bool(true), 7),
        (Value::Int(-4), 10),
        (Value::Int(100), 18),
        (Value::Int(1000), 24),
        (Value::Float(100.0), 19),
        (Value::Float(0.5), 39),
        (Value::Float(0.1), 71),
        (Value::Vec3(Vec3::ONE), 101),
        (Value::Text("".into()), 10),
        (Value::Text("x".repeat(255).as_str().into()), 255 * 8 + 18),
    ];
    for (value, bits) in sizes {
        let [shorter, longer] = [4, 5].map(|length| {
            let mut out = Writer::default();
            write(&mut out, &Vec::from_iter((0..length).map(|key| (Key(key), value.clone()))), &[]);
            out.len()
        });
        assert_eq!(longer - shorter, bits, "{value:?}");
    }
}

#[test]
fn the_largest_variable_is_measured_whole() {
    let mut state = State { variables: inventory(&[5; 100]).into(), ..State::default() };
    state.set_variable(Key(7), Value::Text("x".repeat(50).as_str().into()));
    assert_eq!(largest_variable(&state).map(|largest| largest.0), Some(Key(500)));
}

fn list() -> impl Strategy<Value = Vec<Entry>> {
    let value = prop_oneof![
        6 => (0..3_i64).prop_map(Value::Int),
        1 => any::<i64>().prop_map(Value::Int),
        1 => any::<u64>().prop_map(|bits| Value::Float(f64::from_bits(bits))),
        1 => any::<f32>().prop_map(|number| Value::Float(number.into())),
        1 => any::<[f32; 3]>().prop_map(|parts| Value::Vec3(parts.into())),
        1 => vec(prop_oneof![Just('\0'), any::<char>()], 0..4).prop_map(|text| Value::Text(String::from_iter(text).as_str().into())),
        1 => (0..20_u8, 0..5_u16).prop_map(|(code, count)| Marker { code, count }.value()),
    ];
    btree_map((0..24_u32).prop_map(|key| Key(key.wrapping_sub(4))), value, 0..24).prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(crate::wire::seeded())]

    #[test]
    fn any_list_is_read_back_against_any_other(new in list(), old in list()) {
        round_trip(&new, &old);
    }

    #[test]
    fn noise_is_refused_or_gives_a_list_within_the_limit(bytes in vec(any::<u8>(), 0..60), old in list()) {
        let mut list = Shared::from(old);
        let _ = read(&mut Reader::new(&bytes), &mut list);
        prop_assert!(list.len() <= State::MAX_VARIABLE_ENTRIES);
    }
}
