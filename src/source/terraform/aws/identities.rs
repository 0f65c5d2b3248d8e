//! What is attached to roles, users and groups.

use super::builder::InventoryBuilder;
use super::names::Named;
use super::types::{Link, Shape};
use crate::inventory::aws::{Attached, Content, DeclaredSet, Identity, Target, TargetType};
use crate::source::terraform::plan::{Form, InstanceId, Intent, Time};
use crate::source::terraform::stage::PlanStage;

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
    pub fn own_links(&self, id: InstanceId, target_type: TargetType) -> Identity {
        let mut identity = Identity::default();
        let exact = self.is_exclusive_by_default();
        (identity.inline.exact, identity.attached.exact, identity.groups.exact) =
            (exact, exact, exact);
        identity.boundary.exact = target_type != TargetType::Group;
        for item in self.policies(id, self.plan.time(), "permissions_boundary") {
            self.insert(id, item, &mut identity, true);
        }
        let counts = |attribute: &str| {
            if target_type != TargetType::Role {
                return None;
            }
            let values = self.plan.values_for(id, attribute)?;
            let is_declared = self.plan.file.form != Form::State
                && self.plan.intent(id, attribute) != Intent::Undeclared;
            let is_truth = (self.plan.stage != PlanStage::Declared
                || self.plan.file.form == Form::State)
                && !values.is_unknown(attribute);
            (is_declared || is_truth)
                .then_some((values, is_declared || self.plan.stage == PlanStage::Current))
        };
        if let Some((values, exact)) = counts("inline_policy") {
            identity.inline.exact |= exact;
            for block in values.blocks("inline_policy") {
                if let (Some(name), Some(document)) =
                    (block.text("name"), self.document(id, &block, "policy"))
                {
                    identity.inline.items.insert(name.into_owned(), Content::Policy(document));
                }
            }
            if values.is_unknown("inline_policy") {
                match self.evaluated_inline_policies(id) {
                    Some(policies) => identity.inline.items.extend(policies),
                    None => identity
                        .unknown
                        .push("an inline_policy block is known only after apply".to_owned()),
                }
            }
        }
        if let Some((_, exact)) = counts("managed_policy_arns") {
            identity.attached.exact |= exact;
            for item in self.policies(id, self.plan.time(), "managed_policy_arns") {
                self.insert(id, item, &mut identity, false);
            }
        }
        identity
    }

    /// The targets that an attribute names, be it one or a list, and whether there are more.
    fn targets(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        attribute: &str,
    ) -> (Vec<(Named, Option<String>)>, bool) {
        let values =
            if time == self.plan.time() { self.plan.values_for(id, attribute) } else { None };
        let Some(values) = values.or(self.plan.instance(id).naming_values(time)) else {
            return (Vec::new(), false);
        };
        let texts = values
            .get(attribute)
            .into_iter()
            .flat_map(crate::util::json::Node::one_or_many)
            .filter_map(|node| node.string());
        // A role's copy still has the old ARN of a policy that the apply renames.
        let may_be_stale =
            self.plan.stage == PlanStage::After && attribute == "managed_policy_arns";
        let known = texts.filter(|text| !text.is_empty()).filter_map(|text| {
            let named = self.names.named(id, time, target_type, &text)?;
            let renamed = (may_be_stale && named.parent.is_none())
                .then(|| self.names.named(id, Time::Before, target_type, &text));
            Some((renamed.flatten().unwrap_or(named), Some(text.into_owned())))
        });
        let mut targets: Vec<_> = known.collect();
        let mut has_more = false;
        if values.is_unknown(attribute)
            && let Some(evaluated) = self.evaluated_targets(id, target_type, attribute)
        {
            targets = evaluated;
        } else if values.is_unknown(attribute) {
            let is_new =
                |parent: &Named| targets.iter().all(|(known, _)| known.target != parent.target);
            let referred: Vec<_> = self
                .names
                .referred_parents(id, target_type, attribute)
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

    fn unknown(&self, id: InstanceId, attribute: &str) -> Item {
        Item::Unknown(format!(
            "{}.{attribute} is known only after apply",
            self.plan.instance(id).address
        ))
    }

    fn policies(&self, id: InstanceId, time: Time, attribute: &str) -> Vec<Item> {
        let (policies, has_more) = self.targets(id, time, TargetType::ManagedPolicy, attribute);
        let mut items: Vec<_> =
            policies.into_iter().map(|(named, arn)| Item::Policy(named.target, arn)).collect();
        if has_more {
            items.push(self.unknown(id, attribute));
        }
        items
    }

    fn groups(&self, id: InstanceId, time: Time, attribute: &str) -> Vec<Item> {
        let (groups, has_more) = self.targets(id, time, TargetType::Group, attribute);
        let mut items: Vec<_> =
            groups.into_iter().map(|(named, _)| Item::Group(named.target)).collect();
        if has_more {
            items.push(self.unknown(id, attribute));
        }
        items
    }

    /// What a resource attaches at `time`, and to whom.
    fn links(&self, id: InstanceId, time: Time, shape: Shape) -> Vec<(Named, Vec<Item>)> {
        let instance = self.plan.instance(id);
        let Some(values) = instance.naming_values(time) else { return Vec::new() };
        let to_each = |target_type: TargetType, attribute: &str, items: &[Item]| {
            let (holders, has_more) = self.targets(id, time, target_type, attribute);
            let target = Target::new(target_type, instance.address.as_ref(), None, None);
            let nobody_yet = has_more.then_some(Named { target, parent: None, unnamed: true });
            holders
                .into_iter()
                .map(|(named, _)| named)
                .chain(nobody_yet)
                .map(|named| (named, items.to_vec()))
                .collect::<Vec<_>>()
        };
        match shape {
            Shape::Link { target_type, holder, link } => {
                let items = match link {
                    Link::Inline => vec![Item::Inline(
                        values
                            .text("name")
                            .map_or_else(|| instance.address.to_string(), String::from),
                    )],
                    Link::Attached => self.policies(id, time, "policy_arn"),
                    Link::Groups => self.groups(id, time, "groups"),
                    Link::OnlyTheseAttached => self.policies(id, time, "policy_arns"),
                    Link::OnlyTheseInline => {
                        let values = self.plan.values_for(id, "policy_names").unwrap_or(values);
                        values
                            .texts("policy_names")
                            .into_iter()
                            .map(|name| Item::Inline(name.into_owned()))
                            .collect()
                    }
                };
                self.resolve(id, time, target_type, holder)
                    .map(|named| (named, items))
                    .into_iter()
                    .collect()
            }
            Shape::SharedAttachment => {
                let items = self.policies(id, time, "policy_arn");
                [
                    (TargetType::Role, "roles"),
                    (TargetType::User, "users"),
                    (TargetType::Group, "groups"),
                ]
                .iter()
                .flat_map(|&(target_type, list)| to_each(target_type, list, &items))
                .collect()
            }
            Shape::GroupMembers => {
                to_each(TargetType::User, "users", &self.groups(id, time, "group"))
            }
            Shape::Parent { .. }
            | Shape::Policy(_)
            | Shape::Parts
            | Shape::LambdaPermission
            | Shape::BucketAcl
            | Shape::PublicAccessBlock
            | Shape::GuardrailAttachment
            | Shape::Organization => Vec::new(),
        }
    }

    fn insert(&self, id: InstanceId, item: Item, identity: &mut Identity, is_boundary: bool) {
        let policies: &mut Attached =
            if is_boundary { &mut identity.boundary } else { &mut identity.attached };
        match item {
            Item::Inline(name) => {
                drop(identity.inline.items.insert(name, self.policy(id, "policy")))
            }
            Item::Policy(policy, arn) => drop(policies.items.insert(policy, arn)),
            Item::Group(group) => drop(identity.groups.items.insert(group, ())),
            Item::Unknown(reason) => identity.unknown.push(reason),
        }
    }

    /// Changes the identity that `named` is, unless it does not exist in this view.
    fn edit(&mut self, id: InstanceId, named: &Named, change: impl FnOnce(&Self, &mut Identity)) {
        let Some(entry) = self.holder(id, named, || Content::Identity(Box::default())) else {
            return;
        };
        let mut content = std::mem::replace(&mut entry.content, Content::Missing);
        if let Content::Identity(identity) = &mut content {
            change(self, identity);
        }
        self.inventory
            .entries
            .entry(named.target.clone())
            .and_modify(|entry| entry.content = content);
    }

    pub fn add_links(&mut self, links: Vec<(InstanceId, Shape)>) {
        let is_exclusive = |shape: &Shape| {
            matches!(
                shape,
                Shape::Link { link: Link::OnlyTheseInline | Link::OnlyTheseAttached, .. }
            )
        };
        let (exclusive, separate): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|(_, shape)| is_exclusive(shape));
        for &(id, shape) in &separate {
            self.clear_copies(id, shape);
        }
        for &(id, shape) in
            separate.iter().filter(|&&(id, _)| self.plan.values(id).is_some()).collect::<Vec<_>>()
        {
            for (named, items) in self.links(id, self.plan.time(), shape) {
                self.edit(id, &named, |builder, identity| {
                    for item in items {
                        builder.insert(id, item, identity, false);
                    }
                });
            }
        }
        for (id, shape) in exclusive {
            self.add_exclusive(id, shape);
        }
    }

    /// A role's copies are out of date once separate resources change, so those speak for themselves.
    fn clear_copies(&mut self, id: InstanceId, shape: Shape) {
        let instance = self.plan.instance(id);
        let is_state = self.plan.file.form == Form::State;
        if self.plan.stage == PlanStage::Declared && !is_state {
            return;
        }
        // An identity must be on both sides of a plan, even if only one side attaches anything.
        let other = self.plan.time().other();
        for (named, items) in self.links(id, other, shape) {
            self.edit(id, &named, |builder, identity| {
                let removes = builder.plan.stage == PlanStage::After && instance.before.is_some();
                let is_copy = |attribute| {
                    named.parent.is_none_or(|parent| {
                        builder.plan.intent(parent, attribute) == Intent::Undeclared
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

    fn add_exclusive(&mut self, id: InstanceId, shape: Shape) {
        let instance = self.plan.instance(id);
        let is_inline = matches!(shape, Shape::Link { link: Link::OnlyTheseInline, .. });
        // A list that is no longer managed detaches nothing.
        let time = if self.plan.values(id).is_some() || self.plan.stage != PlanStage::After {
            self.plan.time()
        } else {
            Time::Before
        };
        let exists = self.plan.values(id).is_some()
            || (self.plan.stage == PlanStage::After && instance.before.is_some());
        let is_open = self.plan.values(id).is_none_or(|values| {
            values.is_unknown(if is_inline { "policy_names" } else { "policy_arns" })
        });
        for (named, items) in self.links(id, if exists { time } else { Time::After }, shape) {
            self.edit(id, &named, |builder, identity| {
                if !exists {
                    // Only a role's own resource copies what is attached to it.
                    let is_copied =
                        named.target.target_type == TargetType::Role && named.parent.is_some();
                    if !is_copied && builder.plan.stage == PlanStage::Before {
                        identity.unknown.push(format!(
                            "the plan does not hold what {} will detach",
                            instance.address
                        ));
                    }
                    return;
                }
                let mut listed = Identity::default();
                for item in items {
                    match item {
                        Item::Inline(name) => {
                            drop(listed.inline.items.insert(name, Content::TextNotGiven))
                        }
                        other => builder.insert(id, other, &mut listed, false),
                    }
                }
                identity.unknown.append(&mut listed.unknown);
                // The refresh lists all there is, and the apply leaves only what is listed.
                let trims =
                    builder.plan.stage == PlanStage::After && builder.plan.values(id).is_some();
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
        set.items.get_or_insert_with(key, || value);
    }
    set.exact = true;
}
