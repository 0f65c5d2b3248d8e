//! A file as it stands at one stage: which instances exist, and with which values.

use super::eval::{Evaluated, Evaluator, Obstacle};
use super::plan::{Action, File, Instance, InstanceId, Intent, References, Time, Values};
use crate::inventory::{Bearing, Origin, OtherChange};
use crate::util::json::Node;

/// One state of the world that a plan tells of.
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

/// What `aws/` and `azure/` read a file through.
pub struct StageReader<'f, 'a> {
    pub file: &'f File<'a>,
    pub references: &'f References<'f, 'a>,
    /// `None` if the `.tf` files are not at hand.
    pub source: Option<&'f Evaluator<'f, 'a>>,
    pub stage: PlanStage,
}

impl<'f, 'a> StageReader<'f, 'a> {
    pub fn instance(&self, id: InstanceId) -> &'f Instance<'a> {
        &self.file.instances[id]
    }

    pub fn time(&self) -> Time {
        if matches!(self.stage, PlanStage::Declared | PlanStage::After) {
            Time::After
        } else {
            Time::Before
        }
    }

    /// An instance's values. Returns `None` if it does not exist at this stage.
    pub fn values(&self, id: InstanceId) -> Option<&'f Values<'a>> {
        let Instance { applied, before, after, action, .. } = self.instance(id);
        match self.stage {
            PlanStage::Declared if before.is_none() && after.is_none() => applied.as_deref(),
            PlanStage::After if *action == Action::Forget => before.as_deref(),
            PlanStage::Declared | PlanStage::After => after.as_deref(),
            PlanStage::Applied => applied.as_deref().or(before.as_deref()),
            PlanStage::Refreshed | PlanStage::Current | PlanStage::Before => before.as_deref(),
        }
    }

    /// The values to read `attribute` from. Where the apply leaves drift in a declared attribute,
    /// as `ignore_changes` makes it, the side before the drift is what was declared.
    pub fn values_for(&self, id: InstanceId, attribute: &str) -> Option<&'f Values<'a>> {
        let instance = self.instance(id);
        if matches!(self.stage, PlanStage::Declared | PlanStage::Before)
            && let (Some(applied), Some(before), Some(after)) =
                (&instance.applied, &instance.before, &instance.after)
            && before.get(attribute) == after.get(attribute)
            && !after.is_unknown(attribute)
            && self.file.names(instance, attribute)
        {
            return Some(applied);
        }
        self.values(id)
    }

    /// Whether an attribute that the provider can compute holds what the configuration asks for.
    pub fn intent(&self, id: InstanceId, attribute: &str) -> Intent {
        let instance = self.instance(id);
        let Some(configuration) = &self.file.configuration else { return Intent::Declared };
        let [applied, before, after] = [&instance.applied, &instance.before, &instance.after]
            .map(|values| values.as_ref().map(|values| values.get(attribute)));
        let is_blank = |value: Node<'_>| matches!(value.text(), "\"\"" | "[]");
        if let Some(intent) = self.evaluated_intent(id, attribute) {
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

    /// The same, by the configuration alone.
    pub fn written_intent(&self, id: InstanceId, attribute: &str) -> Intent {
        let Some(configuration) = &self.file.configuration else { return Intent::Declared };
        let planned = || configuration.intent(self.instance(id), attribute);
        self.evaluated_intent(id, attribute).unwrap_or_else(planned)
    }

    /// An attribute that evaluates to null declares nothing, whatever is copied into it.
    fn evaluated_intent(&self, id: InstanceId, attribute: &str) -> Option<Intent> {
        if !self.file.names(self.instance(id), attribute) {
            return None;
        }
        let value = self.evaluated(id, attribute)?.ok()?.value;
        Some(if value.is_null() || value == "" { Intent::Undeclared } else { Intent::Declared })
    }

    /// What an unknown attribute is made from, as far as the plan and the source tell. It is text to
    /// hash, and never empty.
    pub fn inputs(&self, id: InstanceId, attribute: &str) -> String {
        let written = self.source.map(|source| source.inputs(id, attribute)).unwrap_or_default();
        [attribute, &self.references.inputs(id, attribute), &written].join("\n")
    }

    /// A change of the instance that belongs to no target, without its attributes yet.
    pub fn other_change(&self, id: InstanceId, bearing: Bearing) -> OtherChange {
        let instance = self.instance(id);
        OtherChange {
            name: instance.address.to_string(),
            resource_type: instance.resource_type.to_string(),
            origin: self.origin(id),
            account: None,
            attributes: Vec::new(),
            bearing,
        }
    }

    pub fn origin(&self, id: InstanceId) -> Origin {
        Origin {
            address: Some(self.instance(id).address.to_string()),
            source: self.source.and_then(|source| source.place(id)).map(Box::new),
            in_repository: self.source.and_then(|source| source.own_place(id)).map(Box::new),
            ..Origin::file(self.file.label)
        }
    }

    /// Evaluates an attribute from the `.tf` files. Returns `None` if they were not loaded or the
    /// apply destroys the resource.
    pub fn evaluated(
        &self,
        id: InstanceId,
        attribute: &str,
    ) -> Option<Result<Evaluated, Obstacle>> {
        self.instance(id).after.as_ref()?;
        Some(self.source?.evaluate(id, attribute))
    }

    /// An attribute's string after the apply, if its evaluation leaves no gap.
    pub fn evaluated_text(&self, id: InstanceId, attribute: &str) -> Option<String> {
        let evaluated = self.evaluated(id, attribute)?.ok()?;
        if self.time() == Time::Before || evaluated.gap.is_some() {
            return None;
        }
        evaluated.value.as_str().map(str::to_owned)
    }
}
