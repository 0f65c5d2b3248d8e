//! Whether a scope sees what a statement names, and the scope that fits statements which it does not.

use super::solve::{Formula, Query, SearchContext};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Kind, Matcher, Pattern, ResourceKind, Scope, Sees, Statement};

/// `false` if it is proved that no request in `scope` has one of the statement's actions on one of
/// its resources.
pub fn sees_statement(scope: &Scope, statement: &Statement) -> bool {
    let mut goals =
        vec![Formula::action_in(&statement.action.entries).negated_if(statement.action.negated)];
    if let Some(resource) = &statement.resource {
        goals.push(Formula::resource_in(&resource.entries).negated_if(resource.negated));
    }
    if !statement.actions_starting(b"s3:").is_empty() {
        goals.push(Formula::s3_levels_agree());
    }
    sees(scope, Formula::all(goals))
}

pub fn sees_action(scope: &Scope, entry: &Matcher) -> bool {
    scope.actions().is_none() || sees(scope, Formula::action_in(std::slice::from_ref(entry)))
}

pub fn sees_resource(scope: &Scope, entry: &Matcher) -> bool {
    let Some(own) = scope.resources() else { return true };
    own.iter().any(|own| own.includes(entry, &mut 0) || entry.includes(own, &mut 0))
        || sees(scope, Formula::resource_in(std::slice::from_ref(entry)))
}

fn sees(scope: &Scope, goal: Formula<'_>) -> bool {
    let context = SearchContext::new(scope, std::iter::empty());
    context.budget.start_phase();
    let mut query = Query::new(&context);
    query.require(scope.actions().map_or(Formula::TRUE, Formula::action_in));
    query.require(goal);
    !query.is_impossible()
}

/// A scope for the same target that sees the resources which `statements` name, if `scope` does
/// not because the target goes by another ARN than the one given.
pub fn fitted<'s>(scope: &Scope, statements: impl Iterator<Item = &'s Statement>) -> Option<Scope> {
    let own = scope.resources()?;
    let lists = statements.filter_map(|statement| statement.resource.as_ref());
    let (seen, unseen): (Vec<_>, Vec<_>) =
        lists.flat_map(|list| &list.entries).partition(|entry| sees_resource(scope, entry));
    let fits = |other: &Scope| unseen.iter().any(|entry| sees_resource(other, entry));
    let Some(arn) = scope.arn() else { return other_s3_kind(scope, seen.is_empty(), fits) };
    // A statement that names the resource as it was given shows that ARN to be right.
    if unseen.is_empty()
        || seen.iter().any(|entry| entry.pattern().is_some_and(Pattern::is_literal))
    {
        return None;
    }
    let like = |resource: &str| Matcher::Like(Pattern::arn(&Arn { resource, ..arn }.to_string()));
    let mut candidates = Vec::new();
    if arn.service == "kms" && arn.resource.starts_with("alias/") {
        candidates.push(scope.seeing(vec![like("key/*")]));
    }
    if arn.service == "secretsmanager" {
        // A secret's ARN ends in six random characters, and a name may look as if it did too.
        let mut resources = vec![like(&format!("{}-??????", arn.resource))];
        if Pattern::glob("*-??????").matches(arn.resource) {
            resources.extend_from_slice(own);
        }
        candidates.push(scope.seeing(resources));
    }
    if scope.kind() == Some(Kind::S3) && arn.resource.ends_with("--x-s3") {
        let bucket = Pattern::arn(&format!("arn:*:s3express:*:*:bucket/{}", arn.resource));
        candidates.push(
            scope.retargeted(Some(DIRECTORY_BUCKETS), None).seeing(vec![Matcher::Like(bucket)]),
        );
    }
    // A folder does not tell the partition.
    for partition in unseen.iter().filter_map(|entry| partition_of(entry)) {
        let there = scope.retargeted(scope.kind(), Some(&Arn { partition, ..arn }.to_string()));
        candidates.push(there.seeing([there.resources()?, own].concat()));
    }
    candidates.into_iter().find(fits)
}

const DIRECTORY_BUCKETS: Kind =
    Kind::Resource(&ResourceKind::new("s3", "s3express", Sees::Service));
const BUCKETS_AND_ACCESS_POINTS: Kind =
    Kind::Resource(&ResourceKind::new("s3", "s3", Sees::Service));

/// `--kind s3` with no resource may be meant for an access point or a directory bucket.
fn other_s3_kind(
    scope: &Scope,
    names_no_bucket: bool,
    fits: impl Fn(&Scope) -> bool,
) -> Option<Scope> {
    if scope.kind() != Some(Kind::S3) {
        return None;
    }
    let mut kinds = vec![BUCKETS_AND_ACCESS_POINTS];
    if names_no_bucket {
        kinds.push(DIRECTORY_BUCKETS);
    }
    kinds.into_iter().map(|kind| scope.retargeted(Some(kind), None)).find(fits)
}

fn partition_of(entry: &Matcher) -> Option<&str> {
    let fixed = str::from_utf8(entry.template()?.0.prefix()).ok()?;
    Some(fixed.strip_prefix("arn:")?.split_once(':')?.0)
}
