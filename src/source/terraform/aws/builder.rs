//! Builds the AWS inventory of one stage.

use std::collections::BTreeMap;

use super::late::late_policy;
use super::names::{Named, Names};
use super::types::{self, Shape};
use crate::inventory::aws::{
    AwsInventory, Claim, Content, Document, Entry, PLACEHOLDER, TargetType,
};
use crate::policy::aws::arn::{Arn, partition_of_region};
use crate::source::terraform::options::Options;
use crate::source::terraform::plan::{InstanceId, Time, Values};
use crate::source::terraform::stage::{PlanStage, StageReader};

/// The AWS targets that exist at one stage of a plan.
pub fn build<'f, 'a>(
    plan: &'f StageReader<'f, 'a>,
    names: &'f Names<'f, 'a>,
    options: &'f Options,
) -> AwsInventory {
    let mut builder = InventoryBuilder { plan, names, options, inventory: AwsInventory::default() };
    builder.inventory.home.account = names.only_account().map(str::to_owned);
    builder.inventory.home.partition = builder.partition();
    builder.add_all();
    builder.inventory
}

pub struct InventoryBuilder<'f, 'a> {
    pub plan: &'f StageReader<'f, 'a>,
    pub names: &'f Names<'f, 'a>,
    pub options: &'f Options,
    pub inventory: AwsInventory,
}

impl InventoryBuilder<'_, '_> {
    fn partition(&self) -> Option<String> {
        self.plan.file.mapped().find_map(|(id, instance)| {
            let values = instance.naming_values(Time::After)?;
            let of_arn =
                values.text("arn").and_then(|arn| Some(Arn::parse(&arn)?.partition.to_owned()));
            of_arn.or_else(|| Some(partition_of_region(&self.names.region(id, values)?).to_owned()))
        })
    }

    fn add_all(&mut self) {
        let mut shapes = Vec::new();
        // Parents come first, so that what is attached to them finds them.
        for (id, instance) in self.plan.file.mapped() {
            match types::shape_of(instance) {
                Some(Shape::Parent { policy, .. }) => self.add_parent(id, policy),
                Some(shape) => shapes.push((id, shape)),
                None => self.add_read_policy(id),
            }
        }
        for &(id, shape) in &shapes {
            if let Shape::Policy(policy) = shape {
                self.drop_policy(id, policy);
            }
        }
        let mut links = Vec::new();
        for (id, shape) in shapes {
            match shape {
                Shape::Policy(policy) => self.add_policy(id, policy),
                Shape::LambdaPermission => self.add_permission(id),
                Shape::BucketAcl | Shape::PublicAccessBlock => self.add_bucket_access(id, shape),
                Shape::GuardrailAttachment => self.add_guardrail(id),
                Shape::Link { .. } | Shape::SharedAttachment | Shape::GroupMembers => {
                    links.push((id, shape));
                }
                Shape::Parent { .. } | Shape::Parts | Shape::Organization => {}
            }
        }
        self.add_links(links);
        for (id, instance) in self.plan.file.mapped() {
            if instance.resource_type == types::FUNCTION_URL {
                self.add_function_url(id);
            }
        }
        for (id, _) in self.plan.file.mapped() {
            self.add_parts(id);
        }
    }

    /// The key of a target at this stage. A parent that is replaced keeps one key, so that the two
    /// sides of a plan pair by address.
    pub fn keyed(&self, named: Named) -> Named {
        let time = if self.plan.stage == PlanStage::Current { Time::Before } else { Time::After };
        named.parent.and_then(|parent| self.names.own(parent, time)).unwrap_or(named)
    }

    pub fn resolve(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        Some(self.keyed(self.parent(id, time, target_type, attribute)?))
    }

    /// The target that an attribute names. References end at a local, which the source sees through.
    pub fn parent(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        let named = self.names.resolve(id, time, target_type, attribute)?;
        if named.unnamed
            && named.parent.is_none()
            && let Some(mut evaluated) = self.evaluated_targets(id, target_type, attribute)
            && let Some((parent, _)) = evaluated.pop()
        {
            return Some(parent);
        }
        Some(named)
    }

    /// Whether the file has the target's own resource, and that does not exist at this stage.
    pub fn is_absent(&self, named: &Named) -> bool {
        match named.parent {
            Some(parent) => {
                self.plan.values(parent).is_none()
                    && !self.inventory.entries.contains_key(&named.target)
            }
            None => {
                named.unnamed
                    && self.plan.time() == Time::Before
                    && !super::rows::is_always_there(named.target.target_type)
            }
        }
    }

    /// The tags that the apply gives a user or role, where they change. Policies may test them.
    fn new_tags(&self, id: InstanceId, named: &Named) -> Option<BTreeMap<String, String>> {
        let is_own = named.parent == Some(id) && named.target.target_type.is_identity();
        if !is_own || self.plan.stage != PlanStage::After {
            return None;
        }
        let instance = self.plan.instance(id);
        let [old, new] = [instance.before.as_ref()?, instance.after.as_ref()?].map(|values| {
            let all = values.json("tags_all", PLACEHOLDER);
            if all.is_null() { values.json("tags", PLACEHOLDER) } else { all }
        });
        let unknown = || BTreeMap::from([(PLACEHOLDER.to_owned(), String::new())]);
        let read = |tags| {
            serde_json::from_value(tags).map_or_else(|_| unknown(), Option::unwrap_or_default)
        };
        (old != new).then(|| read(new))
    }

    /// An entry with the origin of the instance, and the ARN of the target's resource.
    pub fn entry(&self, id: InstanceId, named: &Named, content: Content, claim: Claim) -> Entry {
        let parent = named.parent.and_then(|parent| Some((parent, self.plan.values(parent)?)));
        let (holder, values) = parent
            .or_else(|| Some((id, self.plan.instance(id).naming_values(self.plan.time())?)))
            .unzip();
        let service = named.target.target_type.row().arn.service();
        let arn = parent
            .and_then(|(_, values)| values.text("arn"))
            // A REST API has one ARN to manage it by, and another in its policy.
            .filter(|arn| Arn::parse(arn).is_none_or(|arn| arn.service == service))
            .or_else(|| values?.text("secret_arn"));
        let arn =
            arn.map(String::from).or_else(|| self.arn_in_other_partition(holder?, values?, named));
        let is_bucket =
            matches!(named.target.target_type, TargetType::Bucket | TargetType::BucketAccess);
        Entry {
            origin: self.plan.origin(id),
            home_region: match holder.zip(values) {
                Some((holder, values)) if is_bucket => self.names.region(holder, values),
                _ => None,
            },
            predicted_arn: match (parent, self.plan.source) {
                (Some((parent, _)), Some(source)) if named.unnamed => {
                    source.predicted_arn(parent).map(Into::into)
                }
                _ => None,
            },
            unnamed: named.unnamed,
            tags: self.new_tags(id, named).map(Box::new),
            claim,
            ..Entry::from(content).with_arn(arn.as_deref())
        }
    }

    /// An ARN without a region is taken to be in the home's partition, unless its entry has it.
    fn arn_in_other_partition(
        &self,
        id: InstanceId,
        values: &Values<'_>,
        named: &Named,
    ) -> Option<String> {
        let partition = partition_of_region(&self.names.region(id, values)?);
        if named.unnamed || partition == self.inventory.home.partition() {
            return None;
        }
        named.target.arn(partition)
    }

    /// The entry that something is attached to, made from `blank` if this is its first part.
    pub fn holder(
        &mut self,
        id: InstanceId,
        named: &Named,
        blank: impl FnOnce() -> Content,
    ) -> Option<&mut Entry> {
        if !self.inventory.entries.contains_key(&named.target) && !self.is_absent(named) {
            let entry = self.entry(id, named, blank(), Claim::Explicit);
            self.inventory.set(named.target.clone(), entry);
        }
        self.inventory.entries.get_mut(&named.target).map(Box::as_mut)
    }

    /// Whether a resource without an `*_exclusive` list still declares all that is attached to it.
    pub fn is_exclusive_by_default(&self) -> bool {
        self.plan.stage == PlanStage::Declared && !self.options.only_marked_exclusive
    }

    /// The policy in an attribute.
    pub fn policy(&self, id: InstanceId, attribute: &str) -> Content {
        let Some(values) = self.plan.values_for(id, attribute) else { return Content::NoPolicy };
        if values.is_unknown(attribute) {
            return late_policy(self.plan, id, attribute);
        }
        self.document(id, values, attribute).map_or(Content::NoPolicy, Content::Policy)
    }

    pub fn document(
        &self,
        id: InstanceId,
        values: &Values<'_>,
        attribute: &str,
    ) -> Option<Document> {
        // The provider takes an empty object to mean "remove the policy".
        let text = values.text(attribute).filter(|text| !matches!(text.trim(), "{}" | "null"))?;
        let place =
            format!("{}: {}.{attribute}", self.plan.file.label, self.plan.instance(id).address);
        Some(Document { sensitive: values.is_sensitive(attribute), ..Document::new(text, place) })
    }
}
