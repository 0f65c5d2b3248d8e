//! The JSON of a plan or state, as Terraform writes it. Fields that are not named are passed over.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::configuration;
use crate::source::input::Input;
use crate::util::json::{Node, TextError};
use crate::util::{Problem, json};

pub const HOW_TO_PLAN: &str =
    "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin`";

/// How every plan starts, after its brace.
const FIRST_KEY: &str = "\"format_version\"";

/// A state has none of these.
pub const PLAN_MEMBERS: [&str; 5] =
    ["planned_values", "resource_changes", "prior_state", "configuration", "errored"];

/// A resource in `resource_changes`, `resource_drift` or a module's `resources`.
#[derive(Deserialize)]
pub struct Resource<'a> {
    #[serde(borrow)]
    pub address: Cow<'a, str>,
    #[serde(borrow, default)]
    pub module_address: Cow<'a, str>,
    #[serde(borrow, default)]
    pub mode: Cow<'a, str>,
    #[serde(borrow, rename = "type")]
    pub resource_type: Cow<'a, str>,
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    pub index: Option<Node<'a>>,
    #[serde(alias = "deposed_key")]
    pub deposed: Option<Node<'a>>,
    #[serde(default)]
    pub change: Change<'a>,
    pub values: Option<Node<'a>>,
    pub sensitive_values: Option<Node<'a>>,
    pub identity: Option<Node<'a>>,
}

#[derive(Default, Deserialize)]
pub struct Change<'a> {
    #[serde(borrow)]
    pub actions: Vec<&'a str>,
    pub before: Option<Node<'a>>,
    pub after: Option<Node<'a>>,
    pub after_unknown: Option<Node<'a>>,
    pub before_sensitive: Option<Node<'a>>,
    pub after_sensitive: Option<Node<'a>>,
    pub before_identity: Option<Node<'a>>,
    pub replace_paths: Option<Node<'a>>,
}

#[derive(Default, Deserialize)]
pub struct State<'a> {
    #[serde(borrow, default)]
    pub values: StateValues<'a>,
}

#[derive(Default, Deserialize)]
pub struct StateValues<'a> {
    #[serde(borrow, default)]
    pub root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Module<'a> {
    #[serde(borrow)]
    pub address: Cow<'a, str>,
    pub resources: Vec<Resource<'a>>,
    pub child_modules: Vec<Module<'a>>,
}

/// A resource in a raw state file.
#[derive(Deserialize)]
pub struct RawResource<'a> {
    #[serde(default)]
    pub module: String,
    pub mode: String,
    #[serde(rename = "type")]
    pub resource_type: String,
    pub name: String,
    #[serde(borrow, default)]
    pub instances: Vec<RawInstance<'a>>,
}

#[derive(Deserialize)]
pub struct RawInstance<'a> {
    #[serde(borrow)]
    pub attributes: Option<Node<'a>>,
    pub index_key: Option<Node<'a>>,
    pub deposed: Option<Node<'a>>,
    pub identity: Option<Node<'a>>,
    #[serde(default)]
    pub sensitive_attributes: Vec<Node<'a>>,
}

/// The file's one object. Of a state in any form, only `values` or `resources` is there.
#[derive(Deserialize)]
pub struct Root<'a> {
    #[serde(borrow)]
    pub format_version: Option<Node<'a>>,
    pub configuration: Option<configuration::Raw<'a>>,
    pub variables: Option<Node<'a>>,
    planned_values: Option<IgnoredAny>,
    pub resource_changes: Option<Vec<Resource<'a>>>,
    pub resource_drift: Option<Vec<Resource<'a>>>,
    pub output_changes: Option<Node<'a>>,
    pub prior_state: Option<State<'a>>,
    pub complete: Option<Node<'a>>,
    pub errored: Option<Node<'a>>,
    pub checks: Option<Node<'a>>,
    pub values: Option<StateValues<'a>>,
    pub resources: Option<Vec<RawResource<'a>>>,
    pub version: Option<Node<'a>>,
    pub lineage: Option<IgnoredAny>,
    pub encrypted_data: Option<IgnoredAny>,
}

impl<'a> Root<'a> {
    pub fn read(input: &'a Input) -> Result<Self, Problem> {
        let Input { label, text } = input;
        let head = &text[..text.floor_char_boundary(4096)];
        if head.contains("\"@level\"") && head.contains("\"@message\"") {
            let cause = "is the event stream of `terraform plan -json`, which holds no policies";
            return Err(Problem::about(label, cause, HOW_TO_PLAN));
        }
        let root: Self = match serde_json::from_str(text) {
            // serde would also read a list as a struct.
            Ok(root) if text.trim_start().starts_with('{') => root,
            _ => Self::read_with_care(input)?,
        };
        ensure_readable(label, root.format_version)?;
        Ok(root)
    }

    /// Finds the object among the lines that a wrapper such as Terragrunt or a CI action prints,
    /// or says what is wrong.
    fn read_with_care(Input { label, text }: &'a Input) -> Result<Self, Problem> {
        let key = text.find(FIRST_KEY);
        let among_lines = || {
            let start = text[..key?].trim_end().strip_suffix('{')?.len();
            serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok()
        };
        let object = match Node::parse(text).or_else(|error| among_lines().ok_or(error)) {
            Ok(object) if object.is_object() => object,
            Err(error) if text.trim_start().starts_with('{') || key.is_some() => {
                return Err(Problem::in_text(label, error));
            }
            _ => return Err(Problem::about(label, "is not a plan in JSON", HOW_TO_PLAN)),
        };
        if text[object.offset_in(text) + object.text().len()..].contains(FIRST_KEY) {
            return Err(Problem::about(
                label,
                "holds several plans",
                "save each to a file of its own, as `terragrunt run --all plan --json-out-dir DIR` \
                 does",
            ));
        }
        ensure_readable(label, object.get("format_version"))?;
        serde_json::from_str(object.text()).map_err(|error| {
            let offset = object.offset_in(text) + json::offset_of(object.text(), &error);
            let members =
                object.each_member().take_while(|member| member.key_node.offset_in(text) <= offset);
            let name = members.last().map(|member| member.key).unwrap_or_default();
            // serde quotes the value that it did not expect, and that may be a secret.
            let message = format!("{name:?} is not as Terraform writes it\nhint: {HOW_TO_PLAN}");
            Problem::in_text(label, TextError::at(text, offset, message))
        })
    }

    pub fn is_plan(&self) -> bool {
        self.planned_values.is_some()
            || self.resource_changes.is_some()
            || self.prior_state.is_some()
            || self.configuration.is_some()
            || self.errored.is_some()
    }
}

fn ensure_readable(label: &str, version: Option<Node<'_>>) -> Result<(), Problem> {
    match version.and_then(Node::scalar) {
        Some(version) if !matches!(version.split('.').next(), Some("0" | "1")) => {
            Err(Problem::about(
                label,
                format!("has format version {version}, and this poldrift reads 1.x"),
                "upgrade poldrift with `cargo install --locked poldrift`",
            ))
        }
        _ => Ok(()),
    }
}

impl Module<'_> {
    pub fn any_managed(&self, test: &dyn Fn(&Resource<'_>) -> bool) -> bool {
        self.resources.iter().any(|resource| resource.mode != "data" && test(resource))
            || self.child_modules.iter().any(|child| child.any_managed(test))
    }
}
