//! File systems.

use aws_sdk_efs::Client;

use super::content::{Listed, required};
use super::failure::{Class, Failure, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};

const DESCRIBE: &str = "elasticfilesystem:DescribeFileSystems";
const NOT_FOUND: &[&str] = &["FileSystemNotFound"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let request = client.sdk::<Client>().describe_file_systems().max_items(100);
    let all = client
        .pages(
            DESCRIBE,
            |token| request.clone().set_marker(token).send(),
            |page| (page.file_systems, page.next_marker),
        )
        .await?;
    // The SDK fills in a missing id with an empty one.
    if all.iter().any(|one| one.file_system_id.is_empty()) {
        return Err(Failure::malformed(DESCRIBE));
    }
    Ok(all.iter().map(|one| Listed::named(&one.file_system_id)).collect())
}

pub async fn read(client: &RegionClient, id: &str) -> Reply<Entry> {
    let (efs, action) = (client.sdk::<Client>(), "elasticfilesystem:DescribeFileSystemPolicy");
    let content = match client
        .call(action, || efs.describe_file_system_policy().file_system_id(id).send())
        .await
    {
        Ok(reply) => required(reply.policy(), action)?,
        Err(failure) if failure.is(&["PolicyNotFound"]) => Content::NoPolicy,
        Err(failure) if failure.is(NOT_FOUND) => Content::Missing,
        // Emulators answer with a server error for a file system that is not there.
        Err(failure) if failure.class == Class::Transient => match unless(
            client.call(DESCRIBE, || efs.describe_file_systems().file_system_id(id).send()).await,
            NOT_FOUND,
        ) {
            Ok(None) => Content::Missing,
            _ => return Err(failure),
        },
        Err(failure) => return Err(failure),
    };
    Ok(content.into())
}
