//! Holds the table of attributes that bear on access against the AWS provider's own schema.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use crate::support::moto::Account;
use crate::support::repository;
use crate::{PROVIDER, shell, terraform_room};

/// Attributes whose names suggest a policy or a grantee, and that are neither.
const NAMESAKES: &[&str] = &[
    "aws_datasync_location_hdfs.kerberos_principal",
    "aws_ecr_pull_time_update_exclusion.principal_arn",
    "aws_ses_receipt_filter.policy",
    "aws_sns_platform_application.platform_principal",
];

#[test]
fn the_table_names_real_attributes_and_lacks_none_that_looks_like_a_grant() {
    let room = terraform_room(&Account::new());
    room.write("main.tf", PROVIDER);
    let printed = shell(&room, "terraform init >&2 && terraform providers schema -json").exits(0);
    let schema: Value = serde_json::from_str(&printed.stdout).unwrap();
    let provider = schema["provider_schemas"].as_object().unwrap().values().next().unwrap();
    let types = &provider["resource_schemas"];

    let table = include_str!("../../src/source/terraform/attributes/table.rs");
    let path = Regex::new(r#""(aws_\w+)\.([\w.]+)""#).unwrap();
    let rows: BTreeSet<_> = path.captures_iter(table).map(|found| found.extract::<2>().1).collect();
    assert!(rows.len() > 150, "{}", rows.len());
    let is_real = |[resource_type, path]: &&[&str; 2]| {
        let mut block = &types[resource_type]["block"];
        path.split('.').all(|step| {
            let is_attribute = block["attributes"][step].is_object();
            block = &block["block_types"][step]["block"];
            is_attribute || block.is_object()
        })
    };
    let unreal: Vec<_> = rows.iter().filter(|row| !is_real(row)).collect();
    assert!(unreal.is_empty(), "the provider has none of {unreal:#?}");

    let telling = Regex::new(
        r"^(policy|\w*policy_document|\w*(access|resource|inline|repository|session)_polic(y|ies)|principals?|principal_(arn|id)|\w+_principals?|shared_accounts|grantee\w*)$",
    )
    .unwrap();
    let kinds = std::fs::read_dir(repository().join("src/service/kinds")).unwrap();
    let services: String =
        kinds.map(|kind| std::fs::read_to_string(kind.unwrap().path()).unwrap()).collect();
    let mut lacking = Vec::new();
    for (resource_type, schema) in types.as_object().unwrap() {
        let is_covered = rows.iter().any(|[own, _]| own == resource_type)
            || services.contains(&format!("{resource_type:?}"));
        for (name, attribute) in schema["block"]["attributes"].as_object().into_iter().flatten() {
            let path = format!("{resource_type}.{name}");
            let is_written = attribute["required"] == true || attribute["optional"] == true;
            if is_written && telling.is_match(name) && !is_covered && !NAMESAKES.contains(&&*path) {
                lacking.push(path);
            }
        }
    }
    assert!(lacking.is_empty(), "add to the table, or to NAMESAKES: {lacking:#?}");
}
