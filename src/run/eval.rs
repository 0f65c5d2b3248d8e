//! `poldrift eval`: one request against one policy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::scope::Attachment;
use crate::decide::aws::sight;
use crate::finding::mask::Secrets;
use crate::inventory::aws::Document;
use crate::policy::aws::{
    ContextValue, Effect, Key, Outcome, Policy, Principal, Reach, Request, Ruleset, Truth, defaults,
};
use crate::source::input::{Input, ensure_one_stdin};
use crate::util::json::TextError;

#[derive(Deserialize)]
struct Written {
    principal: Option<String>,
    action: String,
    resource: Option<String>,
    #[serde(default)]
    context: BTreeMap<String, Value>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

pub struct Question {
    pub policy: PathBuf,
    /// The file that holds the request.
    pub request: PathBuf,
    pub attachment: Attachment,
    /// Whether an explicit Deny counts as no answer.
    pub grants_only: bool,
    pub show_sensitive: bool,
}

/// The outcome lies between `lowest` and `highest`. They differ where an undocumented rule decides.
pub struct Answer {
    pub lowest: Outcome,
    pub highest: Outcome,
    /// Where the policy is.
    pub place: String,
    /// The statements that decide, each with its line.
    pub statements: Vec<(usize, Value)>,
}

pub fn run(question: &Question) -> Result<Answer> {
    ensure_one_stdin([&question.policy, &question.request])?;
    let request = request(&question.request, question.attachment.resource.as_deref())?;
    let document = crate::source::aws::policy_file::open(&question.policy)?;
    let names_principals = document
        .as_ref()
        .and_then(|document| Policy::parse(&document.text, None).ok())
        .is_some_and(|policy| policy.names_principals());
    let scope = question.attachment.scope(names_principals);
    let default = || {
        Document::new(
            defaults::documents(&scope)
                .into_iter()
                .next()
                .unwrap_or_else(|| r#"{"Statement":[]}"#.to_owned()),
            "the default policy",
        )
    };
    let document = document.unwrap_or_else(default);
    let policy = Policy::parse(&document.text, scope.kind())
        .map_err(|error| anyhow!(error.in_place(&document.place)))?;

    let scope = sight::fitted(&scope, policy.statements.iter()).unwrap_or(scope);
    let (lowest, highest) = Ruleset::of(&policy).evaluate(&request, &scope).into_inner();
    let action = request.action.to_ascii_lowercase();
    let deciding = policy.statements.iter().filter(|statement| {
        let counts = if statement.effect == Effect::Deny {
            lowest == Outcome::Deny
        } else {
            highest > Outcome::None
        };
        counts && statement.applies(&request, &action, Reach::Members) != Truth::No
    });
    let mut secrets = Secrets::default();
    if !question.show_sensitive {
        secrets.add_document(&document);
    }
    let statements: Vec<_> = deciding
        .map(|statement| {
            let mut json =
                serde_json::from_str(&document.text[statement.span.clone()]).unwrap_or_default();
            secrets.mask_json(&mut json);
            (TextError::at(&document.text, statement.span.start, "").line, json)
        })
        .collect();
    let [lowest, highest] = [lowest, highest]
        .map(|outcome| if question.grants_only { outcome.max(Outcome::None) } else { outcome });
    Ok(Answer { lowest, highest, place: document.place.to_string(), statements })
}

pub(super) fn request(path: &Path, attached_to: Option<&str>) -> Result<Request> {
    const NAMES: [&str; 8] =
        ["principal", "action", "resource", "context", "direction", "from", "to", "source"];
    let input = Input::read(path)?;
    let example = r#"{"action": "s3:GetObject", "resource": "arn:…"}"#;
    let written: Written = input
        .parse()
        .map_err(|error| anyhow!("{error}\nhint: a request is an object such as {example}"))?;
    if let Some(name) = written.rest.keys().find(|name| !NAMES.contains(&name.as_str())) {
        anyhow::bail!(
            "{}: {name:?} does not belong in a request\nhint: {}",
            input.label,
            crate::util::text::suggest(name, &NAMES[..4])
        );
    }
    ensure!(
        written.action.contains(':'),
        "{}: {:?} is not an action\nhint: write one such as s3:GetObject",
        input.label,
        written.action
    );
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let context =
        written.context.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
            (
                Key::new(key),
                value.as_array().map_or_else(
                    || ContextValue::One(text(value)),
                    |items| ContextValue::Many(items.iter().map(text).collect()),
                ),
            )
        });
    Ok(Request {
        principal: Principal::caller(written.principal.as_deref().unwrap_or("*")),
        resource: written.resource.unwrap_or_else(|| attached_to.unwrap_or("*").to_owned()),
        context: context.collect(),
        action: written.action,
    })
}
