//! What a player saw while making an input, by which the server judges its shots.

use glam::{IVec3, Vec3};
use kcc_core::Tick;
use kcc_core::data::{Moment, Shared};

use super::bits::{Reader, Writer};
use super::{Refusal, Slot};

/// The view time is sent in this many steps to a tick. A step is 6 mm of a run at 6 m/s and 60 ticks a
/// second.
pub const SEEN_STEPS: u32 = 16;
/// The Golomb order of the view time's age, which suits up to 32 ticks.
const SEEN_ORDER: u32 = 9;
/// The same for what is predicted, which is drawn between one and two ticks before the input.
const DRAWN_ORDER: u32 = 4;
/// The most offsets in a sight.
const MAX_OFFSETS: usize = 4;
/// An offset has this many steps to a metre, and at most so many along each axis.
const OFFSET_STEPS: (f32, i32) = (128.0, 1024);
const OFFSET_ORDER: u32 = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    /// How long before the tick the player saw what its machine interpolates and what it predicts, in [`SEEN_STEPS`].
    pub ages: [u32; 2],
    offsets: Shared<(Slot, IVec3)>,
}

impl Sight {
    /// What was drawn before a tick: at which two moments, and how far some proxies were from their places at the first.
    pub fn new(
        tick: Tick,
        (interpolated, predicted): (Moment, Option<Moment>),
        offsets: impl IntoIterator<Item = (Slot, Vec3)>,
    ) -> Self {
        let age =
            |seen: Moment| ((tick.since(seen.tick) as f32 - seen.share) * SEEN_STEPS as f32).round() as u32;
        let steps = |offset: Vec3| bounded((offset * OFFSET_STEPS.0).round().as_ivec3());
        let offsets = offsets.into_iter().map(|(slot, offset)| (slot, steps(offset)));
        Self {
            ages: [age(interpolated), predicted.map_or(SEEN_STEPS, age)],
            offsets: offsets.filter(|each| each.1 != IVec3::ZERO).take(MAX_OFFSETS).collect(),
        }
    }

    pub fn offsets(&self) -> impl Iterator<Item = (Slot, Vec3)> {
        self.offsets.iter().map(|&(slot, steps)| (slot, steps.as_vec3() / OFFSET_STEPS.0))
    }

    pub fn write(out: &mut Writer, sight: Option<&Self>) {
        if !out.flag(sight.is_some_and(|sight| sight.offsets.is_empty())) {
            out.golomb(sight.map_or(0, |sight| sight.offsets.len() as u32), 0);
        }
        let Some(Self { ages, offsets }) = sight else { return };
        out.golomb(ages[0], SEEN_ORDER);
        out.golomb(ages[1].saturating_sub(SEEN_STEPS), DRAWN_ORDER);
        for (slot, steps) in offsets.iter() {
            out.golomb(slot.0, 3);
            steps.to_array().into_iter().for_each(|part| out.signed(part, OFFSET_ORDER));
        }
    }

    pub fn read(from: &mut Reader) -> Result<Option<Self>, Refusal> {
        let is_plain = from.flag()?;
        let count = if is_plain { 0 } else { from.count(MAX_OFFSETS)? };
        if !is_plain && count == 0 {
            return Ok(None);
        }
        let ages = [from.golomb(SEEN_ORDER)?, from.golomb(DRAWN_ORDER)?.saturating_add(SEEN_STEPS)];
        let offsets = (0..count).map(|_| {
            let slot = Slot(from.golomb(3)?);
            let mut part = || from.signed(OFFSET_ORDER);
            Ok((slot, bounded(IVec3::new(part()?, part()?, part()?))))
        });
        Ok(Some(Self { ages, offsets: offsets.collect::<Result<_, _>>()? }))
    }
}

fn bounded(steps: IVec3) -> IVec3 {
    steps.clamp(IVec3::splat(-OFFSET_STEPS.1), IVec3::splat(OFFSET_STEPS.1))
}
