//! Judges the template inside `aws_cloudformation_stack`, before the apply and after it.

use super::plan::{InstanceId, Time, Values};
use super::stage::StageReader;
use crate::inventory::aws::{Environment, PLACEHOLDER};
use crate::inventory::{Attribute, Bearing, Origin, OtherChange, Risk, Timeline};
use crate::source::cloudformation::{self, App, Parameter};
use crate::source::input::Input;
use crate::util::{Pair, Problem};

pub const STACK_TYPE: &str = "aws_cloudformation_stack";
const BODY: &str = "template_body";
const PARAMETERS: &str = "parameters";
/// What the state has in place of a `NoEcho` value.
const HIDDEN: &str = "****";

/// Adds what the apply does inside one stack. A template that the plan does not show, or that
/// cannot be evaluated, stays `unchecked`.
pub fn add(
    timeline: &mut Timeline,
    stages: Pair<&StageReader<'_, '_>>,
    id: InstanceId,
    account: Option<&str>,
    for_live: bool,
) {
    let [_, plan] = stages;
    let origin = plan.origin(id);
    match inside(stages, id, account) {
        Ok(Some(mut inner)) => {
            if for_live {
                // The cloud cannot be asked for a symbol.
                for (target, entry) in inner.sides().flat_map(|side| &mut side.aws.entries) {
                    let mut parts =
                        [Some(&target.name), target.account.as_ref(), target.region.as_ref()]
                            .into_iter()
                            .flatten();
                    entry.unnamed |= parts.any(|part| cloudformation::has_symbol(part));
                }
            }
            leave_other_attributes(&mut timeline.other_changes, &origin);
            unite(timeline, inner, &origin);
        }
        Ok(None) => keep_parameters_unchecked(timeline, plan, id),
        Err(problem) => {
            timeline.after.warnings.push(format!("a template is not judged: {problem}"));
            keep_parameters_unchecked(timeline, plan, id);
        }
    }
}

fn inside(
    stages: Pair<&StageReader<'_, '_>>,
    id: InstanceId,
    account: Option<&str>,
) -> Result<Option<Timeline>, Problem> {
    let [before, after] = stages.map(|plan| side(plan, id, account));
    let (Some((old, old_parameters)), Some((new, new_parameters))) = (before?, after?) else {
        return Ok(None);
    };
    cloudformation::timeline([&old, &new], [&old_parameters, &new_parameters]).map(Some)
}

/// The stack at one stage, with its parameters. `None` if its template is not shown.
fn side(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    account: Option<&str>,
) -> Result<Option<(App, Vec<Parameter>)>, Problem> {
    let instance = plan.instance(id);
    let label = format!("{}.{BODY} in {}", instance.address, plan.file.label);
    let Some(values) = plan.values(id) else { return Ok(Some((App::new(label), Vec::new()))) };
    // With a URL, the body is only a copy of what was deployed last.
    let has_url = values.is_unknown("template_url")
        || values.text("template_url").is_some_and(|url| !url.is_empty());
    let text = values.text(BODY).map(String::from).or_else(|| plan.evaluated_text(id, BODY));
    let (Some(text), false) = (text, has_url || values.is_sensitive(BODY)) else { return Ok(None) };
    let mut app = App::of_text(&Input { label, text })?;
    let name = values.text("name").map_or_else(
        || instance.address.replace(|letter: char| !letter.is_alphanumeric(), "-"),
        String::from,
    );
    let environment = Environment {
        account: account.map(str::to_owned),
        region: values.text("region").map(String::from),
    };
    app.name_lone_template(&name, &environment);
    // The provider computes the attribute where the configuration leaves it out.
    let may_be_set = plan.file.configuration.is_none() || plan.file.names(instance, PARAMETERS);
    let parameters = parameters(values, &app, may_be_set);
    Ok(Some((app, parameters)))
}

fn parameters(values: &Values<'_>, app: &App, may_be_set: bool) -> Vec<Parameter> {
    let given = values.json(PARAMETERS, PLACEHOLDER);
    let mut parameters = Vec::new();
    for key in app.parameter_names() {
        match given[key].as_str() {
            Some(PLACEHOLDER) => parameters.push(Parameter::unknown(key, "after the apply")),
            Some(HIDDEN) => parameters.push(Parameter::unknown(key, "as it is deployed")),
            Some(value) => parameters.push(Parameter::new(key, value.to_owned())),
            None if given == PLACEHOLDER && may_be_set => {
                parameters.push(Parameter::unknown(key, "after the apply"))
            }
            None => {}
        }
    }
    parameters
}

/// What is left of the stack's own change, once its template is judged, is its stack policy.
fn leave_other_attributes(changes: &mut Vec<OtherChange>, stack: &Origin) {
    changes.retain_mut(|change| {
        if change.origin != *stack {
            return true;
        }
        change.attributes.retain(|attribute| attribute.name != BODY);
        if let Bearing::Unchecked { risks, .. } = &mut change.bearing {
            *risks = vec![Risk::Inside];
        }
        !change.attributes.is_empty()
    });
}

/// A finding points at the stack's block, and names the resource inside it.
fn unite(timeline: &mut Timeline, mut inner: Timeline, stack: &Origin) {
    let move_into_stack = |origin: &mut Origin| {
        let address = stack
            .address
            .iter()
            .chain(&origin.address)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("/");
        *origin = Origin { address: Some(address), ..stack.clone() };
    };
    for entry in inner.sides().flat_map(|side| side.aws.entries.values_mut()) {
        move_into_stack(&mut entry.origin);
    }
    for change in &mut inner.other_changes {
        move_into_stack(&mut change.origin);
    }
    // The plan has every parameter that the apply sends, so --parameter is no advice here.
    inner.after.warnings.clear();
    timeline.before.unite(inner.before);
    timeline.after.unite(inner.after);
    timeline.other_changes.append(&mut inner.other_changes);
}

/// A new value of a parameter can change access as a new template can.
fn keep_parameters_unchecked(timeline: &mut Timeline, plan: &StageReader<'_, '_>, id: InstanceId) {
    let sides = Time::BOTH.map(|time| plan.instance(id).at(time));
    let attribute = Attribute {
        name: PARAMETERS.to_owned(),
        values: sides.map(|values| {
            values.map(|values| values.json(PARAMETERS, PLACEHOLDER)).unwrap_or_default()
        }),
        // Which of them are `NoEcho`, only the template tells.
        is_sensitive: true,
        inputs: String::new(),
    };
    if !attribute.differs() {
        return;
    }
    let reason = "the template of this stack is not judged".to_owned();
    let own = plan.other_change(id, Bearing::Unchecked { reason, risks: vec![Risk::Anything] });
    match timeline.other_changes.iter_mut().find(|change| change.origin == own.origin) {
        Some(change) => {
            change.attributes.push(attribute);
            change.bearing = own.bearing;
        }
        None => timeline.other_changes.push(OtherChange { attributes: vec![attribute], ..own }),
    }
}
