//! The ways in which a row of the state is shown between two states.

use glam::{Quat, Vec2, Vec3};

use super::added::AddedRow;
use super::runs;
use super::state::Anchor;
use super::variables::Variables;
use crate::values::Look;

/// What the two blended states are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Between {
    /// The last two ticks of a character that this machine simulates.
    Ticks,
    /// Two snapshots of a proxy.
    Snapshots,
}

/// An entry of the table's `blend` column.
pub(super) trait Blend<T> {
    /// Whether it applies between ticks too. Otherwise a simulated character shows its last tick's value.
    const BETWEEN_TICKS: bool = false;

    /// `shown` starts as the later value, or as an earlier blend of the same two.
    fn apply(shown: &mut T, from: &T, to: &T, share: f32);

    #[inline]
    fn blend(shown: &mut T, from: &T, to: &T, share: f32, between: Between) {
        if Self::BETWEEN_TICKS || between == Between::Snapshots {
            Self::apply(shown, from, to, share);
        }
    }
}

/// The earlier value, until the later state is reached.
pub(super) struct Earlier;

impl<T: Clone> Blend<T> for Earlier {
    fn apply(shown: &mut T, from: &T, _: &T, share: f32) {
        if share < 1.0 {
            shown.clone_from(from);
        }
    }
}

/// The later value all the way.
pub(super) struct Later;

impl<T> Blend<T> for Later {
    fn apply(_: &mut T, _: &T, _: &T, _: f32) {}
}

/// A straight line, which ends on the later value's exact bits.
pub(super) struct Linear;

macro_rules! linear {
    ($($type:ty),*) => {$(
        impl Blend<$type> for Linear {
            const BETWEEN_TICKS: bool = true;

            fn apply(shown: &mut $type, &from: &$type, &to: &$type, share: f32) {
                *shown = if share < 1.0 { from + (to - from) * share } else { to };
            }
        }
    )*};
}

linear!(f32, Vec2, Vec3);

/// The shortest arc between two rotations.
pub(super) struct Spherical;

impl Blend<Quat> for Spherical {
    const BETWEEN_TICKS: bool = true;

    fn apply(shown: &mut Quat, from: &Quat, to: &Quat, share: f32) {
        if from != to {
            *shown = from.slerp(*to, share);
        }
    }
}

/// The shortest turn between two looks. Between ticks the render update works the look out itself, because it
/// also shows turns that no tick has applied yet.
pub(super) struct ShortestTurn;

impl Blend<Look> for ShortestTurn {
    fn apply(shown: &mut Look, from: &Look, to: &Look, share: f32) {
        *shown = from.lerp(*to, share);
    }
}

/// A heading, of which 65,536 steps make a turn.
impl Blend<u32> for ShortestTurn {
    fn apply(shown: &mut u32, &from: &u32, &to: &u32, share: f32) {
        let turn = f32::from(to.wrapping_sub(from) as i16) * share;
        *shown = (from as u16).wrapping_add_signed(turn as i16).into();
    }
}

/// A straight line on a movement base that both states have. Otherwise the earlier base, until the later state.
pub(super) struct OnSameBase;

impl Blend<Option<Anchor>> for OnSameBase {
    fn apply(shown: &mut Option<Anchor>, from: &Option<Anchor>, to: &Option<Anchor>, share: f32) {
        if share < 1.0 {
            shown.clone_from(from);
            if let Some((shown, to)) =
                shown.as_mut().zip(to.as_ref()).filter(|(from, to)| from.body == to.body)
            {
                shown.offset = shown.offset.lerp(to.offset, share);
            }
        }
    }
}

/// Each script variable as its type allows. One that the earlier state lacks has its later value.
pub(super) struct ByKey;

impl Blend<Variables> for ByKey {
    const BETWEEN_TICKS: bool = true;

    fn apply(shown: &mut Variables, from: &Variables, to: &Variables, share: f32) {
        if from != to {
            for later in runs::each_variable(to).filter(|entries| AddedRow::of(entries[0].0).is_none()) {
                let earlier = runs::entries_at(from, later[0].0);
                if earlier != later {
                    runs::blend(shown, earlier, later, share);
                }
            }
        }
    }
}
