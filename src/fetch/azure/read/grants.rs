//! Reads the role assignments of the identities that need roles for remediation.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde_json::Value;

use super::api_versions::Collection;
use super::reader::Reader;
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, add};
use crate::policy::azure::scope;

/// One principal's grants at, above and below one scope.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    principal: String,
    scope: String,
}

/// Each identity is asked about once in each subscription or group where it needs a role.
fn questions(reader: &Reader<'_>) -> BTreeSet<Question> {
    let mut questions = BTreeSet::new();
    for (assignment, needs) in reader.needs() {
        let mut places: Vec<_> = needs.grants.iter().map(|need| need.scope.as_str()).collect();
        // A snapshot may later be read with definitions that no source holds now.
        if !needs.unread.is_empty() {
            places.push(assignment.scope());
        }
        for place in places {
            // The caller may have no access to a group that a subscription inherits from. The
            // subscription's own list has the grants that are made there.
            let heirs = reader.coverage.with_inherited.iter();
            let mut heirs = heirs.filter(|heir| {
                reader
                    .coverage
                    .above
                    .get(*heir)
                    .is_some_and(|groups| groups.contains(&scope::key(place)))
            });
            let place = heirs.next().map_or(place, String::as_str);
            let asked = scope::subscription(&scope::key(place))
                .map_or_else(|| place.to_owned(), scope::of_subscription);
            questions.extend(
                assignment
                    .principals()
                    .into_iter()
                    .map(|principal| Question { principal, scope: asked.clone() }),
            );
        }
    }
    questions
}

pub async fn read(reader: &mut Reader<'_>) {
    let questions = questions(reader);
    let client = &reader.client;
    let replies = join_all(questions.iter().map(async |Question { principal, scope }| {
        let path = format!("{scope}/providers/Microsoft.Authorization/roleAssignments");
        client
            .list(
                Collection::RoleAssignments,
                &path,
                Some(&format!("principalId eq '{principal}'")),
            )
            .await
    }))
    .await;
    for (question, reply) in questions.into_iter().zip(replies) {
        match reply {
            Ok(values) => keep(reader, &question, values.unwrap_or_default()),
            Err(failure) => reader.record(question.principal, &failure),
        }
    }
}

fn keep(reader: &mut Reader<'_>, question: &Question, values: Vec<Value>) {
    let mut found = AzureInventory::default();
    for value in values {
        add(&mut found, value, &Origin::default());
    }
    found.grants.retain(|grant| grant.principal.as_ref() == Some(&question.principal));
    // ARM answers with what is at, above or below the scope, and the tree tells what is below.
    let (key, inventory) = (scope::key(&question.scope), &reader.inventory);
    let is_above = |own: &String| {
        let is_below = inventory.ancestry(own).scopes.contains(&key);
        scope::group(own).is_some()
            && !is_below
            && (inventory.tree_member(own).is_none() || !inventory.ancestry(&key).is_known)
    };
    let above: Vec<_> =
        found.grants.iter().filter_map(|grant| grant.scope.clone()).filter(is_above).collect();
    reader.coverage.above.entry(key).or_default().extend(above);
    reader.inventory.grants.append(&mut found.grants);
}
