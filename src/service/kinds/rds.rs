//! Shared snapshots of RDS instances and clusters.

use serde_json::{Value, json};

use crate::service::api::RDS;
use crate::service::model::*;

/// Only a manual snapshot can be shared.
pub static SNAPSHOT: Service = Service {
    kind: "rds-snapshot",
    noun: "snapshot",
    folder: "rds-snapshot/instance",
    extent: Extent::Region,
    arn: ArnShape::new("rds:{region}:{account}:snapshot:{name}"),
    holds: Holds::Openings(&INSTANCE_RESTORERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&RDS, "DescribeDBSnapshots", manual),
            Items::List("/DBSnapshots"),
            |_, own| Item::named(&own["DBSnapshotIdentifier"]),
        )]),
        read: Read::Steps(
            &[Step::new(
                &RDS,
                "DescribeDBSnapshotAttributes",
                |own| json!({ "DBSnapshotIdentifier": own.name }),
            )
            .missing(&["DBSnapshotNotFound"])],
            |_, replies| {
                let reply = replies.one("DescribeDBSnapshotAttributes");
                restorers(&reply["DBSnapshotAttributesResult"]["DBSnapshotAttributes"])
            },
        ),
    },
    terraform: &[
        TerraformType::resource("aws_db_snapshot", "db_snapshot_identifier"),
        shared_accounts("aws_db_snapshot", "db_snapshot_identifier"),
        TerraformType::resource("aws_db_snapshot_copy", "target_db_snapshot_identifier"),
        shared_accounts("aws_db_snapshot_copy", "target_db_snapshot_identifier"),
    ],
    cloudformation: &[],
    restore: Restore::Openings {
        open: |own, opening| modify(of_instance(own), "values-to-add", opening),
        close: |own, opening, _| modify(of_instance(own), "values-to-remove", opening),
    },
    tested: Tested::Moto,
};

pub static CLUSTER_SNAPSHOT: Service = Service {
    kind: "rds-snapshot",
    noun: "cluster snapshot",
    folder: "rds-snapshot/cluster",
    extent: Extent::Region,
    arn: ArnShape::new("rds:{region}:{account}:cluster-snapshot:{name}"),
    holds: Holds::Openings(&CLUSTER_RESTORERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&RDS, "DescribeDBClusterSnapshots", manual),
            Items::List("/DBClusterSnapshots"),
            |_, own| Item::named(&own["DBClusterSnapshotIdentifier"]),
        )]),
        read: Read::Steps(
            &[Step::new(
                &RDS,
                "DescribeDBClusterSnapshotAttributes",
                |own| json!({ "DBClusterSnapshotIdentifier": own.name }),
            )
            .missing(&["DBClusterSnapshotNotFoundFault"])],
            |_, replies| {
                let reply = replies.one("DescribeDBClusterSnapshotAttributes");
                let result = &reply["DBClusterSnapshotAttributesResult"];
                restorers(&result["DBClusterSnapshotAttributes"])
            },
        ),
    },
    terraform: &[
        TerraformType::resource("aws_db_cluster_snapshot", "db_cluster_snapshot_identifier"),
        shared_accounts("aws_db_cluster_snapshot", "db_cluster_snapshot_identifier"),
        TerraformType::resource(
            "aws_rds_cluster_snapshot_copy",
            "target_db_cluster_snapshot_identifier",
        ),
        shared_accounts("aws_rds_cluster_snapshot_copy", "target_db_cluster_snapshot_identifier"),
    ],
    cloudformation: &[],
    restore: Restore::Openings {
        open: |own, opening| modify(of_cluster(own), "values-to-add", opening),
        close: |own, opening, _| modify(of_cluster(own), "values-to-remove", opening),
    },
    tested: Tested::Moto,
};

static INSTANCE_RESTORERS: Share = Share::new(Share::ACCOUNT, |opening, snapshot| {
    snapshot.allow_account(opening, "rds:RestoreDBInstanceFromDBSnapshot")
});
static CLUSTER_RESTORERS: Share = Share::new(Share::ACCOUNT, |opening, snapshot| {
    snapshot.allow_account(opening, "rds:RestoreDBClusterFromSnapshot")
});

fn manual(_: &Subject<'_>) -> Value {
    json!({ "SnapshotType": "manual" })
}

fn restorers(attributes: &Value) -> Option<Found> {
    let restore = attributes.as_array()?.iter().filter(|own| own["AttributeName"] == "restore");
    Some(Found::set(restore.flat_map(|own| Opening::each("Account", &own["AttributeValues"]))))
}

const fn shared_accounts(type_name: &'static str, name: &'static str) -> TerraformType {
    TerraformType::openings(
        type_name,
        Name::Attribute(name),
        &["shared_accounts"],
        Stating::All,
        |own| Opening::each("Account", &own["shared_accounts"]),
    )
}

fn of_instance(snapshot: &Subject<'_>) -> Command {
    Command::new("rds modify-db-snapshot-attribute").with("db-snapshot-identifier", snapshot.name)
}

fn of_cluster(snapshot: &Subject<'_>) -> Command {
    Command::new("rds modify-db-cluster-snapshot-attribute")
        .with("db-cluster-snapshot-identifier", snapshot.name)
}

fn modify(command: Command, option: &'static str, opening: &Opening) -> Option<Command> {
    Some(command.with("attribute-name", "restore").with(option, opening.get("Account")?))
}
