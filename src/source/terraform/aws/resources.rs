//! The resources that are targets themselves, and the separate resources that hold their policies.

use super::builder::InventoryBuilder;
use super::names::Named;
use super::types::{self, PolicyShape, Shape};
use crate::inventory::aws::{
    Claim, Content, DeclaredSet, Entry, Holds, Identity, Openings, Target, TargetType,
};
use crate::service::{Creation, Name};
use crate::source::terraform::plan::{Form, InstanceId, Intent, Time};
use crate::source::terraform::stage::PlanStage;

impl InventoryBuilder<'_, '_> {
    pub fn add_parent(&mut self, id: InstanceId, attribute: Option<&str>) {
        let (Some(values), Some(named)) =
            (self.plan.values(id), self.names.own(id, self.plan.time()))
        else {
            return;
        };
        let named = self.keyed(named);
        let declare =
            |builder: &mut Self, target_type: TargetType, content: Content, claim: Claim| {
                let entry = builder.entry(id, &named, content, claim);
                builder.inventory.declare(named.target.as_type(target_type), entry);
            };
        match (named.target.target_type, attribute) {
            (TargetType::ScpTarget, _) => {}
            (target_type @ (TargetType::Role | TargetType::User | TargetType::Group), trust) => {
                declare(
                    self,
                    target_type,
                    Content::Identity(Box::new(self.own_links(id, target_type))),
                    Claim::Explicit,
                );
                if let Some(trust) = trust {
                    declare(self, TargetType::Trust, self.policy(id, trust), Claim::Explicit);
                }
            }
            (TargetType::OidcProvider, _) => {
                let values = self.plan.values_for(id, "client_id_list").unwrap_or(values);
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
                let statements =
                    DeclaredSet { exact: self.is_exclusive_by_default(), ..Default::default() };
                declare(
                    self,
                    TargetType::Function,
                    Content::Statements(statements),
                    Claim::Explicit,
                );
            }
            (
                target_type @ (TargetType::ManagedPolicy
                | TargetType::Scp
                | TargetType::Rcp
                | TargetType::OrgPolicy),
                Some(attribute),
            ) => {
                declare(self, target_type, self.policy(id, attribute), Claim::Explicit);
            }
            (target_type, attribute) => {
                let (content, claim) = match target_type.row().holds {
                    Holds::Openings(_) => {
                        self.bare(|exact| Content::Openings(Openings::none(exact)))
                    }
                    Holds::Identity => {
                        self.bare(|exact| Content::Identity(Box::new(Identity::none(exact))))
                    }
                    Holds::Policy
                    | Holds::PlainJson
                    | Holds::Guardrails
                    | Holds::BucketAccess
                    | Holds::OidcClients => self.inline_policy(id, attribute),
                };
                declare(self, target_type, content, claim);
                if target_type == TargetType::Bucket {
                    self.add_own_bucket_access(id, &named);
                }
            }
        }
    }

    /// What a resource's own attribute says of its policy. A separate resource outranks it.
    fn inline_policy(&self, id: InstanceId, attribute: Option<&str>) -> (Content, Claim) {
        let claims_none = match self.plan.stage {
            PlanStage::Declared => !self.options.only_marked_exclusive,
            PlanStage::Current => attribute.is_some(),
            PlanStage::Applied | PlanStage::Refreshed | PlanStage::Before | PlanStage::After => {
                true
            }
        };
        let none = (Content::NoPolicy, if claims_none { Claim::Implied } else { Claim::Reference });
        let Some(attribute) = attribute else { return none };
        let is_unknown = self.plan.values(id).is_some_and(|values| values.is_unknown(attribute));
        let intent = if self.plan.stage == PlanStage::Declared || is_unknown {
            self.plan.intent(id, attribute)
        } else {
            Intent::Declared
        };
        match (intent, self.policy(id, attribute)) {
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
    pub fn add_read_policy(&mut self, id: InstanceId) {
        let instance = self.plan.instance(id);
        let ("aws_iam_policy", Some(values)) = (&*instance.resource_type, &instance.after) else {
            return;
        };
        let arn = values.text("arn");
        if let (Some(target), Some(document)) = (
            arn.as_deref().and_then(|arn| Target::from_arn(TargetType::ManagedPolicy, arn)),
            self.document(id, values, "policy"),
        ) {
            let entry = Entry {
                claim: Claim::Reference,
                ..Entry::from(Content::Policy(document)).with_arn(arn.as_deref())
            };
            self.inventory.declare(target, entry);
        }
    }

    /// What a policy resource leaves behind, or replaces, at a stage where it is not on its parent.
    pub fn drop_policy(&mut self, id: InstanceId, shape: PolicyShape) {
        let instance = self.plan.instance(id);
        let [old, new] = Time::BOTH.map(|time| self.policy_target(id, time, shape));
        let has_moved =
            old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.target != new.target);
        let (named, content) = match self.plan.stage {
            PlanStage::After
                if instance.before.is_some() && (self.plan.values(id).is_none() || has_moved) =>
            {
                (old, Content::NoPolicy)
            }
            PlanStage::Declared | PlanStage::After => return,
            _ if instance.before.is_some() && !has_moved => return,
            _ if shape.creation == Creation::Adds => return,
            // The refresh found it deleted.
            _ if instance.applied.is_some() && !has_moved => (new, Content::NoPolicy),
            _ => (
                new,
                Content::NoPolicy.into_guess(
                    "the plan does not hold the policy that this one replaces\n\
                     hint: pass --live to read it from the cloud",
                ),
            ),
        };
        let Some(named) = named.filter(|named| !self.is_absent(named)) else { return };
        let own_attribute = named.parent.and_then(|parent| {
            let Shape::Parent { policy, .. } = types::shape_of(self.plan.instance(parent))? else {
                return None;
            };
            Some((parent, policy?))
        });
        // Before the apply, the parent's copy is the truth. After it, a copy is out of date.
        let parent_tells = own_attribute.is_some_and(|(parent, attribute)| {
            self.plan.stage != PlanStage::After
                || self.plan.intent(parent, attribute) == Intent::Declared
        });
        if !parent_tells {
            let entry = self.entry(id, &named, content, Claim::Inline);
            self.inventory.set(named.target, entry);
        }
    }

    /// A reference leads to a resource, while the ARN that it takes may be that of a part, such as a
    /// table's stream. A policy is on a part if its ARN is unknown and the resource's own is not.
    fn policy_target(&self, id: InstanceId, time: Time, shape: PolicyShape) -> Option<Named> {
        let named = self.locate(id, time, shape.target_type, shape.parent)?;
        if let (Name::Attribute("resource_arn"), Some(parent)) = (shape.parent, named.parent)
            && let Some(values) = self.plan.instance(id).naming_values(time)
            && values.is_unknown("resource_arn")
        {
            let has_arn =
                self.plan.instance(parent).at(time).is_some_and(|own| !own.is_unknown("arn"));
            // Of two policies on one new resource, the later one is taken to be on the part.
            let is_taken = self
                .inventory
                .entries
                .get(&named.target)
                .is_some_and(|entry| entry.claim == Claim::Explicit);
            if has_arn || is_taken {
                return Some(self.names.by_address(id, values, shape.target_type));
            }
        }
        Some(named)
    }

    pub fn add_policy(&mut self, id: InstanceId, shape: PolicyShape) {
        let Some(named) =
            self.plan.values(id).and_then(|_| self.policy_target(id, self.plan.time(), shape))
        else {
            return;
        };
        if self.plan.stage == PlanStage::Declared
            || !self.is_absent(&named)
            || self.plan.file.form == Form::RefreshOnly
        {
            let entry =
                self.entry(id, &named, self.policy_at(id, shape.attribute), Claim::Explicit);
            self.inventory.declare(named.target, entry);
        }
    }
}
