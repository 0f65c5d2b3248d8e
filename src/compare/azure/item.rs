//! Compares the two sides of one policy object, with all that the object refers to.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::completion::complete;
use super::context::Context;
use super::meaning::Versions;
use super::{changes, tooling};
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::decide::azure::Decision;
use crate::finding::{Change, Direction, Status};
use crate::inventory::Origin;
use crate::inventory::azure::{Item, ReadCoverage};
use crate::policy::azure::{Invalid, Kind, Object, pruned, set, validity};
use crate::util::text::shortened;
use crate::util::{Pair, Which};

/// One side's object, completed, and what it refers to.
struct Side<'a> {
    object: Option<Object>,
    referred: Vec<&'a Item>,
    /// What is not known of the object, or of what it refers to.
    unknown: Vec<String>,
    /// Whether it is open if the object is deployed at all.
    is_tentative: bool,
}

impl<'a> Side<'a> {
    fn new(cx: &Context<'a>, items: Pair<Option<&Item>>, side: Which) -> Self {
        let Some(item) = items[side] else {
            return Self {
                object: None,
                referred: Vec::new(),
                unknown: Vec::new(),
                is_tentative: false,
            };
        };
        let library = |id: &str, pin: &str| Some(&cx.definition(side, id, pin)?.object);
        let completed = complete(item, items[side.other()], &library);
        let referred = cx.referred(side, &completed.object);
        let mut unknown = completed.unknown;
        for Item { object, unknown: paths, .. } in &referred {
            unknown
                .extend(paths.iter().map(|path| format!("{} of {}", path.join("."), object.name)));
        }
        Self {
            object: Some(completed.object),
            referred,
            unknown,
            is_tentative: item.tooling.is_tentative,
        }
    }

    fn body(&self) -> Value {
        self.object.as_ref().map_or(Value::Null, |object| pruned(&object.body))
    }

    /// What the fingerprint is made from. What an object refers to is part of what it means.
    fn canonical(&self, changes: &[Change]) -> Vec<u8> {
        let rules: Vec<_> =
            self.referred.iter().map(|item| pruned(item.object.get("policyRule"))).collect();
        // Whether ARM was asked for the version in force must not change a fingerprint.
        let mut body = self.body();
        set(&mut body, &["effectivedefinitionversion"], Value::Null);
        for member in
            body.get_mut("policydefinitions").and_then(Value::as_array_mut).into_iter().flatten()
        {
            if let Some(properties) = member.as_object_mut() {
                properties.shift_remove("effectivedefinitionversion");
            }
        }
        json!([body, rules, changes]).to_string().into_bytes()
    }
}

/// `key` is where the items are in their inventories. It is empty for two bare documents.
pub fn compare(cx: &Context<'_>, key: &str, items: Pair<Option<&Item>>) -> Comparison {
    let sides = Which::BOTH.map(|side| Side::new(cx, items, side));
    let failure = Which::BOTH.into_iter().find_map(|which| {
        read_failure(cx, which, key, &sides[which])
            .or_else(|| unread_reference(cx, which, &sides[which]))
            .or_else(|| invalid_part(items[which]?, &sides[which]))
    });
    let mut comparison = match failure {
        Some(failure) => Comparison::error(failure),
        None => judge(cx, items, &sides)
            .unwrap_or_else(|invalid| Comparison::error(invalid.to_string())),
    };
    comparison.evidence.sensitive = items.iter().flatten().any(|item| item.sensitive);
    comparison
}

/// Why a side could not read an object. "Not read" is never taken for "not there".
fn read_failure(cx: &Context<'_>, which: Which, key: &str, side: &Side<'_>) -> Option<String> {
    let inventory = cx.inventories[which];
    if let Some(conflict) = inventory.conflicts.get(key) {
        return Some(conflict.clone());
    }
    if side.object.is_some() {
        return None;
    }
    let (coverage, (own_scope, kind, _)) = (inventory.coverage.as_ref()?, Kind::split(key)?);
    let list = ReadCoverage::list_key(own_scope, kind);
    if let Some(failure) = coverage.failed.get(key).or(coverage.failed.get(&list)) {
        return Some(failure.clone());
    }
    let is_inherited = |inner: &String| {
        cx.inventories.iter().any(|side| side.ancestry(inner).is_within(own_scope) == Some(true))
    };
    let is_covered = coverage.covered.contains(key)
        || coverage.has_listed(own_scope)
        || (!kind.is_assignable() && coverage.with_inherited.iter().any(is_inherited));
    (!is_covered).then(|| {
        format!(
            "the snapshot does not cover {own_scope}\nhint: pull that scope too, with --azure-scope"
        )
    })
}

/// Why a side could not read a definition that the object refers to.
fn unread_reference(cx: &Context<'_>, which: Which, side: &Side<'_>) -> Option<String> {
    let inventory = cx.inventories[which];
    let failed = &inventory.coverage.as_ref()?.failed;
    let objects = side.object.iter().chain(side.referred.iter().map(|item| &item.object));
    objects
        .flat_map(Object::references)
        .filter(|(id, pin)| inventory.definition(id, pin).is_none())
        .find_map(|(id, _)| failed.get(&id.to_lowercase()).cloned())
}

/// Why the object, or a definition that it refers to, is not one that Azure would take.
fn invalid_part(item: &Item, side: &Side<'_>) -> Option<String> {
    [item].into_iter().chain(side.referred.iter().copied()).find_map(|part| {
        let invalid = validity::check(&part.object, &part.unknown).err()?;
        let place = if part.origin == Origin::default() {
            part.object.id.clone()
        } else {
            part.origin.to_string()
        };
        Some(format!("{place}: {invalid}"))
    })
}

fn judge(
    cx: &Context<'_>,
    items: Pair<Option<&Item>>,
    sides: &Pair<Side<'_>>,
) -> Result<Comparison, Invalid> {
    let objects = sides.each_ref().map(|side| side.object.as_ref());
    let mut decision = decide(cx, objects)?;
    let mut unknown: BTreeSet<_> = sides.iter().flat_map(|side| &side.unknown).cloned().collect();
    let mut role_changes = Vec::new();
    if let [Some(first), Some(second)] = items {
        let both = [&first.tooling, &second.tooling];
        unknown.extend(tooling::differing_open_terms(both));
        role_changes = tooling::changed_roles(cx, both, &mut decision);
    }
    let mut comparison = comparison_of(decision);
    let evidence = &mut comparison.evidence;
    if comparison.status != Status::Equivalent {
        evidence.changes = changed_properties(sides);
        evidence.changes.append(&mut role_changes);
    }
    let overruling = match (cx.pairing, objects) {
        (Pairing::Check { .. }, [_, None]) if sides[Which::First].is_tentative => {
            evidence.witnesses.clear();
            evidence.notes.push(
                "the object is not there, and the files do not tell whether it is deployed"
                    .to_owned(),
            );
            Some(Status::Unknown)
        }
        (Pairing::Check { .. } | Pairing::Diff, [_, None]) => {
            evidence.witnesses.clear();
            Some(Status::Missing)
        }
        (Pairing::Check { .. } | Pairing::Diff, [None, _]) => Some(Status::Unmanaged),
        _ if !unknown.is_empty() => {
            let names = shortened(&Vec::from_iter(unknown).join(", "), 400);
            evidence.notes.insert(0, format!("not known, and left out of the comparison: {names}"));
            Some(Status::Unknown)
        }
        _ => None,
    };
    if let Some(status) = overruling {
        comparison.status = status;
        evidence.not_wider = false;
    }
    if comparison.status == Status::Equivalent {
        evidence.spelling_only = sides[Which::First].body() != sides[Which::Second].body();
    } else {
        evidence.documents =
            Some(objects.map(|object| object.map_or(Value::Null, Object::to_json).into()));
        comparison.canonical = sides.each_ref().map(|side| side.canonical(&evidence.changes));
    }
    Ok(comparison)
}

fn decide(cx: &Context<'_>, mut objects: Pair<Option<&Object>>) -> Result<Decision, Invalid> {
    match objects {
        [Some(first), Some(second)] if first.kind != second.kind => {
            return Err(Invalid::KindsDiffer(first.kind.name(), second.kind.name()));
        }
        // A new definition whose rule is known only after apply has nothing to compare yet.
        [Some(only), None] | [None, Some(only)]
            if only.kind == Kind::Definition && only.get("policyRule").is_null() =>
        {
            objects = [None, None];
        }
        _ => {}
    }
    // A definition that is not known yet is taken to be as it is on the other side.
    let library = |side: Which| {
        move |id: &str, pin: &str| {
            let candidates =
                [Some(cx.definition(side, id, pin)?), cx.definition(side.other(), id, pin)];
            let mut candidates = candidates.into_iter().flatten();
            let known = candidates.clone().find(|item| item.unknown.is_empty());
            let known_in_part = || candidates.find(|item| item.has_placeholders);
            known.or_else(known_in_part).map(|item| &item.object)
        }
    };
    let with_tree = cx.sources(Which::Second).find(|inventory| !inventory.tree.is_empty());
    let versions = Versions {
        objects,
        libraries: [&library(Which::First), &library(Which::Second)],
        hierarchy: with_tree.unwrap_or(cx.inventories[Which::Second]),
        now: cx.settings.now,
    };
    versions.decide()
}

/// The solver's decision as a status with its evidence.
pub fn comparison_of(decision: Decision) -> Comparison {
    let mut comparison = Comparison::new(match decision.status() {
        Status::Narrower if decision.may_weaken() => Status::Undecided,
        status => status,
    });
    comparison.evidence.not_wider =
        matches!(comparison.status, Status::Undecided | Status::Changed) && !decision.may_weaken();
    for (direction, reason) in &decision.doubts {
        let word = match direction {
            Direction::Wider => "weaker",
            Direction::Narrower => "stricter",
        };
        comparison.note(format!("undecided whether governance is {word}: {reason}"));
    }
    comparison.evidence.notes.extend(decision.changes.into_iter().map(|(note, _)| note));
    comparison.evidence.witnesses = decision.witnesses;
    comparison
}

/// What differs in the objects themselves, and then in the definitions that both refer to.
fn changed_properties([first, second]: &Pair<Side<'_>>) -> Vec<Change> {
    let (Some(old), Some(new)) = (&first.object, &second.object) else { return Vec::new() };
    let mut all = changes::between(&old.body, &new.body);
    for Item { object: new, .. } in second.referred.iter().filter(|item| item.unknown.is_empty()) {
        let mut earlier = first.referred.iter().map(|item| &item.object);
        let Some(old) = earlier.find(|old| old.key() == new.key() && old.name == new.name) else {
            continue;
        };
        let mut inner = changes::between(&old.body, &new.body);
        for change in &mut inner {
            change.source = change.source.take().map(|path| format!("{path} of {}", new.name));
        }
        inner.retain(|change| !all.contains(change));
        all.append(&mut inner);
    }
    all
}
