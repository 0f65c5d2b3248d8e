//! Azure Policy: pairs the objects of two estates, and makes a finding of each pair.

mod objects;
#[cfg(test)]
mod properties;
mod remediation;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use self::objects::Pair;
use super::{Pairing, Settings};
use crate::finding::{Change, Direction, Finding, Status};
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, Item};
use crate::policy::azure::expression::symbol;
use crate::policy::azure::{Kind, Object, canonical, get, items, roles, scope, text};

pub const ROLES_NOT_CHECKED: &str = "its roles were not checked";

pub struct Comparer<'a> {
    pub settings: &'a Settings,
    pub pairing: Pairing,
    pub estates: [&'a AzureInventory; 2],
    /// Definitions that neither side holds.
    pub library: Option<&'a AzureInventory>,
}

fn blank_finding(id: &str, kind: &str, origin: &Origin) -> Finding {
    let account = scope::subscription(&scope::key(id)).map(str::to_owned);
    Finding {
        target: id.to_owned(),
        kind: kind.to_owned(),
        origin: origin.clone(),
        account,
        ..Finding::new("", "", Status::Equivalent)
    }
}

/// The object with a symbol for each parameter that is not known, so that none takes its default.
fn with_symbols(item: &Item) -> Object {
    let mut object = item.object.clone();
    for path in item
        .unknown
        .iter()
        .filter(|path| path[0] == "parameters" && item.object.kind == Kind::Assignment)
    {
        let value = path
            .get(1)
            .map_or(json!("unknown"), |name| json!({ "value": symbol("unknown", name) }));
        object.set(&path.iter().map(String::as_str).collect::<Vec<_>>(), value);
    }
    object
}

/// What is not known is taken to be as on the other side, so that a difference that remains is real.
/// Returns the members that were not known.
fn completed(item: &Item, other: Option<&Item>) -> (Object, Vec<String>) {
    let Some(other) = other else {
        return (with_symbols(item), item.unknown.iter().map(|path| path.join(".")).collect());
    };
    let (mut object, mut unknown) = (item.object.clone(), Vec::new());
    for path in &item.unknown {
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        let [own, theirs] = [item, other]
            .map(|item| path.iter().fold(&item.object.body, |holder, name| get(holder, name)));
        if !(item.has_placeholders && own == theirs) {
            unknown.push(path.join("."));
            object.set(&path, theirs.clone());
        }
    }
    // Azure fills in a version and a reference id where none is given.
    let fill = |own: &mut Value, theirs: &Value| {
        let is_same = text(own, "policyDefinitionId")
            .eq_ignore_ascii_case(text(theirs, "policyDefinitionId"));
        let major = |holder: &Value| {
            text(holder, "definitionVersion").split('.').next().unwrap_or_default().to_owned()
        };
        if is_same
            && own.is_object()
            && text(own, "definitionVersion").is_empty()
            && !major(theirs).is_empty()
        {
            own["definitionVersion"] = text(theirs, "definitionVersion").into();
        }
        let effective = get(theirs, "effectiveDefinitionVersion");
        if is_same
            && !effective.is_null()
            && get(own, "effectiveDefinitionVersion").is_null()
            && text(own, "definitionVersion") == text(theirs, "definitionVersion")
        {
            own["effectiveDefinitionVersion"] = effective.clone();
        }
    };
    fill(&mut object.body, &other.object.body);
    let mut members = items(&object.body, "policyDefinitions").to_vec();
    for member in &mut members {
        items(&other.object.body, "policyDefinitions")
            .iter()
            .for_each(|theirs| fill(member, theirs));
    }
    if !members.is_empty() {
        object.set(&["policyDefinitions"], members.into());
    }
    (object, unknown)
}

impl<'a> Comparer<'a> {
    fn item(&self, side: usize, id: &str, version: &str) -> Option<&'a Item> {
        let places = [
            Some(self.estates[side]),
            Some(self.estates[1 - side]),
            self.library,
            Some(&*self.settings.definitions),
        ];
        places.into_iter().flatten().find_map(|estate| estate.definition(id, version))
    }

    fn definition(&self, side: usize, id: &str, version: &str) -> Option<&'a Object> {
        self.item(side, id, version).map(|item| &item.object)
    }

    /// The initiative and the definitions that an object comes down to, as far as they are at hand.
    fn referred(&self, side: usize, object: &Object) -> Vec<&'a Item> {
        let direct: Vec<_> =
            object.references().filter_map(|(id, version)| self.item(side, id, version)).collect();
        let members = direct
            .iter()
            .flat_map(|item| item.object.references())
            .filter_map(|(id, version)| self.item(side, id, version));
        members.chain(direct.iter().copied()).collect()
    }

    pub fn findings(&self) -> Vec<Finding> {
        let lists_extras = self.pairing != Pairing::Check { unmanaged: false };
        let mut pairs = BTreeMap::<&str, [Option<&Item>; 2]>::new();
        for (key, _) in self
            .estates
            .iter()
            .take(1 + usize::from(lists_extras))
            .flat_map(|estate| &estate.items)
            .filter(|(_, item)| item.is_declared)
        {
            pairs.insert(key, self.estates.map(|estate| estate.items.get(key)));
        }
        let mut findings = Vec::new();
        for (&key, &[first, second]) in &pairs {
            let is_systems = |item: &Item| {
                text(&item.object.body, "assignmentType").to_lowercase().starts_with("system")
            };
            if first.is_none() && second.is_some_and(is_systems) {
                continue;
            }
            let mut finding = self.pair(key, [first, second]);
            if let Some(item) = second.filter(|item| {
                item.object.kind == Kind::Assignment && self.pairing != Pairing::Diff
            }) {
                let needs = self.needs(1, item);
                let unread = needs.unread.iter().next().map(|id| {
                    format!(
                        "{ROLES_NOT_CHECKED}: {id} is not at hand; pass it with --definitions DIR"
                    )
                });
                finding.notes.extend(unread);
                finding.warnings.extend(needs.empty.iter().map(|name| {
                    format!("the parameter {name} should name a resource, and is empty")
                }));
                let assigned = item
                    .object
                    .references()
                    .find_map(|(id, version)| self.definition(1, id, version));
                finding.warnings.extend(
                    assigned.into_iter().flat_map(|assigned| {
                        roles::lacking_parameters(&with_symbols(item), assigned)
                    }),
                );
                findings.extend(self.roles(first, item, &needs));
            }
            findings.push(finding);
        }
        findings.extend(self.grants().filter(|_| self.pairing == Pairing::Diff));
        let failed = self
            .estates
            .iter()
            .filter_map(|estate| estate.reach.as_ref())
            .flat_map(|reach| &reach.failed);
        let unlisted = failed
            .filter(|(key, _)| lists_extras && key.starts_with('/') && Kind::split(key).is_none());
        findings.extend(unlisted.map(|(key, error)| {
            Finding::error(
                key,
                Kind::split(&format!("{key}/*"))
                    .map_or(Kind::Assignment, |(_, kind, _)| kind)
                    .name(),
                error,
            )
        }));
        findings
    }

    /// Why a side could not read an object. "Not read" is never taken for "not there".
    fn unreadable(&self, side: usize, key: &str, is_there: bool) -> Option<String> {
        let estate = self.estates[side];
        let uncovered = || {
            let (reach, (own_scope, ..)) =
                (estate.reach.as_ref().filter(|_| !is_there)?, Kind::split(key)?);
            let list = key.rsplit_once('/').map_or(key, |(list, _)| list);
            let is_covered = |outer: &String| {
                outer == key
                    || outer == own_scope
                    || (scope::group(outer).is_none() && scope::is_within(own_scope, outer))
            };
            let error = reach.failed.get(key).or(reach.failed.get(list)).cloned();
            error.or_else(|| {
                (!reach.covered.iter().any(is_covered))
                    .then(|| format!("the snapshot does not cover {own_scope}; pull that scope"))
            })
        };
        estate.conflicts.get(key).cloned().or_else(uncovered)
    }

    /// Also serves two bare documents.
    pub fn pair(&self, key: &str, items: [Option<&Item>; 2]) -> Finding {
        let [first, second] = items;
        let Some(shown) =
            (if self.pairing == Pairing::Plan { second.or(first) } else { first.or(second) })
        else {
            return Finding::new("", "", Status::Equivalent);
        };
        let mut finding = blank_finding(&shown.object.id, shown.object.kind.name(), &shown.origin);
        finding.sensitive = items.iter().flatten().any(|item| item.sensitive);
        let completed = [0, 1].map(|side| items[side].map(|item| completed(item, items[1 - side])));
        let objects = completed.each_ref().map(|side| side.as_ref().map(|(object, _)| object));
        let referred = [0, 1].map(|side| {
            objects[side].map(|object| self.referred(side, object)).unwrap_or_default()
        });
        let unread = |side: usize| {
            let references = objects[side]
                .into_iter()
                .chain(referred[side].iter().map(|item| &item.object))
                .flat_map(Object::references);
            references
                .filter(|(id, version)| self.estates[side].definition(id, version).is_none())
                .find_map(|(id, _)| {
                    self.estates[side].reach.as_ref()?.failed.get(&id.to_lowercase()).cloned()
                })
        };
        let error = (0..2).find_map(|side| {
            self.unreadable(side, key, items[side].is_some()).or_else(|| unread(side))
        });
        if let Err(error) = error.map_or_else(|| self.judge(objects, &referred, &mut finding), Err)
        {
            finding.fail(error);
            finding.seal(&Default::default());
            return finding;
        }
        let unknown_parts = referred.iter().flatten().flat_map(|item| {
            item.unknown.iter().map(|path| format!("{} of {}", path.join("."), item.object.name))
        });
        let unknown: BTreeSet<_> = completed
            .iter()
            .flatten()
            .flat_map(|(_, unknown)| unknown.iter().cloned())
            .chain(unknown_parts)
            .collect();
        match (self.pairing, first, second) {
            (Pairing::Check { .. } | Pairing::Diff, _, None) => {
                (finding.status, finding.not_wider, finding.witnesses) =
                    (Status::Missing, false, Vec::new())
            }
            (Pairing::Check { .. } | Pairing::Diff, None, _) => {
                (finding.status, finding.not_wider) = (Status::Unmanaged, false)
            }
            _ if !unknown.is_empty() => {
                let names: Vec<_> = unknown.into_iter().collect();
                finding.notes.insert(
                    0,
                    format!(
                        "not known, and left out of the comparison: {}",
                        crate::util::text::shortened(&names.join(", "), 400)
                    ),
                );
                (finding.status, finding.not_wider) = (Status::Unknown, false);
            }
            _ => {}
        }
        let bodies = objects
            .map(|object| object.map_or(Value::Null, |object| canonical(&object.body, true)));
        if finding.status == Status::Equivalent {
            finding.spelling_only = bodies[0] != bodies[1];
        } else {
            [finding.first, finding.second] =
                objects.map(|object| Some(object.map_or(Value::Null, Object::to_json)));
        }
        // What it refers to is part of what it means.
        let whole = |side: usize| {
            json!([
                bodies[side],
                referred[side]
                    .iter()
                    .map(|item| canonical(item.object.get("policyRule"), true))
                    .collect::<Vec<_>>(),
                finding.changes
            ])
        };
        let canonical = if finding.status == Status::Equivalent {
            Default::default()
        } else {
            [0, 1].map(|side| whole(side).to_string().into_bytes())
        };
        finding.seal(&canonical);
        finding
    }

    fn judge(
        &self,
        objects: [Option<&Object>; 2],
        referred: &[Vec<&Item>; 2],
        finding: &mut Finding,
    ) -> Result<(), String> {
        if let [Some(first), Some(second)] = objects
            && first.kind != second.kind
        {
            return Err(format!(
                "one is an {} and the other an {}; check the files",
                first.kind.name(),
                second.kind.name()
            ));
        }
        // A definition that is not known yet is taken to be as it is on the other side.
        let library = |side: usize| {
            move |id: &str, version: &str| {
                let own = self.item(side, id, version)?;
                let known = [Some(own), self.item(1 - side, id, version)]
                    .into_iter()
                    .flatten()
                    .find(|item| item.unknown.is_empty());
                known.map(|item| &item.object)
            }
        };
        let has_rule = |object: &&Object| {
            object.kind != Kind::Definition
                || !object.get("policyRule").is_null()
                || objects.iter().all(Option::is_some)
        };
        let estate =
            if self.estates[1].tree.is_empty() { self.estates[0] } else { self.estates[1] };
        let decision = Pair {
            objects: objects.map(|object| object.filter(has_rule)),
            libraries: [&library(0), &library(1)],
            estate,
            now: self.settings.now,
        }
        .decide()?;
        finding.status = decision.status();
        finding.not_wider =
            matches!(finding.status, Status::Undecided | Status::Changed) && !decision.may_weaken();
        if finding.status == Status::Narrower && decision.may_weaken() {
            finding.status = Status::Undecided;
        }
        let doubts = decision.doubts.iter().map(|(direction, reason)| {
            format!(
                "undecided whether it is {}: {reason}",
                if *direction == Direction::Wider { "weaker" } else { "stricter" }
            )
        });
        finding.notes.extend(doubts.chain(decision.changes.into_iter().map(|(note, _)| note)));
        finding.witnesses = decision.witnesses;
        if let ([Some(first), Some(second)], false) =
            (objects, finding.status == Status::Equivalent)
        {
            finding.changes = objects::changes(&first.body, &second.body);
            for new in &referred[1] {
                let old = referred[0].iter().find(|old| {
                    old.object.key() == new.object.key()
                        && old.object.name == new.object.name
                        && new.unknown.is_empty()
                });
                let inner = old
                    .into_iter()
                    .flat_map(|old| objects::changes(&old.object.body, &new.object.body));
                let inner = inner.map(|change| Change {
                    source: change.source.map(|path| format!("{path} of {}", new.object.name)),
                    ..change
                });
                finding.changes.extend(
                    inner.filter(|change| !finding.changes.contains(change)).collect::<Vec<_>>(),
                );
            }
        }
        Ok(())
    }
}
