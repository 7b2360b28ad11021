//! Which of the packets sent to a client have arrived.

use std::collections::VecDeque;

use crate::context::Context;
use crate::stats::Smoothed;
use crate::wire::input_packet::Ack;

/// How many packets are remembered. It is well within the range of an [`Ack`]'s number.
const REMEMBERED: usize = 1024;

#[derive(Debug, Default)]
pub struct AckTracker {
    /// The sequence number of the first packet in the list.
    first: i64,
    packets: VecDeque<Sent>,
    pub round_trip: Smoothed,
}

#[derive(Debug)]
struct Sent {
    frame: i64,
    has_arrived: bool,
}

impl AckTracker {
    /// The sequence number of the next packet.
    pub fn next(&self) -> i64 {
        self.first + self.packets.len() as i64
    }

    /// Notes that the next packet has gone out.
    pub fn record(&mut self, frame: i64) {
        if self.packets.len() == REMEMBERED {
            self.packets.pop_front();
            self.first += 1;
        }
        self.packets.push_back(Sent { frame, has_arrived: false });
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

    pub fn has_arrived(&self, sequence: i64) -> bool {
        self.index(sequence).is_some_and(|index| self.packets[index].has_arrived)
    }

    /// Marks a packet as acknowledged. The first time, returns the frame in which it was sent.
    fn mark(&mut self, sequence: i64) -> Option<i64> {
        let index = self.index(sequence)?;
        let packet = &mut self.packets[index];
        (!std::mem::replace(&mut packet.has_arrived, true)).then_some(packet.frame)
    }

    fn index(&self, sequence: i64) -> Option<usize> {
        usize::try_from(sequence - self.first).ok().filter(|&index| index < self.packets.len())
    }
}
