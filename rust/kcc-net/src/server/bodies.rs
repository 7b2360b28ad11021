//! The bodies of one tick's entries. Clients with the same baseline of a character share one.

use std::ops::Range;

use foldhash::HashMap;
use kcc_core::Tick;

use crate::wire::bits::Writer;
use crate::wire::guess::Baseline;
use crate::wire::quantized::QuantizedSnapshot;
use crate::wire::snapshot_packet::write_body;

#[derive(Debug, Default)]
pub struct Bodies {
    pub bits: Writer,
    /// By the addresses of a snapshot and its baseline, and the baseline's age. No snapshot is made during a send, so
    /// no address is used twice.
    shared: HashMap<(usize, usize, u32), Range<usize>>,
}

/// Where an entry's body is among the bits.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub range: Range<usize>,
    /// If it has a snapshot, the age of its baseline in ticks, or 0 for none.
    pub baseline_age: Option<u32>,
}

impl Bodies {
    pub fn clear(&mut self) {
        self.bits.truncate(0);
        self.shared.clear();
    }

    pub fn write(&mut self, baseline_age: Option<u32>, write: impl FnOnce(&mut Writer)) -> Body {
        let start = self.bits.len();
        write(&mut self.bits);
        Body { range: start..self.bits.len(), baseline_age }
    }

    /// The body that is a snapshot and nothing else.
    pub fn share(&mut self, new: &QuantizedSnapshot, baseline: Option<Baseline>, tick: Tick) -> Body {
        let address = |quantized: &QuantizedSnapshot| std::ptr::from_ref(quantized).addr();
        let (old, age) = baseline.map_or((0, 0), |baseline| (address(baseline.quantized), baseline.age));
        let range = self.shared.entry((address(new), old, age)).or_insert_with(|| {
            let start = self.bits.len();
            write_body(&mut self.bits, None, None, Some((new, baseline)), tick);
            start..self.bits.len()
        });
        Body { range: range.clone(), baseline_age: Some(age) }
    }
}
