//! The parts of a snapshot that are not plain numbers, written as their changes from a baseline's.

use std::sync::Arc;

use kcc_core::settings::{Setting, Visitor};
use kcc_core::{Settings, Tick};

use super::bits::{Reader, Writer};
use super::guess::Baseline;
use super::lists::{read_list, write_list};
use super::quantized::{Attachments, MAX_INTERACTIONS};
use super::{Refusal, events, ramps, variables};

pub fn write(out: &mut Writer, new: &Attachments, baseline: Baseline, tick: Tick) {
    let (old, kept_events) = (&baseline.quantized.attachments, events::unexpired(baseline, tick));
    let has_news = *new.events != *kept_events;
    let has_rare = new.anchor != old.anchor
        || new.interactions != old.interactions
        || new.settings != old.settings
        || new.names != old.names;
    if !out.flag(has_news || has_rare || new.variables != old.variables || new.ramps != old.ramps) {
        return;
    }
    variables::write(out, &new.variables, &old.variables);
    ramps::write(out, &new.ramps, &old.ramps, tick);
    if out.flag(has_rare) {
        if out.flag(new.anchor != old.anchor) {
            out.serialized(&new.anchor);
        }
        write_list(out, &new.interactions, &old.interactions, |out, entry, _| out.serialized(entry));
        if out.flag(new.settings != old.settings) {
            write_settings(out, &new.settings, &old.settings);
        }
        write_list(out, &new.names, &old.names, |out, name, _| out.name(name));
    }
    if out.flag(has_news) {
        events::write(out, (&new.events, &new.names), kept_events, tick);
    }
}

/// Turns a copy of the baseline's attachments into the new ones.
pub fn read(from: &mut Reader, all: &mut Attachments, baseline: Baseline, tick: Tick) -> Result<(), Refusal> {
    let kept_events = events::unexpired(baseline, tick);
    if kept_events.len() < all.events.len() {
        all.events = kept_events.to_vec().into();
    }
    if !from.flag()? {
        return Ok(());
    }
    variables::read(from, &mut all.variables)?;
    ramps::read(from, &mut all.ramps, tick)?;
    if from.flag()? {
        if from.flag()? {
            all.anchor = from.serialized()?;
        }
        read_list(from, &mut all.interactions, MAX_INTERACTIONS, |from, _| from.serialized())?;
        if from.flag()? {
            all.settings = Arc::new(read_settings(from, &all.settings)?);
        }
        read_list(from, &mut all.names, events::MAX_NAMES, |from, _| from.name())?;
    }
    if from.flag()? {
        all.events = events::read(from, &all.names, kept_events, tick)?;
    }
    Ok(())
}

fn write_settings(out: &mut Writer, new: &Settings, old: &Settings) {
    struct Changes<'a>(&'a mut Writer);
    impl Visitor for Changes<'_> {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, old: &T) {
            if self.0.flag(value != old) {
                self.0.serialized(value);
            }
        }
    }
    { *new }.visit(old, &mut Changes(out));
}

fn read_settings(from: &mut Reader, old: &Settings) -> Result<Settings, Refusal> {
    struct Changes<'a, 'b>(&'a mut Reader<'b>, Result<(), Refusal>);
    impl Visitor for Changes<'_, '_> {
        fn setting<T: Setting>(&mut self, _: &'static str, value: &mut T, _: &T) {
            self.1 = self.1.and_then(|()| {
                if self.0.flag()? {
                    *value = self.0.serialized()?;
                }
                Ok(())
            });
        }
    }
    let (mut new, mut changes) = (*old, Changes(from, Ok(())));
    new.visit(old, &mut changes);
    changes.1.map(|()| new)
}
