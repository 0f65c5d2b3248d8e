//! Reads what `terraform show -json` prints for a plan or a state, and a raw state file, into one
//! list of resource instances.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::configuration::Configuration;
use super::instance::{Action, ByInstance, Instance, InstanceId, Usage};
use super::schema::{Change, HOW_TO_PLAN, Module, RawInstance, RawResource, Resource, Root};
use super::secrets::Secrets;
use super::values::Values;
use crate::source::input::Input;
use crate::util::Problem;
use crate::util::json::Node;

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
    pub instances: ByInstance<Instance<'a>>,
    /// `None` for a state.
    pub configuration: Option<Configuration<'a>>,
    pub secrets: Secrets,
}

/// Says why an instance is kept, or `None` to drop it. Most of a large plan is of no use.
pub type Triage<'t> = &'t dyn Fn(&Instance<'_>) -> Option<Usage>;

impl<'a> File<'a> {
    pub fn read(input: &'a Input, triage: Triage<'_>) -> Result<Self, Problem> {
        let root = Root::read(input)?;
        let label = input.label.as_str();
        let file = Self {
            label,
            form: Form::State,
            instances: ByInstance::default(),
            configuration: None,
            secrets: Secrets::default(),
        };
        let mut reader = Reader { file, triage, seen: HashMap::default() };
        match root.format_version {
            Some(_) if root.is_plan() => reader.read_plan(root)?,
            Some(_) => reader.add_state(root.values.unwrap_or_default().root_module),
            None if root.encrypted_data.is_some() => {
                let hint = "pass the output of `tofu show -json` instead";
                return Err(Problem::about(label, "is encrypted", hint));
            }
            None if root.lineage.is_none() => {
                return Err(Problem::about(label, "is neither a plan nor a state", HOW_TO_PLAN));
            }
            None if root.version.map(Node::text) == Some("4") => {
                reader.read_raw_state(root.resources.unwrap_or_default())
            }
            None => {
                let hint = "pass the output of `terraform show -json` instead";
                return Err(Problem::about(label, "is a state in a format other than 4", hint));
            }
        }
        Ok(reader.file)
    }

    /// The instances that become entries of an inventory.
    pub fn mapped(&self) -> impl Iterator<Item = (InstanceId, &Instance<'a>)> + Clone {
        self.instances.iter().filter(|(_, instance)| instance.usage == Usage::Mapped)
    }

    /// Whether the instance's block names an attribute. A state has no blocks.
    pub fn names(&self, instance: &Instance<'_>, attribute: &str) -> bool {
        self.configuration.as_ref().is_some_and(|own| own.names(instance, attribute))
    }

    /// A setting of the instance's provider, if it is a constant string or just a root variable.
    pub fn provider_text(&self, instance: &Instance<'_>, setting: &str) -> Option<Cow<'a, str>> {
        let configuration = self.configuration.as_ref()?;
        configuration.constant(configuration.provider_setting(instance, setting)?)?.string()
    }
}

struct Reader<'a, 't> {
    file: File<'a>,
    triage: Triage<'t>,
    /// The addresses that were read, each with its id if it was kept.
    seen: HashMap<Cow<'a, str>, Option<InstanceId>>,
}

impl<'a> Reader<'a, '_> {
    fn read_plan(&mut self, root: Root<'a>) -> Result<(), Problem> {
        let File { label, secrets, .. } = &mut self.file;
        if root.errored.is_some_and(Node::is_true) {
            let reasons = failed_checks(root.checks);
            return Err(Problem::about(
                label,
                format!("is a plan that failed, so it lacks changes{reasons}"),
                "mend what `terraform plan` reports and plan again",
            ));
        }
        let Some(configuration) = root.configuration else {
            return Err(Problem::about(
                label,
                "has no \"configuration\", which tells what is declared from what is computed",
                "pass the whole output of `terraform show -json PLANFILE`",
            ));
        };
        let configuration = Configuration::new(configuration, root.variables);
        for value in configuration.sensitive_variables() {
            secrets.add_all(value);
        }
        for output in root.output_changes.and_then(Node::members).unwrap_or_default() {
            secrets.add_marked(output.value.get("before"), output.value.get("before_sensitive"));
            secrets.add_marked(output.value.get("after"), output.value.get("after_sensitive"));
        }
        self.file.configuration = Some(configuration);

        let changes = root.resource_changes.unwrap_or_default();
        let plans_nothing = changes.iter().all(|resource| resource.mode == "data");
        for resource in changes.into_iter().filter(|resource| resource.deposed.is_none()) {
            self.add_change(resource);
        }
        let prior = root.prior_state.unwrap_or_default().values.root_module;
        let has_unplanned = prior.any_managed(&|resource| {
            resource.deposed.is_none() && !self.seen.contains_key(&resource.address)
        });
        self.add_state(prior);
        let drift = root.resource_drift.unwrap_or_default();
        self.file.form = match root.complete.map(Node::text) {
            _ if plans_nothing && (has_unplanned || !drift.is_empty()) => Form::RefreshOnly,
            Some("false") => Form::Targeted,
            _ if has_unplanned => Form::Targeted,
            _ => Form::Plan,
        };
        for resource in drift.into_iter().filter(|resource| resource.deposed.is_none()) {
            self.add_drift(resource);
        }
        Ok(())
    }

    fn add_change(&mut self, resource: Resource<'a>) {
        let change = &resource.change;
        self.file.secrets.add_marked(change.before, change.before_sensitive);
        self.file.secrets.add_marked(change.after, change.after_sensitive);
        let action = match change.actions[..] {
            ["no-op"] => Action::Keep,
            ["forget"] => Action::Forget,
            [_, _, ..] => Action::Replace,
            _ => Action::Change,
        };
        let before = Values::new(change.before, None, change.before_sensitive).map(Rc::new);
        let is_same = action == Action::Keep
            && change.after == change.before
            && change.after_sensitive == change.before_sensitive;
        let after = if is_same {
            before.clone()
        } else {
            Values::new(change.after, change.after_unknown, change.after_sensitive).map(Rc::new)
        };
        let replace_paths = change.replace_paths;
        self.push(
            resource,
            Instance { before, after, action, replace_paths, ..Instance::default() },
        );
    }

    fn add_drift(&mut self, resource: Resource<'a>) {
        let Change { before, before_sensitive, .. } = resource.change;
        self.file.secrets.add_marked(before, before_sensitive);
        let id = match self.seen.get(&resource.address) {
            Some(&id) => id,
            // The resource is gone, and nothing in this plan makes it again.
            None if self.file.form == Form::Plan => None,
            None => self.push(resource, Instance::default()),
        };
        if let Some(id) = id {
            self.file.instances[id].applied =
                Values::new(before, None, before_sensitive).map(Rc::new);
        }
    }

    /// Adds the resources of a state that have no planned change, as unchanged.
    fn add_state(&mut self, module: Module<'a>) {
        for mut resource in module.resources {
            if resource.deposed.is_none() && !self.seen.contains_key(&resource.address) {
                self.file.secrets.add_marked(resource.values, resource.sensitive_values);
                let values = Values::new(resource.values, None, resource.sensitive_values);
                resource.module_address = module.address.clone();
                self.push_unchanged(resource, values);
            }
        }
        for child in module.child_modules {
            self.add_state(child);
        }
    }

    fn read_raw_state(&mut self, resources: Vec<RawResource<'a>>) {
        for RawResource { module, mode, resource_type, name, instances } in resources {
            let data = if mode == "data" { "data" } else { "" };
            let steps = [module.as_str(), data, &resource_type, &name];
            let address =
                Vec::from_iter(steps.into_iter().filter(|step| !step.is_empty())).join(".");
            for raw in instances.into_iter().filter(|raw| raw.deposed.is_none()) {
                let values = self.raw_values(&raw);
                let key = raw.index_key.map(|key| format!("[{}]", key.text())).unwrap_or_default();
                let resource = Resource {
                    address: format!("{address}{key}").into(),
                    module_address: module.clone().into(),
                    mode: mode.clone().into(),
                    resource_type: resource_type.clone().into(),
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

    /// A raw state lists the paths of its sensitive values, where other files have a tree of marks.
    fn raw_values(&mut self, raw: &RawInstance<'a>) -> Option<Values<'a>> {
        let mut values = Values::new(raw.attributes, None, None)?;
        for path in &raw.sensitive_attributes {
            let steps: Vec<_> =
                path.one_or_many().into_iter().filter_map(|step| step.get("value")).collect();
            if let Some(attribute) = steps.first().and_then(|step| step.string()) {
                values.mark_sensitive(attribute);
            }
            if let Some(value) = steps.into_iter().try_fold(raw.attributes?, follow) {
                self.file.secrets.add_all(value);
            }
        }
        Some(values)
    }

    fn push_unchanged(&mut self, resource: Resource<'a>, values: Option<Values<'a>>) {
        let values = values.map(Rc::new);
        let instance = Instance { before: values.clone(), after: values, ..Instance::default() };
        self.push(resource, instance);
    }

    /// Gives the instance the resource's names, and keeps it if it is of use.
    fn push(&mut self, resource: Resource<'a>, instance: Instance<'a>) -> Option<InstanceId> {
        let instance = Instance {
            address: resource.address.clone(),
            module: resource.module_address,
            is_data: resource.mode == "data",
            resource_type: resource.resource_type,
            name: resource.name,
            key: resource.index,
            identity: resource.identity.or(resource.change.before_identity),
            ..instance
        };
        let usage = (self.triage)(&instance);
        let id = usage.map(|usage| self.file.instances.push(Instance { usage, ..instance }));
        self.seen.insert(resource.address, id);
        id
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
