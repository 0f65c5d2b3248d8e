//! Buckets: their policies, ACLs and public access blocks.

use aws_sdk_s3::Client;
use aws_sdk_s3::types::{self, Bucket};

use super::content::{Listed, required};
use super::failure::{Class, Failure, Reply, unless};
use super::login::Logins;
use super::region_client::RegionClient;
use crate::inventory::aws::{
    BucketAccess, Content, Entry, Grant, PublicAccessBlock, Target, TargetType,
};

const LIST: &str = "s3:ListAllMyBuckets";
/// How S3 says that the bucket is in another region. An opt-in region gives the first.
const ELSEWHERE: &[&str] =
    &["IllegalLocationConstraintException", "PermanentRedirect", "AuthorizationHeaderMalformed"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    // S3 tells each bucket's region only if the request has a parameter.
    let request = client.sdk::<Client>().list_buckets().max_buckets(10_000);
    let send = |token| request.clone().set_continuation_token(token).send();
    let buckets = client
        .pages(LIST, send, |page| {
            (page.buckets.or(page.owner.map(|_| Vec::new())), page.continuation_token)
        })
        .await?;
    let listed = |bucket: Bucket| {
        let name = bucket.name.ok_or_else(|| Failure::malformed(LIST))?;
        Ok(Listed { region: bucket.bucket_region, ..Listed::named(&name) })
    };
    buckets.into_iter().map(listed).collect()
}

/// The account's canonical user id.
pub async fn owner(client: &RegionClient) -> Reply<Option<String>> {
    let request = client.sdk::<Client>().list_buckets().max_buckets(1);
    Ok(client.call(LIST, || request.send()).await?.owner.and_then(|owner| owner.id))
}

/// Reads a bucket in its own region, which S3 tells if `region` is wrong.
pub async fn read(logins: &Logins, target: &Target, region: Option<&str>) -> Reply<Entry> {
    let read_in = async |region: Option<&str>| {
        let client = logins.client(target.account.as_deref(), region).await?;
        if target.target_type == TargetType::Bucket {
            policy(&client, &target.name).await
        } else {
            access(&client, &target.name).await
        }
    };
    let mut content = read_in(region).await;
    if let Err(failure) = &content
        && failure.class == Class::Final
    {
        let mut own = failure.bucket_region.clone();
        if own.is_none() && failure.is(ELSEWHERE) {
            own =
                region_of(&*logins.client(target.account.as_deref(), region).await?, &target.name)
                    .await;
        }
        if let Some(own) = own.filter(|own| Some(own.as_str()) != region) {
            tracing::info!("the bucket {} is in {own}", target.name);
            content = read_in(Some(&own)).await;
        }
    }
    Ok(unless(content, &["NoSuchBucket"])?.unwrap_or(Content::Missing).into())
}

/// `HeadBucket` names the region even when it is denied. Failing that, the listing does.
async fn region_of(client: &RegionClient, bucket: &str) -> Option<String> {
    let s3 = client.sdk::<Client>();
    let named = match client.call("s3:ListBucket", || s3.head_bucket().bucket(bucket).send()).await
    {
        Ok(reply) => reply.bucket_region,
        Err(failure) => failure.bucket_region,
    };
    if named.is_some() {
        return named;
    }
    list(client).await.ok()?.into_iter().find(|listed| listed.name == bucket)?.region
}

async fn policy(client: &RegionClient, bucket: &str) -> Reply<Content> {
    let (s3, action) = (client.sdk::<Client>(), "s3:GetBucketPolicy");
    let reply = unless(
        client.call(action, || s3.get_bucket_policy().bucket(bucket).send()).await,
        &["NoSuchBucketPolicy"],
    )?;
    reply.map_or(Ok(Content::NoPolicy), |reply| required(reply.policy(), action))
}

async fn access(client: &RegionClient, bucket: &str) -> Reply<Content> {
    let s3 = client.sdk::<Client>();
    let acl = client.call("s3:GetBucketAcl", || s3.get_bucket_acl().bucket(bucket).send()).await?;
    let owner = acl
        .owner()
        .and_then(|owner| owner.id())
        .ok_or_else(|| Failure::malformed("s3:GetBucketAcl"))?;
    let grants = acl.grants().iter().map(grantee_and_permission).collect::<Option<Vec<_>>>();
    let grants = grants.ok_or_else(|| Failure::malformed("s3:GetBucketAcl"))?.into_iter();
    let grants =
        grants.filter(|&(name, _)| name != owner).map(|(name, what)| Grant::new(name, what));
    let block = client
        .call("s3:GetBucketPublicAccessBlock", || {
            s3.get_public_access_block().bucket(bucket).send()
        })
        .await;
    let block = unless(block, &["NoSuchPublicAccessBlockConfiguration"])?
        .and_then(|reply| reply.public_access_block_configuration);
    let block = block.map(|block| PublicAccessBlock {
        block_public_acls: block.block_public_acls == Some(true),
        ignore_public_acls: block.ignore_public_acls == Some(true),
        block_public_policy: block.block_public_policy == Some(true),
        restrict_public_buckets: block.restrict_public_buckets == Some(true),
    });
    Ok(Content::BucketAccess(BucketAccess {
        grants: Some(grants.collect()),
        public_access_block: Some(block.unwrap_or_default()),
    }))
}

fn grantee_and_permission(grant: &types::Grant) -> Option<(&str, &str)> {
    let grantee = grant.grantee()?;
    let name = grantee.uri().or(grantee.id()).or(grantee.email_address())?;
    Some((name, grant.permission()?.as_str()))
}
