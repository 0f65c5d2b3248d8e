//! Reads the definitions, initiatives, assignments and exemptions of some scopes.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;
use serde_json::Value;

use super::api_versions::Collection;
use super::failure::Reply;
use super::reader::Reader;
use super::tree::{Scopes, no_such_scope};
use crate::fetch::azure::request::Extent;
use crate::inventory::azure::ReadCoverage;
use crate::policy::azure::{Kind, scope, text};
use crate::util::Problem;

/// Up to this many objects of one kind in one scope are read by id, and more by listing them.
const FEW_OBJECTS: usize = 2;

/// What to read of one kind in one scope.
#[derive(Default)]
struct Job {
    scope: String,
    /// The ids of the declared objects.
    ids: Vec<String>,
    /// Whether the whole list is needed, so that its failure is reported.
    needs_list: bool,
}

fn jobs(reader: &Reader<'_>, scopes: &Scopes) -> BTreeMap<(String, Kind), Job> {
    let assigned: BTreeSet<_> = reader
        .declared()
        .filter(|object| object.kind == Kind::Assignment)
        .map(|object| scope::key(object.scope()))
        .collect();
    let mut listed = BTreeSet::new();
    for key in scopes.all.keys() {
        let is_governed =
            || reader.inventory.ancestry(key).scopes.iter().any(|above| assigned.contains(above));
        match reader.request.extent {
            Extent::Everything => listed.extend(Kind::ALL.map(|kind| (key, kind))),
            Extent::WithExemptions if is_governed() => _ = listed.insert((key, Kind::Exemption)),
            Extent::WithExemptions | Extent::Declared => {}
        }
    }
    // A subscription's lists hold all that is below it.
    let outermost = |key: &str, kind| {
        let mut holders =
            listed.iter().filter(|&&(outer, own)| own == kind && scope::is_within(key, outer));
        holders.next().map(|(outer, _)| (*outer).clone())
    };
    let mut jobs = BTreeMap::<_, Job>::new();
    for &(key, kind) in
        listed.iter().filter(|&&(key, kind)| outermost(key, kind).as_ref() == Some(key))
    {
        jobs.insert(
            (key.clone(), kind),
            Job { scope: scopes.all[key].clone(), ids: Vec::new(), needs_list: true },
        );
    }
    for object in reader.declared() {
        let own = scope::key(object.scope());
        let key = outermost(&own, object.kind).unwrap_or(own);
        let job = jobs
            .entry((key, object.kind))
            .or_insert_with(|| Job { scope: object.scope().to_owned(), ..Job::default() });
        job.ids.push(object.id.clone());
    }
    jobs
}

async fn list(reader: &Reader<'_>, own_scope: &str, kind: Kind) -> Reply<Vec<Value>> {
    let key = scope::key(own_scope);
    if kind.is_assignable() && scope::is_below_subscription(&key) {
        return Ok(Some(Vec::new()));
    }
    // A management group takes no list without a filter, and without one definitions come with all
    // built-ins. Any other list also has what the scope inherits.
    let filter = (kind.is_assignable() || scope::group(&key).is_some()).then_some("atExactScope()");
    reader.client.list(Collection::Policy(kind), &kind.id(own_scope, ""), filter).await
}

pub async fn read(reader: &mut Reader<'_>, scopes: &Scopes) -> Result<(), Problem> {
    let jobs = jobs(reader, scopes);
    let shared = &*reader;
    let replies = join_all(jobs.iter().map(async |((_, kind), job)| {
        let mut listing = None;
        if job.needs_list || job.ids.len() > FEW_OBJECTS {
            listing = Some(list(shared, &job.scope, *kind).await);
        }
        let ids = if matches!(listing, Some(Ok(_))) { &[][..] } else { &job.ids };
        let singles = ids.iter().map(async |id| {
            (id.to_lowercase(), shared.client.get(Collection::Policy(*kind), id).await)
        });
        (listing, join_all(singles).await)
    }))
    .await;
    let lists_all = reader.request.extent == Extent::Everything;
    let mut incomplete = BTreeSet::new();
    for (((key, kind), job), (listing, singles)) in jobs.iter().zip(replies) {
        match listing {
            Some(Ok(None)) if scopes.named.contains(key) => return Err(no_such_scope(&job.scope)),
            Some(Ok(values)) => keep_list(reader, key, *kind, values.unwrap_or_default()),
            Some(Err(failure)) if job.needs_list => {
                incomplete.insert(key);
                reader.record(ReadCoverage::list_key(key, *kind), &failure);
            }
            Some(Err(_)) | None => {}
        }
        reader.coverage.covered.extend(job.ids.iter().map(|id| id.to_lowercase()));
        for (id, reply) in singles {
            reader.keep(id, reply);
        }
    }
    for ((key, _), job) in &jobs {
        if lists_all && job.needs_list && !incomplete.contains(key) {
            reader.coverage.covered.insert(key.clone());
            if is_top_subscription(reader, key) {
                reader.coverage.with_inherited.insert(key.clone());
            }
        }
    }
    Ok(())
}

/// Whether a scope is in a subscription, and no group above it is read too.
fn is_top_subscription(reader: &Reader<'_>, key: &str) -> bool {
    scope::subscription(key).is_some() && reader.inventory.parent(key).is_none()
}

/// Keeps what is at and below a scope, and what the topmost scopes inherit.
fn keep_list(reader: &mut Reader<'_>, key: &str, kind: Kind, values: Vec<Value>) {
    let takes_inherited = reader.request.extent == Extent::Everything
        && !kind.is_assignable()
        && is_top_subscription(reader, key);
    for value in values {
        let Some(own) = Kind::split(text(&value, "id")).map(|(own, ..)| scope::key(own)) else {
            continue;
        };
        if takes_inherited && scope::group(&own).is_some() {
            reader.coverage.above.entry(key.to_owned()).or_default().insert(own.clone());
        }
        if takes_inherited || scope::is_within(&own, key) {
            reader.add_all([value]);
        }
    }
}
