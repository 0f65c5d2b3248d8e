//! Policies as the layers hold them: parsed once, each with the name that an answer cites it by.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::inventory::aws::{AwsInventory, Content, Document, Target};
use crate::policy::aws::{Effect, Kind, Policy, Principal, Statement, managed};
use crate::util::json::TextError;

/// How many parsed policies are kept from one account or finding to the next.
const MAX_KEPT: usize = 2048;

/// All documents with one text share these.
type Statements = Rc<[Rc<Statement>]>;

pub struct Parsed {
    pub document: Document,
    pub statements: Statements,
}

impl Parsed {
    /// One of the statements, as its author wrote it.
    pub fn written(&self, statement: &Statement) -> Value {
        let text = self.document.text.get(statement.span.clone()).unwrap_or_default();
        serde_json::from_str(text).unwrap_or_default()
    }
}

#[derive(Clone)]
pub enum Text {
    Read(Rc<Parsed>),
    /// Why the policy may say anything.
    Unread(String),
}

/// One policy in one layer.
#[derive(Clone)]
pub struct Held {
    /// Such as `inline policy deploy of role ci`.
    pub label: String,
    /// The targets whose change can change the policy: itself, its group, or its level.
    pub through: Vec<Target>,
    pub text: Text,
}

impl Held {
    pub fn unread(label: String, reason: &str) -> Self {
        Self { label, through: Vec::new(), text: Text::Unread(reason.to_owned()) }
    }

    pub fn statements(&self) -> &[Rc<Statement>] {
        match &self.text {
            Text::Read(parsed) => &parsed.statements,
            Text::Unread(_) => &[],
        }
    }

    /// Whether some Allow names `action`, which is in lower case, whatever its other elements say.
    pub fn may_allow(&self, action: &str) -> bool {
        let mut allows = self.statements().iter().filter(|own| own.effect == Effect::Allow);
        matches!(self.text, Text::Unread(_)) || allows.any(|own| covers_action(own, action))
    }
}

/// Whether the statement's `Action` or `NotAction` covers `action`, which is in lower case.
pub fn covers_action(statement: &Statement, action: &str) -> bool {
    let service = action.split_inclusive(':').next().unwrap_or_default();
    let own = statement.actions_starting(service.as_bytes());
    let mut entries = own.iter().chain(statement.broad_actions());
    entries.any(|entry| entry.accepts_text(action, &mut 0)) != statement.action.negated
}

type CacheKey = (Arc<str>, Option<Kind>);

/// Parses policies for all the estates of a run, and remembers the recent ones.
pub struct Library {
    principal_ids: BTreeMap<String, Option<String>>,
    parsed: RefCell<HashMap<CacheKey, Result<Statements, TextError>>>,
    built_in: RefCell<HashMap<String, Text>>,
}

impl Library {
    pub fn new<'a>(inventories: impl IntoIterator<Item = &'a AwsInventory>) -> Self {
        let ids = inventories.into_iter().flat_map(|inventory| inventory.principal_ids.clone());
        Self {
            principal_ids: ids.collect(),
            parsed: RefCell::default(),
            built_in: RefCell::default(),
        }
    }

    /// The policy that `content` should be. `None` is content that no source has.
    pub(super) fn text(&self, content: Option<&Content>, kind: Option<Kind>) -> Text {
        if let Some(Content::Policy(document)) = content {
            self.parse(document, kind)
        } else {
            Text::Unread(why_unread(content))
        }
    }

    /// The copy of an AWS managed policy that comes with poldrift.
    pub(super) fn built_in(&self, name: &str) -> Text {
        let parse = || match managed::policy(name) {
            Some(copy) => {
                let place = format!("the built-in copy of {name}, from {}", copy.date);
                self.parse(&Document::new(copy.text, place), Some(Kind::Identity))
            }
            None => Text::Unread(why_unread(None)),
        };
        self.built_in.borrow_mut().entry(name.to_owned()).or_insert_with(parse).clone()
    }

    pub(super) fn parse(&self, document: &Document, kind: Option<Kind>) -> Text {
        let parse = || {
            let mut policy = Policy::parse_json(&document.text, kind)?;
            policy
                .rename_principals(|id| self.principal_ids.get(id)?.as_deref().map(Principal::aws));
            Ok(policy.statements.into_iter().map(Rc::new).collect())
        };
        let key = (Arc::clone(document.text.shared()), kind);
        match self.parsed.borrow_mut().entry(key).or_insert_with(parse) {
            Ok(statements) => Text::Read(Rc::new(Parsed {
                document: document.clone(),
                statements: Rc::clone(statements),
            })),
            Err(error) => {
                Text::Unread(format!("is not valid: {}", error.in_place(&document.place)))
            }
        }
    }

    /// Forgets the parsed policies if there are many.
    pub(super) fn trim(&self) {
        let mut parsed = self.parsed.borrow_mut();
        if parsed.len() > MAX_KEPT {
            parsed.clear();
        }
    }
}

/// Why `content` is not what a layer needs, as words that follow the name of a policy.
pub fn why_unread(content: Option<&Content>) -> String {
    if let Some(Content::ReadFailed(error)) = content {
        format!("could not be read: {error}")
    } else if let Some(Content::Unknown { .. }) = content {
        "is known only after apply".to_owned()
    } else {
        "was not read".to_owned()
    }
}
