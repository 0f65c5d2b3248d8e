//! S3 directory buckets, whose actions and ARNs are not those of S3.

use serde_json::{Value, json};

use crate::service::api::S3EXPRESS;
use crate::service::model::*;

pub static DIRECTORY_BUCKET: Service = Service {
    kind: "s3express",
    noun: "directory bucket",
    folder: "s3express",
    extent: Extent::Region,
    arn: ArnShape::new("s3express:{region}:{account}:bucket/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("s3express", "s3express", Sees::Service))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&S3EXPRESS, "ListDirectoryBuckets"),
            Items::List("/Buckets"),
            bucket,
        )]),
        read: Read::Policy(
            Step::new(&S3EXPRESS, "GetBucketPolicy", |bucket| json!({ "Bucket": bucket.name }))
                .none(&["NoSuchBucketPolicy"])
                .missing(&["NoSuchBucket"]),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_s3_directory_bucket", "bucket"),
        TerraformType::policy("aws_s3_bucket_policy", "bucket").only_if(is_on_directory_bucket),
    ],
    cloudformation: &[
        CloudFormationType::resource(
            "AWS::S3Express::DirectoryBucket",
            "{BucketName}",
            RefValue::Name,
        ),
        CloudFormationType::policy(
            "AWS::S3Express::BucketPolicy",
            Whose::Property("Bucket"),
            "PolicyDocument",
        ),
    ],
    restore: super::s3::RESTORE_POLICY,
    tested: Tested::Scripted,
};

const SUFFIX: &str = "--x-s3";

/// An emulator answers with its ordinary buckets.
fn bucket(_: &Subject<'_>, bucket: &Value) -> Option<Item> {
    let name = bucket["Name"].as_str()?;
    Some(if name.ends_with(SUFFIX) { Item::called(name) } else { Item::Other })
}

/// While the bucket's id is unknown, the policy's own words tell.
fn is_on_directory_bucket(resource: &Value) -> bool {
    let [bucket, policy] =
        ["bucket", "policy"].map(|name| resource[name].as_str().unwrap_or_default());
    bucket.ends_with(SUFFIX) || (bucket == PLACEHOLDER && policy.contains("\"s3express:"))
}
