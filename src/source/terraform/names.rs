//! Which target each resource is about: by its name where that is known, and by its references
//! where it is not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::aws::accounts::accounts;
use super::aws::types;
use super::aws::types::Shape;
use super::eval;
use super::plan::configuration::Origin;
use super::plan::file::{File, Instance};
use super::plan::values::Values;
use crate::inventory::aws::{Extent, Target, TargetType};
use crate::policy::aws::arn::Arn;

/// A reference to a resource with more instances than this says nothing about which is meant.
const MAX_CANDIDATES: usize = 16;

/// One side of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Time {
    Before,
    After,
}

impl<'a> Instance<'a> {
    /// Its values at `time`; for one that was deleted outside Terraform, what they last were.
    pub fn naming_values(&self, time: Time) -> Option<&Values<'a>> {
        match time {
            Time::Before => self.before.as_deref().or(self.applied.as_deref()),
            Time::After => {
                self.after.as_deref().or(self.before.as_deref()).or(self.applied.as_deref())
            }
        }
    }
}

/// A target, and the resource that declares it, if this file has one.
#[derive(Clone)]
pub struct Named {
    pub target: Target,
    pub parent: Option<usize>,
    /// Whether an address stands in for its name.
    pub unnamed: bool,
}

/// The instances of one resource that exist after the apply, by their index as written.
type Resource<'a> = BTreeMap<Option<&'a str>, usize>;

/// Instances, by the account that each is in.
type ByAccount = BTreeMap<Option<String>, Vec<usize>>;

pub struct Names<'f, 'a> {
    file: &'f File<'a>,
    /// The account that each instance's provider reaches.
    accounts: Vec<Option<String>>,
    /// What each parent is before and after.
    own: Vec<[Option<Rc<Named>>; 2]>,
    /// The parents that answer to a name or id, by account: one name often recurs in each.
    parents: HashMap<(Time, TargetType, String), ByAccount>,
    /// The ARNs of organizations' roots, by id.
    roots: HashMap<String, String>,
    /// The instances of each resource, by module instance and address.
    by_address: HashMap<&'f str, HashMap<String, Resource<'a>>>,
    /// The instances, by the names that placeholders give them.
    by_placeholder: OnceCell<HashMap<String, usize>>,
}

impl<'f, 'a> Names<'f, 'a> {
    pub fn new(file: &'f File<'a>, default_account: Option<&str>) -> Self {
        let mut names = Self {
            file,
            accounts: accounts(file, default_account),
            own: Vec::with_capacity(file.instances.len()),
            parents: HashMap::default(),
            roots: roots(file),
            by_address: HashMap::default(),
            by_placeholder: OnceCell::new(),
        };
        for (index, instance) in file.instances.iter().enumerate() {
            if instance.after.is_some() {
                let resource = names
                    .by_address
                    .entry(&instance.module)
                    .or_default()
                    .entry(instance.local_address())
                    .or_default();
                resource.insert(instance.index.map(|key| key.text()), index);
            }
            let before = names.read_own(index, Time::Before).map(Rc::new);
            let [old, new] = [Time::Before, Time::After]
                .map(|time| instance.naming_values(time).map(std::ptr::from_ref));
            let after = if old == new {
                before.clone()
            } else {
                names.read_own(index, Time::After).map(Rc::new)
            };
            names.own.push([before, after]);
            for time in [Time::Before, Time::After] {
                let Some(Named { target, unnamed: false, .. }) = names.own(index, time) else {
                    continue;
                };
                let id = instance
                    .naming_values(time)
                    .and_then(|values| values.text("id"))
                    .filter(|_| target.target_type.row().arn.0 == "organizations");
                names
                    .parents
                    .entry((time, family(target.target_type), id.map_or(target.name, String::from)))
                    .or_default()
                    .entry(target.account)
                    .or_default()
                    .push(index);
            }
        }
        names
    }

    /// The target that a parent resource is at `time`.
    pub fn own(&self, index: usize, time: Time) -> Option<Named> {
        self.own[index][time as usize].as_deref().cloned()
    }

    pub fn root_arn(&self, id: &str) -> Option<&str> {
        self.roots.get(id).map(String::as_str)
    }

    fn read_own(&self, index: usize, time: Time) -> Option<Named> {
        let instance = &self.file.instances[index];
        let Shape::Parent { of, name, .. } =
            types::shape(&instance.of).filter(|_| !instance.is_data)?
        else {
            return None;
        };
        let values = instance.naming_values(time)?;
        let of = match (of, values.text("type").as_deref()) {
            (TargetType::Scp, Some("RESOURCE_CONTROL_POLICY")) => TargetType::Rcp,
            (TargetType::Scp, Some(other)) if other != "SERVICE_CONTROL_POLICY" => {
                TargetType::OrgPolicy
            }
            _ => of,
        };
        let name = values.text(name).and_then(|name| match &*instance.of {
            "aws_lambda_alias" => Some(format!(
                "{}:{name}",
                self.parse(index, values, of, &values.text("function_name")?).name
            )),
            _ if of == TargetType::OidcProvider => {
                Some(name.trim_start_matches("https://").to_owned())
            }
            _ => Some(name.into_owned()),
        });
        let unnamed = name.is_none();
        let target =
            self.placed(index, values, of, name.unwrap_or_else(|| instance.address.to_string()));
        Some(Named { target, parent: Some(index), unnamed })
    }

    fn placed(&self, index: usize, values: &Values<'_>, of: TargetType, name: String) -> Target {
        let region =
            (of.row().extent == Extent::Region).then(|| self.region(index, values)).flatten();
        Target::new(of, name, self.accounts[index].as_deref(), region.as_deref())
    }

    pub fn region(&self, index: usize, values: &Values<'_>) -> Option<String> {
        let of_arn = || {
            Some(Arn::parse(&values.text("arn")?)?.region.to_owned())
                .filter(|region| !region.is_empty())
        };
        let of_provider = || {
            let configuration = self.file.configuration.as_ref()?;
            let setting = configuration.provider_setting(&self.file.instances[index], "region")?;
            configuration.constant(setting)?.string().map(String::from)
        };
        values
            .text("bucket_region")
            .or_else(|| values.text("region"))
            .map(String::from)
            .or_else(of_arn)
            .or_else(of_provider)
    }

    /// The target that `text` names: a name, an id, an ARN or a queue's URL.
    fn parse(&self, index: usize, values: &Values<'_>, of: TargetType, text: &str) -> Target {
        let mut target = self.placed(index, values, of, text.to_owned());
        if let Some(named) = Target::from_arn(of, text) {
            target = Target { account: named.account.or(target.account), ..named };
        } else if let [.., host, account, name] = text.split('/').collect::<Vec<_>>()[..]
            && of == TargetType::Queue
        {
            let region =
                host.split('.').find(|label| crate::source::folder::layout::is_region(label));
            target = Target::new(of, name, Some(account), region.or(target.region.as_deref()));
        }
        target
    }

    /// The target that `text`, a value of the instance at `index`, names.
    pub fn named(&self, index: usize, time: Time, of: TargetType, text: &str) -> Option<Named> {
        let target = self.parse(index, self.file.instances[index].naming_values(time)?, of, text);
        let mut candidates = Vec::new();
        match self.parents.get(&(time, of, target.name.clone())) {
            Some(all) if target.account.is_none() || of == TargetType::Bucket => {
                candidates.extend(all.values())
            }
            Some(all) => {
                candidates.extend(all.get(&None).into_iter().chain(all.get(&target.account)))
            }
            None => {}
        }
        let parents = candidates.into_iter().flatten().filter_map(|&parent| {
            let own = self.own[parent][time as usize].as_deref()?;
            let regions = own.target.region.as_ref().zip(target.region.as_ref());
            let agrees = own.target.is_aws_managed() == target.is_aws_managed()
                && regions.is_none_or(|(own, named)| own == named);
            agrees.then_some((parent, own))
        });
        // Of a resource that is destroyed and a namesake that is created, take the one that exists.
        let chosen = parents.max_by_key(|&(parent, _)| {
            let Instance { before, after, .. } = &self.file.instances[parent];
            (if time == Time::Before { before } else { after }.is_some(), parent)
        });
        chosen.map(|(_, own)| own.clone()).or(Some(Named { target, parent: None, unnamed: false }))
    }

    /// The target that an attribute names or, where it is unknown, refers to.
    pub fn resolve(
        &self,
        index: usize,
        time: Time,
        of: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        let instance = &self.file.instances[index];
        let values = instance.naming_values(time)?;
        if let Some(text) = values.text(attribute) {
            return self.named(index, time, of, &text);
        }
        if let [parent] = &self.referred_parents(index, of, attribute)[..] {
            return Some(parent.clone());
        }
        let earlier = instance
            .before
            .as_ref()
            .filter(|_| !instance.is_replaced)
            .and_then(|before| before.text(attribute));
        earlier.and_then(|text| self.named(index, time, of, &text)).or_else(|| {
            Some(Named {
                target: self.placed(index, values, of, instance.address.to_string()),
                parent: None,
                unnamed: true,
            })
        })
    }

    /// The parents of type `of` that an attribute's expression refers to.
    pub fn referred_parents(&self, index: usize, of: TargetType, attribute: &str) -> Vec<Named> {
        let referred = self.referred(index, attribute).into_iter();
        referred.filter_map(|parent| self.parent_of_type(parent, of)).collect()
    }

    /// What the instance is after the apply, if that is of type `of`.
    pub fn parent_of_type(&self, index: usize, of: TargetType) -> Option<Named> {
        self.own(index, Time::After).filter(|parent| family(parent.target.target_type) == of)
    }

    /// The instance whose attributes get placeholders that start with `name`.
    pub fn behind_placeholder(&self, name: &str) -> Option<usize> {
        let instances = self.file.instances.iter().enumerate();
        let all =
            || instances.map(|(index, own)| (eval::plain_name(&own.address), index)).collect();
        self.by_placeholder.get_or_init(all).get(name).copied()
    }

    pub fn origins(&self, index: usize, attribute: &str) -> Vec<Origin<'a>> {
        self.file
            .configuration
            .as_ref()
            .map(|configuration| configuration.origins(&self.file.instances[index], attribute))
            .unwrap_or_default()
    }

    /// The instances that an attribute's expression refers to. Of a resource with many, that is
    /// the one with the index given, or else the one with the referring instance's own.
    pub fn referred(&self, index: usize, attribute: &str) -> Vec<usize> {
        let own_key = self.file.instances[index].index.map(|key| key.text());
        let mut referred = Vec::new();
        for origin in self.origins(index, attribute) {
            let Origin::Resource { module, address, index: given } = origin else { continue };
            let Some(all) =
                self.by_address.get(module.as_str()).and_then(|module| module.get(&address))
            else {
                continue;
            };
            let all: &BTreeMap<Option<&str>, usize> = all;
            match all.get(&given.as_deref().or(own_key)) {
                Some(&chosen) => referred.push(chosen),
                None if given.is_none() => referred.extend(all.values().take(MAX_CANDIDATES)),
                None => {}
            }
        }
        referred.sort_unstable();
        referred.dedup();
        referred
    }

    /// The policy documents of one module instance.
    pub fn documents_in(&self, module: &str) -> Vec<usize> {
        let resources = self.by_address.get(module).into_iter().flatten();
        let documents =
            resources.filter(|(address, _)| address.starts_with("data.aws_iam_policy_document."));
        let mut documents: Vec<_> =
            documents.flat_map(|(_, instances)| instances.values().copied()).collect();
        documents.sort_unstable();
        documents
    }

    pub fn account(&self, index: usize) -> Option<&str> {
        self.accounts.get(index)?.as_deref()
    }

    /// The one account that the file is about, if there is just one.
    pub fn only_account(&self) -> Option<&str> {
        let mut accounts = self.accounts.iter().map(Option::as_deref);
        let first = accounts.next()??;
        accounts.all(|other| other == Some(first)).then_some(first)
    }
}

/// An attachment names any of an organization's policies in the same way.
fn family(of: TargetType) -> TargetType {
    if matches!(of, TargetType::Rcp | TargetType::OrgPolicy) { TargetType::Scp } else { of }
}

fn roots(file: &File<'_>) -> HashMap<String, String> {
    let organizations =
        file.instances.iter().filter(|instance| instance.of == "aws_organizations_organization");
    let roots = organizations
        .filter_map(|instance| instance.naming_values(Time::Before))
        .flat_map(|values| values.blocks("roots"));
    roots.filter_map(|root| Some((root.text("id")?.into(), root.text("arn")?.into()))).collect()
}
