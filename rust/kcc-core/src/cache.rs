//! Asking for memory ahead of its use. A crowd does not fit in a core's cache, and each pass over it would wait.

/// The size of a cache line, in bytes.
const LINE: usize = 64;

/// Starts to bring a value into the cache, and returns at once.
#[inline]
pub fn prefetch<T>(value: &T) {
    let first = std::ptr::from_ref(value).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(LINE) + 1 {
        branches::prefetch_read_data::<u8, 0>(first.wrapping_add(line * LINE));
    }
}

/// Starts to bring the line with a value's first byte into the cache.
#[inline]
pub(crate) fn prefetch_start<T>(value: &T) {
    branches::prefetch_read_data::<T, 0>(value);
}

/// Visits each item while the next is on its way. `target` says where an item's data is.
#[inline]
pub fn each_prefetched<T, U>(mut items: &mut [T], target: impl Fn(&T) -> &U, mut visit: impl FnMut(&mut T)) {
    while let Some((item, rest)) = items.split_first_mut() {
        rest.first().map(&target).into_iter().for_each(prefetch);
        visit(item);
        items = rest;
    }
}
