//! The exact bits of the data's plain fields, as 32-bit words.

use glam::{Quat, Vec3};

use crate::data::Ground;
use crate::settings::{BuiltIns, Features};
use crate::values::Look;

pub(super) trait Words<const N: usize>: Sized {
    fn words(self) -> [u32; N];
    fn from_words(words: [u32; N]) -> Self;

    /// Takes a value's words from the front of a stream.
    fn read(stream: &mut impl Iterator<Item = u32>) -> Self {
        Self::from_words(std::array::from_fn(|_| stream.next().unwrap_or_default()))
    }
}

macro_rules! words {
    ($($type:ty, $count:literal, |$value:ident| $there:expr, |$words:pat_param| $back:expr;)*) => {$(
        impl Words<$count> for $type {
            #[inline]
            fn words(self) -> [u32; $count] {
                let $value = self;
                $there
            }

            fn from_words($words: [u32; $count]) -> Self {
                $back
            }
        }
    )*};
}

words! {
    bool, 1, |flag| [flag.into()], |[word]| word != 0;
    f32, 1, |number| [number.to_bits()], |[word]| f32::from_bits(word);
    u64, 2, |number| [number as u32, (number >> 32) as u32], |[low, high]| u64::from(low) | u64::from(high) << 32;
    Vec3, 3, |vector| vector.to_array().map(f32::to_bits), |words| words.map(f32::from_bits).into();
    Quat, 4, |turn| turn.to_array().map(f32::to_bits), |words| Quat::from_array(words.map(f32::from_bits));
    Look, 2, |look| [look.pitch, look.yaw].map(f32::to_bits),
        |[pitch, yaw]| Look { pitch: f32::from_bits(pitch), yaw: f32::from_bits(yaw) };
    Features, 1, |flags| [flags.bits().into()], |[word]| Features::from_bits_retain(word as _);
    BuiltIns, 1, |flags| [flags.bits().into()], |[word]| BuiltIns::from_bits_retain(word as _);
}

/// The last word is 0 for no ground, 1 for a face and 2 for an edge.
impl Words<6> for Option<Ground> {
    #[inline]
    fn words(self) -> [u32; 6] {
        self.map_or([0; 6], |Ground { normal, distance, level, on_edge }| {
            let [x, y, z] = normal.words();
            [x, y, z, distance.to_bits(), level.to_bits(), 1 + u32::from(on_edge)]
        })
    }

    fn from_words([x, y, z, distance, level, kind]: [u32; 6]) -> Self {
        let [distance, level] = [distance, level].map(f32::from_bits);
        (kind > 0).then(|| Ground {
            normal: Vec3::from_words([x, y, z]),
            distance,
            level,
            on_edge: kind == 2,
        })
    }
}
