//! Resources that are listed and read one by one: the table of their fetchers.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::content::Listed;
use super::failure::{Class, Failure, Reply};
use super::login::Logins;
use super::region_client::RegionClient;
use super::{ecr, efs, kms, lambda, oidc, s3, secrets, sns, sqs};
use crate::inventory::Selection;
use crate::inventory::aws::{Area, AwsInventory, Content, Entry, Target, TargetType};

async fn list(client: &RegionClient, target_type: TargetType) -> Reply<Vec<Listed>> {
    match target_type {
        TargetType::FileSystem => efs::list(client).await,
        TargetType::Topic => sns::list(client).await,
        TargetType::Queue => sqs::list(client).await,
        TargetType::Key => kms::list(client).await,
        TargetType::Repository => ecr::list(client).await,
        TargetType::Secret => secrets::list(client).await,
        TargetType::Function => lambda::list(client).await,
        TargetType::OidcProvider => oidc::list(client).await,
        _ => s3::list(client).await,
    }
}

async fn read_one(logins: &Logins, target: &Target, bucket_region: Option<&str>) -> Reply<Entry> {
    if matches!(target.target_type, TargetType::Bucket | TargetType::BucketAccess) {
        return s3::read(logins, target, bucket_region).await;
    }
    if target.target_type != TargetType::OidcProvider && target.region.is_none() {
        return Err(no_region());
    }
    let client = logins.client(target.account.as_deref(), target.region.as_deref()).await?;
    let (name, arn) =
        (target.name.as_str(), target.arn(logins.home.partition()).unwrap_or_default());
    match target.target_type {
        TargetType::FileSystem => efs::read(&client, name).await,
        TargetType::Topic => sns::read(&client, &arn).await,
        TargetType::Queue => sqs::read(&client, name).await,
        TargetType::Key => kms::read(&client, name).await,
        TargetType::Repository => ecr::read(&client, name).await,
        TargetType::Secret => secrets::read(&client, name).await,
        TargetType::Function => lambda::read(&client, name).await,
        _ => oidc::read(&client, &arn).await,
    }
}

pub fn no_region() -> Failure {
    Failure::new(Class::Final, "no region is set; pass --region, or set AWS_REGION")
}

/// `wanted` gives each target with its bucket's region, where that is known.
pub async fn read(
    logins: &Logins,
    mut wanted: BTreeMap<Target, Option<String>>,
    areas: Vec<Area>,
    selection: Option<&Selection>,
) -> AwsInventory {
    let mut inventory = AwsInventory::default();
    let listings = join_all(areas.iter().map(async |area| {
        match area.target_type.row().extent {
            crate::inventory::aws::Extent::Region if area.region.is_none() => Err(no_region()),
            _ => {
                list(
                    &*logins.client(area.account.as_deref(), area.region.as_deref()).await?,
                    area.target_type,
                )
                .await
            }
        }
    }));
    for (area, listing) in areas.iter().zip(listings.await) {
        inventory
            .listed
            .get_or_insert_default()
            .insert(area.clone(), listing.as_ref().err().map(|failure| failure.message.clone()));
        // AWS's own keys are nobody's to declare, and are not worth a call each.
        for listed in listing.into_iter().flatten().filter(|listed| !listed.aws_owned) {
            let (target, entry) = (
                area.target(&listed.name),
                Entry::from(Content::TextNotGiven).with_arn(listed.arn.as_deref()),
            );
            if selection
                .is_none_or(|selection| selection.has(&target, &entry, logins.home.partition()))
            {
                let region = wanted.entry(target).or_default();
                *region = listed.region.or(region.take());
            }
        }
    }
    let entries = join_all(wanted.iter().map(async |(target, region)| {
        let reply = Box::pin(read_one(logins, target, region.as_deref())).await;
        (
            target.clone(),
            reply.unwrap_or_else(|failure| Content::ReadFailed(failure.message).into()),
        )
    }));
    inventory.entries.extend(entries.await);
    inventory
}
