//! Which target each resource is about: by its name where that is known, and by its references
//! where it is not.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::rows;
use super::types::{self, Shape};
use crate::inventory::aws::{Extent, Name, Target, TargetType};
use crate::policy::aws::arn::Arn;
use crate::source::terraform::plan::{
    Action, ByInstance, File, InstanceId, References, Time, Values,
};

/// A target, and the resource that declares it, if this file has one.
#[derive(Clone)]
pub struct Named {
    pub target: Target,
    pub parent: Option<InstanceId>,
    /// Whether an address stands in for its name.
    pub unnamed: bool,
}

/// Instances, by the account that each is in.
type ByAccount = BTreeMap<Option<Name>, Vec<InstanceId>>;

/// The target that a parent resource is, before the apply and after it.
#[derive(Default)]
struct Own {
    before: Option<Rc<Named>>,
    after: Option<Rc<Named>>,
}

impl Own {
    fn at(&self, time: Time) -> Option<&Named> {
        match time {
            Time::Before => self.before.as_deref(),
            Time::After => self.after.as_deref(),
        }
    }
}

pub struct Names<'f, 'a> {
    file: &'f File<'a>,
    references: &'f References<'f, 'a>,
    /// The account that each instance's provider reaches.
    accounts: &'f ByInstance<Option<String>>,
    own: ByInstance<Own>,
    /// The parents that answer to a name or id, by account: one name often recurs in each.
    parents: HashMap<(Time, TargetType, Name), ByAccount>,
    /// The ARNs of organizations' roots, by id.
    roots: HashMap<String, String>,
}

impl<'f, 'a> Names<'f, 'a> {
    pub fn new(
        file: &'f File<'a>,
        references: &'f References<'f, 'a>,
        accounts: &'f ByInstance<Option<String>>,
    ) -> Self {
        let mut names = Self {
            file,
            references,
            accounts,
            own: file.instances.map(|_, _| Own::default()),
            parents: HashMap::default(),
            roots: roots(file),
        };
        for (id, instance) in file.mapped() {
            let before = names.read_own(id, Time::Before).map(Rc::new);
            let [old, new] =
                Time::BOTH.map(|time| instance.naming_values(time).map(std::ptr::from_ref));
            let after = if old == new {
                before.clone()
            } else {
                names.read_own(id, Time::After).map(Rc::new)
            };
            names.own[id] = Own { before, after };
            for time in Time::BOTH {
                names.list_parent(id, time);
            }
        }
        names
    }

    /// Lists a parent under what others call it: its id in an organization, and else its name.
    fn list_parent(&mut self, id: InstanceId, time: Time) {
        let Some(Named { target, unnamed: false, .. }) = self.own(id, time) else { return };
        let mut name = target.name;
        if target.target_type.row().extent == Extent::Organization
            && let Some(values) = self.file.instances[id].naming_values(time)
            && let Some(own_id) = values.text("id")
        {
            name = own_id.into();
        }
        let namesakes = self.parents.entry((time, family(target.target_type), name)).or_default();
        namesakes.entry(target.account).or_default().push(id);
    }

    /// The target that a parent resource is at `time`.
    pub fn own(&self, id: InstanceId, time: Time) -> Option<Named> {
        self.own[id].at(time).cloned()
    }

    pub fn root_arn(&self, id: &str) -> Option<&str> {
        self.roots.get(id).map(String::as_str)
    }

    fn read_own(&self, id: InstanceId, time: Time) -> Option<Named> {
        let instance = &self.file.instances[id];
        let Shape::Parent { target_type, name, .. } = types::shape_of(instance)? else {
            return None;
        };
        let values = instance.naming_values(time)?;
        let target_type = match (target_type, values.text("type").as_deref()) {
            (TargetType::Scp, Some("RESOURCE_CONTROL_POLICY")) => TargetType::Rcp,
            (TargetType::Scp, Some(other)) if other != "SERVICE_CONTROL_POLICY" => {
                TargetType::OrgPolicy
            }
            _ => target_type,
        };
        let name = rows::name_text(name, values).and_then(|name| match &*instance.resource_type {
            "aws_lambda_alias" => Some(format!(
                "{}:{name}",
                self.parse(id, values, target_type, &values.text("function_name")?).name
            )),
            _ if target_type == TargetType::OidcProvider => {
                Some(name.trim_start_matches("https://").to_owned())
            }
            _ => {
                Some(Target::from_arn(target_type, &name).map_or(name, |target| target.name.into()))
            }
        });
        let unnamed = name.is_none();
        let target = self.placed(
            id,
            values,
            target_type,
            name.unwrap_or_else(|| instance.address.to_string()),
        );
        Some(Named { target, parent: Some(id), unnamed })
    }

    fn placed(
        &self,
        id: InstanceId,
        values: &Values<'_>,
        target_type: TargetType,
        name: String,
    ) -> Target {
        let is_regional = target_type.row().extent == Extent::Region;
        let region = if is_regional { self.region(id, values) } else { None };
        Target::new(target_type, name, self.accounts[id].as_deref(), region.as_deref())
    }

    pub fn region(&self, id: InstanceId, values: &Values<'_>) -> Option<String> {
        let of_arn = || {
            Some(Arn::parse(&values.text("arn")?)?.region.to_owned())
                .filter(|region| !region.is_empty())
        };
        let of_provider =
            || Some(self.file.provider_text(&self.file.instances[id], "region")?.into_owned());
        values
            .text("bucket_region")
            .or_else(|| values.text("region"))
            .map(String::from)
            .or_else(of_arn)
            .or_else(of_provider)
    }

    /// The target that `text` names: a name, an id, an ARN or a queue's URL.
    fn parse(
        &self,
        id: InstanceId,
        values: &Values<'_>,
        target_type: TargetType,
        text: &str,
    ) -> Target {
        let mut target = self.placed(id, values, target_type, text.to_owned());
        if let Some(named) = Target::from_arn(target_type, text) {
            let (account, region) =
                (named.account.or(target.account), named.region.or(target.region));
            target = Target { account, region, ..named };
        } else if let [.., host, account, name] = text.split('/').collect::<Vec<_>>()[..]
            && target_type == TargetType::Queue
        {
            let region =
                host.split('.').find(|label| crate::source::folder::layout::is_region(label));
            target =
                Target::new(target_type, name, Some(account), region.or(target.region.as_deref()));
        }
        target
    }

    /// The target that `text`, a value of the instance, names.
    pub fn named(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        text: &str,
    ) -> Option<Named> {
        let target =
            self.parse(id, self.file.instances[id].naming_values(time)?, target_type, text);
        let mut candidates = Vec::new();
        match self.parents.get(&(time, target_type, target.name.clone())) {
            Some(all) if target.account.is_none() || target_type == TargetType::Bucket => {
                candidates.extend(all.values())
            }
            Some(all) => {
                candidates.extend(all.get(&None).into_iter().chain(all.get(&target.account)))
            }
            None => {}
        }
        let parents = candidates.into_iter().flatten().filter_map(|&parent| {
            let own = self.own[parent].at(time)?;
            let regions = own.target.region.as_ref().zip(target.region.as_ref());
            let agrees = own.target.is_aws_managed() == target.is_aws_managed()
                && regions.is_none_or(|(own, named)| own == named);
            agrees.then_some((parent, own))
        });
        // Of a resource that is destroyed and a namesake that is created, take the one that exists.
        let chosen = parents
            .max_by_key(|&(parent, _)| (self.file.instances[parent].at(time).is_some(), parent));
        chosen.map(|(_, own)| own.clone()).or(Some(Named { target, parent: None, unnamed: false }))
    }

    /// The target that an attribute names or, where it is unknown, refers to.
    pub fn resolve(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        let instance = &self.file.instances[id];
        let values = instance.naming_values(time)?;
        if let Some(text) = values.text(attribute) {
            return self.named(id, time, target_type, &text);
        }
        if let [parent] = &self.referred_parents(id, target_type, attribute)[..] {
            return Some(parent.clone());
        }
        let earlier = match &instance.before {
            Some(before) if instance.action != Action::Replace => before.text(attribute),
            _ => None,
        };
        let named = earlier.and_then(|text| self.named(id, time, target_type, &text));
        Some(named.unwrap_or_else(|| self.by_address(id, values, target_type)))
    }

    /// A target that nothing in the file names, which goes by the address of the instance.
    pub fn by_address(
        &self,
        id: InstanceId,
        values: &Values<'_>,
        target_type: TargetType,
    ) -> Named {
        let address = self.file.instances[id].address.to_string();
        Named { target: self.placed(id, values, target_type, address), parent: None, unnamed: true }
    }

    /// The parents of type `target_type` that an attribute's expression refers to.
    pub fn referred_parents(
        &self,
        id: InstanceId,
        target_type: TargetType,
        attribute: &str,
    ) -> Vec<Named> {
        let referred = self.references.referred(id, attribute).into_iter();
        referred.filter_map(|parent| self.parent_of_type(parent, target_type)).collect()
    }

    /// What the instance is after the apply, if that is of type `target_type`.
    pub fn parent_of_type(&self, id: InstanceId, target_type: TargetType) -> Option<Named> {
        self.own(id, Time::After).filter(|parent| family(parent.target.target_type) == target_type)
    }

    pub fn has_twin_elsewhere(&self, id: InstanceId) -> bool {
        super::accounts::has_twin_elsewhere(self.file, self.accounts, id)
    }

    /// The one account that the file is about, if there is just one.
    pub fn only_account(&self) -> Option<&str> {
        let mut accounts = self.file.mapped().map(|(id, _)| self.accounts[id].as_deref());
        let first = accounts.next()??;
        accounts.all(|other| other == Some(first)).then_some(first)
    }
}

/// An attachment names any of an organization's policies in the same way.
fn family(target_type: TargetType) -> TargetType {
    if matches!(target_type, TargetType::Rcp | TargetType::OrgPolicy) {
        TargetType::Scp
    } else {
        target_type
    }
}

fn roots(file: &File<'_>) -> HashMap<String, String> {
    let organizations = file
        .mapped()
        .filter(|(_, instance)| instance.resource_type == "aws_organizations_organization");
    let roots = organizations
        .filter_map(|(_, instance)| instance.naming_values(Time::Before))
        .flat_map(|values| values.blocks("roots"));
    roots.filter_map(|root| Some((root.text("id")?.into(), root.text("arn")?.into()))).collect()
}
