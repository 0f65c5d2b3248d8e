//! Parses the documents that are compared, each text once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::aws::Document;
use crate::policy::aws::{Digests, Kind, Policy, Principal, Statement, Version, managed};
use crate::util::Problem;

pub struct Parsed {
    pub policy: Policy,
    pub digests: Digests,
}

impl Parsed {
    /// A search through more statements than this takes longer than to hash one.
    const MAX_SEARCHED: usize = 50;

    fn digest_of(&self, statement: &Statement) -> Option<[u8; 32]> {
        let mut own = self.policy.statements.iter().take(Self::MAX_SEARCHED);
        Some(self.digests.statements[own.position(|own| own == statement)?])
    }
}

type CacheKey = (Arc<str>, Option<Kind>);

/// Parses each text once, however many targets share it, within a bounded memory.
#[derive(Default)]
pub struct Parser {
    /// Unique and canonical ids whose owners are known.
    pub principal_ids: BTreeMap<String, Option<String>>,
    cache: RefCell<HashMap<CacheKey, Rc<Parsed>>>,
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
        let key = (Arc::clone(document.text.shared()), kind);
        if let Some(parsed) = cache.get(&key) {
            return Ok(Rc::clone(parsed));
        }
        let parsed = self.parse_anew(document, kind, None)?;
        if cache.len() == Self::CACHE_SIZE {
            cache.clear();
        }
        Ok(Rc::clone(cache.entry(key).or_insert(parsed)))
    }

    /// What [`Self::parse`] has kept of the document.
    pub fn kept(&self, document: &Document, kind: Option<Kind>) -> Option<Rc<Parsed>> {
        self.cache.borrow().get(&(Arc::clone(document.text.shared()), kind)).cloned()
    }

    /// Parses a document that belongs to one target, and does not keep it. Memory that is freed at
    /// once is reused while the processor's cache still holds it.
    pub fn parse_anew(
        &self,
        document: &Document,
        kind: Option<Kind>,
        earlier: Option<(&Document, &Parsed)>,
    ) -> Result<Rc<Parsed>, Problem> {
        let policy = match earlier {
            Some((Document { text, .. }, Parsed { policy, .. })) => {
                Policy::parse_after(Version { policy, text }, &document.text, kind)
            }
            None => Policy::parse_json(&document.text, kind),
        };
        let mut policy = policy.map_err(|error| Problem::in_text(&document.place, error))?;
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        let digests = policy.digests_knowing(|statement| earlier?.1.digest_of(statement));
        Ok(Rc::new(Parsed { digests, policy }))
    }
}
