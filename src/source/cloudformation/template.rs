//! Parses one template, in JSON or in YAML with short tags.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::Deserialize;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use serde_saphyr::Spanned;

use crate::source::input::{Input, without_comments};
use crate::util::json::{Node, TextError};
use crate::util::{Problem, hint};

/// The top-level keys that a template may have.
const SECTIONS: [&str; 12] = [
    "AWSTemplateFormatVersion",
    "Description",
    "Metadata",
    "Parameters",
    "Rules",
    "Mappings",
    "Conditions",
    "Transform",
    "Globals",
    "Hooks",
    "Resources",
    "Outputs",
];

/// The macro that adds `Fn::ForEach` and its like, which are evaluated here.
const LANGUAGE_EXTENSIONS: &str = "AWS::LanguageExtensions";

pub struct Template {
    pub label: String,
    pub body: Rc<Value>,
    /// The line of each resource, by its logical id.
    lines: BTreeMap<String, usize>,
}

impl Template {
    pub fn parse(input: &Input) -> Result<Self, Problem> {
        let (mut body, lines) =
            if input.is_yaml() { (yaml(input)?, yaml_lines(&input.text)) } else { json(input)? };
        // The reply of `aws cloudformation get-template` has the template as an object or as text.
        match body.get_mut("TemplateBody").map(Value::take) {
            Some(Value::String(text)) => {
                return Self::parse(&Input { label: input.label.clone(), text })
                    .map(Self::without_lines);
            }
            Some(inner) => body = inner,
            None => {}
        }
        // The CDK leaves the key out for a stack that has no resources.
        let has_only_sections = body
            .as_object()
            .is_some_and(|members| members.keys().all(|key| SECTIONS.contains(&key.as_str())));
        if !(body["Resources"].is_object() || (body["Resources"].is_null() && has_only_sections)) {
            let hint = "list the resources under `Resources`, by their logical ids";
            return Err(Problem::about(&input.label, "is not a template", hint));
        }
        Ok(Self { label: input.label.clone(), body: Rc::new(body), lines })
    }

    /// For a template that is not a file of its own.
    pub fn without_lines(self) -> Self {
        Self { lines: BTreeMap::new(), ..self }
    }

    pub fn line_of(&self, logical_id: &str) -> Option<usize> {
        self.lines.get(logical_id).copied()
    }

    /// The macros that CloudFormation runs on the whole template, and that are not evaluated here.
    pub fn macros(&self) -> Vec<&str> {
        let names = one_or_many(&self.body["Transform"])
            .iter()
            .map(|named| named.as_str().or(named["Name"].as_str()).unwrap_or("a macro"));
        names.filter(|name| *name != LANGUAGE_EXTENSIONS).collect()
    }

    /// Whether a macro may rewrite any part. AWS's own add only to the resources that ask for it.
    pub fn has_own_macro(&self) -> bool {
        let is_of_aws = |name: &str| {
            name.starts_with("AWS::Serverless-") || name.starts_with("AWS::SecretsManager-")
        };
        !self.macros().into_iter().all(is_of_aws)
    }

    pub fn has_transform(&self) -> bool {
        !self.body["Transform"].is_null()
    }
}

/// The items of a list, or else the value as the only item. Null has none.
pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

/// The members of an object. Anything else has none.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A string, number or Boolean as the text that CloudFormation makes of it.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Calls `visit` with the key and value of each member of each object in `value`.
pub fn each_member<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    for (key, member) in members(value) {
        visit(key, member);
        each_member(member, visit);
    }
    for item in value.as_array().into_iter().flatten() {
        each_member(item, visit);
    }
}

fn json(input: &Input) -> Result<(Value, BTreeMap<String, usize>), Problem> {
    if let Ok(body) = serde_json::from_str(&input.text) {
        return Ok((body, json_lines(&input.text)));
    }
    let text = without_comments(&input.text);
    let body = serde_json::from_str(&text)
        .map_err(|error| Problem::in_text(&input.label, TextError::from_serde(&text, &error)))?;
    Ok((body, json_lines(&text)))
}

fn json_lines(text: &str) -> BTreeMap<String, usize> {
    let resources = Node::parse(text).ok().and_then(|root| root.get("Resources"));
    let (mut lines, mut line, mut counted) = (BTreeMap::new(), 1, 0);
    for member in resources.into_iter().flat_map(Node::each_member) {
        let offset = member.value.offset_in(text);
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..offset]).count();
        counted = offset;
        lines.insert(member.key.into_owned(), line);
    }
    lines
}

/// The parser's own budgets bound the nesting and what aliases expand to.
fn yaml_options(strict_booleans: bool) -> serde_saphyr::Options {
    serde_saphyr::options! {
        local_tags_as_maps: true,
        strict_booleans: strict_booleans,
        leading_zero_numbers_as_strings: true,
        null_as_string: true,
        with_snippet: false,
    }
}

/// YAML as JSON, with each short tag in its long form.
pub fn yaml(input: &Input) -> Result<Value, Problem> {
    let mut body =
        serde_saphyr::from_str_with_options(&input.text, yaml_options(true)).map_err(|error| {
            let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
            let full = error.to_string();
            let cause = full.split(" at line ").next().unwrap_or(&full);
            let cause = cause.split(", set ").next().unwrap_or(cause);
            Problem::at(
                format!("{}:{line}:{column}", input.label),
                format!("the YAML cannot be read ({cause})"),
                hint::for_pasted(&input.text)
                    .unwrap_or("check the indentation, the quotes and what its aliases expand to"),
            )
        })?;
    if has_boolean_word(&body)
        && let Ok(loose) = serde_saphyr::from_str_with_options(&input.text, yaml_options(false))
    {
        take_booleans(&mut body, &loose);
    }
    lengthen_tags(&mut body);
    Ok(body)
}

/// CloudFormation takes these for Booleans unless they are quoted. The parser's loose mode would
/// take `y` and `n` too, which CloudFormation does not.
fn is_boolean_word(value: &Value) -> bool {
    let is_among =
        |text: &str| ["yes", "no", "on", "off"].iter().any(|own| own.eq_ignore_ascii_case(text));
    value.as_str().is_some_and(is_among)
}

fn has_boolean_word(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_boolean_word),
        Value::Object(members) => members.values().any(has_boolean_word),
        scalar => is_boolean_word(scalar),
    }
}

/// `loose` is the same text as the loose mode reads it, which tells the words that had no quotes.
fn take_booleans(value: &mut Value, loose: &Value) {
    match (value, loose) {
        (Value::Array(items), Value::Array(others)) => {
            for (item, other) in items.iter_mut().zip(others) {
                take_booleans(item, other);
            }
        }
        (Value::Object(members), Value::Object(others)) => {
            for (member, other) in members.values_mut().zip(others.values()) {
                take_booleans(member, other);
            }
        }
        (word, Value::Bool(_)) if is_boolean_word(word) => *word = loose.clone(),
        _ => {}
    }
}

/// The parser gives `!Sub x` as `{"Sub": x}`. A property may have such a name too, so the argument
/// must also have a form that the function takes.
fn lengthen_tags(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                lengthen_tags(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                lengthen_tags(member);
            }
            if members.len() == 1
                && let Some((tag, argument)) = members.iter_mut().next()
            {
                let is_function = match tag.as_str() {
                    "Sub" | "GetAtt" | "ImportValue" | "Base64" | "GetAZs" => true,
                    "And" | "Or" | "Not" | "Equals" | "If" | "Join" | "Select" | "Split"
                    | "FindInMap" | "Cidr" => argument.is_array(),
                    "Length" | "ToJsonString" => argument.is_array() || argument.is_object(),
                    "Transform" => argument.get("Name").is_some(),
                    "GetStackOutput" => argument.is_object(),
                    // The directives of the `rain` packager are replaced before a deployment.
                    other => other.starts_with("Rain::"),
                };
                if is_function {
                    *value = json!({ format!("Fn::{tag}"): argument.take() });
                }
            }
        }
        _ => {}
    }
}

fn yaml_lines(text: &str) -> BTreeMap<String, usize> {
    #[derive(Deserialize)]
    struct Sections {
        #[serde(rename = "Resources", deserialize_with = "key_lines")]
        resources: BTreeMap<String, usize>,
    }
    let sections = serde_saphyr::from_str_with_options::<Sections>(text, yaml_options(true));
    sections.map(|sections| sections.resources).unwrap_or_default()
}

fn key_lines<'de, D: serde::Deserializer<'de>>(
    map: D,
) -> Result<BTreeMap<String, usize>, D::Error> {
    struct Keys;
    impl<'de> Visitor<'de> for Keys {
        type Value = BTreeMap<String, usize>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a mapping")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut lines = BTreeMap::new();
            while let Some((key, IgnoredAny)) = map.next_entry::<Spanned<String>, IgnoredAny>()? {
                lines.insert(key.value, key.referenced.line() as usize);
            }
            Ok(lines)
        }
    }
    map.deserialize_map(Keys)
}
