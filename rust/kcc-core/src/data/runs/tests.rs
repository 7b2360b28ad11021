use glam::{Mat3, Vec3};

use super::*;
use crate::data::{Audience, interpolate};
use crate::values::Form;

const BAG: Key = Key::of("bag");

fn float(number: f64) -> Composite {
    Composite::Plain(Value::Float(number))
}

fn floats(form: Form, numbers: &[f64]) -> Composite {
    Composite::Group(form, numbers.iter().copied().map(float).collect())
}

fn store(state: &mut State, key: Key, value: &Composite, marks: Marks) -> Result<(), VariableError> {
    state.set_entries(&entries_of(key, value.flatten(), marks)?)
}

fn halfway(from: &Composite, to: &Composite, marks: Marks) -> Composite {
    let [from, to] = [from, to].map(|value| {
        let mut state = State::default();
        store(&mut state, BAG, value, marks).unwrap();
        state
    });
    assert_eq!(interpolate(&from, &to, 1.0).variables, to.variables);
    interpolate(&from, &to, 0.5).composite(BAG).unwrap()
}

#[test]
fn a_variable_may_grow_shrink_and_change_its_type_beside_others() {
    let mut state = State::default();
    state.set_variable(Key(BAG.0 - 1), Value::Int(1));
    state.set_variable(Key(BAG.0 + 20), Value::Int(2));
    let nested = Composite::Group(Form::Array, vec![floats(Form::Dictionary, &[1.0, 2.0]), Composite::NULL]);
    for value in [floats(Form::Array, &[1.0; 9]), nested, Composite::NULL, float(3.0)] {
        store(&mut state, BAG, &value, Marks::empty()).unwrap();
        assert_eq!((state.composite(BAG), each_variable(&state.variables).count()), (Some(value), 3));
    }
    assert_eq!(state.variables.len(), 3, "nothing is left behind");
    assert_eq!(state.variable(BAG), Some(&Value::Float(3.0)), "a plain value is kept as it always was");
}

#[test]
fn a_variable_that_does_not_fit_leaves_the_state_as_it_was() {
    let mut state = State::default();
    let array = |length| floats(Form::Array, &vec![0.0; length]);
    store(&mut state, BAG, &array(Composite::MAX_VALUES - 1), Marks::empty()).unwrap();
    let before = state.clone();
    let mut refusal = |key, length| store(&mut state, key, &array(length), Marks::empty()).unwrap_err();
    assert_eq!(refusal(BAG, Composite::MAX_VALUES), VariableError::TooLarge);
    assert_eq!(refusal(Key(7), State::MAX_VARIABLES - Composite::MAX_VALUES), VariableError::Full);
    for key in [BAG.0 - 2, BAG.0 + 2, u32::MAX] {
        assert_eq!(refusal(Key(key), 3), VariableError::Clash);
    }
    assert_eq!(state, before);
}

#[test]
fn only_the_owner_is_sent_a_variable_with_that_mark() {
    let mut state = State::default();
    store(&mut state, BAG, &floats(Form::Array, &[1.0, 2.0]), Marks::OWNER_ONLY).unwrap();
    store(&mut state, Key(1), &float(1.0), Marks::all()).unwrap();
    state.set_variable(Key(9), Value::Int(5));
    assert_eq!(state.variables_for(Audience::Owner), state.variables);
    assert_eq!(*state.variables_for(Audience::FullProxies), [(Key(9), Value::Int(5))]);
}

#[test]
fn items_are_blended_only_with_their_later_selves() {
    let blend = |form, from, to| halfway(&floats(form, from), &floats(form, to), Marks::empty());
    assert_eq!(blend(Form::Array, &[0.0, 2.0], &[2.0, 4.0]), floats(Form::Array, &[1.0, 3.0]));
    assert_eq!(blend(Form::Array, &[0.0, 2.0], &[2.0]), floats(Form::Array, &[0.0, 2.0]));
    assert_eq!(
        blend(Form::Dictionary, &[1.0, 10.0, 2.0, 20.0], &[2.0, 30.0, 3.0, 50.0]),
        floats(Form::Dictionary, &[1.0, 10.0, 2.0, 25.0])
    );
    assert_eq!(halfway(&float(0.0), &float(2.0), Marks::OWNER_ONLY), float(1.0));
    assert_eq!(halfway(&float(0.0), &float(2.0), Marks::NO_BLEND), float(0.0));
}

#[test]
fn a_basis_turns_without_shrinking_and_a_flat_one_stays_finite() {
    let basis = |matrix: Mat3| {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        Composite::Group(Form::Basis, columns.map(|column| Composite::Plain(Value::Vec3(column))).into())
    };
    let first_column = |from, to| match halfway(&basis(from), &basis(to), Marks::empty()).flatten()[1] {
        Value::Vec3(column) => column,
        ref other => panic!("{other:?}"),
    };
    let turned = first_column(Mat3::IDENTITY * 2.0, Mat3::from_rotation_y(3.0) * 2.0);
    assert!(turned.distance(Mat3::from_rotation_y(1.5).x_axis * 2.0) < 1.0e-4, "{turned}");
    assert_eq!(first_column(Mat3::ZERO, Mat3::IDENTITY), Vec3::X * 0.5);
}

#[test]
fn entries_that_make_no_sense_are_no_variable() {
    let marker = |code, count| Marker { code, count }.value();
    let too_deep: Vec<_> = (0..20).map(|_| marker(Form::Array as u8, 1)).chain([Value::Int(1)]).collect();
    for values in [vec![marker(Form::Array as u8, 9)], vec![marker(15, 0)], vec![Value::Int(1); 2], too_deep]
    {
        let mut state = State::default();
        state.set_entries(&entries_of(BAG, values, Marks::empty()).unwrap()).unwrap();
        assert_eq!(state.composite(BAG), None);
        state.variables.edit().pop();
        assert_eq!(interpolate(&State::default(), &state, 0.5).composite(BAG), None);
    }
}
