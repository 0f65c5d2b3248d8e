//! Resources that are listed and read one by one, each as its row of the service table says.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::{join_all, try_join_all};
use tokio::sync::OnceCell;

use super::content::Listed;
use super::failure::{Class, Failure, Reply};
use super::login::Logins;
use super::table::{Calls, Failed, Reading};
use super::{efs, kms, lambda, oidc, s3, secrets, sns, sqs};
use crate::inventory::Selection;
use crate::inventory::aws::{Area, AwsInventory, Content, Entry, Extent, Refusal, Target};
use crate::service::{Fetch, Fetcher, List, Read};

/// The targets of an area, by name.
type Listing = Result<Rc<BTreeMap<String, Listed>>, Failed>;

/// `wanted` gives each target with its bucket's region, where that is known.
pub async fn read(
    logins: &Logins,
    mut wanted: BTreeMap<Target, Option<String>>,
    areas: Vec<Area>,
    selection: Option<&Selection>,
) -> AwsInventory {
    let reader = Reader { logins, listings: RefCell::default() };
    let mut inventory = AwsInventory::default();
    let mut known_as = BTreeMap::new();
    let listings = join_all(areas.iter().map(|area| reader.listing(area))).await;
    for (area, listing) in areas.iter().zip(listings) {
        let error = listing.as_ref().err().map(|failed| note(&mut inventory, area, failed));
        inventory.listed.get_or_insert_default().insert(area.clone(), error);
        // What AWS keeps is nobody's to declare, and is not worth a call each.
        for listed in listing.iter().flat_map(|all| all.values()).filter(|one| !one.aws_owned) {
            let target = area.target(&listed.name);
            let entry = Entry::from(Content::TextNotGiven).with_arn(listed.arn.as_deref());
            if selection
                .is_none_or(|selected| selected.has(&target, &entry, logins.home.partition()))
            {
                known_as.extend(listed.known_as.clone().map(|name| (target.clone(), name)));
                let region = wanted.entry(target).or_default();
                *region = listed.region.clone().or(region.take());
            }
        }
    }
    let reads =
        wanted.iter().map(|(target, region)| Box::pin(reader.read(target, region.as_deref())));
    for (target, reply) in wanted.keys().zip(join_all(reads).await) {
        let entry = reply.unwrap_or_else(|failed| {
            Content::ReadFailed(note(&mut inventory, &Area::of(target), &failed)).into()
        });
        inventory
            .entries
            .insert(target.clone(), Entry { known_as: known_as.remove(target), ..entry });
    }
    inventory
}

/// Records a failure that says that the area is closed to these credentials. Returns its message.
fn note(inventory: &mut AwsInventory, area: &Area, Failed { failure, action }: &Failed) -> String {
    let refusal = match failure.class {
        Class::Denied => action.map(Refusal::Denied),
        Class::Unsupported | Class::Unreachable => action.map(|_| Refusal::NotOffered),
        _ => None,
    };
    if let Some(refusal) = refusal {
        inventory.refused.entry(area.clone()).or_default().insert(refusal);
    }
    failure.message.clone()
}

pub fn no_region() -> Failure {
    Failure::new(Class::Final, "no region is set; pass --region, or set AWS_REGION")
}

fn ensure_region(area: &Area) -> Reply<()> {
    if area.target_type.row().extent == Extent::Region && area.region.is_none() {
        return Err(no_region());
    }
    Ok(())
}

/// IAM and Organizations are read a whole account at a time, before this file is asked.
fn not_one_by_one() -> Failure {
    Failure::new(Class::Final, "this type is not read one by one; please report this as a bug")
}

struct Reader<'a> {
    logins: &'a Logins,
    /// An area is listed once, however many targets and types need its listing.
    listings: RefCell<BTreeMap<Area, Rc<OnceCell<Listing>>>>,
}

impl Reader<'_> {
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
            Fetcher::Iam | Fetcher::Organizations => Err(not_one_by_one()),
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
        if let Some(content) = self.already_listed(&area, &target.name) {
            return Ok(content.into());
        }
        let reading = Calls { logins: self.logins, area: &area }.read(read, &target.name).await?;
        let content = match reading {
            Reading::Content(content) => content,
            Reading::IfListed(content) => match self.listing(&area).await?.get(&target.name) {
                Some(listed) => listed.content.clone().unwrap_or(content),
                None if matches!(read, Read::ListedOrNone) => content,
                None => Content::Missing,
            },
        };
        Ok(content.into())
    }

    /// The content that a listing gave, if one was made. This never makes a call.
    fn already_listed(&self, area: &Area, name: &str) -> Option<Content> {
        self.listings.borrow().get(area)?.get()?.as_ref().ok()?.get(name)?.content.clone()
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
            Fetcher::Lambda => lambda::read(&*client.await?, name).await,
            Fetcher::Oidc => oidc::read(&*client.await?, &arn).await,
            Fetcher::Iam | Fetcher::Organizations => Err(not_one_by_one()),
        }
    }
}
