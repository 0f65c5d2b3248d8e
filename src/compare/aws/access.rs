//! Access that no policy document states: a bucket's ACL and public access block, and the client
//! ids of an OIDC provider. Each is a set of openings, and more openings are wider.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::context::Context;
use super::resource::compare_resource;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::{Change, Direction, Status, Tag, Witness, witnessed_status};
use crate::inventory::aws::{BucketAccess, Content, Grant, PublicAccessBlock, Target, TargetType};
use crate::policy::aws::{ContextValue, Kind, Outcome, Scope};
use crate::util::{Pair, Which};

/// One way in, as the witness of its being opened.
struct Opening {
    witness: Witness,
    tags: &'static [Tag],
}

type Openings = BTreeMap<String, Opening>;

fn opening(principal: &str, action: &str, resource: &str, tags: &'static [Tag]) -> Opening {
    let lifts = tags.contains(&Tag::DenyLifted);
    let witness = Witness {
        direction: Direction::Wider,
        principal: principal.to_owned(),
        action: action.to_owned(),
        resource: resource.to_owned(),
        context: BTreeMap::new(),
        from: if lifts { Outcome::Deny } else { Outcome::None }.name().to_owned(),
        to: if lifts { Outcome::None } else { Outcome::Allow }.name().to_owned(),
        scope: None,
        source: None,
    };
    Opening { witness, tags }
}

/// The openings that only `own` has, those with the worst tags first.
fn only_in<'a>(own: &'a Openings, other: &Openings) -> Vec<(&'a String, &'a Opening)> {
    let mut extra: Vec<_> = own.iter().filter(|(name, _)| !other.contains_key(*name)).collect();
    extra.sort_by_key(|(_, opening)| (opening.tags.is_empty(), opening.tags.first()));
    extra
}

/// `facts` are each side's settings in words. They make the list of changes and the canonical forms.
fn compare_openings([first, second]: Pair<Openings>, facts: Pair<BTreeSet<String>>) -> Comparison {
    let (gains, losses) = (only_in(&second, &first), only_in(&first, &second));
    let named = |&(name, opening): &(&String, &Opening)| Witness {
        source: Some(name.clone()),
        ..opening.witness.clone()
    };
    let gain = gains.first().map(named);
    let loss = losses.first().map(named).map(|loss| Witness {
        direction: Direction::Narrower,
        from: loss.to,
        to: loss.from,
        ..loss
    });
    let witnesses: Vec<_> = gain.into_iter().chain(loss).collect();

    let mut comparison = Comparison::new(witnessed_status(&witnesses));
    let evidence = &mut comparison.evidence;
    evidence.witnesses = witnesses;
    for &tag in gains.iter().flat_map(|(_, opening)| opening.tags) {
        evidence.tag(tag);
    }
    let [old, new] = &facts;
    evidence.changes.extend(old.difference(new).cloned().map(Change::removed));
    evidence.changes.extend(new.difference(old).cloned().map(Change::added));
    comparison.canonical = facts.map(|facts| {
        facts.into_iter().flat_map(|fact| fact.into_bytes().into_iter().chain([0])).collect()
    });
    comparison
}

/// `name` is the provider as the report names it. `None` is a provider that does not exist.
pub fn compare_oidc_provider(
    target: &Target,
    name: &str,
    pair: Pair<Option<&BTreeSet<String>>>,
) -> Comparison {
    let openings = pair.map(|clients| {
        let each = clients.into_iter().flatten().map(|client| {
            let mut opening = opening(name, "sts:AssumeRoleWithWebIdentity", "*", &[]);
            opening
                .witness
                .context
                .insert(format!("{}:aud", target.name), ContextValue::One(client.clone()));
            (format!("client id {client}"), opening)
        });
        each.collect::<Openings>()
    });
    let facts = openings.each_ref().map(|side| side.keys().cloned().collect());
    let mut comparison = compare_openings(openings, facts);
    if comparison.differs() {
        comparison.evidence.documents = Some(pair.map(|clients| json!(clients).into()));
    }
    comparison
}

/// `name` is the bucket as the report names it. `None` is a bucket that does not exist.
pub fn compare_bucket_access(
    cx: &Context<'_>,
    target: &Target,
    name: &str,
    pair: Pair<Option<&BucketAccess>>,
    scope: &Scope,
) -> Comparison {
    let bucket = scope.resource().unwrap_or(name);
    let completed = Which::BOTH.map(|which| {
        let own = pair[which]?;
        // A plan's sides are both partial, so neither can complete the other.
        let other = if cx.pairing == Pairing::Plan { None } else { pair[which.other()] };
        Some(BucketAccess {
            grants: own.grants.clone().or_else(|| other?.grants.clone()),
            public_access_block: own.public_access_block.or_else(|| other?.public_access_block),
        })
    });
    let is_on_both_sides = pair.iter().all(Option::is_some);
    // A bucket that is created or destroyed is judged by its grants only.
    let counts_blocks = is_on_both_sides && !cx.settings.grants_only;
    let mut openings = completed.each_ref().map(|access| {
        access
            .as_ref()
            .map(|access| bucket_openings(access, bucket, counts_blocks))
            .unwrap_or_default()
    });
    let [was_restricted, is_restricted] = completed.each_ref().map(|access| {
        access
            .as_ref()
            .and_then(|access| access.public_access_block)
            .is_some_and(|block| block.restrict_public_buckets)
    });
    if is_on_both_sides
        && was_restricted
        && !is_restricted
        && let Some(witness) = public_request(cx, &target.as_type(TargetType::Bucket), scope)
    {
        let opening = Opening {
            witness: Witness { from: Outcome::Deny.name().to_owned(), ..witness },
            tags: &[Tag::Public, Tag::External],
        };
        openings[Which::Second]
            .insert("the public bucket policy, no longer restricted".to_owned(), opening);
    }
    let facts = completed.each_ref().map(|access| access.iter().flat_map(bucket_facts).collect());
    let mut comparison = compare_openings(openings, facts);
    if !comparison.differs() && is_on_both_sides && !comparison.evidence.changes.is_empty() {
        comparison.status = Status::Changed;
        comparison.evidence.not_wider = true;
    }
    if comparison.differs() {
        comparison.evidence.documents = Some(completed.map(|access| json!(access).into()));
    } else {
        comparison.evidence.changes.clear();
    }
    comparison
}

/// A request by anyone that the second side's bucket policy allows.
fn public_request(cx: &Context<'_>, bucket: &Target, scope: &Scope) -> Option<Witness> {
    let scope = Scope::new(Some(Kind::S3), scope.resource(), scope.owner());
    let policy = cx.referred(Which::Second, bucket)?;
    let evidence = compare_resource(cx, [&Content::Missing, policy], &scope).evidence;
    if evidence.tags.contains(&Tag::Public) { evidence.witnesses.into_iter().next() } else { None }
}

fn bucket_facts(access: &BucketAccess) -> Vec<String> {
    let grants = access
        .grants
        .iter()
        .flatten()
        .map(|grant| format!("ACL grant {} to {}", grant.permission, grant.grantee));
    let blocks = access.public_access_block.into_iter().flat_map(PublicAccessBlock::settings);
    grants.chain(blocks.filter(|(_, on)| *on).map(|(name, _)| name.to_owned())).collect()
}

fn bucket_openings(access: &BucketAccess, bucket: &str, counts_blocks: bool) -> Openings {
    const PERMISSIONS: [(&str, &str, &str); 4] = [
        ("WRITE_ACP", "s3:PutBucketAcl", ""),
        ("WRITE", "s3:PutObject", "/example"),
        ("READ", "s3:ListBucket", ""),
        ("READ_ACP", "s3:GetBucketAcl", ""),
    ];
    let block = access.public_access_block.unwrap_or_default();
    let mut openings = Openings::new();
    for Grant { grantee, permission } in access.grants.iter().flatten() {
        // Each grantee with the groups that it includes.
        let (principal, tags, included): (_, &[Tag], &[&str]) = match grantee.as_str() {
            "AllUsers" | "AuthenticatedUsers" if block.ignore_public_acls => continue,
            "AllUsers" => ("*".to_owned(), &[Tag::Public, Tag::External], &["AuthenticatedUsers"]),
            "AuthenticatedUsers" => (
                format!("arn:aws:iam::{}:root", crate::decide::aws::STRANGER_ACCOUNT),
                &[Tag::Public, Tag::External],
                &[],
            ),
            "LogDelivery" => ("logging.s3.amazonaws.com".to_owned(), &[], &[]),
            other => (other.to_owned(), &[Tag::External], &[]),
        };
        for (name, action, key) in PERMISSIONS
            .iter()
            .filter(|(name, ..)| name == permission || permission == "FULL_CONTROL")
        {
            for group in std::iter::once(grantee.as_str()).chain(included.iter().copied()) {
                openings.insert(
                    format!("ACL grant {name} to {group}"),
                    opening(&principal, action, &format!("{bucket}{key}"), tags),
                );
            }
        }
    }
    let actions = ["s3:PutBucketAcl", "s3:ListBucket", "s3:PutBucketPolicy", "s3:ListBucket"];
    for ((name, on), action) in block.settings().into_iter().zip(actions) {
        if counts_blocks && !on {
            openings
                .insert(format!("{name} off"), opening("*", action, bucket, &[Tag::DenyLifted]));
        }
    }
    openings
}
