//! Parses the documents that are compared, each text once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::aws::Document;
use crate::policy::aws::{Kind, Policy, Principal, managed};
use crate::util::Problem;

pub struct Parsed {
    pub policy: Policy,
    pub digest: [u8; 32],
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

    pub fn parse(&self, document: &Document, kind: Option<Kind>) -> Result<Rc<Parsed>, Problem> {
        let mut cache = self.cache.borrow_mut();
        let key = (Arc::clone(&document.text), kind);
        if let Some(parsed) = cache.get(&key) {
            return Ok(Rc::clone(parsed));
        }
        let mut policy = Policy::parse(&document.text, kind)
            .map_err(|error| Problem::in_text(&document.place, error))?;
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        if cache.len() == Self::CACHE_SIZE {
            cache.clear();
        }
        let parsed = Rc::new(Parsed { digest: policy.digest(), policy });
        Ok(Rc::clone(cache.entry(key).or_insert(parsed)))
    }
}
