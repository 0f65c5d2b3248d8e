//! The rules that members amount to.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::condition::Reader;
use super::effect::Effect;
use super::formula::Formula;
use super::member::{Member, Winner, lookup};
use super::strings::is_expression;
use super::{Invalid, Object, canonical, entries, get, get_at, is_blank, text};

/// The details that have a default, in lower case.
const DEFAULT_DETAILS: [(&str, &str); 3] = [
    ("conflicteffect", "deny"),
    ("deploymentscope", "resourcegroup"),
    ("evaluationdelay", "pt10m"),
];
/// The details that describe a related resource. The rule's condition accounts for them.
const RELATED_DETAILS: [&str; 5] =
    ["existencecondition", "existencescope", "type", "name", "resourcegroupname"];
/// The details that only an effect which changes resources uses.
const REMEDIATION_DETAILS: [&str; 4] =
    ["deployment", "template", "operations", "roledefinitionids"];

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The resources that get the effect.
    pub condition: Formula,
    pub effect: Effect,
    /// What the effect writes or deploys, in one spelling.
    pub details: Value,
    /// The name of the rule's definition, in lower case.
    pub definition: String,
}

impl Rule {
    /// Whether the details of the two rules say the same kind of thing. Under `audit` and `deny`,
    /// the details of a Kubernetes rule choose what the rule matches.
    pub fn has_details_like(&self, other: &Self) -> bool {
        let only_judges = |rule: &Self| matches!(rule.effect.name.as_str(), "audit" | "deny");
        self.effect.name == other.effect.name || (only_judges(self) && only_judges(other))
    }

    /// The details that bear on which requests pass, and with which values. A deployment happens
    /// after the request, and roles only serve remediation. What `modify` and `append` write counts.
    pub fn enforced_details(&self) -> Value {
        if self.effect.name == "deployifnotexists" {
            return Value::Null;
        }
        let mut details = self.details.clone();
        if let Some(Value::Object(members)) = details.get_mut(0) {
            members.remove("roledefinitionids");
        }
        details
    }
}

pub fn rules(
    members: &[Member<'_>],
    assignment: Option<&Object>,
    winner: Winner,
) -> Result<Vec<Rule>, Invalid> {
    let mut rules = Vec::new();
    for member in members {
        for (effect, reach) in member.effects(assignment, winner) {
            rules.push(Rule {
                condition: Formula::all([condition(member, &effect.name)?, reach]),
                details: details(member, &effect.name),
                effect,
                definition: member.name().to_lowercase(),
            });
        }
    }
    Ok(rules)
}

/// The resources that a member would give `effect`.
fn condition(member: &Member<'_>, effect: &str) -> Result<Formula, Invalid> {
    let Some(definition) = member.definition else {
        let mut name = format!("the rule of {}", member.id.to_lowercase());
        if !member.version.is_empty() {
            name += &format!(" {}", member.version);
        }
        if !member.parameters.is_empty() {
            name += &format!(", given {}", canonical(&json!(member.parameters)));
        }
        return Ok(Formula::opaque(name));
    };
    let written = get(definition.get("policyRule"), "if");
    if written.is_null() {
        let name = if definition.name.is_empty() { "the definition" } else { &definition.name };
        return Err(Invalid::NoCondition { definition: name.to_owned() });
    }
    let lookup = lookup(&member.parameters);
    let reader = Reader::new(&lookup);
    let mode = match text(&definition.body, "mode").to_lowercase().as_str() {
        "all" => Formula::TRUE,
        "" | "indexed" => Formula::fact("the type has tags and a location"),
        other => Formula::fact(format!("it is evaluated in mode {other}")),
    };
    let mut parts = vec![reader.formula(written)?, mode];
    // An effect that is not known may be one of those that look for a related resource.
    let names_related_type = !get_at(member.then(), &["details", "type"]).is_null();
    if effect.ends_with("ifnotexists") || (is_expression(effect) && names_related_type) {
        parts.push(has_related_resource(member, reader)?.negated());
    }
    Ok(Formula::all(parts))
}

/// The resources whose related resource exists and meets the `existenceCondition`.
fn has_related_resource(member: &Member<'_>, reader: Reader<'_>) -> Result<Formula, Invalid> {
    let details = get(member.then(), "details");
    let detail =
        |name| member.resolve(get(details, name)).as_str().unwrap_or_default().to_lowercase();
    let existence_scope = detail("existenceScope");
    let mut place = vec![detail("type"), detail("name"), detail("resourceGroupName")];
    if !matches!(existence_scope.as_str(), "resourcegroup" | "subscription") {
        place.push(existence_scope.clone());
    }
    place.retain(|part| !part.is_empty());
    let prefix = format!("related {}: ", place.join(" "));
    // The subscription holds all that the resource group does.
    let mut exists = vec![Formula::fact(format!("{prefix}exists"))];
    if existence_scope == "subscription" {
        exists.push(Formula::fact(format!("{prefix}exists in another resource group")));
    }
    let is_compliant = match get(details, "existenceCondition") {
        Value::Null => Formula::TRUE,
        condition => Reader { prefix: &prefix, ..reader }.formula(condition)?,
    };
    Ok(Formula::all([Formula::any(exists), is_compliant]))
}

/// All of a member's `then` that neither the effect nor the condition accounts for.
fn details(member: &Member<'_>, effect: &str) -> Value {
    let written = get(member.then(), "details");
    let mut details = canonical(written);
    // Inside the template, `parameters()` are the template's own, so it is kept as written.
    if let Some(template) = details.pointer_mut("/deployment/properties/template") {
        *template = Value::Null;
    }
    let mut details = member.resolve(&details);
    if let Some(members) = details.as_object_mut() {
        let template = get_at(written, &["deployment", "properties", "template"]);
        members.insert("template".to_owned(), template.clone());
        members.insert("roledefinitionids".to_owned(), json!(member.listed_roles()));
        drop_idle_details(members, effect);
    }
    let others: BTreeMap<_, _> = entries(member.then())
        .map(|(name, value)| (name.to_lowercase(), value))
        .filter(|(name, _)| name != "effect" && name != "details")
        .collect();
    json!([if is_blank(&details) { Value::Null } else { details }, others])
}

/// Removes the details that are at their default, or that make no difference under `effect`.
fn drop_idle_details(details: &mut Map<String, Value>, effect: &str) {
    for (name, default) in DEFAULT_DETAILS {
        if let Some(Value::String(value)) = details.remove(name)
            && !value.eq_ignore_ascii_case(default)
        {
            details.insert(name.to_owned(), value.to_lowercase().into());
        }
    }
    if details.contains_key("type") {
        details.retain(|name, _| !RELATED_DETAILS.contains(&name.as_str()));
    }
    if matches!(effect, "audit" | "deny" | "auditifnotexists") {
        details.retain(|name, _| !REMEDIATION_DETAILS.contains(&name.as_str()));
    }
    details.retain(|_, value| !is_blank(value));
    details.sort_keys();
}
