//! What S3 adds to the rules: public access blocks, and the public grants of an ACL.

use super::case::Case;
use super::estate::Found;
use super::policies::{Held, Text};
use crate::decide::aws::Predicate;
use crate::inventory::aws::{BucketAccess, Content, PublicAccessBlock, Target, TargetType};
use crate::policy::aws::ordered::Line;
use crate::policy::aws::{
    Condition, Effect, Matcher, Pattern, Principal, Quantifier, Statement, Test, Truth,
};

/// A fixed value for one of these makes a grant to `*` private in S3's eyes.
const FENCING_KEYS: [&str; 15] = [
    "aws:principalaccount",
    "aws:principalarn",
    "aws:principalorgid",
    "aws:principalorgpaths",
    "aws:sourceaccount",
    "aws:sourcearn",
    "aws:sourceip",
    "aws:sourceorgid",
    "aws:sourceorgpaths",
    "aws:sourceowner",
    "aws:sourcevpc",
    "aws:sourcevpce",
    "aws:userid",
    "s3:dataaccesspointaccount",
    "s3:dataaccesspointarn",
];

/// The actions that each permission in a bucket's ACL allows.
const ACL_ACTIONS: [(&str, &[&str]); 4] = [
    ("READ", &["s3:ListBucket", "s3:ListBucketVersions", "s3:ListBucketMultipartUploads"]),
    ("WRITE", &["s3:PutObject"]),
    ("READ_ACP", &["s3:GetBucketAcl"]),
    ("WRITE_ACP", &["s3:PutBucketAcl"]),
];

impl<'a> Case<'a> {
    pub fn bucket(self) -> Option<&'a Target> {
        self.place.target.as_ref().filter(|target| target.target_type == TargetType::Bucket)
    }

    /// One part of the bucket's ACL and block, from the first source that declares it.
    fn bucket_setting<T>(self, pick: impl Fn(&'a BucketAccess) -> Option<T>) -> Setting<T> {
        let Some(bucket) = self.bucket() else { return Setting::None };
        let target = bucket.as_type(TargetType::BucketAccess);
        let found = self.estate.find(&target);
        if matches!(found, Found::Absent) {
            return Setting::None;
        }
        let [.., base] = self.estate.versions(&target);
        let value = found
            .content()
            .and_then(Content::as_bucket_access)
            .and_then(|own| pick(own).or_else(|| pick(base?.as_bucket_access()?)));
        value.map_or_else(
            || {
                let why = found.why_unread();
                Setting::Unread(format!(
                    "the ACL or public access block of bucket {} {why}",
                    bucket.name
                ))
            },
            Setting::Is,
        )
    }

    /// Holds if the bucket's own block has a switch on.
    fn bucket_blocks(self, switch: fn(PublicAccessBlock) -> bool) -> Predicate {
        match self.bucket_setting(|access| access.public_access_block) {
            Setting::Is(block) => switch(block).into(),
            Setting::None => Predicate::FALSE,
            Setting::Unread(why) => Predicate::Unknown(why),
        }
    }

    /// The block of the bucket's account.
    pub fn account_block(self) -> Target {
        Target::new(TargetType::AccountBlock, "account", self.owner(), None)
    }

    fn account_blocks(self, switch: &str) -> Predicate {
        self.estate.has_block(&self.account_block(), switch, "the account's public access block")
    }

    /// A note, if an ACL that was not read may let anyone make the request.
    pub fn about_acl(self) -> Option<String> {
        let Setting::Unread(why) = self.bucket_setting(|access| access.grants.as_ref()) else {
            return None;
        };
        (!self.acl_grants().is_false()).then(|| format!("{why}, and an ACL may let anyone in"))
    }

    /// Holds if the bucket's ACL lets the caller in, as one of a public group.
    pub fn acl_grants(self) -> Predicate {
        let grants = self.bucket_setting(|access| access.grants.as_ref());
        let granted = match grants {
            Setting::None => return Predicate::FALSE,
            Setting::Unread(why) => {
                let any = ACL_ACTIONS.iter().map(|(_, actions)| self.action_is(actions));
                Predicate::any(any).and(Predicate::Unknown(why))
            }
            Setting::Is(grants) => {
                let mut actions = Vec::new();
                for grant in grants {
                    let is_signed = self.caller.account().is_some();
                    if grant.grantee == "AllUsers"
                        || (grant.grantee == "AuthenticatedUsers" && is_signed)
                    {
                        for (permission, allowed) in ACL_ACTIONS {
                            if grant.permission == permission || grant.permission == "FULL_CONTROL"
                            {
                                actions.push(self.action_is(allowed));
                            }
                        }
                    }
                }
                Predicate::any(actions)
            }
        };
        let ignores = |block: PublicAccessBlock| block.ignore_public_acls;
        Predicate::all([
            granted,
            !self.bucket_blocks(ignores),
            !self.account_blocks("IgnorePublicAcls"),
        ])
    }

    /// Each block of public access by name, and when it shuts the caller out.
    pub fn restrictions(self) -> Vec<(String, Predicate)> {
        let Some(bucket) = self.bucket() else { return Vec::from_iter(self.snapshot_block()) };
        if self.caller.is_service()
            || (self.owner().is_some() && self.caller.account() == self.owner())
        {
            return Vec::new();
        }
        let is_public = Predicate::any(self.place.policy.iter().map(is_public));
        if is_public.is_false() {
            return Vec::new();
        }
        let applies = is_public.and(!self.acl_grants());
        let restricts = |block: PublicAccessBlock| block.restrict_public_buckets;
        let account = self.owner().unwrap_or_default();
        vec![
            (
                format!("RestrictPublicBuckets of bucket {}", bucket.name),
                self.bucket_blocks(restricts).and(applies.clone()),
            ),
            (
                format!("RestrictPublicBuckets of account {account}"),
                self.account_blocks("RestrictPublicBuckets").and(applies),
            ),
        ]
    }
}

pub enum Setting<T> {
    Is(T),
    None,
    Unread(String),
}

/// Whether S3 takes a bucket policy for public. S3 goes by the form of the statements.
fn is_public(policy: &Held) -> Predicate {
    if let Text::Unread(why) = &policy.text {
        return Predicate::Unknown(format!("{} {why}", policy.label));
    }
    let for_all = |effect| {
        let statements = policy.statements().iter();
        statements.filter(move |statement| statement.effect == effect && is_for_all(statement))
    };
    let public = Truth::any(for_all(Effect::Allow).map(|allow| {
        let is_open = !Truth::any(allow.conditions.iter().map(fences));
        if for_all(Effect::Deny).any(|deny| may_fence(deny, allow)) {
            is_open.min(Truth::Maybe)
        } else {
            is_open
        }
    }));
    match public {
        Truth::Yes => Predicate::TRUE,
        Truth::No => Predicate::FALSE,
        Truth::Maybe => Predicate::Unknown(format!(
            "AWS does not document whether S3 takes the {} for public",
            policy.label
        )),
    }
}

pub fn is_for_all(statement: &Statement) -> bool {
    let list = statement.principal.as_ref();
    list.is_some_and(|list| list.negated || list.entries.contains(&Principal::Anyone))
}

/// Whether a condition keeps a grant to callers that it names.
fn fences(condition: &Condition) -> Truth {
    let Test::Values { negated: false, if_exists: false, quantifier, values, .. } = &condition.test
    else {
        return Truth::No;
    };
    if !FENCING_KEYS.contains(&condition.key.id()) {
        return Truth::No;
    }
    let are_fixed = Truth::all(values.iter().map(|entry| match entry {
        Matcher::Range(range) => {
            let host_bits = if range.line == Line::Ipv4 { 24 } else { 96 };
            ((range.high - range.low) >> host_bits == 0).into()
        }
        Matcher::Like(pattern) | Matcher::Folded(pattern) if pattern.is_literal() => Truth::Yes,
        Matcher::Like(pattern) if pattern.is_everything() => Truth::No,
        Matcher::Like(_) | Matcher::Folded(_) | Matcher::Open(_) => Truth::Maybe,
    }));
    if *quantifier == Quantifier::ForAllValues { are_fixed.min(Truth::Maybe) } else { are_fixed }
}

/// Whether a Deny may keep strangers from all that an Allow grants.
fn may_fence(deny: &Statement, allow: &Statement) -> bool {
    let is_about_callers = deny.conditions.is_empty()
        || deny.conditions.iter().any(|condition| FENCING_KEYS.contains(&condition.key.id()));
    let whole_service = Matcher::Like(Pattern::action("s3:*"));
    let denies = |action: &Matcher| {
        let mut entries = deny.action.entries.iter();
        entries
            .any(|entry| entry.includes(action, &mut 0) || entry.includes(&whole_service, &mut 0))
    };
    is_about_callers
        && (deny.action.negated || allow.action.negated || allow.action.entries.iter().all(denies))
}
