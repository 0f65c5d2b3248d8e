//! Where a service's requests go.

use aws_config::SdkConfig;
use aws_types::service_config::ServiceConfigKey;

use crate::fetch::aws::failure::{Class, Failure, Reply};
use crate::service::api::{Api, Area, PARTITIONS, Partition, Variant};

#[derive(Debug, PartialEq, Eq)]
pub struct Destination {
    pub url: String,
    pub signing_region: String,
}

/// The address that the environment or the profile sets for a service, or else for all services.
pub fn custom_url(config: &SdkConfig, service_id: &str) -> Option<String> {
    let key = ServiceConfigKey::builder()
        .service_id(service_id)
        .env("AWS_ENDPOINT_URL")
        .profile("endpoint_url")
        .build()
        .ok()?;
    let own = config.service_config().and_then(|settings| settings.load_config(key));
    own.or_else(|| config.endpoint_url().map(str::to_owned))
}

/// `account` goes in front of an AWS host, as S3 Control wants.
pub fn resolve(config: &SdkConfig, api: &Api, account: Option<&str>) -> Reply<Destination> {
    let region = config.region().map_or("", AsRef::as_ref);
    if let Some(url) = custom_url(config, api.id) {
        return Ok(Destination { url, signing_region: region.to_owned() });
    }
    if let Some(label) = [Some(region), account].into_iter().flatten().find(|l| !is_host_label(l)) {
        let message = format!("{label:?} cannot be part of a host name\nhint: check its spelling");
        return Err(Failure::new(Class::Final, message));
    }
    let variant = match (config.use_fips() == Some(true), config.use_dual_stack() == Some(true)) {
        (false, false) => Variant::Plain,
        (true, false) => Variant::Fips,
        (false, true) => Variant::DualStack,
        (true, true) => Variant::FipsDualStack,
    };
    let (host, signing_region) = host(api, region, variant).ok_or_else(|| {
        let message = format!(
            "{} has no such endpoint in {region}\n\
             hint: unset use_fips_endpoint or use_dualstack_endpoint",
            api.id
        );
        Failure::new(Class::Final, message)
    })?;
    let url = match account {
        Some(account) => format!("https://{account}.{host}"),
        None => format!("https://{host}"),
    };
    Ok(Destination { url, signing_region: signing_region.to_owned() })
}

fn is_host_label(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// The host, and the region to sign for.
fn host<'a>(api: &Api, region: &'a str, variant: Variant) -> Option<(String, &'a str)> {
    let partition = partition_of(region)?;
    let areas = [Area::InPartition(partition.name), Area::Anywhere];
    let endpoint = api.endpoints.iter().find(|endpoint| {
        let is_for_region = matches!(endpoint.area, Area::Region(name) if name == region);
        endpoint.variant == variant && (is_for_region || areas.contains(&endpoint.area))
    })?;
    let suffix = match variant {
        Variant::Plain | Variant::Fips => partition.suffix,
        Variant::DualStack | Variant::FipsDualStack => partition.dual_stack_suffix,
    };
    let host = endpoint.host?.replace("{region}", region).replace("{suffix}", suffix);
    Some((host, endpoint.signing_region.unwrap_or(region)))
}

/// As in the SDKs, a region of no known shape is in the first partition.
fn partition_of(region: &str) -> Option<&'static Partition> {
    let is_in = |prefix: &&str| {
        region.strip_prefix(prefix).is_some_and(|rest| rest.matches('-').count() == 1)
    };
    let own = PARTITIONS.iter().find(|partition| partition.region_prefixes.iter().any(is_in));
    own.or(PARTITIONS.first())
}
