//! Reads what `terraform show -json` prints for a plan or a state, and a raw state file, into one
//! list of resource instances. Types that it does not know are passed over.

use std::borrow::Cow;
use std::rc::Rc;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::configuration::Configuration;
use super::schema::{Change, Module, RawResource, Resource, Root};
use super::secrets::Secrets;
use super::values::Values;
use crate::inventory::Unchecked;
use crate::source::input::Input;
use crate::source::terraform::aws::types;
use crate::source::terraform::{HOW_TO_PLAN, hierarchy};
use crate::util::json::Node;

/// One instance of a resource or data source.
#[derive(Default)]
pub struct Instance<'a> {
    pub address: Cow<'a, str>,
    /// The address of its module instance; empty in the root module.
    pub module: Cow<'a, str>,
    pub is_data: bool,
    pub of: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub index: Option<Node<'a>>,
    /// As of the last apply, if the refresh found it changed or gone.
    pub applied: Option<Rc<Values<'a>>>,
    /// As refreshed.
    pub before: Option<Rc<Values<'a>>>,
    pub after: Option<Rc<Values<'a>>>,
    /// Whether the apply leaves it in place and stops managing it.
    pub is_forgotten: bool,
    pub is_replaced: bool,
    /// Its account, as the provider records it.
    pub account: Option<Cow<'a, str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plan,
    Targeted,
    RefreshOnly,
    State,
}

pub struct File<'a> {
    pub label: &'a str,
    pub form: Form,
    pub instances: Vec<Instance<'a>>,
    /// Those of types that bear no policy, kept only for expressions to refer to.
    pub others: Vec<Instance<'a>>,
    keeps_others: bool,
    pub configuration: Option<Configuration<'a>>,
    pub secrets: Secrets,
    /// Resources that bear policies and are not covered: address, type, and whether they change.
    pub uncovered: Vec<(String, String, bool)>,
    /// Changes that take something out from under its policies.
    pub escapes: Vec<Unchecked>,
}

impl<'a> File<'a> {
    pub fn read(input: &'a Input, keeps_others: bool) -> Result<Self> {
        let root = Root::read(input)?;
        let label = input.label.as_str();
        let mut file = Self {
            label,
            form: Form::State,
            instances: Vec::new(),
            others: Vec::new(),
            keeps_others,
            configuration: None,
            secrets: Secrets::default(),
            uncovered: Vec::new(),
            escapes: Vec::new(),
        };
        match root.format_version {
            Some(_) if root.is_plan() => file.read_plan(root)?,
            Some(_) => {
                file.add_state(root.values.unwrap_or_default().root_module, &HashMap::default())
            }
            None if root.encrypted_data.is_some() => {
                bail!("{label} is encrypted; pass the output of `tofu show -json` instead")
            }
            None if root.lineage.is_none() => {
                bail!("{label} is neither a plan nor a state; {HOW_TO_PLAN}")
            }
            None if root.version.map(Node::text) == Some("4") => {
                file.read_raw_state(root.resources.unwrap_or_default())
            }
            None => bail!(
                "{label} is a state in a format other than 4; pass the output of `terraform show \
                 -json` instead"
            ),
        }
        Ok(file)
    }

    fn read_plan(&mut self, root: Root<'a>) -> Result<()> {
        let label = self.label;
        if root.errored.is_some_and(Node::is_true) {
            let reasons = failed_checks(root.checks);
            bail!(
                "{label} is a plan that failed, so it lacks changes{reasons}; mend what \
                 `terraform plan` reports and plan again"
            );
        }
        let Some(configuration) = root.configuration else {
            bail!(
                "{label} has no \"configuration\", which tells what is declared from what is \
                 computed; pass the whole output of `terraform show -json PLANFILE`"
            );
        };
        let configuration = Configuration::new(configuration, root.variables);
        configuration.sensitive_variables().for_each(|value| self.secrets.add_all(value));
        self.configuration = Some(configuration);
        for output in root.output_changes.and_then(Node::members).unwrap_or_default() {
            self.secrets
                .add_marked(output.value.get("before"), output.value.get("before_sensitive"));
            self.secrets.add_marked(output.value.get("after"), output.value.get("after_sensitive"));
        }

        let changes = root.resource_changes.unwrap_or_default();
        let plans_nothing = changes.iter().all(|resource| resource.mode == "data");
        let mut seen = HashMap::default();
        for resource in changes.into_iter().filter(|resource| resource.deposed.is_none()) {
            seen.insert(resource.address.clone(), self.add_change(resource));
        }
        let prior = root.prior_state.unwrap_or_default().values.root_module;
        let has_unplanned = prior.any_managed(&|resource| {
            resource.deposed.is_none() && !seen.contains_key(&resource.address)
        });
        let first_unplanned = self.instances.len();
        self.add_state(prior, &seen);
        seen.extend(
            self.instances
                .iter()
                .enumerate()
                .skip(first_unplanned)
                .map(|(index, instance)| (instance.address.clone(), Some(index))),
        );
        let drift = root.resource_drift.unwrap_or_default();
        self.form = match root.complete.map(Node::text) {
            _ if plans_nothing && (has_unplanned || !drift.is_empty()) => Form::RefreshOnly,
            Some("false") => Form::Targeted,
            _ if has_unplanned => Form::Targeted,
            _ => Form::Plan,
        };
        for resource in drift.into_iter().filter(|resource| resource.deposed.is_none()) {
            let Change { before, before_sensitive, .. } = resource.change;
            self.secrets.add_marked(before, before_sensitive);
            let index = match seen.get(&resource.address) {
                Some(&index) => index,
                // It is gone, and nothing in this plan makes it again.
                None if self.form == Form::Plan => None,
                None => self.push(resource, Instance::default()),
            };
            if let Some(index) = index {
                self.instances[index].applied =
                    Values::new(before, None, before_sensitive).map(Rc::new);
            }
        }
        Ok(())
    }

    fn add_change(&mut self, resource: Resource<'a>) -> Option<usize> {
        let change = &resource.change;
        self.secrets.add_marked(change.before, change.before_sensitive);
        self.secrets.add_marked(change.after, change.after_sensitive);
        let is_forgotten = change.actions == ["forget"];
        let is_idle = is_forgotten || change.actions == ["no-op"];
        let before = Values::new(change.before, None, change.before_sensitive).map(Rc::new);
        let is_same = change.actions == ["no-op"]
            && change.after == change.before
            && change.after_sensitive == change.before_sensitive;
        let after = if is_same {
            before.clone()
        } else {
            Values::new(change.after, change.after_unknown, change.after_sensitive).map(Rc::new)
        };
        let instance = Instance {
            before,
            after,
            is_forgotten,
            is_replaced: change.actions.len() > 1,
            ..Instance::default()
        };
        self.note_uncovered(&resource, &instance, is_idle);
        if let Some(before) =
            instance.before.as_deref().filter(|_| !is_idle && resource.mode != "data")
            && let Some(reason) = hierarchy::escape(&resource.of, before, instance.after.as_deref())
        {
            self.escapes.push(Unchecked {
                address: resource.address.to_string(),
                of: resource.of.to_string(),
                reason,
            });
        }
        self.push(resource, instance)
    }

    fn note_uncovered(&mut self, resource: &Resource<'a>, instance: &Instance<'a>, is_idle: bool) {
        if resource.mode != "data" && !types::is_covered(&resource.of, false) {
            let sides = [&instance.before, &instance.after].map(Option::as_deref);
            if let Some(changes) = types::uncovered_change(&resource.of, sides) {
                self.uncovered.push((
                    resource.address.to_string(),
                    resource.of.to_string(),
                    changes && !is_idle,
                ));
            }
        }
    }

    /// Adds the resources of a state that are not among `planned`, as unchanged.
    fn add_state(&mut self, module: Module<'a>, planned: &HashMap<Cow<'a, str>, Option<usize>>) {
        for mut resource in module.resources {
            if resource.deposed.is_none() && !planned.contains_key(&resource.address) {
                self.secrets.add_marked(resource.values, resource.sensitive_values);
                let values = Values::new(resource.values, None, resource.sensitive_values);
                resource.module_address = module.address.clone();
                self.push_unchanged(resource, values);
            }
        }
        module.child_modules.into_iter().for_each(|child| self.add_state(child, planned));
    }

    fn read_raw_state(&mut self, resources: Vec<RawResource<'a>>) {
        for RawResource { module, mode, of, name, instances } in resources {
            for raw in instances.into_iter().filter(|raw| raw.deposed.is_none()) {
                let mut values = Values::new(raw.attributes, None, None);
                for path in &raw.sensitive_attributes {
                    let steps: Vec<_> = path
                        .one_or_many()
                        .into_iter()
                        .filter_map(|step| step.get("value"))
                        .collect();
                    if let (Some(values), Some(attribute)) =
                        (&mut values, steps.first().and_then(|step| step.string()))
                    {
                        values.mark_sensitive(attribute);
                    }
                    raw.attributes
                        .and_then(|root| steps.into_iter().try_fold(root, follow))
                        .into_iter()
                        .for_each(|value| self.secrets.add_all(value));
                }
                let prefix = [module.as_str(), if mode == "data" { "data" } else { "" }]
                    .map(|part| if part.is_empty() { String::new() } else { format!("{part}.") });
                let index =
                    raw.index_key.map(|key| format!("[{}]", key.text())).unwrap_or_default();
                let resource = Resource {
                    address: format!("{}{of}.{name}{index}", prefix.concat()).into(),
                    module_address: module.clone().into(),
                    mode: mode.clone().into(),
                    of: of.clone().into(),
                    name: name.clone().into(),
                    index: raw.index_key,
                    identity: raw.identity,
                    deposed: None,
                    change: Change::default(),
                    values: None,
                    sensitive_values: None,
                };
                self.push_unchanged(resource, values);
            }
        }
    }

    fn push_unchanged(&mut self, resource: Resource<'a>, values: Option<Values<'a>>) {
        let values = values.map(Rc::new);
        let instance = Instance { before: values.clone(), after: values, ..Instance::default() };
        self.note_uncovered(&resource, &instance, true);
        self.push(resource, instance);
    }

    /// Keeps the instance if its type is of use, and says where.
    fn push(&mut self, resource: Resource<'a>, instance: Instance<'a>) -> Option<usize> {
        let Resource {
            address,
            module_address: module,
            mode,
            of,
            name,
            index,
            identity,
            change,
            ..
        } = resource;
        let is_data = mode == "data";
        let is_covered = types::is_covered(&of, is_data);
        let account = identity
            .or(change.before_identity)
            .filter(|_| is_covered)
            .and_then(|identity| identity.get("account_id")?.string());
        let instance = Instance { address, module, is_data, of, name, index, account, ..instance };
        if !is_covered {
            self.others.extend(self.keeps_others.then_some(instance));
            return None;
        }
        self.instances.push(instance);
        Some(self.instances.len() - 1)
    }
}

/// One step of a path in `sensitive_attributes`: an attribute's name, or `{"value": index}`.
fn follow<'a>(node: Node<'a>, step: Node<'a>) -> Option<Node<'a>> {
    let key = step.get("value").unwrap_or(step).scalar()?;
    node.get(&key).or_else(|| node.items()?.get(key.parse::<usize>().ok()?).copied())
}

/// Terraform's own reasons, where the plan has them.
fn failed_checks(checks: Option<Node<'_>>) -> String {
    let list = |node: Node<'_>, name| -> Vec<String> {
        node.get(name)
            .and_then(Node::items)
            .unwrap_or_default()
            .iter()
            .filter_map(|item| item.get("message")?.string().map(String::from))
            .collect()
    };
    let instances = checks
        .and_then(Node::items)
        .unwrap_or_default()
        .into_iter()
        .filter_map(|check| check.get("instances")?.items());
    let reasons = instances.flatten().flat_map(|instance| {
        let address = instance
            .get("address")
            .and_then(|address| address.get("to_display")?.string())
            .unwrap_or_default();
        list(instance, "problems")
            .into_iter()
            .map(move |message| format!(" ({address}: {message})"))
    });
    reasons.collect()
}
