//! Scripts' floats that keep changing, which a proxy is sent as straight lines through time.
//!
//! A countdown then costs nothing while it runs. The list of variables keeps the last exact value, and a ramp says how
//! far the float has got from there. A float that changes once, or has stopped, has no ramp and is exact.

use kcc_core::data::{Key, Shared, Value};
use kcc_core::{State, Tick};

use super::Refusal;
use super::bits::{Reader, Writer};
use super::lists::{read_list, write_list};

type Variables = [(Key, Value)];

/// A ramp is left alone until it is off by this share of the float's latest change.
const TOLERANCE: f64 = 1.0 / 16.0;
/// A new ramp's slope has about this many bits.
const SLOPE_BITS: i32 = 9;
/// The largest exponent either way, which keeps every ramp finite.
const MAX_EXPONENT: i32 = 200;
const ORDER: u32 = SLOPE_BITS as u32 + 1;

/// What to add to a listed float: `offset` steps at the tick `start`, and `slope` more in each tick after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ramp {
    /// The float's place in the list of variables.
    index: u32,
    /// A step is two to the power of this.
    exponent: i32,
    start: Tick,
    offset: i32,
    slope: i32,
}

impl Ramp {
    fn steps_at(self, tick: Tick) -> i64 {
        i64::from(self.offset).wrapping_add(i64::from(self.slope).wrapping_mul(tick.since(self.start)))
    }

    fn value_at(self, listed: f64, tick: Tick) -> f64 {
        listed + libm::scalbn(self.steps_at(tick) as f64, self.exponent)
    }
}

/// The true variables at the last two sends, which tell what keeps changing.
#[derive(Clone, Debug, Default)]
pub struct Trend {
    tick: Tick,
    last: Shared<(Key, Value)>,
    before: Shared<(Key, Value)>,
}

impl Trend {
    /// Takes in the true variables of a tick, and turns them into those to list. Returns their ramps. `sent` is what
    /// the last call gave.
    pub fn follow(
        &mut self,
        tick: Tick,
        variables: &mut Shared<(Key, Value)>,
        sent: (&Variables, &[Ramp]),
    ) -> Shared<Ramp> {
        let mut ramps = Vec::new();
        let truth = variables.clone();
        for (index, (key, value)) in (0..).zip(truth.iter()).filter(|_| truth != self.last) {
            let fitted = float(value).and_then(|value| self.fit(tick, (*key, value), sent));
            if let Some((listed, ramp)) = fitted {
                variables.edit()[index as usize].1 = Value::Float(listed);
                ramps.push(Ramp { index, ..ramp });
            }
        }
        *self = Self { tick, before: std::mem::take(&mut self.last), last: truth };
        ramps.into()
    }

    fn fit(&self, tick: Tick, (key, value): (Key, f64), sent: (&Variables, &[Ramp])) -> Option<(f64, Ramp)> {
        let last = find(&self.last, key)?.1;
        if value == last || last == find(&self.before, key)?.1 || State::is_reserved(key) {
            return None;
        }
        let ((index, listed), change) = (find(sent.0, key)?, value - last);
        // Scripts compare with zero and with whole limits, so a whole number is exact and the sign is right.
        let is_close = |ramp: &Ramp| {
            let shown = ramp.value_at(listed, tick);
            (shown - value).abs() <= change.abs() * TOLERANCE
                && (shown == value || value.fract() != 0.0 && shown * value > 0.0)
        };
        let old = sent.1.iter().copied().find(|ramp| ramp.index == index);
        let new = || {
            let slope = change / tick.since(self.tick).max(1) as f64;
            let wanted = libm::ilogb(slope).saturating_sub(SLOPE_BITS - 1);
            let kept =
                old.map(|old| old.exponent).filter(|&kept| (-1..=2).contains(&wanted.saturating_sub(kept)));
            let exponent =
                Some(kept.unwrap_or(wanted)).filter(|it| (-MAX_EXPONENT..=MAX_EXPONENT).contains(it))?;
            let [offset, slope] =
                [value - listed, slope].map(|it| libm::scalbn(it, -exponent).round() as i32);
            Some(Ramp { index, exponent, start: tick, offset, slope }).filter(is_close)
        };
        Some((listed, old.filter(is_close).or_else(new)?))
    }
}

fn float(value: &Value) -> Option<f64> {
    if let &Value::Float(number) = value { Some(number).filter(|it| it.is_finite()) } else { None }
}

fn find(list: &Variables, key: Key) -> Option<(u32, f64)> {
    let index = list.binary_search_by_key(&key, |entry| entry.0).ok()?;
    Some((index as u32, float(&list[index].1)?))
}

/// Turns listed variables into those of a tick.
pub fn apply(ramps: &[Ramp], variables: &mut Shared<(Key, Value)>, tick: Tick) {
    for ramp in ramps {
        if let Some((_, Value::Float(value))) = variables.edit().get_mut(ramp.index as usize) {
            *value = ramp.value_at(*value, tick);
        }
    }
}

/// Whether each ramp is of another float of a script's.
pub fn are_valid(ramps: &[Ramp], variables: &Variables) -> bool {
    let is_of_script = |(key, value): &(Key, Value)| float(value).is_some() && !State::is_reserved(*key);
    ramps.is_sorted_by(|a, b| a.index < b.index)
        && ramps.iter().all(|ramp| {
            (-MAX_EXPONENT..=MAX_EXPONENT).contains(&ramp.exponent)
                && variables.get(ramp.index as usize).is_some_and(is_of_script)
        })
}

pub fn write(out: &mut Writer, new: &[Ramp], old: &[Ramp], tick: Tick) {
    write_list(out, new, old, |out, ramp, old| {
        out.golomb(tick.0.wrapping_sub(ramp.start.0), 2);
        let old = old.filter(|old| out.flag((old.index, old.exponent) == (ramp.index, ramp.exponent)));
        if old.is_none() {
            out.golomb(ramp.index, 1);
            out.signed(ramp.exponent + SLOPE_BITS, 3);
        }
        out.signed(ramp.slope.wrapping_sub(old.map_or(0, |old| old.slope)), ORDER);
        let offset = old.map_or(ramp.slope, |old| old.steps_at(ramp.start) as i32);
        if out.flag(ramp.offset != offset) {
            out.signed(ramp.offset.wrapping_sub(offset), ORDER);
        }
    });
}

/// Turns the baseline's ramps into the new ones.
pub fn read(from: &mut Reader, list: &mut Shared<Ramp>, tick: Tick) -> Result<(), Refusal> {
    read_list(from, list, State::MAX_VARIABLES, |from, old| {
        let start = Tick(tick.0.wrapping_sub(from.golomb(2)?));
        let old = if old.is_some() && from.flag()? { old } else { None };
        let (index, exponent) = match old {
            Some(old) => (old.index, old.exponent),
            None => (from.golomb(1)?, from.signed(3)?.saturating_sub(SLOPE_BITS)),
        };
        let slope = old.map_or(0, |old| old.slope).wrapping_add(from.signed(ORDER)?);
        let offset = old.map_or(slope, |old| old.steps_at(start) as i32);
        let offset = offset.wrapping_add(if from.flag()? { from.signed(ORDER)? } else { 0 });
        Ok(Ramp { index, exponent, start, offset, slope })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Sends a float's values, one a tick. Returns what arrives, and in how many ticks there was anything to send.
    fn send(values: &[f64]) -> (Vec<f64>, usize) {
        let (mut trend, mut sent, mut changes) = (Trend::default(), <(Shared<_>, Shared<_>)>::default(), 0);
        let shown = (100..).map(Tick).zip(values).map(|(tick, &value)| {
            let mut listed = Shared::from(vec![(Key(7), Value::Float(value))]);
            let ramps = trend.follow(tick, &mut listed, (&sent.0, &sent.1));
            let (mut out, mut arrived) = (Writer::default(), sent.1.clone());
            write(&mut out, &ramps, &sent.1, tick);
            read(&mut Reader::new(out.bytes()), &mut arrived, tick).unwrap();
            assert!(arrived == ramps && are_valid(&ramps, &listed));
            changes += usize::from((&listed, &ramps) != (&sent.0, &sent.1));
            sent = (listed.clone(), ramps);
            apply(&arrived, &mut listed, tick);
            let Value::Float(shown) = listed[0].1 else { unreachable!() };
            shown
        });
        (shown.collect(), changes)
    }

    #[test]
    fn a_countdown_is_seldom_sent_and_ends_exactly() {
        let values: Vec<_> = (0..700).map(|tick| (10.31 - f64::from(tick) / 60.0).max(0.0)).collect();
        let (shown, changes) = send(&values);
        assert!(changes < 25, "{changes}");
        assert!(shown.iter().zip(&values).all(|(a, b)| (a - b).abs() < 0.0011 && (*a == 0.0) == (*b == 0.0)));
    }

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn a_float_is_off_by_a_share_of_its_change_and_a_lone_change_is_exact(
            start in prop_oneof![Just(0.0), -1.0e12..1.0e12, any::<f64>()],
            changes in proptest::collection::vec(prop_oneof![Just(0.0), Just(0.2), -1.0e-9..1.0e-9, any::<f64>()], 40),
        ) {
            let values: Vec<_> = changes.iter().scan(start, |sum, change| { *sum += change; Some(*sum) }).collect();
            for (three, shown) in values.windows(3).zip(&send(&values).0[2..]) {
                let allowed = if three[0] == three[1] { 0.0 } else { (three[2] - three[1]).abs() * TOLERANCE };
                prop_assert!(shown.to_bits() == three[2].to_bits() || (shown - three[2]).abs() <= allowed);
            }
        }
    }
}
