//! Turns evaluated resources into the entries of an inventory.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::evaluator::Counterpart;
use super::resources::Resource;
use super::symbol::{self, has_unknown};
use super::template::{one_or_many, scalar};
use super::types;
use crate::inventory::Origin;
use crate::inventory::aws::{
    AwsInventory, Claim, Content, DeclaredSet, Document, Entry, Holds, Name, Openings, Target,
    TargetType,
};
use crate::service::{Naming, Opening, States, Whose};

/// An inventory that still has unknowns in it.
#[derive(Default)]
pub struct Draft {
    pub aws: AwsInventory,
    /// The unknowns outside its documents that each entry depends on.
    pub doubts: BTreeMap<Target, BTreeSet<String>>,
    /// The targets that the templates create. They only add to the others.
    pub created: BTreeSet<Target>,
}

pub struct Builder {
    pub draft: Draft,
    pub counterpart: Counterpart,
    /// The created targets, by what `Ref` gives and by ARN, in each account and region.
    known: foldhash::HashMap<(TargetType, String), Vec<Target>>,
    /// Who wrote each policy, and whether that one exists for certain. An inline policy has a name.
    writers: BTreeMap<(Target, Option<String>), (Origin, bool)>,
}

pub fn build(resources: &[Resource], counterpart: Counterpart) -> Draft {
    let mut builder = Builder {
        draft: Draft::default(),
        counterpart,
        known: Default::default(),
        writers: BTreeMap::new(),
    };
    let rows = || {
        resources
            .iter()
            .filter(|own| own.is_judged())
            .flat_map(|own| types::rows(&own.type_name).iter().map(move |row| (own, row)))
    };
    for (resource, &(target_type, own)) in rows() {
        if let States::Resource { policy, .. } = own.states {
            builder.create(resource, target_type, policy);
        }
    }
    for (resource, &(target_type, own)) in rows() {
        match own.states {
            States::Resource { .. } => {}
            States::Policy { targets, policy } => {
                for target in builder.whose(resource, target_type, targets) {
                    builder.write_policy(resource, &target, policy);
                }
            }
            States::Statement { target, build, .. } => {
                for target in builder.whose(resource, target_type, target) {
                    builder.add_statement(resource, &target, build);
                }
            }
            States::Openings { target, read, .. } => {
                for own in builder.whose(resource, target_type, target) {
                    builder.add_openings(resource, &own, matches!(target, Whose::Own), read);
                }
            }
            States::PermissionSet { read, .. } => {
                builder.add_permission_set(resource, target_type, read)
            }
            States::Code(_) => builder.add_irregular(resource, target_type),
        }
    }
    builder.draft.aws.home.partition = resources.first().map(|first| first.partition.to_owned());
    builder.draft
}

/// The policy in a property, which is an object or JSON text.
pub fn document(resource: &Resource, property: &str, value: &Value) -> Content {
    let place = format!("{}: {property}", resource.origin);
    match value {
        // A macro may supply it, and then the resource is `unchecked`.
        Value::Null if resource.may_be_rewritten => Content::NoPolicy,
        Value::Null => {
            Content::ReadFailed(format!("{} has no {property}\nhint: add one", resource.origin))
        }
        Value::String(text) => Content::Policy(Document::new(text.as_str(), place)),
        _ => Content::Policy(Document::new(value.to_string(), place)),
    }
}

/// YAML reads an account id without quotes as a number, and CloudFormation passes it on as text.
fn with_numbers_as_text(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Array(items) => items.iter().map(with_numbers_as_text).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), with_numbers_as_text(member)))
            .collect(),
        _ => value.clone(),
    }
}

impl Resource {
    /// A target in the resource's own account and region, as far as those are known.
    pub fn target(&self, target_type: TargetType, name: &str) -> Target {
        let [account, region] = [&self.account, &self.region]
            .map(|part| Some(part.as_str()).filter(|part| !has_unknown(part)));
        Target::new(target_type, name, account, region)
    }

    /// The target that the resource itself is.
    pub fn own_target(&self, target_type: TargetType) -> Option<Target> {
        Some(self.target(target_type, &self.names.as_ref()?.name))
    }
}

impl Builder {
    /// Declares the target that a resource is.
    pub fn create(&mut self, resource: &Resource, target_type: TargetType, policy: Option<&str>) {
        let (Some(names), Some(target)) = (&resource.names, resource.own_target(target_type))
        else {
            return;
        };
        for text in [&names.reference, &names.arn] {
            self.known.entry((target_type, text.clone())).or_default().push(target.clone());
        }
        self.draft.created.insert(target.clone());
        // The cloud tells only of the log groups that have a policy.
        let is_unlisted = target_type == TargetType::LogGroup && self.counterpart.is_cloud();
        let entry = self.entry(resource, &target, || match target_type.row().holds {
            Holds::Identity => Content::Identity(Box::new(super::blanks::identity(true))),
            Holds::Openings(_) => Content::Openings(Openings::none(true)),
            _ => Content::NoPolicy,
        });
        if target_type.row().arn.naming != Naming::Unrelated {
            entry.arn = Some(names.arn.clone());
        }
        if matches!(entry.content, Content::NoPolicy | Content::Openings(_)) {
            entry.claim = if is_unlisted { Claim::Reference } else { Claim::Implied };
        }
        let is_needed = matches!(target_type, TargetType::Trust | TargetType::ManagedPolicy);
        if let Some(policy) =
            policy.filter(|policy| is_needed || resource.properties.get(policy).is_some())
        {
            self.write_policy(resource, &target, policy);
        }
    }

    /// The entry of a target that `resource` bears on. `blank` is its content if it is new.
    pub fn entry(
        &mut self,
        resource: &Resource,
        target: &Target,
        blank: impl FnOnce() -> Content,
    ) -> &mut Entry {
        for condition in &resource.conditions {
            self.doubt(target, condition.clone());
        }
        let entry = self.draft.aws.entries.entry(target.clone()).or_insert_with(|| {
            let mut entry = Entry::from(blank());
            entry.origin = resource.origin.clone();
            if matches!(target.target_type, TargetType::Bucket | TargetType::BucketAccess)
                && !symbol::is_open(&resource.region)
            {
                entry.home_region = Some(resource.region.clone());
            }
            Box::new(entry)
        });
        for name in &resource.defaults {
            let note = format!(
                "this assumes the default of the parameter {name}, which a deployed stack may not have"
            );
            if !entry.notes.contains(&note) {
                entry.notes.push(note);
            }
        }
        entry
    }

    pub fn doubt(&mut self, target: &Target, unknown: String) {
        self.draft.doubts.entry(target.clone()).or_default().insert(unknown);
    }

    fn whose(&self, resource: &Resource, target_type: TargetType, whose: Whose) -> Vec<Target> {
        match whose {
            Whose::Own => Vec::from_iter(resource.own_target(target_type)),
            Whose::Fixed(name) => vec![resource.target(target_type, name)],
            Whose::PropertyOr(property, name) if resource.properties[property].is_null() => {
                vec![resource.target(target_type, name)]
            }
            Whose::Property(property) | Whose::PropertyOr(property, _) => {
                self.targets(resource, target_type, property)
            }
            Whose::Qualified(property, qualifier) => {
                let mut targets = self.targets(resource, target_type, property);
                for (target, qualifier) in
                    targets.iter_mut().zip(scalar(&resource.properties[qualifier]))
                {
                    target.name = format!("{}:{qualifier}", target.name).into();
                }
                targets
            }
        }
    }

    /// `is_own` says that the resource is the target, and so states all of its openings.
    fn add_openings(
        &mut self,
        resource: &Resource,
        target: &Target,
        is_own: bool,
        read: fn(&Value) -> Vec<Opening>,
    ) {
        let properties = with_numbers_as_text(&resource.properties);
        // The unknown in the name of the target is no doubt about its openings.
        let written = properties.to_string();
        if has_unknown(&written.replace(&*target.name, "")) {
            self.doubt(target, written);
        }
        if is_own {
            self.draft.created.insert(target.clone());
        }
        let entry = self.entry(resource, target, || Content::Openings(Openings::none(is_own)));
        entry.claim = Claim::Explicit;
        if let Content::Openings(openings) = &mut entry.content {
            let known =
                read(&properties).into_iter().filter(|opening| !has_unknown(&opening.to_string()));
            openings.set.items.extend(Openings::exactly(known).set.items);
        }
    }

    /// The targets that a property names.
    pub fn targets(
        &self,
        resource: &Resource,
        target_type: TargetType,
        property: &str,
    ) -> Vec<Target> {
        let texts = one_or_many(&resource.properties[property]).iter().filter_map(scalar);
        texts
            .filter(|text| !text.is_empty())
            .map(|text| self.named(resource, target_type, &text))
            .collect()
    }

    /// The target that a name, an ARN or a queue's URL stands for.
    pub fn named(&self, resource: &Resource, target_type: TargetType, text: &str) -> Target {
        let here = resource.target(target_type, text);
        let created = self.known.get(&(target_type, text.to_owned())).into_iter().flatten();
        let is_global = text.starts_with("arn:") || target_type == TargetType::Bucket;
        if let Some(target) = created
            .into_iter()
            .find(|own| is_global || (&own.account, &own.region) == (&here.account, &here.region))
        {
            return target.clone();
        }
        if let Some(target) = Target::from_arn(target_type, text) {
            let known = |part: Option<Name>| part.filter(|part| !has_unknown(part));
            return Target {
                account: known(target.account).or(here.account),
                region: known(target.region).or(here.region),
                ..target
            };
        }
        let parts: Vec<_> = text.split('/').collect();
        match (target_type, &parts[..], text.split_once(":function:")) {
            (TargetType::Queue, [_, "", host, account, name], _) => {
                let region = host.strip_prefix("sqs.").and_then(|rest| rest.split('.').next());
                Target::new(target_type, *name, Some(account), region.or(here.region.as_deref()))
            }
            (TargetType::Function, _, Some((account, name))) => {
                Target::new(target_type, name, Some(account), here.region.as_deref())
            }
            _ => here,
        }
    }

    /// Records that `resource` writes a policy. If another does too, the later deployment wins, and
    /// this returns the content that says so.
    pub fn clash(
        &mut self,
        resource: &Resource,
        target: &Target,
        inline: Option<&str>,
        content: &Content,
    ) -> Option<Clash> {
        let key = (target.clone(), inline.map(str::to_owned));
        let is_certain = resource.conditions.is_empty();
        let Some((other, is_other_certain)) = self.writers.get(&key) else {
            self.writers.insert(key, (resource.origin.clone(), is_certain));
            return None;
        };
        if resource.is_left_over || *other == resource.origin {
            return Some(Clash::Yields);
        }
        if is_certain && *is_other_certain {
            let what =
                inline.map_or("this policy".to_owned(), |name| format!("the inline policy {name}"));
            let error = format!(
                "{other} and {} both write {what}, so each overwrites the other\n\
                 hint: keep one of them",
                resource.origin
            );
            return Some(Clash::Error(Content::ReadFailed(error)));
        }
        // Their conditions may exclude each other.
        let mut texts = resource.conditions.clone();
        content.each_document(&mut |document| texts.push(document.text.to_string()));
        let doubt = symbol::derived("which of two resources exists", &texts.into());
        self.doubt(target, scalar(&doubt).unwrap_or_default());
        Some(Clash::Yields)
    }

    pub fn write_policy(&mut self, resource: &Resource, target: &Target, property: &str) {
        let content = document(resource, property, &resource.properties[property]);
        let clash = self.clash(resource, target, None, &content);
        let entry = self.entry(resource, target, || Content::NoPolicy);
        match clash {
            None => (entry.content, entry.origin) = (content, resource.origin.clone()),
            Some(Clash::Error(error)) => entry.content = error,
            Some(Clash::Yields) => {}
        }
        entry.claim = Claim::Explicit;
    }

    fn add_statement(
        &mut self,
        resource: &Resource,
        target: &Target,
        build: fn(&Value, &str) -> Value,
    ) {
        let exact = self.draft.created.contains(target);
        let entry = self.entry(resource, target, || Content::NoPolicy);
        let arn = entry.arn.clone().or_else(|| target.arn(resource.partition));
        let mut statement = build(
            &with_numbers_as_text(&resource.properties),
            arn.as_deref().filter(|arn| !has_unknown(arn)).unwrap_or("*"),
        );
        let chosen = scalar(&statement["Sid"]).or(resource.physical_id.clone());
        let sid = chosen.clone().unwrap_or_else(|| resource.id.clone());
        if let Some(members) = statement.as_object_mut() {
            members.insert("Sid".to_owned(), sid.as_str().into());
        }
        let content =
            Content::Policy(Document::new(statement.to_string(), resource.origin.to_string()));
        if entry.content == Content::NoPolicy {
            entry.content = Content::Statements(DeclaredSet { exact, ..DeclaredSet::default() });
            (entry.claim, entry.origin) = (Claim::Explicit, resource.origin.clone());
            self.writers.insert(
                (target.clone(), None),
                (resource.origin.clone(), resource.conditions.is_empty()),
            );
        }
        let is_whole = !matches!(self.draft.aws.entries[target].content, Content::Statements(_));
        let clash = self.clash(resource, target, (!is_whole).then_some(&sid), &content);
        match (clash, &mut self.entry(resource, target, || Content::NoPolicy).content) {
            (Some(Clash::Error(error)), held) => *held = error,
            (None, Content::Statements(statements)) => drop(statements.items.insert(sid, content)),
            (Some(Clash::Yields) | None, _) => {}
        }
        if chosen.is_none() && !exact && self.counterpart.is_cloud() {
            self.doubt(target, symbol::unknown(&format!("the statement id of {}", resource.id)));
        }
    }
}

/// What comes of a second resource writing a policy.
pub enum Clash {
    Error(Content),
    /// The first one's policy stands.
    Yields,
}
