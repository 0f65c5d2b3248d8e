//! `poldrift permissions`: the least policy that reading the cloud takes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::config::Config;
use crate::fetch::permissions::needed;
use crate::inventory::Inventory;
use crate::inventory::Selection;
use crate::inventory::aws::TargetType;
use crate::source;

pub struct Request {
    /// With none, the policy covers everything.
    pub sources: Vec<PathBuf>,
    pub kind: Vec<String>,
    /// Whether the policy also covers listing.
    pub unmanaged: bool,
}

/// Returns the IAM policy.
pub fn run(request: &Request, config: &Config) -> Result<serde_json::Value> {
    let lists = request.unmanaged || request.sources.is_empty();
    let mut types = BTreeSet::new();
    if lists {
        types.extend(TargetType::ALL);
    }
    let options = config.source_options();
    let mut declared = Inventory::default();
    for path in &request.sources {
        declared.unite(source::read(path, None, &options)?);
    }
    if !request.sources.is_empty() {
        for mapping in &config.files {
            declared.unite(source::read_mapped(mapping, &options)?);
        }
    }
    types.extend(declared.aws.declared().map(|(target, _)| target.target_type));
    if !config.guardrails.is_empty() || !declared.aws.tree.is_empty() {
        types.insert(TargetType::ScpTarget);
    }
    let selection = Selection { kinds: request.kind.clone(), ..Selection::default() };
    types.retain(|&of| selection.has_type(of));
    let mut actions = needed(&types, lists);
    ensure!(!actions.is_empty(), "nothing of AWS is selected, so no permission is needed");
    if config.organization {
        actions.extend(
            ["ListRoots", "ListOrganizationalUnitsForParent", "ListAccountsForParent"]
                .map(|name| format!("organizations:{name}")),
        );
    }
    let mut statements = vec![
        json!({ "Sid": "PoldriftRead", "Effect": "Allow", "Action": actions, "Resource": "*" }),
    ];
    let roles = super::cloud::roles(config);
    if !roles.is_empty() {
        statements.push(json!({
            "Sid": "PoldriftAssume",
            "Effect": "Allow",
            "Action": "sts:AssumeRole",
            "Resource": roles,
        }));
    }
    Ok(json!({ "Version": "2012-10-17", "Statement": statements }))
}
