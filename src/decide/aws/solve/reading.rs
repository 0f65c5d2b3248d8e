//! How entries with variables or no documented meaning are read during one search.

use foldhash::HashMap;

use super::query::Query;
use crate::decide::budget::Metered;
use crate::policy::aws::{Key, Matcher};

/// A value, or none, for each variable.
pub type Bindings<'a> = Vec<(&'a Key, Option<String>)>;

pub struct Reading<'a> {
    pub is_strict: bool,
    values: Bindings<'a>,
    /// The entries that have variables, by address, with `values` filled in.
    bound: HashMap<*const Matcher, Option<Matcher>>,
}

impl<'a> Reading<'a> {
    pub fn hopeful() -> Self {
        Self { is_strict: false, values: Vec::new(), bound: HashMap::default() }
    }

    pub fn strict(query: &Query<'a>, values: Bindings<'a>) -> Metered<Self> {
        let value_of = |id: &str| values.iter().find(|(key, _)| key.id() == id)?.1.as_deref();
        let mut bound = HashMap::default();
        for entry in query.tested.iter().flat_map(|(_, set)| *set) {
            if let (Matcher::Open(_), Some((template, _))) = (entry, entry.template()) {
                query.context.budget.spend(10 + values.len() + template.bytes().len() / 8)?;
                bound.insert(std::ptr::from_ref(entry), entry.bind(value_of));
            }
        }
        Ok(Self { is_strict: true, values, bound })
    }

    /// `Some` if the key is a variable, which this reading has set or left absent.
    pub fn fixed(&self, key: &Key) -> Option<Option<&str>> {
        self.values.iter().find(|(bound, _)| *bound == key).map(|(_, value)| value.as_deref())
    }

    /// The entries of `set` as this reading sees them.
    pub fn entries<'s>(&'s self, set: &'s [Matcher]) -> impl Iterator<Item = &'s Matcher> {
        set.iter().filter_map(|entry| match entry {
            Matcher::Open(_) => {
                self.bound.get(&std::ptr::from_ref(entry)).map_or(Some(entry), Option::as_ref)
            }
            Matcher::Like(_) | Matcher::Folded(_) | Matcher::Range(_) => Some(entry),
        })
    }
}
