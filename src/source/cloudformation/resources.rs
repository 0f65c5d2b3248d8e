//! Evaluates what each resource of an app says about access, and nothing else of it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::anonymous;
use super::app::{App, NESTED_STACK, StackId};
use super::evaluator::{Evaluated, Evaluator, Fault, Given};
use super::identities::identity_properties;
use super::names::Names;
use super::symbol::has_unknown;
use super::template::{members, scalar};
use super::types;
use super::unjudged::{self, Reason};
use crate::inventory::{Origin, Place};
use crate::service::{States, Whose};
use crate::util::Problem;

/// A resource that exists, with its expressions evaluated.
#[derive(Clone)]
pub struct Resource {
    /// Its logical id, after the key of its stack.
    pub id: String,
    pub type_name: String,
    pub origin: Origin,
    pub account: String,
    pub region: String,
    pub partition: &'static str,
    pub names: Option<Names>,
    pub physical_id: Option<String>,
    /// The properties that get a verdict, by their paths.
    pub properties: Value,
    /// The properties that bear on access and get none.
    pub unjudged: Option<(Reason, Value)>,
    /// The properties that name an identity as which it lets someone act.
    pub acts_as: Value,
    /// The unknowns that decide whether it exists.
    pub conditions: Vec<String>,
    /// The parameters whose defaults were assumed for it.
    pub defaults: BTreeSet<String>,
    /// Whether a macro may change it before it is deployed.
    pub may_be_rewritten: bool,
    /// Whether it stays when it is removed from its template.
    pub is_retained: bool,
    /// Whether it stays when a new name replaces it.
    pub outlives_replacement: bool,
    /// Whether it has been removed, and stayed. What the template still has outranks it.
    pub is_left_over: bool,
}

impl Resource {
    /// Whether the rows of its type apply. They do not where a function computes all its properties.
    pub fn is_judged(&self) -> bool {
        self.properties.is_object()
    }
}

#[derive(Default)]
pub struct Evaluation {
    pub resources: Vec<Resource>,
    /// The types of the resources that say nothing about access, by id.
    pub passed_over: BTreeMap<String, String>,
    /// The parameters whose defaults were assumed, also those that removed a resource.
    pub defaults: BTreeSet<String>,
    pub secrets: BTreeSet<String>,
}

pub fn evaluate(app: &App, given: Given<'_>) -> Result<Evaluation, Problem> {
    let mut reader =
        Reader { evaluator: Evaluator::new(app, given), evaluation: Evaluation::default() };
    for (id, stack) in app.stacks() {
        reader
            .evaluator
            .expand_loops(id)
            .map_err(|fault| reader.problem(&stack.template.label, &fault))?;
    }
    for (id, _) in app.roots() {
        reader.add_stack(id, &[])?;
    }
    reader.evaluation.defaults.append(&mut reader.evaluator.defaults);
    Ok(Evaluation { secrets: reader.evaluator.secrets, ..reader.evaluation })
}

struct Reader<'a> {
    evaluator: Evaluator<'a>,
    evaluation: Evaluation,
}

impl Reader<'_> {
    fn problem(&self, place: &str, fault: &Fault) -> Problem {
        let mut cause = fault.to_string();
        for secret in &self.evaluator.secrets {
            cause = cause.replace(secret, "(sensitive)");
        }
        Problem::at(place, cause, fault.hint())
    }

    /// `conditions` are the unknowns that decide whether the stack exists.
    fn add_stack(&mut self, stack: StackId, conditions: &[String]) -> Result<(), Problem> {
        let own = &self.evaluator.app[stack];
        let body = self.evaluator.body(stack);
        for (logical_id, written) in members(&body["Resources"]) {
            self.evaluation.defaults.append(&mut self.evaluator.defaults);
            let resource =
                self.resource(stack, logical_id, written, conditions).map_err(|fault| {
                    let line = own
                        .template
                        .line_of(logical_id)
                        .map(|line| format!(":{line}"))
                        .unwrap_or_default();
                    self.problem(&format!("{}{line}: {logical_id}", own.template.label), &fault)
                })?;
            let Some(resource) = resource else { continue };
            if let Some(&nested) = own.nested.get(logical_id) {
                self.add_stack(nested, &resource.conditions)?;
            }
            self.evaluation.resources.push(resource);
        }
        // A macro may make anything of any part of the template.
        let (section, reason, value) = if own.template.has_own_macro()
            || members(&body).any(|(key, _)| key.starts_with("Fn::"))
        {
            self.evaluator.note_secret_defaults(stack);
            ("Transform", Reason::Macro, (*body).clone())
        } else if let Some(globals) = body.get("Globals") {
            let value = self
                .as_far_as_possible(stack, globals)
                .map_err(|fault| self.problem(&own.template.label, &fault))?;
            ("Globals", Reason::Serverless, value)
        } else {
            return Ok(());
        };
        let whole = self.blank(stack, section, &json!({ "Type": section }), conditions.to_vec());
        self.evaluation.resources.push(Resource { unjudged: Some((reason, value)), ..whole });
        Ok(())
    }

    /// `None` for a resource that does not bear on access, or whose condition is false.
    fn resource(
        &mut self,
        stack: StackId,
        logical_id: &str,
        written: &Value,
        conditions: &[String],
    ) -> Evaluated<Option<Resource>> {
        let type_name = written["Type"].as_str().unwrap_or_default();
        let properties = &written["Properties"];
        let is_computed = members(properties).any(|(key, _)| key.starts_with("Fn::"));
        let is_macro =
            logical_id.starts_with("Fn::") || is_computed || unjudged::calls_macro(written);
        if type_name.is_empty() && !is_macro && written["Type"].is_null() {
            return Err(Fault::Form { function: "a resource", form: "a Type" });
        }
        let rows = if is_computed { &[] } else { types::rows(type_name) };
        let judged: Vec<_> = rows.iter().flat_map(|(_, own)| own.properties()).collect();
        for (_, own) in rows {
            if let States::Policy { targets: whose, .. }
            | States::Statement { target: whose, .. }
            | States::Openings { target: whose, .. } = own.states
                && let Whose::Property(needed) | Whose::Qualified(needed, _) = whose
                && properties.get(needed).is_none()
            {
                return Err(Fault::Missing(needed));
            }
        }
        let whole = match type_name {
            _ if is_macro || type_name.is_empty() => Some(Reason::Macro),
            NESTED_STACK => Some(Reason::UnreadStack),
            _ if rows.is_empty() => unjudged::reason_of_type(type_name, properties),
            _ => None,
        };
        let body = self.evaluator.body(stack);
        let granting = unjudged::granting_properties(type_name, properties, &judged);
        let ways_in = anonymous::properties(type_name, properties, &judged, &body["Resources"]);
        let acts_as =
            if whole.is_none() { identity_properties(type_name, properties) } else { Vec::new() };
        let has_no_part = granting.is_empty() && ways_in.is_empty() && acts_as.is_empty();
        if rows.is_empty() && whole.is_none() && has_no_part {
            let id = self.evaluator.app[stack].qualified(logical_id);
            self.evaluation.passed_over.insert(id, type_name.to_owned());
            return Ok(None);
        }
        let mut conditions = conditions.to_vec();
        if let Some(name) = written["Condition"].as_str() {
            match self.evaluator.condition(stack, name)? {
                Value::Bool(false) => return Ok(None),
                Value::Bool(true) => {}
                open => conditions.extend(scalar(&open)),
            }
        }
        let mut resource = self.blank(stack, logical_id, written, conditions);
        if !rows.is_empty() {
            resource.properties = json!({});
        }
        for path in judged {
            let (outer, inner) = path.split_once('.').unwrap_or((path, ""));
            let mut value = self.evaluator.property(stack, &properties[outer])?;
            for step in inner.split_terminator('.') {
                // An unknown stands for all that is inside it.
                if !value.is_string() {
                    value = value[step].clone();
                }
            }
            if !value.is_null() {
                resource.properties[path] = value;
            }
        }
        if let Some(shape) = types::shape(type_name).filter(|_| !rows.is_empty()) {
            resource.names = Some(self.evaluator.names(stack, logical_id, written, &shape)?);
        }
        if !rows.is_empty() {
            resource.is_retained = self.retains(stack, &written["DeletionPolicy"])?;
            resource.outlives_replacement = self.retains(stack, &written["UpdateReplacePolicy"])?;
        }
        resource.unjudged = match whole {
            Some(Reason::UnreadStack)
                if self.evaluator.app[stack].nested.contains_key(logical_id) =>
            {
                None
            }
            Some(reason) if properties.is_object() && !is_computed => {
                Some((reason, self.as_far_as_possible(stack, properties)?))
            }
            Some(reason) => Some((reason, self.with_parameters(stack, written)?)),
            None => {
                let mut values = self.each_set(stack, granting)?;
                let ways_in =
                    self.each_set(stack, ways_in.iter().map(|(name, own)| (*name, own)))?;
                values.extend(anonymous::open_ways(type_name, ways_in));
                (!values.is_empty()).then(|| (Reason::NotCovered, values.into()))
            }
        };
        resource.acts_as = self.each_set(stack, acts_as)?.into();
        resource.defaults.clone_from(&self.evaluator.defaults);
        Ok(Some(resource))
    }

    /// The values of some properties, without those that turn out not to be set.
    fn each_set<'v>(
        &mut self,
        stack: StackId,
        written: impl IntoIterator<Item = (impl Into<String>, &'v Value)>,
    ) -> Evaluated<Map<String, Value>> {
        let mut values = Map::new();
        for (name, written) in written {
            let value = self.as_far_as_possible(stack, written)?;
            if !value.is_null() {
                values.insert(name.into(), value);
            }
        }
        Ok(values)
    }

    /// Whether a `DeletionPolicy` or an `UpdateReplacePolicy` keeps the resource, or may.
    fn retains(&mut self, stack: StackId, policy: &Value) -> Evaluated<bool> {
        let policy = self.as_far_as_possible(stack, policy)?;
        Ok(policy.as_str().is_some_and(|own| own.starts_with("Retain") || has_unknown(own)))
    }

    /// What gets no verdict is only compared, so a part that cannot be evaluated stays as written.
    fn as_far_as_possible(&mut self, stack: StackId, written: &Value) -> Evaluated {
        match self.evaluator.property(stack, written) {
            Err(Fault::Undefined { .. } | Fault::Form { .. }) => {
                self.with_parameters(stack, written)
            }
            result => result,
        }
    }

    /// What is written, with the sections that its value may depend on.
    fn with_parameters(&mut self, stack: StackId, written: &Value) -> Evaluated {
        let body = self.evaluator.body(stack);
        let sections = json!([body["Parameters"], body["Mappings"], body["Conditions"]]);
        let context = super::symbol::derived("its template", &self.evaluator.copy(&sections)?);
        Ok(json!({ "Resource": written, "Template": context }))
    }

    fn blank(
        &self,
        stack: StackId,
        logical_id: &str,
        written: &Value,
        conditions: Vec<String>,
    ) -> Resource {
        let own = &self.evaluator.app[stack];
        let (id, file) = (own.qualified(logical_id), &own.template.label);
        let type_name = written["Type"].as_str().unwrap_or("Fn::Transform");
        Resource {
            origin: Origin {
                file: Some(file.clone()),
                address: Some(
                    written["Metadata"]["aws:cdk:path"].as_str().unwrap_or(&id).to_owned(),
                ),
                source: own
                    .template
                    .line_of(logical_id)
                    .map(|line| Box::new(Place { file: file.clone(), line })),
                in_repository: None,
            },
            id,
            type_name: type_name.to_owned(),
            account: self.evaluator.account(stack),
            region: self.evaluator.region(stack),
            partition: self.evaluator.partition(stack),
            names: None,
            physical_id: self.evaluator.physical_id(stack, logical_id, type_name),
            properties: Value::Null,
            unjudged: None,
            acts_as: Value::Null,
            conditions,
            defaults: BTreeSet::new(),
            may_be_rewritten: own.template.has_own_macro(),
            is_retained: false,
            outlives_replacement: false,
            is_left_over: false,
        }
    }
}
