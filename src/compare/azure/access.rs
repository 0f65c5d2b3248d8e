//! Judges role assignments and custom roles by the actions that they allow.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::{Context, finding};
use super::{changes, remediation};
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::decide::azure::access::{Excess, allows, excess};
use crate::finding::{Direction, Finding, Status, Tag, Witness, witnessed_status};
use crate::inventory::azure::{CUSTOM_ROLE_KIND, GRANT_KIND, Grant, PlannedGrant, RoleItem};
use crate::policy::azure::roles::{Permission, Plane, Role};
use crate::policy::azure::scope;
use crate::util::{Pair, Which};

/// Whoever has one of these can give itself any role.
const ESCALATING: [&str; 3] = [
    "Microsoft.Authorization/roleAssignments/write",
    "Microsoft.Authorization/roleDefinitions/write",
    "Microsoft.Authorization/roleAssignmentScheduleRequests/write",
];
/// These manage access or governance in other ways.
const ADMINISTERING: [&str; 7] = [
    "Microsoft.Authorization/roleAssignments/delete",
    "Microsoft.Authorization/policyAssignments/write",
    "Microsoft.Authorization/policyAssignments/delete",
    "Microsoft.Authorization/policyDefinitions/write",
    "Microsoft.Authorization/policyExemptions/write",
    "Microsoft.ManagedIdentity/userAssignedIdentities/assign/action",
    "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials/write",
];
const READING_DATA: [&str; 2] = [
    "Microsoft.Storage/storageAccounts/blobServices/containers/blobs/read",
    "Microsoft.KeyVault/vaults/secrets/getSecret/action",
];
const DIRECTIONS: [(Direction, Which); 2] =
    [(Direction::Wider, Which::Second), (Direction::Narrower, Which::First)];

/// Whether a scope is a whole subscription or more. One that is not known may be.
fn is_broad(scope_key: Option<&str>) -> bool {
    scope_key.is_none_or(|key| !scope::is_below_subscription(key))
}

/// Tags what `gained` allows and `held` does not. Returns the riskiest such action.
fn tag(
    comparison: &mut Comparison,
    gained: &[Permission],
    held: &[Permission],
    scope_key: Option<&str>,
) -> Option<&'static str> {
    let first_new = |plane, actions: &[&'static str]| {
        actions
            .iter()
            .copied()
            .find(|action| allows(gained, plane, action) && !allows(held, plane, action))
    };
    let escalating = first_new(Plane::Control, &ESCALATING);
    let administering = escalating.or(first_new(Plane::Control, &ADMINISTERING));
    let reading = first_new(Plane::Data, &READING_DATA);
    if administering.is_some() {
        comparison.evidence.tag(Tag::Admin);
    }
    if escalating.is_some() && is_broad(scope_key) {
        comparison.evidence.tag(Tag::Escalation);
    }
    if reading.is_some() && is_broad(scope_key) {
        comparison.evidence.tag(Tag::BroadData);
    }
    administering.or(reading)
}

fn witness(
    direction: Direction,
    principal: &str,
    action: &str,
    scope_key: Option<&str>,
) -> Witness {
    let (from, to) = match direction {
        Direction::Wider => ("none", "allow"),
        Direction::Narrower => ("allow", "none"),
    };
    let resource = match scope_key {
        Some("") => "/",
        Some(key) => key,
        None => "a scope that is known after apply",
    };
    Witness {
        direction,
        principal: principal.to_owned(),
        action: action.to_owned(),
        resource: resource.to_owned(),
        context: Default::default(),
        from: from.to_owned(),
        to: to.to_owned(),
        scope: None,
        source: None,
    }
}

/// Sets the status that the witnesses prove, unless one is set, and shows both sides.
fn conclude(mut comparison: Comparison, documents: Pair<Value>) -> Comparison {
    if comparison.status == Status::Equivalent {
        comparison.status = witnessed_status(&comparison.evidence.witnesses);
    }
    if comparison.status != Status::Equivalent {
        let [first, second] =
            documents.clone().map(|side| if side.is_null() { json!({}) } else { side });
        comparison.evidence.changes = changes::between(&first, &second);
        comparison.canonical =
            documents.each_ref().map(|side| side.to_string().to_lowercase().into_bytes());
        comparison.evidence.documents = Some(documents.map(Into::into));
    }
    comparison
}

/// A finding for each role assignment that a plan changes. The grants that an assignment's
/// identity needs are left to the finding about its remediation roles.
pub fn planned_grants(cx: &Context<'_>) -> Vec<Finding> {
    let addresses: BTreeSet<_> =
        cx.inventories.iter().flat_map(|side| side.planned_grants.keys()).collect();
    if addresses.is_empty() {
        return Vec::new();
    }
    let for_remediation = Which::BOTH.map(|side| remediation::needed_grants(cx, side));
    let mut findings = Vec::new();
    for address in addresses {
        let mut pair = cx.inventories.map(|side| side.planned_grants.get(address));
        let [old, new] = pair.map(|side| side.map(|planned| &planned.grant));
        if old == new {
            continue;
        }
        for side in Which::BOTH {
            pair[side].take_if(|planned| for_remediation[side].has(cx, side, &planned.grant));
        }
        if let Some(shown) =
            pair[Which::Second].or(pair[Which::First]).filter(|shown| shown.is_declared)
        {
            findings.push(finding(compare_grants(cx, pair), address, GRANT_KIND, &shown.origin));
        }
    }
    findings
}

/// The grants of one side that give the principal of `planned` something at all of its scope.
fn grants_around<'a>(cx: &Context<'a>, side: Which, planned: &PlannedGrant) -> Vec<&'a Grant> {
    let Grant { principal: principal @ Some(_), scope: Some(own_scope), is_guess: false, .. } =
        &planned.grant
    else {
        return Vec::new();
    };
    let ancestry = cx.inventories[side].ancestry(own_scope);
    let others = cx.inventories[side].planned_grants.values();
    let around = others.filter(|PlannedGrant { grant, .. }| {
        grant.principal == *principal
            && (!grant.is_conditional() || grant.condition == planned.grant.condition)
            && grant.scope.as_ref().is_some_and(|outer| ancestry.is_within(outer) == Some(true))
    });
    around.map(|other| &other.grant).collect()
}

fn compare_grants(cx: &Context<'_>, pair: Pair<Option<&PlannedGrant>>) -> Comparison {
    let mut comparison = Comparison::new(Status::Equivalent);
    for (direction, side) in DIRECTIONS {
        let Some(planned @ PlannedGrant { grant, .. }) = pair[side] else { continue };
        let around = grants_around(cx, side.other(), planned);
        if around.iter().any(|other| cx.is_same_role(side, grant, other)) {
            continue;
        }
        let held: Vec<_> = around
            .iter()
            .filter_map(|other| cx.permissions(side.other(), other))
            .flatten()
            .cloned()
            .collect();
        let (permissions, own_scope) = (cx.permissions(side, grant), grant.scope.as_deref());
        let mut action = match permissions.map(|own| excess(own, &held)) {
            Some(Excess::Nothing) => continue,
            Some(Excess::Action(action)) => action,
            Some(Excess::Undecided) | None => {
                format!("the actions of {}", cx.role_name(side, grant.role.as_deref()))
            }
        };
        match (direction, permissions) {
            (Direction::Narrower, _) => {}
            (Direction::Wider, Some(gained)) => {
                if let Some(riskiest) = tag(&mut comparison, gained, &held, own_scope) {
                    action = riskiest.to_owned();
                }
            }
            (Direction::Wider, None) => {
                comparison.evidence.possible_tags =
                    vec![Tag::Admin, Tag::Escalation, Tag::BroadData];
                comparison.note("the role's actions are not known\nhint: pass --live, or save `az role definition list` and pass that file with --definitions");
            }
        }
        let principal =
            grant.principal.as_deref().unwrap_or("a principal that is known after apply");
        comparison.evidence.witnesses.push(witness(direction, principal, &action, own_scope));
    }
    let documents = Which::BOTH.map(|side| match pair[side] {
        Some(PlannedGrant { grant, .. }) => json!({
            "role": cx.role_name(side, grant.role.as_deref()),
            "principal": grant.principal,
            "scope": grant.scope,
            "condition": grant.condition,
        }),
        None => Value::Null,
    });
    conclude(comparison, documents)
}

/// A finding for each custom role of a plan, or of two folders.
pub fn custom_roles(cx: &Context<'_>) -> Vec<Finding> {
    let roles = cx.inventories.iter().flat_map(|side| &side.roles);
    let keys: BTreeSet<_> =
        roles.filter(|(_, item)| item.is_declared).map(|(key, _)| key).collect();
    let are_snapshots = cx.inventories.iter().all(|side| side.coverage.is_some());
    let mut findings = Vec::new();
    for key in keys {
        let pair = cx.inventories.map(|side| side.roles.get(key));
        // A snapshot has only the roles that its grants refer to, and those grants are compared.
        if are_snapshots && pair.iter().any(Option::is_none) {
            continue;
        }
        let Some(RoleItem { role, origin, .. }) = pair[Which::Second].or(pair[Which::First]) else {
            continue;
        };
        let comparison = compare_roles(pair.map(|item| item.map(|item| &item.role)));
        let target = if cx.pairing == Pairing::Plan { key } else { &role.name };
        findings.push(finding(comparison, target, CUSTOM_ROLE_KIND, origin));
    }
    findings
}

fn compare_roles(roles: Pair<Option<&Role>>) -> Comparison {
    let documents = roles.map(|role| role.map_or(Value::Null, role_document));
    let permissions =
        roles.map(|role| role.map_or(Some(&[][..]), |role| role.permissions.as_deref()));
    let [Some(first), Some(second)] = permissions else {
        let mut comparison = Comparison::new(Status::Unknown);
        comparison.note("the role's actions are known only after apply");
        return conclude(comparison, documents);
    };
    let permissions = [first, second];
    let mut comparison = Comparison::new(Status::Equivalent);
    for (direction, side) in DIRECTIONS {
        let scopes =
            roles[side].iter().flat_map(|role| &role.assignable_scopes).map(String::as_str);
        let widest = scopes.min_by_key(|key| scope::is_below_subscription(key));
        match excess(permissions[side], permissions[side.other()]) {
            Excess::Nothing => {}
            Excess::Undecided => {
                comparison.status = Status::Undecided;
                comparison.note("the comparison of the actions ran out of its budget of steps");
            }
            Excess::Action(mut action) => {
                if direction == Direction::Wider
                    && let Some(riskiest) = tag(&mut comparison, second, first, widest)
                {
                    action = riskiest.to_owned();
                }
                comparison.evidence.witnesses.push(witness(
                    direction,
                    "the role's holders",
                    &action,
                    widest,
                ));
            }
        }
    }
    let [old, new] =
        roles.map(|role| role.map(|role| BTreeSet::from_iter(&role.assignable_scopes)));
    if comparison.status == Status::Equivalent
        && comparison.evidence.witnesses.is_empty()
        && old != new
    {
        // Where a role can be granted gives nobody access by itself.
        comparison.status = Status::Changed;
        comparison.evidence.not_wider = true;
    }
    conclude(comparison, documents)
}

fn role_document(role: &Role) -> Value {
    let patterns = |plane, list: fn(&Permission) -> &Vec<String>| {
        let permissions = role.permissions.iter().flatten().filter(|one| one.plane == plane);
        permissions.flat_map(list).collect::<BTreeSet<_>>()
    };
    json!({
        "actions": patterns(Plane::Control, |one| &one.allowed),
        "notActions": patterns(Plane::Control, |one| &one.excepted),
        "dataActions": patterns(Plane::Data, |one| &one.allowed),
        "notDataActions": patterns(Plane::Data, |one| &one.excepted),
        "assignableScopes": role.assignable_scopes,
    })
}
