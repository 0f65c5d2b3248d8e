//! Resources that are listed and read one by one: the table of their fetchers.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::failure::{Class, Failure, Reply};
use super::login::Logins;
use super::region_client::{Listed, RegionClient};
use super::{ecr, efs, kms, lambda, oidc, s3, secrets, sns, sqs};
use crate::inventory::aws::{Area, Content, Entry, Target, TargetType};
use crate::inventory::{Inventory, Selection};

async fn list(site: &RegionClient, of: TargetType) -> Reply<Vec<Listed>> {
    match of {
        TargetType::FileSystem => efs::list(site).await,
        TargetType::Topic => sns::list(site).await,
        TargetType::Queue => sqs::list(site).await,
        TargetType::Key => kms::list(site).await,
        TargetType::Repository => ecr::list(site).await,
        TargetType::Secret => secrets::list(site).await,
        TargetType::Function => lambda::list(site).await,
        TargetType::OidcProvider => oidc::list(site).await,
        _ => s3::list(site).await,
    }
}

async fn read_one(logins: &Logins, target: &Target, bucket_region: Option<&str>) -> Reply<Entry> {
    if matches!(target.of, TargetType::Bucket | TargetType::BucketAccess) {
        return s3::read(logins, target, bucket_region).await;
    }
    if target.of != TargetType::OidcProvider && target.region.is_none() {
        return Err(no_region());
    }
    let site = logins.site(target.account.as_deref(), target.region.as_deref()).await?;
    let (name, arn) =
        (target.name.as_str(), target.arn(logins.home.partition()).unwrap_or_default());
    match target.of {
        TargetType::FileSystem => efs::read(&site, name).await,
        TargetType::Topic => sns::read(&site, &arn).await,
        TargetType::Queue => sqs::read(&site, name).await,
        TargetType::Key => kms::read(&site, name).await,
        TargetType::Repository => ecr::read(&site, name).await,
        TargetType::Secret => secrets::read(&site, name).await,
        TargetType::Function => lambda::read(&site, name).await,
        _ => oidc::read(&site, &arn).await,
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
) -> Inventory {
    let mut inventory = Inventory::default();
    let listings = join_all(areas.iter().map(async |area| {
        match area.of.row().extent {
            crate::inventory::aws::Extent::Region if area.region.is_none() => Err(no_region()),
            _ => {
                list(&*logins.site(area.account.as_deref(), area.region.as_deref()).await?, area.of)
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
