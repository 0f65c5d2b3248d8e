//! An organization's tree, and the changes that take accounts out from under a policy without
//! touching an SCP or RCP.

use std::collections::BTreeSet;

use serde_json::Value;

use super::names::Names;
use super::types::TREE_SOURCES;
use crate::inventory::aws::TargetType;
use crate::inventory::{Attribute, Bearing, Member, OrgTree, OtherChange, Risk};
use crate::source::terraform::plan::{File, Instance, InstanceId, References, Time, Values};
use crate::source::terraform::stage::{PlanStage, StageReader};
use crate::util::json::Node;

/// The roots, OUs and accounts that the file tells of at this stage. A new one goes by its address.
pub fn tree(plan: &StageReader<'_, '_>) -> OrgTree {
    let mut tree = OrgTree::default();
    let mut instances: Vec<_> =
        plan.file.mapped().filter(|(_, own)| TREE_SOURCES.contains(&&*own.resource_type)).collect();
    if plan.stage == PlanStage::Declared {
        // Reading the cloud's tree takes permissions, so a file that declares no account has none.
        let is_account = |own: &Instance<'_>| {
            own.resource_type.ends_with("_account") || own.resource_type.ends_with("_accounts")
        };
        instances.retain(|(_, own)| !(own.is_data && is_account(own)));
        if !instances.iter().any(|(_, own)| is_account(own)) {
            return tree;
        }
    }
    // The first word on a member stands, and a data source does not know what the apply does.
    instances.sort_by_key(|(_, instance)| instance.is_data);
    for (id, instance) in instances {
        let Some(values) = plan.values_for(id, "parent_id") else { continue };
        let parent = parent(plan.file, plan.references, id, values);
        let member = |values: &Values<'_>, parent: Option<String>| {
            let name = values.text("name").unwrap_or_default().into_owned();
            Some(Member { id: values.text("id")?.into_owned(), name, parent })
        };
        let listed = |list: &str| {
            let blocks = values.blocks(list);
            blocks.iter().filter_map(|block| member(block, parent.clone())).collect::<Vec<_>>()
        };
        let members = match &*instance.resource_type {
            "aws_organizations_organization" => listed("roots"),
            "aws_organizations_organizational_units" => listed("children"),
            "aws_organizations_organizational_unit_child_accounts" => listed("accounts"),
            _ if values.is_unknown("id") && !instance.is_data => {
                let name = values.text("name").unwrap_or_default().into_owned();
                vec![Member { id: instance.address.to_string(), name, parent }]
            }
            _ => member(values, parent).into_iter().collect(),
        };
        for member in members {
            tree.place(member);
        }
    }
    tree
}

/// The ids of the organization that the file manages or reads, and of its accounts.
pub fn own_ids(file: &File<'_>) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for (_, instance) in file.mapped() {
        if instance.resource_type == "aws_organizations_organization"
            && let Some(values) = instance.naming_values(Time::Before)
        {
            ids.extend(values.text("id").map(String::from));
            let accounts = values.blocks("accounts");
            ids.extend(accounts.iter().filter_map(|account| account.text("id")).map(String::from));
        }
    }
    ids
}

/// The id of an instance's parent, or the address of the new OU that it refers to.
fn parent(
    file: &File<'_>,
    references: &References<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
) -> Option<String> {
    if let Some(known) = values.text("parent_id") {
        return Some(known.into_owned());
    }
    match references.referred(id, "parent_id")[..] {
        [unit] if file.instances[unit].resource_type == "aws_organizations_organizational_unit" => {
            Some(file.instances[unit].address.to_string())
        }
        _ => None,
    }
}

/// Says how a change takes accounts out from under their policies. A plan need not hold the
/// policies concerned, so it gets no verdict.
pub fn escape(file: &File<'_>, references: &References<'_, '_>, id: InstanceId) -> Option<String> {
    let instance = &file.instances[id];
    match &*instance.resource_type {
        "aws_organizations_account" if instance.after.is_none() => {
            if instance.before.as_ref()?.get("close_on_deletion").is_some_and(Node::is_true) {
                return None;
            }
            Some("the account leaves the organization, and its SCPs and RCPs".to_owned())
        }
        // A move between two places in the tree is judged.
        "aws_organizations_account"
            if parent(file, references, id, instance.after.as_ref()?).is_some() =>
        {
            None
        }
        "aws_organizations_account" => instance.moving("account", "parent_id"),
        "aws_organizations_organization" => {
            let mut types = instance.dropped("enabled_policy_types");
            types.retain(|name| {
                name.ends_with("_CONTROL_POLICY") || BLOCKING_TYPES.contains(&&**name)
            });
            if types.is_empty() {
                return None;
            }
            Some(format!("disabling {} detaches every such policy", types.join(" and ")))
        }
        _ => None,
    }
}

/// The types of an organization's policies that can enforce a block on public access.
const BLOCKING_TYPES: [&str; 2] = ["DECLARATIVE_POLICY_EC2", "S3_POLICY"];

/// The change of an attachment of an organization's policy that is neither an SCP nor an RCP.
/// `plan` is the stage after the apply.
pub fn other_attachment(
    plan: &StageReader<'_, '_>,
    names: &Names<'_, '_>,
    id: InstanceId,
) -> Option<OtherChange> {
    let instance = plan.instance(id);
    if instance.resource_type != "aws_organizations_policy_attachment" {
        return None;
    }
    let [old, new] = Time::BOTH.map(|time| {
        instance.at(time)?;
        let named = names.resolve(id, time, TargetType::Scp, "policy_id")?;
        if named.target.target_type != TargetType::OrgPolicy {
            return None;
        }
        plan.instance(named.parent?).naming_values(time)
    });
    let [policies, levels] = [[old, new], Time::BOTH.map(|time| instance.at(time))];
    let attribute = |name: &str, sides: [Option<&Values<'_>>; 2]| Attribute {
        name: name.to_owned(),
        values: sides.map(|side| side.map(|own| own.json(name, "a new one")).unwrap_or_default()),
        is_sensitive: sides.iter().flatten().any(|own| own.is_sensitive(name)),
        inputs: String::new(),
    };
    let attributes = vec![
        attribute("target_id", levels),
        attribute("name", policies),
        attribute("content", policies),
    ];
    if old.or(new).is_none() || !attributes.iter().any(Attribute::differs) {
        return None;
    }
    let can_block = |policy: &&Values<'_>| {
        policy.text("type").is_some_and(|name| BLOCKING_TYPES.contains(&&*name))
    };
    let unchecked = |reason: &str| Bearing::Unchecked {
        reason: reason.to_owned(),
        risks: vec![Risk::Unblocks],
    };
    let bearing = match (old.filter(can_block), new.filter(can_block)) {
        (Some(_), _) => unchecked("detaching the policy lifts the blocks that it enforces"),
        (None, Some(policy)) if only_blocks(policy) => Bearing::Closes,
        (None, Some(_)) => unchecked("the policy may lower a block that is set higher up"),
        (None, None) => Bearing::Inert,
    };
    Some(OtherChange { attributes, ..plan.other_change(id, bearing) })
}

/// Whether each setting that a policy assigns is the strictest that there is.
fn only_blocks(policy: &Values<'_>) -> bool {
    fn is_strict(name: &str, value: &Value) -> bool {
        match (name, value.get("@@assign").and_then(Value::as_str)) {
            ("exception_message" | "@@operators_allowed_for_child_policies", _)
            | ("public_access_block_configuration", Some("all"))
            | ("mode", Some("block_bidirectional"))
            | ("exclusions_allowed" | "status", Some("disabled"))
            | ("http_tokens", Some("required")) => true,
            ("image_block_public_access", _) => value["state"]["@@assign"] == "block_new_sharing",
            ("snapshot_block_public_access", _) => {
                value["state"]["@@assign"] == "block_all_sharing"
            }
            (_, Some(_)) => false,
            (_, None) => value
                .as_object()
                .is_some_and(|members| members.iter().all(|(name, own)| is_strict(name, own))),
        }
    }
    let content = policy.text("content").and_then(|text| serde_json::from_str(&text).ok());
    content.is_some_and(|content| is_strict("", &content))
}
