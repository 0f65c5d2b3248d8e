//! Parses the documents that are compared, each text once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::aws::Document;
use crate::policy::aws::{Digests, Kind, Policy, Principal, managed};
use crate::util::Problem;

pub struct Parsed {
    pub policy: Policy,
    pub digests: Digests,
}

type CacheKey = (Arc<str>, Option<Kind>);

/// Parses each text once, however many targets share it, within a bounded memory.
#[derive(Default)]
pub struct Parser {
    /// Unique and canonical ids whose owners are known.
    pub principal_ids: BTreeMap<String, Option<String>>,
    cache: RefCell<HashMap<CacheKey, Rc<Parsed>>>,
    last_own: RefCell<Option<(CacheKey, Rc<Parsed>)>>,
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

    /// Parses a document that is attached to a target, and so may be attached to others too.
    pub fn parse(&self, document: &Document, kind: Option<Kind>) -> Result<Rc<Parsed>, Problem> {
        let mut cache = self.cache.borrow_mut();
        let key = (Arc::clone(&document.text), kind);
        if let Some(parsed) = cache.get(&key) {
            return Ok(Rc::clone(parsed));
        }
        let parsed = self.parse_anew(document, kind)?;
        if cache.len() == Self::CACHE_SIZE {
            cache.clear();
        }
        Ok(Rc::clone(cache.entry(key).or_insert(parsed)))
    }

    /// Parses a target's own document. Only the target's other side is likely to have the same
    /// text, and memory that is freed at once is reused while the processor's cache still holds it.
    pub fn parse_own(
        &self,
        document: &Document,
        kind: Option<Kind>,
    ) -> Result<Rc<Parsed>, Problem> {
        let key = (Arc::clone(&document.text), kind);
        let parsed = match self.last_own.take().filter(|(last, _)| *last == key) {
            Some((_, parsed)) => parsed,
            None => self.parse_anew(document, kind)?,
        };
        self.last_own.replace(Some((key, Rc::clone(&parsed))));
        Ok(parsed)
    }

    fn parse_anew(&self, document: &Document, kind: Option<Kind>) -> Result<Rc<Parsed>, Problem> {
        let mut policy = Policy::parse(&document.text, kind)
            .map_err(|error| Problem::in_text(&document.place, error))?;
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        Ok(Rc::new(Parsed { digests: policy.digests(), policy }))
    }
}
