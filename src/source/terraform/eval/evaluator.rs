//! The evaluator: what it is asked, what it remembers, and the limits on its work.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::open_texts;
use super::sources::{Sources, Trouble};
use super::value::{self, CLOSE, Fault, LOOSE, OPEN, Outcome, Reason, Value, plain_name};

use crate::inventory::aws::PLACEHOLDER;
use crate::source::terraform::plan::{ByInstance, Configuration, File, Instance, InstanceId};

/// For one attribute, and for all of a plan's together besides a little for each.
const MAX_STEPS: usize = 1_000_000;
const MAX_STEPS_IN_ALL: usize = 20 * MAX_STEPS;
const MIN_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 160;

/// Stands in an outline for a gap.
pub const ANYTHING: char = LOOSE;

/// What an attribute comes to.
#[derive(Clone, Debug)]
pub struct Evaluated {
    /// Its strings hold `PLACEHOLDER`, after a name, for each id that is known only after apply.
    pub value: serde_json::Value,
    /// The same, to tell how wide it can be: a gap is [`ANYTHING`], and a resource that replaces
    /// another has the ids of that one, since it takes its place.
    pub outline: serde_json::Value,
    /// What stopped a part of it, which is then a placeholder for anything at all.
    pub gap: Option<String>,
    pub is_sensitive: bool,
}

/// What stopped an evaluation: the expression, its line, and the reason.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Obstacle(pub String);

pub struct Evaluator<'f, 'a> {
    pub(super) file: &'f File<'a>,
    /// The AWS account that each instance's provider reaches, where that is known.
    pub(super) accounts: &'f ByInstance<Option<String>>,
    pub(super) configuration: &'f Configuration<'a>,
    pub(super) sources: Sources,
    /// By module instance and address there: the instances that exist after the apply.
    pub(super) by_address: HashMap<(String, String), Vec<InstanceId>>,
    /// The instances, by the names that placeholders give them.
    by_placeholder: OnceCell<HashMap<String, InstanceId>>,
    /// By module: how its files differ from the plan.
    pub(super) matched: RefCell<HashMap<String, Option<String>>>,
    pub(super) mismatch: RefCell<Option<String>>,
    /// By address: the outcome and whether it is sensitive, or `None` while it is being worked out.
    memory: RefCell<HashMap<String, Option<(Outcome, bool)>>>,
    /// The reasons that loose placeholders stand for, by their number.
    gaps: RefCell<Vec<String>>,
    /// Texts with the ids of a replacement, and what they were before the apply.
    pub(super) predecessors: RefCell<BTreeMap<String, String>>,
    pub(super) workspace: OnceCell<String>,
    pub(super) is_sensitive: Cell<bool>,
    /// How many calls of `try` and `can` are under way.
    pub(super) trying: Cell<usize>,
    depth: Cell<usize>,
    steps_left: Cell<usize>,
    steps_spent: Cell<usize>,
}

impl<'f, 'a> Evaluator<'f, 'a> {
    pub fn new(
        root: &Path,
        file: &'f File<'a>,
        accounts: &'f ByInstance<Option<String>>,
    ) -> Result<Self, Trouble> {
        let configuration = file
            .configuration
            .as_ref()
            .ok_or_else(|| Trouble::Unreadable("a state has no configuration".to_owned()))?;
        let mut by_address = HashMap::<_, Vec<_>>::default();
        for (id, instance) in file.instances.iter().filter(|(_, instance)| instance.after.is_some())
        {
            by_address
                .entry((instance.module.to_string(), instance.local_address()))
                .or_default()
                .push(id);
        }
        let evaluator = Self {
            file,
            accounts,
            by_placeholder: OnceCell::new(),
            configuration,
            sources: Sources::new(root),
            by_address,
            matched: RefCell::default(),
            mismatch: RefCell::default(),
            memory: RefCell::default(),
            gaps: RefCell::default(),
            predecessors: RefCell::default(),
            workspace: OnceCell::new(),
            is_sensitive: Cell::new(false),
            trying: Cell::new(0),
            depth: Cell::new(0),
            steps_left: Cell::new(0),
            steps_spent: Cell::new(0),
        };
        evaluator.frame("").map(|_| evaluator)
    }

    /// How the files that were read differ from the plan, if they do.
    pub fn mismatch(&self) -> Option<String> {
        self.matched
            .borrow()
            .values()
            .flatten()
            .min()
            .cloned()
            .or_else(|| self.mismatch.borrow().clone())
    }

    /// What the source sets an attribute, or a type of nested block, to: null if it does not.
    pub fn evaluate(&self, id: InstanceId, name: &str) -> Result<Evaluated, Obstacle> {
        self.is_sensitive.set(false);
        let of_blocks = || {
            self.within(id, |body, scope| {
                let is_wanted = |block: &&hcl::edit::structure::Block| {
                    block.ident.as_str() == name
                        || block.labels.first().is_some_and(|label| label.as_str() == name)
                };
                let blocks =
                    self.body(&body.blocks().filter(is_wanted).cloned().collect(), scope)?;
                Ok(blocks.members()?.get(name).cloned().unwrap_or(Value::Null))
            })
        };
        let text = self.budgeted(|| match self.written(id, name)?.map_or_else(of_blocks, Ok)? {
            Value::Unknown(why) => Err(Fault::Unknown(why)),
            value => Ok(value.to_json(&|why| self.loose(why))?.to_string()),
        });
        let text = text.map_err(|fault| Obstacle(fault.into_reason()))?;
        let first_gap = text
            .split(LOOSE)
            .nth(1)
            .and_then(|rest| rest.split(CLOSE).next()?.parse::<usize>().ok());
        let readable = |text: String| {
            serde_json::from_str(&text.replace(OPEN, "").replace(CLOSE, PLACEHOLDER))
                .unwrap_or_default()
        };
        Ok(Evaluated {
            value: readable(text.replace(LOOSE, "value-")),
            outline: readable(self.outlined(&text)),
            gap: first_gap.and_then(|number| self.gaps.borrow().get(number).cloned()),
            is_sensitive: self.is_sensitive.get(),
        })
    }

    /// The ARN of a new resource, as it reads in the texts that name it.
    pub fn predicted_arn(&self, id: InstanceId) -> Option<String> {
        let arn = self.budgeted(|| self.attribute(id, "arn")?.text()).ok()?;
        Some(arn.replace(OPEN, "").replace(CLOSE, PLACEHOLDER))
    }

    fn outlined(&self, text: &str) -> String {
        let predecessors = self.predecessors.borrow();
        let mut used: Vec<_> = predecessors.iter().filter(|(new, _)| text.contains(*new)).collect();
        // An ARN holds the id, and goes first.
        used.sort_by_key(|(new, _)| std::cmp::Reverse(new.len()));
        let text =
            used.into_iter().fold(text.to_owned(), |text, (new, old)| text.replace(new, old));
        let mut outline = String::new();
        for (known, open) in open_texts::pieces(&text) {
            outline.push_str(known);
            if open.contains(LOOSE) { outline.push(ANYTHING) } else { outline.push_str(open) }
        }
        outline
    }

    /// Runs one evaluation, within the steps that are left to it.
    pub(super) fn budgeted<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let allowance =
            MAX_STEPS_IN_ALL.saturating_sub(self.steps_spent.get()).clamp(MIN_STEPS, MAX_STEPS);
        self.steps_left.set(allowance);
        let outcome = work();
        self.steps_spent.set(self.steps_spent.get() + allowance - self.steps_left.get());
        outcome
    }

    /// The mapped instance whose attributes get placeholders that start with `name`.
    pub fn behind_placeholder(&self, name: &str) -> Option<InstanceId> {
        let all = || self.file.mapped().map(|(id, own)| (plain_name(&own.address), id)).collect();
        self.by_placeholder.get_or_init(all).get(name).copied()
    }

    pub(super) fn instance(&self, id: InstanceId) -> &'f Instance<'a> {
        &self.file.instances[id]
    }

    pub(super) fn spend(&self, steps: usize) -> Outcome<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Fault::Limit(Reason::Bare("it expands too far".to_owned())))
    }

    /// Charges for a value's whole size, since parts that are shared would let it grow unseen.
    pub(super) fn weigh(&self, value: &Value, depth: usize) -> Outcome<()> {
        self.spend(if depth > MAX_DEPTH { usize::MAX } else { 1 })?;
        match value {
            Value::Text(text) => self.spend(text.len() / 16),
            Value::List(items) | Value::Set(items) => {
                items.iter().try_for_each(|item| self.weigh(item, depth + 1))
            }
            Value::Map(members) => {
                members.values().try_for_each(|member| self.weigh(member, depth + 1))
            }
            Value::Null
            | Value::Bool(_)
            | Value::Number(_)
            | Value::Resource(_)
            | Value::Module(_)
            | Value::Unknown(_) => Ok(()),
        }
    }

    pub(super) fn nested<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        if self.depth.get() == MAX_DEPTH {
            return Err(Fault::Limit(Reason::Bare("it is nested too deeply".to_owned())));
        }
        self.depth.set(self.depth.get() + 1);
        let outcome = work();
        self.depth.set(self.depth.get() - 1);
        outcome
    }

    pub(super) fn remembered(&self, address: &str, work: impl FnOnce() -> Outcome) -> Outcome {
        let held = self.memory.borrow().get(address).cloned();
        let (outcome, is_sensitive) = match held {
            Some(Some(held)) => held,
            Some(None) => return value::stuck("it depends on itself"),
            None => {
                self.memory.borrow_mut().insert(address.to_owned(), None);
                let (was_sensitive, was_trying) =
                    (self.is_sensitive.replace(false), self.trying.replace(0));
                // An error in something else is not one that a `try` here could pass over.
                let outcome = work().map_err(|fault| match fault {
                    Fault::Invalid(Reason::Located(why)) => Fault::Unknown(why.into()),
                    other => other,
                });
                self.trying.set(was_trying);
                let held = (outcome, self.is_sensitive.replace(was_sensitive));
                if matches!(held.0, Err(Fault::Limit(_))) {
                    self.memory.borrow_mut().remove(address);
                } else {
                    self.memory.borrow_mut().insert(address.to_owned(), Some(held.clone()));
                }
                held
            }
        };
        self.is_sensitive.set(self.is_sensitive.get() || is_sensitive);
        outcome
    }

    /// A placeholder for a value that could be anything.
    pub(super) fn loose(&self, why: &str) -> String {
        let mut gaps = self.gaps.borrow_mut();
        gaps.push(why.to_owned());
        format!("{OPEN}{LOOSE}{}{CLOSE}", gaps.len() - 1)
    }

    pub(super) fn interpolated(&self, value: &Value) -> Outcome<String> {
        if let Value::Unknown(why) = value { Ok(self.loose(why)) } else { value.text() }
    }
}
