//! The documents that govern one target on one side, gathered and parsed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::guess;
use super::link::{Link, LinkKind};
use super::parser::{Counterpart, Keep, Parsed, Parser};
use crate::inventory::aws::{Content, Document};
use crate::policy::aws::{Kind, Layer, Ruleset, Statement};
use crate::util::Problem;
use crate::util::json::Json;

/// One document of a side.
#[derive(Clone)]
pub struct Source {
    /// `None` for the one document of a resource.
    pub link: Option<Link>,
    pub document: Document,
    /// The date of the version, if the text is from the built-in copy of AWS's managed policies.
    pub built_in: Option<&'static str>,
}

impl Source {
    pub fn is_limit(&self) -> bool {
        self.link.as_ref().is_some_and(Link::is_limit)
    }

    /// One of its statements, as its author wrote it.
    pub fn json_of(&self, statement: &Statement) -> Json {
        Json::in_text(self.document.text.shared(), statement.span.clone())
    }

    pub fn label(&self) -> Option<String> {
        self.link.as_ref().map(Link::to_string)
    }

    fn parse(
        &self,
        parser: &Parser,
        kind: Option<Kind>,
        counterpart: Option<Counterpart<'_>>,
    ) -> Result<Rc<Parsed>, Problem> {
        let keep = match &self.link {
            Some(link) if link.kind != LinkKind::Inline => Keep::AtOnce,
            // It is a managed policy, which may have holders or copies.
            None if kind == Some(Kind::Identity) => Keep::IfRepeated,
            Some(_) | None => Keep::Never,
        };
        parser.parse(&self.document, kind, keep, counterpart)
    }
}

#[derive(Clone, Default)]
pub struct Side {
    pub sources: Vec<Source>,
    /// Whether only a limit's Allows get through, even if it has no documents.
    pub is_bounded: bool,
    /// Whether everything is granted elsewhere, as it is for the policies of an organization.
    pub only_limits: bool,
    /// Everything that is attached, whether or not its text is known.
    pub links: BTreeSet<Link>,
    /// The links whose text was not given.
    pub unread: BTreeSet<Link>,
    /// What is known only after apply, in words.
    pub unknown: Vec<String>,
    /// Why some of its documents could not be read.
    pub errors: Vec<String>,
    /// Whether the side is a resource that does not exist.
    pub is_nothing: bool,
}

/// Why a side cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    /// The source or fetcher has worded this already, with its place and hint.
    #[error("{0}")]
    ReadFailed(String),
    #[error(transparent)]
    Invalid(#[from] Problem),
}

impl Side {
    /// Adds one policy. `counterpart` is the other side's version of it, which fills gaps in a guess.
    pub fn add(&mut self, link: Option<Link>, content: &Content, counterpart: Option<&Content>) {
        self.links.extend(link.clone());
        let document = match content {
            Content::Policy(document) => Some(document.clone()),
            Content::Unknown { guess: Some(guess), .. }
                if guess.only_ids
                    && counterpart.is_none_or(|other| {
                        matches!(other, Content::Missing | Content::NoPolicy) || other == content
                    }) =>
            {
                return self.add(link, &guess.content, None);
            }
            Content::Unknown { reason, guess, bounds } => {
                self.unknown.push(match &link {
                    Some(link) => format!("{link}: {reason}"),
                    None => reason.clone(),
                });
                match (guess, bounds) {
                    // Nothing is left to guess, and the widest document has each id in its place.
                    (Some(guess), Some(bounds)) if guess.only_ids && bounds.widest.is_some() => {
                        bounds.widest.clone()
                    }
                    _ => guess::document(guess.as_deref(), counterpart),
                }
            }
            Content::ReadFailed(error) => return self.errors.push(error.clone()),
            Content::TextNotGiven => return self.unread.extend(link),
            _ => None,
        };
        if let Some(document) = document {
            let source = Source { link, document, built_in: None };
            self.is_bounded |= source.is_limit();
            self.sources.push(source);
        }
    }

    /// Where the places of statements will not matter, pass the `second` side too. Those of its
    /// documents that differ only in order then need no parse of their own.
    pub fn parse(
        &self,
        parser: &Parser,
        kind: Option<Kind>,
        second: Option<&Self>,
    ) -> Result<ParsedSide<'_>, Unusable> {
        self.parse_each(|source| {
            let later = second.and_then(|side| Some(&side.sources[side.position_of(source)?]));
            source.parse(parser, kind, later.map(|later| Counterpart::Later(&later.document)))
        })
    }

    /// Parses the side with what helps of the `first` side's documents.
    pub fn parse_after(
        &self,
        first: Option<&ParsedSide<'_>>,
        parser: &Parser,
        kind: Option<Kind>,
    ) -> Result<ParsedSide<'_>, Unusable> {
        self.parse_each(|source| match first.and_then(|first| first.version_of(source)) {
            Some((earlier, parsed))
                if parsed.is_reordered_in(&source.document)
                    || earlier.text == source.document.text =>
            {
                Ok(Rc::clone(parsed))
            }
            earlier => source.parse(
                parser,
                kind,
                earlier.map(|(own, parsed)| Counterpart::Earlier(own, parsed)),
            ),
        })
    }

    /// The place of this side's version of another side's document.
    fn position_of(&self, source: &Source) -> Option<usize> {
        self.sources.iter().position(|own| own.link == source.link)
    }

    fn parse_each(
        &self,
        parse: impl Fn(&Source) -> Result<Rc<Parsed>, Problem>,
    ) -> Result<ParsedSide<'_>, Unusable> {
        if let Some(error) = self.errors.first() {
            return Err(Unusable::ReadFailed(error.clone()));
        }
        let parsed = self.sources.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(ParsedSide {
            side: self,
            parsed,
            everything: self.only_limits.then(Statement::allow_all),
        })
    }

    /// The one document, or all of them by label. Call it only once they have been parsed.
    pub fn to_json(&self) -> Json {
        let json = |source: &Source| Json::of_text(source.document.text.shared());
        match &self.sources[..] {
            [] if self.links.is_empty() => Json::null(),
            [only] if only.link.is_none() => json(only),
            sources => {
                let mut all: BTreeMap<_, _> =
                    self.links.iter().map(|link| (link.to_string(), None)).collect();
                all.extend(
                    sources.iter().map(|source| (source.label().unwrap_or_default(), Some(source))),
                );
                let members = all
                    .into_iter()
                    .map(|(label, source)| (label, source.map_or_else(Json::null, json)));
                Json::object(members.collect())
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

    /// Whether other targets are known to have each of its documents, so that the parser keeps them.
    pub fn is_shared(&self) -> bool {
        self.parsed.iter().all(|parsed| Rc::strong_count(parsed) > 1)
    }

    /// This side's version of another side's document.
    fn version_of(&self, source: &Source) -> Option<(&Document, &Rc<Parsed>)> {
        let position = self.side.position_of(source)?;
        Some((&self.side.sources[position].document, &self.parsed[position]))
    }

    /// The digest of each of [`Self::statements`].
    pub fn statement_digests(&self) -> impl Iterator<Item = &[u8; 32]> {
        self.parsed.iter().flat_map(|parsed| &parsed.digests.statements)
    }

    pub fn ruleset(&self) -> Ruleset<'_> {
        let mut grants = Vec::new();
        // The policies of one level are one limit, and a request must pass the limit of every level.
        let mut limits = BTreeMap::<Option<&String>, Vec<_>>::new();
        for (source, statement) in self.statements() {
            match &source.link {
                Some(link) if link.is_limit() => {
                    limits.entry(link.level.as_ref()).or_default().push(statement)
                }
                _ => grants.push(statement),
            }
        }
        grants.extend(&self.everything);
        if self.side.is_bounded && limits.is_empty() {
            limits.insert(None, Vec::new());
        }
        Ruleset {
            grants: vec![Layer::new(grants)],
            limits: limits.into_values().map(Layer::new).collect(),
        }
    }

    /// Equal for sides with the same links and the same documents, however those are spelled.
    pub fn canonical(&self) -> Vec<u8> {
        if let ([Source { built_in: None, link: None, .. }], [only]) =
            (&self.side.sources[..], &self.parsed[..])
            && self.side.links.is_empty()
        {
            return [&only.digests.whole[..], &[0]].concat();
        }
        // A newer copy of AWS's policies must not change fingerprints.
        let given =
            self.side.sources.iter().zip(&self.parsed).filter(|(own, _)| own.built_in.is_none());
        let documents = given.map(|(source, parsed)| {
            let label = source.link.as_ref().map_or("", Link::fingerprint_label);
            Cow::Owned([label.as_bytes(), &parsed.digests.whole].concat())
        });
        let links = self.side.links.iter().map(|link| link.fingerprint_label().as_bytes().into());
        let mut parts: Vec<Cow<'_, [u8]>> =
            Vec::with_capacity(self.parsed.len() + self.side.links.len() + 1);
        parts.extend(documents.chain(links));
        parts.sort_unstable();
        parts.dedup();
        // The empty part puts a separator after the last real one.
        parts.push(Cow::default());
        parts.join(&0)
    }
}
