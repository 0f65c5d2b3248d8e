//! IAM Identity Center: permission sets, and who holds each in which account.

use serde_json::{Value, json};

use crate::service::api::SSO_ADMIN;
use crate::service::model::*;

/// A set is named `INSTANCE/SET`, by the two ids in its ARN.
pub static PERMISSION_SET: Service = Service {
    kind: "sso",
    noun: "permission set",
    folder: "sso",
    extent: Extent::Region,
    arn: ArnShape::new("sso:::permissionSet/{name}"),
    holds: Holds::Identity,
    policy: Some(Kind::Identity),
    fetch: Fetch::Table {
        list: List::Calls(&[
            SETS.within(&OWN_INSTANCES),
            Listing { step: LIST_SETS.if_denied(Denial::MeansNone), ..SETS }
                .within(&OTHERS_INSTANCES)
                .only_in_lone_account(),
        ]),
        read: Read::Steps(
            &[
                Step::new(&SSO_ADMIN, INLINE, about).missing(NOT_FOUND),
                Step::new(&SSO_ADMIN, MANAGED, about),
                Step::new(&SSO_ADMIN, REFERENCES, about),
                Step::new(&SSO_ADMIN, BOUNDARY, about).none(NOT_FOUND).none_if_unsupported(),
            ],
            policies,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ssoadmin_permission_set", "arn"),
        TerraformType::new(
            "aws_ssoadmin_permission_set_inline_policy",
            Declares::InlinePolicy { target: SET, attribute: "inline_policy" },
        ),
        attachments("aws_ssoadmin_managed_policy_attachment", "managed_policy_arn", declared_arns),
        attachments(
            "aws_ssoadmin_managed_policy_attachments_exclusive",
            "managed_policy_arns",
            declared_arns,
        ),
        attachments(
            "aws_ssoadmin_customer_managed_policy_attachment",
            "customer_managed_policy_reference",
            declared_references,
        ),
        attachments(
            "aws_ssoadmin_customer_managed_policy_attachments_exclusive",
            "customer_managed_policy_reference",
            declared_references,
        ),
        attachments(
            "aws_ssoadmin_permissions_boundary_attachment",
            "permissions_boundary",
            declared_boundary,
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::SSO::PermissionSet", "{}", RefValue::Arn),
        CloudFormationType {
            name: "AWS::SSO::PermissionSet",
            states: States::PermissionSet { properties: &PROPERTIES, read: template_set },
        },
    ],
    restore: Restore::PermissionSet,
    tested: Tested::Moto,
};

const SET: Name = Name::Attribute("permission_set_arn");
const INLINE: &str = "GetInlinePolicyForPermissionSet";
const MANAGED: &str = "ListManagedPoliciesInPermissionSet";
const REFERENCES: &str = "ListCustomerManagedPolicyReferencesInPermissionSet";
const BOUNDARY: &str = "GetPermissionsBoundaryForPermissionSet";
const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];
const PROPERTIES: [&str; 4] =
    ["InlinePolicy", "ManagedPolicies", "CustomerManagedPolicyReferences", "PermissionsBoundary"];

const LIST_SETS: Step = Step::new(&SSO_ADMIN, "ListPermissionSets", |instance| {
    let arn = format!("arn:{}:sso:::instance/{}", instance.partition, instance.name);
    json!({ "InstanceArn": arn })
});
const SETS: Listing = Listing::new(LIST_SETS, Items::Sparse("/PermissionSets"), |_, arn| {
    Item::named_after(":permissionSet/", arn)
});

const LIST_INSTANCES: Step = Step::plain(&SSO_ADMIN, "ListInstances");
static OWN_INSTANCES: Listing =
    Listing::new(LIST_INSTANCES, Items::List("/Instances"), |own, one| {
        if is_of_another(own, one) { Some(Item::Other) } else { instance(own, one) }
    });
/// Every member of an organization is told of its instance. Besides the owner, only a delegated
/// administrator may read that instance, and only trying tells whether an account is one.
static OTHERS_INSTANCES: Listing =
    Listing::new(LIST_INSTANCES, Items::List("/Instances"), |own, one| {
        if is_of_another(own, one) { instance(own, one) } else { Some(Item::Other) }
    });

fn is_of_another(own: &Subject<'_>, instance: &Value) -> bool {
    instance["OwnerAccountId"].as_str().is_some_and(|owner| owner != own.account)
}

/// An instance is also listed in each region that it is replicated to, with the same sets.
fn instance(own: &Subject<'_>, instance: &Value) -> Option<Item> {
    if instance["PrimaryRegion"].as_str().is_some_and(|primary| primary != own.region) {
        return Some(Item::Other);
    }
    Item::named_after(":instance/", &instance["InstanceArn"])
}

const fn attachments(
    type_name: &'static str,
    attribute: &'static str,
    read: fn(&Value) -> PermissionSet,
) -> TerraformType {
    TerraformType::new(type_name, Declares::Attachments { target: SET, attribute, read })
}

fn about(set: &Subject<'_>) -> Value {
    json!({ "InstanceArn": permission_set_instance(set.arn), "PermissionSetArn": set.arn })
}

/// A customer's policy is whichever one has this name and path in the account that is entered.
fn reference_arn(name: &Value, path: &Value) -> Option<String> {
    Some(format!("arn:aws:iam::*:policy{}{}", path.as_str().unwrap_or("/"), name.as_str()?))
}

fn policies(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let mut set = PermissionSet::default();
    if let Found::Policy(text) = Found::optional_policy(&replies.one(INLINE)["InlinePolicy"])? {
        set.inline = Some(text);
    }
    for policy in replies.items(MANAGED, Items::Sparse("/AttachedManagedPolicies"))? {
        set.attached.push(policy["Arn"].as_str()?.to_owned());
    }
    for policy in replies.items(REFERENCES, Items::Sparse("/CustomerManagedPolicyReferences"))? {
        set.attached.push(reference_arn(&policy["Name"], &policy["Path"])?);
    }
    let boundary = &replies.one(BOUNDARY)["PermissionsBoundary"];
    let reference = &boundary["CustomerManagedPolicyReference"];
    let of_aws = boundary["ManagedPolicyArn"].as_str().map(str::to_owned);
    set.boundary = of_aws.or_else(|| reference_arn(&reference["Name"], &reference["Path"]));
    Some(Found::PermissionSet(set))
}

fn declared_arns(arns: &Value) -> PermissionSet {
    PermissionSet { attached: texts(arns).map(str::to_owned).collect(), ..PermissionSet::default() }
}

fn declared_references(blocks: &Value) -> PermissionSet {
    let blocks = blocks.as_array().into_iter().flatten();
    let attached = blocks.filter_map(|block| reference_arn(&block["name"], &block["path"]));
    PermissionSet { attached: attached.collect(), ..PermissionSet::default() }
}

fn declared_boundary(blocks: &Value) -> PermissionSet {
    let of_aws = texts(&blocks[0]["managed_policy_arn"]).next().map(str::to_owned);
    let of_customer =
        declared_references(&blocks[0]["customer_managed_policy_reference"]).attached.pop();
    PermissionSet { boundary: of_aws.or(of_customer), ..PermissionSet::default() }
}

pub static ASSIGNMENTS: Service = Service {
    kind: "sso-assignment",
    noun: "permission set",
    folder: "sso-assignment",
    extent: Extent::Region,
    arn: ArnShape::new("sso:::permissionSet/{name}"),
    holds: Holds::Openings(&HOLDERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::SideOf(&PERMISSION_SET.fetch, |_| true),
        read: Read::Steps(
            &[
                Step::new(&SSO_ADMIN, ACCOUNTS, about).missing(NOT_FOUND),
                Step::each(&SSO_ADMIN, "ListAccountAssignments", in_each_account),
            ],
            assignments,
        ),
    },
    terraform: &[TerraformType::openings(
        "aws_ssoadmin_account_assignment",
        SET,
        &["principal_type", "principal_id", "target_id"],
        Stating::Some,
        |own| {
            Vec::from_iter(assignment(
                &own["principal_type"],
                &own["principal_id"],
                &own["target_id"],
            ))
        },
    )],
    cloudformation: &[CloudFormationType::openings(
        "AWS::SSO::Assignment",
        Whose::Property("PermissionSetArn"),
        &["PrincipalType", "PrincipalId", "TargetId"],
        |own| {
            Vec::from_iter(assignment(&own["PrincipalType"], &own["PrincipalId"], &own["TargetId"]))
        },
    )],
    restore: Restore::Openings {
        open: |set, opening| assign("sso-admin create-account-assignment", set, opening),
        close: |set, opening, _| assign("sso-admin delete-account-assignment", set, opening),
    },
    tested: Tested::Moto,
};

const ACCOUNTS: &str = "ListAccountsForProvisionedPermissionSet";

static HOLDERS: Share =
    Share::new(r#"{"Account": "111122223333", "Group": "GROUP-ID"}"#, |opening, set| {
        let (field, id) = holder(opening)?;
        let mut statement = set.allow(set.owner, "sso:GetRoleCredentials")?;
        statement["Resource"] = format!("arn:aws:sso:::account/{}", opening.get("Account")?).into();
        statement["Condition"]["StringEquals"][format!("identitystore:{field}Id")] = id.into();
        Some(vec![statement])
    });

/// `Group` or `User`, and the id.
fn holder(opening: &Opening) -> Option<(&'static str, &str)> {
    let holder =
        ["Group", "User"].into_iter().find_map(|field| Some((field, opening.get(field)?)))?;
    opening.has_only(&["Account", holder.0]).then_some(holder)
}

fn assignment(principal_type: &Value, id: &Value, account: &Value) -> Option<Opening> {
    let field = if principal_type == "USER" { "User" } else { "Group" };
    Some(Opening::of("Account", account.as_str()?).and(field, id.as_str()?))
}

fn in_each_account(set: &Subject<'_>, replies: &Replies) -> Option<Vec<Value>> {
    let input = |account| {
        let mut input = about(set);
        input["AccountId"] = account;
        input
    };
    Some(replies.items(ACCOUNTS, Items::Sparse("/AccountIds"))?.into_iter().map(input).collect())
}

fn assignments(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let all = replies.items("ListAccountAssignments", Items::Sparse("/AccountAssignments"))?;
    Found::openings(&all, |own| {
        assignment(&own["PrincipalType"], &own["PrincipalId"], &own["AccountId"])
    })
}

fn assign(words: &'static str, set: &Subject<'_>, opening: &Opening) -> Option<Command> {
    let (field, id) = holder(opening)?;
    let command = Command::new(words)
        .with("instance-arn", permission_set_instance(set.arn))
        .with("permission-set-arn", set.arn)
        .with("target-type", "AWS_ACCOUNT")
        .with("target-id", opening.get("Account")?)
        .with("principal-type", field.to_uppercase())
        .with("principal-id", id);
    Some(command)
}

fn template_set(own: &Value) -> PermissionSet {
    let reference = |policy: &Value| reference_arn(&policy["Name"], &policy["Path"]);
    let references = own["CustomerManagedPolicyReferences"].as_array().into_iter().flatten();
    let boundary = &own["PermissionsBoundary"];
    let of_aws = boundary["ManagedPolicyArn"].as_str().map(str::to_owned);
    PermissionSet {
        inline: own
            .get("InlinePolicy")
            .map(|policy| policy.as_str().map_or_else(|| policy.to_string(), str::to_owned)),
        attached: texts(&own["ManagedPolicies"])
            .map(str::to_owned)
            .chain(references.filter_map(reference))
            .collect(),
        boundary: of_aws.or_else(|| reference(&boundary["CustomerManagedPolicyReference"])),
    }
}
