//! The parts of a request that the search chooses one at a time.

use std::ops::{Index, IndexMut};

use crate::policy::aws::{Family, Key};

#[derive(Debug)]
pub(super) enum Dimension<'a> {
    Action,
    Resource,
    Caller,
    /// A key read as two types has a dimension for each. `family` is `None` until one is seen.
    Key {
        key: &'a Key,
        family: Option<Family>,
        multi: bool,
    },
    /// Which way one undocumented rule goes.
    Flag,
}

/// The place of a dimension in its query, and in each list that has an item for every dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DimensionId(pub(super) usize);

pub(super) const ACTION: DimensionId = DimensionId(0);
pub(super) const RESOURCE: DimensionId = DimensionId(1);
pub(super) const CALLER: DimensionId = DimensionId(2);

impl<T> Index<DimensionId> for Vec<T> {
    type Output = T;

    fn index(&self, id: DimensionId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<DimensionId> for Vec<T> {
    fn index_mut(&mut self, id: DimensionId) -> &mut T {
        &mut self[id.0]
    }
}
