//! All the findings of a report. In JSON they are one list.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Finding, InSync};

/// As a `Vec`, it is the findings that are kept in full. Every open one is among those.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub in_full: Vec<Finding>,
    pub in_sync: Vec<InSync>,
}

impl Findings {
    /// Puts both lists in the order of a report.
    pub fn sort(&mut self) {
        self.in_full.sort_by(|a, b| a.order().cmp(&b.order()));
        self.in_sync.sort_unstable_by(|a, b| {
            a.target().cmp(b.target()).then_with(|| a.identity().cmp(&b.identity()))
        });
    }

    /// Those of both lists. If each is sorted, so is this.
    pub fn all(&self) -> impl Iterator<Item = Cow<'_, Finding>> {
        self.of_kinds(|_| true)
    }

    pub fn of_kinds(
        &self,
        is_wanted: impl Fn(&str) -> bool + Copy,
    ) -> impl Iterator<Item = Cow<'_, Finding>> {
        let mut in_full = self.in_full.iter().filter(move |own| is_wanted(&own.kind)).peekable();
        let mut in_sync = self.in_sync.iter().filter(move |own| is_wanted(own.kind())).peekable();
        std::iter::from_fn(move || {
            let is_next =
                |short: &&InSync| in_full.peek().is_none_or(|full| short.order() < full.order());
            match in_sync.next_if(is_next) {
                Some(short) => Some(Cow::Owned(short.to_finding())),
                None => in_full.next().map(Cow::Borrowed),
            }
        })
    }

    pub fn has_none(&self) -> bool {
        self.in_full.is_empty() && self.in_sync.is_empty()
    }
}

impl From<Vec<Finding>> for Findings {
    fn from(in_full: Vec<Finding>) -> Self {
        Self { in_full, in_sync: Vec::new() }
    }
}

impl Deref for Findings {
    type Target = Vec<Finding>;

    fn deref(&self) -> &Vec<Finding> {
        &self.in_full
    }
}

impl DerefMut for Findings {
    fn deref_mut(&mut self) -> &mut Vec<Finding> {
        &mut self.in_full
    }
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.all())
    }
}

impl<'de> Deserialize<'de> for Findings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Findings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of findings")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(mut finding) = list.next_element()? {
            match InSync::new(&mut finding) {
                Some(short) => self.in_sync.push(short),
                None => self.in_full.push(finding),
            }
        }
        Ok(self)
    }
}
