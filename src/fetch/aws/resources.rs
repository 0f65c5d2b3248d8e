//! Resources that are listed and read one by one, each as its row of the service table says.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use futures_util::future::{join_all, try_join_all};
use tokio::sync::OnceCell;

use super::content::Listed;
use super::failure::{Class, Failure, Reply};
use super::login::Logins;
use super::table::{Calls, Failed, Reading};
use super::{denial, efs, kms, lambda, oidc, s3, secrets, sns, sqs};
use crate::inventory::Selection;
use crate::inventory::aws::{
    Area, AwsInventory, Content, Entry, Extent, Openings, Refusal, Target,
};
use crate::service::{Fetch, Fetcher, List, Read};

/// The targets of an area, by name.
type Listing = Result<Rc<BTreeMap<String, Listed>>, Failed>;

/// Each target with its bucket's region, where that is known.
type Wanted = BTreeMap<Target, Option<String>>;

/// Reads the `wanted` targets, and all that the selection has in the `listed` areas.
pub async fn read(
    logins: &Logins,
    wanted: Wanted,
    listed: BTreeSet<Area>,
    selection: Option<&Selection>,
) -> AwsInventory {
    let reader = Reader { logins, selection, listed: &listed, listings: RefCell::default() };
    let mut by_area: BTreeMap<_, _> =
        listed.iter().map(|area| (area.clone(), Wanted::new())).collect();
    for (target, region) in wanted {
        by_area.entry(Area::of(&target)).or_default().insert(target, region);
    }
    // Each area goes at its own pace, so that a slow listing holds up no other area's reads.
    let areas = by_area.into_iter().map(|(area, wanted)| reader.read_area(area, wanted));
    let mut inventory = AwsInventory::default();
    for AreaRead { area, listing, entries, failures } in join_all(areas).await {
        inventory.extend(entries);
        if let Some(listing) = listing {
            inventory.listed.get_or_insert_default().insert(area.clone(), listing.err());
        }
        // One failure of another sort, and the area is not merely closed to these credentials.
        let refusals: Option<BTreeSet<_>> = failures.iter().map(refusal).collect();
        if let Some(refusals) = refusals.filter(|refusals| !refusals.is_empty()) {
            inventory.refused.insert(area, refusals);
        }
    }
    inventory
}

/// What came of reading one area.
struct AreaRead {
    area: Area,
    /// `None` if the area was not to be listed.
    listing: Option<Result<(), String>>,
    entries: Vec<(Target, Entry)>,
    failures: Vec<Failed>,
}

/// The refusal, if the failure says that a whole area is closed to these credentials. A resource
/// whose own policy shuts the reader out is not that: it may be hiding whom it lets in.
fn refusal(Failed { failure, action }: &Failed) -> Option<Refusal> {
    let action = (*action)?;
    match failure.class {
        Class::Denied if denial::is_by_own_deny(&failure.aws_message) => None,
        Class::Denied if denial::is_by_scp(&failure.aws_message) => {
            Some(Refusal::DeniedByScp(action))
        }
        Class::Denied => Some(Refusal::Denied(action)),
        Class::Unsupported | Class::Unreachable | Class::NotInRegion => Some(Refusal::NotOffered),
        Class::Throttled
        | Class::Transient
        | Class::TimedOut
        | Class::NoCredentials
        | Class::UnknownCredentials
        | Class::Final => None,
    }
}

pub fn no_region() -> Failure {
    Failure::new(Class::Final, "no region is set\nhint: pass --region, or set AWS_REGION")
}

fn ensure_region(area: &Area) -> Reply<()> {
    if area.target_type.row().extent == Extent::Region && area.region.is_none() {
        return Err(no_region());
    }
    Ok(())
}

struct Reader<'a> {
    logins: &'a Logins,
    selection: Option<&'a Selection>,
    listed: &'a BTreeSet<Area>,
    /// An area is listed once, however many targets and types need its listing.
    listings: RefCell<BTreeMap<Area, Rc<OnceCell<Listing>>>>,
}

impl Reader<'_> {
    async fn read_area(&self, area: Area, mut wanted: Wanted) -> AreaRead {
        let declared: BTreeSet<_> = wanted.keys().map(|target| target.name.clone()).collect();
        let (mut listing, mut failures) = (None, Vec::new());
        if self.listed.contains(&area) {
            listing = Some(match self.listing(&area).await {
                Ok(all) => {
                    self.add_selected(&area, &all, &mut wanted);
                    Ok(())
                }
                Err(failed) => {
                    failures.push(failed.clone());
                    Err(failed.failure.message)
                }
            });
        }
        let reads =
            wanted.iter().map(|(target, region)| Box::pin(self.read(target, region.as_deref())));
        let replies = join_all(reads).await;
        let mut entries = Vec::new();
        for (target, reply) in wanted.into_keys().zip(replies) {
            let entry = reply.unwrap_or_else(|failed| {
                failures.push(failed.clone());
                Content::ReadFailed(failed.failure.message).into()
            });
            let listed = listing.as_ref().and_then(|_| self.already_listed(&target));
            let is_closed = entry.content.as_openings().is_some_and(Openings::is_empty);
            if is_closed
                && listed.as_ref().is_some_and(|listed| listed.is_scheduled)
                && !declared.contains(&target.name)
            {
                continue;
            }
            let known_as = listed.and_then(|listed| listed.known_as);
            entries.push((target, Entry { known_as, ..entry }));
        }
        AreaRead { area, listing, entries, failures }
    }

    fn add_selected(&self, area: &Area, all: &BTreeMap<String, Listed>, wanted: &mut Wanted) {
        let partition = self.logins.home.partition();
        // What AWS keeps is nobody's to declare, and is not worth a call each.
        for listed in all.values().filter(|one| !one.aws_owned) {
            let target = area.target(&listed.name);
            let entry = Entry::from(Content::TextNotGiven).with_arn(listed.arn.as_deref());
            if self.selection.is_none_or(|selected| selected.has(&target, &entry, partition)) {
                let region = wanted.entry(target).or_default();
                *region = listed.region.clone().or(region.take());
            }
        }
    }

    async fn listing(&self, area: &Area) -> Listing {
        let cell = Rc::clone(self.listings.borrow_mut().entry(area.clone()).or_default());
        let list = async || {
            let all = Box::pin(self.list(area)).await?;
            Ok(Rc::new(all.into_iter().map(|one| (one.name.clone(), one)).collect()))
        };
        cell.get_or_init(list).await.clone()
    }

    async fn list(&self, area: &Area) -> Result<Vec<Listed>, Failed> {
        ensure_region(area)?;
        match &area.target_type.row().fetch {
            Fetch::Code(fetcher, _) => Ok(self.list_with(*fetcher, area).await?),
            Fetch::Table { list: List::One(name), .. } => Ok(vec![Listed::named(name)]),
            Fetch::Table { list: List::Calls(listings), .. } => {
                let calls = Calls { logins: self.logins, area };
                let each = try_join_all(listings.iter().map(|listing| calls.list(listing))).await?;
                Ok(each.into_iter().flatten().collect())
            }
            Fetch::Table { list: List::SideOf(_, has_side), .. } => {
                let whole = Area { target_type: area.target_type.whole(), ..area.clone() };
                let all = self.listing(&whole).await?;
                let chosen = all.values().filter(|one| has_side(&one.name));
                Ok(chosen
                    .map(|one| Listed { aws_owned: one.aws_owned, ..Listed::named(&one.name) })
                    .collect())
            }
        }
    }

    async fn list_with(&self, fetcher: Fetcher, area: &Area) -> Reply<Vec<Listed>> {
        let client = self.logins.client(area.account.as_deref(), area.region.as_deref()).await?;
        match fetcher {
            Fetcher::S3 => s3::list(&client).await,
            Fetcher::Efs => efs::list(&client).await,
            Fetcher::Sns => sns::list(&client).await,
            Fetcher::Sqs => sqs::list(&client).await,
            Fetcher::Kms => kms::list(&client).await,
            Fetcher::Secrets => secrets::list(&client).await,
            Fetcher::Lambda => lambda::list(&client).await,
            Fetcher::Oidc => oidc::list(&client).await,
            Fetcher::Iam | Fetcher::Organizations => {
                Err(Failure::not_for_this_fetcher(area.target_type))
            }
        }
    }

    async fn read(&self, target: &Target, bucket_region: Option<&str>) -> Result<Entry, Failed> {
        let area = Area::of(target);
        ensure_region(&area)?;
        let read = match &target.target_type.row().fetch {
            Fetch::Code(fetcher, _) => {
                return Ok(self.read_with(*fetcher, target, bucket_region).await?);
            }
            Fetch::Table { read, .. } => read,
        };
        if let Some(content) = self.already_listed(target).and_then(|listed| listed.content) {
            return Ok(content.into());
        }
        let reading = Calls { logins: self.logins, area: &area }.read(read, &target.name).await?;
        let content = match reading {
            Reading::Content(content) => content,
            Reading::IfListed(content) => {
                match self.listing(&area).await?.get(target.name.as_str()) {
                    Some(listed) => listed.content.clone().unwrap_or(content),
                    None if matches!(read, Read::ListedOrNone) => content,
                    None => Content::Missing,
                }
            }
            Reading::DeniedIfListed(denied) => match self.listing(&area).await {
                Ok(all) if !all.contains_key(target.name.as_str()) => Content::Missing,
                Ok(_) | Err(_) => return Err(denied),
            },
        };
        Ok(content.into())
    }

    /// What a listing said of the target, if one was made. This never makes a call.
    fn already_listed(&self, target: &Target) -> Option<Listed> {
        let listings = self.listings.borrow();
        listings.get(&Area::of(target))?.get()?.as_ref().ok()?.get(target.name.as_str()).cloned()
    }

    async fn read_with(
        &self,
        fetcher: Fetcher,
        target: &Target,
        bucket_region: Option<&str>,
    ) -> Reply<Entry> {
        let client = self.logins.client(target.account.as_deref(), target.region.as_deref());
        let (name, arn) =
            (&target.name, target.arn(self.logins.home.partition()).unwrap_or_default());
        match fetcher {
            Fetcher::S3 => s3::read(self.logins, target, bucket_region).await,
            Fetcher::Efs => efs::read(&*client.await?, name).await,
            Fetcher::Sns => sns::read(&*client.await?, &arn).await,
            Fetcher::Sqs => sqs::read(&*client.await?, name).await,
            Fetcher::Kms => kms::read(&*client.await?, name).await,
            Fetcher::Secrets => secrets::read(&*client.await?, name).await,
            Fetcher::Lambda if self.already_listed(target).is_some() => {
                lambda::read_listed(&*client.await?, name).await
            }
            Fetcher::Lambda => lambda::read(&*client.await?, name).await,
            Fetcher::Oidc => oidc::read(&*client.await?, &arn).await,
            Fetcher::Iam | Fetcher::Organizations => {
                Err(Failure::not_for_this_fetcher(target.target_type))
            }
        }
    }
}
