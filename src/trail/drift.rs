//! Among the writes to one policy, finds the one that brought the drift in.

use std::ops::RangeInclusive;
use std::rc::Rc;

use serde_json::Value;

use super::record::Record;
use super::writes::Change;
use crate::finding::Finding;
use crate::inventory::aws::{Content, Document};
use crate::policy::aws::{Key, Outcome, Policy, Principal, Request, Ruleset, Scope, defaults};
use crate::util::Pair;
use crate::util::text::percent_decoded;

/// Goes back through `records`, newest first, for as long as each leaves the policy with the drift.
/// Returns the earliest of those.
pub fn first_with_drift(
    records: Vec<(Rc<Record>, Change)>,
    [declared, live]: Pair<&Content>,
    finding: &Finding,
    scope: &Scope,
) -> Option<Rc<Record>> {
    let [expected, actual] = [declared, live].map(|content| answer(content, finding, scope));
    let is_bare = |content: &Content| matches!(content, Content::NoPolicy | Content::Missing);
    let has_drift = |content: &Content| match &actual {
        _ if is_bare(live) => is_bare(content),
        Some(_) if actual != expected => answer(content, finding, scope) == actual,
        _ => content.is_alike(live),
    };
    let mut culprit = None;
    for (record, change) in records {
        let parameters = &record.request_parameters;
        let left = match change {
            // A new version changes nothing until it is made the default.
            Change::Puts
                if record.event_name == "CreatePolicyVersion"
                    && parameters["setAsDefault"] != true =>
            {
                continue;
            }
            Change::Puts if parameters["omitted"] == true => return culprit.or(Some(record)),
            Change::Puts => logged_policy(parameters),
            Change::Deletes => Some(Content::NoPolicy),
            Change::EditsStatement(parameter) if touches(finding, record.parameter(parameter)) => {
                return Some(record);
            }
            Change::EditsStatement(_) => continue,
            Change::Other => return culprit.or(Some(record)),
        };
        match left {
            Some(content) if has_drift(&content) => culprit = Some(record),
            Some(_) => break,
            None => {}
        }
    }
    culprit
}

/// The policy that a call put: one among its parameters, or none where it cleared the attribute.
fn logged_policy(parameters: &Value) -> Option<Content> {
    if parameters["attributes"]["Policy"] == "" {
        return Some(Content::NoPolicy);
    }
    let nested =
        parameters["attributes"].as_object().into_iter().flat_map(|attributes| attributes.values());
    parameters.as_object()?.values().chain(nested).find_map(|value| {
        let text = value.as_str().map_or_else(|| value.to_string(), percent_decoded);
        Policy::parse(&text, None)
            .is_ok()
            .then(|| Content::Policy(Document::new(text, "CloudTrail")))
    })
}

/// Whether the statement with this Sid is among those that differ.
fn touches(finding: &Finding, sid: Option<&str>) -> bool {
    let mut statements = finding.changes.iter().flat_map(|change| change.values()).flatten();
    finding.changes.is_empty() || statements.any(|statement| statement["Sid"].as_str() == sid)
}

/// What a policy answers to the finding's first witness.
fn answer(content: &Content, finding: &Finding, scope: &Scope) -> Option<RangeInclusive<Outcome>> {
    let witness = finding.witnesses.first()?;
    let request = Request {
        principal: Principal::caller(&witness.principal),
        action: witness.action.clone(),
        resource: witness.resource.clone(),
        context: witness
            .context
            .iter()
            .map(|(key, value)| (Key::new(key), value.clone()))
            .collect(),
    };
    let text = match content {
        Content::Policy(document) => document.text.to_string(),
        Content::NoPolicy | Content::Missing => defaults::documents(scope)
            .into_iter()
            .next()
            .unwrap_or_else(|| r#"{"Statement":[]}"#.to_owned()),
        _ => return None,
    };
    Some(Ruleset::of(&Policy::parse(&text, scope.kind()).ok()?).evaluate(&request, scope))
}
