//! Added rows, tried with some that exist only in tests.

use glam::Vec3;

use crate::data::{Audience, State, blend, interpolate};
use crate::settings::{AddedSettings, CcdMode};
use crate::values::{Key, Value};

macro_rules! with_state_and_test_rows {
    ($callback:ident) => {
        crate::with_state! { $callback,
            /// A stepped row for the owner.
            test_normal: Vec3 = Vec3::Y, to: Owner, blend: Earlier, rank: 107, compare: Within(ANGLE_TOLERANCE);
            /// A blended row whose default is not zero.
            test_stamina: f32 = 10.0, to: FullProxies, blend: Linear, rank: 15, compare: Exact;
            /// A row for every peer.
            test_flag: bool = false, to: AllProxies, blend: Later, rank: 135, compare: Exact;
        }
    };
}
pub(super) use with_state_and_test_rows;

const SCRIPT: Key = Key::of("ammo");

fn with(change: impl FnOnce(&mut State)) -> State {
    let mut state = State::default();
    change(&mut state);
    state
}

/// A state with a script's variable, and every test row off its default.
fn full() -> State {
    with(|state| {
        state.set_variable(SCRIPT, Value::Int(3));
        state.set_test_normal(Vec3::X);
        state.set_test_stamina(2.0);
        state.set_test_flag(true);
        let added = AddedSettings { test_reach: 5.0, test_mode: CcdMode::Speculative, ..Default::default() };
        state.set_added_settings(added);
    })
}

#[test]
fn a_row_at_its_default_is_absent() {
    let mut state = State::default();
    assert_eq!((state.test_normal(), state.test_stamina(), state.test_flag()), (Vec3::Y, 10.0, false));
    state.set_test_stamina(0.0);
    assert_eq!((state.test_stamina(), state.variables.len()), (0.0, 1));
    state.set_test_stamina(10.0);
    assert_eq!(state, State::default());
}

#[test]
fn setting_the_present_value_allocates_nothing() {
    for original in [State::default(), full()] {
        // The copy shares its list, as the history does, so any edit would have to allocate.
        let mut state = original.clone();
        let allocations = allocation_counter::measure(|| {
            state.set_added_state(original.added_state());
            state.set_added_settings(original.added_settings());
        });
        assert_eq!((allocations.count_total, &state), (0, &original));
    }
}

#[test]
fn rows_and_scripts_take_no_room_from_each_other() {
    let mut state = with(|state| state.set_test_flag(true));
    let limit = State::MAX_VARIABLES as u32;
    assert!((0..limit).all(|key| state.set_variable(Key(key), Value::Bool(true))));
    assert!(!state.set_variable(Key(limit), Value::Bool(true)));
    state.set_test_normal(Vec3::X);
    assert_eq!((state.test_normal(), state.variables.len()), (Vec3::X, State::MAX_VARIABLES + 2));
    assert_eq!(State::check_variables(&state.variables), Ok(()));

    state.variables.edit().insert(limit as usize, (Key(limit), Value::Bool(true)));
    assert_eq!(State::check_variables(&state.variables), Err("number of variables"));
}

#[test]
fn each_peer_is_sent_the_rows_of_its_audience() {
    let received = |peer| {
        let state = State { variables: full().variables_for(peer), ..State::default() };
        assert_eq!(state.added_settings(), full().added_settings());
        let has_script = state.variable(SCRIPT).is_some();
        (state.test_normal(), state.test_stamina(), state.test_flag(), has_script)
    };
    assert_eq!(received(Audience::Owner), (Vec3::X, 2.0, true, true));
    assert_eq!(received(Audience::FullProxies), (Vec3::Y, 2.0, true, true));
    assert_eq!(received(Audience::AllProxies), (Vec3::Y, 10.0, true, false));
}

#[test]
fn a_value_of_the_wrong_type_or_range_is_refused_by_name() {
    for (name, value) in [
        ("test_normal", Value::Vec3(Vec3::NAN)),
        ("test_flag", Value::Int(1)),
        ("test_reach", Value::Float(-1.0)),
        ("test_mode", Value::Int(7)),
    ] {
        assert_eq!(State::check_variables(&[(Key::of("@").then(name), value)]), Err(name));
    }
    assert_eq!(State::check_variables(&full().variables), Ok(()));
}

#[test]
fn between_snapshots_an_absent_row_is_blended_as_its_default() {
    let shown = |from: &State, to: &State, share| {
        let state = interpolate(from, to, share);
        (state.test_normal(), state.test_stamina(), state.test_flag(), state.added_settings().test_reach)
    };
    let (blank, full) = (State::default(), full());
    assert_eq!(shown(&blank, &full, 0.25), (Vec3::Y, 8.0, true, 2.0));
    assert_eq!(shown(&full, &blank, 0.25), (Vec3::X, 4.0, false, 5.0));
    assert_eq!(interpolate(&blank, &full, 1.0), full);
    assert_eq!(interpolate(&full, &blank, 1.0), blank);
}

#[test]
fn between_ticks_only_continuous_rows_are_blended() {
    let mut shown = full();
    for (share, stamina) in [(0.0, 10.0), (0.5, 6.0), (1.0, 2.0)] {
        blend(&mut shown, &State::default(), &full(), share);
        assert_eq!((shown.test_stamina(), shown.test_normal()), (stamina, Vec3::X));
    }
}

#[test]
fn a_difference_is_named_in_the_order_of_the_ranks() {
    let mut state = State::default();
    let mut next = |change: fn(&mut State)| {
        change(&mut state);
        state.first_difference(&State::default())
    };
    assert_eq!(next(|_| {}), None);
    assert_eq!(next(|state| state.set_test_normal(Vec3::X)), Some("test_normal"));
    assert_eq!(next(|state| state.position.x = 1.0), Some("position"));
    assert_eq!(next(|state| state.set_test_stamina(1.0)), Some("test_stamina"));
    assert_eq!(next(|state| _ = state.set_variable(SCRIPT, Value::Int(1))), Some("variables"));
    assert_eq!(next(|state| state.set_added_settings(full().added_settings())), Some("test_reach"));
}

#[test]
fn a_rider_is_compared_with_each_rows_tolerance() {
    let is_close = |change: fn(&mut State)| with(change).is_close_for_rider(&State::default());
    assert!(is_close(|state| state.set_test_normal(Vec3::new(0.005, 1.0, 0.0))));
    assert!(!is_close(|state| state.set_test_normal(Vec3::new(0.02, 1.0, 0.0))));
    assert!(!is_close(|state| state.set_test_stamina(10.0001)));
    assert!(!is_close(|state| state.set_added_settings(full().added_settings())));
    assert!(is_close(|state| state.position.x = 5.0e-4));
    assert!(!is_close(|state| state.position.x = 2.0e-3));
    assert!(!is_close(|state| state.coyote_left = 1.0e-6));
}
