//! The properties by which a resource names a role or user to act as.

use std::sync::LazyLock;

use serde_json::Value;

use super::template::members;

pub const ACCESS_KEY: &str = "AWS::IAM::AccessKey";

/// Properties that name the role that a workload runs as, in whatever type has them.
const ROLE_PROPERTIES: [&str; 9] = [
    "ExecutionRole",
    "ExecutionRoleArn",
    "IamInstanceProfile",
    "NodeRole",
    "Role",
    "RoleArn",
    "ServiceRole",
    "ServiceRoleArn",
    "TaskRoleArn",
];

/// The properties of a resource that say which identity it lets someone act as.
pub fn identity_properties<'a>(
    type_name: &str,
    written: &'a Value,
) -> Vec<(&'a String, &'a Value)> {
    static PASSWORD: LazyLock<Value> = LazyLock::new(|| "a password".into());
    let each = members(written).filter_map(|(name, value)| match (type_name, name.as_str()) {
        ("AWS::IAM::InstanceProfile", "Roles") | (ACCESS_KEY, "UserName") => Some((name, value)),
        // The password itself is never evaluated, so it can reach no report.
        ("AWS::IAM::User", "LoginProfile") => Some((name, &*PASSWORD)),
        (_, own) => ROLE_PROPERTIES.contains(&own).then_some((name, value)),
    });
    each.collect()
}
