//! Finds a caller that the wanted principal lists reach and the others do not.

use super::examples::Examples;
use super::formula::{Atom, Literal};
use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::Principal;

/// Tries one caller of each class that the lists can tell apart. The anonymous caller stands for
/// everyone whom no list names.
pub fn find(
    literals: &[Literal<'_>],
    examples: &Examples<'_>,
    budget: &Budget,
) -> Metered<Option<Principal>> {
    let lists = literals.iter().filter_map(|&(atom, holds)| match atom {
        Atom::Caller { entries, reach } => Some((entries, reach, holds)),
        Atom::Value { .. } | Atom::Several | Atom::Flag => None,
    });
    let named = lists.clone().flat_map(|(entries, ..)| entries);
    let size = named.clone().count();
    let unnamed = |make: &dyn Fn(String) -> Principal| {
        let names =
            std::iter::once("example".to_owned()).chain((2..).map(|n| format!("example-{n}")));
        names.map(make).find(|fresh| named.clone().all(|entry| entry != fresh))
    };
    let member = |entry: &Principal| match (entry, entry.arn()) {
        (Principal::Account(id), _) => {
            unnamed(&|name| Principal::example_role(examples.partition, id, &name))
        }
        _ if entry.is_any_provider() => unnamed(&|name| {
            let (partition, owner) = (examples.partition, examples.owner);
            Principal::Federated(format!("arn:{partition}:iam::{owner}:oidc-provider/{name}.com"))
        }),
        (_, Some(arn)) if arn.resource.starts_with("role/") => unnamed(&|session| {
            let (partition, account, role) = (arn.partition, arn.account, arn.name());
            Principal::Aws(format!("arn:{partition}:sts::{account}:assumed-role/{role}/{session}"))
        }),
        _ => None,
    };
    // Every caller that a list reaches is one of its entries, a member of one, or named elsewhere.
    let wanted = lists.clone().filter(|&(.., holds)| holds).flat_map(|(entries, ..)| entries);
    let likeliest = wanted.filter_map(|entry| {
        if let Principal::Account(_) = entry { member(entry) } else { Some(entry.clone()) }
    });
    let rest = named.clone().cloned().chain(named.clone().filter_map(member));
    for caller in std::iter::once(Principal::Anyone).chain(likeliest).chain(rest) {
        if caller.is_any_provider() {
            continue;
        }
        budget.spend(8 + size)?;
        let reached = |entries: &[Principal], reach| {
            entries.iter().any(|entry| entry.reaches(&caller, reach))
        };
        if lists.clone().all(|(entries, reach, holds)| reached(entries, reach) == holds) {
            return Ok(Some(caller));
        }
    }
    Ok(None)
}
