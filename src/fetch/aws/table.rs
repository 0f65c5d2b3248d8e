//! Makes the calls that a row of the service table describes.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use serde_json::Value;

use super::content::{Listed, policy};
use super::failure::{Class, Failure};
use super::login::Logins;
use crate::inventory::aws::{
    Area, Attached, Content, DeclaredSet, Holds, Identity, Openings, Target,
};
use crate::policy::aws::arn::partition_of_region;
use crate::service::{
    Denial, Found, Input, Item, Listing, Opening, PERMISSION_SET_INLINE, Read, Replies, Step,
    Subject,
};

/// A failure, with the IAM action that met it where a row names that.
#[derive(Clone)]
pub struct Failed {
    pub failure: Failure,
    pub action: Option<&'static str>,
}

impl From<Failure> for Failed {
    fn from(failure: Failure) -> Self {
        Self { failure, action: None }
    }
}

fn malformed(step: &Step) -> Failed {
    Failure::malformed(step.action().unwrap_or(step.operation)).into()
}

/// Whether a failure is only the service's way to say that there is nothing of what is asked for.
fn says_none(step: &Step, failure: &Failure) -> bool {
    (failure.is(step.none) && !failure.is(step.missing))
        || (step.none_if_unsupported && failure.class == Class::Unsupported)
        || (step.denial == Denial::MeansNone && failure.class == Class::Denied)
}

/// What reading one target gave.
pub enum Reading {
    Content(Content),
    /// The target has this content if it is there at all, which only the listing tells.
    IfListed(Content),
    /// The service denies the call for a target that is not there, too.
    DeniedIfListed(Failed),
}

/// The calls about one area.
pub struct Calls<'a> {
    pub logins: &'a Logins,
    pub area: &'a Area,
}

impl Calls<'_> {
    fn account(&self) -> &str {
        self.area.account.as_deref().unwrap_or(self.logins.current_account())
    }

    fn arn(&self, name: &str) -> String {
        let target = Target { account: Some(self.account().into()), ..self.area.target(name) };
        target.arn(self.logins.home.partition()).unwrap_or_default()
    }

    fn subject<'s>(&'s self, name: &'s str, arn: &'s str) -> Subject<'s> {
        let (partition, region) = (self.logins.home.partition(), self.area.region.as_deref());
        Subject {
            name,
            arn,
            partition,
            region: region.unwrap_or_default(),
            account: self.account(),
        }
    }

    /// Every page of every request of a step.
    async fn send(
        &self,
        step: &Step,
        subject: &Subject<'_>,
        earlier: &Replies,
    ) -> Result<Vec<Value>, Failed> {
        // Other partitions have no such region, and so none of what it serves.
        if step.region.is_some_and(|region| partition_of_region(region) != subject.partition) {
            return Ok(Vec::new());
        }
        let inputs = match step.input {
            Input::One(input) => vec![input(subject)],
            Input::Each(inputs) => inputs(subject, earlier).ok_or_else(|| malformed(step))?,
        };
        let region = step.region.or(self.area.region.as_deref());
        let client = self.logins.client(self.area.account.as_deref(), region).await?;
        let requests = inputs.into_iter().map(async |input| {
            match client.send_paged(step.api, step.operation, input).await {
                Err(failure) if says_none(step, &failure) => Ok(Vec::new()),
                reply => reply.map_err(|failure| Failed { failure, action: step.action() }),
            }
        });
        let pages = try_join_all(requests).await?.into_iter().flatten();
        Ok(pages.map(|page| page.value).collect())
    }

    pub async fn list(&self, listing: &Listing) -> Result<Vec<Listed>, Failed> {
        let is_alone =
            self.account() == self.logins.current_account() && !self.logins.reads_organization();
        if listing.is_for_lone_account && !is_alone {
            return Ok(Vec::new());
        }
        let outer = match listing.within {
            Some(outer) => Box::pin(self.list(outer)).await?,
            None => vec![Listed::named("")],
        };
        let each = outer.iter().map(|outer| self.list_within(listing, &outer.name));
        Ok(try_join_all(each).await?.into_iter().flatten().collect())
    }

    async fn list_within(&self, listing: &Listing, outer: &str) -> Result<Vec<Listed>, Failed> {
        let (step, arn) = (&listing.step, self.arn(outer));
        let subject = self.subject(outer, &arn);
        let pages = match self.send(step, &subject, &Replies::default()).await {
            // What it lists within was deleted a moment ago.
            Err(failed) if failed.failure.is(step.missing) => Vec::new(),
            Err(failed) if failed.failure.class == Class::NotInRegion => Vec::new(),
            pages => pages?,
        };
        let mut listed = Vec::new();
        for page in &pages {
            for item in listing.items.of(page).ok_or_else(|| malformed(step))? {
                let holding = |name: &str, found: Option<Found>| Listed {
                    content: found.map(|found| self.content(found)),
                    ..Listed::named(name)
                };
                match (listing.item)(&subject, &item).ok_or_else(|| malformed(step))? {
                    Item::Target { name, found } => listed.push(holding(&name, found)),
                    Item::AwsOwned { name, found } => {
                        listed.push(Listed { aws_owned: true, ..holding(&name, found) });
                    }
                    Item::Scheduled { name } => {
                        listed.push(Listed { is_scheduled: true, ..Listed::named(&name) });
                    }
                    Item::Other => {}
                }
            }
        }
        Ok(listed)
    }

    pub async fn read(&self, read: &Read, name: &str) -> Result<Reading, Failed> {
        let arn = self.arn(name);
        let subject = self.subject(name, &arn);
        let (mut replies, mut is_in_doubt) = (Replies::default(), read.steps().is_empty());
        for step in read.steps() {
            match self.send(step, &subject, &replies).await {
                Ok(pages) => replies.0.extend(pages.into_iter().map(|page| (step.operation, page))),
                Err(failed) if failed.failure.is(step.none) => is_in_doubt = true,
                Err(failed) if failed.failure.is(step.missing) => {
                    return Ok(Reading::Content(Content::Missing));
                }
                Err(failed)
                    if step.denial == Denial::MayMeanMissing
                        && failed.failure.class == Class::Denied =>
                {
                    return Ok(Reading::DeniedIfListed(failed));
                }
                Err(failed) => return Err(failed),
            }
        }
        let field = |step: &Step, pointer| {
            Some(replies.pages(step.operation).next()?.pointer(pointer).unwrap_or(&Value::Null))
        };
        let found = match read {
            Read::Listed | Read::ListedOrNone => Some(Found::NoPolicy),
            Read::Policy(step, pointer) => match field(step, pointer).map(Found::optional_policy) {
                None => Some(Found::NoPolicy),
                Some(found) => found.filter(|found| *found != Found::NoPolicy),
            },
            Read::OptionalPolicy(step, pointer) => {
                Found::optional_policy(field(step, pointer).unwrap_or(&Value::Null))
            }
            Read::Steps(_, read) => read(&subject, &replies),
        };
        let Some(found) = found else {
            let actions: Vec<_> = read.steps().iter().filter_map(Step::action).collect();
            return Err(Failure::malformed(&actions.join(" or ")).into());
        };
        let content = self.content(found);
        Ok(if is_in_doubt { Reading::IfListed(content) } else { Reading::Content(content) })
    }

    fn content(&self, found: Found) -> Content {
        match found {
            Found::Policy(text) => policy(&text),
            Found::NoPolicy => Content::NoPolicy,
            Found::Missing => Content::Missing,
            Found::Openings(openings) => Content::Openings(self.openings(openings)),
            Found::PermissionSet(set) => {
                let inline =
                    set.inline.map(|text| (PERMISSION_SET_INLINE.to_owned(), policy(&text)));
                Content::Identity(Box::new(Identity {
                    inline: DeclaredSet::exactly(inline),
                    attached: Attached::of_arns(set.attached),
                    boundary: Attached::of_arns(set.boundary),
                    ..Identity::default()
                }))
            }
        }
    }

    /// Leaves out what services keep for themselves, which comes and goes with volumes and nodes.
    fn openings(&self, found: Vec<(Opening, Option<String>)>) -> Openings {
        let mut set = DeclaredSet::<_, BTreeSet<_>>::exactly([]);
        for (opening, id) in found {
            if let Holds::Openings(share) = self.area.target_type.row().holds
                && (share.is_automatic)(&opening, self.account())
            {
                continue;
            }
            set.items.get_or_insert_with(opening, Default::default).extend(id);
        }
        Openings { set, unknown: Vec::new() }
    }
}
