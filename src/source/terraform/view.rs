//! One state of the world that a file tells of, built up as an inventory.

use super::aws::types::Shape;
use super::aws::{infer, types};
use super::names::{Named, Names, Time};
use super::plan::configuration::Intent;
use super::plan::file::{File, Form, Instance};
use super::plan::values::Values;
use crate::inventory::aws::{Claim, Content, Document, Entry, Target, TargetType};
use crate::inventory::{Inventory, Origin};
use crate::source::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanStage {
    /// What the configuration asks for. Computed copies are no part of it.
    Declared,
    /// What was there at the last apply.
    Applied,
    /// What the refresh found.
    Refreshed,
    /// The same, under the names that the resources have now, to hold against the cloud.
    Current,
    /// What the refresh found, less the drift in declared attributes that the apply leaves alone.
    Before,
    After,
}

pub struct InventoryBuilder<'f, 'a> {
    pub file: &'f File<'a>,
    pub names: &'f Names<'f, 'a>,
    pub source: Option<&'f super::eval::Evaluator<'f, 'a>>,
    pub options: &'f Options,
    pub view: PlanStage,
    pub inventory: Inventory,
}

impl<'f, 'a> InventoryBuilder<'f, 'a> {
    pub fn build(mut self) -> Inventory {
        let shapes: Vec<_> = self
            .file
            .instances
            .iter()
            .map(|instance| types::shape(&instance.of).filter(|_| !instance.is_data))
            .collect();
        // Parents come first, so that what is attached to them finds them.
        for pass in 0..3 {
            for (index, shape) in shapes.iter().enumerate() {
                match (pass, *shape) {
                    (0, Some(Shape::Parent { policy, .. })) => self.add_parent(index, policy),
                    (0, None) => self.add_read_policy(index),
                    (1, Some(Shape::Policy { of, parent })) => self.drop_policy(index, of, parent),
                    (2, Some(Shape::Policy { of, parent })) => self.add_policy(index, of, parent),
                    (2, Some(Shape::LambdaPermission)) => self.add_permission(index),
                    (2, Some(shape @ (Shape::BucketAcl | Shape::PublicAccessBlock))) => {
                        self.add_bucket_access(index, shape)
                    }
                    (2, Some(Shape::GuardrailAttachment)) => self.add_guardrail(index),
                    _ => {}
                }
            }
        }
        self.add_links(&shapes);
        self.add_azure();
        self.inventory
    }

    pub fn instance(&self, index: usize) -> &'f Instance<'a> {
        &self.file.instances[index]
    }

    pub fn time(&self) -> Time {
        if matches!(self.view, PlanStage::Declared | PlanStage::After) {
            Time::After
        } else {
            Time::Before
        }
    }

    /// `None` if the resource does not exist in this view.
    pub fn values(&self, index: usize) -> Option<&'f Values<'a>> {
        let Instance { applied, before, after, is_forgotten, .. } = self.instance(index);
        match self.view {
            PlanStage::Declared if before.is_none() && after.is_none() => applied.as_deref(),
            PlanStage::After if *is_forgotten => before.as_deref(),
            PlanStage::Declared | PlanStage::After => after.as_deref(),
            PlanStage::Applied => applied.as_deref().or(before.as_deref()),
            PlanStage::Refreshed | PlanStage::Current | PlanStage::Before => before.as_deref(),
        }
    }

    /// The values to read `attribute` from. Where the apply leaves drift in a declared attribute,
    /// as `ignore_changes` makes it, the side before the drift is what was declared.
    pub fn values_for(&self, index: usize, attribute: &str) -> Option<&'f Values<'a>> {
        let instance = self.instance(index);
        if matches!(self.view, PlanStage::Declared | PlanStage::Before)
            && let (Some(applied), Some(before), Some(after)) =
                (&instance.applied, &instance.before, &instance.after)
            && before.get(attribute) == after.get(attribute)
            && !after.is_unknown(attribute)
            && self
                .file
                .configuration
                .as_ref()
                .is_some_and(|configuration| configuration.names(instance, attribute))
        {
            return Some(applied);
        }
        self.values(index)
    }

    /// Whether an attribute that the provider can compute holds what the configuration asks for.
    pub fn intent(&self, index: usize, attribute: &str) -> Intent {
        let instance = self.instance(index);
        let Some(configuration) = &self.file.configuration else { return Intent::Declared };
        let [applied, before, after] = [&instance.applied, &instance.before, &instance.after]
            .map(|values| values.as_ref().map(|values| values.get(attribute)));
        let is_blank = |value: crate::util::json::Node<'_>| matches!(value.text(), "\"\"" | "[]");
        let is_named = configuration.names(instance, attribute);
        if let Some(intent) = is_named.then(|| self.evaluated_intent(index, attribute)).flatten() {
            return intent;
        }
        match configuration.intent(instance, attribute) {
            // Only the configuration can give it a new known value, if only in a dynamic block.
            _ if after.flatten().is_some_and(|value| !is_blank(value)) && before != after => {
                Intent::Declared
            }
            Intent::Unclear if applied.is_some() && applied != before => Intent::Declared,
            intent => intent,
        }
    }

    /// The key of a target in this view. A parent that is replaced keeps one key, so that the two
    /// sides of a plan pair by address.
    pub fn keyed(&self, named: Named) -> Named {
        let time = if self.view == PlanStage::Current { Time::Before } else { Time::After };
        named.parent.and_then(|parent| self.names.own(parent, time)).unwrap_or(named)
    }

    pub fn resolve(
        &self,
        index: usize,
        time: Time,
        of: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        Some(self.keyed(self.parent(index, time, of, attribute)?))
    }

    /// The target that an attribute names. References end at a local, which the source sees through.
    pub fn parent(
        &self,
        index: usize,
        time: Time,
        of: TargetType,
        attribute: &str,
    ) -> Option<Named> {
        let named = self.names.resolve(index, time, of, attribute)?;
        let is_lost = named.unnamed && named.parent.is_none();
        let evaluated = is_lost.then(|| self.evaluated_targets(index, of, attribute)?.pop());
        Some(evaluated.flatten().map_or(named, |(parent, _)| parent))
    }

    /// Whether the file has the target's own resource, and that does not exist in this view.
    pub fn is_absent(&self, named: &Named) -> bool {
        match named.parent {
            Some(parent) => {
                self.values(parent).is_none()
                    && !self.inventory.aws.entries.contains_key(&named.target)
            }
            None => named.unnamed && self.time() == Time::Before,
        }
    }

    pub fn origin(&self, index: usize) -> Origin {
        Origin {
            address: Some(self.instance(index).address.to_string()),
            source: self.source.and_then(|source| source.place(index)),
            ..Origin::file(self.file.label)
        }
    }

    /// An entry with the origin of the instance at `index`, and the ARN of the target's resource.
    pub fn entry(&self, index: usize, named: &Named, content: Content, claim: Claim) -> Entry {
        let parent = named.parent.and_then(|parent| Some((parent, self.values(parent)?)));
        let (holder, values) = parent
            .or_else(|| Some((index, self.instance(index).naming_values(self.time())?)))
            .unzip();
        let arn = parent
            .and_then(|(_, values)| values.text("arn"))
            .or_else(|| values?.text("secret_arn"));
        let is_bucket =
            matches!(named.target.target_type, TargetType::Bucket | TargetType::BucketAccess);
        Entry {
            origin: self.origin(index),
            home_region: holder
                .zip(values)
                .filter(|_| is_bucket)
                .and_then(|(holder, values)| self.names.region(holder, values)),
            unnamed: named.unnamed,
            claim,
            ..Entry::from(content).with_arn(arn.as_deref())
        }
    }

    /// The entry that something is attached to, made from `blank` if this is its first part.
    pub fn holder(
        &mut self,
        index: usize,
        named: &Named,
        blank: impl FnOnce() -> Content,
    ) -> Option<&mut Entry> {
        if !self.inventory.aws.entries.contains_key(&named.target) && !self.is_absent(named) {
            let entry = self.entry(index, named, blank(), Claim::Explicit);
            self.inventory.aws.entries.insert(named.target.clone(), entry);
        }
        self.inventory.aws.entries.get_mut(&named.target)
    }

    /// Whether a resource without an `*_exclusive` list still declares all that is attached to it.
    pub fn is_exclusive_by_default(&self) -> bool {
        self.view == PlanStage::Declared && !self.options.only_marked_exclusive
    }

    /// The policy in an attribute.
    pub fn policy(&self, index: usize, attribute: &str) -> Content {
        let Some(values) = self.values_for(index, attribute) else { return Content::NoPolicy };
        if values.is_unknown(attribute) {
            let obstacle = match self.evaluated_policy(index, attribute) {
                Some(Ok(content)) => return content,
                Some(Err(obstacle)) => format!(", because of {obstacle}"),
                None => " (with --module DIR, its source may tell)".to_owned(),
            };
            let guess = infer::guess(self.file, self.names, index, attribute).map(Box::new);
            let basis = if guess.is_some() {
                "; what is shown is inferred from the policy document that it refers to"
            } else {
                ""
            };
            return Content::Unknown {
                reason: format!("the policy is known only after apply{obstacle}{basis}"),
                guess,
            };
        }
        self.document(index, values, attribute).map_or(Content::NoPolicy, Content::Policy)
    }

    pub fn document(&self, index: usize, values: &Values<'_>, attribute: &str) -> Option<Document> {
        // The provider takes an empty object to mean "remove the policy".
        let text = values.text(attribute).filter(|text| !matches!(text.trim(), "{}" | "null"))?;
        let place = format!("{}: {}.{attribute}", self.file.label, self.instance(index).address);
        Some(Document { sensitive: values.is_sensitive(attribute), ..Document::new(text, place) })
    }

    fn add_parent(&mut self, index: usize, attribute: Option<&str>) {
        let (Some(values), Some(named)) = (self.values(index), self.names.own(index, self.time()))
        else {
            return;
        };
        let named = self.keyed(named);
        let declare = |builder: &mut Self, of: TargetType, content: Content, claim: Claim| {
            let entry = builder.entry(index, &named, content, claim);
            builder.inventory.aws.declare(named.target.as_type(of), entry);
        };
        match (named.target.target_type, attribute) {
            (TargetType::ScpTarget, _) => {}
            (of @ (TargetType::Role | TargetType::User | TargetType::Group), trust) => {
                declare(
                    self,
                    of,
                    Content::Identity(Box::new(self.own_links(index, of))),
                    Claim::Explicit,
                );
                if let Some(trust) = trust {
                    declare(self, TargetType::Trust, self.policy(index, trust), Claim::Explicit);
                }
            }
            (TargetType::OidcProvider, _) => {
                let values = self.values_for(index, "client_id_list").unwrap_or(values);
                let clients = Content::OidcClients(
                    values.texts("client_id_list").into_iter().map(String::from).collect(),
                );
                let content = if values.is_unknown("client_id_list") {
                    clients.into_guess("a client id is known only after apply")
                } else {
                    clients
                };
                declare(self, TargetType::OidcProvider, content, Claim::Explicit);
            }
            (TargetType::Function, _) => {
                let statements = crate::inventory::aws::DeclaredSet {
                    exact: self.is_exclusive_by_default(),
                    ..Default::default()
                };
                declare(
                    self,
                    TargetType::Function,
                    Content::Statements(statements),
                    Claim::Explicit,
                );
            }
            (
                of @ (TargetType::ManagedPolicy
                | TargetType::Scp
                | TargetType::Rcp
                | TargetType::OrgPolicy),
                Some(attribute),
            ) => {
                declare(self, of, self.policy(index, attribute), Claim::Explicit);
            }
            (of, attribute) => {
                let (content, claim) = self.inline_policy(index, attribute);
                declare(self, of, content, claim);
                if of == TargetType::Bucket {
                    self.add_own_bucket_access(index, &named);
                }
            }
        }
    }

    /// What a resource's own attribute says of its policy. A separate resource outranks it.
    fn inline_policy(&self, index: usize, attribute: Option<&str>) -> (Content, Claim) {
        let claims_none = match self.view {
            PlanStage::Declared => !self.options.only_marked_exclusive,
            PlanStage::Current => attribute.is_some(),
            _ => true,
        };
        let none = (Content::NoPolicy, if claims_none { Claim::Implied } else { Claim::Reference });
        let Some(attribute) = attribute else { return none };
        let is_unknown = self.values(index).is_some_and(|values| values.is_unknown(attribute));
        let intent = if self.view == PlanStage::Declared || is_unknown {
            self.intent(index, attribute)
        } else {
            Intent::Declared
        };
        match (intent, self.policy(index, attribute)) {
            (Intent::Undeclared, _) | (_, Content::NoPolicy) => none,
            (Intent::Unclear, copy @ Content::Policy(_)) => (
                copy.into_guess(
                    "the plan does not tell whether this policy is declared, or only copied from \
                     the cloud",
                ),
                Claim::Inline,
            ),
            (_, content) => (content, Claim::Inline),
        }
    }

    /// The text of a policy that a data source has read.
    fn add_read_policy(&mut self, index: usize) {
        let instance = self.instance(index);
        let Some(values) = instance.after.as_deref().filter(|_| instance.of == "aws_iam_policy")
        else {
            return;
        };
        let arn = values.text("arn");
        if let (Some(target), Some(document)) = (
            arn.as_deref().and_then(|arn| Target::from_arn(TargetType::ManagedPolicy, arn)),
            self.document(index, values, "policy"),
        ) {
            let entry = Entry {
                claim: Claim::Reference,
                ..Entry::from(Content::Policy(document)).with_arn(arn.as_deref())
            };
            self.inventory.aws.declare(target, entry);
        }
    }

    /// What a policy resource leaves behind, or replaces, in a view where it is not on its parent.
    fn drop_policy(&mut self, index: usize, of: TargetType, parent: &str) {
        let instance = self.instance(index);
        let [old, new] =
            [Time::Before, Time::After].map(|time| self.resolve(index, time, of, parent));
        let has_moved =
            old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.target != new.target);
        let (named, content) = match self.view {
            PlanStage::After
                if instance.before.is_some() && (self.values(index).is_none() || has_moved) =>
            {
                (old, Content::NoPolicy)
            }
            PlanStage::Declared | PlanStage::After => return,
            _ if instance.before.is_some() && !has_moved => return,
            // The refresh found it deleted.
            _ if instance.applied.is_some() && !has_moved => (new, Content::NoPolicy),
            _ => (
                new,
                Content::NoPolicy.into_guess(
                    "the plan does not hold the policy that this one replaces; read it with --live",
                ),
            ),
        };
        let Some(named) = named.filter(|named| !self.is_absent(named)) else { return };
        let own_attribute =
            named.parent.and_then(|parent| match types::shape(&self.instance(parent).of)? {
                Shape::Parent { policy, .. } => Some((parent, policy?)),
                _ => None,
            });
        // Before the apply, the parent's copy is the truth. After it, a copy is out of date.
        let parent_tells = own_attribute.is_some_and(|(parent, attribute)| {
            self.view != PlanStage::After || self.intent(parent, attribute) == Intent::Declared
        });
        if !parent_tells {
            let entry = self.entry(index, &named, content, Claim::Inline);
            self.inventory.aws.entries.insert(named.target, entry);
        }
    }

    fn add_policy(&mut self, index: usize, of: TargetType, parent: &str) {
        let Some(named) =
            self.values(index).and_then(|_| self.resolve(index, self.time(), of, parent))
        else {
            return;
        };
        if self.view == PlanStage::Declared
            || !self.is_absent(&named)
            || self.file.form == Form::RefreshOnly
        {
            let entry = self.entry(index, &named, self.policy(index, "policy"), Claim::Explicit);
            self.inventory.aws.declare(named.target, entry);
        }
    }
}
