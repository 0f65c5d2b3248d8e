//! Shared machine images, and the block that keeps them from being public.

use serde_json::{Value, json};

use crate::service::api::EC2;
use crate::service::model::*;

pub static IMAGE: Service = Service {
    kind: "ami",
    noun: "image",
    folder: "ami",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}::image/{name}"),
    holds: Holds::Openings(&LAUNCHERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(
                &EC2,
                "DescribeImages",
                |_| json!({ "Owners": ["self"], "IncludeDisabled": true }),
            ),
            Items::List("/Images"),
            |own, image| Item::of_ec2_backup(own, image, &image["ImageId"]),
        )]),
        read: Read::Steps(
            &[Step::new(&EC2, "DescribeImageAttribute", about)
                .missing(&["InvalidAMIID.NotFound", "InvalidAMIID.Unavailable"])],
            launchers,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ami", "id"),
        TerraformType::resource("aws_ami_copy", "id"),
        TerraformType::resource("aws_ami_from_instance", "id"),
        TerraformType::openings(
            "aws_ami_launch_permission",
            Name::Attribute("image_id"),
            &ATTRIBUTES,
            Stating::Some,
            |own| Vec::from_iter(launcher(own, ATTRIBUTES)),
        ),
    ],
    cloudformation: &[],
    restore: Restore::Openings {
        open: |image, opening| Some(modify(image, "Add", opening)),
        close: |image, opening, _| Some(modify(image, "Remove", opening)),
    },
    tested: Tested::Moto,
};

/// An opening has one of these fields, as a launch permission has.
const FIELDS: [&str; 4] = ["UserId", "Group", "OrganizationArn", "OrganizationalUnitArn"];
/// Terraform's name for each field.
const ATTRIBUTES: [&str; 4] =
    ["account_id", "group", "organization_arn", "organizational_unit_arn"];

static LAUNCHERS: Share = Share::new(r#"{"UserId": "111122223333"}"#, |opening, image| {
    let grantee = FIELDS.iter().find_map(|field| opening.just(field))?;
    Some(vec![image.allow(grantee, "ec2:RunInstances")?])
});

fn about(image: &Subject<'_>) -> Value {
    json!({ "ImageId": image.name, "Attribute": "launchPermission" })
}

/// Reads a permission whose fields have these names.
fn launcher(permission: &Value, names: [&str; 4]) -> Option<Opening> {
    FIELDS.iter().zip(names).find_map(|(field, name)| Opening::each(field, &permission[name]).pop())
}

fn launchers(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let all = replies.items("DescribeImageAttribute", Items::List("/LaunchPermissions"))?;
    Found::openings(&all, |permission| launcher(permission, FIELDS))
}

fn modify(image: &Subject<'_>, operation: &str, opening: &Opening) -> Command {
    Command::new("ec2 modify-image-attribute")
        .with("image-id", image.name)
        .with("launch-permission", json!({ operation: [opening] }))
}

pub static BLOCK: Service = Service {
    kind: "ami-block",
    noun: "image block",
    folder: "ami-block",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}::image/{name}").with(Naming::Unrelated),
    holds: Holds::Openings(&STATE),
    policy: None,
    fetch: Fetch::Table {
        list: List::One("images"),
        read: Read::Steps(&[Step::plain(&EC2, GET_STATE)], |_, replies| {
            Found::block_state(&replies.one(GET_STATE)["ImageBlockPublicAccessState"])
        }),
    },
    terraform: &[TerraformType::openings(
        "aws_ec2_image_block_public_access",
        Name::Fixed("images"),
        &["state"],
        Stating::Lasting(r#"{"state": "block-new-sharing"}"#),
        |own| Opening::block_state(&own["state"]),
    )],
    cloudformation: &[],
    restore: Restore::AllOpenings(set_state),
    tested: Tested::Scripted,
};

const GET_STATE: &str = "GetImageBlockPublicAccessState";

static STATE: Share = Share::new(r#"{"Block": "block-new-sharing"}"#, |opening, image| {
    (opening.just("Block")? == "block-new-sharing")
        .then(|| vec![image.deny("ec2:ModifyImageAttribute")])
});

fn set_state(_: &Subject<'_>, declared: &[&Opening], _: &[&Opening]) -> Option<Command> {
    Some(match declared.first() {
        None => Command::new("ec2 disable-image-block-public-access"),
        Some(block) => Command::new("ec2 enable-image-block-public-access")
            .with("image-block-public-access-state", block.get("Block")?),
    })
}
