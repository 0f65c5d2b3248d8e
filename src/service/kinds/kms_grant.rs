//! The grants on KMS keys.

use serde_json::{Value, json};

use super::kms::KEY;
use crate::policy::aws::arn::Arn;
use crate::service::api::KMS;
use crate::service::model::*;

pub static GRANTS: Service = Service {
    kind: "kms-grant",
    noun: "key",
    folder: "kms-grant",
    extent: Extent::Region,
    arn: ArnShape::new("kms:{region}:{account}:key/{name}").with(Naming::AfterPath),
    holds: Holds::Openings(&GRANT),
    policy: None,
    fetch: Fetch::Table {
        list: List::SideOf(&KEY.fetch, |_| true),
        read: Read::Steps(
            &[Step::new(&KMS, "ListGrants", |key| json!({ "KeyId": key.name }))
                .missing(&["NotFoundException"])],
            grants,
        ),
    },
    terraform: &[TerraformType::openings(
        "aws_kms_grant",
        Name::Attribute("key_id"),
        &["grantee_principal", "operations", "constraints"],
        Stating::Some,
        |own| Vec::from_iter(declared_grant(own)),
    )],
    cloudformation: &[],
    restore: Restore::Openings {
        open: create,
        close: |key, _, id| {
            Some(Command::new("kms revoke-grant").with("key-id", key.name).with("grant-id", id?))
        },
    },
    tested: Tested::Moto,
};

/// Each constraint is a field such as `EncryptionContextSubset:department`, or `SourceArn`.
static GRANT: Share = Share {
    is_automatic,
    ..Share::new(
        r#"{"Grantee": "arn:aws:iam::111122223333:role/app", "Operations": "Decrypt,Encrypt"}"#,
        statements,
    )
};

const EQUALS: &str = "EncryptionContextEquals";
const SUBSET: &str = "EncryptionContextSubset";

fn statements(grant: &Opening, key: &Shared<'_>) -> Option<Vec<Value>> {
    let actions: Vec<_> = grant.list("Operations").map(|name| format!("kms:{name}")).collect();
    if actions.is_empty() {
        return None;
    }
    let mut statement = key.allow(grant.get("Grantee")?, actions)?;
    let mut only_keys = Vec::new();
    for (field, value) in &grant.fields {
        let condition_key = match field.split_once(':') {
            None if field == "Grantee" || field == "Operations" => continue,
            None if field == "SourceArn" => "aws:SourceArn".to_owned(),
            Some((SUBSET, name)) => format!("kms:EncryptionContext:{name}"),
            Some((EQUALS, name)) => {
                only_keys.push(name);
                format!("kms:EncryptionContext:{name}")
            }
            _ => return None,
        };
        statement["Condition"]["StringEquals"][condition_key] = value.as_str().into();
    }
    if !only_keys.is_empty() {
        statement["Condition"]["ForAllValues:StringEquals"]["kms:EncryptionContextKeys"] =
            only_keys.into();
    }
    Some(vec![statement])
}

/// Services take a grant for each volume or database that they encrypt. Only the grantee tells,
/// since whoever creates a grant chooses all else.
fn is_automatic(grant: &Opening, owner: &str) -> bool {
    let grantee = grant.get("Grantee").unwrap_or_default();
    if let Some(arn) = Arn::parse(grantee) {
        let sessions = ["assumed-role/aws:", "assumed-role/AWSServiceRoleFor"];
        return arn.account == owner
            && sessions.iter().any(|start| arn.resource.starts_with(start));
    }
    let is_service = grantee.ends_with(".amazonaws.com") || grantee.ends_with(".amazonaws.com.cn");
    let source = grant.get("SourceArn").map(Arn::parse);
    let is_for_another = source.is_some_and(|arn| arn.is_none_or(|arn| arn.account != owner));
    (is_service && !is_for_another)
        || grantee == "AWS Internal"
        || grantee.starts_with(&format!("{owner}:aws:"))
}

fn grant(grantee: &Value, operations: &Value, [equals, subset]: [&Value; 2]) -> Option<Opening> {
    let mut grant = Opening::of("Grantee", grantee.as_str()?).and_list("Operations", operations);
    for (constraint, context) in [(EQUALS, equals), (SUBSET, subset)] {
        for (name, value) in context.as_object().into_iter().flatten() {
            grant = grant.and(&format!("{constraint}:{name}"), value.as_str()?);
        }
    }
    Some(grant)
}

fn grants(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let mut grants = Vec::new();
    for own in replies.items("ListGrants", Items::List("/Grants"))? {
        let grantee = own.get("GranteePrincipal").or(own.get("GranteeServicePrincipal"))?;
        let constraints = &own["Constraints"];
        let opening =
            grant(grantee, &own["Operations"], [&constraints[EQUALS], &constraints[SUBSET]])?;
        let id = own["GrantId"].as_str().map(str::to_owned);
        grants.push((opening.and_given("SourceArn", &constraints["SourceArn"]), id));
    }
    Some(Found::Openings(grants))
}

fn declared_grant(own: &Value) -> Option<Opening> {
    let constraints = &own["constraints"][0];
    let contexts =
        ["encryption_context_equals", "encryption_context_subset"].map(|name| &constraints[name]);
    grant(&own["grantee_principal"], &own["operations"], contexts)
}

fn create(key: &Subject<'_>, grant: &Opening) -> Option<Command> {
    let mut constraints = Value::Null;
    for (field, value) in &grant.fields {
        match field.split_once(':') {
            Some((constraint, name)) => constraints[constraint][name] = value.as_str().into(),
            None if field == "SourceArn" => return None,
            None => {}
        }
    }
    let create = Command::new("kms create-grant")
        .with("key-id", key.name)
        .with("grantee-principal", grant.get("Grantee")?)
        .with("operations", Value::from_iter(grant.list("Operations")));
    Some(if constraints.is_null() { create } else { create.with("constraints", constraints) })
}
