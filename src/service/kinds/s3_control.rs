//! S3 Control: an account's public access block, and access points.

use serde_json::{Value, json};

use crate::service::api::S3CONTROL;
use crate::service::model::*;

/// What is in force, which includes what the organization enforces.
pub static ACCOUNT_BLOCK: Service = Service {
    kind: "s3-account-block",
    noun: "public access block",
    folder: "s3-account-block",
    extent: Extent::Account,
    arn: ArnShape::new("s3:::{name}").with(Naming::Unrelated),
    holds: Holds::Openings(&BLOCK),
    policy: None,
    fetch: Fetch::Table {
        list: List::One("account"),
        read: Read::Steps(
            &[Step::new(
                &S3CONTROL,
                "GetPublicAccessBlock",
                |own| json!({ "AccountId": own.account }),
            )
            .none(&["NoSuchPublicAccessBlockConfiguration"])],
            |_, replies| settings_in(replies.one("GetPublicAccessBlock")),
        ),
    },
    terraform: &[TerraformType::openings(
        "aws_s3_account_public_access_block",
        Name::Fixed("account"),
        &ATTRIBUTES,
        Stating::Overwriting(ALL_ON),
        declared_settings,
    )],
    cloudformation: &[],
    restore: Restore::AllOpenings(put_block),
    tested: Tested::Moto,
};

const SETTINGS: [&str; 4] =
    ["BlockPublicAcls", "IgnorePublicAcls", "BlockPublicPolicy", "RestrictPublicBuckets"];
/// Terraform's name for each setting.
const ATTRIBUTES: [&str; 4] =
    ["block_public_acls", "ignore_public_acls", "block_public_policy", "restrict_public_buckets"];
/// A request by anyone that each setting stops.
const STOPPED: [&str; 4] =
    ["s3:PutBucketAcl", "s3:ListBucket", "s3:PutBucketPolicy", "s3:ListBucketVersions"];
const ALL_ON: &str = r#"{"block_public_acls": true, "ignore_public_acls": true,
    "block_public_policy": true, "restrict_public_buckets": true}"#;

static BLOCK: Share = Share::new(r#"{"Block": "BlockPublicPolicy"}"#, |opening, own| {
    let place = SETTINGS.iter().position(|setting| Some(*setting) == opening.just("Block"))?;
    Some(vec![own.deny(STOPPED[place])])
});

/// The settings that are on, in a block whose fields have these names.
fn settings_on(block: &Value, names: [&str; 4]) -> Vec<Opening> {
    let on = SETTINGS.into_iter().zip(names).filter(|(_, name)| block[name] == true);
    on.map(|(setting, _)| Opening::of("Block", setting)).collect()
}

fn declared_settings(block: &Value) -> Vec<Opening> {
    settings_on(block, ATTRIBUTES)
}

fn settings_in(reply: &Value) -> Option<Found> {
    let block = &reply["PublicAccessBlockConfiguration"];
    (reply.is_null() || block.is_object()).then(|| Found::set(settings_on(block, SETTINGS)))
}

fn put_block(own: &Subject<'_>, declared: &[&Opening], _: &[&Opening]) -> Option<Command> {
    let mut block = json!({});
    for setting in SETTINGS {
        block[setting] = declared.contains(&&Opening::of("Block", setting)).into();
    }
    let put = Command::new("s3control put-public-access-block").with("account-id", own.account);
    Some(put.with("public-access-block-configuration", block))
}

pub static ACCESS_POINT: Service = Service {
    kind: "s3-access-point",
    noun: "access point",
    folder: "s3-access-point",
    extent: Extent::Region,
    arn: ArnShape::new("s3:{region}:{account}:accesspoint/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new(
        "s3-access-point",
        "s3",
        Sees::OwnAndParts("/"),
    ))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(
                &S3CONTROL,
                "ListAccessPoints",
                |own| json!({ "AccountId": own.account, "DataSourceType": "ALL" }),
            ),
            Items::Sparse("/AccessPointList"),
            |_, point| Item::named(&point["Name"]),
        )]),
        read: Read::Policy(
            Step::new(&S3CONTROL, "GetAccessPointPolicy", by_name)
                .none(&["NoSuchAccessPointPolicy"])
                .missing(&["NoSuchAccessPoint"]),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::with_inline("aws_s3_access_point", "name", "policy"),
        TerraformType::policy("aws_s3control_access_point_policy", "access_point_arn"),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::S3::AccessPoint",
        "{Name}",
        RefValue::Name,
        "Policy",
    )],
    restore: Restore::Policy {
        put: |own, policy| {
            Command::new("s3control put-access-point-policy")
                .with("account-id", own.account)
                .with("name", own.name)
                .with("policy", policy)
        },
        delete: |own| {
            Command::new("s3control delete-access-point-policy")
                .with("account-id", own.account)
                .with("name", own.name)
        },
    },
    tested: Tested::Moto,
};

pub static ACCESS_POINT_BLOCK: Service = Service {
    kind: "s3-access-point-block",
    noun: "access point",
    folder: "s3-access-point-block",
    extent: Extent::Region,
    arn: ArnShape::new("s3:{region}:{account}:accesspoint/{name}"),
    holds: Holds::Openings(&BLOCK),
    policy: None,
    fetch: Fetch::Table {
        list: List::SideOf(&ACCESS_POINT.fetch, |_| true),
        read: Read::Steps(
            &[Step::new(&S3CONTROL, "GetAccessPoint", by_name).missing(&["NoSuchAccessPoint"])],
            |_, replies| settings_in(replies.one("GetAccessPoint")),
        ),
    },
    terraform: &[TerraformType::openings(
        "aws_s3_access_point",
        Name::Attribute("name"),
        &["public_access_block_configuration"],
        Stating::AllIfSet,
        own_block,
    )],
    cloudformation: &[CloudFormationType::openings(
        "AWS::S3::AccessPoint",
        Whose::Own,
        &["PublicAccessBlockConfiguration"],
        template_block,
    )],
    restore: Restore::ByHand(
        "AWS has no call that changes the block of an access point, so delete the access point and \
         create it again",
    ),
    tested: Tested::Moto,
};

/// An access point that is given no block has every setting on.
fn own_block(point: &Value) -> Vec<Opening> {
    match &point["public_access_block_configuration"][0] {
        Value::Null => SETTINGS.map(|setting| Opening::of("Block", setting)).to_vec(),
        block => declared_settings(block),
    }
}

fn by_name(own: &Subject<'_>) -> Value {
    json!({ "AccountId": own.account, "Name": own.name })
}

/// The one region that manages multi-region access points.
const OREGON: &str = "us-west-2";

/// Its ARN has an alias in place of its name. A policy that is only proposed is not in force.
pub static MULTI_REGION_POINT: Service = Service {
    kind: "s3-multi-region",
    noun: "multi-region access point",
    folder: "s3-multi-region",
    extent: Extent::Account,
    arn: ArnShape::new("s3::{account}:accesspoint/{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("s3-multi-region", "s3", Sees::Service))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(
                &S3CONTROL,
                "ListMultiRegionAccessPoints",
                |own| json!({ "AccountId": own.account }),
            )
            .in_region(OREGON),
            Items::Sparse("/AccessPoints"),
            |_, point| Item::named(&point["Name"]),
        )]),
        read: Read::OptionalPolicy(
            Step::new(&S3CONTROL, "GetMultiRegionAccessPointPolicy", by_name)
                .none(&["NoSuchMultiRegionAccessPointPolicy"])
                .missing(&["NoSuchMultiRegionAccessPoint"])
                .in_region(OREGON),
            "/Policy/Established/Policy",
        ),
    },
    terraform: &[
        TerraformType::new(
            "aws_s3control_multi_region_access_point",
            Declares::Resource { name: IN_DETAILS, policy: None },
        ),
        TerraformType::policy_in(
            "aws_s3control_multi_region_access_point_policy",
            IN_DETAILS,
            "details.policy",
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::S3::MultiRegionAccessPoint", "{Name}", RefValue::Name),
        CloudFormationType::policy(
            "AWS::S3::MultiRegionAccessPointPolicy",
            Whose::Property("MrapName"),
            "Policy",
        ),
    ],
    restore: Restore::PutOnly(|own, policy| {
        Command::new("s3control put-multi-region-access-point-policy")
            .with("region", OREGON)
            .with("account-id", own.account)
            .with("details", json!({ "Name": own.name, "Policy": policy }))
    }),
    tested: Tested::Moto,
};

const IN_DETAILS: Name =
    Name::Built(|resource| Some(resource["details"][0]["name"].as_str()?.to_owned()), "details");

/// As [`own_block`], for `AWS::S3::AccessPoint`. A template may have a Boolean as text.
fn template_block(point: &Value) -> Vec<Opening> {
    let block = &point["PublicAccessBlockConfiguration"];
    let on = SETTINGS
        .into_iter()
        .filter(|name| block.is_null() || block[name] == true || block[name] == "true");
    on.map(|setting| Opening::of("Block", setting)).collect()
}
