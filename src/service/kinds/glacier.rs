//! Glacier vaults and their locks.

use serde_json::{Value, json};

use crate::service::api::GLACIER;
use crate::service::model::*;

const KIND: Kind = Kind::Resource(&ResourceKind::new("glacier", "glacier", Sees::Own));
const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub static VAULT: Service = Service {
    kind: "glacier",
    noun: "vault",
    folder: "glacier/vault",
    extent: Extent::Region,
    arn: ArnShape::new("glacier:{region}:{account}:vaults/{name}"),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[
            // Glacier is closed to accounts that never used it.
            Listing::new(
                Step::new(&GLACIER, "ListVaults", |_| json!({ "accountId": "-" }))
                    .none(&["NoLongerSupportedException"]),
                Items::List("/VaultList"),
                |_, vault| Item::named(&vault["VaultName"]),
            ),
        ]),
        read: Read::Policy(
            Step::new(&GLACIER, "GetVaultAccessPolicy", about).none_or_missing(NOT_FOUND),
            "/policy/Policy",
        ),
    },
    terraform: &[TerraformType::with_inline("aws_glacier_vault", "name", "access_policy")],
    cloudformation: &[],
    restore: Restore::Policy {
        put: |vault, policy| {
            command("glacier set-vault-access-policy", vault)
                .with("policy", json!({ "Policy": policy }))
        },
        delete: |vault| command("glacier delete-vault-access-policy", vault),
    },
    tested: Tested::Scripted,
};

/// A second policy, which applies beside the first.
pub static LOCK: Service = Service {
    kind: "glacier-lock",
    noun: "vault",
    folder: "glacier/lock",
    extent: Extent::Region,
    arn: ArnShape::new("glacier:{region}:{account}:vaults/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("glacier-lock", "glacier", Sees::Own))),
    fetch: Fetch::Table {
        list: List::SideOf(&VAULT.fetch, |_| true),
        read: Read::Policy(
            Step::new(&GLACIER, "GetVaultLock", about).none_or_missing(NOT_FOUND),
            "/Policy",
        ),
    },
    terraform: &[TerraformType::named_policy(
        "aws_glacier_vault_lock",
        Name::Attribute("vault_name"),
        "policy",
    )],
    cloudformation: &[],
    restore: Restore::Commands(restore_lock),
    tested: Tested::Scripted,
};

/// Completing a lock can never be undone, so the script leaves that to a person.
fn restore_lock(vault: &Subject<'_>, change: PolicyChange<'_>) -> Vec<Command> {
    let mut commands = Vec::new();
    if change.live.is_some() {
        commands.push(command("glacier abort-vault-lock", vault).remarking(
            "This fails if the lock is complete, since AWS lets nobody change such a lock.",
        ));
    }
    if let Some(policy) = change.declared {
        let initiate = command("glacier initiate-vault-lock", vault);
        commands.push(initiate.with("policy", json!({ "Policy": policy })).remarking(
            "The lock lapses in 24 hours, unless you pass its id to `aws glacier \
             complete-vault-lock`, which can never be undone.",
        ));
    }
    commands
}

fn about(vault: &Subject<'_>) -> Value {
    json!({ "accountId": "-", "vaultName": vault.name })
}

fn command(words: &'static str, vault: &Subject<'_>) -> Command {
    Command::new(words).with("account-id", "-").with("vault-name", vault.name)
}
