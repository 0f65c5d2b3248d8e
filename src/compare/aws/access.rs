//! Access that no policy document states: a bucket's ACL and public access block, and the client
//! ids of an OIDC provider. Each is a set of openings, and more openings are wider.

use std::collections::{BTreeMap, BTreeSet};

use crate::compare::{Comparer, Pairing};
use crate::finding::{Change, Direction, Finding, Status, Tag, Witness};
use crate::inventory::aws::{BucketAccess, Content, Grant, PublicAccessBlock, Target, TargetType};
use crate::policy::aws::{ContextValue, Kind, Outcome, Scope};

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

fn compare_openings([first, second]: [Openings; 2], finding: &mut Finding) {
    let only = |own: &'_ Openings, other: &Openings| {
        let mut extra: Vec<_> = own.iter().filter(|(name, _)| !other.contains_key(*name)).collect();
        extra.sort_by_key(|(_, opening)| opening.tags.first().copied().unwrap_or(Tag::MissingRole));
        let witness = extra.first().map(|(name, opening)| Witness {
            source: Some((*name).clone()),
            ..opening.witness.clone()
        });
        (witness, extra.iter().flat_map(|(_, opening)| opening.tags).copied().collect::<Vec<_>>())
    };
    let (gain, tags) = only(&second, &first);
    let (loss, _) = only(&first, &second);
    tags.into_iter().for_each(|tag| finding.tag(tag));
    finding.witnesses.extend(gain);
    finding.witnesses.extend(loss.map(|loss| Witness {
        direction: Direction::Narrower,
        from: loss.to,
        to: loss.from,
        ..loss
    }));
    finding.status = finding.witnessed_status();
}

fn list_changes([first, second]: [BTreeSet<String>; 2], finding: &mut Finding) -> [Vec<u8>; 2] {
    finding.changes.extend(first.difference(&second).cloned().map(Change::removed));
    finding.changes.extend(second.difference(&first).cloned().map(Change::added));
    [first, second].map(|facts| {
        facts.into_iter().flat_map(|fact| fact.into_bytes().into_iter().chain([0])).collect()
    })
}

impl Comparer<'_> {
    pub fn oidc_provider(
        target: &Target,
        pair: [Option<&BTreeSet<String>>; 2],
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let openings = pair.map(|clients| {
            let each = clients.into_iter().flatten().map(|client| {
                let mut opening =
                    opening(&finding.target, "sts:AssumeRoleWithWebIdentity", "*", &[]);
                opening
                    .witness
                    .context
                    .insert(format!("{}:aud", target.name), ContextValue::One(client.clone()));
                (format!("client id {client}"), opening)
            });
            each.collect::<Openings>()
        });
        let canonical =
            list_changes(openings.each_ref().map(|side| side.keys().cloned().collect()), finding);
        compare_openings(openings, finding);
        if finding.status != Status::Equivalent {
            [finding.first, finding.second] =
                pair.map(|clients| serde_json::to_value(clients).ok());
        }
        canonical
    }

    /// `None` is a bucket that does not exist.
    pub fn bucket_access(
        &self,
        target: &Target,
        pair: [Option<&BucketAccess>; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let bucket = scope.resource().unwrap_or(&finding.target).to_owned();
        let completed = [0, 1].map(|index| {
            let own = pair[index]?;
            let other = pair[1 - index].filter(|_| self.pairing != Pairing::Plan);
            Some(BucketAccess {
                grants: own.grants.clone().or_else(|| other?.grants.clone()),
                public_access_block: own.public_access_block.or_else(|| other?.public_access_block),
            })
        });
        // A bucket that is created or destroyed is judged by its grants only.
        let counts_blocks = !self.settings.grants_only && pair.iter().all(Option::is_some);
        let mut openings = completed.each_ref().map(|access| {
            access
                .as_ref()
                .map(|access| bucket_openings(access, &bucket, counts_blocks))
                .unwrap_or_default()
        });
        let restricts = completed.each_ref().map(|access| {
            access
                .as_ref()
                .and_then(|access| access.public_access_block)
                .is_some_and(|block| block.restrict_public_buckets)
        });
        if restricts == [true, false]
            && pair[1].is_some()
            && let Some(witness) = self.public_request(&target.as_type(TargetType::Bucket), scope)
        {
            let opening = Opening {
                witness: Witness { from: Outcome::Deny.name().to_owned(), ..witness },
                tags: &[Tag::Public, Tag::External],
            };
            openings[1]
                .insert("the public bucket policy, no longer restricted".to_owned(), opening);
        }
        compare_openings(openings, finding);
        let canonical = list_changes(
            completed.each_ref().map(|access| access.iter().flat_map(bucket_facts).collect()),
            finding,
        );
        if finding.status == Status::Equivalent
            && pair.iter().all(Option::is_some)
            && canonical[0] != canonical[1]
        {
            (finding.status, finding.not_wider) = (Status::Changed, true);
        }
        if finding.status == Status::Equivalent {
            finding.changes.clear();
        } else {
            [finding.first, finding.second] =
                completed.map(|access| serde_json::to_value(access).ok());
        }
        canonical
    }

    /// A request by anyone that the second side's bucket policy allows.
    fn public_request(&self, bucket: &Target, scope: &Scope) -> Option<Witness> {
        let scope = Scope::new(Some(Kind::S3), scope.resource(), scope.owner());
        let mut finding = Finding::default();
        self.resource([&Content::Missing, self.referred(1, bucket)?], &scope, &mut finding);
        finding.witnesses.into_iter().next().filter(|_| finding.tags.contains(&Tag::Public))
    }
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
