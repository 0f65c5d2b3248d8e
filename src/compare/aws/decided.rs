//! Decides equal pairs once. Hundreds of roles may hold the same policies, and differ only in name.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::link::Link;
use super::side::{ParsedSide, Side};
use super::witness::holder;
use crate::compare::comparison::Comparison;
use crate::policy::aws::{Kind, Scope};
use crate::util::Pair;

#[derive(Default)]
pub struct Decided(RefCell<HashMap<Question, Comparison>>);

/// All that a decision about identity policies depends on, but for the name of their holder.
#[derive(PartialEq, Eq, Hash)]
pub struct Question {
    sides: Pair<Documents>,
    owner: Option<String>,
    partition: String,
    region: Option<String>,
    has_holder: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Documents {
    texts: Vec<(Option<Link>, Arc<str>)>,
    is_bounded: bool,
    is_nothing: bool,
}

impl Question {
    /// `None` for a resource's policy, whose answer depends on the resource, and for a managed
    /// policy that has no copy so far.
    pub fn new(parsed: Pair<&ParsedSide<'_>>, scope: &Scope) -> Option<Self> {
        let sides = parsed.map(|parsed| parsed.side);
        let may_recur = sides.iter().any(|side| !side.links.is_empty())
            || parsed.into_iter().all(ParsedSide::is_shared);
        if scope.kind() != Some(Kind::Identity) || !may_recur {
            return None;
        }
        let documents = |side: &Side| {
            let sources = side.sources.iter();
            let texts =
                sources.map(|own| (own.link.clone(), Arc::clone(own.document.text.shared())));
            Documents {
                texts: texts.collect(),
                is_bounded: side.is_bounded,
                is_nothing: side.is_nothing,
            }
        };
        Some(Self {
            sides: sides.map(documents),
            owner: scope.owner().map(str::to_owned),
            partition: scope.partition().to_owned(),
            region: scope.arn().map(|arn| arn.region.to_owned()),
            has_holder: holder(scope).is_some(),
        })
    }
}

impl Decided {
    /// The earlier answer, with the holder of `scope` as the caller in its witnesses.
    pub fn get(&self, question: &Question, scope: &Scope) -> Option<Comparison> {
        let mut comparison = self.0.borrow().get(question)?.clone();
        if let Some(holder) = holder(scope) {
            for witness in &mut comparison.evidence.witnesses {
                witness.principal = holder.to_string();
            }
        }
        Some(comparison)
    }

    pub fn insert(&self, question: Question, comparison: Comparison) {
        self.0.borrow_mut().insert(question, comparison);
    }
}
