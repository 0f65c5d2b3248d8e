//! `poldrift permissions`: the least policy that reading the cloud takes.

mod role;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use self::role::Role;
use super::config::Config;
use crate::fetch::permissions::needed;
use crate::fetch::{ORGANIZATION_ROLE, role_name};
use crate::inventory::ALL_REGIONS;
use crate::inventory::Inventory;
use crate::inventory::Selection;
use crate::inventory::aws::{Extent, TargetType};
use crate::service::api::{CLOUDFORMATION, CLOUDTRAIL};
use crate::source;
use crate::util::json::pretty;

/// The name of the role in a template, unless `--assume-role` or the settings give one.
const READ_ONLY_ROLE: &str = "PoldriftReader";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An IAM policy for whoever runs poldrift.
    Policy,
    /// A CloudFormation template of the role that poldrift assumes in each account.
    StackSet,
    /// The same role for Terraform.
    Terraform,
}

pub struct Request {
    /// With none, the policy covers everything.
    pub sources: Vec<PathBuf>,
    pub kind: Vec<String>,
    /// Whether the policy also covers listing.
    pub unmanaged: bool,
    /// Whether the policy also covers `--who`.
    pub who: bool,
    pub organization: bool,
    pub assume_role: Option<String>,
    pub format: Format,
}

/// Returns the text to print.
pub fn run(request: &Request, config: &Config) -> Result<String> {
    let organization = request.organization || config.organization;
    let role = request.assume_role.as_deref().or(config.role.as_deref());
    let mut actions = actions(request, config)?;
    if organization && request.format == Format::Policy {
        let to_list_accounts =
            ["ListRoots", "ListOrganizationalUnitsForParent", "ListAccountsForParent"];
        actions.extend(to_list_accounts.map(|name| format!("organizations:{name}")));
    }
    let mut statements = read_statements(actions);
    let policy = |statements: &[Value]| json!({ "Version": "2012-10-17", "Statement": statements });
    if request.format == Format::Policy {
        let roles = roles_to_assume(config, role, organization);
        if !roles.is_empty() {
            statements.push(json!({
                "Sid": "PoldriftAssume",
                "Effect": "Allow",
                "Action": "sts:AssumeRole",
                "Resource": roles,
            }));
        }
        return Ok(pretty(&policy(&statements)));
    }
    let name = super::names::role(role.unwrap_or(READ_ONLY_ROLE));
    let name = name.map_err(|why| anyhow!("the setting `role` is not valid\nhint: {why}"))?;
    let role = Role { name: &name, policy: policy(&statements) };
    Ok(if request.format == Format::StackSet { role.stack_set() } else { role.terraform() })
}

fn read_statements(mut actions: BTreeSet<String>) -> Vec<Value> {
    let allow = |sid: &str, actions: Value, resource: &str| json!({ "Sid": sid, "Effect": "Allow", "Action": actions, "Resource": resource });
    // API Gateway has one action for all reads. On every resource, it would reveal API keys.
    let rest_apis = actions.take("apigateway:GET");
    let mut statements = Vec::new();
    if !actions.is_empty() {
        statements.push(allow("PoldriftRead", json!(actions), "*"));
    }
    if let Some(action) = rest_apis {
        statements.push(allow(
            "PoldriftRestApis",
            json!([action]),
            "arn:*:apigateway:*::/restapis",
        ));
    }
    statements
}

/// As ARN patterns. `role` is the one for every account that has none of its own.
fn roles_to_assume(config: &Config, role: Option<&str>, organization: bool) -> BTreeSet<String> {
    let arn = |account: &str, role: &str| format!("arn:*:iam::{account}:role/{}", role_name(role));
    let everywhere = role.or(organization.then_some(ORGANIZATION_ROLE));
    let own = config.accounts.iter().filter_map(|account| match &account.role {
        Some(role) => Some(arn(&account.id, role)),
        None if account.profile.is_none() && everywhere.is_none() => {
            Some(arn(&account.id, ORGANIZATION_ROLE))
        }
        None => None,
    });
    own.chain(everywhere.map(|role| arn("*", role))).collect()
}

fn actions(request: &Request, config: &Config) -> Result<BTreeSet<String>> {
    let lists = request.unmanaged || request.sources.is_empty();
    let mut types = BTreeSet::new();
    if lists {
        types.extend(TargetType::ALL);
    }
    let options = config.source_options();
    let mut declared = Inventory::default();
    let mut has_stacks = false;
    for path in &request.sources {
        let source = source::read(path, None, &options)?;
        has_stacks |= matches!(source, source::Source::Stacks(_));
        declared.unite(source.declared()?);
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
    let covers_everything = request.sources.is_empty() && request.kind.is_empty();
    if has_stacks || covers_everything {
        actions.extend(CLOUDFORMATION.actions());
    }
    ensure!(!actions.is_empty(), "nothing of AWS is selected, so no permission is needed");
    if request.who || covers_everything {
        actions.extend(CLOUDTRAIL.actions());
    }
    // This is how `--region all` finds the regions. Sources alone name their own.
    let is_regional = types.iter().any(|listed| listed.row().extent == Extent::Region);
    let may_list_all =
        request.kind.is_empty() || config.regions.iter().any(|one| one == ALL_REGIONS);
    if lists && is_regional && may_list_all {
        actions.insert("ec2:DescribeRegions".to_owned());
    }
    Ok(actions)
}
