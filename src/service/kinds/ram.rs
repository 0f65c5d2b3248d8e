//! Resource Access Manager shares.

use serde_json::{Value, json};

use crate::service::api::RAM;
use crate::service::model::*;

pub static SHARE: Service = Service {
    kind: "ram",
    noun: "resource share",
    folder: "ram",
    extent: Extent::Region,
    arn: ArnShape::new("ram:{region}:{account}:resource-share/{name}"),
    holds: Holds::Openings(&MEMBERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&RAM, SHARES, |_| json!({ "resourceOwner": "SELF" })),
            Items::List("/resourceShares"),
            listed_share,
        )]),
        read: Read::Steps(
            &[
                Step::new(
                    &RAM,
                    SHARES,
                    |share| json!({ "resourceOwner": "SELF", "resourceShareArns": [share.arn] }),
                )
                .missing(UNKNOWN),
                Step::each(&RAM, ASSOCIATIONS, of_both_types).missing(UNKNOWN),
                Step::new(&RAM, PERMISSIONS, |share| json!({ "resourceShareArn": share.arn }))
                    .missing(UNKNOWN)
                    .none_if_unsupported(),
            ],
            members,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ram_resource_share", "arn"),
        TerraformType::openings(
            "aws_ram_resource_share",
            Name::Attribute("arn"),
            &["allow_external_principals", "permission_arns"],
            Stating::Some,
            |share| {
                [
                    external(&share["allow_external_principals"]),
                    Opening::each("Permission", &share["permission_arns"]),
                ]
                .concat()
            },
        ),
        TerraformType::openings(
            "aws_ram_principal_association",
            IN_SHARE,
            &["principal"],
            Stating::Some,
            |own| Opening::each("Principal", &own["principal"]),
        ),
        TerraformType::openings(
            "aws_ram_resource_association",
            IN_SHARE,
            &["resource_arn"],
            Stating::Some,
            |own| Opening::each("Resource", &own["resource_arn"]),
        ),
        TerraformType::openings(
            "aws_ram_resource_share_associations_exclusive",
            IN_SHARE,
            &["principals", "resource_arns"],
            Stating::Some,
            |own| {
                [
                    Opening::each("Principal", &own["principals"]),
                    Opening::each("Resource", &own["resource_arns"]),
                ]
                .concat()
            },
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::RAM::ResourceShare", "{}", RefValue::Arn),
        CloudFormationType::openings(
            "AWS::RAM::ResourceShare",
            Whose::Own,
            &["AllowExternalPrincipals", "PermissionArns", "Principals", "ResourceArns"],
            template_members,
        ),
        CloudFormationType::openings(
            "AWS::RAM::PrincipalAssociation",
            Whose::Property("ResourceShareArn"),
            &["Principal"],
            |own| Opening::each("Principal", &own["Principal"]),
        ),
    ],
    restore: Restore::Openings { open, close },
    tested: Tested::Moto,
};

const SHARES: &str = "GetResourceShares";
const ASSOCIATIONS: &str = "GetResourceShareAssociations";
const PERMISSIONS: &str = "ListResourceSharePermissions";
const UNKNOWN: &[&str] = &["UnknownResourceException"];
const IN_SHARE: Name = Name::Attribute("resource_share_arn");
const EXTERNAL: &str = "AllowExternalPrincipals";

/// An opening is a `Principal`, a `Resource`, a `Permission`, or `AllowExternalPrincipals`.
static MEMBERS: Share = Share {
    // RAM adds the default permission of a type with the first resource of that type.
    is_automatic: |opening, _| {
        opening.get("Permission").is_some_and(|arn| arn.contains("::aws:permission/AWSRAMDefault"))
    },
    tells_whom: |openings| openings.iter().any(|opening| opening.get("Principal").is_some()),
    ..Share::new(r#"{"Principal": "111122223333"}"#, statements)
};

/// Every principal of the share gains each resource and each permission.
fn statements(opening: &Opening, share: &Shared<'_>) -> Option<Vec<Value>> {
    let (action, resource) = match opening.only()? {
        ("Principal", principal) => {
            return Some(vec![share.allow(principal, "ram:AcceptResourceShareInvitation")?]);
        }
        (EXTERNAL, "true") => {
            return Some(vec![share.allow(share.owner, "ram:AssociateResourceShare")?]);
        }
        ("Resource", arn) => ("ram:ListResources", arn),
        ("Permission", arn) => ("ram:GetPermission", arn),
        _ => return None,
    };
    let principals = share.openings.iter().filter_map(|other| other.get("Principal"));
    let each = principals.chain([share.owner]).map(|principal| {
        let mut statement = share.allow(principal, action)?;
        statement["Resource"] = resource.into();
        Some(statement)
    });
    each.collect()
}

/// A deleted share stays listed for a while. One that mirrors a resource's policy is RAM's own.
fn listed_share(_: &Subject<'_>, share: &Value) -> Option<Item> {
    if share["status"] == "DELETED" {
        return Some(Item::Other);
    }
    let item = Item::named_after(":resource-share/", &share["resourceShareArn"])?;
    Some(item.aws_owned_if(share["featureSet"] == "CREATED_FROM_POLICY"))
}

fn of_both_types(share: &Subject<'_>, _: &Replies) -> Option<Vec<Value>> {
    let input = |of| json!({ "associationType": of, "resourceShareArns": [share.arn] });
    Some(vec![input("PRINCIPAL"), input("RESOURCE")])
}

fn external(is_allowed: &Value) -> Vec<Opening> {
    if is_allowed == true { vec![Opening::of(EXTERNAL, "true")] } else { Vec::new() }
}

fn members(share: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let is_own = |item: &&Value| item["resourceShareArn"] == share.arn;
    let shares = replies.items(SHARES, Items::List("/resourceShares"))?;
    let Some(own) = shares.iter().filter(is_own).find(|own| own["status"] != "DELETED") else {
        return Some(Found::Missing);
    };
    let mut members = external(&own["allowExternalPrincipals"]);
    let associations = replies.items(ASSOCIATIONS, Items::List("/resourceShareAssociations"))?;
    for association in associations.iter().filter(is_own) {
        if !matches!(association["status"].as_str()?, "DISASSOCIATED" | "FAILED") {
            let field = if association["associationType"] == "PRINCIPAL" {
                "Principal"
            } else {
                "Resource"
            };
            members.push(Opening::of(field, association["associatedEntity"].as_str()?));
        }
    }
    for permission in replies.items(PERMISSIONS, Items::Sparse("/permissions"))? {
        members.push(Opening::of("Permission", permission["arn"].as_str()?));
    }
    Some(Found::set(members))
}

fn open(share: &Subject<'_>, opening: &Opening) -> Option<Command> {
    let words = [
        "ram associate-resource-share",
        "ram associate-resource-share-permission",
        "ram update-resource-share --allow-external-principals",
    ];
    command(words, share, opening)
}

fn close(share: &Subject<'_>, opening: &Opening, _: Option<&str>) -> Option<Command> {
    let words = [
        "ram disassociate-resource-share",
        "ram disassociate-resource-share-permission",
        "ram update-resource-share --no-allow-external-principals",
    ];
    command(words, share, opening)
}

fn command(
    [member, permission, setting]: [&'static str; 3],
    share: &Subject<'_>,
    opening: &Opening,
) -> Option<Command> {
    let command = match opening.only()? {
        ("Principal", principal) => Command::new(member).with("principals", principal),
        ("Resource", arn) => Command::new(member).with("resource-arns", arn),
        ("Permission", arn) => Command::new(permission).with("permission-arn", arn),
        _ => Command::new(setting),
    };
    Some(command.with("resource-share-arn", share.arn))
}

/// A share allows external principals unless it says otherwise.
fn template_members(share: &Value) -> Vec<Opening> {
    let is_closed = share[EXTERNAL] == false || share[EXTERNAL] == "false";
    [
        external(&Value::Bool(!is_closed)),
        Opening::each("Permission", &share["PermissionArns"]),
        Opening::each("Principal", &share["Principals"]),
        Opening::each("Resource", &share["ResourceArns"]),
    ]
    .concat()
}
