//! EFS file systems.

use crate::service::model::*;

pub static FILE_SYSTEM: Service = Service {
    kind: "efs",
    noun: "file system",
    folder: "efs",
    extent: Extent::Region,
    arn: ArnShape::new("elasticfilesystem:{region}:{account}:file-system/{name}")
        .with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Efs),
    fetch: Fetch::Code(
        Fetcher::Efs,
        Actions {
            service: "elasticfilesystem",
            read: &["DescribeFileSystemPolicy", "DescribeFileSystems"],
            list: &[],
        },
    ),
    terraform: &[
        TerraformType::resource("aws_efs_file_system", "id"),
        TerraformType::policy("aws_efs_file_system_policy", "file_system_id"),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::EFS::FileSystem",
        "{}",
        RefValue::Name,
        "FileSystemPolicy",
    )],
    restore: Restore::Policy {
        put: |system, policy| {
            Command::new("efs put-file-system-policy")
                .with("file-system-id", system.name)
                .with("policy", policy)
        },
        delete: |system| {
            Command::new("efs delete-file-system-policy").with("file-system-id", system.name)
        },
    },
    tested: Tested::Moto,
};
