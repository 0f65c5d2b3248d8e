//! How the targets of a type are listed and read, and which IAM actions that takes.

#![cfg_attr(not(feature = "aws"), allow(dead_code, reason = "only the fetcher makes the calls"))]

use super::{Found, Listing, Replies, Step, Subject};

pub enum Fetch {
    /// A regular service, whose calls `fetch/aws/table.rs` makes from this description.
    Table { list: List, read: Read },
    /// An irregular service, which has a file of its own in `fetch/aws/`.
    Code(Fetcher, Actions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetcher {
    S3,
    Efs,
    Sns,
    Sqs,
    Kms,
    Secrets,
    Lambda,
    Oidc,
    Iam,
    Organizations,
}

/// The IAM actions that a [`Fetcher`] needs. A test holds them against the calls that it makes.
pub struct Actions {
    pub service: &'static str,
    /// To read a target that is named.
    pub read: &'static [&'static str],
    /// Further, to list them all.
    pub list: &'static [&'static str],
}

pub enum List {
    /// Together these give every target of an account and region.
    Calls(&'static [Listing]),
    /// There is always one target, with this name.
    One(&'static str),
    /// The type is another side of the resources of another row, as grants are of keys. Its targets
    /// are those of the other row's whose names pass the test.
    SideOf(&'static Fetch, fn(&str) -> bool),
}

pub enum Read {
    /// The listing holds the content.
    Listed,
    /// The same, for a listing of policies: a target that it lacks has none.
    ListedOrNone,
    /// The reply must have a policy at this JSON pointer.
    Policy(Step, &'static str),
    /// The same, for a field that is absent, blank or `{}` where there is no policy.
    OptionalPolicy(Step, &'static str),
    /// The steps are taken in order, and the function reads their replies.
    Steps(&'static [Step], fn(&Subject<'_>, &Replies) -> Option<Found>),
}

impl Read {
    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Listed | Self::ListedOrNone => &[],
            Self::Policy(step, _) | Self::OptionalPolicy(step, _) => std::slice::from_ref(step),
            Self::Steps(steps, _) => steps,
        }
    }
}

impl List {
    pub fn steps(&self) -> Vec<&Step> {
        let Self::Calls(listings) = self else { return Vec::new() };
        let with_outer =
            |listing| std::iter::successors(Some(listing), |inner: &&Listing| inner.within);
        listings.iter().flat_map(with_outer).map(|listing| &listing.step).collect()
    }
}

impl Fetch {
    /// The IAM actions that reading a named target takes.
    pub fn read_actions(&self) -> Vec<String> {
        match self {
            Self::Code(_, actions) => actions.qualified(actions.read),
            Self::Table { read, .. } => {
                let mut needed = actions_of(read.steps());
                if read.steps().is_empty() || read.steps().iter().any(Step::is_ambiguous) {
                    needed.extend(self.list_actions());
                }
                needed
            }
        }
    }

    /// The further IAM actions that listing all targets takes.
    pub fn list_actions(&self) -> Vec<String> {
        match self {
            Self::Code(_, actions) => actions.qualified(actions.list),
            Self::Table { list: List::SideOf(other, _), .. } => other.list_actions(),
            Self::Table { list, .. } => actions_of(list.steps()),
        }
    }
}

impl Actions {
    fn qualified(&self, names: &[&str]) -> Vec<String> {
        names.iter().map(|name| format!("{}:{name}", self.service)).collect()
    }
}

fn actions_of<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<String> {
    steps.into_iter().filter_map(Step::action).map(str::to_owned).collect()
}
