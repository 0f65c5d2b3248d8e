//! Says what a plan does to the attributes of the table.

use serde_json::Value;

use super::reading::{Reader, is_unset, leaves, top, value_at};
use super::table::{self, Harm, Meaning};
use crate::inventory::aws::{Content, Document, PLACEHOLDER};
use crate::inventory::{Attribute, Bearing, OtherChange, PolicyUse, Risk};
use crate::policy::aws::Policy;
use crate::source::input::Input;
use crate::source::terraform::plan::{Instance, InstanceId, Time};
use crate::source::terraform::stage::StageReader;
use crate::source::terraform::{aws, azure};

/// The key of an OpenAPI document that holds the API's resource policy.
const OPENAPI_POLICY: &str = "x-amazon-apigateway-policy";

/// Names of attributes that hold a policy, for a type that the table lacks and an unknown value.
const POLICY_NAMES: [&str; 5] =
    ["access_policies", "access_policy", "policy", "policy_document", "resource_policy"];

/// An instance's attributes that bear on access and that no inventory holds, with their meanings.
fn rows<'a>(instance: &Instance<'a>) -> Vec<(&'a str, Meaning)> {
    let name = &*instance.resource_type;
    let sides = || Time::BOTH.into_iter().filter_map(|time| instance.at(time));
    let listed = table::rows(name);
    if instance.is_data {
        return Vec::new();
    } else if !listed.is_empty() {
        let own = listed.iter().filter(|row| match row.meaning {
            Meaning::Grant(_) | Meaning::Restriction => aws::shape_of(instance).is_none(),
            _ => !aws::judges(instance, row.attribute),
        });
        return own.map(|row| (row.attribute, row.meaning)).collect();
    }
    let is_azure_authorization = name.starts_with("azapi_")
        && !azure::is_mapped(instance)
        && sides()
            .filter_map(|values| values.text("type"))
            .any(|arm_type| arm_type.to_lowercase().starts_with("microsoft.authorization/"));
    if is_azure_authorization || (name.starts_with("google_") && name.contains("_iam_")) {
        return vec![("id", Meaning::Grant(Harm::Anything))];
    } else if !name.starts_with("aws") || aws::is_mapped(instance) {
        return Vec::new();
    }
    // The type is newer than the table, or of the provider awscc.
    let mut found = Vec::new();
    for values in sides() {
        for (attribute, value) in values.known() {
            if attribute.contains("polic") && value.text().contains("Statement") {
                found.push(attribute);
            }
        }
        found.extend(values.unknown_names().filter(|name| POLICY_NAMES.contains(name)));
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|attribute| (attribute, Meaning::Policy(PolicyUse::Resource))).collect()
}

pub fn bears_on_access(instance: &Instance<'_>) -> bool {
    !rows(instance).is_empty()
}

/// Whether an instance has a value, after the apply, that grants or restricts access.
pub fn is_set(instance: &Instance<'_>) -> bool {
    let Some(values) = &instance.after else { return false };
    rows(instance).into_iter().any(|(path, meaning)| {
        let value = value_at(values, path);
        match meaning {
            Meaning::Grant(_) | Meaning::Restriction => true,
            Meaning::Confines | Meaning::ActsAs | Meaning::Inert => false,
            Meaning::OpenApi => value.as_str().is_some_and(|text| text.contains(OPENAPI_POLICY)),
            Meaning::Policy(_)
            | Meaning::Grants(_)
            | Meaning::GrantBlocks(_)
            | Meaning::Switch(..)
            | Meaning::PublicWith(_)
            | Meaning::Unread(_) => !is_unset(&value) && value != PLACEHOLDER,
        }
    })
}

/// What the apply does to one instance: a change for each policy, and one for all else together.
/// `plan` is the stage after the apply, and `account` the instance's own.
pub fn changes(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    account: Option<&str>,
) -> Vec<OtherChange> {
    let reader = Reader { plan, id };
    let instance = plan.instance(id);
    let change = |bearing, attributes| OtherChange {
        account: account.map(str::to_owned),
        attributes,
        ..plan.other_change(id, bearing)
    };
    let mut changes = Vec::new();
    let (mut shown, mut risks, mut closes) = (Vec::<Attribute>::new(), Vec::new(), false);
    let rows = rows(instance);
    for &(path, meaning) in &rows {
        let own = reader.attribute(path, matches!(meaning, Meaning::GrantBlocks(_)));
        let attributes = match meaning {
            Meaning::Grant(_) | Meaning::Restriction => reader.all_attributes(),
            Meaning::Policy(_)
            | Meaning::OpenApi
            | Meaning::Grants(_)
            | Meaning::GrantBlocks(_)
            | Meaning::Switch(..)
            | Meaning::PublicWith(_)
            | Meaning::Unread(_)
            | Meaning::Confines
            | Meaning::ActsAs
            | Meaning::Inert => vec![own.clone()],
        };
        if !attributes.iter().any(Attribute::differs) && !is_moved(reader, meaning, &own) {
            continue;
        }
        match effect(reader, meaning, &own, &attributes) {
            Effect::Quiet => continue,
            Effect::Policy(bearing) => {
                let mut change = change(bearing, attributes);
                if rows.len() > 1 {
                    change.name = format!("{}.{path}", change.name);
                }
                changes.push(change);
                continue;
            }
            Effect::Opens(risk) => risks.push(risk),
            Effect::Closes => closes = true,
            Effect::Inert => {}
        }
        for attribute in attributes {
            if shown.iter().all(|earlier| earlier.name != attribute.name) {
                shown.push(attribute);
            }
        }
    }
    if !risks.is_empty() {
        let reason = format!("{} can change access, and is not covered", instance.resource_type);
        changes.push(change(Bearing::Unchecked { reason, risks }, shown));
    } else if !shown.is_empty() {
        changes.push(change(if closes { Bearing::Closes } else { Bearing::Inert }, shown));
    }
    changes
}

/// The attributes that say where in a tree an instance is, and which policies apply there.
pub fn placement(plan: &StageReader<'_, '_>, id: InstanceId) -> Vec<Attribute> {
    const NAMES: [&str; 5] = [
        "enabled_policy_types",
        "management_group_id",
        "parent_id",
        "parent_management_group_id",
        "subscription_ids",
    ];
    NAMES
        .iter()
        .map(|name| Reader { plan, id }.attribute(name, false))
        .filter(Attribute::differs)
        .collect()
}

/// Whether a replacement puts the same grants or policy on something else.
fn is_moved(reader: Reader<'_, '_, '_>, meaning: Meaning, own: &Attribute) -> bool {
    let is_carried = matches!(meaning, Meaning::Policy(_) | Meaning::Grants(_));
    is_carried && !own.values.iter().any(Value::is_null) && reader.plan.instance(reader.id).moves()
}

/// What the change of one attribute does.
enum Effect {
    /// Nothing that bears on access has changed after all.
    Quiet,
    Policy(Bearing),
    Opens(Risk),
    Closes,
    Inert,
}

/// `own` is the attribute of the row, and `all` what is shown for it.
fn effect(
    reader: Reader<'_, '_, '_>,
    meaning: Meaning,
    own: &Attribute,
    all: &[Attribute],
) -> Effect {
    let instance = reader.plan.instance(reader.id);
    let (is_created, is_destroyed) = (instance.before.is_none(), instance.after.is_none());
    let [before, after] = &own.values;
    let opens = |harm, granted: &Value| Effect::Opens(risk(reader, harm, own, granted));
    match meaning {
        Meaning::Policy(used_as) => policy(reader, used_as, own),
        Meaning::OpenApi => open_api(reader, own),
        Meaning::Inert => Effect::Inert,
        Meaning::Restriction if is_created => Effect::Closes,
        Meaning::Restriction => Effect::Opens(Risk::Unblocks),
        Meaning::Grant(_) if is_destroyed || all.iter().all(only_shrinks) => Effect::Closes,
        // Another row of the type names the grantee.
        Meaning::Grant(Harm::Outsiders) if after.is_null() => Effect::Opens(Risk::Inside),
        Meaning::Grant(harm) => opens(harm, after),
        Meaning::Grants(harm) | Meaning::GrantBlocks(harm) => {
            let held = if instance.moves() { &Value::Null } else { before };
            let gained: Vec<_> =
                items(after).into_iter().filter(|item| !is_held(item, held)).collect();
            if gained.is_empty() { Effect::Closes } else { opens(harm, &gained.into()) }
        }
        Meaning::Switch(closed, harm) => {
            let is_closed =
                |value| matches!(&leaves(value)[..], [only] if closed.contains(&&**only));
            match (is_closed(before), is_closed(after)) {
                (true, true) => Effect::Opens(Risk::Inside),
                (false, true) => Effect::Closes,
                // Destroying a block lifts it, unless what it guards goes too.
                (true, false)
                    if is_destroyed && harm == Harm::Unblocks && !own.name.contains('.') =>
                {
                    opens(harm, after)
                }
                _ if is_destroyed => Effect::Closes,
                // A browser's preflight request cannot carry credentials.
                _ if instance
                    .after
                    .as_ref()
                    .and_then(|own| own.text("http_method"))
                    .is_some_and(|own| own == "OPTIONS") =>
                {
                    Effect::Opens(Risk::Inside)
                }
                (_, false) => opens(harm, &Value::Null),
            }
        }
        Meaning::PublicWith(_) if is_destroyed => Effect::Closes,
        Meaning::PublicWith(sign) => {
            let text = after.as_str().map_or_else(|| after.to_string(), str::to_owned);
            let is_public =
                after == PLACEHOLDER || String::from_iter(text.split_whitespace()).contains(sign);
            opens(if is_public { Harm::Outsiders } else { Harm::Inside }, &Value::Null)
        }
        Meaning::Unread(harm) => opens(harm, &Value::Null),
        // The resource's own finding covers all that comes or goes with it.
        Meaning::Confines | Meaning::ActsAs if is_created || is_destroyed => Effect::Quiet,
        Meaning::Confines if before.is_null() => Effect::Closes,
        Meaning::Confines => Effect::Opens(Risk::Unblocks),
        Meaning::ActsAs => Effect::Opens(Risk::Permissions),
    }
}

/// The grants in a value. A map that holds a list in one string, as `ssm_document` has, is split.
fn items(value: &Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().flat_map(items).collect(),
        Value::Object(members) if let Some(Value::String(ids)) = members.get("account_ids") => {
            ids.split(',').map(|id| id.trim().into()).collect()
        }
        single => vec![single.clone()],
    }
}

fn is_held(item: &Value, held: &Value) -> bool {
    !item.to_string().contains(PLACEHOLDER) && items(held).contains(item)
}

/// Whether an attribute stays, or is a list of permissions that only loses some.
fn only_shrinks(attribute: &Attribute) -> bool {
    const PERMISSIONS: [&str; 5] = [
        "actions",
        "allowed_operations",
        "operations",
        "permissions",
        "permissions_with_grant_option",
    ];
    let [before, after] = &attribute.values;
    !attribute.differs()
        || (PERMISSIONS.contains(&attribute.name.as_str())
            && items(after).iter().all(|item| is_held(item, before)))
}

/// `granted` holds those who gain.
fn risk(reader: Reader<'_, '_, '_>, harm: Harm, own: &Attribute, granted: &Value) -> Risk {
    let after = reader.plan.instance(reader.id).after.as_ref();
    match harm {
        Harm::Inside => Risk::Inside,
        Harm::Outsiders => {
            let grantees = leaves(granted).into_iter().flat_map(|text| {
                serde_json::from_str(&text)
                    .ok()
                    .filter(Value::is_array)
                    .map_or(vec![text], |list| leaves(&list))
            });
            Risk::Grantees(grantees.collect())
        }
        Harm::Unblocks => Risk::Unblocks,
        // A role whose ARN is not known yet is new, and has a finding of its own.
        Harm::Role
            if after.is_some_and(|after| {
                let planned = value_at(after, top(&own.name));
                items(&planned)
                    .iter()
                    .all(|role| role == PLACEHOLDER || is_held(role, &own.values[0]))
            }) =>
        {
            Risk::Inside
        }
        Harm::Role | Harm::Permissions => Risk::Permissions,
        Harm::Anything => Risk::Anything,
    }
}

fn policy(reader: Reader<'_, '_, '_>, used_as: PolicyUse, own: &Attribute) -> Effect {
    let instance = reader.plan.instance(reader.id);
    // A separate resource sets the policy of something that is there without it.
    let is_separate = instance.resource_type.ends_with("_policy");
    let place = format!("{}: {}.{}", reader.plan.file.label, instance.address, own.name);
    let content = |time, value: &Value| match value {
        _ if instance.at(time).is_none() && !is_separate => Content::Missing,
        _ if time == Time::Before && instance.moves() => Content::Missing,
        _ if time == Time::After && !own.inputs.is_empty() => {
            aws::late_policy(reader.plan, reader.id, &own.name)
        }
        Value::Null => Content::NoPolicy,
        value => {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if matches!(text.trim(), "{}" | "null") {
                return Content::NoPolicy;
            }
            Content::Policy(Document {
                sensitive: own.is_sensitive,
                ..Document::new(text, &*place)
            })
        }
    };
    let [before, after] = &own.values;
    let contents = [content(Time::Before, before), content(Time::After, after)];
    let is_foreign = |content: &Content| matches!(content, Content::Policy(document) if Policy::parse(&document.text, None).is_err());
    if contents.iter().any(is_foreign) {
        return Effect::Opens(Risk::Anything);
    }
    Effect::Policy(Bearing::Policy { used_as, contents: Box::new(contents) })
}

fn open_api(reader: Reader<'_, '_, '_>, own: &Attribute) -> Effect {
    let mut policies = Vec::new();
    for value in &own.values {
        let text = value.as_str().unwrap_or_default();
        if text == PLACEHOLDER {
            return Effect::Opens(Risk::Grantees(Vec::new()));
        } else if !text.contains(OPENAPI_POLICY) {
            policies.push(Value::Null);
            continue;
        }
        let body = Input { label: String::new(), text: text.to_owned() }.parse::<Value>();
        match body.map(|body| body[OPENAPI_POLICY].clone()) {
            Ok(policy) if !policy.to_string().contains(PLACEHOLDER) => policies.push(policy),
            _ => return Effect::Opens(Risk::Anything),
        }
    }
    match <[Value; 2]>::try_from(policies) {
        Ok(values) if values[0] != values[1] => {
            let known = Attribute { values, inputs: String::new(), ..own.clone() };
            policy(reader, PolicyUse::Resource, &known)
        }
        _ => Effect::Quiet,
    }
}
