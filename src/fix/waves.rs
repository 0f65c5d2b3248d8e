//! Puts off each repair until the roles and users that its policy names have been created.
//!
//! AWS refuses a policy whose principal does not exist, even in another account.

use std::collections::BTreeMap;

use crate::inventory::aws::{AwsInventory, Content, Extent, Target, TargetType};
use crate::util::Pair;

/// The wave of each target to repair, which is given with its ARN. Waves run in order, from 0.
pub fn assign<'a>(
    repairs: &[(&'a Target, &str)],
    [declared, live]: Pair<&AwsInventory>,
) -> BTreeMap<&'a Target, usize> {
    let is_new_principal = |target: &Target| {
        [TargetType::Trust, TargetType::User].contains(&target.target_type)
            && live.lookup(target).content == Content::Missing
    };
    let created: Vec<_> = repairs.iter().filter(|(target, _)| is_new_principal(target)).collect();
    let mut needs = Vec::new();
    for &(target, _) in repairs {
        for &&(principal, arn) in &created {
            if principal != target && names_principal(declared, target, arn) {
                needs.push((target, principal));
            }
        }
    }
    let mut waves: BTreeMap<_, _> = repairs.iter().map(|&(target, _)| (target, 0)).collect();
    // No chain is longer than this, and roles that name each other in a circle end here too.
    for _ in &created {
        for &(target, principal) in &needs {
            waves.insert(target, waves[target].max(waves[principal] + 1));
        }
    }
    // A role is created with its trust policy, and gets its other policies after that.
    for &(role, _) in repairs.iter().filter(|(target, _)| target.target_type == TargetType::Role) {
        let wave = waves.get(&role.as_type(TargetType::Trust)).copied();
        waves.insert(role, wave.unwrap_or(0));
    }
    waves
}

/// Identity policies and an organization's policies have no principals.
fn names_principal(declared: &AwsInventory, target: &Target, arn: &str) -> bool {
    let may_have_principals = target.target_type != TargetType::ManagedPolicy
        && target.target_type.row().extent != Extent::Organization;
    let Content::Policy(document) = &declared.lookup(target).content else { return false };
    may_have_principals && document.text.contains(&format!("\"{arn}\""))
}
