//! The output of `aws iam get-account-authorization-details`, which is a snapshot of IAM.

use std::collections::BTreeMap;

use crate::inventory::aws::{
    Area, Claim, Content, DeclaredSet, Document, Entry, Identity, Target, TargetType,
};
use crate::inventory::{Inventory, Origin};
use crate::policy::aws::arn::Arn;
use crate::source::input::Input;
use crate::util::Problem;
use crate::util::json::Node;
use crate::util::text::percent_decoded;

/// The list of each type, and the member that holds an item's inline policies.
const LISTS: [(TargetType, &str, &str); 4] = [
    (TargetType::Role, "RoleDetailList", "RolePolicyList"),
    (TargetType::User, "UserDetailList", "UserPolicyList"),
    (TargetType::Group, "GroupDetailList", "GroupPolicyList"),
    (TargetType::ManagedPolicy, "Policies", ""),
];

pub fn is_details(root: Node<'_>) -> bool {
    LISTS[..3].iter().any(|(_, list, _)| root.get(list).is_some())
}

fn items<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.get(name).and_then(Node::items).unwrap_or_default()
}

fn text(node: Node<'_>, name: &str) -> Option<String> {
    node.get(name)?.string().map(String::from)
}

pub fn read(input: &Input) -> Result<Inventory, Problem> {
    let label = &input.label;
    let json = input.to_json()?;
    let root = Node::parse(&json).map_err(|error| Problem::in_text(label, error))?;
    let is_cut_short =
        root.get("NextToken").is_some() || root.get("IsTruncated").is_some_and(Node::is_true);
    if is_cut_short {
        return Err(Problem::about(
            label,
            "is only one page",
            "run the command again without --max-items or --no-paginate",
        ));
    }
    let mut inventory = Inventory::default();
    let mut listed = BTreeMap::new();
    for (target_type, list, inline) in LISTS {
        for item in items(root, list) {
            let arn = text(item, "Arn").unwrap_or_default();
            let target = Target::from_arn(target_type, &arn).ok_or_else(|| {
                let cause = format!("an item of {list} has no valid \"Arn\"");
                Problem::at(label, cause, "pass the command's output as it is")
            })?;
            let document = |node: Option<Node<'_>>| match node {
                Some(node) => Content::Policy(Document::new(
                    node.string().map_or(node.text().to_owned(), |text| percent_decoded(&text)),
                    format!("a policy of {arn} in {label}"),
                )),
                None => Content::ReadFailed(format!(
                    "{label} lacks a policy of {arn}\nhint: pass the command's output as it is"
                )),
            };
            let claim = if target.is_aws_managed() { Claim::Reference } else { Claim::Explicit };
            let mut declare = |target: Target, content| {
                // An empty list may be the work of --filter, so only one with items proves an absence.
                if !target.is_aws_managed() {
                    listed.insert(Area::of(&target), None);
                }
                inventory.aws.declare(
                    target,
                    Entry {
                        origin: Origin::file(label),
                        claim,
                        ..Entry::of_iam(content, Some(&arn))
                    },
                );
            };
            if target_type == TargetType::ManagedPolicy {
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
                    .map(|name| (Target::new(TargetType::Group, name, target.owner(), None), ()));
                let identity = Identity {
                    inline: DeclaredSet::exactly(inline),
                    attached: DeclaredSet::of_arns(
                        items(item, "AttachedManagedPolicies")
                            .into_iter()
                            .filter_map(|policy| text(policy, "PolicyArn")),
                    ),
                    boundary: DeclaredSet::of_arns(
                        item.get("PermissionsBoundary")
                            .and_then(|boundary| text(boundary, "PermissionsBoundaryArn")),
                    ),
                    groups: DeclaredSet::exactly(groups),
                    unknown: Vec::new(),
                };
                declare(target.clone(), Content::Identity(Box::new(identity)));
            }
            if target_type == TargetType::Role {
                declare(
                    target.as_type(TargetType::Trust),
                    document(item.get("AssumeRolePolicyDocument")),
                );
            }
            inventory.aws.principal_ids.extend(
                text(item, "RoleId")
                    .or_else(|| text(item, "UserId"))
                    .map(|id| (id, Some(arn.clone()))),
            );
            inventory.aws.home.account =
                target.owner().map(str::to_owned).or(inventory.aws.home.account);
            inventory.aws.home.partition = Arn::parse(&arn).map(|arn| arn.partition.to_owned());
        }
    }
    inventory.aws.listed = Some(listed);
    Ok(inventory)
}
