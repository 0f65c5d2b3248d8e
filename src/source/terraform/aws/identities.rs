//! What is attached to roles, users and groups.

use super::types::{Link, Shape};
use crate::inventory::aws::{Attached, Content, DeclaredSet, Identity, Target, TargetType};
use crate::source::terraform::names::{Named, Time};
use crate::source::terraform::plan::configuration::Intent;
use crate::source::terraform::plan::file::Form;
use crate::source::terraform::view::{InventoryBuilder, PlanStage};

/// One thing that a resource attaches to an identity.
#[derive(Clone)]
enum Item {
    Inline(String),
    Policy(Target, Option<String>),
    Group(Target),
    Unknown(String),
}

impl InventoryBuilder<'_, '_> {
    /// What an identity's own attributes say. For a role they copy all that is attached to it.
    pub fn own_links(&self, index: usize, of: TargetType) -> Identity {
        let mut identity = Identity::default();
        let exact = self.is_exclusive_by_default();
        (identity.inline.exact, identity.attached.exact, identity.groups.exact) =
            (exact, exact, exact);
        identity.boundary.exact = of != TargetType::Group;
        for item in self.policies(index, self.time(), "permissions_boundary") {
            self.insert(index, item, &mut identity, true);
        }
        let counts = |attribute: &str| {
            let values = self.values_for(index, attribute).filter(|_| of == TargetType::Role)?;
            let is_declared = self.file.form != Form::State
                && self.intent(index, attribute) != Intent::Undeclared;
            let is_truth = (self.view != PlanStage::Declared || self.file.form == Form::State)
                && !values.is_unknown(attribute);
            (is_declared || is_truth)
                .then_some((values, is_declared || self.view == PlanStage::Current))
        };
        if let Some((values, exact)) = counts("inline_policy") {
            identity.inline.exact |= exact;
            for block in values.blocks("inline_policy") {
                if let (Some(name), Some(document)) =
                    (block.text("name"), self.document(index, &block, "policy"))
                {
                    identity.inline.items.insert(name.into_owned(), Content::Policy(document));
                }
            }
            if values.is_unknown("inline_policy") {
                match self.evaluated_inline_policies(index) {
                    Some(policies) => identity.inline.items.extend(policies),
                    None => identity
                        .unknown
                        .push("an inline_policy block is known only after apply".to_owned()),
                }
            }
        }
        if let Some((_, exact)) = counts("managed_policy_arns") {
            identity.attached.exact |= exact;
            for item in self.policies(index, self.time(), "managed_policy_arns") {
                self.insert(index, item, &mut identity, false);
            }
        }
        identity
    }

    /// The targets that an attribute names, be it one or a list, and whether there are more.
    fn targets(
        &self,
        index: usize,
        time: Time,
        of: TargetType,
        attribute: &str,
    ) -> (Vec<(Named, Option<String>)>, bool) {
        let values = if time == self.time() { self.values_for(index, attribute) } else { None };
        let Some(values) = values.or(self.instance(index).naming_values(time)) else {
            return (Vec::new(), false);
        };
        let texts = values
            .get(attribute)
            .into_iter()
            .flat_map(crate::util::json::Node::one_or_many)
            .filter_map(|node| node.string());
        // A role's copy still has the old ARN of a policy that the apply renames.
        let may_be_stale = self.view == PlanStage::After && attribute == "managed_policy_arns";
        let known = texts.filter(|text| !text.is_empty()).filter_map(|text| {
            let named = self.names.named(index, time, of, &text)?;
            let renamed = (may_be_stale && named.parent.is_none())
                .then(|| self.names.named(index, Time::Before, of, &text));
            Some((renamed.flatten().unwrap_or(named), Some(text.into_owned())))
        });
        let mut targets: Vec<_> = known.collect();
        let mut has_more = false;
        if let Some(evaluated) = values
            .is_unknown(attribute)
            .then(|| self.evaluated_targets(index, of, attribute))
            .flatten()
        {
            targets = evaluated;
        } else if values.is_unknown(attribute) {
            let is_new =
                |parent: &Named| targets.iter().all(|(known, _)| known.target != parent.target);
            let referred: Vec<_> = self
                .names
                .referred_parents(index, of, attribute)
                .into_iter()
                .filter(is_new)
                .collect();
            let list = values.get(attribute).and_then(crate::util::json::Node::items);
            let gaps = list.map_or(1, |items| items.iter().filter(|item| item.is_null()).count());
            has_more = referred.len() != gaps;
            targets.extend(referred.into_iter().map(|parent| (parent, None)));
        }
        (targets.into_iter().map(|(named, text)| (self.keyed(named), text)).collect(), has_more)
    }

    fn unknown(&self, index: usize, attribute: &str) -> Item {
        Item::Unknown(format!(
            "{}.{attribute} is known only after apply",
            self.instance(index).address
        ))
    }

    fn policies(&self, index: usize, time: Time, attribute: &str) -> Vec<Item> {
        let (policies, has_more) = self.targets(index, time, TargetType::ManagedPolicy, attribute);
        let known = policies.into_iter().map(|(named, arn)| Item::Policy(named.target, arn));
        known.chain(has_more.then(|| self.unknown(index, attribute))).collect()
    }

    fn groups(&self, index: usize, time: Time, attribute: &str) -> Vec<Item> {
        let (groups, has_more) = self.targets(index, time, TargetType::Group, attribute);
        groups
            .into_iter()
            .map(|(named, _)| Item::Group(named.target))
            .chain(has_more.then(|| self.unknown(index, attribute)))
            .collect()
    }

    /// What a resource attaches at `time`, and to whom.
    fn links(&self, index: usize, time: Time, shape: Shape) -> Vec<(Named, Vec<Item>)> {
        let instance = self.instance(index);
        let Some(values) = instance.naming_values(time) else { return Vec::new() };
        let to_each = |of: TargetType, attribute: &str, items: &[Item]| {
            let (holders, has_more) = self.targets(index, time, of, attribute);
            let target = Target::new(of, instance.address.as_ref(), None, None);
            let nobody_yet = has_more.then_some(Named { target, parent: None, unnamed: true });
            holders
                .into_iter()
                .map(|(named, _)| named)
                .chain(nobody_yet)
                .map(|named| (named, items.to_vec()))
                .collect::<Vec<_>>()
        };
        match shape {
            Shape::Link { of, holder, link } => {
                let items = match link {
                    Link::Inline => vec![Item::Inline(
                        values
                            .text("name")
                            .map_or_else(|| instance.address.to_string(), String::from),
                    )],
                    Link::Attached => self.policies(index, time, "policy_arn"),
                    Link::Groups => self.groups(index, time, "groups"),
                    Link::OnlyTheseAttached => self.policies(index, time, "policy_arns"),
                    Link::OnlyTheseInline => {
                        let values = self.values_for(index, "policy_names").unwrap_or(values);
                        values
                            .texts("policy_names")
                            .into_iter()
                            .map(|name| Item::Inline(name.into_owned()))
                            .collect()
                    }
                };
                self.resolve(index, time, of, holder)
                    .map(|named| (named, items))
                    .into_iter()
                    .collect()
            }
            Shape::SharedAttachment => {
                let items = self.policies(index, time, "policy_arn");
                [
                    (TargetType::Role, "roles"),
                    (TargetType::User, "users"),
                    (TargetType::Group, "groups"),
                ]
                .iter()
                .flat_map(|&(of, list)| to_each(of, list, &items))
                .collect()
            }
            Shape::GroupMembers => {
                to_each(TargetType::User, "users", &self.groups(index, time, "group"))
            }
            _ => Vec::new(),
        }
    }

    fn insert(&self, index: usize, item: Item, identity: &mut Identity, is_boundary: bool) {
        let policies: &mut Attached =
            if is_boundary { &mut identity.boundary } else { &mut identity.attached };
        match item {
            Item::Inline(name) => {
                drop(identity.inline.items.insert(name, self.policy(index, "policy")))
            }
            Item::Policy(policy, arn) => drop(policies.items.insert(policy, arn)),
            Item::Group(group) => drop(identity.groups.items.insert(group, ())),
            Item::Unknown(reason) => identity.unknown.push(reason),
        }
    }

    /// Changes the identity that `named` is, unless it does not exist in this view.
    fn edit(&mut self, index: usize, named: &Named, change: impl FnOnce(&Self, &mut Identity)) {
        let Some(entry) = self.holder(index, named, || Content::Identity(Box::default())) else {
            return;
        };
        let mut content = std::mem::replace(&mut entry.content, Content::Missing);
        if let Content::Identity(identity) = &mut content {
            change(self, identity);
        }
        self.inventory
            .aws
            .entries
            .entry(named.target.clone())
            .and_modify(|entry| entry.content = content);
    }

    pub fn add_links(&mut self, shapes: &[Option<Shape>]) {
        let is_exclusive = |shape: &Shape| {
            matches!(
                shape,
                Shape::Link { link: Link::OnlyTheseInline | Link::OnlyTheseAttached, .. }
            )
        };
        let linking =
            shapes.iter().enumerate().filter_map(|(index, shape)| Some((index, (*shape)?)));
        let linking = linking.filter(|(_, shape)| {
            matches!(shape, Shape::Link { .. } | Shape::SharedAttachment | Shape::GroupMembers)
        });
        let (exclusive, separate): (Vec<_>, Vec<_>) =
            linking.partition(|(_, shape)| is_exclusive(shape));
        for &(index, shape) in &separate {
            self.clear_copies(index, shape);
        }
        for &(index, shape) in
            separate.iter().filter(|&&(index, _)| self.values(index).is_some()).collect::<Vec<_>>()
        {
            for (named, items) in self.links(index, self.time(), shape) {
                self.edit(index, &named, |builder, identity| {
                    items.into_iter().for_each(|item| builder.insert(index, item, identity, false))
                });
            }
        }
        for (index, shape) in exclusive {
            self.add_exclusive(index, shape);
        }
    }

    /// A role's copies are out of date once separate resources change, so those speak for themselves.
    fn clear_copies(&mut self, index: usize, shape: Shape) {
        let instance = self.instance(index);
        let is_state = self.file.form == Form::State;
        if self.view == PlanStage::Declared && !is_state {
            return;
        }
        // An identity must be on both sides of a plan, even if only one side attaches anything.
        let other = if self.time() == Time::After { Time::Before } else { Time::After };
        for (named, items) in self.links(index, other, shape) {
            self.edit(index, &named, |builder, identity| {
                let removes = builder.view == PlanStage::After && instance.before.is_some();
                let is_copy = |attribute| {
                    named.parent.is_none_or(|parent| {
                        builder.intent(parent, attribute) == Intent::Undeclared
                    })
                };
                for item in items {
                    match item {
                        Item::Inline(_) if is_state => identity.inline.items.clear(),
                        Item::Policy(..) if is_state => identity.attached.items.clear(),
                        Item::Inline(name) if removes && is_copy("inline_policy") => {
                            drop(identity.inline.items.remove(&name))
                        }
                        Item::Policy(policy, _) if removes && is_copy("managed_policy_arns") => {
                            drop(identity.attached.items.remove(&policy))
                        }
                        _ => {}
                    }
                }
            });
        }
    }

    fn add_exclusive(&mut self, index: usize, shape: Shape) {
        let instance = self.instance(index);
        let is_inline = matches!(shape, Shape::Link { link: Link::OnlyTheseInline, .. });
        // A list that is no longer managed detaches nothing.
        let time = if self.values(index).is_some() || self.view != PlanStage::After {
            self.time()
        } else {
            Time::Before
        };
        let exists = self.values(index).is_some()
            || (self.view == PlanStage::After && instance.before.is_some());
        let is_open = self.values(index).is_none_or(|values| {
            values.is_unknown(if is_inline { "policy_names" } else { "policy_arns" })
        });
        for (named, items) in self.links(index, if exists { time } else { Time::After }, shape) {
            self.edit(index, &named, |builder, identity| {
                if !exists {
                    if named.target.target_type != TargetType::Role || named.parent.is_none() {
                        identity.unknown.extend((builder.view == PlanStage::Before).then(|| {
                            format!("the plan does not hold what {} will detach", instance.address)
                        }));
                    }
                    return;
                }
                let mut listed = Identity::default();
                for item in items {
                    match item {
                        Item::Inline(name) => {
                            drop(listed.inline.items.insert(name, Content::TextNotGiven))
                        }
                        other => builder.insert(index, other, &mut listed, false),
                    }
                }
                identity.unknown.append(&mut listed.unknown);
                // The refresh lists all there is, and the apply leaves only what is listed.
                let trims = builder.view == PlanStage::After && builder.values(index).is_some();
                if is_inline {
                    restrict(&mut identity.inline, listed.inline, trims && !is_open);
                } else {
                    restrict(&mut identity.attached, listed.attached, trims);
                }
            });
        }
    }
}

/// Makes `set` exact, with all that is `listed`, and with nothing else if `trims`.
fn restrict<K: Ord + Clone, V: Clone>(
    set: &mut DeclaredSet<K, V>,
    listed: DeclaredSet<K, V>,
    trims: bool,
) {
    set.items.retain(|key, _| !trims || listed.items.contains_key(key));
    for (key, value) in listed.items {
        set.items.entry(key).or_insert(value);
    }
    set.exact = true;
}
