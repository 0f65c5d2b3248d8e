//! The access entries of EKS clusters. The `aws-auth` ConfigMap is inside the cluster, and not read.

use serde_json::{Value, json};

use crate::policy::aws::arn::Arn;
use crate::service::api::EKS;
use crate::service::model::*;

pub static CLUSTER: Service = Service {
    kind: "eks",
    noun: "cluster",
    folder: "eks",
    extent: Extent::Region,
    arn: ArnShape::new("eks:{region}:{account}:cluster/{name}"),
    holds: Holds::Openings(&ENTRIES),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&EKS, "ListClusters"),
            Items::List("/clusters"),
            |_, name| Item::named(name),
        )]),
        read: Read::Steps(
            &[
                // A cluster that uses only the ConfigMap calls the request invalid.
                Step::new(
                    &EKS,
                    "ListAccessEntries",
                    |cluster| json!({ "clusterName": cluster.name }),
                )
                .none(&["InvalidRequestException"])
                .missing(&["ResourceNotFoundException"]),
                Step::each(&EKS, "DescribeAccessEntry", each_entry)
                    .none(&["ResourceNotFoundException"]),
                Step::each(&EKS, "ListAssociatedAccessPolicies", each_entry)
                    .none(&["ResourceNotFoundException"]),
            ],
            entries,
        ),
    },
    terraform: &[
        // By default, a cluster has an entry for its creator that no resource declares.
        TerraformType::resource("aws_eks_cluster", "name").only_if(|cluster| {
            cluster["access_config"][0]["bootstrap_cluster_creator_admin_permissions"] == false
        }),
        TerraformType::openings(
            "aws_eks_access_entry",
            IN_CLUSTER,
            &["principal_arn", "type", "kubernetes_groups"],
            Stating::Some,
            |own| {
                entry(&own["principal_arn"], &own["type"], &own["kubernetes_groups"])
                    .unwrap_or_default()
            },
        ),
        TerraformType::openings(
            "aws_eks_access_policy_association",
            IN_CLUSTER,
            &["principal_arn", "policy_arn", "access_scope"],
            Stating::Some,
            |own| {
                Vec::from_iter(association(
                    &own["principal_arn"],
                    &own["policy_arn"],
                    &own["access_scope"][0],
                ))
            },
        ),
    ],
    cloudformation: &[CloudFormationType::openings(
        "AWS::EKS::AccessEntry",
        Whose::Property("ClusterName"),
        &["PrincipalArn", "Type", "KubernetesGroups", "AccessPolicies"],
        template_entry,
    )],
    restore: Restore::Openings { open, close },
    tested: Tested::Scripted,
};

const IN_CLUSTER: Name = Name::Attribute("cluster_name");

/// An opening is an `Entry` alone, or with its `Groups`, with a `Policy` and perhaps that policy's
/// `Namespaces`, or with the `Type` of a node. The entry sorts first, and so is created first.
static ENTRIES: Share = Share {
    is_automatic,
    is_admin,
    ..Share::new(
        r#"{"Entry": "arn:aws:iam::111122223333:role/ops", "Groups": "viewers"}"#,
        statements,
    )
};

/// What a group or an access policy allows is not compared, so each counts as access of its own.
fn statements(opening: &Opening, cluster: &Shared<'_>) -> Option<Vec<Value>> {
    if !opening.has_only(&["Entry", "Groups", "Policy", "Namespaces", "Type"]) {
        return None;
    }
    let principal = opening.get("Entry")?;
    if opening.only().is_some() {
        return Some(vec![cluster.allow(principal, "eks:DescribeCluster")?]);
    }
    let mut statement = cluster.allow(principal, "eks:AccessKubernetesApi")?;
    let keys = [
        ("Groups", "eks:kubernetesGroup"),
        ("Policy", "eks:policyArn"),
        ("Namespaces", "eks:namespace"),
        ("Type", "eks:accessEntryType"),
    ];
    for (field, key) in keys.into_iter().filter(|(field, _)| opening.get(field).is_some()) {
        statement["Condition"]["StringLike"][key] = opening.list(field).collect();
    }
    Some(vec![statement])
}

/// EKS makes entries for its own role, and for the roles of the nodes that it manages.
fn is_automatic(opening: &Opening, owner: &str) -> bool {
    let Some(principal) = opening.get("Entry").and_then(Arn::parse) else { return false };
    let is_for_nodes = opening.get("Type").is_some()
        || opening.get("Policy").is_some_and(|arn| arn.ends_with("/AmazonEKSAutoNodePolicy"));
    principal.account == owner
        && (is_for_nodes || principal.resource.starts_with("role/aws-service-role/"))
}

fn is_admin(opening: &Opening) -> bool {
    let policies = ["/AmazonEKSClusterAdminPolicy", "/AmazonEKSAdminPolicy"];
    opening.get("Policy").is_some_and(|arn| policies.iter().any(|name| arn.ends_with(name)))
        || opening.list("Groups").any(|group| group == "system:masters")
}

/// A node's entry has the groups of its type, which are not its own to choose.
fn entry(principal: &Value, entry_type: &Value, groups: &Value) -> Option<Vec<Opening>> {
    let entry = Opening::of("Entry", principal.as_str()?);
    Some(match entry_type.as_str() {
        None | Some("STANDARD") => vec![entry.clone(), entry.and_list("Groups", groups)],
        Some(node) => vec![entry.and("Type", node)],
    })
}

fn association(principal: &Value, policy: &Value, scope: &Value) -> Option<Opening> {
    let opening = Opening::of("Entry", principal.as_str()?).and("Policy", policy.as_str()?);
    Some(if scope["type"] == "namespace" {
        opening.and_list("Namespaces", &scope["namespaces"])
    } else {
        opening
    })
}

fn each_entry(cluster: &Subject<'_>, replies: &Replies) -> Option<Vec<Value>> {
    let principals = replies.items("ListAccessEntries", Items::List("/accessEntries"))?;
    Some(
        principals
            .iter()
            .map(|arn| json!({ "clusterName": cluster.name, "principalArn": arn }))
            .collect(),
    )
}

fn entries(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let mut openings = Vec::new();
    for reply in replies.pages("DescribeAccessEntry") {
        let own = &reply["accessEntry"];
        openings.extend(entry(&own["principalArn"], &own["type"], &own["kubernetesGroups"])?);
    }
    for page in replies.pages("ListAssociatedAccessPolicies") {
        for policy in Items::Sparse("/associatedAccessPolicies").of(page)? {
            openings.push(association(
                &page["principalArn"],
                &policy["policyArn"],
                &policy["accessScope"],
            )?);
        }
    }
    Some(Found::set(openings))
}

fn about(command: Command, cluster: &Subject<'_>, opening: &Opening) -> Option<Command> {
    Some(command.with("cluster-name", cluster.name).with("principal-arn", opening.get("Entry")?))
}

fn open(cluster: &Subject<'_>, opening: &Opening) -> Option<Command> {
    let command = if let Some(policy) = opening.get("Policy") {
        let scope = match opening.get("Namespaces") {
            Some(_) => {
                let namespaces = Value::from_iter(opening.list("Namespaces"));
                json!({ "type": "namespace", "namespaces": namespaces })
            }
            None => json!({ "type": "cluster" }),
        };
        Command::new("eks associate-access-policy")
            .with("policy-arn", policy)
            .with("access-scope", scope)
    } else if opening.get("Groups").is_some() {
        Command::new("eks update-access-entry")
            .with("kubernetes-groups", Value::from_iter(opening.list("Groups")))
    } else {
        Command::new("eks create-access-entry")
            .with("type", opening.get("Type").unwrap_or("STANDARD"))
    };
    about(command, cluster, opening)
}

fn close(cluster: &Subject<'_>, opening: &Opening, _: Option<&str>) -> Option<Command> {
    let command = if let Some(policy) = opening.get("Policy") {
        Command::new("eks disassociate-access-policy").with("policy-arn", policy)
    } else if opening.get("Groups").is_some() {
        Command::new("eks update-access-entry").with("kubernetes-groups", "[]")
    } else {
        Command::new("eks delete-access-entry")
    };
    about(command, cluster, opening)
}

/// `AWS::EKS::AccessEntry` has its access policies inside.
fn template_entry(own: &Value) -> Vec<Opening> {
    let principal = &own["PrincipalArn"];
    let mut openings = entry(principal, &own["Type"], &own["KubernetesGroups"]).unwrap_or_default();
    for policy in own["AccessPolicies"].as_array().into_iter().flatten() {
        let scope = &policy["AccessScope"];
        let scope = json!({ "type": scope["Type"], "namespaces": scope["Namespaces"] });
        openings.extend(association(principal, &policy["PolicyArn"], &scope));
    }
    openings
}
