//! One character as one client knows it.

use std::collections::VecDeque;
use std::sync::Arc;

use kcc_core::Tick;

use super::capture::Capture;
use super::inbox::Inbox;
use super::ledger::Ledger;
use crate::context::Context;
use crate::wire::bits::Writer;
use crate::wire::delta::Baseline;
use crate::wire::image::Image;
use crate::wire::update::{self, Briefing};
use crate::wire::{MAX_BASELINES, Slot};

#[derive(Debug)]
pub struct View {
    pub slot: Slot,
    /// Present if the client has input authority. A change of authority closes the view and opens another.
    pub inbox: Option<Box<Inbox>>,
    /// Grows for as long as news is held back, and decides whose goes first.
    pub urgency: f32,
    /// Absent once the view is closed.
    briefing: Option<Briefing>,
    /// The first packet that could carry the briefing or the closing, until one that did has arrived.
    untold_since: Option<i64>,
    image: Option<Arc<Image>>,
    /// The newest entry known to have arrived.
    baseline: Option<Told>,
    /// The entries sent after it, oldest first.
    unconfirmed: VecDeque<Told>,
}

#[derive(Debug)]
struct Told {
    sequence: i64,
    tick: Tick,
    image: Option<Arc<Image>>,
}

impl View {
    pub fn new(slot: Slot, is_owner: bool) -> Self {
        Self {
            slot,
            inbox: is_owner.then(Box::default),
            urgency: 0.0,
            briefing: None,
            untold_since: None,
            image: None,
            baseline: None,
            unconfirmed: VecDeque::new(),
        }
    }

    pub fn is_owner(&self) -> bool {
        self.inbox.is_some()
    }

    pub fn briefing(&self) -> Option<&Briefing> {
        self.briefing.as_ref()
    }

    /// Takes in the character as it is now.
    pub fn show(&mut self, capture: &Capture, ledger: &Ledger) {
        let fingerprints = self.is_owner().then_some(capture.fingerprints);
        if self
            .briefing
            .as_ref()
            .is_none_or(|old| old.name != capture.name || old.fingerprints != fingerprints)
        {
            self.briefing = Some(Briefing { name: capture.name.clone(), fingerprints });
            self.untold_since = Some(ledger.next());
        }
        self.image.clone_from(if self.inbox.is_some() { &capture.for_owner } else { &capture.for_proxies });
    }

    /// From now on, all there is to tell is that the slot is closed.
    pub fn closed(self, ledger: &Ledger) -> Self {
        Self { untold_since: Some(ledger.next()), ..Self::new(self.slot, false) }
    }

    /// Takes in which packets have arrived.
    pub fn confirm(&mut self, ledger: &Ledger) {
        if let Some(index) = self.unconfirmed.iter().rposition(|told| ledger.has_arrived(told.sequence)) {
            let arrived = self.unconfirmed[index].sequence;
            self.untold_since.take_if(|since| *since <= arrived);
            self.baseline = self.unconfirmed.drain(..=index).next_back();
        }
    }

    /// An owner always gets an entry, because it may have predicted a change that did not happen.
    pub fn has_news(&self) -> bool {
        let known = self.baseline.as_ref().and_then(|told| told.image.as_ref());
        let is_stale =
            self.image.as_ref().is_some_and(|image| known.is_none_or(|known| !Arc::ptr_eq(image, known)));
        self.is_owner() || self.untold_since.is_some() || is_stale
    }

    /// Writes the body of this tick's entry. Returns the age of its baseline in ticks, or 0 if it has none.
    pub fn write(&self, context: &Context, out: &mut Writer) -> u32 {
        let baseline = self.baseline.as_ref().and_then(|told| {
            let image = told.image.as_deref()?;
            let age = u32::try_from(context.tick.since(told.tick)).ok().filter(|&age| age > 0)?;
            let baseline = Baseline { image, age_seconds: context.config.seconds(age.into()) };
            (image.precision == self.image.as_ref()?.precision).then_some((baseline, age))
        });
        let briefing = self.briefing.as_ref().filter(|_| self.untold_since.is_some());
        let image = self.image.as_deref().map(|image| (image, baseline.map(|found| found.0)));
        update::write_body(
            out,
            briefing,
            self.inbox.as_ref().map(|inbox| inbox.receipt()),
            image,
            context.tick,
        );
        baseline.map_or(0, |found| found.1)
    }

    /// Notes that the entry went out in a packet.
    pub fn record(&mut self, sequence: i64, tick: Tick) {
        self.urgency = 0.0;
        self.unconfirmed.push_back(Told { sequence, tick, image: self.image.clone() });
        if self.unconfirmed.len() >= MAX_BASELINES - 1 {
            // The client may have had them all, and dropped the baseline to make room.
            self.unconfirmed.pop_front();
            self.baseline = None;
        }
    }
}
