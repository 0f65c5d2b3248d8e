//! Chooses the pairs that get a finding.

use std::collections::{BTreeMap, BTreeSet};

use super::completion::with_symbols;
use super::context::{Context, finding};
use super::{access, grant_sets, hierarchy, item, remediation};
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::{Cause, Finding, Status};
use crate::inventory::Origin;
use crate::inventory::azure::Item;
use crate::policy::azure::exemption::seconds_left;
use crate::policy::azure::needs::{Need, Needs, lacking_parameters};
use crate::policy::azure::{Kind, Object, scope, text, version};
use crate::util::{Pair, Which};

/// Whether a finding is about one policy object, so that [`Context::pair`] can make it again.
pub fn is_about_object(finding: &Finding) -> bool {
    Kind::ALL.iter().any(|kind| kind.name() == finding.kind)
}

impl Context<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for key in self.compared_keys() {
            let items = self.inventories.map(|inventory| inventory.items.get(key));
            let mut finding = self.pair(key, items);
            if let [first, Some(second)] = items
                && second.object.kind == Kind::Assignment
                && self.pairing != Pairing::Diff
            {
                let needs = remediation::needs(self, Which::Second, second);
                finding.warnings.extend(self.parameter_warnings(second, &needs));
                findings.extend(remediation::roles(self, first, second, &needs));
            }
            findings.push(finding);
        }
        let mut others = hierarchy::findings(self);
        match self.pairing {
            Pairing::Check { .. } => {}
            Pairing::Diff => {
                others.extend(self.built_ins());
                others.extend(access::custom_roles(self));
                others.extend(grant_sets::compare(self));
            }
            Pairing::Plan => {
                others.extend(access::custom_roles(self));
                others.extend(access::planned_grants(self));
                for finding in others.iter_mut().filter(|finding| finding.is_open()) {
                    finding.cause = Some(Cause::Code);
                }
            }
        }
        findings.append(&mut others);
        findings.extend(self.failed_lists());
        findings
    }

    /// The finding for one object. `key` is empty for two bare documents.
    pub fn pair(&self, key: &str, items: Pair<Option<&Item>>) -> Finding {
        let [first, second] = items;
        let shown = match self.pairing {
            Pairing::Plan => second.or(first),
            Pairing::Check { .. } | Pairing::Diff => first.or(second),
        };
        match shown {
            Some(Item { object, origin, .. }) => {
                let target =
                    if object.id.is_empty() && !key.is_empty() { &object.name } else { &object.id };
                finding(item::compare(self, key, items), target, object.kind.name(), origin)
            }
            None => finding(Comparison::new(Status::Equivalent), key, "", &Origin::default()),
        }
    }

    /// The roles that the identity of a declared assignment needs.
    pub fn needed_roles(&self, assignment: &Item) -> BTreeSet<Need> {
        remediation::needs(self, Which::First, assignment).grants
    }

    /// The roles that the live identity of an assignment lacks.
    pub fn missing_roles(&self, assignment: &Item) -> BTreeSet<Need> {
        let needs = remediation::needs(self, Which::Second, assignment);
        remediation::gaps(self, Which::Second, assignment, &needs).missing
    }

    fn compared_keys(&self) -> BTreeSet<&str> {
        let [first, second] = self.inventories;
        let declared = first.items.iter().filter(|(_, item)| item.is_declared);
        let mut keys: BTreeSet<_> = declared.map(|(key, _)| key.as_str()).collect();
        for (key, item) in &second.items {
            let is_new = !first.items.contains_key(key);
            let is_listed = item.is_declared
                && self.lists_extras()
                && !(is_new && self.is_not_ours(&item.object));
            if is_listed || (is_new && self.waives_declared_assignment(&item.object)) {
                keys.insert(key);
            }
        }
        keys
    }

    /// Whether a live object is nothing that the sources could be expected to declare: Azure makes
    /// it by itself, or it is only inherited from above the scopes that were listed.
    fn is_not_ours(&self, object: &Object) -> bool {
        let coverage = self.inventories[Which::Second].coverage.as_ref();
        let is_inherited = coverage.is_some_and(|read| {
            !read.with_inherited.is_empty()
                && !read.has_listed(&scope::key(object.scope()))
                && read.with_inherited.iter().any(|inner| {
                    self.inventories[Which::Second]
                        .ancestry(inner)
                        .is_within(&scope::key(object.scope()))
                        == Some(true)
                        && *inner != scope::key(object.scope())
                })
        });
        text(&object.body, "assignmentType").to_lowercase().starts_with("system")
            || (is_inherited && matches!(self.pairing, Pairing::Check { .. }))
    }

    /// A declared assignment owns its exemptions, since one of them can switch it off.
    fn waives_declared_assignment(&self, object: &Object) -> bool {
        let assignment = text(&object.body, "policyAssignmentId").to_lowercase();
        object.kind == Kind::Exemption
            && matches!(self.pairing, Pairing::Check { .. })
            && self.inventories[Which::First]
                .items
                .get(&assignment)
                .is_some_and(|item| item.is_declared)
            && !matches!(seconds_left(object, self.settings.now), Ok(Some(..=0)))
    }

    /// The findings for the files of two folders that have a built-in's id. A snapshot holds the
    /// built-ins that it refers to, and those are judged through their assignments.
    fn built_ins(&self) -> Vec<Finding> {
        if self.inventories.iter().any(|side| side.coverage.is_some()) {
            return Vec::new();
        }
        let mut newest = BTreeMap::<_, Pair<Option<&Item>>>::new();
        for side in Which::BOTH {
            let mut items = Vec::from_iter(
                self.inventories[side].items.values().filter(|item| item.object.is_built_in()),
            );
            items.sort_by_key(|item| version::order(item.object.version()));
            for item in items {
                newest.entry(item.object.key()).or_default()[side] = Some(item);
            }
        }
        let all = self.inventories.iter().flat_map(|side| side.items.values());
        let referred: BTreeSet<_> = all
            .flat_map(|item| item.object.references())
            .map(|(id, _)| id.to_lowercase())
            .collect();
        // One side may hold a built-in only so that what refers to it can be read.
        newest.retain(|key, pair| pair.iter().all(Option::is_some) || !referred.contains(key));
        let selection = &self.settings.selection;
        newest.retain(|key, _| {
            Kind::split(key).is_some_and(|(_, kind, name)| {
                selection.has_kind(kind.name()) && selection.has_any_name([key.as_str(), name])
            })
        });
        newest.iter().map(|(key, pair)| self.pair(key, *pair)).collect()
    }

    fn parameter_warnings(&self, assignment: &Item, needs: &Needs) -> Vec<String> {
        let empty = |name| format!("the parameter {name} should name a resource, and is empty");
        let mut warnings: Vec<_> = needs.empty.iter().map(empty).collect();
        let mut references = assignment.object.references();
        if let Some(assigned) =
            references.find_map(|(id, pin)| self.definition(Which::Second, id, pin))
        {
            warnings.extend(lacking_parameters(&with_symbols(assignment), &assigned.object));
        }
        warnings
    }

    /// An error for each list that could not be read, where it may hold what gets a finding.
    fn failed_lists(&self) -> Vec<Finding> {
        let coverages = self.inventories.into_iter().filter_map(|side| side.coverage.as_ref());
        let mut findings = Vec::new();
        for (key, failure) in coverages.flat_map(|coverage| &coverage.failed) {
            if !key.starts_with('/') || Kind::split(key).is_some() {
                continue;
            }
            // A list of descendants is the way to every other list.
            let member = format!("{key}/*");
            let (list_scope, kind) = match Kind::split(&member) {
                Some((list_scope, kind, _)) => (list_scope, Some(kind)),
                None => (key.rsplit_once('/').map_or("", |(group, _)| group), None),
            };
            let below = self.inventories[Which::Second].ancestry(list_scope);
            let may_hide_exemption = kind.is_none_or(|kind| kind == Kind::Exemption)
                && self.inventories[Which::First].declared_assignments().any(|item| {
                    let own = scope::key(item.object.scope());
                    below.is_within(&own) == Some(true) || scope::is_within(&own, list_scope)
                });
            if self.lists_extras() || may_hide_exemption {
                findings.push(Finding::error(
                    key,
                    kind.unwrap_or(Kind::Assignment).name(),
                    failure,
                ));
            }
        }
        findings
    }
}
