//! A client's connection: greeting the server, and acknowledging what it sends.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kcc_core::Tick;

use crate::wire::input_packet::Ack;
use crate::wire::snapshot_packet::{Header, MAX_PACKETS_IN_A_TICK};
use crate::wire::{LowBits, Token};

/// How many input packets in a row acknowledge each snapshot packet.
const ACK_COPIES: u8 = 3;
/// The most packets that wait to be acknowledged: as many as one acknowledgement can name.
const MAX_UNACKNOWLEDGED: usize = 33;
/// The most ticks whose missing packets are waited for.
const MAX_PARTIAL_TICKS: usize = 32;

#[derive(Debug)]
pub struct Link {
    pub client: Token,
    /// The header of the newest packet. There is none until the server answers the greeting.
    pub header: Option<Header>,
    /// The tick of the newest packet.
    pub newest: Option<Tick>,
    /// The tick of the packets before that one.
    previous: Option<Tick>,
    /// The newest tick of which every packet has come, with nothing left out that this client awaits.
    pub complete: Option<Tick>,
    /// The later ticks of which some have come.
    partial: BTreeMap<Tick, Parts>,
    /// The sequence numbers received, each with how many more times it is to be acknowledged.
    arrivals: VecDeque<(i64, u8)>,
}

/// The sequence numbers of one tick's packets that have come, and how many there are, once the last has said so.
#[derive(Debug, Default)]
struct Parts(BTreeSet<i64>, Option<usize>);

impl Link {
    pub fn new(client: Token) -> Self {
        let (header, newest, previous, complete, partial, arrivals) = Default::default();
        Self { client, header, newest, previous, complete, partial, arrivals }
    }

    /// The token of the connection, once there is one.
    pub fn token(&self) -> Option<Token> {
        self.header.map(|header| self.client.with(header.server))
    }

    /// Notes a packet that was read in full. The last of a complete tick says how many came before it.
    pub fn record_packet(&mut self, header: &Header, earlier_packets: Option<usize>) {
        self.count_part(header, earlier_packets);
        if self.header.is_none_or(|newest| newest.sequence < header.sequence) {
            self.header = Some(*header);
        }
        if Some(header.tick) > self.newest {
            self.previous = self.newest.replace(header.tick);
        }
        if self.arrivals.len() == MAX_UNACKNOWLEDGED {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back((header.sequence, ACK_COPIES));
    }

    /// The tick of the latest packet that is known to precede this tick.
    pub fn packet_tick_before(&self, tick: Tick) -> Option<Tick> {
        [self.newest, self.previous].into_iter().flatten().find(|&server_tick| server_tick < tick)
    }

    fn count_part(&mut self, header: &Header, earlier_packets: Option<usize>) {
        let Parts(arrived, total) = self.partial.entry(header.tick).or_default();
        arrived.extend((arrived.len() < MAX_PACKETS_IN_A_TICK).then_some(header.sequence));
        *total = total.or(earlier_packets.map(|count| count + 1));
        if *total == Some(arrived.len()) {
            self.complete = self.complete.max(Some(header.tick));
        }
        self.partial.retain(|&tick, _| Some(tick) > self.complete);
        if self.partial.len() > MAX_PARTIAL_TICKS {
            self.partial.pop_first();
        }
    }

    /// The ack for the next input packet.
    pub fn take_ack(&mut self) -> Option<Ack> {
        let newest = self.arrivals.iter().map(|arrival| arrival.0).max()?;
        let mut earlier = 0;
        self.arrivals.retain_mut(|(sequence, copies)| {
            let bit = u32::try_from(newest - 1 - *sequence).ok().and_then(|place| 1_u32.checked_shl(place));
            earlier |= bit.unwrap_or(0);
            *copies -= 1;
            *copies > 0
        });
        Some(Ack { newest: LowBits::of(newest), earlier })
    }
}
