//! Which of the packets sent to a client have arrived.

use std::collections::VecDeque;

use kcc_core::Tick;

use crate::context::Context;
use crate::stats::Smoothed;
use crate::wire::input_packet::Ack;
use crate::wire::snapshot_packet::BRIEF_SPAN;

/// How many packets are remembered at 60 ticks a second, and at most. Both are well within the range of an [`Ack`]'s
/// number.
const REMEMBERED: (u32, u32) = (1024, 2048);

#[derive(Debug, Default)]
pub struct AckTracker {
    /// The sequence number of the first packet in the list.
    first: i64,
    packets: VecDeque<Sent>,
    pub round_trip: Smoothed,
    /// The start of the latest epoch that the client is known to have.
    pub epoch: Option<Tick>,
    /// The sequence number and the tick of the newest packet that it is known to have.
    newest: Option<(i64, Tick)>,
}

#[derive(Debug)]
struct Sent {
    frame: i64,
    tick: Tick,
    /// The start of the epoch that it carried.
    epoch: Option<Tick>,
    has_arrived: bool,
}

impl AckTracker {
    /// The sequence number of the next packet.
    pub fn next(&self) -> i64 {
        self.first + self.packets.len() as i64
    }

    /// Notes that the next packet has gone out.
    pub fn record(&mut self, context: &Context, epoch: Option<Tick>) {
        if self.packets.len() >= context.config.rate().stretch(REMEMBERED.0).min(REMEMBERED.1) as usize {
            self.packets.pop_front();
            self.first += 1;
        }
        self.packets.push_back(Sent { frame: context.frame, tick: context.tick, epoch, has_arrived: false });
    }

    pub fn acknowledge(&mut self, context: &Context, ack: Ack) {
        let newest = ack.newest.at_most(self.next() - 1);
        if let Some(frame) = self.mark(newest) {
            self.round_trip.add(context.config.seconds(context.frame - frame));
        }
        for bit in (0..u32::BITS).filter(|bit| ack.earlier >> bit & 1 == 1) {
            self.mark(newest - 1 - i64::from(bit));
        }
    }

    /// Whether the client can tell the next packet's sequence number and tick from their low bits.
    pub fn allows_brief_header(&self, tick: Tick) -> bool {
        self.newest
            .is_some_and(|(sequence, then)| (self.next() - sequence).max(tick.since(then)) < BRIEF_SPAN)
    }

    /// Whether a packet is no newer than the newest that has been acknowledged.
    pub fn may_have_arrived(&self, sequence: i64) -> bool {
        self.newest.is_some_and(|newest| sequence <= newest.0)
    }

    pub fn has_arrived(&self, sequence: i64) -> bool {
        self.index(sequence).is_some_and(|index| self.packets[index].has_arrived)
    }

    /// Marks a packet as acknowledged. The first time, returns the frame in which it was sent.
    fn mark(&mut self, sequence: i64) -> Option<i64> {
        let index = self.index(sequence)?;
        let packet = &mut self.packets[index];
        self.epoch = self.epoch.max(packet.epoch);
        self.newest = self.newest.max(Some((sequence, packet.tick)));
        (!std::mem::replace(&mut packet.has_arrived, true)).then_some(packet.frame)
    }

    fn index(&self, sequence: i64) -> Option<usize> {
        usize::try_from(sequence - self.first).ok().filter(|&index| index < self.packets.len())
    }
}
