//! The table behind `escalation` and `broad-data`: which actions are dangerous, and on what.
//!
//! The paths to more access are those that pathfinding.cloud lists.

use crate::verdict::Tag;

/// The resources on which an action earns its tag. The first text is an ARN pattern, or a service.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// The caller itself or a strong identity, whose policies the action changes.
    PoliciesOf(&'static str),
    /// A strong identity, which the action lets the caller act as.
    Identity(&'static str),
    /// A resource that no statement singles out. The pattern is its ARN, with a made-up name.
    Every(&'static str),
    /// The same, if the caller may also do this second action on the resource.
    EveryWith(&'static str, &'static str),
    /// Any resource, if the caller may also pass a strong role to this service.
    WithPassedRole(&'static str),
    /// Any resource that matches the pattern.
    AnyOf(&'static str),
}

pub struct Power {
    pub tag: Tag,
    pub object: Object,
    /// In lower case.
    pub actions: &'static [&'static str],
}

pub const ROLES: &str = "arn:*:iam::*:role/?*";
pub const USERS: &str = "arn:*:iam::*:user/?*";
const GROUPS: &str = "arn:*:iam::*:group/?*";
pub const PASS_ROLE: &str = "iam:passrole";

const fn escalation(object: Object, actions: &'static [&'static str]) -> Power {
    Power { tag: Tag::Escalation, object, actions }
}

const fn every(resource: &'static str, actions: &'static [&'static str]) -> Power {
    escalation(Object::Every(resource), actions)
}

const fn launches(service: &'static str, actions: &'static [&'static str]) -> Power {
    escalation(Object::WithPassedRole(service), actions)
}

const fn reads(resource: &'static str, actions: &'static [&'static str]) -> Power {
    Power { tag: Tag::BroadData, object: Object::Every(resource), actions }
}

/// The most direct come first, since the first that a change gains is its witness.
pub static POWERS: &[Power] = &[
    // Raise oneself, or a strong identity.
    escalation(
        Object::PoliciesOf(ROLES),
        &[
            "iam:attachrolepolicy",
            "iam:putrolepolicy",
            "iam:detachrolepolicy",
            "iam:deleterolepolicy",
            "iam:putrolepermissionsboundary",
            "iam:deleterolepermissionsboundary",
        ],
    ),
    escalation(
        Object::PoliciesOf(USERS),
        &[
            "iam:attachuserpolicy",
            "iam:putuserpolicy",
            "iam:detachuserpolicy",
            "iam:deleteuserpolicy",
            "iam:putuserpermissionsboundary",
            "iam:deleteuserpermissionsboundary",
        ],
    ),
    // The caller may be a member of any group, and hold any managed policy.
    escalation(
        Object::AnyOf(GROUPS),
        &[
            "iam:attachgrouppolicy",
            "iam:putgrouppolicy",
            "iam:detachgrouppolicy",
            "iam:deletegrouppolicy",
        ],
    ),
    escalation(
        Object::AnyOf("arn:*:iam::*:policy/?*"),
        &["iam:createpolicyversion", "iam:setdefaultpolicyversion"],
    ),
    // Become another.
    escalation(
        Object::Identity(ROLES),
        &["iam:passrole", "sts:assumerole", "iam:updateassumerolepolicy"],
    ),
    escalation(
        Object::Identity(USERS),
        &[
            "iam:createaccesskey",
            "iam:createloginprofile",
            "iam:updateloginprofile",
            "iam:createservicespecificcredential",
            "iam:resetservicespecificcredential",
        ],
    ),
    escalation(Object::Identity(GROUPS), &["iam:addusertogroup"]),
    escalation(Object::AnyOf("arn:*:iam::*:root"), &["sts:assumeroot"]),
    escalation(Object::AnyOf("arn:*:iam::*:saml-provider/?*"), &["iam:updatesamlprovider"]),
    escalation(
        Object::AnyOf("arn:*:sso:*:*:?*"),
        &[
            "sso:createaccountassignment",
            "sso:attachmanagedpolicytopermissionset",
            "sso:attachcustomermanagedpolicyreferencetopermissionset",
            "sso:putinlinepolicytopermissionset",
        ],
    ),
    escalation(
        Object::AnyOf("arn:*:identitystore:*:*:?*"),
        &["identitystore:creategroupmembership"],
    ),
    escalation(
        Object::AnyOf("arn:*:organizations::*:?*"),
        &["organizations:detachpolicy", "organizations:updatepolicy", "organizations:moveaccount"],
    ),
    // Change every resource's policy.
    every("arn:*:s3:::unrelated", &["s3:putbucketpolicy", "s3:putbucketacl"]),
    every("arn:*:kms:*:*:key/unrelated", &["kms:putkeypolicy", "kms:creategrant"]),
    every(
        "arn:*:secretsmanager:*:*:secret:unrelated-Ab12Cd",
        &["secretsmanager:putresourcepolicy"],
    ),
    every("arn:*:sqs:*:*:unrelated", &["sqs:addpermission", "sqs:setqueueattributes"]),
    every("arn:*:sns:*:*:unrelated", &["sns:addpermission", "sns:settopicattributes"]),
    every("arn:*:ecr:*:*:repository/unrelated", &["ecr:setrepositorypolicy"]),
    every("arn:*:dynamodb:*:*:table/unrelated", &["dynamodb:putresourcepolicy"]),
    every(
        "arn:*:elasticfilesystem:*:*:file-system/unrelated",
        &["elasticfilesystem:putfilesystempolicy"],
    ),
    // Take over any workload, and with it the role that it runs as.
    every(
        "arn:*:lambda:*:*:function:unrelated",
        &[
            "lambda:updatefunctioncode",
            "lambda:updatefunctionconfiguration",
            "lambda:addpermission",
        ],
    ),
    every(
        "arn:*:ec2:*:*:instance/unrelated",
        &["ssm:sendcommand", "ssm:startsession", "ec2-instance-connect:sendsshpublickey"],
    ),
    every(
        "arn:*:cloudformation:*:*:stack/unrelated/unrelated",
        &["cloudformation:updatestack", "cloudformation:executechangeset"],
    ),
    every(
        "arn:*:codebuild:*:*:project/unrelated",
        &["codebuild:startbuild", "codebuild:startbuildbatch"],
    ),
    every("arn:*:glue:*:*:devEndpoint/unrelated", &["glue:updatedevendpoint"]),
    every(
        "arn:*:sagemaker:*:*:notebook-instance/unrelated",
        &["sagemaker:createpresignednotebookinstanceurl"],
    ),
    every("arn:*:apprunner:*:*:service/unrelated/unrelated", &["apprunner:updateservice"]),
    escalation(
        Object::EveryWith("arn:*:ec2:*:*:instance/unrelated", "ec2:stopinstances"),
        &["ec2:modifyinstanceattribute"],
    ),
    escalation(
        Object::EveryWith("arn:*:ec2:*:*:launch-template/unrelated", "ec2:modifylaunchtemplate"),
        &["ec2:createlaunchtemplateversion"],
    ),
    // Run code of one's own as a role that one may pass.
    launches("lambda.amazonaws.com", &["lambda:createfunction"]),
    launches("ec2.amazonaws.com", &["ec2:runinstances", "ec2:requestspotinstances"]),
    launches(
        "cloudformation.amazonaws.com",
        &[
            "cloudformation:createstack",
            "cloudformation:createstackset",
            "cloudformation:updatestackset",
        ],
    ),
    launches("codebuild.amazonaws.com", &["codebuild:createproject", "codebuild:updateproject"]),
    launches(
        "ecs-tasks.amazonaws.com",
        &["ecs:registertaskdefinition", "ecs:runtask", "ecs:starttask", "ecs:createservice"],
    ),
    launches("glue.amazonaws.com", &["glue:createdevendpoint", "glue:createjob", "glue:updatejob"]),
    launches(
        "sagemaker.amazonaws.com",
        &[
            "sagemaker:createnotebookinstance",
            "sagemaker:createtrainingjob",
            "sagemaker:createprocessingjob",
        ],
    ),
    launches("tasks.apprunner.amazonaws.com", &["apprunner:createservice"]),
    launches("datapipeline.amazonaws.com", &["datapipeline:putpipelinedefinition"]),
    launches(
        "bedrock-agentcore.amazonaws.com",
        &["bedrock-agentcore:createcodeinterpreter", "bedrock-agentcore:createagentruntime"],
    ),
    // Read all of a service's data.
    reads("arn:*:s3:::unrelated/unrelated", &["s3:getobject", "s3:getobjectversion"]),
    reads("arn:*:secretsmanager:*:*:secret:unrelated-Ab12Cd", &["secretsmanager:getsecretvalue"]),
    reads(
        "arn:*:dynamodb:*:*:table/unrelated",
        &[
            "dynamodb:scan",
            "dynamodb:query",
            "dynamodb:getitem",
            "dynamodb:batchgetitem",
            "dynamodb:partiqlselect",
            "dynamodb:exporttabletopointintime",
        ],
    ),
    // ssm:GetParameter needs the name, and AWS's stock policy for every instance grants it.
    reads("arn:*:ssm:*:*:parameter/unrelated", &["ssm:getparametersbypath"]),
    reads("arn:*:s3express:*:*:bucket/unrelated", &["s3express:createsession"]),
    reads("arn:*:timestream:*:*:database/unrelated/table/unrelated", &["timestream:select"]),
    reads("arn:*:glacier:*:*:vaults/unrelated", &["glacier:getjoboutput"]),
];

/// Each service that runs a caller's code as a role that is passed to it, and the actions that do so.
pub fn launchers() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    POWERS.iter().filter_map(|power| {
        if let Object::WithPassedRole(service) = power.object {
            Some((service, power.actions))
        } else {
            None
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::aws::catalog;

    #[test]
    fn every_action_is_a_real_one() {
        for name in POWERS.iter().flat_map(|power| power.actions) {
            assert!(catalog::action(name).is_some(), "{name}");
        }
    }
}
