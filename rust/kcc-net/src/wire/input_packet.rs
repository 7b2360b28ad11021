//! The input packet, which a client sends every frame.

use kcc_core::Tick;
use kcc_core::data::TickRate;

use super::bits::{Reader, Writer};
use super::digest::Digest;
use super::input::{Action, HeldInput};
use super::sight::Sight;
use super::{Kind, LowBits, Refusal, Slot, Stamp, Token};

/// The most ticks of held input in one packet, for each character, at 60 ticks a second.
pub const MAX_COPIES: u32 = 14;
/// The most actions that either end keeps waiting, for each character.
pub const MAX_ACTIONS: usize = 64;

/// Which of the server's packets have arrived lately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ack {
    pub newest: LowBits<12>,
    /// Bit `n` stands for the packet `n + 1` before the newest.
    pub earlier: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub token: Token,
    pub stamp: Stamp,
    pub ack: Option<Ack>,
    /// The tick of the newest held input.
    pub tick: LowBits<12>,
    pub sight: Option<Sight>,
}

/// An [`Action`] that is sent again and again until the server has it.
#[derive(Clone, Debug, PartialEq)]
pub struct ReliableAction {
    /// Rises with each action, so that the server can recognize a duplicate.
    pub serial: u32,
    /// How many ticks before the packet's tick the action happened.
    pub age: u32,
    /// The action has its own view time, because a shot is judged by what the player saw when firing it.
    pub sight: Option<Sight>,
    pub action: Action,
}

/// The recent inputs of one character, which are sent redundantly to survive packet loss.
#[derive(Clone, Debug, PartialEq)]
pub struct InputWindow {
    pub slot: Slot,
    /// What the client has predicted for the packet's tick.
    pub digest: Option<Digest>,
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
        Sight::write(out, self.sight.as_ref());
    }

    fn read(from: &mut Reader) -> Result<Self, Refusal> {
        let (token, stamp, tick) = (Token::read(from)?, Stamp::read(from)?, LowBits::read(from)?);
        let ack = if from.flag()? {
            Some(Ack { newest: LowBits::read(from)?, earlier: from.golomb(2)? })
        } else {
            None
        };
        let sight = Sight::read(from)?;
        Ok(Self { token, stamp, ack, tick, sight })
    }

    /// The full tick of the newest held input, given the server's present tick.
    pub fn tick_near(&self, now: Tick) -> Option<Tick> {
        u32::try_from(self.tick.near(now.0.into())).ok().map(Tick)
    }
}

impl InputWindow {
    /// Copies that may come too late are added while the held inputs stay within this many bits, at 60 ticks a second.
    const EXTRA_COPIES_BITS: u32 = 64;
    /// The room for held inputs, in bits. It is enough for one of the largest size.
    const HELD_INPUT_BITS: usize = 900 * 8;
    /// The room for actions, in bits.
    const ACTIONS_BITS: usize = 400 * 8;
    /// The room for both together, in bits. With the header, it is less than a packet.
    const TOTAL_BITS: usize = 1100 * 8;

    /// Writes the window, leaving out the copies and actions that exceed the limits above. The copies of up to
    /// `spare_ticks` ago are likely to be in time.
    pub fn write(&self, out: &mut Writer, rate: TickRate, spare_ticks: u32) {
        out.flag(true);
        out.golomb(self.slot.0, 0);
        out.flag(self.digest.is_some());
        self.digest.into_iter().for_each(|digest| digest.write(out));
        let start = out.len();
        for (age, held) in (0..rate.stretch(MAX_COPIES)).zip(&self.held) {
            let room = if age <= spare_ticks {
                Self::HELD_INPUT_BITS
            } else {
                rate.stretch(Self::EXTRA_COPIES_BITS) as usize
            };
            if !append_within(out, start + room, |out| held.write(out, &self.held[..age as usize])) {
                break;
            }
        }
        out.flag(false);

        let (end, mut serial) = ((out.len() + Self::ACTIONS_BITS).min(start + Self::TOTAL_BITS), 0);
        for reliable in self.actions.iter().take(MAX_ACTIONS) {
            let fits = append_within(out, end, |out| {
                out.golomb(reliable.serial.wrapping_sub(std::mem::replace(&mut serial, reliable.serial)), 1);
                out.golomb(reliable.age, 3);
                Sight::write(out, reliable.sight.as_ref());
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
        let digest = from.flag()?.then(|| Digest::read(from)).transpose()?;
        let held = read_items(from, rate.stretch(MAX_COPIES) as usize, HeldInput::read)?;
        let actions = read_items(from, MAX_ACTIONS, |from, earlier: &[ReliableAction]| {
            let serial = earlier.last().map_or(0, |reliable| reliable.serial).wrapping_add(from.golomb(1)?);
            Ok(ReliableAction {
                serial,
                age: from.golomb(3)?,
                sight: Sight::read(from)?,
                action: Action::read(from)?,
            })
        })?;
        Ok(Self { slot, digest, held, actions })
    }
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

/// Reads an item after each set bit. `item` is given the earlier ones, to decode a difference from.
fn read_items<T>(
    from: &mut Reader,
    most: usize,
    item: impl Fn(&mut Reader, &[T]) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    let mut items = Vec::new();
    while from.flag()? {
        if items.len() == most {
            return Err(Refusal::Malformed);
        }
        items.push(item(from, &items)?);
    }
    Ok(items)
}

/// Reads a whole input packet.
pub fn read(mut from: Reader, rate: TickRate) -> Result<(Header, Vec<InputWindow>), Refusal> {
    let header = Header::read(&mut from)?;
    let window = read_items(&mut from, usize::MAX, |from, _| InputWindow::read(from, rate))?;
    from.finish().map(|()| (header, window))
}
