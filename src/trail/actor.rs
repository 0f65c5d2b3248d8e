//! The person or program behind a call, and its tool.

use super::record::{Query, Record, Trail};
use crate::finding::{ChangedBy, Via};

const CLOUDFORMATION: &str = "cloudformation.amazonaws.com";
const IDENTITY_CENTER_ROLE: &str = "AWSReservedSSO_";
const ASSUME_CALLS: [&str; 3] = ["AssumeRole", "AssumeRoleWithWebIdentity", "AssumeRoleWithSAML"];
/// How many roles to follow back. Real chains are much shorter.
const MAX_CHAIN: usize = 5;

/// `regions` are those in which a role may have been assumed.
pub fn changed_by(record: &Record, trail: &mut dyn Trail, regions: &[String]) -> ChangedBy {
    ChangedBy {
        event: record.event_id.clone(),
        time: record.event_time.clone(),
        actor: actor(record, trail, regions, MAX_CHAIN),
        via: via(record),
        operation: record.event_name.clone(),
        role: record.identity("/sessionContext/sessionIssuer/userName").map(str::to_owned),
    }
}

fn via(record: &Record) -> Via {
    let agent = record.user_agent.as_deref().unwrap_or_default();
    let from_console = &record.session_credential_from_console;
    match record.identity("/invokedBy") {
        Some(CLOUDFORMATION) => Via::CloudFormation,
        _ if agent.contains("Terraform/") || agent.contains("OpenTofu/") => Via::Terraform,
        // CloudShell has the console's credentials, and runs the CLI.
        _ if agent.contains("aws-cli/") => Via::Cli,
        _ if from_console == "true"
            || from_console == true
            || agent.contains("console.amazonaws.com") =>
        {
            Via::Console
        }
        Some(_) => Via::Service,
        None => Via::Sdk,
    }
}

fn actor(record: &Record, trail: &mut dyn Trail, regions: &[String], hops: usize) -> String {
    if let Some(name) = named_in(record) {
        return name.to_owned();
    }
    let Some(role) = record.identity("/sessionContext/sessionIssuer/userName") else {
        return match (record.identity("/arn"), record.identity("/accountId")) {
            (Some(arn), _) => arn.to_owned(),
            (None, Some(account)) => format!("account {account}"),
            (None, None) => "an unknown caller".to_owned(),
        };
    };
    // A caller chooses its own session name, so only the call that issued its key proves who it is.
    match hops.checked_sub(1).and_then(|hops| Some((hops, issuer(record, trail, regions)?))) {
        Some((hops, issuer)) => actor(&issuer, trail, regions, hops),
        None => format!(
            "role {role} (its session calls itself {})",
            session_name(record).unwrap_or_default()
        ),
    }
}

/// The actor, where AWS itself put it into the record.
fn named_in(record: &Record) -> Option<&str> {
    let role = record.identity("/sessionContext/sessionIssuer/userName").unwrap_or_default();
    if let Some(name) = record.identity("/sessionContext/sourceIdentity") {
        return Some(name);
    }
    if role.starts_with(IDENTITY_CENTER_ROLE) {
        return session_name(record);
    }
    if record.identity("/type") == Some("Root") {
        return Some("the root user");
    }
    let service = record
        .identity("/invokedBy")
        .map(|service| if service == CLOUDFORMATION { "CloudFormation" } else { service });
    record
        .identity("/userName")
        .or_else(|| record.identity("/inScopeOf/credentialsIssuedTo"))
        .or(service)
}

fn session_name(record: &Record) -> Option<&str> {
    record.identity("/arn")?.rsplit('/').next()
}

/// The `AssumeRole` call that gave out the key of this call.
fn issuer(
    record: &Record,
    trail: &mut dyn Trail,
    regions: &[String],
) -> Option<std::rc::Rc<Record>> {
    let key = record.identity("/accessKeyId")?;
    let account = record.identity("/accountId")?.to_owned();
    let around = record.identity("/sessionContext/attributes/creationDate")?.parse().ok()?;
    for operation in ASSUME_CALLS {
        let query = Query {
            operation: operation.to_owned(),
            account: Some(account.clone()),
            regions: regions.to_vec(),
            around: Some(around),
        };
        let issuers =
            trail.records(&query).ok()?.into_iter().filter(|other| other.issued_key() == Some(key));
        // A call across accounts is logged in both, and only the caller's copy names the caller.
        if let Some(issuer) = issuers.max_by_key(|issuer| issuer.identity("/arn").is_some()) {
            return Some(issuer);
        }
    }
    None
}
