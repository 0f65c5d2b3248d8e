//! The canonical order of a list.

/// The distinct entries, in order.
pub(super) fn sorted<T: Ord>(mut entries: Vec<T>) -> Vec<T> {
    entries.sort_unstable();
    entries.dedup();
    entries
}
