//! A client's connection: greeting the server, and acknowledging what it sends.

use std::collections::VecDeque;

use kcc_core::Tick;

use crate::wire::input_packet::Ack;
use crate::wire::snapshot_packet::Header;
use crate::wire::{LowBits, Token};

/// How many input packets in a row acknowledge each snapshot packet.
const ACK_COPIES: u8 = 3;
/// The most packets that wait to be acknowledged: as many as one acknowledgement can name.
const MAX_UNACKNOWLEDGED: usize = 33;

#[derive(Debug)]
pub struct Link {
    pub client: Token,
    /// Unknown until the server answers the greeting.
    pub server: Option<Token>,
    /// The tick of the newest packet.
    pub newest: Option<Tick>,
    /// The tick of the packets before that one.
    previous: Option<Tick>,
    /// The sequence numbers received, each with how many more times it is to be acknowledged.
    arrivals: VecDeque<(i64, u8)>,
}

impl Link {
    pub fn new(client: Token) -> Self {
        Self { client, server: None, newest: None, previous: None, arrivals: VecDeque::new() }
    }

    /// The token of the connection, once there is one.
    pub fn token(&self) -> Option<Token> {
        self.server.map(|server| self.client.with(server))
    }

    /// Notes a packet that was read in full.
    pub fn record_packet(&mut self, header: &Header) {
        self.server = Some(header.server);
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
