//! The areas that `pull` and `--unmanaged` list.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;

use super::failure::Reply;
use super::login::Logins;
use super::regions;
use crate::fetch::FetchRequest;
use crate::inventory::aws::{Area, Extent, TargetType};
use crate::inventory::{ALL_REGIONS, Selection};

#[derive(Default)]
pub struct Areas {
    pub areas: Vec<Area>,
    /// Those of accounts whose regions could not be found out, each with the error.
    pub unlisted: BTreeMap<Area, Option<String>>,
}

pub async fn of(
    logins: &Logins,
    request: &FetchRequest<'_>,
    selection: &Selection,
    accounts: &BTreeSet<&str>,
) -> Areas {
    let types = |extent: Extent| {
        let selected = TargetType::ALL.into_iter().filter(|&one| selection.has_type(one));
        selected.filter(move |one| one.row().extent == extent)
    };
    let areas = |extent, account: Option<&str>, region: Option<String>| {
        let account = account.map(str::to_owned);
        types(extent).map(move |target_type| Area {
            target_type,
            account: account.clone(),
            region: region.clone(),
        })
    };
    let mut found = Areas::default();
    if selection.has_account(None) {
        found.areas.extend(areas(Extent::Organization, None, None));
    }
    for &account in accounts {
        found.areas.extend(areas(Extent::Account, Some(account), None));
    }
    if types(Extent::Region).next().is_none() {
        return found;
    }
    let regions = join_all(accounts.iter().map(|account| regions_of(logins, request, account)));
    for (&account, regions) in accounts.iter().zip(regions.await) {
        match regions {
            Ok(regions) => {
                for region in regions {
                    found.areas.extend(areas(Extent::Region, Some(account), region));
                }
            }
            Err(failure) => {
                let error = failure.during("cannot find the enabled regions").message;
                let unlisted = areas(Extent::Region, Some(account), None);
                found.unlisted.extend(unlisted.map(|area| (area, Some(error.clone()))));
            }
        }
    }
    found
}

/// The regions that are asked for, and those of the sources. `None` stands for a current region
/// that is not set.
async fn regions_of(
    logins: &Logins,
    request: &FetchRequest<'_>,
    account: &str,
) -> Reply<BTreeSet<Option<String>>> {
    if request.regions.iter().any(|region| region == ALL_REGIONS) {
        return Ok(regions::enabled(logins, account).await?.into_iter().map(Some).collect());
    }
    let declared = request.sources.iter().flat_map(|source| source.aws.declared());
    let named = declared.filter(|(_, entry)| !entry.unnamed);
    let of_sources = named.filter_map(|(target, _)| target.region.as_deref());
    let mut regions: BTreeSet<_> = request
        .regions
        .iter()
        .map(String::as_str)
        .chain(of_sources)
        .map(|own| Some(own.to_owned()))
        .collect();
    if request.regions.is_empty() && (regions.is_empty() || logins.home.region.is_some()) {
        regions.insert(logins.home.region.clone());
    }
    Ok(regions)
}
