//! The documents that govern one target on one side, gathered and parsed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::inventory::aws::{Content, Document};
use crate::policy::aws::{Kind, Policy, Principal, Ruleset, Statement};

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
}

impl Parser {
    const CACHE_SIZE: usize = 512;

    pub fn parse(&self, document: &Document, kind: Option<Kind>) -> Result<Rc<Parsed>, String> {
        let mut cache = self.cache.borrow_mut();
        let key = (Arc::clone(&document.text), kind);
        if let Some(parsed) = cache.get(&key) {
            return Ok(Rc::clone(parsed));
        }
        let mut policy =
            Policy::parse(&document.text, kind).map_err(|error| error.in_place(&document.place))?;
        policy.rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
        if cache.len() == Self::CACHE_SIZE {
            cache.clear();
        }
        let parsed = Rc::new(Parsed { digest: policy.digest(), policy });
        Ok(Rc::clone(cache.entry(key).or_insert(parsed)))
    }
}

/// One document of a side.
#[derive(Clone)]
pub struct Source {
    /// How it is attached, where a side has several.
    pub label: Option<String>,
    pub document: Document,
    /// Whether it limits what the others grant.
    pub is_boundary: bool,
}

#[derive(Clone, Default)]
pub struct Side {
    pub sources: Vec<Source>,
    /// Whether only a boundary's Allows get through, even if it has no documents.
    pub is_bounded: bool,
    /// Whether everything is granted elsewhere, as it is for the policies of an organization.
    pub only_limits: bool,
    /// Everything that is attached, in words, whether or not its text is known.
    pub links: BTreeSet<String>,
    /// The links whose text is not at hand.
    pub unread: BTreeSet<String>,
    /// What is known only after apply.
    pub unknown: Vec<String>,
    pub errors: Vec<String>,
    /// Whether it is a resource that does not exist.
    pub is_nothing: bool,
}

impl Side {
    /// Adds one policy. `counterpart` is the other side's version of it, which fills gaps in a guess.
    pub fn add(
        &mut self,
        label: Option<String>,
        content: &Content,
        counterpart: Option<&Content>,
        is_boundary: bool,
    ) {
        let prefix = label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
        self.links.extend(label.clone());
        let document = match content {
            Content::Policy(document) => Some(document.clone()),
            Content::Unknown { guess: Some(guess), .. }
                if guess.only_ids
                    && counterpart.is_none_or(|other| {
                        matches!(other, Content::Missing | Content::NoPolicy) || other == content
                    }) =>
            {
                return self.add(label, &guess.content, None, is_boundary);
            }
            Content::Unknown { reason, guess } => {
                self.unknown.push(format!("{prefix}{reason}"));
                super::guess::document(guess.as_deref(), counterpart)
            }
            Content::ReadFailed(error) => return self.errors.push(error.clone()),
            Content::TextNotGiven => return self.unread.extend(label),
            _ => None,
        };
        self.is_bounded |= is_boundary && document.is_some();
        self.sources.extend(document.map(|document| Source { label, document, is_boundary }));
    }

    pub fn parse(&self, parser: &Parser, kind: Option<Kind>) -> Result<ParsedSide<'_>, String> {
        if let Some(error) = self.errors.first() {
            return Err(error.clone());
        }
        let parsed = self.sources.iter().map(|source| parser.parse(&source.document, kind));
        Ok(ParsedSide {
            side: self,
            parsed: parsed.collect::<Result<_, _>>()?,
            everything: self.only_limits.then(Statement::allow_all),
        })
    }

    /// The one document, or all of them by label.
    pub fn to_json(&self) -> Value {
        let json =
            |source: &Source| serde_json::from_str(&source.document.text).unwrap_or(Value::Null);
        match &self.sources[..] {
            [] if self.links.is_empty() => Value::Null,
            [only] if only.label.is_none() => json(only),
            sources => {
                let known = sources
                    .iter()
                    .map(|source| (source.label.clone().unwrap_or_default(), json(source)));
                Value::Object(
                    self.links
                        .iter()
                        .map(|link| (link.clone(), Value::Null))
                        .chain(known)
                        .collect(),
                )
            }
        }
    }
}

pub struct ParsedSide<'a> {
    pub side: &'a Side,
    pub parsed: Vec<Rc<Parsed>>,
    everything: Option<Statement>,
}

impl ParsedSide<'_> {
    /// Each statement, with the document that it is in.
    pub fn statements(&self) -> impl Iterator<Item = (&Source, &Statement)> {
        let each = self.side.sources.iter().zip(&self.parsed);
        each.flat_map(|(source, parsed)| {
            parsed.policy.statements.iter().map(move |statement| (source, statement))
        })
    }

    pub fn ruleset(&self) -> Ruleset<'_> {
        let layer = |bounds: bool| {
            self.statements()
                .filter(move |(source, _)| source.is_boundary == bounds)
                .map(|(_, statement)| statement)
        };
        Ruleset {
            statements: layer(false).chain(&self.everything).collect(),
            boundary: self.side.is_bounded.then(|| layer(true).collect()),
        }
    }

    /// Equal for sides with the same canonical form.
    pub fn canonical(&self) -> Vec<u8> {
        let labels =
            self.side.sources.iter().map(|source| source.label.as_deref().unwrap_or_default());
        let documents = labels
            .zip(&self.parsed)
            .map(|(label, parsed)| [label.as_bytes(), &parsed.digest].concat());
        let parts: BTreeSet<_> =
            documents.chain(self.side.links.iter().map(|link| link.clone().into_bytes())).collect();
        parts.into_iter().flat_map(|part| part.into_iter().chain([0])).collect()
    }
}
