//! The roles that an assignment's identity lacks.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::completion::with_symbols;
use super::context::{Context, finding};
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::{Cause, Change, Finding, Status, Tag};
use crate::inventory::azure::{AzureInventory, Grant, Item, ROLES_KIND};
use crate::policy::azure::member::{Parameters, members};
use crate::policy::azure::needs::{Need, Needs};
use crate::policy::azure::{roles, scope, text};
use crate::util::Which;

/// The notes name this many gaps; `second` has them all.
const MAX_NAMED_GAPS: usize = 8;

#[derive(Default)]
struct Gaps {
    missing: BTreeSet<Need>,
    unknown: BTreeSet<String>,
}

fn principals(item: &Item) -> Vec<String> {
    [item.object.principals(), item.principals.clone()].concat()
}

fn describe(grant: &Grant) -> String {
    format!(
        "{} at {}",
        roles::name(grant.role.as_deref().unwrap_or("a role")),
        grant.scope.as_deref().unwrap_or("some scope")
    )
}

fn gaps(item: &Item, needs: &Needs, inventory: &AzureInventory) -> Gaps {
    let principals = principals(item);
    let has_identity =
        !matches!(text(item.object.get("identity"), "type").to_lowercase().as_str(), "" | "none");
    let mut gaps = Gaps { unknown: needs.unknown.clone(), ..Gaps::default() };
    for Need { scope: place, role } in &needs.grants {
        let (above, is_placed) = inventory.ancestry(&scope::key(place));
        // Each of a grant's parts fits, does not fit, or is not known.
        let fit = |grant: &Grant| {
            let covers = grant.scope.as_deref().and_then(|outer| {
                let is_within = above.iter().any(|own| scope::is_within(own, outer));
                (is_within || is_placed || scope::group(outer).is_none()).then_some(is_within)
            });
            let is_own = grant
                .principal
                .as_ref()
                .filter(|_| !principals.is_empty())
                .map(|principal| principals.contains(principal));
            [
                is_own.filter(|&is_own| !(is_own && grant.is_guess)),
                grant.role.as_ref().map(|own| own == role),
                covers,
            ]
        };
        let candidates: Vec<_> = inventory
            .grants
            .iter()
            .filter(|grant| has_identity && !fit(grant).contains(&Some(false)))
            .collect();
        if candidates.iter().any(|grant| fit(grant) == [Some(true); 3]) {
            continue;
        }
        let what = format!("{} at {place}", roles::name(role));
        if candidates.iter().any(|grant| grant.is_guess) {
            gaps.unknown.insert(format!(
                "a grant of {what} has the same key as this assignment, but that it is for it is \
                 a guess"
            ));
        } else if candidates.is_empty() {
            gaps.missing.insert(Need { scope: place.clone(), role: role.clone() });
        } else {
            gaps.unknown
                .insert(format!("no grant of {what} was found, but some could not be attributed"));
        }
    }
    gaps
}

pub fn needs(cx: &Context<'_>, side: Which, item: &Item) -> Needs {
    let object = with_symbols(item);
    let library = |id: &str, pin: &str| Some(&cx.definition(side, id, pin)?.object);
    let mut needs = Needs::of(&object, &members(&object, Parameters::new(), &library));
    let hidden = cx
        .referred(side, &item.object)
        .into_iter()
        .chain([item])
        .any(|part| part.unknown.iter().any(|path| path[0].starts_with("policy")));
    needs.unknown.extend(hidden.then(|| "what it assigns is known only after apply".to_owned()));
    needs
}

/// The role assignments of two folders, as sets. `None` if neither has any.
pub fn grants(cx: &Context<'_>) -> Option<Finding> {
    let [first, second] = cx.inventories.map(|inventory| &inventory.grants);
    first.first().or(second.first())?;
    // A request's body does not say where it was sent.
    let is_same = |a: &Grant, b: &Grant| {
        Grant { scope: a.scope.clone().or(b.scope.clone()), ..a.clone() }
            == Grant { scope: b.scope.clone().or(a.scope.clone()), ..b.clone() }
    };
    let only = |own: &BTreeSet<Grant>, other: &BTreeSet<Grant>| {
        let extra = own
            .difference(other)
            .filter(|grant| !other.iter().any(|theirs| is_same(grant, theirs)));
        extra
            .map(|grant| {
                format!(
                    "{} for {}",
                    describe(grant),
                    grant.principal.as_deref().unwrap_or("some principal")
                )
            })
            .collect::<Vec<_>>()
    };
    let (removed, added) = (only(first, second), only(second, first));
    let is_same = removed.is_empty() && added.is_empty();
    let mut comparison =
        Comparison::new(if is_same { Status::Equivalent } else { Status::Changed });
    comparison.canonical = [&removed, &added].map(|grants| grants.join("\n").into_bytes());
    comparison.evidence.changes = removed
        .into_iter()
        .map(Change::removed)
        .chain(added.into_iter().map(Change::added))
        .collect();
    Some(finding(comparison, "role assignments", ROLES_KIND, &Default::default()))
}

/// `None` if the assignment needs no role.
pub fn roles(
    cx: &Context<'_>,
    first: Option<&Item>,
    item: &Item,
    needs: &Needs,
) -> Option<Finding> {
    if needs.grants.is_empty() && needs.unknown.is_empty() {
        return None;
    }
    let (inventory, principals) = (cx.inventories[Which::Second], principals(item));
    let origin =
        if cx.pairing == Pairing::Plan { &item.origin } else { &first.unwrap_or(item).origin };
    if let Some(error) =
        principals.iter().find_map(|principal| inventory.reach.as_ref()?.failed.get(principal))
    {
        return Some(finding(Comparison::error(error), &item.object.id, ROLES_KIND, origin));
    }
    let Gaps { missing, unknown } = gaps(item, needs, inventory);
    let own = |inventory: &'_ AzureInventory| {
        inventory
            .grants
            .iter()
            .filter(|grant| grant.principal.as_ref().is_some_and(|own| principals.contains(own)))
            .cloned()
            .collect::<Vec<_>>()
    };
    let (held, declared) = (own(inventory), own(cx.inventories[Which::First]));
    let is_declared = |grant: &&Grant| {
        declared.iter().any(|own| own.role == grant.role && own.scope == grant.scope)
    };
    let extras: Vec<_> = held
        .iter()
        .filter(|grant| {
            cx.pairing != Pairing::Plan
                && !cx.inventories[Which::First].grants.is_empty()
                && !is_declared(grant)
        })
        .collect();
    let status = match () {
        () if !missing.is_empty() => Status::Missing,
        () if !unknown.is_empty() => Status::Unknown,
        () if !extras.is_empty() && cx.pairing == (Pairing::Check { unmanaged: true }) => {
            Status::Unmanaged
        }
        () => Status::Equivalent,
    };
    let mut finding = finding(Comparison::new(status), &item.object.id, ROLES_KIND, origin);
    if !missing.is_empty() {
        finding.tag(Tag::MissingRole);
        finding.notes.extend(advice(item, &missing, &held));
    }
    finding.notes.extend(unknown.iter().cloned());
    finding.notes.extend(
        extras.iter().map(|grant| format!("it holds {}, an unmanaged grant", describe(grant))),
    );
    finding.notes.extend(
        held.iter()
            .filter(|grant| grant.is_conditional)
            .map(|grant| format!("{} has a condition, which is not checked", describe(grant))),
    );
    let listed = |grants: &BTreeSet<Need>| {
        grants
            .iter()
            .map(|Need { scope, role }| {
                json!({
                    "role": role,
                    "name": roles::name(role),
                    "scope": scope,
                })
            })
            .collect::<Value>()
    };
    if finding.status != Status::Equivalent {
        (finding.first, finding.second) = (
            Some(json!({ "needed": listed(&needs.grants) })),
            Some(json!({ "missing": listed(&missing) })),
        );
    }
    if cx.pairing == Pairing::Plan && finding.status != Status::Equivalent {
        let earlier = first
            .map(|first| {
                gaps(first, &self::needs(cx, Which::First, first), cx.inventories[Which::First])
            })
            .unwrap_or_default();
        finding.predates_plan =
            missing.is_subset(&earlier.missing) && unknown.is_subset(&earlier.unknown);
        finding.cause = (!finding.predates_plan).then_some(Cause::Code);
        finding.notes.extend(
            finding
                .predates_plan
                .then(|| "this was so before the plan, so it does not fail the gate".to_owned()),
        );
    }
    finding.seal(&[Vec::new(), listed(&missing).to_string().to_lowercase().into_bytes()]);
    Some(finding)
}

/// What is missing, each with what grants it.
fn advice(item: &Item, missing: &BTreeSet<Need>, held: &[Grant]) -> Vec<String> {
    let principal = item.object.principals().into_iter().next();
    let quoted = |text: &str| {
        serde_json::Value::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
    };
    let mut notes = Vec::new();
    if matches!(text(item.object.get("identity"), "type").to_lowercase().as_str(), "" | "none") {
        notes.push(
            "it has no identity, so it cannot remediate; give it one, and these roles".to_owned(),
        );
    }
    for (index, Need { scope: place, role }) in missing.iter().take(MAX_NAMED_GAPS).enumerate() {
        let remedy = match (&item.origin.address, &principal) {
            (Some(address), _) => {
                let own = address
                    .rfind("azurerm_")
                    .or(address.rfind("azapi_"))
                    .map_or(address.as_str(), |at| &address[at..]);
                let by_reference = || format!("{own}.identity[0].principal_id");
                let is_system = text(item.object.get("identity"), "type")
                    .eq_ignore_ascii_case("SystemAssigned");
                let other = || {
                    item.principals
                        .last()
                        .map(|identity| format!("{identity}.principal_id"))
                        .or(principal.as_deref().map(quoted))
                        .unwrap_or_else(by_reference)
                };
                let (name, principal) = (
                    item.object.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"),
                    if is_system { by_reference() } else { other() },
                );
                let role =
                    quoted(&format!("/providers/Microsoft.Authorization/roleDefinitions/{role}"));
                format!(
                    "resource \"azurerm_role_assignment\" \"remediate_{name}_{index}\" {{\n  \
                     scope              = {}\n  role_definition_id = {role}\n  principal_id       \
                     = {principal}\n}}",
                    quoted(place)
                )
            }
            (None, principal) => {
                let [principal, role, place] =
                    [principal.as_deref().unwrap_or("PRINCIPAL-ID"), role, place]
                        .map(crate::util::text::shell_quoted);
                format!(
                    "az role assignment create --assignee-object-id {principal} \
                     --assignee-principal-type ServicePrincipal --role {role} --scope {place}"
                )
            }
        };
        notes.push(format!("{} is not granted at {place}\n{remedy}", roles::name(role)));
    }
    notes.extend((missing.len() > MAX_NAMED_GAPS).then(|| {
        format!("… and {} more; --format json has them all", missing.len() - MAX_NAMED_GAPS)
    }));
    let broad = held
        .iter()
        .filter_map(|grant| grant.role.as_deref())
        .map(roles::name)
        .find(|name| matches!(*name, "Owner" | "Contributor"));
    notes.extend(broad.map(|name| {
        format!("it holds {name}, which may be enough; only the listed roles are checked")
    }));
    notes
}
