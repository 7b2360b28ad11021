//! The input packet, which a client sends every frame.

use kcc_core::Tick;
use kcc_core::data::{Moment, TickRate};

use super::bits::{Reader, Writer};
use super::input::{Action, HeldInput};
use super::{Kind, LowBits, Refusal, Slot, Stamp, Token};

/// The most ticks of held input in one packet, for each character, at 60 ticks a second.
pub const MAX_COPIES: u32 = 8;
/// How many ticks early an input's first copy is meant to arrive at that rate. So many more copies are in time too, and
/// are left out only if they do not fit. At 5% loss, all three are lost once in 8,000 ticks.
pub const SPARE_TICKS: u32 = 2;
/// The most actions that either end keeps waiting, for each character.
pub const MAX_ACTIONS: usize = 64;
/// The view time is sent in this many steps to a tick. A step is 6 mm of a run at 6 m/s and 60 ticks a
/// second.
pub const SEEN_STEPS: u32 = 16;
/// The Golomb order of the view time's age, which suits up to 32 ticks.
const SEEN_ORDER: u32 = 9;
/// The same for what is predicted, which is drawn between one and two ticks before the input.
const DRAWN_ORDER: u32 = 4;

/// How long before a tick the player saw what its machine interpolates and what it predicts, in [`SEEN_STEPS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeenAge {
    pub interpolated: u32,
    pub predicted: u32,
}

/// Which of the server's packets have arrived lately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ack {
    pub newest: LowBits<12>,
    /// Bit `n` stands for the packet `n + 1` before the newest.
    pub earlier: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub token: Token,
    pub stamp: Stamp,
    pub ack: Option<Ack>,
    /// The tick of the newest held input.
    pub tick: LowBits<12>,
    pub seen_age: Option<SeenAge>,
}

/// An [`Action`] that is sent again and again until the server has it.
#[derive(Clone, Debug, PartialEq)]
pub struct ReliableAction {
    /// Rises with each action, so that the server can recognize a duplicate.
    pub serial: u32,
    /// How many ticks before the packet's tick the action happened.
    pub age: u32,
    /// The action has its own view time, because a shot is judged by what the player saw when firing it.
    pub seen_age: Option<SeenAge>,
    pub action: Action,
}

/// The recent inputs of one character, which are sent redundantly to survive packet loss.
#[derive(Clone, Debug, PartialEq)]
pub struct InputWindow {
    pub slot: Slot,
    /// The held inputs of the packet's tick and the ones before it, newest first.
    pub held: Vec<HeldInput>,
    /// Oldest first.
    pub actions: Vec<ReliableAction>,
}

impl Header {
    /// Starts a packet. Any number of [`InputWindow`]s follow, and a clear bit ends it.
    pub fn write(&self, out: &mut Writer) {
        Kind::Input.begin(out);
        self.token.write(out);
        self.stamp.write(out);
        self.tick.write(out);
        out.flag(self.ack.is_some());
        if let Some(ack) = self.ack {
            ack.newest.write(out);
            out.golomb(ack.earlier, 2);
        }
        write_seen_age(out, self.seen_age);
    }

    fn read(from: &mut Reader) -> Result<Self, Refusal> {
        let (token, stamp, tick) = (Token::read(from)?, Stamp::read(from)?, LowBits::read(from)?);
        let ack = if from.flag()? {
            Some(Ack { newest: LowBits::read(from)?, earlier: from.golomb(2)? })
        } else {
            None
        };
        let seen_age = read_seen_age(from)?;
        Ok(Self { token, stamp, ack, tick, seen_age })
    }

    /// The full tick of the newest held input, given the server's present tick.
    pub fn tick_near(&self, now: Tick) -> Option<Tick> {
        u32::try_from(self.tick.near(now.0.into())).ok().map(Tick)
    }
}

impl InputWindow {
    /// Further copies are added while the held inputs stay within this many bits, at 60 ticks a second.
    const EXTRA_COPIES_BITS: u32 = 120;
    /// The room for held inputs, in bits. It is enough for one of the largest size.
    const HELD_INPUT_BITS: usize = 900 * 8;
    /// The room for actions, in bits.
    const ACTIONS_BITS: usize = 400 * 8;
    /// The room for both together, in bits. With the header, it is less than a packet.
    const TOTAL_BITS: usize = 1160 * 8;

    /// Writes the window, leaving out the copies and actions that exceed the limits above.
    pub fn write(&self, out: &mut Writer, rate: TickRate) {
        out.flag(true);
        out.golomb(self.slot.0, 0);
        let (start, mut newer) = (out.len(), None);
        for (age, held) in (0..rate.stretch(MAX_COPIES)).zip(&self.held) {
            let is_in_time = age <= rate.stretch(SPARE_TICKS);
            let room = if is_in_time {
                Self::HELD_INPUT_BITS
            } else {
                rate.stretch(Self::EXTRA_COPIES_BITS) as usize
            };
            if !append_within(out, start + room, |out| held.write(out, newer.replace(held))) {
                break;
            }
        }
        out.flag(false);

        let (end, mut serial) = ((out.len() + Self::ACTIONS_BITS).min(start + Self::TOTAL_BITS), 0);
        for reliable in self.actions.iter().take(MAX_ACTIONS) {
            let fits = append_within(out, end, |out| {
                out.golomb(reliable.serial.wrapping_sub(std::mem::replace(&mut serial, reliable.serial)), 1);
                out.golomb(reliable.age, 3);
                write_seen_age(out, reliable.seen_age);
                reliable.action.write(out);
            });
            if !fits {
                break;
            }
        }
        out.flag(false);
    }

    fn read(from: &mut Reader, rate: TickRate) -> Result<Self, Refusal> {
        let slot = Slot(from.golomb(0)?);
        let held = read_items(from, rate.stretch(MAX_COPIES) as usize, HeldInput::read)?;
        let actions = read_items(from, MAX_ACTIONS, |from, last: Option<&ReliableAction>| {
            let serial = last.map_or(0, |reliable| reliable.serial).wrapping_add(from.golomb(1)?);
            Ok(ReliableAction {
                serial,
                age: from.golomb(3)?,
                seen_age: read_seen_age(from)?,
                action: Action::read(from)?,
            })
        })?;
        Ok(Self { slot, held, actions })
    }
}

impl SeenAge {
    /// The ages, at a tick, of the two moments that were drawn.
    pub fn of(tick: Tick, interpolated: Moment, predicted: Option<Moment>) -> Self {
        let age =
            |seen: Moment| ((tick.since(seen.tick) as f32 - seen.share) * SEEN_STEPS as f32).round() as u32;
        Self { interpolated: age(interpolated), predicted: predicted.map_or(SEEN_STEPS, age) }
    }
}

fn write_seen_age(out: &mut Writer, age: Option<SeenAge>) {
    out.flag(age.is_some());
    if let Some(age) = age {
        out.golomb(age.interpolated, SEEN_ORDER);
        out.golomb(age.predicted.saturating_sub(SEEN_STEPS), DRAWN_ORDER);
    }
}

fn read_seen_age(from: &mut Reader) -> Result<Option<SeenAge>, Refusal> {
    if !from.flag()? {
        return Ok(None);
    }
    let interpolated = from.golomb(SEEN_ORDER)?;
    Ok(Some(SeenAge { interpolated, predicted: from.golomb(DRAWN_ORDER)?.saturating_add(SEEN_STEPS) }))
}

/// Writes a set bit and an item, and takes both back if they end past the bit `end`.
fn append_within(out: &mut Writer, end: usize, item: impl FnOnce(&mut Writer)) -> bool {
    let start = out.len();
    out.flag(true);
    item(out);
    let fits = out.len() <= end;
    if !fits {
        out.truncate(start);
    }
    fits
}

/// Reads an item after each set bit. `item` is given the previous one, to decode a difference from.
fn read_items<T>(
    from: &mut Reader,
    most: usize,
    item: impl Fn(&mut Reader, Option<&T>) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    let mut items = Vec::new();
    while from.flag()? {
        if items.len() == most {
            return Err(Refusal::Malformed);
        }
        items.push(item(from, items.last())?);
    }
    Ok(items)
}

/// Reads a whole input packet.
pub fn read(mut from: Reader, rate: TickRate) -> Result<(Header, Vec<InputWindow>), Refusal> {
    let header = Header::read(&mut from)?;
    let window = read_items(&mut from, usize::MAX, |from, _| InputWindow::read(from, rate))?;
    from.finish().map(|()| (header, window))
}
