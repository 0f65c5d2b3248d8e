//! Compares two versions of one definition, initiative, assignment or exemption.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::decide::azure::rules::{Decision, decide};
use crate::decide::azure::search::Search;
use crate::decide::budget::Budget;
use crate::finding::{Change, Direction, Status};
use crate::inventory::azure::{AzureInventory, fits};
use crate::policy::azure::formula::{Formula, Subject, Test, UNIT};
use crate::policy::azure::resolve::{Effect, Library, Rule, among};
use crate::policy::azure::{Kind, Object, canonical, get, items, resolve, scope, text};

/// The properties that the rules account for, and those that are only for people to read.
const UNDERSTOOD: [&str; 20] = [
    "policyrule",
    "mode",
    "policydefinitions",
    "policydefinitionid",
    "definitionversion",
    "effectivedefinitionversion",
    "notscopes",
    "resourceselectors",
    "policyassignmentid",
    "policydefinitionreferenceids",
    "expireson",
    "parameters",
    "overrides",
    "enforcementmode",
    "location",
    "displayname",
    "description",
    "metadata",
    "version",
    "policydefinitiongroups",
];
/// The other properties that are known to let nothing through.
const HARMLESS: [&str; 6] = [
    "identity",
    "location",
    "noncompliancemessages",
    "exemptioncategory",
    "parameters",
    "assignmentscopevalidation",
];

pub struct Pair<'a> {
    /// `None` does not exist.
    pub objects: [Option<&'a Object>; 2],
    pub libraries: [Library<'a>; 2],
    /// For where a scope lies.
    pub estate: &'a AzureInventory,
    /// In seconds since 1970.
    pub now: i64,
}

impl Pair<'_> {
    pub fn decide(&self) -> Result<Decision, String> {
        let mut decision = self.under(&|_| true, false)?;
        let has_overrides =
            self.objects.iter().flatten().any(|object| items(&object.body, "overrides").len() > 1);
        if has_overrides && self.under(&|_| true, true)?.status() != decision.status() {
            decision.doubts.push((
                Direction::Wider,
                "Azure does not say which of two overrides wins".to_owned(),
            ));
        }
        let [Some(first), Some(second)] = self.objects else { return Ok(decision) };
        decision
            .doubts
            .extend(self.unseen_version(first, second).map(|doubt| (Direction::Wider, doubt)));
        if decision.status() == Status::Equivalent
            && matches!(first.kind, Kind::Definition | Kind::Initiative)
        {
            // They must agree for all values, and a default must even where the other defaults hide it.
            let [old, new] =
                [first, second].map(|object| resolve::own_parameters(object, &|_| true));
            let changed = old.keys().filter(|name| old.get(*name) != new.get(*name));
            for default in std::iter::once(None).chain(changed.map(Some)) {
                let other = self.under(&|name| default.is_some_and(|own| own == name), false)?;
                if other.status() != Status::Equivalent {
                    decision.changes.insert((
                        "they agree for the defaults, and may not for other parameter values"
                            .to_owned(),
                        !other.may_weaken(),
                    ));
                }
            }
        }
        let [old, new] = [first, second].map(remainder);
        let names: BTreeSet<_> = [&old, &new]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|members| members.keys())
            .filter(|name| old[name] != new[name])
            .collect();
        decision.changes.extend(
            names
                .into_iter()
                .map(|name| (format!("{name} differs"), HARMLESS.contains(&name.as_str()))),
        );
        Ok(decision)
    }

    /// Where the pinned version of a definition changes, and one text had to stand for both.
    fn unseen_version(&self, first: &Object, second: &Object) -> Option<String> {
        first.references().find_map(|(id, old)| {
            let same = second.references().filter(|(other, _)| other.eq_ignore_ascii_case(id));
            let pins: Vec<_> = same.map(|(_, version)| version).collect();
            let new = pins
                .first()
                .filter(|_| !pins.iter().any(|new| fits(old, new) || fits(new, old)))?;
            let held = [self.libraries[0](id, old)?, self.libraries[1](id, new)?];
            (held[0].version() == held[1].version()).then(|| {
                format!("the version of {id} goes from {old} to {new}, and only one is at hand")
            })
        })
    }

    fn under(
        &self,
        takes_default: &dyn Fn(&str) -> bool,
        last_override_wins: bool,
    ) -> Result<Decision, String> {
        let own_scope = self
            .objects
            .iter()
            .flatten()
            .map(|object| object.scope())
            .find(|scope| !scope.is_empty());
        let excluded = self
            .objects
            .iter()
            .flatten()
            .flat_map(|object| items(&object.body, "notScopes"))
            .filter_map(Value::as_str);
        let places: Vec<_> = [own_scope.unwrap_or("its scope")]
            .into_iter()
            .chain(excluded)
            .map(|scope| self.estate.ancestry(&scope::key(scope)).0)
            .collect();
        let search = Search { places: &places, budget: &Budget::default() };
        let mut decision =
            if self.objects.iter().flatten().any(|object| object.kind == Kind::Exemption) {
                // More that is exempt is weaker, so the sides change places.
                let [first, second] = self.objects.map(|object| {
                    object.map(|object| self.exempted(object)).transpose().map(Vec::from_iter)
                });
                let mut decision = decide([&second?, &first?], &search, "in force");
                decision
                    .witnesses
                    .iter_mut()
                    .for_each(|witness| std::mem::swap(&mut witness.from, &mut witness.to));
                decision
            } else {
                let [first, second] = [0, 1].map(|side| {
                    let Some(object) = self.objects[side] else { return Ok(Vec::new()) };
                    let assignment = (object.kind == Kind::Assignment).then_some(object);
                    let parameters = if assignment.is_some() {
                        resolve::Parameters::new()
                    } else {
                        resolve::own_parameters(object, takes_default)
                    };
                    resolve::rules(
                        &resolve::members(object, parameters, self.libraries[side]),
                        assignment,
                        last_override_wins,
                    )
                });
                decide([&first?, &second?], &search, "none")
            };
        decision.witnesses.iter_mut().for_each(|witness| {
            witness.scope = witness.scope.take().or(own_scope.map(str::to_owned))
        });
        Ok(decision)
    }

    fn exempted(&self, exemption: &Object) -> Result<Rule, String> {
        let body = &exemption.body;
        let members = Some(items(body, "policyDefinitionReferenceIds"))
            .filter(|ids| !ids.is_empty())
            .map(|ids| among("member", ids));
        let expiry =
            Some(text(body, "expiresOn")).filter(|expiry| !expiry.is_empty()).map(|expiry| {
                let at = expiry
                    .parse::<jiff::Timestamp>()
                    .or_else(|_| format!("{expiry}Z").parse())
                    .or_else(|_| format!("{expiry}T00:00Z").parse());
                let left = at
                    .map_err(|_| {
                        format!(
                            "expiresOn {expiry:?} is not a time; write one such as \
                             2030-01-01T00:00:00Z"
                        )
                    })?
                    .as_second()
                    - self.now;
                let has_lapsed = Formula::Test(
                    Subject::Count("days from now".to_owned(), Box::new(Formula::TRUE)),
                    Test::Greater(i128::from(left) * UNIT / 86_400, true),
                    true,
                );
                Ok::<_, String>(if left <= 0 { Formula::FALSE } else { has_lapsed.negated() })
            });
        let assignment = among("assignment", &[text(body, "policyAssignmentId").into()]);
        let condition = Formula::all(
            [assignment, resolve::selected(body)]
                .into_iter()
                .chain(members)
                .chain(expiry.transpose()?),
        );
        Ok(Rule {
            condition,
            effect: Effect { name: "exempt".to_owned(), enforcement: 2 },
            details: Value::Null,
            definition: String::new(),
        })
    }
}

fn sorted(mut values: Vec<Value>) -> Value {
    values.sort_by_cached_key(Value::to_string);
    values.dedup();
    values.into()
}

/// In a parameter's declaration, such as its allowed values and schema, every list is a set.
fn as_sets(value: &Value) -> Value {
    match value {
        Value::Array(items) => sorted(items.iter().map(as_sets).collect()),
        Value::Object(members) => {
            members.iter().map(|(name, member)| (name.clone(), as_sets(member))).collect()
        }
        other => other.clone(),
    }
}

/// All that the rules do not account for, in one spelling. Fields that we do not know stay in.
fn remainder(object: &Object) -> Value {
    let body = &object.body;
    let lower = |holder: &Value, name: &str| text(holder, name).to_lowercase();
    let unless = |value: String, defaults: &[&str]| {
        Some(value).filter(|value| !defaults.contains(&value.as_str()))
    };
    let others = |holder: &Value, known: &[&str]| {
        let members = holder
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !known.contains(&name.to_lowercase().as_str()));
        members.map(|(name, value)| (name.to_lowercase(), value.clone())).collect::<Value>()
    };
    let mut rest = others(body, &UNDERSTOOD);
    let identity = object.get("identity");
    let of = unless(lower(identity, "type"), &["", "none"]);
    let assigned = get(identity, "userAssignedIdentities")
        .as_object()
        .into_iter()
        .flat_map(|identities| identities.keys())
        .map(|id| id.to_lowercase().into());
    rest["location"] = json!(of.as_ref().map(|_| scope::location(text(body, "location"))));
    rest["identity"] = json!({ "type": of, "assigned": sorted(assigned.collect()) });
    rest["enforcementmode"] =
        json!(unless(lower(body, "enforcementMode"), &["default", "donotenforce", "enroll"]));
    rest["assignmenttype"] =
        json!(unless(lower(body, "assignmentType"), &["notspecified", "custom"]));
    rest["assignmentscopevalidation"] =
        json!(unless(lower(body, "assignmentScopeValidation"), &["default"]));
    rest["exemptioncategory"] = lower(body, "exemptionCategory").into();
    rest["overrides"] = items(body, "overrides")
        .iter()
        .filter(|one| !resolve::overrides_effect(one))
        .cloned()
        .collect();
    rest["policyrule"] = others(object.get("policyRule"), &["if", "then"]);
    let messages = items(body, "nonComplianceMessages").iter().map(|entry| {
        // The landing zones library fills this slot with "must" or "should".
        let words: Vec<_> = text(entry, "message")
            .split(' ')
            .map(|word| if matches!(word, "should" | "{enforcementMode}") { "must" } else { word })
            .collect();
        json!([words.join(" "), lower(entry, "policyDefinitionReferenceId")])
    });
    rest["noncompliancemessages"] = sorted(messages.collect());
    let member_fields = [
        "policydefinitionid",
        "policydefinitionreferenceid",
        "parameters",
        "groupnames",
        "definitionversion",
        "effectivedefinitionversion",
        "latestdefinitionversion",
    ];
    rest["policydefinitions"] = sorted(
        items(body, "policyDefinitions")
            .iter()
            .map(|member| canonical(&others(member, &member_fields), true))
            .filter(|rest| *rest != json!({}))
            .collect(),
    );
    if object.kind != Kind::Assignment {
        let declarations = object.get("parameters").as_object().into_iter().flatten().map(
            |(name, declaration)| {
                let mut rest = others(declaration, &["defaultvalue", "metadata"]);
                rest["type"] = lower(declaration, "type").into();
                rest["assignpermissions"] =
                    (get(get(declaration, "metadata"), "assignPermissions") == true).into();
                rest["required"] = get(declaration, "defaultValue").is_null().into();
                (name.clone(), as_sets(&canonical(&rest, true)))
            },
        );
        rest["parameters"] = declarations.collect();
    }
    canonical(&rest, true)
}

/// The properties whose text differs, for a reader.
pub fn changes(first: &Value, second: &Value) -> Vec<Change> {
    const NOT_SHOWN: [&str; 6] =
        ["displayname", "description", "metadata", "version", "principalid", "tenantid"];
    fn walk(path: &str, first: &Value, second: &Value, changes: &mut Vec<Change>) {
        if canonical(first, true) == canonical(second, true) {
            return;
        }
        let shown = |value: &Value| {
            Some(value).filter(|value| !value.is_null()).map(|value| {
                if value.is_string() { value.clone() } else { value.to_string().into() }
            })
        };
        let join =
            |step: &str| if path.is_empty() { step.to_owned() } else { format!("{path}.{step}") };
        match (first, second) {
            (Value::Object(old), Value::Object(new)) => {
                let names =
                    new.keys()
                        .chain(old.keys().filter(|name| {
                            get(second, name).is_null() && !new.contains_key(*name)
                        }));
                for name in names.filter(|name| !NOT_SHOWN.contains(&name.to_lowercase().as_str()))
                {
                    walk(&join(name), get(first, name), get(second, name), changes);
                }
            }
            (Value::Array(old), Value::Array(new)) => {
                let own = |list: &'_ [Value], other: &[Value]| {
                    let other: BTreeSet<_> =
                        other.iter().map(|item| canonical(item, true).to_string()).collect();
                    list.iter()
                        .filter(|item| !other.contains(&canonical(item, true).to_string()))
                        .cloned()
                        .collect::<Vec<_>>()
                };
                let (removed, added) = (own(old, new), own(new, old));
                for index in 0..removed.len().max(added.len()) {
                    walk(
                        path,
                        removed.get(index).unwrap_or(&Value::Null),
                        added.get(index).unwrap_or(&Value::Null),
                        changes,
                    );
                }
            }
            _ if [first, second].iter().all(|value| crate::policy::azure::is_blank(value)) => {}
            _ => changes.push(Change {
                source: Some(path.to_owned()),
                first: shown(first),
                second: shown(second),
            }),
        }
    }
    let mut changes = Vec::new();
    walk("", first, second, &mut changes);
    changes
}
