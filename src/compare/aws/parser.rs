//! Parses the documents that are compared, each text once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::aws::Document;
use crate::policy::aws::{Digests, Kind, Policy, Principal, Statement, Version, managed};
use crate::util::Problem;
use crate::util::json::JsonText;

pub struct Parsed {
    pub policy: Policy,
    pub digests: Digests,
    /// Another text that is proved to have the same statements, at other places.
    reordered: Option<JsonText>,
}

/// The other side's version of the document that is parsed, which can spare some work.
#[derive(Clone, Copy)]
pub enum Counterpart<'a> {
    /// It has been parsed, so the statements that are written alike are taken over.
    Earlier(&'a Document, &'a Parsed),
    /// It is yet to be parsed, unless it turns out to differ only in order.
    Later(&'a Document),
}

impl Parsed {
    /// A search through more statements than this takes longer than to hash one.
    const MAX_SEARCHED: usize = 50;

    /// Whether this can stand in for `other` where the places of statements do not matter.
    pub fn is_reordered_in(&self, other: &Document) -> bool {
        self.reordered.as_ref() == Some(&other.text)
    }

    fn digest_of(&self, statement: &Statement) -> Option<[u8; 32]> {
        let mut own = self.policy.statements.iter().take(Self::MAX_SEARCHED);
        Some(self.digests.statements[own.position(|own| own == statement)?])
    }
}

/// When the parser keeps a document. To keep one has a cost: memory that is freed at once is reused
/// while the processor's cache still holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    AtOnce,
    /// When its text comes up for the second time.
    IfRepeated,
    Never,
}

type CacheKey = (Arc<str>, Option<Kind>);

/// Parses each text once, however many targets share it, within a bounded memory.
#[derive(Default)]
pub struct Parser {
    /// Unique and canonical ids whose owners are known.
    pub principal_ids: BTreeMap<String, Option<String>>,
    /// `None` for a text that has come up, and is not kept.
    cache: RefCell<HashMap<CacheKey, Option<Rc<Parsed>>>>,
    built_in: RefCell<HashMap<String, (Document, &'static str)>>,
}

impl Parser {
    const CACHE_SIZE: usize = 512;

    pub fn new(principal_ids: BTreeMap<String, Option<String>>) -> Self {
        Self { principal_ids, ..Self::default() }
    }

    /// The built-in copy of an AWS managed policy, and the date of its version.
    pub fn built_in(&self, name: &str) -> Option<(Document, &'static str)> {
        let mut inflated = self.built_in.borrow_mut();
        if !inflated.contains_key(name) {
            let policy = managed::policy(name)?;
            inflated.insert(name.to_owned(), (Document::new(policy.text, name), policy.date));
        }
        inflated.get(name).cloned()
    }

    pub fn parse(
        &self,
        document: &Document,
        kind: Option<Kind>,
        keep: Keep,
        counterpart: Option<Counterpart<'_>>,
    ) -> Result<Rc<Parsed>, Problem> {
        if keep == Keep::Never {
            return self.parse_anew(document, kind, counterpart);
        }
        let mut cache = self.cache.borrow_mut();
        // The map never grows, since that would hash each text again.
        if cache.len() == cache.capacity() {
            cache.clear();
            cache.reserve(Self::CACHE_SIZE);
        }
        let entry = cache.entry((Arc::clone(document.text.shared()), kind));
        let is_repeated = matches!(entry, Entry::Occupied(_));
        let kept = entry.or_default();
        if let Some(parsed) = kept {
            return Ok(Rc::clone(parsed));
        }
        let parsed = self.parse_anew(document, kind, counterpart)?;
        if is_repeated || keep == Keep::AtOnce {
            *kept = Some(Rc::clone(&parsed));
        }
        Ok(parsed)
    }

    fn parse_anew(
        &self,
        document: &Document,
        kind: Option<Kind>,
        counterpart: Option<Counterpart<'_>>,
    ) -> Result<Rc<Parsed>, Problem> {
        let text = &document.text;
        let in_text = |error| Problem::in_text(&document.place, error);
        let (mut policy, reordered) = match counterpart {
            Some(Counterpart::Earlier(earlier, Parsed { policy, .. })) => {
                let earlier = Version { policy, text: &earlier.text };
                (Policy::parse_after(earlier, text, kind).map_err(in_text)?, None)
            }
            Some(Counterpart::Later(later)) if later.text != *text => {
                let (policy, is_same) =
                    Policy::parse_before(text, &later.text, kind).map_err(in_text)?;
                // An ignored statement is compared by the text at its place.
                let reordered = (is_same && policy.ignored.is_empty()).then(|| later.text.clone());
                (policy, reordered)
            }
            Some(Counterpart::Later(_)) | None => {
                (Policy::parse_json(text, kind).map_err(in_text)?, None)
            }
        };
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        let digests = policy.digests_knowing(|statement| match counterpart? {
            Counterpart::Earlier(_, parsed) => parsed.digest_of(statement),
            Counterpart::Later(_) => None,
        });
        Ok(Rc::new(Parsed { policy, digests, reordered }))
    }
}
