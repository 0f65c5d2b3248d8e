//! Targets that have one policy document, or their service's default in its place.

use serde_json::{Value, json};

use super::context::Context;
use super::judge::judge;
use super::side::Side;
use crate::compare::comparison::Comparison;
use crate::finding::{Change, Status, Tag};
use crate::inventory::aws::{Content, DeclaredSet, Document};
use crate::policy::aws::{Kind, Scope, defaults};
use crate::util::json::TextError;
use crate::util::{Pair, Which};

pub fn compare_resource(
    cx: &Context<'_>,
    [first, second]: Pair<&Content>,
    scope: &Scope,
) -> Comparison {
    let (whole_first, whole_second) = (joined(first, None), joined(second, Some(first)));
    let contents = [whole_first.as_ref().unwrap_or(first), whole_second.as_ref().unwrap_or(second)];
    if !contents.iter().any(|content| is_default(content)) {
        return judge_with_default(cx, contents, None, scope);
    }
    let is_bare = |content: &&Content| matches!(content, Content::NoPolicy | Content::Missing);
    if contents.iter().all(is_bare) && (scope.kind() != Some(Kind::Efs) || first == second) {
        return Comparison::new(Status::Equivalent);
    }
    let mut comparison = against_default(cx, contents, scope);
    if comparison.status == Status::Equivalent {
        comparison.evidence.spelling_only = false;
        comparison.evidence.stored.clear();
    } else if let Some(bare) =
        Which::BOTH.into_iter().find(|&which| *contents[which] == Content::NoPolicy)
    {
        comparison.note(format!(
            "{} has no policy{}",
            cx.side_name(bare),
            what_applies(scope.kind())
        ));
    }
    if scope.service() == Some("execute-api")
        && matches!(contents, [Content::Policy(_), Content::NoPolicy])
    {
        account_for_open_methods(cx, contents, scope, &mut comparison);
    }
    if scope.owner().is_none()
        && scope.kind().is_some_and(defaults::needs_owner)
        && comparison.status != Status::Error
    {
        comparison.status = Status::Undecided;
        comparison.evidence.doubts_are_bounded = false;
        comparison
            .note("the default policy names the owner, which is not known\nhint: pass --account");
    }
    comparison
}

/// A REST API's policy also keeps callers from the methods that ask for no credentials. With no
/// policy, anyone can call those, unless the API is private.
fn account_for_open_methods(
    cx: &Context<'_>,
    contents: Pair<&Content>,
    scope: &Scope,
    comparison: &mut Comparison,
) {
    let open = defaults::open_api(scope);
    let if_open = judge_with_default(cx, contents, Some(&open), scope);
    if !if_open.evidence.shows_gain() {
        return;
    }
    if matches!(comparison.status, Status::Equivalent | Status::Narrower) {
        comparison.status = Status::Undecided;
        comparison.evidence.doubts_are_bounded = true;
    }
    comparison.evidence.not_wider = false;
    comparison.evidence.may_earn(&[Tag::Public]);
    comparison.note(
        "with no policy, anyone can call the methods that ask for no credentials, unless the API \
         is private",
    );
}

/// Tries each document that the default may be, and keeps the one that says the most.
fn against_default(cx: &Context<'_>, contents: Pair<&Content>, scope: &Scope) -> Comparison {
    let documents = defaults::documents(scope);
    let current = documents.first().map(String::as_str);
    let mut best = judge_with_default(cx, contents, current, scope);
    if scope.kind() == Some(Kind::Efs) && !best.evidence.tags.contains(&Tag::Public) {
        // The default covers every client that comes through a mount target, and no other
        // client can reach the file system. So a grant need not repeat that condition.
        let scope = scope.clone().assuming(defaults::VIA_MOUNT_TARGET);
        best = judge_with_default(cx, contents, current, &scope);
    }
    for older in documents.iter().skip(1) {
        let other = judge_with_default(cx, contents, Some(older), scope);
        if other.status == Status::Equivalent {
            best = other;
        }
    }
    best
}

/// `default` is the document that stands in for a side that has no policy.
fn judge_with_default(
    cx: &Context<'_>,
    contents: Pair<&Content>,
    default: Option<&str>,
    scope: &Scope,
) -> Comparison {
    let default = default.map(|text| Content::Policy(Document::new(text, "the default policy")));
    let resolved = contents.map(|content| match (content, &default) {
        (Content::NoPolicy, Some(default)) => default,
        _ => content,
    });
    let sides = Which::BOTH.map(|which| {
        let mut side = Side { is_nothing: *contents[which] == Content::Missing, ..Side::default() };
        side.add(None, resolved[which], Some(resolved[which.other()]));
        if let Some(default) = &default
            && side.sources.is_empty()
            && is_default(contents[which])
        {
            side.add(None, default, None);
        }
        side
    });
    judge(cx, sides.each_ref(), scope)
}

fn is_default(content: &Content) -> bool {
    match content {
        Content::Unknown { guess: Some(guess), .. } => guess.content == Content::NoPolicy,
        other => *other == Content::NoPolicy,
    }
}

fn what_applies(kind: Option<Kind>) -> &'static str {
    match kind {
        Some(Kind::Efs) => {
            ", so the file system is open to every client that reaches a mount target"
        }
        Some(Kind::Sns | Kind::Kms) => " of its own, so the default policy applies",
        _ => "",
    }
}

/// Separately declared statements as one document. A live document is cut down to the statements
/// that `declared` claims, if it does not claim all.
fn joined(content: &Content, declared: Option<&Content>) -> Option<Content> {
    let document = |statements: Vec<Value>, like: &Document| {
        let text = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
        Document { text: text.into(), ..like.clone() }
    };
    match (content, declared) {
        (Content::Statements(set), _) => Some(join(set, document)),
        (Content::Policy(live), Some(Content::Statements(DeclaredSet { items, exact: false }))) => {
            let root: Value = serde_json::from_str(&live.text).ok()?;
            let claimed = root["Statement"]
                .as_array()?
                .iter()
                .filter(|one| one["Sid"].as_str().is_some_and(|sid| items.contains_key(sid)));
            Some(Content::Policy(document(claimed.cloned().collect(), live)))
        }
        _ => None,
    }
}

fn join(
    set: &DeclaredSet<String, Content>,
    document: impl Fn(Vec<Value>, &Document) -> Document,
) -> Content {
    let (mut statements, mut like) = (Vec::new(), None::<Document>);
    for item in set.items.values() {
        item.each_document(&mut |statement| {
            statements.extend(serde_json::from_str::<Value>(&statement.text).ok());
            like.get_or_insert_with(|| statement.clone()).sensitive |= statement.sensitive;
        });
    }
    let whole = like.map_or(Content::NoPolicy, |like| Content::Policy(document(statements, &like)));
    match set.items.values().find(|item| matches!(item, Content::Unknown { .. })) {
        Some(Content::Unknown { reason, .. }) => whole.into_guess(reason),
        _ => whole,
    }
}

/// Documents with no known meaning: they are the same JSON, or `changed`.
pub fn compare_plain_json(pair: Pair<&Content>) -> Comparison {
    let mut errors = Vec::new();
    let mut sensitive = false;
    let documents = pair.map(|content| {
        let Content::Policy(document) = content else { return Value::Null };
        sensitive |= document.sensitive;
        let mut value = serde_json::from_str(&document.text).unwrap_or_else(|error| {
            errors
                .insert(0, TextError::from_serde(&document.text, &error).in_place(&document.place));
            Value::Null
        });
        value.sort_all_objects();
        value
    });
    let mut comparison = Comparison::new(if !errors.is_empty() {
        Status::Error
    } else if documents[Which::First] == documents[Which::Second] {
        Status::Equivalent
    } else {
        Status::Changed
    });
    comparison.canonical = documents.each_ref().map(|value| value.to_string().into_bytes());
    let evidence = &mut comparison.evidence;
    (evidence.notes, evidence.sensitive) = (errors, sensitive);
    if comparison.status == Status::Changed {
        evidence.not_wider = true;
        let [first, second] =
            documents.clone().map(|value| Some(value).filter(|value| !value.is_null()));
        evidence.changes.push(Change::of_values(None, [first, second]));
        evidence.documents = Some(documents.map(Into::into));
    }
    comparison
}
