//! Splits all possible callers into the classes that a resource's policy can tell apart.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::bucket::is_for_all;
use super::caller::Who;
use super::estate::Estate;
use super::place::{Place, resource_types};
use super::policies::Text;
use super::residue::owner_named;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::arn::is_account_id;
use crate::policy::aws::{Effect, Principal, Test};

const ACCOUNT_KEYS: [&str; 3] = ["aws:principalaccount", "aws:principalarn", "kms:calleraccount"];

/// Everyone whom a place may let in. Each caller is one of `singles`, or a member of one of
/// `accounts`.
pub struct Parties {
    /// The principals that the policy names, and if it is open to all, the classes with no account
    /// that is known.
    pub singles: Vec<Who>,
    accounts: Rc<BTreeSet<String>>,
    owner: Option<String>,
}

impl Parties {
    /// The owner's comes first.
    pub fn accounts(&self) -> impl Iterator<Item = &String> {
        let others = self.accounts.iter().filter(|id| Some(*id) != self.owner.as_ref());
        self.owner.iter().chain(others)
    }

    /// The accounts that the callers are in. `None` stands for any account.
    fn homes(&self) -> BTreeSet<Option<String>> {
        if self.singles.iter().any(|who| matches!(who, Who::Stranger(_))) {
            return [None].into();
        }
        let named = self.singles.iter().filter_map(|who| match who {
            Who::Named(principal) => principal.account(),
            Who::Member(_) | Who::Stranger(_) | Who::OtherService => None,
        });
        named.chain(self.accounts().map(String::as_str)).map(|id| Some(id.to_owned())).collect()
    }
}

impl Estate<'_> {
    /// The resources that may let an identity of `account` in, those that are open to all last.
    pub(super) fn resources_for(&self, account: Option<&str>) -> impl Iterator<Item = &Target> {
        let index = self.resources.get_or_init(|| {
            let mut index = BTreeMap::<_, Vec<_>>::new();
            for target in resource_types().flat_map(|own| self.targets(own)) {
                self.library.trim();
                for account in self.parties(&[&self.place(target)]).homes() {
                    index.entry(account).or_default().push(target.clone());
                }
            }
            index
        });
        let keys = account.map(|id| Some(id.to_owned())).into_iter().chain([None]);
        keys.filter_map(|key| index.get(&key)).flatten()
    }

    /// `places` are versions of one place.
    pub(super) fn parties(&self, places: &[&Place]) -> Parties {
        let (mut named, mut accounts) = (BTreeSet::new(), BTreeSet::new());
        let mut is_open =
            places.iter().any(|place| place.account().is_none() || self.has_public_acl(place));
        for policy in places.iter().flat_map(|place| &place.policy) {
            is_open |= matches!(policy.text, Text::Unread(_));
            for statement in policy.statements() {
                is_open |= statement.effect == Effect::Allow && is_for_all(statement);
                for entry in statement.principal.iter().flat_map(|list| &list.entries) {
                    if let Principal::Account(id) = entry {
                        accounts.insert(id.clone());
                    } else if *entry != Principal::Anyone {
                        named.insert(entry.clone());
                    }
                }
                for condition in &statement.conditions {
                    if let Test::Values { values, .. } = &condition.test
                        && ACCOUNT_KEYS.contains(&condition.key.id())
                    {
                        accounts.extend(
                            values.iter().filter_map(owner_named).filter(|id| is_account_id(id)),
                        );
                    }
                }
            }
        }
        let owner = places.iter().find_map(|place| place.account());
        accounts.extend(owner.map(str::to_owned));
        let accounts = if !is_open {
            Rc::new(accounts)
        } else if accounts.is_subset(self.accounts()) {
            Rc::clone(self.accounts())
        } else {
            Rc::new(&accounts | self.accounts())
        };
        let mut singles = Vec::new();
        if is_open {
            // Only S3 and a few others take requests that are not signed, but none refuses a stranger.
            let is_role = places
                .iter()
                .flat_map(|place| &place.target)
                .any(|target| target.target_type == TargetType::Trust);
            if !is_role {
                singles.push(Who::Named(Principal::Anyone));
            }
            singles.push(Who::Stranger(Rc::clone(&accounts)));
        }
        singles.extend(named.into_iter().map(Who::Named));
        if is_open {
            singles.push(Who::OtherService);
        }
        Parties { singles, accounts, owner: owner.map(str::to_owned) }
    }

    fn has_public_acl(&self, place: &Place) -> bool {
        let Some(bucket) =
            place.target.as_ref().filter(|own| own.target_type == TargetType::Bucket)
        else {
            return false;
        };
        let versions = self.versions(&bucket.as_type(TargetType::BucketAccess));
        let acls =
            versions.into_iter().filter_map(|content| content?.as_bucket_access()?.grants.as_ref());
        acls.flatten()
            .any(|grant| matches!(grant.grantee.as_str(), "AllUsers" | "AuthenticatedUsers"))
    }
}
