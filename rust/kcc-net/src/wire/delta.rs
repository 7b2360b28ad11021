//! Delta compression: a [`QuantizedSnapshot`] written as its errors against guesses from a baseline.

use kcc_core::Tick;

use super::bits::{Reader, Writer};
use super::errors::Errors;
use super::guess::Baseline;
use super::layout::{BUSY, Field, Group, QUIET};
use super::quantized::{Precision, QuantizedSnapshot};
use super::{Refusal, attachments};

/// Writes the snapshot of `tick`. A baseline must be of the same precision.
pub fn write(out: &mut Writer, new: &QuantizedSnapshot, baseline: Option<Baseline>, tick: Tick) {
    let baseline = baseline.unwrap_or_else(|| {
        out.bits(new.precision as u64, 2);
        Baseline::blank(new.precision)
    });
    let old = baseline.quantized;
    let quiet = QUIET[0].range().start..;
    let has_quiet = out.flag(new.numbers[quiet.clone()] != old.numbers[quiet] || new.flags != old.flags);
    if has_quiet {
        out.flag(new.flags.is_grounded);
        out.flag(new.flags.is_on_edge);
        out.flag(new.flags.is_resting);
    }
    for &group in BUSY.iter().filter(|group| new.flags.is_grounded || group.field != Field::Ground) {
        write_group(out, group, new, baseline);
    }
    if has_quiet {
        QUIET.iter().for_each(|&group| write_group(out, group, new, baseline));
    }
    attachments::write(out, &new.attachments, baseline, tick);
}

/// Reads and validates the snapshot of `tick`.
pub fn read(from: &mut Reader, baseline: Option<Baseline>, tick: Tick) -> Result<QuantizedSnapshot, Refusal> {
    let baseline = match baseline {
        Some(baseline) => baseline,
        None => Baseline::blank(Precision::ALL[from.bits(2)? as usize]),
    };
    let mut new = baseline.quantized.clone();
    let has_quiet = from.flag()?;
    if has_quiet {
        let flags = &mut new.flags;
        (flags.is_grounded, flags.is_on_edge, flags.is_resting) = (from.flag()?, from.flag()?, from.flag()?);
    }
    for &group in BUSY {
        if new.flags.is_grounded || group.field != Field::Ground {
            read_group(from, group, &mut new, baseline)?;
        } else {
            new.numbers[group.range()].fill(0);
        }
    }
    if has_quiet {
        QUIET.iter().try_for_each(|&group| read_group(from, group, &mut new, baseline))?;
    }
    attachments::read(from, &mut new.attachments, baseline, tick)?;
    new.validate().map(|()| new).map_err(|_| Refusal::Malformed)
}

fn write_group(out: &mut Writer, group: Group, new: &QuantizedSnapshot, baseline: Baseline) {
    let [first, second] = baseline.guesses(group, new).map(|guess| Errors::between(new.group(group), guess));
    let errors = if first != second && out.flag(second.size() <= first.size()) { second } else { first };
    errors.write(out, group.range().len(), new.precision.code(group.field));
}

fn read_group(
    from: &mut Reader,
    group: Group,
    new: &mut QuantizedSnapshot,
    baseline: Baseline,
) -> Result<(), Refusal> {
    let ([first, second], len) = (baseline.guesses(group, new), group.range().len());
    let guess = if first != second && from.flag()? { second } else { first };
    let numbers = Errors::read(from, len, new.precision.code(group.field))?.added_to(guess);
    new.numbers[group.range()].copy_from_slice(&numbers[..len]);
    Ok(())
}
