//! Packets that wait for the session. They may arrive while it is running a script.

use std::collections::HashMap;

use kcc_core::PeerId;
use kcc_core::data::TickRate;
use kcc_net::{BadLink, CharacterId, LinkConditions, MAX_PACKET_BYTES, MAX_SNAPSHOT_BYTES};

/// The most packets that wait from one peer, and the most snapshots of one character, at 60 ticks a second. It is
/// above what the session takes in a tick, so that the session still sees a flood and reports it.
const MAX_WAITING: u32 = 512;

/// Something on its way in or out.
pub enum Mail {
    Packet(PeerId, Vec<u8>),
    Snapshot(CharacterId, Vec<u8>),
    Outgoing(PeerId, Vec<u8>),
}

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Peer(PeerId),
    Character(CharacterId),
}

pub struct Mailbox {
    waiting: Vec<Mail>,
    counts: HashMap<Source, u32>,
    pub tick_rate: TickRate,
    /// The made-up bad link of the project's debug settings, with the time in seconds.
    link: Option<LinkConditions>,
    now: f64,
    delayed: BadLink<Mail>,
}

impl Mailbox {
    pub fn new(seed: u64) -> Self {
        Self {
            waiting: Vec::new(),
            counts: HashMap::new(),
            tick_rate: TickRate::default(),
            link: None,
            now: 0.0,
            delayed: BadLink::new(seed),
        }
    }

    /// Drops the packets of the old connection. Spawn state may already be here for the new one, and stays.
    pub fn restart(&mut self, seed: u64) {
        self.waiting.retain(|mail| matches!(mail, Mail::Snapshot(..)));
        self.delayed = BadLink::new(seed);
    }

    pub fn set_link(&mut self, link: Option<LinkConditions>, now: f64) {
        (self.link, self.now) = (link, now);
    }

    pub fn has_bad_link(&self) -> bool {
        self.link.is_some()
    }

    pub fn post(&mut self, mut mail: Mail) {
        let (source, bytes, limit) = match &mut mail {
            Mail::Packet(peer, bytes) | Mail::Outgoing(peer, bytes) => {
                (Source::Peer(*peer), bytes, MAX_PACKET_BYTES)
            }
            Mail::Snapshot(id, bytes) => (Source::Character(*id), bytes, MAX_SNAPSHOT_BYTES),
        };
        // One byte too many is enough for the session to refuse it.
        if bytes.len() > limit {
            *bytes = bytes[..=limit].to_vec();
        }
        let count = self.counts.entry(source).or_default();
        *count = count.saturating_add(1);
        match self.link {
            _ if *count > self.tick_rate.stretch(MAX_WAITING) => {}
            Some(conditions) => self.delayed.push(mail, self.now, conditions),
            None => self.waiting.push(mail),
        }
    }

    pub fn take_due(&mut self) -> Vec<Mail> {
        self.counts.clear();
        std::iter::from_fn(|| self.delayed.pop(self.now)).chain(self.waiting.drain(..)).collect()
    }
}
