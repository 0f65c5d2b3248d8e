//! S3 table buckets and their tables.

use serde_json::{Value, json};

use crate::service::api::S3TABLES;
use crate::service::model::*;

/// A table's ARN has an id in place of its name, so a policy is not held to one ARN.
const KIND: Kind = Kind::Resource(&ResourceKind::new("s3tables", "s3tables", Sees::Service));
const NOT_FOUND: &[&str] = &["NotFoundException"];
const BUCKETS: Listing = Listing::new(
    Step::plain(&S3TABLES, "ListTableBuckets"),
    Items::List("/tableBuckets"),
    |own, bucket| Item::named_if_owned(own, &bucket["ownerAccountId"], &bucket["name"]),
);

pub static BUCKET: Service = Service {
    kind: "s3tables",
    noun: "table bucket",
    folder: "s3tables/bucket",
    extent: Extent::Region,
    arn: ArnShape::new("s3tables:{region}:{account}:bucket/{name}"),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[BUCKETS]),
        read: Read::Policy(
            Step::new(
                &S3TABLES,
                "GetTableBucketPolicy",
                |bucket| json!({ "tableBucketARN": bucket.arn }),
            )
            .none_or_missing(NOT_FOUND),
            "/resourcePolicy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_s3tables_table_bucket", "name"),
        TerraformType::policy_in(
            "aws_s3tables_table_bucket_policy",
            Name::Attribute("table_bucket_arn"),
            "resource_policy",
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource(
            "AWS::S3Tables::TableBucket",
            "{TableBucketName}",
            RefValue::Arn,
        ),
        CloudFormationType::policy(
            "AWS::S3Tables::TableBucketPolicy",
            Whose::Property("TableBucketARN"),
            "ResourcePolicy",
        ),
    ],
    restore: Restore::Policy {
        put: |bucket, policy| {
            Command::new("s3tables put-table-bucket-policy")
                .with("table-bucket-arn", bucket.arn)
                .with("resource-policy", policy)
        },
        delete: |bucket| {
            Command::new("s3tables delete-table-bucket-policy").with("table-bucket-arn", bucket.arn)
        },
    },
    tested: Tested::Scripted,
};

/// A table is named `BUCKET/NAMESPACE/TABLE`.
pub static TABLE: Service = Service {
    kind: "s3tables",
    noun: "table",
    folder: "s3tables/table",
    extent: Extent::Region,
    arn: ArnShape::new("s3tables:{region}:{account}:bucket/{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(
                &S3TABLES,
                "ListTables",
                |bucket| json!({ "tableBucketARN": bucket_arn(bucket, bucket.name) }),
            )
            .missing(NOT_FOUND),
            Items::List("/tables"),
            |bucket, table| {
                joined(&[&bucket.name.into(), &table["namespace"][0], &table["name"]])
                    .map(Item::called)
            },
        )
        .within(&BUCKETS)]),
        read: Read::Policy(
            Step::new(&S3TABLES, "GetTablePolicy", about).none_or_missing(NOT_FOUND),
            "/resourcePolicy",
        ),
    },
    terraform: &[
        TerraformType::new(
            "aws_s3tables_table",
            Declares::Resource { name: IN_NAMESPACE, policy: None },
        ),
        TerraformType::policy_in("aws_s3tables_table_policy", IN_NAMESPACE, "resource_policy"),
    ],
    cloudformation: &[
        CloudFormationType::resource(
            "AWS::S3Tables::Table",
            "{TableBucketARN}/{Namespace}/{TableName}",
            RefValue::Arn,
        ),
        CloudFormationType::policy(
            "AWS::S3Tables::TablePolicy",
            Whose::Property("TableARN"),
            "ResourcePolicy",
        ),
    ],
    restore: Restore::Policy {
        put: |table, policy| {
            command("s3tables put-table-policy", table).with("resource-policy", policy)
        },
        delete: |table| command("s3tables delete-table-policy", table),
    },
    tested: Tested::Scripted,
};

const IN_NAMESPACE: Name = Name::Built(declared_name, "name");

fn declared_name(table: &Value) -> Option<String> {
    let bucket = table["table_bucket_arn"].as_str()?.rsplit(":bucket/").next()?;
    joined(&[&bucket.into(), &table["namespace"], &table["name"]])
}

fn bucket_arn(Subject { partition, region, account, .. }: &Subject<'_>, name: &str) -> String {
    format!("arn:{partition}:s3tables:{region}:{account}:bucket/{name}")
}

/// The bucket's ARN, the namespace and the table's own name.
fn parts<'a>(table: &Subject<'a>) -> (String, &'a str, &'a str) {
    let (place, name) = table.split('/');
    let (bucket, namespace) = place.split_once('/').unwrap_or((place, ""));
    (bucket_arn(table, bucket), namespace, name)
}

fn about(table: &Subject<'_>) -> Value {
    let (bucket, namespace, name) = parts(table);
    json!({ "tableBucketARN": bucket, "namespace": namespace, "name": name })
}

fn command(words: &'static str, table: &Subject<'_>) -> Command {
    let (bucket, namespace, name) = parts(table);
    Command::new(words)
        .with("table-bucket-arn", bucket)
        .with("namespace", namespace)
        .with("name", name)
}
