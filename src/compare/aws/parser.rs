//! Parses the documents that are compared, each text once.

use std::cell::RefCell;
use std::collections::BTreeMap;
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
        if let Some(parsed) = self.kept(document, kind) {
            return Ok(parsed);
        }
        let parsed = self.parse_anew(document, kind, None)?;
        self.keep(document, kind, &parsed);
        Ok(parsed)
    }

    pub fn kept(&self, document: &Document, kind: Option<Kind>) -> Option<Rc<Parsed>> {
        self.cache.borrow().get(&(Arc::clone(document.text.shared()), kind)).cloned()
    }

    pub fn keep(&self, document: &Document, kind: Option<Kind>, parsed: &Rc<Parsed>) {
        let mut cache = self.cache.borrow_mut();
        if cache.len() == Self::CACHE_SIZE {
            cache.clear();
        }
        cache.insert((Arc::clone(document.text.shared()), kind), Rc::clone(parsed));
    }

    /// Parses a document, and does not keep it. Memory that is freed at once is reused while the
    /// processor's cache still holds it.
    pub fn parse_anew(
        &self,
        document: &Document,
        kind: Option<Kind>,
        counterpart: Option<Counterpart<'_>>,
    ) -> Result<Rc<Parsed>, Problem> {
        let (mut earlier, mut reordered) = (None, None);
        let policy = match counterpart {
            Some(Counterpart::Earlier(Document { text, .. }, parsed)) => {
                earlier = Some(parsed);
                Policy::parse_after(Version { policy: &parsed.policy, text }, &document.text, kind)
            }
            Some(Counterpart::Later(later)) if later.text != document.text => {
                Policy::parse_before(&document.text, &later.text, kind).map(|(policy, is_same)| {
                    // An ignored statement is compared by the text at its place.
                    reordered = (is_same && policy.ignored.is_empty()).then(|| later.text.clone());
                    policy
                })
            }
            Some(Counterpart::Later(_)) | None => Policy::parse_json(&document.text, kind),
        };
        let mut policy = policy.map_err(|error| Problem::in_text(&document.place, error))?;
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        let digests = policy.digests_knowing(|statement| earlier?.digest_of(statement));
        Ok(Rc::new(Parsed { policy, digests, reordered }))
    }
}
