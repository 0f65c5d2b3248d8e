//! AWS Backup vaults.

use serde_json::{Value, json};

use crate::service::api::BACKUP;
use crate::service::model::*;

/// A vault's policy also governs its recovery points, whose ARNs are of many services.
pub static VAULT: Service = Service {
    kind: "backup",
    noun: "vault",
    folder: "backup",
    extent: Extent::Region,
    arn: ArnShape::new("backup:{region}:{account}:backup-vault:{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("backup", "backup", Sees::Everything))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&BACKUP, "ListBackupVaults"),
            Items::List("/BackupVaultList"),
            vault,
        )]),
        read: Read::Policy(
            Step::new(
                &BACKUP,
                "GetBackupVaultAccessPolicy",
                |vault| json!({ "BackupVaultName": vault.name }),
            )
            .none_or_missing(&["ResourceNotFoundException"])
            .if_denied(Denial::MayMeanMissing),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_backup_vault", "name"),
        TerraformType::resource("aws_backup_logically_air_gapped_vault", "name"),
        TerraformType::policy("aws_backup_vault_policy", "backup_vault_name"),
    ],
    cloudformation: &[
        CloudFormationType::with_inline(
            "AWS::Backup::BackupVault",
            "{BackupVaultName}",
            RefValue::Name,
            "AccessPolicy",
        ),
        CloudFormationType::with_inline(
            "AWS::Backup::LogicallyAirGappedBackupVault",
            "{BackupVaultName}",
            RefValue::Name,
            "AccessPolicy",
        ),
    ],
    restore: Restore::Policy {
        put: |vault, policy| {
            Command::new("backup put-backup-vault-access-policy")
                .with("backup-vault-name", vault.name)
                .with("policy", policy)
        },
        delete: |vault| {
            Command::new("backup delete-backup-vault-access-policy")
                .with("backup-vault-name", vault.name)
        },
    },
    tested: Tested::Scripted,
};

/// Only a service can give a vault a name such as `aws/efs/automatic-backup-vault`.
fn vault(_: &Subject<'_>, vault: &Value) -> Option<Item> {
    let name = vault["BackupVaultName"].as_str()?;
    Some(Item::called(name).aws_owned_if(name.starts_with("aws/")))
}
