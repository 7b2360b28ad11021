//! The codes for how far a group's numbers are from their guesses.

use super::Refusal;
use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::layout::{Code, Group};

/// The differences of a group's numbers from a guess, zigzagged and padded with zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Errors([u32; Group::MAX_LEN]);

impl Errors {
    pub fn between(numbers: [i32; Group::MAX_LEN], guess: [i32; Group::MAX_LEN]) -> Self {
        Self(std::array::from_fn(|index| zigzag(numbers[index].wrapping_sub(guess[index]))))
    }

    pub fn added_to(self, guess: [i32; Group::MAX_LEN]) -> [i32; Group::MAX_LEN] {
        std::array::from_fn(|index| guess[index].wrapping_add(unzigzag(self.0[index])))
    }

    /// How many bits they have between them.
    pub fn size(self) -> u32 {
        self.0.iter().map(|error| u32::BITS - error.leading_zeros()).sum()
    }

    /// Writes the first `len` of them.
    pub fn write(self, out: &mut Writer, len: usize, code: Code) {
        let errors = &self.0[..len];
        let sparse = |out: &mut Writer, write: &dyn Fn(&mut Writer, u32)| {
            errors.iter().for_each(|&error| _ = out.flag(error != 0).then(|| write(out, error)));
        };
        match code {
            _ if !out.flag(self != Self::default()) => {}
            Code::Exact => sparse(out, &Writer::sized),
            Code::Even(order) => errors.iter().for_each(|&error| out.golomb(error, order)),
            Code::Uneven(orders) => {
                let small: u32 = errors.iter().map(|&error| Writer::golomb_len(error, orders[0])).sum();
                let large = errors
                    .iter()
                    .map(|&error| 1 + error.checked_sub(1).map_or(0, |it| Writer::golomb_len(it, orders[1])));
                if out.flag(large.sum::<u32>() < small) {
                    sparse(out, &|out, error| out.golomb(error - 1, orders[1]));
                } else {
                    errors.iter().for_each(|&error| out.golomb(error, orders[0]));
                }
            }
        }
    }

    pub fn read(from: &mut Reader, len: usize, code: Code) -> Result<Self, Refusal> {
        let mut errors = Self::default();
        if !from.flag()? {
            return Ok(errors);
        }
        let is_sparse = code == Code::Exact || matches!(code, Code::Uneven(_)) && from.flag()?;
        for error in &mut errors.0[..len] {
            *error = match code {
                _ if is_sparse && !from.flag()? => 0,
                Code::Exact => from.sized()?,
                Code::Uneven([_, order]) if is_sparse => from.golomb(order)?.wrapping_add(1),
                Code::Even(order) | Code::Uneven([order, _]) => from.golomb(order)?,
            };
        }
        Ok(errors)
    }
}
