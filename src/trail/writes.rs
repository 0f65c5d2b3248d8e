//! The calls that change each type of target, as CloudTrail names them.

use self::Change::{Deletes, EditsStatement, Other, Puts};
use crate::inventory::aws::{Content, TargetType};
use crate::service::{Command, PolicyChange, Restore, Subject};

/// What a call does to its target's policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It replaces the policy with the one among its parameters. With none there, it is about
    /// some other attribute.
    Puts,
    /// It removes the policy, or the whole resource.
    Deletes,
    /// It adds or removes the statement whose Sid is in this parameter.
    EditsStatement(&'static str),
    /// The record does not show the result.
    Other,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub operation: String,
    /// The parameter that names the target. `None` if any may.
    pub names_target: Option<&'static str>,
    pub change: Change,
}

impl Write {
    pub fn new(operation: impl Into<String>, names_target: &'static str, change: Change) -> Self {
        Self { operation: operation.into(), names_target: Some(names_target), change }
    }

    /// `ecr set-repository-policy` is logged as `SetRepositoryPolicy`.
    fn of_command(command: &Command, change: Change) -> Self {
        let words = command.words.split(' ').nth(1).unwrap_or_default().split('-');
        let capitalised = |word: &str| match word {
            "db" | "saml" => word.to_uppercase(),
            _ => word
                .char_indices()
                .map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter })
                .collect(),
        };
        Self { operation: words.map(capitalised).collect(), names_target: None, change }
    }
}

/// The writes that a type's restore commands do not tell.
const LISTED: &[(TargetType, &str, &str, Change)] = &[
    (TargetType::Bucket, "PutBucketPolicy", "bucketName", Puts),
    (TargetType::Bucket, "DeleteBucketPolicy", "bucketName", Deletes),
    (TargetType::Bucket, "DeleteBucket", "bucketName", Deletes),
    (TargetType::FileSystem, "PutFileSystemPolicy", "fileSystemId", Puts),
    (TargetType::FileSystem, "DeleteFileSystemPolicy", "fileSystemId", Deletes),
    (TargetType::FileSystem, "DeleteFileSystem", "fileSystemId", Deletes),
    (TargetType::Topic, "SetTopicAttributes", "topicArn", Puts),
    (TargetType::Topic, "CreateTopic", "name", Puts),
    (TargetType::Topic, "AddPermission", "topicArn", EditsStatement("label")),
    (TargetType::Topic, "RemovePermission", "topicArn", EditsStatement("label")),
    (TargetType::Topic, "DeleteTopic", "topicArn", Deletes),
    (TargetType::Queue, "SetQueueAttributes", "queueUrl", Puts),
    (TargetType::Queue, "CreateQueue", "queueName", Puts),
    (TargetType::Queue, "AddPermission", "queueUrl", EditsStatement("label")),
    (TargetType::Queue, "RemovePermission", "queueUrl", EditsStatement("label")),
    (TargetType::Queue, "DeleteQueue", "queueUrl", Deletes),
    (TargetType::Key, "PutKeyPolicy", "keyId", Puts),
    (TargetType::Key, "CreateKey", "keyId", Puts),
    (TargetType::Key, "ScheduleKeyDeletion", "keyId", Deletes),
    (TargetType::Repository, "SetRepositoryPolicy", "repositoryName", Puts),
    (TargetType::Repository, "DeleteRepositoryPolicy", "repositoryName", Deletes),
    (TargetType::Repository, "DeleteRepository", "repositoryName", Deletes),
    (TargetType::Secret, "PutResourcePolicy", "secretId", Puts),
    (TargetType::Secret, "DeleteResourcePolicy", "secretId", Deletes),
    (TargetType::Secret, "DeleteSecret", "secretId", Deletes),
    (
        TargetType::Function,
        "AddPermission20150331v2",
        "functionName",
        EditsStatement("statementId"),
    ),
    (TargetType::Function, "AddPermission20150331", "functionName", EditsStatement("statementId")),
    (
        TargetType::Function,
        "RemovePermission20150331v2",
        "functionName",
        EditsStatement("statementId"),
    ),
    (
        TargetType::Function,
        "RemovePermission20150331",
        "functionName",
        EditsStatement("statementId"),
    ),
    (TargetType::Function, "PutResourcePolicy", "resourceArn", Puts),
    (TargetType::Function, "DeleteResourcePolicy", "resourceArn", Deletes),
    (TargetType::Function, "DeleteFunction20150331", "functionName", Deletes),
    (TargetType::ManagedPolicy, "CreatePolicyVersion", "policyArn", Puts),
    (TargetType::ManagedPolicy, "SetDefaultPolicyVersion", "policyArn", Other),
    (TargetType::ManagedPolicy, "CreatePolicy", "policyName", Puts),
    (TargetType::ManagedPolicy, "DeletePolicy", "policyArn", Deletes),
    (TargetType::Trust, "UpdateAssumeRolePolicy", "roleName", Puts),
    (TargetType::Trust, "CreateRole", "roleName", Puts),
    (TargetType::Trust, "DeleteRole", "roleName", Deletes),
    (
        TargetType::OidcProvider,
        "AddClientIDToOpenIDConnectProvider",
        "openIDConnectProviderArn",
        Other,
    ),
    (
        TargetType::OidcProvider,
        "RemoveClientIDFromOpenIDConnectProvider",
        "openIDConnectProviderArn",
        Other,
    ),
    (TargetType::OidcProvider, "CreateOpenIDConnectProvider", "url", Other),
    (TargetType::OidcProvider, "DeleteOpenIDConnectProvider", "openIDConnectProviderArn", Other),
    (TargetType::Scp, "UpdatePolicy", "policyId", Puts),
    (TargetType::Scp, "CreatePolicy", "name", Puts),
    (TargetType::Scp, "DeletePolicy", "policyId", Deletes),
    (TargetType::Rcp, "UpdatePolicy", "policyId", Puts),
    (TargetType::Rcp, "CreatePolicy", "name", Puts),
    (TargetType::Rcp, "DeletePolicy", "policyId", Deletes),
    (TargetType::OrgPolicy, "UpdatePolicy", "policyId", Other),
    (TargetType::OrgPolicy, "CreatePolicy", "name", Other),
    (TargetType::OrgPolicy, "DeletePolicy", "policyId", Deletes),
];

/// The writes of a target with one policy or one set of openings. Empty if none is known.
pub fn writes(target_type: TargetType, [declared, live]: [&Content; 2]) -> Vec<Write> {
    let listed = LISTED.iter().filter(|(own, ..)| *own == target_type);
    let listed: Vec<_> =
        listed.map(|&(_, operation, name, change)| Write::new(operation, name, change)).collect();
    if !listed.is_empty() {
        return listed;
    }
    let subject = Subject::default();
    let [declared, live] = [declared, live].map(|content| {
        let sets = content.as_openings().into_iter();
        sets.flat_map(|openings| openings.set.items.keys()).collect::<Vec<_>>()
    });
    let commands: Vec<_> = match &target_type.row().restore {
        Restore::Policy { put, delete } => {
            return vec![
                Write::of_command(&put(&subject, ""), Puts),
                Write::of_command(&delete(&subject), Deletes),
            ];
        }
        Restore::PolicyOrDefault { put, .. } | Restore::PutOnly(put) => {
            return vec![Write::of_command(&put(&subject, ""), Puts)];
        }
        Restore::Commands(commands) => {
            let cases =
                [(None, Some(""), Puts), (Some(""), Some(""), Puts), (Some(""), None, Deletes)];
            let writes = cases.into_iter().filter_map(|(live, declared, change)| {
                let last = commands(&subject, PolicyChange { live, declared }).pop()?;
                Some(Write::of_command(&last, change))
            });
            let mut writes: Vec<_> = writes.collect();
            writes.dedup_by(|a, b| a.operation == b.operation);
            return writes;
        }
        Restore::Openings { open, close } => {
            let opened = live
                .iter()
                .filter(|one| !declared.contains(one))
                .filter_map(|one| open(&subject, one));
            let closed = declared
                .iter()
                .filter(|one| !live.contains(one))
                .filter_map(|one| close(&subject, one, Some("")));
            opened.chain(closed).collect()
        }
        Restore::AllOpenings(set) => set(&subject, &live, &declared).into_iter().collect(),
        // These types have their writes above or in `search`, or none that is known.
        Restore::ByHand(_)
        | Restore::Queue
        | Restore::Function
        | Restore::BucketAccess
        | Restore::IamDocument
        | Restore::Identity
        | Restore::PermissionSet
        | Restore::OidcClients
        | Restore::OrganizationPolicy
        | Restore::Guardrails => Vec::new(),
    };
    commands.iter().map(|command| Write::of_command(command, Other)).collect()
}
