//! The output of `aws iam get-account-authorization-details`, which is a snapshot of IAM.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};

use super::input::Input;
use super::policy_file::percent_decoded;
use crate::inventory::{
    Area, Claim, Content, Document, Entry, Identity, Inventory, Origin, Set, Target, Type,
};
use crate::json::Node;
use crate::policy::aws::arn::Arn;

/// The list of each type, and the member that holds an item's inline policies.
const LISTS: [(Type, &str, &str); 4] = [
    (Type::Role, "RoleDetailList", "RolePolicyList"),
    (Type::User, "UserDetailList", "UserPolicyList"),
    (Type::Group, "GroupDetailList", "GroupPolicyList"),
    (Type::ManagedPolicy, "Policies", ""),
];

pub fn is_details(text: &str) -> bool {
    text.contains("DetailList\"")
        && Node::parse(text)
            .is_ok_and(|root| LISTS[..3].iter().any(|(_, list, _)| root.get(list).is_some()))
}

fn items<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.get(name).and_then(Node::items).unwrap_or_default()
}

fn text(node: Node<'_>, name: &str) -> Option<String> {
    node.get(name)?.string().map(String::from)
}

pub fn read(input: &Input) -> Result<Inventory> {
    let label = &input.label;
    let root = Node::parse(&input.text).map_err(|error| anyhow!(error.in_place(label)))?;
    let is_cut_short =
        root.get("NextToken").is_some() || root.get("IsTruncated").is_some_and(Node::is_true);
    ensure!(
        !is_cut_short,
        "{label} is only one page; run the command again without --max-items or --no-paginate"
    );
    let mut inventory = Inventory::default();
    let mut listed = BTreeMap::new();
    for (of, list, inline) in LISTS {
        for item in items(root, list) {
            let arn = text(item, "Arn").unwrap_or_default();
            let target = Target::from_arn(of, &arn).ok_or_else(|| {
                anyhow!(
                    "{label}: an item of {list} has no valid \"Arn\"; pass the command's output \
                     as it is"
                )
            })?;
            let document = |node: Option<Node<'_>>| match node {
                Some(node) => Content::Policy(Document::new(
                    node.string().map_or(node.text().to_owned(), |text| percent_decoded(&text)),
                    format!("a policy of {arn} in {label}"),
                )),
                None => Content::Unreadable(format!(
                    "{label} lacks a policy of {arn}; pass the command's output as it is"
                )),
            };
            let claim = if target.is_aws_managed() { Claim::Reference } else { Claim::Explicit };
            let mut declare = |target: Target, content| {
                // An empty list may be the work of --filter, so only one with items proves an absence.
                listed.extend((!target.is_aws_managed()).then(|| (Area::of(&target), None)));
                inventory.declare(
                    target,
                    Entry {
                        origin: Origin::file(label),
                        claim,
                        ..Entry::of_iam(content, Some(&arn))
                    },
                );
            };
            if of == Type::ManagedPolicy {
                let current = items(item, "PolicyVersionList")
                    .into_iter()
                    .find(|version| version.get("IsDefaultVersion").is_some_and(Node::is_true));
                declare(
                    target.clone(),
                    document(current.and_then(|version| version.get("Document"))),
                );
            } else {
                let inline = items(item, inline).into_iter().map(|policy| {
                    (
                        text(policy, "PolicyName").unwrap_or_default(),
                        document(policy.get("PolicyDocument")),
                    )
                });
                let groups = items(item, "GroupList")
                    .into_iter()
                    .filter_map(Node::string)
                    .map(|name| (Target::new(Type::Group, name, target.owner(), None), ()));
                let identity = Identity {
                    inline: Set::exactly(inline),
                    attached: Set::of_arns(
                        items(item, "AttachedManagedPolicies")
                            .into_iter()
                            .filter_map(|policy| text(policy, "PolicyArn")),
                    ),
                    boundary: Set::of_arns(
                        item.get("PermissionsBoundary")
                            .and_then(|boundary| text(boundary, "PermissionsBoundaryArn")),
                    ),
                    groups: Set::exactly(groups),
                    unknown: Vec::new(),
                };
                declare(target.clone(), Content::Identity(Box::new(identity)));
            }
            if of == Type::Role {
                declare(
                    target.as_type(Type::Trust),
                    document(item.get("AssumeRolePolicyDocument")),
                );
            }
            inventory.principal_ids.extend(
                text(item, "RoleId")
                    .or_else(|| text(item, "UserId"))
                    .map(|id| (id, Some(arn.clone()))),
            );
            inventory.home.account = target.owner().map(str::to_owned).or(inventory.home.account);
            inventory.home.partition = Arn::parse(&arn).map(|arn| arn.partition.to_owned());
        }
    }
    inventory.listed = Some(listed);
    Ok(inventory)
}
