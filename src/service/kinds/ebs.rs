//! Shared EBS snapshots, and the block that keeps them from being public.

use serde_json::{Value, json};

use crate::service::api::EC2;
use crate::service::model::*;

pub static SNAPSHOT: Service = Service {
    kind: "ebs-snapshot",
    noun: "snapshot",
    folder: "ebs-snapshot",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}::snapshot/{name}"),
    holds: Holds::Openings(&RESTORERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&EC2, "DescribeSnapshots", |_| json!({ "OwnerIds": ["self"] })),
            Items::List("/Snapshots"),
            |own, snapshot| Item::of_ec2_backup(own, snapshot, &snapshot["SnapshotId"]),
        )]),
        read: Read::Steps(
            &[Step::new(&EC2, "DescribeSnapshotAttribute", about)
                .missing(&["InvalidSnapshot.NotFound"])],
            restorers,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ebs_snapshot", "id"),
        TerraformType::resource("aws_ebs_snapshot_copy", "id"),
        TerraformType::resource("aws_ebs_snapshot_import", "id"),
        TerraformType::openings(
            "aws_snapshot_create_volume_permission",
            Name::Attribute("snapshot_id"),
            &["account_id"],
            Stating::Some,
            |own| Opening::each("Account", &own["account_id"]),
        ),
    ],
    cloudformation: &[],
    restore: Restore::Openings {
        open: |snapshot, opening| modify(snapshot, "add", opening),
        close: |snapshot, opening, _| modify(snapshot, "remove", opening),
    },
    tested: Tested::Moto,
};

static RESTORERS: Share = Share::new(Share::ACCOUNT, |opening, snapshot| {
    snapshot.allow_account(opening, "ec2:CreateVolume")
});

fn about(snapshot: &Subject<'_>) -> Value {
    json!({ "SnapshotId": snapshot.name, "Attribute": "createVolumePermission" })
}

fn restorers(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let all =
        replies.items("DescribeSnapshotAttribute", Items::List("/CreateVolumePermissions"))?;
    Found::openings(&all, |one| {
        Some(Opening::of("Account", one["UserId"].as_str().or(one["Group"].as_str())?))
    })
}

fn modify(snapshot: &Subject<'_>, operation: &str, opening: &Opening) -> Option<Command> {
    let account = opening.get("Account")?;
    let command = Command::new("ec2 modify-snapshot-attribute --attribute createVolumePermission")
        .with("snapshot-id", snapshot.name)
        .with("operation-type", operation);
    Some(command.with(if account == "all" { "group-names" } else { "user-ids" }, account))
}

pub static BLOCK: Service = Service {
    kind: "ebs-block",
    noun: "snapshot block",
    folder: "ebs-block",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}::snapshot/{name}").with(Naming::Unrelated),
    holds: Holds::Openings(&STATE),
    policy: None,
    fetch: Fetch::Table {
        list: List::One("snapshots"),
        read: Read::Steps(&[Step::plain(&EC2, GET_STATE)], |_, replies| {
            Found::block_state(&replies.one(GET_STATE)["State"])
        }),
    },
    terraform: &[TerraformType::openings(
        "aws_ebs_snapshot_block_public_access",
        Name::Fixed("snapshots"),
        &["state"],
        Stating::Overwriting(r#"{"state": "block-all-sharing"}"#),
        |own| Opening::block_state(&own["state"]),
    )],
    cloudformation: &[CloudFormationType::openings(
        "AWS::EC2::SnapshotBlockPublicAccess",
        Whose::Fixed("snapshots"),
        &["State"],
        |own| Opening::block_state(&own["State"]),
    )],
    restore: Restore::AllOpenings(set_state),
    tested: Tested::Scripted,
};

const GET_STATE: &str = "GetSnapshotBlockPublicAccessState";

static STATE: Share = Share::new(r#"{"Block": "block-all-sharing"}"#, |opening, snapshot| {
    let new_shares = snapshot.deny("ec2:ModifySnapshotAttribute");
    match opening.just("Block")? {
        "block-new-sharing" => Some(vec![new_shares]),
        "block-all-sharing" => Some(vec![new_shares, snapshot.deny("ec2:CreateVolume")]),
        _ => None,
    }
});

fn set_state(_: &Subject<'_>, declared: &[&Opening], _: &[&Opening]) -> Option<Command> {
    Some(match declared.first() {
        None => Command::new("ec2 disable-snapshot-block-public-access"),
        Some(block) => Command::new("ec2 enable-snapshot-block-public-access")
            .with("state", block.get("Block")?),
    })
}
