//! Targets that have one policy document, or their service's default in its place.

use serde_json::{Value, json};

use super::side::Side;
use crate::compare::Comparer;
use crate::finding::{Change, Finding, Status, Tag};
use crate::inventory::aws::{Content, DeclaredSet, Document};
use crate::policy::aws::{Kind, Scope, defaults};
use crate::util::json::TextError;

impl Comparer<'_> {
    pub fn resource(
        &self,
        contents: [&Content; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let [first, second] = contents;
        let whole = [joined(first, None), joined(second, Some(first))];
        let contents = [whole[0].as_ref().unwrap_or(first), whole[1].as_ref().unwrap_or(second)];
        if !contents.iter().any(|content| is_default(content)) {
            return self.judge(
                [&side(contents, 0, None), &side(contents, 1, None)],
                scope,
                finding,
            );
        }
        let is_bare = |content: &&Content| matches!(content, Content::NoPolicy | Content::Missing);
        if contents.iter().all(is_bare) && (scope.kind() != Some(Kind::Efs) || first == second) {
            return Default::default();
        }
        let canonical = self.against_default(contents, scope, finding);
        if finding.status == Status::Equivalent {
            finding.spelling_only = false;
            finding.stored.clear();
        } else if let Some(index) =
            contents.iter().position(|content| **content == Content::NoPolicy)
        {
            finding.notes.push(format!(
                "{} has no policy{}",
                self.sides[index],
                what_applies(scope.kind())
            ));
        }
        if scope.owner().is_none()
            && scope.kind().is_some_and(defaults::needs_owner)
            && finding.status != Status::Error
        {
            finding.status = Status::Undecided;
            finding.notes.push(
                "the default policy names the owner, which is not known; pass --account".to_owned(),
            );
        }
        canonical
    }

    /// Tries each document that the default may be, and keeps the one that says the most.
    fn against_default(
        &self,
        contents: [&Content; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let attempt = |default: Option<&String>, scope: &Scope| {
            let mut finding = finding.clone();
            let canonical = self.judge(
                [&side(contents, 0, default), &side(contents, 1, default)],
                scope,
                &mut finding,
            );
            (finding, canonical)
        };
        let documents = defaults::documents(scope);
        let mut best = attempt(documents.first(), scope);
        if scope.kind() == Some(Kind::Efs) && !best.0.tags.contains(&Tag::Public) {
            // The default covers every client that comes through a mount target, and no other
            // client can reach the file system. So a grant need not repeat that condition.
            best = attempt(documents.first(), &scope.clone().assuming(defaults::VIA_MOUNT_TARGET));
        }
        for older in documents.iter().skip(1) {
            let other = attempt(Some(older), scope);
            if other.0.status == Status::Equivalent {
                best = other;
            }
        }
        *finding = best.0;
        best.1
    }
}

fn is_default(content: &Content) -> bool {
    match content {
        Content::Unknown { guess: Some(guess), .. } => guess.content == Content::NoPolicy,
        other => *other == Content::NoPolicy,
    }
}

fn side(contents: [&Content; 2], index: usize, default: Option<&String>) -> Side {
    let default =
        default.map(|text| Content::Policy(Document::new(text.as_str(), "the default policy")));
    let resolved = contents.map(|content| {
        default.as_ref().filter(|_| *content == Content::NoPolicy).unwrap_or(content)
    });
    let mut side = Side { is_nothing: *contents[index] == Content::Missing, ..Side::default() };
    side.add(None, resolved[index], Some(resolved[1 - index]), false);
    if let Some(default) =
        default.as_ref().filter(|_| side.sources.is_empty() && is_default(contents[index]))
    {
        side.add(None, default, None, false);
    }
    side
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
pub fn plain_json(pair: [&Content; 2], finding: &mut Finding) -> [Vec<u8>; 2] {
    let documents = pair.map(|content| {
        let Content::Policy(Document { text, place, sensitive }) = content else {
            return Value::Null;
        };
        finding.sensitive |= sensitive;
        let mut value = serde_json::from_str(text).unwrap_or_else(|error| {
            finding.fail(TextError::from_serde(text, &error).in_place(place));
            Value::Null
        });
        value.sort_all_objects();
        value
    });
    let canonical = documents.each_ref().map(|value| value.to_string().into_bytes());
    if finding.status != Status::Error && documents[0] != documents[1] {
        (finding.status, finding.not_wider) = (Status::Changed, true);
        let [first, second] =
            documents.clone().map(|value| Some(value).filter(|value| !value.is_null()));
        finding.changes.push(Change { source: None, first, second });
        [finding.first, finding.second] = documents.map(Some);
    }
    canonical
}
