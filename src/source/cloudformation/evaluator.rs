//! Evaluates the expressions of an app's templates, each only when something needs it.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::app::{App, StackId};
use super::parameters::Parameter;
use super::symbol;
use super::template::members;
use crate::inventory::aws::AwsInventory;

/// How deep values and references may nest.
const MAX_DEPTH: usize = 200;
/// How many bytes of values one app may make. A real template is at most 1 MB.
const MAX_BYTES: usize = 128 << 20;
/// What a value costs besides its text.
const VALUE_BYTES: usize = 32;

/// What the inventory is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counterpart {
    /// Another version of the templates, which shares its stand-ins.
    Templates,
    /// The cloud, where a stand-in matches nothing, and so is an unknown.
    Cloud,
}

impl Counterpart {
    pub fn is_cloud(self) -> bool {
        self == Self::Cloud
    }
}

/// What an evaluation is told besides the templates.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub parameters: &'a [Parameter],
    pub counterpart: Counterpart,
    /// Tells the random ends of the ARNs of secrets.
    pub snapshot: Option<&'a AwsInventory>,
}

/// Why a template cannot be evaluated. CloudFormation would refuse it too.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0} depends on itself")]
    Cycle(String),
    #[error("the template's values nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the template expands to more than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("there is no {what} named {name}")]
    Undefined { what: &'static str, name: String },
    #[error("{function} takes {form}")]
    Form { function: &'static str, form: &'static str },
    #[error("it has no {0}")]
    Missing(&'static str),
    #[error("the value of the parameter {0} is not among its AllowedValues")]
    NotAllowed(String),
}

impl Fault {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Cycle(_) => "break the cycle",
            Self::TooDeep | Self::TooLarge => "check for loops and references that multiply",
            Self::Undefined { .. } => "check the spelling",
            Self::Form { .. } => "check its arguments",
            Self::Missing(_) => "add that property",
            Self::NotAllowed(_) => "pass one of those",
        }
    }

    pub fn undefined(what: &'static str, name: &str) -> Self {
        Self::Undefined { what, name: name.to_owned() }
    }
}

pub type Evaluated<T = Value> = Result<T, Fault>;

/// The sorts of named things whose values are remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    Parameter,
    Condition,
    ResourceName,
    Output,
    ExportName,
}

enum Memo {
    Underway,
    Done { value: Value, defaults: BTreeSet<String> },
}

pub struct Evaluator<'a> {
    pub app: &'a App,
    pub given: Given<'a>,
    /// The templates that have loops, with those written out.
    pub expanded: foldhash::HashMap<StackId, Rc<Value>>,
    /// The parameters whose defaults went into what was evaluated since this was last emptied.
    pub defaults: BTreeSet<String>,
    /// The values of `NoEcho` parameters.
    pub secrets: BTreeSet<String>,
    memos: foldhash::HashMap<(StackId, Named, String), Memo>,
    depth: usize,
    bytes: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(app: &'a App, given: Given<'a>) -> Self {
        Self {
            app,
            given,
            expanded: Default::default(),
            defaults: BTreeSet::new(),
            secrets: BTreeSet::new(),
            memos: Default::default(),
            depth: 0,
            bytes: 0,
        }
    }

    pub fn body(&self, stack: StackId) -> Rc<Value> {
        Rc::clone(self.expanded.get(&stack).unwrap_or(&self.app[stack].template.body))
    }

    /// The value of a resource's property, as its service gets it.
    pub fn property(&mut self, stack: StackId, written: &Value) -> Evaluated {
        let mut value = self.value(stack, written)?;
        symbol::hide_dynamic_references(&mut value);
        Ok(value)
    }

    /// Null stands for `AWS::NoValue`, and is dropped from lists and objects.
    pub fn value(&mut self, stack: StackId, written: &Value) -> Evaluated {
        self.spend(written.as_str().map_or(0, str::len))?;
        match written {
            Value::Array(items) => self.deeper(|this| {
                let mut values = this.values(stack, items)?;
                values.retain(|value| !value.is_null());
                Ok(values.into())
            }),
            Value::Object(object) => self.deeper(|this| this.object(stack, object)),
            _ => Ok(written.clone()),
        }
    }

    /// One value for each item, also for `AWS::NoValue`.
    pub fn values(&mut self, stack: StackId, items: &[Value]) -> Evaluated<Vec<Value>> {
        items.iter().map(|item| self.value(stack, item)).collect()
    }

    fn object(&mut self, stack: StackId, object: &Map<String, Value>) -> Evaluated {
        if object.len() == 1
            && let Some((name, argument)) = object.iter().next()
            && (name == "Ref" || name.starts_with("Fn::"))
        {
            return self.call(stack, name, argument);
        }
        let mut values = Map::with_capacity(object.len());
        for (key, written) in object {
            self.spend(key.len())?;
            let value = self.value(stack, written)?;
            if !value.is_null() {
                values.insert(key.clone(), value);
            }
        }
        // A macro beside other keys may rewrite them all.
        if object.keys().any(|key| key.starts_with("Fn::")) {
            return Ok(symbol::derived("the result of a macro", &values.into()));
        }
        Ok(values.into())
    }

    pub fn deeper<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.depth += 1;
        let result = evaluate(self);
        self.depth -= 1;
        result
    }

    /// Counts one value with this much text against the budget.
    pub fn spend(&mut self, text_bytes: usize) -> Evaluated<()> {
        self.bytes = self.bytes.saturating_add(text_bytes).saturating_add(VALUE_BYTES);
        if self.bytes > MAX_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
    }

    /// A copy that counts against the budget.
    pub fn copy(&mut self, value: &Value) -> Evaluated {
        self.spend(size(value))?;
        Ok(value.clone())
    }

    pub fn is_underway(&self, stack: StackId, sort: Named, name: &str) -> bool {
        matches!(self.memos.get(&(stack, sort, name.to_owned())), Some(Memo::Underway))
    }

    /// Evaluates a named thing once, and finds cycles.
    pub fn remembered(
        &mut self,
        stack: StackId,
        sort: Named,
        name: &str,
        evaluate: impl FnOnce(&mut Self) -> Evaluated,
    ) -> Evaluated {
        let key = (stack, sort, name.to_owned());
        match self.memos.get(&key) {
            Some(Memo::Underway) => return Err(Fault::Cycle(name.to_owned())),
            Some(Memo::Done { value, defaults }) => {
                let value = value.clone();
                self.defaults.extend(defaults.iter().cloned());
                self.spend(size(&value))?;
                return Ok(value);
            }
            None => {}
        }
        self.memos.insert(key.clone(), Memo::Underway);
        let outer = std::mem::take(&mut self.defaults);
        let result = self.deeper(evaluate);
        match &result {
            Ok(value) => self
                .memos
                .insert(key, Memo::Done { value: value.clone(), defaults: self.defaults.clone() }),
            Err(_) => self.memos.remove(&key),
        };
        self.defaults.extend(outer);
        result
    }

    /// `text` as a stand-in, or where no stand-in can match, the unknown for `subject`.
    pub fn stand_in(&self, text: String, subject: &str) -> String {
        match self.given.counterpart {
            Counterpart::Templates => text,
            Counterpart::Cloud => symbol::unknown(subject),
        }
    }
}

fn size(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size).sum(),
        _ => members(value).map(|(key, member)| key.len() + size(member)).sum(),
    };
    inside + VALUE_BYTES
}
