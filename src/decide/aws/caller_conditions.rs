//! The conditions that limit callers to an account, organization, source or network.

use super::solve::{STRANGER_ACCOUNT, overlap};
use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::ordered::Line;
use crate::policy::aws::{Key, Matcher, Pattern, Principal, Token};

/// What a key that describes the caller holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Account,
    Arn,
    Organization,
    /// The id of a network, user or service, with this prefix.
    Id(&'static str),
    Address,
    /// `true` for a kind of caller that strangers are not.
    Flag,
    /// A claim in a token of a shared issuer, with the values that a stranger can get.
    Claim(&'static [&'static str]),
}

const KEYS: [(&str, Holds); 25] = [
    ("aws:principalaccount", Holds::Account),
    ("aws:sourceaccount", Holds::Account),
    ("aws:sourceowner", Holds::Account),
    ("aws:vpceaccount", Holds::Account),
    ("kms:calleraccount", Holds::Account),
    ("s3:dataaccesspointaccount", Holds::Account),
    ("aws:principalarn", Holds::Arn),
    ("aws:sourcearn", Holds::Arn),
    ("aws:sourcevpcarn", Holds::Arn),
    ("s3:dataaccesspointarn", Holds::Arn),
    ("aws:principalorgid", Holds::Organization),
    ("aws:principalorgpaths", Holds::Organization),
    ("aws:sourceorgid", Holds::Organization),
    ("aws:sourceorgpaths", Holds::Organization),
    ("aws:vpceorgid", Holds::Organization),
    ("aws:vpceorgpaths", Holds::Organization),
    ("aws:sourcevpc", Holds::Id("vpc-")),
    ("aws:ec2instancesourcevpc", Holds::Id("vpc-")),
    ("aws:sourcevpce", Holds::Id("vpce-")),
    ("aws:userid", Holds::Id("AROA")),
    ("aws:principalservicename", Holds::Id("")),
    ("aws:principalservicenameslist", Holds::Id("")),
    ("aws:sourceip", Holds::Address),
    ("aws:principalisawsservice", Holds::Flag),
    ("elasticfilesystem:accessedviamounttarget", Holds::Flag),
];

/// Keys that describe the resource's owner. Comparing one with a key of the caller limits who may call.
const OWNER_KEYS: [&str; 4] =
    ["aws:resourceaccount", "s3:resourceaccount", "aws:resourceorgid", "aws:resourceorgpaths"];

/// An issuer that gives tokens to anyone who signs up.
struct SharedIssuer {
    host: &'static str,
    /// The subjects that a stranger can get.
    subjects: &'static [&'static str],
    /// The claims besides `sub` that name the tenant.
    claims: &'static [&'static str],
}

const fn issuer(
    host: &'static str,
    subjects: &'static [&'static str],
    claims: &'static [&'static str],
) -> SharedIssuer {
    SharedIssuer { host, subjects, claims }
}

const SHARED_ISSUERS: [SharedIssuer; 10] = [
    issuer(
        "token.actions.githubusercontent.com",
        &["repo:stranger/*"],
        &[
            "repository",
            "repository_id",
            "repository_owner",
            "repository_owner_id",
            "enterprise_id",
            "actor_id",
            "job_workflow_ref",
        ],
    ),
    issuer("gitlab.com", &["project_path:stranger/*"], &["namespace_id", "project_id", "user_id"]),
    issuer("app.terraform.io", &["organization:stranger:*"], &[]),
    issuer(
        "agent.buildkite.com",
        &["organization:stranger:*"],
        &["organization_id", "organization_slug", "pipeline_id"],
    ),
    issuer("api.pulumi.com/oidc", &["pulumi:deploy:org:stranger:*"], &["aud"]),
    issuer("proidc.upbound.io", &["mcp:stranger/*"], &[]),
    issuer("accounts.google.com", &[], &["aud", "oaud"]),
    issuer("cognito-identity.amazonaws.com", &[], &["aud"]),
    issuer("graph.facebook.com", &[], &["app_id", "id"]),
    issuer("www.amazon.com", &[], &["app_id", "user_id"]),
];

/// The host and path of a federated principal, or a SAML provider's whole ARN.
pub fn issuer_of(provider: &str) -> &str {
    provider.split_once(":oidc-provider/").map_or(provider, |(_, host)| host)
}

pub fn is_shared_issuer(principal: &Principal) -> bool {
    matches!(principal, Principal::Federated(name) if SHARED_ISSUERS.iter().any(|shared| shared.host == issuer_of(name)))
}

pub fn holds(key: &str) -> Option<Holds> {
    if let Some(&(_, holds)) = KEYS.iter().find(|(name, _)| *name == key) {
        return Some(holds);
    }
    let (host, claim) = key.rsplit_once(':')?;
    let shared = SHARED_ISSUERS.iter().find(|shared| shared.host == host)?;
    match claim {
        "sub" => Some(Holds::Claim(shared.subjects)),
        _ => shared.claims.contains(&claim).then_some(Holds::Claim(&["stranger/*"])),
    }
}

/// Whether no stranger can make `key` match `entry`.
pub fn limits_callers(key: &Key, entry: &Matcher, budget: &Budget) -> Metered<bool> {
    let uses = |is_wanted: &dyn Fn(&str) -> bool| {
        entry.template().is_some_and(|(template, _)| {
            template.variables().any(|variable| is_wanted(variable.key))
        })
    };
    let Some(holds) = holds(key.id()) else {
        return Ok(OWNER_KEYS.contains(&key.id()) && uses(&|variable| holds(variable).is_some()));
    };
    let pattern = match entry {
        Matcher::Like(pattern) | Matcher::Folded(pattern) => pattern,
        // S3's own limits for "not public": a /8, or a /32 in IPv6.
        Matcher::Range(range) => {
            let host_bits = if range.line == Line::Ipv4 { 24 } else { 96 };
            return Ok(holds == Holds::Address && (range.high - range.low) >> host_bits == 0);
        }
        Matcher::Open(open) => {
            let names_owner = uses(&|variable| {
                OWNER_KEYS.contains(&variable) || variable.starts_with("aws:resourcetag/")
            });
            return open.possibly.as_ref().map_or(Ok(false), |widest| {
                Ok(names_owner || limits_callers(key, widest, budget)?)
            });
        }
    };
    if let Some(text) = pattern.as_literal() {
        return Ok(holds != Holds::Flag || text == "true");
    }
    if leaves_name_open(holds, pattern) {
        return Ok(false);
    }
    for stranger in strangers_values(holds) {
        if overlap(entry, &Matcher::Like(stranger), budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a wildcard falls in a name that anyone may register: `repo:acme*` lets in `acme-2`.
fn leaves_name_open(holds: Holds, pattern: &Pattern) -> bool {
    let letter = |token| if let Token::Char(letter) = token { letter } else { '*' };
    let text: String = pattern.tokens().into_iter().map(letter).collect();
    let is_open = |name: &str, ends: &[char]| name.split(ends).take(1).any(|own| own.contains('*'));
    match holds {
        Holds::Arn => text.split_once(":s3:::").is_some_and(|(_, bucket)| is_open(bucket, &['/'])),
        Holds::Claim([]) => is_open(&text, &['/']),
        Holds::Claim(subjects) => {
            let mut names = subjects.iter().filter_map(|subject| {
                let (head, tail) = subject.split_once("stranger")?;
                Some((text.strip_prefix(head)?, tail.chars().next()?))
            });
            // GitHub may write an owner as name@id.
            names.any(|(name, end)| is_open(name, &[end, '@']))
        }
        _ => false,
    }
}

fn strangers_values(holds: Holds) -> Vec<Pattern> {
    match holds {
        Holds::Account => vec![Pattern::literal(STRANGER_ACCOUNT)],
        Holds::Arn => [&format!("arn:*:*:*:{STRANGER_ACCOUNT}:*"), "arn:*:s3:::stranger"]
            .map(Pattern::arn)
            .into(),
        Holds::Organization => ["o-stranger00", "o-stranger00/*"].map(Pattern::glob).into(),
        Holds::Id("AROA") => ["AROASTRANGER:*", "AIDASTRANGER"].map(Pattern::glob).into(),
        Holds::Id(prefix) => vec![Pattern::literal(&format!("{prefix}9999000012340abcd"))],
        Holds::Address => vec![Pattern::literal("203.0.113.10")],
        Holds::Flag => vec![Pattern::literal("false")],
        Holds::Claim(subjects) => {
            subjects.iter().copied().chain(["stranger"]).map(Pattern::glob).collect()
        }
    }
}
