//! Decides where an unknown leaves a verdict open, and puts a guess there.
//!
//! Two versions of a template share their unknowns. A statement that both have, and that matches
//! more the more its unknown matches, cannot hide a difference between the others. So it is
//! compared as it is written. Any other statement with an unknown makes its document a guess.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::builder::Draft;
use super::limits::open_boundaries;
use super::symbol::{self, has_unknown};
use super::template::{each_member, members, one_or_many};
use crate::inventory::aws::{Bounds, Content, DeclaredSet, Document, Entry, Guess, Target};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Kind, Policy};
use crate::util::Which;

fn reason(text: &str) -> String {
    let hint = symbol::hint(text).map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    format!(
        "the verdict depends on values that the template does not give: {}{hint}",
        symbol::describe(text)
    )
}

struct Statement {
    value: Value,
    /// Equal for statements that differ in spelling at most.
    identity: Vec<u8>,
    has_unknown: bool,
    /// Whether it can be compared with its unknowns taken as plain text.
    parses: bool,
}

impl Statement {
    /// `own` is the ARN of the resource that has the policy. Whatever that turns out to be, it names
    /// the same resource in a `Resource` element, so there its unknowns decide nothing.
    fn new(value: &Value, version: &Value, own: Option<&str>) -> Self {
        let text = value.to_string();
        let is_open = |(element, value): (&String, &Value)| match own {
            Some(own) if element == "Resource" => one_or_many(value).iter().any(|entry| {
                let entry = entry.as_str().map_or_else(|| entry.to_string(), str::to_owned);
                has_unknown(entry.strip_prefix(own).unwrap_or(&entry))
            }),
            Some(_) | None => has_unknown(&value.to_string()),
        };
        let parsed = Policy::parse(&policy_text(vec![value.clone()], version), None).ok();
        Self {
            value: value.clone(),
            has_unknown: has_unknown(&text) && (parsed.is_none() || members(value).any(is_open)),
            parses: parsed.is_some(),
            identity: parsed.map_or(text.into_bytes(), |policy| policy.digest().to_vec()),
        }
    }

    /// Whether taking its unknowns as plain text could hide a difference elsewhere.
    fn is_fragile(&self) -> bool {
        let mut is_negated = false;
        each_member(&self.value, &mut |key, value| {
            is_negated |= key.contains("Not") && has_unknown(&value.to_string());
        });
        self.has_unknown && (is_negated || !self.parses)
    }
}

fn policy_text(statements: Vec<Value>, version: &Value) -> String {
    if version.is_null() {
        json!({ "Statement": statements })
    } else {
        json!({ "Version": version, "Statement": statements })
    }
    .to_string()
}

/// How a document holds its statements.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Policy,
    /// It is one statement, as a Lambda permission is.
    Statement,
}

/// A document's version and statements. Text that is no policy counts as one unusable statement.
fn statements(document: &Document, form: Form, arn: Option<&str>) -> (Value, Vec<Statement>) {
    let root =
        serde_json::from_str(&document.text).unwrap_or_else(|_| Value::from(&*document.text));
    let listed = match root.get("Statement") {
        Some(listed) if form == Form::Policy => one_or_many(listed),
        _ => std::slice::from_ref(&root),
    };
    let version =
        root["Version"].as_str().filter(|own| !has_unknown(own)).map_or(Value::Null, Value::from);
    let statements = listed.iter().map(|own| Statement::new(own, &version, arn)).collect();
    (version, statements)
}

/// Each content of an entry that may be a document.
fn parts(content: &mut Content) -> Vec<(&mut Content, Form)> {
    match content {
        Content::Statements(set) => {
            set.items.values_mut().map(|own| (own, Form::Statement)).collect()
        }
        Content::Identity(identity) => {
            identity.inline.items.values_mut().map(|own| (own, Form::Policy)).collect()
        }
        other => vec![(other, Form::Policy)],
    }
}

fn identities(entry: Option<&Entry>) -> BTreeSet<Vec<u8>> {
    let mut all = BTreeSet::new();
    if let Some(Entry { content, .. }) = entry {
        let form =
            if matches!(content, Content::Statements(_)) { Form::Statement } else { Form::Policy };
        content.each_document(&mut |document| {
            all.extend(statements(document, form, None).1.into_iter().map(|own| own.identity))
        });
    }
    all
}

fn has_unknown_text(content: &Content) -> bool {
    let mut has = false;
    content.each_document(&mut |document| has |= has_unknown(&document.text));
    has
}

/// Rewrites the documents that have unknowns. `is_open` says whether a statement with one leaves the
/// verdict open, and `is_shared` whether the other side has it too.
fn settle(
    content: &mut Content,
    arn: Option<&str>,
    is_open: impl Fn(&Statement) -> bool,
    is_shared: impl Fn(&Statement) -> bool,
) {
    for (part, form) in parts(content) {
        let Content::Policy(document) = &*part else { continue };
        if !has_unknown(&document.text) {
            continue;
        }
        let (version, statements) = statements(document, form, arn);
        let (mut kept, mut open, mut partial) = (Vec::new(), String::new(), false);
        let mut widest = Some(Vec::new());
        for statement in statements {
            let text = statement.value.to_string();
            match (&mut widest, statement.value["Effect"].as_str()) {
                (Some(all), _) if !statement.has_unknown || !is_open(&statement) => {
                    all.push(statement.value.clone())
                }
                (Some(all), Some("Allow")) => all.push(widest_allow(&statement.value)),
                (_, Some("Deny")) => {}
                _ => widest = None,
            }
            if statement.has_unknown && is_open(&statement) {
                open.push_str(&text);
            }
            if statement.has_unknown && !statement.parses {
                partial |= !is_shared(&statement);
            } else if is_shared(&statement) || !statement.has_unknown {
                kept.push(statement.value);
            } else {
                kept.extend(guess(&statement.value));
            }
        }
        let rewritten = |mut statements: Vec<Value>| {
            let text = match form {
                Form::Policy => policy_text(statements, &version),
                Form::Statement => statements.pop()?.to_string(),
            };
            Some(Document { text: text.into(), ..document.clone() })
        };
        let known = rewritten(kept).map_or(Content::NoPolicy, Content::Policy);
        let widest = widest.and_then(rewritten);
        let is_bounded = widest.is_some() || form == Form::Policy;
        *part = if open.is_empty() {
            known
        } else {
            Content::Unknown {
                reason: reason(&open),
                guess: Some(Box::new(Guess { content: known, partial, only_ids: false })),
                bounds: is_bounded.then(|| Box::new(Bounds { widest, inputs: open })),
            }
        };
    }
}

/// A statement with a placeholder for each unknown. A resource's own policy keeps the unknowns in
/// its `Resource`, since those must go on matching the resource's ARN.
fn guess(statement: &Value) -> Option<Value> {
    let mut guess: Value =
        serde_json::from_str(&symbol::with_placeholders(&statement.to_string())).ok()?;
    if let (Some(_), Some(resource)) = (statement.get("Principal"), statement.get("Resource")) {
        guess["Resource"] = resource.clone();
    }
    Some(guess)
}

/// The most that an Allow with unknowns can allow.
fn widest_allow(statement: &Value) -> Value {
    let is_open = |value: &Value| has_unknown(&value.to_string());
    let mut widest = json!({});
    for (element, value) in members(statement) {
        match element.as_str() {
            _ if !is_open(value) => widest[element] = value.clone(),
            "Sid" => {}
            "Condition" => {
                for (operator, tests) in members(value) {
                    for (key, values) in members(tests).filter(|(_, values)| !is_open(values)) {
                        widest[element][operator][key] = values.clone();
                    }
                }
            }
            "Resource" => {
                // An unknown may hold colons, so only one in the last part leaves the others as they are.
                let is_in_last_part = |own: &&str| {
                    Arn::parse(own)
                        .is_some_and(|arn| !has_unknown(&own[..own.len() - arn.resource.len()]))
                };
                let pattern = |own: &Value| {
                    own.as_str()
                        .filter(is_in_last_part)
                        .map_or("*".to_owned(), symbol::with_wildcards)
                };
                widest[element] = one_or_many(value).iter().map(pattern).collect();
            }
            _ => widest[element.trim_start_matches("Not")] = "*".into(),
        }
    }
    widest
}

fn make_guess(entry: &mut Entry, reason: String) {
    match &mut entry.content {
        Content::Identity(identity) => identity.unknown.push(reason),
        Content::Openings(openings) => openings.unknown.push(reason),
        Content::Unknown { bounds, .. } => *bounds = None,
        Content::ReadFailed(_) => {}
        Content::Statements(set) => drop(
            set.items.insert(String::new(), Content::Unknown { reason, guess: None, bounds: None }),
        ),
        content => *content = content.clone().into_guess(reason),
    }
}

/// Settles the unknowns of templates that are held against the cloud, where none is shared.
pub fn settle_alone(draft: &mut Draft) {
    for (target, entry) in &mut draft.aws.entries {
        settle(&mut entry.content, None, |_| true, |_| false);
        entry.arn.take_if(|arn| has_unknown(arn));
        entry.unnamed = has_unknown(&target.name);
        let mut doubts = draft.doubts.remove(target).unwrap_or_default();
        if let Content::Identity(identity) = &mut entry.content {
            doubts.extend(take_unknown(&mut identity.attached));
            doubts.extend(take_unknown(&mut identity.boundary));
            doubts.extend(take_unknown(&mut identity.groups));
        }
        if !doubts.is_empty() {
            make_guess(entry, reason(&String::from_iter(doubts)));
        }
    }
}

/// Takes out the targets whose names are unknown. Any that the cloud has may be one of those.
fn take_unknown<V>(set: &mut DeclaredSet<Target, V>) -> Vec<String> {
    let names = set.items.keys().map(|target| &target.name);
    let unknown: Vec<_> = names.filter(|name| has_unknown(name)).map(ToString::to_string).collect();
    set.items.retain(|target, _| !has_unknown(&target.name));
    set.exact &= unknown.is_empty();
    unknown
}

/// Settles the unknowns of two versions of the templates.
pub fn settle_pair(before: &mut Draft, after: &mut Draft) {
    let targets: BTreeSet<_> =
        before.aws.entries.keys().chain(after.aws.entries.keys()).cloned().collect();
    let open_limits = open_boundaries(before, after);
    for target in &targets {
        let entries = [&*before, &*after].map(|side| side.aws.get(target));
        let doubts =
            [&*before, &*after].map(|side| side.doubts.get(target).cloned().unwrap_or_default());
        let mut all_doubts: String = doubts.iter().flatten().cloned().collect();
        all_doubts.extend(
            open_limits.iter().filter(|(own, _)| own == target).map(|(_, text)| text.as_str()),
        );
        if all_doubts.is_empty()
            && !entries.iter().flatten().any(|entry| has_unknown_text(&entry.content))
        {
            continue;
        }
        let pools = entries.map(identities);
        let is_same = pools[Which::First] == pools[Which::Second] && has_same_frame(entries);
        let is_unchanged = is_same && doubts[Which::First] == doubts[Which::Second];
        let is_doubted = !is_unchanged && !all_doubts.is_empty();
        for (which, side) in [(Which::First, &mut *before), (Which::Second, &mut *after)] {
            let Some(entry) = side.aws.entries.get_mut(target) else { continue };
            let is_shared = |own: &Statement| pools[which.other()].contains(&own.identity);
            // Whatever an Allow that goes away named, less is allowed.
            let is_harmless = |own: &Statement| {
                is_shared(own) || (which == Which::First && own.value["Effect"] == "Allow")
            };
            let is_open = |own: &Statement| !is_same && (own.is_fragile() || !is_harmless(own));
            // The policy of an unnamed target is taken to see other resources too.
            let arn = entry.arn.as_deref().filter(|_| {
                !entry.unnamed
                    && target.target_type.row().policy.is_some_and(Kind::grants_to_principals)
            });
            settle(&mut entry.content, arn, is_open, |own| which == Which::First || is_shared(own));
        }
        if is_doubted && let Some(entry) = after.aws.entries.get_mut(target) {
            make_guess(entry, reason(&all_doubts));
        }
    }
}

/// Whether two entries agree in all but their statements.
fn has_same_frame(entries: [Option<&Entry>; 2]) -> bool {
    let [Some(one), Some(other)] = entries else { return false };
    match (&one.content, &other.content) {
        (Content::Identity(one), Content::Identity(other)) => {
            (&one.attached, &one.boundary, &one.groups)
                == (&other.attached, &other.boundary, &other.groups)
        }
        (Content::Policy(_), Content::Policy(_))
        | (Content::Statements(_), Content::Statements(_)) => true,
        (one, other) => one == other,
    }
}
