//! `poldrift eval`: one request against one policy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::ValueHint;
use serde::Deserialize;
use serde_json::{Value, json};

use super::args::Attachment;
use super::output;
use crate::finding::mask::Secrets;
use crate::inventory::aws::Document;
use crate::policy::aws::{
    ContextValue, Effect, Key, Outcome, Policy, Principal, Reach, Request, Ruleset, Truth, defaults,
};
use crate::source::input::{Input, ensure_one_stdin};
use crate::util::json::TextError;
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The policy; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    policy: PathBuf,
    /// A JSON object with action and resource, and perhaps principal and context, such as a witness
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    request: PathBuf,
    #[command(flatten)]
    attachment: Attachment,
    /// Treat an explicit Deny as no answer
    #[arg(long)]
    grants_only: bool,
    /// The format on standard output
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    format: String,
    /// Do not mask sensitive values
    #[arg(long)]
    show_sensitive: bool,
}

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

/// Exits 1 where an undocumented rule leaves the outcome open.
pub fn run(args: &Args) -> Result<u8> {
    ensure_one_stdin([&args.policy, &args.request])?;
    let request = request(&args.request, args.attachment.resource.as_deref())?;
    let document = crate::source::aws::policy_file::open(&args.policy)?;
    let names_principals = document
        .as_ref()
        .and_then(|document| Policy::parse(&document.text, None).ok())
        .is_some_and(|policy| policy.names_principals());
    let scope = args.attachment.scope(names_principals);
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
    if !args.show_sensitive {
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
        .map(|outcome| if args.grants_only { outcome.max(Outcome::None) } else { outcome });
    let outcome = if lowest == highest { lowest.name() } else { "undecided" };
    output::print(|out| {
        if args.format == "json" {
            let statements: Vec<_> = statements
                .iter()
                .map(|(line, json)| json!({ "line": line, "statement": json }))
                .collect();
            return crate::report::write_json(
                &json!({
                    "version": 1,
                    "outcome": outcome,
                    "lowest": lowest,
                    "highest": highest,
                    "statements": statements,
                }),
                out,
            );
        }
        writeln!(out, "{outcome}")?;
        if lowest != highest {
            writeln!(
                out,
                "  It is between {} and {}: AWS does not document the rule that decides.",
                lowest.name(),
                highest.name()
            )?;
        } else if statements.is_empty() {
            writeln!(out, "  No statement applies.")?;
        }
        statements.iter().try_for_each(|(line, json)| {
            writeln!(out, "  {}", printable(&format!("{}:{line}: {json}", document.place)))
        })
    })?;
    Ok((lowest != highest).into())
}

fn request(path: &Path, attached_to: Option<&str>) -> Result<Request> {
    const NAMES: [&str; 8] =
        ["principal", "action", "resource", "context", "direction", "from", "to", "source"];
    let input = Input::read(path)?;
    let example = r#"{"action": "s3:GetObject", "resource": "arn:…"}"#;
    let written: Written = input
        .parse()
        .map_err(|error| anyhow!("{error}; a request is an object such as {example}"))?;
    if let Some(name) = written.rest.keys().find(|name| !NAMES.contains(&name.as_str())) {
        anyhow::bail!(
            "{}: {name:?} does not belong in a request; {}",
            input.label,
            crate::util::text::suggest(name, &NAMES[..4])
        );
    }
    ensure!(
        written.action.contains(':'),
        "{}: {:?} is not an action; write one such as s3:GetObject",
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
