//! The conditions that limit callers to an account, organization, source, network or tenant.

use super::external_principals::ExternalPrincipal;
use super::shared_issuers::{SENTINEL, SharedIssuer};
use crate::decide::aws::solve::{STRANGER_ACCOUNT, overlap};
use crate::decide::budget::Budget;
use crate::policy::aws::arn::is_account_id;
use crate::policy::aws::ordered::Line;
use crate::policy::aws::{Key, Matcher, Pattern};

/// The part of a request that a key describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    /// The identity that signs the request.
    Caller,
    /// The resource that a service acts for.
    Source,
    /// The same, in a key that a service fills in truthfully and any other caller as it likes.
    ClaimedSource,
    /// That a service is calling, or which.
    Service,
    /// The network or access point that the request comes through.
    Route,
    /// The token of a shared issuer.
    Token,
}

/// The type of a key's values.
#[derive(Clone, Copy)]
enum Holds {
    Account,
    Arn,
    Organization,
    /// An id, which ends at a colon if it has one.
    Id,
    Name,
    Address,
    /// `true` for a kind of caller that strangers are not.
    Flag,
    Claim(&'static SharedIssuer),
}

const KEYS: [(&str, About, Holds); 26] = [
    ("aws:principalaccount", About::Caller, Holds::Account),
    ("kms:calleraccount", About::Caller, Holds::Account),
    ("aws:principalarn", About::Caller, Holds::Arn),
    ("aws:principalorgid", About::Caller, Holds::Organization),
    ("aws:principalorgpaths", About::Caller, Holds::Organization),
    ("aws:userid", About::Caller, Holds::Id),
    ("aws:sourceaccount", About::Source, Holds::Account),
    ("aws:sourceowner", About::Source, Holds::Account),
    ("aws:sourcearn", About::Source, Holds::Arn),
    ("aws:sourceorgid", About::Source, Holds::Organization),
    ("aws:sourceorgpaths", About::Source, Holds::Organization),
    ("lambda:eventsourcetoken", About::ClaimedSource, Holds::Id),
    ("aws:principalservicename", About::Service, Holds::Name),
    ("aws:principalservicenameslist", About::Service, Holds::Name),
    ("aws:principalisawsservice", About::Service, Holds::Flag),
    ("aws:vpceaccount", About::Route, Holds::Account),
    ("s3:dataaccesspointaccount", About::Route, Holds::Account),
    ("aws:sourcevpcarn", About::Route, Holds::Arn),
    ("s3:dataaccesspointarn", About::Route, Holds::Arn),
    ("aws:vpceorgid", About::Route, Holds::Organization),
    ("aws:vpceorgpaths", About::Route, Holds::Organization),
    ("aws:sourcevpc", About::Route, Holds::Id),
    ("aws:ec2instancesourcevpc", About::Route, Holds::Id),
    ("aws:sourcevpce", About::Route, Holds::Id),
    ("aws:sourceip", About::Route, Holds::Address),
    ("elasticfilesystem:accessedviamounttarget", About::Route, Holds::Flag),
];

/// Keys that describe the resource's owner.
const OWNER_KEYS: [&str; 4] =
    ["aws:resourceaccount", "s3:resourceaccount", "aws:resourceorgid", "aws:resourceorgpaths"];

/// What one value of a condition says about who is calling.
#[derive(Clone, Copy)]
pub struct CallerCondition<'a> {
    pub about: About,
    /// Whether no stranger can make the key match the value.
    pub keeps_strangers_out: bool,
    pub names: Named<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named<'a> {
    /// The resource's own account or organization, through a variable.
    Owner,
    Principal(ExternalPrincipal<'a>),
    Nobody,
}

fn describe(key: &str) -> Option<(About, Holds)> {
    if let Some(&(_, about, holds)) = KEYS.iter().find(|(name, ..)| *name == key) {
        return Some((about, holds));
    }
    if key.starts_with("kms:encryptioncontext:") && key.ends_with("arn") {
        return Some((About::ClaimedSource, Holds::Arn));
    }
    SharedIssuer::of_tenant_key(key).map(|issuer| (About::Token, Holds::Claim(issuer)))
}

/// The part of a request that `key` describes, if that bears on who is calling.
pub fn about(key: &Key) -> Option<About> {
    describe(key.id()).map(|(about, _)| about)
}

/// Reads the values of conditions as statements about the caller.
#[derive(Clone, Copy)]
pub struct Reader<'b> {
    pub budget: &'b Budget,
    /// Whether Sentinel is a principal, for whose tokens the session's name tells the tenant.
    pub admits_sentinel: bool,
}

impl Reader<'_> {
    /// `None` if `key` says nothing about the caller.
    pub fn read<'a>(self, key: &Key, entry: &'a Matcher) -> Option<CallerCondition<'a>> {
        let variables = || {
            let template = entry.template().into_iter();
            template.flat_map(|(pattern, _)| pattern.variables()).map(|variable| variable.key)
        };
        let same_as_owner =
            |about| CallerCondition { about, keeps_strangers_out: true, names: Named::Owner };
        if OWNER_KEYS.contains(&key.id()) {
            return variables().find_map(describe).map(|(about, _)| same_as_owner(about));
        }
        let (about, holds) = if self.admits_sentinel && key.id() == "sts:rolesessionname" {
            (About::Token, Holds::Claim(SharedIssuer::of_provider(SENTINEL)?))
        } else {
            describe(key.id())?
        };
        if variables().any(|key| OWNER_KEYS.contains(&key) || key.starts_with("aws:resourcetag/")) {
            return Some(same_as_owner(about));
        }
        let named = entry.template().and_then(|(pattern, _)| principal_in(pattern, holds));
        Some(CallerCondition {
            about,
            keeps_strangers_out: self.keeps_strangers_out(entry, about, holds),
            names: named.map_or(Named::Nobody, Named::Principal),
        })
    }

    fn keeps_strangers_out(self, entry: &Matcher, about: About, holds: Holds) -> bool {
        let pattern = match entry {
            Matcher::Like(pattern) | Matcher::Folded(pattern) => pattern,
            // S3's own limits for "not public": a /8, or a /32 in IPv6.
            Matcher::Range(range) => {
                let host_bits = if range.line == Line::Ipv4 { 24 } else { 96 };
                return matches!(holds, Holds::Address)
                    && (range.high - range.low) >> host_bits == 0;
            }
            Matcher::Open(open) => {
                let widest = open.possibly.as_ref();
                return widest.is_some_and(|widest| self.keeps_strangers_out(widest, about, holds));
            }
        };
        let fixed = pattern.prefix();
        match holds {
            Holds::Flag => pattern.as_literal() == Some("true"),
            _ if pattern.is_literal() => true,
            Holds::Account => fixed.len() >= STRANGER_ACCOUNT.len(),
            Holds::Organization => fixed.contains(&b'/') || fixed.len() >= "o-0123456789".len(),
            Holds::Id => fixed.contains(&b':') || fixed.len() >= "AROA0123456789ABCDEFG".len(),
            Holds::Name => !pattern.is_everything(),
            Holds::Address => false,
            Holds::Claim(issuer) => issuer.tenant(pattern).is_some(),
            Holds::Arn => self.names_one_owner(entry, pattern, about),
        }
    }

    /// Whether all the ARNs that a wildcard pattern matches have one owner.
    fn names_one_owner(self, entry: &Matcher, pattern: &Pattern, about: About) -> bool {
        let mut parts = pattern.bytes().split(|&byte| byte == b':').skip(4);
        let is_fixed = |part: &[u8]| str::from_utf8(part).is_ok();
        let (account, resource) = (parts.next(), parts.next());
        let is_s3 = pattern.bytes().split(|&byte| byte == b':').nth(2) == Some(b"s3");
        match (account, resource) {
            // AWS's guides write a bucket as `arn:aws:s3:*:*:name`.
            (_, Some(bucket)) if is_s3 && is_fixed(bucket) && !bucket.contains(&b'/') => true,
            // Anyone may register a bucket whose name matches a wildcard.
            (Some([]), Some(bucket)) => {
                bucket.split(|&byte| byte == b'/').next().is_some_and(is_fixed)
            }
            (Some(account), _) if !is_fixed(account) => false,
            // A source's ARN is made by its service, and hardly holds another account's id.
            (Some(_), Some(_)) if about != About::Caller => true,
            // Under StringLike a star crosses colons, and a role's path may hold any text.
            _ => {
                let strangers =
                    Matcher::Like(Pattern::arn(&format!("arn:*:*:*:{STRANGER_ACCOUNT}:*")));
                // With the budget gone, the search that follows says so.
                overlap(entry, &strangers, self.budget).is_ok_and(|overlaps| !overlaps)
            }
        }
    }
}

fn principal_in(pattern: &Pattern, holds: Holds) -> Option<ExternalPrincipal<'_>> {
    match holds {
        Holds::Account | Holds::Arn => {
            let mut runs = pattern.literal_runs().flat_map(|run| run.split(':'));
            runs.find(|field| is_account_id(field)).map(ExternalPrincipal::Account)
        }
        Holds::Organization => {
            let id = str::from_utf8(pattern.prefix()).ok()?.split('/').next()?;
            Some(ExternalPrincipal::Organization(id))
        }
        Holds::Claim(issuer) => {
            Some(ExternalPrincipal::Tenant { issuer: issuer.host, name: issuer.tenant(pattern)? })
        }
        Holds::Id | Holds::Name | Holds::Address | Holds::Flag => None,
    }
}
