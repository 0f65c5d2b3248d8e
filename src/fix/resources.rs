//! Restores the policies of resources.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::script::{Call, PRUNE, Steps, one_line};
use super::{Fixer, Pair};
use crate::inventory::aws::{BucketAccess, Claim, Content, TargetType};
use crate::policy::aws::{Scope, defaults};

impl Fixer<'_> {
    pub(super) fn resource(&self, pair: &Pair<'_>, steps: &mut Steps) {
        let Pair { target, arn, declared, .. } = pair;
        let (name, of) = (target.name.as_str(), target.target_type);
        let call = |command: &str| {
            Call::new(command)
                .maybe("region", target.region.as_deref().or(declared.home_region.as_deref()))
        };
        let default = || {
            defaults::documents(&Scope::new(of.row().policy, Some(arn), target.owner()))
                .into_iter()
                .next()
        };
        let text = match &declared.content {
            Content::Policy(document) => Some(one_line(&document.text)),
            // These cannot be without a policy.
            _ if matches!(of, TargetType::Topic | TargetType::Key) => default()
                .map(|text| with_resource(&text, if of == TargetType::Key { "*" } else { arn })),
            _ => None,
        };
        let (put, delete, subject, option) = match of {
            TargetType::Bucket => (
                "s3api put-bucket-policy",
                "s3api delete-bucket-policy",
                ("bucket", name),
                "policy",
            ),
            TargetType::FileSystem => (
                "efs put-file-system-policy",
                "efs delete-file-system-policy",
                ("file-system-id", name),
                "policy",
            ),
            TargetType::Topic => (
                "sns set-topic-attributes --attribute-name Policy",
                "",
                ("topic-arn", *arn),
                "attribute-value",
            ),
            TargetType::Key => {
                ("kms put-key-policy --policy-name default", "", ("key-id", name), "policy")
            }
            TargetType::Repository => (
                "ecr set-repository-policy",
                "ecr delete-repository-policy",
                ("repository-name", name),
                "policy-text",
            ),
            TargetType::Secret => (
                "secretsmanager put-resource-policy",
                "secretsmanager delete-resource-policy",
                ("secret-id", name),
                "resource-policy",
            ),
            _ => ("sqs set-queue-attributes", "", ("", ""), "attributes"),
        };
        let is_held = declared.claim == Claim::Implied && !self.prune;
        let restore = if of == TargetType::Queue {
            steps.call(
                call("sqs get-queue-url")
                    .with("queue-name", name)
                    .raw("--query QueueUrl --output text")
                    .into_variable("queue_url")
                    .held_if(is_held, PRUNE),
            );
            call(put)
                .raw("--queue-url \"$queue_url\"")
                .with(option, &json!({ "Policy": text.unwrap_or_default() }).to_string())
        } else {
            call(if text.is_some() { put } else { delete })
                .with(subject.0, subject.1)
                .maybe(option, text.as_deref())
        };
        steps.call(restore.held_if(is_held, PRUNE));
    }

    /// Lambda takes statements one at a time, and only in the shapes that `add-permission` builds.
    pub(super) fn function(&self, pair: &Pair<'_>, steps: &mut Steps) {
        let (name, qualifier) = pair
            .target
            .name
            .split_once(':')
            .map_or((&*pair.target.name, None), |(name, qualifier)| (name, Some(qualifier)));
        let call = |command: &str, sid: &str| {
            Call::new(command)
                .maybe("region", pair.target.region.as_deref())
                .with("function-name", name)
                .maybe("qualifier", qualifier)
                .with("statement-id", sid)
        };
        let [declared, live] = [&pair.declared.content, &pair.live.content].map(statements);
        for (sid, statement) in live.iter().filter(|(sid, statement)| {
            declared.get(*sid).is_none_or(|own| !are_alike(own, statement))
        }) {
            let is_replaced =
                declared.get(sid).is_some_and(|own| permission(Call::new(""), own).is_some());
            let is_extra = !declared.contains_key(sid)
                && declared.values().all(|own| !are_alike(own, statement));
            if is_replaced || is_extra {
                steps.call(
                    call("lambda remove-permission", sid).held_if(is_extra && !self.prune, PRUNE),
                );
            }
        }
        for (sid, statement) in declared
            .iter()
            .filter(|(_, statement)| live.values().all(|other| !are_alike(statement, other)))
        {
            match permission(call("lambda add-permission", sid), statement) {
                Some(add) => steps.call(add),
                None => steps.comment(&format!(
                    "Statement {sid} has a shape that add-permission cannot build; restore it by \
                     hand."
                )),
            }
        }
    }

    pub(super) fn bucket_access(
        pair: &Pair<'_>,
        [declared, live]: [&BucketAccess; 2],
        steps: &mut Steps,
    ) {
        let call = |command: &str| {
            Call::new(command)
                .maybe("region", pair.declared.home_region.as_deref())
                .with("bucket", &pair.target.name)
        };
        let block =
            declared.public_access_block.filter(|block| Some(*block) != live.public_access_block);
        let put_block = block.map(|block| {
            call("s3api put-public-access-block")
                .with("public-access-block-configuration", &json!(block).to_string())
        });
        // A block that is in force refuses a public ACL, so it is lifted first and set last.
        let (first, last) = if block.is_some_and(|block| block.block_public_acls) {
            (None, put_block)
        } else {
            (put_block, None)
        };
        first.into_iter().for_each(|put| steps.call(put));
        match declared.grants.as_ref().filter(|grants| Some(*grants) != live.grants.as_ref()) {
            None => {}
            Some(grants) if grants.is_empty() => {
                steps.call(call("s3api put-bucket-acl").raw("--acl private"))
            }
            Some(grants) => {
                steps.call(
                    call("s3api get-bucket-acl")
                        .raw("--query Owner.ID --output text")
                        .into_variable("owner"),
                );
                let mut put = call("s3api put-bucket-acl");
                for permission in ["READ", "WRITE", "READ_ACP", "WRITE_ACP", "FULL_CONTROL"] {
                    let grantees = grants
                        .iter()
                        .filter(|grant| grant.permission == permission)
                        .map(|grant| grantee(&grant.grantee));
                    let list = grantees.collect::<Vec<_>>().join(",");
                    let option = format!("grant-{}", permission.to_lowercase().replace('_', "-"));
                    put = match (permission, list.is_empty()) {
                        ("FULL_CONTROL", true) => put.raw(&format!("--{option} \"id=$owner\"")),
                        ("FULL_CONTROL", false) => put.raw(&format!(
                            "--{option} \"id=$owner,\"{}",
                            crate::util::text::shell_quoted(&crate::util::text::printable(&list))
                        )),
                        (_, is_empty) => put.maybe(&option, (!is_empty).then_some(&list)),
                    };
                }
                steps.call(put);
            }
        }
        last.into_iter().for_each(|put| steps.call(put));
    }
}

fn grantee(name: &str) -> String {
    match name {
        "AllUsers" | "AuthenticatedUsers" => {
            format!("uri=http://acs.amazonaws.com/groups/global/{name}")
        }
        "LogDelivery" => format!("uri=http://acs.amazonaws.com/groups/s3/{name}"),
        _ if name.contains('@') => format!("emailaddress={name}"),
        _ => format!("id={name}"),
    }
}

fn with_resource(default: &str, resource: &str) -> String {
    let mut document: Value = serde_json::from_str(default).unwrap_or_default();
    document["Statement"][0]["Resource"] = resource.into();
    document.to_string()
}

/// By Sid, which `add-permission` needs; a statement without one is given one.
fn statements(content: &Content) -> BTreeMap<String, Value> {
    let mut statements = Vec::new();
    content.each_document(&mut |document| match serde_json::from_str::<Value>(&document.text)
        .unwrap_or_default()
    {
        Value::Object(mut root) if root.contains_key("Statement") => match root["Statement"].take()
        {
            Value::Array(list) => statements.extend(list),
            one => statements.push(one),
        },
        one => statements.push(one),
    });
    let is_sid = |sid: &&str| {
        !sid.is_empty()
            && sid.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    let sid = |index: usize, statement: &Value| {
        statement["Sid"]
            .as_str()
            .filter(is_sid)
            .map_or_else(|| format!("restored-{index}"), str::to_owned)
    };
    statements
        .into_iter()
        .enumerate()
        .map(|(index, statement)| (sid(index, &statement), statement))
        .collect()
}

fn are_alike(a: &Value, b: &Value) -> bool {
    let [a, b] = [a, b].map(|statement| {
        Content::Policy(crate::inventory::aws::Document::new(
            json!({ "Statement": statement }).to_string(),
            "",
        ))
    });
    a.is_alike(&b)
}

fn permission(mut call: Call, statement: &Value) -> Option<Call> {
    fn only(value: &Value) -> Option<&str> {
        value
            .as_array()
            .map_or(Some(value), |list| list.first().filter(|_| list.len() == 1))?
            .as_str()
    }
    let principal = &statement["Principal"];
    let principal = principal
        .as_object()
        .map_or(Some(principal), |types| types.values().next().filter(|_| types.len() == 1))?;
    call = call.with("action", only(&statement["Action"])?).with("principal", only(principal)?);
    for (operator, keys) in statement["Condition"].as_object().into_iter().flatten() {
        for (key, value) in keys.as_object()? {
            let is_it = |(_, own_operator, own_key): &&(_, &str, &str)| {
                own_operator == operator && own_key.eq_ignore_ascii_case(key)
            };
            let option =
                crate::source::terraform::LAMBDA_CONDITIONS.iter().find(is_it)?.0.replace('_', "-");
            call = match only(value)? {
                "true" if operator == "Bool" => call.raw(&format!("--{option}")),
                value if operator != "Bool" => call.with(&option, value),
                _ => return None,
            };
        }
    }
    (statement["Effect"] == "Allow").then_some(call)
}
