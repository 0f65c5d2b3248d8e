//! One side's view of AWS, completed from another where it declares only a part.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;

use super::policies::{Held, Library};
use crate::inventory::aws::{
    Area, AwsInventory, Content, DeclaredSet, Entry, Extent, Target, TargetType,
};
use crate::policy::aws::arn::{Arn, is_account_id};

/// How many identities keep their gathered policies from one account or finding to the next.
const MAX_KEPT_IDENTITIES: usize = 1024;

/// What an estate knows of one target.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Entry(&'a Entry),
    /// Its area was listed, and it is not there.
    Absent,
    /// Listing its area failed, with this error.
    Failed(&'a str),
    NotCovered,
}

impl<'a> Found<'a> {
    pub fn entry(self) -> Option<&'a Entry> {
        if let Self::Entry(entry) = self { Some(entry) } else { None }
    }

    pub fn content(self) -> Option<&'a Content> {
        self.entry().map(|entry| &entry.content)
    }

    /// Words that follow the name of what is not known.
    pub fn why_unread(self) -> String {
        match self {
            Self::Failed(error) => format!("could not be read: {error}"),
            Self::Entry(_) | Self::Absent | Self::NotCovered => {
                super::policies::why_unread(self.content())
            }
        }
    }
}

/// The policies of a user or role.
#[derive(Clone, Default)]
pub struct Holdings {
    pub grants: Vec<Held>,
    pub boundary: Option<Held>,
    pub groups: Vec<Target>,
}

/// The SCPs or RCPs that are attached to one root, OU or account.
pub struct Level {
    pub id: String,
    /// Such as `Workloads (ou-ab12-11111111)`.
    pub name: String,
    pub policies: Vec<Held>,
}

#[derive(Default)]
pub struct Organization {
    pub id: Option<String>,
    pub management_account: Option<String>,
}

/// What is worked out once about the organization and its accounts.
#[derive(Default)]
pub(super) struct Outline {
    pub levels: RefCell<HashMap<Target, Rc<[Level]>>>,
    /// The names of the root, the OUs and the accounts, by id.
    pub members: OnceCell<HashMap<String, String>>,
    organization: OnceCell<Organization>,
    accounts: OnceCell<Rc<BTreeSet<String>>>,
}

pub struct Estate<'a> {
    pub(super) library: &'a Library,
    own: &'a AwsInventory,
    /// Holds what `own` leaves open.
    base: Option<&'a AwsInventory>,
    /// The side before an apply. What it declares and `own` does not is gone, whatever `base` says.
    earlier: Option<&'a AwsInventory>,
    /// A target that is taken not to be there.
    without: Option<Target>,
    pub(super) holdings: RefCell<HashMap<Target, Rc<Holdings>>>,
    pub(super) outline: Rc<Outline>,
    identities: OnceCell<BTreeMap<String, Vec<Target>>>,
    /// For each account, the resources that it owns or that name it. `None` has those open to all.
    pub(super) resources: OnceCell<BTreeMap<Option<String>, Vec<Target>>>,
}

impl<'a> Estate<'a> {
    pub fn new(library: &'a Library, own: &'a AwsInventory) -> Self {
        Self {
            library,
            own,
            base: None,
            earlier: None,
            without: None,
            holdings: RefCell::default(),
            outline: Rc::default(),
            identities: OnceCell::new(),
            resources: OnceCell::new(),
        }
    }

    pub fn over(self, base: &'a AwsInventory) -> Self {
        Self { base: Some(base), ..self }
    }

    pub fn after(self, earlier: &'a AwsInventory) -> Self {
        Self { earlier: Some(earlier), ..self }
    }

    /// The same estate without one target.
    pub(super) fn lacking(&self, target: &Target) -> Self {
        let Self { library, own, base, earlier, .. } = *self;
        let mut lacking =
            Self { base, earlier, without: Some(target.clone()), ..Self::new(library, own) };
        if target.target_type.row().extent != Extent::Organization {
            lacking.outline = Rc::clone(&self.outline);
        }
        lacking
    }

    /// Whether [`Self::lacking`] has taken this target out.
    pub(super) fn lacks(&self, target: &Target) -> bool {
        self.without.as_ref() == Some(target)
    }

    /// Keeps the memory of a walk over many accounts or findings small. Call it between two of them.
    pub(super) fn trim(&self) {
        self.library.trim();
        let mut holdings = self.holdings.borrow_mut();
        if holdings.len() > MAX_KEPT_IDENTITIES {
            holdings.clear();
        }
    }

    pub(super) fn inventories(&self) -> impl Iterator<Item = &'a AwsInventory> + use<'a> {
        std::iter::once(self.own).chain(self.base)
    }

    pub(super) fn partition(&self) -> &'a str {
        self.inventories().find_map(|side| side.home.partition.as_deref()).unwrap_or("aws")
    }

    pub(super) fn find(&self, target: &Target) -> Found<'a> {
        if self.lacks(target) {
            return Found::Absent;
        }
        // The sieve drops the first side of a target that is in sync, though that side lists its area.
        if let Some(entry) = self.base.and_then(|base| base.entries.get(target))
            && entry.is_settled
        {
            return Found::Entry(entry);
        }
        let mut found = Found::NotCovered;
        for (position, inventory) in self.inventories().enumerate() {
            match inventory.entries.get(target) {
                Some(entry) if entry.content == Content::Missing => return Found::Absent,
                Some(entry) if entry.content == Content::TextNotGiven => {
                    found = Found::Entry(entry)
                }
                Some(entry) => return Found::Entry(entry),
                None if position == 0 && self.is_destroyed(target) => return Found::Absent,
                None => {
                    match inventory.listed.as_ref().and_then(|all| all.get(&Area::of(target))) {
                        Some(None) if found.entry().is_none() => return Found::Absent,
                        Some(Some(error)) => found = Found::Failed(error),
                        Some(None) | None => {}
                    }
                }
            }
        }
        found
    }

    fn is_destroyed(&self, target: &Target) -> bool {
        let before = self.earlier.and_then(|earlier| earlier.entries.get(target));
        before.is_some_and(|entry| entry.claim != crate::inventory::aws::Claim::Reference)
    }

    /// What the estate's own side, the side before it and its base say of `target`.
    pub(super) fn versions(&self, target: &Target) -> [Option<&'a Content>; 3] {
        if self.lacks(target) {
            return [None; 3];
        }
        [Some(self.own), self.earlier, self.base]
            .map(|side| Some(&side?.entries.get(target)?.content))
    }

    /// One set of a target, such as its attached policies, completed from the base.
    pub(super) fn completed<K: Ord + Clone + 'a, V: Clone + 'a>(
        &self,
        target: &Target,
        pick: impl Fn(&'a Content) -> Option<&'a DeclaredSet<K, V>>,
    ) -> DeclaredSet<K, V> {
        let [own, earlier, base] = self.versions(target).map(|content| pick(content?));
        let mut set = own.cloned().unwrap_or_default();
        if let Some(base) = base
            && !set.exact
        {
            for (key, value) in &base.items {
                if earlier.is_none_or(|earlier| !earlier.items.contains_key(key)) {
                    set.items.get_or_insert_with(key.clone(), || value.clone());
                }
            }
            set.exact = base.exact;
        }
        set
    }

    /// Every target of a type that is there.
    pub(super) fn targets(&self, target_type: TargetType) -> Vec<&'a Target> {
        let all = self.inventories().flat_map(|side| side.of_type(target_type));
        let distinct: BTreeSet<_> = all.map(|(target, _)| target).collect();
        distinct.into_iter().filter(|target| self.find(target).entry().is_some()).collect()
    }

    /// The target of this type and name, in whichever account.
    pub(super) fn namesake(&self, wanted: &Target) -> Option<&'a Target> {
        let first = Target { account: None, region: None, ..wanted.clone() };
        self.inventories().find_map(|side| {
            let (target, _) = side.entries.range(&first..).next()?;
            (target.target_type == wanted.target_type && target.name == wanted.name)
                .then_some(target)
        })
    }

    pub(super) fn arn_of(&self, target: &Target) -> Option<String> {
        let mut targets = vec![target.clone()];
        if target.target_type == TargetType::Role {
            targets.push(target.as_type(TargetType::Trust));
        }
        let stored = self.inventories().find_map(|side| {
            targets.iter().find_map(|target| side.entries.get(target)?.arn.clone())
        });
        stored.or_else(|| target.arn(self.partition()))
    }

    /// The users and roles of each account.
    pub(super) fn identities(&self) -> &BTreeMap<String, Vec<Target>> {
        self.identities.get_or_init(|| {
            let mut by_account = BTreeMap::<_, Vec<_>>::new();
            for target_type in [TargetType::Role, TargetType::User] {
                for target in self.targets(target_type) {
                    if let Some(account) = target.owner() {
                        by_account.entry(account.to_owned()).or_default().push(target.clone());
                    }
                }
            }
            by_account
        })
    }

    pub(super) fn identities_of(&self, account: &str) -> &[Target] {
        self.identities().get(account).map_or(&[], Vec::as_slice)
    }

    /// Whether every user and role of the account was listed.
    pub(super) fn lists_identities(&self, account: &str) -> bool {
        [TargetType::Role, TargetType::User].into_iter().all(|target_type| {
            let area = Area { target_type, account: Some(account.to_owned()), region: None };
            let mut listings = self.inventories().filter_map(|side| side.listed.as_ref());
            listings.any(|listed| listed.get(&area) == Some(&None))
        })
    }

    /// The accounts of the organization, and any others that the estate holds identities of.
    pub(super) fn accounts(&self) -> &Rc<BTreeSet<String>> {
        self.outline.accounts.get_or_init(|| {
            let mut accounts = BTreeSet::new();
            for side in self.inventories() {
                let identities =
                    side.of_type(TargetType::Role).chain(side.of_type(TargetType::User));
                let identities = identities.filter(|(_, entry)| entry.content != Content::Missing);
                accounts.extend(identities.filter_map(|(target, _)| target.account.as_deref()));
                accounts.extend(side.tree.0.iter().map(|member| member.id.as_str()));
                accounts.extend(side.home.account.as_deref());
                let areas = side.listed.iter().flat_map(BTreeMap::keys);
                accounts.extend(areas.filter_map(|area| area.account.as_deref()));
            }
            Rc::new(
                accounts.into_iter().filter(|id| is_account_id(id)).map(str::to_owned).collect(),
            )
        })
    }

    /// The ARN of every root, OU and account names the organization and its management account.
    pub(super) fn organization(&self) -> &Organization {
        self.outline.organization.get_or_init(|| {
            let levels = self.inventories().flat_map(|side| {
                side.of_type(TargetType::ScpTarget).chain(side.of_type(TargetType::RcpTarget))
            });
            let mut arns = levels.filter_map(|(_, entry)| Arn::parse(entry.arn.as_deref()?));
            arns.find(|arn| is_account_id(arn.account)).map_or_else(Organization::default, |arn| {
                Organization {
                    id: arn
                        .resource
                        .split('/')
                        .find(|part| part.starts_with("o-"))
                        .map(str::to_owned),
                    management_account: Some(arn.account.to_owned()),
                }
            })
        })
    }
}
