//! ARM templates, which is also what Bicep compiles to.
//!
//! The template's own expressions are evaluated with the defaults of its parameters. A policy's
//! expressions are escaped in a template, as `[[parameters('effect')]`, and lose one bracket here.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::inventory::Origin;
use crate::inventory::azure::{self, AzureInventory, Item, PropertyPath};
use crate::policy::azure::expression::{each_string, is_open, literal, resolve, symbol};
use crate::policy::azure::{Object, entries, get, get_at, items, scope, text};
use crate::util::Problem;

/// ARM's own limit on the copies of a loop.
const MAX_COPIES: u64 = 800;
/// How deep deployments may nest, and parameters and variables may refer to each other.
const MAX_DEPTH: usize = 32;
/// The JSON that the evaluation of one file may produce.
const MAX_BYTES: usize = 64 << 20;
/// The properties that only people read, so that it does not matter if they are not known.
const FOR_PEOPLE: [&str; 3] = ["displayName", "description", "metadata"];

/// The loops around an expression, outermost first: each one's name and current index.
type Loops<'a> = &'a [(String, u64)];

pub fn is_template(root: &Value) -> bool {
    let has = |name| !get(root, name).is_null();
    has("resources") && (has("contentVersion") || has("$schema"))
}

/// Adds what a template deploys to `scope`. Returns the types of the resources that it passes over.
pub fn add(
    template: &Value,
    scope: Option<&str>,
    origin: &Origin,
    inventory: &mut AzureInventory,
) -> Result<BTreeSet<String>, Problem> {
    let bytes_left = Cell::new(MAX_BYTES);
    let mut output = Output { inventory, origin, passed_over: BTreeSet::new() };
    Deployment::new(template, Value::Null, scope.unwrap_or_default(), 0, &bytes_left).deploy(
        template,
        &[],
        &mut output,
    );
    if bytes_left.get() == 0 {
        let cause = format!("expands to more than {} MiB", MAX_BYTES >> 20);
        return Err(Problem::about(origin, cause, "split the template, or shorten its loops"));
    }
    Ok(output.passed_over)
}

struct Output<'a> {
    inventory: &'a mut AzureInventory,
    origin: &'a Origin,
    passed_over: BTreeSet<String>,
}

/// One template with the values of its parameters.
struct Deployment<'a> {
    template: &'a Value,
    /// What an enclosing template passes: `{"name": {"value": …}}`.
    arguments: Value,
    /// The id of the scope that it deploys to. It is empty if that is not known.
    scope: String,
    /// The parameters and variables that have been evaluated, by function and name.
    known: RefCell<BTreeMap<(String, String), Value>>,
    depth: Cell<usize>,
    bytes_left: &'a Cell<usize>,
    /// Whether it is open if the deployment takes place.
    is_tentative: bool,
}

impl<'a> Deployment<'a> {
    fn new(
        template: &'a Value,
        arguments: Value,
        scope: &str,
        depth: usize,
        bytes_left: &'a Cell<usize>,
    ) -> Self {
        let (scope, depth) = (scope.to_owned(), Cell::new(depth));
        Self {
            template,
            arguments,
            scope,
            known: RefCell::default(),
            depth,
            bytes_left,
            is_tentative: false,
        }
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
            "parameters" | "variables" => self.named_value(function, name),
            "copyindex" => loops.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name))?.1.into(),
            "managementgroup" | "resourcegroup" => described(&self.scope),
            "subscription" => described(&subscription),
            "managementgroupresourceid" => self.scope.clone().into(),
            "subscriptionresourceid" => subscription.into(),
            "resourceid" => if subscription.is_empty() { "" } else { &self.scope }.into(),
            _ => return None,
        })
    }

    fn named_value(&self, function: &str, name: &str) -> Value {
        let (key, unknown) =
            ((function.to_owned(), name.to_owned()), symbol("templateinput", name));
        if let Some(value) = self.known.borrow().get(&key) {
            return self.metered(value.clone());
        }
        if self.depth.get() > MAX_DEPTH {
            return unknown;
        }
        // A value that refers to itself finds this in its place.
        self.known.borrow_mut().insert(key.clone(), unknown.clone());
        self.depth.set(self.depth.get() + 1);
        let declared = get(self.template, function);
        let mut loops = items(declared, "copy").iter();
        let value = match (function, get(&self.arguments, name)) {
            ("variables", _) => {
                match loops.find(|one| text(one, "name").eq_ignore_ascii_case(name)) {
                    Some(copy) => self.copies(copy, &[]),
                    None => Some(self.evaluate(get(declared, name), &[])),
                }
            }
            (_, Value::Null) => {
                get(declared, name).get("defaultValue").map(|default| self.evaluate(default, &[]))
            }
            (_, argument) => argument.get("value").cloned(),
        };
        self.depth.set(self.depth.get() - 1);
        let value = self.metered(value.unwrap_or(unknown));
        self.known.borrow_mut().insert(key, value.clone());
        value
    }

    /// Counts a value against the limit. Past the limit, every value is null.
    fn metered(&self, value: Value) -> Value {
        self.bytes_left.set(self.bytes_left.get().saturating_sub(value.to_string().len()));
        if self.bytes_left.get() == 0 { Value::Null } else { value }
    }

    fn evaluate(&self, value: &Value, loops: Loops<'_>) -> Value {
        match value {
            _ if self.bytes_left.get() == 0 => Value::Null,
            Value::Object(members) => {
                let mut evaluated = Map::new();
                for (name, member) in members {
                    match self.looped_members(name, member, loops) {
                        Some(made) => evaluated.extend(made),
                        None => _ = evaluated.insert(name.clone(), self.evaluate(member, loops)),
                    }
                }
                evaluated.into()
            }
            Value::Array(items) => items.iter().map(|item| self.evaluate(item, loops)).collect(),
            _ => self.metered(resolve(value, &|function, name| self.lookup(function, name, loops))),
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
        let each = member
            .as_array()?
            .iter()
            .map(|copy| Some((text(copy, "name").to_owned(), self.copies(copy, loops)?)));
        each.collect()
    }

    fn count(&self, copy: &Value, loops: Loops<'_>) -> Option<u64> {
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

    /// Deploys the resources of `holder`, which are in a list, or by symbolic name.
    fn deploy(&self, holder: &Value, loops: Loops<'_>, output: &mut Output<'_>) {
        let by_name = entries(get(holder, "resources")).map(|(_, resource)| resource);
        for resource in items(holder, "resources").iter().chain(by_name) {
            match (get(resource, "copy"), self.count(get(resource, "copy"), loops)) {
                (copy, Some(count)) => {
                    for index in 0..count {
                        let own = [(text(copy, "name").to_owned(), index), (String::new(), index)];
                        self.deploy_one(resource, &[loops, &own].concat(), output);
                    }
                }
                (_, None) => self.deploy_one(resource, loops, output),
            }
        }
    }

    fn deploy_one(&self, resource: &Value, loops: Loops<'_>, output: &mut Output<'_>) {
        let member = |name| self.evaluate(get(resource, name), loops);
        let condition = member("condition");
        if condition == false || get(resource, "existing") == true || self.bytes_left.get() == 0 {
            return;
        }
        let target = self.scope_of(resource, loops);
        let is_tentative = self.is_tentative
            || is_open(&condition)
            || is_open(&member("name"))
            || target.is_none();
        let (resource_type, target) = (text(resource, "type"), target.unwrap_or_default());
        let nested = get_at(resource, &["properties", "template"]);
        if resource_type.eq_ignore_ascii_case("Microsoft.Resources/deployments")
            && nested.is_object()
            && self.depth.get() < MAX_DEPTH
        {
            let properties = get(resource, "properties");
            let depth = self.depth.get() + 1;
            // Unless it says otherwise, a nested template uses the outer one's parameters.
            if text(get(properties, "expressionEvaluationOptions"), "scope")
                .eq_ignore_ascii_case("inner")
            {
                let arguments = self.evaluate(get(properties, "parameters"), loops);
                Deployment {
                    is_tentative,
                    ..Deployment::new(nested, arguments, &target, depth, self.bytes_left)
                }
                .deploy(nested, &[], output);
            } else {
                let outer = Deployment::new(
                    self.template,
                    self.arguments.clone(),
                    &target,
                    depth,
                    self.bytes_left,
                );
                Deployment { is_tentative, ..outer }.deploy(nested, loops, output);
            }
            return;
        }
        let mut value = json!({});
        if resource_type.to_lowercase().starts_with("microsoft.authorization/") {
            for name in ["name", "location", "identity", "properties"] {
                value[name] = member(name);
            }
        }
        output.add(resource_type, value, &target, is_tentative);
    }

    /// The id of the scope that a resource goes to. Returns `None` if an open expression gives it.
    fn scope_of(&self, resource: &Value, loops: Loops<'_>) -> Option<String> {
        let [named, subscription, group] = ["scope", "subscriptionId", "resourceGroup"]
            .map(|name| self.evaluate(get(resource, name), loops));
        if [&named, &subscription, &group].into_iter().any(is_open) {
            return None;
        }
        let own_key = scope::key(&self.scope);
        let subscription = subscription.as_str();
        Some(match (named.as_str(), group.as_str()) {
            (Some(id), _) if id.starts_with('/') || id.is_empty() => {
                id.trim_end_matches('/').to_owned()
            }
            (Some(group), _) if group.starts_with("Microsoft.Management/") => {
                format!("/providers/{group}")
            }
            (Some(_), _) if self.scope.is_empty() => String::new(),
            (Some(resource), _) => format!("{}/providers/{resource}", self.scope),
            (None, Some(group)) => subscription
                .or(scope::subscription(&own_key))
                .map(|id| format!("/subscriptions/{id}/resourceGroups/{group}"))
                .unwrap_or_default(),
            (None, None) => subscription.map_or_else(|| self.scope.clone(), scope::of_subscription),
        })
    }
}

impl Output<'_> {
    fn add(&mut self, resource_type: &str, mut value: Value, scope: &str, is_tentative: bool) {
        let has_open_parts = is_open(&value);
        let mut unknown = Vec::new();
        for (name, property) in entries(get(&value, "properties"))
            .filter(|(name, _)| !FOR_PEOPLE.contains(&name.as_str()))
        {
            collect_open(property, vec![name.clone()], &mut unknown);
        }
        for name in ["identity", "location"] {
            collect_open(get(&value, name), vec![name.to_owned()], &mut unknown);
        }
        each_string(&mut value, &|text| *text = literal(text).to_owned());
        if let Some(mut object) = Object::read(value.clone()) {
            if !scope.is_empty() {
                object.place(scope);
            }
            unknown.retain(|path| !object.get(&path[0]).is_null());
            let mut item =
                Item { unknown, has_placeholders: true, ..Item::new(object, self.origin.clone()) };
            item.tooling.is_tentative = is_tentative;
            self.inventory.add(item);
        } else if has_open_parts || !azure::add(self.inventory, value, self.origin) {
            self.passed_over.insert(resource_type.to_owned());
        }
    }
}

/// Adds the paths of the parts of `value` that are still the template's expressions.
fn collect_open(value: &Value, path: PropertyPath, unknown: &mut Vec<PropertyPath>) {
    // A parameter is unknown as a whole, so that it does not take its default.
    let is_parameter = path.len() == 2 && path[0] == "parameters" && value.get("value").is_some();
    if value.is_object() && !is_parameter {
        for (name, member) in entries(value) {
            collect_open(member, [&path[..], std::slice::from_ref(name)].concat(), unknown);
        }
    } else if is_open(value) {
        unknown.push(path);
    }
}
