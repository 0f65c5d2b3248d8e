//! The roles that an assignment's identity lacks.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::advice;
use super::completion::with_symbols;
use super::context::{Context, finding};
use super::fingerprint::role_label;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::decide::azure::access::{Excess, excess};
use crate::finding::{Cause, Finding, Status, Tag};
use crate::inventory::azure::{Grant, Item, ROLES_KIND};
use crate::policy::azure::member::{Parameters, members};
use crate::policy::azure::needs::{Need, Needs};
use crate::policy::azure::{Kind, scope};
use crate::util::Which;

/// The properties that say what an assignment assigns, and what that needs.
const ASSIGNING: [&str; 3] = ["policyDefinitionId", "policyDefinitions", "policyRule"];

/// Log Analytics Contributor has this data action, and Owner has none. A remediation deploys and
/// exports no logs, so a broader role meets the need without the action.
const UNUSED_DATA_ACTION: &str = "Microsoft.OperationalInsights/workspaces/jobs/export/action";

#[derive(Default)]
pub struct Gaps {
    pub missing: BTreeSet<Need>,
    /// Why there may be more.
    unknown: BTreeSet<String>,
}

/// How one grant stands to the identity and scope of a need.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Yes,
    /// The grant's principal is a guess from equal `for_each` keys.
    Guessed,
    /// The grant's principal or scope is not known.
    Maybe,
    No,
}

pub fn needs(cx: &Context<'_>, side: Which, assignment: &Item) -> Needs {
    let object = with_symbols(assignment);
    let library = |id: &str, pin: &str| Some(&cx.definition(side, id, pin)?.object);
    let mut needs = Needs::of(&object, &members(&object, Parameters::new(), &library));
    // The live assignment needs the roles that its declaration adds. EPAC grants those only to an
    // assignment that it gives an identity.
    let declared = match cx.pairing {
        Pairing::Check { .. } => cx.inventories[Which::First].items.get(&object.key()),
        Pairing::Diff | Pairing::Plan => None,
    };
    if object.has_identity() {
        let added = declared.and_then(|item| item.tooling.added_roles.clone());
        needs.grants.extend(added.unwrap_or_default());
    }
    let parts = cx.referred(side, &assignment.object).into_iter().chain([assignment]);
    let is_hidden = parts.flat_map(|part| &part.unknown).any(|path| {
        let is_in_deployment = path.iter().any(|name| name.eq_ignore_ascii_case("deployment"));
        ASSIGNING.contains(&path[0].as_str()) && !is_in_deployment
    });
    if is_hidden {
        needs.unknown.insert("what the assignment assigns is known only after apply".to_owned());
    } else if let Some(id) = needs.unread.first()
        // Azure refuses an assignment that remediates and has no identity.
        && object.has_identity()
    {
        needs.unknown.insert(format!("no source holds {id}, so the roles for remediation are not known\nhint: pass a folder that has the definition with --definitions DIR"));
    }
    needs
}

/// Each principal of an assignment, with each role that it needs. The scopes are keys.
pub struct NeededGrants(BTreeSet<(String, Need)>);

pub fn needed_grants(cx: &Context<'_>, side: Which) -> NeededGrants {
    let mut needed = BTreeSet::new();
    for item in
        cx.inventories[side].items.values().filter(|item| item.object.kind == Kind::Assignment)
    {
        let Needs { grants, possible, .. } = needs(cx, side, item);
        for Need { scope, role } in grants.into_iter().chain(possible) {
            let need = Need { scope: scope::key(&scope), role };
            needed.extend(
                item.all_principals().into_iter().map(|principal| (principal, need.clone())),
            );
        }
    }
    NeededGrants(needed)
}

impl NeededGrants {
    /// Whether a grant is exactly what some identity needs.
    pub fn has(&self, cx: &Context<'_>, side: Which, grant: &Grant) -> bool {
        let (Some(principal), Some(scope), Some(role)) =
            (&grant.principal, &grant.scope, cx.role_guid(side, grant))
        else {
            return false;
        };
        self.0.contains(&(principal.clone(), Need { scope: scope.clone(), role }))
    }
}

pub fn gaps(cx: &Context<'_>, side: Which, assignment: &Item, needs: &Needs) -> Gaps {
    let mut gaps = Gaps { unknown: needs.unknown.clone(), ..Gaps::default() };
    if !assignment.object.has_identity() {
        gaps.missing.clone_from(&needs.grants);
        return gaps;
    }
    let (inventory, principals) = (cx.inventories[side], assignment.all_principals());
    for need in &needs.grants {
        let ancestry = inventory.ancestry(&scope::key(&need.scope));
        let fit = |grant: &Grant| {
            let covers = grant.scope.as_deref().and_then(|outer| ancestry.is_within(outer));
            let is_own = match &grant.principal {
                Some(principal) if !principals.is_empty() => Some(principals.contains(principal)),
                _ => None,
            };
            match (is_own, covers) {
                (Some(false), _) | (_, Some(false)) => Fit::No,
                _ if grant.is_guess => Fit::Guessed,
                (Some(true), Some(true)) => Fit::Yes,
                (None, _) | (_, None) => Fit::Maybe,
            }
        };
        let grants_that =
            |wanted: Fit| inventory.grants.iter().filter(move |grant| fit(grant) == wanted);
        if suffice(cx, side, &grants_that(Fit::Yes).collect::<Vec<_>>(), need) {
            continue;
        }
        let may_serve = |grant: &Grant| {
            cx.role_guid(side, grant).is_none() || suffice(cx, side, &[grant], need)
        };
        let what = format!("{} at {}", cx.role_name(side, Some(&need.role)), need.scope);
        if grants_that(Fit::Guessed).any(may_serve) {
            gaps.unknown.insert(format!("a grant of {what} has the same for_each key as this assignment, but that the grant is for this identity is a guess"));
        } else if grants_that(Fit::Yes).chain(grants_that(Fit::Maybe)).any(may_serve) {
            gaps.unknown
                .insert(format!("no grant of {what} was found, but some could not be attributed"));
        } else {
            gaps.missing.insert(need.clone());
        }
    }
    gaps
}

/// Whether these grants have the needed role, or roles that together allow all that it does.
fn suffice(cx: &Context<'_>, side: Which, grants: &[&Grant], need: &Need) -> bool {
    if grants.iter().any(|grant| cx.role_guid(side, grant).as_ref() == Some(&need.role)) {
        return true;
    }
    let unconditional = grants.iter().filter(|grant| !grant.is_conditional());
    let held: Vec<_> =
        unconditional.filter_map(|grant| cx.permissions(side, grant)).flatten().cloned().collect();
    let Some(mut needed) = cx.role(side, &need.role).and_then(|role| role.permissions.clone())
    else {
        return false;
    };
    for permission in &mut needed {
        permission.allowed.retain(|action| !action.eq_ignore_ascii_case(UNUSED_DATA_ACTION));
    }
    !held.is_empty() && excess(&needed, &held) == Excess::Nothing
}

fn describe(cx: &Context<'_>, grant: &Grant) -> String {
    let role = cx.role_name(Which::Second, grant.role.as_deref());
    format!("{role} at {}", grant.scope.as_deref().unwrap_or("some scope"))
}

fn listed(cx: &Context<'_>, needs: &BTreeSet<Need>) -> Value {
    let each = needs.iter().map(|Need { scope, role }| {
        json!({ "role": role, "name": cx.role_name(Which::Second, Some(role)), "scope": scope })
    });
    each.collect()
}

/// The finding about the roles of `assignment`, which is on the second side. `first` is the same
/// assignment on the first side. Returns `None` if the assignment needs no role.
pub fn roles(
    cx: &Context<'_>,
    first: Option<&Item>,
    assignment: &Item,
    needs: &Needs,
) -> Option<Finding> {
    if needs.grants.is_empty() && needs.unknown.is_empty() {
        return None;
    }
    let is_plan = cx.pairing == Pairing::Plan;
    let origin = if is_plan { &assignment.origin } else { &first.unwrap_or(assignment).origin };
    let to_finding = |comparison| finding(comparison, &assignment.object.id, ROLES_KIND, origin);
    let coverage = cx.inventories[Which::Second].coverage.as_ref();
    if let Some(failure) =
        assignment.all_principals().iter().find_map(|principal| coverage?.failed.get(principal))
    {
        return Some(to_finding(Comparison::error(failure)));
    }
    let now = gaps(cx, Which::Second, assignment, needs);
    let mut finding = to_finding(compare(cx, assignment, needs, &now));
    if is_plan && finding.status != Status::Equivalent {
        let before = |item| gaps(cx, Which::First, item, &self::needs(cx, Which::First, item));
        let earlier = first.map(before).unwrap_or_default();
        if now.missing.is_subset(&earlier.missing) && now.unknown.is_subset(&earlier.unknown) {
            finding.predates_plan = true;
            finding.notes.push(
                "the gap was there before the plan, so the gap does not fail the gate".to_owned(),
            );
        } else {
            finding.cause = Some(Cause::Code);
        }
    }
    Some(finding)
}

fn compare(
    cx: &Context<'_>,
    assignment: &Item,
    needs: &Needs,
    Gaps { missing, unknown }: &Gaps,
) -> Comparison {
    let principals = assignment.all_principals();
    let [declared, held] = cx.inventories.map(|inventory| {
        let is_own =
            |grant: &&Grant| grant.principal.as_ref().is_some_and(|own| principals.contains(own));
        inventory.grants.iter().filter(is_own).collect::<Vec<_>>()
    });
    // Only a source that declares grants at all says which ones an identity should not hold.
    let mut extras = Vec::new();
    if cx.pairing != Pairing::Plan && !cx.inventories[Which::First].grants.is_empty() {
        extras.extend(held.iter().filter(|grant| {
            !declared
                .iter()
                .any(|own| cx.is_same_role(Which::First, own, grant) && own.scope == grant.scope)
        }));
    }
    let mut comparison = Comparison::new(if !missing.is_empty() {
        Status::Missing
    } else if !unknown.is_empty() {
        Status::Unknown
    } else if !extras.is_empty() && cx.lists_extras() {
        Status::Unmanaged
    } else {
        Status::Equivalent
    });
    if !missing.is_empty() {
        comparison.evidence.tag(Tag::MissingRole);
        comparison.evidence.notes = advice::notes(cx, assignment, missing);
        let is_uncompared = |need: &Need| {
            cx.role(Which::Second, &need.role).is_none_or(|role| role.permissions.is_none())
        };
        if !held.is_empty() && missing.iter().any(is_uncompared) {
            comparison.note("a role that the identity holds may be broad enough, but the actions of a needed role are not known\nhint: save `az role definition list`, and pass the file with --definitions");
        }
    }
    comparison.evidence.notes.extend(unknown.iter().cloned());
    for &grant in extras {
        comparison.note(format!("the identity holds {}, an unmanaged grant", describe(cx, grant)));
    }
    for grant in held.iter().filter(|grant| grant.is_conditional()) {
        comparison.note(format!("{} has a condition, which is not checked", describe(cx, grant)));
    }
    if comparison.status != Status::Equivalent {
        comparison.evidence.documents = Some([
            json!({ "needed": listed(cx, &needs.grants) }).into(),
            json!({ "missing": listed(cx, missing) }).into(),
        ]);
    }
    comparison.canonical[Which::Second] = canonical(missing);
    comparison
}

fn canonical(missing: &BTreeSet<Need>) -> Vec<u8> {
    let each = missing.iter().map(
        |Need { scope, role }| json!({ "role": role, "name": role_label(role), "scope": scope }),
    );
    each.collect::<Value>().to_string().to_lowercase().into_bytes()
}
