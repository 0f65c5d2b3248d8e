//! The flags and output of `poldrift can` and `poldrift who-can`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::Value;

use super::output;
use crate::run::access::{self, Asked, Question, Reply};
use crate::run::config::Config;
use crate::util::hint;
use crate::util::text::{count, printable};

#[derive(clap::Args)]
pub struct CanArgs {
    /// The ARN of a user, role, session or provider; an account id; a service; or `*` for an anonymous caller
    #[arg(required_unless_present = "request")]
    principal: Option<String>,
    /// One action, such as s3:GetObject
    #[arg(required_unless_present = "request")]
    action: Option<String>,
    /// The ARN of the resource, or `*`
    #[arg(required_unless_present = "request")]
    resource: Option<String>,
    /// A JSON object with principal, action, resource and optionally context, such as a witness from a JSON report
    #[arg(long, value_name = "FILE", conflicts_with = "principal", value_hint = ValueHint::FilePath)]
    request: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
pub struct WhoCanArgs {
    /// One action, such as s3:GetObject
    action: String,
    /// The ARN of the resource, or `*`
    resource: String,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// A condition key of the request, with its value; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    context: Vec<(String, String)>,
    /// Answer from this snapshot, and do not read the cloud
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// The format on standard output
    #[arg(long, default_value = "text", value_parser = super::flags::one_of([("text", Style::Text), ("json", Style::Json)]))]
    format: Style,
    /// Do not mask sensitive values
    #[arg(long)]
    show_sensitive: bool,
    #[command(flatten)]
    cloud: super::cloud::Args,
}

#[derive(Clone, Copy)]
enum Style {
    Text,
    Json,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .filter(|(key, _)| key.contains(':'))
        .ok_or("write KEY=VALUE, such as aws:SourceVpce=vpce-0123abcd")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Shared {
    fn question(self, asked: Asked) -> Question {
        let Self { context, against, show_sensitive, cloud, .. } = self;
        Question { asked, context, against, cloud: cloud.into(), show_sensitive }
    }
}

/// Exits 0 only if the request is allowed.
pub fn can(args: CanArgs, config: &Config) -> Result<u8> {
    let asked = args.request.map_or_else(
        || Asked::Words {
            principal: args.principal.unwrap_or_default(),
            action: args.action.unwrap_or_default(),
            resource: args.resource.unwrap_or_default(),
        },
        Asked::File,
    );
    let style = args.shared.format;
    let (reply, is_allowed) = access::can(&args.shared.question(asked), config)?;
    print(reply, style, write_decision)?;
    Ok(if is_allowed { 0 } else { 1 })
}

pub fn who_can(args: WhoCanArgs, config: &Config) -> Result<u8> {
    let asked =
        Asked::Words { principal: "*".to_owned(), action: args.action, resource: args.resource };
    let style = args.shared.format;
    print(access::who_can(&args.shared.question(asked), config)?, style, write_principals)?;
    Ok(0)
}

fn print(
    Reply { mut answer, warnings }: Reply,
    style: Style,
    write_text: fn(&Value, &mut dyn Write) -> io::Result<()>,
) -> Result<bool> {
    for warning in &warnings {
        output::warning(warning);
    }
    if let Some(members) = answer.as_object_mut() {
        members.shift_insert(0, "version".to_owned(), 1.into());
    }
    output::print(|out| match style {
        Style::Json => crate::report::write_json(&answer, out),
        Style::Text => {
            write_text(&answer, out)?;
            for note in items(&answer["notes"]) {
                let (cause, hints) = hint::split(note.as_str().unwrap_or_default());
                writeln!(out, "note: {}", printable(cause))?;
                for text in hints {
                    writeln!(out, "hint: {}", printable(text))?;
                }
            }
            Ok(())
        }
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    printable(value.as_str().unwrap_or_default())
}

fn write_decision(answer: &Value, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", text(&answer["decision"]))?;
    for reason in items(&answer["by"]) {
        write!(out, "  {:<10}{}", text(&reason["effect"]), text(&reason["source"]))?;
        match reason.get("place") {
            Some(place) => writeln!(out, " ({})", text(place))?,
            None => writeln!(out)?,
        }
        if let Some(statement) = reason.get("statement") {
            writeln!(out, "{:12}{}", "", printable(&statement.to_string()))?;
        }
    }
    Ok(())
}

fn write_principals(answer: &Value, out: &mut dyn Write) -> io::Result<()> {
    let principals = items(&answer["principals"]);
    for entry in principals {
        let name = text(&entry["principal"]);
        writeln!(out, "{}", if name == "*" { "anyone" } else { &name })?;
        let via: Vec<_> = items(&entry["via"]).iter().map(text).collect();
        if !via.is_empty() {
            writeln!(out, "  by assuming {}", via.join(", then "))?;
        }
        for condition in items(&entry["conditions"]) {
            writeln!(out, "  if {}", text(condition))?;
        }
    }
    writeln!(out, "{}, besides root users", count(principals.len(), "principal"))
}
