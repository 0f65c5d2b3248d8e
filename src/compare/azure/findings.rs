//! Chooses the pairs that get a finding.

use std::collections::BTreeSet;

use super::completion::with_symbols;
use super::context::{Context, finding};
use super::{item, remediation};
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::{Finding, Status};
use crate::inventory::Origin;
use crate::inventory::azure::Item;
use crate::policy::azure::needs::{Needs, lacking_parameters};
use crate::policy::azure::{Kind, text};
use crate::util::{Pair, Which};

pub const ROLES_NOT_CHECKED: &str = "its roles were not checked";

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
                if let Some(id) = needs.unread.first() {
                    finding.notes.push(format!(
                        "{ROLES_NOT_CHECKED}: {id} is not at hand; pass it with --definitions DIR"
                    ));
                }
                finding.warnings.extend(self.parameter_warnings(second, &needs));
                findings.extend(remediation::roles(self, first, second, &needs));
            }
            findings.push(finding);
        }
        if self.pairing == Pairing::Diff {
            findings.extend(remediation::grants(self));
        }
        if self.lists_extras() {
            findings.extend(self.failed_lists());
        }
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
                finding(item::compare(self, key, items), &object.id, object.kind.name(), origin)
            }
            None => finding(Comparison::new(Status::Equivalent), key, "", &Origin::default()),
        }
    }

    fn compared_keys(&self) -> BTreeSet<&str> {
        let [first, second] = self.inventories;
        let declared = first.items.iter().filter(|(_, item)| item.is_declared);
        let mut keys: BTreeSet<_> = declared.map(|(key, _)| key.as_str()).collect();
        for (key, item) in second.items.iter().filter(|(_, item)| item.is_declared) {
            // Azure makes and removes the assignments of type System by itself.
            let assignment_type = text(&item.object.body, "assignmentType").to_lowercase();
            let is_azures = assignment_type.starts_with("system") && !first.items.contains_key(key);
            if self.lists_extras() && !is_azures {
                keys.insert(key);
            }
        }
        keys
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

    /// An error for each list that could not be read, since it may hold what nobody declares.
    fn failed_lists(&self) -> Vec<Finding> {
        let coverages = self.inventories.into_iter().filter_map(|side| side.reach.as_ref());
        let failures = coverages.flat_map(|coverage| &coverage.failed);
        let of_lists =
            failures.filter(|(key, _)| key.starts_with('/') && Kind::split(key).is_none());
        let each = of_lists.map(|(key, failure)| {
            let kind =
                Kind::split(&format!("{key}/*")).map_or(Kind::Assignment, |(_, kind, _)| kind);
            Finding::error(key, kind.name(), failure)
        });
        each.collect()
    }
}
