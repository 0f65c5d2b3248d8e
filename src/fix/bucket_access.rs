//! Restores a bucket's ACL and public access block.

use std::collections::BTreeSet;

use serde_json::json;

use super::repair::Repair;
use super::script::{Call, Steps};
use crate::inventory::aws::{Grant, PublicAccessBlock};
use crate::util::text::{printable, shell_quoted};

pub fn restore(repair: &Repair<'_>, steps: &mut Steps) {
    let (Some(declared), Some(live)) =
        (repair.declared.content.as_bucket_access(), repair.live.content.as_bucket_access())
    else {
        return steps.by_hand();
    };
    let block =
        declared.public_access_block.filter(|block| Some(*block) != live.public_access_block);
    // A block that is in force refuses a public ACL, so it is lifted first and set last.
    if let Some(block @ PublicAccessBlock { block_public_acls: false, .. }) = block {
        steps.call(put_block(repair, block));
    }
    if let Some(grants) = &declared.grants
        && declared.grants != live.grants
    {
        put_acl(repair, grants, steps);
    }
    if let Some(block @ PublicAccessBlock { block_public_acls: true, .. }) = block {
        steps.call(put_block(repair, block));
    }
}

fn call(repair: &Repair<'_>, words: &str) -> Call {
    repair.call(words).with("bucket", &repair.target.name)
}

fn put_block(repair: &Repair<'_>, block: PublicAccessBlock) -> Call {
    call(repair, "s3api put-public-access-block")
        .with("public-access-block-configuration", &json!(block).to_string())
}

fn put_acl(repair: &Repair<'_>, grants: &BTreeSet<Grant>, steps: &mut Steps) {
    let mut put = call(repair, "s3api put-bucket-acl");
    if grants.is_empty() {
        return steps.call(put.raw("--acl private"));
    }
    let grantees = |permission: &str| {
        let given = grants.iter().filter(|grant| grant.permission == permission);
        given.map(|grant| grantee(&grant.grantee)).collect::<Vec<_>>().join(",")
    };
    for permission in ["READ", "WRITE", "READ_ACP", "WRITE_ACP"] {
        let list = grantees(permission);
        if !list.is_empty() {
            put =
                put.with(&format!("grant-{}", permission.to_lowercase().replace('_', "-")), &list);
        }
    }
    // The owner's own grant is never declared, and must not be lost.
    let others = grantees("FULL_CONTROL");
    put = if others.is_empty() {
        put.raw("--grant-full-control \"id=$owner\"")
    } else {
        put.raw(&format!(
            "--grant-full-control \"id=$owner,\"{}",
            shell_quoted(&printable(&others))
        ))
    };
    let get_owner = call(repair, "s3api get-bucket-acl").raw("--query Owner.ID --output text");
    steps.call(get_owner.into_variable("owner"));
    steps.call(put);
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
