//! Reading the engine's shapes once each, and noticing when they change.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{PhysicsServer3D, Shape3D};
use godot::prelude::*;
use parking_lot::Mutex;

use super::Key;
use super::geometry::{self, Reading};
use crate::engine::log;

/// Where the engine hands out a copy of a shape's points, they are compared once in (their number / this) ticks.
const POINTS_PER_TICK: usize = 4096;

/// One reading, shared by all the bodies that use the shape.
pub struct Cached {
    pub reading: Reading,
    rid: Rid,
    is_stale: Arc<AtomicBool>,
    watch: Watch,
    /// The bodies that use it, and how many times each does.
    users: RefCell<BTreeMap<Key, usize>>,
    changed: Changed,
}

/// How a change to a shape is noticed.
enum Watch {
    /// A resource reports it to this callable. The resource is not kept alive.
    Signal(InstanceId, Callable),
    /// The server says nothing, so its data is compared with this, no sooner than at a clock.
    Data(RefCell<Variant>, Cell<u64>),
}

/// The shapes whose readings have gone stale. A resource may be edited on any thread.
type Changed = Arc<Mutex<Vec<Rid>>>;

impl Cached {
    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }

    /// Whether it is a shape on the server that has not been given any data.
    pub fn is_blank(&self) -> bool {
        matches!(&self.watch, Watch::Data(data, _) if data.borrow().is_nil())
    }

    /// Makes the reading of a server's shape stale if the shape has been refilled. Unless `is_urgent`, that is skipped
    /// while it would be slow, or would make the engine complain.
    pub fn compare(&self, clock: u64, is_urgent: bool) {
        let Watch::Data(data, due) = &self.watch else { return };
        if self.is_stale() || !is_urgent && (clock < due.get() || self.is_blank()) {
            return;
        }
        let new = data_of(self.rid);
        match compare_data(&data.replace(new.clone()), &new) {
            Some(points) => due.set(clock + (points / POINTS_PER_TICK) as u64),
            None => mark_stale(self.rid, &self.is_stale, &self.changed),
        }
    }
}

impl Drop for Cached {
    fn drop(&mut self) {
        if let Watch::Signal(id, listener) = &self.watch
            && let Ok(mut resource) = Gd::<Shape3D>::try_from_instance_id(*id)
        {
            resource.disconnect("changed", listener);
        }
    }
}

/// A reading that a body uses.
pub struct Held(Rc<Cached>, Key);

impl Deref for Held {
    type Target = Cached;

    fn deref(&self) -> &Cached {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut users = self.0.users.borrow_mut();
        if *users.entry(self.1).and_modify(|count| *count -= 1).or_default() == 0 {
            users.remove(&self.1);
        }
    }
}

#[derive(Default)]
pub struct ShapeCache {
    /// By RID, and by whether they were read from the server.
    entries: HashMap<(Rid, bool), Weak<Cached>>,
    changed: Changed,
    /// Stale readings that newer ones have replaced, and that bodies may still use.
    replaced: Vec<Weak<Cached>>,
}

impl ShapeCache {
    pub(super) fn of_resource(&mut self, resource: &Gd<Shape3D>, user: Key) -> Held {
        let (rid, changed) = (resource.get_rid(), self.changed.clone());
        self.hold((rid, false), user, |is_stale| {
            let listener =
                Callable::from_sync_fn("shape_changed", move |_| mark_stale(rid, &is_stale, &changed));
            resource.clone().connect("changed", &listener);
            (geometry::of_resource(resource), Watch::Signal(resource.instance_id(), listener))
        })
    }

    /// An addon that moves or adds a server's shape has often refilled it too, so a known one is compared first.
    pub(super) fn of_server(&mut self, rid: Rid, user: Key, clock: u64) -> Held {
        if let Some(known) = self.entries.get(&(rid, true)).and_then(Weak::upgrade) {
            known.compare(clock, true);
        }
        self.hold((rid, true), user, |_| {
            let (kind, data) = (PhysicsServer3D::singleton().shape_get_type(rid), data_of(rid));
            let reading = geometry::of_data(kind, || data.clone()).unwrap_or_default();
            (reading, Watch::Data(data.into(), Cell::new(0)))
        })
    }

    pub fn invalidate_all(&mut self) {
        for cached in self.entries.values().filter_map(Weak::upgrade) {
            cached.is_stale.store(true, Ordering::Relaxed);
        }
    }

    /// The bodies whose readings have gone stale since the last call, each once.
    pub(super) fn take_stale_users(&mut self) -> Vec<Key> {
        let changed = std::mem::take(&mut *self.changed.lock());
        let current = changed.into_iter().flat_map(|rid| [(rid, false), (rid, true)]);
        let all = current.filter_map(|key| self.entries.get(&key).cloned()).chain(self.replaced.drain(..));
        let mut users = Vec::new();
        for cached in all.filter_map(|entry| entry.upgrade()).filter(|cached| cached.is_stale()) {
            users.extend(cached.users.borrow().keys());
        }
        users.sort_unstable();
        users.dedup();
        users
    }

    fn hold(
        &mut self,
        key: (Rid, bool),
        user: Key,
        read: impl FnOnce(Arc<AtomicBool>) -> (Reading, Watch),
    ) -> Held {
        let known = self.entries.get(&key).and_then(Weak::upgrade);
        let cached = known.filter(|cached| !cached.is_stale()).unwrap_or_else(|| {
            if self.entries.len() == self.entries.capacity() {
                self.entries.retain(|_, entry| entry.strong_count() > 0);
                self.entries.reserve(self.entries.len());
            }
            let (is_stale, changed) = (Arc::new(AtomicBool::new(false)), self.changed.clone());
            let (reading, watch) = read(is_stale.clone());
            let cached =
                Rc::new(Cached { reading, rid: key.0, is_stale, watch, users: RefCell::default(), changed });
            let old = self.entries.insert(key, Rc::downgrade(&cached));
            self.replaced.extend(old.filter(|old| old.strong_count() > 0));
            cached
        });
        *cached.users.borrow_mut().entry(user).or_default() += 1;
        Held(cached, user)
    }
}

fn mark_stale(rid: Rid, is_stale: &AtomicBool, changed: &Changed) {
    if !is_stale.swap(true, Ordering::Relaxed) {
        changed.lock().push(rid);
    }
}

/// Godot Physics logs an error for a shape that has no data yet, and there is no way to ask whether it has.
fn data_of(shape: Rid) -> Variant {
    log::silently(|| PhysicsServer3D::singleton().shape_get_data(shape))
}

/// Returns `None` if two answers of `shape_get_data` differ, and else how many points had to be compared. The engine
/// copies an array only when it is written to, so two with one address are the same.
fn compare_data(old: &Variant, new: &Variant) -> Option<usize> {
    fn compare<T>(old: &[T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> Option<usize> {
        if std::ptr::eq(old, new) {
            return Some(0);
        }
        (old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new)))
            .then_some(new.len())
    }

    match (old.get_type() == new.get_type()).then(|| new.get_type())? {
        VariantType::DICTIONARY => {
            let (old, new) = (old.try_to::<VarDictionary>().ok()?, new.try_to::<VarDictionary>().ok()?);
            new.iter_shared().map(|(key, value)| compare_data(&old.get(&key)?, &value)).sum()
        }
        VariantType::PACKED_FLOAT32_ARRAY => {
            let [old, new] = [old, new].map(|data| data.try_to::<PackedFloat32Array>().unwrap_or_default());
            compare(old.as_slice(), new.as_slice(), |old, new| old.to_bits() == new.to_bits())
        }
        VariantType::PACKED_VECTOR3_ARRAY => {
            let [old, new] = [old, new].map(|data| data.try_to::<PackedVector3Array>().unwrap_or_default());
            let bits = |point: &Vector3| point.to_array().map(f32::to_bits);
            compare(old.as_slice(), new.as_slice(), |old, new| bits(old) == bits(new))
        }
        // A NaN is not equal to itself, but has one hash.
        _ => (old.hash_u32() == new.hash_u32()).then_some(0),
    }
}
