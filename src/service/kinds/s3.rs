//! S3 buckets.

use crate::service::model::*;

pub static BUCKET: Service = Service {
    kind: "s3",
    noun: "bucket",
    folder: "s3",
    extent: Extent::Account,
    arn: ArnShape::new("s3:::{name}").with(Naming::Bucket),
    holds: Holds::Policy,
    policy: Some(Kind::S3),
    fetch: Fetch::Code(
        Fetcher::S3,
        Actions { service: "s3", read: &["GetBucketPolicy"], list: &["ListAllMyBuckets"] },
    ),
    terraform: &[
        TerraformType::with_inline("aws_s3_bucket", "bucket", "policy"),
        TerraformType::policy("aws_s3_bucket_policy", "bucket"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::S3::Bucket", "{BucketName}", RefValue::Name),
        CloudFormationType::policy(
            "AWS::S3::BucketPolicy",
            Whose::Property("Bucket"),
            "PolicyDocument",
        ),
    ],
    restore: RESTORE_POLICY,
    tested: Tested::Moto,
};

/// Directory buckets take the same commands.
pub const RESTORE_POLICY: Restore = Restore::Policy {
    put: |bucket, policy| {
        Command::new("s3api put-bucket-policy").with("bucket", bucket.name).with("policy", policy)
    },
    delete: |bucket| Command::new("s3api delete-bucket-policy").with("bucket", bucket.name),
};

/// A bucket's ACL and public access block.
pub static BUCKET_ACCESS: Service = Service {
    kind: "s3-access",
    noun: "bucket",
    folder: "s3-access",
    extent: Extent::Account,
    arn: ArnShape::new("s3:::{name}").with(Naming::Bucket),
    holds: Holds::BucketAccess,
    policy: None,
    fetch: Fetch::Code(
        Fetcher::S3,
        Actions {
            service: "s3",
            read: &["GetBucketAcl", "GetBucketPublicAccessBlock"],
            list: &["ListAllMyBuckets"],
        },
    ),
    terraform: &[
        TerraformType::irregular("aws_s3_bucket_acl"),
        TerraformType::irregular("aws_s3_bucket_public_access_block"),
    ],
    cloudformation: &[CloudFormationType::irregular(
        "AWS::S3::Bucket",
        &["AccessControl", "PublicAccessBlockConfiguration"],
    )],
    restore: Restore::BucketAccess,
    tested: Tested::Moto,
};
