//! Policies as the layers hold them: parsed once, each with the name that an answer cites it by.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::inventory::aws::{AwsInventory, Content, Document, Target};
use crate::policy::aws::{Kind, Policy, Principal, Statement, managed};

pub struct Parsed {
    pub document: Document,
    pub statements: Vec<Rc<Statement>>,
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
}

type CacheKey = (Arc<str>, Option<Kind>);

/// Parses each text once, for all the estates of a run.
pub struct Library {
    principal_ids: BTreeMap<String, Option<String>>,
    parsed: RefCell<HashMap<CacheKey, Text>>,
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
        let parse = || match Policy::parse(&document.text, kind) {
            Ok(mut policy) => {
                policy.rename_principals(|id| {
                    self.principal_ids.get(id)?.as_deref().map(Principal::aws)
                });
                let statements = policy.statements.into_iter().map(Rc::new).collect();
                Text::Read(Rc::new(Parsed { document: document.clone(), statements }))
            }
            Err(error) => {
                Text::Unread(format!("is not valid: {}", error.in_place(&document.place)))
            }
        };
        let key = (Arc::clone(&document.text), kind);
        self.parsed.borrow_mut().entry(key).or_insert_with(parse).clone()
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
