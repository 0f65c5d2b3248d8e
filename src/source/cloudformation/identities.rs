//! The properties by which a resource names a role or user to act as.

use std::sync::LazyLock;

use serde_json::Value;

use super::template::members;

pub const ACCESS_KEY: &str = "AWS::IAM::AccessKey";
pub const INSTANCE_PROFILE: &str = "AWS::IAM::InstanceProfile";

/// Properties that name the role that a workload runs as, in whatever type has them.
const ROLE_PROPERTIES: [&str; 13] = [
    "ExecutionRole",
    "ExecutionRoleArn",
    "IamInstanceProfile",
    "InstanceRole",
    "InstanceRoleArn",
    "JobFlowRole",
    "JobRoleArn",
    "NodeRole",
    "Role",
    "RoleArn",
    "ServiceRole",
    "ServiceRoleArn",
    "TaskRoleArn",
];

/// Properties whose keys are the user's own words.
const FREE_FORM: [&str; 8] = [
    "Body",
    "Content",
    "Definition",
    "DefinitionSubstitutions",
    "Environment",
    "Parameters",
    "Tags",
    "Variables",
];

/// The properties of a resource that say which identity it lets someone act as, by their paths.
pub fn identity_properties<'a>(type_name: &str, written: &'a Value) -> Vec<(String, &'a Value)> {
    static PASSWORD: LazyLock<Value> = LazyLock::new(|| "a password".into());
    let mut found = Vec::new();
    for (name, value) in members(written) {
        match (type_name, name.as_str()) {
            (INSTANCE_PROFILE, "Roles")
            | (ACCESS_KEY, "UserName")
            | ("AWS::EKS::AccessEntry", "Username") => {
                found.push((name.clone(), value));
            }
            // The password itself is never evaluated, so it can reach no report.
            ("AWS::IAM::User", "LoginProfile") => found.push((name.clone(), &*PASSWORD)),
            (_, own) if ROLE_PROPERTIES.contains(&own) => found.push((name.clone(), value)),
            (_, own) if !FREE_FORM.contains(&own) && !own.starts_with("Fn::") => {
                let inner = identity_properties("", value).into_iter();
                found.extend(inner.map(|(path, value)| (format!("{name}.{path}"), value)));
            }
            _ => {}
        }
    }
    found
}
