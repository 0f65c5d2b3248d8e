//! The `configuration` of a plan. It keeps what expressions refer to, not the expressions, so it
//! tells what is declared and what a value may come from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;

use super::instance::Instance;
use crate::util::json::Node;

/// References are followed through this many modules and arguments.
const MAX_HOPS: usize = 16;
/// And this many in all, since they may fan out at each hop.
const MAX_REFERENCES: usize = 4096;

type ByName<T> = HashMap<String, T>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Raw<'a> {
    #[serde(borrow)]
    provider_config: ByName<WithExpressions<'a>>,
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WithExpressions<'a> {
    #[serde(borrow)]
    expressions: Option<Node<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module<'a> {
    #[serde(borrow, deserialize_with = "by_address")]
    resources: HashMap<Cow<'a, str>, Resource<'a>>,
    module_calls: ByName<Call<'a>>,
    variables: BTreeMap<String, Variable<'a>>,
    outputs: ByName<Output<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource<'a> {
    #[serde(borrow)]
    address: Cow<'a, str>,
    #[serde(borrow)]
    provider_config_key: Cow<'a, str>,
    expressions: Option<Node<'a>>,
    for_each_expression: Option<Node<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call<'a> {
    #[serde(borrow)]
    expressions: Option<Node<'a>>,
    module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable<'a> {
    #[serde(borrow)]
    default: Option<Node<'a>>,
    sensitive: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output<'a> {
    #[serde(borrow)]
    expression: Option<Node<'a>>,
}

fn by_address<'de: 'a, 'a, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<HashMap<Cow<'a, str>, Resource<'a>>, D::Error> {
    let resources = Vec::<Resource<'a>>::deserialize(deserializer)?;
    Ok(resources.into_iter().map(|resource| (resource.address.clone(), resource)).collect())
}

/// Something that an attribute's value may come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent<'a> {
    Constant(Node<'a>),
    /// An expression of constants that Terraform did not keep, such as a call of `jsonencode`.
    Computed,
    /// A resource or data source: its module instance, its address there, and its key if given.
    Resource {
        module: String,
        address: String,
        key: Option<String>,
    },
    /// A local or another value that the plan says nothing of, in this module instance.
    Opaque {
        module: String,
    },
}

/// What one reference leads to.
enum Lead<'a> {
    /// `None` for a variable that has no value.
    End(Option<Referent<'a>>),
    /// An argument or an output: an expression in another module instance.
    Onward { module: String, expression: Node<'a> },
}

/// Whether the configuration sets an attribute that the provider otherwise computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Declared,
    Undeclared,
    /// It is set to something that may be null.
    Unclear,
}

pub struct Configuration<'a> {
    raw: Raw<'a>,
    /// The values of the root module's variables.
    variables: ByName<Node<'a>>,
}

impl<'a> Configuration<'a> {
    pub fn new(raw: Raw<'a>, variables: Option<Node<'a>>) -> Self {
        let members = variables.and_then(Node::members).unwrap_or_default().into_iter();
        Self {
            raw,
            variables: members
                .filter_map(|member| Some((member.key.into_owned(), member.value.get("value")?)))
                .collect(),
        }
    }

    /// The values of sensitive variables, as given and by default, in every module.
    pub fn sensitive_variables(&self) -> impl Iterator<Item = Node<'a>> {
        let mut values = Vec::new();
        let mut pending = vec![(&self.raw.root_module, None::<Node<'a>>, true)];
        while let Some((module, arguments, is_root)) = pending.pop() {
            for (name, variable) in
                module.variables.iter().filter(|(_, variable)| variable.sensitive)
            {
                values.extend(variable.default);
                if is_root {
                    values.extend(self.variables.get(name));
                }
                values.extend(
                    arguments.and_then(|arguments| arguments.get(name)?.get("constant_value")),
                );
            }
            pending.extend(
                module.module_calls.values().map(|call| (&call.module, call.expressions, false)),
            );
        }
        values.into_iter()
    }

    fn module(&self, instance: &str) -> Option<&Module<'a>> {
        steps(instance).chunks(2).try_fold(&self.raw.root_module, |module, call| {
            Some(&module.module_calls.get(without_index(call.get(1)?))?.module)
        })
    }

    fn resource(&self, instance: &Instance<'_>) -> Option<&Resource<'a>> {
        self.module(&instance.module)?.resources.get(instance.local_address().as_str())
    }

    /// `attribute` may be a path into blocks, such as `identity.0.type`.
    fn expression(&self, instance: &Instance<'_>, attribute: &str) -> Option<Node<'a>> {
        let step = |node: Node<'a>, step: &str| {
            step.parse::<usize>()
                .map_or_else(|_| node.get(step), |position| node.items()?.get(position).copied())
        };
        attribute.split('.').try_fold(self.resource(instance)?.expressions?, step)
    }

    /// Whether the resource's block names the attribute at all, if only to set it to null.
    pub fn names(&self, instance: &Instance<'_>, attribute: &str) -> bool {
        self.expression(instance, attribute).is_some()
    }

    pub fn intent(&self, instance: &Instance<'_>, attribute: &str) -> Intent {
        match self.expression(instance, attribute) {
            None => return Intent::Undeclared,
            Some(blocks) if blocks.is_array() => return Intent::Declared,
            Some(_) => {}
        }
        let each = self.referents(instance, attribute).into_iter().map(|referent| match referent {
            // A switch or a count can choose a value, but cannot be one.
            Referent::Constant(value)
                if value.string().is_none() && !value.is_array() && !value.is_object() =>
            {
                Intent::Undeclared
            }
            Referent::Constant(value) if value.text() == "\"\"" => Intent::Undeclared,
            Referent::Opaque { module } if !module.is_empty() => Intent::Unclear,
            Referent::Constant(_)
            | Referent::Computed
            | Referent::Resource { .. }
            | Referent::Opaque { .. } => Intent::Declared,
        });
        let intents: Vec<_> = each.collect();
        [Intent::Declared, Intent::Unclear]
            .into_iter()
            .find(|intent| intents.contains(intent))
            .unwrap_or(Intent::Undeclared)
    }

    /// All that an attribute refers to, followed through module arguments and outputs.
    pub fn referents(&self, instance: &Instance<'_>, attribute: &str) -> Vec<Referent<'a>> {
        let mut referents = Vec::new();
        let for_each = self.resource(instance).and_then(|resource| resource.for_each_expression);
        let mut pending: Vec<_> = self
            .expression(instance, attribute)
            .map(|expression| (instance.module.to_string(), expression, 0))
            .into_iter()
            .collect();
        for _ in 0..MAX_REFERENCES {
            let Some((module, expression, hops)) = pending.pop() else { break };
            let references = expression.get("references").and_then(Node::items).unwrap_or_default();
            if references.is_empty() {
                referents.push(
                    expression.get("constant_value").map_or(Referent::Computed, Referent::Constant),
                );
            }
            let mut earlier = Cow::Borrowed("");
            for reference in references.into_iter().filter_map(Node::string) {
                // Terraform follows `a.b[0].c` with `a.b[0]` and `a.b`.
                let repeats = earlier
                    .strip_prefix(&*reference)
                    .is_some_and(|rest| rest.starts_with(['.', '[']));
                match steps(&reference)[..] {
                    _ if repeats => {}
                    ["each", "value", ..] if hops == 0 && for_each.is_some() => {
                        pending.extend(for_each.map(|each| (module.clone(), each, 1)))
                    }
                    ["each", "key"] | ["count" | "path" | "terraform", ..] => {}
                    ref steps => match self.follow(&module, steps) {
                        Lead::Onward { module, expression } if hops < MAX_HOPS => {
                            pending.push((module, expression, hops + 1))
                        }
                        Lead::Onward { module, .. } => referents.push(Referent::Opaque { module }),
                        Lead::End(referent) => referents.extend(referent),
                    },
                }
                earlier = reference;
            }
        }
        referents
    }

    fn follow(&self, module: &str, reference: &[&str]) -> Lead<'a> {
        let join = |steps: &[&str]| {
            steps.iter().filter(|step| !step.is_empty()).copied().collect::<Vec<_>>().join(".")
        };
        let resource = |prefix: &[&str], name: &str| Referent::Resource {
            module: module.to_owned(),
            address: join(&[&join(prefix), without_index(name)]),
            key: name.split_once('[').map(|(_, key)| key.trim_end_matches(']').to_owned()),
        };
        let opaque = Referent::Opaque { module: module.to_owned() };
        Lead::End(Some(match *reference {
            ["var", name, ..] => {
                let name = without_index(name);
                let path = steps(module);
                let [outer @ .., _, call] = &path[..] else {
                    return Lead::End(self.variables.get(name).copied().map(Referent::Constant));
                };
                let Some(call) = self
                    .module(&join(outer))
                    .and_then(|outer| outer.module_calls.get(without_index(call)))
                else {
                    return Lead::End(Some(opaque));
                };
                if let Some(argument) = call.expressions.and_then(|arguments| arguments.get(name)) {
                    return Lead::Onward { module: join(outer), expression: argument };
                }
                return Lead::End(
                    call.module
                        .variables
                        .get(name)
                        .and_then(|variable| variable.default)
                        .map(Referent::Constant),
                );
            }
            ["module", call, output, ..] => {
                let inner = join(&[module, "module", call]);
                match self
                    .module(&inner)
                    .and_then(|inner| inner.outputs.get(without_index(output))?.expression)
                {
                    Some(expression) => return Lead::Onward { module: inner, expression },
                    None => opaque,
                }
            }
            ["data", data_type, name, ..] => resource(&["data", data_type], name),
            [resource_type, name, ..] if resource_type.contains('_') => {
                resource(&[resource_type], name)
            }
            _ => opaque,
        }))
    }

    /// The address and the expressions of each resource and module call in a module.
    pub fn blocks(&self, instance: &str) -> Vec<(String, Option<Node<'a>>)> {
        let Some(module) = self.module(instance) else { return Vec::new() };
        let resources = module
            .resources
            .iter()
            .map(|(address, resource)| (address.to_string(), resource.expressions));
        let mut blocks: Vec<_> = resources
            .chain(
                module
                    .module_calls
                    .iter()
                    .map(|(name, call)| (format!("module.{name}"), call.expressions)),
            )
            .collect();
        blocks.retain(|(address, _)| !address.starts_with("ephemeral."));
        blocks.sort_by(|a, b| a.0.cmp(&b.0));
        blocks
    }

    pub fn variable(&self, name: &str) -> Option<Node<'a>> {
        self.variables.get(name).copied()
    }

    pub fn provider_key(&self, instance: &Instance<'_>) -> Option<&str> {
        Some(&self.resource(instance)?.provider_config_key)
    }

    /// A setting of the provider that a resource uses.
    pub fn provider_setting(&self, instance: &Instance<'_>, name: &str) -> Option<Node<'a>> {
        self.raw.provider_config.get(self.provider_key(instance)?)?.expressions?.get(name)
    }

    /// The value of a provider's setting, if it is a constant or just a root variable.
    pub fn constant(&self, expression: Node<'a>) -> Option<Node<'a>> {
        expression.get("constant_value").or_else(|| {
            match expression.get("references")?.items()?[..] {
                [only] => self.variables.get(only.string()?.strip_prefix("var.")?).copied(),
                _ => None,
            }
        })
    }
}

/// Splits an address at the dots that are not inside a quoted index.
pub fn steps(address: &str) -> Vec<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let is_dot = |letter: char| {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        letter == '.' && !quoted
    };
    address.split(is_dot).filter(|step| !step.is_empty()).collect()
}

pub fn without_index(step: &str) -> &str {
    step.split('[').next().unwrap_or(step)
}
