//! The `az` calls that restore Azure's tree, its policy objects and the grants for remediation.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::script::{Call, Hold, Steps, one_line};
use crate::compare::azure::Context;
use crate::finding::{Finding, Status};
use crate::inventory::azure::{HIERARCHY_KIND, Item, ROLES_KIND};
use crate::policy::azure::needs::Need;
use crate::policy::azure::{Kind, entries, get, items, scope, set, text};
use crate::util::Which;

/// What stays as it is in the path of a URL.
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// Linux refuses an argument of 128 KiB, so a longer body goes through standard input.
const MAX_ARGUMENT_BYTES: usize = 100_000;

/// The open Azure findings with their steps, in an order in which nothing is used before it exists.
pub fn repairs<'f>(
    cx: &Context<'_>,
    findings: &'f [Finding],
    prune: bool,
) -> Vec<(&'f Finding, Steps)> {
    let open = |kind: &'static str| {
        findings.iter().filter(move |finding| finding.kind == kind && finding.is_open())
    };
    let mut repairs: Vec<_> =
        open(HIERARCHY_KIND).map(|finding| (finding, placement(cx, finding))).collect();
    // From the top down, so that no group is moved under one that is still below it.
    repairs.sort_by_key(|(finding, _)| {
        cx.inventories[Which::First].ancestry(&scope::key(&finding.target)).scopes.len()
    });
    for kind in Kind::ALL {
        repairs
            .extend(open(kind.name()).map(|finding| (finding, object(cx, kind, finding, prune))));
    }
    repairs.extend(open(ROLES_KIND).map(|finding| (finding, roles(cx, finding))));
    repairs
}

fn placement(cx: &Context<'_>, finding: &Finding) -> Steps {
    let (mut steps, key) = (Steps::default(), scope::key(&finding.target));
    let parent =
        cx.inventories[Which::First].tree_member(&key).and_then(|member| member.parent.as_deref());
    let name = scope::name(&finding.target);
    match parent {
        Some(parent) if scope::group(&key).is_some() => {
            steps.call(
                Call::az("account management-group update")
                    .with("name", name)
                    .with("parent", parent),
            );
        }
        Some(parent) => {
            steps.call(
                Call::az("account management-group subscription add")
                    .with("name", parent)
                    .with("subscription", name),
            );
        }
        None => steps.by_hand(),
    }
    steps
}

/// A call of ARM. The CLI puts the host of the signed-in cloud before the path.
fn rest(cx: &Context<'_>, method: &str, kind: Kind, id: &str) -> Call {
    // The version that the object was read with exists in this cloud, and has all of its properties.
    let coverage = cx.inventories[Which::Second].coverage.as_ref();
    let version = match coverage.and_then(|read| read.api_versions.get(&kind)) {
        Some(version) => version,
        None if kind == Kind::Exemption => "2022-07-01-preview",
        None => "2023-04-01",
    };
    let url = format!("{}?api-version={version}", utf8_percent_encode(id, IN_PATH));
    Call::az("rest").raw(&format!("--method {method}")).with("url", &url)
}

fn object(cx: &Context<'_>, kind: Kind, finding: &Finding, prune: bool) -> Steps {
    let mut steps = Steps::default();
    let [declared, live] =
        cx.inventories.map(|side| side.items.get(&finding.target.to_lowercase()));
    match (finding.status, declared, &finding.first) {
        (Status::Unmanaged, ..) if kind == Kind::Exemption => {
            let removal = rest(cx, "delete", kind, &finding.target);
            steps.call(if prune { removal } else { removal.held(Hold::Undeclared) });
        }
        (Status::Unmanaged, ..) => {
            steps.comment("The object is declared nowhere. Declare it, or remove it by hand.")
        }
        (Status::Error | Status::Unknown, ..) => steps.comment("What to restore is not known."),
        (_, Some(declared), Some(document)) if live.is_some() || declared.unknown.is_empty() => {
            put(cx, declared, live, &document.value(), &mut steps);
        }
        _ => steps.comment(
            "The object's id or some of its values are not known. Deploy it from its source.",
        ),
    }
    steps
}

fn put(
    cx: &Context<'_>,
    declared: &Item,
    live: Option<&Item>,
    document: &Value,
    steps: &mut Steps,
) {
    let (kind, id) = (declared.object.kind, &declared.object.id);
    let assigned = |item: &Item| text(&item.object.body, "policyDefinitionId").to_lowercase();
    if live.is_some_and(|live| assigned(live) != assigned(declared)) {
        return steps.comment("Azure cannot change what an assignment assigns. Delete it, and write this script again.");
    }
    let new_needs = if live.is_none() && kind == Kind::Assignment {
        cx.needed_roles(declared)
    } else {
        BTreeSet::new()
    };
    if !new_needs.is_empty() && !declared.object.has_identity() {
        return steps.comment(
            "The assignment needs an identity that its file does not give. Deploy it from its source.",
        );
    }
    let body = one_line(&request_body(document, live).to_string());
    let call = rest(cx, "put", kind, id).raw("--output none");
    steps.call(if body.len() > MAX_ARGUMENT_BYTES {
        call.raw("--body @-").fed(&body)
    } else {
        call.with("body", &body)
    });
    if !new_needs.is_empty() {
        // A new assignment has a new identity, whose principal only Azure can tell.
        let query =
            "identity.principalId || values(identity.userAssignedIdentities)[0].principalId";
        steps.call(
            rest(cx, "get", kind, id)
                .with("query", query)
                .raw("--output tsv")
                .into_variable("principal"),
        );
        for need in &new_needs {
            steps.call(grant(need).raw("--assignee-object-id \"$principal\""));
        }
    }
}

/// The declared object without what Azure fills in, and with the live one's labels where the source
/// has none, since a PUT replaces the whole object.
fn request_body(document: &Value, live: Option<&Item>) -> Value {
    const FILLED_IN: [&str; 2] = ["effectiveDefinitionVersion", "latestDefinitionVersion"];
    let live = live.map_or(&Value::Null, |item| &item.object.body);
    let mut properties = get(document, "properties").clone();
    keep_labels(
        &mut properties,
        live,
        &["displayName", "description", "metadata", "policyDefinitionGroups"],
    );
    let mut members = items(&properties, "policyDefinitions").to_vec();
    for member in &mut members {
        let is_same = |other: &&Value| {
            text(other, "policyDefinitionReferenceId")
                == text(member, "policyDefinitionReferenceId")
        };
        if let Some(theirs) = items(live, "policyDefinitions").iter().find(is_same) {
            keep_labels(member, theirs, &["groupNames"]);
        }
    }
    for part in members.iter_mut().chain([&mut properties]) {
        for name in FILLED_IN {
            set(part, &[name], Value::Null);
        }
    }
    if !members.is_empty() {
        set(&mut properties, &["policyDefinitions"], members.into());
    }
    let mut body = json!({ "properties": properties });
    let identity = get(document, "identity");
    if !identity.is_null() {
        body["identity"] = json!({ "type": text(identity, "type") });
        for (id, _) in entries(get(identity, "userAssignedIdentities")) {
            body["identity"]["userAssignedIdentities"][id] = json!({});
        }
        set(&mut body, &["location"], get(document, "location").clone());
    }
    body
}

fn keep_labels(own: &mut Value, live: &Value, names: &[&str]) {
    for name in names {
        if get(own, name).is_null() {
            set(own, &[name], get(live, name).clone());
        }
    }
}

fn grant(need: &Need) -> Call {
    let call = Call::az("role assignment create")
        .raw("--output none --assignee-principal-type ServicePrincipal");
    call.with("role", &need.role).with("scope", &need.scope)
}

fn roles(cx: &Context<'_>, finding: &Finding) -> Steps {
    let mut steps = Steps::default();
    let assignment = cx.inventories[Which::Second].items.get(&finding.target.to_lowercase());
    match (
        finding.status,
        assignment,
        assignment.and_then(|item| item.object.principals().into_iter().next()),
    ) {
        (Status::Missing, Some(assignment), Some(principal)) => {
            for need in cx.missing_roles(assignment) {
                steps.call(grant(&need).with("assignee-object-id", &principal));
            }
        }
        (Status::Missing, ..) => steps
            .comment("The assignment has no identity. Once it has one, write this script again."),
        (Status::Unmanaged, ..) => {
            steps.comment("The grant is declared nowhere. Declare it, or remove it by hand.")
        }
        _ => steps.comment("What to restore is not known."),
    }
    steps
}
