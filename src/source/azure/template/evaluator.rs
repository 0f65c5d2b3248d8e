//! Evaluates the expressions of one template, with its parameters, variables and loops.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Map, Value, json};

use crate::policy::azure::expression::{child, resolve_by_parts, symbol};
use crate::policy::azure::strings::{DEPLOYMENT_LOCATION, GROUP_NAME};
use crate::policy::azure::{get, items, scope, text};
use crate::source::azure::Edition;

/// ARM's own limit on the copies of a loop.
const MAX_COPIES: u64 = 800;
/// How deep deployments may nest, and parameters and variables may refer to each other.
pub const MAX_DEPTH: usize = 32;

/// The loops around an expression, outermost first: each one's name and current index.
pub type Loops<'a> = &'a [(String, u64)];

pub struct Evaluator<'a> {
    template: &'a Value,
    /// What a parameter file or an enclosing template passes: `{"name": {"value": …}}`.
    arguments: Value,
    /// The id of the scope that the template is deployed to. It is empty if that is not known.
    scope: String,
    edition: Edition,
    /// The parameters and variables that have been evaluated, by function and name.
    known: RefCell<BTreeMap<(String, String), Rc<Value>>>,
    depth: Cell<usize>,
    /// How much JSON the evaluation of the file may still produce.
    bytes_left: &'a Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        template: &'a Value,
        arguments: Value,
        scope: &str,
        edition: Edition,
        bytes_left: &'a Cell<usize>,
    ) -> Self {
        let (scope, known, depth) = (scope.to_owned(), RefCell::default(), Cell::new(0));
        Self { template, arguments, scope, edition, known, depth, bytes_left }
    }

    /// The evaluator of a nested template that has parameters of its own.
    pub fn of_inner_template<'b>(
        &'b self,
        template: &'b Value,
        arguments: Value,
        scope: &str,
    ) -> Evaluator<'b> {
        let inner = Evaluator::new(template, arguments, scope, self.edition, self.bytes_left);
        inner.depth.set(self.depth() + 1);
        inner
    }

    /// The evaluator of a nested template that uses this one's parameters.
    pub fn at_scope(&self, scope: &str) -> Evaluator<'_> {
        self.of_inner_template(self.template, self.arguments.clone(), scope)
    }

    pub fn scope(&self) -> &str {
        &self.scope
    }

    pub fn depth(&self) -> usize {
        self.depth.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.bytes_left.get() == 0
    }

    fn lookup(&self, function: &str, name: &str, loops: Loops<'_>) -> Option<Value> {
        let key = scope::key(&self.scope);
        let subscription =
            scope::subscription(&key).map(scope::of_subscription).unwrap_or_default();
        // Where the scope is not known, an id starts at the root, and its object is found by name.
        let described = |id: &str| {
            if id.is_empty() {
                json!({ "id": "" })
            } else {
                json!({ "id": id, "name": scope::name(id), "subscriptionId": scope::name(&subscription) })
            }
        };
        Some(match function {
            "parameters" | "variables" => self.part(function, name, &[])?,
            "copyindex" => loops.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name))?.1.into(),
            "managementgroup" if self.scope.is_empty() => json!({ "id": "", "name": GROUP_NAME }),
            "managementgroup" | "resourcegroup" => described(&self.scope),
            "subscription" => described(&subscription),
            "deployment" => json!({ "location": DEPLOYMENT_LOCATION }),
            "environment" => json!({ "name": self.edition.environment_name() }),
            "managementgroupresourceid" => self.scope.clone().into(),
            "subscriptionresourceid" => subscription.into(),
            "resourceid" => if subscription.is_empty() { "" } else { &self.scope }.into(),
            _ => return None,
        })
    }

    /// Compiled Bicep takes each property of each copy from one large variable, so only the part
    /// that is asked for is copied.
    fn part(&self, function: &str, name: &str, keys: &[Value]) -> Option<Value> {
        if !matches!(function, "parameters" | "variables") {
            return None;
        }
        let whole = self.named_value(function, name);
        Some(self.metered(keys.iter().try_fold(&*whole, child)?))
    }

    fn named_value(&self, function: &str, name: &str) -> Rc<Value> {
        let key = (function.to_owned(), name.to_owned());
        if let Some(value) = self.known.borrow().get(&key) {
            return Rc::clone(value);
        }
        let unknown = Rc::new(symbol("templateinput", name));
        if self.depth.get() > MAX_DEPTH {
            return unknown;
        }
        // A value that refers to itself finds this in its place.
        self.known.borrow_mut().insert(key.clone(), Rc::clone(&unknown));
        self.depth.set(self.depth.get() + 1);
        let declared = get(self.template, function);
        let mut loops = items(declared, "copy").iter();
        let value = match (function, get(&self.arguments, name)) {
            ("variables", _) => {
                match loops.find(|one| text(one, "name").eq_ignore_ascii_case(name)) {
                    Some(copy) => {
                        Some(self.copies(copy, &[]).unwrap_or_else(|| self.open_loop(copy)))
                    }
                    None => Some(self.evaluate(get(declared, name), &[])),
                }
            }
            (_, Value::Null) => {
                get(declared, name).get("defaultValue").map(|default| self.evaluate(default, &[]))
            }
            // Bicep passes an argument that depends on a condition as one expression.
            (_, Value::String(open)) => Some(symbol("templateinput", open)),
            (_, argument) => child(argument, &"value".into()).cloned(),
        };
        self.depth.set(self.depth.get() - 1);
        let value = value.map_or(unknown, Rc::new);
        self.known.borrow_mut().insert(key, Rc::clone(&value));
        value
    }

    /// An expression for the list that a loop of an open count makes.
    fn open_loop(&self, copy: &Value) -> Value {
        symbol("loop", &self.evaluate(copy, &[]).to_string())
    }

    /// A copy of a value, counted against the limit. Past the limit, every value is null.
    fn metered(&self, value: &Value) -> Value {
        if !self.is_exhausted() {
            self.bytes_left.set(self.bytes_left.get().saturating_sub(value.to_string().len()));
        }
        if self.is_exhausted() { Value::Null } else { value.clone() }
    }

    pub fn evaluate(&self, value: &Value, loops: Loops<'_>) -> Value {
        match value {
            _ if self.is_exhausted() => Value::Null,
            Value::Object(members) => {
                let mut evaluated = Map::new();
                for (name, member) in members {
                    if let Some(made) = self.looped_members(name, member, loops) {
                        evaluated.extend(made);
                        continue;
                    }
                    // Bicep writes the id of a user-assigned identity as a member's name.
                    let own_name = self.evaluate(&name.as_str().into(), loops);
                    let own_name = own_name.as_str().unwrap_or(name).to_owned();
                    evaluated.insert(own_name, self.evaluate(member, loops));
                }
                evaluated.into()
            }
            Value::Array(items) => items.iter().map(|item| self.evaluate(item, loops)).collect(),
            _ => self.metered(&resolve_by_parts(
                value,
                &|function, name| self.lookup(function, name, loops),
                &|function, name, keys| self.part(function, name, keys),
            )),
        }
    }

    /// The members that a `copy` among an object's properties makes.
    fn looped_members(
        &self,
        name: &str,
        member: &Value,
        loops: Loops<'_>,
    ) -> Option<Vec<(String, Value)>> {
        if name != "copy" {
            return None;
        }
        let each = member.as_array()?.iter().map(|copy| {
            copy.get("count")?;
            let name = get(copy, "name").as_str()?;
            Some((
                name.to_owned(),
                self.copies(copy, loops).unwrap_or_else(|| self.open_loop(copy)),
            ))
        });
        each.collect()
    }

    pub fn count(&self, copy: &Value, loops: Loops<'_>) -> Option<u64> {
        self.evaluate(get(copy, "count"), loops).as_u64().filter(|count| *count <= MAX_COPIES)
    }

    /// The list that a loop over a property or variable makes. Returns `None` if its count is open.
    fn copies(&self, copy: &Value, loops: Loops<'_>) -> Option<Value> {
        let each = (0..self.count(copy, loops)?).map(|index| {
            let inner = [loops, &[(text(copy, "name").to_owned(), index)]].concat();
            self.evaluate(get(copy, "input"), &inner)
        });
        Some(each.collect())
    }
}
