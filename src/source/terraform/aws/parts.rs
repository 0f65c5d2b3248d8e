//! Resources that declare a part of a target, as a row of the service table describes them: some
//! openings, one statement, or what a permission set holds.

use serde_json::Value;

use super::builder::InventoryBuilder;
use super::late::late_policy;
use super::names::Named;
use super::rows;
use crate::inventory::aws::{
    Attached, Claim, Content, DeclaredSet, Document, Identity, Openings, PLACEHOLDER, TargetType,
};
use crate::service::{Declares, Name, Opening, PERMISSION_SET_INLINE, PermissionSet, Stating};
use crate::source::terraform::eval;
use crate::source::terraform::plan::{InstanceId, Intent, Time};
use crate::source::terraform::stage::PlanStage;

/// The attributes that a row's function reads.
struct Attributes {
    values: Value,
    /// In words, those that are known only after apply.
    unknown: Vec<String>,
}

impl InventoryBuilder<'_, '_> {
    pub fn add_parts(&mut self, id: InstanceId) {
        for (target_type, declares) in rows::of_instance(self.plan.instance(id)) {
            match declares {
                Declares::Openings { target, attributes, stating, read } => {
                    let part = Part { id, target_type, target };
                    self.add_openings(part, attributes, stating, read);
                }
                Declares::Statement { target, attributes, build } => {
                    self.add_statement(Part { id, target_type, target }, attributes, build);
                }
                Declares::InlinePolicy { target, attribute } => {
                    self.add_inline_policy(Part { id, target_type, target }, attribute);
                }
                Declares::Attachments { target, attribute, read } => {
                    self.add_attachments(Part { id, target_type, target }, attribute, read);
                }
                Declares::Resource { .. } | Declares::Policy { .. } | Declares::Code => {}
            }
        }
    }

    /// The target that a resource names at `time`, under its key at this stage.
    pub fn locate(
        &self,
        id: InstanceId,
        time: Time,
        target_type: TargetType,
        name: Name,
    ) -> Option<Named> {
        let whole = target_type.whole();
        let values = self.plan.instance(id).naming_values(time)?;
        let named = match (name, rows::name_text(name, values)) {
            // Each account has one such target, and those of two accounts must not be taken for one.
            (Name::Fixed(_), _)
                if self.plan.stage != PlanStage::Declared && self.names.has_twin_elsewhere(id) =>
            {
                self.names.by_address(id, values, whole)
            }
            (_, Some(text)) => self.keyed(self.names.named(id, time, whole, &text)?),
            (Name::Attribute(attribute), None) => self.resolve(id, time, whole, attribute)?,
            (Name::Built(_, attribute), None) => {
                match &self.names.referred_parents(id, whole, attribute)[..] {
                    [parent] => self.keyed(parent.clone()),
                    _ => self.names.by_address(id, values, whole),
                }
            }
            (Name::Fixed(_), None) => return None,
        };
        Some(Named { target: named.target.as_type(target_type), ..named })
    }

    /// Makes sure that the target is on both sides of a plan, even if only one side has the part.
    /// Returns the target if the part exists at this stage.
    fn hold(&mut self, part: Part, blank: impl Fn(&Self, &Named) -> Content) -> Option<Named> {
        let Part { id, target_type, target } = part;
        let mut current = None;
        for time in Time::BOTH {
            let is_current = time == self.plan.time() && self.plan.values(id).is_some();
            if !is_current && self.plan.stage == PlanStage::Declared {
                continue;
            }
            let Some(named) = self.locate(id, time, target_type, target) else { continue };
            let blank = blank(self, &named);
            if self.holder(id, &named, || blank).is_some() && is_current {
                current = Some(named);
            }
        }
        current
    }

    /// A file that declares a resource declares all that is on it.
    fn is_exact(&self, named: &Named) -> bool {
        named.parent.is_some() && self.is_exclusive_by_default()
    }

    fn attributes(&self, id: InstanceId, names: &[&str]) -> Attributes {
        let mut read =
            Attributes { values: Value::Object(Default::default()), unknown: Vec::new() };
        for &name in names {
            let Some(values) = self.plan.values_for(id, name) else { continue };
            read.values[name] = if !values.is_unknown(name) {
                rows::attribute(values, name)
            } else if values.get(name).is_none() && self.plan.intent(id, name) == Intent::Undeclared
            {
                // The provider computes it, and the configuration asks for nothing.
                Value::Null
            } else if let Some(evaluated) = self.evaluated_value(id, name) {
                evaluated
            } else {
                let address = &self.plan.instance(id).address;
                read.unknown.push(format!("{address}.{name} is known only after apply"));
                rows::attribute(values, name)
            };
        }
        read
    }

    /// An attribute as the source gives it, if all that is open in it are the ids of new resources
    /// in a known account. The cloud may have the real ids by now, so those declare nothing.
    fn evaluated_value(&self, id: InstanceId, name: &str) -> Option<Value> {
        let evaluated = self.plan.evaluated(id, name)?.ok()?;
        let text = evaluated.value.to_string();
        let is_open = if self.plan.stage == PlanStage::Declared {
            text.contains(PLACEHOLDER)
        } else {
            text.contains(&eval::some_account())
        };
        (evaluated.gap.is_none() && !is_open).then_some(evaluated.value)
    }

    fn add_openings(
        &mut self,
        part: Part,
        names: &[&str],
        stating: Stating,
        read: fn(&Value) -> Vec<Opening>,
    ) {
        let id = part.id;
        if stating == Stating::AllIfSet
            && names.iter().all(|name| self.plan.intent(id, name) == Intent::Undeclared)
        {
            return;
        }
        let blank = |builder: &Self, named: &Named| {
            builder.outside_its_life(id, stating, read).unwrap_or_else(|| {
                let exact = stating != Stating::Some || builder.is_exact(named);
                Content::Openings(Openings::none(exact))
            })
        };
        let Some(named) = self.hold(part, blank) else { return };
        let Attributes { values, unknown } = self.attributes(id, names);
        let (openings, origin) = (read(&values), self.plan.origin(id));
        let Some(entry) = self.inventory.entries.get_mut(&named.target) else { return };
        if entry.content.as_openings().is_none() {
            entry.content = Content::Openings(Openings::none(true));
        }
        if entry.claim < Claim::Explicit && !(openings.is_empty() && unknown.is_empty()) {
            (entry.claim, entry.origin) = (Claim::Explicit, origin);
        }
        if let Content::Openings(own) = &mut entry.content {
            own.set.exact |= stating != Stating::Some;
            own.set.items.extend(openings.into_iter().map(|opening| (opening, Default::default())));
            own.unknown.extend(unknown);
        }
    }

    /// The settings at a stage before their resource is created or after it is destroyed, where that
    /// does not mean that there are none.
    fn outside_its_life(
        &self,
        id: InstanceId,
        stating: Stating,
        read: fn(&Value) -> Vec<Opening>,
    ) -> Option<Content> {
        let (Stating::Overwriting(strictest) | Stating::Lasting(strictest)) = stating else {
            return None;
        };
        let instance = self.plan.instance(id);
        if self.plan.values(id).is_some() {
            return None;
        }
        let set = |values: &Value| Content::Openings(Openings::exactly(read(values)));
        if self.plan.time() == Time::After {
            let kept = set(&rows::attributes(instance.before.as_deref()?));
            return matches!(stating, Stating::Lasting(_)).then_some(kept);
        }
        let strictest = set(&serde_json::from_str(strictest).ok()?);
        // The strictest setting lowers nothing, whatever it replaces.
        if instance.applied.is_some()
            || set(&rows::attributes(instance.after.as_deref()?)) == strictest
        {
            return None;
        }
        Some(strictest.into_guess(
            "the plan does not hold the settings that these replace, so they are compared with \
             the strictest\n\
             hint: pass --live to read them from the cloud",
        ))
    }

    fn add_statement(&mut self, part: Part, names: &[&str], build: fn(&Value, &str) -> Value) {
        let id = part.id;
        let blank = |builder: &Self, named: &Named| {
            Content::Statements(DeclaredSet {
                exact: builder.is_exact(named),
                ..Default::default()
            })
        };
        let Some(named) = self.hold(part, blank) else { return };
        let Attributes { values, unknown } = self.attributes(id, names);
        let arn =
            if named.unnamed { None } else { named.target.arn(self.inventory.home.partition()) };
        let statement = build(&values, arn.as_deref().unwrap_or("*"));
        let address = &self.plan.instance(id).address;
        let place = format!("{}: {address}", self.plan.file.label);
        let mut content = Content::Policy(Document::new(statement.to_string(), place));
        if let Some(reason) = unknown.first() {
            content = content.into_guess(reason);
        }
        let (blank, origin) = (blank(self, &named), self.plan.origin(id));
        let Some(entry) = self.inventory.entries.get_mut(&named.target) else { return };
        // The parent's "no policy" gives way, and so does what a policy resource left behind.
        if entry.claim < Claim::Explicit {
            (entry.content, entry.claim, entry.origin) = (blank, Claim::Explicit, origin);
        }
        if let Content::Statements(statements) = &mut entry.content {
            let sid = statement["Sid"].as_str().filter(|sid| !sid.contains(PLACEHOLDER));
            match sid.and_then(|sid| statements.items.get(sid)) {
                Some(other) if !other.is_alike(&content) => {
                    let reason = format!(
                        "{address} has the statement id of another resource, so the two overwrite \
                         each other"
                    );
                    statements.items.insert(address.to_string(), content.into_guess(reason));
                }
                _ => drop(statements.items.insert(sid.unwrap_or(address).to_owned(), content)),
            }
        } else {
            entry.content = entry.content.clone().into_guess(format!(
                "{address} adds a statement to a policy that another resource declares whole, so \
                 the two overwrite each other"
            ));
        }
    }

    fn add_inline_policy(&mut self, part: Part, attribute: &str) {
        let content = self.policy(part.id, attribute);
        if let Some(identity) = self.permission_set(part)
            && content != Content::NoPolicy
        {
            identity.inline.items.insert(PERMISSION_SET_INLINE.to_owned(), content);
        }
    }

    fn add_attachments(&mut self, part: Part, attribute: &str, read: fn(&Value) -> PermissionSet) {
        let Attributes { values, unknown } = self.attributes(part.id, &[attribute]);
        let PermissionSet { attached, boundary, .. } = read(&values[attribute]);
        if let Some(identity) = self.permission_set(part) {
            identity.attached.items.extend(Attached::of_arns(attached).items);
            identity.boundary.items.extend(Attached::of_arns(boundary).items);
            identity.unknown.extend(unknown);
        }
    }

    fn permission_set(&mut self, part: Part) -> Option<&mut Identity> {
        let named = self.hold(part, |_, _| Content::Identity(Box::default()))?;
        let entry = self.inventory.entries.get_mut(&named.target)?;
        entry.claim = Claim::Explicit;
        let Content::Identity(identity) = &mut entry.content else { return None };
        Some(identity)
    }

    /// The content and claim of a target whose own resource says nothing of what is on it.
    pub fn bare(&self, with_content: impl Fn(bool) -> Content) -> (Content, Claim) {
        let exact = self.is_exclusive_by_default();
        let says_nothing = match self.plan.stage {
            PlanStage::Declared => !exact,
            PlanStage::Current => true,
            PlanStage::Applied | PlanStage::Refreshed | PlanStage::Before | PlanStage::After => {
                false
            }
        };
        (with_content(exact), if says_nothing { Claim::Reference } else { Claim::Implied })
    }

    /// The policy in an attribute, which may be `block.attribute`.
    pub fn policy_at(&self, id: InstanceId, path: &str) -> Content {
        let Some((block, attribute)) = path.split_once('.') else { return self.policy(id, path) };
        let blocks = self.plan.values_for(id, block).map(|values| values.blocks(block));
        if let Some([values]) = blocks.as_deref()
            && !values.is_unknown(attribute)
        {
            return self.document(id, values, attribute).map_or(Content::NoPolicy, Content::Policy);
        }
        if self.plan.values_for(id, block).is_some_and(|values| values.is_unknown(block)) {
            late_policy(self.plan, id, path)
        } else {
            Content::NoPolicy
        }
    }
}

/// A resource, and how it names the target that it declares a part of.
#[derive(Clone, Copy)]
struct Part {
    id: InstanceId,
    target_type: TargetType,
    target: Name,
}
